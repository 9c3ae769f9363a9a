/* Blocks are added in flow order. One whose dominance interval is still open dominates the end. */
#include "recompiler/ir/composer.h"

#include "recompiler/ir/liveness.h"
#include "recompiler/ir/passes/passes.h"

static ir_block *block_at(const ir_composer *c, uint32_t index)
{
    return ir_block_at(c->b.fn, index);
}

static uint32_t *predecessors_of(const ir_composer *c, uint32_t index)
{
    return ir_predecessors(c->b.fn, block_at(c, index));
}

/* The caller fills in its predecessors. */
static uint32_t open_block(ir_composer *c, uint32_t predecessor_count)
{
    uint32_t index = ir_add_block(c->b.space, c->b.fn);
    ir_block *block = block_at(c, index);
    block->dominance_first = index;
    block->dominance_last = UINT32_MAX;
    block->origin = c->b.origin;
    block->predecessor_count = predecessor_count;
    block->predecessors = ir_reserve_pool(c->b.space, c->b.fn, predecessor_count);
    ir_builder_enter(&c->b, index);
    return index;
}

static void close_blocks(ir_composer *c, uint32_t first)
{
    for (uint32_t index = first; index <= c->b.block; index++)
        block_at(c, index)->dominance_last = index;
}

static void link(ir_composer *c, uint32_t from, uint32_t slot, uint32_t to, uint32_t edge)
{
    block_at(c, from)->next[slot] = to;
    predecessors_of(c, to)[edge] = from;
}

void ir_compose(ir_composer *c, workspace *space, uint32_t wave_size)
{
    ir_builder_init(&c->b, space, ir_function_create(space, wave_size, 512, 16));
    c->b.origin = GCNSPV_NO_OFFSET;
    open_block(c, 0);
}

ir_function *ir_finish_composing(ir_composer *c)
{
    ir_function *fn = c->b.fn;
    ir_analyze_flow(fn);
    ir_build_ssa(c->b.space, fn);
    return fn;
}

uint32_t ir_new_variable(ir_composer *c, ir_ref value)
{
    ir_set(c, c->b.fn->variable_count, value);
    return c->b.fn->variable_count++;
}

ir_ref ir_get(ir_composer *c, uint32_t variable)
{
    return ir_with_imm(&c->b, IR_OP_GET, IR_B32, IR_NONE, variable);
}

void ir_set(ir_composer *c, uint32_t variable, ir_ref value)
{
    ir_with_imm(&c->b, IR_OP_SET, IR_VOID, value, variable);
}

ir_scope ir_begin_if(ir_composer *c, ir_ref condition)
{
    ir_scope scope = {.test = c->b.block};
    block_at(c, scope.test)->condition = condition;
    link(c, scope.test, 0, open_block(c, 1), 0);
    return scope;
}

void ir_end_if(ir_composer *c, ir_scope scope)
{
    uint32_t last = c->b.block;
    close_blocks(c, scope.test + 1);
    uint32_t join = open_block(c, 2);
    link(c, scope.test, 1, join, 0);
    link(c, last, 0, join, 1);
}

ir_scope ir_begin_loop(ir_composer *c)
{
    uint32_t entry = c->b.block;
    ir_scope scope = {.header = open_block(c, 2)};
    link(c, entry, 0, scope.header, 0);
    return scope;
}

void ir_loop_while(ir_composer *c, ir_scope *scope, ir_ref condition)
{
    scope->test = ir_begin_if(c, condition).test;
}

void ir_end_loop(ir_composer *c, ir_scope scope)
{
    link(c, c->b.block, 0, scope.header, 1);
    close_blocks(c, scope.header);
    link(c, scope.test, 1, open_block(c, 1), 0);
}

ir_counted_loop ir_begin_for(ir_composer *c, ir_ref first, ir_ref end)
{
    ir_counted_loop loop = {.counter = ir_new_variable(c, first)};
    loop.scope = ir_begin_loop(c);
    loop.index = ir_get(c, loop.counter);
    ir_loop_while(c, &loop.scope, ir_binary(&c->b, IR_OP_ULT, loop.index, end));
    return loop;
}

void ir_end_for(ir_composer *c, ir_counted_loop loop)
{
    ir_set(c, loop.counter, ir_binary_u32(&c->b, IR_OP_IADD, loop.index, 1));
    ir_end_loop(c, loop.scope);
}

