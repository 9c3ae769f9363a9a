#include "recompiler/pipeline.h"

#include "recompiler/ir/passes/passes.h"
#include "recompiler/ir/waiting.h"
#include "recompiler/lift/lane_flow/lane_flow.h"
#include "recompiler/lift/rings.h"

static void add_caveat(pipeline *p, gcnspv_caveat_kind kind, uint32_t origin, const char *text)
{
    if (origin != GCNSPV_NO_OFFSET)
        p->waves.caveats[p->waves.caveat_count++] = (gcnspv_caveat){kind, origin, text};
}

void pipeline_replace(pipeline *p, ir_function *fn)
{
    if (fn != p->fn)
        ir_function_recycle(p->space, p->fn);
    p->fn = fn;
}

void pipeline_simplify(pipeline *p)
{
    p->fn = ir_simplify(p->space, p->fn);
}

static void forward_lane_reads(pipeline *p)
{
    const ir_ref *has = p->fn->last_of;
    if (!has[IR_OP_READ_FIRST] && !has[IR_OP_READ_LANE] && !has[IR_OP_SHUFFLE] &&
        !has[IR_OP_BALLOT])
        return;
    if (ir_forward_spills(p->space, p->fn))
        pipeline_simplify(p);
    if (!ir_forward_uniforms(p->space, p->fn))
        return;
    pipeline_simplify(p);
    /* Masks may have been spilled too. */
    if (ir_may_have(p->fn, IR_OP_BALLOT) && pipeline_runs(p, PASS_MASKS)) {
        ir_recover_masks(p->space, p->fn);
        pipeline_simplify(p);
    }
}

/* The lifter leaves dead values, and its phis and selects lie anywhere in the array. The proof
 * can do with that, unless wave operations may yet fold away. */
static bool needs_rebuild(const ir_function *fn)
{
    const ir_ref *has = fn->last_of;
    return has[IR_OP_COPY] || has[IR_OP_QUESTION] || has[IR_OP_BALLOT] || has[IR_OP_READ_FIRST] ||
           has[IR_OP_READ_LANE] || has[IR_OP_SHUFFLE];
}

/* Whether those reads are of uniform values shows without a rebuild before. */
static bool only_reads_first_lanes(const ir_function *fn)
{
    const ir_ref *has = fn->last_of;
    return has[IR_OP_READ_FIRST] && !has[IR_OP_QUESTION] && !has[IR_OP_BALLOT] &&
           !has[IR_OP_READ_LANE] && !has[IR_OP_SHUFFLE];
}

/* A dispatch that will keep its waves is rebuilt once its predicates are gone. */
static uint32_t find_early_crossing(const pipeline *p)
{
    if (p->shader->stage != GCNSPV_STAGE_COMPUTE || ir_may_have(p->fn, IR_OP_QUESTION) ||
        p->has_spread_atomics)
        return GCNSPV_NO_OFFSET;
    uint32_t origin = ir_find_sure_crossing(p->space, p->fn, true, NULL);
    return origin == GCNSPV_NO_OFFSET || ir_may_have_spills(p->fn) ? GCNSPV_NO_OFFSET : origin;
}

static void lift_blocks(pipeline *p, const guest_code *code, lift_knowledge *known)
{
    for (bool is_done = false; !is_done;) {
        if (p->fn)
            ir_function_recycle(p->space, p->fn);
        lift_graph graph = lift_find_graph(p->space, p->shader, code, known);
        p->fn = graph.fn;
        known->has_decided_branch = false;
        pipeline_end_pass(p, PASS_FLOW);
        if (known->tries_lane_flow && lift_find_lane_flow(p->space, p->shader, code, &graph))
            pipeline_end_pass(p, PASS_LANE_FLOW);
        else
            arena_reset(&p->space->scratch);
        is_done = lift_shader(p->space, p->shader, code, known, &graph);
        arena_recycle(&p->space->lasting, graph.blocks);
        arena_recycle(&p->space->lasting, graph.steps);
    }
    known->tries_lane_flow = false;
    pipeline_end_pass(p, PASS_LIFT);
}

