#include <string.h>

#include "recompiler/api/objects.h"

static gcnspv_state *lay_out_state(block_writer *block, const gcnspv_program *program)
{
    const resource_plan *plan = &program->plan;
    gcnspv_state *state = block_add(block, NULL, 1, sizeof(*state));
    resolution found = {
        .shader = &program->shader, .plan = plan, .lifted_code_size = program->code_size};
    vm_one_lane *vm = &found.vm;
    vm->frame_words = (uint32_t)(vm_frame_bytes(&plan->code) / 4);
    vm->frame = BLOCK_COPY(block, vm->frame, vm->frame_words);
    vm->unreadable = BLOCK_COPY(block, vm->unreadable, vm->frame_words);
    found.rivals.all = block_add(block, NULL, plan->resource_count + 2, sizeof(void *));
    found.resources = BLOCK_COPY(block, found.resources, plan->resource_count);
    size_t key_size = plan->resource_count * sizeof(resource_key);
    /* The cache reads keys in pairs of words. */
    size_t key_room = key_size + (program->draw ? (sizeof(draw_key) + 7) / 8 * 8 : 8);
    found.keys = block_add(block, NULL, key_room, 1);
    vm->ranges = BLOCK_COPY(block, vm->ranges, plan->load_count + program->fetch.is_called);
    if (program->draw) {
        found.draw = BLOCK_COPY(block, &program->draw->registers, 1);
        found.seen_registers = BLOCK_COPY(block, found.seen_registers, MAX_SEEN_REGISTERS);
    }
    if (!state)
        return NULL;
    memset(found.keys, 0, key_room);
    found.draw_key = (draw_key *)(void *)(found.keys + plan->resource_count);
    found.dispatch_key = (uint32_t *)(void *)found.draw_key;
    *state = (gcnspv_state){.allocator = program->allocator,
                            .program = program,
                            .default_alignment = 4,
                            .found = found};
    prepare_resolution(&state->found);
    state->key_words = (uint32_t)(key_size / 4) +
                       (program->draw ? draw_key_words(&program->shader, program->draw) : 1);
    return state;
}

gcnspv_status gcnspv_state_create(const gcnspv_program *program, gcnspv_state **state)
{
    if (state)
        *state = NULL;
    if (!program || !state)
        return GCNSPV_ERROR_ARGUMENT;
    block_writer block = {0};
    lay_out_state(&block, program);
    block = (block_writer){program->allocator.allocate(program->allocator.user, block.size), 0};
    if (!block.memory)
        return GCNSPV_ERROR_OUT_OF_MEMORY;
    *state = lay_out_state(&block, program);
    return GCNSPV_OK;
}

void gcnspv_state_destroy(gcnspv_state *state)
{
    if (state)
        state->allocator.release(state->allocator.user, state);
}

void check_stage_state(gcnspv_context *context, const gcnspv_program *program,
                       const gcnspv_state *state)
{
    if (state && (state->program != program || !state->is_resolved))
        reject(context, "a stage's state must be resolved, and belong to the stage's program");
}

static bool has_resource(const gcnspv_state *state, uint32_t index)
{
    return state && state->is_resolved && index < state->found.plan->resource_count;
}

const gcnspv_resource *gcnspv_state_resource(const gcnspv_state *state, uint32_t index)
{
    return has_resource(state, index) ? &state->found.resources[index].shown : NULL;
}

const gcnspv_range *gcnspv_state_read_range(const gcnspv_state *state, uint32_t index)
{
    const vm_one_lane *vm = state ? &state->found.vm : NULL;
    return vm && index < (size_t)(vm->ranges_end - vm->ranges) ? &vm->ranges[index] : NULL;
}

gcnspv_status gcnspv_state_place_buffer(gcnspv_state *state, uint32_t index, uint32_t host_offset,
                                        uint64_t mapped_size)
{
    bool placed = has_resource(state, index) &&
                  place_resource(&state->found, index, host_offset, mapped_size);
    return placed ? GCNSPV_OK : GCNSPV_ERROR_ARGUMENT;
}

static bool has_table(const gcnspv_state *state, uint32_t index)
{
    return has_resource(state, index) && is_table(&state->found.plan->resources[index]);
}

static bool has_image_table(const gcnspv_state *state, uint32_t index)
{
    return has_resource(state, index) && is_image_table(&state->found.plan->resources[index]);
}

gcnspv_status gcnspv_state_set_table_size(gcnspv_state *state, uint32_t index, uint32_t entry_count)
{
    if (!has_table(state, index) && !has_image_table(state, index))
        return GCNSPV_ERROR_ARGUMENT;
    state->found.resources[index].entry_count = entry_count;
    return GCNSPV_OK;
}

const gcnspv_resource *gcnspv_state_table_entry(gcnspv_state *state, uint32_t index,
                                                const uint32_t descriptor[4])
{
    if (!has_table(state, index) || !descriptor)
        return NULL;
    state->table_entry = resolve_table_entry(&state->found, index, descriptor);
    return &state->table_entry;
}

gcnspv_status gcnspv_state_set_table_model(gcnspv_state *state, uint32_t index,
                                           const uint32_t *descriptor)
{
    if (!has_image_table(state, index) || !descriptor)
        return GCNSPV_ERROR_ARGUMENT;
    gcnspv_resource *table = &state->found.resources[index].shown;
    memmove(table->descriptor, descriptor, table->descriptor_words * sizeof(*descriptor));
    key_image_resource(&state->found, index);
    return GCNSPV_OK;
}

static bool has_image(const gcnspv_state *state, uint32_t index)
{
    const gcnspv_resource *resource = gcnspv_state_resource(state, index);
    return resource && (resource->kind == GCNSPV_RESOURCE_IMAGE ||
                        resource->kind == GCNSPV_RESOURCE_IMAGE_TABLE);
}

gcnspv_status gcnspv_state_set_color_image(gcnspv_state *state, uint32_t index)
{
    if (!has_image(state, index))
        return GCNSPV_ERROR_ARGUMENT;
    state->found.resources[index].is_color = true;
    stop_watching(&state->found.resources[index]);
    key_image_resource(&state->found, index);
    return GCNSPV_OK;
}

gcnspv_status gcnspv_state_set_image_scale(gcnspv_state *state, uint32_t index, float x, float y)
{
    if (!has_image(state, index) || !(state->found.flags & GCNSPV_RESOLVE_SCALED) || !is_scale(x) ||
        !is_scale(y))
        return GCNSPV_ERROR_ARGUMENT;
    state->found.resources[index].scale[0] = x;
    state->found.resources[index].scale[1] = y;
    pause_watch(&state->found.resources[index]);
    return GCNSPV_OK;
}

const uint32_t *gcnspv_state_key(const gcnspv_state *state, uint32_t *word_count)
{
    if (word_count)
        *word_count = state ? state->key_words : 0;
    return state ? (const uint32_t *)state->found.keys : NULL;
}

uint32_t gcnspv_state_datum(const gcnspv_state *state, const gcnspv_datum *datum)
{
    return state && state->is_resolved && datum ? resolved_datum(&state->found, *datum) : 0;
}
