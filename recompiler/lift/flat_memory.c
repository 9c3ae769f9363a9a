/* FLAT, GLOBAL and SCRATCH. */
#include "recompiler/lift/memory.h"
#include "recompiler/lift/wave_state.h"

/* FLAT_SCRATCH only says where the wave's scratch lies, and here each lane has its own. */
static ir_ref scratch_address(lifter *l)
{
    const gcn_memory *memory = &l->inst->memory;
    ir_ref offset = lift_read_optional(l, memory->base_dwords ? memory->base : memory->address);
    offset = ir_binary_u32(l->b, IR_OP_IADD, offset, (uint32_t)memory->offset);
    return ir_typed(l->b, IR_OP_SCRATCH_ADDRESS, IR_ADDRESS, offset, IR_NONE, IR_NONE);
}

static ir_ref global_address(lifter *l, uint32_t flags)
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
    return lift_pointer_address(l, flags, pointer, offset, memory->offset);
}

/* Three accesses, each in the lanes whose address leads to its memory. */
static void access_through_apertures(lifter *l)
{
    ir_builder *b = l->b;
    const gcn_memory *memory = &l->inst->memory;
    ir_ref offset =
        ir_binary_u32(b, IR_OP_IADD, lift_read(l, memory->address), (uint32_t)memory->offset);
    ir_ref aperture = lift_read(l, operand_word(memory->address, 1));
    ir_ref addresses[3] = {ir_with_imm(b, IR_OP_LDS_ADDRESS, IR_ADDRESS, offset, 0)};
    addresses[1] = ir_with_imm(b, IR_OP_SCRATCH_ADDRESS, IR_ADDRESS, offset, 0);
    addresses[2] = global_address(l, 0);
    ir_ref leads[3] = {ir_binary_u32(b, IR_OP_IEQ, aperture, SHARED_APERTURE)};
    leads[1] = ir_binary_u32(b, IR_OP_IEQ, aperture, PRIVATE_APERTURE);
    leads[2] = ir_not(b, ir_or(b, leads[0], leads[1]));

    ir_ref exec = lift_exec(l);
    /* Scratch has no two words in a row for a 64-bit atomic. */
    bool is_wide_atomic = lift_op_info(l)->kind == GCN_KIND_ATOMIC && lift_op_info(l)->bytes == 8;
    for (uint32_t i = 0; i < 3; i += is_wide_atomic ? 2 : 1) {
        lift_write_mask(l, GCN_EXEC_LO, ir_and(b, exec, leads[i]));
        lift_vector_access(l, addresses[i]);
    }
    lift_write_mask(l, GCN_EXEC_LO, exec);
}

void lift_flat_memory(lifter *l)
{
    if (l->inst->encoding == GCN_ENC_SCRATCH)
        lift_vector_access(l, scratch_address(l));
    else if (l->inst->encoding == GCN_ENC_GLOBAL)
        lift_vector_access(l, global_address(l, 0));
    else if (l->shader->isa != GCNSPV_ISA_GFX7 && lift_reads_apertures(l))
        access_through_apertures(l);
    else
        lift_vector_access(l, global_address(l, IR_ADDRESS_FLAT));
}
