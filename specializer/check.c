/* The types of the instructions that the passes look into.
 *
 * A node whose types are right gets a rule, which lets the folder read its operands unchecked. One
 * that has types of a kind that we don't model, such as cooperative matrices, gets none. */
#include "specializer/grammar.h"
#include "specializer/parser.h"

static void require(sp_job *job, const sp_node *node, bool holds)
{
    if (!holds)
        SP_INVALID(job, node, "the operands of %s have the wrong types", sp_op_name(node));
}

static bool has_shape(const sp_node *type, sp_scalar scalar, uint32_t lanes)
{
    return type->scalar == scalar && type->lanes == lanes;
}

static bool is_integer_like(const sp_node *type, const sp_node *model)
{
    return has_shape(type, SP_INT, model->lanes) && type->width == model->width;
}

static bool is_modelled(const sp_node *type)
{
    switch (type->op) {
    case SpvOpTypeFloat:
    case SpvOpTypeVector: return type->scalar;
    default: return type->op <= SpvOpTypeFunction;
    }
}

static uint32_t glsl_operand_count(uint32_t op)
{
    if (op >= SP_GLSL(FMin) && op <= SP_GLSL(SMax))
        return 2;
    return op >= SP_GLSL(FClamp) && op <= SP_GLSL(SClamp) ? 3 : 1;
}

static sp_rule lane_rule(uint32_t op)
{
    if (op >= SpvOpIEqual && op <= SpvOpSLessThanEqual)
        return SP_RULE_INTEGER_COMPARE;
    if ((op >= SpvOpFOrdEqual && op <= SpvOpFUnordGreaterThanEqual) || op == SpvOpIsNan ||
        op == SpvOpIsInf)
        return SP_RULE_FLOAT_TEST;
    if (op >= SpvOpLogicalEqual && op <= SpvOpLogicalNot)
        return SP_RULE_LOGICAL;
    if (op >= SpvOpShiftRightLogical && op <= SpvOpShiftLeftLogical)
        return SP_RULE_SHIFT;
    if (op >= SpvOpBitFieldInsert && op <= SpvOpBitFieldUExtract)
        return SP_RULE_BIT_FIELD;
    if ((op >= SpvOpConvertFToU && op <= SpvOpQuantizeToF16) || op == SpvOpBitCount)
        return SP_RULE_CONVERT;
    switch (op) {
    /* clang-format off */
    case SpvOpSNegate: case SpvOpIAdd: case SpvOpISub: case SpvOpIMul: case SpvOpUDiv:
    case SpvOpSDiv: case SpvOpUMod: case SpvOpSRem: case SpvOpSMod: case SpvOpBitwiseOr:
    case SpvOpBitwiseXor: case SpvOpBitwiseAnd: case SpvOpNot: case SpvOpBitReverse:
    case SP_GLSL(SAbs): case SP_GLSL(SSign): case SP_GLSL(UMin): case SP_GLSL(SMin):
    case SP_GLSL(UMax): case SP_GLSL(SMax): case SP_GLSL(UClamp): case SP_GLSL(SClamp):
    case SP_GLSL(FindILsb): case SP_GLSL(FindSMsb): case SP_GLSL(FindUMsb):
        return SP_RULE_INTEGER;
    case SpvOpFNegate: case SpvOpFAdd: case SpvOpFSub: case SpvOpFMul: case SpvOpFDiv:
    case SpvOpVectorTimesScalar: case SP_GLSL(FAbs): case SP_GLSL(Floor): case SP_GLSL(Ceil):
    case SP_GLSL(Trunc): case SP_GLSL(FMin): case SP_GLSL(FMax): case SP_GLSL(FClamp):
        return SP_RULE_FLOAT;
    /* clang-format on */
    default: return SP_RULE_NONE;
    }
}

static bool converts(const sp_node *node, const sp_node *from)
{
    uint32_t op = node->op;
    bool is_float_to_float = op == SpvOpFConvert || op == SpvOpQuantizeToF16;
    bool from_float = is_float_to_float || op == SpvOpConvertFToU || op == SpvOpConvertFToS;
    bool to_float = is_float_to_float || op == SpvOpConvertSToF || op == SpvOpConvertUToF;
    return has_shape(from, from_float ? SP_FLOAT : SP_INT, node->type->lanes) &&
           node->type->scalar == (to_float ? SP_FLOAT : SP_INT);
}

