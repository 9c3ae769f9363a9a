#include "recompiler/ir/liveness.h"
#include "recompiler/ir/stage.h"
#include "recompiler/ir/uniformity.h"
#include "recompiler/lowering/lowering.h"
#include "recompiler/support/bits.h"

static bool is_code_address(const ir_inst *inst)
{
    return inst->op == IR_OP_INPUT && inst->imm - IR_INPUT_CODE_ADDRESS < 2;
}

static void add_fence(lowering *l)
{
    if (l->fenced_block != l->b->block)
        ir_with_imm(l->b, IR_OP_BARRIER, IR_VOID, IR_NONE,
                    IR_ORDER_BUFFERS | IR_ORDER_WITHOUT_WAITING);
    l->fenced_block = l->b->block;
}

static ir_ref lower_any_access(lowering *l, ir_inst *access)
{
    if (l->plan->has_images && l->addresses.items[access->arg[1]].op == IR_OP_TEXEL_ADDRESS)
        return lower_texel_access(l, access);
    return lower_access(l, access);
}

/* A guest orders its accesses by waiting for them, which a host doesn't promise to keep. So in a
 * shader that watches other workgroups, any write may be a release, and any look an acquire. */
static ir_ref lower_in_order(lowering *l, ir_inst *access)
{
    uint8_t space = l->addresses.items[access->arg[1]].op;
    if (space == IR_OP_LDS_ADDRESS || space == IR_OP_SCRATCH_ADDRESS ||
        access->op == IR_OP_LOAD_INVARIANT)
        return lower_access(l, access);
    if (ir_has(access, IR_EFFECT))
        add_fence(l);
    ir_ref value = lower_any_access(l, access);
    l->fenced_block = IR_NO_BLOCK;
    if (access->op == IR_OP_ATOMIC || access->flags & IR_ACCESS_COHERENT)
        add_fence(l);
    return value;
}

static ir_ref lower_export(lowering *l, const ir_inst *inst)
{
    const ir_rebuild_view *view = &l->view;
    const bool *live = view->liveness->live;
    ir_ref value = ir_at(l->old, view->current)->arg[1];
    const ir_inst *vector = ir_at(l->old, value);
    ir_ref words[4];
    for (uint32_t i = 0; i < 4; i++) {
        if (vector->op == IR_OP_VECTOR)
            words[i] = live[vector->arg[i]] ? view->map[vector->arg[i]] : IR_ZERO;
        else
            words[i] = live[value] ? ir_extract(l->b, inst->arg[1], i) : IR_ZERO;
    }
    (shader_is_vertex(l->shader) ? lower_vertex_export : lower_pixel_export)(l, inst->imm, words);
    return IR_FALSE;
}

static void note_gathering(lowering *l)
{
    l->gathers = true;
    if (ir_block_at(l->old, ir_at(l->old, l->view.current)->block)->loop != IR_NO_BLOCK)
        local_memory_number(l, &l->own_word, 1);
}

static ir_ref lower_inst(void *user, ir_builder *b, ir_inst *inst)
{
    lowering *l = user;
    if (!l->b) {
        l->b = b;
        set_spare_zeros(l);
    }
    if (ir_has(inst, IR_MEMORY) && inst->op < IR_OP_READ)
        return l->plan->uses & USE_ORDER ? lower_in_order(l, inst) : lower_any_access(l, inst);
    if (is_sample(inst))
        return lower_sample(l, inst);
    if (ir_has(inst, IR_PER_INVOCATION) && inst->op < IR_OP_PORT_READ)
        return l->shader->stage == GCNSPV_STAGE_PIXEL ? lower_pixel_input(l, inst)
                                                      : lower_vertex_input(l, inst);
    if (inst->type == IR_ADDRESS) {
        LIST_ADD(l->space, l->addresses) = *inst;
        return l->addresses.count - 1;
    }
    if (inst->op == IR_OP_INPUT && inst->imm >= IR_INPUT_USER_SGPR)
        return read_datum(l, GCNSPV_DATA_USER_SGPR, inst->imm - IR_INPUT_USER_SGPR);
    if (ir_is_input(inst, IR_INPUT_LIVE) && b->fn->is_per_lane)
        return ir_not(b, ir_read_port(b, IR_PORT_HELPER, 0));
    if (inst->op == IR_OP_EXPORT)
        return lower_export(l, inst);
    if (inst->op == IR_OP_DISCARD && inst->imm == l->unused_discards)
        return IR_FALSE;
    if (inst->op == IR_OP_INPUT && inst->imm < IR_INPUT_LOCAL_ID &&
        l->dispatch & DISPATCH_FEW_GROUPS)
        inst->max = FEW_GROUPS - 1;
    if (inst->op == IR_OP_BARRIER && inst->imm & IR_ORDER_SHARED && l->lds.binding)
        inst->imm |= IR_ORDER_BUFFERS;
    if (inst->op == IR_OP_BARRIER && inst->imm & IR_ORDER_GATHERS && !l->is_cpu)
        note_gathering(l);
    return l->lanes_are_threads ? lower_for_thread(l, inst) : ir_build_in_place(b, inst);
}

