/* The Shdr header and its stage block: the registers and the semantics of a PS4 shader. */
#include "containers/container.h"
#include "containers/ps4_fields.h"

#include <gcnspv/geometry.h>

enum {
    BLOCK_SIZE_AND_SLOTS = 0x00,
    BLOCK_CONSTANTS = 0x04,
    BLOCK_SCRATCH = 0x06,
    BLOCK_PGM_LO = 0x08,
    BLOCK_PGM_HI = 0x0c,
    BLOCK_REGISTERS = 0x10
};
enum { VERTEX_COUNTS = 0x24, VERTEX_SLOTS = 0x28, PIXEL_COUNT = 0x38, PIXEL_SLOTS = 0x3c };
enum { MAX_BLOCK_REGISTERS = 10 };

typedef struct stage_layout {
    gcnspv_stage stage;
    gcnspv_role role;
    uint16_t registers[MAX_BLOCK_REGISTERS + 1]; /* in the block's order, then 0 */
} stage_layout;

static const stage_layout layouts[] = {
    [1] = {GCNSPV_STAGE_VERTEX,
           GCNSPV_ROLE_VERTEX,
           {GCNSPV_REG_SPI_SHADER_PGM_RSRC1_VS, GCNSPV_REG_SPI_SHADER_PGM_RSRC2_VS,
            0xa1b1 /* SPI_VS_OUT_CONFIG */, GCNSPV_REG_SPI_SHADER_POS_FORMAT,
            GCNSPV_REG_PA_CL_VS_OUT_CNTL}},
    [2] = {GCNSPV_STAGE_PIXEL,
           GCNSPV_ROLE_PIXEL,
           {GCNSPV_REG_SPI_SHADER_PGM_RSRC1_PS, GCNSPV_REG_SPI_SHADER_PGM_RSRC2_PS,
            GCNSPV_REG_SPI_SHADER_Z_FORMAT, GCNSPV_REG_SPI_SHADER_COL_FORMAT,
            GCNSPV_REG_SPI_PS_INPUT_ENA, GCNSPV_REG_SPI_PS_INPUT_ADDR, REG_SPI_PS_IN_CONTROL,
            GCNSPV_REG_SPI_BARYC_CNTL, GCNSPV_REG_DB_SHADER_CONTROL, GCNSPV_REG_CB_SHADER_MASK}},
    [3] = {GCNSPV_STAGE_GEOMETRY,
           GCNSPV_ROLE_GEOMETRY,
           {GCNSPV_REG_SPI_SHADER_PGM_RSRC1_GS, GCNSPV_REG_SPI_SHADER_PGM_RSRC2_GS,
            0xa2e5 /* VGT_STRMOUT_CONFIG */, GCNSPV_REG_VGT_GS_OUT_PRIM_TYPE,
            GCNSPV_REG_VGT_GS_INSTANCE_CNT}},
    [4] = {GCNSPV_STAGE_COMPUTE,
           GCNSPV_ROLE_COMPUTE,
           {GCNSPV_REG_COMPUTE_PGM_RSRC1, GCNSPV_REG_COMPUTE_PGM_RSRC2,
            GCNSPV_REG_COMPUTE_NUM_THREAD_X, GCNSPV_REG_COMPUTE_NUM_THREAD_Y,
            GCNSPV_REG_COMPUTE_NUM_THREAD_Z}},
    [5] = {GCNSPV_STAGE_EXPORT,
           GCNSPV_ROLE_VERTEX,
           {GCNSPV_REG_SPI_SHADER_PGM_RSRC1_ES, GCNSPV_REG_SPI_SHADER_PGM_RSRC2_ES}},
    [6] = {GCNSPV_STAGE_LOCAL,
           GCNSPV_ROLE_VERTEX,
           {GCNSPV_REG_SPI_SHADER_PGM_RSRC1_LS, GCNSPV_REG_SPI_SHADER_PGM_RSRC2_LS}},
    [7] = {GCNSPV_STAGE_HULL,
           GCNSPV_ROLE_HULL,
           {GCNSPV_REG_SPI_SHADER_PGM_RSRC1_HS, GCNSPV_REG_SPI_SHADER_PGM_RSRC2_HS,
            GCNSPV_REG_VGT_TF_PARAM, GCNSPV_REG_VGT_HOS_MAX_TESS_LEVEL,
            0xa287 /* VGT_HOS_MIN_TESS_LEVEL */}},
};

typedef struct shdr {
    span file;
    span block;
    uint64_t at;
    uint64_t wrapper;
    uint32_t slot_count;
    gcnspv_container *c;
} shdr;

