#include "recompiler/lift/memory.h"

ir_ref lift_read_optional(lifter *l, gcn_operand operand)
{
    return operand == GCN_NONE ? IR_ZERO : lift_read(l, operand);
}

/* A descriptor mostly lies in its registers as ir_split_load left it. */
static ir_ref find_whole_load(const lifter *l, gcn_operand first)
{
    const lift_def *defs = &l->state->of[first];
    if (first >= GCN_NULL - 4 || !lift_is_value(defs[0]) ||
        ((defs[1] - defs[0] - 1) | (defs[2] - defs[0] - 2) | (defs[3] - defs[0] - 3)))
        return IR_NONE;
    const ir_inst *words = ir_at(l->b->fn, defs[0]);
    for (uint32_t i = 0; i < 4; i++)
        if (words[i].op != IR_OP_EXTRACT || words[i].imm != i || words[i].arg[0] != words->arg[0])
            return IR_NONE;
    return words->arg[0];
}

ir_ref lift_read_vector(lifter *l, gcn_operand first, uint32_t words)
{
    ir_ref whole = words == 4 ? find_whole_load(l, first) : IR_NONE;
    if (whole)
        return whole;
    ir_ref values[IR_MAX_OPERANDS] = {IR_NONE};
    for (uint32_t i = 0; i < words; i++)
        values[i] = lift_read(l, operand_word(first, i));
    return ir_vector(l->b, values, words);
}

void lift_write_vector(lifter *l, gcn_operand first, ir_ref value)
{
    ir_type type = ir_type_of(l->b, value);
    uint32_t count = ir_type_words(type);
    if (ir_has(ir_at(l->b->fn, value), IR_MEMORY) && type > IR_B32 && type <= IR_B32X4) {
        ir_ref word = ir_split_load(l->b, value, count);
        for (uint32_t i = 0; i < count; i++)
            lift_write(l, operand_word(first, i), word + i);
        return;
    }
    for (uint32_t i = 0; i < count; i++) {
        ir_ref word = type != IR_B64 ? ir_extract(l->b, value, i)
                      : i            ? ir_high(l->b, value)
                                     : ir_low(l->b, value);
        lift_write(l, operand_word(first, i), word);
    }
}

ir_ref lift_read_number(lifter *l, gcn_operand first, uint32_t bytes)
{
    ir_ref low = lift_read(l, first);
    return bytes == 8 ? ir_pack(l->b, low, lift_read(l, operand_word(first, 1))) : low;
}

void lift_write_half(lifter *l, gcn_operand vgpr, uint32_t half, ir_ref value)
{
    lift_write(l, vgpr, ir_insert_field(l->b, lift_read(l, vgpr), value, 16 * half, 16));
}

ir_ref lift_pointer_address(lifter *l, uint32_t flags, const ir_ref pointer[2], ir_ref offset,
                            int32_t constant)
{
    ir_builder *b = l->b;
    ir_inst address = {.op = IR_OP_POINTER_ADDRESS,
                       .type = IR_ADDRESS,
                       .flags = (uint8_t)flags,
                       .arg = {pointer[0], pointer[1], offset, IR_ZERO}};
    if (constant >= 0) {
        address.arg[3] = ir_u32(b, (uint32_t)constant);
    } else {
        /* Offsets are unsigned, so a negative one moves the pointer. */
        ir_ref distance = ir_u32(b, 0 - (uint32_t)constant);
        ir_ref borrows = ir_binary(b, IR_OP_ULT, pointer[0], distance);
        address.arg[0] = ir_sub(b, pointer[0], distance);
        address.arg[1] = ir_sub(b, pointer[1], ir_bit_as_word(b, borrows, 1));
    }
    return ir_build_in_place(b, &address);
}

static uint8_t width_flags(const gcn_op_info *info)
{
    return info->bytes == 1 ? IR_ACCESS_BYTE : info->bytes == 2 ? IR_ACCESS_SHORT : 0;
}

ir_ref lift_load(lifter *l, ir_ref address)
{
    const gcn_op_info *info = lift_op_info(l);
    ir_inst load = {.op = IR_OP_LOAD,
                    .type = (uint8_t)ir_vector_type((info->bytes + 3u) / 4),
                    .flags = width_flags(info) | (l->inst->memory.glc ? IR_ACCESS_COHERENT : 0),
                    .arg = {lift_exec(l), address}};
    ir_ref value = ir_build_in_place(l->b, &load);
    return info->flags & GCN_SIGNED ? ir_field(l->b, IR_OP_SBFE, value, 0, 8u * info->bytes)
                                    : value;
}

void lift_write_loaded(lifter *l, gcn_operand destination, ir_ref value)
{
    uint32_t flags = lift_op_info(l)->flags;
    if (flags & GCN_D16)
        lift_write_half(l, destination, (flags & GCN_D16_HI) != 0, value);
    else
        lift_write_vector(l, destination, value);
}

/* glc changes nothing here: the hardware writes every store through. */
void lift_store(lifter *l, ir_ref address, gcn_operand data)
{
    const gcn_op_info *info = lift_op_info(l);
    ir_ref value = lift_read_vector(l, data, (info->bytes + 3u) / 4);
    if (info->flags & GCN_D16_HI)
        value = ir_binary_u32(l->b, IR_OP_SHR, value, 16);
    ir_inst store = {
        .op = IR_OP_STORE, .flags = width_flags(info), .arg = {lift_exec(l), address, value}};
    ir_build_in_place(l->b, &store);
}

