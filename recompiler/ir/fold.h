/* The builder's private parts. */
#ifndef GCNSPV_IR_FOLD_H
#define GCNSPV_IR_FOLD_H

#include "recompiler/ir/builder.h"

/* Each returns a simpler value that equals `inst`, or IR_NONE. A commutative operation has its
 * constant second. A rule keeps the type, holds for every input and every lane, and builds only
 * operations with fewer or older operands, so that folding ends. */
typedef ir_ref (*ir_rule)(ir_builder *b, const ir_inst *inst);

/* By operation; NULL for one that has no rule. */
extern const ir_rule ir_rules[IR_OP_COUNT];

/* Of the commonest operations on two constants. */
ir_ref ir_fold_words(ir_builder *b, ir_op op, uint32_t x, uint32_t y);
ir_ref ir_fold_constants(ir_builder *b, const ir_inst *inst);
ir_ref ir_fold_boolean(ir_builder *b, const ir_inst *inst, ir_op op);
ir_ref ir_fold_field(ir_builder *b, const ir_inst *inst);
ir_ref ir_fold_stage(ir_builder *b, const ir_inst *inst);
ir_ref ir_fold_signed(ir_builder *b, const ir_inst *inst);

/* These share one text, and each has a copy with only its own part of that. */
ir_ref ir_fold_and(ir_builder *b, const ir_inst *inst);
ir_ref ir_fold_or(ir_builder *b, const ir_inst *inst);
ir_ref ir_fold_xor(ir_builder *b, const ir_inst *inst);
ir_ref ir_fold_iadd(ir_builder *b, const ir_inst *inst);
ir_ref ir_fold_isub(ir_builder *b, const ir_inst *inst);
ir_ref ir_fold_imul(ir_builder *b, const ir_inst *inst);
ir_ref ir_fold_shl(ir_builder *b, const ir_inst *inst);
ir_ref ir_fold_shr(ir_builder *b, const ir_inst *inst);
ir_ref ir_fold_sar(ir_builder *b, const ir_inst *inst);
ir_ref ir_fold_ieq(ir_builder *b, const ir_inst *inst);
ir_ref ir_fold_ult(ir_builder *b, const ir_inst *inst);
ir_ref ir_fold_umul_high(ir_builder *b, const ir_inst *inst);
ir_ref ir_fold_udiv(ir_builder *b, const ir_inst *inst);
ir_ref ir_fold_umod(ir_builder *b, const ir_inst *inst);
ir_ref ir_fold_umin(ir_builder *b, const ir_inst *inst);
ir_ref ir_fold_umax(ir_builder *b, const ir_inst *inst);
ir_ref ir_fold_ubfe(ir_builder *b, const ir_inst *inst);
ir_ref ir_fold_sbfe(ir_builder *b, const ir_inst *inst);

/* Divisions: a UMUL_HIGH and its shift, an ISUB or IADD, an IEQ, and what depends on a ULT. */
ir_ref ir_fold_scaled_product(ir_builder *b, const ir_inst *product, uint32_t shift);
ir_ref ir_fold_remainder(ir_builder *b, const ir_inst *sum);
ir_ref ir_fold_multiple_test(ir_builder *b, const ir_inst *test);
ir_ref ir_fold_last_correction(ir_builder *b, const ir_inst *inst, ir_ref is_right);

#endif
