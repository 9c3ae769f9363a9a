/* The one definition of the IR's arithmetic, for the builder and the resource plan. */
#ifndef GCNSPV_IR_EVALUATE_H
#define GCNSPV_IR_EVALUATE_H

#include "recompiler/ir/ir.h"

/* Computes an IR_ARITHMETIC instruction from its operands' bits, zero-extended. `operand_type` is
 * the first operand's. Returns false where the result would depend on the guest's float mode or
 * the host's precision. */
bool ir_evaluate(const ir_inst *inst, ir_type operand_type,
                 const uint64_t operands[IR_MAX_OPERANDS], uint64_t *result);

#endif
