/* Splits local structs and arrays, and replaces local variables with SSA values.
 *
 * A variable becomes a slot for each of its leaves: a scalar, a vector, a matrix, or an aggregate
 * that is too large to split. Phis go on the iterated dominance frontier of a slot's stores (Cytron
 * et al., 1991), but only between the call that the variable came from and its last load. A load
 * becomes a copy of its value, which the next rebuild removes. */
#include "specializer/constants.h"
#include "specializer/flow.h"
#include "specializer/passes.h"

enum { MAX_PATH = 4, MAX_PHI_VALUES = (UINT16_MAX - 3) / 2 };

/* Phis can grow with the square of the code. Once they have this many operands more than 4 for each
 * node, the other variables stay in memory. */
enum { SPARE_OPERANDS = 1 << 16, OPERANDS_PER_NODE = 4 };

typedef struct variable {
    sp_node *node;
    uint32_t first_slot;
    bool must_stay;
} variable;

/* What a pointer into a variable points at. */
typedef struct place {
    variable *variable;
    sp_node *type; /* of the run of slots, or of the one slot that `path` goes into */
    uint32_t slot;
    uint32_t length;
    uint32_t path[MAX_PATH];
} place;
typedef const place *place_ref;

typedef struct link {
    struct link *next;
    sp_block *block;
    sp_node *value;
    uint32_t number;
} link;

typedef struct slot {
    variable *variable;
    sp_node *type;
    link *stores;         /* a link for each block that has one */
    const sp_block *read; /* the last block that needs the value from before its start */
    link *values;         /* while renaming: those on the way down the dominator tree */
} slot;

typedef struct block_facts {
    link *frontier;
    link *phis;       /* with their slots' numbers */
    link *edges;      /* to blocks that have new phis, with this one's number among their preds */
    uint32_t has_phi; /* the number of the latest such slot, plus 1 */
} block_facts;

typedef struct promoter {
    sp_job *job;
    sp_function *function;
    place_ref *places; /* by index */
    uint32_t place_count;
    sp_nodes privates;
    bool calls;
    SP_LIST(slot) slots;
    block_facts *facts; /* by order */
    sp_block *block;
} promoter;

static void push(const promoter *p, link **list, sp_block *block, sp_node *value, uint32_t number)
{
    link *item = SP_SCRATCH(p->job->work, link, 1);
    *item = (link){*list, block, value, number};
    *list = item;
}

/* Steps from a type that is split towards one of its leaves. Returns the member's index. */
static uint32_t descend(sp_ref *type, uint32_t *leaf)
{
    uint32_t index = 0;
    while (*leaf >= sp_member_type(*type, index)->leaves)
        *leaf -= sp_member_type(*type, index++)->leaves;
    *type = sp_member_type(*type, index);
    return index;
}

static place_ref add_variable(promoter *p, sp_node *node)
{
    sp_work *work = p->job->work;
    sp_node *type = node->type->in[0];
    if (!(type->flags & SP_PLAIN) || node->flags & (SP_ROOT | SP_VOLATILE))
        return NULL;
    variable *owner = SP_SCRATCH(work, variable, 1);
    *owner = (variable){node, p->slots.count, false};
    for (uint32_t i = 0; i < type->leaves; i++) {
        sp_node *leaf_type = type;
        for (uint32_t leaf = i; leaf_type->depth;)
            descend(&leaf_type, &leaf);
        SP_ADD(work, p->slots) = (slot){.variable = owner, .type = leaf_type};
    }
    place *whole = SP_SCRATCH(work, place, 1);
    *whole = (place){owner, type, owner->first_slot, 0, {0}};
    return p->places[node->index] = whole;
}

/* An entry point that calls nothing has its private variables to itself. */
static inline place_ref find_place(promoter *p, sp_node *pointer)
{
    place_ref found = pointer->index < p->place_count ? p->places[pointer->index] : NULL;
    if (found || pointer->block)
        return found;
    p->calls |= pointer->op == SpvOpFunction;
    if (pointer->op != SpvOpVariable || pointer->literals[0] != SpvStorageClassPrivate ||
        !p->function->is_entry)
        return NULL;
    SP_ADD(p->job->work, p->privates) = pointer;
    return add_variable(p, pointer);
}

