/* Takes the strands through the wave's blocks in flow order, so that the lane's come in flow order
 * too. */
#include "recompiler/lift/lane_flow/sweeper.h"

enum { MOST_STRANDS = 12, SWEEPS_PER_BLOCK = 16, COMPARISONS_PER_BLOCK = 64 };

/* Each discard adds to the masks, which stay worth knowing. */
enum { EFFORT_FOR_DISCARDS = 8 };

static uint32_t count_strands(const strand *list)
{
    uint32_t count = 0;
    for (; list; list = list->next)
        count++;
    return count;
}

/* A loop has one merge block, so exits that went on apart would need a variable to part them. */
static bool comes_from_loop(const sweeper *w, const strand *list)
{
    for (const strand *s = list; s; s = s->next) {
        uint32_t loop = w->layout.blocks.items[s->block].loop;
        if (loop != IR_NO_BLOCK && !ir_loop_holds(w->events.wave, loop, w->index))
            return true;
    }
    return false;
}

/* A wave with no pixel left would not have come, and the loop might never end for it. */
static bool may_enter_loop(sweeper *w, const strand *list, const mask_event *first)
{
    for (const strand *s = list; s; s = s->next)
        if (s->has_discarded)
            return false;
    return !lane_leaves_idle_off(w, list, first->live);
}

static bool sweep_block(sweeper *w)
{
    const event_block *block = &w->events.blocks[w->index];
    strand *list = w->arrivals[w->index];
    w->arrivals[w->index] = NULL;
    w->awaited[w->index / 64] &= ~((uint64_t)1 << w->index % 64);
    if (w->layout.at->loop == w->index) {
        if (list && w->ahead && !may_enter_loop(w, list, block->first))
            return false;
        if (list)
            lane_enter_loop(w, list);
        list = w->loops[w->index].start ? lane_begin_round(w) : NULL;
    }
    if (list && list->next && (comes_from_loop(w, list) || count_strands(list) > MOST_STRANDS))
        list = lane_gather(w, list, block->first->live);
    return !list || lane_run_exit(w, lane_run_events(w, list, block), block->exit);
}

static bool keeps_order(sweeper *w)
{
    return !w->new_leaps.count || lane_leaps_keep_order(w);
}

static bool sweep(sweeper *w)
{
    const ir_function *wave = w->events.wave;
    w->layout.at = ir_block_at(wave, 0);
    w->arrivals[0] = lane_first_strand(&w->layout, w->events.blocks[0].first);
    for (uint64_t left = (uint64_t)wave->blocks.count * SWEEPS_PER_BLOCK;
         w->index < wave->blocks.count; left--) {
        w->layout.at = ir_block_at(wave, w->index);
        if (!left || !sweep_block(w) || !keeps_order(w))
            return false;
        uint32_t loop = ir_loop_ended_by(wave, w->index);
        bool again = loop != IR_NO_BLOCK && w->loops[loop].start && !lane_close_loop(w, loop);
        if (!keeps_order(w))
            return false;
        w->index = again ? loop : w->index + 1;
    }
    const ir_block end = {.origin = w->layout.at->origin, .loop = IR_NO_BLOCK};
    w->layout.at = &end;
    strand *last = w->arrivals[wave->blocks.count];
    if (!last)
        return true;
    last = lane_gather(w, last, (register_set){{0}});
    if (last->has_discarded)
        return false;
    if (last->edge != STRAND_IN_BLOCK)
        lane_begin_block(&w->layout, last);
    w->layout.blocks.items[last->block].plan.exit = LIFT_EXIT_END;
    w->layout.blocks.items[last->block].origin = end.origin;
    return true;
}

static bool is_disturbed(const sweeper *w)
{
    for (uint32_t i = 0; i < w->undisturbed.count; i++)
        if (*w->undisturbed.items[i])
            return true;
    return false;
}

static lift_step *finish_steps(const lane_layout *l)
{
    for (lift_step *step = l->steps.items; step != l->steps.items + l->steps.count; step++) {
        if (step->passed_flag) {
            step->is_in_count = true;
            step->is_passed = *step->passed_flag;
        }
        step->may_vote = step->disturbed_flag && !*step->disturbed_flag;
    }
    return l->steps.items;
}

