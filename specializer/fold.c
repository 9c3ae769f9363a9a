/* The identities of scalars and vectors. */
#include "specializer/fold.h"

sp_node *sp_rewrite(sp_job *job, const sp_node *old, uint32_t op, sp_rule rule, uint32_t count)
{
    sp_node *node = sp_new_node(job, job->work->code, op,
                                SP_RESULT | SP_PURE | SP_REMOVABLE | SP_PENDING, old->type, count);
    node->rule = (uint8_t)rule;
    /* Other decorations are promises about the old operation. */
    if (old->flags & SP_RELAXED && !(old->flags & (SP_DECORATED | SP_PRECISE))) {
        node->notes = old->notes;
        node->flags |= SP_RELAXED | SP_NEEDS_NOTES;
    }
    return node;
}

static sp_node *unary(sp_job *job, const sp_node *old, uint32_t op, sp_rule rule, sp_node *a)
{
    sp_node *node = sp_rewrite(job, old, op, rule, 1);
    node->in[0] = a;
    return node;
}

static sp_node *binary(sp_job *job, const sp_node *old, uint32_t op, sp_rule rule, sp_node *a,
                       sp_node *b)
{
    sp_node *node = sp_rewrite(job, old, op, rule, 2);
    node->in[0] = a;
    node->in[1] = b;
    return node;
}

/* An integer operation's result may differ from its operands in signedness. */
static sp_node *same_bits(sp_job *job, const sp_node *node, sp_node *value)
{
    return value->type == node->type ? value
                                     : unary(job, node, SpvOpBitcast, SP_RULE_BITCAST, value);
}

static bool is_associative(uint32_t op)
{
    return op == SpvOpIAdd || op == SpvOpIMul || op == SpvOpBitwiseOr || op == SpvOpBitwiseXor ||
           op == SpvOpBitwiseAnd || op == SP_GLSL(UMin) || op == SP_GLSL(UMax) ||
           op == SP_GLSL(SMin) || op == SP_GLSL(SMax);
}

/* (x op j) op k is x op (j op k). */
static sp_node *reassociate(sp_job *job, sp_node *node, const sp_node *inner, sp_node *k)
{
    if (inner->op != node->op || inner->rule != node->rule || !is_associative(node->op))
        return node;
    uint32_t side = (inner->in[1]->flags & SP_CONSTANT) != 0;
    if (!(inner->in[side]->flags & SP_CONSTANT))
        return node;
    sp_node *joined = binary(job, node, node->op, SP_RULE_INTEGER, inner->in[side], k);
    joined->in[1] = sp_evaluate(job, joined);
    joined->in[0] = inner->in[!side];
    return joined;
}

static sp_node *fold_twins(sp_job *job, sp_node *node)
{
    switch (node->op) {
    case SpvOpISub:
    case SpvOpBitwiseXor: return sp_splat(job, node->type, 0);
    case SpvOpIAdd:
    case SpvOpIMul: return node;
    default: return is_associative(node->op) ? same_bits(job, node, node->in[0]) : node;
    }
}

static sp_node *fold_integer(sp_job *job, sp_node *node)
{
    sp_node *a = node->in[0];
    if (node->count == 1)
        return a->op == node->op && a->rule == node->rule &&
                       (a->op == SpvOpNot || a->op == SpvOpSNegate)
                   ? same_bits(job, node, a->in[0])
                   : node;
    sp_node *b = node->in[1];
    if (node->count > 2)
        return node;
    if (a == b)
        return fold_twins(job, node);
    if (a->flags & SP_CONSTANT && is_associative(node->op)) {
        a = b;
        b = node->in[0];
    }
    uint64_t k = 0;
    if (!sp_is_splat(b, &k))
        return node;
    uint64_t ones = sp_mask(node->type);
    bool is_neutral = false;
    bool absorbs = false;
    switch (node->op) {
    case SpvOpIAdd:
    case SpvOpISub:
    case SpvOpBitwiseXor: is_neutral = k == 0; break;
    case SpvOpIMul: is_neutral = k == 1, absorbs = k == 0; break;
    case SpvOpUDiv:
    case SpvOpSDiv: is_neutral = k == 1; break;
    case SpvOpBitwiseOr:
    case SP_GLSL(UMax): is_neutral = k == 0, absorbs = k == ones; break;
    case SpvOpBitwiseAnd:
    case SP_GLSL(UMin): is_neutral = k == ones, absorbs = k == 0; break;
    case SpvOpUMod:
    case SpvOpSRem:
    case SpvOpSMod: return k == 1 ? sp_splat(job, node->type, 0) : node;
    default: break;
    }
    if (absorbs)
        return sp_splat(job, node->type, k);
    return is_neutral ? same_bits(job, node, a) : reassociate(job, node, a, b);
}