static uint32_t exported_words(void *user, const ir_inst *export)
{
    const lowering *l = user;
    return (shader_is_vertex(l->shader) ? needed_vertex_words : needed_pixel_words)(l, export->imm);
}

/* Whether the exports lose no word but constants, which ask for nothing. */
static bool keeps_all_exports(lowering *l, const word_list *exports)
{
    for (uint32_t i = 0; i < exports->count; i++) {
        const ir_inst *export = ir_at(l->old, exports->items[i]);
        const ir_inst *vector = ir_at(l->old, export->arg[1]);
        for (uint32_t lost = ~exported_words(l, export) & 15; lost; lost &= lost - 1) {
            ir_ref word =
                vector->op == IR_OP_VECTOR ? vector->arg[trailing_zeros(lost)] : export->arg[1];
            if (word && !ir_is_const(l->old, word) && ir_at(l->old, word)->op != IR_OP_UNDEF)
                return false;
        }
    }
    return true;
}

/* What no one reads must be dead before it can ask for a binding or an input. */
static ir_liveness open_stage(lowering *l, const value_usage *usage)
{
    if (l->draw)
        (shader_is_vertex(l->shader) ? open_vertex_outputs : open_pixel_outputs)(l);
    const ir_liveness_hooks hooks = {.exported_words = exported_words, .user = l};
    ir_liveness liveness = usage && keeps_all_exports(l, &usage->exports)
                               ? usage->liveness
                               : ir_walk_live(l->space, l->old, l->draw ? &hooks : NULL);
    if (l->draw && !shader_is_vertex(l->shader))
        survey_pixel_inputs(l, usage ? &usage->stage_inputs : NULL, liveness.live);
    return liveness;
}

static ir_ref lower_code_address(void *user, ir_builder *b, ir_inst *inst)
{
    lowering *l = user;
    l->b = b;
    if (is_code_address(inst))
        return read_datum(l, GCNSPV_DATA_CODE_ADDRESS, inst->imm - IR_INPUT_CODE_ADDRESS);
    return ir_build_in_place(b, inst);
}

/* An offset into the code is a difference, from which the PC nearly always cancels. */
static bool needs_code_address(workspace *space, const ir_function *fn, const resource_plan *plan)
{
    if (!plan->reads_code_address)
        return false;
    const bool *live = ir_find_live(space, fn);
    for (ir_ref ref = IR_FIRST_FREE_REF; ref < fn->insts.count; ref++)
        if (live[ref] && is_code_address(ir_at(fn, ref)))
            return true;
    return false;
}

static bool adds_lane(const lowering *l, const ir_inst *address)
{
    if (address->op != IR_OP_BUFFER_ADDRESS ||
        address->flags & (IR_ADDRESS_SCALAR | IR_ADDRESS_64) ||
        address_route_of(address) == ROUTE_PAGES)
        return false;
    uint32_t count = 0;
    const uint32_t *resources = route_options(address, l->plan->choices, &count);
    for (uint32_t i = 0; i < count; i++)
        if (l->keys[resources[i]].facts & KEY_ADDS_LANE)
            return true;
    return false;
}

