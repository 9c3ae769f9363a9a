#include "specializer/flow.h"

typedef struct visit {
    sp_block *block;
    uint32_t step;
} visit;

/* Leaves `is_kept` set on the blocks that the entry reaches. */
static void mark_reachable(sp_job *job, const sp_function *function)
{
    sp_block_ref *stack = SP_SCRATCH(job->work, sp_block_ref, function->blocks.count);
    for (uint32_t i = 0; i < function->blocks.count; i++) {
        function->blocks.items[i]->is_kept = i == 0;
        function->blocks.items[i]->order = SP_NO_ORDER;
    }
    stack[0] = function->blocks.items[0];
    for (uint32_t count = 1; count;) {
        const sp_block *block = stack[--count];
        for (uint32_t i = 0; i < block->target_count; i++) {
            if (!block->targets[i]->is_kept)
                stack[count++] = block->targets[i];
            block->targets[i]->is_kept = true;
        }
    }
}

/* A reverse postorder keeps a construct in one piece if its merge block is visited first. */
static sp_block *successor(const sp_block *block, uint32_t step)
{
    if (step < 2)
        return step == 0 ? block->merge : block->continuing;
    return block->targets[block->target_count + 1 - step];
}

void sp_sort_blocks(sp_job *job, sp_function *function)
{
    mark_reachable(job, function);
    visit *stack = SP_SCRATCH(job->work, visit, function->blocks.count);
    uint32_t free_places = function->blocks.count;
    stack[0] = (visit){function->blocks.items[0], 0};
    stack[0].block->order = 0;
    for (uint32_t count = 1; count;) {
        visit *top = &stack[count - 1];
        if (top->step == top->block->target_count + 2) {
            function->blocks.items[--free_places] = top->block;
            count--;
            continue;
        }
        sp_block *next = successor(top->block, top->step++);
        if (!next || next->order != SP_NO_ORDER)
            continue;
        if (!next->is_kept)
            *next = (sp_block){0};
        next->order = 0;
        stack[count++] = (visit){next, 0};
    }
    function->blocks.items += free_places;
    function->blocks.count -= free_places;
    function->blocks.capacity -= free_places;
    sp_link_blocks(job, function);
}

void sp_link_blocks(sp_job *job, sp_function *function)
{
    sp_block_ref *blocks = function->blocks.items;
    uint32_t count = function->blocks.count;
    for (uint32_t i = 0; i < count; i++) {
        blocks[i]->order = i;
        blocks[i]->pred_count = 0;
    }
    for (uint32_t i = 0; i < count; i++)
        for (uint32_t k = 0; k < blocks[i]->target_count; k++)
            blocks[i]->targets[k]->pred_count++;
    for (uint32_t i = 0; i < count; i++) {
        blocks[i]->preds = SP_NEW(job->work, job->work->code, sp_block_ref, blocks[i]->pred_count);
        blocks[i]->pred_count = 0;
    }
    for (uint32_t i = 0; i < count; i++) {
        for (uint32_t k = 0; k < blocks[i]->target_count; k++) {
            sp_block *target = blocks[i]->targets[k];
            if (!target->pred_count || target->preds[target->pred_count - 1] != blocks[i])
                target->preds[target->pred_count++] = blocks[i];
        }
    }
}

static void open_construct(sp_job *job, sp_block *header)
{
    sp_block *merge = header->merge;
    sp_block *continuing = header->continuing;
    const sp_block *parent = header->parent;
    if (merge->merge_of || merge->continue_of || merge == continuing)
        SP_INVALID(job, header->control, "the merge block already ends another construct");
    if (merge->order <= header->order || (parent && merge->order >= parent->merge->order))
        SP_INVALID(job, header->control, "the merge block is outside the enclosing construct");
    merge->merge_of = header;
    if (continuing && continuing != header) {
        if (continuing->merge_of || continuing->continue_of || continuing->order < header->order ||
            continuing->order > merge->order)
            SP_INVALID(job, header->control, "the continue target is outside its loop");
        continuing->continue_of = header;
    }
    if (parent && parent->continuing && header->order < parent->continuing->order &&
        merge->order > parent->continuing->order)
        SP_INVALID(job, header->control, "the construct runs into its loop's continue target");
}

/* Only selections may lie between a break or a continue and its construct. */
static bool can_leave(sp_block *from, const sp_block *header)
{
    sp_block *scope = sp_scope(from);
    if (scope != header && !header->continuing && header->exit->op != SpvOpSwitch)
        return false;
    while (scope && scope != header && !scope->continuing &&
           (header->continuing || scope->exit->op != SpvOpSwitch))
        scope = scope->parent;
    return scope == header;
}

static bool is_case_target(const sp_block *block)
{
    return block->parent && block->preds[0] == block->parent;
}

