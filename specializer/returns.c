/* Gives a function one return, at its end, so that it can be inlined.
 *
 * The body is wrapped in a construct that runs once, and each return becomes a break. A break
 * leaves only one loop, so a return from a loop also sets a flag, which a guard after the loop
 * tests. The flag and the result are variables, which sp_promote turns into phis. */
#include "specializer/constants.h"
#include "specializer/flow.h"
#include "specializer/passes.h"

typedef struct merger {
    sp_job *job;
    sp_function *function;
    uint32_t count; /* of the blocks that it had */
    sp_block_ref
        *loops; /* by order: the innermost loop around or at a block that is returned from */
    sp_block_ref *guards; /* by the order of such a loop's header */
    sp_block *entry;
    sp_block *end;
    sp_node *flag;
    sp_node *result;
} merger;

static const uint32_t no_control[] = {0};
static const sp_node control = {.literals = no_control, .literal_count = 1};

static bool returns(const sp_block *block)
{
    return block->exit && (block->exit->op == SpvOpReturn || block->exit->op == SpvOpReturnValue);
}

static sp_node *add_type(sp_job *job, uint32_t op, const uint32_t *literals, uint32_t literal_count,
                         sp_node *operand)
{
    sp_node *type =
        sp_new_node(job, &job->work->lasting, op, SP_RESULT | SP_TYPE, NULL, operand != NULL);
    type->literals = literals;
    type->literal_count = (uint16_t)literal_count;
    type->leaves = 1;
    if (operand) {
        type->in[0] = operand;
        type->layout = 1;
    }
    SP_ADD(job->work, job->module.globals) = type;
    return type;
}

static sp_node *scalar_type(sp_job *job, sp_scalar scalar)
{
    static const uint32_t unsigned_word[] = {32, 0};
    uint8_t width = scalar == SP_BOOL ? 1 : 32;
    for (uint32_t i = 0; i < job->module.globals.count; i++) {
        sp_node *type = job->module.globals.items[i];
        if (type->scalar == scalar && type->lanes == 1 && type->width == width)
            return type;
    }
    sp_node *type = scalar == SP_BOOL ? add_type(job, SpvOpTypeBool, NULL, 0, NULL)
                                      : add_type(job, SpvOpTypeInt, unsigned_word, 2, NULL);
    type->scalar = (uint8_t)scalar;
    type->width = width;
    type->lanes = 1;
    type->flags |= SP_PLAIN;
    return type;
}

static sp_node *new_code(const merger *m, uint32_t op, sp_node *type, sp_node *a, sp_node *b)
{
    sp_node *node = sp_new_node(m->job, &m->job->work->scratch, op, type ? SP_RESULT : 0, type,
                                (uint32_t)(a != NULL) + (b != NULL));
    if (a)
        node->in[0] = a;
    if (b)
        node->in[1] = b;
    node->rule = op == SpvOpLoad ? SP_RULE_LOAD : op == SpvOpStore ? SP_RULE_STORE : SP_RULE_NONE;
    return node;
}

static sp_node *add_variable(const merger *m, sp_node *type, sp_node *initial)
{
    static const uint32_t storage[] = {SpvStorageClassFunction};
    sp_node *pointer = add_type(m->job, SpvOpTypePointer, storage, 1, type);
    sp_node *variable = new_code(m, SpvOpVariable, pointer, initial, NULL);
    variable->flags |= SP_REMOVABLE;
    variable->literals = storage;
    variable->literal_count = 1;
    variable->layout = initial != NULL;
    sp_append(m->entry, variable);
    return variable;
}

static sp_node *add_load(const merger *m, sp_block *block, sp_node *variable)
{
    sp_node *load = new_code(m, SpvOpLoad, variable->type->in[0], variable, NULL);
    sp_append(block, load);
    return load;
}

static sp_block *add_block(const merger *m)
{
    return SP_ADD(m->job->work, m->function->blocks) = sp_new_block(m->job);
}

/* Fills in `loops`. Returns whether a return has to leave a switch that is in no loop. */
static bool find_loops(merger *m)
{
    sp_block_ref *blocks = m->function->blocks.items;
    bool *is_left = SP_ZEROED(m->job->work, bool, m->count);
    for (uint32_t i = m->count; i--;)
        if (blocks[i]->parent && (is_left[i] || returns(blocks[i])))
            is_left[blocks[i]->parent->order] = true;
    bool leaves_switch = false;
    m->loops = SP_SCRATCH(m->job->work, sp_block_ref, m->count);
    for (uint32_t i = 0; i < m->count; i++) {
        sp_block *outer = blocks[i]->parent ? m->loops[blocks[i]->parent->order] : NULL;
        m->loops[i] = is_left[i] && blocks[i]->continuing ? blocks[i] : outer;
        leaves_switch |= is_left[i] && !outer && blocks[i]->exit->op == SpvOpSwitch;
    }
    return leaves_switch;
}

static bool escapes(const merger *m, const sp_node *value, const sp_block *user)
{
    const sp_block *loop = value->block ? m->loops[value->block->order] : NULL;
    return loop && user->order >= loop->merge->order;
}

static bool has_escaping_operand(const merger *m, const sp_node *list, const sp_block *block)
{
    for (const sp_node *node = list; node; node = node->next)
        for (uint32_t i = 0; i < node->count; i++)
            if (escapes(m, node->in[i], block))
                return true;
    return false;
}

/* A value from a loop would no longer dominate its uses after the guard. Front ends pass such
 * values through variables, and optimizers inline first, so a function that has one just stays a
 * call. */
