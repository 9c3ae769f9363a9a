/* Integer and bit operations. One case serves every width and sign, which the types supply. */
#include "tools/reference/vector.h"

static bool give_with_carry(operation *o, int64_t value)
{
    o->flag = value < 0 || value > UINT32_MAX;
    return give_saturating(o, value);
}

static int64_t product24(const operation *o)
{
    if (type_is_signed((gcn_type)op_info(o->w)->dst))
        return sign_extend(o->src[0].bits, 24) * sign_extend(o->src[1].bits, 24);
    return (int64_t)field(o->src[0].bits, 0, 24) * field(o->src[1].bits, 0, 24);
}

/* The flag is bit 64 of the exact sum. */
static bool multiply_add_64(operation *o, bool is_signed)
{
    uint64_t product = (uint64_t)o->src[0].integer * (uint64_t)o->src[1].integer;
    uint64_t addend = o->src[2].bits;
    uint64_t sum = product + addend;
    o->flag = (sum < addend) != (is_signed && bit(product ^ addend, 63));
    bool overflows = o->flag != (is_signed && bit(sum, 63));
    if (!overflows || !clamps_integers(o))
        return give_bits(o, sum);
    if (!is_signed)
        return give_bits(o, UINT64_MAX);
    return give_integer(o, o->flag ? INT64_MIN : INT64_MAX);
}

static bool arithmetic(operation *o)
{
    int64_t a = o->src[0].integer;
    int64_t b = o->src[1].integer;
    int64_t c = o->src[2].integer; /* 0 where there is no third source */
    switch (o->op) {
    case GCN_OP_V_ADD_NC_U32:
    case GCN_OP_V_ADD_NC_I32:
    case GCN_OP_V_ADD_NC_U16:
    case GCN_OP_V_ADD_NC_I16:
    case GCN_OP_V_PK_ADD_U16:
    case GCN_OP_V_PK_ADD_I16: return give_saturating(o, a + b);
    case GCN_OP_V_SUB_NC_U32:
    case GCN_OP_V_SUB_NC_I32:
    case GCN_OP_V_SUB_NC_U16:
    case GCN_OP_V_SUB_NC_I16:
    case GCN_OP_V_PK_SUB_U16:
    case GCN_OP_V_PK_SUB_I16: return give_saturating(o, a - b);
    case GCN_OP_V_SUBREV_NC_U32: return give_saturating(o, b - a);
    case GCN_OP_V_ADD_CO_U32:
    case GCN_OP_V_ADD_CO_CI_U32: return give_with_carry(o, a + b + c);
    case GCN_OP_V_SUB_CO_U32:
    case GCN_OP_V_SUB_CO_CI_U32: return give_with_carry(o, a - b - c);
    case GCN_OP_V_SUBREV_CO_U32:
    case GCN_OP_V_SUBREV_CO_CI_U32: return give_with_carry(o, b - a - c);
    case GCN_OP_V_ADD3_U32: return give_integer(o, a + b + c);
    case GCN_OP_V_MUL_LO_U32:
    case GCN_OP_V_MUL_LO_I32: return give_bits(o, (uint64_t)a * (uint64_t)b);
    case GCN_OP_V_MUL_HI_U32:
    case GCN_OP_V_MUL_HI_I32: return give_bits(o, (uint64_t)a * (uint64_t)b >> 32);
    case GCN_OP_V_MUL_U32_U24:
    case GCN_OP_V_MUL_I32_I24:
    case GCN_OP_V_MAD_U32_U24:
    case GCN_OP_V_MAD_I32_I24: return give_saturating(o, product24(o) + c);
    case GCN_OP_V_MUL_HI_U32_U24:
    case GCN_OP_V_MUL_HI_I32_I24: return give_integer(o, product24(o) >> 32);
    case GCN_OP_V_MUL_LO_U16:
    case GCN_OP_V_PK_MUL_LO_U16:
    case GCN_OP_V_MAD_U16:
    case GCN_OP_V_MAD_I16:
    case GCN_OP_V_PK_MAD_U16:
    case GCN_OP_V_PK_MAD_I16:
    case GCN_OP_V_MAD_U32_U16:
    case GCN_OP_V_MAD_I32_I16: return give_saturating(o, a * b + c);
    case GCN_OP_V_MAD_U64_U32: return multiply_add_64(o, false);
    case GCN_OP_V_MAD_I64_I32: return multiply_add_64(o, true);
    default: return false;
    }
}

static bool selection(operation *o)
{
    int64_t a = o->src[0].integer;
    int64_t b = o->src[1].integer;
    int64_t c = o->src[2].integer;
    switch (o->op) {
    case GCN_OP_V_MOV_B32: return give_integer(o, a);
    case GCN_OP_V_CNDMASK_B32: return give_integer(o, c ? b : a);
    case GCN_OP_V_MIN_U32:
    case GCN_OP_V_MIN_I32:
    case GCN_OP_V_MIN_U16:
    case GCN_OP_V_MIN_I16:
    case GCN_OP_V_PK_MIN_U16:
    case GCN_OP_V_PK_MIN_I16: return give_integer(o, smaller(a, b));
    case GCN_OP_V_MAX_U32:
    case GCN_OP_V_MAX_I32:
    case GCN_OP_V_MAX_U16:
    case GCN_OP_V_MAX_I16:
    case GCN_OP_V_PK_MAX_U16:
    case GCN_OP_V_PK_MAX_I16: return give_integer(o, larger(a, b));
    case GCN_OP_V_MIN3_U32:
    case GCN_OP_V_MIN3_I32:
    case GCN_OP_V_MIN3_U16:
    case GCN_OP_V_MIN3_I16: return give_integer(o, smaller(smaller(a, b), c));
    case GCN_OP_V_MAX3_U32:
    case GCN_OP_V_MAX3_I32:
    case GCN_OP_V_MAX3_U16:
    case GCN_OP_V_MAX3_I16: return give_integer(o, larger(larger(a, b), c));
    case GCN_OP_V_MED3_U32:
    case GCN_OP_V_MED3_I32:
    case GCN_OP_V_MED3_U16:
    case GCN_OP_V_MED3_I16: return give_integer(o, larger(smaller(a, b), smaller(larger(a, b), c)));
    default: return false;
    }
}

