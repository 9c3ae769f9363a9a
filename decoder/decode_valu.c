/* VOP1, VOP2 and VOPC with SDWA and DPP, and VOP3, VOP3P and VINTRP. */
#include "decoder/reader.h"

enum { SRC_DPP8 = 233, SRC_DPP8_FI = 234, SRC_SDWA = 249, SRC_DPP16 = 250 };

/* Which word of the instruction a literal would be. */
enum { NO_LITERAL = 0, SHORT_LITERAL = 1, LONG_LITERAL = 2 };

static bool is_compare(const gcn_op_info *info)
{
    return info->encoding == GCN_ENC_VOPC;
}

static bool has_sdst(const gcn_reader *r, const gcn_op_info *info)
{
    if (is_compare(info))
        return is_gfx7(r) || !(info->flags & GCN_WRITES_EXEC);
    return info->flags & GCN_CARRY_OUT;
}

static inline void read_dst(gcn_reader *r, const gcn_op_info *info, uint32_t code)
{
    if (info->dst == GCN_TYPE_NONE)
        return;
    unsigned dwords = dwords_of(r, info->dst);
    r->inst->dst_dwords = (uint8_t)dwords;
    r->inst->dst =
        info->flags & GCN_SCALAR_DST ? scalar_register(r, code, 1) : vgprs(r, code, dwords);
}

static void read_sdst(gcn_reader *r, uint32_t code)
{
    r->inst->sdst = scalar_register(r, code, dwords_of(r, GCN_TYPE_MASK));
}

static gcn_operand scalar_source(gcn_reader *r, uint8_t type, uint32_t code, unsigned literal_word)
{
    if (code == GCN_LITERAL && literal_word != NO_LITERAL)
        return take_literal(r, literal_word);
    if (code == GCN_LDS_DIRECT && type < GCN_TYPE_B64)
        return GCN_LDS_DIRECT;
    return scalar(r, code, dwords_of(r, type));
}

static inline gcn_operand source(gcn_reader *r, uint8_t type, uint32_t code, unsigned literal_word)
{
    if (type == GCN_TYPE_NONE)
        return GCN_NONE;
    if (code < GCN_VGPR0)
        return scalar_source(r, type, code, literal_word);
    if (type >= GCN_TYPE_B64)
        require(r, type != GCN_TYPE_MASK && code + dwords_of(r, type) <= GCN_NONE);
    return (gcn_operand)code;
}

static inline void check_lane_operands(gcn_reader *r, const gcn_op_info *info)
{
    if (!(info->flags & (GCN_VGPR_SRC0 | GCN_LANE_SELECT)))
        return;
    const gcn_operand *src = r->inst->src;
    if (info->flags & GCN_VGPR_SRC0)
        require(r,
                gcn_is_vgpr(src[0]) || (src[0] == GCN_LDS_DIRECT && info->flags & GCN_SCALAR_DST));
    else
        require(r, !gcn_is_vgpr(src[0]));
    if (info->flags & GCN_LANE_SELECT)
        require(r, !gcn_is_vgpr(src[1]) && !gcn_is_vgpr(src[2]));
}

/* A bit for each source that can take a modifier. */
static uint8_t source_bits(const gcn_op_info *info)
{
    bool has_third = info->src[2] != GCN_TYPE_NONE && info->src[2] != GCN_TYPE_MASK;
    return (uint8_t)((info->src[0] != GCN_TYPE_NONE) | (info->src[1] != GCN_TYPE_NONE) << 1 |
                     has_third << 2);
}

/* One bit of each of the two sources, from an SDWA or DPP word. */
static uint8_t bit_pair(const gcn_op_info *info, uint32_t word, unsigned first, unsigned second)
{
    bool has_second = info->src[1] != GCN_TYPE_NONE;
    return (uint8_t)(bit(word, first) | (has_second && bit(word, second)) << 1);
}

static uint8_t selection(gcn_reader *r, uint32_t code)
{
    require(r, code <= GCN_SEL_DWORD);
    return (uint8_t)code;
}

