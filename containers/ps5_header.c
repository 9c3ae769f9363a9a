/* A PS5 shader's header: its registers, semantics and user data. */
#include "containers/container.h"

enum {
    HEADER_USER_DATA = 0x08,
    HEADER_CONTEXT_REGISTERS = 0x18,
    HEADER_SHADER_REGISTERS = 0x20,
    HEADER_SPECIALS = 0x28,
    HEADER_INPUTS = 0x30,
    HEADER_OUTPUTS = 0x38,
    HEADER_SIZE = 0x40,
    HEADER_BLOCK_SIZE = 0x44,
    HEADER_INPUT_COUNT = 0x50,
    HEADER_SCRATCH = 0x54,
    HEADER_OUTPUT_COUNT = 0x56,
    HEADER_SPECIALS_SIZE = 0x58,
    HEADER_STAGE = 0x5a,
    HEADER_CONTEXT_COUNT = 0x5b,
    HEADER_SHADER_COUNT = 0x5c
};
enum { SPECIAL_DISPATCH_MODIFIER = 0x10 };
enum { LAYOUT_TABLES = 0x08, LAYOUT_SRT_SIZE = 0x2a, LAYOUT_COUNTS = 0x2c, LAYOUT_SIZE = 0x36 };
enum { SHADER_BANK = 0x2c00, CONTEXT_BANK = 0xa000, USER_CONFIG_BANK = 0xc000 };
enum { WAVE32 = 1 << 15 }; /* of SPI_PS_IN_CONTROL, and of the dispatch modifier */
enum { STAGE_FUNCTION = 8, MAX_HEADER_SIZE = 1 << 20 };

static const struct {
    gcnspv_stage stage;
    gcnspv_role role;
} stages[STAGE_FUNCTION] = {
    {GCNSPV_STAGE_COMPUTE, GCNSPV_ROLE_COMPUTE},   {GCNSPV_STAGE_PIXEL, GCNSPV_ROLE_PIXEL},
    {GCNSPV_STAGE_PRIMITIVE, GCNSPV_ROLE_VERTEX},  {GCNSPV_STAGE_HULL, GCNSPV_ROLE_HULL},
    {GCNSPV_STAGE_EXPORT, GCNSPV_ROLE_VERTEX},     {GCNSPV_STAGE_LOCAL, GCNSPV_ROLE_VERTEX},
    {GCNSPV_STAGE_GEOMETRY, GCNSPV_ROLE_GEOMETRY}, {GCNSPV_STAGE_HULL, GCNSPV_ROLE_HULL},
};

typedef struct header {
    span bytes;
    uint64_t address; /* 0 while the pointers are relative */
    gcnspv_container *c;
} header;

/* The table that the pointer at `at` leads to. An empty one may have any pointer. */
static bool follow(const header *h, uint64_t at, uint64_t size, const char *name, span *table)
{
    uint64_t pointer = u64_at(h->bytes, at);
    uint64_t start = h->address ? pointer - h->address : pointer + at;
    *table = (span){h->bytes.bytes, 0};
    if (size && (!pointer || !span_holds(h->bytes, start, size)))
        return DAMAGED(h->c, "the pointer to the %s leads out of the PS5 header", name);
    if (size)
        *table = (span){h->bytes.bytes + start, (size_t)size};
    return true;
}

static bool read_register(const header *h, span table, size_t at, uint32_t bank)
{
    return container_set_register(h->c, bank + u16_at(table, at), u32_at(table, at + 4));
}

/* One register is there twice: with the stage and the footer's offset, then with its hash. */
static void read_hash(span table, gcnspv_container *c)
{
    uint32_t footer = (uint32_t)c->block_size - PS5_FOOTER_SIZE;
    for (size_t at = 8; at < table.size; at += 8)
        if (u32_at(table, at) == u32_at(table, at - 8) &&
            (u32_at(table, at - 4) & 0xffffff) == footer)
            c->hash = u32_at(table, at + 4);
}

static bool read_registers(const header *h)
{
    span shader, context;
    bool read =
        follow(h, HEADER_SHADER_REGISTERS, 8 * (uint64_t)u8_at(h->bytes, HEADER_SHADER_COUNT),
               "shader registers", &shader);
    read_hash(shader, h->c);
    for (size_t at = 0; read && at < shader.size; at += 8)
        read = read_register(h, shader, at, SHADER_BANK);
    read = read &&
           follow(h, HEADER_CONTEXT_REGISTERS, 8 * (uint64_t)u8_at(h->bytes, HEADER_CONTEXT_COUNT),
                  "context registers", &context);
    for (size_t at = 0; read && at < context.size; at += 8)
        read = read_register(h, context, at, CONTEXT_BANK);
    return read;
}