typedef struct inliner {
    ir_composer *c;
    const ir_function *old;
    ir_lower_fn lower;
    void *user;
    const bool *live;
    ir_ref *map;
    /* By old block. A lowering may make several of one. */
    uint32_t *first;
    uint32_t *last;
} inliner;

static void copy_value(const inliner *in, ir_ref ref)
{
    ir_builder *b = &in->c->b;
    ir_inst inst = *ir_at(in->old, ref);
    b->origin = inst.origin;
    if (inst.op == IR_OP_PHI) {
        in->map[ref] = ir_copy_phi(b, &inst);
        return;
    }
    for (uint32_t i = 0; i < ir_operand_count(&inst); i++)
        inst.arg[i] = in->map[ir_skip_copies(in->old, inst.arg[i])];
    in->c->view = (ir_rebuild_view){.current = ref, .map = in->map};
    bool is_lowered = inst.op == IR_OP_INPUT || !ir_has(&inst, IR_ARITHMETIC | IR_HAS_NO_BLOCK);
    in->map[ref] = is_lowered ? in->lower(in->user, b, &inst) : ir_build_in_place(b, &inst);
}

static void copy_block(const inliner *in, uint32_t index)
{
    ir_composer *c = in->c;
    const ir_block *old = ir_block_at(in->old, index);
    in->first[index] = index ? open_block(c, old->predecessor_count) : c->b.block;
    IR_FOR_EACH_INST (in->old, index, ref)
        if (in->live[ref] && ir_at(in->old, ref)->op == IR_OP_PHI)
            copy_value(in, ref);
    IR_FOR_EACH_INST (in->old, index, ref) {
        ir_op op = (ir_op)ir_at(in->old, ref)->op;
        if (in->live[ref] && op != IR_OP_PHI && op != IR_OP_COPY)
            copy_value(in, ref);
    }
    in->last[index] = c->b.block;
    block_at(c, c->b.block)->condition = in->map[ir_skip_copies(in->old, old->condition)];
    block_at(c, c->b.block)->origin = old->origin;
    if (index)
        close_blocks(c, in->first[index]);
}

static void link_block(const inliner *in, uint32_t index)
{
    const ir_function *fn = in->c->b.fn;
    const ir_block *old = ir_block_at(in->old, index);
    for (uint32_t edge = 0; edge < old->predecessor_count; edge++) {
        uint32_t from = ir_predecessors(in->old, old)[edge];
        link(in->c, in->last[from], ir_block_at(in->old, from)->next[0] != index, in->first[index],
             edge);
        IR_FOR_EACH_INST (in->old, index, ref) {
            const ir_inst *phi = ir_at(in->old, ref);
            if (in->live[ref] && phi->op == IR_OP_PHI)
                ir_phi_operands(fn, ir_at(fn, in->map[ref]))[edge] =
                    in->map[ir_skip_copies(in->old, ir_phi_operands(in->old, phi)[edge])];
        }
    }
}

void ir_inline(ir_composer *c, const ir_function *fn, ir_lower_fn lower, void *user)
{
    workspace *space = c->b.space;
    inliner in = {c, fn, lower, user, .live = ir_find_live(space, fn)};
    in.map = NEW_ZEROED(space, ir_ref, fn->insts.count);
    in.first = NEW_SCRATCH(space, uint32_t, fn->blocks.count);
    in.last = NEW_SCRATCH(space, uint32_t, fn->blocks.count);
    for (ir_ref ref = 0; ref < fn->insts.count; ref++)
        if (ref < IR_FIRST_FREE_REF)
            in.map[ref] = ref;
        else if (in.live[ref] && ir_has(ir_at(fn, ref), IR_HAS_NO_BLOCK))
            copy_value(&in, ref);

    word_list returns = {0};
    for (uint32_t index = 0; index < fn->blocks.count; index++) {
        copy_block(&in, index);
        if (!ir_successor_count(ir_block_at(fn, index)))
            LIST_ADD(space, returns) = in.last[index];
    }
    for (uint32_t index = 1; index < fn->blocks.count; index++)
        link_block(&in, index);
    c->b.origin = GCNSPV_NO_OFFSET;
    if (!returns.count)
        workspace_fail(space, GCNSPV_ERROR_INVALID_CODE, GCNSPV_NO_OFFSET, "the shader never ends");
    uint32_t after = open_block(c, returns.count);
    for (uint32_t edge = 0; edge < returns.count; edge++)
        link(c, returns.items[edge], 0, after, edge);
}