static void read_sdwa(gcn_reader *r, const gcn_op_info *info, uint32_t vsrc1)
{
    gcn_inst *inst = r->inst;
    uint32_t word = take_word(r, 1);
    inst->extension = GCN_EXT_SDWA;
    inst->src[0] =
        source(r, info->src[0], field(word, 7, 0) + (bit(word, 23) ? 0 : GCN_VGPR0), NO_LITERAL);
    inst->src[1] = source(r, info->src[1], vsrc1 + (bit(word, 31) ? 0 : GCN_VGPR0), NO_LITERAL);
    inst->sdwa.src_sel[0] = selection(r, field(word, 18, 16));
    if (info->src[1] != GCN_TYPE_NONE)
        inst->sdwa.src_sel[1] = selection(r, field(word, 26, 24));
    inst->sdwa.sext = bit_pair(info, word, 19, 27);
    inst->neg = bit_pair(info, word, 20, 28);
    inst->abs = bit_pair(info, word, 21, 29);

    if (is_compare(info)) {
        if (bit(word, 15) && has_sdst(r, info))
            read_sdst(r, field(word, 14, 8));
        return;
    }
    inst->sdwa.dst_sel = selection(r, field(word, 10, 8));
    inst->sdwa.dst_unused = field8(word, 12, 11);
    require(r, inst->sdwa.dst_unused <= GCN_UNUSED_PRESERVE);
    inst->clamp = bit(word, 13);
    inst->omod = field8(word, 15, 14);
}

/* The PS4 Pro is taken to have GCN 3's controls as well as RDNA's. Their numbers don't clash. */
static bool is_dpp_control(const gcn_reader *r, uint32_t control)
{
    uint32_t amount = control & 0xf;
    switch (control - amount) {
    case GCN_DPP_ROW_SHL:
    case GCN_DPP_ROW_SHR:
    case GCN_DPP_ROW_ROR: return amount != 0;
    case GCN_DPP_WAVE_SHL: return is_gfx7(r) && amount % 4 == 0;
    case GCN_DPP_ROW_MIRROR:
        return control <= (is_gfx7(r) ? GCN_DPP_ROW_BCAST31 : GCN_DPP_ROW_HALF_MIRROR);
    case GCN_DPP_ROW_SHARE:
    case GCN_DPP_ROW_XMASK: return true;
    default: return control <= GCN_DPP_QUAD_PERM_LAST;
    }
}

static void read_dpp(gcn_reader *r, const gcn_op_info *info, uint32_t marker)
{
    gcn_inst *inst = r->inst;
    uint32_t word = take_word(r, 1);
    inst->src[0] = source(r, info->src[0], GCN_VGPR0 + field(word, 7, 0), NO_LITERAL);
    if (marker != SRC_DPP16) {
        inst->extension = GCN_EXT_DPP8;
        inst->dpp = (gcn_dpp){.control = field(word, 31, 8),
                              .row_mask = 0xf,
                              .bank_mask = 0xf,
                              .fetch_inactive = marker == SRC_DPP8_FI};
        return;
    }
    inst->extension = GCN_EXT_DPP16;
    inst->dpp = (gcn_dpp){.control = field(word, 16, 8),
                          .row_mask = field8(word, 31, 28),
                          .bank_mask = field8(word, 27, 24),
                          .bound_ctrl = bit(word, 19),
                          .fetch_inactive = !is_gfx7(r) && bit(word, 18)};
    require(r, is_dpp_control(r, inst->dpp.control));
    inst->neg = bit_pair(info, word, 20, 22);
    inst->abs = bit_pair(info, word, 21, 23);
}

static bool is_extension(const gcn_reader *r, uint32_t src0)
{
    if (src0 == SRC_SDWA || src0 == SRC_DPP16)
        return !is_base_gfx7(r);
    return (src0 == SRC_DPP8 || src0 == SRC_DPP8_FI) && !is_gfx7(r);
}

