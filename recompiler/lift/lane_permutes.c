/* DS instructions that move values between the lanes of each 32, and use no memory. */
#include "recompiler/lift/memory.h"
#include "recompiler/support/bits.h"

enum { SWIZZLE_QUAD = 0x8000, SWIZZLE_ROTATE = 0xc000, SWIZZLE_FFT = 0xe000 };

/* The value in lane `source`, of this lane's 32. */
static ir_ref read_neighbour(lifter *l, ir_ref value, ir_ref source)
{
    ir_builder *b = l->b;
    ir_ref half = ir_binary_u32(b, IR_OP_AND, lift_lane(l), 32);
    ir_ref lane = ir_or(b, half, ir_binary_u32(b, IR_OP_AND, source, 31));
    return ir_binary(b, IR_OP_SHUFFLE, value, lane);
}

/* A lane that is off gives 0. */
static ir_ref offered(lifter *l, gcn_operand data)
{
    ir_ref value = lift_read(l, data);
    return ir_select(l->b, lift_exec(l), value, IR_ZERO);
}

static void gather(lifter *l, gcn_operand data, ir_ref source)
{
    lift_write(l, l->inst->dst, read_neighbour(l, offered(l, data), source));
}

static ir_ref swizzled_lane(lifter *l, uint32_t pattern)
{
    ir_builder *b = l->b;
    ir_ref lane = lift_lane(l);
    uint32_t mask = bit_field(pattern, 0, 5);
    bool has_modes = l->shader->isa != GCNSPV_ISA_GFX7;
    if (pattern < SWIZZLE_QUAD) {
        lane = ir_binary_u32(b, IR_OP_AND, lane, mask);
        lane = ir_binary_u32(b, IR_OP_OR, lane, bit_field(pattern, 5, 5));
        return ir_binary_u32(b, IR_OP_XOR, lane, bit_field(pattern, 10, 5));
    }
    ir_ref moved;
    if (has_modes && pattern >= SWIZZLE_FFT) {
        ir_ref shift = ir_unary(b, IR_OP_BIT_COUNT, ir_u32(b, mask));
        moved = ir_binary_u32(b, IR_OP_SHR, ir_unary(b, IR_OP_BIT_REVERSE, lane), 27);
        moved = ir_binary(b, IR_OP_SHR, moved, shift);
    } else if (has_modes && pattern >= SWIZZLE_ROTATE) {
        uint32_t distance = bit_field(pattern, 5, 5);
        moved = ir_binary_u32(b, IR_OP_IADD, lane,
                              bit_field(pattern, 10, 1) ? 32 - distance : distance);
        moved = ir_binary_u32(b, IR_OP_AND, moved, ~mask);
    } else {
        ir_ref shift = ir_binary_u32(b, IR_OP_SHL, ir_binary_u32(b, IR_OP_AND, lane, 3), 1);
        moved = ir_binary(b, IR_OP_SHR, ir_u32(b, pattern & 0xff), shift);
        moved = ir_binary_u32(b, IR_OP_AND, moved, 3);
        mask = 0x1c;
    }
    return ir_or(b, moved, ir_binary_u32(b, IR_OP_AND, lane, mask));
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
    ir_ref value = read_neighbour(l, data, ir_unary(b, IR_OP_FIND_UMSB, senders));
    lift_write(l, l->inst->dst,
               ir_select(b, ir_binary(b, IR_OP_IEQ, senders, IR_ZERO), IR_ZERO, value));
}

static void swizzle(lifter *l, gcn_operand data, uint32_t pattern)
{
    if (l->shader->stage == GCNSPV_STAGE_PIXEL && pattern >= SWIZZLE_QUAD &&
        pattern < SWIZZLE_ROTATE)
        lift_write(l, l->inst->dst,
                   ir_with_imm(l->b, IR_OP_QUAD_READ, IR_B32, offered(l, data), pattern & 0xff));
    else
        gather(l, data, swizzled_lane(l, pattern));
}

bool lift_lane_permute(lifter *l)
{
    const gcn_memory *memory = &l->inst->memory;
    switch (l->inst->op) {
    case GCN_OP_DS_SWIZZLE_B32: swizzle(l, memory->address, (uint32_t)memory->offset); return true;
    case GCN_OP_DS_BPERMUTE_B32: gather(l, memory->data, addressed_lane(l)); return true;
    case GCN_OP_DS_PERMUTE_B32: scatter(l); return true;
    default: return false;
    }
}