static void follow_chain(promoter *p, const sp_node *chain, place_ref base)
{
    place *result = SP_SCRATCH(p->job->work, place, 1);
    *result = *base;
    p->places[chain->index] = result;
    sp_node *type = chain->in[0]->type->in[0];
    for (uint32_t i = 1; i < chain->count; i++) {
        const sp_node *index = chain->in[i];
        sp_node *member = index->flags & SP_CONSTANT ? sp_member_type(type, index->bits) : NULL;
        if (!member || result->length == MAX_PATH) {
            base->variable->must_stay = true;
            return;
        }
        if (type->depth && !result->length) {
            for (uint32_t k = 0; k < index->bits; k++)
                result->slot += sp_member_type(type, k)->leaves;
            result->type = member;
        } else {
            result->path[result->length++] = (uint32_t)index->bits;
        }
        type = member;
    }
}

static void note_access(promoter *p, const sp_node *access, place_ref at)
{
    bool is_store = access->rule == SP_RULE_STORE;
    /* To insert into a large aggregate would copy all of it. */
    if ((access->literal_count && access->literals[0] & SpvMemoryAccessVolatileMask) ||
        (is_store && at->length && sp_is_aggregate(at->type)))
        at->variable->must_stay = true;
    for (uint32_t i = 0; i < at->type->leaves; i++) {
        slot *s = &p->slots.items[at->slot + i];
        if (s->stores && s->stores->block == p->block)
            continue;
        if (!is_store || at->length)
            s->read = p->block;
        if (is_store)
            push(p, &s->stores, p->block, NULL, 0);
    }
}

static bool is_step(const sp_node *node)
{
    return node->rule == SP_RULE_ACCESS || node->rule == SP_RULE_COPY;
}

static void pin_operands(promoter *p, const sp_node *node, uint32_t first)
{
    for (uint32_t i = first; i < node->count; i++) {
        place_ref at = find_place(p, node->in[i]);
        if (at)
            at->variable->must_stay = true;
    }
}

static void survey(promoter *p)
{
    const sp_blocks *blocks = &p->function->blocks;
    for (uint32_t i = 0; i < blocks->count; i++) {
        p->block = blocks->items[i];
        for (sp_node *node = p->block->first; node; node = node->next) {
            bool is_access = node->rule >= SP_RULE_LOAD;
            if (is_access || is_step(node)) {
                place_ref at = find_place(p, node->in[0]);
                if (at && is_access)
                    note_access(p, node, at);
                else if (at)
                    follow_chain(p, node, at);
                pin_operands(p, node, 1);
            } else if (node->op == SpvOpVariable) {
                add_variable(p, node);
            } else if (!node->rule || node->rule >= SP_RULE_SELECT) {
                pin_operands(p, node, node->flags & SP_DEBUG ? node->count : 0);
            }
        }
        if (p->block->exit)
            pin_operands(p, p->block->exit, 0);
    }
    for (uint32_t i = 0; i < blocks->count; i++)
        for (const sp_node *phi = blocks->items[i]->phis; phi; phi = phi->next)
            pin_operands(p, phi, 0);
    for (uint32_t i = 0; p->calls && i < p->privates.count; i++)
        if (p->places[p->privates.items[i]->index])
            p->places[p->privates.items[i]->index]->variable->must_stay = true;
}

static void find_frontiers(promoter *p)
{
    const sp_blocks *blocks = &p->function->blocks;
    p->facts = SP_ZEROED(p->job->work, block_facts, blocks->count);
    for (uint32_t i = 0; i < blocks->count; i++) {
        sp_block *join = blocks->items[i];
        for (uint32_t k = 0; join->pred_count > 1 && k < join->pred_count; k++) {
            for (sp_block *up = join->preds[k]; up != join->dominator; up = up->dominator) {
                link **frontier = &p->facts[up->order].frontier;
                if (*frontier && (*frontier)->block == join)
                    break;
                push(p, frontier, join, NULL, 0);
            }
        }
    }
}

static void add_phi(promoter *p, uint32_t number, sp_block *block)
{
    block_facts *facts = &p->facts[block->order];
    for (uint32_t i = 0; !facts->phis && i < block->pred_count; i++)
        push(p, &p->facts[block->preds[i]->order].edges, block, NULL, i);
    p->job->phi_operands += block->pred_count;
    sp_node *phi = sp_new_node(p->job, &p->job->work->scratch, SpvOpPhi, SP_RESULT | SP_REMOVABLE,
                               p->slots.items[number].type, block->pred_count);
    const sp_node *source = p->slots.items[number].variable->node;
    if (source->flags & SP_RELAXED && !(source->flags & SP_DECORATED)) {
        phi->notes = source->notes;
        phi->flags |= SP_RELAXED | SP_NEEDS_NOTES;
    }
    sp_add_phi(block, phi);
    push(p, &facts->phis, block, phi, number);
    facts->has_phi = number + 1;
}

