/* Nodes to words. */
#include <string.h>

#include "specializer/passes.h"

/* An edge that only the rules of structure ask for. */
typedef struct idle_edge {
    const struct idle_edge *next;
    const sp_block *from;
} idle_edge;
typedef const idle_edge *idle_edge_ref;

typedef struct writer {
    sp_job *job;
    const uint32_t *ids;
    uint32_t bound;
    sp_words words;
    bool *is_written; /* by ID */
    sp_nodes stack;
    idle_edge_ref *idle_edges; /* by the order of their target; NULL until there is one */
} writer;

/* Returns where the next instruction goes, which has at most `size` words. */
static inline uint32_t *begin(writer *w, uint32_t size)
{
    while (w->words.capacity - w->words.count < size)
        w->words.items =
            sp_grow(w->job->work, w->words.items, &w->words.capacity, sizeof(uint32_t));
    return w->words.items + w->words.count + 1;
}

static inline void finish(writer *w, uint32_t op, const uint32_t *end)
{
    uint32_t *start = w->words.items + w->words.count;
    uint32_t length = (uint32_t)(end - start);
    *start = length << SpvWordCountShift | op;
    w->words.count += length;
}

static inline uint32_t id_of(const writer *w, sp_node *value)
{
    return w->ids[sp_frozen(w->job, value)->index];
}

static inline uint32_t *put_literals(uint32_t *out, const sp_node *node, uint32_t first)
{
    for (uint32_t i = first; i < node->literal_count; i++)
        *out++ = node->literals[i];
    return out;
}

static inline uint32_t *put_operands(const writer *w, uint32_t *out, const sp_node *node)
{
    uint32_t id = 0;
    uint32_t literal = 0;
    for (uint32_t layout = node->layout; layout; layout >>= 1)
        *out++ = layout & 1 ? node->literals[literal++] : id_of(w, node->in[id++]);
    for (; id < node->count; id++)
        *out++ = id_of(w, node->in[id]);
    return put_literals(out, node, literal);
}

static inline void write_node(writer *w, const sp_node *node)
{
    uint32_t op = node->op;
    uint32_t *out = begin(w, 5u + node->count + node->literal_count);
    if (node->type)
        *out++ = w->ids[node->type->index];
    if (node->flags & SP_RESULT)
        *out++ = w->ids[node->index];
    if (op >= SP_OP_GLSL) {
        *out++ = w->ids[w->job->module.glsl->index];
        *out++ = op - SP_OP_GLSL;
        op = SpvOpExtInst;
    } else if (node->flags & SP_SPEC_OP) {
        *out++ = op;
        op = SpvOpSpecConstantOp;
    }
    finish(w, op, put_operands(w, out, node));
}

static void write_entry_point(writer *w, const sp_node *node)
{
    uint32_t *out = begin(w, 1u + node->count + node->literal_count);
    *out++ = node->literals[0];
    *out++ = id_of(w, node->in[0]);
    out = put_literals(out, node, 1);
    for (uint32_t i = 1; i < node->count; i++)
        if (id_of(w, node->in[i]))
            *out++ = id_of(w, node->in[i]);
    finish(w, node->op, out);
}

static void write_notes(writer *w, const sp_nodes *noted, uint32_t debug)
{
    for (uint32_t i = 0; i < noted->count; i++) {
        for (const sp_note *note = noted->items[i]->notes; note; note = note->next) {
            if ((note->node->flags & SP_DEBUG) != debug)
                continue;
            uint32_t *out = begin(w, 2u + note->node->count + note->node->literal_count);
            *out++ = w->ids[noted->items[i]->index];
            finish(w, note->node->op, put_operands(w, out, note->node));
        }
    }
}

static bool is_early_constant(const writer *w, const sp_node *node)
{
    return node->type && !w->is_written[w->ids[node->index]] && !sp_is_variable(node) &&
           node->op != SpvOpFunction && node->op != SpvOpExtInst &&
           node->op != SP_OP_EXT_INST_WITH_FORWARD_REFS;
}

