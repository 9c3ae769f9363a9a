/* A descriptor or pointer that selects, phis and reads of a lane choose from a few known ones. The
 * choice is copied with small numbers in place of the words, and each known one becomes an ordinary
 * resource. */
#include <string.h>

#include "recompiler/resources/planner.h"

enum { MAX_OPTIONS = 8, MAX_NODES = 48, MAX_CHILDREN = 16 };

typedef struct choice_node {
    choice_words values;
    ir_ref split; /* what leads to its children, or none for an option */
    uint32_t option;
    uint8_t children[MAX_CHILDREN];
    uint32_t child_count;
    ir_ref selector;
} choice_node;

typedef struct choice {
    planner *p;
    resource_source source;
    bool skips_stale;
    choice_node *nodes;
    uint32_t node_count;
    uint32_t options[MAX_OPTIONS];
    uint32_t option_count;
} choice;

/* The last of the words that the CPU can't compute. All of the others dominate it. */
static ir_ref latest_unknown(const planner *p, const choice_words *values)
{
    ir_ref latest = IR_NONE;
    for (size_t i = 0; i < COUNT_OF(values->word); i++)
        if (values->word[i] > latest && !slice_step(&p->slice, values->word[i]))
            latest = values->word[i];
    return latest;
}

/* What a word is when `split` takes its operand `way`. */
static ir_ref word_on_way(const ir_function *fn, ir_ref word, const ir_inst *split, uint32_t way)
{
    const ir_inst *inst = ir_at(fn, word);
    if (inst->op == IR_OP_PHI && split->op == IR_OP_PHI && inst->block == split->block)
        return ir_skip_copies(fn, ir_phi_operands(fn, inst)[way]);
    if (inst->op == IR_OP_SELECT && split->op == IR_OP_SELECT && inst->arg[0] == split->arg[0])
        return ir_skip_copies(fn, inst->arg[1 + way]);
    if (ir_reads_one_lane(inst) && split->op == inst->op && inst->arg[1] == split->arg[1])
        return ir_skip_copies(fn, inst->arg[0]);
    return word;
}

/* MAX_NODES when there is no room. */
static uint32_t find_node(choice *c, const choice_words *values)
{
    uint32_t index = 0;
    while (index < c->node_count && memcmp(&c->nodes[index].values, values, sizeof(*values)) != 0)
        index++;
    if (index == c->node_count && index < MAX_NODES)
        c->nodes[c->node_count++] = (choice_node){.values = *values};
    return index;
}

/* Of words that the CPU can all compute. */
static base_words steps_of(const choice *c, const choice_words *values)
{
    slice *s = &c->p->slice;
    base_words steps = {{IR_ZERO, IR_ZERO, IR_ZERO, IR_ZERO}};
    for (uint32_t half = 0; half < 2 && values->word[4 * (size_t)half]; half++) {
        base_words words;
        for (uint32_t i = 0; i < 4; i++)
            words.word[i] = ir_extract(&s->steps, slice_step(s, values->word[4 * half + i]), i);
        if (c->source == SOURCE_POINTER)
            return words;
        steps.word[half] = ir_vector(&s->steps, words.word, 4);
    }
    return steps;
}

static bool add_option(choice *c, choice_node *node)
{
    if (slice_is_near_code(&c->p->slice, node->values.word[0]))
        return false;
    base_words steps = steps_of(c, &node->values);
    /* An undefined base comes from a path on which nothing uses it, so any option will do. */
    if (ir_at(c->p->fn, node->values.word[0])->op == IR_OP_UNDEF)
        return true;
    uint32_t resource = planner_candidate(c->p, c->source, &steps);
    while (node->option < c->option_count && c->options[node->option] != resource)
        node->option++;
    if (node->option == MAX_OPTIONS)
        return false;
    c->options[node->option] = resource;
    c->option_count += node->option == c->option_count;
    return true;
}

/* Whether it is what its register held for another purpose. No compiler builds a descriptor of
 * masks, floats or texels. */