/* Lifting saw no descriptor, and took lanes with one address to reach one place. */
static void check_uniform_addresses(const lowering *l, const ir_function *fn)
{
    uint32_t facts = 0;
    for (uint32_t i = 0; l->keys && i < l->plan->resource_count; i++)
        facts |= is_image_or_sampler(&l->plan->resources[i]) ? 0 : l->keys[i].facts;
    if (!(facts & KEY_ADDS_LANE))
        return;
    const bool *live = ir_find_live(l->space, fn);
    ir_uniformity uniformity;
    ir_find_uniformity(l->space, fn, NULL, &uniformity);
    for (ir_ref ref = IR_FIRST_FREE_REF; ref < fn->insts.count; ref++) {
        const ir_inst *inst = ir_at(fn, ref);
        if (!live[ref] || !ir_has(inst, IR_MEMORY) || !adds_lane(l, ir_at(fn, inst->arg[1])))
            continue;
        if (inst->op == IR_OP_LOAD && uniformity.values[ref] != IR_VARIES)
            workspace_fail(l->space, GCNSPV_ERROR_UNSUPPORTED, inst->origin,
                           "a load whose lanes differ only by the V#'s ADD_TID_ENABLE");
        if (inst->op == IR_OP_ATOMIC && ir_at(fn, inst->arg[1])->flags & IR_ADDRESS_ONE_PLACE)
            workspace_fail(l->space, GCNSPV_ERROR_UNSUPPORTED, inst->origin,
                           "an aggregated atomic through a V# with ADD_TID_ENABLE");
    }
}

void lower_memory(pipeline *p, const memory_target *target, memory_interface *out)
{
    *out = (memory_interface){0};
    lowering l = {.space = p->space,
                  .shader = p->shader,
                  .plan = target->plan,
                  .keys = target->keys,
                  .host = target->host,
                  .layout = target->layout,
                  .draw = target->draw,
                  .old = p->fn,
                  .unused_discards = target->discards_early ? IR_DISCARD_LATE : IR_DISCARD_EARLY,
                  .is_cpu = target->is_cpu,
                  .dispatch = target->dispatch,
                  .out = out};
    l.lanes_are_threads = p->shader->stage == GCNSPV_STAGE_COMPUTE && !l.is_cpu &&
                          p->waves.form != GCNSPV_FORM_PACKED;
    l.resource_memories = NEW_ZEROED(p->space, lazy_memory, l.plan->resource_count);
    l.paged_access = find_paged_access(&l);
    check_uniform_addresses(&l, p->fn);
    prepare_local_memories(&l);
    ir_liveness liveness = open_stage(&l, target->usage);
    ir_function *ordered = order_lanes(&l, liveness.live);
    if (ordered) {
        bool *live = NEW_SCRATCH(p->space, bool, ordered->insts.count);
        memset(live, true, ordered->insts.count); /* all that it added are barriers */
        liveness.live = memcpy(live, liveness.live, l.old->insts.count);
        l.old = ordered;
    }
    l.view.liveness = &liveness;
    bool unfinished = false;
    /* Not pipeline_replace: the old function is the program's, which emit reads again. */
    p->fn = ir_rebuild_in_view(p->space, l.old, lower_inst, &l, &l.view, &unfinished);
    if (ordered)
        ir_function_recycle(p->space, ordered);
    if (needs_code_address(p->space, p->fn, l.plan))
        p->fn = ir_rebuild(p->space, p->fn, lower_code_address, &l, &unfinished);
    if (l.lds.memory && l.lds.kind == SPIRV_MEMORY_SHARED)
        out->shared_size = 4 * out->memories.items[l.lds.memory - 1].words;
    p->gathers = l.gathers;
    p->vote_memory = l.own_word.memory - 1;
    if (l.own_word.memory)
        out->shared_size += 4;
    if (l.lds.memory && l.lds.kind == SPIRV_MEMORY_BUFFER)
        out->lds_buffer_size = 4 * l.lds.words;
    if (unfinished)
        pipeline_simplify(p);
    if (out->stage.inputs.count || p->shader->stage == GCNSPV_STAGE_PIXEL)
        link_trim_inputs(p->space, p->fn, l.may_drop_inputs, &out->stage);
    pipeline_end_pass(p, PASS_LOWER_MEMORY);
}
