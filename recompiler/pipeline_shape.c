/* Fits a shader's waves to the host's workgroups and subgroups. */
#include "recompiler/ir/passes/passes.h"
#include "recompiler/ir/stage.h"
#include "recompiler/pipeline.h"
#include "recompiler/support/bits.h"

enum { WIDEST_SUBGROUP = 128, QUAD_LANES = 4 };

static bool fits(const gcnspv_host *host, const uint32_t size[3])
{
    return size[0] * size[1] * size[2] <= host->max_workgroup_invocations &&
           size[0] <= host->max_workgroup_size[0] && size[1] <= host->max_workgroup_size[1] &&
           size[2] <= host->max_workgroup_size[2];
}

static uint64_t feature_for_whole_waves(const gcnspv_host *host)
{
    uint64_t control = host->features & GCNSPV_FEATURE_SUBGROUP_SIZE_CONTROL;
    return control ? control : host->features & GCNSPV_FEATURE_FULL_SUBGROUPS;
}

/* The size nearest the wave's that the host can be held to. */
static uint32_t choose_subgroup_size(const pipeline *p, const gcnspv_host *host)
{
    uint32_t origin = p->waves.crossing_origin;
    bool can_pin = host->features & GCNSPV_FEATURE_SUBGROUP_SIZE_CONTROL;
    uint32_t size = can_pin ? max_u32(min_u32(p->shader->wave_size, host->max_subgroup_size),
                                      host->min_subgroup_size)
                            : host->subgroup_size;
    if (!(host->subgroup_stages & SPIRV_STAGE_COMPUTE))
        workspace_fail(p->space, GCNSPV_ERROR_MISSING_FEATURE, origin,
                       "the shader crosses lanes, and the host has no subgroups in compute");
    if (!feature_for_whole_waves(host) && host->min_subgroup_size != host->max_subgroup_size)
        workspace_fail(p->space, GCNSPV_ERROR_MISSING_FEATURE, origin,
                       "the shader crosses lanes, and the host's subgroup size varies: it lacks %s",
                       gcnspv_feature_name(GCNSPV_FEATURE_FULL_SUBGROUPS));
    if (!is_power_of_two(size) || size > WIDEST_SUBGROUP)
        workspace_fail(p->space, GCNSPV_ERROR_ARGUMENT, GCNSPV_NO_OFFSET,
                       "the host's subgroup size, %u, is not a power of two up to %d", size,
                       WIDEST_SUBGROUP);
    return size;
}

static uint32_t count_memories(const ir_function *fn)
{
    uint32_t count = 0;
    for (ir_ref ref = IR_FIRST_FREE_REF; ref < fn->insts.count; ref++)
        if (ir_has(ir_at(fn, ref), IR_MEMORY))
            count = max_u32(count, ir_at(fn, ref)->imm + 1);
    return count;
}

static const uint32_t *find_private_words(const pipeline *p, const spirv_memory *memories)
{
    uint32_t memory_count = count_memories(p->fn);
    uint32_t *private_words = NEW_SCRATCH(p->space, uint32_t, memory_count);
    for (uint32_t i = 0; i < memory_count; i++)
        private_words[i] = memories[i].kind == SPIRV_MEMORY_PRIVATE ? memories[i].words : 0;
    return private_words;
}

static void pack_waves(pipeline *p, const gcnspv_host *host, const spirv_memory *memories,
                       wave_layout *layout)
{
    const shader_info *shader = p->shader;
    uint32_t size = choose_subgroup_size(p, host);
    *layout = (wave_layout){.workgroup_size = {shader->group_waves * size, 1, 1},
                            .subgroup_size = size,
                            .lanes_per_invocation = max_u32(shader->wave_size / size, 1),
                            .required_features = feature_for_whole_waves(host)};
    ir_packing packing = {.subgroup_size = size,
                          .group_size = shader->group_size,
                          .private_words = find_private_words(p, memories),
                          .has_idle_slots = shader->parts,
                          .has_quad_reads = host->features & GCNSPV_FEATURE_SUBGROUP_QUAD,
                          .has_arithmetic = host->features & GCNSPV_FEATURE_SUBGROUP_ARITHMETIC};
    pipeline_replace(p, ir_lower_packed(p->space, p->fn, &packing));
    if (!p->fn->compact)
        pipeline_simplify(p);
}

