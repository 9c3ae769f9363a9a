/* Scalar moves, selects and bitwise logic: the instructions that lane masks pass through.
 *
 * Where an operand is known to be a mask, the operation is done on the lane's own bit. Otherwise
 * it is done on words, which means the same, and mask recovery looks at it again after SSA. */
#include "recompiler/lift/lifter.h"
#include "recompiler/lift/mask_logic.h"

#define BOTH_WIDTHS(name, op, form) \
    [GCN_OP_##name##_B32] = {IR_OP_##op, form}, [GCN_OP_##name##_B64] = {IR_OP_##op, form}
#define AND_ON_EXEC(name, op, form) \
    BOTH_WIDTHS(name, op, form), BOTH_WIDTHS(name##_SAVEEXEC, op, (form) | SAVES_EXEC)

const mask_logic lift_logic_of[GCN_OP_COUNT] = {
    BOTH_WIDTHS(S_NOT, COPY, INVERTS_RESULT),
    AND_ON_EXEC(S_AND, AND, 0),
    AND_ON_EXEC(S_OR, OR, 0),
    AND_ON_EXEC(S_XOR, XOR, 0),
    AND_ON_EXEC(S_ANDN2, AND, INVERTS_SECOND),
    AND_ON_EXEC(S_ORN2, OR, INVERTS_SECOND),
    AND_ON_EXEC(S_NAND, AND, INVERTS_RESULT),
    AND_ON_EXEC(S_NOR, OR, INVERTS_RESULT),
    AND_ON_EXEC(S_XNOR, XOR, INVERTS_RESULT),
    BOTH_WIDTHS(S_ANDN1_SAVEEXEC, AND, INVERTS_FIRST | SAVES_EXEC),
    BOTH_WIDTHS(S_ORN1_SAVEEXEC, OR, INVERTS_FIRST | SAVES_EXEC),
    BOTH_WIDTHS(S_ANDN1_WREXEC, AND, INVERTS_FIRST | WRITES_EXEC),
    BOTH_WIDTHS(S_ANDN2_WREXEC, AND, INVERTS_SECOND | WRITES_EXEC),
};

/* How an instruction sees its operands: as one boolean, or as one or two words. */
typedef struct view {
    bool as_mask;
    uint32_t parts;
} view;

/* A constant other than no lane or all of them: then the guest is taking a mask's bits apart. */
static bool is_number(gcn_operand operand)
{
    return operand == GCN_LITERAL || (operand > GCN_INT_0 && operand <= GCN_INT_64);
}

static view view_of(const lifter *l, gcn_operand x, gcn_operand y)
{
    uint32_t words = gcn_info((gcn_op)l->inst->op)->dst == GCN_TYPE_B64 ? 2 : 1;
    bool as_mask = words * 32 == l->shader->wave_size &&
                   (l->inst->dst == GCN_EXEC_LO || (lift_holds_mask(l, x) && !is_number(y)) ||
                    (lift_holds_mask(l, y) && !is_number(x)));
    return (view){as_mask, as_mask ? 1 : words};
}

static void read_as(lifter *l, view v, gcn_operand operand, ir_ref parts[2])
{
    if (v.parts == 2)
        lift_read_pair(l, operand, parts);
    else
        parts[0] = v.as_mask ? lift_read_mask(l, operand) : lift_read(l, operand);
}

static void write_as(lifter *l, view v, gcn_operand operand, const ir_ref parts[2])
{
    if (v.parts == 2)
        lift_write_pair(l, operand, parts);
    else if (v.as_mask)
        lift_write_mask(l, operand, parts[0]);
    else
        lift_write(l, operand, parts[0]);
}

static ir_ref combine(ir_builder *b, mask_logic rule, ir_ref x, ir_ref y)
{
    x = rule.form & INVERTS_FIRST ? ir_not(b, x) : x;
    y = rule.form & INVERTS_SECOND ? ir_not(b, y) : y;
    ir_ref result = rule.op == IR_OP_COPY ? x : ir_binary(b, (ir_op)rule.op, x, y);
    return rule.form & INVERTS_RESULT ? ir_not(b, result) : result;
}

static lift_def is_nonzero(lifter *l, view v, const ir_ref parts[2])
{
    if (v.as_mask)
        return lift_any(l, parts[0]);
    ir_ref bits = v.parts == 2 ? ir_or(l->b, parts[0], parts[1]) : parts[0];
    return lift_defer(l, IR_OP_NOT, lift_defer(l, IR_OP_IEQ, bits, IR_ZERO), IR_NONE);
}

static void lift_logic(lifter *l, mask_logic rule)
{
    const gcn_inst *inst = l->inst;
    bool on_exec = rule.form & (SAVES_EXEC | WRITES_EXEC);
    gcn_operand second = on_exec ? GCN_EXEC_LO : inst->src[1];
    view v = view_of(l, inst->src[0], second);
    ir_ref x[2] = {IR_NONE, IR_NONE};
    ir_ref y[2] = {IR_NONE, IR_NONE};
    ir_ref result[2] = {IR_NONE, IR_NONE};
    read_as(l, v, inst->src[0], x);
    if (rule.op != IR_OP_COPY)
        read_as(l, v, second, y);
    for (uint32_t i = 0; i < v.parts; i++)
        result[i] = combine(l->b, rule, x[i], y[i]);
    write_as(l, v, inst->dst, rule.form & SAVES_EXEC ? y : result);
    if (on_exec)
        write_as(l, v, GCN_EXEC_LO, result);
    lift_set_scc(l, is_nonzero(l, v, result));
}

/* dst = SCC ? src[0] : otherwise, or just src[0] if there is no otherwise. */
static void lift_move(lifter *l, gcn_operand otherwise)
{
    view v = view_of(l, l->inst->src[0], otherwise);
    ir_ref x[2] = {IR_NONE, IR_NONE};
    ir_ref y[2] = {IR_NONE, IR_NONE};
    read_as(l, v, l->inst->src[0], x);
    if (otherwise != GCN_NONE) {
        read_as(l, v, otherwise, y);
        for (uint32_t i = 0; i < v.parts; i++)
            x[i] = ir_select(l->b, lift_scc(l), x[i], y[i]);
    }
    write_as(l, v, l->inst->dst, x);
}

bool lift_scalar_mask(lifter *l)
{
    const gcn_inst *inst = l->inst;
    switch (inst->op) {
    case GCN_OP_S_MOV_B32:
    case GCN_OP_S_MOV_B64:
        if (!lift_copy_scalars(l, inst->dst, inst->src[0], inst->dst_dwords))
            lift_move(l, GCN_NONE);
        return true;
    case GCN_OP_S_CMOV_B32:
    case GCN_OP_S_CMOV_B64: lift_move(l, inst->dst); return true;
    case GCN_OP_S_CSELECT_B32:
    case GCN_OP_S_CSELECT_B64: lift_move(l, inst->src[1]); return true;
    case GCN_OP_S_MOVK_I32:
        lift_write(l, inst->dst, ir_u32(l->b, (uint32_t)(int16_t)inst->simm16));
        return true;
    default:
        if (lift_logic_of[inst->op].op)
            lift_logic(l, lift_logic_of[inst->op]);
        return lift_logic_of[inst->op].op != IR_OP_NONE;
    }
}
