/* gcnspv_resolve. It runs at every draw, so it checks the caller's settings, and works through the
 * draw state, only when they differ from those of the call before. */
#include <string.h>

#include "recompiler/api/objects.h"
#include "recompiler/resources/follow.h"
#include "recompiler/support/bits.h"

enum { MAX_BUFFER_ALIGNMENT = 1 << 30, MIN_ADDRESS_BITS = 32, DEFAULT_WINDOW_SIZE = 4096 };

static uint32_t alignment_in(const gcnspv_state *state, const gcnspv_resolve_info *info)
{
    return info->buffer_alignment ? info->buffer_alignment : state->default_alignment;
}

static uint32_t address_bits_in(const gcnspv_resolve_info *info)
{
    return info->buffer_address_bits ? info->buffer_address_bits : POINTER_BITS;
}

static const char missing_array[] =
    "the user data or the registers of a gcnspv_resolve_info are NULL";

static bool lacks_an_array(const gcnspv_resolve_info *info)
{
    return (info->user_data_count && !info->user_data) ||
           (info->register_count && !info->registers);
}

void read_resolve_info(gcnspv_context *context, const gcnspv_resolve_info *given,
                       gcnspv_resolve_info *info)
{
    REQUIRE_STRUCT(context, gcnspv_resolve_info, given, info);
    if (lacks_an_array(info))
        reject(context, missing_array);
}

/* Fills `info` with all of this version's fields. Returns what is wrong, or NULL. */
static const char *check(const gcnspv_state *state, const gcnspv_resolve_info *given,
                         gcnspv_resolve_info *info)
{
    if (!read_struct(given, info, sizeof(*info)))
        return "the gcnspv_resolve_info has a wrong struct_size, or sets a field that this version "
               "lacks";
    if (lacks_an_array(info))
        return missing_array;
    uint32_t alignment = alignment_in(state, info);
    if (!is_power_of_two(alignment) || alignment < 4 || alignment > MAX_BUFFER_ALIGNMENT)
        return "buffer_alignment must be a power of two, from 4 to 2^30";
    if (address_bits_in(info) < MIN_ADDRESS_BITS || address_bits_in(info) > POINTER_BITS)
        return "buffer_address_bits must be from 32 to 48";
    if (info->flags & ~GCNSPV_RESOLVE_SCALED)
        return "the flags hold a bit that is no GCNSPV_RESOLVE_* flag";
    for (uint32_t axis = 0; info->flags && axis < 2; axis++)
        if (info->target_scale[axis] != 0 && !is_scale(info->target_scale[axis]))
            return "target_scale must be positive and finite";
    return NULL;
}

const char *explain_resolve(const gcnspv_state *state, const gcnspv_resolve_info *given,
                            gcnspv_status status)
{
    gcnspv_resolve_info info;
    return status == GCNSPV_ERROR_STALE ? "the fetch shader is not the one that was lifted"
                                        : check(state, given, &info);
}

static void take_settings(gcnspv_state *state, const gcnspv_resolve_info *info)
{
    resolution *found = &state->found;
    bool are_stale = found->buffer_alignment != alignment_in(state, info) ||
                     found->buffer_address_bits != address_bits_in(info) ||
                     found->flags != info->flags;
    /* Those that hold while they are still may lie in the code. */
    for (resolved_resource *each = found->resources; each != found->resources_end; each++)
        if (are_stale || each->watch.holds_while_still)
            stop_watching(each);
    if (are_stale)
        found->seen_register_count = found->seen_registers_version = NO_SEEN_REGISTERS;
    found->buffer_alignment = alignment_in(state, info);
    found->buffer_address_bits = address_bits_in(info);
    found->flags = info->flags;
    found->vm.frame[VM_INPUT_ADDRESS_MASK] = low_bits(found->buffer_address_bits - 32);
    memset(found->user_data, 0, MAX_USER_SGPRS * sizeof(*found->user_data));
    state->user_data_bytes = min_u32(info->user_data_count, MAX_USER_SGPRS) * sizeof(uint32_t);
    memcpy(found->vm.frame + VM_INPUT_CODE_ADDRESS, &info->code_address, sizeof(uint64_t));
    vm_run_setup(&found->vm);
    for (uint32_t axis = 0; found->draw && axis < 2; axis++) {
        bool is_scaled = info->flags & GCNSPV_RESOLVE_SCALED && info->target_scale[axis] != 0;
        found->target_scale[axis] = is_scaled ? info->target_scale[axis] : 1;
        found->window_size[axis] =
            info->window_size[axis] ? info->window_size[axis] : DEFAULT_WINDOW_SIZE;
    }
    state->accepted = *info;
}

/* Whether the bytes from one field to the end of another are as they were. */
#define ARE_KEPT(state, info, first, last)                                        \
    (memcmp((const char *)&(info)->first, (const char *)&(state)->accepted.first, \
            offsetof(gcnspv_resolve_info, last) + sizeof((info)->last) -          \
                offsetof(gcnspv_resolve_info, first)) == 0)

