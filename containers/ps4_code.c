/* PS4 code, the tables that follow it, and its OrbShdr trailer. */
#include "containers/container.h"

#define S_ENDPGM 0xbf810000u
#define S_NOP 0xbf800000u

enum {
    TRAILER_VERSION = 0x07,
    TRAILER_TYPE_AND_LENGTH = 0x08,
    TRAILER_MASKS_DISTANCE = 0x0c,
    TRAILER_SLOT_COUNT = 0x0d,
    TRAILER_FLAGS = 0x0e,
    TRAILER_HASH = 0x10
};
enum { HAS_EXTENDED_USAGE = 4, NEWEST_VERSION = 8, MAX_CODE_LENGTH = 1 << 24 };
enum { MAX_TABLES_SIZE = 0x10000 }; /* between the code and the trailer */

static const struct {
    gcnspv_stage stage;
    gcnspv_role role;
} types[] = {
    {GCNSPV_STAGE_PIXEL, GCNSPV_ROLE_PIXEL},     {GCNSPV_STAGE_VERTEX, GCNSPV_ROLE_VERTEX},
    {GCNSPV_STAGE_EXPORT, GCNSPV_ROLE_VERTEX},   {GCNSPV_STAGE_LOCAL, GCNSPV_ROLE_VERTEX},
    {GCNSPV_STAGE_COMPUTE, GCNSPV_ROLE_COMPUTE}, {GCNSPV_STAGE_GEOMETRY, GCNSPV_ROLE_GEOMETRY},
    {GCNSPV_STAGE_VERTEX, GCNSPV_ROLE_GEOMETRY}, {GCNSPV_STAGE_HULL, GCNSPV_ROLE_HULL},
    {GCNSPV_STAGE_VERTEX, GCNSPV_ROLE_DOMAIN},   {GCNSPV_STAGE_EXPORT, GCNSPV_ROLE_DOMAIN},
};
enum { TYPE_COUNT = sizeof types / sizeof *types };

static uint32_t trailer_type(span s, uint64_t trailer)
{
    return u32_at(s, trailer + TRAILER_TYPE_AND_LENGTH) >> 2 & 15;
}

static uint32_t code_length(span s, uint64_t trailer)
{
    return u32_at(s, trailer + TRAILER_TYPE_AND_LENGTH) >> 8;
}

gcnspv_role trailer_role(span s, uint64_t trailer)
{
    uint32_t type = trailer_type(s, trailer);
    return type < TYPE_COUNT ? types[type].role : GCNSPV_ROLE_UNKNOWN;
}

bool is_trailer(span s, uint64_t at)
{
    return HAS_TEXT(s, at, TRAILER_MAGIC);
}

uint64_t prologue_trailer(span s, uint64_t code)
{
    uint64_t trailer = code + 8 * ((uint64_t)u32_at(s, code + 4) + 1);
    return u32_at(s, code) == PS4_PROLOGUE && is_trailer(s, trailer) ? trailer : NOWHERE;
}

/* ---- Reading, once the code's start is known ---- */

bool read_trailer(span s, uint64_t code, uint64_t trailer, gcnspv_container *c)
{
    if (!span_holds(s, trailer, TRAILER_SIZE))
        return DAMAGED(c, "truncated: the file ends inside the OrbShdr trailer");
    uint32_t length = code_length(s, trailer);
    c->hash = u64_at(s, trailer + TRAILER_HASH);
    c->size = (size_t)(trailer + TRAILER_SIZE - c->offset);
    if (!length || length % 4)
        return DAMAGED(c, "the OrbShdr trailer gives %u bytes of code, which is no whole program",
                       length);
    if (code > trailer || length > trailer - code)
        return DAMAGED(c, "the OrbShdr trailer gives %u bytes of code, but fewer lie before it",
                       length);
    c->code = s.bytes + code;
    c->code_size = length;
    c->block_size = (size_t)(trailer + TRAILER_SIZE - code);
    return true;
}

