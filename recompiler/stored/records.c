#include "recompiler/stored/records.h"

#include <string.h>

/* cmake/SourceHash.cmake */
extern const uint64_t gcnspv_source_hash;

typedef struct record_header {
    uint8_t magic[6];
    uint8_t kind;
    uint8_t format;
    uint32_t size;  /* of what follows the header */
    uint32_t check; /* of all above */
    uint64_t checksum;
} record_header;

_Static_assert(sizeof(record_header) == RECORD_HEADER_SIZE, "the format has no padding");

typedef struct derived_start {
    uint64_t size; /* of this part */
    uint64_t owner;
    uint64_t build;
} derived_start;

static const uint8_t magic[6] = {0x89, 'G', 'S', 'V', '\r', '\n'};

enum { MAX_WRITTEN = 1 << 30 };

static uint64_t this_build(void)
{
    return gcnspv_source_hash + sizeof(void *);
}

static uint32_t check_of(const record_header *header)
{
    return (uint32_t)hash_bytes(header, offsetof(record_header, check), 0);
}

static uint64_t checksum_of(stored_bytes whole, uint8_t kind)
{
    return hash_record_body(whole.at + RECORD_HEADER_SIZE, whole.size - RECORD_HEADER_SIZE, kind);
}

static size_t padded(size_t size)
{
    return (size + RECORD_ALIGNMENT - 1) & ~(size_t)(RECORD_ALIGNMENT - 1);
}

bool starts_like_record(stored_bytes bytes)
{
    return !memcmp(bytes.at, magic, bytes.size < sizeof(magic) ? bytes.size : sizeof(magic));
}

bool read_record_header(stored_bytes bytes, record *found)
{
    record_header header;
    if (bytes.size < sizeof(header))
        return false;
    memcpy(&header, bytes.at, sizeof(header));
    if (memcmp(header.magic, magic, sizeof(magic)) != 0 || header.check != check_of(&header) ||
        header.size > bytes.size - sizeof(header) || header.size % RECORD_ALIGNMENT)
        return false;
    *found = (record){
        {bytes.at, sizeof(header) + header.size}, header.checksum, header.kind, header.format};
    return true;
}

bool record_is_intact(const record *r)
{
    return r->id == checksum_of(r->whole, r->kind);
}

uint64_t record_owner(const record *r)
{
    uint64_t words[2] = {0};
    if (r->whole.size >= RECORD_HEADER_SIZE + sizeof(words))
        memcpy(words, r->whole.at + RECORD_HEADER_SIZE, sizeof(words));
    return words[1];
}

bool record_is_ours(const record *r)
{
    derived_start start;
    if (r->whole.size < RECORD_HEADER_SIZE + sizeof(start))
        return false;
    memcpy(&start, r->whole.at + RECORD_HEADER_SIZE, sizeof(start));
    return start.build == this_build();
}

_Noreturn void fail_as_damaged(workspace *space, const char *what)
{
    workspace_fail(space, GCNSPV_ERROR_DAMAGED, GCNSPV_NO_OFFSET, "what was stored is damaged: %s",
                   what);
}

_Noreturn void fail_as_newer(workspace *space)
{
    workspace_fail(space, GCNSPV_ERROR_UNSUPPORTED, GCNSPV_NO_OFFSET,
                   "a later version stored this, in a form that this one lacks");
}

stored_bytes open_record(workspace *space, const record *r)
{
    stored_bytes parts = {r->whole.at + RECORD_HEADER_SIZE, r->whole.size - RECORD_HEADER_SIZE};
    if (r->format != RECORD_FORMAT)
        fail_as_newer(space);
    if ((uintptr_t)parts.at % RECORD_ALIGNMENT)
        parts.at = memcpy(NEW_LASTING(space, uint8_t, parts.size), parts.at, parts.size);
    return parts;
}

