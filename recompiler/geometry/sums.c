/* How many primitives a patch or a thread makes is known only on the GPU. One workgroup turns those
 * counts into running sums, and whoever needs the nth primitive searches them. That keeps the
 * guest's order, and draws nothing that isn't there. */
#include "recompiler/geometry/general.h"

void share_out(pass *p, ir_ref count, ir_ref *first, ir_ref *end)
{
    ir_builder *b = p->b;
    ir_ref share = divide_up(b, count, SUM_THREADS);
    *first = multiply(b, p->thread, share);
    *end = limit(b, ir_add(b, *first, share), count);
}

static ir_ref shared_word(ir_builder *b, uint32_t round, ir_ref thread)
{
    ir_ref offset = multiply_by(b, increase_by(b, thread, round * SUM_THREADS), 4);
    return ir_with_imm(b, IR_OP_LDS_ADDRESS, IR_ADDRESS, offset, 0);
}

ir_ref combine_threads(pass *p, uint32_t round, ir_op op, ir_ref value, ir_ref most)
{
    ir_builder *b = p->b;
    p->shared_size = max_u32(p->shared_size, 4 * SUM_THREADS * (round + 1));
    ir_typed(b, IR_OP_STORE, IR_VOID, IR_TRUE, shared_word(b, round, p->thread), value);
    ir_with_imm(b, IR_OP_BARRIER, IR_VOID, IR_NONE, IR_ORDER_SHARED);
    uint32_t result = ir_new_variable(p->c, IR_ZERO);
    ir_counted_loop loop = ir_begin_for(p->c, IR_ZERO, p->thread);
    ir_ref address = shared_word(b, round, modulo_by(b, loop.index, SUM_THREADS));
    ir_ref other = ir_typed(b, IR_OP_LOAD, IR_B32, IR_TRUE, address, IR_NONE);
    ir_set(p->c, result, limit(b, ir_binary(b, op, ir_get(p->c, result), other), most));
    ir_end_for(p->c, loop);
    return ir_get(p->c, result);
}

typedef struct summation {
    ir_ref sums;
    ir_ref count;
    ir_ref most; /* sums stop here, which drops the primitives past it */
} summation;

/* Goes on from `start` through this thread's counts. The result may be one past the most. */
static ir_ref sum_share(pass *p, const summation *s, ir_ref start, bool stores)
{
    ir_builder *b = p->b;
    ir_ref first = IR_NONE;
    ir_ref end = IR_NONE;
    share_out(p, s->count, &first, &end);
    uint32_t total = ir_new_variable(p->c, start);
    ir_counted_loop loop = ir_begin_for(p->c, first, end);
    ir_ref before = ir_get(p->c, total);
    ir_ref after = ir_add(b, before, load_changing(p, s->sums, loop.index));
    if (stores)
        store_work(p, IR_TRUE, s->sums, loop.index, limit(b, before, s->most));
    ir_set(p->c, total, limit(b, after, increase_by(b, s->most, 1)));
    ir_end_for(p->c, loop);
    return ir_get(p->c, total);
}

void store_groups(pass *p, ir_ref count)
{
    count = multiply_by(p->b, count, p->g->work->group_splits);
    store_header(p, WORK_GROUPS, count);
    store_dispatch(p, DISPATCH_GROUPS, count);
    store_dispatch(p, DISPATCH_GROUP_BATCHES, divide_up(p->b, count, BATCH_THREADS));
}

static void store_total(pass *p, work_word region, const summation *s, ir_ref total)
{
    ir_builder *b = p->b;
    const work_plan *work = p->g->work;
    if (region == WORK_PATCH_SUMS)
        add_status(p, is_below(b, s->most, total), GCNSPV_WORK_PAST_MAX_TESSELLATED);
    total = limit(b, total, s->most);
    store_work(p, IR_TRUE, s->sums, s->count, total);
    if (region == WORK_PATCH_SUMS && work->group_primitives) {
        /* See find_tessellated. */
        ir_ref patch_groups = divide_up(b, s->count, work->group_patches);
        store_groups(p, ir_add(b, divide_by(b, total, work->group_primitives), patch_groups));
        return;
    }
    store_header(p, WORK_DRAW, multiply_by(b, total, p->g->shape->output_corners));
    store_header(p, WORK_DRAW + 1, ir_u32(b, 1));
    store_header(p, WORK_DRAW + 2, IR_ZERO);
    store_header(p, WORK_DRAW + 3, IR_ZERO);
}

void add_sum_pass(const general *g, work_word region)
{
    pass p;
    bool of_patches = region == WORK_PATCH_SUMS;
    begin_pass(&p, g, of_patches ? g->route->hull : g->route->geometry, NULL, SUM_THREADS);
    ir_builder *b = p.b;
    summation s = {.sums = load_header(&p, region)};
    s.count = of_patches ? load_header(&p, WORK_INPUTS)
                         : multiply_by(b, load_header(&p, WORK_GROUPS), g->work->group_items);
    s.most = of_patches ? load_header(&p, WORK_MOST_TESSELLATED) : ir_u32(b, MOST_PRIMITIVES);
    ir_ref own = sum_share(&p, &s, IR_ZERO, false);
    ir_ref before = combine_threads(&p, 0, IR_OP_IADD, own, increase_by(b, s.most, 1));
    ir_ref total = sum_share(&p, &s, before, true);
    ir_scope last = ir_begin_if(p.c, is_equal_to(b, p.thread, SUM_THREADS - 1));
    store_total(&p, region, &s, total);
    ir_end_if(p.c, last);
    end_pass(&p, DISPATCH_ONCE);
}

ir_ref searched_entry(pass *p, const sum_search *search, ir_ref index)
{
    ir_builder *b = p->b;
    ir_ref sum = load_work(p, search->sums, multiply_by(b, index, search->stride));
    return scale_and_add(b, index, search->bias, divide_by(b, sum, search->divisor));
}

/* Every lane takes the same number of steps. */
ir_ref search_sums(pass *p, const sum_search *search, ir_ref wanted)
{
    ir_builder *b = p->b;
    uint32_t start = ir_new_variable(p->c, IR_ZERO);
    uint32_t length = ir_new_variable(p->c, search->count);
    ir_scope loop = ir_begin_loop(p->c);
    ir_ref left = ir_get(p->c, length);
    ir_ref half = divide_by(b, left, 2);
    ir_loop_while(p->c, &loop, ir_not(b, is_equal_to(b, half, 0)));
    ir_ref first = ir_get(p->c, start);
    ir_ref middle = ir_add(b, first, half);
    ir_ref is_past = is_below(b, wanted, searched_entry(p, search, middle));
    ir_set(p->c, start, ir_select(b, is_past, first, middle));
    ir_set(p->c, length, ir_sub(b, left, half));
    ir_end_loop(p->c, loop);
    return ir_get(p->c, start);
}