static bool is_all(const sp_node *value, uint64_t wanted)
{
    uint64_t bits = 0;
    return sp_is_splat(value, &bits) && bits == wanted;
}

static sp_node *fold_bit_field(sp_job *job, sp_node *node)
{
    bool is_insert = node->op == SpvOpBitFieldInsert;
    const sp_node *count = node->in[node->count - 1];
    if (is_all(count, 0))
        return is_insert ? same_bits(job, node, node->in[0]) : sp_splat(job, node->type, 0);
    if (is_all(count, node->type->width) && is_all(node->in[node->count - 2], 0))
        return same_bits(job, node, node->in[is_insert]);
    return node;
}

static sp_node *fold_compare(sp_job *job, sp_node *node)
{
    const sp_node *a = node->in[0];
    const sp_node *b = node->in[1];
    if (a == b)
        return sp_splat(job, node->type,
                        node->op == SpvOpIEqual || node->op == SpvOpUGreaterThanEqual ||
                            node->op == SpvOpSGreaterThanEqual || node->op == SpvOpULessThanEqual ||
                            node->op == SpvOpSLessThanEqual);
    switch (node->op) {
    case SpvOpULessThan: return is_all(b, 0) ? sp_splat(job, node->type, 0) : node;
    case SpvOpUGreaterThanEqual: return is_all(b, 0) ? sp_splat(job, node->type, 1) : node;
    case SpvOpUGreaterThan: return is_all(a, 0) ? sp_splat(job, node->type, 0) : node;
    case SpvOpULessThanEqual: return is_all(a, 0) ? sp_splat(job, node->type, 1) : node;
    default: return node;
    }
}

static bool is_not(const sp_node *value)
{
    return value->op == SpvOpLogicalNot && value->rule == SP_RULE_LOGICAL;
}

static sp_node *fold_logical(sp_job *job, sp_node *node)
{
    if (node->op == SpvOpLogicalNot)
        return is_not(node->in[0]) ? node->in[0]->in[0] : node;
    uint32_t side = (node->in[1]->flags & SP_CONSTANT) != 0;
    sp_node *other = node->in[!side];
    bool is_test = node->op == SpvOpLogicalEqual || node->op == SpvOpLogicalNotEqual;
    if (other == node->in[side])
        return is_test ? sp_splat(job, node->type, node->op == SpvOpLogicalEqual) : other;
    uint64_t k = 0;
    if (!sp_is_splat(node->in[side], &k))
        return node;
    if (k == (node->op == SpvOpLogicalAnd || node->op == SpvOpLogicalEqual))
        return other;
    return is_test ? unary(job, node, SpvOpLogicalNot, SP_RULE_LOGICAL, other) : node->in[side];
}

/* Exact for infinities and both zeros, which x * 0 and x + 0 are not. They only leave out the
 * flushing of a denormal and the quieting of a NaN, on which a precise operation may count. */
static sp_node *fold_float(const sp_job *job, sp_node *node)
{
    if (node->count != 2 || !((node->in[0]->flags | node->in[1]->flags) & SP_CONSTANT) ||
        node->flags & SP_PRECISE || job->module.flushes_denormals)
        return node;
    bool is_sum = node->op == SpvOpFAdd || node->op == SpvOpFSub;
    if (!is_sum && node->op != SpvOpFMul && node->op != SpvOpFDiv &&
        node->op != SpvOpVectorTimesScalar)
        return node;
    uint64_t neutral;
    sp_encode_float(!is_sum                 ? 1.0
                    : node->op == SpvOpFAdd ? -0.0
                                            : 0.0,
                    node->type->width, &neutral);
    if (is_all(node->in[1], neutral))
        return node->in[0];
    bool commutes = node->op == SpvOpFAdd || node->op == SpvOpFMul;
    return commutes && is_all(node->in[0], neutral) ? node->in[1] : node;
}