stored_bytes take_part(workspace *space, stored_bytes *parts)
{
    uint64_t size = 0;
    if (!parts->size)
        return *parts;
    STORED_REQUIRE(space, parts->size % RECORD_ALIGNMENT == 0, "a list of parts has a stray end");
    memcpy(&size, parts->at, sizeof(size));
    STORED_REQUIRE(space, size <= parts->size - sizeof(size), "a part is longer than its record");
    stored_bytes part = {parts->at + sizeof(size), (size_t)size};
    parts->at = part.at + padded(part.size);
    parts->size -= sizeof(size) + padded(part.size);
    return part;
}

const void *take_array(workspace *space, stored_bytes *parts, size_t item_size, uint32_t *count)
{
    stored_bytes part = take_part(space, parts);
    STORED_REQUIRE(space, part.size % item_size == 0, "an array ends within an item");
    *count = (uint32_t)(part.size / item_size);
    return part.at;
}

const void *take_exactly(workspace *space, stored_bytes *parts, size_t size)
{
    stored_bytes part = take_part(space, parts);
    STORED_REQUIRE(space, part.size == size, "a part has the wrong size");
    return part.at;
}

const char *take_text(workspace *space, stored_bytes *parts)
{
    stored_bytes part = take_part(space, parts);
    STORED_REQUIRE(space, !part.size || !part.at[part.size - 1], "a text has no end");
    return part.size ? (const char *)part.at : "";
}

void take_fields(workspace *space, stored_bytes *parts, uint32_t *fields, size_t count)
{
    uint32_t given = 0;
    const uint32_t *words = TAKE_ARRAY(space, parts, uint32_t, &given);
    for (size_t i = 0; i < count; i++)
        fields[i] = i < given ? words[i] : 0;
    for (size_t i = count; i < given; i++)
        if (words[i])
            fail_as_newer(space);
}

void finish_parts(workspace *space, stored_bytes parts)
{
    while (parts.size)
        if (take_part(space, &parts).size)
            fail_as_newer(space);
}

static uint8_t *extend(writer *w, size_t size)
{
    if (size > MAX_WRITTEN - w->size)
        workspace_fail(w->space, GCNSPV_ERROR_LIMIT, GCNSPV_NO_OFFSET,
                       "a record would be larger than 1 GiB");
    if (w->size + size > w->capacity) {
        w->capacity = 2 * w->size + size + 1024;
        uint8_t *grown = NEW_SCRATCH(w->space, uint8_t, w->capacity);
        w->bytes = w->size ? memcpy(grown, w->bytes, w->size) : grown;
    }
    w->size += size;
    return w->bytes + w->size - size;
}

void put_bytes(writer *w, const void *bytes, size_t size)
{
    if (size)
        memcpy(extend(w, size), bytes, size);
}

size_t begin_record(writer *w)
{
    extend(w, RECORD_HEADER_SIZE);
    return w->size - RECORD_HEADER_SIZE;
}

size_t begin_derived_record(writer *w, uint64_t owner)
{
    size_t start = begin_record(w);
    derived_start first = {2 * sizeof(uint64_t), owner, this_build()};
    put_bytes(w, &first, sizeof(first));
    return start;
}

uint64_t end_record(writer *w, size_t start, record_kind kind)
{
    stored_bytes whole = {w->bytes + start, w->size - start};
    record_header header = {.kind = (uint8_t)kind,
                            .format = RECORD_FORMAT,
                            .size = (uint32_t)(whole.size - sizeof(header)),
                            .checksum = checksum_of(whole, (uint8_t)kind)};
    memcpy(header.magic, magic, sizeof(magic));
    header.check = check_of(&header);
    memcpy(w->bytes + start, &header, sizeof(header));
    return header.checksum;
}

size_t begin_part(writer *w)
{
    extend(w, sizeof(uint64_t));
    return w->size;
}

void end_part(writer *w, size_t start)
{
    static const uint8_t zeros[RECORD_ALIGNMENT] = {0};
    uint64_t size = w->size - start;
    memcpy(w->bytes + start - sizeof(size), &size, sizeof(size));
    put_bytes(w, zeros, padded(w->size) - w->size);
}

void put_part(writer *w, const void *bytes, size_t size)
{
    size_t start = begin_part(w);
    put_bytes(w, bytes, size);
    end_part(w, start);
}

void put_text(writer *w, const char *text)
{
    put_part(w, text, strlen(text) + 1);
}