static void shape_dispatch(pipeline *p, const gcnspv_host *host, const spirv_memory *memories,
                           wave_layout *layout)
{
    const uint32_t *size = p->shader->group_size;
    if (p->waves.form == GCNSPV_FORM_PACKED)
        pack_waves(p, host, memories, layout);
    else
        *layout =
            (wave_layout){.workgroup_size = {size[0], size[1], size[2]}, .lanes_per_invocation = 1};
    size = layout->workgroup_size;
    if (!fits(host, size))
        workspace_fail(p->space, GCNSPV_ERROR_MISSING_FEATURE, GCNSPV_NO_OFFSET,
                       "a workgroup of %u x %u x %u invocations is past the host's limits", size[0],
                       size[1], size[2]);
}

/* A primitive shader's counts say that its wave has one lane. */
static bool can_use_subgroups(const pipeline *p, const gcnspv_host *host)
{
    const uint64_t needed = GCNSPV_FEATURE_SUBGROUP_BALLOT | GCNSPV_FEATURE_SUBGROUP_SHUFFLE;
    gcnspv_stage stage = p->shader->stage;
    return stage != GCNSPV_STAGE_PRIMITIVE && (host->features & needed) == needed &&
           host->subgroup_stages &
               (stage == GCNSPV_STAGE_PIXEL ? SPIRV_STAGE_FRAGMENT : SPIRV_STAGE_VERTEX) &&
           host->min_subgroup_size >= QUAD_LANES && host->max_subgroup_size <= WIDEST_SUBGROUP;
}

static bool asks_about_lanes(const ir_function *fn, const gcnspv_host *host)
{
    const ir_ref *has = fn->last_of;
    bool asks = !fn->is_per_lane || has[IR_OP_LANE_BIT] || has[IR_OP_QUAD_ANY] ||
                has[IR_OP_QUAD_READ] ||
                (has[IR_OP_DERIVATIVE] && host->workarounds & GCNSPV_WORKAROUND_COARSE_DERIVATIVES);
    IR_FOR_EACH_WITH (fn, IR_OP_INPUT, ref)
        asks |= ir_at(fn, ref)->imm < IR_INPUT_USER_SGPR;
    return asks;
}

static void lower_lanes(pipeline *p, const gcnspv_host *host, const spirv_memory *memories)
{
    bool is_pixel = p->shader->stage == GCNSPV_STAGE_PIXEL;
    bool has_subgroups =
        !p->fn->is_per_lane && can_use_subgroups(p, host) &&
        !(is_pixel && host->workarounds & GCNSPV_WORKAROUND_HELPER_VOTES && ir_reads_quad(p->fn));
    /* Derivatives can stand in for a swap, at six times the cost. */
    bool reads_quad = p->fn->is_per_lane &&
                      (ir_may_have(p->fn, IR_OP_QUAD_READ) || ir_may_have(p->fn, IR_OP_QUAD_ANY)) &&
                      host->subgroup_stages & SPIRV_STAGE_FRAGMENT;
    if (is_pixel && !p->fn->is_per_lane && !has_subgroups)
        p->fn = ir_end_empty_quads(p->space, p->fn);
    ir_partial_wave wave = {
        .subgroup_size = has_subgroups ? max_u32(host->max_subgroup_size, host->subgroup_size) : 0,
        .has_quads = is_pixel,
        .has_quad_swaps =
            (has_subgroups || reads_quad) && host->features & GCNSPV_FEATURE_SUBGROUP_QUAD,
        .has_arithmetic = has_subgroups && host->features & GCNSPV_FEATURE_SUBGROUP_ARITHMETIC,
        .trusts_coarse_derivatives = !(host->workarounds & GCNSPV_WORKAROUND_COARSE_DERIVATIVES),
        .private_words = find_private_words(p, memories)};
    pipeline_replace(p, ir_lower_partial(p->space, p->fn, &wave));
    p->fn->is_per_lane = true;
}