static sp_node *fold_select(sp_job *job, sp_node *node)
{
    sp_node *condition = node->in[0];
    sp_node *yes = node->in[1];
    sp_node *no = node->in[2];
    uint64_t k = 0;
    if (sp_is_splat(condition, &k))
        return k ? yes : no;
    if (yes == no || no->op == SpvOpUndef)
        return yes;
    if (yes->op == SpvOpUndef)
        return no;
    if (condition->flags & SP_CONSTANT) {
        uint32_t *lanes = sp_rewrite_as_shuffle(job, &node, yes, no);
        for (uint32_t i = 0; i < condition->count; i++)
            lanes[i] = condition->in[i]->bits ? i : i + condition->count;
        return node;
    }
    if (is_not(condition)) {
        node = sp_rewrite(job, node, SpvOpSelect, SP_RULE_SELECT, 3);
        node->in[0] = condition->in[0];
        node->in[1] = no;
        node->in[2] = yes;
        return node;
    }
    if (node->type != condition->type)
        return node;
    if (is_all(yes, 1))
        return binary(job, node, SpvOpLogicalOr, SP_RULE_LOGICAL, condition, no);
    if (is_all(no, 0) || no == condition)
        return binary(job, node, SpvOpLogicalAnd, SP_RULE_LOGICAL, condition, yes);
    if (is_all(yes, 0) && is_all(no, 1))
        return unary(job, node, SpvOpLogicalNot, SP_RULE_LOGICAL, condition);
    return node;
}

static sp_node *fold_bitcast(sp_job *job, sp_node *node)
{
    sp_node *value = node->in[0];
    if (value->type == node->type)
        return value;
    /* Lanes can be regrouped only by whole factors, which two steps might hide. */
    return value->rule == SP_RULE_BITCAST && value->type->lanes == node->type->lanes
               ? same_bits(job, node, value->in[0])
               : node;
}

static sp_node *fold_once(sp_job *job, sp_node *node)
{
    if (node->rule <= SP_RULE_REDUCE && node->in[0]->flags & SP_CONSTANT) {
        uint32_t known = SP_CONSTANT;
        for (uint32_t i = 1; i < node->count; i++)
            known &= node->in[i]->flags;
        if (known) {
            sp_node *result = sp_evaluate(job, node);
            return result ? result : node;
        }
    }
    switch ((sp_rule)node->rule) {
    case SP_RULE_INTEGER: return fold_integer(job, node);
    case SP_RULE_SHIFT:
        return is_all(node->in[0], 0) || is_all(node->in[1], 0) ? same_bits(job, node, node->in[0])
                                                                : node;
    case SP_RULE_BIT_FIELD: return fold_bit_field(job, node);
    case SP_RULE_INTEGER_COMPARE: return fold_compare(job, node);
    case SP_RULE_LOGICAL: return fold_logical(job, node);
    case SP_RULE_FLOAT: return fold_float(job, node);
    case SP_RULE_BITCAST: return fold_bitcast(job, node);
    case SP_RULE_SELECT: return fold_select(job, node);
    case SP_RULE_COPY: return node->in[0];
    case SP_RULE_ACCESS:
        return node->in[0]->type == node->type && node->count == 1 ? node->in[0] : node;
    case SP_RULE_CONSTRUCT:
    case SP_RULE_EXTRACT:
    case SP_RULE_INSERT:
    case SP_RULE_SHUFFLE:
    case SP_RULE_DYNAMIC_LANE: return sp_fold_composite(job, node);
    default: return node;
    }
}

/* A constant index must not be negative, even where nothing runs. The largest is as far out of
 * range. */
static void replace_negative_indices(sp_job *job, sp_node *chain)
{
    for (uint32_t i = 1; i < chain->count; i++) {
        sp_node *type = chain->in[i]->type;
        if (chain->in[i]->flags & SP_CONSTANT && chain->in[i]->bits >> (type->width - 1) &&
            type->literals[1] && chain->type->literals[0] != SpvStorageClassPhysicalStorageBuffer)
            chain->in[i] = sp_scalar_constant(job, type, sp_mask(type) >> 1);
    }
}

sp_node *sp_fold(sp_job *job, sp_node *node)
{
    if (node->rule == SP_RULE_ACCESS)
        replace_negative_indices(job, node);
    if (!node->rule || node->rule >= SP_RULE_LOAD || node->type->flags & SP_STORAGE_ONLY)
        return node;
    sp_node *result = node;
    for (sp_node *last = NULL; result != last && result->flags & SP_PENDING;) {
        last = result;
        result = fold_once(job, last);
    }
    /* The decoration must stay on the value that the driver sees used. */
    return node->flags & SP_NON_UNIFORM && !(result->flags & SP_CONSTANT) ? node : result;
}