static bool fits_lane_rule(const sp_node *node, sp_rule rule, uint32_t i)
{
    const sp_node *result = node->type;
    const sp_node *type = node->in[i]->type;
    switch (rule) {
    case SP_RULE_INTEGER: return result->scalar == SP_INT && is_integer_like(type, result);
    case SP_RULE_SHIFT:
        return result->scalar == SP_INT &&
               (i ? has_shape(type, SP_INT, result->lanes) : is_integer_like(type, result));
    case SP_RULE_BIT_FIELD:
        return result->scalar == SP_INT &&
               (i + 2 < node->count ? is_integer_like(type, result) : has_shape(type, SP_INT, 1));
    case SP_RULE_INTEGER_COMPARE:
        return has_shape(result, SP_BOOL, type->lanes) && is_integer_like(type, node->in[0]->type);
    case SP_RULE_LOGICAL: return result->scalar == SP_BOOL && type == result;
    case SP_RULE_FLOAT:
        if (node->op == SpvOpVectorTimesScalar && i)
            return result->lanes > 1 && type == result->in[0];
        return result->scalar == SP_FLOAT && type == result;
    case SP_RULE_FLOAT_TEST:
        return has_shape(result, SP_BOOL, type->lanes) && type->scalar == SP_FLOAT &&
               type == node->in[0]->type;
    default: return converts(node, type);
    }
}

static void require_values(sp_job *job, const sp_node *node)
{
    for (uint32_t i = 0; i < node->count; i++)
        if (!node->in[i]->type || node->in[i]->op == SpvOpFunction)
            SP_INVALID(job, node, "an operand of %s is no value", sp_op_name(node));
}

static bool has_modelled_types(const sp_node *node)
{
    bool all = node->type && is_modelled(node->type);
    for (uint32_t i = 0; i < node->count; i++)
        all &= is_modelled(node->in[i]->type);
    return all;
}

/* The type that the literal indices lead to, or NULL where that is not known yet. */
static const sp_node *walk_literals(sp_job *job, const sp_node *node, const sp_node *type)
{
    require(job, node, node->literal_count);
    for (uint32_t i = 0; i < node->literal_count; i++) {
        if (!is_modelled(type) || (type->op == SpvOpTypeArray && !sp_member_count(type)))
            return NULL;
        type = sp_member_type(type, node->literals[i]);
        if (!type)
            SP_INVALID(job, node, "index %u of %s is out of range", i, sp_op_name(node));
    }
    return type;
}

static sp_rule check_access(sp_job *job, const sp_node *node)
{
    const sp_node *pointer = node->in[0]->type;
    require(job, node,
            pointer->op == SpvOpTypePointer && node->type->op == SpvOpTypePointer &&
                pointer->literals[0] == node->type->literals[0]);
    const sp_node *type = pointer->in[0];
    for (uint32_t i = 1; i < node->count; i++) {
        const sp_node *index = node->in[i];
        require(job, node, has_shape(index->type, SP_INT, 1));
        if (type->op == SpvOpTypeStruct) {
            type = index->flags & SP_CONSTANT ? sp_member_type(type, index->bits) : NULL;
            if (!type)
                SP_INVALID(job, node, "index %u of %s names no member", i - 1, sp_op_name(node));
        } else if (!is_modelled(type)) {
            return SP_RULE_NONE;
        } else {
            require(job, node,
                    type->op == SpvOpTypeVector || type->op == SpvOpTypeMatrix ||
                        type->op == SpvOpTypeArray || type->op == SpvOpTypeRuntimeArray);
            type = type->in[0];
        }
    }
    require(job, node, type == node->type->in[0]);
    return SP_RULE_ACCESS;
}

static sp_rule check_construct(sp_job *job, const sp_node *node)
{
    const sp_node *type = node->type;
    if (type->op == SpvOpTypeVector) {
        uint32_t lanes = 0;
        for (uint32_t i = 0; i < node->count; i++) {
            const sp_node *part = node->in[i]->type;
            require(job, node,
                    part == type->in[0] || (part->lanes > 1 && part->in[0] == type->in[0]));
            lanes += part->lanes;
        }
        require(job, node, lanes == type->lanes);
        return SP_RULE_CONSTRUCT;
    }
    if (!sp_member_count(type) && sp_is_aggregate(type))
        return SP_RULE_NONE;
    require(job, node, node->count && node->count == sp_member_count(type));
    for (uint32_t i = 0; i < node->count; i++)
        require(job, node, node->in[i]->type == sp_member_type(type, i));
    return SP_RULE_CONSTRUCT;
}

static void check_shuffle(sp_job *job, const sp_node *node)
{
    const sp_node *type = node->type;
    const sp_node *a = node->in[0]->type;
    const sp_node *b = node->in[1]->type;
    require(job, node,
            type->lanes > 1 && a->lanes > 1 && b->lanes > 1 && a->in[0] == type->in[0] &&
                b->in[0] == type->in[0] && node->literal_count == type->lanes);
    for (uint32_t i = 0; i < node->literal_count; i++)
        if (node->literals[i] != UINT32_MAX && node->literals[i] >= (uint32_t)a->lanes + b->lanes)
            SP_INVALID(job, node, "component %u of OpVectorShuffle is out of range", i);
}

