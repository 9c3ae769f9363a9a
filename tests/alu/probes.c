#include "tests/alu/probes.h"

#include <string.h>

/* Scratch registers. Each source that is set to a constant has two words. */
enum {
    KNOWN_SGPR = 80,
    KNOWN_VGPR = GCN_VGPR0 + 2,
    SCALAR_RESULT = 72,
    SAVED_EXEC = 74,
    OTHER_MASK = 76
};

typedef struct draft {
    program *p;
    generator *g;
    const gcn_op_info *info;
    probe_style style;
    gcn_inst inst;
    probe result;
} draft;

bool has_stem(gcn_op op, const char *const *stems)
{
    while (*stems && !strstr(gcn_info(op)->name, *stems))
        stems++;
    return *stems != NULL;
}

bool has_style(gcnspv_isa isa, gcn_op op, probe_style style)
{
    const gcn_op_info *info = gcn_info(op);
    gcn_encoding encoding = shortest_encoding(isa, op);
    if (style == PROBE_PLAIN)
        return true;
    if (info->src[0] == GCN_TYPE_NONE || info->flags & (GCN_VGPR_SRC0 | GCN_LANE_SELECT))
        return false;
    if (style == PROBE_CONSTANTS)
        return true;
    if (style == PROBE_MODIFIED)
        return !is_scalar_op(op) && !(info->flags & GCN_NO_VOP3);
    return isa != GCNSPV_ISA_GFX7 && encoding >= GCN_ENC_VOPC && encoding <= GCN_ENC_VOP1 &&
           info->dst < GCN_TYPE_B64 && info->src[0] < GCN_TYPE_B64 &&
           !(info->flags & (style == PROBE_SDWA ? GCN_NO_SDWA : GCN_NO_DPP));
}

static bool one_in(draft *d, uint32_t count)
{
    return random_below(d->g, count) == 0;
}

static uint8_t random_subset(draft *d, unsigned bits)
{
    return (uint8_t)(random_below(d->g, 16) & bits);
}

static bool is_value(gcn_type type)
{
    return type != GCN_TYPE_NONE && type != GCN_TYPE_MASK;
}

static bool is_division_scale(const draft *d)
{
    return d->inst.op == GCN_OP_V_DIV_SCALE_F32 || d->inst.op == GCN_OP_V_DIV_SCALE_F64;
}

static value_kind kind_of(const draft *d, unsigned source)
{
    bool fused = strstr(d->info->name, "fma") != NULL;
    if (d->info->flags & GCN_MIX && d->inst.op_sel_hi >> source & 1)
        return HALVES;
    if (d->info->kind == GCN_KIND_CLASS && d->style != PROBE_PLAIN)
        return INTEGERS; /* for denormals and signaling NaNs */
    switch (d->info->src[source]) {
    case GCN_TYPE_F16: return HALVES;
    case GCN_TYPE_PK_F16: return d->info->dst == GCN_TYPE_F32 ? SHORT_HALVES : HALVES;
    case GCN_TYPE_F32: return fused ? SHORT_SINGLES : SINGLES;
    case GCN_TYPE_F64: return fused ? SHORT_DOUBLES : DOUBLES;
    default: return INTEGERS;
    }
}

static void choose_float_modifiers(draft *d)
{
    unsigned floats = d->inst.op == GCN_OP_V_CNDMASK_B32 ? 3 : d->inst.op == GCN_OP_V_MOV_B32;
    for (unsigned i = 0; i < 3; i++)
        floats |= (unsigned)gcn_type_is_float((gcn_type)d->info->src[i]) << i;
    if (d->info->flags & GCN_ACCUMULATES)
        floats &= 3;
    d->inst.neg = is_division_scale(d) ? 0 : random_subset(d, floats);
    if (d->inst.encoding != GCN_ENC_VOP3P || d->info->flags & GCN_MIX)
        d->inst.abs = random_subset(d, floats);
    else if (d->info->dst == GCN_TYPE_PK_F16)
        d->inst.neg_hi = random_subset(d, floats);
    else
        d->inst.neg_hi = random_subset(d, floats & 3);
}

