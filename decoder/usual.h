/* Most of any shader is ALU instructions whose operands need no check and no renumbering. These
 * read them into a blank gcn_inst, and return their words. For any other they return 0, and leave
 * it to the encoding's reader, which would make the same of a usual one but for `is_wordwise` and
 * `is_plain`.
 *
 * A usual instruction goes on to the next, and has no operand that its fields don't name but VCC,
 * SCC and those of interpolation. */
#ifndef GCNSPV_DECODER_USUAL_H
#define GCNSPV_DECODER_USUAL_H

#include "decoder/reader.h"
#include "portable/compiler.h"

typedef struct gcn_stream {
    gcn_target target;
    const uint16_t *map;
    const uint8_t *bytes;
    size_t word_count;
    uint32_t vop3_prefix;
    uint32_t vop3_shift;     /* of its opcode */
    uint32_t vop3_rare_bits; /* op_sel, clamp, and the highest bit of a PS4 Pro's opcode */
} gcn_stream;

static inline gcn_stream gcn_open_stream(gcn_target target, const void *code, size_t word_count)
{
    bool gfx7 = gcn_is_gfx7(target.isa);
    return (gcn_stream){.target = target,
                        .map = gcn_opcode_map[target.isa - 1],
                        .bytes = code,
                        .word_count = word_count,
                        .vop3_prefix = gfx7 ? 0x34 : 0x35,
                        .vop3_shift = gfx7 ? 17 : 16,
                        .vop3_rare_bits = gfx7 ? 0x1f800 : 0xf800};
}

static inline bool is_usual_source(uint32_t code)
{
    return code >= GCN_VGPR0 || gcn_usual_sizes[code];
}

static ALWAYS_INLINED bool take_usual_literal(const gcn_stream *s, size_t index, gcn_inst *inst)
{
    if (index + 1 == s->word_count)
        return false;
    inst->literal = load_word(s->bytes + 4 * index + 4);
    inst->size = 8;
    return true;
}

static ALWAYS_INLINED void set_vector_dst(gcn_inst *inst, uint32_t number)
{
    inst->dst = (gcn_operand)(GCN_VGPR0 + number);
    inst->dst_dwords = 1;
}

/* For a VOP2 instruction that has more than two words and a result. Returns its words, or 0. */
static ALWAYS_INLINED uint32_t add_usual_operand(const gcn_stream *s, size_t index, uint32_t words,
                                                 gcn_inst *inst, const gcn_op_info *info)
{
    uint32_t flags = info->flags & ~(uint32_t)GCN_NO_SDWA;
    if (flags == GCN_ACCUMULATES && info->signature == GCN_SIGNATURE(1, 1, 1, 1)) {
        inst->src[2] = inst->dst;
    } else if (flags == GCN_CARRY_OUT && info->signature == GCN_SIGNATURE(1, 1, 1, 0)) {
        inst->sdst = GCN_VCC_LO;
    } else if (!flags && info->signature == GCN_SIGNATURE(1, 1, 1, GCN_SIZE_MASK)) {
        inst->src[2] = GCN_VCC_LO;
        inst->is_wordwise = inst->is_plain = false;
    } else if (flags & (GCN_K_SRC1 | GCN_K_SRC2) && info->signature == GCN_SIGNATURE(1, 1, 1, 1) &&
               take_usual_literal(s, index, inst)) {
        inst->src[2] = flags & GCN_K_SRC1 ? inst->src[1] : GCN_LITERAL;
        inst->src[1] = flags & GCN_K_SRC1 ? GCN_LITERAL : inst->src[1];
        return 2;
    } else {
        return 0;
    }
    return words;
}

