/* Walks the opcode table, and probes the ops that a test asks for. */
#ifndef GCNSPV_TESTS_ALU_SWEEP_H
#define GCNSPV_TESTS_ALU_SWEEP_H

#include "tests/alu/batch.h"

/* 0, or an ISA whose own run covers what the target shares with it. */
extern gcnspv_isa adds_to;

typedef bool (*op_filter)(gcn_op op);

/* Whether the target has the op, and a probe can run it. */
bool is_executed(gcn_op op);

/* Fails the test if a probe fails. Where `adds_to` leaves no op, the first returns false and the
 * second skips the test. */
bool try_any_ops(op_filter is_wanted, probe_style style, uint32_t mode);
void try_ops(op_filter is_wanted, probe_style style, uint32_t mode);

#endif
