#include "recompiler/ir/ir.h"

#include <string.h>

const ir_op_info ir_ops[IR_OP_COUNT] = {
#define OP(name, operands, properties) [IR_OP_##name] = {properties, operands},
#include "recompiler/ir/alu_ops.def"
#include "recompiler/ir/core_ops.def"
#undef OP
};

const ir_inst ir_fixed_values[IR_FIRST_FREE_REF] = {
    [IR_FALSE] = {.op = IR_OP_CONST, .type = IR_BOOL},
    [IR_TRUE] = {.op = IR_OP_CONST, .type = IR_BOOL, .arg = {1}},
    [IR_ZERO] = {.op = IR_OP_CONST, .type = IR_B32, .low_zeros = 32},
};

ir_function *ir_function_create(workspace *space, uint32_t wave_size, uint32_t inst_count,
                                uint32_t block_count)
{
    ir_function *fn = NEW_LASTING(space, ir_function, 1);
    *fn = (ir_function){.wave_size = wave_size};
    fn->insts.capacity = inst_count + IR_FIRST_FREE_REF;
    fn->insts.items = NEW_LASTING(space, ir_inst, fn->insts.capacity);
    fn->insts.count = IR_FIRST_FREE_REF;
    memcpy(fn->insts.items, ir_fixed_values, sizeof(ir_fixed_values));
    fn->blocks.capacity = block_count;
    fn->blocks.items = NEW_LASTING(space, ir_block, block_count);
    fn->pool.capacity = block_count * 8;
    fn->pool.items = NEW_LASTING(space, uint32_t, fn->pool.capacity);
    return fn;
}

ir_function *ir_function_create_like(workspace *space, const ir_function *model,
                                     uint32_t inst_count)
{
    ir_function *fn = ir_function_create(space, model->wave_size, inst_count, model->blocks.count);
    fn->variable_count = model->variable_count;
    fn->form_is_decided = model->form_is_decided;
    fn->is_per_lane = model->is_per_lane;
    fn->hides_absent_lanes = model->hides_absent_lanes;
    fn->buffers_may_be_private = model->buffers_may_be_private;
    return fn;
}

ir_function *ir_function_copy_frame(workspace *space, const ir_function *fn)
{
    ir_function *copy = NEW_LASTING(space, ir_function, 1);
    *copy = *fn;
    copy->order = copy->notable = (word_list){0};
    copy->insts.capacity = fn->insts.count + fn->blocks.count + IR_TYPE_COUNT;
    copy->insts.items = NEW_LASTING(space, ir_inst, copy->insts.capacity);
    copy->blocks.items = NEW_LASTING(space, ir_block, fn->blocks.capacity);
    copy->pool.items = NEW_LASTING(space, uint32_t, fn->pool.capacity);
    memcpy(copy->blocks.items, fn->blocks.items, fn->blocks.count * sizeof(ir_block));
    memcpy(copy->pool.items, fn->pool.items, fn->pool.count * sizeof(uint32_t));
    return copy;
}

ir_function *ir_function_copy(workspace *space, const ir_function *fn)
{
    ir_function *copy = ir_function_copy_frame(space, fn);
    memcpy(copy->insts.items, fn->insts.items, fn->insts.count * sizeof(ir_inst));
    return copy;
}

void ir_function_recycle(workspace *space, const ir_function *fn)
{
    arena_recycle(&space->lasting, fn->insts.items);
    arena_recycle(&space->lasting, fn->blocks.items);
    arena_recycle(&space->lasting, fn->pool.items);
}

uint32_t ir_add_block(workspace *space, ir_function *fn)
{
    LIST_ADD_LASTING(space, fn->blocks) = (ir_block){
        .next = {IR_NO_BLOCK, IR_NO_BLOCK},
        .origin = GCNSPV_NO_OFFSET,
        .loop = IR_NO_BLOCK,
        .outer_loop = IR_NO_BLOCK,
        .loop_end = IR_NO_BLOCK,
        .selection_merge = IR_NO_BLOCK,
        .loop_merge = IR_NO_BLOCK,
        .loop_continue = IR_NO_BLOCK,
    };
    return fn->blocks.count - 1;
}

uint32_t ir_reserve_pool(workspace *space, ir_function *fn, uint32_t count)
{
    word_list *pool = &fn->pool;
    while (pool->capacity - pool->count < count)
        pool->items =
            workspace_grow(space, &space->lasting, pool->items, &pool->capacity, sizeof(uint32_t));
    pool->count += count;
    return pool->count - count;
}

ir_ref ir_insert(workspace *space, ir_function *fn, uint32_t block, ir_ref anchor, ir_inst inst)
{
    ir_ref ref = fn->insts.count;
    ir_block *home = ir_block_at(fn, block);
    ir_ref *link = anchor ? &ir_at(fn, anchor)->next : &home->first;
    inst.block = block;
    inst.next = *link;
    if (inst.op != IR_OP_CONST && !inst.max)
        inst.max = UINT32_MAX;
    *link = ref;
    if (home->last == anchor)
        home->last = ref;
    LIST_ADD_LASTING(space, fn->insts) = inst;
    fn->last_of[inst.op] = ref;
    ir_note_if_notable(space, fn, (ir_op)inst.op);
    fn->compact = false;
    fn->has_accesses_in_order &= inst.op < IR_OP_LOAD;
    return ref;
}