static void replace_blocks(const lane_layout *l, lift_graph *graph)
{
    ir_function *fn = graph->fn;
    lift_block *plans = NEW_LASTING(l->space, lift_block, l->blocks.count);
    fn->blocks.count = fn->pool.count = 0;
    for (uint32_t b = 0; b < l->blocks.count; b++) {
        const lane_block *own = &l->blocks.items[b];
        ir_block *block = ir_block_at(fn, ir_add_block(l->space, fn));
        block->next[0] = own->next[0];
        block->next[1] = own->next[1];
        block->condition = own->next[1] == IR_NO_BLOCK ? IR_NONE : IR_TRUE;
        block->origin = own->origin;
        plans[b] = own->plan;
    }
    ir_link_predecessors(l->space, fn);
    ir_analyze_flow(fn);
    arena_recycle(&l->space->lasting, graph->blocks);
    graph->blocks = plans;
    graph->steps = finish_steps(l);
    fn->is_per_lane = true;
}

static bool is_within_reach(const shader_info *shader, const guest_code *code,
                            const ir_function *wave)
{
    bool is_plain_draw = shader->stage == GCNSPV_STAGE_PIXEL ||
                         (shader->stage == GCNSPV_STAGE_VERTEX && code->end_count == 1);
    return (shader->stage == GCNSPV_STAGE_COMPUTE || is_plain_draw) && !wave->variable_count &&
           !code->uses_hardware_registers && !shader->shared_vgpr_count &&
           code->first_indexed_vgpr == GCN_VGPR_COUNT;
}

bool lift_find_lane_flow(workspace *space, const shader_info *shader, const guest_code *code,
                         lift_graph *graph)
{
    sweeper w = {.layout = {.space = space, .wave_size = shader->wave_size}};
    if (!is_within_reach(shader, code, graph->fn) ||
        !lane_find_events(space, shader, code, graph, &w.events))
        return false;
    lane_layout *l = &w.layout;
    uint32_t count = graph->fn->blocks.count;
    w.has_several_ends = shader->stage == GCNSPV_STAGE_PIXEL && code->end_count > 1;
    bool may_discard =
        shader->stage == GCNSPV_STAGE_PIXEL && (w.has_several_ends || w.events.traits & VOTES);
    bdd_init(&l->namer.store, space, min_u32(count, 63), may_discard ? EFFORT_FOR_DISCARDS : 1);
    /* Where no pixel reads its quad, helpers are as good as never launched. */
    bool ignores_helpers = shader->stage == GCNSPV_STAGE_PIXEL && !(w.events.traits & READS_QUAD);
    l->namer.live = w.events.traits & READS_QUAD ? lane_new_bit(&l->namer) : BDD_TRUE;
    if (may_discard || w.events.traits & READS_QUAD)
        lane_look_ahead(&w);
    w.detours = lane_begin_detours(space, &w.events, &l->namer);
    if ((ignores_helpers || shader->group_threads % shader->wave_size) &&
        !lane_follow_unlaunched(w.detours))
        return false;
    /* NOLINTNEXTLINE(bugprone-sizeof-expression): the array holds pointers */
    w.arrivals = NEW_ZEROED(space, strand *, count + 1);
    w.awaited = NEW_ZEROED(space, uint64_t, count / 64 + 1);
    w.comparisons_left = (int64_t)count * COMPARISONS_PER_BLOCK;
    w.loops = NEW_SCRATCH(space, open_loop, count);
    for (uint32_t b = 0; b < count; b++)
        if (ir_is_loop_header(graph->fn, b))
            w.loops[b] = (open_loop){.varying = registers_without(w.events.blocks[b].replaced,
                                                                  registers_from(GCN_EXEC_LO, 1))};
    l->blocks.items = NEW_SCRATCH(space, lane_block, l->blocks.capacity = 2 * count);
    l->steps.items = NEW_LASTING(space, lift_step, l->steps.capacity = 3 * count);
    LIST_ADD_LASTING(space, l->steps) = (lift_step){0};
    if (!sweep(&w) || l->has_mixed_idle || is_disturbed(&w) ||
        l->blocks.count > space->limits.blocks) {
        arena_recycle(&space->lasting, l->steps.items);
        return false;
    }
    replace_blocks(l, graph);
    graph->has_only_live_lanes = l->namer.live == BDD_TRUE;
    /* A lane that has no value of its own may be given another's. */
    graph->fn->form_is_decided =
        !w.asks_others &&
        !(w.events.traits & (READS_FIRST_LANE | COUNTS_LANES | READS_ANY_LANE | VOTES));
    return true;
}