static void choose_wave_size_and_role(gcnspv_container *c, uint32_t dispatch_modifier)
{
    uint32_t enabled = container_register(c, GCNSPV_REG_VGT_SHADER_STAGES_EN), is_wave32;
    switch (c->stage) {
    case GCNSPV_STAGE_COMPUTE: is_wave32 = dispatch_modifier & WAVE32; break;
    case GCNSPV_STAGE_PIXEL:
        is_wave32 = container_register(c, REG_SPI_PS_IN_CONTROL) & WAVE32;
        break;
    case GCNSPV_STAGE_LOCAL:
    case GCNSPV_STAGE_HULL: is_wave32 = enabled & STAGES_HS_WAVE32; break;
    default:
        is_wave32 = enabled & STAGES_GS_WAVE32;
        if (c->stage == GCNSPV_STAGE_PRIMITIVE && enabled & STAGES_GS)
            c->role = GCNSPV_ROLE_GEOMETRY;
        else if (c->role == GCNSPV_ROLE_VERTEX && (enabled & STAGES_ES_MASK) == STAGES_ES_IS_DOMAIN)
            c->role = GCNSPV_ROLE_DOMAIN;
    }
    c->wave_size = is_wave32 ? 32 : 64;
}

static bool read_specials(const header *h)
{
    /* GE_CNTL, VGT_SHADER_STAGES_EN, VGT_GS_OUT_PRIM_TYPE and GE_USER_VGPR_EN */
    static const struct {
        uint32_t at, bank;
    } entries[] = {{0x00, USER_CONFIG_BANK},
                   {0x08, CONTEXT_BANK},
                   {0x20, CONTEXT_BANK},
                   {0x28, USER_CONFIG_BANK}};
    span block;
    uint32_t size = u64_at(h->bytes, HEADER_SPECIALS) ? u16_at(h->bytes, HEADER_SPECIALS_SIZE) : 0;
    if (!follow(h, HEADER_SPECIALS, size, "special block", &block))
        return false;
    for (size_t i = 0; i < sizeof entries / sizeof *entries; i++)
        if (u32_at(block, entries[i].at) &&
            !read_register(h, block, entries[i].at, entries[i].bank))
            return false;
    choose_wave_size_and_role(h->c, u32_at(block, SPECIAL_DISPATCH_MODIFIER));
    return true;
}

static gcnspv_semantic semantic_of(uint32_t bits)
{
    return (gcnspv_semantic){
        .number = (uint8_t)bits,
        .index = (uint8_t)(bits >> 8),
        .components = bits >> 16 & 15,
        .flags = (uint8_t)((bits >> 22 & 7) | (bits >> 20 & 3) * GCNSPV_SEMANTIC_HALF_LOW),
        .defaults = {bits >> 28 & 3, (uint8_t)(bits >> 30)}};
}

static bool read_semantics(const header *h)
{
    span inputs, outputs;
    bool read = follow(h, HEADER_INPUTS, 4 * (uint64_t)u32_at(h->bytes, HEADER_INPUT_COUNT),
                       "input semantics", &inputs) &&
                follow(h, HEADER_OUTPUTS, 4 * (uint64_t)u16_at(h->bytes, HEADER_OUTPUT_COUNT),
                       "output semantics", &outputs);
    for (size_t at = 0; read && at < inputs.size; at += 4)
        read = container_add_input(h->c, semantic_of(u32_at(inputs, at)));
    for (size_t at = 0; read && at < outputs.size; at += 4)
        read = container_add_output(h->c, semantic_of(u32_at(outputs, at)));
    return read;
}

static bool read_direct_resources(const header *h, span table, uint16_t srt_words)
{
    static const struct {
        uint16_t usage, words;
    } direct[] = {
        {GCNSPV_USAGE_GDS_COUNTER_RANGE, 1},
        {GCNSPV_USAGE_SRT, 0},
        {GCNSPV_USAGE_FETCH_SHADER, 2},
        {GCNSPV_USAGE_STREAM_OUT_TABLE, 2},
        {GCNSPV_USAGE_INTERNAL_GLOBAL_TABLE, 2},
        {GCNSPV_USAGE_EXTENDED_USER_DATA, 2},
        {GCNSPV_USAGE_GS_FLAGS, 0},
        {GCNSPV_USAGE_GDS_MEMORY_RANGE, 1},
        {GCNSPV_USAGE_VERTEX_BUFFER_TABLE, 2},
        {GCNSPV_USAGE_STEREO_OFFSET, 0},
        {GCNSPV_USAGE_VERTEX_ATTRIBUTE_TABLE, 2},
    };
    for (size_t i = 0; i < sizeof direct / sizeof *direct && 2 * i < table.size; i++) {
        gcnspv_usage_slot slot = {direct[i].usage, 0, u16_at(table, 2 * i), direct[i].words};
        if (slot.usage == GCNSPV_USAGE_SRT)
            slot.word_count = srt_words;
        if (slot.first_word != UINT16_MAX && !container_add_slot(h->c, slot))
            return false;
    }
    return true;
}

