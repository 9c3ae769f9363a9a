/* v_cmp and v_cmpx. */
#include "recompiler/lift/vector_alu.h"

static ir_ref compare_ordered(ir_builder *b, unsigned condition, ir_ref x, ir_ref y)
{
    switch (condition) {
    case GCN_COND_LT: return ir_binary(b, IR_OP_FLT, x, y);
    case GCN_COND_GT: return ir_binary(b, IR_OP_FLT, y, x);
    case GCN_COND_LE: return ir_binary(b, IR_OP_FLE, x, y);
    case GCN_COND_GE: return ir_binary(b, IR_OP_FLE, y, x);
    case GCN_COND_EQ: return ir_binary(b, IR_OP_FEQ, x, y);
    case GCN_COND_LG: return ir_binary(b, IR_OP_FNE, x, y);
    case GCN_COND_O: return ir_not(b, float_either_is_nan(b, x, y));
    default: return IR_FALSE;
    }
}

/* An order takes one instruction on a host with 64-bit integers, and five in words. Words are
 * better where they may fold, and for the equalities that waterfall loops are known by. */
static ir_ref compare_pairs(vector_op *v, gcn_condition condition, gcn_type type)
{
    ir_builder *b = v->b;
    word_pair x = vector_pair(v, 0);
    word_pair y = vector_pair(v, 1);
    bool is_order = condition == GCN_COND_LT || condition == GCN_COND_GT ||
                    condition == GCN_COND_LE || condition == GCN_COND_GE;
    if (!is_order || ir_is_const(b->fn, x.high) || ir_is_const(b->fn, y.high))
        return int_compare_pairs(b, condition, type, x, y);
    ir_ref whole = ir_pack(b, x.low, x.high);
    return int_compare(b, condition, type, whole, ir_pack(b, y.low, y.high));
}

ir_ref vector_compare_values(ir_builder *b, const gcn_op_info *info, ir_ref x, ir_ref y)
{
    gcn_type type = (gcn_type)info->src[0];
    gcn_condition condition = (gcn_condition)info->condition;
    if (condition >= GCN_COND_UNORDERED)
        return ir_not(b, compare_ordered(b, condition ^ GCN_COND_TRU, x, y));
    return gcn_type_is_float(type) ? compare_ordered(b, condition, x, y)
                                   : int_compare(b, condition, type, x, y);
}

static ir_ref compare(vector_op *v)
{
    gcn_type type = (gcn_type)v->info->src[0];
    if (type >= GCN_TYPE_B64 && !gcn_type_is_float(type))
        return compare_pairs(v, (gcn_condition)v->info->condition, type);
    return vector_compare_values(v->b, v->info, v->src[0], v->src[1]);
}

/* Zero, denormal, normal, infinite, signaling NaN and quiet NaN, in the order of their bits. */
enum { KINDS = 6 };

/* Each kind's bit in the mask, for a positive and for a negative sign. */
static const uint8_t class_bits[2][KINDS] = {{6, 7, 8, 9, 0, 1}, {5, 4, 3, 2, 0, 1}};

typedef struct float_bits {
    ir_ref magnitude; /* an f64 keeps only whether its low word is 0, in bit 0 */
    ir_ref negative;
    uint32_t starts[KINDS + 1];
} float_bits;

static float_bits split_float(vector_op *v)
{
    ir_builder *b = v->b;
    float_layout layout = float_layout_of((gcn_type)v->info->src[0]);
    uint32_t normal = 1u << layout.exponent_shift;
    uint32_t sign = normal << layout.exponent_bits;
    uint32_t infinity = sign - normal;
    word_pair words = vector_read_float_bits(v, 0);

    float_bits x = {.starts = {0, 1, normal, infinity, infinity + 1, infinity + normal / 2, sign}};
    x.magnitude = int_mask(b, words.high, sign - 1);
    x.magnitude = ir_or(b, x.magnitude, ir_binary_u32(b, IR_OP_UMIN, words.low, 1));
    x.negative = int_is_nonzero(b, int_mask(b, words.high, sign));
    return x;
}

static ir_ref is_within(ir_builder *b, ir_ref x, uint32_t first, uint32_t count)
{
    if (count == 1)
        return ir_binary_u32(b, IR_OP_IEQ, x, first);
    return ir_binary_u32(b, IR_OP_ULT, ir_binary_u32(b, IR_OP_ISUB, x, first), count);
}

/* One test for each run of neighbouring kinds. */
static ir_ref is_among(ir_builder *b, const float_bits *x, uint32_t mask, const uint8_t *bits)
{
    ir_ref found = IR_FALSE;
    for (unsigned first = 0; first < KINDS; first++) {
        unsigned end = first;
        while (end < KINDS && mask >> bits[end] & 1)
            end++;
        if (end > first) {
            uint32_t start = x->starts[first];
            found = ir_or(b, found, is_within(b, x->magnitude, start, x->starts[end] - start));
        }
        first = end;
    }
    return found;
}

static ir_ref class_bit(ir_builder *b, const float_bits *x)
{
    ir_ref bit = ir_u32(b, class_bits[0][KINDS - 1]);
    for (unsigned kind = KINDS - 1; kind-- > 0;) {
        ir_ref choice = ir_u32(b, class_bits[0][kind]);
        choice = int_constant_if(b, x->negative, class_bits[1][kind], choice);
        ir_ref reached = ir_binary_u32(b, IR_OP_ULT, x->magnitude, x->starts[kind + 1]);
        bit = ir_select(b, reached, choice, bit);
    }
    return bit;
}

static ir_ref test_class(vector_op *v)
{
    ir_builder *b = v->b;
    float_bits x = split_float(v);
    uint32_t mask;
    if (!ir_match_u32(b, v->src[1], &mask)) {
        ir_ref shifted = ir_binary(b, IR_OP_SHR, v->src[1], class_bit(b, &x));
        return int_is_nonzero(b, int_mask(b, shifted, 1));
    }
    ir_ref if_positive = is_among(b, &x, mask, class_bits[0]);
    return ir_select(b, x.negative, is_among(b, &x, mask, class_bits[1]), if_positive);
}

void vector_compare(vector_op *v)
{
    vector_read_sources(v);
    vector_write_mask(v, v->info->kind == GCN_KIND_CLASS ? test_class(v) : compare(v));
}
