/* Takes the strands through the wave's blocks in flow order, so that the lane's come in flow order
 * too. A loop's masks are first taken to be on every round what they are on entry. Where the back
 * edge says otherwise, the loop is laid out again. */
#include "recompiler/lift/lane_flow/detours.h"
#include "recompiler/lift/lane_flow/strands.h"

enum { MOST_STRANDS = 12, SWEEPS_PER_BLOCK = 16 };

/* Of the detours by strands that were not relieved: the last start, and the last meeting. */
typedef struct leaps {
    uint32_t last;
    uint32_t end;
} leaps;

typedef struct open_loop {
    strand *start; /* a copy of the strand in the header, or NULL if the loop is not reached */
    uint32_t step_count;
    leaps leaps;
    strand *returning;
    strand *leaving;
    register_set varying;
} open_loop;

typedef struct sweeper {
    lane_layout layout;
    shader_events events;
    detour_finder *detours;
    strand **arrivals; /* by the wave's block, and for the end */
    open_loop *loops;  /* by header */
    uint32_t index;    /* of the wave's block */
    const bool *is_passed;
    bool asks_others;
    leaps leaps;
} sweeper;

static void push(strand **list, strand *s)
{
    s->next = *list;
    *list = s;
}

static void send_within(const sweeper *w, uint32_t loop, strand *s, uint32_t target)
{
    s->target = target;
    if (loop == IR_NO_BLOCK)
        push(&w->arrivals[target], s);
    else if (target == loop)
        push(&w->loops[loop].returning, s);
    else
        push(ir_loop_holds(w->events.wave, loop, target) ? &w->arrivals[target]
                                                         : &w->loops[loop].leaving,
             s);
}

static void send(const sweeper *w, strand *s, uint32_t target)
{
    send_within(w, w->layout.at->loop, s, min_u32(target, w->events.wave->blocks.count));
}

/* Leaves one strand, in no block of a loop that has ended. */
static strand *gather(sweeper *w, strand *list, register_set live)
{
    lane_layout *l = &w->layout;
    if (list->next)
        return lane_join_strands(l, list, live);
    if (list->edge == STRAND_IN_BLOCK && l->blocks.items[list->block].loop != l->at->loop)
        lane_begin_block(l, list);
    return list;
}

/* Whether another strand, which has made the same accesses, may still come to this block. */
static bool is_relieved(const sweeper *w, const strand *s)
{
    return s->relieved_at && (s->relieved_at > w->leaps.last || w->index >= w->leaps.end);
}

/* No path would lead from the accesses of a strand that is off to those that it skips and another
 * makes, and lockstep must see their order. Returns the traits that it may not skip. */
static uint32_t find_unskippable(const sweeper *w, const strand *off, const strand *list)
{
    uint32_t traits = 0;
    for (const strand *on = is_relieved(w, off) ? NULL : list; on; on = on->next) {
        if (on->bits.of[GCN_EXEC_LO] != BDD_FALSE)
            traits |= (off->last_write != on->last_write ? READS_MEMORY | WRITES_MEMORY : 0) |
                      (off->last_read != on->last_read ? WRITES_MEMORY : 0);
    }
    return traits;
}

/* Code that several ways lead into, while others go round it, is no nest of selections. */
static bool has_several_on(const strand *list)
{
    uint32_t count = 0;
    for (; list; list = list->next)
        count += list->bits.of[GCN_EXEC_LO] != BDD_FALSE;
    return count > 1;
}

/* Takes the strands that are chosen out of a list. */
static strand *take_chosen(strand **list)
{
    strand *chosen = NULL;
    while (*list) {
        strand *s = *list;
        if (s->is_chosen) {
            *list = s->next;
            push(&chosen, s);
        } else {
            list = &s->next;
        }
    }
    return chosen;
}

static void join_chosen(sweeper *w, strand **from, strand **into, register_set live)
{
    strand *chosen = take_chosen(from);
    if (chosen)
        push(into, chosen->next ? lane_join_strands(&w->layout, chosen, live) : chosen);
}

/* ---- Events ---- */

