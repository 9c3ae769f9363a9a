/* Turns a reducible graph into SPIR-V's nested selections and loops.
 *
 * A backward sweep gives each block the region that it heads, and that region's *open* edges: those
 * to blocks that it doesn't hold yet. Breaks are not among them, but wait for their loop. A branch
 * or a loop then closes all its open edges in one merge block:
 *
 *   one target, with no other edge   the target is the merge, and joins the region
 *   one target, with other edges     a new merge forwards to it
 *   several targets                  each edge notes its target in a variable, and the merge tests
 *                                    that to enter each target that the region can hold
 *
 * Only the last costs anything at run time, and only there do values need variables. */
#include "recompiler/ir/edit.h"
#include "recompiler/ir/passes/passes.h"
#include "recompiler/ir/passes/structure_values.h"
#include "recompiler/support/bits.h"

typedef struct edge {
    uint32_t from;
    uint32_t slot;
    uint32_t target;
    uint32_t weight; /* how many of the target's original edges it stands for */
    /* The operands of the target's phis, or NULL once the edge is *tagged*: then they and the
     * target are in variables, and one slot may stand for several edges. */
    ir_ref *values;
} edge;

typedef LIST(edge) edge_list;

typedef struct region {
    edge_list open;
    edge_list breaks; /* of a header */
    word_list phis;
    uint32_t missing;        /* forward edges into the block that no region has taken in */
    uint32_t first_variable; /* for its phis, or 0 */
} region;

typedef struct tag {
    uint32_t block;
    uint32_t slot;
    uint32_t target;
} tag;

typedef struct structurizer {
    workspace *space;
    ir_function *fn;
    uint32_t original_count;
    region *regions; /* with one more, which stands for any added continue block */
    uint32_t loop;   /* the header that breaks now leave, or IR_NO_BLOCK */
    uint32_t selector;
    LIST(tag) tags;
} structurizer;

static region *region_of(const structurizer *s, uint32_t block)
{
    return &s->regions[min_u32(block, s->original_count)];
}

static uint32_t add_block(structurizer *s, uint32_t near)
{
    uint32_t block = ir_add_block(s->space, s->fn);
    ir_block_at(s->fn, block)->origin = ir_block_at(s->fn, near)->origin;
    return block;
}

static void add_edges(structurizer *s, edge_list *into, const edge_list *more)
{
    for (uint32_t i = 0; i < more->count; i++)
        LIST_ADD(s->space, *into) = more->items[i];
}

static bool is_break(const structurizer *s, uint32_t target)
{
    return s->loop != IR_NO_BLOCK && target < s->original_count &&
           !ir_loop_holds(s->fn, s->loop, target);
}

/* Points the edges at `block`, and makes their sources its forward predecessors. */
static void connect(structurizer *s, const edge *edges, uint32_t count, uint32_t block)
{
    ir_function *fn = s->fn;
    bool is_header = block < s->original_count && ir_is_loop_header(fn, block);
    uint32_t start =
        is_header ? ir_block_at(fn, block)->predecessors : ir_reserve_pool(s->space, fn, count);
    uint32_t listed = 0;
    for (uint32_t i = 0; i < count; i++) {
        ir_block *from = ir_block_at(fn, edges[i].from);
        bool is_listed = false;
        for (uint32_t n = 0; !edges[i].values && n < listed; n++)
            is_listed |= fn->pool.items[start + n] == edges[i].from;
        from->next[edges[i].slot] = block;
        if (!is_listed)
            fn->pool.items[start + listed++] = edges[i].from;
    }
    ir_block_at(fn, block)->predecessors = start;
    ir_block_at(fn, block)->predecessor_count = listed + is_header;
}

static void put_in_variables(structurizer *s, edge *e)
{
    region *target = region_of(s, e->target);
    if (!target->first_variable) {
        target->first_variable = s->fn->variable_count;
        s->fn->variable_count += target->phis.count;
    }
    for (uint32_t i = 0; i < target->phis.count; i++)
        ir_append_set(s->space, s->fn, e->from, target->first_variable + i, e->values[i]);
    LIST_ADD(s->space, s->tags) = (tag){e->from, e->slot, e->target};
    e->values = NULL;
}

