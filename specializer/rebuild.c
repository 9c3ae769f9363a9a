/* Copies a function in one walk, folding values and branches and numbering values on the way.
 *
 * Only blocks that a live edge reaches are copied, so the cost follows the variant's size and not
 * the ubershader's. Until a function is done, a new block's targets are still the old blocks. */
#include "specializer/flow.h"
#include "specializer/fold.h"
#include "specializer/passes.h"
#include "specializer/table.h"

/* What has become of an old block. */
typedef struct fate {
    sp_block *block;            /* NULL if it is gone */
    const sp_block *only;       /* where its branch is sure to go */
    const sp_block *idle_latch; /* of a loop: the block whose back edge is never taken */
    bool is_reached;
    bool is_header;
    bool has_open_phis; /* they wait for the back edge */
} fate;

typedef struct rebuilder {
    sp_job *job;
    sp_ref *values; /* by the old index */
    sp_table numbers;
    uint32_t skipped; /* the flags of nodes that are not copied */
    bool should_repeat;

    sp_function *function;
    fate *fates;           /* by the old order */
    sp_block_ref *chain;   /* by depth: the current block's dominators */
    uint32_t *live_places; /* among an old block's predecessors */
    sp_block *block;
    sp_block *scope;
} rebuilder;

enum { NUMBERED_FLAGS = SP_RELAXED | SP_PRECISE | SP_NON_UNIFORM };

static inline bool is_available(const rebuilder *r, const sp_node *value, uint32_t depth)
{
    return !value->block ||
           (value->block->depth <= depth && r->chain[value->block->depth] == value->block);
}

static inline uint64_t hash_value(const sp_node *node)
{
    uint64_t hash = node->op + (node->literal_count ? (uint64_t)node->literals[0] << 16 : 0);
    for (uint32_t i = 0; i < node->count; i++)
        hash = sp_mix(hash, (uintptr_t)node->in[i]);
    return hash;
}

static inline bool is_same_value(const sp_node *a, const sp_node *b)
{
    if (a->op != b->op || a->type != b->type || a->count != b->count ||
        a->literal_count != b->literal_count || (a->flags ^ b->flags) & NUMBERED_FLAGS)
        return false;
    for (uint32_t i = 0; i < a->count; i++)
        if (a->in[i] != b->in[i])
            return false;
    for (uint32_t i = 0; i < a->literal_count; i++)
        if (a->literals[i] != b->literals[i])
            return false;
    return true;
}

/* Returns the node's value, which is the node itself only if nothing better has it. */
static inline sp_node *build(rebuilder *r, sp_node *node)
{
    if (node->rule) {
        node->flags |= SP_PENDING;
        node = sp_fold(r->job, node);
        if (!(node->flags & SP_PENDING))
            return node;
        node->flags &= ~(uint32_t)SP_PENDING;
    }
    if ((node->flags & (SP_PURE | SP_DECORATED)) == SP_PURE) {
        sp_table *table = &r->numbers;
        if (2 * (table->count + 1) > table->mask)
            sp_reserve_slots(r->job, table, table->count + 1, hash_value);
        uint32_t slot = sp_slot(table, hash_value(node));
        while (table->slots[slot] && !is_same_value(table->slots[slot], node))
            slot = (slot + 1) & table->mask;
        if (table->slots[slot] && is_available(r, table->slots[slot], r->block->depth))
            return table->slots[slot];
        table->count += !table->slots[slot];
        table->slots[slot] = node;
    }
    sp_append(r->block, node);
    return node;
}

static inline sp_node *copy_node(const rebuilder *r, const sp_node *old)
{
    sp_node *node = sp_copy_node(r->job, r->job->work->code, old, old->count);
    for (uint32_t i = 0; i < old->count; i++)
        node->in[i] = r->values[old->in[i]->index];
    return node;
}