static void read_extension(gcn_reader *r, const gcn_op_info *info, uint32_t marker, uint32_t vsrc1)
{
    require(r, info->dst < GCN_TYPE_B64 && info->src[0] < GCN_TYPE_B64);
    require(r, !(info->flags & (marker == SRC_SDWA ? GCN_NO_SDWA : GCN_NO_DPP)));
    require(r, !(info->flags & GCN_LANE_SELECT));
    if (marker == SRC_SDWA)
        read_sdwa(r, info, vsrc1);
    else
        read_dpp(r, info, marker);
}

static void add_third_source(gcn_reader *r, const gcn_op_info *info)
{
    gcn_inst *inst = r->inst;
    if (info->flags & GCN_ACCUMULATES) {
        inst->src[2] = inst->dst;
    } else if (info->flags & GCN_K_SRC1) {
        inst->src[2] = inst->src[1];
        inst->src[1] = take_literal(r, SHORT_LITERAL);
    } else if (info->flags & GCN_K_SRC2) {
        inst->src[2] = take_literal(r, SHORT_LITERAL);
    } else {
        inst->src[2] = GCN_VCC_LO;
    }
}

static inline const gcn_op_info *take_short_op(gcn_reader *r, uint32_t word)
{
    enum { VOPC = 0x3e, VOP1 = 0x3f };
    uint32_t selector = field(word, 30, 25);
    if (selector < VOPC)
        return take_op(r, GCN_ENC_VOP2, GCN_SLOT_VOP2 + selector);
    if (selector == VOPC)
        return take_op(r, GCN_ENC_VOPC, GCN_SLOT_VOPC + field(word, 24, 17));
    /* The map has room for 128 VOP1 opcodes, which is all that VOP3 can express. */
    if (bit(word, 16))
        return gcn_info(GCN_OP_INVALID);
    return take_op(r, GCN_ENC_VOP1, GCN_SLOT_VOP1 + field(word, 15, 9));
}

void gcn_read_short_valu(gcn_reader *r, uint32_t word)
{
    const gcn_op_info *info = take_short_op(r, word);
    gcn_inst *inst = r->inst;
    uint32_t src0 = field(word, 8, 0);
    uint32_t vsrc1 = field(word, 16, 9);

    read_dst(r, info, field(word, 24, 17));
    if (has_sdst(r, info))
        inst->sdst = GCN_VCC_LO;
    inst->src[1] = source(r, info->src[1],
                          info->flags & GCN_LANE_SELECT ? vsrc1 : GCN_VGPR0 + vsrc1, NO_LITERAL);
    if (src0 < GCN_VGPR0 && is_extension(r, src0))
        read_extension(r, info, src0, vsrc1);
    else
        inst->src[0] = source(r, info->src[0], src0, SHORT_LITERAL);
    if (info->src[2] != GCN_TYPE_NONE)
        add_third_source(r, info);
    check_lane_operands(r, info);
}

static void read_parameter(gcn_reader *r, uint32_t code)
{
    enum { P0 = 2 };
    if (r->inst->op != GCN_OP_V_INTERP_MOV_F32)
        return;
    r->inst->interp.parameter = field8(code, 1, 0);
    require(r, r->inst->interp.parameter <= P0);
}

void gcn_read_vintrp(gcn_reader *r, uint32_t word)
{
    gcn_inst *inst = r->inst;
    const gcn_op_info *info = take_op(r, GCN_ENC_VINTRP, GCN_SLOT_VINTRP + field(word, 17, 16));
    read_dst(r, info, field(word, 25, 18));
    inst->src[0] = source(r, info->src[0], GCN_VGPR0 + field(word, 7, 0), NO_LITERAL);
    if (info->flags & GCN_ACCUMULATES)
        inst->src[2] = inst->dst;
    inst->interp.attribute = field8(word, 15, 10);
    inst->interp.channel = field8(word, 9, 8);
    read_parameter(r, word);
}

/* VOP3's first source field names the attribute, and its second holds our src[0]. */
static uint32_t read_vop3_attribute(gcn_reader *r, uint32_t sources)
{
    gcn_inst *inst = r->inst;
    inst->interp.attribute = field8(sources, 5, 0);
    inst->interp.channel = field8(sources, 7, 6);
    inst->interp.high = bit(sources, 8) && gcn_info((gcn_op)inst->op)->encoding == GCN_ENC_VOP3;
    inst->abs = (uint8_t)((inst->abs & 4) | bit(inst->abs, 1));
    inst->neg = (uint8_t)((inst->neg & 4) | bit(inst->neg, 1));
    read_parameter(r, field(sources, 17, 9));
    return (sources & ~0x1ffu) | field(sources, 17, 9);
}