/* The manuals give clamp a meaning for these integer results only. */
static bool saturates(const draft *d)
{
    static const char *const stems[] = {"add_nc",      "add_co",      "pk_add", "sub",
                                        "mad_",        "sad_",        "dot",    "mul_lo_u16",
                                        "mul_u32_u24", "mul_i32_i24", NULL};
    return has_stem((gcn_op)d->inst.op, stems);
}

static void choose_output_modifiers(draft *d)
{
    gcn_type type = (gcn_type)d->info->dst;
    d->inst.clamp = (gcn_type_is_float(type) || saturates(d)) && one_in(d, 2);
    if (gcn_type_is_float(type) && type != GCN_TYPE_PK_F16 && one_in(d, 2))
        d->inst.omod = (uint8_t)random_below(d->g, 4);
}

static void choose_op_sel(draft *d)
{
    unsigned halves = 0;
    for (unsigned i = 0; i < 3; i++) {
        gcn_type type = (gcn_type)d->info->src[i];
        bool has_halves = type <= GCN_TYPE_F16 || (type >= GCN_TYPE_PK_I16 && type < GCN_TYPE_B64);
        halves |= (unsigned)(has_halves || d->info->flags & GCN_MIX) << i;
    }
    if (d->inst.encoding == GCN_ENC_VOP3P) {
        d->inst.op_sel = random_subset(d, halves);
        d->inst.op_sel_hi = (uint8_t)(7 ^ random_subset(d, halves));
    } else if (d->info->flags & GCN_OP_SEL || d->p->target.isa == GCNSPV_ISA_GFX7_PRO) {
        d->inst.op_sel =
            random_subset(d, halves | (d->info->dst && d->info->dst <= GCN_TYPE_F16 ? 8 : 0));
    }
}

/* A part of a float would be a denormal, or would differ with the NaN that the host makes. */
static uint8_t choose_part(draft *d, gcn_type type)
{
    if (type == GCN_TYPE_F16)
        return (uint8_t)(GCN_SEL_WORD_0 + random_below(d->g, 3));
    return gcn_type_is_float(type) ? GCN_SEL_DWORD : (uint8_t)random_below(d->g, GCN_SEL_DWORD + 1);
}

static void choose_sdwa(draft *d)
{
    gcn_sdwa *sdwa = &d->inst.sdwa;
    d->inst.extension = GCN_EXT_SDWA;
    for (unsigned i = 0; i < 2; i++) {
        gcn_type type = (gcn_type)d->info->src[i];
        sdwa->src_sel[i] = choose_part(d, type);
        sdwa->sext |= gcn_type_is_float(type) ? 0 : random_subset(d, 1u << i);
    }
    sdwa->dst_sel = choose_part(d, (gcn_type)d->info->dst);
    sdwa->dst_unused = (uint8_t)random_below(d->g, 3);
    if (gcn_type_is_float((gcn_type)d->info->dst) && sdwa->dst_unused == GCN_UNUSED_SEXT)
        sdwa->dst_unused = GCN_UNUSED_PRESERVE;
}

static uint32_t dpp16_control(draft *d)
{
    static const uint32_t with_amount[] = {GCN_DPP_ROW_SHL, GCN_DPP_ROW_SHR, GCN_DPP_ROW_ROR,
                                           GCN_DPP_ROW_SHARE, GCN_DPP_ROW_XMASK};
    if (gcn_is_gfx7(d->p->target.isa) && one_in(d, 2))
        return one_in(d, 3) ? GCN_DPP_ROW_BCAST15 + random_below(d->g, 2)
                            : GCN_DPP_WAVE_SHL + 4 * random_below(d->g, 4);
    if (one_in(d, 6))
        return random_below(d->g, GCN_DPP_QUAD_PERM_LAST + 1);
    if (one_in(d, 5))
        return GCN_DPP_ROW_MIRROR + random_below(d->g, 2);
    uint32_t control = with_amount[random_below(d->g, 5)];
    return control + 1 + random_below(d->g, 15);
}

/* Mesa 22's lavapipe takes x * 0 for 0 and x + 0 for x when the zero is a constant, even under
 * SignedZeroInfNanPreserve. So these ops get their zeros from the rows alone. */
