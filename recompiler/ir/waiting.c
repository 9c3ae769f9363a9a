/* Walks back from each loop's exits, through values and branches and within that loop, to an access
 * that can see another wave's write. An atomic that only counts, in a loop with a bound of its own,
 * is never reached. */
#include "recompiler/ir/waiting.h"

#include "recompiler/ir/notable.h"

/* Each loop is walked apart. In a nest deeper than this, we stop and assume the worst. */
enum { STEPS_PER_ITEM = 16 };

typedef struct walk {
    workspace *space;
    const ir_function *fn;
    uint32_t header;
    ir_ref lds_read;
    uint32_t *seen;    /* by value: the header of the latest walk that reached it */
    uint32_t *climbed; /* by block, likewise */
    word_list pending;
    int64_t steps_left;
    ir_memory_loops found;
} walk;

static bool is_inside(const walk *w, ir_ref ref)
{
    return ir_loop_holds(w->fn, w->header, ir_at(w->fn, ref)->block);
}

static bool is_shared_access(const ir_inst *inst)
{
    return inst->op == IR_OP_ATOMIC || (inst->op == IR_OP_LOAD && inst->flags & IR_ACCESS_COHERENT);
}

/* LDS has no glc, so a poll there is a read of one place, again and again. */
static bool rereads_lds(const ir_function *fn, const ir_inst *inst, uint32_t header)
{
    if (inst->op != IR_OP_LOAD)
        return false;
    const ir_inst *address = ir_at(fn, inst->arg[1]);
    return address->op == IR_OP_LDS_ADDRESS &&
           (address->imm & (IR_LDS_WORK | IR_LDS_ORDERED)) != IR_LDS_WORK &&
           !ir_loop_holds(fn, header, ir_at(fn, address->arg[0])->block);
}

static bool has_loop(const ir_function *fn)
{
    for (uint32_t b = 0; b < fn->blocks.count; b++)
        if (ir_is_loop_header(fn, b))
            return true;
    return false;
}

/* By its origin, since the array's order changes when a function is stored. */
static ir_ref first_candidate(workspace *space, const ir_function *fn)
{
    ir_ref first = IR_NONE;
    const word_list listed = has_loop(fn) ? ir_list_notable(space, fn) : (word_list){0};
    IR_FOR_EACH_IN (listed, ref) {
        const ir_inst *inst = ir_at(fn, ref);
        if (inst->op < IR_OP_LOAD || (first && ir_at(fn, first)->origin <= inst->origin))
            continue;
        uint32_t header = ir_block_at(fn, inst->block)->loop;
        if (header != IR_NO_BLOCK && (is_shared_access(inst) || rereads_lds(fn, inst, header)))
            first = ref;
    }
    return first;
}

static void reach(walk *w, ir_ref ref)
{
    if (w->seen[ref] == w->header || !is_inside(w, ref))
        return;
    w->seen[ref] = w->header;
    LIST_ADD(w->space, w->pending) = ref;
}

/* The branches that decide whether the block runs. A join undoes the one above it. */
static void reach_deciders(walk *w, uint32_t index)
{
    while (index > w->header && w->climbed[index] != w->header) {
        const ir_block *block = ir_block_at(w->fn, index);
        w->climbed[index] = w->header;
        index = block->dominator;
        if (block->predecessor_count == 1)
            reach(w, ir_block_at(w->fn, index)->condition);
    }
}

static void reach_branch(walk *w, uint32_t block)
{
    reach(w, ir_block_at(w->fn, block)->condition);
    reach_deciders(w, block);
}

/* It fails only when another wave has succeeded, since it expects what it last saw. */
static bool is_retry(const walk *w, const ir_inst *inst)
{
    ir_atomic kind = (ir_atomic)(inst->flags >> IR_ATOMIC_SHIFT);
    return inst->op == IR_OP_ATOMIC && kind == IR_ATOMIC_COMPARE_SWAP && is_inside(w, inst->arg[3]);
}

static void report(walk *w, ir_ref access)
{
    w->found.any = w->found.any ? w->found.any : access;
    if (!is_retry(w, ir_at(w->fn, access)))
        w->found.waiting = access;
}

static void visit(walk *w, ir_ref ref)
{
    ir_inst *inst = ir_at(w->fn, ref);
    w->steps_left--;
    if (is_shared_access(inst))
        report(w, ref);
    else if (rereads_lds(w->fn, inst, w->header))
        w->lds_read = ref;
    uint32_t count = 0;
    const ir_ref *operands = ir_operands(w->fn, inst, &count);
    for (uint32_t i = 0; i < count; i++) {
        reach(w, operands[i]);
        if (inst->op == IR_OP_PHI && !ir_is_loop_header(w->fn, inst->block))
            reach_branch(w, ir_predecessors(w->fn, ir_block_at(w->fn, inst->block))[i]);
    }
}

/* A loop that meets other waves, or computes on its own state, reads LDS for a bound or a result.
 */
static bool rules_out_lds_poll(const walk *w, const ir_inst *inst)
{
    if (inst->op == IR_OP_BARRIER)
        return !(inst->imm & (IR_ORDER_SUBGROUP_ONLY | IR_ORDER_WITHOUT_WAITING));
    if (!ir_has(inst, IR_ARITHMETIC) || inst->op == IR_OP_SELECT || inst->type == IR_BOOL)
        return false;
    for (uint32_t i = 0; i < ir_operand_count(inst); i++)
        if (ir_at(w->fn, inst->arg[i])->op == IR_OP_PHI && is_inside(w, inst->arg[i]))
            return true;
    return false;
}

static bool may_poll_lds(walk *w)
{
    for (uint32_t b = w->header; ir_loop_holds(w->fn, w->header, b); b++) {
        IR_FOR_EACH_INST (w->fn, b, ref) {
            w->steps_left--;
            if (rules_out_lds_poll(w, ir_at(w->fn, ref)))
                return false;
        }
    }
    return true;
}

static void walk_loop(walk *w)
{
    const ir_function *fn = w->fn;
    w->lds_read = IR_NONE;
    for (uint32_t b = w->header; ir_loop_holds(fn, w->header, b); b++) {
        const ir_block *block = ir_block_at(fn, b);
        w->steps_left--;
        IR_FOR_EACH_EDGE (block, i)
            if (!ir_loop_holds(fn, w->header, block->next[i]))
                reach_branch(w, b);
    }
    while (w->pending.count && !w->found.waiting)
        visit(w, w->pending.items[--w->pending.count]);
    if (w->lds_read && !w->found.waiting && may_poll_lds(w))
        report(w, w->lds_read);
}

ir_memory_loops ir_find_memory_loops(workspace *space, const ir_function *fn)
{
    ir_ref candidate = first_candidate(space, fn);
    if (!candidate)
        return (ir_memory_loops){IR_NONE, IR_NONE};
    walk w = {.space = space,
              .fn = fn,
              .seen = NEW_ZEROED(space, uint32_t, fn->insts.count),
              .climbed = NEW_ZEROED(space, uint32_t, fn->blocks.count),
              .steps_left = STEPS_PER_ITEM * ((int64_t)fn->insts.count + fn->blocks.count)};
    for (w.header = 1; w.header < fn->blocks.count && !w.found.waiting; w.header++) {
        if (!ir_is_loop_header(fn, w.header))
            continue;
        if (w.steps_left < 0)
            return (ir_memory_loops){candidate, candidate};
        walk_loop(&w);
    }
    return w.found;
}
