/* Picks an instruction's encoding, and checks scalar operands. Bits that an opcode doesn't use are
 * ignored, as the hardware ignores them. */
#include "decoder/reader.h"

const char *gcn_status_text(gcn_status status)
{
    switch (status) {
    case GCN_OK: return "ok";
    case GCN_UNKNOWN_OPCODE: return "unknown opcode";
    case GCN_TRUNCATED: return "the code ends inside the instruction";
    default: return "invalid operand";
    }
}

/* Pairs are aligned to two registers, and anything longer to four. */
static bool fits(uint32_t number, unsigned dwords, uint32_t count)
{
    return (number & (dwords - 1) & 3) == 0 && number + dwords <= count;
}

static bool is_constant(uint32_t code, bool gfx7)
{
    if (code >= GCN_SHARED_BASE && code <= GCN_FLOAT_INV_2PI)
        return !gfx7 || (code >= GCN_FLOAT_HALF && code < GCN_FLOAT_INV_2PI);
    return code <= GCN_INT_MINUS_16 || (code >= GCN_VCCZ && code <= GCN_SCC);
}

static bool is_scalar(uint32_t code, unsigned dwords, bool gfx7)
{
    enum { GFX7_SGPR_COUNT = 104, GFX7_TTMP0 = 112, GFX7_TTMP_COUNT = 12 };
    uint32_t sgpr_count = gfx7 ? GFX7_SGPR_COUNT : GCN_SGPR_COUNT;
    uint32_t ttmp0 = gfx7 ? GFX7_TTMP0 : GCN_TTMP0;

    if (code >= GCN_SCALAR_COUNT)
        return is_constant(code, gfx7);
    if (code < sgpr_count)
        return fits(code, dwords, sgpr_count);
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
    require(r, is_scalar(code, dwords, is_gfx7(r)));
    /* gfx7 has TBA and TMA before its twelve trap temporaries; we keep them after. */
    if (is_gfx7(r) && code >= GCN_TTMP0 && code < GCN_M0)
        code = GCN_TTMP0 + (code - GCN_TTMP0 + 12) % GCN_TTMP_COUNT;
    return (gcn_operand)code;
}

typedef void (*read_fn)(gcn_reader *r, uint32_t word);

/* By the first word's top six bits, for words that start with 11. */
#define PREFIX(bits) [(bits)-0x30]
#define SHARED_ENCODINGS                                                                        \
    PREFIX(0x32) = gcn_read_vintrp, PREFIX(0x36) = gcn_read_ds, PREFIX(0x37) = gcn_read_flat,   \
    PREFIX(0x38) = gcn_read_mubuf, PREFIX(0x3a) = gcn_read_mtbuf, PREFIX(0x3c) = gcn_read_mimg, \
    PREFIX(0x3e) = gcn_read_exp

static const read_fn gfx7_readers[16] = {SHARED_ENCODINGS, PREFIX(0x30) = gcn_read_smrd,
                                         PREFIX(0x31) = gcn_read_smrd,
                                         PREFIX(0x34) = gcn_read_vop3};
static const read_fn gfx10_readers[16] = {SHARED_ENCODINGS, PREFIX(0x33) = gcn_read_vop3p,
                                          PREFIX(0x35) = gcn_read_vop3,
                                          PREFIX(0x3d) = gcn_read_smem};

static const gcn_inst blank = {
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

gcn_status gcn_decode(gcn_target target, const void *code, size_t word_count, size_t index,
                      gcn_inst *out)
{
    *out = blank;
    out->offset = (uint32_t)(4 * index);
    if (index >= word_count)
        return GCN_TRUNCATED;

    gcn_reader r = {.inst = out,
                    .map = gcn_opcode_map[target.isa - 1],
                    .bytes = (const uint8_t *)code + 4 * index,
                    .words_left = word_count - index,
                    .wave_size = target.wave_size,
                    .isa = target.isa};
    uint32_t word = load_word(r.bytes);
    if (!bit(word, 31)) {
        gcn_read_short_valu(&r, word);
    } else if (!bit(word, 30)) {
        gcn_read_salu(&r, word);
    } else {
        read_fn read = (is_gfx7(&r) ? gfx7_readers : gfx10_readers)[field(word, 29, 26)];
        if (read)
            read(&r, word);
    }

    if (out->op == GCN_OP_INVALID) {
        out->size = 4;
        return GCN_UNKNOWN_OPCODE;
    }
    if (out->size / 4u > r.words_left)
        return GCN_TRUNCATED;
    return r.invalid ? GCN_INVALID_OPERAND : GCN_OK;
}