static ALWAYS_INLINED uint32_t read_usual_short(const gcn_stream *s, size_t index, uint32_t word,
                                                gcn_inst *inst)
{
    enum { VOPC = 0x3e, VOP1 = 0x3f };
    size_t selector = word >> 25;
    uint32_t src0 = field(word, 8, 0);
    uint32_t words = 1;
    if (!is_usual_source(src0)) {
        if (src0 != GCN_LITERAL || !take_usual_literal(s, index, inst))
            return 0;
        words = 2;
    }
    inst->src[0] = (gcn_operand)src0;
    if (selector < VOPC) {
        const gcn_op_info *info = &gcn_op_table[inst->op = s->map[GCN_SLOT_VOP2 + selector]];
        inst->encoding = GCN_ENC_VOP2;
        inst->is_wordwise = inst->is_plain = true;
        inst->src[1] = (gcn_operand)(GCN_VGPR0 + field(word, 16, 9));
        set_vector_dst(inst, field(word, 24, 17));
        if (!info->flags && info->signature == GCN_SIGNATURE(1, 1, 1, 0))
            return words;
        words = add_usual_operand(s, index, words, inst, info);
        if (words)
            return words;
    } else if (selector == VOP1 && !bit(word, 16)) {
        const gcn_op_info *info =
            &gcn_op_table[inst->op = s->map[GCN_SLOT_VOP1 + (size_t)field(word, 15, 9)]];
        inst->encoding = GCN_ENC_VOP1;
        inst->is_wordwise = inst->is_plain = true;
        set_vector_dst(inst, field(word, 24, 17));
        if (!info->flags && info->signature == GCN_SIGNATURE(1, 1, 0, 0))
            return words;
    } else if (selector == VOPC) {
        const gcn_op_info *info =
            &gcn_op_table[inst->op = s->map[GCN_SLOT_VOPC + (size_t)field(word, 24, 17)]];
        inst->encoding = GCN_ENC_VOPC;
        inst->sdst = GCN_VCC_LO;
        inst->src[1] = (gcn_operand)(GCN_VGPR0 + field(word, 16, 9));
        if (!info->flags && info->signature == GCN_SIGNATURE(0, 1, 1, 0))
            return words;
    }
    return 0;
}

/* SGPRs or VCC. */
static inline bool is_usual_mask(const gcn_stream *s, uint32_t code)
{
    return code < GCN_TTMP0 && gcn_usual_sizes[code] & s->target.wave_size / 32;
}

/* Sets those of a VOP3 instruction that are not its first two sources. Returns a bit for each
 * source that takes modifiers, or 0. */
static ALWAYS_INLINED uint8_t take_usual_operands(const gcn_stream *s, const gcn_op_info *info,
                                                  uint32_t dst, uint32_t src2, gcn_inst *inst)
{
    uint8_t used = 3;
    if (info->signature == GCN_SIGNATURE(1, 1, 1, 1) && is_usual_source(src2)) {
        inst->src[2] = (gcn_operand)(info->flags & GCN_ACCUMULATES ? GCN_VGPR0 + dst : src2);
        inst->is_wordwise = inst->is_plain = true;
        used = 7;
    } else if (info->signature == GCN_SIGNATURE(1, 1, 1, 0)) {
        inst->is_wordwise = inst->is_plain = true;
    } else if (info->signature == GCN_SIGNATURE(1, 1, 0, 0)) {
        inst->is_wordwise = inst->is_plain = true;
        used = 1;
    } else if (info->signature == GCN_SIGNATURE(1, 1, 1, GCN_SIZE_MASK) && is_usual_mask(s, src2)) {
        inst->src[2] = (gcn_operand)src2;
    } else if (info->signature == GCN_SIGNATURE(0, 1, 1, 0) && is_usual_mask(s, dst)) {
        inst->sdst = (gcn_operand)dst;
        return used;
    } else {
        return 0;
    }
    set_vector_dst(inst, dst);
    return used;
}

