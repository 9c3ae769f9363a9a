/* Conversions. Those that pack two values convert the source of the half being worked out. */
#include "tools/reference/vector.h"

#include <math.h>

/* Unlike the other conversions, these saturate a NaN by its sign. */
static bool floor_to_integer(operation *o, double bias)
{
    double a = o->src[0].real;
    return give_integer(
        o, float_to_integer(isnan(a) ? copysign(INFINITY, a) : floor(a + bias), 32, true));
}

static bool insert_byte(operation *o)
{
    int64_t byte = float_to_integer(rint(o->src[0].real), 8, false);
    return give_bits(o, with_field(o->src[2].bits, 8 * (o->src[1].bits % 4), 8, (uint64_t)byte));
}

static bool truncate_to_half(operation *o, double value)
{
    o->rules.rounding = ROUND_TO_ZERO;
    return give_real(o, isnan(value) ? quiet(value) : value);
}

static bool pack_halves(operation *o)
{
    float_rules half = rules_for(o->w, GCN_TYPE_F16);
    return give_bits(o, float_output(&half, o->src[1].real) << 16 |
                            float_output(&half, o->src[0].real));
}

bool conversion(operation *o)
{
    const source *a = &o->src[o->part % 2];
    bool is_signed = type_is_signed((gcn_type)op_info(o->w)->dst);
    switch (o->op) {
    case GCN_OP_V_CVT_F16_F32:
    case GCN_OP_V_CVT_F32_F16:
    case GCN_OP_V_CVT_F32_F64:
    case GCN_OP_V_CVT_F64_F32: return give_computed(o, a->real);
    case GCN_OP_V_CVT_PKRTZ_F16_F32: return truncate_to_half(o, a->real);
    case GCN_OP_V_PACK_B32_F16: return pack_halves(o);
    case GCN_OP_V_CVT_F16_I16:
    case GCN_OP_V_CVT_F16_U16:
    case GCN_OP_V_CVT_F32_I32:
    case GCN_OP_V_CVT_F32_U32:
    case GCN_OP_V_CVT_F64_I32:
    case GCN_OP_V_CVT_F64_U32: return give_real(o, (double)a->integer);
    case GCN_OP_V_CVT_F32_UBYTE0: return give_real(o, field(a->bits, 0, 8));
    case GCN_OP_V_CVT_F32_UBYTE1: return give_real(o, field(a->bits, 8, 8));
    case GCN_OP_V_CVT_F32_UBYTE2: return give_real(o, field(a->bits, 16, 8));
    case GCN_OP_V_CVT_F32_UBYTE3: return give_real(o, field(a->bits, 24, 8));
    case GCN_OP_V_CVT_OFF_F32_I4: return give_real(o, (double)sign_extend(a->bits, 4) / 16);
    case GCN_OP_V_CVT_I16_F16:
    case GCN_OP_V_CVT_U16_F16:
    case GCN_OP_V_CVT_I32_F32:
    case GCN_OP_V_CVT_U32_F32:
    case GCN_OP_V_CVT_I32_F64:
    case GCN_OP_V_CVT_U32_F64:
        return give_integer(o, float_to_integer(a->real, o->width, is_signed));
    case GCN_OP_V_CVT_FLR_I32_F32: return floor_to_integer(o, 0);
    case GCN_OP_V_CVT_RPI_I32_F32: return floor_to_integer(o, 0.5);
    case GCN_OP_V_CVT_NORM_I16_F16:
    case GCN_OP_V_CVT_NORM_U16_F16:
    case GCN_OP_V_CVT_PKNORM_I16_F16:
    case GCN_OP_V_CVT_PKNORM_U16_F16:
    case GCN_OP_V_CVT_PKNORM_I16_F32:
    case GCN_OP_V_CVT_PKNORM_U16_F32:
        return give_integer(o, float_to_normalized(a->real, 16, is_signed));
    case GCN_OP_V_CVT_PK_I16_I32:
    case GCN_OP_V_CVT_PK_U16_U32: return give_integer(o, saturate(a->integer, 16, is_signed));
    case GCN_OP_V_CVT_PK_U8_F32:
    case GCN_OP_V_CVT_PKACCUM_U8_F32: return insert_byte(o);
    default: return false;
    }
}
