/* The frame of all that is stored: checksummed records, made of parts. See docs/cache.md. */
#ifndef GCNSPV_STORED_RECORDS_H
#define GCNSPV_STORED_RECORDS_H

#include "recompiler/stored/hash.h"
#include "recompiler/support/workspace.h"

typedef enum record_kind {
    /* Every later version must read these. */
    RECORD_SOURCE = 1,
    RECORD_ENTRY = 2,
    RECORD_ATTACHMENT = 3,
    /* These can be made again, and only the build that wrote them reads them. */
    RECORD_FIRST_DERIVED = 128,
    RECORD_MODULES = 129,
    RECORD_LIFTED = QUICKLY_HASHED_KIND,
    RECORD_END = 255
} record_kind;

enum { RECORD_FORMAT = 1, RECORD_HEADER_SIZE = 24, RECORD_ALIGNMENT = 8 };

/* Bytes that are being read, and are aligned unless they are a record's. */
typedef struct stored_bytes {
    const uint8_t *at;
    size_t size;
} stored_bytes;

typedef struct record {
    stored_bytes whole;
    uint64_t id; /* its checksum, which other records name it by */
    uint8_t kind;
    uint8_t format;
} record;

/* ---- Reading. What has a workspace fails through it. ---- */

/* Whether the bytes start as a record does, as far as they go. */
bool starts_like_record(stored_bytes bytes);

/* Reads the header that the bytes start with, if it is sound and the whole record is there. */
bool read_record_header(stored_bytes bytes, record *found);
bool record_is_intact(const record *r);

/* The id in a record's first part: that of the record that it belongs to. 0 if it has none. */
uint64_t record_owner(const record *r);

/* Whether a derived record is this build's own. */
bool record_is_ours(const record *r);

/* Its parts, which are copied to the lasting arena if they are not aligned. */
stored_bytes open_record(workspace *space, const record *r);

_Noreturn void fail_as_damaged(workspace *space, const char *what);
_Noreturn void fail_as_newer(workspace *space);

#define STORED_REQUIRE(space, condition, what) \
    ((condition) ? (void)0 : fail_as_damaged(space, what))

/* Takes the next part off the front. Those past the last are empty. */
stored_bytes take_part(workspace *space, stored_bytes *parts);

const void *take_array(workspace *space, stored_bytes *parts, size_t item_size, uint32_t *count);
#define TAKE_ARRAY(space, parts, type, count) \
    ((const type *)take_array(space, parts, sizeof(type), count))

const void *take_exactly(workspace *space, stored_bytes *parts, size_t size);
#define TAKE_STRUCT(space, parts, type) ((const type *)take_exactly(space, parts, sizeof(type)))

const char *take_text(workspace *space, stored_bytes *parts);

/* A part of numbered fields, which grows at its end. Those that it lacks are 0. */
void take_fields(workspace *space, stored_bytes *parts, uint32_t *fields, size_t count);

/* Fails if a part is left that is not empty: only a later version knows what it means. */
void finish_parts(workspace *space, stored_bytes parts);

static inline uint64_t join_words(const uint32_t words[2])
{
    return words[0] | (uint64_t)words[1] << 32;
}

/* ---- Writing, into the scratch arena ---- */

/* Start it with only `space` set. */
typedef struct writer {
    workspace *space;
    uint8_t *bytes;
    size_t size;
    size_t capacity;
} writer;

#define SPLIT_WORDS(x) (uint32_t)(x), (uint32_t)((uint64_t)(x) >> 32)

/* Both kinds of begin return what their end takes. Parts may nest. */
size_t begin_record(writer *w);
size_t begin_derived_record(writer *w, uint64_t owner);
uint64_t end_record(writer *w, size_t start, record_kind kind);
size_t begin_part(writer *w);
void end_part(writer *w, size_t start);

void put_bytes(writer *w, const void *bytes, size_t size);
void put_part(writer *w, const void *bytes, size_t size);
void put_text(writer *w, const char *text);
#define PUT_ARRAY(w, items, count) put_part(w, items, (count) * sizeof(*(items)))

#endif
