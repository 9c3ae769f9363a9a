/* Finds what is live, starting from effects.
 *
 * A construct is live when something in it is, and only then is its condition. So an `if` or a loop
 * whose results nobody needs goes too. A store to a local or private variable waits for something
 * else to need the variable. */
#include "specializer/passes.h"

typedef struct waiting {
    struct waiting *next;
    sp_node *store;
} waiting;
typedef waiting *waiting_ref;

typedef struct pruner {
    sp_job *job;
    sp_liveness live;
    uint32_t noted_flags; /* a node's notes are written if it has one of these */
    sp_ref *pending;
    uint32_t pending_count;
    sp_blocks pending_blocks;
    waiting_ref *stores; /* by index, and set for variables alone */
} pruner;

static inline void mark(pruner *p, sp_node *node)
{
    uint32_t *id = &p->live.ids[node->index];
    if (!*id) {
        *id = node->flags & SP_RESULT ? p->live.bound++ : UINT32_MAX;
        p->pending[p->pending_count++] = node;
    }
}

static inline void mark_operands(pruner *p, sp_node *node)
{
    for (uint32_t i = 0; i < node->count; i++)
        mark(p, node->in[i] = sp_unalias(node->in[i]));
}

static void mark_global_operands(pruner *p, const sp_node *node)
{
    for (uint32_t i = 0; i < node->count; i++)
        mark(p, sp_frozen(p->job, node->in[i]));
}

/* Keeps a block's exit, and the construct that it starts. */
static inline void keep(pruner *p, sp_block *block)
{
    if (block && !block->is_kept) {
        block->is_kept = true;
        SP_ADD(p->job->work, p->pending_blocks) = block;
    }
}

static void keep_preds(pruner *p, const sp_block *block)
{
    for (uint32_t i = 0; i < block->pred_count; i++)
        keep(p, block->preds[i]);
}

static void visit_block(pruner *p, sp_block *block)
{
    mark_operands(p, block->exit);
    keep(p, block->parent);
    if (block->merge)
        keep_preds(p, block->merge);
    if (block->continuing) {
        keep_preds(p, block->continuing);
        keep_preds(p, block);
    }
}

static void wait_for_variable(pruner *p, sp_node *store)
{
    const sp_node *root = store->in[0];
    while (root->rule == SP_RULE_ACCESS)
        root = root->in[0];
    if (root->op != SpvOpVariable || p->live.ids[root->index] || store->literal_count ||
        (!root->block && root->literals[0] != SpvStorageClassPrivate)) {
        mark(p, store);
        return;
    }
    waiting *item = SP_SCRATCH(p->job->work, waiting, 1);
    *item = (waiting){p->stores[root->index], store};
    p->stores[root->index] = item;
}

/* Whether an exit is an effect, or anything that no construct accounts for. */
static bool must_keep_exit(const sp_block *block)
{
    if (block->merge)
        return block->is_pinned || (block->continuing && !block->merge->exit);
    return !block->target_count;
}

static void visit_function(pruner *p, const sp_function *function)
{
    for (uint32_t i = 0; i < function->parameters.count; i++)
        mark(p, function->parameters.items[i]);
    for (uint32_t i = 0; i < function->blocks.count; i++) {
        sp_block *block = function->blocks.items[i];
        for (sp_node *node = block->first; node; node = node->next) {
            if (node->op == SpvOpVariable)
                p->stores[node->index] = NULL;
            if (node->flags & (SP_REMOVABLE | SP_DEBUG))
                continue;
            if (node->rule == SP_RULE_STORE)
                wait_for_variable(p, node);
            else
                mark(p, node);
        }
        if (block->exit && must_keep_exit(block))
            keep(p, block);
        if (block->target_count > 1 && !block->merge && block->parent && block->parent->is_pinned)
            keep(p, block);
    }
}

static void check_length(const pruner *p, const sp_node *array)
{
    const sp_node *length = sp_frozen(p->job, array->in[1]);
    if (length == array->in[1] || !(length->flags & SP_CONSTANT))
        return;
    int64_t value = sp_signed(length->bits, length->type->width);
    if (!value || (value < 0 && length->type->literals[1]))
        sp_fail(p->job->work, GCNSPV_ERROR_ARGUMENT, array->offset,
                "the constants give an array a length of %lld", (long long)value);
}

