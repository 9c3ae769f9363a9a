/* What decorations, types, constants and global variables mean to the passes. */
#include "specializer/constants.h"
#include "specializer/grammar.h"
#include "specializer/parser.h"

static bool is_decoration(const sp_node *note)
{
    return note->op == SpvOpDecorate;
}

static uint32_t built_in_flags(uint32_t built_in)
{
    switch (built_in) {
    /* To use these turns sample shading on. */
    case SpvBuiltInSampleId:
    case SpvBuiltInSamplePosition: return SP_VOLATILE | SP_ROOT;
    /* These change while an invocation runs. */
    case SpvBuiltInHelperInvocation:
    case SpvBuiltInRayTmaxKHR: return SP_VOLATILE;
    default: return 0;
    }
}

/* `words` are the decoration and its literals. */
static uint32_t decoration_flags(const uint32_t *words)
{
    switch (words[0]) {
    case SpvDecorationRelaxedPrecision: return SP_RELAXED;
    case SpvDecorationNoContraction: return SP_PRECISE;
    case SpvDecorationNonUniform: return SP_NON_UNIFORM;
    case SpvDecorationFPFastMathMode: return SP_DECORATED | SP_PRECISE;
    case SpvDecorationVolatile:
    case SpvDecorationCoherent: return SP_DECORATED | SP_VOLATILE;
    case SpvDecorationSample: return SP_DECORATED | SP_VOLATILE | SP_ROOT;
    case SpvDecorationBufferBlock: return SP_DECORATED | SP_BUFFER_BLOCK;
    case SpvDecorationLinkageAttributes: return SP_DECORATED | SP_ROOT;
    case SpvDecorationBuiltIn: return SP_DECORATED | built_in_flags(words[1]);
    default: return SP_DECORATED;
    }
}

void sp_apply_notes(sp_job *job, sp_node *node)
{
    for (const sp_note *note = node->notes; note; note = note->next) {
        const sp_node *inst = note->node;
        bool is_member = inst->op == SpvOpMemberDecorate || inst->op == SpvOpMemberName ||
                         inst->op == SpvOpMemberDecorateString;
        if (is_member && (node->op != SpvOpTypeStruct || inst->literals[0] >= node->count))
            SP_INVALID(job, inst, "%s names no member of a struct", sp_op_name(inst));
        if (inst->flags & SP_DEBUG)
            continue;
        node->flags |= SP_NEEDS_NOTES;
        if (is_decoration(inst))
            node->flags |= decoration_flags(inst->literals);
        else if (inst->op == SpvOpMemberDecorate)
            node->flags |= decoration_flags(inst->literals + 1) & SP_VOLATILE;
        else
            node->flags |= SP_DECORATED;
    }
    job->module.has_volatile |= (node->flags & SP_VOLATILE) != 0;
}

/* The decoration's instruction, or NULL. */
static const sp_node *find_decoration(const sp_node *node, SpvDecoration decoration)
{
    for (const sp_note *note = node->notes; note; note = note->next)
        if (is_decoration(note->node) && note->node->literals[0] == (uint32_t)decoration)
            return note->node;
    return NULL;
}

static void declare_scalar(sp_job *job, sp_node *type, const sp_capabilities *capabilities)
{
    uint32_t width = type->op == SpvOpTypeBool ? 1 : type->literals[0];
    bool is_float = type->op == SpvOpTypeFloat;
    if (type->op != SpvOpTypeBool && (width < 2 || width > 64))
        SP_INVALID(job, type, "a number can't have %u bits", width);
    type->width = (uint8_t)width;
    type->lanes = 1;
    type->flags |= SP_PLAIN;
    if (is_float && type->literal_count > 1)
        return; /* not IEEE 754 */
    if (type->op != SpvOpTypeBool && width != 16 && width != 32 && width != 64 &&
        (width != 8 || is_float))
        SP_INVALID(job, type, "a number can't have %u bits", width);
    type->scalar = width == 1 ? SP_BOOL : is_float ? SP_FLOAT : SP_INT;
    if ((width == 8 && !capabilities->int8) ||
        (width == 16 && !(is_float ? capabilities->float16 : capabilities->int16)))
        type->flags = (type->flags & ~(uint32_t)SP_PLAIN) | SP_STORAGE_ONLY;
}