static void lift_event(sweeper *w, strand *s, const mask_event *event)
{
    if (!(event->traits & (VOTES | IN_COUNT))) {
        lane_lift_event(&w->layout, s, event);
        return;
    }
    lift_step *step = lane_add_step(&w->layout, s, event->live);
    step->first_inst = event->first_inst;
    step->inst_count = event->inst_count;
    step->opens_count = event->traits & OPENS_COUNT;
    if (step->opens_count)
        w->is_passed = &w->events.blocks[w->index].is_passed;
    step->is_passed = event->traits & IN_COUNT ? w->is_passed : NULL;
    step->is_disturbed = event->traits & VOTES ? &event->is_disturbed : NULL;
}

/* A move of a number is lifted even so, for its words. */
static bool may_skip_if_decided(const strand *s, const mask_event *event)
{
    if (event->traits & IS_WORK)
        return false;
    return event->kind == EVENT_LOGIC || event->dst == GCN_EXEC_LO || event->x == GCN_EXEC_LO ||
           (event->x < GCN_SCALAR_COUNT && registers_have(&s->untold, event->x));
}

static void run_logic(sweeper *w, strand *s, const mask_event *event)
{
    lane_layout *l = &w->layout;
    bdd *bits = s->bits.of;
    const bdd dst = bits[event->dst], exec = bits[GCN_EXEC_LO];
    bdd result = lane_apply_logic(&l->namer, &s->bits, event);
    if (lane_is_decided(result) && lane_is_decided(bits[event->dst]) &&
        may_skip_if_decided(s, event)) {
        lane_hide_writes(l, s, event->written);
        if (event->kind == EVENT_LOGIC)
            registers_add(&s->untold, GCN_NULL);
        return;
    }
    /* The lifter is told of the bits as they were. */
    const bdd new_dst = bits[event->dst], new_exec = bits[GCN_EXEC_LO];
    bits[event->dst] = dst;
    bits[GCN_EXEC_LO] = exec;
    lift_event(w, s, event);
    bits[event->dst] = new_dst;
    bits[GCN_EXEC_LO] = new_exec;
}

static void run_event(sweeper *w, strand *s, const mask_event *event)
{
    if (event->kind != EVENT_RUN) {
        run_logic(w, s, event);
        return;
    }
    lift_event(w, s, event);
    lane_apply_run(&w->layout.namer, &s->bits, event);
    s->relieved_at = event->traits & (READS_MEMORY | WRITES_MEMORY) ? 0 : s->relieved_at;
    s->last_read = event->traits & READS_MEMORY ? event + 1 : s->last_read;
    s->last_write = event->traits & WRITES_MEMORY ? event + 1 : s->last_write;
}

/* Moves the strands that are off, for which the run does nothing, to a list of their own. */
static strand *pass_those_off(sweeper *w, strand **list, const mask_event *run)
{
    if ((run->traits & (HAS_VECTOR | HAS_SCALAR | IN_COUNT | READS_QUAD | EXPORTS)) != HAS_VECTOR ||
        (run->traits & IS_WORK && has_several_on(*list)))
        return NULL;
    for (strand *s = *list; s; s = s->next)
        s->is_chosen =
            s->bits.of[GCN_EXEC_LO] == BDD_FALSE && !(run->traits & find_unskippable(w, s, *list));
    strand *off = take_chosen(list);
    for (strand *s = off; s; s = s->next) {
        lane_apply_run(&w->layout.namer, &s->bits, run);
        lane_hide_writes(&w->layout, s, run->written);
    }
    return off;
}

static strand *run_events(sweeper *w, strand *list, const event_block *block)
{
    for (const mask_event *event = block->first; event != block->exit; event++) {
        strand *off = pass_those_off(w, &list, event);
        if (list && event->traits & IS_WORK)
            list = gather(w, list, event->live);
        strand **end = &list;
        for (; *end; end = &(*end)->next)
            run_event(w, *end, event);
        *end = off;
    }
    return list;
}

/* ---- Exits ---- */

/* Ends the strand's block. It leaves by edge 1, and the copy that is returned by edge 0. */
static strand *branch(sweeper *w, strand *s, const mask_event *exit, lift_exit kind)
{
    lane_block *block = &w->layout.blocks.items[s->block];
    block->origin = w->layout.at->origin;
    block->plan.exit = kind;
    block->plan.first_inst = exit->first_inst;
    block->plan.value = exit->x;
    s->edge = 0;
    strand *copy = lane_copy_strand(&w->layout, s, exit->live);
    s->edge = 1;
    return copy;
}

