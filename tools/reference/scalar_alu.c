/* SOP1, SOP2, SOPK and SOPC arithmetic. */
#include "tools/reference/wave.h"

typedef struct scalar_operation {
    wave *w;
    uint64_t a, b;  /* extended by their types */
    uint64_t old;   /* the destination's value */
    unsigned width; /* of the first source */
    uint64_t result;
} scalar_operation;

/* Each way to finish an instruction returns true, which tells that the opcode was known. */

static bool keep_scc(scalar_operation *s, uint64_t result)
{
    s->result = result;
    return true;
}

static bool with_scc(scalar_operation *s, uint64_t result, bool scc)
{
    s->w->scc = scc;
    return keep_scc(s, result);
}

static bool with_nonzero(scalar_operation *s, uint64_t result)
{
    return with_scc(s, result, (result & low_mask(s->width)) != 0);
}

static bool with_carry(scalar_operation *s, uint64_t result)
{
    return with_scc(s, result, result > UINT32_MAX);
}

static bool with_overflow(scalar_operation *s, uint64_t result)
{
    return with_scc(s, result, sign_extend(result, 32) != (int64_t)result);
}

static bool choose(scalar_operation *s, bool first)
{
    return with_scc(s, first ? s->a : s->b, first);
}

static uint64_t magnitude(uint64_t value)
{
    return bit(value, 31) ? 0 - value : value;
}

static bool arithmetic(scalar_operation *s)
{
    uint64_t a = s->a;
    uint64_t b = s->b;
    switch ((gcn_op)s->w->inst.op) {
    case GCN_OP_S_ADD_U32: return with_carry(s, a + b);
    case GCN_OP_S_SUB_U32: return with_carry(s, a - b);
    case GCN_OP_S_ADDC_U32: return with_carry(s, a + b + s->w->scc);
    case GCN_OP_S_SUBB_U32: return with_carry(s, a - b - s->w->scc);
    case GCN_OP_S_LSHL1_ADD_U32: return with_carry(s, (a << 1) + b);
    case GCN_OP_S_LSHL2_ADD_U32: return with_carry(s, (a << 2) + b);
    case GCN_OP_S_LSHL3_ADD_U32: return with_carry(s, (a << 3) + b);
    case GCN_OP_S_LSHL4_ADD_U32: return with_carry(s, (a << 4) + b);
    case GCN_OP_S_ADD_I32:
    case GCN_OP_S_ADDK_I32: return with_overflow(s, a + b);
    case GCN_OP_S_SUB_I32: return with_overflow(s, a - b);
    case GCN_OP_S_MUL_I32:
    case GCN_OP_S_MULK_I32: return keep_scc(s, a * b);
    case GCN_OP_S_MUL_HI_U32:
    case GCN_OP_S_MUL_HI_I32: return keep_scc(s, a * b >> 32);
    case GCN_OP_S_MIN_I32:
    case GCN_OP_S_MIN_U32: return choose(s, (int64_t)a < (int64_t)b);
    case GCN_OP_S_MAX_I32:
    case GCN_OP_S_MAX_U32: return choose(s, (int64_t)a > (int64_t)b);
    case GCN_OP_S_ABS_I32: return with_nonzero(s, magnitude(a));
    case GCN_OP_S_ABSDIFF_I32: return with_nonzero(s, magnitude(a - b));
    default: return false;
    }
}