static bool can_add_guards(const merger *m)
{
    bool has_loops = false;
    for (uint32_t i = 0; i < m->count; i++)
        has_loops |= m->loops[i] != NULL;
    for (uint32_t i = 0; has_loops && i < m->count; i++) {
        const sp_block *block = m->function->blocks.items[i];
        if ((block->continuing && m->loops[i] == block && block->merge->phis) ||
            has_escaping_operand(m, block->phis, block) ||
            has_escaping_operand(m, block->first, block) ||
            has_escaping_operand(m, block->exit, block))
            return false;
    }
    return true;
}

static sp_block *way_out(const merger *m, const sp_block *scope)
{
    const sp_block *loop = scope ? m->loops[scope->order] : NULL;
    return loop ? m->guards[loop->order] : m->end;
}

static void add_guard(merger *m, sp_block *loop)
{
    sp_job *job = m->job;
    sp_block *after = loop->merge;
    sp_block *guard = m->guards[loop->order] = add_block(m);
    for (uint32_t i = 0; i < after->pred_count && after->preds[i]->order < after->order; i++)
        for (uint32_t k = 0; k < after->preds[i]->target_count; k++)
            if (after->preds[i]->targets[k] == after)
                after->preds[i]->targets[k] = guard;
    loop->merge = guard;
    sp_set_branch(job, guard, way_out(m, loop->parent));
    if (!after->exit)
        return;
    guard->exit = new_code(m, SpvOpBranchConditional, NULL, add_load(m, guard, m->flag), NULL);
    guard->targets = SP_SCRATCH(job->work, sp_block_ref, 2);
    guard->targets[0] = way_out(m, loop->parent);
    guard->targets[1] = after;
    guard->target_count = 2;
}

static void replace_returns(merger *m)
{
    sp_job *job = m->job;
    m->guards = SP_SCRATCH(job->work, sp_block_ref, m->count);
    for (uint32_t i = 0; i < m->count; i++) {
        sp_block *block = m->function->blocks.items[i];
        if (m->loops[i] && !m->flag) {
            sp_node *type = scalar_type(job, SP_BOOL);
            m->flag = add_variable(m, type, sp_scalar_constant(job, type, 0));
        }
        if (block->continuing && m->loops[i] == block)
            add_guard(m, block);
        if (!returns(block))
            continue;
        if (m->result)
            sp_append(block, new_code(m, SpvOpStore, NULL, m->result, block->exit->in[0]));
        if (m->loops[i])
            sp_append(block, new_code(m, SpvOpStore, NULL, m->flag,
                                      sp_scalar_constant(job, m->flag->type->in[0], 1)));
        sp_set_branch(job, block, way_out(m, block));
    }
}

/* A switch is the lighter wrapper, but only a loop can be left from inside another switch. */
static void wrap(merger *m, bool with_loop)
{
    static const sp_node plain_return = {.op = SpvOpReturn};
    sp_job *job = m->job;
    sp_function *function = m->function;
    sp_node *type = function->declaration->type;
    m->entry = add_block(m);
    m->end = add_block(m);
    m->end->exit = (sp_node *)&plain_return;
    if (type->op != SpvOpTypeVoid) {
        m->result = add_variable(m, type, NULL);
        m->end->exit = new_code(m, SpvOpReturnValue, NULL, add_load(m, m->end, m->result), NULL);
    }
    replace_returns(m);

    sp_block *header = with_loop ? add_block(m) : m->entry;
    sp_set_branch(job, header, function->blocks.items[0]);
    header->control = &control;
    header->merge = m->end;
    if (with_loop) {
        header->continuing = add_block(m);
        sp_set_branch(job, m->entry, header);
    } else {
        header->exit = new_code(m, SpvOpSwitch, NULL,
                                sp_scalar_constant(job, scalar_type(job, SP_INT), 0), NULL);
    }
    function->blocks.items[m->count] = function->blocks.items[0];
    function->blocks.items[0] = m->entry;
    sp_sort_blocks(job, function);
    function->nesting = sp_nest_blocks(job, function);
}

static void merge_returns(sp_job *job, sp_function *function)
{
    merger m = {.job = job, .function = function, .count = function->blocks.count};
    uint32_t return_count = 0;
    bool can_abort = false;
    for (uint32_t i = 0; i < m.count; i++) {
        const sp_block *block = function->blocks.items[i];
        if (returns(block) && block->in_continue)
            SP_INVALID(job, block->exit, "a continue construct returns");
        return_count += returns(block);
        can_abort |= block->exit && !block->target_count && !returns(block);
    }
    const sp_node *declaration = function->declaration;
    if (!return_count || function->is_entry || function->nesting >= SP_MAX_NESTING ||
        declaration->literals[0] & SpvFunctionControlDontInlineMask)
        return;
    if (return_count > 1 || !returns(SP_LAST(function->blocks))) {
        bool leaves_switch = find_loops(&m);
        if ((declaration->type->op != SpvOpTypeVoid && !(declaration->type->flags & SP_PLAIN)) ||
            !can_add_guards(&m))
            return;
        wrap(&m, leaves_switch);
    }
    function->can_inline = true;
    /* Every path through a continue construct must reach its back edge. */
    function->can_inline_in_continue = !can_abort;
}

void sp_merge_returns(sp_job *job)
{
    for (uint32_t i = 0; i < job->module.functions.count; i++)
        merge_returns(job, &job->module.functions.items[i]);
}
