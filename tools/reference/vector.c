/* Vector ALU operands and results: SDWA, DPP, op_sel, packed halves and every modifier. */
#include "tools/reference/vector.h"

#include <fenv.h>
#include <math.h>

#define MAX_PARTS 4

/* What is the same for all lanes. */
typedef struct plan {
    gcn_type result_type;
    gcn_type source_types[3];
    float_rules source_rules[3];
    unsigned parts;
} plan;

static bool is_packed(gcn_type type)
{
    return type == GCN_TYPE_PK_F16 || type == GCN_TYPE_PK_I16 || type == GCN_TYPE_PK_U16;
}

static unsigned select_width(unsigned select)
{
    if (select == GCN_SEL_DWORD)
        return 32;
    return select >= GCN_SEL_WORD_0 ? 16 : 8;
}

static unsigned select_position(unsigned select)
{
    return select == GCN_SEL_DWORD ? 0 : select % 4 * select_width(select);
}

/* Brings the bits that the instruction wants to the bottom. */
static uint64_t select_source(const wave *w, gcn_type type, unsigned index, unsigned part,
                              uint64_t raw)
{
    const gcn_inst *inst = &w->inst;
    if (inst->extension == GCN_EXT_SDWA && index < 2) {
        unsigned select = inst->sdwa.src_sel[index];
        uint32_t selected = field(raw, select_position(select), select_width(select));
        bool extend = bit(inst->sdwa.sext, index) && !gcn_type_is_float(type);
        return extend ? (uint64_t)sign_extend(selected, select_width(select)) : selected;
    }
    if (type_width(type) != 16)
        return raw;
    if (!is_packed(type))
        return bit(inst->op_sel, index) ? raw >> 16 : raw;
    if (inst->encoding != GCN_ENC_VOP3P)
        return raw >> 16 * part;
    return bit(part ? inst->op_sel_hi : inst->op_sel, index) ? raw >> 16 : raw;
}

static uint64_t apply_abs_and_neg(const wave *w, gcn_type type, unsigned index, unsigned part,
                                  uint64_t bits)
{
    const gcn_inst *inst = &w->inst;
    if (!gcn_type_is_float(type) && inst->op != GCN_OP_V_MOV_B32 &&
        inst->op != GCN_OP_V_CNDMASK_B32)
        return bits;
    uint64_t sign = 1ull << (type_width(type) - 1);
    bool high = part && is_packed(type) && inst->encoding == GCN_ENC_VOP3P;
    if (bit(inst->abs, index))
        bits &= ~sign;
    return bit(high ? inst->neg_hi : inst->neg, index) ? bits ^ sign : bits;
}

static source make_source(const wave *w, const plan *p, unsigned index, unsigned part, uint64_t raw)
{
    gcn_type type = p->source_types[index];
    unsigned width = type_width(type);
    uint64_t bits = select_source(w, type, index, part, raw) & low_mask(width);
    source made = {.bits = apply_abs_and_neg(w, type, index, part, bits)};
    made.integer = type_is_signed(type) ? sign_extend(made.bits, width) : (int64_t)made.bits;
    if (gcn_type_is_float(type))
        made.real = float_input(&p->source_rules[index], made.bits);
    return made;
}

/* Returns false if DPP disables the lane. */
static bool read_sources(operation *o, const plan *p)
{
    const wave *w = o->w;
    bool dpp = w->inst.extension == GCN_EXT_DPP16 || w->inst.extension == GCN_EXT_DPP8;
    for (unsigned i = 0; i < 3 && p->source_types[i] != GCN_TYPE_NONE; i++) {
        gcn_type type = p->source_types[i];
        uint64_t raw = read_operand(w, w->inst.src[i], type, o->lane);
        uint32_t word;
        if (i == 0 && dpp) {
            if (!read_dpp(w, o->lane, &word))
                return false;
            raw = word;
        }
        if (type == GCN_TYPE_B128 && gcn_is_vgpr(w->inst.src[i]))
            raw = read_word(w, (gcn_operand)(w->inst.src[i] + o->part), o->lane);
        else if (type == GCN_TYPE_B128 && w->inst.src[i] < GCN_SCALAR_COUNT)
            raw = read_scalar(w, w->inst.src[i], o->part);
        if (type == GCN_TYPE_MASK)
            o->src[i] = (source){.bits = bit(raw, o->lane), .integer = bit(raw, o->lane)};
        else
            o->src[i] = make_source(w, p, i, o->part, raw);
        if (i < 2 && is_packed(type) && p->parts == 1)
            o->high[i] = make_source(w, p, i, 1, raw);
    }
    return true;
}

bool give_computed(operation *o, double value)
{
    if (!isnan(value))
        return give_real(o, value);
    for (unsigned i = 0; i < 3; i++)
        if (isnan(o->src[i].real))
            return give_real(o, quiet(o->src[i].real));
    return give_real(o, default_nan());
}

bool clamps_integers(const operation *o)
{
    return o->w->inst.clamp && !is_gfx7_op(o->w);
}

bool give_saturating(operation *o, int64_t value)
{
    bool is_signed = type_is_signed((gcn_type)op_info(o->w)->dst);
    return give_integer(o, clamps_integers(o) ? saturate(value, o->width, is_signed) : value);
}

static uint64_t apply_output_modifiers(const operation *o, gcn_type type)
{
    static const double factors[] = {1, 2, 4, 0.5};
    const wave *w = o->w;
    float_rules rules = o->rules;
    double value = float_round(&rules, o->real);
    bool flushes = rules.flush_outputs || rules_for(w, type).flush_outputs ||
                   (is_gfx7_op(w) && rules_for(w, GCN_TYPE_F32).flush_outputs && o->width == 16);
    if (w->inst.omod && flushes && !rules.ieee) {
        rules.flush_outputs = true;
        value = float_round(&rules, value * factors[w->inst.omod]);
        value = value == 0 ? 0 : value;
    }
    if (w->inst.clamp && (isnan(value) ? bit(w->mode, MODE_DX10_CLAMP) : value <= 0))
        value = 0;
    return float_output(&rules, w->inst.clamp && value > 1 ? 1 : value);
}

