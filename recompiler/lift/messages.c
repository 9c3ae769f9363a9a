/* s_sendmsg. A primitive shader's messages only ask for room, which the host finds by itself. */
#include "recompiler/lift/refusals.h"
#include "recompiler/lift/stages.h"

/* The message that says that the wave is done may emit and cut too. */
static void send_geometry_message(lifter *l)
{
    uint32_t operation = l->inst->simm16 >> 4 & (IR_EMIT_CUT | IR_EMIT_VERTEX);
    if (l->shader->stage != GCNSPV_STAGE_GEOMETRY)
        lift_refuse(l, "only gfx7's geometry stage may send this message");
    if (!operation)
        return;
    if (l->inst->simm16 >> 8 & 3)
        lift_refuse(l, "streams other than 0 are not supported");
    ir_inst emit = {.op = IR_OP_EMIT, .flags = (uint8_t)operation, .arg = {lift_exec(l)}};
    ir_build_in_place(l->b, &emit);
}

void lift_send_message(lifter *l)
{
    enum { MESSAGE_GS = 2, MESSAGE_GS_DONE = 3, EARLY_PRIM_DEALLOC = 8, GS_ALLOC_REQ = 9 };
    uint32_t message = l->inst->simm16 & 0xf;
    if (message == MESSAGE_GS || message == MESSAGE_GS_DONE)
        send_geometry_message(l);
    else if (l->shader->isa == GCNSPV_ISA_GFX7 || l->shader->stage == GCNSPV_STAGE_COMPUTE ||
             (message != GS_ALLOC_REQ && message != EARLY_PRIM_DEALLOC))
        lift_refuse_opcode(l);
}
