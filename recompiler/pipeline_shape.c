/* Fits a shader's waves to the host's workgroups and subgroups. */
#include "recompiler/ir/passes/passes.h"
#include "recompiler/pipeline.h"
#include "recompiler/support/bits.h"

enum { VULKAN_COMPUTE_STAGE = 0x20, WIDEST_SUBGROUP = 128 };

static bool fits(const gcnspv_host *host, const uint32_t size[3])
{
    return size[0] * size[1] * size[2] <= host->max_workgroup_invocations &&
           size[0] <= host->max_workgroup_size[0] && size[1] <= host->max_workgroup_size[1] &&
           size[2] <= host->max_workgroup_size[2];
}

/* The size nearest the wave's that the host can be held to. */
static uint32_t choose_subgroup_size(const pipeline *p, const gcnspv_host *host)
{
    uint32_t origin = p->waves.crossing_origin;
    bool can_pin = host->features & GCNSPV_FEATURE_SUBGROUP_SIZE_CONTROL;
    uint32_t size = can_pin ? max_u32(min_u32(p->shader->wave_size, host->max_subgroup_size),
                                      host->min_subgroup_size)
                            : host->subgroup_size;
    if (!(host->subgroup_stages & VULKAN_COMPUTE_STAGE))
        workspace_fail(p->space, GCNSPV_ERROR_MISSING_FEATURE, origin,
                       "the shader crosses lanes, and the host has no subgroups in compute");
    if (!can_pin && host->min_subgroup_size != host->max_subgroup_size)
        workspace_fail(p->space, GCNSPV_ERROR_MISSING_FEATURE, origin,
                       "the shader crosses lanes, and the host's subgroup size varies: it lacks %s",
                       gcnspv_feature_name(GCNSPV_FEATURE_SUBGROUP_SIZE_CONTROL));
    if (!is_power_of_two(size) || size > WIDEST_SUBGROUP)
        workspace_fail(p->space, GCNSPV_ERROR_ARGUMENT, GCNSPV_NO_OFFSET,
                       "the host's subgroup size, %u, is not a power of two up to %d", size,
                       WIDEST_SUBGROUP);
    return size;
}

static void pack_waves(pipeline *p, const gcnspv_host *host, const spirv_memory *memories,
                       wave_layout *layout)
{
    const shader_info *shader = p->shader;
    uint32_t size = choose_subgroup_size(p, host);
    *layout = (wave_layout){{shader->group_waves * size, 1, 1},
                            size,
                            max_u32(shader->wave_size / size, 1),
                            host->features & GCNSPV_FEATURE_SUBGROUP_SIZE_CONTROL};

    uint32_t memory_count = 0;
    for (ir_ref ref = IR_FIRST_FREE_REF; ref < p->fn->insts.count; ref++)
        if (ir_has(ir_at(p->fn, ref), IR_MEMORY))
            memory_count = max_u32(memory_count, ir_at(p->fn, ref)->imm + 1);
    uint32_t *private_words = NEW_SCRATCH(p->space, uint32_t, memory_count);
    for (uint32_t i = 0; i < memory_count; i++)
        private_words[i] = memories[i].kind == SPIRV_MEMORY_PRIVATE ? memories[i].words : 0;
    ir_packing packing = {size, shader->group_size, private_words};
    p->fn = ir_lower_packed(p->space, p->fn, &packing);
    pipeline_simplify(p);
}

void pipeline_shape(pipeline *p, const gcnspv_host *host, const spirv_memory *memories,
                    wave_layout *layout)
{
    const uint32_t *size = p->shader->group_size;
    if (p->waves.form == GCNSPV_FORM_PACKED) {
        pack_waves(p, host, memories, layout);
    } else {
        *layout = (wave_layout){{size[0], size[1], size[2]}, 0, 1, 0};
        p->fn = ir_lower_per_lane(p->space, p->fn, p->shader->group_threads);
    }
    size = layout->workgroup_size;
    if (!fits(host, size))
        workspace_fail(p->space, GCNSPV_ERROR_MISSING_FEATURE, GCNSPV_NO_OFFSET,
                       "a workgroup of %u x %u x %u invocations is past the host's limits", size[0],
                       size[1], size[2]);
    pipeline_end_pass(p, PASS_LOWER_WAVES);
    ir_structurize(p->space, p->fn);
    if (host->workarounds & GCNSPV_WORKAROUND_VALUES_AFTER_LOOPS && p->fn->is_per_lane)
        ir_close_loops(p->space, p->fn);
    pipeline_end_pass(p, PASS_STRUCTURIZE);
}