static uint16_t slot_words(uint8_t usage, uint8_t details)
{
    switch (usage) {
    case GCNSPV_USAGE_RESOURCE:
    case GCNSPV_USAGE_WRITABLE_RESOURCE: return details & 1 ? 8 : 4;
    case GCNSPV_USAGE_SAMPLER:
    case GCNSPV_USAGE_CONSTANT_BUFFER:
    case GCNSPV_USAGE_VERTEX_BUFFER: return 4;
    case GCNSPV_USAGE_SRT: return (uint16_t)(details + 1);
    default:
        if (usage < GCNSPV_USAGE_SRT || usage == GCNSPV_USAGE_ES_GS_LDS_SIZE)
            return 1;
        return usage >= GCNSPV_USAGE_FETCH_SHADER && usage <= GCNSPV_USAGE_INDIRECT_WRITABLE_TABLE
                   ? 2
                   : 0;
    }
}

bool read_ps4_slots(span s, uint64_t at, uint32_t count, gcnspv_container *c)
{
    for (uint32_t i = 0; i < count; i++, at += 4) {
        uint8_t usage = u8_at(s, at);
        gcnspv_usage_slot slot = {usage, u8_at(s, at + 1), u8_at(s, at + 2),
                                  slot_words(usage, u8_at(s, at + 3))};
        if (!container_add_slot(c, slot))
            return false;
    }
    return true;
}

static uint64_t slots_distance(span s, uint64_t trailer)
{
    return 4u * (u8_at(s, trailer + TRAILER_MASKS_DISTANCE) +
                 (uint64_t)u8_at(s, trailer + TRAILER_SLOT_COUNT));
}

/* psbc counts slots in the trailer, and leaves no room for them. */
bool read_trailer_slots(span s, uint64_t code, uint64_t trailer, gcnspv_container *c)
{
    uint64_t distance = slots_distance(s, trailer);
    return distance > trailer - code - code_length(s, trailer) ||
           read_ps4_slots(s, trailer - distance, u8_at(s, trailer + TRAILER_SLOT_COUNT), c);
}

/* Domain and copy shaders run on the stages of vertex shaders, and this register tells lift. */
bool set_ps4_role(gcnspv_container *c, gcnspv_role role)
{
    uint32_t stages = 0;
    if (role == GCNSPV_ROLE_DOMAIN)
        stages = c->stage == GCNSPV_STAGE_EXPORT ? STAGES_ES_IS_DOMAIN : STAGES_VS_IS_DOMAIN;
    if (role == GCNSPV_ROLE_GEOMETRY && c->stage == GCNSPV_STAGE_VERTEX)
        stages = STAGES_GS | STAGES_VS_IS_COPY;
    c->role = role;
    return !stages || container_set_register(c, GCNSPV_REG_VGT_SHADER_STAGES_EN, stages);
}

void read_ps4_code(span s, uint64_t code, uint64_t trailer, gcnspv_container *c)
{
    container_begin(c, GCNSPV_CONTAINER_PS4_CODE, code > trailer ? trailer : code);
    c->lift_flags = GCNSPV_LIFT_ASSUME_REGISTERS;
    uint32_t type = trailer_type(s, trailer);
    if (type >= TYPE_COUNT) {
        DAMAGED(c, "the OrbShdr trailer names stage %u, and there are only 0 to 9", type);
        return;
    }
    c->stage = types[type].stage;
    if (set_ps4_role(c, types[type].role) && read_trailer(s, code, trailer, c))
        read_trailer_slots(s, code, trailer, c);
}

/* Stops at another Shdr too, so that a truncated shader doesn't take the next one's trailer. */
uint64_t search_trailer(span s, uint64_t code)
{
    uint64_t reach = code + MAX_CODE_LENGTH + MAX_TABLES_SIZE;
    size_t limit = reach < s.size ? (size_t)reach : s.size;
    for (size_t at = (size_t)code; (at = next_signature(s, at, limit)) < limit; at++) {
        if (!HAS_TEXT(s, at, SHDR_MAGIC))
            continue;
        uint64_t trailer = (uint64_t)at - 3;
        bool is_own = at >= code + 3 && is_trailer(s, trailer) && (trailer - code) % 4 == 0 &&
                      trailer - code <= code_length(s, trailer) + (uint64_t)MAX_TABLES_SIZE;
        return is_own ? trailer : NOWHERE;
    }
    return NOWHERE;
}