static void place_phis(promoter *p, uint32_t number)
{
    const slot *s = &p->slots.items[number];
    uint64_t first = s->variable->node->bits;
    uint32_t end = s->read->order + 1;
    for (const sp_block *up = s->read; up && up->order > first; up = up->parent)
        if (up->continuing)
            end = up->merge->order;
    for (link *pending = s->stores; pending;) {
        const link *join = p->facts[pending->block->order].frontier;
        for (pending = pending->next; join; join = join->next) {
            uint32_t order = join->block->order;
            if (order > first && order < end && p->facts[order].has_phi != number + 1) {
                add_phi(p, number, join->block);
                push(p, &pending, join->block, NULL, 0);
            }
        }
    }
}

static sp_node *add_node(promoter *p, uint32_t op, sp_rule rule, sp_node *type, uint32_t count)
{
    sp_node *node = sp_new_node(p->job, &p->job->work->scratch, op,
                                SP_RESULT | SP_PURE | SP_REMOVABLE, type, count);
    node->rule = (uint8_t)rule;
    sp_append(p->block, node);
    return node;
}

static void set_path(const promoter *p, sp_node *node, const uint32_t *path, uint32_t length)
{
    uint32_t *literals = SP_NEW(p->job->work, &p->job->work->lasting, uint32_t, length);
    for (uint32_t i = 0; i < length; i++)
        literals[i] = path[i];
    node->literals = literals;
    node->literal_count = (uint16_t)length;
}

static sp_node *extract(promoter *p, sp_node *type, sp_node *whole, const uint32_t *path,
                        uint32_t length)
{
    if (!length)
        return whole;
    sp_node *node = add_node(p, SpvOpCompositeExtract, SP_RULE_EXTRACT, type, 1);
    node->in[0] = whole;
    set_path(p, node, path, length);
    return node;
}

static sp_node *get(promoter *p, uint32_t number)
{
    slot *s = &p->slots.items[number];
    while (s->values && !sp_dominates(s->values->block, p->block))
        s->values = s->values->next;
    return s->values ? s->values->value : sp_undef(p->job, s->type);
}

static void set(promoter *p, uint32_t number, sp_node *value)
{
    slot *s = &p->slots.items[number];
    if (s->values && s->values->block == p->block)
        s->values->value = value;
    else
        push(p, &s->values, p->block, value, 0);
}

static void store(promoter *p, place_ref at, sp_node *value)
{
    if (at->length) {
        sp_node *whole = get(p, at->slot);
        sp_node *insert = add_node(p, SpvOpCompositeInsert, SP_RULE_INSERT, at->type, 2);
        insert->in[0] = value;
        insert->in[1] = whole;
        set_path(p, insert, at->path, at->length);
        set(p, at->slot, insert);
        return;
    }
    for (uint32_t i = 0; i < at->type->leaves; i++) {
        uint32_t path[SP_MAX_SPLIT_DEPTH];
        uint32_t length = 0;
        sp_node *type = at->type;
        for (uint32_t leaf = i; type->depth;)
            path[length++] = descend(&type, &leaf);
        set(p, at->slot + i, extract(p, type, value, path, length));
    }
}

/* Puts an aggregate together from its slots, the innermost members first. */
static sp_node *gather(promoter *p, place_ref at)
{
    struct {
        sp_node *type;
        uint32_t first;
    } open[SP_MAX_SPLIT_DEPTH];
    sp_ref parts[SP_MAX_LEAVES + SP_MAX_SPLIT_DEPTH];
    uint32_t depth = 0;
    uint32_t count = 0;
    uint32_t number = at->slot;
    for (sp_node *type = at->type;;) {
        for (; type->depth; type = sp_member_type(type, 0)) {
            open[depth].type = type;
            open[depth++].first = count;
        }
        parts[count++] = get(p, number++);
        for (; depth && count - open[depth - 1].first == sp_member_count(open[depth - 1].type);
             depth--) {
            uint32_t first = open[depth - 1].first;
            sp_node *whole = add_node(p, SpvOpCompositeConstruct, SP_RULE_CONSTRUCT,
                                      open[depth - 1].type, count - first);
            for (uint32_t i = first; i < count; i++)
                whole->in[i - first] = parts[i];
            parts[first] = whole;
            count = first + 1;
        }
        if (!depth)
            return parts[0];
        type = sp_member_type(open[depth - 1].type, count - open[depth - 1].first);
    }
}

static void load(promoter *p, place_ref at, sp_node *node)
{
    sp_node *whole = at->type->depth ? gather(p, at) : get(p, at->slot);
    node->in[0] = extract(p, node->type, whole, at->path, at->length);
    node->op = SpvOpCopyObject;
    node->rule = SP_RULE_COPY;
    node->flags |= SP_PURE | SP_REMOVABLE;
    node->count = 1;
    node->literal_count = 0;
    node->layout = 0;
    sp_append(p->block, node);
}

