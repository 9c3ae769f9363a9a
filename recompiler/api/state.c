#include <float.h>
#include <string.h>

#include "recompiler/api/objects.h"
#include "recompiler/support/bits.h"

enum { MAX_BUFFER_ALIGNMENT = 1 << 30, MIN_ADDRESS_BITS = 32, DEFAULT_WINDOW_SIZE = 4096 };

static bool is_scale(float factor)
{
    return factor > 0 && factor <= FLT_MAX;
}

static gcnspv_state *lay_out_state(block_writer *block, const gcnspv_program *program)
{
    const resource_plan *plan = &program->plan;
    gcnspv_state *state = block_add(block, NULL, 1, sizeof(*state));
    resolution found = {.shader = &program->shader, .plan = plan};
    found.values = BLOCK_COPY(block, found.values, plan->step_count);
    found.resources = BLOCK_COPY(block, found.resources, plan->resource_count);
    size_t key_size = plan->resource_count * sizeof(resource_key);
    size_t key_room = key_size + (program->draw ? sizeof(draw_key) : 0);
    found.keys = block_add(block, NULL, key_room, 1);
    found.ranges = BLOCK_COPY(block, found.ranges, plan->load_count + program->fetch.is_called);
    if (program->draw)
        found.draw = BLOCK_COPY(block, &program->draw->registers, 1);
    if (!state)
        return NULL;
    memset(found.keys, 0, key_room);
    found.draw_key = (draw_key *)(void *)(found.keys + plan->resource_count);
    *state = (gcnspv_state){.allocator = program->allocator, .program = program, .found = found};
    state->key_words = (uint32_t)(key_size / 4) +
                       (program->draw ? draw_key_words(&program->shader, program->draw) : 0);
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

static const char *check_resolve_info(const gcnspv_resolve_info *info)
{
    if ((info->user_data_count && !info->user_data) || (info->register_count && !info->registers))
        return "the user data or the registers of a gcnspv_resolve_info are NULL";
    if (!is_power_of_two(info->buffer_alignment) || info->buffer_alignment < 4 ||
        info->buffer_alignment > MAX_BUFFER_ALIGNMENT)
        return "buffer_alignment must be a power of two, from 4 to 2^30";
    if (info->buffer_address_bits < MIN_ADDRESS_BITS || info->buffer_address_bits > POINTER_BITS)
        return "buffer_address_bits must be from 32 to 48";
    if (info->flags & ~GCNSPV_RESOLVE_SCALED)
        return "the flags hold a bit that is no GCNSPV_RESOLVE_* flag";
    for (uint32_t axis = 0; info->flags && axis < 2; axis++)
        if (info->target_scale[axis] != 0 && !is_scale(info->target_scale[axis]))
            return "target_scale must be positive and finite";
    return NULL;
}

static bool fetch_is_unchanged(resolution *found, const fetch_shader *fetch,
                               const gcnspv_resolve_info *info)
{
    uint64_t address = fetch_address(fetch, found->user_data, MAX_USER_SGPRS);
    char piece[256];
    resolve_note_range(found, address, fetch->size);
    for (uint32_t done = 0; done < fetch->size; done += sizeof(piece)) {
        uint32_t size = min_u32(fetch->size - done, sizeof(piece));
        if (!info->read(info->read_user, address + done, piece, size) ||
            memcmp(piece, fetch->words + done / 4, size) != 0)
            return false;
    }
    return true;
}

static void resolve_draw(resolution *found, const draw_program *draw,
                         const gcnspv_resolve_info *info)
{
    bool is_scaled = info->flags & GCNSPV_RESOLVE_SCALED;
    for (uint32_t axis = 0; axis < 2; axis++) {
        found->target_scale[axis] =
            is_scaled && info->target_scale[axis] != 0 ? info->target_scale[axis] : 1;
        found->window_size[axis] =
            info->window_size[axis] ? info->window_size[axis] : DEFAULT_WINDOW_SIZE;
    }
    *found->draw = draw->registers;
    set_draw_registers(found->draw, info->registers, info->register_count);
    make_draw_key(found->shader, draw, found->draw, is_scaled, found->draw_key);
}

gcnspv_status resolve_state(gcnspv_state *state, const gcnspv_resolve_info *given,
                            uint32_t default_alignment, const char **fault)
{
    gcnspv_resolve_info info;
    if (!read_struct(given, &info, sizeof(info))) {
        *fault =
            "the gcnspv_resolve_info has a wrong struct_size, or sets a field that this version "
            "lacks";
        return GCNSPV_ERROR_ARGUMENT;
    }
    info.code_size = info.code_size ? info.code_size : state->program->code_size;
    info.buffer_alignment = info.buffer_alignment ? info.buffer_alignment : default_alignment;
    info.buffer_address_bits = info.buffer_address_bits ? info.buffer_address_bits : POINTER_BITS;
    *fault = check_resolve_info(&info);
    if (*fault)
        return GCNSPV_ERROR_ARGUMENT;

    resolution *found = &state->found;
    memset(found->user_data, 0, sizeof(found->user_data));
    if (info.user_data_count)
        memcpy(found->user_data, info.user_data,
               min_u32(info.user_data_count, MAX_USER_SGPRS) * sizeof(uint32_t));
    found->code_address = info.code_address;
    found->buffer_alignment = info.buffer_alignment;
    found->buffer_address_bits = info.buffer_address_bits;
    memcpy(found->group_counts, info.group_counts, sizeof(info.group_counts));
    found->flags = info.flags;
    run_plan(found, &info);
    resolve_resources(found, &info);
    const gcnspv_program *program = state->program;
    if (program->draw)
        resolve_draw(found, program->draw, &info);
    state->is_resolved =
        !program->fetch.size || !info.read || fetch_is_unchanged(found, &program->fetch, &info);
    *fault = "the fetch shader is not the one that was lifted";
    return state->is_resolved ? GCNSPV_OK : GCNSPV_ERROR_STALE;
}

gcnspv_status gcnspv_resolve(gcnspv_state *state, const gcnspv_resolve_info *info)
{
    const char *fault = NULL;
    return state ? resolve_state(state, info, 4, &fault) : GCNSPV_ERROR_ARGUMENT;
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
    return state && index < state->found.range_count ? &state->found.ranges[index] : NULL;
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