static void copy_nodes(rebuilder *r, const sp_block *old_block)
{
    for (const sp_node *old = old_block->first; old; old = old->next) {
        if (old->rule == SP_RULE_COPY && !(old->flags & SP_NON_UNIFORM))
            r->values[old->index] = r->values[old->in[0]->index];
        else if (!(old->flags & r->skipped))
            r->values[old->index] = build(r, copy_node(r, old));
    }
}

/* The one value that a phi can have, or NULL. An undefined operand may be any that is there. */
static sp_node *only_value(const rebuilder *r, const sp_node *phi, const sp_block *block)
{
    sp_node *only = NULL;
    sp_node *undefined = NULL;
    for (uint32_t i = 0; i < phi->count; i++) {
        sp_node *value = sp_unalias(phi->in[i]);
        if (value->op == SpvOpUndef)
            undefined = value;
        else if (value != phi && only && value != only)
            return NULL;
        else if (value != phi)
            only = value;
    }
    if (!only)
        return undefined;
    return !undefined || is_available(r, only, block->depth - 1) ? only : NULL;
}

/* Which predecessor the true side of a plain if comes through, or -1 if it is not one. */
static int true_side(const rebuilder *r, const sp_block *old)
{
    const sp_block *block = r->block;
    const sp_block *header = block->merge_of;
    if (!header || header->continuing || header->exit->op != SpvOpBranchConditional ||
        block->pred_count != 2)
        return -1;
    const sp_block *arms[2];
    for (uint32_t i = 0; i < 2; i++) {
        const sp_block *target = header->targets[i];
        arms[i] = target == old ? header
                  : target->order < old->order && target->pred_count == 1
                      ? r->fates[target->order].block
                      : NULL;
    }
    int side = arms[0] == block->preds[1];
    return arms[0] == block->preds[side] && arms[1] == block->preds[!side] ? side : -1;
}

static sp_node *as_select(rebuilder *r, const sp_block *old, const sp_node *phi)
{
    enum { VERSION_WITH_VECTOR_SELECTS = 0x10400 };
    uint32_t depth = r->block->depth;
    if (!phi->type->scalar || !(phi->type->flags & SP_PLAIN) || phi->count != 2 ||
        (phi->type->lanes > 1 && r->job->module.version < VERSION_WITH_VECTOR_SELECTS) ||
        !is_available(r, phi->in[0], depth) || !is_available(r, phi->in[1], depth))
        return NULL;
    int side = true_side(r, old);
    if (side < 0)
        return NULL;
    sp_node *select = sp_copy_node(r->job, r->job->work->code, phi, 3);
    select->op = SpvOpSelect;
    select->rule = SP_RULE_SELECT;
    select->flags |= SP_PURE;
    select->in[0] = r->block->merge_of->exit->in[0];
    select->in[1] = phi->in[side];
    select->in[2] = phi->in[!side];
    return build(r, select);
}

static void copy_phis(rebuilder *r, const sp_block *old_block, uint32_t live, bool are_open)
{
    for (const sp_node *old = old_block->phis; old; old = old->next) {
        if (live == 1 && !are_open) {
            r->values[old->index] = r->values[old->in[r->live_places[0]]->index];
            continue;
        }
        sp_node *phi = sp_copy_node(r->job, r->job->work->code, old, live + are_open);
        phi->count = (uint16_t)live;
        for (uint32_t i = 0; i < live; i++)
            phi->in[i] = r->values[old->in[r->live_places[i]]->index];
        sp_node *value = are_open ? NULL : only_value(r, phi, r->block);
        if (!value && !are_open && !old_block->continuing)
            value = as_select(r, old_block, phi);
        if (!value)
            sp_add_phi(r->block, phi);
        r->values[old->index] = value ? value : phi;
    }
}

static bool has_back_edge(const sp_block *block)
{
    return block->pred_count && block->preds[block->pred_count - 1]->order >= block->order;
}

