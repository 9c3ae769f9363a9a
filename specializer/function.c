/* The checks of a function that need all of it: its signature, its labels and dominance. */
#include "specializer/flow.h"
#include "specializer/grammar.h"
#include "specializer/parser.h"

/* While it is checked, each of a function's blocks has the function's number for its label. */
static sp_block *block_of(sp_job *job, const sp_block *user, const sp_node *node, uint32_t operand)
{
    const sp_node *label = node->in[operand];
    if (label->op != SpvOpLabel || label->block->label != user->label)
        SP_INVALID(job, node, "%s names no block of its function", sp_op_name(node));
    return label->block;
}

static void read_exit(sp_job *job, const sp_function *function, sp_block *block)
{
    sp_node *exit = block->exit;
    uint32_t op = exit->op;
    if (op == SpvOpBranch || op == SpvOpBranchConditional || op == SpvOpSwitch) {
        uint32_t values = op != SpvOpBranch;
        block->target_count = exit->count - values;
        block->targets = SP_SCRATCH(job->work, sp_block_ref, block->target_count);
        for (uint32_t i = 0; i < block->target_count; i++) {
            block->targets[i] = block_of(job, block, exit, values + i);
            if (block->targets[i] == function->blocks.items[0])
                SP_INVALID(job, exit, "a branch goes to the function's first block");
        }
        exit->count = (uint16_t)values;
    }
    const sp_node *control = block->control;
    if (control) {
        bool is_loop = control->op == SpvOpLoopMerge;
        block->merge = block_of(job, block, control, 0);
        block->continuing = is_loop ? block_of(job, block, control, 1) : NULL;
        if (op != SpvOpBranchConditional && op != (is_loop ? SpvOpBranch : SpvOpSwitch))
            SP_INVALID(job, control, "%s is before the wrong kind of branch", sp_op_name(control));
    }
}

static void check_exit(sp_job *job, const sp_function *function, const sp_block *block)
{
    const sp_node *exit = block->exit;
    const sp_node *type = exit->count ? exit->in[0]->type : NULL;
    const sp_node *result = function->declaration->type;
    bool is_right = !exit->count || exit->in[0]->op != SpvOpFunction;
    switch (exit->op) {
    case SpvOpBranchConditional:
        is_right &= type && type->op == SpvOpTypeBool &&
                    (exit->literal_count == 0 || exit->literal_count == 2);
        break;
    case SpvOpSwitch:
        if (!block->merge)
            SP_INVALID(job, exit, "OpSwitch has no OpSelectionMerge");
        is_right &= type && type->op == SpvOpTypeInt;
        break;
    case SpvOpReturn: is_right = result->op == SpvOpTypeVoid; break;
    case SpvOpReturnValue: is_right &= result->op != SpvOpTypeVoid && type == result; break;
    default: break;
    }
    if (!is_right)
        SP_INVALID(job, exit, "the operands of %s have the wrong types", sp_op_name(exit));
}

static void check_use(sp_job *job, const sp_node *user, const sp_node *value, const sp_block *place,
                      bool is_at_end)
{
    const sp_block *home = value->block;
    if (!home) {
        if (value->op == SpvOpFunctionParameter || value->op == SpvOpDecorationGroup ||
            value->flags & SP_TRAILER)
            SP_INVALID(job, user, "%s uses an ID that it can't see", sp_op_name(user));
        return;
    }
    bool is_visible = home->label == place->label && home->exit && home->order != SP_NO_ORDER &&
                      sp_dominates(home, place) &&
                      (home != place || is_at_end || value->offset < user->offset);
    if (!is_visible || value->op == SpvOpLabel || value->flags & SP_DEBUG)
        SP_INVALID(job, user, "%s uses an ID whose definition does not dominate it",
                   sp_op_name(user));
}

