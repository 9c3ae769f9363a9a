/* Emits modules from the IR's text, and looks into them. */
#ifndef GCNSPV_TESTS_SPIRV_EMITTED_H
#define GCNSPV_TESTS_SPIRV_EMITTED_H

#include "recompiler/backend_spirv/spirv.h"
#include "tests/ir_text/workbench.h"

/* The target's memories are these, by imm. A buffer's binding is its imm too.
 *   #0 written   #1 read-only   #2 written and aliased   #3 written and coherent
 *   #4 push constants   #5 shared   #6 private */
extern spirv_target target;
extern gcnspv_host host;
extern spirv_module module;

/* A host with every feature but OpFmaKHR, which older validators don't know. */
int reset_target(void **state);
#define EMITTER_TEST(name) cmocka_unit_test_setup(name, reset_target)

/* `body` lacks the entry's label and the last return, and starts at line 1. Fills `module`, and
 * returns why that failed, or "". */
const char *try_emit(const char *body);

/* Validates the module of each SPIR-V version, and leaves the last for the functions below. */
void emit(const char *body);
void emit_for_version(const char *body, uint32_t version);

/* With friendly names, such as %uint_1. */
const char *disassembly(void);
#define assert_count(part, expected) assert_int_equal(occurrences(part, expected), expected)
unsigned occurrences(const char *part, unsigned expected);

int run_arithmetic_tests(void);
int run_flow_tests(void);
int run_memory_tests(void);
int run_mixture_tests(void);
int run_vector_tests(void);

#endif
