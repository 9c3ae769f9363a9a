/* Finds the operations across lanes that a function has. */
#include "recompiler/ir/liveness.h"
#include "recompiler/ir/notable.h"
#include "recompiler/ir/passes/passes.h"
#include "recompiler/support/bits.h"

enum { MAX_SEARCH_STEPS = 256 };

static ir_ref last_crossing(const ir_function *fn)
{
    const ir_ref *last = fn->last_of;
    return max_u32(
        max_u32(max_u32(last[IR_OP_BALLOT], last[IR_OP_ANY]), last[IR_OP_CROSSING]),
        max_u32(max_u32(last[IR_OP_READ_FIRST], last[IR_OP_READ_LANE]), last[IR_OP_SHUFFLE]));
}

bool ir_may_cross_lanes(const ir_function *fn)
{
    return last_crossing(fn) != IR_NONE;
}

uint32_t ir_find_crossing(workspace *space, const ir_function *fn)
{
    const bool *live = NULL;
    const word_list notable = ir_may_cross_lanes(fn) ? ir_list_notable(space, fn) : (word_list){0};
    IR_FOR_EACH_IN (notable, ref) {
        if (!ir_has(ir_at(fn, ref), IR_CROSSES_LANES))
            continue;
        live = live ? live : ir_find_live(space, fn);
        if (live[ref])
            return ir_at(fn, ref)->origin;
    }
    return GCNSPV_NO_OFFSET;
}

/* Whether a short search back from the value meets a lane's own input. */
static bool is_made_per_lane(const ir_function *fn, ir_ref value)
{
    ir_ref stack[MAX_SEARCH_STEPS] = {value};
    for (uint32_t count = 1, pushed = 1; count;) {
        ir_inst *inst = ir_at(fn, stack[--count]);
        if (ir_has(inst, IR_PER_INVOCATION) ||
            (inst->op == IR_OP_INPUT && inst->imm >= IR_INPUT_LOCAL_ID &&
             inst->imm <= IR_INPUT_LANE))
            return true;
        uint32_t left = 0;
        const ir_ref *operands = ir_operands(fn, inst, &left);
        if (inst->op == IR_OP_PHI && ir_is_loop_header(fn, inst->block))
            left = 1;
        for (; left && !ir_has(inst, IR_CROSSES_LANES) && pushed < MAX_SEARCH_STEPS;
             left--, pushed++)
            stack[count++] = *operands++;
    }
    return false;
}

/* A stale mask, which the proof may show to be unneeded, passes only through phis and logic, and is
 * never counted or searched. No compiler leaves a stale shuffle. */
static ir_ref surely_shared(const ir_function *fn, const ir_inst *inst)
{
    if (inst->op == IR_OP_SHUFFLE)
        return inst->arg[0];
    const ir_inst *counted = ir_at(fn, inst->arg[0]);
    return counted->op == IR_OP_BALLOT ? counted->arg[0] : IR_NONE;
}

static ir_ref first_crossing(workspace *space, const ir_function *fn)
{
    const word_list notable = ir_list_notable(space, fn);
    IR_FOR_EACH_IN (notable, ref)
        if (ir_has(ir_at(fn, ref), IR_CROSSES_LANES))
            return ref;
    return fn->insts.count;
}

/* The lifter leaves branches on constants. */
static const bool *find_reachable(workspace *space, const ir_function *fn)
{
    bool *is_reached = NEW_ZEROED(space, bool, fn->blocks.count);
    is_reached[0] = true;
    for (uint32_t b = 0; b < fn->blocks.count; b++) {
        const ir_block *block = ir_block_at(fn, b);
        for (uint32_t i = 0; is_reached[b] && i < ir_successor_count(block); i++)
            is_reached[block->next[i]] |= block->condition != (i ? IR_TRUE : IR_FALSE);
    }
    return is_reached;
}

uint32_t ir_find_sure_crossing(workspace *space, const ir_function *fn, bool may_be_uniform,
                               const bool *is_excused)
{
    const ir_ref *has = fn->last_of;
    if (!has[IR_OP_SHUFFLE] &&
        !(has[IR_OP_BALLOT] && (has[IR_OP_BIT_COUNT] || has[IR_OP_FIND_LSB])))
        return GCNSPV_NO_OFFSET;
    const bool *live = NULL;
    const bool *is_reached = find_reachable(space, fn);
    ir_ref last = max_u32(fn->last_of[IR_OP_SHUFFLE],
                          max_u32(fn->last_of[IR_OP_BIT_COUNT], fn->last_of[IR_OP_FIND_LSB]));
    for (ir_ref ref = first_crossing(space, fn); ref <= last; ref++) {
        const ir_inst *inst = ir_at(fn, ref);
        if (inst->op != IR_OP_SHUFFLE && inst->op != IR_OP_BIT_COUNT && inst->op != IR_OP_FIND_LSB)
            continue;
        ir_ref shared = surely_shared(fn, inst);
        if (!shared || !is_reached[inst->block] ||
            (is_excused && is_excused[inst->op == IR_OP_SHUFFLE ? ref : shared]) ||
            (may_be_uniform && !is_made_per_lane(fn, shared)))
            continue;
        live = live ? live : ir_find_live(space, fn);
        if (live[ref])
            return inst->origin;
    }
    return GCNSPV_NO_OFFSET;
}
