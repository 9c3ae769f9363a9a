/* SMRD and SMEM. */
#include "recompiler/ir/wide_integer.h"
#include "recompiler/lift/memory.h"
#include "recompiler/lift/wave_state.h"
#include "recompiler/support/bits.h"

/* The registers that an instruction's addresses share. */
typedef struct scalar_base {
    ir_ref words[2]; /* a pointer, or a V# and none */
    ir_ref offset;
    int32_t constant;
} scalar_base;

/* With 2 GiB or more, the constant is the real address and the registers may point at nothing. */
static void add_far_constant(lifter *l, scalar_base *base)
{
    uint64_t distance = (uint64_t)gcn_scalar_offset(&l->inst->memory);
    if (!base->words[1])
        lift_refuse(l, "a scalar load from a buffer has an offset of 2 GiB or more");
    wide_integer pointer = {2, {base->words[0], base->words[1]}};
    pointer = wide_add(l->b, IR_OP_IADD, pointer, wide_constant(l->b, 2, distance));
    *base = (scalar_base){{pointer.words[0], pointer.words[1]}, base->offset, 0};
}

static scalar_base read_base(lifter *l)
{
    const gcn_memory *memory = &l->inst->memory;
    scalar_base base = {.offset = lift_read_optional(l, memory->soffset),
                        .constant = memory->offset};
    if (lift_op_info(l)->flags & GCN_BUFFER)
        base.words[0] = lift_read_vector(l, memory->base, 4);
    else
        lift_read_pair(l, memory->base, base.words);
    if (memory->offset1)
        add_far_constant(l, &base);
    return base;
}

static ir_ref scalar_address(lifter *l, const scalar_base *base, uint32_t skip)
{
    uint32_t constant = ((uint32_t)base->constant & ~3u) + skip;
    if (base->words[1] && base->constant < 0)
        return lift_pointer_address(l, IR_ADDRESS_SCALAR, base->words, base->offset,
                                    (int32_t)constant);
    ir_inst address = {
        .op = base->words[1] ? IR_OP_POINTER_ADDRESS : IR_OP_BUFFER_ADDRESS,
        .type = IR_ADDRESS,
        .flags = IR_ADDRESS_SCALAR,
        .arg = {base->words[0], base->words[1], base->offset, ir_u32(l->b, constant)}};
    return ir_build_in_place(l->b, &address);
}

static void load_words(lifter *l, const scalar_base *base)
{
    bool may_change = l->inst->memory.glc || l->scalar_cache_is_invalidated;
    uint32_t words = l->inst->dst_dwords;
    for (uint32_t first = 0; first < words; first += 4) {
        ir_inst group = {.op = may_change ? IR_OP_LOAD : IR_OP_LOAD_INVARIANT,
                         .type = (uint8_t)ir_vector_type(min_u32(words - first, 4)),
                         .flags = may_change ? IR_ACCESS_COHERENT : 0,
                         .arg = {IR_TRUE, scalar_address(l, base, 4 * first)}};
        lift_write_vector(l, operand_word(l->inst->dst, first), ir_build_in_place(l->b, &group));
    }
}

/* The wave does these once, whatever EXEC is. Its first lane is always launched. */
static void change_memory(lifter *l, const scalar_base *base)
{
    ir_builder *b = l->b;
    const gcn_inst *inst = l->inst;
    ir_ref on = ir_binary(b, IR_OP_IEQ, lift_lane(l), IR_ZERO);
    ir_ref address = scalar_address(l, base, 0);
    if (lift_op_info(l)->kind == GCN_KIND_STORE) {
        ir_typed(b, IR_OP_STORE, IR_VOID, on, address,
                 lift_read_vector(l, inst->memory.data, inst->memory.data_dwords));
        return;
    }
    ir_ref old = lift_atomic_on_data(l, on, address);
    for (uint32_t i = 0; i < inst->dst_dwords; i++) {
        ir_ref word = inst->dst_dwords == 1 ? old : i ? ir_high(b, old) : ir_low(b, old);
        lift_write(l, operand_word(inst->dst, i), ir_binary(b, IR_OP_READ_LANE, word, IR_ZERO));
    }
}

