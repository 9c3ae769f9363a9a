/* Integers must be equal, and floats too unless a row below says otherwise. Any NaN equals any
 * other, and an f32 or f64 denormal equals zero, since the host may flush it or not. */
#include "tests/alu/bounds.h"

#include "tools/common/floats.h"

#include <math.h>
#include <string.h>

typedef struct bound {
    const char *stem; /* of the mnemonics */
    uint64_t steps;   /* between the two values, in an f32 or an f64 */
    unsigned half_steps;
    double absolute;
    double per_octave; /* more steps, for each power of two between the result and 1 */
    double denormal;   /* what an f32 or f64 denormal may have been multiplied by */
    bool any_zero;     /* the sign of a zero may differ */
} bound;

/* The approximate ones have the bounds of Vulkan's "Precision and Operation of SPIR-V
 * Instructions", rounded up by the half step of the reference's own rounding. */
static const bound bounds[] = {
    {.stem = "v_rcp", .steps = 3, .half_steps = 1},
    {.stem = "v_rsq", .steps = 3, .half_steps = 1},
    {.stem = "v_sqrt", .steps = 5, .half_steps = 1},
    {.stem = "v_exp", .steps = 4, .half_steps = 1, .per_octave = 2},
    {.stem = "v_log", .steps = 4, .half_steps = 1, .absolute = 0x1p-21},
    {.stem = "v_sin", .half_steps = 1, .absolute = 0x1p-11, .any_zero = true},
    {.stem = "v_cos", .half_steps = 1, .absolute = 0x1p-11, .any_zero = true},
    /* A host that doesn't flush adds a denormal product. */
    {.stem = "v_mad", .absolute = 0x1p-125},
    {.stem = "v_mac", .absolute = 0x1p-125},
    /* Rounded to f32 first, and then to f16. */
    {.stem = "fma", .half_steps = 1},
    /* SPIR-V doesn't order the zeros. */
    {.stem = "_min", .any_zero = true},
    {.stem = "_max", .any_zero = true},
    {.stem = "_med3", .any_zero = true},
    {.stem = ""}};

static bound bound_of(const gcn_inst *inst)
{
    const bound *row = bounds;
    while (!strstr(gcn_info((gcn_op)inst->op)->name, row->stem))
        row++;
    bound result = *row;
    result.any_zero |= inst->clamp;
    result.denormal = inst->omod == 1 ? 2 : inst->omod == 2 ? 4 : 1;
    result.absolute *= result.denormal;
    return result;
}

static bool floats_agree(const bound *limit, float_format format, uint64_t expected,
                         uint64_t actual)
{
    bool is_half = format.exponent_bits == 5;
    double x = float_decode(format, expected);
    double y = float_decode(format, actual);
    if (isnan(x) || isnan(y))
        return isnan(x) && isnan(y);
    double smallest = is_half ? 0 : limit->denormal * float_smallest_normal(format);
    if (x == 0 && y == 0)
        return limit->any_zero || expected == actual;
    if (((x == 0 || y == 0) && fabs(x - y) < smallest) || fabs(x - y) <= limit->absolute)
        return true;

    double steps = is_half ? limit->half_steps : (double)limit->steps;
    if (!is_half && isnormal(x))
        steps += limit->per_octave * fabs(log2(fabs(x)));
    return (double)(expected > actual ? expected - actual : actual - expected) <= steps;
}

static bool is_float_half(const gcn_inst *inst, unsigned half)
{
    const gcn_op_info *info = gcn_info((gcn_op)inst->op);
    bool is_high =
        strstr(info->name, "mixhi") || inst->op_sel & 8 || inst->sdwa.dst_sel == GCN_SEL_WORD_1;
    return info->dst != GCN_TYPE_F16 || half == is_high;
}

static bool halves_agree(const gcn_inst *inst, const bound *limit, uint32_t expected,
                         uint32_t actual)
{
    for (unsigned half = 0; half < 2; half++) {
        uint32_t x = expected >> 16 * half & 0xffff;
        uint32_t y = actual >> 16 * half & 0xffff;
        if (x != y && !(is_float_half(inst, half) && floats_agree(limit, FLOAT16, x, y)))
            return false;
    }
    return true;
}

static uint64_t pair(const uint32_t *words)
{
    return words[0] | (uint64_t)words[1] << 32;
}

bool results_agree(const probe *tried, host_kind host, const uint32_t *expected,
                   const uint32_t *actual)
{
    const gcn_inst *inst = &tried->inst;
    if (memcmp(expected, actual, tried->result_count * sizeof(uint32_t)) == 0)
        return true;
    if (tried->result_count > inst->dst_dwords &&
        expected[inst->dst_dwords] != actual[inst->dst_dwords])
        return false;

    bound limit = bound_of(inst);
    /* Without doubles, the approximate ones count their steps in an f32. */
    if (host == HOST_WITHOUT_DOUBLES && gcn_info((gcn_op)inst->op)->dst == GCN_TYPE_F64)
        limit.steps <<= FLOAT64.fraction_bits - FLOAT32.fraction_bits;
    if (host == HOST_VM) {
        limit.denormal = 0;
        limit.absolute = limit.absolute < 0x1p-100 ? 0 : limit.absolute;
    }
    switch (inst->op == GCN_OP_V_PACK_B32_F16 ? GCN_TYPE_PK_F16 : gcn_info((gcn_op)inst->op)->dst) {
    case GCN_TYPE_F16:
    case GCN_TYPE_PK_F16: return halves_agree(inst, &limit, *expected, *actual);
    case GCN_TYPE_F32: return floats_agree(&limit, FLOAT32, *expected, *actual);
    case GCN_TYPE_F64: return floats_agree(&limit, FLOAT64, pair(expected), pair(actual));
    default: return false;
    }
}
