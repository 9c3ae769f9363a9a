/* For a shader whose waves may reach different barriers, or end while others wait at one.
 *
 * A host's barrier must be one that every invocation reaches. So such a shader has just one place
 * where waves meet. At an s_barrier a wave notes where it was, goes there, and comes back. A wave
 * that ends counts itself, and keeps going there until all have. lift.c makes those edges. */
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