static void take_from_variables(structurizer *s, edge *e)
{
    const region *target = region_of(s, e->target);
    e->values = NEW_SCRATCH(s->space, ir_ref, target->phis.count);
    for (uint32_t i = 0; i < target->phis.count; i++) {
        ir_inst get = {.op = IR_OP_GET, .imm = target->first_variable + i};
        get.type = ir_at(s->fn, target->phis.items[i])->type;
        e->values[i] = ir_append_to(s->space, s->fn, e->from, get);
    }
}

/* Ends edges that share a target in `block`: the target itself, or one that forwards to it. Returns
 * the edge from there on. */
static edge join(structurizer *s, edge *edges, uint32_t count, uint32_t block)
{
    ir_function *fn = s->fn;
    const word_list *phis = &region_of(s, edges[0].target)->phis;
    edge onward = {block, 0, edges[0].target, 0, NEW_SCRATCH(s->space, ir_ref, phis->count)};
    for (uint32_t i = 0; i < count; i++) {
        onward.weight += edges[i].weight;
        if (!edges[i].values)
            take_from_variables(s, &edges[i]);
    }
    connect(s, edges, count, block);
    for (uint32_t n = 0; n < phis->count; n++) {
        bool differs = false;
        for (uint32_t i = 1; i < count; i++)
            differs |= edges[i].values[n] != edges[0].values[n];
        ir_ref phi = block == onward.target ? phis->items[n] : IR_NONE;
        if (!phi && differs)
            phi = ir_insert_phi(s->space, fn, block, (ir_type)ir_at(fn, phis->items[n])->type);
        for (uint32_t i = 0; phi && i < count; i++)
            ir_phi_operands(fn, ir_at(fn, phi))[i] = edges[i].values[n];
        onward.values[n] = phi ? phi : edges[0].values[n];
    }
    return onward;
}

static bool is_whole(const structurizer *s, uint32_t target, uint32_t weight)
{
    return region_of(s, target)->missing == weight && !is_break(s, target);
}

/* The open edges that are left once `e` is followed as far as the region can. */
static edge_list follow(structurizer *s, edge e)
{
    edge_list open = {0};
    if (is_break(s, e.target)) {
        LIST_ADD(s->space, region_of(s, s->loop)->breaks) = e;
    } else if (is_whole(s, e.target, e.weight)) {
        join(s, &e, 1, e.target);
        open = region_of(s, e.target)->open;
    } else {
        open = (edge_list){NEW_SCRATCH(s->space, edge, 2), 1, 2};
        open.items[0] = e;
    }
    return open;
}

static bool is_bare_return(const structurizer *s, uint32_t target)
{
    const ir_block *block = ir_block_at(s->fn, target);
    return target < s->original_count && !block->first && !ir_successor_count(block);
}

/* An edge to a block that only returns may as well have a return of its own. */
static void return_early(structurizer *s, edge_list *open)
{
    uint32_t kept = 0;
    for (uint32_t i = 0; i < open->count; i++) {
        edge e = open->items[i];
        if (e.values && is_bare_return(s, e.target)) {
            connect(s, &e, 1, add_block(s, e.target));
            region_of(s, e.target)->missing -= e.weight;
        } else {
            open->items[kept++] = e;
        }
    }
    open->count = kept;
}

/* One tagged edge from `flow` for each target, in the order of the targets. */
static edge_list gather_in(structurizer *s, const edge_list *open, uint32_t flow)
{
    edge_list onward = {0};
    for (uint32_t i = 0; i < open->count; i++) {
        edge *e = &open->items[i];
        if (e->values)
            put_in_variables(s, e);
        uint32_t at = 0;
        while (at < onward.count && onward.items[at].target < e->target)
            at++;
        if (at == onward.count || onward.items[at].target != e->target) {
            LIST_ADD(s->space, onward) = *e;
            for (uint32_t n = onward.count - 1; n > at; n--)
                onward.items[n] = onward.items[n - 1];
            onward.items[at] = (edge){flow, 0, e->target, 0, NULL};
        }
        onward.items[at].weight += e->weight;
    }
    connect(s, open->items, open->count, flow);
    return onward;
}

/* Makes the edges' source branch to number `index` of them, and returns that edge. */
static edge test_for(structurizer *s, edge_list *onward, uint32_t index)
{
    edge chosen = onward->items[index];
    ir_branch_on_variable(s->space, s->fn, chosen.from, s->selector, chosen.target);
    onward->count--;
    for (uint32_t i = 0; i < onward->count; i++) {
        onward->items[i] = onward->items[i + (i >= index)];
        onward->items[i].slot = 1;
    }
    return chosen;
}

