/* EXP.
 *
 * The hardware uses an export only once the shader has ended, and the last valid mask decides
 * which pixels are kept. So exports write variables, and their effects come after every branch. */
#include "recompiler/lift/stages.h"

static bool is_pixel(const lifter *l)
{
    return l->shader->stage == GCNSPV_STAGE_PIXEL;
}

static ir_ref exported(lifter *l, uint32_t target)
{
    return lift_variable(l, LIFT_VARIABLE_EXPORT + target);
}

void lift_begin_exports(lifter *l)
{
    for (uint32_t target = 0; target < EXPORT_TARGETS; target++)
        if (l->code->exports.words[target])
            lift_set_variable(l, LIFT_VARIABLE_EXPORT + target, ir_undef(l->b, IR_B32X4));
    if (is_pixel(l))
        lift_set_variable(l, LIFT_VARIABLE_VALID, lift_launched(l));
}

static bool has_target(const lifter *l, uint32_t target)
{
    if (target == GCN_EXPORT_PRIM)
        return l->shader->stage == GCNSPV_STAGE_PRIMITIVE;
    return (target <= GCN_EXPORT_MRTZ) == is_pixel(l) && l->shader->stage < GCNSPV_STAGE_LOCAL;
}

static void check_target(lifter *l)
{
    const gcn_export *exp = &l->inst->exp;
    const export_survey *all = &l->code->exports;
    if (l->shader->stage == GCNSPV_STAGE_COMPUTE)
        lift_refuse(l, "a compute shader can't export");
    if (exp->target == GCN_EXPORT_PRIM && l->shader->stage == GCNSPV_STAGE_VERTEX)
        workspace_fail(l->b->space, GCNSPV_ERROR_INVALID_CODE, l->inst->offset,
                       "this is a primitive shader, as the PS5's vertex shaders are: give it the "
                       "stage 'primitive'");
    if (exp->target != GCN_EXPORT_NULL && !has_target(l, exp->target))
        workspace_fail(l->b->space, GCNSPV_ERROR_INVALID_CODE, l->inst->offset,
                       "a %s shader can't export to this target",
                       gcnspv_stage_name(l->shader->stage));
    if (exp->enable && exp->compressed != (all->compressed >> exp->target & 1))
        lift_refuse(l, "the target is exported both compressed and not");
    if (exp->enable && exp->compressed && !is_pixel(l))
        lift_refuse(l, "compressed exports of positions and parameters are not supported");
}

void lift_export(lifter *l)
{
    ir_builder *b = l->b;
    const gcn_inst *inst = l->inst;
    check_target(l);
    if (inst->exp.valid_mask && is_pixel(l))
        lift_set_variable(l, LIFT_VARIABLE_VALID, lift_exec(l));
    if (!inst->exp.enable || inst->exp.target == GCN_EXPORT_NULL)
        return;
    ir_ref old = exported(l, inst->exp.target);
    ir_ref words[4];
    for (uint32_t i = 0; i < 4; i++) {
        bool is_ever_written = l->code->exports.words[inst->exp.target] >> i & 1;
        words[i] = inst->src[i] != GCN_NONE ? lift_read(l, inst->src[i])
                   : is_ever_written        ? ir_extract(b, old, i)
                                            : IR_ZERO;
    }
    ir_ref value = ir_vector(b, words, 4);
    /* No other lane's export is used. */
    ir_ref launched = lift_launched(l);
    if (lift_exec(l) != launched)
        value = ir_select(b, lift_exec(l), value, old);
    lift_set_variable(l, LIFT_VARIABLE_EXPORT + inst->exp.target, value);
}

static void ask_about_primitive(lifter *l)
{
    bool is_exported = l->code->exports.words[GCN_EXPORT_PRIM];
    ir_ref primitive = is_exported ? ir_extract(l->b, exported(l, GCN_EXPORT_PRIM), 0) : IR_ZERO;
    lift_ask(l, LIFT_ASKS_PRIMITIVE, 0, primitive);
}

void lift_end_exports(lifter *l)
{
    ir_builder *b = l->b;
    ir_ref on = lift_launched(l);
    if (is_pixel(l)) {
        ir_ref valid = lift_variable(l, LIFT_VARIABLE_VALID);
        ir_typed(b, IR_OP_DISCARD, IR_VOID, ir_and(b, on, ir_not(b, valid)), IR_NONE, IR_NONE);
        on = ir_and(b, on, valid);
    }
    /* A wave of one vertex is lifted only after a full one was. */
    if (l->shader->stage == GCNSPV_STAGE_PRIMITIVE && !l->known->has_absent_lanes)
        ask_about_primitive(l);
    /* The survey has unchecked exports too: those after a fetch shader that never returns. */
    for (uint32_t target = 0; target < EXPORT_TARGETS; target++) {
        if (!l->code->exports.words[target] || !has_target(l, target) ||
            (target == GCN_EXPORT_PRIM && !l->shader->parts))
            continue;
        ir_inst effect = {.op = IR_OP_EXPORT, .imm = target, .arg = {on, exported(l, target)}};
        ir_build_in_place(b, &effect);
    }
}
