/* Writes a function. Dead values are left out: the plan gives them no valid resource, and thawing
 * would have to tell them from the live ones. The rest keep their order, which the output follows.
 */
#include <string.h>

#include "recompiler/ir/liveness.h"
#include "recompiler/stored/function_record.h"
#include "recompiler/stored/hash.h"
#include "recompiler/support/bits.h"

typedef struct shape_key {
    stored_shape shape;
    uint64_t operand_types;
} shape_key;

typedef struct freezer {
    workspace *space;
    const ir_function *fn;
    ir_ref *names; /* IR_NONE for a dead value */
    uint32_t name_count;
    word_list pool;
    LIST(stored_value) values;
    LIST(stored_indices) high;
    LIST(shape_key) shapes;
    uint32_t *slots; /* a hash table of the shapes, counted from 1 */
    uint32_t slot_mask;
} freezer;

static void name_live_values(freezer *f)
{
    const bool *live = ir_find_live(f->space, f->fn);
    f->names = NEW_ZEROED(f->space, ir_ref, f->fn->insts.count);
    for (ir_ref ref = 0; ref < f->fn->insts.count; ref++)
        if (live[ref])
            f->names[ref] = f->name_count++;
    f->slot_mask = fill_below(2 * f->name_count);
    f->slots = NEW_ZEROED(f->space, uint32_t, (size_t)f->slot_mask + 1);
}

static uint32_t add_to_pool(freezer *f, const uint32_t *words, uint32_t count, const ir_ref *names)
{
    for (uint32_t i = 0; i < count; i++)
        LIST_ADD(f->space, f->pool) = names ? names[words[i]] : words[i];
    return f->pool.count - count;
}

static stored_shape shape_of(const ir_inst *inst)
{
    stored_shape shape = 0;
    memcpy(&shape, inst, sizeof(shape));
    return shape;
}

static uint32_t find_shape(freezer *f, const ir_inst *inst)
{
    shape_key key = {shape_of(inst), 0};
    for (uint32_t i = 0; i < IR_MAX_OPERANDS; i++)
        key.operand_types = key.operand_types << 8 | ir_at(f->fn, inst->arg[i])->type;
    uint32_t slot = (uint32_t)hash_bytes(&key, sizeof(key), 0) & f->slot_mask;
    while (f->slots[slot] && memcmp(&f->shapes.items[f->slots[slot] - 1], &key, sizeof(key)) != 0)
        slot = (slot + 1) & f->slot_mask;
    if (!f->slots[slot]) {
        LIST_ADD(f->space, f->shapes) = key;
        f->slots[slot] = f->shapes.count;
    }
    return f->slots[slot] - 1;
}

static stored_indices halves_of(const freezer *f, ir_ref ref, uint32_t shape, uint32_t shift)
{
    stored_indices half = {.ref = (uint16_t)(f->names[ref] >> shift),
                           .shape = (uint16_t)(shape >> shift)};
    for (uint32_t i = 0; i < IR_MAX_OPERANDS; i++)
        half.arg[i] = (uint16_t)(f->names[ir_at(f->fn, ref)->arg[i]] >> shift);
    return half;
}

static stored_block freeze_block(freezer *f, uint32_t index)
{
    const ir_block *old = ir_block_at(f->fn, index);
    ir_block block = *old;
    block.first = block.last = 0;
    block.condition = f->names[old->condition];
    block.predecessors = add_to_pool(f, ir_predecessors(f->fn, old), old->predecessor_count, NULL);
    IR_FOR_EACH_INST (f->fn, index, ref) {
        ir_inst inst = *ir_at(f->fn, ref);
        if (!f->names[ref])
            continue;
        if (inst.op == IR_OP_PHI)
            inst.imm =
                add_to_pool(f, ir_phi_operands(f->fn, &inst), old->predecessor_count, f->names);
        uint32_t shape = find_shape(f, &inst);
        LIST_ADD(f->space, f->values) =
            (stored_value){halves_of(f, ref, shape, 0), inst.max, inst.origin};
        if (f->name_count > UINT16_MAX)
            LIST_ADD(f->space, f->high) = halves_of(f, ref, shape, 16);
        block.last += block.last == block.first && (inst.op == IR_OP_PHI || inst.op == IR_OP_COPY);
        block.first++;
    }
    stored_block stored;
    memcpy(&stored, &block, sizeof(stored));
    return stored;
}

static void write_leaves(writer *w, const freezer *f)
{
    size_t start = begin_part(w);
    for (ir_ref ref = IR_FIRST_FREE_REF; ref < f->fn->insts.count; ref++) {
        const ir_inst *inst = ir_at(f->fn, ref);
        const stored_leaf leaf = {
            shape_of(inst), {inst->arg[0], inst->arg[1]}, inst->max, inst->origin, f->names[ref]};
        if (leaf.ref && ir_has(inst, IR_HAS_NO_BLOCK))
            put_bytes(w, &leaf, sizeof(leaf));
    }
    end_part(w, start);
}

void write_function(writer *w, const ir_function *fn)
{
    freezer f = {.space = w->space, .fn = fn};
    name_live_values(&f);
    stored_block *blocks = NEW_SCRATCH(f.space, stored_block, fn->blocks.count);
    uint32_t *preorder = NEW_SCRATCH(f.space, uint32_t, fn->blocks.count);
    for (uint32_t b = 0; b < fn->blocks.count; b++)
        preorder[ir_block_at(fn, b)->dominance_first] = b;
    for (uint32_t i = 0; i < fn->blocks.count; i++)
        blocks[preorder[i]] = freeze_block(&f, preorder[i]);

    put_part(w, (const char *)fn + PROMISES, PROMISE_COUNT);
    PUT_ARRAY(w, blocks, fn->blocks.count);
    PUT_ARRAY(w, f.pool.items, f.pool.count);
    write_leaves(w, &f);
    size_t shapes = begin_part(w);
    for (uint32_t i = 0; i < f.shapes.count; i++)
        put_bytes(w, &f.shapes.items[i].shape, sizeof(stored_shape));
    end_part(w, shapes);
    PUT_ARRAY(w, f.values.items, f.values.count);
    PUT_ARRAY(w, f.high.items, f.high.count);
}
