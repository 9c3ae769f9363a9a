/* Records the opcodes that a test program has run on Vulkan and checked, for coverage_test.c.
 *
 * A program that contributes links gcnspv_ledger, and has these CTest properties:
 *
 *     FIXTURES_REQUIRED empty_ledger FIXTURES_SETUP full_ledger */
#ifndef GCNSPV_TESTS_OPCODES_LEDGER_H
#define GCNSPV_TESTS_OPCODES_LEDGER_H

#include "decoder/decoder.h"

/* A flag for each gcn_op, to be given to the reference engine as reference_options.executed. */
bool *ledger_ops(gcnspv_isa isa);

/* For a shader that the reference engine doesn't run. Only what every wave must reach counts: the
 * instructions up to the first branch or the end. */
void ledger_add_code(gcn_target target, const void *code, size_t size);

/* Saves the record under a name of the program's own, unless a test failed. Returns the program's
 * exit status. */
int ledger_close(const char *name, int failures);

#endif
