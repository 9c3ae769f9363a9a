/* What the fuzz targets share. libfuzzer.c and driver.c both run them. */
#ifndef GCNSPV_TESTS_FUZZ_FUZZ_H
#define GCNSPV_TESTS_FUZZ_FUZZ_H

#include "tools/common/case.h"

#define COUNT(array) ((uint32_t)(sizeof(array) / sizeof *(array)))

enum { FUZZ_MAX_SIZE = 1 << 16 };

typedef void (*seed_fn)(const void *bytes, size_t size);

typedef struct fuzz_target {
    const char *name;
    void (*give_seeds)(seed_fn take);
    /* `bytes` has room for FUZZ_MAX_SIZE. Returns the new size. */
    size_t (*mutate)(uint8_t *bytes, size_t size);
    /* Returns whether the input was accepted. A finding aborts. */
    bool (*run)(const uint8_t *bytes, size_t size);
} fuzz_target;

extern const fuzz_target code_target, containers_target, stored_target, specializer_target;
extern const fuzz_target ir_target, case_json_target, hex_target;

/* ---- support.c ---- */

/* Exits with the names if there is none. */
const fuzz_target *find_target(const char *name);

_Noreturn void finding(const char *format, ...) PRINTF_LIKE(1, 2);
#define REQUIRE(condition) \
    ((condition) ? (void)0 : finding("%s:%d: %s", __FILE__, __LINE__, #condition))

/* Says what happens to each input, under GCNSPV_FUZZ_VERBOSE. */
bool is_verbose(void);

/* An exact copy on the heap, so that ASan sees its ends. `zeros` follow it. */
void *copy_of(const void *bytes, size_t size, size_t zeros);

typedef struct blob {
    uint8_t bytes[FUZZ_MAX_SIZE];
    size_t size;
} blob;

/* A gcnspv_write_fn. It drops what does not fit. */
bool append_to_blob(void *user, const void *bytes, size_t size);

void give_files(const char *pattern, seed_fn take);

/* Those whose code has at most so many bytes, since small inputs run faster. A geometry case may
 * have three times as many. */
void for_each_case(size_t code_size, void (*visit)(guest_case *, const char *name, seed_fn),
                   seed_fn take);

/* ---- mutate.c ---- */

void seed_random(uint64_t seed);
uint32_t random_word(void);
uint32_t random_below(uint32_t bound);
static inline bool one_in(uint32_t count)
{
    return random_below(count) == 0;
}
/* Each bit is set once in 2^rarity times. */
uint32_t random_bits(uint32_t rarity);
uint32_t mutate_word(uint32_t word);

/* Replaces `removed` bytes at `at`, if the result fits. `added` may lie in `bytes`. */
size_t replace_bytes(uint8_t *bytes, size_t size, size_t at, size_t removed, const void *added,
                     size_t added_size);
size_t mutate_in_place(uint8_t *bytes, size_t size);
size_t mutate_binary(uint8_t *bytes, size_t size);
size_t mutate_text(uint8_t *bytes, size_t size);

/* ---- checks.c ---- */

/* Newer than the validator, so no fuzzed host has them. */
#define UNCHECKED_FEATURES                                                                         \
    (GCNSPV_FEATURE_FUSED_FMA_32 | GCNSPV_FEATURE_FUSED_FMA_64 | GCNSPV_FEATURE_FLOAT_CONTROLS_2 | \
     GCNSPV_FEATURE_MAXIMAL_RECONVERGENCE)

/* Whether the call succeeded. A failure must have a message, and not be the library's own fault. */
bool succeeded(const gcnspv_context *context, gcnspv_status status);

/* Why SPIRV-Tools' validator refuses the module for Vulkan, or NULL. */
const char *spirv_fault(const uint32_t *words, size_t word_count);

/* It is here because in C only one file may include SPIRV-Tools' header. */
void give_assembled(const char *text, size_t size, seed_fn take);

/* Reads all of a module's reflection, and its data in a state unless that is NULL. */
void read_module(const gcnspv_module *module, const gcnspv_state *state);

/* Compiles a resolved compute shader to bytecode, and runs a workgroup of it. */
void run_kernel(gcnspv_context *context, const gcnspv_state *state);

#endif
