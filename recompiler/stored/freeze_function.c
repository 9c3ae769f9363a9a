/* Writes a function. Dead values are left out: the plan gives them no valid resource, and thawing
 * would have to tell them from the live ones. */
#include <string.h>

#include "recompiler/ir/liveness.h"
#include "recompiler/stored/function_record.h"
#include "recompiler/stored/hash.h"
#include "recompiler/support/bits.h"

typedef struct freezer {
    workspace *space;
    const ir_function *fn;
    ir_ref *names; /* IR_NONE for a dead value */
    uint32_t name_count;
    word_list leaves; /* last first */
    ir_ref first_value;
    word_list pool;
    stored_value *values;
    word_list extra_words;
    LIST(stored_shape) shapes;
    uint32_t *slots; /* a hash table of the shapes, counted from 1 */
    uint32_t slot_mask;
} freezer;

/* A rebuild follows the order of each block, and that in which liveness finds the leaves. Both
 * stay, so the output does. */
static void name_live_values(freezer *f)
{
    ir_liveness liveness = ir_walk_live(f->space, f->fn, NULL);
    f->leaves = liveness.leaves;
    f->names = NEW_ZEROED(f->space, ir_ref, f->fn->insts.count);
    for (ir_ref ref = 0; ref < IR_FIRST_FREE_REF; ref++)
        f->names[ref] = f->name_count++;
    for (uint32_t i = f->leaves.count; i-- > 0;)
        f->names[f->leaves.items[i]] = f->name_count++;
    f->first_value = f->name_count;
    for (uint32_t b = 0; b < f->fn->blocks.count; b++)
        IR_FOR_EACH_INST (f->fn, b, ref)
            f->names[ref] = liveness.live[ref] ? f->name_count++ : IR_NONE;
    f->values = NEW_SCRATCH(f->space, stored_value, f->name_count - f->first_value);
    f->slot_mask = fill_below(2 * f->name_count);
    f->slots = NEW_ZEROED(f->space, uint32_t, (size_t)f->slot_mask + 1);
}

static uint32_t add_to_pool(freezer *f, const uint32_t *words, uint32_t count, const ir_ref *names)
{
    for (uint32_t i = 0; i < count; i++)
        LIST_ADD(f->space, f->pool) = names ? names[words[i]] : words[i];
    return f->pool.count - count;
}

static stored_head head_of(const ir_inst *inst)
{
    stored_head head = 0;
    memcpy(&head, inst, sizeof(head));
    return head;
}

static uint32_t find_shape(freezer *f, const ir_inst *inst)
{
    stored_shape key = {.head = head_of(inst), .max = inst->max};
    for (uint32_t i = 0; i < IR_MAX_OPERANDS; i++)
        key.types[i] = ir_at(f->fn, inst->arg[i])->type;
    uint32_t slot = (uint32_t)hash_bytes(&key, sizeof(key), 0) & f->slot_mask;
    while (f->slots[slot] && memcmp(&f->shapes.items[f->slots[slot] - 1], &key, sizeof(key)) != 0)
        slot = (slot + 1) & f->slot_mask;
    if (!f->slots[slot]) {
        LIST_ADD(f->space, f->shapes) = key;
        f->slots[slot] = f->shapes.count;
    }
    return f->slots[slot] - 1;
}

static void add_extra_words(freezer *f, uint32_t first, uint32_t second)
{
    LIST_ADD(f->space, f->extra_words) = first;
    LIST_ADD(f->space, f->extra_words) = second;
}

static stored_value freeze_value(freezer *f, const ir_inst *inst)
{
    uint32_t shape = find_shape(f, inst);
    ir_ref x = f->names[inst->arg[0]];
    ir_ref y = f->names[inst->arg[1]];
    stored_value value = {(uint16_t)x, (uint16_t)(shape * sizeof(stored_shape)), (uint16_t)y,
                          (uint16_t)(inst->origin / 4)};
    if (shape >= LONG_VALUE || (x | y) > UINT16_MAX || 4u * value.origin != inst->origin) {
        value = (stored_value){.shape = LONG_VALUE * sizeof(stored_shape)};
        add_extra_words(f, shape, inst->origin);
        add_extra_words(f, x, y);
    }
    for (uint32_t i = 2; i < IR_MAX_OPERANDS; i++)
        if (inst->arg[i])
            LIST_ADD(f->space, f->extra_words) = f->names[inst->arg[i]];
    return value;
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
        if (inst.op == IR_OP_PHI) {
            add_to_pool(f, ir_phi_operands(f->fn, &inst), old->predecessor_count, f->names);
            inst.imm = 0;
        }
        f->values[f->names[ref] - f->first_value] = freeze_value(f, &inst);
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
    for (uint32_t i = f->leaves.count; i-- > 0;) {
        const ir_inst *inst = ir_at(f->fn, f->leaves.items[i]);
        const stored_leaf leaf = {
            head_of(inst), {inst->arg[0], inst->arg[1]}, inst->max, inst->origin};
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
    PUT_ARRAY(w, f.shapes.items, f.shapes.count);
    PUT_ARRAY(w, f.values, f.name_count - f.first_value);
    PUT_ARRAY(w, f.extra_words.items, f.extra_words.count);
}
