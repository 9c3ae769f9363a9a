/* VINTRP, and its forms for 16-bit parameters. */
#include "recompiler/lift/stages.h"
#include "recompiler/lift/vector_alu.h"

static uint32_t channel_of(const gcn_inst *inst)
{
    return 4u * (inst->interp.attribute % 32) + inst->interp.channel;
}

static ir_ref read_term(vector_op *v, uint32_t flags)
{
    ir_inst term = {
        .op = IR_OP_PARAMETER, .type = IR_B32, .flags = (uint8_t)flags, .imm = channel_of(v->inst)};
    return ir_build_in_place(v->b, &term);
}

static ir_ref half_step(vector_op *v, uint32_t term, ir_ref start)
{
    uint32_t half = v->inst->interp.high ? IR_PARAMETER_HIGH_HALF : IR_PARAMETER_LOW_HALF;
    start = start ? start : read_term(v, half | IR_PARAMETER_P0);
    return ir_fadd(v->b, ir_fmul(v->b, v->src[0], read_term(v, half | term)), start);
}

static ir_ref interpolate(vector_op *v)
{
    static const uint8_t terms[] = {IR_PARAMETER_P10, IR_PARAMETER_P20, IR_PARAMETER_P0,
                                    IR_PARAMETER_P0};
    const gcn_inst *inst = v->inst;
    ir_inst step = {.type = IR_B32, .imm = channel_of(inst)};
    switch (inst->op) {
    case GCN_OP_V_INTERP_P1_F32:
        step.op = IR_OP_INTERPOLATE_I;
        step.arg[0] = v->src[0];
        return ir_build_in_place(v->b, &step);
    case GCN_OP_V_INTERP_P2_F32:
        step.op = IR_OP_INTERPOLATE_J;
        step.arg[0] = v->src[2];
        step.arg[1] = v->src[0];
        return ir_build_in_place(v->b, &step);
    case GCN_OP_V_INTERP_P1LL_F16: return half_step(v, IR_PARAMETER_P10, IR_NONE);
    case GCN_OP_V_INTERP_P1LV_F16: {
        ir_ref start = vector_read_half(v, 2, GCN_TYPE_F16, inst->interp.high);
        return half_step(v, IR_PARAMETER_P10, vector_modify_float(v, 2, start));
    }
    case GCN_OP_V_INTERP_P2_F16: return half_step(v, IR_PARAMETER_P20, v->src[2]);
    default: return read_term(v, terms[inst->interp.parameter % 4]);
    }
}

void lift_interpolation(lifter *l)
{
    const gcn_inst *inst = l->inst;
    vector_op v = {
        .l = l, .b = l->b, .inst = inst, .info = gcn_info((gcn_op)inst->op), .enabled = IR_TRUE};
    if (l->shader->stage != GCNSPV_STAGE_PIXEL)
        lift_refuse(l, "only a pixel shader can interpolate");
    if (inst->interp.attribute >= 32)
        lift_refuse(l, "a pixel shader has only 32 inputs");
    for (unsigned i = 0; i < 3; i++)
        if (v.info->src[i] == GCN_TYPE_F32)
            v.src[i] = vector_modify_float(&v, i, lift_read(l, inst->src[i]));
    vector_write_result(&v, interpolate(&v));
}
