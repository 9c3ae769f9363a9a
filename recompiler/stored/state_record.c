/* A variant key's bits belong to one version, and so do the numbers of resources. So a state is
 * stored as the calls that made it: what resolve was given, the guest memory that it read, and what
 * the caller then said of resources, each named by its kind and address. */
#include <string.h>

#include "recompiler/stored/stored.h"
#include "recompiler/support/bits.h"

enum { RESOLVE_FIELDS = 16 };

/* A note on a resource. The ordinal counts the earlier ones of the same kind and address. */
enum {
    NOTE_KIND,
    NOTE_ADDRESS,
    NOTE_ORDINAL = NOTE_ADDRESS + 2,
    NOTE_CALLS,
    NOTE_HOST_OFFSET,
    NOTE_MAPPED_SIZE,
    NOTE_MODEL = NOTE_MAPPED_SIZE + 2,
    NOTE_FIELDS = NOTE_MODEL + 8
};
enum { PLACES_BUFFER = 1 << 0, SETS_MODEL = 1 << 1, SETS_COLOR = 1 << 2, KNOWN_CALLS = 7 };

typedef struct memory_run {
    uint64_t address;
    stored_bytes bytes;
} memory_run;

typedef LIST(memory_run) memory_runs;

/* ---- Replaying ---- */

static bool read_runs(void *user, uint64_t address, void *out, size_t size)
{
    const memory_runs *runs = user;
    for (size_t done = 0; done < size;) {
        const memory_run *run = runs->items, *end = run + runs->count;
        while (run != end && address + done - run->address >= run->bytes.size)
            run++;
        if (run == end)
            return false;
        size_t offset = (size_t)(address + done - run->address);
        size_t piece =
            run->bytes.size - offset < size - done ? run->bytes.size - offset : size - done;
        memcpy((char *)out + done, run->bytes.at + offset, piece);
        done += piece;
    }
    return true;
}

static memory_runs read_memory(workspace *space, stored_bytes parts)
{
    memory_runs runs = {NEW_SCRATCH(space, memory_run, 1), 0, 1};
    while (parts.size) {
        stored_bytes run = take_part(space, &parts);
        uint64_t address = 0;
        STORED_REQUIRE(space, run.size >= sizeof(address), "guest memory has no address");
        memcpy(&address, run.at, sizeof(address));
        LIST_ADD(space, runs) =
            (memory_run){address, {run.at + sizeof(address), run.size - sizeof(address)}};
    }
    return runs;
}

static float float_of(uint32_t bits)
{
    float value = 0;
    memcpy(&value, &bits, sizeof(value));
    return value;
}

static bool is_at(const gcnspv_resource *resource, uint32_t kind, uint64_t address)
{
    return (uint32_t)resource->kind == kind && resource->address == address;
}

/* A note that fits no resource is one that this version's plan has no use for. */
static void apply_note(gcnspv_state *state, const uint32_t *note)
{
    const gcnspv_resource *resource = NULL;
    uint32_t index = 0;
    for (uint32_t left = note[NOTE_ORDINAL]; (resource = gcnspv_state_resource(state, index));
         index++)
        if (is_at(resource, note[NOTE_KIND], join_words(note + NOTE_ADDRESS)) && !left--)
            break;
    if (note[NOTE_CALLS] & PLACES_BUFFER)
        gcnspv_state_place_buffer(state, index, note[NOTE_HOST_OFFSET],
                                  join_words(note + NOTE_MAPPED_SIZE));
    if (note[NOTE_CALLS] & SETS_MODEL)
        gcnspv_state_set_table_model(state, index, note + NOTE_MODEL);
    if (note[NOTE_CALLS] & SETS_COLOR)
        gcnspv_state_set_color_image(state, index);
}

gcnspv_state *replay_state(gcnspv_context *context, const gcnspv_program *program,
                           stored_bytes parts, uint32_t stage_index)
{
    workspace *space = &context->space;
    uint32_t f[RESOLVE_FIELDS], word_count = 0, register_count = 0;
    take_fields(space, &parts, f, RESOLVE_FIELDS);
    const uint32_t *user_data = TAKE_ARRAY(space, &parts, uint32_t, &word_count);
    const gcnspv_register *registers = TAKE_ARRAY(space, &parts, gcnspv_register, &register_count);
    memory_runs runs = read_memory(space, take_part(space, &parts));
    stored_bytes notes = take_part(space, &parts);
    finish_parts(space, parts);
    /* By position, so that the compiler names a new field that is not stored yet. */
    const gcnspv_resolve_info info = {sizeof(info),
                                      word_count,
                                      user_data,
                                      join_words(f),
                                      join_words(f + 2),
                                      runs.count ? read_runs : NULL,
                                      &runs,
                                      f[4],
                                      f[5],
                                      registers,
                                      register_count,
                                      {f[6], f[7], f[8]},
                                      f[9],
                                      0, /* no registers_version */
                                      join_words(f + 10),
                                      {float_of(f[12]), float_of(f[13])},
                                      {f[14], f[15]}};

    gcnspv_state **state = &context->unowned_states[stage_index];
    gcnspv_status status = *state ? GCNSPV_OK : gcnspv_state_create(program, state);
    if (status != GCNSPV_OK)
        fail_for_memory(context);
    status = gcnspv_resolve(*state, &info);
    if (status != GCNSPV_OK)
        workspace_fail(space, status, GCNSPV_NO_OFFSET, "%s",
                       explain_resolve(*state, &info, status));
    while (notes.size) {
        uint32_t note[NOTE_FIELDS];
        take_fields(space, &notes, note, NOTE_FIELDS);
        if (note[NOTE_CALLS] & ~(uint32_t)KNOWN_CALLS)
            fail_as_newer(space);
        apply_note(*state, note);
    }
    return *state;
}

