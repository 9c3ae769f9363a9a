#include "recompiler/ir/rebuild.h"

#include <string.h>

#include "recompiler/ir/phis.h"
#include "recompiler/support/bits.h"

/* What became of a value, as its users' rules would see it. A user that would see nothing new is
 * only copied. Nor is it numbered: it was unique before, and is seldom built again. */
enum {
    NEW_OPERANDS = 1, /* rules look at an operand's operands too */
    REPLACED = 2,
    NOW_A_SIMPLE_FLOAT = 4, /* all that the rules for floats look for */
    UNCHANGED = 8,
    ALWAYS = NEW_OPERANDS | REPLACED | NOW_A_SIMPLE_FLOAT | UNCHANGED
};

#define IS_ONLY_DATA(op, properties) \
    ((properties)&IR_ARITHMETIC || (op) == IR_OP_VECTOR || (op) == IR_OP_EXTRACT)
#define NOTICED(properties)                                                         \
    ((properties)&IR_READS_FLOAT && (properties)&IR_ARITHMETIC ? NOW_A_SIMPLE_FLOAT \
                                                               : NEW_OPERANDS | REPLACED)

/* By operation, the changes that keep it from being copied: without a lowering, and with one. */
static const uint8_t blockers_by_op[2][IR_OP_COUNT] = {
    {
#define OP(name, count, properties) [IR_OP_##name] = NOTICED(properties),
#include "recompiler/ir/alu_ops.def"
#include "recompiler/ir/core_ops.def"
#undef OP
    },
    {
#define OP(name, count, properties) \
    [IR_OP_##name] = IS_ONLY_DATA(IR_OP_##name, properties) ? NOTICED(properties) : ALWAYS,
#include "recompiler/ir/alu_ops.def"
#include "recompiler/ir/core_ops.def"
#undef OP
    },
};

static bool is_only_data(uint32_t op)
{
    return blockers_by_op[true][op] != ALWAYS;
}

/* A forward edge of the new function, whose target has not been built yet. */
typedef struct edge {
    uint32_t from;  /* a new block */
    uint32_t slot;  /* in its `next` */
    uint32_t index; /* of the old one, among the target's predecessors */
    /* If it stands for two: where the selects for the target's live phis start in
     * rebuilder.selects, counted from 1. */
    uint32_t selects;
    uint32_t next; /* edge to the same target, counted from 1 */
} edge;

typedef struct old_block {
    uint32_t first_edge;
    uint32_t last_edge;
    uint32_t edge_count;
    uint32_t rebuilt;   /* only of a header, for its back edge */
    ir_ref first_phi;   /* of the live ones */
    ir_ref first_other; /* likewise */
    bool has_work;
    bool is_skipped;
} old_block;

typedef struct rebuilder {
    workspace *space;
    const ir_function *old;
    ir_builder b;
    ir_lower_fn lower;
    void *user;
    ir_rebuild_view *view;
    const bool *live;
    const uint8_t *blockers;
    ir_ref *map;
    ir_ref *next_phi;
    uint8_t *changes; /* by old value */
    old_block *blocks;
    LIST(edge) edges;
    word_list selects;
    ir_ref *incoming; /* room for a phi's operands */
    word_list header_phis;
    uint32_t open_loops;
    bool dropped_branch;
} rebuilder;

/* Where an edge leads once the blocks that only jump are skipped. */
typedef struct route {
    uint32_t target;
    uint32_t index; /* of the last edge, among the target's predecessors */
} route;

static bool only_passes_on(const ir_function *fn, uint32_t index)
{
    const ir_block *block = ir_block_at(fn, index);
    return block->predecessor_count == 1 && ir_successor_count(block) == 1 &&
           block->next[0] > index;
}

static bool has_block_to_skip(const ir_function *fn)
{
    for (uint32_t b = 0; b < fn->blocks.count; b++)
        if (!ir_block_at(fn, b)->first && only_passes_on(fn, b))
            return true;
    return false;
}

static route follow(const rebuilder *r, uint32_t from, uint32_t to)
{
    for (;;) {
        if (r->blocks[to].has_work || !only_passes_on(r->old, to))
            return (route){to, r->blocks[to].first_phi ? ir_edge_index(r->old, from, to) : 0};
        r->blocks[to].is_skipped = true;
        from = to;
        to = ir_block_at(r->old, to)->next[0];
    }
}

static ir_ref incoming(const rebuilder *r, ir_ref phi, route way)
{
    return r->map[ir_skip_copies(r->old, ir_phi_operands(r->old, ir_at(r->old, phi))[way.index])];
}

static void close_loop(rebuilder *r, uint32_t slot, route way)
{
    ir_function *fn = r->b.fn;
    const old_block *header = &r->blocks[way.target];
    ir_block_at(fn, r->b.block)->next[slot] = header->rebuilt;
    ir_predecessors(fn, ir_block_at(fn, header->rebuilt))[1] = r->b.block;
    for (ir_ref phi = header->first_phi; phi; phi = r->next_phi[phi]) {
        ir_phi_operands(fn, ir_at(fn, r->map[phi]))[1] = incoming(r, phi, way);
    }
    r->open_loops--;
}

/* One edge that stands for `way` if the condition holds, and otherwise for `other`. */
static void add_edge(rebuilder *r, uint32_t slot, ir_ref condition, route way, route other)
{
    old_block *target = &r->blocks[way.target];
    if (target->rebuilt) {
        close_loop(r, slot, way);
        return;
    }
    LIST_ADD(r->space, r->edges) = (edge){r->b.block, slot, way.index, 0, 0};
    *(target->last_edge ? &r->edges.items[target->last_edge - 1].next : &target->first_edge) =
        r->edges.count;
    target->last_edge = r->edges.count;
    target->edge_count++;
    if (condition == IR_TRUE)
        return;
    LIST_LAST(r->edges).selects = r->selects.count + 1;
    for (ir_ref phi = target->first_phi; phi; phi = r->next_phi[phi]) {
        ir_ref value = ir_select(&r->b, condition, incoming(r, phi, way), incoming(r, phi, other));
        LIST_ADD(r->space, r->selects) = value;
    }
}

static void end_block(rebuilder *r, uint32_t index)
{
    const ir_block *old = ir_block_at(r->old, index);
    ir_block *block = ir_block_at(r->b.fn, r->b.block);
    block->origin = r->b.origin = old->origin;
    if (!ir_successor_count(old))
        return;
    route taken = follow(r, index, old->next[0]);
    if (!old->condition) {
        add_edge(r, 0, IR_TRUE, taken, taken);
        return;
    }

    route other = follow(r, index, old->next[1]);
    ir_ref condition = r->map[old->condition];
    const ir_inst *test = ir_at(r->b.fn, condition);
    if (test->op == IR_OP_NOT || condition == IR_FALSE) {
        route swapped = taken;
        taken = other;
        other = swapped;
        condition = condition == IR_FALSE ? IR_TRUE : test->arg[0];
    }
    if (condition == IR_TRUE || taken.target == other.target) {
        add_edge(r, 0, condition, taken, other);
        r->dropped_branch = true;
        return;
    }
    block->condition = condition;
    add_edge(r, 0, IR_TRUE, taken, taken);
    add_edge(r, 1, IR_TRUE, other, other);
}

/* Whether a loop only shifts its phi down, as a reduction does its stride. */
static bool only_shrinks(const ir_function *fn, ir_ref phi)
{
    const ir_inst *next = ir_at(fn, ir_phi_operands(fn, ir_at(fn, phi))[1]);
    return next->op == IR_OP_SHR && next->arg[0] == phi;
}

static ir_ref build_loop_phi(rebuilder *r, ir_ref old, ir_ref entry)
{
    ir_function *fn = r->b.fn;
    ir_ref ref = ir_add_phi(r->space, fn, r->b.block, ir_block_at(fn, r->b.block)->last,
                            (ir_type)ir_at(r->old, old)->type);
    ir_phi_operands(fn, ir_at(fn, ref))[0] = entry;
    if (only_shrinks(r->old, old))
        ir_at(fn, ref)->max = ir_at(fn, entry)->max;
    return LIST_ADD(r->space, r->header_phis) = ref;
}

static void open_block(rebuilder *r, uint32_t index, bool is_header)
{
    ir_function *fn = r->b.fn;
    old_block *join = &r->blocks[index];
    uint32_t created = ir_add_block(r->space, fn);
    ir_block *block = ir_block_at(fn, created);
    /* Dropping edges only adds to dominance, so the old intervals serve value numbering. */
    block->dominance_first = ir_block_at(r->old, index)->dominance_first;
    block->dominance_last = ir_block_at(r->old, index)->dominance_last;
    block->origin = ir_block_at(r->old, index)->origin;
    block->predecessor_count = join->edge_count + is_header;
    block->predecessors = ir_reserve_pool(r->space, fn, block->predecessor_count);
    uint32_t *predecessor = ir_predecessors(fn, block);
    for (uint32_t e = join->first_edge; e; e = r->edges.items[e - 1].next) {
        const edge *in = &r->edges.items[e - 1];
        ir_block_at(fn, in->from)->next[in->slot] = created;
        *predecessor++ = in->from;
    }
    if (is_header) {
        *predecessor = IR_NO_BLOCK;
        join->rebuilt = created;
        r->open_loops++;
    }
    r->b.block = created;
}

static uint8_t change_to(const ir_inst *now)
{
    bool is_simple = now->op == IR_OP_CONST || now->op == IR_OP_FNEG || now->op == IR_OP_FABS;
    return is_simple ? REPLACED | NOW_A_SIMPLE_FLOAT : REPLACED;
}

static inline uint32_t changes_of_operands(const rebuilder *r, const ir_inst *old)
{
    const uint8_t *changes = r->changes;
    return changes[old->arg[0]] | changes[old->arg[1]] | changes[old->arg[2]] |
           changes[old->arg[3]];
}

static uint8_t change_in(const rebuilder *r, const ir_inst *old, ir_ref result, ir_ref first_new)
{
    if (old->type == IR_ADDRESS && r->lower) /* a lowering may give anything for one */
        return REPLACED;
    const ir_inst *now = ir_at(r->b.fn, result);
    if (now->max != old->max || now->low_zeros != old->low_zeros)
        return change_to(now);
    /* No rule sees into a load, so a lowering that gives one for another changes nothing. */
    if (r->lower && ir_has(now, IR_MEMORY))
        return UNCHANGED;
    if (result != first_new || now->op != old->op)
        return change_to(now);
    bool is_seen_into = ir_has(now, IR_ARITHMETIC) ? !ir_has(now, IR_GIVES_FLOAT | IR_COMPARES)
                                                   : !ir_has(now, IR_MEMORY);
    return is_seen_into && (!old->is_settled || changes_of_operands(r, old) & REPLACED)
               ? NEW_OPERANDS
               : UNCHANGED;
}

static inline void note_phi(rebuilder *r, ir_ref phi, ir_ref result, ir_ref first_new)
{
    const ir_inst *old = ir_at(r->old, phi);
    const ir_inst *now = ir_at(r->b.fn, r->map[phi] = result);
    if (result != first_new || now->max != old->max || now->low_zeros != old->low_zeros)
        r->changes[phi] = change_to(now);
}

/* Nearly every join is of two edges. */
NOT_INLINED static void join_two_edges(rebuilder *r, ir_ref phi, size_t first, size_t second)
{
    ir_function *fn = r->b.fn;
    const ir_block *block = ir_block_at(fn, r->b.block);
    for (; phi; phi = r->next_phi[phi]) {
        const ir_ref *operands = ir_phi_operands(r->old, ir_at(r->old, phi));
        ir_ref first_new = fn->insts.count;
        ir_ref result = ir_join_two(&r->b, r->b.block, block->last, r->map[operands[first]],
                                    r->map[operands[second]]);
        note_phi(r, phi, result, first_new);
    }
}

static void begin_block(rebuilder *r, uint32_t index)
{
    const old_block *join = &r->blocks[index];
    bool is_header = ir_is_loop_header(r->old, index);
    bool continues = !is_header && join->edge_count == 1 &&
                     r->edges.items[join->first_edge - 1].from == r->b.block &&
                     !ir_block_at(r->b.fn, r->b.block)->condition;
    if (!continues)
        open_block(r, index, is_header);
    r->b.dominance_position = ir_block_at(r->old, index)->dominance_first;
    if (!join->first_phi)
        return;
    const edge *edges = r->edges.items;
    const edge *first = &edges[join->first_edge - 1], *last = &edges[join->last_edge - 1];
    if (join->edge_count == 2 && !is_header && !first->selects && !last->selects) {
        join_two_edges(r, join->first_phi, first->index, last->index);
        return;
    }
    for (ir_ref phi = join->first_phi, i = 0; phi; phi = r->next_phi[phi], i++) {
        const ir_ref *operands = ir_phi_operands(r->old, ir_at(r->old, phi));
        ir_ref *value = r->incoming;
        for (uint32_t e = join->first_edge; e; e = edges[e - 1].next)
            *value++ = edges[e - 1].selects ? r->selects.items[edges[e - 1].selects - 1 + i]
                                            : r->map[operands[edges[e - 1].index]];
        ir_ref first_new = r->b.fn->insts.count;
        ir_ref result = is_header ? build_loop_phi(r, phi, r->incoming[0])
                        : join->edge_count == 1
                            ? r->incoming[0]
                            : ir_join_values(&r->b, r->b.block,
                                             ir_block_at(r->b.fn, r->b.block)->last, r->incoming);
        note_phi(r, phi, result, first_new);
    }
}

NOT_INLINED static void copy_leaf(rebuilder *r, ir_ref ref)
{
    const ir_inst *old = ir_at(r->old, ref);
    ir_ref first_new = r->b.fn->insts.count;
    ir_inst leaf = *old;
    r->b.origin = old->origin;
    r->view->current = ref;
    r->map[ref] = r->lower && old->op == IR_OP_INPUT ? r->lower(r->user, &r->b, &leaf)
                                                     : ir_build_in_place(&r->b, &leaf);
    const ir_inst *now = ir_at(r->b.fn, r->map[ref]);
    /* What rules may make of an undefined value changes once the form is decided. */
    bool is_same = r->map[ref] == first_new && now->op == old->op && now->max == old->max &&
                   old->is_settled && old->op != IR_OP_UNDEF;
    r->changes[ref] = is_same || ir_has(now, IR_MEMORY) ? UNCHANGED : change_to(now);
}

static void copy_leaves(rebuilder *r, const word_list *leaves)
{
    const ir_inst *insts = r->old->insts.items;
    for (const ir_ref *leaf = leaves->items + leaves->count; leaf != leaves->items;) {
        const ir_inst *old = &insts[*--leaf];
        if (old->op != IR_OP_CONST || old->type != IR_B32) {
            copy_leaf(r, *leaf);
            continue;
        }
        ir_ref first_new = r->b.fn->insts.count;
        r->map[*leaf] = old->arg[0] ? ir_find_word(&r->b, old->arg[0]) : IR_ZERO;
        if (r->map[*leaf] != first_new || !old->is_settled)
            r->changes[*leaf] = REPLACED | NOW_A_SIMPLE_FLOAT;
    }
}

static inline void rebuild_inst(rebuilder *r, ir_ref ref, const ir_inst *old)
{
    ir_inst inst = *old;
    const ir_ref *map = r->map;
    inst.arg[0] = map[old->arg[0]];
    inst.arg[1] = map[old->arg[1]];
    inst.arg[2] = map[old->arg[2]];
    inst.arg[3] = map[old->arg[3]];
    ir_ref first_new = r->b.fn->insts.count;
    r->b.origin = old->origin;
    r->view->current = ref;
    ir_ref result = r->lower && !is_only_data(old->op) ? r->lower(r->user, &r->b, &inst)
                                                       : ir_build_in_place(&r->b, &inst);
    r->map[ref] = result;
    r->changes[ref] = change_in(r, old, result, first_new);
}

/* Copies instructions from `ref` on as they are, and returns the first that needs the builder, or
 * is a phi or a COPY, or lacks room. */
NOT_INLINED static ir_ref copy_unchanged(rebuilder *r, size_t ref)
{
    ir_function *fn = r->b.fn;
    const ir_inst *insts = r->old->insts.items;
    const bool *live = r->live;
    const uint8_t *blockers = r->blockers;
    const uint8_t *changes = r->changes;
    ir_ref *map = r->map;
    ir_ref count = fn->insts.count;
    ir_inst *added = ir_at(fn, count);
    for (const ir_inst *old = NULL; ref; ref = old->next) {
        old = &insts[ref];
        if (SELDOM(!live[ref]))
            continue;
        const size_t x = old->arg[0];
        const size_t y = old->arg[1];
        size_t op = old->op;
        if ((changes[x] | changes[y]) & blockers[op] || !old->is_settled ||
            count == fn->insts.capacity)
            break;
        memcpy(added, old, offsetof(ir_inst, block));
        added->arg[0] = map[x];
        added->arg[1] = map[y];
        if (SELDOM(ir_has_later_operands(old))) {
            if ((changes[old->arg[2]] | changes[old->arg[3]]) & blockers[op])
                break;
            added->arg[2] = map[old->arg[2]];
            added->arg[3] = map[old->arg[3]];
        }
        added->block = r->b.block;
        fn->last_of[op] = map[ref] = count++;
        added++->next = count;
    }
    ir_link_run(&r->b, count);
    return (ir_ref)ref;
}

static inline bool needs_builder(const rebuilder *r, const ir_inst *old)
{
    uint32_t blockers = r->blockers[old->op];
    return !old->is_settled || blockers == ALWAYS || changes_of_operands(r, old) & blockers;
}

NOT_INLINED static void copy_body(rebuilder *r, uint32_t index)
{
    ir_function *fn = r->b.fn;
    const ir_inst *insts = r->old->insts.items;
    for (size_t ref = r->blocks[index].first_other; ref;) {
        const ir_inst *old = &insts[ref];
        if (!r->live[ref] || old->op == IR_OP_PHI) {
            ref = old->next;
        } else if (old->op == IR_OP_COPY) {
            r->map[ref] = r->map[ir_skip_copies(r->old, old->arg[0])];
            r->changes[ref] = change_to(ir_at(fn, r->map[ref]));
            ref = old->next;
        } else if (needs_builder(r, old)) {
            rebuild_inst(r, (ir_ref)ref, old);
            ref = old->next;
        } else {
            /* The builder would number it, and the result must not depend on the room, which dead
             * values have a part in: a thawed function has none. */
            if (fn->insts.count == fn->insts.capacity)
                ir_grow_array(&r->b);
            ref = copy_unchanged(r, ref);
        }
    }
}

/* Notes what each block holds. */
static void survey(rebuilder *r)
{
    const ir_inst *insts = r->old->insts.items;
    const bool *live = r->live;
    old_block *blocks = r->blocks;
    r->next_phi = NEW_SCRATCH(r->space, ir_ref, r->old->insts.count);
    uint32_t most_edges = 0;
    for (uint32_t b = 0; b < r->old->blocks.count; b++) {
        ir_ref *link = &blocks[b].first_phi;
        most_edges = max_u32(most_edges, ir_block_at(r->old, b)->predecessor_count);
        /* Pruning may have left a NOT in a phi's place. Anything else comes after the phis. */
        for (ir_ref ref = ir_block_at(r->old, b)->first; ref; ref = insts[ref].next) {
            if (!live[ref])
                continue;
            blocks[b].has_work |= insts[ref].op != IR_OP_COPY;
            if (insts[ref].op == IR_OP_PHI) {
                *link = ref;
                link = &r->next_phi[ref];
                continue;
            }
            blocks[b].first_other = blocks[b].first_other ? blocks[b].first_other : ref;
            if (insts[ref].op != IR_OP_NOT && insts[ref].op != IR_OP_COPY)
                break;
        }
        *link = IR_NONE;
    }
    r->incoming = NEW_SCRATCH(r->space, ir_ref, most_edges);
}

/* Or a few more. */
static uint32_t count_live(const bool *live, uint32_t count)
{
    uint32_t sum = count % 8;
    for (uint64_t eight = 0; count >= 8; count -= 8, live += 8) {
        memcpy(&eight, live, sizeof(eight));
        sum += (uint32_t)(eight * 0x0101010101010101u >> 56);
    }
    return sum;
}

/* A header whose back edge died is an ordinary block. */
static void drop_dead_back_edges(rebuilder *r)
{
    ir_function *fn = r->b.fn;
    for (uint32_t b = 0; b < fn->blocks.count; b++) {
        ir_block *block = ir_block_at(fn, b);
        if (block->predecessor_count == 2 && ir_predecessors(fn, block)[1] == IR_NO_BLOCK)
            block->predecessor_count = 1;
    }
}

ir_function *ir_rebuild_in_view(workspace *space, const ir_function *old, ir_lower_fn lower,
                                void *user, ir_rebuild_view *view, bool *unfinished)
{
    rebuilder r = {.space = space, .old = old, .lower = lower, .user = user, .view = view};
    ir_liveness liveness = view->liveness ? *view->liveness : ir_walk_live(space, old, NULL);
    uint32_t count = old->insts.count;
    r.live = liveness.live;
    r.blockers = blockers_by_op[lower != NULL];
    view->map = r.map = NEW_SCRATCH(space, ir_ref, count);
    r.changes = memset(NEW_SCRATCH(space, uint8_t, count), UNCHANGED, count);
    r.blocks = NEW_ZEROED(space, old_block, old->blocks.count);
    survey(&r);
    count = count_live(r.live, count);
    ir_function *fn = ir_function_create_like(space, old, count + count / (lower ? 2 : 16) + 64);
    ir_builder_init_for(&r.b, space, fn, count / 6 + (lower ? 24 : 0),
                        liveness.leaves.count + (lower ? 8 : 0));

    open_block(&r, 0, false);
    for (ir_ref ref = 0; ref < IR_FIRST_FREE_REF; ref++)
        r.map[ref] = ref;
    copy_leaves(&r, &liveness.leaves);
    for (uint32_t b = 0; b < old->blocks.count; b++) {
        if (b && !r.blocks[b].edge_count) {
            /* A block that was skipped may hold copies that the next one uses. */
            if (r.blocks[b].is_skipped)
                copy_body(&r, b);
            continue;
        }
        if (b)
            begin_block(&r, b);
        copy_body(&r, b);
        end_block(&r, b);
    }

    if (r.open_loops)
        drop_dead_back_edges(&r);
    *unfinished = ir_remove_trivial_phis(space, fn, &r.header_phis) || r.open_loops ||
                  (r.dropped_branch && has_block_to_skip(fn));
    ir_analyze_flow(fn);
    fn->compact = fn->has_accesses_in_order = true;
    return fn;
}