static inline void push_early_constants(writer *w, const sp_node *user)
{
    for (uint32_t i = 0; i < user->count; i++) {
        sp_node *operand = sp_frozen(w->job, user->in[i]);
        if (is_early_constant(w, operand))
            SP_ADD(w->job->work, w->stack) = operand;
    }
}

/* A frozen operand, or that of a decoration, may be a constant that comes later. Its type does not.
 */
static void write_global(writer *w, sp_node *global)
{
    uint32_t id = w->ids[global->index];
    if (global->flags & SP_RESULT && w->is_written[id])
        return;
    SP_ADD(w->job->work, w->stack) = global;
    if (global->flags & SP_DECORATED)
        for (const sp_note *note = global->notes; note; note = note->next)
            push_early_constants(w, note->node);
    while (w->stack.count) {
        sp_node *node = SP_LAST(w->stack);
        uint32_t height = w->stack.count;
        if (node->flags & SP_RESULT && w->is_written[w->ids[node->index]]) {
            w->stack.count--;
            continue;
        }
        push_early_constants(w, node);
        if (w->stack.count > height)
            continue;
        write_node(w, node);
        w->is_written[node->flags & SP_RESULT ? w->ids[node->index] : 0] = true;
        w->stack.count--;
    }
}

static void write_globals(writer *w, const sp_nodes *list, uint32_t trailer)
{
    for (uint32_t i = 0; i < list->count; i++) {
        sp_node *node = list->items[i];
        if (w->ids[node->index]) {
            if (node->op != SpvOpFunction && (node->flags & SP_TRAILER) == trailer)
                write_global(w, node);
        } else if (node->op == SpvOpTypeForwardPointer && !trailer && id_of(w, node->in[0])) {
            write_node(w, node);
        }
    }
}

static bool is_continuing(const sp_block *loop, const sp_block *block)
{
    return loop->continuing && block->order >= loop->continuing->order;
}

/* All of a continue construct must lead to the back edge, reachable or not. */
static const sp_block *stub_target(const sp_block *stub)
{
    const sp_block *parent = stub->parent;
    if (parent && is_continuing(parent, stub))
        return parent;
    for (const sp_block *up = parent; up; up = up->parent)
        if (is_continuing(up, stub))
            return parent->merge;
    return NULL;
}

static void number_blocks(writer *w, const sp_function *function)
{
    w->idle_edges = NULL;
    for (uint32_t i = 0; i < function->blocks.count; i++) {
        sp_block *block = function->blocks.items[i];
        block->label = w->bound++;
        const sp_block *target = !block->exit           ? stub_target(block)
                                 : block->is_idle_latch ? sp_scope(block)
                                                        : NULL;
        if (!target || !target->phis)
            continue;
        if (!w->idle_edges)
            w->idle_edges = SP_ZEROED(w->job->work, idle_edge_ref, function->blocks.count);
        idle_edge *edge = SP_SCRATCH(w->job->work, idle_edge, 1);
        *edge = (idle_edge){w->idle_edges[target->order], block};
        w->idle_edges[target->order] = edge;
    }
}

static void write_phi(writer *w, const sp_block *block, const sp_node *phi)
{
    const idle_edge *edges = w->idle_edges ? w->idle_edges[block->order] : NULL;
    uint32_t length = 3 + 2 * block->pred_count;
    for (const idle_edge *edge = edges; edge; edge = edge->next)
        length += 2;
    if (length > UINT16_MAX)
        sp_fail(w->job->work, GCNSPV_ERROR_LIMIT, phi->offset, "an OpPhi would be too long");
    uint32_t *out = begin(w, length);
    *out++ = w->ids[phi->type->index];
    *out++ = w->ids[phi->index];
    for (uint32_t i = 0; i < block->pred_count; i++) {
        *out++ = w->ids[phi->in[i]->index];
        *out++ = block->preds[i]->label;
    }
    for (const idle_edge *edge = edges; edge; edge = edge->next) {
        *out++ = w->ids[phi->index];
        *out++ = edge->from->label;
    }
    finish(w, SpvOpPhi, out);
}

