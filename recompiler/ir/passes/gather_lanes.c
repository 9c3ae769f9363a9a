/* Brings all lanes of a workgroup to the barriers that only some would come to.
 *
 * A wave runs its blocks in flow order, so each such barrier is a *stop* in that order. An edge
 * that would pass a stop notes its target in a variable and leads to the stop, and tests after the
 * stop send the lanes on. A loop with a stop has two more: one at which all lanes enter it, and a
 * vote at its end that sends all round again if one wants to go. */
#include "recompiler/ir/edit.h"
#include "recompiler/ir/passes/passes.h"
#include "recompiler/ir/passes/structure_values.h"
#include "recompiler/support/bits.h"

/* No edge leads to the entry, so its index can stand for a return. */
enum { ENDED = 0 };

typedef enum piece_kind { CODE, BARRIER, LOOP_ENTRY, VOTE } piece_kind;

/* A stop, or the part of a block between two. */
typedef struct piece {
    uint32_t block;
    piece_kind kind;
    uint32_t loop;      /* of a loop's stops: its old header */
    uint32_t next_stop; /* a later piece, or their count */
    bool is_awaited;    /* some edge into it leads to a stop instead */
} piece;

typedef struct old_block {
    uint32_t last_part;
    bool has_own_stop;
    /* Of a header. */
    bool has_stop; /* in its loop */
    uint32_t new_header;
    uint32_t vote; /* a piece */
} old_block;

typedef struct gatherer {
    workspace *space;
    ir_function *fn;
    uint32_t old_count;
    old_block *old;
    LIST(piece) pieces;
    uint32_t *piece_of; /* by block */
    word_list order;
    uint32_t furthest; /* of the pieces that waiting lanes want to get to */
    uint32_t target;   /* variables */
    uint32_t round;
    uint32_t vote_memory;
} gatherer;

static uint32_t add_block(gatherer *g, uint32_t origin)
{
    uint32_t block = ir_add_block(g->space, g->fn);
    ir_block_at(g->fn, block)->origin = origin;
    return block;
}

/* ---- Pieces ---- */

static bool is_stop(const ir_inst *inst)
{
    return inst->op == IR_OP_BARRIER && inst->imm & IR_ORDER_GATHERS;
}

static void find_loops_with_stops(const gatherer *g)
{
    const ir_function *fn = g->fn;
    IR_FOR_EACH_WITH (fn, IR_OP_BARRIER, ref) {
        if (!is_stop(ir_at(fn, ref)))
            continue;
        uint32_t block = ir_at(fn, ref)->block;
        g->old[block].has_own_stop = true;
        for (uint32_t loop = ir_block_at(fn, block)->loop;
             loop != IR_NO_BLOCK && !g->old[loop].has_stop;
             loop = ir_block_at(fn, loop)->outer_loop)
            g->old[loop].has_stop = true;
    }
}

static void add_piece(gatherer *g, uint32_t block, piece_kind kind, uint32_t loop)
{
    LIST_ADD(g->space, g->pieces) = (piece){.block = block, .kind = kind, .loop = loop};
}

/* Leaves in `head` what comes before the barrier. Returns the block for what comes after. */
static uint32_t split_at(gatherer *g, uint32_t head, ir_ref before, ir_ref barrier)
{
    ir_function *fn = g->fn;
    uint32_t stop = add_block(g, ir_at(fn, barrier)->origin);
    uint32_t tail = add_block(g, ir_block_at(fn, head)->origin);
    ir_block *first = ir_block_at(fn, head), *last = ir_block_at(fn, tail);
    last->first = ir_at(fn, barrier)->next;
    last->last = last->first ? first->last : IR_NONE;
    last->condition = first->condition;
    memcpy(last->next, first->next, sizeof(last->next));

    *(before ? &ir_at(fn, before)->next : &first->first) = IR_NONE;
    first->last = before;
    first->condition = IR_NONE;
    first->next[0] = tail;
    first->next[1] = IR_NO_BLOCK;

    ir_block_at(fn, stop)->first = ir_block_at(fn, stop)->last = barrier;
    ir_at(fn, barrier)->block = stop;
    ir_at(fn, barrier)->next = IR_NONE;
    add_piece(g, stop, BARRIER, IR_NO_BLOCK);
    add_piece(g, tail, CODE, IR_NO_BLOCK);
    return tail;
}

/* Returns its last part. */
static uint32_t split_block(gatherer *g, uint32_t part)
{
    ir_function *fn = g->fn;
    ir_ref before = IR_NONE;
    for (ir_ref ref = ir_block_at(fn, part)->first, next = IR_NONE; ref; ref = next) {
        next = ir_at(fn, ref)->next;
        ir_at(fn, ref)->block = part;
        bool stops = is_stop(ir_at(fn, ref));
        part = stops ? split_at(g, part, before, ref) : part;
        before = stops ? IR_NONE : ref;
    }
    return part;
}