static inline void read_long_sources(gcn_reader *r, const gcn_op_info *info, uint32_t sources)
{
    gcn_inst *inst = r->inst;
    unsigned literal_word = is_gfx7(r) ? NO_LITERAL : LONG_LITERAL;
    inst->src[0] = source(r, info->src[0], field(sources, 8, 0), literal_word);
    inst->src[1] = source(r, info->src[1], field(sources, 17, 9), literal_word);
    inst->src[2] = info->flags & GCN_ACCUMULATES
                       ? inst->dst
                       : source(r, info->src[2], field(sources, 26, 18), literal_word);
}

static void drop_unused_modifiers(gcn_inst *inst, const gcn_op_info *info)
{
    /* Moves between lanes have no modifiers, but LLVM sets their bits with v_permlane's flags. */
    bool moves_lanes = info->flags & GCN_LANE_SELECT;
    uint8_t used = moves_lanes ? 0 : source_bits(info);
    inst->abs &= used;
    inst->neg &= used;
    inst->op_sel &= moves_lanes ? 3 : used | 8;
}

void gcn_read_vop3(gcn_reader *r, uint32_t word)
{
    uint32_t opcode = is_gfx7(r) ? field(word, 25, 17) : field(word, 25, 16);
    if (r->isa == GCNSPV_ISA_GFX7_PRO)
        opcode |= field(word, 16, 16) << 9;
    const gcn_op_info *info = take_op(r, GCN_ENC_VOP3, GCN_SLOT_VOP3 + opcode);
    uint32_t sources = take_word(r, 1);
    gcn_inst *inst = r->inst;
    bool gfx7 = is_gfx7(r);
    if (info->flags & GCN_NO_VOP3 || (gfx7 && info->flags & GCN_INTERPOLATES))
        inst->op = GCN_OP_INVALID;

    read_dst(r, info, field(word, 7, 0));
    if (info->flags & GCN_CARRY_OUT) {
        read_sdst(r, field(word, 14, 8));
        inst->clamp = !gfx7 && bit(word, 15);
    } else {
        if (has_sdst(r, info))
            read_sdst(r, field(word, 7, 0));
        inst->abs = field8(word, 10, 8);
        inst->op_sel = is_base_gfx7(r) ? 0 : gfx7 ? field8(word, 15, 12) : field8(word, 14, 11);
        inst->clamp = bit(word, gfx7 ? 11 : 15);
    }
    inst->omod = field8(sources, 28, 27);
    inst->neg = field8(sources, 31, 29);
    if (info->flags & GCN_INTERPOLATES)
        sources = read_vop3_attribute(r, sources);
    if (inst->abs | inst->neg | inst->op_sel)
        drop_unused_modifiers(inst, info);
    read_long_sources(r, info, sources);
    check_lane_operands(r, info);
}

void gcn_read_vop3p(gcn_reader *r, uint32_t word)
{
    if (field(word, 25, 23) != 0 || is_base_gfx7(r))
        return;
    gcn_inst *inst = r->inst;
    const gcn_op_info *info = take_op(r, GCN_ENC_VOP3P, GCN_SLOT_VOP3P + field(word, 22, 16));
    uint32_t sources = take_word(r, 1);
    uint8_t used = source_bits(info);

    read_dst(r, info, field(word, 7, 0));
    read_long_sources(r, info, sources);
    *(info->flags & GCN_MIX ? &inst->abs : &inst->neg_hi) = field8(word, 10, 8) & used;
    inst->neg = field8(sources, 31, 29) & used;
    inst->op_sel = field8(word, 13, 11) & used;
    inst->op_sel_hi = (uint8_t)(field(sources, 28, 27) | field(word, 14, 14) << 2) & used;
    inst->clamp = bit(word, 15);
}
