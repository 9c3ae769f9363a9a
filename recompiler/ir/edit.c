#include "recompiler/ir/edit.h"

#include "recompiler/support/bits.h"

ir_ref ir_add_u32(workspace *space, ir_function *fn, uint32_t value)
{
    ir_inst constant = {
        .op = IR_OP_CONST, .type = IR_B32, .low_zeros = trailing_zeros(value) & 63, .arg = {value}};
    return value ? ir_add_leaf(space, fn, constant) : IR_ZERO;
}

ir_ref ir_add_undef(workspace *space, ir_function *fn, ir_type type)
{
    return ir_add_leaf(space, fn, (ir_inst){.op = IR_OP_UNDEF, .type = (uint8_t)type});
}

ir_ref ir_add_probe(workspace *space, ir_function *fn, ir_inst probe)
{
    if (!ir_has(&probe, IR_HAS_NO_BLOCK))
        return ir_insert(space, fn, 0, IR_NONE, probe);
    for (ir_ref ref = IR_FIRST_FREE_REF; ref < fn->insts.count; ref++)
        if (ir_at(fn, ref)->op == probe.op && ir_at(fn, ref)->imm == probe.imm)
            return ref;
    return ir_add_leaf(space, fn, probe);
}

ir_ref ir_insert_binary(workspace *space, ir_function *fn, uint32_t block, ir_ref anchor, ir_op op,
                        ir_ref x, ir_ref y)
{
    ir_inst inst = {.op = (uint8_t)op,
                    .arg = {x, y},
                    .max = UINT32_MAX,
                    .origin = anchor ? ir_at(fn, anchor)->origin : ir_block_at(fn, block)->origin};
    inst.type = ir_has(&inst, IR_COMPARES) ? IR_BOOL : ir_at(fn, x)->type;
    return ir_insert(space, fn, block, anchor, inst);
}

ir_ref ir_insert_before(workspace *space, ir_function *fn, ir_ref later, ir_inst inst)
{
    uint32_t block = ir_at(fn, later)->block;
    ir_ref anchor = IR_NONE;
    for (ir_ref ref = ir_block_at(fn, block)->first; ref != later; ref = ir_at(fn, ref)->next)
        anchor = ref;
    return ir_insert(space, fn, block, anchor, inst);
}

ir_ref ir_append_to(workspace *space, ir_function *fn, uint32_t block, ir_inst inst)
{
    inst.origin = ir_block_at(fn, block)->origin;
    return ir_insert(space, fn, block, ir_block_at(fn, block)->last, inst);
}

void ir_append_set(workspace *space, ir_function *fn, uint32_t block, uint32_t variable,
                   ir_ref value)
{
    ir_append_to(space, fn, block, (ir_inst){.op = IR_OP_SET, .imm = variable, .arg = {value}});
}

void ir_branch_on_variable(workspace *space, ir_function *fn, uint32_t block, uint32_t variable,
                           uint32_t target)
{
    ir_inst test = {.op = IR_OP_IEQ, .type = IR_BOOL};
    test.arg[0] =
        ir_append_to(space, fn, block, (ir_inst){.op = IR_OP_GET, .type = IR_B32, .imm = variable});
    test.arg[1] = ir_add_u32(space, fn, target);
    ir_block_at(fn, block)->condition = ir_append_to(space, fn, block, test);
    ir_block_at(fn, block)->next[0] = target;
}

static void move_reference(uint32_t *block, const uint32_t *place)
{
    *block = *block == IR_NO_BLOCK ? IR_NO_BLOCK : place[*block];
}

static bool keeps_code_in_order(const ir_function *fn, const uint32_t *place)
{
    for (uint32_t b = 0, latest = 0; b < fn->blocks.count; b++) {
        if (!ir_block_at(fn, b)->first)
            continue;
        if (place[b] < latest)
            return false;
        latest = place[b];
    }
    return true;
}

