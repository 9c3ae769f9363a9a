/* Removes what sp_prune found dead from a function, and joins the blocks that are left in a row. */
#include "specializer/passes.h"

static bool is_live(sp_node *node, const uint32_t *ids)
{
    if (!(node->flags & SP_DEBUG))
        return ids[node->index];
    for (uint32_t i = 0; i < node->count; i++) {
        const sp_node *value = sp_unalias(node->in[i]);
        if (value->block && !ids[value->index])
            return false;
    }
    return true;
}

static void move_live_nodes(sp_block *to, sp_node *node, const uint32_t *ids)
{
    for (sp_node *next; node; node = next) {
        next = node->next;
        if (is_live(node, ids))
            sp_append(to, node);
    }
}

static void remove_dead_phis(sp_block *block, const uint32_t *ids)
{
    for (sp_ref *phi = &block->phis; *phi;) {
        if (ids[(*phi)->index])
            phi = &(*phi)->next;
        else
            *phi = (*phi)->next;
    }
}

/* Makes a dead construct a branch to its merge block. */
static void collapse(sp_job *job, sp_block *header)
{
    sp_block *merge = header->merge;
    if (header->continuing && header->preds[header->pred_count - 1]->order >= header->order)
        header->pred_count--;
    sp_block *last = merge->preds[merge->pred_count - 1];
    merge->preds[0] = header;
    merge->pred_count = 1;
    if (last->order >= merge->order)
        merge->preds[merge->pred_count++] = last;
    merge->merge_of = NULL;
    header->merge = header->continuing = NULL;
    sp_set_branch(job, header, merge);
}

static bool can_join(const sp_block *first, const sp_block *second)
{
    if (second->pred_count != 1 || second->preds[0] != first || first->exit->op != SpvOpBranch ||
        second->merge_of || second->continue_of || second->continuing)
        return false;
    /* A loop's header may end in its test. */
    return !first->merge || (!second->merge && second->target_count && first->continuing != first);
}

static void join(sp_block *first, const sp_block *second)
{
    first->exit = second->exit;
    first->targets = second->targets;
    first->target_count = second->target_count;
    first->is_idle_latch = second->is_idle_latch;
    if (second->merge) {
        first->control = second->control;
        first->merge = second->merge;
        first->merge->merge_of = first;
        first->has_nested_exit = second->has_nested_exit;
        first->is_pinned = second->is_pinned;
    }
    for (uint32_t i = 0; i < first->target_count; i++) {
        sp_block *target = first->targets[i];
        for (uint32_t k = target->pred_count; k--;) {
            if (target->preds[k] == second || target->preds[k] == first) {
                target->preds[k] = first;
                break;
            }
        }
    }
}

void sp_tidy(sp_job *job, sp_function *function, const uint32_t *ids)
{
    sp_block_ref *blocks = function->blocks.items;
    uint32_t count = 0;
    sp_block *scope = NULL;
    for (uint32_t i = 0; i < function->blocks.count; i++) {
        sp_block *block = blocks[i];
        if (block->merge && !block->is_kept && block->merge->exit) {
            i = block->merge->order - 1;
            collapse(job, block);
        }
        sp_node *nodes = block->first;
        if (count && can_join(blocks[count - 1], block)) {
            join(blocks[count - 1], block);
            block = blocks[count - 1];
        } else {
            scope = block->merge_of ? block->merge_of->parent : scope;
            block->parent = scope;
            block->first = NULL;
            remove_dead_phis(block, ids);
            blocks[count++] = block;
        }
        move_live_nodes(block, nodes, ids);
        scope = block->merge ? block : scope;
    }
    function->blocks.count = count;
    for (uint32_t i = 0; i < count; i++)
        blocks[i]->order = i;
}
