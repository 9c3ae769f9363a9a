/* For GCNSPV_WORKAROUND_VALUES_AFTER_LOOPS: each value leaves its loop through a phi in the merge.
 *
 * A driver removes a phi whose operands are all the same. So each loop also gains an exit that is
 * never taken, and on which every phi and variable is undefined. */
#include "recompiler/ir/edit.h"
#include "recompiler/ir/passes/passes.h"
#include "recompiler/support/pair_map.h"

typedef struct nesting {
    uint32_t position; /* in the order */
    uint32_t loop;     /* the innermost header around it, or IR_NO_BLOCK; a header's is its own */
    uint32_t outer;    /* of a header */
} nesting;

typedef struct closer {
    workspace *space;
    ir_function *fn;
    nesting *blocks;
    pair_map phis; /* by value and header */
} closer;

static void find_nesting(closer *c)
{
    const ir_function *fn = c->fn;
    uint32_t loop = IR_NO_BLOCK;
    for (uint32_t i = 0; i < fn->order.count; i++) {
        uint32_t b = fn->order.items[i];
        if (loop != IR_NO_BLOCK && ir_block_at(fn, loop)->loop_merge == b)
            loop = c->blocks[loop].outer;
        c->blocks[b] = (nesting){i, loop, loop};
        if (ir_block_at(fn, b)->loop_merge != IR_NO_BLOCK)
            loop = c->blocks[b].loop = b;
    }
}

static bool has_exit(const ir_function *fn, const ir_block *header)
{
    return ir_block_at(fn, header->loop_merge)->predecessor_count;
}

static void add_false_exit(closer *c, const ir_block *header, ir_ref index)
{
    ir_function *fn = c->fn;
    ir_inst always = {.op = IR_OP_ULT, .type = IR_BOOL, .arg = {index}};
    always.arg[1] = ir_add_u32(c->space, fn, UINT32_MAX);
    ir_block *last = ir_block_at(fn, header->loop_continue);
    last->condition = ir_append_to(c->space, fn, header->loop_continue, always);
    ir_add_false_edge(c->space, fn, header->loop_continue, header->loop_merge);
}

/* The driver makes phis of variables too, and needs none if all exits leave the same value. */
static void vary_at_false_exits(closer *c, ir_inst set)
{
    ir_function *fn = c->fn;
    uint8_t type = ir_at(fn, set.arg[0])->type;
    for (uint32_t loop = c->blocks[set.block].loop; loop != IR_NO_BLOCK;
         loop = c->blocks[loop].outer) {
        uint32_t last = ir_block_at(fn, loop)->loop_continue;
        if (!has_exit(fn, ir_block_at(fn, loop)))
            continue;
        ir_inst kept = {
            .op = IR_OP_SELECT, .type = type, .arg = {ir_block_at(fn, last)->condition}};
        kept.arg[1] = ir_append_to(c->space, fn, last,
                                   (ir_inst){.op = IR_OP_GET, .type = type, .imm = set.imm});
        kept.arg[2] = ir_add_undef(c->space, fn, (ir_type)type);
        ir_append_set(c->space, fn, last, set.imm, ir_append_to(c->space, fn, last, kept));
    }
}

static ir_ref phi_after(closer *c, ir_ref value, uint32_t header)
{
    ir_ref phi = pair_map_get(&c->phis, value, header);
    if (phi)
        return phi;
    uint32_t merge = ir_block_at(c->fn, header)->loop_merge;
    uint32_t count = ir_block_at(c->fn, merge)->predecessor_count;
    ir_type type = (ir_type)ir_at(c->fn, value)->type;
    ir_ref undefined = ir_add_undef(c->space, c->fn, type);
    phi = ir_insert_phi(c->space, c->fn, merge, type);
    for (uint32_t i = 0; i < count; i++)
        ir_phi_operands(c->fn, ir_at(c->fn, phi))[i] = i + 1 < count ? value : undefined;
    pair_map_put(&c->phis, value, header, phi);
    return phi;
}

static ir_ref seen_from(void *user, ir_ref value, uint32_t block)
{
    closer *c = user;
    for (uint32_t loop = c->blocks[ir_at(c->fn, value)->block].loop; loop != IR_NO_BLOCK;
         loop = c->blocks[loop].outer) {
        if (c->blocks[block].position < c->blocks[ir_block_at(c->fn, loop)->loop_merge].position)
            break;
        value = phi_after(c, value, loop);
    }
    return value;
}

void ir_close_loops(workspace *space, ir_function *fn, ir_inst probe)
{
    closer c = {space, fn, NEW_ZEROED(space, nesting, fn->blocks.count), {0}};
    find_nesting(&c);
    ir_ref index = IR_NONE;
    for (uint32_t i = 0; i < fn->order.count; i++) {
        const ir_block *header = ir_block_at(fn, fn->order.items[i]);
        if (header->loop_merge == IR_NO_BLOCK || !has_exit(fn, header))
            continue;
        index = index ? index : ir_add_probe(space, fn, probe);
        add_false_exit(&c, header, index);
    }
    if (!index)
        return;
    for (ir_ref ref = IR_FIRST_FREE_REF, last = fn->last_of[IR_OP_SET]; ref <= last; ref++)
        if (ir_at(fn, ref)->op == IR_OP_SET && ir_at(fn, ir_at(fn, ref)->arg[0])->block)
            vary_at_false_exits(&c, *ir_at(fn, ref));
    pair_map_init(&c.phis, space, 0);
    for (uint32_t i = 0; i < fn->order.count; i++)
        ir_rewrite_uses(fn, fn->order.items[i], seen_from, &c);
}
