/* Rules for quads and for interpolation. */
#include "recompiler/ir/fold.h"
#include "recompiler/ir/stage.h"

/* The hardware launches whole quads, and only those that have a live pixel. */
static bool is_same_in_quad(const ir_inst *inst)
{
    return inst->op == IR_OP_CONST || inst->op == IR_OP_QUAD_ANY ||
           ir_is_input(inst, IR_INPUT_LAUNCHED);
}

static bool is_live(const ir_function *fn, const ir_inst *bit)
{
    for (uint32_t i = 0; bit->op == IR_OP_AND && i < 2; i++)
        if (ir_is_input(ir_at(fn, bit->arg[i]), IR_INPUT_LAUNCHED))
            return ir_is_input(ir_at(fn, bit->arg[1 - i]), IR_INPUT_LIVE);
    return ir_is_input(bit, IR_INPUT_LIVE);
}

static ir_ref fold_quad_any(ir_builder *b, const ir_inst *inst)
{
    const ir_inst *bit = ir_at(b->fn, inst->arg[0]);
    if (is_live(b->fn, bit))
        return b->fn->hides_absent_lanes ? IR_TRUE : ir_read_input(b, IR_INPUT_LAUNCHED, 1);
    return is_same_in_quad(bit) ? inst->arg[0] : IR_NONE;
}

static ir_ref fold_quad_read(ir_builder *b, const ir_inst *inst)
{
    enum { OWN_LANES = 0xe4 };
    const ir_inst value = *ir_at(b->fn, inst->arg[0]);
    if (value.op == IR_OP_CONST || value.op == IR_OP_UNDEF || inst->imm == OWN_LANES)
        return inst->arg[0];
    if (value.op != IR_OP_SELECT || !is_same_in_quad(ir_at(b->fn, value.arg[0])))
        return IR_NONE;
    ir_ref taken = ir_with_imm(b, IR_OP_QUAD_READ, IR_B32, value.arg[1], inst->imm);
    ir_ref other = ir_with_imm(b, IR_OP_QUAD_READ, IR_B32, value.arg[2], inst->imm);
    return ir_select(b, value.arg[0], taken, other);
}

/* The kind of barycentric that (i, j) are, if they are a pair that the hardware loaded. */
static gcnspv_interpolation kind_of_pair(const ir_builder *b, ir_ref i, ir_ref j)
{
    const ir_inst *first = ir_at(b->fn, i);
    const ir_inst *second = ir_at(b->fn, j);
    uint32_t half = 0;
    gcnspv_interpolation kind = ir_barycentric_kind(first->imm, &half);
    bool is_pair = first->op == IR_OP_STAGE_INPUT && second->op == IR_OP_STAGE_INPUT && !half &&
                   second->imm == first->imm + 1;
    return is_pair ? kind : GCNSPV_INTERPOLATION_NONE;
}

static ir_ref interpolate(ir_builder *b, uint32_t channel, gcnspv_interpolation kind)
{
    ir_inst inst = {
        .op = IR_OP_INTERPOLATE, .type = IR_B32, .flags = (uint8_t)kind, .imm = channel};
    return ir_build_in_place(b, &inst);
}

static ir_ref fold_second_step(ir_builder *b, const ir_inst *inst)
{
    const ir_inst *first = ir_at(b->fn, inst->arg[0]);
    uint32_t channel = inst->imm;
    if (first->op != IR_OP_INTERPOLATE_I || first->imm != channel)
        return IR_NONE;
    gcnspv_interpolation kind = kind_of_pair(b, first->arg[0], inst->arg[1]);
    if (kind)
        return interpolate(b, channel, kind);

    const ir_inst i = *ir_at(b->fn, first->arg[0]);
    const ir_inst j = *ir_at(b->fn, inst->arg[1]);
    if (i.op != IR_OP_SELECT || j.op != IR_OP_SELECT || i.arg[0] != j.arg[0])
        return IR_NONE;
    kind = kind_of_pair(b, i.arg[1], j.arg[1]);
    gcnspv_interpolation other = kind_of_pair(b, i.arg[2], j.arg[2]);
    if (!kind || !other)
        return IR_NONE;
    ir_ref taken = interpolate(b, channel, kind);
    return ir_select(b, i.arg[0], taken, interpolate(b, channel, other));
}

ir_ref ir_fold_stage(ir_builder *b, const ir_inst *inst)
{
    switch (inst->op) {
    case IR_OP_QUAD_ANY: return fold_quad_any(b, inst);
    case IR_OP_QUAD_READ: return fold_quad_read(b, inst);
    default: return fold_second_step(b, inst);
    }
}
