/* Four in five of a game's vector instructions are these few. In the usual mode, and with no
 * modifier but abs and neg, each is an operation or two, and skips the way through the families. */
#include <assert.h>

#include "recompiler/lift/vector_alu.h"

typedef enum form {
    UNUSUAL,
    /* On bits. */
    MOVE,
    CHOICE,
    INTEGER,
    CARRYING,
    INTEGER_TEST,
    SHIFT,
    FROM_INTEGER,
    /* On floats. */
    ROUNDED,
    UNFUSED,
    FUSED,
    UNARY,
    EXTREME,
    FLOAT_TEST,
} form;

static const struct usual {
    uint8_t form;
    uint8_t op;           /* ir_op */
    uint16_t is_reversed; /* wide, so that a row is cheap to index */
} usual_ops[GCN_OP_COUNT] = {
#define ROW(name, form, op) [GCN_OP_V_##name] = {form, IR_OP_##op, false}
#define REVERSED(name, form, op) [GCN_OP_V_##name] = {form, IR_OP_##op, true}
#define ORDERS(prefix, type, form)                                              \
    ROW(prefix##LT_##type, form, NONE), ROW(prefix##LE_##type, form, NONE),     \
        ROW(prefix##GT_##type, form, NONE), ROW(prefix##GE_##type, form, NONE), \
        ROW(prefix##EQ_##type, form, NONE)
    ROW(MOV_B32, MOVE, COPY),
    ROW(CNDMASK_B32, CHOICE, SELECT),
    ROW(ADD_NC_U32, INTEGER, IADD),
    ROW(SUB_NC_U32, INTEGER, ISUB),
    REVERSED(SUBREV_NC_U32, INTEGER, ISUB),
    ROW(MUL_LO_U32, INTEGER, IMUL),
    ROW(MUL_HI_U32, INTEGER, UMUL_HIGH),
    ROW(AND_B32, INTEGER, AND),
    ROW(OR_B32, INTEGER, OR),
    ROW(XOR_B32, INTEGER, XOR),
    ROW(MIN_U32, INTEGER, UMIN),
    ROW(MAX_U32, INTEGER, UMAX),
    ROW(MIN_I32, INTEGER, SMIN),
    ROW(MAX_I32, INTEGER, SMAX),
    ROW(ADD_CO_U32, CARRYING, IADD),
    ROW(SUB_CO_U32, CARRYING, ISUB),
    REVERSED(SUBREV_CO_U32, CARRYING, ISUB),
    REVERSED(LSHLREV_B32, SHIFT, SHL),
    REVERSED(LSHRREV_B32, SHIFT, SHR),
    REVERSED(ASHRREV_I32, SHIFT, SAR),
    ROW(CVT_F32_I32, FROM_INTEGER, S_TO_F),
    ROW(CVT_F32_U32, FROM_INTEGER, U_TO_F),
    ROW(ADD_F32, ROUNDED, FADD),
    ROW(SUB_F32, ROUNDED, FSUB),
    REVERSED(SUBREV_F32, ROUNDED, FSUB),
    ROW(MUL_F32, ROUNDED, FMUL),
    ROW(MAC_F32, UNFUSED, FADD),
    ROW(MAD_F32, UNFUSED, FADD),
    ROW(MADMK_F32, UNFUSED, FADD),
    ROW(MADAK_F32, UNFUSED, FADD),
    ROW(FMA_F32, FUSED, FMA),
    ROW(FMAC_F32, FUSED, FMA),
    ROW(FMAMK_F32, FUSED, FMA),
    ROW(FMAAK_F32, FUSED, FMA),
    ROW(SQRT_F32, UNARY, FSQRT),
    ROW(RSQ_F32, UNARY, FRSQ),
    ROW(EXP_F32, UNARY, FEXP2),
    ROW(LOG_F32, UNARY, FLOG2),
    ROW(MIN_F32, EXTREME, FMIN),
    ROW(MAX_F32, EXTREME, FMAX),
    ORDERS(CMP_, F32, FLOAT_TEST),
    ORDERS(CMP_N, F32, FLOAT_TEST),
    ORDERS(CMP_, I32, INTEGER_TEST),
    ORDERS(CMP_, U32, INTEGER_TEST),
    ROW(CMP_NE_I32, INTEGER_TEST, NONE),
    ROW(CMP_NE_U32, INTEGER_TEST, NONE),
#undef ORDERS
#undef ROW
#undef REVERSED
};

void lift_find_usual_forms(lifter *l)
{
    const shader_info *shader = l->shader;
    uint32_t forms = ~(1u << UNUSUAL);
    if (l->rounds_in_software)
        forms &= ~(1u << FROM_INTEGER | 1u << ROUNDED | 1u << UNFUSED | 1u << FUSED);
    if (shader->keeps_input_denormals[0] || shader->keeps_output_denormals[0])
        forms &= ~(1u << UNFUSED | 1u << UNARY);
    if (shader->ieee_mode || l->changing_mode >> MODE_IEEE & 1)
        forms &= ~(1u << EXTREME);
    l->usual_forms = forms;
}

static bool has_usual_modifiers(const gcn_inst *inst, form kind)
{
    return !(inst->extension | inst->op_sel | inst->omod | inst->clamp) &&
           (kind >= ROUNDED || !(inst->abs | inst->neg));
}

static inline ir_ref read_source(lifter *l, const gcn_inst *inst, unsigned source, uint8_t negates)
{
    ir_ref x = lift_read(l, inst->src[source]);
    if (vector_bit(inst->abs, source))
        x = float_abs(l->b, x);
    return vector_bit(negates, source) ? float_negate(l->b, x) : x;
}

/* Nearest even is symmetric, so a negated factor only makes the sum a difference. */
static ir_ref multiply_and_add(lifter *l, const gcn_inst *inst)
{
    ir_ref x = read_source(l, inst, 0, 0);
    ir_ref y = read_source(l, inst, 1, 0);
    ir_ref addend = read_source(l, inst, 2, 0);
    /* Several of these may share a product, which is therefore numbered. */
    ir_ref product = ir_binary(l->b, IR_OP_FMUL, x, y);
    bool subtracts = vector_bit(inst->neg, 0) != vector_bit(inst->neg, 1);
    if (!vector_bit(inst->neg, 2))
        return ir_guest_float(l->b, subtracts ? IR_OP_FSUB : IR_OP_FADD, addend, product);
    return ir_guest_float(l->b, IR_OP_FSUB, subtracts ? float_negate(l->b, product) : product,
                          addend);
}

/* The carry may go to EXEC, so it is written last. */
static void lift_with_carry(lifter *l, const gcn_inst *inst, const struct usual *row)
{
    lift_def carry = IR_FALSE;
    ir_ref x = lift_read(l, inst->src[row->is_reversed]);
    ir_ref y = lift_read(l, inst->src[!row->is_reversed]);
    lift_write(l, inst->dst, int_with_carry(l, (ir_op)row->op, x, y, &carry));
    lift_write_mask(l, inst->sdst, lift_in_active_lanes(l, carry));
}

NOT_INLINED static void lift_test(lifter *l, const gcn_inst *inst)
{
    ir_ref x = read_source(l, inst, 0, inst->neg);
    ir_ref y = read_source(l, inst, 1, inst->neg);
    ir_ref holds = vector_compare_values(l->b, gcn_info((gcn_op)inst->op), x, y);
    lift_write_mask(l, inst->sdst, lift_in_active_lanes(l, holds));
}

static inline ir_ref without_rules(ir_builder *b, ir_op op, ir_ref x, ir_ref y, ir_ref z)
{
    assert(!ir_has_rule(op));
    bool may_fold = ir_is_const(b->fn, x) && (!y || ir_is_const(b->fn, y));
    return may_fold ? ir_typed(b, op, IR_B32, x, y, z) : ir_fresh(b, op, x, y, z, 0);
}

NOT_INLINED static ir_ref compute(lifter *l, const gcn_inst *inst, const struct usual *row)
{
    ir_builder *b = l->b;
    ir_op op = (ir_op)row->op;
    ir_ref x = read_source(l, inst, row->is_reversed, inst->neg);
    if (row->form == UNARY || row->form == FROM_INTEGER)
        return without_rules(b, op, x, IR_NONE, IR_NONE);
    ir_ref y = read_source(l, inst, !row->is_reversed, inst->neg);
    switch (row->form) {
    case CHOICE: return ir_select(b, lift_read_active_mask(l, inst->src[2]), y, x);
    case SHIFT: return int_shift(b, op, x, y);
    case ROUNDED: return ir_guest_float(b, op, x, y);
    case FUSED: return without_rules(b, IR_OP_FMA, x, y, read_source(l, inst, 2, inst->neg));
    default: return ir_binary(b, op, x, y);
    }
}

static ALWAYS_INLINED bool lift_if_usual(lifter *l, const gcn_inst *inst)
{
    const struct usual *row = &usual_ops[inst->op];
    if (!(l->usual_forms >> row->form & 1) ||
        (!inst->is_plain && !has_usual_modifiers(inst, (form)row->form)))
        return false;
    ir_ref value = IR_NONE;
    if (USUALLY(row->form == ROUNDED && inst->is_plain)) {
        ir_ref x = lift_read(l, inst->src[row->is_reversed]);
        value = ir_guest_float(l->b, (ir_op)row->op, x, lift_read(l, inst->src[!row->is_reversed]));
    } else if (row->form == UNFUSED) {
        value = multiply_and_add(l, inst);
    } else if (row->form == MOVE) {
        value = lift_read(l, inst->src[0]);
    } else if (row->form == CARRYING) {
        lift_with_carry(l, inst, row);
        return true;
    } else if (row->op == IR_OP_NONE) {
        lift_test(l, inst);
        return true;
    } else {
        value = compute(l, inst, row);
    }
    lift_write(l, inst->dst, value);
    return true;
}

void lift_instructions(lifter *l, const code_inst *inst, const code_inst *end)
{
    for (; inst != end; inst++) {
        l->inst = &inst->decoded;
        l->b->origin = inst->decoded.offset;
        if (!lift_if_usual(l, &inst->decoded))
            lift_by_family(l);
    }
}