static void declare_composite(sp_job *job, sp_node *type)
{
    uint32_t kinds = type->op == SpvOpTypeStruct ? type->count : 1;
    uint32_t plain = type->op == SpvOpTypeRuntimeArray ? 0 : SP_PLAIN;
    uint64_t leaves = 0;
    uint32_t depth = 0;
    for (uint32_t i = 0; i < kinds; i++) {
        const sp_node *member = type->in[i];
        if (!(member->flags & SP_TYPE) || member->op == SpvOpTypeVoid)
            SP_INVALID(job, type, "a member of %s has no type", sp_op_name(type));
        plain &= member->flags;
        type->flags |= member->flags & (SP_VOLATILE | SP_STORAGE_ONLY | SP_BUFFER_BLOCK);
        leaves += member->leaves;
        depth = member->depth > depth ? member->depth : depth;
    }
    type->flags |= plain;
    if (type->op == SpvOpTypeArray) {
        const sp_node *length = type->in[1];
        if (!(length->flags & (SP_CONSTANT | SP_SPEC)) || length->type->op != SpvOpTypeInt ||
            (length->flags & SP_CONSTANT && !length->bits))
            SP_INVALID(job, type, "the array's length is no constant above 0");
        leaves *= sp_member_count(type);
    }
    if (sp_is_aggregate(type) && leaves && leaves <= SP_MAX_LEAVES && depth < SP_MAX_SPLIT_DEPTH) {
        type->leaves = (uint8_t)leaves;
        type->depth = (uint8_t)(depth + 1);
    }
}

static void declare_type(sp_job *job, sp_node *type, const sp_capabilities *capabilities)
{
    type->leaves = 1;
    type->flags &= ~(uint32_t)SP_ROOT;
    switch (type->op) {
    case SpvOpTypeBool:
    case SpvOpTypeInt:
    case SpvOpTypeFloat: declare_scalar(job, type, capabilities); break;
    case SpvOpTypeVector:
        if (!type->literals[0] || (type->in[0]->flags & SP_TYPE && type->in[0]->count &&
                                   type->in[0]->op != SpvOpTypePointer))
            SP_INVALID(job, type, "a vector must have lanes of a scalar type");
        declare_composite(job, type);
        if (type->literals[0] >= 2 && type->literals[0] <= SP_MAX_LANES) {
            type->scalar = type->in[0]->scalar;
            type->width = type->in[0]->width;
            type->lanes = (uint8_t)type->literals[0];
        }
        break;
    case SpvOpTypeMatrix:
        if (type->literals[0] < 2 || type->literals[0] > 4 || type->in[0]->op != SpvOpTypeVector)
            SP_INVALID(job, type, "a matrix must have 2 to 4 vectors");
        declare_composite(job, type);
        break;
    case SpvOpTypeArray:
    case SpvOpTypeRuntimeArray:
    case SpvOpTypeStruct: declare_composite(job, type); break;
    case SpvOpTypePointer:
    case SpvOpTypeFunction:
    case SpvOpTypeImage:
    case SpvOpTypeSampledImage:
        for (uint32_t i = 0; i < type->count; i++)
            if (!(type->in[i]->flags & SP_TYPE))
                SP_INVALID(job, type, "an operand of %s is no type", sp_op_name(type));
        if (type->op == SpvOpTypePointer &&
            type->literals[0] == SpvStorageClassPhysicalStorageBuffer)
            type->flags |= SP_PLAIN;
        break;
    default:
        for (uint32_t i = 0; i < type->count; i++)
            type->in[i]->flags |= type->in[i]->flags & SP_SPEC ? SP_DISTINCT : 0;
    }
}

