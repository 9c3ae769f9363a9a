/* Blocks keep their flow order, and a phi is a variable that each edge writes in code of its own.
 *
 * Lanes that part at a branch run in the order of that code, the earliest first, and meet wherever
 * they have the same place in it. So a loop's back edge must come after the code of its exits. */
#include "recompiler/backend_vm/scalarizer.h"

static void add_jump(scalarizer *s, vm_op op, uint32_t label)
{
    LIST_ADD(s->l->space, s->l->insts) = begin_inst(op, 0, label);
}

/* An edge needs it before the phi's own block is reached. */
static vm_ref variable_of(scalarizer *s, ir_ref phi, uint32_t index)
{
    vm_ref *word = &s->words[phi].word[index];
    if (!*word) {
        *word = new_register(s, s->uniformity.values[phi] == IR_VARIES);
        vm_value_at(s->l, *word)->is_variable = true;
        vm_value_at(s->l, *word)->outlives_rounds = s->fn->is_per_lane;
        s->loop_notes.items[*word].block = s->insts[phi].block;
    }
    return *word;
}

void scalarize_phi(scalarizer *s, ir_ref ref)
{
    vm_inst mark = begin_inst(VM_OP_PHI, word_count_of(&s->insts[ref]), 0);
    for (uint32_t i = 0; i < mark.count; i++)
        mark.refs[i] = variable_of(s, ref, i);
    LIST_ADD(s->l->space, s->l->insts) = mark;
}

/* Whether other lanes of the wave may be waiting somewhere when this block's edges run. */
static bool may_be_parted(const scalarizer *s)
{
    const ir_block_spread *spread = &s->uniformity.blocks[s->block];
    return s->fn->is_per_lane && (spread->control == IR_VARIES || spread->branch == IR_VARIES);
}

static bool is_variable_of(const scalarizer *s, vm_ref word, uint32_t block)
{
    return vm_value_at(s->l, word)->is_variable && s->loop_notes.items[word].block == block;
}

/* Pairs of a variable and the word that the edge gives it. */
static word_list find_moves(scalarizer *s, uint32_t to, const bool *live)
{
    word_list moves = {0};
    uint32_t edge = IR_NO_BLOCK;
    IR_FOR_EACH_INST (s->fn, to, ref) {
        const ir_inst *phi = &s->insts[ref];
        if (phi->op != IR_OP_PHI && phi->op != IR_OP_COPY)
            break;
        if (phi->op != IR_OP_PHI || !live[ref])
            continue;
        edge = edge == IR_NO_BLOCK ? ir_edge_index(s->fn, s->block, to) : edge;
        ir_ref operand = ir_phi_operands(s->fn, phi)[edge];
        /* A header's variable must be mentioned before its loop, for its range to hold the loop. */
        if (s->insts[operand].op == IR_OP_UNDEF && (to < s->block || !ir_is_loop_header(s->fn, to)))
            continue;
        for (uint32_t i = 0; i < word_count_of(phi); i++) {
            vm_ref variable = variable_of(s, ref, i);
            vm_ref word = word_of(s, operand, i);
            if (word == variable)
                continue;
            LIST_ADD(s->l->space, moves) = variable;
            LIST_ADD(s->l->space, moves) = word;
        }
    }
    return moves;
}

/* What a loop leaves is kept for each lane, even if every round computes the same. */
static vm_ref as_uniform(scalarizer *s, vm_ref word)
{
    vm_ref running = vm_add_value(s->l, VM_INPUT, true, VM_INPUT_RUNNING);
    return summarize(s, VM_OP_READ_LANE, 0, word, summarize(s, VM_OP_FIRST_LANE, 0, running, 0));
}

static void write_variables(scalarizer *s, uint32_t to, const word_list *moves)
{
    /* The moves happen at once, so a variable that one reads is saved first. */
    for (uint32_t i = 1; i < moves->count; i += 2) {
        vm_ref word = moves->items[i];
        if (vm_value_at(s->l, word)->varies && !vm_value_at(s->l, moves->items[i - 1])->varies)
            moves->items[i] = as_uniform(s, word);
        else if (is_variable_of(s, word, to))
            moves->items[i] = compute(s, VM_OP_MOVE, word, 0, 0);
    }
    /* All lanes that a header's variables matter to come by one edge. They come at once too, unless
     * that edge leaves another loop. */
    uint32_t loop = ir_block_at(s->fn, s->block)->loop;
    bool leaves_loop = loop != IR_NO_BLOCK && !ir_loop_holds(s->fn, loop, to);
    bool spares_others = may_be_parted(s) && (leaves_loop || !ir_is_loop_header(s->fn, to));
    for (uint32_t i = 0; i < moves->count; i += 2) {
        vm_ref variable = moves->items[i];
        vm_inst move = {VM_OP_MOVE, 0, 1, 2, 0, {variable, moves->items[i + 1]}};
        if (spares_others && vm_value_at(s->l, variable)->varies) {
            vm_ref running = vm_add_value(s->l, VM_INPUT, true, VM_INPUT_RUNNING);
            move = (vm_inst){VM_OP_KEEP, 0, 1, 4, 0, {variable, running, move.refs[1], variable}};
        }
        LIST_ADD(s->l->space, s->l->insts) = move;
    }
}

/* Lanes meet only by a jump, so one to the next block stays if others may wait there. */
static void take_last_edge(scalarizer *s, uint32_t to, const word_list *moves)
{
    write_variables(s, to, moves);
    if (to <= s->block)
        add_jump(s, VM_OP_LOOP, to);
    else if (to != s->block + 1 ||
             (may_be_parted(s) && ir_block_at(s->fn, to)->predecessor_count > 1))
        add_jump(s, VM_OP_JUMP, to);
}

static void add_branch(scalarizer *s, uint32_t side, uint32_t label)
{
    vm_ref condition = word_of(s, ir_block_at(s->fn, s->block)->condition, 0);
    /* A wave's condition is a scalar, even where the analysis can't tell. */
    if (!s->fn->is_per_lane && vm_value_at(s->l, condition)->varies) {
        vm_inst any = {VM_OP_ANY, 0, 1, 2, 0, {0, condition}};
        end_inst(s, &any, false, &condition);
    }
    LIST_ADD(s->l->space, s->l->insts) =
        (vm_inst){VM_OP_BRANCH, side ? VM_BRANCH_IF_FALSE : 0, 0, 1, label, {condition}};
}

void scalarize_exit(scalarizer *s, const bool *live)
{
    const ir_block *block = ir_block_at(s->fn, s->block);
    const uint32_t *next = block->next;
    if (!ir_successor_count(block)) {
        add_jump(s, VM_OP_END, 0);
        return;
    }
    uint32_t last = block->condition && next[1] < next[0];
    word_list last_moves = find_moves(s, next[last], live);
    if (block->condition) {
        word_list moves = find_moves(s, next[!last], live);
        uint32_t label = moves.count ? s->l->label_count++ : next[!last];
        add_branch(s, moves.count ? last : !last, label);
        if (moves.count) {
            write_variables(s, next[!last], &moves);
            add_jump(s, VM_OP_JUMP, next[!last]);
            add_jump(s, VM_OP_LABEL, label);
        }
    }
    take_last_edge(s, next[last], &last_moves);
}
