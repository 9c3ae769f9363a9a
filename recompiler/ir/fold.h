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

ir_ref ir_fold_constants(ir_builder *b, const ir_inst *inst);
ir_ref ir_fold_boolean(ir_builder *b, const ir_inst *inst);
ir_ref ir_fold_field(ir_builder *b, const ir_inst *inst);
ir_ref ir_fold_stage(ir_builder *b, const ir_inst *inst);
ir_ref ir_fold_integer(ir_builder *b, const ir_inst *inst);
ir_ref ir_fold_signed(ir_builder *b, const ir_inst *inst);

/* Divisions: a UMUL_HIGH and its shift, an ISUB or IADD, an IEQ, and what depends on a ULT. */
ir_ref ir_fold_scaled_product(ir_builder *b, const ir_inst *product, uint32_t shift);
ir_ref ir_fold_remainder(ir_builder *b, const ir_inst *sum);
ir_ref ir_fold_multiple_test(ir_builder *b, const ir_inst *test);
ir_ref ir_fold_last_correction(ir_builder *b, const ir_inst *inst, ir_ref is_right);

#endif
