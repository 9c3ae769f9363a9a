#include "tools/reference/float_rules.h"
#include "tools/reference/memory.h"

unsigned type_width(gcn_type type)
{
    switch (type) {
    case GCN_TYPE_B16:
    case GCN_TYPE_I16:
    case GCN_TYPE_U16:
    case GCN_TYPE_F16:
    case GCN_TYPE_PK_I16:
    case GCN_TYPE_PK_U16:
    case GCN_TYPE_PK_F16: return 16;
    default: return gcn_type_dwords(type, 64) > 1 ? 64 : 32;
    }
}

bool type_is_signed(gcn_type type)
{
    return type == GCN_TYPE_I16 || type == GCN_TYPE_I32 || type == GCN_TYPE_I64 ||
           type == GCN_TYPE_PK_I16;
}

static unsigned storage_lane(const wave *w, unsigned operand, unsigned lane)
{
    bool shared = operand - GCN_VGPR0 - w->machine->vgpr_count < w->machine->shared_vgpr_count;
    return shared ? lane % 32 : lane;
}

uint32_t *vgpr(wave *w, unsigned operand, unsigned lane)
{
    return &w->vgprs[(operand - GCN_VGPR0) % GCN_VGPR_COUNT][storage_lane(w, operand, lane)];
}

uint32_t read_scalar(const wave *w, gcn_operand first, unsigned index)
{
    return first == GCN_NULL || first + index >= GCN_SCALAR_COUNT ? 0 : w->scalars[first + index];
}

void write_scalar(wave *w, gcn_operand first, unsigned index, uint32_t value)
{
    if (first != GCN_NULL && first + index < GCN_SCALAR_COUNT)
        w->scalars[first + index] = value;
}

static uint32_t read_register(const wave *w, gcn_operand first, unsigned index, unsigned lane)
{
    return gcn_is_vgpr(first) ? *vgpr((wave *)w, first + index, lane)
                              : read_scalar(w, first, index);
}

/* An instruction on 16-bit integers, or one of gfx7, sees the 32-bit form. */
static uint64_t inline_float(const wave *w, gcn_operand operand, gcn_type type, bool wide)
{
    static const double values[] = {0.5, -0.5, 1, -1, 2, -2, 4, -4, 0x1.45f306dc9c882p-3};
    bool half = (type == GCN_TYPE_F16 || type == GCN_TYPE_PK_F16) && !is_gfx7_op(w);
    float_format narrow = half ? FLOAT16 : FLOAT32;
    return float_encode(wide ? FLOAT64 : narrow, values[operand - GCN_FLOAT_HALF],
                        ROUND_NEAREST_EVEN);
}

static uint64_t literal(const wave *w, gcn_type type)
{
    if (type == GCN_TYPE_F64)
        return (uint64_t)w->inst.literal << 32;
    return type == GCN_TYPE_I64 ? (uint64_t)sign_extend(w->inst.literal, 32) : w->inst.literal;
}

/* M0 holds the address, and above it the type: unsigned byte, short or dword, plus 4 if signed. */
static uint64_t lds_direct(const wave *w)
{
    uint32_t m0 = w->scalars[GCN_M0];
    unsigned size = 1u << smaller(field(m0, 16, 2), 2);
    uint64_t value = load_bytes(lds_place(w, field(m0, 0, 16) & ~(size - 1), size), size);
    return bit(m0, 18) ? (uint64_t)sign_extend(value, 8 * size) : value;
}

static uint64_t read_constant(const wave *w, gcn_operand operand, gcn_type type, bool wide)
{
    if (operand <= GCN_INT_64)
        return operand - (unsigned)GCN_INT_0;
    if (operand <= GCN_INT_MINUS_16)
        return (uint64_t)(int64_t)(GCN_INT_64 - operand);
    /* The manuals make a constant a half in v_ldexp_f16's exponent too. */
    if (operand >= GCN_FLOAT_HALF && operand <= GCN_FLOAT_INV_2PI)
        return inline_float(w, operand, w->inst.op == GCN_OP_V_LDEXP_F16 ? GCN_TYPE_F16 : type,
                            wide);
    switch (operand) {
    case GCN_SHARED_BASE: return (uint64_t)SHARED_APERTURE << 32;
    case GCN_SHARED_LIMIT: return (uint64_t)SHARED_APERTURE << 32 | UINT32_MAX;
    case GCN_PRIVATE_BASE: return (uint64_t)PRIVATE_APERTURE << 32;
    case GCN_PRIVATE_LIMIT: return (uint64_t)PRIVATE_APERTURE << 32 | UINT32_MAX;
    case GCN_VCCZ:
        return w->scalars[GCN_VCC_LO] == 0 && (lane_count(w) == 32 || w->scalars[GCN_VCC_HI] == 0);
    case GCN_EXECZ: return exec_mask(w) == 0;
    case GCN_SCC: return w->scc;
    case GCN_LDS_DIRECT: return lds_direct(w);
    case GCN_LITERAL: return literal(w, type);
    default: return 0;
    }
}

uint64_t read_operand(const wave *w, gcn_operand operand, gcn_type type, unsigned lane)
{
    if (operand == GCN_NONE)
        return 0;
    bool wide = gcn_type_dwords(type, lane_count(w)) > 1;
    if (operand >= GCN_SCALAR_COUNT && !gcn_is_vgpr(operand))
        return read_constant(w, operand, type, wide) & low_mask(wide ? 64 : 32);
    uint64_t high = wide ? read_register(w, operand, 1, lane) : 0;
    return high << 32 | read_register(w, operand, 0, lane);
}

uint32_t read_word(const wave *w, gcn_operand operand, unsigned lane)
{
    return (uint32_t)read_operand(w, operand, GCN_TYPE_B32, lane);
}

void write_operand(wave *w, gcn_operand operand, gcn_type type, unsigned lane, uint64_t value)
{
    unsigned dwords = gcn_type_dwords(type, lane_count(w));
    for (unsigned i = 0; i < dwords; i++, value >>= 32) {
        if (gcn_is_vgpr(operand))
            *vgpr(w, operand + i, lane) = (uint32_t)value;
        else
            write_scalar(w, operand, i, (uint32_t)value);
    }
}

uint64_t exec_mask(const wave *w)
{
    uint64_t high = lane_count(w) == 64 ? w->scalars[GCN_EXEC_HI] : 0;
    return high << 32 | w->scalars[GCN_EXEC_LO];
}

unsigned first_active_lane(const wave *w)
{
    return (unsigned)larger(first_one(exec_mask(w)), 0);
}

bool compare_integers(const wave *w, gcn_type type, uint64_t a, uint64_t b)
{
    unsigned width = type_width(type);
    a &= low_mask(width);
    b &= low_mask(width);
    bool less = type_is_signed(type) ? sign_extend(a, width) < sign_extend(b, width) : a < b;
    gcn_condition unequal = less ? GCN_COND_LT : GCN_COND_GT;
    return op_info(w)->condition & (a == b ? GCN_COND_EQ : unequal);
}