/* ---- From the trailer back to the code's start ---- */

/* The nearest `word` before `from`, no lower than `lowest` and after any other trailer. */
static uint64_t word_before(span s, uint64_t from, uint64_t lowest, uint32_t word)
{
    for (uint64_t at = from; at >= lowest + 4 && !is_trailer(s, at - 4); at -= 4)
        if (u32_at(s, at - 4) == word)
            return at - 4;
    return NOWHERE;
}

static uint64_t tables_before(uint64_t at)
{
    return at > MAX_TABLES_SIZE ? at - MAX_TABLES_SIZE : 0;
}

static bool ends_program(span s, uint64_t end)
{
    uint64_t lowest = tables_before(end);
    while (end > lowest && (u32_at(s, end - 4) == S_CODE_END || u32_at(s, end - 4) == S_NOP))
        end -= 4;
    return u32_at(s, end - 4) == S_ENDPGM;
}

/* Where the code ends by the trailer's account of the tables. */
static uint64_t tables_start(span s, uint64_t trailer)
{
    uint64_t start = trailer - slots_distance(s, trailer);
    if (u8_at(s, trailer + TRAILER_FLAGS) & HAS_EXTENDED_USAGE)
        start -= 4 + (uint64_t)u32_at(s, start - 4);
    /* Text taken for a length could point at any program of a large file. */
    return trailer - start <= MAX_TABLES_SIZE ? start : trailer;
}

static uint64_t code_end(span s, uint64_t trailer)
{
    uint64_t tables = tables_start(s, trailer);
    uint32_t length = code_length(s, trailer);
    bool has_tables = tables < trailer && tables >= length;
    if (ends_program(s, trailer))
        return trailer;
    if (has_tables && ends_program(s, tables))
        return tables;
    /* Zeros may align the trailer, or what follows the code. */
    uint64_t declared = has_tables ? tables : trailer, end = declared;
    while (end > length && end > tables_before(declared) && u32_at(s, end - 4) == 0)
        end -= 4;
    if (ends_program(s, end))
        return end;
    /* Sony's code has a prologue, even where its literal misses the trailer. */
    uint64_t last = word_before(s, trailer, tables_before(trailer), S_ENDPGM);
    if (last != NOWHERE && u32_at(s, last + 4 - length) == PS4_PROLOGUE)
        return last + 4;
    return declared;
}

static uint64_t prologue_start(span s, uint64_t trailer)
{
    uint64_t latest = trailer - code_length(s, trailer);
    if (latest > trailer)
        return NOWHERE;
    for (uint64_t at = latest + 4; at != NOWHERE;) {
        at = word_before(s, at, tables_before(latest), PS4_PROLOGUE);
        if (at != NOWHERE && prologue_trailer(s, at) == trailer)
            return at;
    }
    return NOWHERE;
}

bool find_ps4_code(span s, uint64_t trailer, gcnspv_container *c)
{
    uint32_t length = code_length(s, trailer);
    uint8_t version = u8_at(s, trailer + TRAILER_VERSION);
    bool looks_right = version >= 1 && version <= NEWEST_VERSION;
    /* What ends a program is no coincidence, whatever the trailer's fields say. */
    bool follows_code = ends_program(s, trailer) || ends_program(s, tables_start(s, trailer));
    bool has_length = length && length % 4 == 0;
    if (!follows_code && !(looks_right && has_length && trailer_type(s, trailer) < TYPE_COUNT))
        return false;
    uint64_t code = prologue_start(s, trailer);
    read_ps4_code(s, code == NOWHERE ? code_end(s, trailer) - length : code, trailer, c);
    return true;
}