/* Lets each edge that leaves the enclosing loop do so. A break needs no merge. */
static void dispatch_breaks(structurizer *s, edge_list *onward)
{
    for (uint32_t i = 0; i < onward->count && onward->count > 1;) {
        if (!is_break(s, onward->items[i].target)) {
            i++;
            continue;
        }
        follow(s, test_for(s, onward, i));
        *onward = gather_in(s, onward, add_block(s, onward->items[0].from));
    }
}

static bool share_target(const edge_list *edges)
{
    for (uint32_t i = 1; i < edges->count; i++)
        if (edges->items[i].target != edges->items[0].target)
            return false;
    return true;
}

/* Returns the merge, and leaves the edges that are open after it. If that merge is a branch that
 * needs a merge in turn, sets `branch`. */
static uint32_t merge_edges(structurizer *s, uint32_t head, edge_list *open, uint32_t *branch)
{
    uint32_t weight = 0;
    for (uint32_t i = 0; i < open->count; i++)
        weight += open->items[i].weight;
    *branch = IR_NO_BLOCK;
    if (open->count && share_target(open)) {
        uint32_t target = open->items[0].target;
        /* A header keeps its two predecessors, whatever later gains an edge to this merge. */
        bool is_merge = is_whole(s, target, weight) && !ir_is_loop_header(s->fn, target);
        uint32_t merge = is_merge ? target : add_block(s, head);
        edge onward = join(s, open->items, open->count, merge);
        *open = merge == target ? region_of(s, target)->open : follow(s, onward);
        return merge;
    }

    uint32_t merge = add_block(s, head);
    *open = gather_in(s, open, merge);
    dispatch_breaks(s, open);
    if (open->count == 1) {
        *open = follow(s, open->items[0]);
        return merge;
    }
    for (uint32_t i = 0; i < open->count && *branch == IR_NO_BLOCK; i++) {
        if (is_whole(s, open->items[i].target, open->items[i].weight)) {
            *branch = open->items[i].from;
            edge_list inside = follow(s, test_for(s, open, i));
            add_edges(s, open, &inside);
        }
    }
    return merge;
}

static void close_selection(structurizer *s, uint32_t branch, edge_list *open)
{
    while (branch != IR_NO_BLOCK) {
        uint32_t head = branch;
        if (!share_target(open))
            return_early(s, open);
        uint32_t merge = merge_edges(s, head, open, &branch);
        ir_block_at(s->fn, head)->selection_merge = merge;
    }
}

/* A loop's back edge comes from a block that does nothing else, so that the lanes meet again
 * before the loop's last instructions. */
static bool is_bare_latch(const ir_function *fn, uint32_t index)
{
    const ir_block *block = ir_block_at(fn, index);
    return !block->first && ir_successor_count(block) == 1 && block->next[0] < index;
}

static uint32_t add_continue_block(structurizer *s, uint32_t latch, uint32_t header)
{
    uint32_t block = add_block(s, latch);
    ir_block_at(s->fn, block)->next[0] = header;
    ir_predecessors(s->fn, ir_block_at(s->fn, header))[1] = block;
    return block;
}

static edge original_edge(structurizer *s, uint32_t from, uint32_t slot)
{
    ir_function *fn = s->fn;
    uint32_t to = ir_block_at(fn, from)->next[slot];
    to = to <= from ? add_continue_block(s, from, to) : to;
    const word_list *phis = &region_of(s, to)->phis;
    edge e = {from, slot, to, 1, NEW_SCRATCH(s->space, ir_ref, phis->count)};
    uint32_t index = phis->count ? ir_edge_index(fn, from, to) : 0;
    for (uint32_t i = 0; i < phis->count; i++)
        e.values[i] = ir_phi_operands(fn, ir_at(fn, phis->items[i]))[index];
    return e;
}

static edge_list close_branch(structurizer *s, uint32_t index)
{
    edge ways[2] = {original_edge(s, index, 0), original_edge(s, index, 1)};
    edge_list open[2] = {follow(s, ways[0]), follow(s, ways[1])};
    if (is_break(s, ways[0].target) || is_break(s, ways[1].target))
        return open[is_break(s, ways[0].target)];
    /* If one way never comes back, the other need not be nested. */
    uint32_t rest =
        open[0].count || open[1].count ? !open[0].count : ways[1].target > ways[0].target;
    if (!open[1 - rest].count && is_whole(s, ways[rest].target, 1)) {
        ir_block_at(s->fn, index)->selection_merge = ways[rest].target;
        return open[rest];
    }
    add_edges(s, &open[0], &open[1]);
    close_selection(s, index, &open[0]);
    return open[0];
}