/* Whether a loop's first test, with its counter at the start, leaves it. */
static bool leaves_at_once(rebuilder *r, const sp_block *header)
{
    const sp_block *test = header->target_count == 1 ? header->targets[0] : header;
    if (test->target_count != 2 || test->is_pinned || test->exit->op != SpvOpBranchConditional ||
        (test != header && (test->merge || test->pred_count != 1)) ||
        test->exit->in[0]->rule != SP_RULE_INTEGER_COMPARE)
        return false;
    const sp_node *old = test->exit->in[0];
    sp_node *compare = sp_copy_node(r->job, &r->job->work->scratch, old, 2);
    for (uint32_t i = 0; i < 2; i++) {
        const sp_node *value = old->in[i];
        if (value->block == header && value->op == SpvOpPhi)
            value = value->in[r->live_places[0]];
        if (value->block && value->block->order >= header->order)
            return false;
        compare->in[i] = r->values[value->index];
        if (!(compare->in[i]->flags & SP_CONSTANT))
            return false;
    }
    return test->targets[!sp_evaluate(r->job, compare)->bits] == header->merge;
}

static inline bool is_live_edge(const fate *from, const sp_block *to)
{
    return from->is_reached && (!from->only || from->only == to);
}

/* Adds the back edge, and drops the phis that the loop turns out not to change. */
static void close_loop(rebuilder *r, const sp_block *old)
{
    sp_block *header = r->fates[old->order].block;
    uint32_t back = old->pred_count - 1;
    const fate *latch = &r->fates[old->preds[back]->order];
    bool repeats = is_live_edge(latch, old);
    if (repeats)
        header->preds[header->pred_count++] = latch->block;
    for (const sp_node *phi = old->phis; repeats && phi; phi = phi->next) {
        sp_node *copy = r->values[phi->index];
        copy->in[copy->count++] = r->values[phi->in[back]->index];
    }
    header->phis = NULL;
    for (const sp_node *phi = old->phis; phi; phi = phi->next) {
        sp_node *copy = r->values[phi->index];
        sp_node *value = only_value(r, copy, header);
        if (!value) {
            sp_add_phi(header, copy);
            continue;
        }
        copy->op = SP_OP_ALIAS;
        copy->in[0] = r->values[phi->index] = value;
        r->should_repeat |= (value->flags & SP_CONSTANT) != 0;
    }
}

/* Whether a branch to a construct's merge block or continue target is valid without it. */
static bool is_plain_exit(sp_block *from, const sp_block *header)
{
    if (from == header)
        return true;
    if (from->exit->op != SpvOpBranch)
        return false;
    while (from && !from->merge)
        from = from->parent;
    return from == header;
}

/* Drops a construct that neither chooses nor repeats, unless something breaks out of it. */
static bool dissolve(rebuilder *r, const sp_block *old, uint32_t live)
{
    sp_block *header = r->fates[old->merge_of->order].block;
    sp_block *continuing = header->continuing == header ? NULL : header->continuing;
    if (header->target_count > 1 || has_back_edge(header) || live > 1)
        return false;
    if (live && !is_plain_exit(r->fates[old->preds[r->live_places[0]]->order].block, header))
        return false;
    if (continuing && continuing->pred_count &&
        (continuing->pred_count > 1 + (uint32_t)has_back_edge(continuing) ||
         !is_plain_exit(continuing->preds[0], header)))
        return false;
    if (continuing) {
        continuing->continue_of = NULL;
        r->function->blocks.count -= !continuing->pred_count; /* a stub, and the last block */
    }
    header->merge = header->continuing = NULL;
    header->exit = sp_branch();
    return true;
}

static void copy_targets(const rebuilder *r, sp_block *block, const sp_block *old)
{
    block->exit = old->exit->count ? copy_node(r, old->exit) : old->exit;
    block->target_count = old->target_count;
    block->targets = SP_NEW(r->job->work, r->job->work->code, sp_block_ref, old->target_count);
    for (uint32_t i = 0; i < old->target_count; i++)
        block->targets[i] = old->targets[i];
}