static ALWAYS_INLINED uint32_t read_usual_vop3(const gcn_stream *s, size_t index, uint32_t word,
                                               gcn_inst *inst)
{
    if (word & s->vop3_rare_bits || index + 1 == s->word_count)
        return 0;
    uint16_t op = s->map[GCN_SLOT_VOP3 + (field(word, 25, 0) >> s->vop3_shift)];
    const gcn_op_info *info = &gcn_op_table[op];
    uint32_t sources = load_word(s->bytes + 4 * index + 4);
    uint32_t src0 = field(sources, 8, 0);
    uint32_t src1 = field(sources, 17, 9);
    if (info->flags & ~(uint32_t)(GCN_ACCUMULATES | GCN_NO_SDWA) || !is_usual_source(src0) ||
        !is_usual_source(src1))
        return 0;
    uint8_t used = take_usual_operands(s, info, field(word, 7, 0), field(sources, 26, 18), inst);
    if (!used)
        return 0;
    inst->op = op;
    inst->encoding = GCN_ENC_VOP3;
    inst->size = 8;
    inst->src[0] = (gcn_operand)src0;
    if (used > 1)
        inst->src[1] = (gcn_operand)src1;
    if (field(word, 10, 8) || field(sources, 31, 27)) {
        inst->abs = field8(word, 10, 8) & used;
        inst->neg = field8(sources, 31, 29) & used;
        inst->omod = field8(sources, 28, 27);
        inst->is_plain = false;
    }
    return 2;
}

static ALWAYS_INLINED uint32_t read_usual_vintrp(const gcn_stream *s, uint32_t word, gcn_inst *inst)
{
    enum { P1, P2 };
    uint32_t opcode = field(word, 17, 16);
    if (opcode > P2)
        return 0;
    inst->op = s->map[GCN_SLOT_VINTRP + opcode];
    inst->encoding = GCN_ENC_VINTRP;
    set_vector_dst(inst, field(word, 25, 18));
    inst->src[0] = (gcn_operand)(GCN_VGPR0 + field(word, 7, 0));
    if (opcode == P2)
        inst->src[2] = inst->dst;
    inst->interp.attribute = field8(word, 15, 10);
    inst->interp.channel = field8(word, 9, 8);
    return 1;
}

static ALWAYS_INLINED bool is_usual_scalar(const gcn_stream *s, size_t index, gcn_inst *inst,
                                           uint32_t code, uint32_t size)
{
    return gcn_usual_sizes[code] & size ||
           (code == GCN_LITERAL && size && take_usual_literal(s, index, inst));
}

static ALWAYS_INLINED uint32_t read_usual_salu(const gcn_stream *s, size_t index, uint32_t word,
                                               gcn_inst *inst)
{
    enum { FIRST_SOPK = 0x60, SOP1 = 0x7d, SOPP = 0x7f };
    size_t selector = field(word, 29, 23);
    if (selector == SOPP) {
        inst->op = s->map[GCN_SLOT_SOPP + (size_t)field(word, 22, 16)];
        if (inst->op != GCN_OP_S_WAITCNT)
            return 0;
        inst->encoding = GCN_ENC_SOPP;
        inst->simm16 = (uint16_t)word;
        return 1;
    }
    if (selector >= FIRST_SOPK && selector != SOP1)
        return 0;
    bool is_binary = selector != SOP1;
    uint16_t op = s->map[is_binary ? GCN_SLOT_SOP2 + selector : GCN_SLOT_SOP1 + field(word, 15, 8)];
    const gcn_op_info *info = &gcn_op_table[op];
    uint32_t dst_size = gcn_size_in(info->signature, 0);
    if (info->flags || info->flow != GCN_FLOW_NEXT ||
        !(gcn_usual_sizes[field(word, 22, 16)] & dst_size) ||
        !is_usual_scalar(s, index, inst, field(word, 7, 0), gcn_size_in(info->signature, 1)) ||
        (is_binary &&
         !is_usual_scalar(s, index, inst, field(word, 15, 8), gcn_size_in(info->signature, 2))))
        return 0;
    inst->op = op;
    inst->encoding = is_binary ? GCN_ENC_SOP2 : GCN_ENC_SOP1;
    inst->dst = (gcn_operand)field(word, 22, 16);
    inst->dst_dwords = (uint8_t)dst_size;
    inst->src[0] = (gcn_operand)field(word, 7, 0);
    if (is_binary)
        inst->src[1] = (gcn_operand)field(word, 15, 8);
    return inst->size / 4u;
}

#endif
