/* Replaces specialization constants, and what is computed from them, with plain constants.
 *
 * Types and variables keep their nodes. Whoever follows an operand of a global asks sp_frozen. */
#include "specializer/fold.h"
#include "specializer/passes.h"

enum {
    OP_CONSTANT_REPLICATE = 4461,
    OP_SPEC_CONSTANT_REPLICATE = 4462,
    MODE_TILE_SHADING_RATE = 4490,
    MODEL_TASK = 5364,
    MODEL_MESH = 5365,
};

static sp_node *add_global(sp_job *job, sp_node *node)
{
    node->flags &= ~(uint32_t)SP_PENDING;
    return SP_ADD(job->work, job->made) = node;
}

static void apply_value(sp_job *job, const gcnspv_constant_value *value)
{
    const sp_spec_constant *constants = job->module.spec_constants.items;
    uint32_t count = job->module.spec_constants.count;
    /* IDs usually count up from 0. */
    uint32_t low = value->id < count && constants[value->id].public.id == value->id ? value->id : 0;
    for (uint32_t high = low ? low : count; low < high;) {
        uint32_t middle = (low + high) / 2;
        if (constants[middle].public.id < value->id)
            low = middle + 1;
        else
            high = middle;
    }
    while (low && constants[low - 1].public.id == value->id)
        low--;
    for (; low < count && constants[low].public.id == value->id; low++) {
        const sp_node *node = constants[low].node;
        job->frozen[node->index] = sp_scalar_constant(
            job, node->type, node->type->op == SpvOpTypeBool ? value->bits != 0 : value->bits);
    }
}

static sp_node *freeze_dependent(sp_job *job, sp_node *old)
{
    sp_node *node = sp_copy_node(job, &job->work->scratch, old, old->count);
    uint32_t open = 0;
    for (uint32_t i = 0; i < old->count; i++) {
        node->in[i] = sp_frozen(job, old->in[i]);
        open |= node->in[i]->flags & SP_SPEC;
    }
    node->flags |= SP_PENDING;
    sp_node *folded = sp_fold(job, node);
    /* A rule may rewrite into what OpSpecConstantOp can't do. */
    if (!(folded->flags & SP_PENDING) &&
        (folded->flags & SP_CONSTANT || (folded->flags & SP_SPEC && old->flags & SP_SPEC_OP)))
        return folded;
    if (!open && old->op == SpvOpSpecConstantComposite)
        node->op = SpvOpConstantComposite;
    if (!open && old->op == OP_SPEC_CONSTANT_REPLICATE)
        node->op = OP_CONSTANT_REPLICATE;
    if (node->op == SpvOpConstantComposite || node->op == OP_CONSTANT_REPLICATE)
        node->flags &= ~(uint32_t)SP_SPEC;
    return add_global(job, node);
}

static void freeze_global(sp_job *job, sp_node *node)
{
    sp_ref *frozen = &job->frozen[node->index];
    if (*frozen == node)
        return; /* open */
    if (!*frozen)
        *frozen = node->op >= SpvOpSpecConstantTrue && node->op <= SpvOpSpecConstant
                      ? sp_scalar_constant(job, node->type, node->bits)
                      : freeze_dependent(job, node);
    if (node->flags & SP_DISTINCT && !(*frozen)->count && (*frozen)->flags & SP_CONSTANT)
        *frozen = add_global(job, sp_copy_node(job, &job->work->scratch, *frozen, 0));
}

static sp_node *local_size_mode(sp_job *job, sp_node *function, const sp_node *place,
                                const uint64_t size[3])
{
    uint32_t *literals = SP_SCRATCH(job->work, uint32_t, 4);
    literals[0] = SpvExecutionModeLocalSize;
    for (uint32_t i = 0; i < 3; i++) {
        if (!size[i] || size[i] > INT32_MAX)
            sp_fail(job->work, GCNSPV_ERROR_ARGUMENT, place->offset,
                    "the constants give the workgroup a size of %lld in %c",
                    (long long)sp_signed(size[i] & UINT32_MAX, 32), (int)('x' + i));
        literals[i + 1] = (uint32_t)size[i];
    }
    sp_node *mode = sp_new_node(job, &job->work->scratch, SpvOpExecutionMode, 0, NULL, 1);
    mode->in[0] = function;
    mode->literals = literals;
    mode->literal_count = 4;
    return mode;
}

