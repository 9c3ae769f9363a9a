#include "recompiler/geometry/launch.h"

#include "recompiler/ir/passes/passes.h"

static pipeline pipeline_of(const route *r, const shader_info *shader, ir_function *fn)
{
    return (pipeline){.space = r->space,
                      .options = r->options,
                      .shader = shader,
                      .fn = fn,
                      .waves = {.form = GCNSPV_FORM_PER_LANE, .crossing_origin = GCNSPV_NO_OFFSET}};
}

void begin_launch(launch *l, route *r, const route_stage *stage, const ir_function *model)
{
    *l = (launch){.route = r, .b = &l->c.b};
    *r->subject = stage->program;
    ir_compose(&l->c, r->space, stage->shader->wave_size);
    ir_function *fn = l->b->fn;
    fn->is_per_lane = !model || model->is_per_lane;
    fn->form_is_decided = !model || model->form_is_decided;
    fn->buffers_may_be_private = model && model->buffers_may_be_private;
}

static ir_ref lower_input(launch *l, ir_inst *inst)
{
    uint32_t system = inst->imm - IR_INPUT_SYSTEM_SGPR;
    if (system == IR_SYSTEM_COUNT)
        workspace_fail(l->b->space, GCNSPV_ERROR_UNSUPPORTED, GCNSPV_NO_OFFSET,
                       "a merged stage with more than %d user SGPRs reads s0 or s1",
                       USER_ADDRESS_SGPR);
    /* An access to a ring counts from the start of its own part. */
    ir_ref value = system < IR_SYSTEM_RING_OFFSET   ? l->system[system]
                   : system < IR_SYSTEM_COUNT       ? IR_ZERO
                   : inst->imm == IR_INPUT_LAUNCHED ? l->launched
                   : inst->imm == IR_INPUT_LANE     ? l->lane
                   : inst->imm == IR_INPUT_WAVE     ? l->wave
                                                    : IR_NONE;
    return value ? value : ir_build_in_place(l->b, inst);
}

/* The per-lane proof knows that a lane which was never launched is off, but can't count lanes. */
static ir_ref lower_lane_bit(launch *l, ir_inst *inst)
{
    ir_builder *b = l->b;
    uint32_t low = 0;
    uint32_t high = 0;
    uint32_t all = low_bits(l->merged_threads);
    if (l->lane)
        return ir_mask_bit(b, inst->arg[0], inst->arg[1], l->lane);
    if (!all || !ir_match_u32(b, inst->arg[0], &low) ||
        (inst->arg[1] && !ir_match_u32(b, inst->arg[1], &high)))
        return ir_build_in_place(b, inst);
    bool is_inverted = inst->arg[1] ? high : low & ~all;
    uint32_t flip = is_inverted ? UINT32_MAX : 0;
    if ((low ^ flip) & ~all || (inst->arg[1] && high != flip))
        return ir_build_in_place(b, inst);
    ir_ref bit = ir_read_input(b, IR_INPUT_LAUNCHED, 1);
    if ((low ^ flip) != all) {
        inst->arg[0] = ir_u32(b, low ^ flip);
        inst->arg[1] = inst->arg[1] ? IR_ZERO : IR_NONE;
        bit = ir_and(b, bit, ir_build_in_place(b, inst));
    }
    return is_inverted ? ir_not(b, bit) : bit;
}

static ir_ref lower(void *user, ir_builder *b, ir_inst *inst)
{
    launch *l = user;
    switch (inst->op) {
    case IR_OP_INPUT: return lower_input(l, inst);
    case IR_OP_LANE_BIT: return lower_lane_bit(l, inst);
    case IR_OP_STAGE_INPUT:
        if (inst->imm >= IR_STAGE_ATTRIBUTE)
            return l->attribute_hook ? l->attribute_hook(l, inst) : ir_build_in_place(b, inst);
        return l->inputs[inst->imm] ? l->inputs[inst->imm] : ir_build_in_place(b, inst);
    case IR_OP_BARRIER:
        if (l->drops_barriers && !(inst->imm & IR_ORDER_WITHOUT_WAITING))
            return IR_FALSE;
        return ir_build_in_place(b, inst);
    default: break;
    }
    bool is_hooked = inst->op == IR_OP_EMIT || inst->op == IR_OP_EXPORT ||
                     ring_of_access(b->fn, inst) != IR_RING_COUNT;
    return is_hooked && l->hook ? l->hook(l, inst) : ir_build_in_place(b, inst);
}

void run_stage(launch *l, const ir_function *fn)
{
    ir_inline(&l->c, fn, lower, l);
}

ir_function *end_launch(launch *l)
{
    workspace *space = l->route->space;
    ir_function *fn = ir_simplify(space, ir_finish_composing(&l->c));
    arena_reset(&space->scratch);
    return fn;
}