static bool moves(scalar_operation *s)
{
    uint64_t a = s->a;
    uint64_t b = s->b;
    switch ((gcn_op)s->w->inst.op) {
    case GCN_OP_S_MOV_B32:
    case GCN_OP_S_MOV_B64: return keep_scc(s, a);
    case GCN_OP_S_MOVK_I32: return keep_scc(s, b);
    case GCN_OP_S_CMOV_B32:
    case GCN_OP_S_CMOV_B64: return keep_scc(s, s->w->scc ? a : s->old);
    case GCN_OP_S_CMOVK_I32: return keep_scc(s, s->w->scc ? b : s->old);
    case GCN_OP_S_CSELECT_B32:
    case GCN_OP_S_CSELECT_B64: return keep_scc(s, s->w->scc ? a : b);
    case GCN_OP_S_SEXT_I32_I8: return keep_scc(s, (uint64_t)sign_extend(a, 8));
    case GCN_OP_S_SEXT_I32_I16: return keep_scc(s, (uint64_t)sign_extend(a, 16));
    case GCN_OP_S_PACK_LL_B32_B16: return keep_scc(s, with_field(a, 16, 16, b));
    case GCN_OP_S_PACK_LH_B32_B16: return keep_scc(s, with_field(b, 0, 16, a));
    case GCN_OP_S_PACK_HH_B32_B16: return keep_scc(s, with_field(b, 0, 16, a >> 16));
    default: return false;
    }
}

/* The labels of an instruction's 32-bit and 64-bit forms. */
#define BOTH(name) GCN_OP_S_##name##_B32 : case GCN_OP_S_##name##_B64

static bool logic(scalar_operation *s)
{
    uint64_t a = s->a;
    uint64_t b = s->b;
    switch ((gcn_op)s->w->inst.op) {
    case BOTH(NOT): return with_nonzero(s, ~a);
    case BOTH(AND):
    case BOTH(AND_SAVEEXEC): return with_nonzero(s, a & b);
    case BOTH(OR):
    case BOTH(OR_SAVEEXEC): return with_nonzero(s, a | b);
    case BOTH(XOR):
    case BOTH(XOR_SAVEEXEC): return with_nonzero(s, a ^ b);
    case BOTH(NAND):
    case BOTH(NAND_SAVEEXEC): return with_nonzero(s, ~(a & b));
    case BOTH(NOR):
    case BOTH(NOR_SAVEEXEC): return with_nonzero(s, ~(a | b));
    case BOTH(XNOR):
    case BOTH(XNOR_SAVEEXEC): return with_nonzero(s, ~(a ^ b));
    case BOTH(ORN2):
    case BOTH(ORN2_SAVEEXEC): return with_nonzero(s, a | ~b);
    case BOTH(ORN1_SAVEEXEC): return with_nonzero(s, ~a | b);
    case BOTH(ANDN2):
    case BOTH(ANDN2_SAVEEXEC):
    case BOTH(ANDN2_WREXEC): return with_nonzero(s, a & ~b);
    case BOTH(ANDN1_SAVEEXEC):
    case BOTH(ANDN1_WREXEC): return with_nonzero(s, ~a & b);
    default: return false;
    }
}

static uint64_t quad_mask(uint64_t mask)
{
    uint64_t quads = 0;
    for (unsigned i = 0; i < 16; i++)
        quads |= (uint64_t)(field(mask, 4 * i, 4) != 0) << i;
    return quads;
}

static uint64_t double_each_bit(uint64_t value)
{
    uint64_t doubled = 0;
    for (unsigned i = 0; i < 32; i++)
        doubled |= bit(value, i) ? 3ull << 2 * i : 0;
    return doubled;
}