static bool avoids_constant_zero(const draft *d)
{
    static const char *const stems[] = {"add", "sub", "mul", "mad", "mac",
                                        "fma", "dot", "div", NULL};
    return gcn_type_is_float((gcn_type)d->info->dst) && has_stem((gcn_op)d->inst.op, stems);
}

/* Then a packed module knows that some of its lanes have no source. */
static bool may_leave_a_subgroup_without_source(uint32_t control)
{
    enum { SMALLEST_SUBGROUP = 4 };
    if (control >= GCN_DPP_ROW_SHL && control < GCN_DPP_ROW_ROR)
        return control % 16 >= SMALLEST_SUBGROUP;
    return control == GCN_DPP_ROW_BCAST15 || control == GCN_DPP_ROW_BCAST31;
}

/* v_permlane has two of DPP's bits in op_sel. */
static void choose_dpp(draft *d)
{
    gcn_dpp *dpp = &d->inst.dpp;
    if (names_lanes((gcn_op)d->inst.op)) {
        d->inst.op_sel = d->info->flags & GCN_OP_SEL ? random_subset(d, 3) : 0;
        return;
    }
    d->inst.extension =
        one_in(d, 5) && !gcn_is_gfx7(d->p->target.isa) ? GCN_EXT_DPP8 : GCN_EXT_DPP16;
    dpp->control =
        d->inst.extension == GCN_EXT_DPP8 ? random_below(d->g, 1 << 24) : dpp16_control(d);
    dpp->row_mask = one_in(d, 2) ? 0xf : random_subset(d, 0xf) | 1;
    dpp->bank_mask = one_in(d, 2) ? 0xf : random_subset(d, 0xf) | 2;
    dpp->bound_ctrl = one_in(d, 2) && !(avoids_constant_zero(d) &&
                                        may_leave_a_subgroup_without_source(dpp->control));
    dpp->fetch_inactive = one_in(d, 2);
    if (d->info->src[0] != GCN_TYPE_PK_F16)
        choose_float_modifiers(d);
}

static void choose_modifiers(draft *d)
{
    if (d->style == PROBE_SDWA) {
        choose_sdwa(d);
    } else {
        if (d->inst.encoding != GCN_ENC_VOP3P)
            d->inst.encoding = GCN_ENC_VOP3;
        choose_op_sel(d);
    }
    choose_float_modifiers(d);
    choose_output_modifiers(d);
    if (d->inst.encoding == GCN_ENC_VOP3 || d->inst.encoding == GCN_ENC_VOPC)
        d->inst.sdst = OTHER_MASK;
}

static bool takes_scalar(const draft *d, unsigned source)
{
    bool is_short = d->inst.encoding >= GCN_ENC_VOPC && d->inst.encoding <= GCN_ENC_VOP1;
    return source == 0 || !is_short || d->style == PROBE_SDWA;
}

static bool takes_literal(const draft *d)
{
    bool is_long = d->inst.encoding >= GCN_ENC_VOP3 || d->style == PROBE_SDWA;
    if (d->info->flags & (GCN_K_SRC1 | GCN_K_SRC2))
        return false;
    return !is_long || (d->style != PROBE_SDWA && !gcn_is_gfx7(d->p->target.isa));
}

static bool holds_halves(value_kind kind)
{
    return kind == HALVES || kind == SHORT_HALVES;
}

/* A denormal half counts, since the mode may flush it. */
static bool holds_zero(value_kind kind, uint64_t value)
{
    if (holds_halves(kind))
        return !(value & 0x7c00) || !(value & 0x7c000000);
    return value == 0 || value == 0x80000000 || value == (uint64_t)1 << 63;
}

static uint64_t constant_value(draft *d, value_kind kind)
{
    uint64_t value = random_value(d->g, kind);
    while (avoids_constant_zero(d) && holds_zero(kind, value))
        value = random_value(d->g, kind);
    return value;
}

static uint32_t literal_of(draft *d, value_kind kind)
{
    return (uint32_t)(constant_value(d, kind) >> (kind == DOUBLES || kind == SHORT_DOUBLES) * 32);
}