route_module *add_module(route *r, const route_stage *stage, gcnspv_stage runs_as, ir_function *fn)
{
    route_module *module = &r->modules[r->module_count++];
    *module =
        (route_module){.stage = stage, .shader = *stage->shader, .fn = fn, .waves = *stage->waves};
    module->shader.stage = runs_as;
    module->shader.lds_size = 0;
    return module;
}

void mark_auxiliary(route_module *module)
{
    module->is_auxiliary = true;
    module->waves.caveat_count = 0;
    module->shader.scratch_size = module->shader.assumed = 0;
}

ir_function *make_per_lane(route *r, const route_stage *stage, ir_function *fn)
{
    pipeline p = pipeline_of(r, stage->shader, fn);
    return pipeline_choose_form(&p, false) ? ir_simplify(r->space, p.fn) : NULL;
}

void choose_module_form(route *r, route_module *module)
{
    pipeline p = pipeline_of(r, &module->shader, module->fn);
    p.waves = module->waves;
    pipeline_choose_form(&p, true);
    module->fn = p.fn;
    module->waves = p.waves;
    if (p.waves.form == GCNSPV_FORM_PARTIAL_WAVE)
        module->waves.caveats[module->waves.caveat_count++] = (gcnspv_caveat){
            GCNSPV_CAVEAT_PARTIAL_WAVE, p.waves.crossing_origin,
            "a wave has only the lanes of a host's subgroup or fewer, from any patches, and lanes "
            "that were never launched have no effect"};
}

bool writes_guest_memory(const route_stage *stage)
{
    uint32_t access = stage->plan->access;
    for (uint32_t i = 0; i < stage->plan->resource_count; i++)
        access |= stage->plan->resources[i].access;
    return access & GCNSPV_ACCESS_WRITE || ir_may_have(stage->fn, IR_OP_GDS_ADDRESS);
}

uint64_t live_inputs(workspace *space, const ir_function *fn)
{
    const bool *live = ir_find_live(space, fn);
    uint64_t inputs = 0;
    for (ir_ref ref = IR_FIRST_FREE_REF; ref < fn->insts.count; ref++)
        if (live[ref] && ir_at(fn, ref)->op == IR_OP_STAGE_INPUT)
            inputs |= input_bit(ir_at(fn, ref)->imm);
    return inputs;
}

static bool exports_primitive(const ir_function *fn, uint32_t expected, uint32_t corners)
{
    const uint32_t meaning = (0x1ff * (1u | 1 << 10 | 1 << 20) & low_bits(10 * corners)) | 1u << 31;
    for (ir_ref ref = IR_FIRST_FREE_REF; ref < fn->insts.count; ref++) {
        const ir_inst *inst = ir_at(fn, ref);
        if (inst->op != IR_OP_EXPORT || inst->imm != GCN_EXPORT_PRIM)
            continue;
        const ir_inst *vector = ir_at(fn, inst->arg[1]);
        const ir_inst *word = vector->op == IR_OP_VECTOR ? ir_at(fn, vector->arg[0]) : vector;
        return word->op == IR_OP_CONST && !((word->arg[0] ^ expected) & meaning);
    }
    return false;
}

/* The group is one full wave, whose primitives have vertices that no code would make up. */
ir_function *without_primitives(route *r, const route_stage *stage)
{
    static const uint32_t vertices[MAX_CORNERS] = {3, 13, 22};
    const uint32_t primitive = vertices[0] | vertices[1] << 10 | vertices[2] << 20;
    const uint32_t size = stage->shader->wave_size;
    if (stage->shader->parts & PART_GEOMETRY || rings_used(stage->fn, true) ||
        rings_used(stage->fn, false) & 1 << IR_RING_LDS)
        return NULL;
    launch l;
    begin_launch(&l, r, stage, stage->fn);
    l.drops_barriers = true;
    l.launched = IR_TRUE;
    l.wave = l.inputs[IR_STAGE_INVOCATION] = IR_ZERO;
    l.system[IR_SYSTEM_GROUP_INFO] = ir_u32(l.b, size << 12 | size << 22);
    l.system[IR_SYSTEM_WAVE_INFO] = ir_u32(l.b, size | size << 8 | 1u << 28);
    l.inputs[IR_STAGE_PRIMITIVE] = ir_u32(l.b, primitive);
    for (uint32_t i = 0; i < MAX_CORNERS; i++)
        l.inputs[IR_STAGE_VERTEX_OFFSET + i] = ir_u32(l.b, vertices[i] * r->shape.export_item);
    run_stage(&l, stage->fn);
    ir_function *fn = make_per_lane(r, stage, end_launch(&l));
    bool is_plain = fn && exports_primitive(fn, primitive, r->shape.corners) &&
                    !(live_inputs(r->space, fn) & input_bit(IR_STAGE_PRIMITIVE_ID));
    return is_plain ? fn : NULL;
}