static bool block_holds(const shdr *h, size_t size, const char *what)
{
    return size <= h->block.size ||
           DAMAGED(h->c, "the Shdr's stage block has %zu bytes, but its %s need %zu", h->block.size,
                   what, size);
}

static bool read_registers(const shdr *h, const stage_layout *layout)
{
    for (size_t i = 0; layout->registers[i]; i++) {
        size_t at = BLOCK_REGISTERS + 4 * i;
        if (!block_holds(h, at + 4, "registers") ||
            !container_set_register(h->c, layout->registers[i], u32_at(h->block, at)))
            return false;
    }
    return container_set_scratch(h->c, u16_at(h->block, BLOCK_SCRATCH));
}

static uint8_t half_flags(unsigned bits)
{
    return (uint8_t)((bits & 3) * GCNSPV_SEMANTIC_HALF_LOW);
}

static bool read_vertex_tables(const shdr *h)
{
    uint32_t inputs = u8_at(h->block, VERTEX_COUNTS), outputs = u8_at(h->block, VERTEX_COUNTS + 1);
    size_t at = VERTEX_SLOTS + 4 * h->slot_count;
    bool read = block_holds(h, at + 4 * inputs + 2 * outputs, "usage slots and semantics") &&
                read_ps4_slots(h->block, VERTEX_SLOTS, h->slot_count, h->c);
    for (uint32_t i = 0; read && i < inputs; i++, at += 4)
        read = container_add_input(h->c, (gcnspv_semantic){.number = u8_at(h->block, at),
                                                           .index = u8_at(h->block, at + 1),
                                                           .components = u8_at(h->block, at + 2)});
    for (uint32_t i = 0; read && i < outputs; i++, at += 2) {
        uint8_t place = u8_at(h->block, at + 1);
        read = container_add_output(h->c, (gcnspv_semantic){.number = u8_at(h->block, at),
                                                            .index = place & 0x1f,
                                                            .flags = half_flags(place >> 6)});
    }
    return read;
}

static gcnspv_semantic pixel_input(uint16_t bits)
{
    gcnspv_semantic input = {
        .number = (uint8_t)bits, .flags = (uint8_t)(bits >> 10 & 7), .defaults = {bits >> 8 & 3}};
    /* The Pro's half floats have a second default where the flag for custom interpolation is. */
    if (bits >> 14) {
        input.flags = (uint8_t)((input.flags & ~GCNSPV_SEMANTIC_CUSTOM) | half_flags(bits >> 14));
        input.defaults[1] = bits >> 12 & 3;
    }
    return input;
}

static bool read_pixel_tables(const shdr *h)
{
    uint32_t inputs = u8_at(h->block, PIXEL_COUNT);
    size_t at = PIXEL_SLOTS + 4 * h->slot_count;
    bool read = block_holds(h, at + 2 * inputs, "usage slots and semantics") &&
                read_ps4_slots(h->block, PIXEL_SLOTS, h->slot_count, h->c);
    for (uint32_t i = 0; read && i < inputs; i++, at += 2)
        read = container_add_input(h->c, pixel_input(u16_at(h->block, at)));
    return read;
}

static bool take_group_size_from_wrapper(const shdr *h)
{
    for (uint32_t axis = 0; axis < 3 && h->wrapper != NOWHERE; axis++) {
        uint32_t offset = GCNSPV_REG_COMPUTE_NUM_THREAD_X + axis;
        uint32_t size = u16_at(h->file, h->wrapper + SB_GROUP_SIZE + 2 * axis);
        if (!container_register(h->c, offset) && !container_set_register(h->c, offset, size))
            return false;
    }
    return true;
}

/* In memory PGM_LO and PGM_HI hold the code's address, and the code still follows the block. */
static uint64_t locate_code(const shdr *h)
{
    uint32_t offset = u32_at(h->block, BLOCK_PGM_LO);
    bool is_file = u32_at(h->block, BLOCK_PGM_HI) == UINT32_MAX && offset;
    return h->at + SHDR_SIZE + (is_file ? offset : h->block.size);
}

static uint32_t size_with_trailer(const shdr *h)
{
    return u32_at(h->block, BLOCK_SIZE_AND_SLOTS) & 0x7fffff;
}

/* The sizes of a truncated shader may lead to the trailer of the one after it. */
static bool is_own_trailer(const shdr *h, uint64_t trailer)
{
    if (trailer < h->at || !is_trailer(h->file, trailer))
        return false;
    size_t at = (size_t)h->at + 1;
    while ((at = next_signature(h->file, at, (size_t)trailer)) < trailer)
        if (may_be_shdr(h->file, at++))
            return false;
    return true;
}