/* ---- Recording ---- */

static void write_run(writer *w, uint64_t address, const uint8_t *bytes, size_t size)
{
    if (!size)
        return;
    size_t start = begin_part(w);
    put_bytes(w, &address, sizeof(address));
    put_bytes(w, bytes, size);
    end_part(w, start);
}

/* Resolve takes what it can of a range that is mapped only in part, a word at a time. */
static void write_range(writer *w, const gcnspv_resolve_info *info, gcnspv_range range)
{
    size_t size = (size_t)range.size, first = 0;
    uint8_t *bytes = NEW_SCRATCH(w->space, uint8_t, size + 4);
    bool is_whole = info->read(info->read_user, range.address, bytes, size);
    for (size_t at = 0; !is_whole && at < size; at += 4) {
        if (info->read(info->read_user, range.address + at, bytes + at, 4))
            continue;
        write_run(w, range.address + first, bytes + first, at - first);
        first = at + 4;
    }
    if (first < size)
        write_run(w, range.address + first, bytes + first, size - first);
}

static uint32_t bits_of(float value)
{
    uint32_t bits = 0;
    memcpy(&bits, &value, sizeof(bits));
    return bits;
}

/* An entry serves every dispatch, so the lack of a count can't fail it. Like a count that is not
 * known, a large one promises nothing in the key. */
static uint32_t stored_count(uint32_t groups)
{
    return groups ? groups : FEW_GROUPS + 1;
}

static void write_resolve(writer *w, const gcnspv_state *state, const gcnspv_resolve_info *info)
{
    const uint32_t fields[RESOLVE_FIELDS] = {SPLIT_WORDS(info->code_address),
                                             SPLIT_WORDS(info->code_size),
                                             info->buffer_alignment,
                                             info->buffer_address_bits,
                                             stored_count(info->group_counts[0]),
                                             stored_count(info->group_counts[1]),
                                             stored_count(info->group_counts[2]),
                                             info->flags,
                                             SPLIT_WORDS(info->border_color_table),
                                             bits_of(info->target_scale[0]),
                                             bits_of(info->target_scale[1]),
                                             info->window_size[0],
                                             info->window_size[1]};
    PUT_ARRAY(w, fields, RESOLVE_FIELDS);
    PUT_ARRAY(w, info->user_data, min_u32(info->user_data_count, MAX_USER_SGPRS));
    PUT_ARRAY(w, info->registers, info->register_count);
    size_t memory = begin_part(w);
    const gcnspv_range *range = NULL;
    for (uint32_t i = 0; info->read && (range = gcnspv_state_read_range(state, i)); i++)
        write_range(w, info, *range);
    end_part(w, memory);
}

/* How the caller's resource differs from one that was only resolved. */
static void write_note(writer *w, const gcnspv_state *state, const gcnspv_state *plain,
                       uint32_t index)
{
    const gcnspv_resource *now = gcnspv_state_resource(state, index);
    const gcnspv_resource *was = gcnspv_state_resource(plain, index);
    uint32_t note[NOTE_FIELDS] = {was->kind, SPLIT_WORDS(was->address)};
    if (now->host_offset != was->host_offset || now->size != was->size) {
        uint64_t mapped = now->size == was->size ? UINT64_MAX : now->size;
        note[NOTE_CALLS] |= PLACES_BUFFER;
        note[NOTE_HOST_OFFSET] = now->host_offset;
        memcpy(note + NOTE_MAPPED_SIZE, &mapped, sizeof(mapped));
    }
    if ((now->kind == GCNSPV_RESOURCE_IMAGE_TABLE || now->kind == GCNSPV_RESOURCE_SAMPLER_TABLE) &&
        memcmp(now->descriptor, was->descriptor, sizeof(now->descriptor)) != 0) {
        note[NOTE_CALLS] |= SETS_MODEL;
        memcpy(note + NOTE_MODEL, now->descriptor, sizeof(now->descriptor));
    }
    if ((now->kind == GCNSPV_RESOURCE_IMAGE || now->kind == GCNSPV_RESOURCE_IMAGE_TABLE) &&
        state->found.resources[index].is_color)
        note[NOTE_CALLS] |= SETS_COLOR;
    if (!note[NOTE_CALLS])
        return;
    for (uint32_t i = 0; i < index; i++)
        note[NOTE_ORDINAL] += is_at(gcnspv_state_resource(plain, i), was->kind, was->address);
    PUT_ARRAY(w, note, NOTE_FIELDS);
}

void write_state(gcnspv_context *context, writer *w, const gcnspv_state *state,
                 const gcnspv_resolve_info *info, uint32_t stage_index)
{
    size_t start = w->size;
    write_resolve(w, state, info);
    const gcnspv_state *plain = replay_state(
        context, state->program, (stored_bytes){w->bytes + start, w->size - start}, stage_index);
    size_t notes = begin_part(w);
    for (uint32_t i = 0; gcnspv_state_resource(state, i); i++)
        write_note(w, state, plain, i);
    end_part(w, notes);

    const gcnspv_state *again = replay_state(
        context, state->program, (stored_bytes){w->bytes + start, w->size - start}, stage_index);
    uint32_t words = 0;
    const uint32_t *key = gcnspv_state_key(state, &words);
    if (memcmp(key, gcnspv_state_key(again, NULL), words * sizeof(*key)) != 0)
        workspace_fail(w->space, GCNSPV_ERROR_STALE, GCNSPV_NO_OFFSET,
                       "stage %u's resolve info no longer gives its state's variant key: it is not "
                       "the one that the state was resolved with, or guest memory has changed",
                       stage_index);
}