/* Leaves a value for each predecessor, in their order. `places` is scratch, by order. */
static void align_phi(sp_job *job, const sp_block *block, sp_node *phi, sp_ref *places)
{
    for (uint32_t i = 0; i < block->pred_count; i++)
        places[block->preds[i]->order] = NULL;
    uint32_t reachable = 0;
    for (uint32_t i = 0; i < phi->count; i += 2) {
        const sp_block *pred = block_of(job, block, phi, i + 1);
        if (phi->in[i]->type != phi->type || phi->in[i]->op == SpvOpFunction)
            SP_INVALID(job, phi, "the operands of OpPhi have the wrong types");
        if (pred->order != SP_NO_ORDER && pred->exit) {
            places[pred->order] = phi->in[i];
            reachable++;
        }
    }
    if (reachable != block->pred_count || !reachable)
        SP_INVALID(job, phi, "OpPhi does not have one value for each predecessor");
    phi->count = (uint16_t)reachable;
    for (uint32_t i = 0; i < block->pred_count; i++) {
        phi->in[i] = places[block->preds[i]->order];
        if (!phi->in[i])
            SP_INVALID(job, phi, "OpPhi does not have one value for each predecessor");
        check_use(job, phi, phi->in[i], block->preds[i], true);
    }
}

/* A debug instruction that names something out of its reach is dropped: compilers do emit those. */
static bool is_sound_debug(const sp_node *node)
{
    for (uint32_t i = 0; i < node->count; i++) {
        const sp_node *value = node->in[i];
        const sp_block *home = value->block;
        if (home
                ? home->label != node->block->label || !home->exit || home->order == SP_NO_ORDER ||
                      !sp_dominates(home, node->block) || !value->type || value->flags & SP_DEBUG ||
                      (home == node->block && value->offset > node->offset)
                : value->op == SpvOpFunctionParameter || value->flags & SP_TRAILER)
            return false;
    }
    return true;
}

static void check_block(sp_job *job, sp_block *block, sp_ref *places)
{
    for (sp_node *phi = block->phis; phi; phi = phi->next)
        align_phi(job, block, phi, places);
    sp_node *node = block->first;
    block->first = NULL;
    for (sp_node *next; node; node = next) {
        next = node->next;
        if (node->op == SpvOpLine && (node->in[0]->op != SpvOpString))
            SP_INVALID(job, node, "the file of OpLine is no string");
        if (node->flags & SP_DEBUG) {
            if (is_sound_debug(node))
                sp_append(block, node);
            continue;
        }
        for (uint32_t i = 0; i < node->count; i++)
            check_use(job, node, node->in[i], block, false);
        if (sp_is_variable(node) && (block->order || node->literals[0] != SpvStorageClassFunction))
            SP_INVALID(job, node, "a local variable is outside its function's first block");
        sp_check(job, node);
        sp_append(block, node);
    }
    for (uint32_t i = 0; i < block->exit->count; i++)
        check_use(job, block->exit, block->exit->in[i], block, false);
}

static void check_signature(sp_job *job, const sp_function *function)
{
    const sp_node *declaration = function->declaration;
    const sp_node *type = declaration->in[0];
    bool is_right = type->op == SpvOpTypeFunction && type->in[0] == declaration->type &&
                    type->count - 1u == function->parameters.count;
    for (uint32_t i = 0; is_right && i < function->parameters.count; i++)
        is_right = function->parameters.items[i]->type == type->in[i + 1];
    if (!is_right || (function->is_entry && (type->count > 1 || type->in[0]->op != SpvOpTypeVoid)))
        SP_INVALID(job, declaration, "the function does not match its type");
}

void sp_finish_function(sp_job *job, sp_function *function)
{
    check_signature(job, function);
    sp_blocks *blocks = &function->blocks;
    if (!blocks->count)
        return;
    uint32_t number = (uint32_t)function->declaration->bits + 1;
    for (uint32_t i = 0; i < blocks->count; i++)
        blocks->items[i]->label = number;
    for (uint32_t i = 0; i < function->parameters.count; i++)
        function->parameters.items[i]->block = blocks->items[0];
    for (uint32_t i = 0; i < blocks->count; i++)
        read_exit(job, function, blocks->items[i]);
    sp_sort_blocks(job, function);
    for (uint32_t i = 0; i < blocks->count; i++) {
        blocks->items[i]->label = number;
        if (blocks->items[i]->exit)
            check_exit(job, function, blocks->items[i]);
    }
    function->nesting = sp_nest_blocks(job, function);
    sp_find_dominators(function);
    sp_ref *places = SP_SCRATCH(job->work, sp_ref, blocks->count);
    for (uint32_t i = 0; i < blocks->count; i++)
        if (blocks->items[i]->exit)
            check_block(job, blocks->items[i], places);
}