static void allow_vote(sweeper *w, strand *s, const mask_event *exit)
{
    lane_add_step(&w->layout, s, exit->live)->is_disturbed = &exit->is_disturbed;
    w->asks_others = true;
}

static void branch_as_the_wave(sweeper *w, strand *s, const mask_event *exit)
{
    if (exit->kind == EVENT_BRANCH || exit->kind == EVENT_SCC_VOTE)
        lane_tell_lifter(&w->layout, s, exit->live);
    else
        allow_vote(w, s, exit);
    send(w, branch(w, s, exit, LIFT_EXIT_BRANCH), w->layout.at->next[0]);
    send(w, s, w->layout.at->next[1]);
}

static void assume(sweeper *w, strand *s, const mask_event *exit, bdd bit)
{
    bool was_open =
        registers_have(&exit->live, GCN_EXEC_LO) && !lane_is_decided(s->bits.of[GCN_EXEC_LO]);
    lane_assume(&w->layout.namer, &s->bits, exit->live, bit);
    if (was_open && lane_is_decided(s->bits.of[GCN_EXEC_LO]))
        registers_add(&s->untold, GCN_EXEC_LO);
}

/* ACO copies masks on the way that only a wave with no lane on takes. */
static void copy_masks_on_own_way(sweeper *w, strand *s, const mask_event *exit, uint32_t meeting)
{
    uint32_t own = w->layout.at->next[!exit->way_on];
    const event_block *block = &w->events.blocks[own];
    if (own == meeting || block->traits & (IS_WORK | HAS_VECTOR) ||
        block->exit->kind != EVENT_GO_ON || ir_block_at(w->events.wave, own)->next[0] != meeting)
        return;
    for (const mask_event *event = block->first; event != block->exit; event++)
        run_event(w, s, event);
}

/* The masks in which the lifter has the bit that the lane has after the detour. */
static register_set find_kept(sweeper *w, strand *s, const mask_event *exit, const detour *way)
{
    register_set kept = way->changed;
    if (way->bits) {
        lane_forget_bits(&s->bits, registers_without(kept, exit->live));
        copy_masks_on_own_way(w, s, exit, way->meeting);
        kept = registers_without(kept, lane_find_differences(way->bits, &s->bits, kept));
        for (register_set left = way->changed; registers_any(left);) {
            uint32_t mask = registers_take_first(&left);
            if ((s->bits.of[mask] = way->bits->of[mask]) == LANE_UNKNOWN)
                kept = registers_without(kept, registers_from(mask, 1));
        }
    }
    register_set untold = registers_as_masks(s->untold, w->layout.wave_size);
    return registers_without(kept, registers_without(untold, s->kept));
}

static void take_detour(sweeper *w, strand *s, const mask_event *exit, const detour *way)
{
    register_set kept = find_kept(w, s, exit, way);
    lane_hide_writes(&w->layout, s, way->written);
    registers_add(&s->untold, GCN_NULL);
    s->kept = registers_or(s->kept, kept);
    if (!s->relieved_at) {
        w->leaps.last = max_u32(w->leaps.last, w->index + 1);
        w->leaps.end = max_u32(w->leaps.end, way->meeting);
    }
    send(w, s, way->meeting);
}

/* Returns false if there is no detour, so that the lanes must agree. */
static bool branch_on_own_bit(sweeper *w, strand *off, const mask_event *exit)
{
    lane_layout *l = &w->layout;
    bdd bit = lane_name_bit(&l->namer, &off->bits, exit->x);
    lane_tell_lifter(l, off, exit->live);
    strand *on = lane_copy_strand(l, off, exit->live);
    assume(w, off, exit, bdd_not(bit));
    detour way = lane_follow_detour(w->detours, w->index, &off->bits);
    if (!way.meeting && exit->kind != EVENT_EXEC_VOTE) {
        lane_drop_strands(l, off);
        branch_as_the_wave(w, on, exit);
        return false;
    }
    if (!way.meeting)
        allow_vote(w, on, exit);
    lane_drop_strands(l, branch(w, on, exit, way.meeting ? LIFT_EXIT_OWN_BIT : LIFT_EXIT_AGREED));
    on->edge = 0;
    off->edge = 1;
    assume(w, on, exit, bit);
    send(w, on, l->at->next[exit->way_on]);
    if (!way.meeting) {
        send(w, off, l->at->next[!exit->way_on]);
        return false;
    }
    off->relieved_at = off->relieved_at ? off->relieved_at : w->index + 1;
    take_detour(w, off, exit, &way);
    return true;
}