static void close_loop(structurizer *s, uint32_t header)
{
    ir_function *fn = s->fn;
    region *loop = region_of(s, header);
    uint32_t continue_block = ir_predecessors(fn, ir_block_at(fn, header))[1];
    join(s, loop->open.items, loop->open.count, continue_block);
    ir_block_at(fn, header)->loop_continue = continue_block;

    s->loop = ir_block_at(fn, header)->outer_loop;
    loop->open = loop->breaks;
    uint32_t branch = IR_NO_BLOCK;
    uint32_t merge = merge_edges(s, header, &loop->open, &branch);
    ir_block_at(fn, header)->loop_merge = merge;
    close_selection(s, branch, &loop->open);
}

static void sweep_block(structurizer *s, uint32_t index)
{
    const ir_block block = *ir_block_at(s->fn, index);
    region *here = region_of(s, index);
    s->loop = block.loop;
    IR_FOR_EACH_INST (s->fn, index, ref) {
        if (ir_at(s->fn, ref)->op != IR_OP_PHI)
            break;
        LIST_ADD(s->space, here->phis) = ref;
    }
    if (is_bare_latch(s->fn, index))
        return; /* nothing is missing, so no region takes it in */
    here->missing = block.loop == index ? 1 : block.predecessor_count;
    if (block.condition)
        here->open = close_branch(s, index);
    else if (ir_successor_count(&block))
        here->open = follow(s, original_edge(s, index, 0));
    if (block.loop == index)
        close_loop(s, index);
}

/* Sets the selector before each tagged edge. Both edges of a block may be, to one merge or two. */
static void set_selector(structurizer *s)
{
    ir_function *fn = s->fn;
    ir_ref *other_tag = NEW_ZEROED(s->space, ir_ref, fn->blocks.count);
    for (uint32_t i = 0; i < s->tags.count; i++) {
        tag t = s->tags.items[i];
        ir_ref value = ir_add_u32(s->space, fn, t.target);
        ir_block *block = ir_block_at(fn, t.block);
        if (other_tag[t.block]) {
            ir_inst choice = {.op = IR_OP_SELECT, .type = IR_B32, .arg = {block->condition}};
            choice.arg[1 + t.slot] = value;
            choice.arg[2 - t.slot] = other_tag[t.block];
            value = ir_append_to(s->space, fn, t.block, choice);
        }
        ir_append_set(s->space, fn, t.block, s->selector, value);
        if (other_tag[t.block] && block->next[0] == block->next[1]) {
            block->condition = IR_NONE;
            block->next[1] = block->selection_merge = IR_NO_BLOCK;
        }
        other_tag[t.block] = value;
    }
}

static void check_depth(workspace *space, const ir_function *fn)
{
    word_list merges = {0}; /* of the constructs that are open */
    for (uint32_t i = 0; fn->order.count > space->limits.nesting && i < fn->order.count; i++) {
        const ir_block *block = ir_block_at(fn, fn->order.items[i]);
        if (merges.count && LIST_LAST(merges) == fn->order.items[i])
            merges.count--;
        if (block->loop_merge != IR_NO_BLOCK)
            LIST_ADD(space, merges) = block->loop_merge;
        if (block->selection_merge != IR_NO_BLOCK)
            LIST_ADD(space, merges) = block->selection_merge;
        REQUIRE_WITHIN(space, nesting, merges.count, block->origin, "nested selections and loops");
    }
}

void ir_structurize(workspace *space, ir_function *fn)
{
    structurizer s = {.space = space, .fn = fn, .original_count = fn->blocks.count};
    bool has_variables = ir_may_have(fn, IR_OP_GET);
    ir_unlink_copies(fn);
    s.regions = NEW_ZEROED(space, region, fn->blocks.count + 1);
    s.selector = fn->variable_count++;
    for (uint32_t b = s.original_count; b-- > 0;)
        sweep_block(&s, b);
    /* The other edges to a return may all have left it. */
    if (s.regions[0].open.count)
        follow(&s, s.regions[0].open.items[0]);

    set_selector(&s);
    ir_order_structured_blocks(space, fn);
    check_depth(space, fn);
    if (s.tags.count || has_variables)
        ir_carry_values_in_variables(space, fn);
    fn->compact = false;
}
