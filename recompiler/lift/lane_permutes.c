/* DS instructions that move values between the lanes of each 32, and use no memory. */
#include "recompiler/lift/memory.h"
#include "recompiler/support/bits.h"

enum { SWIZZLE_QUAD = 0x8000, SWIZZLE_ROTATE = 0xc000, SWIZZLE_FFT = 0xe000 };

/* Lane `source` of this lane's 32. */
static ir_ref neighbour(lifter *l, ir_ref source)
{
    ir_ref half = ir_binary_u32(l->b, IR_OP_AND, lift_lane(l), 32);
    return ir_or(l->b, half, ir_binary_u32(l->b, IR_OP_AND, source, 31));
}

/* A lane that is off gives 0. */
static ir_ref offered(lifter *l, gcn_operand data)
{
    ir_ref value = lift_read(l, data);
    return ir_select(l->b, lift_exec(l), value, IR_ZERO);
}

ir_ref lift_lane_by_table(lifter *l, uint32_t table, uint32_t group_bits)
{
    ir_builder *b = l->b;
    uint32_t last = low_bits(group_bits), first = table & last, off_xor = 0, off_first = 0;
    for (uint32_t i = 0; i <= last; i++) {
        off_xor |= bit_field(table, i * group_bits, group_bits) ^ first ^ i;
        off_first |= bit_field(table, i * group_bits, group_bits) ^ first;
    }
    ir_ref lane = lift_lane(l);
    if (!off_xor)
        return ir_binary_u32(b, IR_OP_XOR, lane, first);
    if (!off_first)
        return ir_binary_u32(b, IR_OP_OR, ir_binary_u32(b, IR_OP_AND, lane, ~last), first);
    ir_ref shift =
        ir_binary_u32(b, IR_OP_IMUL, ir_binary_u32(b, IR_OP_AND, lane, last), group_bits);
    return ir_insert_field(b, lane, ir_binary(b, IR_OP_SHR, ir_u32(b, table), shift), 0,
                           group_bits);
}

static ir_ref swizzled_lane(lifter *l, uint32_t pattern)
{
    ir_builder *b = l->b;
    ir_ref lane = lift_lane(l);
    uint32_t mask = bit_field(pattern, 0, 5);
    bool has_modes = l->shader->isa != GCNSPV_ISA_GFX7;
    if (pattern < SWIZZLE_QUAD) {
        lane = ir_binary_u32(b, IR_OP_AND, lane, mask | 32);
        lane = ir_binary_u32(b, IR_OP_OR, lane, bit_field(pattern, 5, 5));
        return ir_binary_u32(b, IR_OP_XOR, lane, bit_field(pattern, 10, 5));
    }
    if (!has_modes || pattern < SWIZZLE_ROTATE)
        return lift_lane_by_table(l, pattern & 0xff, 2);
    ir_ref moved;
    if (pattern >= SWIZZLE_FFT) {
        ir_ref shift = ir_unary(b, IR_OP_BIT_COUNT, ir_u32(b, mask));
        moved = ir_binary_u32(b, IR_OP_SHR, ir_unary(b, IR_OP_BIT_REVERSE, lane), 27);
        moved = ir_binary(b, IR_OP_SHR, moved, shift);
    } else {
        uint32_t distance = bit_field(pattern, 5, 5);
        moved = ir_binary_u32(b, IR_OP_IADD, lane,
                              bit_field(pattern, 10, 1) ? 32 - distance : distance);
        moved = ir_binary_u32(b, IR_OP_AND, moved, ~mask & 31);
    }
    return ir_or(b, moved, ir_binary_u32(b, IR_OP_AND, lane, mask | 32));
}

static ir_ref addressed_lane(lifter *l)
{
    const gcn_memory *memory = &l->inst->memory;
    ir_ref address = lift_read(l, memory->address);
    address = ir_binary_u32(l->b, IR_OP_IADD, address, (uint32_t)memory->offset);
    return ir_binary_u32(l->b, IR_OP_SHR, address, 2);
}

/* A boolean's bits in this lane's 32. */
static ir_ref neighbours_with(lifter *l, ir_ref bit)
{
    ir_builder *b = l->b;
    ir_ref low = ir_with_imm(b, IR_OP_BALLOT, IR_B32, bit, 0);
    if (l->shader->wave_size == 32)
        return low;
    ir_ref high = ir_with_imm(b, IR_OP_BALLOT, IR_B32, bit, 1);
    return ir_select(b, ir_binary_u32(b, IR_OP_ULT, lift_lane(l), 32), low, high);
}

static ir_ref bit_is_clear(ir_builder *b, ir_ref value, uint32_t bit)
{
    return ir_binary(b, IR_OP_IEQ, ir_binary_u32(b, IR_OP_AND, value, 1u << bit), IR_ZERO);
}

/* Each lane finds who sends to it, one bit of the destinations at a time. The last sender wins. */
static void scatter(lifter *l)
{
    ir_builder *b = l->b;
    ir_ref destination = addressed_lane(l);
    ir_ref senders = neighbours_with(l, lift_exec(l));
    for (uint32_t bit = 0; bit < 5; bit++) {
        ir_ref clear = neighbours_with(l, bit_is_clear(b, destination, bit));
        ir_ref set = ir_not(b, clear);
        senders = ir_and(b, senders, ir_select(b, bit_is_clear(b, lift_lane(l), bit), clear, set));
    }
    ir_ref data = offered(l, l->inst->memory.data);
    ir_ref value =
        ir_binary(b, IR_OP_SHUFFLE, data, neighbour(l, ir_unary(b, IR_OP_FIND_UMSB, senders)));
    lift_write(l, l->inst->dst,
               ir_select(b, ir_binary(b, IR_OP_IEQ, senders, IR_ZERO), IR_ZERO, value));
}

static void shuffle(lifter *l, gcn_operand data, ir_ref lane)
{
    lift_write(l, l->inst->dst, ir_binary(l->b, IR_OP_SHUFFLE, offered(l, data), lane));
}

static void swizzle(lifter *l, gcn_operand data, uint32_t pattern)
{
    if (l->shader->stage == GCNSPV_STAGE_PIXEL && pattern >= SWIZZLE_QUAD &&
        pattern < SWIZZLE_ROTATE)
        lift_write(l, l->inst->dst,
                   ir_with_imm(l->b, IR_OP_QUAD_READ, IR_B32, offered(l, data), pattern & 0xff));
    else
        shuffle(l, data, swizzled_lane(l, pattern));
}

bool lift_lane_permute(lifter *l)
{
    const gcn_memory *memory = &l->inst->memory;
    switch (l->inst->op) {
    case GCN_OP_DS_SWIZZLE_B32: swizzle(l, memory->address, (uint32_t)memory->offset); return true;
    case GCN_OP_DS_BPERMUTE_B32:
        shuffle(l, memory->data, neighbour(l, addressed_lane(l)));
        return true;
    case GCN_OP_DS_PERMUTE_B32: scatter(l); return true;
    default: return false;
    }
}