ir_ref lift_atomic(lifter *l, ir_ref on, ir_ref address, gcn_atomic kind, ir_ref data,
                   ir_ref second)
{
    static const uint8_t kinds[] = {
        [GCN_ATOMIC_SWAP] = IR_ATOMIC_SWAP,        [GCN_ATOMIC_CMPSWAP] = IR_ATOMIC_COMPARE_SWAP,
        [GCN_ATOMIC_ADD] = IR_ATOMIC_ADD,          [GCN_ATOMIC_SUB] = IR_ATOMIC_SUB,
        [GCN_ATOMIC_RSUB] = IR_ATOMIC_REVERSE_SUB, [GCN_ATOMIC_CSUB] = IR_ATOMIC_SUB_CLAMPED,
        [GCN_ATOMIC_SMIN] = IR_ATOMIC_SMIN,        [GCN_ATOMIC_UMIN] = IR_ATOMIC_UMIN,
        [GCN_ATOMIC_SMAX] = IR_ATOMIC_SMAX,        [GCN_ATOMIC_UMAX] = IR_ATOMIC_UMAX,
        [GCN_ATOMIC_AND] = IR_ATOMIC_AND,          [GCN_ATOMIC_OR] = IR_ATOMIC_OR,
        [GCN_ATOMIC_XOR] = IR_ATOMIC_XOR,          [GCN_ATOMIC_MSKOR] = IR_ATOMIC_MASK_OR,
        [GCN_ATOMIC_INC] = IR_ATOMIC_INCREMENT,    [GCN_ATOMIC_DEC] = IR_ATOMIC_DECREMENT,
        [GCN_ATOMIC_WRAP] = IR_ATOMIC_WRAP,        [GCN_ATOMIC_FCMPSWAP] = IR_ATOMIC_FCOMPARE_SWAP,
        [GCN_ATOMIC_FMIN] = IR_ATOMIC_FMIN,        [GCN_ATOMIC_FMAX] = IR_ATOMIC_FMAX,
        [GCN_ATOMIC_FADD] = IR_ATOMIC_FADD,
    };
    ir_inst atomic = {.op = IR_OP_ATOMIC,
                      .type = (uint8_t)ir_type_of(l->b, data),
                      .flags = (uint8_t)(kinds[kind] << IR_ATOMIC_SHIFT),
                      .arg = {on, address, data, second}};
    ir_ref old = ir_build_in_place(l->b, &atomic);
    if (!l->inst->dst_dwords && ir_at(l->b->fn, old)->op == IR_OP_ATOMIC)
        ir_at(l->b->fn, old)->max = 0; /* see ir_is_known_unread */
    return old;
}

ir_ref lift_atomic_on_data(lifter *l, ir_ref on, ir_ref address)
{
    const gcn_op_info *info = lift_op_info(l);
    const gcn_memory *memory = &l->inst->memory;
    uint32_t words = info->bytes / 4u;
    ir_ref data = lift_read_number(l, memory->data, info->bytes);
    ir_ref second = memory->data_dwords > words
                        ? lift_read_number(l, operand_word(memory->data, words), info->bytes)
                        : IR_NONE;
    return lift_atomic(l, on, address, (gcn_atomic)info->atomic, data, second);
}

void lift_load_into_lds(lifter *l, ir_ref value)
{
    ir_builder *b = l->b;
    if (ir_type_of(b, value) != IR_B32 || lift_op_info(l)->flags & GCN_D16)
        lift_refuse(l, "only whole single words can be loaded into LDS");
    ir_ref start = ir_binary_u32(b, IR_OP_AND, lift_read(l, GCN_M0), 0xffff);
    start = ir_binary_u32(b, IR_OP_IADD, start, (uint32_t)l->inst->memory.offset);
    ir_ref offset = ir_add(b, start, ir_binary_u32(b, IR_OP_SHL, lift_lane(l), 2));
    ir_ref address = ir_typed(b, IR_OP_LDS_ADDRESS, IR_ADDRESS, offset, IR_NONE, IR_NONE);
    ir_typed(b, IR_OP_STORE, IR_VOID, lift_exec(l), address, value);
}

void lift_vector_access(lifter *l, ir_ref address)
{
    const gcn_inst *inst = l->inst;
    gcn_kind kind = (gcn_kind)lift_op_info(l)->kind;
    if (kind == GCN_KIND_STORE) {
        lift_store(l, address, inst->memory.data);
    } else if (kind == GCN_KIND_ATOMIC) {
        ir_ref old = lift_atomic_on_data(l, lift_exec(l), address);
        if (inst->dst_dwords)
            lift_write_vector(l, inst->dst, old);
    } else if (inst->memory.lds) {
        lift_load_into_lds(l, lift_load(l, address));
    } else {
        lift_write_loaded(l, inst->dst, lift_load(l, address));
        /* tfe asks whether the memory was resident, and 0 says that it was. */
        if (inst->memory.tfe)
            lift_write(l, operand_word(inst->dst, inst->dst_dwords - 1u), IR_ZERO);
    }
}

ir_ref lift_count_active_lanes(lifter *l)
{
    ir_ref count = IR_ZERO;
    for (uint32_t word = 0; word < l->shader->wave_size / 32; word++) {
        ir_ref bits = ir_with_imm(l->b, IR_OP_BALLOT, IR_B32, lift_exec(l), word);
        count = ir_add(l->b, count, ir_unary(l->b, IR_OP_BIT_COUNT, bits));
    }
    return count;
}
