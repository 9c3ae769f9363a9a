/* Operations on the bytes, nibbles or halves of a dword: differences, dot products, permutes. */
#include "tools/reference/vector.h"

#include <stdlib.h>

/* When masked, an element is left out where b is 0. */
static int64_t sum_of_differences(uint64_t a, uint64_t b, unsigned width, bool masked)
{
    int64_t sum = 0;
    for (unsigned at = 0; at < 32; at += width)
        if (!masked || field(b, at, width))
            sum += llabs((int64_t)field(a, at, width) - field(b, at, width));
    return sum;
}

static bool four_sums_of_differences(operation *o, bool masked)
{
    uint64_t sums = 0;
    for (unsigned i = 0; i < 4; i++) {
        int64_t sum = sum_of_differences(o->src[0].bits >> 8 * i, o->src[1].bits, 8, masked) +
                      field(o->src[2].bits, 16 * i, 16);
        sums = with_field(sums, 16 * i, 16,
                          (uint64_t)(clamps_integers(o) ? saturate(sum, 16, false) : sum));
    }
    return give_bits(o, sums);
}

static int64_t dot_product(uint64_t a, uint64_t b, unsigned width, bool is_signed)
{
    int64_t sum = 0;
    for (unsigned at = 0; at < 32; at += width)
        sum += is_signed ? sign_extend(a >> at, width) * sign_extend(b >> at, width)
                         : (int64_t)field(a, at, width) * field(b, at, width);
    return sum;
}

static uint64_t average_bytes(uint64_t a, uint64_t b, uint64_t rounding)
{
    uint64_t averages = 0;
    for (unsigned at = 0; at < 32; at += 8)
        averages |= (field(a, at, 8) + field(b, at, 8) + field(rounding, at, 1)) / 2 << at;
    return averages;
}

static uint64_t permute_bytes(uint64_t bytes, uint64_t selects)
{
    uint64_t permuted = 0;
    for (unsigned at = 0; at < 32; at += 8) {
        uint32_t select = field(selects, at, 8);
        bool filled = select > 12 || (select / 4 == 2 && bit(bytes, 16 * (select - 8) + 15));
        uint32_t filler = filled ? 0xff : 0;
        permuted |= (select < 8 ? field(bytes, 8 * select, 8) : filler) << at;
    }
    return permuted;
}

bool packed_integer_operation(operation *o)
{
    uint64_t a = o->src[0].bits;
    uint64_t b = o->src[1].bits;
    int64_t c = o->src[2].integer;
    switch (o->op) {
    case GCN_OP_V_SAD_U8: return give_saturating(o, sum_of_differences(a, b, 8, false) + c);
    case GCN_OP_V_MSAD_U8: return give_saturating(o, sum_of_differences(a, b, 8, true) + c);
    case GCN_OP_V_SAD_U16: return give_saturating(o, sum_of_differences(a, b, 16, false) + c);
    case GCN_OP_V_SAD_U32: return give_saturating(o, sum_of_differences(a, b, 32, false) + c);
    case GCN_OP_V_SAD_HI_U8:
        return give_saturating(o, (sum_of_differences(a, b, 8, false) << 16) + c);
    case GCN_OP_V_QSAD_PK_U16_U8: return four_sums_of_differences(o, false);
    case GCN_OP_V_MQSAD_PK_U16_U8: return four_sums_of_differences(o, true);
    case GCN_OP_V_MQSAD_U32_U8:
        return give_saturating(o, sum_of_differences(a >> 8 * o->part, b, 8, true) +
                                      field(o->src[2].bits, 0, 32));
    case GCN_OP_V_DOT2_I32_I16:
    case GCN_OP_V_DOT2_U32_U16:
        return give_saturating(o, o->src[0].integer * o->src[1].integer +
                                      o->high[0].integer * o->high[1].integer + c);
    case GCN_OP_V_DOT4C_I32_I8:
    case GCN_OP_V_DOT4_I32_I8: return give_saturating(o, dot_product(a, b, 8, true) + c);
    case GCN_OP_V_DOT4_U32_U8: return give_saturating(o, dot_product(a, b, 8, false) + c);
    case GCN_OP_V_DOT8_I32_I4: return give_saturating(o, dot_product(a, b, 4, true) + c);
    case GCN_OP_V_DOT8_U32_U4: return give_saturating(o, dot_product(a, b, 4, false) + c);
    case GCN_OP_V_LERP_U8: return give_bits(o, average_bytes(a, b, o->src[2].bits));
    case GCN_OP_V_PERM_B32: return give_bits(o, permute_bytes(a << 32 | b, o->src[2].bits));
    case GCN_OP_V_SAT_PK_U8_I16:
        return give_integer(o, saturate(sign_extend(a >> 16, 16), 8, false) << 8 |
                                   saturate(sign_extend(a, 16), 8, false));
    default: return false;
    }
}
