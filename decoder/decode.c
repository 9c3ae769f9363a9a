/* Picks an instruction's encoding. Bits that an opcode doesn't use are ignored. */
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

typedef void (*read_fn)(gcn_reader *r, uint32_t word);

/* By the first word's top six bits, for words that start with 11. */
#define PREFIX(bits) [(bits)-0x30]
#define SHARED_ENCODINGS                                                                        \
    PREFIX(0x32) = gcn_read_vintrp, PREFIX(0x33) = gcn_read_vop3p, PREFIX(0x36) = gcn_read_ds,  \
    PREFIX(0x37) = gcn_read_flat, PREFIX(0x38) = gcn_read_mubuf, PREFIX(0x3a) = gcn_read_mtbuf, \
    PREFIX(0x3c) = gcn_read_mimg, PREFIX(0x3e) = gcn_read_exp

static const read_fn gfx7_readers[16] = {SHARED_ENCODINGS, PREFIX(0x30) = gcn_read_smrd,
                                         PREFIX(0x31) = gcn_read_smrd,
                                         PREFIX(0x34) = gcn_read_vop3};
static const read_fn gfx10_readers[16] = {SHARED_ENCODINGS, PREFIX(0x35) = gcn_read_vop3,
                                          PREFIX(0x3d) = gcn_read_smem};

gcn_status gcn_decode(gcn_target target, const void *code, size_t word_count, size_t index,
                      gcn_inst *out)
{
    *out = gcn_blank_inst;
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

    if (out->op == GCN_OP_INVALID)
        return GCN_UNKNOWN_OPCODE;
    if (out->size / 4u > r.words_left)
        return GCN_TRUNCATED;
    return r.invalid ? GCN_INVALID_OPERAND : GCN_OK;
}
