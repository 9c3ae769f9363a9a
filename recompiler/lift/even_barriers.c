/* For a shader whose waves may reach different barriers, or end while others wait at one.
 *
 * A host's barrier must be one that every invocation reaches. So such a shader has just one place
 * where waves meet. At an s_barrier a wave notes where it was, goes there, and comes back. A wave
 * that ends counts itself, and keeps going there until all have. graph.c makes those edges. */
#include "recompiler/lift/graph.h"
#include "recompiler/lift/stages.h"

static ir_ref ended_count(lifter *l)
{
    return ir_with_imm(l->b, IR_OP_LDS_ADDRESS, IR_ADDRESS, IR_ZERO, 1);
}

/* Spelled out, so that the per-lane proof sees that lanes which don't exist do nothing. */
static ir_ref speaks_for_wave(lifter *l)
{
    ir_ref launched = lift_launched(l);
    return ir_and(l->b, launched, ir_binary(l->b, IR_OP_IEQ, lift_lane(l), IR_ZERO));
}

static void wait_for_group(lifter *l)
{
    ir_with_imm(l->b, IR_OP_BARRIER, IR_VOID, IR_NONE, IR_ORDER_SHARED | IR_ORDER_BUFFERS);
}

void lift_reset_ended_count(lifter *l)
{
    ir_ref on = speaks_for_wave(l);
    ir_typed(l->b, IR_OP_STORE, IR_VOID, on, ended_count(l), IR_ZERO);
}

void lift_count_as_ended(lifter *l)
{
    ir_inst add = {.op = IR_OP_ATOMIC, .type = IR_B32, .flags = IR_ATOMIC_ADD << IR_ATOMIC_SHIFT};
    add.arg[0] = speaks_for_wave(l);
    add.arg[1] = ended_count(l);
    add.arg[2] = ir_u32(l->b, 1);
    ir_build(l->b, &add);
}

/* The second barrier keeps a quick wave from counting itself before a slow one has looked. */
ir_ref lift_meet_other_waves(lifter *l)
{
    wait_for_group(l);
    ir_ref count = ir_typed(l->b, IR_OP_LOAD, IR_B32, IR_TRUE, ended_count(l), IR_NONE);
    wait_for_group(l);
    if (l->shader->parts)
        return ir_binary(
            l->b, IR_OP_IEQ, count,
            ir_read_input(l->b, IR_INPUT_SYSTEM_SGPR + IR_SYSTEM_WAVE_COUNT, UINT32_MAX));
    return ir_binary_u32(l->b, IR_OP_IEQ, count, l->shader->group_waves);
}

/* One phi for all the barriers would mix a descriptor with what its SGPR holds at the others. So
 * each place to go on from has its own, which only that place's barrier feeds. */
void lift_resume(lifter *l, uint32_t place)
{
    for (uint32_t sgpr = 0; sgpr < GCN_VCC_LO; sgpr++) {
        lift_def shared = l->state->of[sgpr];
        const lift_record *join = lift_as_record(&l->definitions, shared, LIFT_JOINED);
        if (!join || !ir_is_loop_header(l->b->fn, join->block))
            continue;
        lift_def own = lift_add_join(l, join->block, sgpr);
        LIST_ADD(l->b->space, l->resumed) = (lift_resumed){own, shared, place};
        lift_set_variable(l, sgpr, own);
    }
}

static bool goes_on_from(const lift_block *block, uint32_t place)
{
    return block->exit == LIFT_EXIT_TO_MEETING && block->value == place;
}

/* Of what comes round to the meeting, the part that goes on from `place`. */
static lift_def part_for(lifter *l, const lift_graph *graph, uint32_t latch, lift_def all,
                         uint32_t place)
{
    const lift_record *join = lift_as_record(&l->definitions, all, LIFT_JOINED);
    if (!join || join->block != latch)
        return all;
    bool is_mask = join->is_mask;
    lift_def part = lift_add_join(l, latch, join->subject);
    lift_record_of(&l->definitions, part)->is_mask = is_mask;
    const ir_block *block = ir_block_at(graph->fn, latch);
    for (uint32_t i = 0; i < block->predecessor_count; i++)
        if (goes_on_from(&graph->blocks[ir_predecessors(graph->fn, block)[i]], place))
            lift_incoming_of(&l->definitions, part)[i] = lift_incoming_of(&l->definitions, all)[i];
    return part;
}

void lift_complete_resumes(lifter *l, const lift_graph *graph)
{
    for (uint32_t i = 0; i < l->resumed.count; i++) {
        lift_resumed sgpr = l->resumed.items[i];
        uint32_t meeting = lift_record_of(&l->definitions, sgpr.own)->block;
        lift_def back = part_for(l, graph, ir_block_at(graph->fn, meeting)->loop_end,
                                 lift_incoming_of(&l->definitions, sgpr.shared)[1], sgpr.place);
        lift_incoming_of(&l->definitions, sgpr.own)[1] = back;
        if (goes_on_from(&graph->blocks[0], sgpr.place))
            lift_incoming_of(&l->definitions, sgpr.own)[0] =
                lift_incoming_of(&l->definitions, sgpr.shared)[0];
    }
}