static bool may_go_apart(sweeper *w, strand *off, const strand *list)
{
    uint32_t unskippable = find_unskippable(w, off, list) & w->events.traits;
    return !unskippable ||
           !(lane_follow_detour(w->detours, w->index, &off->bits).traits & unskippable);
}

/* The strands that know which way they go stay apart. */
static strand *gather_for_vote(sweeper *w, strand *list, const mask_event *exit)
{
    if (!list->next || exit->kind != EVENT_EXEC_VOTE ||
        (has_several_on(list) && !lane_leaves_loop(w->events.wave, w->layout.at)))
        return gather(w, list, exit->live);
    bool keeps_order = false;
    for (strand *s = list; s; s = s->next) {
        s->is_chosen = s->bits.of[GCN_EXEC_LO] == BDD_FALSE && !may_go_apart(w, s, list);
        keeps_order |= s->is_chosen;
    }
    for (strand *s = list; s; s = s->next) {
        bdd bit = s->bits.of[GCN_EXEC_LO];
        s->is_chosen |= keeps_order ? bit != BDD_FALSE : !lane_is_decided(bit);
    }
    join_chosen(w, &list, &list, exit->live);
    return list;
}

/* Returns false if a strand can neither take a detour nor be sure that all are with it. */
static bool run_vote(sweeper *w, strand *list, const mask_event *exit)
{
    list = gather_for_vote(w, list, exit);
    /* Round a read of the quad, it is the quad that must agree, which only the proof knows of. */
    bool may_agree = !list->next && (exit->kind != EVENT_EXEC_VOTE ||
                                     !(w->events.traits & (READS_QUAD | EXPORTS)));
    bool is_sound = true;
    for (strand *s = list, *next = NULL; s && is_sound; s = next) {
        next = s->next;
        s->next = NULL;
        bdd bit = s->bits.of[exit->x];
        detour way = {0};
        if (bit == BDD_TRUE)
            send(w, s, w->layout.at->next[exit->way_on]);
        else if (bit != BDD_FALSE)
            is_sound = branch_on_own_bit(w, gather(w, s, exit->live), exit) || may_agree;
        else if ((way = lane_follow_detour(w->detours, w->index, &s->bits)).meeting)
            take_detour(w, s, exit, &way);
        else if (may_agree)
            branch_as_the_wave(w, gather(w, s, exit->live), exit);
        else
            is_sound = false;
    }
    return is_sound;
}

/* What only live pixels write would be a select at each join, which only the proof removes. */
static bool leaves_helpers_off(sweeper *w, const strand *list, const mask_event *exit)
{
    bit_namer *namer = &w->layout.namer;
    if (namer->live == BDD_TRUE || !registers_have(&exit->live, GCN_EXEC_LO))
        return false;
    bdd exec = list->bits.of[GCN_EXEC_LO];
    return !lane_is_decided(exec) && exec != LANE_UNKNOWN &&
           !bdd_overlap(&namer->store, exec, bdd_not(namer->live), LANE_BIT_BUDGET);
}

static bool run_exit(sweeper *w, strand *list, const mask_event *exit)
{
    if (exit->kind != EVENT_GO_ON && leaves_helpers_off(w, list, exit))
        return false;
    if (exit->kind >= EVENT_SCC_VOTE)
        return run_vote(w, list, exit);
    if (exit->kind != EVENT_GO_ON) {
        branch_as_the_wave(w, gather(w, list, exit->live), exit);
        return true;
    }
    for (strand *next = NULL; list; list = next) {
        next = list->next;
        send(w, list, w->layout.at->next[0]);
    }
    return true;
}

/* ---- Loops ---- */