static void find_pieces(gatherer *g)
{
    ir_function *fn = g->fn;
    find_loops_with_stops(g);
    for (uint32_t b = 0; b < g->old_count; b++) {
        uint32_t origin = ir_block_at(fn, b)->origin, ended = ir_loop_ended_by(fn, b);
        if (g->old[b].has_stop)
            add_piece(g, add_block(g, origin), LOOP_ENTRY, b);
        add_piece(g, b, CODE, IR_NO_BLOCK);
        g->old[b].last_part = g->old[b].has_own_stop ? split_block(g, b) : b;
        if (ended != IR_NO_BLOCK && g->old[ended].has_stop) {
            g->old[ended].vote = g->pieces.count;
            add_piece(g, add_block(g, origin), VOTE, ended);
        }
    }
    g->piece_of = NEW_SCRATCH(g->space, uint32_t, fn->blocks.count);
    for (uint32_t i = g->pieces.count, next_stop = i; i-- > 0;) {
        piece *own = &g->pieces.items[i];
        g->piece_of[own->block] = i;
        own->next_stop = next_stop;
        next_stop = own->kind == CODE ? next_stop : i;
    }
}

/* ---- Edges that lead to a stop ---- */

static void put_phis_in_variables(const gatherer *g, uint32_t index)
{
    ir_function *fn = g->fn;
    const ir_block *block = ir_block_at(fn, index);
    for (ir_ref ref = block->first; ir_at(fn, ref)->op == IR_OP_PHI; ref = ir_at(fn, ref)->next) {
        uint32_t variable = fn->variable_count++;
        for (uint32_t i = 0; i < block->predecessor_count; i++) {
            ir_ref value = ir_phi_operands(fn, ir_at(fn, ref))[i];
            if (ir_at(fn, value)->op != IR_OP_UNDEF)
                ir_append_set(g->space, fn, g->old[ir_predecessors(fn, block)[i]].last_part,
                              variable, value);
        }
        ir_redefine(fn, ref, IR_OP_GET, IR_NONE);
        ir_at(fn, ref)->imm = variable;
    }
}

/* If the edge must lead to the next stop, returns what the lanes note for that. */
static ir_ref hold_up(gatherer *g, const piece *from, uint32_t target)
{
    if (target == IR_NO_BLOCK) {
        g->furthest = g->pieces.count;
        return ir_add_u32(g->space, g->fn, ENDED);
    }
    uint32_t index = g->piece_of[target];
    bool goes_round = target < g->old_count && g->old[target].has_stop;
    if (index < from->next_stop && !goes_round)
        return IR_NONE;
    put_phis_in_variables(g, target);
    g->pieces.items[index].is_awaited = true;
    g->furthest = max_u32(g->furthest, index);
    return ir_add_u32(g->space, g->fn, target);
}

static void lead_to_next_stop(gatherer *g, const piece *from)
{
    ir_function *fn = g->fn;
    ir_block *block = ir_block_at(fn, from->block);
    ir_ref targets[2] = {hold_up(g, from, block->next[0]), IR_NONE};
    targets[1] = block->condition ? hold_up(g, from, block->next[1]) : IR_NONE;
    for (uint32_t i = 0; i < 2; i++)
        block->next[i] = targets[i] ? g->pieces.items[from->next_stop].block : block->next[i];
    ir_ref target = targets[0] ? targets[0] : targets[1];
    if (targets[0] && targets[1]) {
        ir_inst choice = {
            .op = IR_OP_SELECT, .type = IR_B32, .arg = {block->condition, targets[0], targets[1]}};
        target = ir_append_to(g->space, fn, from->block, choice);
        block->condition = IR_NONE;
        block->next[1] = IR_NO_BLOCK;
    }
    if (target)
        ir_append_set(g->space, fn, from->block, g->target, target);
}

/* ---- Stops ---- */

/* Returns a new block, which the edge leads to. */
static uint32_t go_on(gatherer *g, uint32_t from, uint32_t edge)
{
    uint32_t block = add_block(g, ir_block_at(g->fn, from)->origin);
    ir_block_at(g->fn, from)->next[edge] = block;
    return LIST_ADD(g->space, g->order) = block;
}

static ir_ref append(const gatherer *g, uint32_t block, ir_op op, ir_type type, ir_inst inst)
{
    inst.op = (uint8_t)op;
    inst.type = (uint8_t)type;
    return ir_append_to(g->space, g->fn, block, inst);
}