static inline void write_short(writer *w, uint32_t op, uint32_t operand)
{
    uint32_t *out = begin(w, 2);
    *out = operand;
    finish(w, op, out + (operand != 0));
}

static void write_exit(writer *w, const sp_block *block)
{
    if (block->merge) {
        uint32_t *out = begin(w, 3u + block->control->literal_count);
        *out++ = block->merge->label;
        if (block->continuing)
            *out++ = block->continuing->label;
        finish(w, block->continuing ? SpvOpLoopMerge : SpvOpSelectionMerge,
               put_literals(out, block->control, 0));
    }
    const sp_node *exit = block->exit;
    uint32_t *out = begin(w, 1u + exit->count + exit->literal_count + block->target_count);
    for (uint32_t i = 0; i < exit->count; i++)
        *out++ = w->ids[exit->in[i]->index];
    uint32_t literal = 0;
    uint32_t case_words = exit->op != SpvOpSwitch ? 0 : exit->in[0]->type->width == 64 ? 2 : 1;
    for (uint32_t i = 0; i < block->target_count; i++) {
        for (uint32_t k = 0; i && k < case_words; k++)
            *out++ = exit->literals[literal++];
        *out++ = block->targets[i]->label;
    }
    finish(w, exit->op, put_literals(out, exit, literal));
}

static void write_function(writer *w, const sp_function *function)
{
    write_node(w, function->declaration);
    for (uint32_t i = 0; i < function->parameters.count; i++)
        write_node(w, function->parameters.items[i]);
    number_blocks(w, function);
    for (uint32_t i = 0; i < function->blocks.count; i++) {
        const sp_block *block = function->blocks.items[i];
        write_short(w, SpvOpLabel, block->label);
        for (const sp_node *phi = block->phis; phi; phi = phi->next)
            write_phi(w, block, phi);
        for (const sp_node *node = block->first; node; node = node->next)
            write_node(w, node);
        if (block->exit) {
            write_exit(w, block);
            continue;
        }
        const sp_block *target = stub_target(block);
        write_short(w, target ? SpvOpBranch : SpvOpUnreachable, target ? target->label : 0);
    }
    write_short(w, SpvOpFunctionEnd, 0);
}

sp_words sp_write(sp_job *job, const sp_liveness *liveness)
{
    enum { BOUND_WORD = 3, HEADER_WORDS = 5, WORDS_PER_ID = 8 };
    const sp_module *module = &job->module;
    writer w = {.job = job, .ids = liveness->ids, .bound = liveness->bound};
    w.is_written = SP_ZEROED(job->work, bool, w.bound);
    w.words.capacity = HEADER_WORDS + WORDS_PER_ID * w.bound;
    w.words.items = SP_SCRATCH(job->work, uint32_t, w.words.capacity);
    const uint32_t header[HEADER_WORDS] = {SpvMagicNumber, module->version, module->generator};
    memcpy(w.words.items, header, sizeof header);
    w.words.count = HEADER_WORDS;

    for (uint32_t i = 0; i < module->preamble.count; i++) {
        const sp_node *node = module->preamble.items[i];
        if (node->op == SpvOpEntryPoint)
            write_entry_point(&w, node);
        else if (w.ids[node->index])
            write_node(&w, node);
    }
    if (!(job->flags & GCNSPV_SPECIALIZE_STRIP_DEBUG)) {
        write_notes(&w, &liveness->noted, SP_DEBUG);
        for (uint32_t i = 0; i < module->processes.count; i++)
            write_node(&w, module->processes.items[i]);
    }
    write_notes(&w, &liveness->noted, 0);
    write_globals(&w, &module->globals, 0);
    write_globals(&w, &job->made, 0);
    for (uint32_t i = 0; i < module->functions.count; i++)
        if (w.ids[module->functions.items[i].declaration->index])
            write_function(&w, &module->functions.items[i]);
    if (module->has_trailer)
        write_globals(&w, &module->globals, SP_TRAILER);
    w.words.items[BOUND_WORD] = w.bound;
    return w.words;
}