static register_set assumed_in_loop(const sweeper *w, uint32_t header)
{
    return registers_and(w->events.blocks[header].changed, lane_live_at(&w->events, header));
}

static void enter_loop(sweeper *w, strand *s)
{
    lane_layout *l = &w->layout;
    const ir_block *header = l->at;
    register_set live = lane_live_at(&w->events, w->index);
    /* The way in is no part of the loop. */
    ir_block outside = {.origin = header->origin, .loop = header->outer_loop};
    l->at = &outside;
    s = gather(w, s, live);
    if (registers_any(s->untold))
        lane_add_step(l, s, live);
    l->at = header;
    lane_begin_block(l, s);
    w->loops[w->index].start = s;
    w->loops[w->index].step_count = l->steps.count;
    w->loops[w->index].leaps = w->leaps;
}

static strand *begin_round(sweeper *w)
{
    open_loop *loop = &w->loops[w->index];
    strand *s = loop->start;
    loop->returning = loop->leaving = NULL;
    w->leaps = loop->leaps;
    s->untold = (register_set){{0}};
    for (register_set left = assumed_in_loop(w, w->index); registers_any(left);) {
        uint32_t mask = registers_take_first(&left);
        if (lane_is_decided(s->bits.of[mask]) && !registers_have(&loop->varying, mask))
            registers_add(&s->untold, mask);
        else
            s->bits.of[mask] = LANE_UNKNOWN;
    }
    return lane_copy_strand(&w->layout, s, lane_live_at(&w->events, w->index));
}

static bool keeps_assumptions(open_loop *loop)
{
    bool holds = true;
    for (register_set left = loop->start->untold; registers_any(left);) {
        uint32_t mask = registers_take_first(&left);
        for (const strand *s = loop->returning; s; s = s->next) {
            if (s->bits.of[mask] != loop->start->bits.of[mask]) {
                registers_add(&loop->varying, mask);
                holds = false;
            }
        }
    }
    return holds;
}

static void undo_loop(lane_layout *l, const open_loop *loop)
{
    lane_drop_strands(l, loop->returning);
    lane_drop_strands(l, loop->leaving);
    l->steps.count = loop->step_count;
    l->blocks.count = loop->start->block + 1;
    lane_block *header = &LIST_LAST(l->blocks);
    *header = (lane_block){
        .next = {IR_NO_BLOCK, IR_NO_BLOCK}, .origin = header->origin, .loop = header->loop};
}

static void lay_back_edge(sweeper *w, uint32_t header)
{
    lane_layout *l = &w->layout;
    register_set live = lane_live_at(&w->events, header);
    strand *s = gather(w, w->loops[header].returning, live);
    if (s->block != l->blocks.count - 1)
        lane_begin_block(l, s);
    lane_tell_lifter(l, s, live);
    l->blocks.items[s->block].next[0] = w->loops[header].start->block;
    lane_drop_strands(l, s);
}

/* Returns false if the loop must be laid out again. */
static bool close_loop(sweeper *w, uint32_t header)
{
    open_loop *loop = &w->loops[header];
    if (!keeps_assumptions(loop)) {
        undo_loop(&w->layout, loop);
        return false;
    }
    if (loop->returning)
        lay_back_edge(w, header);
    for (strand *s = loop->leaving, *next = NULL; s; s = next) {
        next = s->next;
        send_within(w, ir_block_at(w->events.wave, header)->outer_loop, s, s->target);
    }
    lane_drop_strands(&w->layout, loop->start);
    loop->start = NULL;
    return true;
}

/* ---- The sweep ---- */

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

static bool sweep_block(sweeper *w)
{
    const event_block *block = &w->events.blocks[w->index];
    strand *list = w->arrivals[w->index];
    w->arrivals[w->index] = NULL;
    if (w->layout.at->loop == w->index) {
        if (list)
            enter_loop(w, list);
        list = w->loops[w->index].start ? begin_round(w) : NULL;
    }
    if (list && list->next && (comes_from_loop(w, list) || count_strands(list) > MOST_STRANDS))
        list = gather(w, list, block->first->live);
    return !list || run_exit(w, run_events(w, list, block), block->exit);
}