static bool is_mode(const sp_node *node, uint32_t mode)
{
    return (node->op == SpvOpExecutionMode || node->op == SpvOpExecutionModeId) &&
           node->literals[0] == mode;
}

static bool has_workgroup(const sp_node *entry_point)
{
    uint32_t model = entry_point->literals[0];
    return model == SpvExecutionModelGLCompute || model == SpvExecutionModelTaskNV ||
           model == SpvExecutionModelMeshNV || model == MODEL_TASK || model == MODEL_MESH;
}

static sp_node *freeze_mode(sp_job *job, sp_node *mode)
{
    uint64_t size[3];
    for (uint32_t i = 0; i < 3; i++) {
        const sp_node *value = sp_frozen(job, mode->in[i + 1]);
        if (!(value->flags & SP_CONSTANT))
            return mode;
        size[i] = value->bits;
    }
    return local_size_mode(job, mode->in[0], mode, size);
}

/* Leaves a size that is known as a LocalSize mode. The built-in constant overrides any mode. */
static void freeze_workgroup(sp_job *job)
{
    const sp_nodes old = job->module.preamble;
    sp_node *built_in = job->module.workgroup_size;
    const sp_node *known = built_in ? sp_frozen(job, built_in) : NULL;
    known = known && known->flags & SP_CONSTANT ? known : NULL;
    sp_nodes *preamble = &job->module.preamble;
    *preamble = (sp_nodes){0};
    for (uint32_t i = 0; i < old.count; i++) {
        sp_node *node = old.items[i];
        bool is_by_id = is_mode(node, SpvExecutionModeLocalSizeId);
        if (!known || !(is_by_id || is_mode(node, SpvExecutionModeLocalSize)))
            SP_ADD(job->work, *preamble) = is_by_id && !built_in ? freeze_mode(job, node) : node;
        if (!known || node->op != SpvOpEntryPoint ||
            (i + 1 < old.count && old.items[i + 1]->op == SpvOpEntryPoint))
            continue;
        const uint64_t size[3] = {sp_lane(known, 0), sp_lane(known, 1), sp_lane(known, 2)};
        bool *is_done = SP_ZEROED(job->work, bool, job->module.functions.count);
        /* A tile's shading rate sets the size, and rules LocalSize out. */
        for (uint32_t k = i + 1; k < old.count; k++)
            if (is_mode(old.items[k], MODE_TILE_SHADING_RATE))
                is_done[old.items[k]->in[0]->bits] = true;
        for (uint32_t k = 0; k <= i; k++) {
            sp_node *entry = old.items[k];
            if (entry->op == SpvOpEntryPoint && has_workgroup(entry) &&
                !is_done[entry->in[0]->bits]) {
                is_done[entry->in[0]->bits] = true;
                sp_node *mode = local_size_mode(job, entry->in[0], built_in, size);
                SP_ADD(job->work, *preamble) = mode;
            }
        }
    }
    job->module.workgroup_size = built_in && !known ? sp_frozen(job, built_in) : NULL;
}

void sp_freeze(sp_job *job, const gcnspv_constant_value *values, uint32_t count)
{
    const sp_module *module = &job->module;
    const sp_nodes *globals = &module->globals;
    job->frozen = SP_SCRATCH(job->work, sp_ref, globals->count);
    job->frozen_count = globals->count;
    for (uint32_t i = 0; i < globals->count; i++) {
        sp_node *node = globals->items[i];
        /* A decorated composite may be a workgroup size, whose decoration has to go. */
        bool changes = node->flags & SP_SPEC ||
                       (node->op == SpvOpConstantComposite && node->flags & SP_DECORATED);
        job->frozen[i] = changes ? NULL : node;
    }
    for (uint32_t i = 0;
         job->flags & GCNSPV_SPECIALIZE_LEAVE_OPEN && i < module->spec_constants.count; i++)
        job->frozen[module->spec_constants.items[i].node->index] =
            module->spec_constants.items[i].node;
    for (uint32_t i = 0; i < count; i++)
        apply_value(job, &values[i]);
    for (uint32_t i = 0; i < globals->count; i++)
        freeze_global(job, globals->items[i]);
    freeze_workgroup(job);
}