static sp_rule check_memory(sp_job *job, const sp_node *node)
{
    const sp_node *pointer = node->in[0]->type;
    if (pointer->op == SP_OP_UNTYPED_POINTER)
        return SP_RULE_NONE;
    const sp_node *value = node->op == SpvOpLoad ? node->type : node->in[1]->type;
    require(job, node, pointer->op == SpvOpTypePointer && pointer->in[0] == value);
    return node->op == SpvOpLoad ? SP_RULE_LOAD : SP_RULE_STORE;
}

static sp_rule check_modelled(sp_job *job, const sp_node *node)
{
    const sp_node *type = node->type;
    const sp_node *first = node->count ? node->in[0]->type : type;
    const sp_node *member;
    switch (node->op) {
    case SpvOpBitcast:
        if (!type->scalar || !first->scalar)
            return SP_RULE_NONE;
        require(job, node,
                type->scalar != SP_BOOL && first->scalar != SP_BOOL &&
                    type->width * type->lanes == first->width * first->lanes);
        return SP_RULE_BITCAST;
    case SpvOpAny:
    case SpvOpAll:
        require(job, node, type->op == SpvOpTypeBool && first->scalar == SP_BOOL);
        return SP_RULE_REDUCE;
    case SpvOpSelect:
        require(job, node,
                first->scalar == SP_BOOL && (first->lanes == 1 || first->lanes == type->lanes) &&
                    node->in[1]->type == type && node->in[2]->type == type);
        return SP_RULE_SELECT;
    case SpvOpCompositeConstruct: return check_construct(job, node);
    case SpvOpCompositeExtract:
        member = walk_literals(job, node, first);
        require(job, node, !member || member == type);
        return member ? SP_RULE_EXTRACT : SP_RULE_NONE;
    case SpvOpCompositeInsert:
        member = walk_literals(job, node, type);
        require(job, node, node->in[1]->type == type && (!member || member == first));
        return member ? SP_RULE_INSERT : SP_RULE_NONE;
    case SpvOpVectorShuffle: check_shuffle(job, node); return SP_RULE_SHUFFLE;
    case SpvOpVectorExtractDynamic:
        require(job, node,
                first->lanes > 1 && first->in[0] == type &&
                    has_shape(node->in[1]->type, SP_INT, 1));
        return SP_RULE_DYNAMIC_LANE;
    case SpvOpVectorInsertDynamic:
        require(job, node,
                first == type && type->lanes > 1 && node->in[1]->type == type->in[0] &&
                    has_shape(node->in[2]->type, SP_INT, 1));
        return SP_RULE_DYNAMIC_LANE;
    default: break;
    }
    sp_rule rule = lane_rule(node->op);
    if (rule && node->op >= SP_OP_GLSL && node->count != glsl_operand_count(node->op))
        SP_INVALID(job, node, "an instruction of GLSL.std.450 has the wrong number of operands");
    for (uint32_t i = 0; rule && i < node->count; i++)
        require(job, node, fits_lane_rule(node, rule, i));
    return rule;
}

static void check_call(sp_job *job, const sp_node *node)
{
    if (node->in[0]->op != SpvOpFunction)
        SP_INVALID(job, node, "OpFunctionCall names no function");
    const sp_function *callee = &job->module.functions.items[node->in[0]->bits];
    if (callee->is_entry)
        SP_INVALID(job, node, "an entry point is called");
    require(job, node,
            node->type == callee->declaration->type &&
                node->count - 1u == callee->parameters.count);
    for (uint32_t i = 1; i < node->count; i++)
        require(job, node,
                node->in[i]->op != SpvOpFunction &&
                    node->in[i]->type == callee->parameters.items[i - 1]->type);
}

static void check_variable(sp_job *job, const sp_node *node)
{
    const sp_node *type = node->type;
    require(job, node, type->op == SpvOpTypePointer && type->literals[0] == node->literals[0]);
    if (node->count)
        require(job, node,
                node->in[0]->type == type->in[0] && node->in[0]->op != SpvOpFunction &&
                    !node->in[0]->block);
}

void sp_check(sp_job *job, sp_node *node)
{
    switch (node->op) {
    case SpvOpVariable: check_variable(job, node); return;
    case SpvOpFunctionCall: check_call(job, node); return;
    case SpvOpLoad:
    case SpvOpStore:
        require_values(job, node);
        node->rule = (uint8_t)check_memory(job, node);
        return;
    case SpvOpAccessChain:
    case SpvOpInBoundsAccessChain:
        require_values(job, node);
        node->rule = (uint8_t)check_access(job, node);
        return;
    case SpvOpCopyObject:
        require_values(job, node);
        require(job, node, node->in[0]->type == node->type);
        node->rule = SP_RULE_COPY;
        return;
    default: break;
    }
    /* Any later instruction may take a type or a function for an operand. */
    bool takes_values =
        node->op >= SP_OP_GLSL ||
        (node->op > SpvOpExtInst && node->op <= SpvOpPtrDiff && node->op != SpvOpSizeOf);
    if (!takes_values)
        return;
    require_values(job, node);
    if (has_modelled_types(node))
        node->rule = (uint8_t)check_modelled(job, node);
}
