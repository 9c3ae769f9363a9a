/* MUBUF and MTBUF. */
#include "recompiler/lift/memory.h"

static ir_ref buffer_address(lifter *l)
{
    ir_builder *b = l->b;
    const gcn_memory *memory = &l->inst->memory;
    ir_inst address = {.op = IR_OP_BUFFER_ADDRESS, .type = IR_ADDRESS};
    address.arg[0] = lift_read_vector(l, memory->base, 4);
    address.arg[2] = ir_u32(b, (uint32_t)memory->offset);
    address.arg[3] = lift_read(l, memory->soffset);
    if (memory->addr64) {
        address.flags = IR_ADDRESS_64;
        address.arg[3] = ir_add(b, address.arg[3], address.arg[2]);
        address.arg[2] = lift_read(l, memory->address);
        address.arg[1] = lift_read(l, operand_word(memory->address, 1));
    }
    if (memory->idxen)
        address.arg[1] = lift_read(l, memory->address);
    if (memory->offen) {
        ir_ref offset = lift_read(l, operand_word(memory->address, memory->idxen));
        address.arg[2] = memory->offset ? ir_add(b, offset, address.arg[2]) : offset;
    }
    return ir_build_in_place(b, &address);
}

static uint32_t format_of(const lifter *l)
{
    uint32_t width = lift_op_info(l)->flags & GCN_D16 ? IR_FORMAT_D16 : 0;
    if (l->inst->encoding == GCN_ENC_MTBUF)
        return width | IR_FORMAT_OF_INSTRUCTION | l->inst->memory.format;
    return width | IR_FORMAT_OF_DESCRIPTOR;
}

/* Of a d16 component, counting from the low half of the first VGPR. */
static uint32_t half_of(const gcn_op_info *info, uint32_t component)
{
    return info->flags & GCN_D16_HI ? 1 : component;
}

static void load_formatted(lifter *l, ir_ref address)
{
    const gcn_inst *inst = l->inst;
    const gcn_op_info *info = lift_op_info(l);
    ir_inst load = {.op = IR_OP_LOAD,
                    .type = (uint8_t)ir_vector_type(info->components),
                    .flags = inst->memory.glc ? IR_ACCESS_COHERENT : 0,
                    .imm = format_of(l),
                    .arg = {lift_exec(l), address}};
    ir_ref value = ir_build_in_place(l->b, &load);
    if (inst->memory.lds) {
        lift_load_into_lds(l, value);
        return;
    }
    if (!(info->flags & GCN_D16))
        lift_write_vector(l, inst->dst, value);
    for (uint32_t i = 0; info->flags & GCN_D16 && i < info->components; i++)
        lift_write_half(l, operand_word(inst->dst, half_of(info, i) / 2), half_of(info, i) % 2,
                        ir_extract(l->b, value, i));
    if (inst->memory.tfe)
        lift_write(l, operand_word(inst->dst, inst->dst_dwords - 1u), IR_ZERO);
}

static void store_formatted(lifter *l, ir_ref address)
{
    const gcn_op_info *info = lift_op_info(l);
    bool halves = info->flags & GCN_D16;
    ir_ref words[IR_MAX_OPERANDS] = {IR_NONE};
    for (uint32_t i = 0; i < info->components; i++) {
        uint32_t half = half_of(info, i);
        words[i] = lift_read(l, operand_word(l->inst->memory.data, halves ? half / 2 : i));
        if (halves)
            words[i] = ir_field(l->b, IR_OP_UBFE, words[i], half % 2 * 16, 16);
    }
    ir_inst store = {.op = IR_OP_STORE, .imm = format_of(l), .arg = {lift_exec(l), address}};
    store.arg[2] = ir_vector(l->b, words, info->components);
    ir_build_in_place(l->b, &store);
}

/* Dropping a cache that workgroups don't share lets later loads see what other workgroups wrote.
 * gfx10's first level only matters within a workgroup, where s_barrier already orders buffers. */
static void invalidate_cache(lifter *l)
{
    if (l->inst->op != GCN_OP_BUFFER_GL0_INV)
        ir_with_imm(l->b, IR_OP_BARRIER, IR_VOID, IR_NONE,
                    IR_ORDER_BUFFERS | IR_ORDER_WITHOUT_WAITING);
}

void lift_buffer_memory(lifter *l)
{
    switch (lift_op_info(l)->kind) {
    case GCN_KIND_CACHE: invalidate_cache(l); break;
    case GCN_KIND_LOAD_FORMAT: load_formatted(l, buffer_address(l)); break;
    case GCN_KIND_STORE_FORMAT: store_formatted(l, buffer_address(l)); break;
    default: lift_vector_access(l, buffer_address(l)); break;
    }
}