static bool read_descriptors(const header *h, span table, uint16_t usage)
{
    enum { WORD_MASK = 0x7fff, IS_SMALL = 0x8000 };
    bool may_be_image = usage == GCNSPV_USAGE_RESOURCE || usage == GCNSPV_USAGE_WRITABLE_RESOURCE;
    for (size_t at = 0; at < table.size; at += 2) {
        uint16_t entry = u16_at(table, at);
        gcnspv_usage_slot slot = {usage, (uint16_t)(at / 2), entry & WORD_MASK,
                                  may_be_image && !(entry & IS_SMALL) ? 8 : 4};
        if (slot.first_word != WORD_MASK && !container_add_slot(h->c, slot))
            return false;
    }
    return true;
}

static bool read_user_data(const header *h)
{
    static const uint16_t usages[] = {GCNSPV_USAGE_RESOURCE, GCNSPV_USAGE_WRITABLE_RESOURCE,
                                      GCNSPV_USAGE_SAMPLER, GCNSPV_USAGE_CONSTANT_BUFFER};
    span layout, table;
    if (!u64_at(h->bytes, HEADER_USER_DATA))
        return true;
    if (!follow(h, HEADER_USER_DATA, LAYOUT_SIZE, "user data layout", &layout))
        return false;
    size_t start = (size_t)(layout.bytes - h->bytes.bytes);
    bool read =
        follow(h, start, 2 * (uint64_t)u16_at(layout, LAYOUT_COUNTS), "direct resources", &table) &&
        read_direct_resources(h, table, u16_at(layout, LAYOUT_SRT_SIZE));
    for (size_t i = 0; read && i < sizeof usages / sizeof *usages; i++)
        read = follow(h, start + LAYOUT_TABLES + 8 * i,
                      2 * (uint64_t)u16_at(layout, LAYOUT_COUNTS + 2 + 2 * i), "descriptor table",
                      &table) &&
               read_descriptors(h, table, usages[i]);
    return read;
}

bool read_ps5_header(span s, uint64_t at, uint64_t address, gcnspv_container *c)
{
    uint32_t size = u32_at(s, at + HEADER_SIZE);
    uint8_t stage = u8_at(s, at + HEADER_STAGE);
    if (!HAS_TEXT(s, at, PS5_HEADER_MAGIC))
        return DAMAGED(c, "the PS5 header doesn't start with \"1234\" and version 0x18");
    if (!span_holds(s, at, PS5_HEADER_SIZE))
        return DAMAGED(c, "truncated: the PS5 header ends inside its fixed fields");
    c->block_size = u32_at(s, at + HEADER_BLOCK_SIZE);
    if (stage < STAGE_FUNCTION) {
        c->stage = stages[stage].stage;
        c->role = stages[stage].role;
    }
    if (size < PS5_HEADER_SIZE)
        return DAMAGED(c, "the PS5 header's size is %u, less than its fixed fields", size);
    if (!span_holds(s, at, size))
        return DAMAGED(c, "truncated: the PS5 header has %u bytes, and %zu are left", size,
                       (size_t)(s.size - at));
    if (!c->size)
        c->size = size;
    if (stage > STAGE_FUNCTION)
        return DAMAGED(c, "the PS5 header names stage %u, and there are only 0 to 8", stage);
    if (c->block_size <= PS5_FOOTER_SIZE)
        return DAMAGED(c, "the PS5 header gives a code block of only %zu bytes", c->block_size);

    header h = {{s.bytes + at, size}, address, c};
    if (!read_registers(&h))
        return false;
    if (stage == STAGE_FUNCTION)
        return container_fail(c, GCNSPV_ERROR_UNSUPPORTED,
                              "the function stage, which other shaders call, is not supported");
    return read_specials(&h) && container_set_scratch(c, u16_at(h.bytes, HEADER_SCRATCH)) &&
           read_semantics(&h) && read_user_data(&h);
}

bool find_ps5_header(span s, uint64_t at, gcnspv_container *c)
{
    uint32_t size = u32_at(s, at + HEADER_SIZE);
    bool looks_right = size >= PS5_HEADER_SIZE && size <= MAX_HEADER_SIZE &&
                       u32_at(s, at + HEADER_BLOCK_SIZE) <= PS5_MAX_BLOCK_SIZE;
    if (!looks_right)
        return false;
    container_begin(c, GCNSPV_CONTAINER_PS5_HEADER, at);
    read_ps5_header(s, at, 0, c);
    return true;
}