static void visit_notes(pruner *p, sp_node *node)
{
    SP_ADD(p->job->work, p->live.noted) = node;
    for (const sp_note *note = node->notes; note; note = note->next)
        mark_global_operands(p, note->node);
}

static inline void visit(pruner *p, sp_node *node)
{
    sp_block *block = node->block;
    if (node->type)
        mark(p, node->type);
    if (node->flags & p->noted_flags && node->notes)
        visit_notes(p, node);
    if (node->op >= SP_OP_GLSL)
        mark(p, p->job->module.glsl);
    if (node->op == SpvOpVariable)
        for (const waiting *item = p->stores[node->index]; item; item = item->next)
            mark(p, item->store);
    if (block) {
        mark_operands(p, node);
        if (!(node->flags & SP_DEBUG))
            keep(p, block->continuing ? block : block->parent);
        if (node->op == SpvOpPhi)
            keep_preds(p, block);
        return;
    }
    mark_global_operands(p, node);
    if (node->op == SpvOpFunction)
        visit_function(p, &p->job->module.functions.items[node->bits]);
    else if (node->op == SpvOpTypeArray)
        check_length(p, node);
}

static void drain(pruner *p)
{
    while (p->pending_count || p->pending_blocks.count) {
        while (p->pending_count)
            visit(p, p->pending[--p->pending_count]);
        while (p->pending_blocks.count)
            visit_block(p, SP_POP(p->pending_blocks));
    }
}

static void mark_roots(pruner *p)
{
    const sp_job *job = p->job;
    const sp_module *module = &job->module;
    uint32_t debug = job->flags & GCNSPV_SPECIALIZE_STRIP_DEBUG ? 0 : SP_DEBUG;
    uint32_t roots =
        SP_ROOT | debug | (job->flags & GCNSPV_SPECIALIZE_KEEP_INTERFACE ? SP_INTERFACE : 0);
    for (uint32_t i = 0; i < module->preamble.count; i++) {
        sp_node *node = module->preamble.items[i];
        if (node->op != SpvOpEntryPoint && node->op != SpvOpExtInstImport &&
            (debug || !(node->flags & SP_DEBUG)))
            mark(p, node);
    }
    for (uint32_t i = 0; i < module->globals.count; i++) {
        sp_node *global = module->globals.items[i];
        p->stores[global->index] = NULL;
        if (global->flags & roots)
            mark(p, sp_frozen(job, global));
    }
    if (module->workgroup_size)
        mark(p, module->workgroup_size);
}

/* What tidying left of the debug instructions needs only globals that aren't live yet. */
static void mark_debug(pruner *p, const sp_function *function)
{
    for (uint32_t i = 0; i < function->blocks.count; i++)
        for (sp_node *node = function->blocks.items[i]->first; node; node = node->next)
            if (node->flags & SP_DEBUG)
                mark(p, node);
}

sp_liveness sp_prune(sp_job *job)
{
    sp_module *module = &job->module;
    bool keeps_debug = !(job->flags & GCNSPV_SPECIALIZE_STRIP_DEBUG);
    pruner p = {
        .job = job,
        .live = {.ids = SP_ZEROED(job->work, uint32_t, module->node_count), .bound = 1},
        .noted_flags = keeps_debug ? SP_RESULT : SP_NEEDS_NOTES,
        .pending = SP_SCRATCH(job->work, sp_ref, module->node_count),
        .stores = SP_SCRATCH(job->work, waiting_ref, module->node_count),
    };
    mark_roots(&p);
    drain(&p);
    /* What a debug instruction alone needs gets no stores, which tidying is about to drop. */
    for (uint32_t i = 0; keeps_debug && i < module->globals.count; i++)
        p.stores[module->globals.items[i]->index] = NULL;
    module->code_size = p.live.bound;
    for (uint32_t i = 0; i < module->functions.count; i++) {
        sp_function *function = &module->functions.items[i];
        if (!p.live.ids[function->declaration->index])
            function->blocks.count = function->parameters.count = 0;
        sp_tidy(job, function, p.live.ids);
        if (keeps_debug)
            mark_debug(&p, function);
    }
    drain(&p);
    return p.live;
}
