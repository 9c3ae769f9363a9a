#include "recompiler/geometry/work.h"

#include <string.h>

enum { REGION_ALIGNMENT = 16, MAX_WORK_SIZE = INT32_MAX - 2 * REGION_ALIGNMENT };

/* The most that a draw can have of each. */
typedef struct work_counts {
    uint64_t per_instance;
    uint64_t patches;
    uint64_t patch_groups;
    uint64_t tessellated;
    uint64_t groups;
} work_counts;

static uint64_t least(uint64_t x, uint64_t y)
{
    return x < y ? x : y;
}

static bool is_valid(const gcnspv_draw_info *draw)
{
    return !(draw->flags & ~(GCNSPV_DRAW_INDIRECT | GCNSPV_DRAW_PRIMITIVE_RESTART)) &&
           (draw->index_size == 0 || draw->index_size == 2 || draw->index_size == 4);
}

bool work_plan_is_sound(const work_plan *plan)
{
    bool is_sound = plan->input_step && plan->pass_count <= GCNSPV_MAX_PASSES;
    for (uint32_t i = 0; is_sound && i < plan->pass_count; i++)
        is_sound = (uint32_t)plan->dispatches[i] <= DISPATCH_ONCE;
    return is_sound;
}

static bool count_work(const work_plan *plan, const gcnspv_draw_info *draw, work_counts *counts)
{
    if (draw->vertex_count >= plan->input_corners)
        counts->per_instance = (draw->vertex_count - plan->input_corners) / plan->input_step + 1;
    uint64_t primitives = counts->per_instance * draw->instance_count;
    if (primitives > MOST_PRIMITIVES || draw->vertex_count > MOST_PRIMITIVES)
        return false;
    if (plan->group_patches) {
        counts->patches = primitives;
        counts->patch_groups = (primitives + plan->group_patches - 1) / plan->group_patches;
        primitives = least(primitives * plan->most_tessellated, MOST_PRIMITIVES);
        if (draw->max_tessellated)
            primitives = least(primitives, draw->max_tessellated);
        counts->tessellated = primitives;
    }
    if (plan->group_primitives)
        counts->groups =
            (primitives / plan->group_primitives + counts->patch_groups + 1) * plan->group_splits;
    return true;
}

static void write_command(const gcnspv_draw_info *draw, uint32_t *header)
{
    uint32_t *word = header + WORK_COMMAND;
    *word++ = draw->vertex_count;
    *word++ = draw->instance_count;
    if (draw->index_size)
        *word++ = 0; /* the copy starts at the first index */
    *word++ = draw->first_vertex;
    *word = draw->first_instance;
    header[WORK_INDEX_SIZE] = draw->index_size;
    header[WORK_RESTARTS] = draw->index_size && draw->flags & GCNSPV_DRAW_PRIMITIVE_RESTART;
    header[WORK_DRAW_INDEX] = draw->draw_index;
    header[WORK_MOST_VERTICES] = draw->vertex_count;
    header[WORK_MOST_INSTANCES] = draw->instance_count;
    header[WORK_INDEX_COUNT] =
        draw->flags & GCNSPV_DRAW_INDIRECT ? draw->index_count : draw->vertex_count;
}

/* No region is empty, so that a pass may read its start before it knows whether it needs to. */
static uint64_t place_regions(const work_plan *plan, const work_counts *counts, uint32_t *header)
{
    const uint64_t sizes[] = {
        (uint64_t)header[WORK_INDEX_COUNT] * header[WORK_INDEX_SIZE],
        header[WORK_RESTARTS] * counts->per_instance * 8,
        counts->patch_groups * plan->patch_slab,
        counts->patches * 4,
        least(counts->groups, MAX_WORK_SIZE) * plan->group_slab,
        counts->groups * plan->group_items * 4,
    };
    uint64_t end = 0;
    uint64_t size = sizeof(uint32_t) * WORK_WORDS;
    for (size_t i = 0; i < sizeof(sizes) / sizeof(*sizes); size = sizes[i++]) {
        end += (size / REGION_ALIGNMENT + 1) * REGION_ALIGNMENT;
        header[WORK_INDICES + i] = (uint32_t)end;
    }
    return end + size + REGION_ALIGNMENT;
}

gcnspv_status plan_work(const work_plan *plan, const gcnspv_draw_info *draw, gcnspv_work *work)
{
    work_counts counts = {0};
    if (!is_valid(draw))
        return GCNSPV_ERROR_ARGUMENT;
    if (!count_work(plan, draw, &counts))
        return GCNSPV_ERROR_LIMIT;
    memset(work, 0, sizeof(*work));
    write_command(draw, work->header);
    work->header[WORK_MOST_TESSELLATED] = (uint32_t)counts.tessellated;
    uint64_t size = place_regions(plan, &counts, work->header);
    if (size > MAX_WORK_SIZE)
        return GCNSPV_ERROR_LIMIT;

    work->size = (uint32_t)size;
    if (draw->flags & GCNSPV_DRAW_INDIRECT)
        work->command_size = draw->index_size ? 20 : 16;
    else
        work->index_source = (uint64_t)draw->first_index * draw->index_size;
    work->index_bytes = work->header[WORK_INDEX_COUNT] * draw->index_size;
    work->index_offset = work->header[WORK_INDICES];
    work->draw_offset = 4 * WORK_DRAW;
    work->status_offset = 4 * WORK_STATUS;
    work->pass_count = plan->pass_count;
    for (uint32_t i = 0; i < plan->pass_count; i++) {
        uint32_t kind = plan->dispatches[i];
        work->passes[i] =
            kind == DISPATCH_ONCE
                ? (gcnspv_dispatch){.group_counts = {1, 1, 1}}
                : (gcnspv_dispatch){.indirect_offset = 4 * (WORK_DISPATCHES + 3 * kind)};
    }
    return GCNSPV_OK;
}