/* Each vote has its own number, which those who want another round write to a shared word. */
static void write_vote(const gatherer *g, const piece *vote, bool follows_vote)
{
    ir_function *fn = g->fn;
    const uint32_t b = vote->block, memory = g->vote_memory;
    const ir_inst barrier = {.imm = IR_ORDER_SHARED};
    if (follows_vote)
        append(g, b, IR_OP_BARRIER, IR_VOID, barrier); /* some may still be reading the word */
    ir_ref round = append(g, b, IR_OP_GET, IR_B32, (ir_inst){.imm = g->round});
    round =
        append(g, b, IR_OP_IADD, IR_B32, (ir_inst){.arg = {round, ir_add_u32(g->space, fn, 1)}});
    ir_append_set(g->space, fn, b, g->round, round);
    ir_branch_on_variable(g->space, fn, b, g->target, vote->loop);
    append(g, b, IR_OP_MODIFY, IR_B32,
           (ir_inst){.flags = IR_ATOMIC_SWAP << IR_ATOMIC_SHIFT,
                     .imm = memory,
                     .arg = {ir_block_at(fn, b)->condition, IR_ZERO, round}});
    append(g, b, IR_OP_BARRIER, IR_VOID, barrier);
    ir_ref latest =
        append(g, b, IR_OP_READ, IR_B32, (ir_inst){.imm = memory, .arg = {IR_TRUE, IR_ZERO}});
    ir_block_at(fn, b)->condition =
        append(g, b, IR_OP_IEQ, IR_BOOL, (ir_inst){.arg = {latest, round}});
    ir_block_at(fn, b)->next[0] = g->old[vote->loop].new_header;
}

/* Tests for each piece before the next stop, unless the lanes that are left can want no other. */
static void send_on(gatherer *g, uint32_t stop, uint32_t block)
{
    const piece *pieces = g->pieces.items;
    uint32_t end = pieces[stop].next_stop;
    for (uint32_t i = stop + 1; i < end; i++) {
        if (!pieces[i].is_awaited)
            continue;
        if (i == g->furthest) {
            ir_block_at(g->fn, block)->next[0] = pieces[i].block;
            return;
        }
        ir_branch_on_variable(g->space, g->fn, block, g->target, pieces[i].block);
        block = go_on(g, block, 1);
    }
    if (end < g->pieces.count)
        ir_block_at(g->fn, block)->next[0] = pieces[end].block;
}

static void lay_out_stop(gatherer *g, uint32_t index, piece_kind previous_stop)
{
    const piece *stop = &g->pieces.items[index];
    uint32_t block = stop->block;
    if (stop->kind == LOOP_ENTRY) {
        block = g->old[stop->loop].new_header = go_on(g, block, 0);
        /* Lanes that have left it still go round. */
        g->furthest = max_u32(g->furthest, g->old[stop->loop].vote);
    } else if (stop->kind == VOTE) {
        write_vote(g, stop, previous_stop == VOTE);
        block = go_on(g, block, 1);
    }
    send_on(g, index, block);
}

/* Every lane stores the same 0, and a barrier comes before the first vote. */
static void begin_votes(const gatherer *g)
{
    append(g, 0, IR_OP_WRITE, IR_VOID,
           (ir_inst){.imm = g->vote_memory, .arg = {IR_TRUE, IR_ZERO, IR_ZERO}});
    ir_append_set(g->space, g->fn, 0, g->round, IR_ZERO);
}

void ir_gather_lanes(workspace *space, ir_function *fn, uint32_t vote_memory)
{
    gatherer g = {.space = space,
                  .fn = fn,
                  .old_count = fn->blocks.count,
                  .old = NEW_ZEROED(space, old_block, fn->blocks.count),
                  .target = fn->variable_count,
                  .round = fn->variable_count + 1,
                  .vote_memory = vote_memory};
    fn->variable_count += 2;
    ir_unlink_copies(fn);
    find_pieces(&g);
    piece_kind previous_stop = CODE;
    bool has_vote = false;
    for (uint32_t i = 0; i < g.pieces.count; i++) {
        const piece *own = &g.pieces.items[i];
        LIST_ADD(space, g.order) = own->block;
        if (own->kind != CODE) {
            lay_out_stop(&g, i, previous_stop);
            previous_stop = own->kind;
            has_vote |= own->kind == VOTE;
        } else if (own->next_stop < g.pieces.count) {
            lead_to_next_stop(&g, own);
        }
    }
    if (has_vote)
        begin_votes(&g);

    uint32_t *place = NEW_SCRATCH(space, uint32_t, fn->blocks.count);
    for (uint32_t i = 0; i < g.order.count; i++)
        place[g.order.items[i]] = i;
    ir_move_blocks(space, fn, place);
    ir_link_predecessors(space, fn);
    ir_analyze_flow(fn);
}
