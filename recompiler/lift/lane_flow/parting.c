/* Lifts the steps in which a pixel shader discards, or parts from its idle pixels. */
#include "recompiler/lift/lane_flow/lane_flow.h"
#include "recompiler/lift/lifter.h"

/* Past these, a mask only stays as it is. */
enum { MOST_TRUTHS = 16, DEEPEST_LOGIC = 6, MOST_PARTIAL_WRITES = 4 };

/* Booleans whose values are known. */
typedef struct truths {
    ir_builder *b;
    uint32_t count;
    ir_ref bits[MOST_TRUTHS];
    ir_ref values[MOST_TRUTHS];
    ir_ref last_mask;
    ir_ref last_answer;
} truths;

/* NOLINTNEXTLINE(misc-no-recursion): to a fixed depth */
static ir_ref given(const truths *t, ir_ref bit, uint32_t depth)
{
    for (uint32_t i = 0; i < t->count; i++)
        if (t->bits[i] == bit)
            return t->values[i];
    const ir_inst inst = *ir_at(t->b->fn, bit);
    if (!depth || (inst.op != IR_OP_NOT && inst.op != IR_OP_AND && inst.op != IR_OP_OR &&
                   inst.op != IR_OP_XOR))
        return bit;
    ir_ref x = given(t, inst.arg[0], depth - 1);
    ir_ref y = inst.arg[1] ? given(t, inst.arg[1], depth - 1) : IR_NONE;
    if (x == inst.arg[0] && y == inst.arg[1])
        return bit;
    return y ? ir_binary(t->b, (ir_op)inst.op, x, y) : ir_not(t->b, x);
}

/* NOLINTNEXTLINE(misc-no-recursion): each call fills one of a few places */
static void learn(truths *t, ir_ref bit, bool value)
{
    if (bit <= IR_TRUE || t->count == MOST_TRUTHS)
        return;
    t->bits[t->count] = bit;
    t->values[t->count++] = value ? IR_TRUE : IR_FALSE;
    const ir_inst inst = *ir_at(t->b->fn, bit);
    if (inst.op == IR_OP_NOT) {
        learn(t, inst.arg[0], !value);
    } else if (inst.op == (value ? IR_OP_AND : IR_OP_OR)) {
        learn(t, inst.arg[0], value);
        learn(t, inst.arg[1], value);
    } else if (inst.op == IR_OP_AND && given(t, inst.arg[0], DEEPEST_LOGIC) == IR_TRUE) {
        learn(t, inst.arg[1], false);
    }
}

/* NOLINTNEXTLINE(misc-no-recursion): to a fixed depth */
static lift_def unmask(lifter *l, truths *t, lift_def def, uint32_t depth)
{
    const lift_record *record = lift_as_record(&l->definitions, def, LIFT_MASKED);
    if (!record || !depth)
        return def;
    const lift_record write = *record;
    if (write.masked.exec != t->last_mask)
        t->last_answer = given(t, t->last_mask = write.masked.exec, DEEPEST_LOGIC);
    ir_ref lanes = t->last_answer;
    if (lanes == IR_TRUE)
        return write.masked.latest;
    lift_def below = unmask(l, t, write.masked.below, depth - 1);
    if (lanes == IR_FALSE)
        return below;
    if (lanes != write.masked.exec || below != write.masked.below)
        lift_add_masked(&l->definitions, lanes, write.masked.latest, below, &def);
    return def;
}

static void unmask_vgprs(lifter *l, ir_ref left)
{
    truths t = {.b = l->b};
    learn(&t, left, true);
    for (uint32_t vgpr = GCN_VGPR0; vgpr < GCN_VGPR0 + l->plain_vgpr_count; vgpr++) {
        lift_def def = l->state->of[vgpr];
        if (def & LIFT_RECORD &&
            (def = unmask(l, &t, def, MOST_PARTIAL_WRITES)) != l->state->of[vgpr])
            lift_set_variable(l, vgpr, def);
    }
}

/* It makes no difference to a helper, so that need not be told from the others. */
static void discard(lifter *l, ir_ref left, ir_discard kind)
{
    truths t = {.b = l->b};
    learn(&t, lift_launched(l), true);
    ir_inst effect = {.op = IR_OP_DISCARD, .imm = kind};
    effect.arg[0] = ir_not(l->b, given(&t, left, DEEPEST_LOGIC));
    ir_build_in_place(l->b, &effect);
}

void lift_parting(lifter *l, const lift_step *step)
{
    ir_ref left =
        step->parting_mask < GCN_SCALAR_COUNT ? lift_read_mask(l, step->parting_mask) : IR_FALSE;
    if (step->discard)
        discard(l, left, (ir_discard)step->discard);
    if (step->parts)
        unmask_vgprs(l, left);
}