static const char *name_of(sp_job *job, const sp_node *node)
{
    for (const sp_note *note = node->notes; note; note = note->next) {
        if (note->node->op != SpvOpName)
            continue;
        uint32_t size = note->node->literal_count * 4u;
        char *name = SP_NEW(job->work, &job->work->lasting, char, size);
        for (uint32_t i = 0; i < size; i++)
            name[i] = (char)(note->node->literals[i / 4] >> i % 4 * 8);
        return name;
    }
    return "";
}

static gcnspv_constant_kind kind_of(const sp_node *type)
{
    if (type->op == SpvOpTypeInt)
        return type->literals[1] ? GCNSPV_CONSTANT_SIGNED : GCNSPV_CONSTANT_UNSIGNED;
    if (type->op == SpvOpTypeBool)
        return GCNSPV_CONSTANT_BOOL;
    return type->scalar ? GCNSPV_CONSTANT_FLOAT : GCNSPV_CONSTANT_OTHER_FLOAT;
}

static void declare_scalar_constant(sp_job *job, sp_node *node)
{
    const sp_node *type = node->type;
    if (node->op == SpvOpConstant || node->op == SpvOpSpecConstant) {
        if ((type->op != SpvOpTypeInt && type->op != SpvOpTypeFloat) ||
            node->literal_count != (type->width + 31) / 32)
            SP_INVALID(job, node, "the constant's words don't match its type");
        uint64_t high = node->literal_count > 1 ? node->literals[1] : 0;
        node->bits = (high << 32 | node->literals[0]) & sp_mask(type);
    } else {
        if (type->op != SpvOpTypeBool)
            SP_INVALID(job, node, "%s is no boolean", sp_op_name(node));
        node->bits = node->op == SpvOpConstantTrue || node->op == SpvOpSpecConstantTrue;
    }
    node->flags |= node->op >= SpvOpSpecConstantTrue ? SP_SPEC : SP_CONSTANT;
    const sp_node *id = find_decoration(node, SpvDecorationSpecId);
    if (id && node->flags & SP_SPEC)
        SP_ADD(job->work, job->module.spec_constants) = (sp_spec_constant){
            {id->literals[1], kind_of(type), type->width, node->bits, name_of(job, node)}, node};
}

static void declare_composite_constant(sp_job *job, sp_node *node)
{
    const sp_node *type = node->type;
    uint32_t count = sp_member_count(type);
    uint32_t known = count ? SP_CONSTANT : 0;
    if (type->op == SpvOpTypeBool || type->op == SpvOpTypeInt || type->op == SpvOpTypeFloat ||
        (count && count != node->count))
        SP_INVALID(job, node, "the constituents don't match the constant's type");
    for (uint32_t i = 0; i < node->count; i++) {
        if (!node->in[i]->type || (count && node->in[i]->type != sp_member_type(type, i)))
            SP_INVALID(job, node, "constituent %u has the wrong type", i);
        known &= node->in[i]->flags;
    }
    node->flags |= node->op == SpvOpSpecConstantComposite ? SP_SPEC : known;
    node->rule = count ? SP_RULE_CONSTRUCT : SP_RULE_NONE;
    const sp_node *built_in = find_decoration(node, SpvDecorationBuiltIn);
    if (built_in && built_in->literals[1] == SpvBuiltInWorkgroupSize) {
        if (type->scalar != SP_INT || type->lanes != 3 || type->width != 32)
            SP_INVALID(job, node, "the workgroup size is not three 32-bit integers");
        job->module.workgroup_size = node;
    }
}

