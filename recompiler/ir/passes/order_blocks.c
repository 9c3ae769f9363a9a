/* Finds the loops of any graph, gives each one entry and one back edge, and sorts the blocks.
 *
 * Loops are found innermost first, by walking back from the back edges of a depth-first search and
 * collapsing each loop into its header. A walk that leaves the header's subtree has met a second
 * entry. All entries of that loop then go through a dispatcher, and the search starts again. */
#include "recompiler/ir/edit.h"
#include "recompiler/ir/passes/passes.h"

typedef struct vertex {
    uint32_t first; /* its interval in the search's preorder, counted from 1 */
    uint32_t last;
    uint32_t collapsed_into;
    uint32_t loop; /* the header around it, or IR_NO_BLOCK; a header's is the one around its loop */
    bool is_header;
} vertex;

typedef struct forest {
    workspace *space;
    ir_function *fn;
    vertex *vertices;
    uint32_t *preorder;
    uint32_t count;
} forest;

static void search(forest *f)
{
    uint32_t *path = NEW_SCRATCH(f->space, uint32_t, f->fn->blocks.count);
    uint32_t depth = 0;
    uint32_t next = 0;
    f->count = 0;
    do {
        if (next != IR_NO_BLOCK) {
            f->preorder[f->count++] = path[depth++] = next;
            f->vertices[next] = (vertex){f->count, 0, next, IR_NO_BLOCK, false};
        } else {
            f->vertices[path[--depth]].last = f->count;
        }
        next = IR_NO_BLOCK;
        const ir_block *block = ir_block_at(f->fn, depth ? path[depth - 1] : 0);
        IR_FOR_EACH_EDGE (block, i)
            if (!f->vertices[block->next[i]].first)
                next = block->next[i];
    } while (depth);
}

static bool is_ancestor(const forest *f, uint32_t above, uint32_t below)
{
    return f->vertices[above].first <= f->vertices[below].first &&
           f->vertices[below].first <= f->vertices[above].last;
}

static uint32_t outermost_so_far(const forest *f, uint32_t block)
{
    vertex *v = f->vertices;
    while (v[block].collapsed_into != block)
        block = v[block].collapsed_into = v[v[block].collapsed_into].collapsed_into;
    return block;
}

static bool has_back_edge(const forest *f, uint32_t index)
{
    const ir_block *block = ir_block_at(f->fn, index);
    for (uint32_t i = 0; i < block->predecessor_count; i++)
        if (is_ancestor(f, index, ir_predecessors(f->fn, block)[i]))
            return true;
    return false;
}

/* Collapses the loop that `header` heads. Returns whether the header is its only entry. */
static bool collapse_loop(forest *f, uint32_t header, word_list *pending)
{
    bool has_one_entry = true;
    LIST_ADD(f->space, *pending) = header;
    while (pending->count) {
        uint32_t member = LIST_POP(*pending);
        const ir_block *block = ir_block_at(f->fn, member);
        for (uint32_t i = 0; i < block->predecessor_count; i++) {
            uint32_t source = outermost_so_far(f, ir_predecessors(f->fn, block)[i]);
            if (!is_ancestor(f, header, source)) {
                has_one_entry &= member == header;
                continue;
            }
            f->vertices[header].is_header = true;
            if (source != header) {
                f->vertices[source].collapsed_into = f->vertices[source].loop = header;
                LIST_ADD(f->space, *pending) = source;
            }
        }
    }
    return has_one_entry;
}

static uint32_t add_jump(forest *f, uint32_t target, uint32_t origin)
{
    uint32_t block = ir_add_block(f->space, f->fn);
    ir_block_at(f->fn, block)->next[0] = target;
    ir_block_at(f->fn, block)->origin = origin;
    return block;
}

/* Makes `test` lead to `entry` if the variable names it, and returns the block for the rest. */
static uint32_t add_dispatch_test(forest *f, uint32_t test, uint32_t variable, uint32_t entry)
{
    uint32_t rest = add_jump(f, IR_NO_BLOCK, ir_block_at(f->fn, test)->origin);
    ir_branch_on_variable(f->space, f->fn, test, variable, entry);
    ir_block_at(f->fn, test)->next[1] = rest;
    return rest;
}

static void add_dispatcher(forest *f, uint32_t header)
{
    ir_function *fn = f->fn;
    uint32_t count = fn->blocks.count;
    uint32_t variable = fn->variable_count++;
    uint32_t origin = ir_block_at(fn, header)->origin;
    uint32_t dispatcher = add_jump(f, IR_NO_BLOCK, origin);
    uint32_t test = dispatcher;
    bool *is_tested = NEW_ZEROED(f->space, bool, count);
    for (uint32_t from = 0; from < count; from++) {
        IR_FOR_EACH_EDGE (ir_block_at(fn, from), i) {
            uint32_t to = ir_block_at(fn, from)->next[i];
            if (outermost_so_far(f, to) != header ||
                (to != header && outermost_so_far(f, from) == header))
                continue;
            if (to != header && !is_tested[to])
                test = add_dispatch_test(f, test, variable, to);
            is_tested[to] = true;
            uint32_t setter = add_jump(f, dispatcher, origin);
            ir_append_set(f->space, fn, setter, variable, ir_add_u32(f->space, fn, to));
            ir_block_at(fn, from)->next[i] = setter;
        }
    }
    ir_block_at(fn, test)->next[0] = header;
    ir_link_predecessors(f->space, fn);
}