void ir_move_blocks(workspace *space, ir_function *fn, const uint32_t *place)
{
    fn->has_accesses_in_order = fn->has_accesses_in_order && keeps_code_in_order(fn, place);
    ir_block *moved = NEW_LASTING(space, ir_block, fn->blocks.count);
    for (uint32_t b = 0; b < fn->blocks.count; b++) {
        ir_block *block = &moved[place[b]];
        *block = *ir_block_at(fn, b);
        move_reference(&block->next[0], place);
        move_reference(&block->next[1], place);
        move_reference(&block->selection_merge, place);
        move_reference(&block->loop_merge, place);
        move_reference(&block->loop_continue, place);
        for (uint32_t i = 0; i < block->predecessor_count; i++)
            move_reference(&ir_predecessors(fn, block)[i], place);
        for (ir_ref ref = place[b] == b ? IR_NONE : block->first; ref; ref = ir_at(fn, ref)->next)
            ir_at(fn, ref)->block = place[b];
    }
    for (uint32_t i = 0; i < fn->order.count; i++)
        move_reference(&fn->order.items[i], place);
    arena_recycle(&space->lasting, fn->blocks.items);
    fn->blocks.items = moved;
    fn->blocks.capacity = fn->blocks.count;
}

/* Copies a list of the pool with one more word, and returns where the copy starts. */
static uint32_t extend_in_pool(workspace *space, ir_function *fn, uint32_t start, uint32_t count,
                               uint32_t word)
{
    uint32_t copy = ir_reserve_pool(space, fn, count + 1);
    memcpy(fn->pool.items + copy, fn->pool.items + start, count * sizeof(word));
    fn->pool.items[copy + count] = word;
    return copy;
}

void ir_add_false_edge(workspace *space, ir_function *fn, uint32_t from, uint32_t to)
{
    ir_block *join = ir_block_at(fn, to);
    IR_FOR_EACH_INST (fn, to, ref) {
        if (ir_at(fn, ref)->op != IR_OP_PHI)
            continue;
        ir_ref undefined = ir_add_undef(space, fn, (ir_type)ir_at(fn, ref)->type);
        ir_inst *phi = ir_at(fn, ref);
        phi->imm = extend_in_pool(space, fn, phi->imm, join->predecessor_count, undefined);
    }
    join->predecessors =
        extend_in_pool(space, fn, join->predecessors, join->predecessor_count, from);
    join->predecessor_count++;
    ir_block_at(fn, from)->next[1] = to;
}

ir_block *ir_add_block_from(workspace *space, ir_function *fn, uint32_t from)
{
    ir_block *added = ir_block_at(fn, ir_add_block(space, fn));
    added->predecessors = extend_in_pool(space, fn, 0, 0, from);
    added->predecessor_count = 1;
    added->origin = ir_block_at(fn, from)->origin;
    return added;
}

static void move_last_block_after(workspace *space, ir_function *fn, uint32_t block)
{
    uint32_t *place = NEW_SCRATCH(space, uint32_t, fn->blocks.count);
    for (uint32_t b = 0; b < fn->blocks.count; b++)
        place[b] = b + 1 == fn->blocks.count ? block + 1 : b + (b > block);
    ir_move_blocks(space, fn, place);
}

void ir_split_off_exit(workspace *space, ir_function *fn, uint32_t block)
{
    uint32_t index = fn->blocks.count;
    ir_block *tail = ir_add_block_from(space, fn, block), *head = ir_block_at(fn, block);
    tail->condition = head->condition;
    IR_FOR_EACH_EDGE (head, i) {
        uint32_t to = tail->next[i] = head->next[i];
        ir_predecessors(fn, ir_block_at(fn, to))[ir_edge_index(fn, block, to)] = index;
    }
    head->condition = IR_NONE;
    head->next[0] = index;
    head->next[1] = IR_NO_BLOCK;
    move_last_block_after(space, fn, block);
}

void ir_add_return(workspace *space, ir_function *fn, uint32_t block)
{
    ir_add_block_from(space, fn, block);
    ir_block_at(fn, block)->next[1] = fn->blocks.count - 1;
    move_last_block_after(space, fn, block);
}

void ir_rewrite_uses(ir_function *fn, uint32_t block, ir_rewrite_fn rewrite, void *user)
{
    ir_block *home = ir_block_at(fn, block);
    IR_FOR_EACH_INST (fn, block, ref) {
        bool is_phi = ir_at(fn, ref)->op == IR_OP_PHI;
        uint32_t count = 0;
        ir_operands(fn, ir_at(fn, ref), &count);
        for (uint32_t i = 0; i < count; i++) {
            ir_ref value = rewrite(user, ir_operands(fn, ir_at(fn, ref), &count)[i],
                                   is_phi ? ir_predecessors(fn, home)[i] : block);
            ir_ref *operand = &ir_operands(fn, ir_at(fn, ref), &count)[i];
            if (*operand != value)
                ir_at(fn, ref)->is_settled = false;
            *operand = value;
        }
    }
    home->condition = rewrite(user, home->condition, block);
}