static bool is_stale(const ir_function *fn, ir_ref word)
{
    const ir_inst *inst = ir_at(fn, word);
    inst = inst->op == IR_OP_EXTRACT ? ir_at(fn, ir_skip_copies(fn, inst->arg[0])) : inst;
    return inst->op == IR_OP_BALLOT || inst->op == IR_OP_INTERPOLATE || inst->op == IR_OP_SAMPLE ||
           inst->op == IR_OP_SAMPLE_IN_QUAD || ir_has(inst, IR_GIVES_FLOAT);
}

static bool expand(choice *c, choice_node *node)
{
    const ir_function *fn = c->p->fn;
    for (size_t i = 0; c->skips_stale && i < COUNT_OF(node->values.word); i++)
        if (is_stale(fn, node->values.word[i]))
            return true;
    node->split = latest_unknown(c->p, &node->values);
    if (!node->split)
        return add_option(c, node);
    const ir_inst *split = ir_at(fn, node->split);
    node->child_count = split->op == IR_OP_SELECT ? 2
                        : split->op == IR_OP_PHI  ? ir_block_at(fn, split->block)->predecessor_count
                                                  : ir_reads_one_lane(split);
    if (!node->child_count || node->child_count > MAX_CHILDREN)
        return false;
    for (uint32_t way = 0; way < node->child_count; way++) {
        choice_words values;
        for (size_t i = 0; i < COUNT_OF(values.word); i++)
            values.word[i] = word_on_way(fn, node->values.word[i], split, way);
        uint32_t child = find_node(c, &values);
        if (child == MAX_NODES)
            return false;
        node->children[way] = (uint8_t)child;
    }
    return true;
}

/* Its operands come later, since phis may make a cycle. */
static ir_ref add_selector(const choice *c, const choice_node *node)
{
    workspace *space = c->p->space;
    ir_function *fn = c->p->fn;
    if (!node->split)
        return ir_add_leaf(space, fn,
                           (ir_inst){.op = IR_OP_CONST, .type = IR_B32, .arg = {node->option}});
    ir_inst split = *ir_at(fn, node->split);
    if (split.op == IR_OP_PHI)
        return ir_insert_phi(space, fn, split.block, IR_B32);
    ir_inst twin = {.op = split.op,
                    .type = IR_B32,
                    .arg = {split.arg[0], split.arg[1]},
                    .origin = split.origin};
    return ir_insert(space, fn, split.block, node->split, twin);
}

static void link_selectors(const choice *c, const choice_node *node)
{
    ir_inst *selector = ir_at(c->p->fn, node->selector);
    ir_ref *operands = selector->op == IR_OP_PHI ? ir_phi_operands(c->p->fn, selector)
                                                 : selector->arg + (selector->op == IR_OP_SELECT);
    for (uint32_t way = 0; way < node->child_count; way++)
        operands[way] = c->nodes[node->children[way]].selector;
}

ir_ref plan_choice(planner *p, resource_source source, const choice_words *values, bool skips_stale,
                   uint32_t *list)
{
    choice_node nodes[MAX_NODES];
    choice c = {.p = p, .source = source, .skips_stale = skips_stale, .nodes = nodes};
    find_node(&c, values);
    for (uint32_t i = 0; i < c.node_count; i++)
        if (!expand(&c, &nodes[i]))
            return IR_NONE;
    if (!c.option_count)
        return IR_NONE;
    for (uint32_t i = 0; i < c.node_count; i++)
        nodes[i].selector = add_selector(&c, &nodes[i]);
    for (uint32_t i = 0; i < c.node_count; i++)
        link_selectors(&c, &nodes[i]);

    *list = p->choices.count;
    LIST_ADD_LASTING(p->space, p->choices) = c.option_count;
    for (uint32_t i = 0; i < c.option_count; i++)
        LIST_ADD_LASTING(p->space, p->choices) = c.options[i];
    return nodes[0].selector;
}