/* Returns false if a lane turns out to depend on another. */
static bool finish_lane_flow(pipeline *p, const lift_knowledge *known)
{
    const ir_function *fn = p->fn;
    /* The way that is never taken may be the only one that shows lockstep an order of accesses. */
    if (p->shader->stage == GCNSPV_STAGE_COMPUTE && known->has_decided_branch)
        return false;
    if (p->shader->stage == GCNSPV_STAGE_COMPUTE && pipeline_runs(p, PASS_ATOMICS))
        ir_spread_atomics(p->space, p->fn, p->shader->group_waves == 1);
    pipeline_end_pass(p, PASS_ATOMICS);
    if (p->shader->stage == GCNSPV_STAGE_PIXEL) {
        /* A helper invocation's writes are dropped, so it could wait on memory for ever. */
        if (ir_find_memory_loops(p->space, fn).any)
            return false;
        ir_find_quad_reads(p->space, p->fn);
    }
    /* Emit's rebuild comes in time for all else. What is never reached must get no binding. */
    bool rebuilds = known->has_decided_branch || ir_may_have(fn, IR_OP_QUAD_READ) ||
                    ir_discards_only_at_end(fn);
    p->fn = ir_settle_votes(p->space, p->fn, rebuilds);
    if (p->fn)
        pipeline_end_pass(p, PASS_PER_LANE);
    return p->fn;
}

static void translate(pipeline *p, guest_code *code, lift_knowledge *known)
{
    lift_blocks(p, code, known);
    if (p->fn->is_per_lane) {
        if (finish_lane_flow(p, known))
            return;
        lift_blocks(p, code, known);
    }
    ir_build_ssa(p->space, p->fn);
    pipeline_end_pass(p, PASS_SSA);
    if (pipeline_runs(p, PASS_MASKS)) {
        ir_recover_masks(p->space, p->fn);
        ir_recover_flags(p->space, p->fn);
    }
    pipeline_end_pass(p, PASS_MASKS);
    /* In a draw, EXEC may hide which lanes were launched. */
    p->has_spread_atomics = p->shader->stage == GCNSPV_STAGE_COMPUTE &&
                            pipeline_runs(p, PASS_ATOMICS) && pipeline_runs(p, PASS_PER_LANE) &&
                            ir_spread_atomics(p->space, p->fn, p->shader->group_waves == 1);
    pipeline_end_pass(p, PASS_ATOMICS);
    if (p->shader->stage == GCNSPV_STAGE_PIXEL)
        ir_find_quad_reads(p->space, p->fn);
    p->fn->compact = p->fn->blocks.count == 1;
    uint32_t crossing = find_early_crossing(p);
    if (crossing != GCNSPV_NO_OFFSET) {
        p->waves.crossing_origin = crossing;
        if (ir_may_have(p->fn, IR_OP_COPY))
            ir_forward_copies(p->fn);
        p->fn->compact = false;
    } else if (p->has_spread_atomics && !ir_may_have(p->fn, IR_OP_QUESTION) &&
               !ir_may_have_spills(p->fn)) {
        p->fn->compact = false; /* its wave operations are stale, and would only be copied */
    } else if (!known->has_decided_branch && only_reads_first_lanes(p->fn)) {
        ir_forward_uniforms(p->space, p->fn);
        p->fn = ir_simplify_once(p->space, p->fn);
    } else if (known->has_decided_branch || needs_rebuild(p->fn)) {
        /* Emit's rebuilds reach the fixed point. Only questions can't wait for that. */
        p->fn =
            (ir_may_have(p->fn, IR_OP_QUESTION) ? ir_simplify : ir_simplify_once)(p->space, p->fn);
        forward_lane_reads(p);
    }
    pipeline_end_pass(p, PASS_SIMPLIFY);
}

/* Leaves a per-lane function if a lane's flow gives one. Otherwise it has the wave's own control
 * flow, with every jump resolved. */
static void translate_fully(pipeline *p, guest_code *code, lift_knowledge *known)
{
    /* Each indirect jump that was out of sight until another was resolved takes a round. */
    for (uint32_t round = 0;; round++) {
        REQUIRE_WITHIN(p->space, indirect_jumps, round, GCNSPV_NO_OFFSET,
                       "indirect jumps that lead one to another");
        translate(p, code, known);
        if (!ir_may_have(p->fn, IR_OP_QUESTION))
            return;
        if (lift_answer_questions(p->space, p->shader, code, p->fn, known)) {
            pipeline_simplify(p);
            return;
        }
    }
}

