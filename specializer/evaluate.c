/* Operations on constant integers and booleans. */
#include "specializer/fold.h"

static uint64_t low_bits(uint64_t count)
{
    return count >= 64 ? UINT64_MAX : ((uint64_t)1 << count) - 1;
}

static uint64_t highest_bit(uint64_t value)
{
    uint64_t index = UINT64_MAX;
    for (; value; value >>= 1)
        index++;
    return index;
}

static uint64_t reverse_bits(uint64_t value, uint32_t width)
{
    uint64_t result = 0;
    for (uint32_t i = 0; i < width; i++)
        result = result << 1 | (value >> i & 1);
    return result;
}

static uint64_t count_bits(uint64_t value)
{
    uint64_t count = 0;
    for (; value; value &= value - 1)
        count++;
    return count;
}

static bool divide(uint32_t op, uint64_t a, uint64_t b, uint32_t width, uint64_t *result)
{
    if (!b)
        return false;
    if (op == SpvOpUDiv || op == SpvOpUMod) {
        *result = op == SpvOpUDiv ? a / b : a % b;
        return true;
    }
    int64_t x = sp_signed(a, width);
    int64_t y = sp_signed(b, width);
    if (y == -1) {
        *result = op == SpvOpSDiv ? 0 - a : 0;
        return a != (uint64_t)1 << (width - 1);
    }
    int64_t rest = x % y;
    if (op == SpvOpSMod && rest && (rest < 0) != (y < 0))
        rest += y;
    *result = (uint64_t)(op == SpvOpSDiv ? x / y : rest);
    return true;
}

static bool bit_field(uint32_t op, const uint64_t v[4], uint32_t width, uint64_t *result)
{
    uint64_t offset = v[op == SpvOpBitFieldInsert ? 2 : 1];
    uint64_t count = v[op == SpvOpBitFieldInsert ? 3 : 2];
    if (offset > width || count > width - offset)
        return false;
    offset &= 63;
    uint64_t field = v[0] >> offset & low_bits(count);
    if (op == SpvOpBitFieldInsert)
        *result = v[0] ^ (field ^ (v[1] & low_bits(count))) << offset;
    else if (op == SpvOpBitFieldSExtract && count)
        *result = (uint64_t)sp_signed(field, (uint32_t)count);
    else
        *result = field;
    return true;
}

