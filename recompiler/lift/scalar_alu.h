/* What the files behind lift_scalar_alu share. */
#ifndef GCNSPV_LIFT_SCALAR_ALU_H
#define GCNSPV_LIFT_SCALAR_ALU_H

#include "recompiler/lift/integers.h"

/* Sets SCC to whether the result is not 0, and returns the result. */
static inline ir_ref scalar_tested(lifter *l, ir_ref result)
{
    lift_set_scc(l, lift_defer(l, IR_OP_ULT, IR_ZERO, result));
    return result;
}

/* scalar_bits.c: the result of a shift, bit field or bit search, whose sources are zero-extended.
 * It sets SCC where the instruction does, and refuses any other instruction. */
word_pair scalar_bits(lifter *l, word_pair x, ir_ref y);

#endif
