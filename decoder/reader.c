#include "decoder/reader.h"

/* Kept apart from gcn_decode, so that compilers copy it. Seeing its zeros, GCC clears the struct
 * with a string instruction, which is slow to start. */
const gcn_inst gcn_blank_inst = {
    .size = 4,
    .dst = GCN_NONE,
    .sdst = GCN_NONE,
    .src = {GCN_NONE, GCN_NONE, GCN_NONE, GCN_NONE},
    .sdwa = {.src_sel = {GCN_SEL_DWORD, GCN_SEL_DWORD}, .dst_sel = GCN_SEL_DWORD},
    .memory = {.address = GCN_NONE,
               .data = GCN_NONE,
               .data1 = GCN_NONE,
               .base = GCN_NONE,
               .soffset = GCN_NONE},
    .image = {.sampler = GCN_NONE},
};

#define FITS(code, dwords) \
    ((code) % ((dwords) < 4 ? (dwords) : 4) == 0 && (code) + (dwords) <= GCN_FLAT_SCRATCH_LO)
#define SGPR_SIZES(code) \
    (1 | FITS(code, 2) * 2 | FITS(code, 4) * 4 | FITS(code, 8) * 8 | FITS(code, 16) * 16)
#define IS_CONSTANT(code)                                   \
    (((code) >= GCN_INT_0 && (code) <= GCN_INT_MINUS_16) || \
     ((code) >= GCN_FLOAT_HALF && (code) < GCN_FLOAT_INV_2PI))
#define SIZES(code)                                                       \
    ((code) < GCN_FLAT_SCRATCH_LO ? SGPR_SIZES(code)                      \
     : IS_CONSTANT(code) || (code) == GCN_VCC_LO || (code) == GCN_EXEC_LO \
         ? 3                                                              \
         : (code) == GCN_VCC_HI || (code) == GCN_M0)
#define SIZES_4(code) SIZES(code), SIZES((code) + 1), SIZES((code) + 2), SIZES((code) + 3)
#define SIZES_16(code) SIZES_4(code), SIZES_4((code) + 4), SIZES_4((code) + 8), SIZES_4((code) + 12)
#define SIZES_64(code) \
    SIZES_16(code), SIZES_16((code) + 16), SIZES_16((code) + 32), SIZES_16((code) + 48)

const uint8_t gcn_usual_sizes[256] = {SIZES_64(0), SIZES_64(64), SIZES_64(128), SIZES_64(192)};

/* Pairs are aligned to two registers, and anything longer to four. */
static bool fits(uint32_t number, unsigned dwords, uint32_t count)
{
    return (number & (dwords - 1) & 3) == 0 && number + dwords <= count;
}

static bool is_constant(const gcn_reader *r, uint32_t code)
{
    if (code == GCN_FLOAT_INV_2PI)
        return !is_base_gfx7(r);
    if (code >= GCN_SHARED_BASE && code < GCN_FLOAT_INV_2PI)
        return !is_gfx7(r) || code >= GCN_FLOAT_HALF;
    return code <= GCN_INT_MINUS_16 || (code >= GCN_VCCZ && code <= GCN_SCC);
}

static bool is_scalar(const gcn_reader *r, uint32_t code, unsigned dwords)
{
    enum { GFX7_SGPR_COUNT = 104, GFX7_TTMP0 = 112, GFX7_TTMP_COUNT = 12 };
    bool gfx7 = is_gfx7(r);
    uint32_t sgpr_count = gfx7 ? GFX7_SGPR_COUNT : GCN_SGPR_COUNT;
    uint32_t ttmp0 = gfx7 ? GFX7_TTMP0 : GCN_TTMP0;

    if (code >= GCN_SCALAR_COUNT)
        return is_constant(r, code);
    /* gfx10's VCC follows the SGPRs, and Mesa's compiler lets a range run on into it. */
    if (code < sgpr_count)
        return fits(code, dwords, gfx7 ? sgpr_count : GCN_VCC_HI + 1);
    if (code >= ttmp0 && code < GCN_M0)
        return fits(code - ttmp0, dwords, gfx7 ? GFX7_TTMP_COUNT : GCN_TTMP_COUNT);
    if (code == GCN_NULL)
        return !gfx7;
    if (code == GCN_M0)
        return dwords == 1;
    return fits(code & 1, dwords, 2); /* the named pairs */
}

gcn_operand gcn_read_scalar(gcn_reader *r, uint32_t code, unsigned dwords)
{
    require(r, is_scalar(r, code, dwords));
    /* gfx7 has TBA and TMA before its twelve trap temporaries; we keep them after. */
    if (is_gfx7(r) && code >= GCN_TTMP0 && code < GCN_M0)
        code = GCN_TTMP0 + (code - GCN_TTMP0 + 12) % GCN_TTMP_COUNT;
    return (gcn_operand)code;
}
