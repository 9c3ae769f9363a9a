/* Copies each function that is needed, with the bodies of those that it calls.
 *
 * A callee's first block continues the caller's, and the caller goes on in the callee's last. So
 * the order stays structured, and each block's predecessors keep the order that its phis rely on.
 */
#include "specializer/constants.h"
#include "specializer/flow.h"
#include "specializer/passes.h"

/* Calls stay calls once the copies have this many nodes more than 16 times the module's. */
enum { SPARE_NODES = 1 << 18, GROWTH = 16 };

enum { DEBUG_SCOPE = 23, DEBUG_DECLARE = 28, DEBUG_LINE = 103 };

typedef struct frame {
    const sp_function *source;
    const sp_node *call;
    sp_block_ref *heads; /* by order: where the copy of each block starts */
    uint32_t order;      /* of the block being copied */
    const sp_node *next;
    uint32_t nesting;
    bool in_continue;
    bool in_loop_header;
    /* Repeated after each call, which has its own. */
    const sp_node *line;
    const sp_node *scope;
} frame;

typedef struct inliner {
    sp_job *job;
    sp_ref *copies; /* by index */
    bool *is_needed;
    bool *is_active;
    sp_words queue;
    SP_LIST(frame) frames;
    uint64_t node_limit;
    sp_function *function;
    sp_block *block;
    sp_block variables; /* only a list */
} inliner;

static void need(inliner *s, const sp_node *declaration)
{
    if (!s->is_needed[declaration->bits])
        SP_ADD(s->job->work, s->queue) = (uint32_t)declaration->bits;
    s->is_needed[declaration->bits] = true;
}

static inline sp_node *copy_of(inliner *s, sp_node *value)
{
    if (value->block)
        return s->copies[value->index];
    if (value->op == SpvOpFunction)
        need(s, value);
    return value;
}

static inline sp_node *copy_node(inliner *s, const sp_node *old)
{
    sp_job *job = s->job;
    sp_node *node = sp_copy_node(job, &job->work->scratch, old, old->count);
    for (uint32_t i = 0; i < old->count; i++) {
        sp_node *value = copy_of(s, old->in[i]);
        /* A sampled image must be made in the block that uses it. */
        if (value->op == SpvOpSampledImage && value->block && value->block != s->block) {
            const sp_node *model = value;
            value = sp_copy_node(job, &job->work->scratch, model, 2);
            value->in[0] = model->in[0];
            value->in[1] = model->in[1];
            sp_append(s->block, value);
        }
        node->in[i] = value;
    }
    return node;
}

static void add_store(inliner *s, sp_node *pointer, sp_node *value)
{
    sp_node *store = sp_new_node(s->job, &s->job->work->scratch, SpvOpStore, 0, NULL, 2);
    store->rule = SP_RULE_STORE;
    store->in[0] = pointer;
    store->in[1] = value;
    sp_append(s->block, store);
}

/* Now that parameters are known, so is what a load reads. */
static void classify_load(const inliner *s, sp_node *load)
{
    uint32_t access = load->literal_count ? load->literals[0] : 0;
    uint32_t pointer = load->in[0]->flags;
    if (access & ~(uint32_t)(SpvMemoryAccessAlignedMask | SpvMemoryAccessNontemporalMask) ||
        load->flags & SP_VOLATILE)
        return;
    if (pointer & SP_STEADY || !s->job->module.has_volatile)
        load->flags |= pointer & SP_READ_ONLY ? SP_REMOVABLE | SP_PURE : SP_REMOVABLE;
}

/* Returns whether it has become a load and a store, which promotion understands. */
static bool split_copy_memory(inliner *s, const sp_node *copy)
{
    const sp_node *to = copy->in[0]->type;
    const sp_node *from = copy->in[1]->type;
    if (copy->literal_count || to->op != SpvOpTypePointer || from->op != SpvOpTypePointer ||
        to->in[0] != from->in[0] || !(to->in[0]->flags & SP_PLAIN))
        return false;
    sp_node *load = sp_new_node(s->job, &s->job->work->scratch, SpvOpLoad, SP_RESULT, to->in[0], 1);
    load->rule = SP_RULE_LOAD;
    load->in[0] = copy->in[1];
    classify_load(s, load);
    sp_append(s->block, load);
    add_store(s, copy->in[0], load);
    return true;
}

static void add_variable(inliner *s, sp_node *variable)
{
    variable->bits = s->function->blocks.count - 1;
    variable->flags |= SP_STEADY;
    /* An initializer would run once, and the call may run often. */
    uint32_t initializer = variable->op == SpvOpVariable ? 0 : 1;
    if (variable->count > initializer && s->frames.count > 1) {
        add_store(s, variable, variable->in[--variable->count]);
        variable->layout = variable->count ? variable->layout : 0;
    }
    sp_append(&s->variables, variable);
}