static void declare_variable(sp_job *job, sp_node *node)
{
    uint32_t storage = node->literals[0];
    if (storage == SpvStorageClassFunction)
        SP_INVALID(job, node, "a variable of a function is outside any");
    sp_check(job, node);
    /* An untyped variable may be a BufferBlock for all that we know. */
    node->flags |= node->op == SpvOpVariable
                       ? node->type->in[0]->flags & (SP_VOLATILE | SP_BUFFER_BLOCK)
                       : SP_BUFFER_BLOCK;
    bool is_steady = node->op == SpvOpVariable && !(node->flags & SP_VOLATILE);
    node->flags |= is_steady ? SP_STEADY : 0;
    switch (storage) {
    case SpvStorageClassUniform:
    case SpvStorageClassUniformConstant:
    case SpvStorageClassPushConstant:
    case SpvStorageClassInput:
        node->flags |= is_steady && !(node->flags & SP_BUFFER_BLOCK) ? SP_READ_ONLY : 0;
        node->flags |= SP_INTERFACE;
        break;
    case SpvStorageClassStorageBuffer: node->flags |= SP_INTERFACE; break;
    case SpvStorageClassPrivate:
    case SpvStorageClassWorkgroup: break;
    /* The next stage may declare an output, and a ray's payload may be named by its location. */
    default: node->flags |= SP_ROOT;
    }
}

void sp_declare(sp_job *job, sp_node *node, const sp_capabilities *capabilities)
{
    for (uint32_t i = 0; i < node->count; i++) {
        const sp_node *operand = node->in[i];
        if (!operand)
            continue;
        if (operand->block || operand->op == SpvOpFunctionParameter ||
            operand->op == SpvOpDecorationGroup)
            SP_INVALID(job, node, "%s uses an ID that is not global", sp_op_name(node));
        /* Its address is known to more than the code. */
        if (operand->op == SpvOpVariable && !(node->flags & SP_DEBUG))
            node->in[i]->flags |= SP_ROOT;
        if (operand->op == SpvOpFunction || operand->flags & SP_TRAILER)
            node->flags |= SP_TRAILER;
    }
    job->module.has_trailer |= (node->flags & SP_TRAILER) != 0;
    if (node->flags & SP_TYPE) {
        declare_type(job, node, capabilities);
        return;
    }
    if (node->flags & SP_SPEC_OP) {
        for (uint32_t i = 0; i < node->count; i++)
            if (node->in[i]->op == SpvOpVariable)
                SP_INVALID(job, node, "an operand of OpSpecConstantOp is no constant");
        sp_check(job, node);
        return;
    }
    switch (node->op) {
    case SpvOpConstant:
    case SpvOpConstantTrue:
    case SpvOpConstantFalse:
    case SpvOpSpecConstant:
    case SpvOpSpecConstantTrue:
    case SpvOpSpecConstantFalse: declare_scalar_constant(job, node); break;
    case SpvOpConstantComposite:
    case SpvOpSpecConstantComposite: declare_composite_constant(job, node); break;
    case SpvOpConstantNull: node->flags |= SP_CONSTANT; break;
    case SpvOpVariable:
    case SP_OP_UNTYPED_VARIABLE: declare_variable(job, node); break;
    case SpvOpExtInst:
    case SP_OP_EXT_INST_WITH_FORWARD_REFS:
        node->flags |= node->flags & SP_DEBUG ? 0 : SP_ROOT;
        break;
    case SpvOpLine:
        if (node->in[0]->op != SpvOpString)
            SP_INVALID(job, node, "the file of OpLine is no string");
        break;
    case SpvOpFunction:
    case SpvOpNoLine:
    case SpvOpUndef:
    case SpvOpTypeForwardPointer: break;
    /* Constants of newer kinds, which are kept as they are. */
    default: node->flags |= node->type ? SP_SPEC : 0;
    }
    if ((node->flags & SP_CONSTANT || node->op == SpvOpUndef) && !(node->flags & SP_NEEDS_NOTES))
        sp_remember_constant(job, node);
}