static bool keep_lockstep_per_lane(pipeline *p, const ir_function *wave)
{
    if (p->shader->stage != GCNSPV_STAGE_COMPUTE)
        return true;
    uint32_t origin = GCNSPV_NO_OFFSET;
    /* The proof takes the rounds of a waterfall loop as one. */
    bool may_gather = !wave && pipeline_runs(p, PASS_GATHER);
    ir_lockstep lockstep =
        ir_keep_lockstep(p->space, p->fn, p->shader->group_size, wave, may_gather, &origin);
    if (lockstep == IR_LOCKSTEP_LOST) {
        p->waves.crossing_origin = origin;
        return false;
    }
    if (lockstep == IR_LOCKSTEP_KEPT)
        origin = wave ? ir_find_lost_exchange(p->space, wave, p->fn, p->shader->group_size)
                      : GCNSPV_NO_OFFSET;
    add_caveat(p, GCNSPV_CAVEAT_LOCKSTEP, origin, IR_LOCKSTEP_CAVEAT);
    return true;
}

/* Returns false, with the cause in crossing_origin, if p->fn must keep its waves. */
static bool try_per_lane(pipeline *p, const lift_knowledge *known)
{
    if (!pipeline_runs(p, PASS_PER_LANE))
        return false;
    if (!known->has_predicates && !p->fn->compact)
        p->fn = ir_simplify_once(p->space, p->fn);
    ir_function *wave = p->fn;
    ir_function *alone = wave;
    if (known->has_predicates || ir_find_crossing(p->space, wave) != GCNSPV_NO_OFFSET)
        alone = (p->has_spread_atomics ? ir_prove_per_lane : ir_make_per_lane)(
            p->space, wave, &p->waves.crossing_origin);
    if (!alone)
        return false;
    alone->is_per_lane = alone->form_is_decided = true;
    p->fn = alone;
    pipeline_end_pass(p, PASS_PER_LANE);
    bool holds = keep_lockstep_per_lane(p, wave);
    if (alone != wave)
        ir_function_recycle(p->space, holds ? wave : alone);
    p->fn = holds ? alone : wave;
    return holds;
}

static void keep_waves(pipeline *p)
{
    uint32_t origin = GCNSPV_NO_OFFSET;
    p->fn->is_per_lane = false;
    ir_recover_shuffles(p->space, p->fn);
    p->fn = ir_remove_predicates(p->space, p->fn);
    if (ir_forward_uniforms(p->space, p->fn))
        pipeline_simplify(p);
    pipeline_end_pass(p, PASS_PER_LANE);
    if (p->shader->stage == GCNSPV_STAGE_COMPUTE)
        ir_keep_lockstep(p->space, p->fn, p->shader->group_size, NULL, false, &origin);
}

static bool may_try_lane_flow(const pipeline *p)
{
    return pipeline_runs(p, PASS_LANE_FLOW) && pipeline_runs(p, PASS_PER_LANE);
}

static void choose_form(pipeline *p, guest_code *code, lift_knowledge *known)
{
    p->waves = (wave_report){.form = GCNSPV_FORM_PER_LANE, .crossing_origin = GCNSPV_NO_OFFSET};
    known->tries_lane_flow = !known->has_uneven_barriers && may_try_lane_flow(p);
    translate_fully(p, code, known);
    if (p->fn->is_per_lane) {
        if (keep_lockstep_per_lane(p, NULL))
            return;
        translate_fully(p, code, known);
    }
    if (p->waves.crossing_origin != GCNSPV_NO_OFFSET || !try_per_lane(p, known)) {
        p->waves.form = GCNSPV_FORM_PACKED;
        keep_waves(p);
    }
}

static uint32_t first_origin_of(const ir_function *fn, ir_op op)
{
    ir_ref first = ir_next_with(fn, op, IR_ZERO);
    return first ? ir_at(fn, first)->origin : GCNSPV_NO_OFFSET;
}

static void translate_draw(pipeline *p, guest_code *code, lift_knowledge *known)
{
    translate_fully(p, code, known);
    known->makes_primitives |= p->shader->stage == GCNSPV_STAGE_PRIMITIVE &&
                               first_origin_of(p->fn, IR_OP_LDS_ADDRESS) != GCNSPV_NO_OFFSET;
}

static bool try_without_idle_pixels(pipeline *p, const guest_code *code)
{
    if (p->shader->stage != GCNSPV_STAGE_PIXEL || !pipeline_runs(p, PASS_PER_LANE))
        return false;
    uint32_t origin = GCNSPV_NO_OFFSET;
    ir_function *live_pixels = ir_without_helpers(p->space, p->fn);
    if (!live_pixels)
        live_pixels = ir_part_idle_pixels(p->space, p->fn, code->end_count > 1);
    if (!live_pixels)
        return false;
    ir_function *alone = ir_make_per_lane(p->space, live_pixels, &origin);
    ir_function_recycle(p->space, live_pixels);
    if (!alone)
        return false;
    ir_keep_helpers_going(alone);
    pipeline_replace(p, alone);
    pipeline_end_pass(p, PASS_PER_LANE);
    return true;
}

