/* FLAT, GLOBAL and SCRATCH. */
#include "recompiler/lift/memory.h"

/* FLAT_SCRATCH only says where the wave's scratch lies, and here each lane has its own. */
static ir_ref scratch_address(lifter *l)
{
    const gcn_memory *memory = &l->inst->memory;
    ir_ref offset = lift_read_optional(l, memory->base_dwords ? memory->base : memory->address);
    offset = ir_binary_u32(l->b, IR_OP_IADD, offset, (uint32_t)memory->offset);
    return ir_typed(l->b, IR_OP_SCRATCH_ADDRESS, IR_ADDRESS, offset, IR_NONE, IR_NONE);
}

static ir_ref global_address(lifter *l)
{
    const gcn_memory *memory = &l->inst->memory;
    ir_ref pointer[2] = {IR_ZERO, IR_ZERO};
    ir_ref offset = IR_ZERO;
    if (memory->base_dwords || memory->address_dwords)
        lift_read_pair(l, memory->base_dwords ? memory->base : memory->address, pointer);
    if (lift_op_info(l)->flags & GCN_ADDTID)
        offset = ir_binary_u32(l->b, IR_OP_SHL, lift_lane(l), 2);
    else if (memory->base_dwords)
        offset = lift_read(l, memory->address);
    uint32_t flags = l->inst->encoding == GCN_ENC_FLAT ? IR_ADDRESS_FLAT : 0;
    return lift_pointer_address(l, flags, pointer, offset, memory->offset);
}

void lift_flat_memory(lifter *l)
{
    bool is_scratch = l->inst->encoding == GCN_ENC_SCRATCH;
    lift_vector_access(l, is_scratch ? scratch_address(l) : global_address(l));
}