/* An inline integer would be a denormal f32 or f64, and 1/(2 pi) is not short. */
static gcn_operand inline_constant(draft *d, value_kind kind)
{
    if (kind <= HALVES && one_in(d, 2))
        return (gcn_operand)(GCN_INT_0 + random_below(d->g, GCN_INT_MINUS_16 - GCN_INT_0 + 1));
    bool with_inverse = d->p->target.isa != GCNSPV_ISA_GFX7 && kind < SHORT_SINGLES;
    return (gcn_operand)(GCN_FLOAT_HALF + random_below(d->g, 8 + with_inverse));
}

static gcn_operand known_register(draft *d, unsigned source, value_kind kind)
{
    unsigned first = (is_scalar_op((gcn_op)d->inst.op) ? KNOWN_SGPR : KNOWN_VGPR) + 2 * source;
    uint64_t value = constant_value(d, kind);
    d->result.known[source] = value;
    add_constant(d->p, first, (uint32_t)value);
    add_constant(d->p, first + 1, (uint32_t)(value >> 32));
    return (gcn_operand)first;
}

static gcn_operand choose_source(draft *d, unsigned source, bool *has_literal)
{
    value_kind kind = kind_of(d, source);
    gcn_operand vgpr = (gcn_operand)(ROW_VGPR + column_of(kind, source));
    gcn_operand sgpr = (gcn_operand)(ROW_SGPR + column_of(kind, source));
    bool is_scalar = is_scalar_op((gcn_op)d->inst.op);
    bool names_lane = d->info->flags & GCN_LANE_SELECT;
    if (names_lane && (source > 0 || !(d->info->flags & GCN_VGPR_SRC0)))
        return sgpr;
    if (d->style == PROBE_PLAIN || d->style == PROBE_DPP || d->info->src[source] == GCN_TYPE_B128)
        return is_scalar ? sgpr : vgpr;

    bool wants_constant = d->style == PROBE_CONSTANTS ? !one_in(d, 3) : one_in(d, 8);
    if (!wants_constant)
        return is_scalar || (source == 0 && one_in(d, 8)) ? sgpr : vgpr;
    if (!takes_scalar(d, source) || d->inst.encoding == GCN_ENC_SOPK || one_in(d, 2))
        return known_register(d, source, kind);
    if (*has_literal || !takes_literal(d) || one_in(d, 2)) {
        bool high_half_is_zero = avoids_constant_zero(d) && holds_halves(kind);
        return high_half_is_zero ? known_register(d, source, kind) : inline_constant(d, kind);
    }
    *has_literal = true;
    d->inst.literal = literal_of(d, kind);
    return GCN_LITERAL;
}

static void choose_sources(draft *d)
{
    bool has_literal = false;
    if (d->info->flags & (GCN_K_SRC1 | GCN_K_SRC2))
        d->inst.literal = literal_of(d, kind_of(d, 1));
    for (unsigned i = 0; i < 3; i++) {
        bool is_dst = i == 2 && d->info->flags & GCN_ACCUMULATES;
        if (is_value((gcn_type)d->info->src[i]) && !is_dst)
            d->inst.src[i] = choose_source(d, i, &has_literal);
    }
    if (is_division_scale(d))
        d->inst.src[0] = d->inst.src[1 + random_below(d->g, 2)];
}

static void add_scalar_probe(draft *d, unsigned dwords)
{
    program *p = d->p;
    unsigned old = ROW_SGPR + column_of(INTEGERS, 3);
    unsigned result = RESULT_VGPR + d->result.first_result;
    bool works_in_place = d->inst.encoding == GCN_ENC_SOPK && d->info->src[0] != GCN_TYPE_NONE;
    add_move(p, SCALAR_RESULT, works_in_place ? d->inst.src[0] : old);
    add_move(p, SCALAR_RESULT + 1, old + 1);
    add_plain(p, GCN_OP_S_CMP_LT_U32, 0, old, old + 1);
    d->inst.dst = SCALAR_RESULT;
    d->inst.simm16 = (uint16_t)random_value(d->g, INTEGERS);
    d->result.inst = add_inst(p, &d->inst);
    for (unsigned i = 0; i < dwords; i++)
        add_move(p, result + i, SCALAR_RESULT + i);
    add_move(p, result + dwords, GCN_SCC);
    d->result.result_count = dwords + 1;
}

