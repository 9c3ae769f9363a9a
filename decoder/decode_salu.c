/* SOP2, SOPK, SOP1, SOPC and SOPP. */
#include "decoder/reader.h"
#include "portable/compiler.h"

static inline void read_dst(gcn_reader *r, const gcn_op_info *info, uint32_t word)
{
    if (info->dst == GCN_TYPE_NONE)
        return;
    unsigned dwords = dwords_of(r, info->dst);
    r->inst->dst_dwords = (uint8_t)dwords;
    r->inst->dst = scalar(r, field(word, 22, 16), dwords);
}

static inline void read_source(gcn_reader *r, const gcn_op_info *info, unsigned i, uint32_t code)
{
    if (info->src[i] == GCN_TYPE_NONE)
        return;
    r->inst->src[i] =
        code == GCN_LITERAL ? take_literal(r, 1) : scalar(r, code, dwords_of(r, info->src[i]));
}

void gcn_read_sopk(gcn_reader *r, uint32_t word)
{
    const gcn_op_info *info = take_op(r, GCN_ENC_SOPK, GCN_SLOT_SOPK + field(word, 27, 23));
    bool has_literal = r->inst->op == GCN_OP_S_SETREG_IMM32_B32;
    r->inst->simm16 = (uint16_t)word;
    read_dst(r, info, word);
    read_source(r, info, 0, has_literal ? GCN_LITERAL : field(word, 22, 16));
}

static bool indexes_source(uint16_t op)
{
    return op == GCN_OP_S_MOVRELS_B32 || op == GCN_OP_S_MOVRELS_B64 ||
           op == GCN_OP_S_MOVRELSD_2_B32;
}

void gcn_read_sop2(gcn_reader *r, uint32_t word)
{
    const gcn_op_info *info = take_op(r, GCN_ENC_SOP2, GCN_SLOT_SOP2 + field(word, 29, 23));
    read_dst(r, info, word);
    read_source(r, info, 0, field(word, 7, 0));
    read_source(r, info, 1, field(word, 15, 8));
}

NOT_INLINED static void read_sop1(gcn_reader *r, uint32_t word)
{
    const gcn_op_info *info = take_op(r, GCN_ENC_SOP1, GCN_SLOT_SOP1 + field(word, 15, 8));
    require(r, field(word, 7, 0) < GCN_SCALAR_COUNT || !indexes_source(r->inst->op));
    read_dst(r, info, word);
    read_source(r, info, 0, field(word, 7, 0));
}

NOT_INLINED static void read_sopc(gcn_reader *r, uint32_t word)
{
    const gcn_op_info *info = take_op(r, GCN_ENC_SOPC, GCN_SLOT_SOPC + field(word, 22, 16));
    read_source(r, info, 0, field(word, 7, 0));
    read_source(r, info, 1, field(word, 15, 8));
}

void gcn_read_other_salu(gcn_reader *r, uint32_t word)
{
    enum { SOP1 = 0x17d, SOPC = 0x17e, SOPP = 0x17f };
    uint32_t selector = word >> 23;
    if (selector == SOPP) {
        take_op(r, GCN_ENC_SOPP, GCN_SLOT_SOPP + field(word, 22, 16));
        r->inst->simm16 = (uint16_t)word;
    } else if (selector == SOP1) {
        read_sop1(r, word);
    } else if (selector == SOPC) {
        read_sopc(r, word);
    } else {
        gcn_read_sopk(r, word);
    }
}