/* Nearly all never tell whether their wave is full, so the first try pretends that it is. */
static void choose_form_of_draw(pipeline *p, guest_code *code, lift_knowledge *known)
{
    p->waves = (wave_report){.form = GCNSPV_FORM_PER_LANE, .crossing_origin = GCNSPV_NO_OFFSET};
    known->tries_lane_flow = may_try_lane_flow(p);
    translate_draw(p, code, known);
    if (known->makes_primitives)
        return;
    if (p->shader->stage == GCNSPV_STAGE_PIXEL && !p->fn->is_per_lane)
        ir_keep_quads_together(p->space, p->fn);
    if (!p->fn->is_per_lane && !try_without_idle_pixels(p, code) && !try_per_lane(p, known)) {
        p->waves.form = GCNSPV_FORM_PARTIAL_WAVE;
        known->has_absent_lanes = true;
        translate_draw(p, code, known);
        keep_waves(p);
        add_caveat(
            p, GCNSPV_CAVEAT_PARTIAL_WAVE, p->waves.crossing_origin,
            "a wave has only the lanes of a host's subgroup or fewer, helper lanes take part "
            "only if the host lets them, and lanes that were never launched have no effect");
    }
    ir_find_derivatives(p->fn);
    add_caveat(p, GCNSPV_CAVEAT_LOCKSTEP, first_origin_of(p->fn, IR_OP_LDS_ADDRESS),
               "each lane has its own LDS, so none sees what another wrote there");
}

/* How its waves are filled depends on the route, so emit chooses the form. */
static void translate_parts(pipeline *p, guest_code *code, lift_knowledge *known)
{
    p->waves = (wave_report){.form = GCNSPV_FORM_PER_LANE, .crossing_origin = GCNSPV_NO_OFFSET};
    known->has_absent_lanes = true;
    translate_fully(p, code, known);
    /* No other group needs more than one wave. */
    if (p->shader->parts & PART_PRIMITIVE && p->shader->parts & PART_GEOMETRY &&
        ir_has_uneven_barrier(p->space, p->fn)) {
        known->has_uneven_barriers = true;
        translate_fully(p, code, known);
    }
    pipeline_simplify(p);
    find_ring_accesses(p->space, p->shader, p->fn);
    pipeline_simplify(p);
}

bool pipeline_choose_form(pipeline *p, bool may_keep_waves)
{
    const lift_knowledge known = {.has_predicates = true};
    pipeline_simplify(p);
    if (pipeline_runs(p, PASS_MASKS)) {
        ir_recover_masks(p->space, p->fn);
        pipeline_simplify(p);
    }
    forward_lane_reads(p);
    pipeline_end_pass(p, PASS_SIMPLIFY);
    if (try_per_lane(p, &known))
        return true;
    p->waves.form =
        p->shader->stage == GCNSPV_STAGE_COMPUTE ? GCNSPV_FORM_PACKED : GCNSPV_FORM_PARTIAL_WAVE;
    if (may_keep_waves)
        keep_waves(p);
    return false;
}

bool pipeline_lift(pipeline *p, const gcnspv_lift_info *info, guest_code *code, fetch_shader *fetch)
{
    lift_knowledge known = {.info = info,
                            .fetch = fetch,
                            .mode_change = GCNSPV_NO_OFFSET,
                            .ordered_count = GCNSPV_NO_OFFSET};
    code_init(code, p->space, (gcn_target){p->shader->code_isa, p->shader->wave_size}, info->code,
              info->code_size);
    code_explore(code, 0, GCNSPV_NO_OFFSET);
    if (p->shader->stage == GCNSPV_STAGE_COMPUTE)
        choose_form(p, code, &known);
    else if (p->shader->parts)
        translate_parts(p, code, &known);
    else
        choose_form_of_draw(p, code, &known);
    if (known.makes_primitives)
        return false;

    if (p->shader->group_waves > 1 && ir_has_uneven_barrier(p->space, p->fn)) {
        known.has_uneven_barriers = true;
        choose_form(p, code, &known);
    }
    add_caveat(p, GCNSPV_CAVEAT_FLOAT, known.mode_change,
               "the shader changes its denormal mode, and the module keeps the first one");
    add_caveat(p, GCNSPV_CAVEAT_PROGRESS, known.ordered_count,
               "waves reach this counter in the host's order, and not in that of their launch");
    pipeline_end_pass(p, PASS_LOCKSTEP);
    arena_recycle(&p->space->lasting, code->insts.items);
    return true;
}