static inline place_ref promoted(const promoter *p, const sp_node *pointer)
{
    place_ref at = pointer->index < p->place_count ? p->places[pointer->index] : NULL;
    return at && !at->variable->must_stay ? at : NULL;
}

/* Keeps the variables that stay, which must come first, and then stores the others' initializers.
 * Returns the node that follows the variables. */
static sp_node *replace_variables(promoter *p, sp_node *node)
{
    while (node && sp_is_variable(node)) {
        sp_node *next = node->next;
        if (!promoted(p, node))
            sp_append(p->block, node);
        node = next;
    }
    for (uint32_t i = 0; i < p->slots.count; i++) {
        const variable *owner = p->slots.items[i].variable;
        if (owner->first_slot == i && owner->node->count && !owner->must_stay)
            store(p, promoted(p, owner->node), owner->node->in[0]);
    }
    return node;
}

static bool names_promoted(const promoter *p, const sp_node *debug)
{
    for (uint32_t i = 0; i < debug->count; i++)
        if (promoted(p, debug->in[i]))
            return true;
    return false;
}

static void rename_block(promoter *p, sp_block *block)
{
    const block_facts *facts = &p->facts[block->order];
    p->block = block;
    for (const link *phi = facts->phis; phi; phi = phi->next)
        set(p, phi->number, phi->value);
    sp_node *node = block->first;
    block->first = NULL;
    if (!block->order)
        node = replace_variables(p, node);
    for (sp_node *next; node; node = next) {
        next = node->next;
        place_ref at =
            node->rule >= SP_RULE_LOAD || is_step(node) ? promoted(p, node->in[0]) : NULL;
        if (!at && !(node->flags & SP_DEBUG && names_promoted(p, node)))
            sp_append(block, node);
        else if (node->rule == SP_RULE_LOAD)
            load(p, at, node);
        else if (node->rule == SP_RULE_STORE)
            store(p, at, node->in[1]);
    }
    for (const link *edge = facts->edges; edge; edge = edge->next)
        for (const link *phi = p->facts[edge->block->order].phis; phi; phi = phi->next)
            phi->value->in[edge->number] = get(p, phi->number);
}

static bool promote_function(promoter *p)
{
    survey(p);
    bool has_any = false;
    for (uint32_t i = 0; i < p->slots.count; i++)
        has_any |= !p->slots.items[i].variable->must_stay;
    const sp_blocks *blocks = &p->function->blocks;
    for (uint32_t i = 0; i < blocks->count; i++)
        has_any &= blocks->items[i]->pred_count <= MAX_PHI_VALUES;
    if (!has_any)
        return false;

    sp_find_dominators(p->function);
    find_frontiers(p);
    for (uint32_t i = 0; i < p->slots.count; i++) {
        variable *owner = p->slots.items[i].variable;
        owner->must_stay |=
            owner->first_slot == i && p->job->phi_operands > p->job->most_phi_operands;
        if (!owner->must_stay && p->slots.items[i].read)
            place_phis(p, i);
    }
    sp_block_ref *preorder = SP_SCRATCH(p->job->work, sp_block_ref, blocks->count);
    for (uint32_t i = 0; i < blocks->count; i++)
        preorder[blocks->items[i]->enter] = blocks->items[i];
    for (uint32_t i = 0; i < blocks->count; i++)
        rename_block(p, preorder[i]);
    return true;
}

bool sp_promote(sp_job *job)
{
    promoter p = {.job = job, .place_count = job->module.node_count};
    p.places = SP_ZEROED(job->work, place_ref, p.place_count);
    if (!job->most_phi_operands)
        job->most_phi_operands = SPARE_OPERANDS + (uint64_t)p.place_count * OPERANDS_PER_NODE;
    bool has_changed = false;
    for (uint32_t i = 0; i < job->module.functions.count; i++) {
        p.function = &job->module.functions.items[i];
        p.slots.count = p.privates.count = 0;
        p.calls = false;
        if (p.function->blocks.count)
            has_changed |= promote_function(&p);
        for (uint32_t k = 0; k < p.privates.count; k++)
            p.places[p.privates.items[k]->index] = NULL;
        /* Rebuilds reorder the blocks, so from now on a variable is seen from all. */
        for (uint32_t k = 0; k < p.slots.count; k++)
            p.slots.items[k].variable->node->bits = 0;
    }
    return has_changed;
}