/* The first test also says that the struct has all of our fields. */
static ALWAYS_INLINED bool has_same_settings(const gcnspv_state *state,
                                             const gcnspv_resolve_info *info)
{
    return info->struct_size == sizeof(*info) &&
           ARE_KEPT(state, info, struct_size, user_data_count) &&
           info->code_address == state->accepted.code_address &&
           info->code_size == state->accepted.code_size &&
           ARE_KEPT(state, info, buffer_alignment, buffer_address_bits) &&
           info->flags == state->accepted.flags && (!info->register_count || info->registers) &&
           info->user_data && info->read &&
           (!info->flags || ARE_KEPT(state, info, target_scale, target_scale)) &&
           ARE_KEPT(state, info, window_size, window_size);
}

static bool fetch_is_unchanged(resolution *found, const fetch_shader *fetch,
                               const gcnspv_resolve_info *info)
{
    uint64_t address = fetch_address(fetch, found->user_data, MAX_USER_SGPRS);
    resolve_note_range(found, address, fetch->size);
    return holds_fetch_shader(info->read, info->read_user, address, fetch);
}

NOT_INLINED static void take_draw_state(resolution *found, const draw_program *draw,
                                        const gcnspv_resolve_info *info)
{
    *found->draw = draw->registers;
    set_draw_registers(found->draw, info->registers, info->register_count);
    make_draw_key(found->shader, draw, found->draw, info->flags & GCNSPV_RESOLVE_SCALED,
                  found->draw_key);
    forget_recent_entry(found);
    bool fits = info->register_count <= MAX_SEEN_REGISTERS;
    found->seen_register_count = fits ? info->register_count : NO_SEEN_REGISTERS;
    if (fits && info->register_count)
        memcpy(found->seen_registers, info->registers,
               info->register_count * sizeof(*info->registers));
}

static bool has_same_draw_state(const resolution *found, const gcnspv_resolve_info *info)
{
    return found->seen_register_count == info->register_count &&
           (!info->register_count || memcmp(found->seen_registers, info->registers,
                                            info->register_count * sizeof(*info->registers)) == 0);
}

static inline void take_registers(resolution *found, const gcnspv_program *program,
                                  const gcnspv_resolve_info *info)
{
    if (info->registers_version != found->seen_registers_version) {
        if (!has_same_draw_state(found, info))
            take_draw_state(found, program->draw, info);
        found->seen_registers_version =
            info->registers_version ? info->registers_version : NO_SEEN_REGISTERS;
    }
    if (program->shader.user_address)
        memcpy(found->user_data + USER_ADDRESS_SGPR,
               found->draw->values + DRAW_USER_ADDRESSES + 2 * (program->shader.user_address - 1),
               sizeof(uint64_t));
}

/* A count of 0 is one that the caller doesn't know. */
static inline void take_group_counts(resolution *found, const uint32_t counts[3])
{
    uint32_t last_ids = (counts[0] - 1) | (counts[1] - 1) | (counts[2] - 1);
    uint32_t facts = last_ids < FEW_GROUPS ? DISPATCH_FEW_GROUPS : 0;
    memcpy(found->group_counts, counts, sizeof(found->group_counts));
    if (*found->dispatch_key != facts) {
        *found->dispatch_key = facts;
        forget_recent_entry(found);
    }
}

static bool read_nothing(void *user, uint64_t address, void *out, size_t size)
{
    (void)user, (void)address, (void)out, (void)size;
    return false;
}

NOT_INLINED static gcnspv_status check_fetch_shader(gcnspv_state *state,
                                                    const gcnspv_resolve_info *info)
{
    if (info->read == read_nothing ||
        fetch_is_unchanged(&state->found, &state->program->fetch, info))
        return GCNSPV_OK;
    state->is_resolved = false;
    forget_recent_entry(&state->found);
    return GCNSPV_ERROR_STALE;
}

/* `info` has all of our fields, its settings are taken, and no pointer that is read is NULL. */
NOT_INLINED static gcnspv_status resolve(gcnspv_state *state, const gcnspv_resolve_info *info)
{
    resolution *found = &state->found;
    memcpy(found->user_data, info->user_data, state->user_data_bytes);
    if (!found->draw)
        take_group_counts(found, info->group_counts);
    else
        take_registers(found, state->program, info);
    resolve_resources(found, info);
    state->is_resolved = true;
    return state->program->fetch.size ? check_fetch_shader(state, info) : GCNSPV_OK;
}

NOT_INLINED static gcnspv_status check_and_resolve(gcnspv_state *state,
                                                   const gcnspv_resolve_info *given)
{
    static const uint32_t no_user_data[1];
    gcnspv_resolve_info info;
    if (check(state, given, &info))
        return GCNSPV_ERROR_ARGUMENT;
    take_settings(state, &info);
    info.user_data = info.user_data ? info.user_data : no_user_data;
    info.read = info.read ? info.read : read_nothing;
    return resolve(state, &info);
}

gcnspv_status gcnspv_resolve(gcnspv_state *state, const gcnspv_resolve_info *info)
{
    if (!state || !info)
        return GCNSPV_ERROR_ARGUMENT;
    return has_same_settings(state, info) ? resolve(state, info) : check_and_resolve(state, info);
}