static uint64_t locate_trailer(const shdr *h, uint64_t code)
{
    const uint64_t places[] = {
        prologue_trailer(h->file, code),
        code + size_with_trailer(h) - TRAILER_SIZE,
        h->wrapper == NOWHERE ? NOWHERE
                              : h->at + u32_at(h->file, h->wrapper + SB_INNER_SIZE) - TRAILER_SIZE,
    };
    for (size_t i = 0; i < sizeof places / sizeof *places; i++)
        if (is_own_trailer(h, places[i]))
            return places[i];
    uint64_t found = search_trailer(h->file, code);
    return is_own_trailer(h, found) ? found : NOWHERE;
}

static gcnspv_role role_of(const shdr *h, const stage_layout *layout, uint64_t trailer)
{
    if (layout->stage != GCNSPV_STAGE_VERTEX && layout->stage != GCNSPV_STAGE_EXPORT)
        return layout->role;
    if (h->wrapper != NOWHERE &&
        u8_at(h->file, h->wrapper + SB_SOURCE_STAGE) == SOURCE_STAGE_DOMAIN)
        return GCNSPV_ROLE_DOMAIN;
    /* psbc's trailers name no stage, which reads as a pixel shader's. */
    gcnspv_role role = trailer_role(h->file, trailer);
    return role == GCNSPV_ROLE_DOMAIN || role == GCNSPV_ROLE_GEOMETRY ? role : layout->role;
}

static bool read_tables(const shdr *h, uint64_t code, uint64_t trailer)
{
    switch (h->c->stage) {
    case GCNSPV_STAGE_VERTEX: return read_vertex_tables(h);
    case GCNSPV_STAGE_PIXEL: return read_pixel_tables(h);
    case GCNSPV_STAGE_COMPUTE:
        return take_group_size_from_wrapper(h) && read_trailer_slots(h->file, code, trailer, h->c);
    default: return read_trailer_slots(h->file, code, trailer, h->c);
    }
}

static bool add_constants(const shdr *h, uint64_t code)
{
    gcnspv_container *c = h->c;
    size_t size = 16 * (size_t)u16_at(h->block, BLOCK_CONSTANTS);
    if (!size)
        return true;
    if (!span_holds(h->file, code + c->block_size, size))
        return DAMAGED(c, "truncated: the file ends inside the %zu bytes of embedded constants",
                       size);
    c->size += size;
    c->code_size = c->block_size += size;
    return true;
}

static void report_no_trailer(const shdr *h, uint64_t code)
{
    uint32_t size = size_with_trailer(h);
    if (code > h->file.size)
        DAMAGED(h->c, "PGM_LO puts the code past the end of the file");
    else if (!span_holds(h->file, code, size))
        DAMAGED(h->c, "truncated: the code and its OrbShdr trailer have %u bytes, and %zu are left",
                size, (size_t)(h->file.size - code));
    else
        DAMAGED(h->c, "the code has no OrbShdr trailer");
}

uint64_t read_shdr(span s, uint64_t at, uint64_t wrapper, gcnspv_container *c)
{
    uint8_t stage = u8_at(s, at + SHDR_STAGE);
    size_t block_size = 4 * (size_t)u8_at(s, at + SHDR_BLOCK_WORDS);
    const stage_layout *layout = &layouts[stage < sizeof layouts / sizeof *layouts ? stage : 0];
    c->stage = layout->stage;
    c->role = layout->role;
    if (u8_at(s, at + SHDR_TARGET) == TARGET_PRO)
        c->isa = GCNSPV_ISA_GFX7_PRO;
    if (!span_holds(s, at, SHDR_SIZE + block_size)) {
        DAMAGED(c, "truncated: the file ends inside the Shdr header");
        return NOWHERE;
    }
    shdr h = {s, {s.bytes + at + SHDR_SIZE, block_size}, at, wrapper, 0, c};
    h.slot_count = u32_at(h.block, BLOCK_SIZE_AND_SLOTS) >> 24;

    uint64_t code = locate_code(&h), trailer = locate_trailer(&h, code);
    if (!layout->stage)
        DAMAGED(c, "the Shdr header names stage %u, and there are only 1 to 7", stage);
    else if (code < at + SHDR_SIZE + block_size)
        DAMAGED(c, "PGM_LO puts the code inside the Shdr's stage block");
    else if (trailer == NOWHERE || code > s.size)
        report_no_trailer(&h, code);
    else if (read_trailer(s, code, trailer, c) && read_registers(&h, layout) &&
             set_ps4_role(c, role_of(&h, layout, trailer)) && read_tables(&h, code, trailer))
        add_constants(&h, code);
    return trailer;
}