ir_ref ir_add_phi(workspace *space, ir_function *fn, uint32_t block, ir_ref anchor, ir_type type)
{
    uint32_t count = ir_block_at(fn, block)->predecessor_count;
    uint32_t operands = ir_reserve_pool(space, fn, count);
    if (count == 2)
        fn->pool.items[operands] = fn->pool.items[operands + 1] = IR_NONE;
    else
        memset(fn->pool.items + operands, 0, count * sizeof(ir_ref));
    LIST_ADD_LASTING(space, fn->insts) =
        (ir_inst){.op = IR_OP_PHI, .type = (uint8_t)type, .imm = operands, .max = UINT32_MAX};
    return ir_link_phi(fn, block, anchor, fn->insts.count - 1);
}

/* They are in order, unless blocks have moved since they were listed. */
uint32_t ir_search_predecessors(const ir_function *fn, uint32_t from, uint32_t to)
{
    const ir_block *block = ir_block_at(fn, to);
    const uint32_t *predecessors = ir_predecessors(fn, block);
    uint32_t index = 0;
    for (uint32_t left = block->predecessor_count; left > 1; left -= left / 2)
        index += predecessors[index + left / 2] <= from ? left / 2 : 0;
    if (predecessors[index] != from)
        for (index = 0; predecessors[index] != from;)
            index++;
    return index;
}

ir_ref ir_insert_phi(workspace *space, ir_function *fn, uint32_t block, ir_type type)
{
    return ir_add_phi(space, fn, block, IR_NONE, type);
}

ir_ref ir_add_leaf(workspace *space, ir_function *fn, ir_inst leaf)
{
    leaf.max = leaf.op == IR_OP_CONST ? leaf.arg[0] : leaf.max ? leaf.max : UINT32_MAX;
    leaf.origin = GCNSPV_NO_OFFSET;
    LIST_ADD_LASTING(space, fn->insts) = leaf;
    return fn->last_of[leaf.op] = fn->insts.count - 1;
}

void ir_redefine(ir_function *fn, ir_ref ref, ir_op op, ir_ref operand)
{
    ir_inst *inst = ir_at(fn, ref);
    ir_set_op(fn, ref, op);
    inst->flags = 0;
    inst->is_settled = false;
    inst->imm = 0;
    inst->arg[0] = operand;
    inst->arg[1] = inst->arg[2] = inst->arg[3] = IR_NONE;
}

void ir_replace(ir_function *fn, ir_ref old, ir_ref value)
{
    ir_redefine(fn, old, IR_OP_COPY, ir_skip_copies(fn, value));
}

void ir_remove(ir_function *fn, ir_ref effect)
{
    ir_replace(fn, effect, IR_FALSE);
    ir_at(fn, effect)->type = IR_BOOL;
}

void ir_link_predecessors(workspace *space, ir_function *fn)
{
    ir_block *blocks = fn->blocks.items;
    uint32_t count = fn->blocks.count;
    for (uint32_t b = 0; b < count; b++)
        blocks[b].predecessor_count = 0;
    uint32_t edges = 0;
    for (uint32_t b = 0; b < count; b++) {
        IR_FOR_EACH_EDGE (&blocks[b], i) {
            blocks[blocks[b].next[i]].predecessor_count++;
            edges++;
        }
    }
    uint32_t end = ir_reserve_pool(space, fn, edges);
    for (uint32_t b = 0; b < count; b++)
        blocks[b].predecessors = end += blocks[b].predecessor_count;
    for (uint32_t b = count; b-- > 0;)
        IR_FOR_EACH_EDGE (&blocks[b], i)
            fn->pool.items[--blocks[blocks[b].next[i]].predecessors] = b;
}

static inline bool may_read_copy(const ir_inst *insts, const ir_inst *inst)
{
    return insts[inst->arg[0]].op == IR_OP_COPY || insts[inst->arg[1]].op == IR_OP_COPY ||
           insts[inst->arg[2]].op == IR_OP_COPY || inst->arg[3] || inst->op == IR_OP_PHI;
}

void ir_skip_copied_operands(const ir_function *fn, ir_inst *inst)
{
    uint32_t count = 0;
    ir_ref *operands = ir_operands(fn, inst, &count);
    for (uint32_t i = 0; i < count; i++) {
        if (ir_at(fn, operands[i])->op == IR_OP_COPY) {
            operands[i] = ir_skip_copies(fn, operands[i]);
            inst->is_settled = false;
        }
    }
}

void ir_forward_copies(ir_function *fn)
{
    for (uint32_t b = 0; b < fn->blocks.count; b++) {
        ir_block *block = ir_block_at(fn, b);
        block->condition = ir_skip_copies(fn, block->condition);
        IR_FOR_EACH_INST (fn, b, ref)
            if (may_read_copy(fn->insts.items, ir_at(fn, ref)))
                ir_skip_copied_operands(fn, ir_at(fn, ref));
    }
}