static void serve_helpers(pipeline *p, const spirv_memory *memories)
{
    uint32_t count = count_memories(p->fn);
    bool *is_buffer = NEW_SCRATCH(p->space, bool, count);
    for (uint32_t i = 0; i < count; i++)
        is_buffer[i] = memories[i].kind == SPIRV_MEMORY_BUFFER;
    p->fn = ir_serve_helpers(p->space, p->fn, is_buffer, find_private_words(p, memories));
}

static void shape_draw(pipeline *p, const gcnspv_host *host, const spirv_memory *memories,
                       wave_layout *layout)
{
    *layout = (wave_layout){.lanes_per_invocation = 1};
    if (asks_about_lanes(p->fn, host))
        lower_lanes(p, host, memories);
    if (p->shader->stage == GCNSPV_STAGE_PIXEL &&
        host->workarounds & GCNSPV_WORKAROUND_HELPER_LOADS)
        serve_helpers(p, memories);
}

static ir_inst probe_of(const shader_info *shader)
{
    if (shader->stage == GCNSPV_STAGE_COMPUTE)
        return (ir_inst){.op = IR_OP_INPUT, .type = IR_B32, .imm = IR_INPUT_LOCAL_INDEX};
    if (shader->is_past_vertex_stage)
        return (ir_inst){.op = IR_OP_LINK_READ, .type = IR_B32, .flags = IR_LINK_PRIMITIVE_ID};
    return ir_port_read(shader_is_vertex(shader) ? IR_PORT_INSTANCE_INDEX : IR_PORT_FRAG_COORD, 0,
                        IR_PLACE_CENTER);
}

static void vary_addresses(pipeline *p, const spirv_memory *memories)
{
    for (uint32_t i = count_memories(p->fn); i--;)
        if (memories[i].kind == SPIRV_MEMORY_DEVICE)
            ir_vary_addresses(p->space, p->fn, i, probe_of(p->shader));
}

void pipeline_shape(pipeline *p, const gcnspv_host *host, const spirv_memory *memories,
                    wave_layout *layout)
{
    if (p->shader->stage == GCNSPV_STAGE_COMPUTE)
        shape_dispatch(p, host, memories, layout);
    else
        shape_draw(p, host, memories, layout);
    const uint64_t halves = GCNSPV_FEATURE_FLOAT16 | GCNSPV_FEATURE_ROUND_NEAREST_16;
    if ((host->features & halves) == halves)
        pipeline_replace(p, ir_narrow_halves(p->space, p->fn));
    /* Last, since lowering lanes may split a b64 too. */
    pipeline_replace(p, ir_join_pairs(p->space, p->fn));
    pipeline_end_pass(p, PASS_LOWER_WAVES);
    pipeline_end_pass(p, PASS_GATHER);
    layout->keeps_scalars = !pipeline_runs(p, PASS_VECTORS);
    pipeline_end_pass(p, PASS_VECTORS);
    if (p->gathers)
        ir_gather_lanes(p->space, p->fn, p->vote_memory);
    ir_structurize(p->space, p->fn);
    if (host->workarounds & GCNSPV_WORKAROUND_UNIFORM_POINTERS)
        vary_addresses(p, memories);
    if (host->workarounds & GCNSPV_WORKAROUND_VALUES_AFTER_LOOPS && p->fn->is_per_lane)
        ir_close_loops(p->space, p->fn, probe_of(p->shader));
    pipeline_end_pass(p, PASS_STRUCTURIZE);
}
