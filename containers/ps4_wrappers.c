/* What may lie around a Shdr: the outer header and the reflection of a .sb file, and the GLSL of a
 * Piglet blob. */
#include "containers/container.h"
#include "containers/ps4_fields.h"

enum { PIGLET_SOURCE_SIZE = 0x0c, PIGLET_SOURCE = 0x10, MAX_SOURCE_SIZE = 16 << 20 };

static uint64_t end_of(uint64_t shdr, uint64_t trailer)
{
    return trailer == NOWHERE ? shdr + 1 : trailer + TRAILER_SIZE;
}

static uint64_t reflection_of(span s, uint64_t sb)
{
    return sb + SB_HEADER_SIZE + u32_at(s, sb + SB_INNER_SIZE);
}

void read_sb(span s, uint64_t at, gcnspv_container *c, uint64_t *end)
{
    uint64_t shdr = at + SB_HEADER_SIZE;
    container_begin(c, GCNSPV_CONTAINER_PS4_SB, at);
    *end = end_of(shdr, read_shdr(s, shdr, at, c));
    if (!c->hash)
        c->hash = u64_at(s, at + SB_HASH);
    uint64_t reflection = reflection_of(s, at);
    if (c->status == GCNSPV_OK && reflection >= at + c->size && reflection <= s.size)
        c->size = (size_t)(reflection + reflection_size(s, reflection) - at);
    if ((u8_at(s, at + SB_PRODUCER) & 15) == PRODUCER_OPENGL_ES)
        read_attribute_names(s, reflection, c);
}

static void wrap_in_piglet(span s, uint64_t at, gcnspv_container *c)
{
    uint64_t sb = c->offset;
    uint32_t sb_size = u32_at(s, sb - 4);
    c->kind = GCNSPV_CONTAINER_PIGLET;
    read_attribute_names(s, reflection_of(s, sb), c); /* some name no producer */
    c->source = (const char *)s.bytes + at + PIGLET_SOURCE;
    c->source_size = u32_at(s, at + PIGLET_SOURCE_SIZE);
    c->size = (size_t)(sb - at) + (sb_size && span_holds(s, sb, sb_size) ? sb_size : c->size);
    c->offset = (size_t)at;
}

void read_piglet(span s, gcnspv_container *c)
{
    uint64_t end, sb = PIGLET_SOURCE + (uint64_t)u32_at(s, PIGLET_SOURCE_SIZE) + 4;
    container_begin(c, GCNSPV_CONTAINER_PIGLET, 0);
    if (!span_holds(s, sb, SB_HEADER_SIZE + 4)) {
        DAMAGED(c, "truncated: the Piglet blob ends before its compiled shader");
    } else if (!HAS_TEXT(s, sb + SB_HEADER_SIZE, SHDR_MAGIC)) {
        DAMAGED(c, "the Piglet blob has no Shdr after its source");
    } else {
        read_sb(s, sb, c, &end);
        wrap_in_piglet(s, 0, c);
    }
}

/* Walks back over the source. That is text, so the walk is short anywhere else. */
static uint64_t piglet_around(span s, uint64_t sb)
{
    enum { MAX_ZEROS = 16 };
    unsigned zeros = 0;
    for (uint64_t size = 0; size <= MAX_SOURCE_SIZE && zeros <= MAX_ZEROS; size++) {
        uint64_t at = sb - 4 - size - PIGLET_SOURCE;
        if (at > sb)
            break;
        if (HAS_TEXT(s, at, PIGLET_MAGIC) && u32_at(s, at + PIGLET_SOURCE_SIZE) == size)
            return at;
        zeros += u8_at(s, at + PIGLET_SOURCE - 1) == 0;
    }
    return NOWHERE;
}

/* The outer header has no magic. */
static bool has_outer_header(span s, uint64_t shdr)
{
    if (shdr < SB_HEADER_SIZE)
        return false;
    uint64_t at = shdr - SB_HEADER_SIZE;
    uint32_t size = u32_at(s, at + SB_INNER_SIZE);
    return (size > TRAILER_SIZE && is_trailer(s, shdr + size - TRAILER_SIZE)) ||
           (u8_at(s, at) == 0 && u8_at(s, at + SB_MINOR_VERSION) == 4 &&
            u8_at(s, at + SB_CODE_KIND) == 1);
}

bool may_be_shdr(span s, uint64_t at)
{
    bool has_version = u16_at(s, at + SHDR_MAJOR_VERSION) <= UINT8_MAX &&
                       u16_at(s, at + SHDR_MINOR_VERSION) <= UINT8_MAX;
    return HAS_TEXT(s, at, SHDR_MAGIC) && (has_version || has_outer_header(s, at));
}

bool find_shdr(span s, uint64_t at, gcnspv_container *c, uint64_t *end)
{
    if (!may_be_shdr(s, at))
        return false;
    if (has_outer_header(s, at)) {
        read_sb(s, at - SB_HEADER_SIZE, c, end);
        uint64_t piglet = piglet_around(s, c->offset);
        if (piglet != NOWHERE)
            wrap_in_piglet(s, piglet, c);
        return true;
    }
    container_begin(c, GCNSPV_CONTAINER_PS4_SHDR, at);
    *end = end_of(at, read_shdr(s, at, NOWHERE, c));
    return c->status == GCNSPV_OK ||
           (u16_at(s, at + SHDR_MAJOR_VERSION) == 7 && u32_at(s, at + SHDR_RESERVED) == 0);
}