static bool bit_fields(scalar_operation *s)
{
    uint64_t a = s->a;
    unsigned shift = (unsigned)(s->b % s->width);
    unsigned length = field(s->b, 16, 7);
    unsigned result_width = type_width((gcn_type)op_info(s->w)->dst);
    unsigned position = (unsigned)(a % result_width);
    switch ((gcn_op)s->w->inst.op) {
    case BOTH(LSHL): return with_nonzero(s, a << shift);
    case BOTH(LSHR): return with_nonzero(s, a >> shift);
    case GCN_OP_S_ASHR_I32:
    case GCN_OP_S_ASHR_I64: return with_nonzero(s, (uint64_t)((int64_t)a >> shift));
    case GCN_OP_S_BFE_U32:
    case GCN_OP_S_BFE_U64: return with_nonzero(s, a >> shift & low_mask(length));
    case GCN_OP_S_BFE_I32:
    case GCN_OP_S_BFE_I64:
        return with_nonzero(s, (uint64_t)sign_extend((uint64_t)((int64_t)a >> shift), length));
    case BOTH(BFM): return keep_scc(s, low_mask(position) << s->b % result_width);
    case BOTH(BITSET0): return keep_scc(s, with_field(s->old, position, 1, 0));
    case BOTH(BITSET1): return keep_scc(s, with_field(s->old, position, 1, 1));
    case BOTH(BITCMP0): return with_scc(s, 0, !bit(a, shift));
    case BOTH(BITCMP1): return with_scc(s, 0, bit(a, shift));
    case BOTH(BREV): return keep_scc(s, reverse_bits(a, s->width));
    case BOTH(BCNT0_I32): return with_nonzero(s, s->width - count_ones(a));
    case BOTH(BCNT1_I32): return with_nonzero(s, count_ones(a));
    case BOTH(FF0_I32): return keep_scc(s, (uint32_t)first_one(~a & low_mask(s->width)));
    case BOTH(FF1_I32): return keep_scc(s, (uint32_t)first_one(a));
    case BOTH(FLBIT_I32): return keep_scc(s, (uint32_t)leading_zeros(a, s->width));
    case GCN_OP_S_FLBIT_I32:
    case GCN_OP_S_FLBIT_I32_I64: return keep_scc(s, (uint32_t)leading_sign_bits(a, s->width));
    case BOTH(QUADMASK): return with_nonzero(s, quad_mask(a));
    case BOTH(WQM): return with_nonzero(s, double_each_bit(double_each_bit(quad_mask(a))));
    case GCN_OP_S_BITREPLICATE_B64_B32: return keep_scc(s, double_each_bit(a));
    default: return false;
    }
}

static uint64_t read_source(const wave *w, unsigned index)
{
    gcn_type type = (gcn_type)op_info(w)->src[index];
    uint64_t value = read_operand(w, w->inst.src[index], type, 0);
    return type_is_signed(type) ? (uint64_t)sign_extend(value, type_width(type)) : value;
}

static uint64_t read_second_source(const wave *w)
{
    gcn_type type = (gcn_type)op_info(w)->src[0];
    if (op_has(w, GCN_WRITES_EXEC))
        return read_operand(w, GCN_EXEC_LO, type, 0);
    if (w->inst.encoding != GCN_ENC_SOPK)
        return read_source(w, 1);
    return type == GCN_TYPE_U32 ? w->inst.simm16 : (uint64_t)sign_extend(w->inst.simm16, 16);
}

static bool saves_old_exec(const wave *w)
{
    switch ((gcn_op)w->inst.op) {
    case BOTH(ANDN1_WREXEC):
    case BOTH(ANDN2_WREXEC): return false;
    default: return op_has(w, GCN_WRITES_EXEC);
    }
}

void run_scalar_alu(wave *w)
{
    const gcn_op_info *info = op_info(w);
    gcn_type type = (gcn_type)info->dst;
    scalar_operation s = {.w = w,
                          .a = read_source(w, 0),
                          .b = read_second_source(w),
                          .old = read_operand(w, w->inst.dst, type, 0),
                          .width = type_width((gcn_type)info->src[0])};
    if (info->kind == GCN_KIND_COMPARE) {
        w->scc = compare_integers(w, (gcn_type)info->src[0], s.a, s.b);
    } else if (moves(&s) || arithmetic(&s) || logic(&s) || bit_fields(&s)) {
        write_operand(w, w->inst.dst, type, 0, saves_old_exec(w) ? s.b : s.result);
        if (op_has(w, GCN_WRITES_EXEC))
            write_operand(w, GCN_EXEC_LO, type, 0, s.result);
    } else {
        wave_unsupported(w);
    }
}
