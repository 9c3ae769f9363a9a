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
/* clang-format off */
#define IR_INTEGER_RULES(RULE) \
    RULE(AND) RULE(OR) RULE(XOR) RULE(IADD) RULE(ISUB) RULE(IMUL) RULE(SHL) RULE(SHR) RULE(SAR) \
    RULE(IEQ) RULE(ULT) RULE(UMUL_HIGH) RULE(UDIV) RULE(UMOD) RULE(UMIN) RULE(UMAX) RULE(UBFE) \
    RULE(SBFE)
/* clang-format on */
#define IR_DECLARE_RULE(name) ir_ref ir_fold_##name(ir_builder *b, const ir_inst *inst);
IR_INTEGER_RULES(IR_DECLARE_RULE)

/* Divisions: a UMUL_HIGH and its shift, an ISUB or IADD, an IEQ, and what depends on a ULT. */
ir_ref ir_fold_scaled_product(ir_builder *b, const ir_inst *product, uint32_t shift);
ir_ref ir_fold_remainder(ir_builder *b, const ir_inst *sum);
ir_ref ir_fold_multiple_test(ir_builder *b, const ir_inst *test);
ir_ref ir_fold_last_correction(ir_builder *b, const ir_inst *inst, ir_ref is_right);

#endif
