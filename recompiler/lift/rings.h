#ifndef GCNSPV_LIFT_RINGS_H
#define GCNSPV_LIFT_RINGS_H

#include "recompiler/ir/stage.h"
#include "recompiler/shader.h"

/* Gives each buffer access that goes to a ring an LDS_ADDRESS of that ring, in place. Needs a
 * compact function that has the wave's control flow. */
void find_ring_accesses(workspace *space, const shader_info *shader, ir_function *fn);

/* The ring that an instruction reads or writes, or IR_RING_COUNT. */
static inline ir_ring ring_of_access(const ir_function *fn, const ir_inst *inst)
{
    if (!ir_has(inst, IR_MEMORY))
        return IR_RING_COUNT;
    const ir_inst *address = ir_at(fn, inst->arg[1]);
    return address->op == IR_OP_LDS_ADDRESS && !address->imm ? (ir_ring)address->flags
                                                             : IR_RING_COUNT;
}

/* A bit for each ring that the function reads, or with `written` writes. */
uint32_t rings_used(const ir_function *fn, bool written);

#endif