/* Returns the header if it still needs its merge block. */
static sp_block *end_construct(rebuilder *r, const sp_block *old, uint32_t live)
{
    const fate *start = &r->fates[old->merge_of->order];
    if (start->has_open_phis)
        close_loop(r, old->merge_of);
    r->scope = start->block->parent;
    if (dissolve(r, old, live))
        return NULL;
    /* A loop must have a back edge. */
    if (start->idle_latch) {
        sp_block *latch = r->fates[start->idle_latch->order].block;
        copy_targets(r, latch, start->idle_latch);
        latch->is_idle_latch = true;
    }
    return start->block;
}

static sp_block *switch_target(const sp_block *old, const sp_node *selector)
{
    const uint32_t *value = old->exit->literals;
    bool is_wide = selector->type->width == 64;
    for (uint32_t i = 1; i < old->target_count; i++, value += 1 + is_wide)
        if (((is_wide ? (uint64_t)value[1] << 32 | value[0] : value[0]) &
             sp_mask(selector->type)) == selector->bits)
            return old->targets[i];
    return old->targets[0];
}

/* Where a block is sure to go, or NULL. */
static sp_block *sure_target(rebuilder *r, const sp_block *old)
{
    if (old->target_count < 2 || old->is_pinned)
        return old->target_count == 1 ? old->targets[0] : NULL;
    const sp_node *condition = r->values[old->exit->in[0]->index];
    if (old->exit->op == SpvOpSwitch)
        return condition->flags & SP_CONSTANT ? switch_target(old, condition) : NULL;
    if (old->targets[0] == old->targets[1])
        return old->targets[0];
    if (!(condition->flags & SP_CONSTANT))
        return NULL;
    const sp_block *other = old->targets[condition->bits];
    if (other->order <= old->order)
        r->fates[other->order].idle_latch = old;
    return old->targets[!condition->bits];
}

static void copy_exit(rebuilder *r, const sp_block *old, fate *own)
{
    sp_block *block = r->block;
    sp_block *only = sure_target(r, old);
    own->only = only;
    own->is_header = old->merge && (!only || old->continuing || old->has_nested_exit);
    if (only)
        sp_set_branch(r->job, block, only);
    else
        copy_targets(r, block, old);
    if (!own->is_header)
        return;
    /* A switch with one case stays for as long as something breaks out of it. */
    if (only && !old->continuing) {
        block->exit = copy_node(r, old->exit);
        block->exit->literal_count = 0;
    }
    block->control = old->control;
    block->merge = old->merge;
    block->continuing = old->continuing == old ? block : old->continuing;
    block->has_nested_exit = old->has_nested_exit;
    block->is_pinned = old->is_pinned;
    r->scope = block;
}

static sp_block *add_block(rebuilder *r)
{
    sp_block *block = sp_new_block(r->job);
    block->order = r->function->blocks.count++;
    block->parent = r->scope;
    return r->function->blocks.items[block->order] = block;
}

static void start_block(rebuilder *r, sp_block *block, const sp_block *old, uint32_t live)
{
    block->preds = SP_NEW(r->job->work, r->job->work->code, sp_block_ref, live + 1);
    block->pred_count = live;
    for (uint32_t i = 0; i < live; i++)
        block->preds[i] = r->fates[old->preds[r->live_places[i]]->order].block;
    sp_set_dominator(block);
    uint32_t valid = r->block ? r->block->depth + 1 : 0;
    for (sp_block *up = block; up && (up->depth >= valid || r->chain[up->depth] != up);
         up = up->dominator)
        r->chain[up->depth] = up;
    r->block = block;
}