static void add_debug(inliner *s, frame *top, const sp_node *old)
{
    for (uint32_t i = 0; i < old->count; i++)
        if (old->in[i]->op == SpvOpFunction &&
            (s->frames.count > 1 || old->in[i] != top->source->declaration ||
             s->function->blocks.count > 1))
            return;
    bool is_extended = old->op == SpvOpExtInst;
    /* An argument that has taken a parameter's place may be no variable. */
    if (is_extended && old->literals[0] == DEBUG_DECLARE && old->count > 2) {
        const sp_node *named = copy_of(s, old->in[2]);
        if (!sp_is_variable(named) && named->op != SpvOpFunctionParameter)
            return;
    }
    if (old->op == SpvOpLine || (is_extended && old->literals[0] == DEBUG_LINE))
        top->line = old;
    else if (is_extended && old->literals[0] == DEBUG_SCOPE)
        top->scope = old;
    sp_append(s->block, copy_node(s, old));
}

static void add_node(inliner *s, const sp_node *old)
{
    if (old->op == SpvOpUndef) {
        s->copies[old->index] = sp_undef(s->job, old->type);
        return;
    }
    sp_node *node = s->copies[old->index] = copy_node(s, old);
    switch (node->op) {
    case SpvOpVariable:
    case SP_OP_UNTYPED_VARIABLE: add_variable(s, node); return;
    case SpvOpCopyMemory:
        if (split_copy_memory(s, node))
            return;
        break;
    case SpvOpLoad: classify_load(s, node); break;
    case SpvOpCopyObject:
        if (node->in[0]->op == SpvOpSampledImage) {
            node->rule = SP_RULE_NONE;
            node->flags &= ~(uint32_t)SP_PURE;
        }
        /* fall through */
    case SpvOpAccessChain:
    case SpvOpInBoundsAccessChain:
        if (!(node->flags & SP_VOLATILE))
            node->flags |= node->in[0]->flags & (SP_STEADY | SP_READ_ONLY);
        break;
    case SpvOpImageRead:
    case SpvOpImageSparseRead:
        if (s->job->module.has_volatile ||
            (node->literal_count && node->literals[0] & (SpvImageOperandsNonPrivateTexelMask |
                                                         SpvImageOperandsVolatileTexelMask)))
            node->flags &= ~(uint32_t)SP_REMOVABLE;
        break;
    default: break;
    }
    sp_append(s->block, node);
}

static void start_block(inliner *s, frame *top)
{
    const sp_block *old = top->source->blocks.items[top->order];
    top->next = old->first;
    top->line = top->scope = NULL;
    if (!top->order)
        return;
    s->block = SP_ADD(s->job->work, s->function->blocks) = top->heads[top->order];
    for (const sp_node *phi = old->phis; phi; phi = phi->next) {
        s->copies[phi->index] = sp_copy_node(s->job, &s->job->work->scratch, phi, phi->count);
        sp_add_phi(s->block, s->copies[phi->index]);
    }
}

static void enter(inliner *s, frame next)
{
    uint32_t count = next.source->blocks.count;
    next.heads = SP_SCRATCH(s->job->work, sp_block_ref, count);
    for (uint32_t i = 1; i < count; i++)
        next.heads[i] = sp_new_block(s->job);
    s->job->module.node_count += count; /* so that empty blocks count towards the limit */
    s->is_active[next.source->declaration->bits] = true;
    SP_ADD(s->job->work, s->frames) = next;
    start_block(s, &SP_LAST(s->frames));
}

static bool try_to_inline(inliner *s, const frame *top, const sp_node *call)
{
    const sp_function *callee = &s->job->module.functions.items[call->in[0]->bits];
    const sp_block *block = call->block;
    if (s->is_active[callee->declaration->bits])
        SP_INVALID(s->job, call, "the call is recursive");
    frame next = {
        .source = callee,
        .call = call,
        .nesting = top->nesting + callee->nesting,
        .in_continue = top->in_continue || block->in_continue,
        .in_loop_header = top->in_loop_header || block->continuing,
    };
    if (!callee->can_inline || (next.in_continue && !callee->can_inline_in_continue) ||
        (next.in_loop_header && callee->blocks.count > 1) || next.nesting > SP_MAX_NESTING ||
        s->job->module.node_count > s->node_limit)
        return false;
    for (uint32_t i = 1; i < call->count; i++)
        s->copies[callee->parameters.items[i - 1]->index] = copy_of(s, call->in[i]);
    enter(s, next);
    return true;
}