static bool shifts(operation *o)
{
    const source *a = &o->src[0];
    const source *b = &o->src[1];
    uint64_t c = o->src[2].bits;
    uint64_t count_mask = o->width - 1;
    switch (o->op) {
    case GCN_OP_V_LSHL_B32:
    case GCN_OP_V_LSHL_B64: return give_bits(o, a->bits << (b->bits & count_mask));
    case GCN_OP_V_LSHR_B32:
    case GCN_OP_V_LSHR_B64: return give_bits(o, a->bits >> (b->bits & count_mask));
    case GCN_OP_V_ASHR_I32:
    case GCN_OP_V_ASHR_I64: return give_integer(o, a->integer >> (b->bits & count_mask));
    case GCN_OP_V_LSHLREV_B16:
    case GCN_OP_V_PK_LSHLREV_B16:
    case GCN_OP_V_LSHLREV_B32:
    case GCN_OP_V_LSHLREV_B64: return give_bits(o, b->bits << (a->bits & count_mask));
    case GCN_OP_V_LSHRREV_B16:
    case GCN_OP_V_PK_LSHRREV_B16:
    case GCN_OP_V_LSHRREV_B32:
    case GCN_OP_V_LSHRREV_B64: return give_bits(o, b->bits >> (a->bits & count_mask));
    case GCN_OP_V_ASHRREV_I16:
    case GCN_OP_V_PK_ASHRREV_I16:
    case GCN_OP_V_ASHRREV_I32:
    case GCN_OP_V_ASHRREV_I64: return give_integer(o, b->integer >> (a->bits & count_mask));
    case GCN_OP_V_LSHL_ADD_U32: return give_bits(o, (a->bits << b->bits % 32) + c);
    case GCN_OP_V_LSHL_OR_B32: return give_bits(o, a->bits << b->bits % 32 | c);
    case GCN_OP_V_ADD_LSHL_U32: return give_bits(o, (a->bits + b->bits) << c % 32);
    case GCN_OP_V_ALIGNBIT_B32: return give_bits(o, (a->bits << 32 | b->bits) >> c % 32);
    case GCN_OP_V_ALIGNBYTE_B32: return give_bits(o, (a->bits << 32 | b->bits) >> 8 * (c % 4));
    case GCN_OP_V_BFM_B32: return give_bits(o, low_mask(a->bits % 32) << b->bits % 32);
    case GCN_OP_V_BFE_U32: return give_bits(o, field(a->bits, b->bits % 32, c % 32));
    case GCN_OP_V_BFE_I32:
        return give_integer(o, sign_extend((uint64_t)(a->integer >> b->bits % 32), c % 32));
    default: return false;
    }
}

static bool logic(operation *o)
{
    uint64_t a = o->src[0].bits;
    uint64_t b = o->src[1].bits;
    uint64_t c = o->src[2].bits;
    uint64_t lanes_below = low_mask(o->lane);
    switch (o->op) {
    case GCN_OP_V_NOT_B32: return give_bits(o, ~a);
    case GCN_OP_V_AND_B32: return give_bits(o, a & b);
    case GCN_OP_V_OR_B32: return give_bits(o, a | b);
    case GCN_OP_V_XOR_B32: return give_bits(o, a ^ b);
    case GCN_OP_V_XNOR_B32: return give_bits(o, ~(a ^ b));
    case GCN_OP_V_OR3_B32: return give_bits(o, a | b | c);
    case GCN_OP_V_XOR3_B32: return give_bits(o, a ^ b ^ c);
    case GCN_OP_V_AND_OR_B32: return give_bits(o, (a & b) | c);
    case GCN_OP_V_XAD_U32: return give_bits(o, (a ^ b) + c);
    case GCN_OP_V_BFI_B32: return give_bits(o, (a & b) | (~a & c));
    case GCN_OP_V_BFREV_B32: return give_bits(o, reverse_bits(a, 32));
    case GCN_OP_V_FFBH_U32: return give_integer(o, leading_zeros(a, 32));
    case GCN_OP_V_FFBH_I32: return give_integer(o, leading_sign_bits(a, 32));
    case GCN_OP_V_FFBL_B32: return give_integer(o, first_one(a));
    case GCN_OP_V_BCNT_U32_B32: return give_bits(o, count_ones(a) + b);
    case GCN_OP_V_MBCNT_LO_U32_B32: return give_bits(o, count_ones(a & lanes_below) + b);
    case GCN_OP_V_MBCNT_HI_U32_B32: return give_bits(o, count_ones(a & lanes_below >> 32) + b);
    default: return false;
    }
}

bool integer_operation(operation *o)
{
    return selection(o) || arithmetic(o) || shifts(o) || logic(o);
}
