/* gcn_decode, for a caller that goes through much code: the reader is set up once, and the plain
 * vector instructions, which are most of any shader, take no call. */
#ifndef GCNSPV_DECODER_STREAM_H
#define GCNSPV_DECODER_STREAM_H

#include "decoder/reader.h"
#include "portable/compiler.h"

typedef void (*gcn_read_fn)(gcn_reader *r, uint32_t word);

/* By gcn_is_gfx7, and by the first word's top six bits. */
extern const gcn_read_fn gcn_readers[2][64];

typedef struct gcn_stream {
    gcn_target target;
    const uint16_t *map;
    const uint8_t *bytes;
    size_t word_count;
    uint32_t vop3_prefix;
    uint32_t vop3_shift; /* of its opcode */
} gcn_stream;

static inline gcn_stream gcn_open_stream(gcn_target target, const void *code, size_t word_count)
{
    bool gfx7 = gcn_is_gfx7(target.isa);
    return (gcn_stream){.target = target,
                        .map = gcn_opcode_map[target.isa - 1],
                        .bytes = code,
                        .word_count = word_count,
                        .vop3_prefix = gfx7 ? 0x34 : 0x35,
                        .vop3_shift = gfx7 ? 17 : 16};
}

/* These need no check and no renumbering. */
static inline bool is_plain_source(uint32_t code)
{
    return code >= GCN_VGPR0 || code < GCN_FLAT_SCRATCH_LO ||
           (code >= GCN_INT_0 && code <= GCN_INT_MINUS_16) ||
           (code >= GCN_FLOAT_HALF && code < GCN_FLOAT_INV_2PI);
}

static inline bool is_plain_op(const gcn_op_info *info, uint32_t other_flags)
{
    return info->is_on_words && !(info->flags & ~(GCN_ACCUMULATES | GCN_NO_SDWA | other_flags));
}

static ALWAYS_INLINED void set_plain_operands(gcn_inst *inst, uint16_t op, uint32_t vdst,
                                              uint32_t src0, uint32_t src1, uint32_t src2)
{
    const gcn_op_info *info = &gcn_op_table[op];
    gcn_operand dst = (gcn_operand)(GCN_VGPR0 + vdst);
    inst->op = op;
    inst->is_plain = true;
    inst->dst = dst;
    inst->dst_dwords = 1;
    inst->src[0] = (gcn_operand)src0;
    if (info->src[1] != GCN_TYPE_NONE)
        inst->src[1] = (gcn_operand)src1;
    if (info->src[2] != GCN_TYPE_NONE)
        inst->src[2] = info->flags & GCN_ACCUMULATES ? dst : (gcn_operand)src2;
}

static ALWAYS_INLINED uint32_t read_plain_short(const gcn_stream *s, size_t index, uint32_t word,
                                                gcn_inst *inst)
{
    enum { VOPC = 0x3e, VOP1 = 0x3f };
    uint32_t selector = word >> 25;
    uint32_t src0 = field(word, 8, 0);
    if (selector >= VOPC && (selector == VOPC || bit(word, 16)))
        return 0;
    inst->encoding = selector == VOP1 ? GCN_ENC_VOP1 : GCN_ENC_VOP2;
    uint16_t op = selector == VOP1 ? s->map[GCN_SLOT_VOP1 + (size_t)field(word, 15, 9)]
                                   : s->map[GCN_SLOT_VOP2 + (size_t)selector];
    uint32_t words = 1;
    if (!is_plain_op(&gcn_op_table[op], GCN_CARRY_OUT))
        return 0;
    if (!is_plain_source(src0)) {
        if (src0 != GCN_LITERAL || index + 1 == s->word_count)
            return 0;
        inst->literal = load_word(s->bytes + 4 * index + 4);
        inst->size = 8;
        words = 2;
    }
    if (gcn_op_table[op].flags & GCN_CARRY_OUT)
        inst->sdst = GCN_VCC_LO;
    set_plain_operands(inst, op, field(word, 24, 17), src0, GCN_VGPR0 + field(word, 16, 9),
                       GCN_NONE);
    return words;
}

static ALWAYS_INLINED uint32_t read_plain_vop3(const gcn_stream *s, size_t index, uint32_t word,
                                               gcn_inst *inst)
{
    /* On gfx7 the bit below the opcode is 0 as well, or else the PS4 Pro's highest. */
    uint32_t modifiers = word & ((1u << s->vop3_shift) - 0x100);
    if (modifiers || index + 1 == s->word_count)
        return 0;
    uint16_t op = s->map[GCN_SLOT_VOP3 + (field(word, 25, 0) >> s->vop3_shift)];
    uint32_t sources = load_word(s->bytes + 4 * index + 4);
    uint32_t src0 = field(sources, 8, 0);
    uint32_t src1 = field(sources, 17, 9);
    uint32_t src2 = sources >> 18;
    if (field(sources, 31, 27) || !is_plain_op(&gcn_op_table[op], 0) || !is_plain_source(src0) ||
        !is_plain_source(src1) || !is_plain_source(src2))
        return 0;
    inst->encoding = GCN_ENC_VOP3;
    inst->size = 8;
    set_plain_operands(inst, op, field(word, 7, 0), src0, src1, src2);
    return 2;
}

/* Starts on the instruction at a word within the code. If it is plain, that is all, and this
 * returns its words. Otherwise it returns 0, and gcn_finish_decoding must follow. */
static ALWAYS_INLINED uint32_t gcn_start_decoding(const gcn_stream *s, size_t index, gcn_inst *out)
{
    uint32_t word = load_word(s->bytes + 4 * index);
    *out = gcn_blank_inst;
    out->offset = (uint32_t)(4 * index);
    if (!bit(word, 31))
        return read_plain_short(s, index, word, out);
    return word >> 26 == s->vop3_prefix ? read_plain_vop3(s, index, word, out) : 0;
}

static inline gcn_reader gcn_reader_of(const gcn_stream *s)
{
    return (gcn_reader){.map = s->map,
                        .wave_size = s->target.wave_size,
                        .isa = s->target.isa,
                        .is_gfx7 = gcn_is_gfx7(s->target.isa)};
}

/* The reader is of no more use after a failure. */
static ALWAYS_INLINED gcn_status gcn_finish_decoding(const gcn_stream *s, gcn_reader *r,
                                                     size_t index, gcn_inst *out)
{
    uint32_t word = load_word(s->bytes + 4 * index);
    r->inst = out;
    r->bytes = s->bytes + 4 * index;
    r->words_left = s->word_count - index;
    gcn_readers[r->is_gfx7][word >> 26](r, word);
    if (out->op == GCN_OP_INVALID)
        return GCN_UNKNOWN_OPCODE;
    return (gcn_status)r->fault;
}

#endif