/* `width` is the first operand's. A result that is undefined is still written. */
static bool evaluate_lane(uint32_t op, const uint64_t v[4], uint32_t width, uint64_t *result)
{
    uint64_t a = v[0];
    uint64_t b = v[1];
    int64_t x = sp_signed(a, width);
    int64_t y = sp_signed(b, width);
    int64_t z = sp_signed(v[2], width);
    uint64_t shift = b & (width - 1);
    switch (op) {
    case SpvOpSNegate: *result = 0 - a; break;
    case SpvOpIAdd: *result = a + b; break;
    case SpvOpISub: *result = a - b; break;
    case SpvOpIMul: *result = a * b; break;
    case SpvOpUDiv:
    case SpvOpUMod:
    case SpvOpSDiv:
    case SpvOpSRem:
    case SpvOpSMod: return divide(op, a, b, width, result);
    case SpvOpShiftLeftLogical: *result = a << shift; return b < width;
    case SpvOpShiftRightLogical: *result = a >> shift; return b < width;
    case SpvOpShiftRightArithmetic:
        *result = x < 0 ? ~(~(uint64_t)x >> shift) : a >> shift;
        return b < width;
    case SpvOpLogicalOr:
    case SpvOpBitwiseOr: *result = a | b; break;
    case SpvOpLogicalAnd:
    case SpvOpBitwiseAnd: *result = a & b; break;
    case SpvOpBitwiseXor: *result = a ^ b; break;
    case SpvOpLogicalNot:
    case SpvOpNot: *result = ~a; break;
    case SpvOpBitFieldInsert:
    case SpvOpBitFieldSExtract:
    case SpvOpBitFieldUExtract: return bit_field(op, v, width, result);
    case SpvOpBitReverse: *result = reverse_bits(a, width); break;
    case SpvOpBitCount: *result = count_bits(a); break;
    case SpvOpUConvert: *result = a; break;
    case SpvOpSConvert: *result = (uint64_t)x; break;
    case SpvOpLogicalEqual:
    case SpvOpIEqual: *result = a == b; break;
    case SpvOpLogicalNotEqual:
    case SpvOpINotEqual: *result = a != b; break;
    case SpvOpUGreaterThan: *result = a > b; break;
    case SpvOpSGreaterThan: *result = x > y; break;
    case SpvOpUGreaterThanEqual: *result = a >= b; break;
    case SpvOpSGreaterThanEqual: *result = x >= y; break;
    case SpvOpULessThan: *result = a < b; break;
    case SpvOpSLessThan: *result = x < y; break;
    case SpvOpULessThanEqual: *result = a <= b; break;
    case SpvOpSLessThanEqual: *result = x <= y; break;
    case SP_GLSL(SAbs): *result = x < 0 ? 0 - a : a; break;
    case SP_GLSL(SSign): *result = (uint64_t)(int64_t)((x > 0) - (x < 0)); break;
    case SP_GLSL(UMin): *result = a < b ? a : b; break;
    case SP_GLSL(SMin): *result = x < y ? a : b; break;
    case SP_GLSL(UMax): *result = a > b ? a : b; break;
    case SP_GLSL(SMax): *result = x > y ? a : b; break;
    case SP_GLSL(UClamp): *result = a < b ? b : a > v[2] ? v[2] : a; return b <= v[2];
    case SP_GLSL(SClamp): *result = x < y ? b : x > z ? v[2] : a; return y <= z;
    case SP_GLSL(FindILsb): *result = highest_bit(a & (0 - a)); break;
    case SP_GLSL(FindSMsb): *result = highest_bit(x < 0 ? ~(uint64_t)x : a); break;
    case SP_GLSL(FindUMsb): *result = highest_bit(a); break;
    default: return false;
    }
    return true;
}

static sp_node *bitcast(sp_job *job, const sp_node *node)
{
    const sp_node *from = node->in[0]->type;
    uint64_t packed[SP_MAX_LANES] = {0};
    uint64_t lanes[SP_MAX_LANES] = {0};
    for (uint32_t i = 0, at = 0; i < from->lanes; i++, at += from->width)
        packed[at / 64] |= sp_lane(node->in[0], i) << at % 64;
    for (uint32_t i = 0, at = 0; i < node->type->lanes; i++, at += node->type->width)
        lanes[i] = packed[at / 64] >> at % 64;
    return sp_lanes_constant(job, node->type, lanes);
}

static sp_node *reduce(sp_job *job, const sp_node *node)
{
    uint64_t set = 0;
    uint32_t lanes = node->in[0]->type->lanes;
    for (uint32_t i = 0; i < lanes; i++)
        set += sp_lane(node->in[0], i);
    return sp_scalar_constant(job, node->type, node->op == SpvOpAny ? set > 0 : set == lanes);
}

sp_node *sp_evaluate(sp_job *job, const sp_node *node)
{
    if (node->rule >= SP_RULE_BITCAST)
        return node->rule == SP_RULE_BITCAST ? bitcast(job, node) : reduce(job, node);
    const sp_node *from = node->in[0]->type;
    bool has_floats = from->scalar == SP_FLOAT || node->type->scalar == SP_FLOAT;
    uint64_t lanes[SP_MAX_LANES] = {0};
    for (uint32_t lane = 0; lane < node->type->lanes; lane++) {
        uint64_t operands[4] = {0};
        for (uint32_t i = 0; i < node->count; i++)
            operands[i] = sp_lane(node->in[i], lane);
        /* An OpSpecConstantOp whose result is undefined may have any, and should not stay. */
        bool is_known = has_floats ? sp_evaluate_float(node, operands, &lanes[lane])
                                   : evaluate_lane(node->op, operands, from->width, &lanes[lane]) ||
                                         node->flags & SP_SPEC_OP;
        if (!is_known)
            return NULL;
    }
    return sp_lanes_constant(job, node->type, lanes);
}
