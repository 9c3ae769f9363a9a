/* Instructions that run a wave's lanes in turns: gfx7's fork and join, and subvector loops. */
#include "recompiler/lift/integers.h"
#include "recompiler/lift/wave_state.h"

/* The branch stack is in the first SGPRs. An entry is an EXEC and an address. */
enum { DEPTH_BITS = 3, STACK_ENTRIES = 1 << DEPTH_BITS, ENTRY_WORDS = 4 };

static word_pair select_pair(ir_builder *b, ir_ref condition, word_pair x, word_pair y)
{
    ir_ref low = ir_select(b, condition, x.low, y.low);
    return (word_pair){low, ir_select(b, condition, x.high, y.high)};
}

static word_pair address_of(lifter *l, uint32_t offset)
{
    ir_builder *b = l->b;
    ir_ref low = ir_read_input(b, IR_INPUT_CODE_ADDRESS, UINT32_MAX);
    word_pair start = {low, ir_read_input(b, IR_INPUT_CODE_ADDRESS + 1, UINT32_MAX)};
    lift_def carry;
    return int_add_pairs(l, start, (word_pair){ir_u32(b, offset), IR_ZERO}, &carry);
}

static uint32_t next_offset(const gcn_inst *inst)
{
    return inst->offset + inst->size;
}

static word_pair lanes_where(ir_builder *b, word_pair exec, word_pair mask, uint32_t flip)
{
    ir_ref low = ir_and(b, exec.low, ir_binary_u32(b, IR_OP_XOR, mask.low, flip));
    return (word_pair){low, ir_and(b, exec.high, ir_binary_u32(b, IR_OP_XOR, mask.high, flip))};
}

static ir_ref count_lanes(ir_builder *b, word_pair mask)
{
    ir_ref low = ir_unary(b, IR_OP_BIT_COUNT, mask.low);
    return ir_add(b, low, ir_unary(b, IR_OP_BIT_COUNT, mask.high));
}

static void push_if(lifter *l, ir_ref pushes, word_pair lanes, word_pair address)
{
    ir_builder *b = l->b;
    const ir_ref words[ENTRY_WORDS] = {lanes.low, lanes.high, address.low, address.high};
    ir_ref depth = lift_mode_field(l, MODE_STACK_DEPTH, DEPTH_BITS);
    for (uint32_t i = 0; i < STACK_ENTRIES * ENTRY_WORDS; i++) {
        ir_ref is_top = ir_and(b, pushes, ir_binary_u32(b, IR_OP_IEQ, depth, i / ENTRY_WORDS));
        ir_ref old = lift_read(l, (gcn_operand)i);
        lift_write(l, (gcn_operand)i, ir_select(b, is_top, words[i % ENTRY_WORDS], old));
    }
    depth = ir_add(b, depth, int_constant_if(b, pushes, 1, IR_ZERO));
    lift_set_mode_field(l, MODE_STACK_DEPTH, DEPTH_BITS, depth);
}

/* The side with fewer lanes goes first, and the other waits on the stack. Gives whether it jumps.
 */
static ir_ref fork_lanes(lifter *l, word_pair target)
{
    ir_builder *b = l->b;
    word_pair exec = int_read_pair(l, GCN_EXEC_LO, GCN_TYPE_B64);
    word_pair mask = int_read_pair(l, l->inst->src[0], GCN_TYPE_B64);
    word_pair jumping = lanes_where(b, exec, mask, 0);
    word_pair staying = lanes_where(b, exec, mask, UINT32_MAX);
    ir_ref jump_count = count_lanes(b, jumping);
    ir_ref stay_count = count_lanes(b, staying);
    ir_ref splits = int_is_nonzero(b, ir_binary(b, IR_OP_UMIN, jump_count, stay_count));
    ir_ref has_fewer = ir_not(b, ir_binary(b, IR_OP_ULT, stay_count, jump_count));
    ir_ref jumps = ir_select(b, splits, has_fewer, int_is_zero(b, stay_count));

    word_pair later = select_pair(b, jumps, address_of(l, next_offset(l->inst)), target);
    push_if(l, splits, select_pair(b, jumps, staying, jumping), later);
    int_write_pair(l, GCN_EXEC_LO, select_pair(b, jumps, jumping, staying));
    return jumps;
}

static ir_ref top_word(lifter *l, ir_ref depth, uint32_t word)
{
    ir_ref value = lift_read(l, (gcn_operand)word);
    for (uint32_t entry = 1; entry < STACK_ENTRIES; entry++) {
        ir_ref is_top = ir_binary_u32(l->b, IR_OP_IEQ, depth, entry);
        value =
            ir_select(l->b, is_top, lift_read(l, (gcn_operand)(ENTRY_WORDS * entry + word)), value);
    }
    return value;
}