/* Returns false if it had to change the graph. */
static bool find_loops(forest *f)
{
    /* Each block may gain an entry and a latch. */
    f->vertices = NEW_SCRATCH(f->space, vertex, 3 * (size_t)f->fn->blocks.count);
    memset(f->vertices, 0, f->fn->blocks.count * sizeof(vertex));
    f->preorder = NEW_SCRATCH(f->space, uint32_t, f->fn->blocks.count);
    search(f);
    word_list pending = {0};
    for (uint32_t i = f->count; i-- > 0;) {
        if (has_back_edge(f, f->preorder[i]) && !collapse_loop(f, f->preorder[i], &pending)) {
            add_dispatcher(f, f->preorder[i]);
            return false;
        }
    }
    return true;
}

/* Leads the header's back edges, or else its entries, through one block that is theirs alone. */
static void gather_edges(forest *f, uint32_t header, bool back_edges)
{
    ir_function *fn = f->fn;
    const ir_block block = *ir_block_at(fn, header);
    const uint32_t *sources = ir_predecessors(fn, &block);
    uint32_t count = 0;
    uint32_t source = 0;
    for (uint32_t i = 0; i < block.predecessor_count; i++) {
        if (is_ancestor(f, header, sources[i]) == back_edges) {
            count++;
            source = sources[i];
        }
    }
    const vertex *only = &f->vertices[source];
    if (count == 1 &&
        (!back_edges || source == header || (only->loop == header && !only->is_header)))
        return;

    uint32_t gathered = add_jump(f, header, block.origin);
    f->vertices[gathered] = (vertex){.loop = back_edges ? header : f->vertices[header].loop};
    for (uint32_t i = 0; i < block.predecessor_count; i++)
        if (is_ancestor(f, header, sources[i]) == back_edges)
            ir_redirect(ir_block_at(fn, sources[i]), header, gathered);
}

/* A topological order that finishes each loop before it leaves it. Returns each block's place. */
static uint32_t *sort_blocks(const forest *f)
{
    const ir_function *fn = f->fn;
    uint32_t count = fn->blocks.count;
    uint32_t *place = NEW_SCRATCH(f->space, uint32_t, count);
    uint32_t *edges_in = NEW_ZEROED(f->space, uint32_t, count);
    /* Each loop has a stack of the blocks that are ready. Block 0 stands for no loop, and none. */
    uint32_t *top = NEW_ZEROED(f->space, uint32_t, count);
    uint32_t *below = NEW_SCRATCH(f->space, uint32_t, count);
    uint32_t loop = 0;
    uint32_t current = 0;
    for (uint32_t placed = 0; placed < count; placed++) {
        const ir_block *block = ir_block_at(fn, current);
        place[current] = placed;
        loop = f->vertices[current].is_header ? current : loop;
        IR_FOR_EACH_EDGE (block, i) {
            uint32_t to = block->next[i];
            const vertex *target = &f->vertices[to];
            if (++edges_in[to] != (target->is_header ? 1 : ir_block_at(fn, to)->predecessor_count))
                continue;
            uint32_t home = target->loop == IR_NO_BLOCK ? 0 : target->loop;
            below[to] = top[home];
            top[home] = to;
        }
        while (loop && !top[loop])
            loop = f->vertices[loop].loop == IR_NO_BLOCK ? 0 : f->vertices[loop].loop;
        current = top[loop];
        top[loop] = current ? below[current] : 0;
    }
    return place;
}

const uint32_t *ir_order_blocks(workspace *space, ir_function *fn)
{
    forest f = {.space = space, .fn = fn};
    for (uint32_t regions = 0; !find_loops(&f); regions++) {
        REQUIRE_WITHIN(space, irreducible_loops, regions + 1, LIST_LAST(fn->blocks).origin,
                       "irreducible loops");
        arena_reset(&space->scratch);
    }
    for (uint32_t b = 0; b < f.count; b++) {
        if (f.vertices[b].is_header) {
            gather_edges(&f, b, true);
            gather_edges(&f, b, false);
        }
    }
    if (fn->blocks.count != f.count)
        ir_link_predecessors(space, fn);

    const uint32_t *place = sort_blocks(&f);
    ir_move_blocks(space, fn, place);
    ir_link_predecessors(space, fn);
    ir_analyze_flow(fn);
    return place;
}