static void check_selection(sp_job *job, const sp_block *block)
{
    if (block->merge || block->target_count != 2 || block->targets[0] == block->targets[1])
        return;
    for (uint32_t i = 0; i < 2; i++)
        if (block->targets[i]->merge_of || block->targets[i]->continue_of ||
            block->targets[i]->order <= block->order || is_case_target(block->targets[i]))
            return;
    SP_INVALID(job, block->exit, "OpBranchConditional leaves no construct, and starts none");
}

static void check_edge(sp_job *job, sp_block *from, sp_block *to)
{
    sp_block *scope = sp_scope(from);
    const sp_node *place = from->exit;
    if (to->order <= from->order) {
        if (!to->continuing || scope != to || from->order < to->continuing->order)
            SP_INVALID(job, place, "a branch goes back, and not from a loop's continue construct");
        if (!from->is_idle_latch && from != to->preds[to->pred_count - 1])
            SP_INVALID(job, place, "the loop has several back edges");
        for (uint32_t i = 0; i < from->target_count; i++)
            if (from->targets[i] != to && from->targets[i] != to->merge)
                SP_INVALID(job, place, "a back-edge block branches into its loop");
        return;
    }
    sp_block *ended = to->merge_of ? to->merge_of : to->continue_of;
    if (ended ? !can_leave(from, ended) : to->parent != scope)
        SP_INVALID(job, place, "a branch enters or leaves a construct in an unstructured way");
    if (!ended && scope && scope->continuing && from->order < scope->continuing->order &&
        to->order > scope->continuing->order)
        SP_INVALID(job, place, "a branch enters a continue construct past its target");
    bool is_conditional = from->exit->op != SpvOpBranch;
    if (to->merge_of && from != ended && (is_conditional || scope != ended)) {
        ended->has_nested_exit = true;
        ended->is_pinned |= !ended->continuing && ended->exit->op != SpvOpSwitch;
    }
    if (!ended && from != scope && is_conditional && is_case_target(to))
        scope->is_pinned = true;
}

uint32_t sp_nest_blocks(sp_job *job, sp_function *function)
{
    sp_block_ref *blocks = function->blocks.items;
    uint32_t count = function->blocks.count;
    for (uint32_t i = 0; i < count; i++) {
        blocks[i]->merge_of = blocks[i]->continue_of = NULL;
        blocks[i]->has_nested_exit = blocks[i]->is_pinned = false;
    }
    sp_block *scope = NULL;
    uint32_t depth = 0;
    uint32_t deepest = 0;
    for (uint32_t i = 0; i < count; i++) {
        sp_block *block = blocks[i];
        if (block->merge_of) {
            scope = block->merge_of->parent;
            depth--;
        }
        block->parent = scope;
        block->in_continue =
            scope && (scope->in_continue || (scope->continuing && i >= scope->continuing->order));
        if (block->merge) {
            open_construct(job, block);
            scope = block;
            if (++depth > SP_MAX_NESTING + 1)
                SP_INVALID(job, block->control, "constructs nest deeper than SPIR-V allows");
            deepest = depth > deepest ? depth : deepest;
        }
    }
    for (uint32_t i = 0; i < count; i++) {
        for (uint32_t k = 0; k < blocks[i]->target_count; k++)
            check_edge(job, blocks[i], blocks[i]->targets[k]);
        check_selection(job, blocks[i]);
    }
    return deepest;
}

void sp_set_dominator(sp_block *block)
{
    sp_block *common = NULL;
    /* From the last, since a run of early exits makes each deeper than the one before. */
    for (uint32_t i = block->pred_count; i--;) {
        sp_block *pred = block->preds[i];
        if (pred->order >= block->order)
            continue;
        while (common && common != pred) {
            if (common->order > pred->order)
                common = common->dominator;
            else
                pred = pred->dominator;
        }
        common = pred;
    }
    block->dominator = common;
    block->depth = common ? common->depth + 1 : 0;
}

void sp_find_dominators(sp_function *function)
{
    sp_block_ref *blocks = function->blocks.items;
    uint32_t count = function->blocks.count;
    for (uint32_t i = 0; i < count; i++) {
        sp_set_dominator(blocks[i]);
        if (i && !blocks[i]->dominator)
            blocks[i]->dominator = blocks[0];
        blocks[i]->enter = 1;
    }
    /* `enter` first holds the size of the subtree, and `leave` the last number given out in it. */
    for (uint32_t i = count - 1; i > 0; i--)
        blocks[i]->dominator->enter += blocks[i]->enter;
    blocks[0]->enter = blocks[0]->leave = 0;
    for (uint32_t i = 1; i < count; i++) {
        uint32_t size = blocks[i]->enter;
        blocks[i]->enter = blocks[i]->leave = blocks[i]->dominator->leave + 1;
        blocks[i]->dominator->leave += size;
    }
}