static ir_ref join_lanes(lifter *l, ir_ref next)
{
    ir_builder *b = l->b;
    ir_ref depth = lift_mode_field(l, MODE_STACK_DEPTH, DEPTH_BITS);
    ir_ref is_done = ir_binary(b, IR_OP_IEQ, depth, lift_read(l, l->inst->src[0]));
    ir_ref top = int_mask(b, ir_binary_u32(b, IR_OP_ISUB, depth, 1), STACK_ENTRIES - 1);
    word_pair waiting = {top_word(l, top, 0), IR_NONE};
    waiting.high = top_word(l, top, 1);
    word_pair exec = int_read_pair(l, GCN_EXEC_LO, GCN_TYPE_B64);
    int_write_pair(l, GCN_EXEC_LO, select_pair(b, is_done, exec, waiting));
    lift_set_mode_field(l, MODE_STACK_DEPTH, DEPTH_BITS, ir_select(b, is_done, depth, top));
    return ir_select(b, is_done, next, top_word(l, top, 2));
}

static void may_lead_to(lifter *l, uint32_t jump, uint32_t offset)
{
    lift_ask(l, LIFT_ASKS_JUMP_TARGET, jump, address_of(l, offset).low);
}

/* What the stack holds is hidden in a cycle of phis, but only a fork can have put it there. */
static void may_lead_to_any_fork(lifter *l, uint32_t jump)
{
    for (uint32_t i = 0; i < l->code->insts.count; i++) {
        const gcn_inst *inst = &l->code->insts.items[i].decoded;
        if (inst->op == GCN_OP_S_CBRANCH_I_FORK) {
            may_lead_to(l, jump, (uint32_t)gcn_branch_target(inst));
            may_lead_to(l, jump, next_offset(inst));
        }
    }
    for (uint32_t i = 0; i < l->known->jumps.count; i++) {
        const lift_jump *other = &l->known->jumps.items[i];
        const gcn_inst *inst = &l->code->insts.items[code_index_of(l->code, other->offset)].decoded;
        for (uint32_t n = 0; inst->op == GCN_OP_S_CBRANCH_G_FORK && n < other->targets.count; n++)
            may_lead_to(l, jump, other->targets.items[n]);
    }
}

ir_ref lift_split_jump(lifter *l, uint32_t jump)
{
    ir_ref next = address_of(l, next_offset(l->inst)).low;
    lift_ask(l, LIFT_ASKS_JUMP_TARGET, jump, next);
    if (l->inst->op == GCN_OP_S_CBRANCH_JOIN) {
        may_lead_to_any_fork(l, jump);
        return join_lanes(l, next);
    }
    word_pair target = int_read_pair(l, l->inst->src[1], GCN_TYPE_B64);
    lift_ask(l, LIFT_ASKS_JUMP_TARGET, jump, target.low);
    return ir_select(l->b, fork_lanes(l, target), target.low, next);
}

/* The low half of the wave goes first, unless it is empty. The SGPR keeps the other half's EXEC. */
static ir_ref begin_subvector_loop(lifter *l)
{
    ir_builder *b = l->b;
    word_pair exec = int_read_pair(l, GCN_EXEC_LO, GCN_TYPE_B64);
    ir_ref skips = int_is_zero(b, ir_or(b, exec.low, exec.high));
    ir_ref high_only = int_is_zero(b, exec.low);
    ir_ref saved = ir_select(b, high_only, IR_ZERO, exec.high);
    lift_write(l, l->inst->dst, ir_select(b, skips, lift_read(l, l->inst->dst), saved));
    int_write_pair(l, GCN_EXEC_LO,
                   (word_pair){exec.low, ir_select(b, high_only, exec.high, IR_ZERO)});
    return skips;
}

static ir_ref end_subvector_loop(lifter *l)
{
    ir_builder *b = l->b;
    word_pair exec = int_read_pair(l, GCN_EXEC_LO, GCN_TYPE_B64);
    ir_ref saved = lift_read(l, l->inst->src[0]);
    ir_ref was_low_half = int_is_zero(b, exec.high);
    ir_ref repeats = ir_and(b, was_low_half, int_is_nonzero(b, saved));
    word_pair whole = {ir_select(b, was_low_half, exec.low, saved), exec.high};
    lift_write(l, l->inst->dst, ir_select(b, repeats, exec.low, saved));
    int_write_pair(l, GCN_EXEC_LO, select_pair(b, repeats, (word_pair){IR_ZERO, saved}, whole));
    return repeats;
}

ir_ref lift_split_branch(lifter *l)
{
    if (l->inst->op == GCN_OP_S_CBRANCH_I_FORK)
        return fork_lanes(l, address_of(l, (uint32_t)gcn_branch_target(l->inst)));
    if (l->shader->wave_size != 64)
        lift_refuse(l, "a subvector loop needs a wave of 64 lanes");
    return l->inst->op == GCN_OP_S_SUBVECTOR_LOOP_BEGIN ? begin_subvector_loop(l)
                                                        : end_subvector_loop(l);
}