static void leave(inliner *s)
{
    const frame *top = &SP_POP(s->frames);
    const sp_blocks *blocks = &top->source->blocks;
    for (uint32_t i = 1; i < blocks->count; i++)
        for (const sp_node *phi = blocks->items[i]->phis; phi; phi = phi->next)
            for (uint32_t k = 0; k < phi->count; k++)
                s->copies[phi->index]->in[k] = copy_of(s, phi->in[k]);
    s->is_active[top->source->declaration->bits] = false;
    if (!top->call)
        return;
    const sp_node *exit = SP_LAST(*blocks)->exit;
    s->copies[top->call->index] =
        exit->count ? copy_of(s, exit->in[0]) : sp_undef(s->job, top->call->type);
    const frame *caller = &SP_LAST(s->frames);
    if (caller->scope)
        sp_append(s->block, copy_node(s, caller->scope));
    if (caller->line)
        sp_append(s->block, copy_node(s, caller->line));
}

static void end_block(inliner *s, frame *top)
{
    const sp_block *old = top->source->blocks.items[top->order];
    bool is_last = ++top->order == top->source->blocks.count;
    if (old->exit && !(is_last && top->call)) {
        sp_block *block = s->block;
        block->exit = old->exit->count ? copy_node(s, old->exit) : old->exit;
        block->target_count = old->target_count;
        block->targets = SP_SCRATCH(s->job->work, sp_block_ref, old->target_count);
        for (uint32_t i = 0; i < old->target_count; i++)
            block->targets[i] = top->heads[old->targets[i]->order];
        block->control = old->control;
        block->merge = old->merge ? top->heads[old->merge->order] : NULL;
        block->continuing = old->continuing ? top->heads[old->continuing->order] : NULL;
    }
    if (is_last)
        leave(s);
    else
        start_block(s, top);
}

static void copy_function(inliner *s, const sp_function *source, sp_function *function)
{
    sp_job *job = s->job;
    s->function = function;
    s->variables.first = NULL;
    sp_block *entry = s->block = source->blocks.count ? sp_new_block(job) : NULL;
    for (uint32_t i = 0; i < source->parameters.count; i++) {
        const sp_node *old = source->parameters.items[i];
        sp_node *parameter = s->copies[old->index] = sp_copy_node(job, &job->work->scratch, old, 0);
        parameter->block = entry;
        SP_ADD(job->work, function->parameters) = parameter;
    }
    if (!entry)
        return;
    SP_ADD(job->work, function->blocks) = entry;
    enter(s, (frame){.source = source, .nesting = source->nesting});
    while (s->frames.count) {
        frame *top = &SP_LAST(s->frames);
        const sp_node *old = top->next;
        if (!old) {
            end_block(s, top);
            continue;
        }
        top->next = old->next;
        if (old->flags & SP_DEBUG)
            add_debug(s, top, old);
        else if (old->op != SpvOpFunctionCall || !try_to_inline(s, top, old))
            add_node(s, old);
    }
    if (s->variables.first) {
        for (sp_node *variable = s->variables.first; variable; variable = variable->next)
            variable->block = entry;
        s->variables.last->next = entry->first;
        entry->last = entry->first ? entry->last : s->variables.last;
        entry->first = s->variables.first;
    }
    sp_link_blocks(job, function);
    sp_nest_blocks(job, function);
}

void sp_inline(sp_job *job)
{
    sp_module *module = &job->module;
    uint32_t count = module->functions.count;
    inliner s = {
        .job = job,
        .copies = SP_SCRATCH(job->work, sp_ref, module->node_count),
        .is_needed = SP_ZEROED(job->work, bool, count),
        .is_active = SP_ZEROED(job->work, bool, count),
        .node_limit = SPARE_NODES + (uint64_t)module->node_count * GROWTH,
    };
    for (uint32_t i = 0; i < module->globals.count; i++) {
        const sp_node *global = module->globals.items[i];
        if (global->op == SpvOpFunction && global->flags & SP_ROOT)
            need(&s, global);
        for (uint32_t k = 0; k < global->count; k++)
            if (global->in[k]->op == SpvOpFunction)
                need(&s, global->in[k]);
    }
    sp_function *functions = SP_SCRATCH(job->work, sp_function, count);
    for (uint32_t i = 0; i < count; i++)
        functions[i] = (sp_function){.declaration = module->functions.items[i].declaration,
                                     .is_entry = module->functions.items[i].is_entry};
    uint32_t first_new = module->node_count;
    while (s.queue.count) {
        uint32_t index = SP_POP(s.queue);
        copy_function(&s, &module->functions.items[index], &functions[index]);
    }
    module->functions.items = functions;
    module->code_size = (module->node_count - first_new) / 4;
}