static void copy_block(rebuilder *r, const sp_block *old)
{
    fate *own = &r->fates[old->order];
    *own = (fate){0};
    uint32_t live = 0;
    for (uint32_t i = 0; i < old->pred_count; i++)
        if (old->preds[i]->order < old->order && is_live_edge(&r->fates[old->preds[i]->order], old))
            r->live_places[live++] = i;
    sp_block *ended = NULL;
    sp_block *loop = old->continue_of ? r->fates[old->continue_of->order].block : NULL;
    if (old->merge_of && r->fates[old->merge_of->order].is_header)
        ended = end_construct(r, old, live);
    if (loop && !r->fates[old->continue_of->order].is_header)
        loop = NULL;
    own->is_reached = live || !old->order;
    if (!own->is_reached && !ended && !loop)
        return;

    sp_block *block = r->block;
    bool continues_last = live == 1 && !ended && !loop && !old->continuing &&
                          r->fates[old->preds[r->live_places[0]]->order].block == block &&
                          !block->merge && block->target_count == 1 &&
                          block == SP_LAST(r->function->blocks);
    if (!continues_last) {
        block = add_block(r);
        block->merge_of = ended;
        block->continue_of = loop;
        if (ended)
            ended->merge = block;
        if (loop)
            loop->continuing = block;
    }
    own->block = block;
    if (!own->is_reached)
        return;
    if (!continues_last)
        start_block(r, block, old, live);
    own->has_open_phis =
        old->continuing && has_back_edge(old) && !(live == 1 && leaves_at_once(r, old));
    copy_phis(r, old, live, own->has_open_phis);
    copy_nodes(r, old);
    copy_exit(r, old, own);
}

static void rebuild_function(rebuilder *r, const sp_function *old, sp_function *function)
{
    sp_work *work = r->job->work;
    uint32_t count = old->blocks.count;
    *function = *old;
    function->blocks = (sp_blocks){SP_NEW(work, work->code, sp_block_ref, count), 0, count};
    function->parameters.items = SP_NEW(work, work->code, sp_ref, old->parameters.count);
    for (uint32_t i = 0; i < old->parameters.count; i++) {
        const sp_node *parameter = old->parameters.items[i];
        function->parameters.items[i] = r->values[parameter->index] = copy_node(r, parameter);
        function->parameters.items[i]->block = NULL;
    }
    if (!count)
        return;
    r->function = function;
    r->fates = SP_SCRATCH(work, fate, count);
    r->chain = SP_SCRATCH(work, sp_block_ref, count);
    r->live_places = SP_SCRATCH(work, uint32_t, count);
    r->block = r->scope = NULL;
    for (uint32_t i = 0; i < count; i++)
        copy_block(r, old->blocks.items[i]);
    for (uint32_t i = 0; i < function->blocks.count; i++) {
        sp_block *block = function->blocks.items[i];
        for (uint32_t k = 0; k < block->target_count; k++)
            block->targets[k] = r->fates[block->targets[k]->order].block;
        if (block->parent && !block->parent->merge)
            block->parent = block->parent->parent;
    }
}

static void keep_globals(const rebuilder *r, const sp_nodes *list)
{
    for (uint32_t i = 0; i < list->count; i++)
        r->values[list->items[i]->index] = sp_frozen(r->job, list->items[i]);
}

bool sp_rebuild(sp_job *job)
{
    sp_module *module = &job->module;
    rebuilder r = {
        .job = job,
        .values = SP_SCRATCH(job->work, sp_ref, module->node_count),
        .skipped = job->flags & GCNSPV_SPECIALIZE_STRIP_DEBUG ? SP_DEBUG : 0,
    };
    sp_reserve_slots(job, &r.numbers, module->code_size / 4, hash_value);
    keep_globals(&r, &module->preamble);
    keep_globals(&r, &module->globals);
    keep_globals(&r, &job->made);
    sp_function *functions =
        SP_NEW(job->work, job->work->code, sp_function, module->functions.count);
    for (uint32_t i = 0; i < module->functions.count; i++)
        rebuild_function(&r, &module->functions.items[i], &functions[i]);
    module->functions.items = functions;
    return r.should_repeat;
}