/* What the destination holds once a result of at most 32 bits is in it. */
static uint64_t place_result(const wave *w, gcn_type type, unsigned lane, uint64_t result)
{
    const gcn_inst *inst = &w->inst;
    uint32_t old = read_word(w, inst->dst, lane);
    if (inst->extension == GCN_EXT_SDWA) {
        unsigned at = select_position(inst->sdwa.dst_sel);
        unsigned width = select_width(inst->sdwa.dst_sel);
        if (inst->sdwa.dst_unused == GCN_UNUSED_SEXT)
            return (uint64_t)sign_extend(result, width) << at;
        return with_field(inst->sdwa.dst_unused == GCN_UNUSED_PRESERVE ? old : 0, at, width,
                          result);
    }
    /* The manuals give v_sat_pk_u8_i16 a whole dword, with zeros on top. */
    if (type_width(type) != 16 || is_packed(type) || (is_gfx7_op(w) && !bit(inst->op_sel, 3)) ||
        inst->op == GCN_OP_V_SAT_PK_U8_I16)
        return result;
    bool high = op_has(w, GCN_MIX)
                    ? inst->op == GCN_OP_V_FMA_MIXHI_F16 || inst->op == GCN_OP_V_MAD_MIXHI_F16
                    : bit(inst->op_sel, 3);
    return with_field(old, high ? 16 : 0, 16, result);
}

static float_rules rules_of_opcode(const wave *w, gcn_type type)
{
    float_rules rules = rules_for(w, type);
    denormal_habit habit = denormal_habit_of(w, type);
    if (habit != DENORMALS_BY_MODE)
        rules.flush_inputs = rules.flush_outputs = habit == DENORMALS_FLUSHED;
    return rules;
}

static plan make_plan(const wave *w)
{
    plan p = {.result_type = (gcn_type)op_info(w)->dst, .parts = 1};
    if (is_packed(p.result_type))
        p.parts = 2;
    else if (p.result_type == GCN_TYPE_B128)
        p.parts = 4;
    for (unsigned i = 0; i < 3; i++) {
        bool mixed_half = op_has(w, GCN_MIX) && bit(w->inst.op_sel_hi, i);
        p.source_types[i] = mixed_half ? GCN_TYPE_F16 : (gcn_type)op_info(w)->src[i];
        p.source_rules[i] = rules_of_opcode(w, p.source_types[i]);
    }
    return p;
}

static bool evaluate(operation *o)
{
    return comparison(o) || integer_operation(o) || float_operation(o) || conversion(o) ||
           packed_integer_operation(o) || division_operation(o);
}

/* Works out the dwords of a lane's destination. Returns false if the lane writes nothing. */
static bool run_lane(wave *w, operation *o, const plan *p, uint32_t *dwords)
{
    uint64_t halves[2] = {0, 0}; /* of up to 128 bits */
    o->flag = false;
    for (o->part = 0; o->part < p->parts; o->part++) {
        if (!read_sources(o, p))
            return false;
        if (!evaluate(o)) {
            wave_unsupported(w);
            return false;
        }
        uint64_t bits =
            gcn_type_is_float(p->result_type) ? apply_output_modifiers(o, p->result_type) : o->bits;
        unsigned at = o->part * o->width;
        halves[at / 64] = with_field(halves[at / 64], at % 64, o->width, bits);
    }
    halves[0] = place_result(w, p->result_type, o->lane, halves[0]);
    for (unsigned i = 0; i < MAX_PARTS; i++)
        dwords[i] = field(halves[i / 2], 32 * (i % 2), 32);
    return true;
}

/* Every lane reads before any lane writes. */
static void run_lanes(wave *w, const plan *p)
{
    operation o = {.w = w,
                   .op = (gcn_op)w->inst.op,
                   .width = p->result_type == GCN_TYPE_B128 ? 32 : type_width(p->result_type),
                   .rules = rules_of_opcode(w, p->result_type)};
    uint32_t results[MAX_LANES][MAX_PARTS];
    uint64_t written = 0;
    uint64_t flags = 0;
    for (unsigned lane = 0; find_lane(exec_mask(w), &lane); lane++) {
        o.lane = lane;
        if (!run_lane(w, &o, p, results[lane]))
            continue;
        written |= 1ull << lane;
        flags |= (uint64_t)o.flag << lane;
    }
    for (unsigned lane = 0; find_lane(written, &lane); lane++)
        for (unsigned i = 0; i < w->inst.dst_dwords; i++)
            *vgpr(w, w->inst.dst + i, lane) = results[lane][i];
    write_operand(w, w->inst.sdst, GCN_TYPE_MASK, 0, flags);
    if (op_has(w, GCN_WRITES_EXEC))
        write_operand(w, GCN_EXEC_LO, GCN_TYPE_MASK, 0, flags);
}

void run_vector_alu(wave *w)
{
    static const int host_roundings[] = {FE_TONEAREST, FE_UPWARD, FE_DOWNWARD, FE_TOWARDZERO};
    plan p = make_plan(w);
    /* v_nop and its like. */
    if (p.source_types[0] == GCN_TYPE_NONE)
        return;
    if (p.result_type == GCN_TYPE_F64)
        fesetround(host_roundings[rules_for(w, GCN_TYPE_F64).rounding]);
    run_lanes(w, &p);
    if (p.result_type == GCN_TYPE_F64)
        fesetround(FE_TONEAREST);
}