/* Time passes only by being read, which is enough for a loop that waits for it. */
ir_ref lift_read_clock(lifter *l, ir_ref *high)
{
    enum { TICKS_PER_READ_SHIFT = 10 };
    ir_builder *b = l->b;
    ir_ref reads = ir_binary_u32(b, IR_OP_IADD, lift_variable(l, LIFT_VARIABLE_CLOCK), 1);
    lift_set_variable(l, LIFT_VARIABLE_CLOCK, reads);
    *high = ir_binary_u32(b, IR_OP_SHR, reads, 32 - TICKS_PER_READ_SHIFT);
    return ir_binary_u32(b, IR_OP_SHL, reads, TICKS_PER_READ_SHIFT);
}

/* In words. The base counts only where it lies within the wave's part of the ring, whose address
 * is in the first two user SGPRs. Any other base is taken for that part's start. */
static ir_ref place_in_scratch(lifter *l)
{
    ir_builder *b = l->b;
    const gcn_memory *memory = &l->inst->memory;
    ir_ref place = ir_binary_u32(b, IR_OP_SHL, lift_read_optional(l, memory->soffset), 6);
    place = ir_binary_u32(b, IR_OP_IADD, place, (uint32_t)memory->offset);
    if (l->shader->user_sgprs) {
        ir_ref ring = ir_read_input(b, IR_INPUT_USER_SGPR, UINT32_MAX);
        ir_ref skip = ir_sub(b, lift_read(l, memory->base), ring);
        ir_ref is_within =
            ir_binary_u32(b, IR_OP_ULT, skip, l->shader->scratch_size * l->shader->wave_size);
        place = ir_add(b, place, ir_select(b, is_within, skip, IR_ZERO));
    }
    return ir_binary_u32(b, IR_OP_SHR, place, 2);
}

/* A wave's scratch interleaves the words of its lanes, so each word is some lane's own. */
static void access_scratch(lifter *l)
{
    ir_builder *b = l->b;
    const gcn_inst *inst = l->inst;
    ir_ref first = place_in_scratch(l);
    for (uint32_t i = 0; i < lift_op_info(l)->bytes / 4u; i++) {
        ir_ref place = ir_binary_u32(b, IR_OP_IADD, first, i);
        ir_ref owner = ir_binary_u32(b, IR_OP_AND, place, l->shader->wave_size - 1);
        ir_ref row = ir_binary_u32(b, IR_OP_SHR, place, l->shader->wave_size == 64 ? 6 : 5);
        ir_ref address = ir_with_imm(b, IR_OP_SCRATCH_ADDRESS, IR_ADDRESS,
                                     ir_binary_u32(b, IR_OP_SHL, row, 2), 0);
        if (inst->dst_dwords) {
            ir_ref words = ir_typed(b, IR_OP_LOAD, IR_B32, IR_TRUE, address, IR_NONE);
            lift_write(l, operand_word(inst->dst, i), ir_binary(b, IR_OP_READ_LANE, words, owner));
        } else {
            ir_ref on = ir_binary(b, IR_OP_IEQ, lift_lane(l), owner);
            ir_typed(b, IR_OP_STORE, IR_VOID, on, address,
                     lift_read(l, operand_word(inst->memory.data, i)));
        }
    }
}

void lift_scalar_memory(lifter *l)
{
    const gcn_op_info *info = lift_op_info(l);
    if (info->kind == GCN_KIND_CACHE)
        return;
    if (l->inst->op == GCN_OP_S_GET_WAVEID_IN_WORKGROUP) {
        lift_write(l, l->inst->dst, ir_read_input(l->b, IR_INPUT_WAVE, l->shader->group_waves - 1));
        return;
    }
    if (info->flags & GCN_SCRATCH) {
        access_scratch(l);
        return;
    }
    if (!info->bytes) {
        ir_ref time[2];
        time[0] = lift_read_clock(l, &time[1]);
        lift_write_pair(l, l->inst->dst, time);
        return;
    }
    scalar_base base = read_base(l);
    if (info->kind == GCN_KIND_LOAD)
        load_words(l, &base);
    else
        change_memory(l, &base);
}