static void keep_mask(program *p, unsigned result, gcn_operand mask)
{
    gcn_inst select =
        plain_inst(p->target.isa, GCN_OP_V_CNDMASK_B32, result, GCN_INT_0, GCN_INT_0 + 1);
    select.encoding = GCN_ENC_VOP3;
    select.src[2] = mask;
    add_inst(p, &select);
}

/* Some probes run in the lanes of VCC alone. A v_cmpx's result is whether the lane stayed on. */
static void add_under_exec(draft *d, unsigned result)
{
    program *p = d->p;
    bool is_wave64 = p->target.wave_size == 64;
    gcn_op move = is_wave64 ? GCN_OP_S_MOV_B64 : GCN_OP_S_MOV_B32;
    add_plain(p, move, SAVED_EXEC, GCN_EXEC_LO, 0);
    if (d->style == PROBE_DPP ? one_in(d, 2) : d->style != PROBE_PLAIN && one_in(d, 4))
        add_plain(p, is_wave64 ? GCN_OP_S_AND_B64 : GCN_OP_S_AND_B32, GCN_EXEC_LO, GCN_EXEC_LO,
                  GCN_VCC_LO);
    d->result.inst = add_inst(p, &d->inst);
    if (d->info->flags & GCN_WRITES_EXEC) {
        add_plain(p, GCN_OP_V_NOT_B32, result, result, 0);
        d->result.result_count = 1;
    }
    add_plain(p, move, GCN_EXEC_LO, SAVED_EXEC, 0);
}

static void add_vector_probe(draft *d, unsigned dwords)
{
    program *p = d->p;
    unsigned result = RESULT_VGPR + d->result.first_result;
    value_kind old_kind = d->info->flags & GCN_ACCUMULATES ? kind_of(d, 2) : INTEGERS;
    unsigned bits = ROW_VGPR + column_of(INTEGERS, 3);
    add_move(p, result, ROW_VGPR + column_of(old_kind, 3));
    for (unsigned i = 1; i < dwords; i++)
        add_move(p, result + i, bits);
    add_plain(p, GCN_OP_V_CMP_LT_U32, 0, bits, bits + 1);
    d->inst.dst = (gcn_operand)(d->info->flags & GCN_SCALAR_DST ? SCALAR_RESULT : result);
    d->result.result_count = dwords > 0 || d->info->kind != GCN_KIND_OTHER ? dwords : 1;
    if (d->inst.op == GCN_OP_V_SWAP_B32) {
        add_move(p, result + 1, d->inst.src[0]);
        d->inst.src[0] = (gcn_operand)(result + 1);
        d->result.result_count = 2;
    }

    add_under_exec(d, result);
    if (d->info->flags & GCN_SCALAR_DST)
        add_move(p, result, SCALAR_RESULT);
    if (d->result.inst.sdst != GCN_NONE)
        keep_mask(p, result + d->result.result_count++, d->result.inst.sdst);
}

probe add_probe(program *p, generator *g, gcn_op op, probe_style style, unsigned first_result)
{
    draft d = {.p = p, .g = g, .info = gcn_info(op), .style = style};
    d.inst = plain_inst(p->target.isa, op, 0, 0, 0);
    d.result.first_result = first_result;
    if (style == PROBE_MODIFIED || style == PROBE_SDWA) {
        choose_modifiers(&d);
    } else if (style == PROBE_DPP) {
        choose_dpp(&d);
    }
    choose_sources(&d);

    unsigned dwords = gcn_type_dwords((gcn_type)d.info->dst, p->target.wave_size);
    if (is_scalar_op(op))
        add_scalar_probe(&d, dwords);
    else
        add_vector_probe(&d, dwords);
    return d.result;
}

static bool is_in_row(gcn_operand operand, unsigned first)
{
    return operand >= first && operand < first + ROW_WORDS;
}

uint64_t probe_source(const probe *tried, unsigned source, const uint32_t *vector_row,
                      const uint32_t *scalar_row)
{
    gcn_operand operand = tried->inst.src[source];
    if (!is_in_row(operand, ROW_VGPR) && !is_in_row(operand, ROW_SGPR))
        return tried->known[source];
    const uint32_t *words = gcn_is_vgpr(operand) ? vector_row + (operand - ROW_VGPR)
                                                 : scalar_row + (operand - ROW_SGPR);
    return words[0] | (uint64_t)words[1] << 32;
}