static bool sweep(sweeper *w)
{
    const ir_function *wave = w->events.wave;
    w->layout.at = ir_block_at(wave, 0);
    w->arrivals[0] = lane_first_strand(&w->layout, w->events.blocks[0].first);
    for (uint64_t left = (uint64_t)wave->blocks.count * SWEEPS_PER_BLOCK;
         w->index < wave->blocks.count; left--) {
        w->layout.at = ir_block_at(wave, w->index);
        if (!left || !sweep_block(w))
            return false;
        uint32_t loop = ir_loop_ended_by(wave, w->index);
        bool again = loop != IR_NO_BLOCK && w->loops[loop].start && !close_loop(w, loop);
        w->index = again ? loop : w->index + 1;
    }
    const ir_block end = {.origin = w->layout.at->origin, .loop = IR_NO_BLOCK};
    w->layout.at = &end;
    strand *last = w->arrivals[wave->blocks.count];
    if (!last)
        return true;
    last = gather(w, last, (register_set){{0}});
    if (last->edge != STRAND_IN_BLOCK)
        lane_begin_block(&w->layout, last);
    w->layout.blocks.items[last->block].plan.exit = LIFT_EXIT_END;
    w->layout.blocks.items[last->block].origin = end.origin;
    return true;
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
    graph->steps = l->steps.items;
    fn->is_per_lane = true;
}

/* A draw with several ends has one for a wave whose pixels were all discarded. */
static bool is_within_reach(const shader_info *shader, const guest_code *code,
                            const ir_function *wave)
{
    bool is_plain_draw =
        (shader->stage == GCNSPV_STAGE_VERTEX || shader->stage == GCNSPV_STAGE_PIXEL) &&
        code->end_count == 1;
    return (shader->stage == GCNSPV_STAGE_COMPUTE || is_plain_draw) && !wave->variable_count &&
           !code->uses_hardware_registers && !shader->shared_vgpr_count &&
           code->first_indexed_vgpr == GCN_VGPR_COUNT;
}

bool lift_find_lane_flow(workspace *space, const shader_info *shader, const guest_code *code,
                         lift_graph *graph)
{
    sweeper w = {.layout = {.space = space, .wave_size = shader->wave_size}};
    if (!is_within_reach(shader, code, graph->fn) ||
        !lane_find_events(space, shader->stage, code, graph, &w.events))
        return false;
    lane_layout *l = &w.layout;
    uint32_t count = graph->fn->blocks.count;
    bdd_init(&l->namer.store, space, min_u32(count, 63), 1);
    /* Where no pixel reads its quad, helpers are as good as never launched. */
    bool ignores_helpers = shader->stage == GCNSPV_STAGE_PIXEL && !(w.events.traits & READS_QUAD);
    l->namer.live = w.events.traits & READS_QUAD ? lane_new_bit(&l->namer) : BDD_TRUE;
    w.detours = lane_begin_detours(space, &w.events, &l->namer);
    if ((ignores_helpers || shader->group_threads % shader->wave_size) &&
        !lane_follow_unlaunched(w.detours))
        return false;
    /* NOLINTNEXTLINE(bugprone-sizeof-expression): the array holds pointers */
    w.arrivals = NEW_ZEROED(space, strand *, count + 1);
    w.loops = NEW_SCRATCH(space, open_loop, count);
    for (uint32_t b = 0; b < count; b++)
        if (ir_is_loop_header(graph->fn, b))
            w.loops[b] = (open_loop){.varying = registers_without(w.events.blocks[b].replaced,
                                                                  registers_from(GCN_EXEC_LO, 1))};
    l->blocks.items = NEW_SCRATCH(space, lane_block, l->blocks.capacity = 2 * count);
    l->steps.items = NEW_SCRATCH(space, lift_step, l->steps.capacity = 3 * count);
    LIST_ADD(space, l->steps) = (lift_step){0};
    if (!sweep(&w) || l->blocks.count > space->limits.blocks)
        return false;
    replace_blocks(l, graph);
    graph->has_only_live_lanes = l->namer.live == BDD_TRUE;
    /* A lane that has no value of its own may be given another's. */
    graph->fn->form_is_decided =
        !w.asks_others &&
        !(w.events.traits & (READS_FIRST_LANE | COUNTS_LANES | READS_ANY_LANE | VOTES));
    return true;
}
