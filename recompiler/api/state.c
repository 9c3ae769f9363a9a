#include <string.h>

#include "recompiler/api/objects.h"
#include "recompiler/support/bits.h"

enum { MAX_BUFFER_ALIGNMENT = 1 << 30, MIN_ADDRESS_BITS = 32 };

static gcnspv_state *lay_out_state(block_writer *block, const gcnspv_program *program)
{
    const resource_plan *plan = &program->plan;
    gcnspv_state *state = block_add(block, NULL, 1, sizeof(*state));
    resolution found = {.shader = &program->shader, .plan = plan};
    found.values = BLOCK_COPY(block, found.values, plan->step_count);
    found.resources = BLOCK_COPY(block, found.resources, plan->resource_count);
    found.keys = BLOCK_COPY(block, found.keys, plan->resource_count);
    found.ranges = BLOCK_COPY(block, found.ranges, plan->load_count);
    if (state) {
        *state =
            (gcnspv_state){.allocator = program->allocator, .program = program, .found = found};
        memset(found.keys, 0, plan->resource_count * sizeof(*found.keys));
    }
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
    return NULL;
}

const char *resolve_state(gcnspv_state *state, const gcnspv_resolve_info *given,
                          uint32_t default_alignment)
{
    gcnspv_resolve_info info;
    if (!read_struct(given, &info, sizeof(info)))
        return "the gcnspv_resolve_info has a wrong struct_size, or sets a field that this version "
               "lacks";
    info.code_size = info.code_size ? info.code_size : state->program->code_size;
    info.buffer_alignment = info.buffer_alignment ? info.buffer_alignment : default_alignment;
    info.buffer_address_bits = info.buffer_address_bits ? info.buffer_address_bits : POINTER_BITS;
    const char *fault = check_resolve_info(&info);
    if (fault)
        return fault;

    resolution *found = &state->found;
    memset(found->user_data, 0, sizeof(found->user_data));
    if (info.user_data_count)
        memcpy(found->user_data, info.user_data,
               min_u32(info.user_data_count, MAX_USER_SGPRS) * sizeof(uint32_t));
    found->code_address = info.code_address;
    found->buffer_alignment = info.buffer_alignment;
    found->buffer_address_bits = info.buffer_address_bits;
    memcpy(found->group_counts, info.group_counts, sizeof(info.group_counts));
    run_plan(found, &info);
    resolve_resources(found, &info);
    state->is_resolved = true;
    return NULL;
}

gcnspv_status gcnspv_resolve(gcnspv_state *state, const gcnspv_resolve_info *info)
{
    return state && !resolve_state(state, info, 4) ? GCNSPV_OK : GCNSPV_ERROR_ARGUMENT;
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

gcnspv_status gcnspv_state_set_table_size(gcnspv_state *state, uint32_t index, uint32_t entry_count)
{
    if (!has_table(state, index))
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

const uint32_t *gcnspv_state_key(const gcnspv_state *state, uint32_t *word_count)
{
    enum { WORDS_PER_RESOURCE = sizeof(resource_key) / sizeof(uint32_t) };
    if (word_count)
        *word_count = state ? WORDS_PER_RESOURCE * state->found.plan->resource_count : 0;
    return state ? (const uint32_t *)state->found.keys : NULL;
}

uint32_t gcnspv_state_datum(const gcnspv_state *state, const gcnspv_datum *datum)
{
    return state && state->is_resolved && datum ? resolved_datum(&state->found, *datum) : 0;
}
