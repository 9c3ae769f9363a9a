/* DS instructions that use LDS or GDS. */
#include "recompiler/lift/integers.h"
#include "recompiler/lift/memory.h"
#include "recompiler/lift/refusals.h"
#include "recompiler/lift/wave_state.h"
#include "recompiler/support/bits.h"

static bool is_gfx7(const lifter *l)
{
    return l->shader->isa == GCNSPV_ISA_GFX7;
}

/* M0 is the window of GDS, and on gfx7 the limit of LDS. */
static ir_ref share_address(lifter *l, ir_ref offset)
{
    bool gds = l->inst->memory.gds;
    ir_ref m0 = gds || is_gfx7(l) ? lift_read(l, GCN_M0) : IR_NONE;
    return ir_typed(l->b, gds ? IR_OP_GDS_ADDRESS : IR_OP_LDS_ADDRESS, IR_ADDRESS, offset, m0,
                    IR_NONE);
}

static ir_ref lane_offset(lifter *l)
{
    ir_builder *b = l->b;
    if (!(lift_op_info(l)->flags & GCN_ADDTID))
        return lift_read(l, l->inst->memory.address);
    ir_ref start = ir_binary_u32(b, IR_OP_AND, lift_read(l, GCN_M0), 0xffff);
    return ir_add(b, start, ir_binary_u32(b, IR_OP_SHL, lift_lane(l), 2));
}

/* gfx7 aligns a whole access, and gfx10 only its words. */
static ir_ref access_address(lifter *l, ir_ref start, int32_t constant)
{
    uint32_t bytes = lift_op_info(l)->bytes;
    uint32_t mask = !is_gfx7(l) || bytes <= 4 ? 0 : bytes == 8 ? 7 : 15;
    ir_ref offset = start;
    /* The constant is added last where it can be, so that neighbours share the rest. */
    if ((uint32_t)constant & mask)
        offset = ir_binary_u32(l->b, IR_OP_IADD, offset, (uint32_t)constant & mask);
    if (mask)
        offset = ir_binary_u32(l->b, IR_OP_AND, offset, ~mask);
    if ((uint32_t)constant & ~mask)
        offset = ir_binary_u32(l->b, IR_OP_IADD, offset, (uint32_t)constant & ~mask);
    return share_address(l, offset);
}

static ir_ref single_atomic(lifter *l, ir_ref address)
{
    const gcn_op_info *info = lift_op_info(l);
    const gcn_memory *memory = &l->inst->memory;
    gcn_atomic kind = (gcn_atomic)info->atomic;
    bool compares = kind == GCN_ATOMIC_CMPSWAP || kind == GCN_ATOMIC_FCMPSWAP;
    ir_ref operands[2] = {lift_read_number(l, memory->data, info->bytes), IR_NONE};
    if (info->ds_data_count > 1 && !(info->flags & GCN_PAIR))
        operands[1] = lift_read_number(l, memory->data1, info->bytes);
    return lift_atomic(l, lift_exec(l), address, kind, operands[compares], operands[!compares]);
}

/* Every operand is read before a destination is written, since they may overlap. */
static void access_memory(lifter *l)
{
    const gcn_inst *inst = l->inst;
    const gcn_op_info *info = lift_op_info(l);
    ir_ref start = lane_offset(l);
    ir_ref first = access_address(l, start, inst->memory.offset);
    bool is_pair = info->flags & GCN_PAIR;
    /* Equal offsets make one access, with the first data. */
    bool has_second = is_pair && inst->memory.offset != inst->memory.offset1;
    ir_ref second = has_second ? access_address(l, start, inst->memory.offset1) : IR_NONE;
    if (info->kind == GCN_KIND_STORE) {
        lift_store(l, first, inst->memory.data);
        if (second)
            lift_store(l, second, inst->memory.data1);
        return;
    }

    ir_ref value = info->kind == GCN_KIND_LOAD ? lift_load(l, first) : single_atomic(l, first);
    ir_ref other = value;
    if (second && info->kind == GCN_KIND_LOAD) {
        other = lift_load(l, second);
    } else if (second) {
        ir_ref data = lift_read_number(l, inst->memory.data1, info->bytes);
        other = lift_atomic(l, lift_exec(l), second, GCN_ATOMIC_SWAP, data, IR_NONE);
    }
    if (inst->dst_dwords)
        lift_write_loaded(l, inst->dst, value);
    if (is_pair)
        lift_write_vector(l, operand_word(inst->dst, info->bytes / 4u), other);
}

/* One atomic for the wave, by its first lane, whose old value every lane gets. */
static void update_counter(lifter *l, ir_ref address, gcn_atomic kind, ir_ref data)
{
    ir_builder *b = l->b;
    ir_ref exec = lift_exec(l);
    ir_ref lane = lift_lane(l);
    ir_ref first = ir_binary(b, IR_OP_READ_FIRST, lane, exec);
    ir_ref on = ir_and(b, exec, ir_binary(b, IR_OP_IEQ, lane, first));
    ir_ref old = lift_atomic(l, on, address, kind, data, IR_NONE);
    lift_write(l, l->inst->dst, ir_binary(b, IR_OP_READ_FIRST, old, exec));
}

static void count_lanes(lifter *l, gcn_atomic kind)
{
    ir_ref address = share_address(l, ir_u32(l->b, (uint32_t)l->inst->memory.offset));
    update_counter(l, address, kind, lift_count_active_lanes(l));
}

/* Vulkan can't hold a wave back until the older ones have come, so this gets a caveat. The low half
 * of M0 has the wave's place in that order, and not the size of a window. */
static void ordered_count(lifter *l)
{
    enum { SWAPS = 12, MORE_WORDS = 14 };
    ir_builder *b = l->b;
    uint32_t control = (uint32_t)l->inst->memory.offset;
    if (!is_gfx7(l) && bit_field(control, MORE_WORDS, 2))
        lift_refuse(l, "a count of several words belongs to streamout, which is not supported");
    l->known->ordered_count = min_u32(l->known->ordered_count, l->inst->offset);
    ir_ref window = ir_binary_u32(b, IR_OP_OR, lift_read(l, GCN_M0), 0xffff);
    ir_ref address =
        ir_typed(b, IR_OP_GDS_ADDRESS, IR_ADDRESS, ir_u32(b, control & 0xfc), window, IR_NONE);
    update_counter(l, address, bit_field(control, SWAPS, 1) ? GCN_ATOMIC_SWAP : GCN_ATOMIC_ADD,
                   lift_read(l, l->inst->memory.address));
}

/* Each word of the data is stored, without its top bit, if that bit is set. */
static void exchange_marked_words(lifter *l)
{
    ir_builder *b = l->b;
    const gcn_memory *memory = &l->inst->memory;
    ir_ref start =
        ir_binary_u32(b, IR_OP_IADD, lift_read(l, memory->address), (uint32_t)memory->offset);
    start = int_mask(b, start, 0xfff8);
    ir_ref old[2];
    for (uint32_t i = 0; i < 2; i++) {
        ir_ref data = lift_read(l, operand_word(memory->data, i));
        ir_ref mask = ir_binary_u32(b, IR_OP_SAR, data, 31);
        ir_ref bits = ir_and(b, mask, int_mask(b, data, INT32_MAX));
        ir_ref address = share_address(l, ir_binary_u32(b, IR_OP_IADD, start, 4 * i));
        old[i] = lift_atomic(l, lift_exec(l), address, GCN_ATOMIC_MSKOR, mask, bits);
    }
    lift_write_pair(l, l->inst->dst, old);
}

/* M0 has the address, and above it the size's logarithm and whether the value is signed. */
ir_ref lift_read_lds_direct(lifter *l)
{
    ir_builder *b = l->b;
    if (l->shader->stage != GCNSPV_STAGE_COMPUTE)
        lift_refuse(l, "lds_direct can't read what the hardware puts in a graphics stage's LDS");
    ir_ref m0 = lift_read(l, GCN_M0);
    ir_ref address = ir_with_imm(b, IR_OP_LDS_ADDRESS, IR_ADDRESS, int_mask(b, m0, 0xfffc), 0);
    ir_ref word = ir_typed(b, IR_OP_LOAD, IR_B32, IR_TRUE, address, IR_NONE);
    ir_ref size = ir_binary_u32(b, IR_OP_UMIN, ir_field(b, IR_OP_UBFE, m0, 16, 2), 2);
    ir_ref bits = ir_binary(b, IR_OP_SHL, ir_u32(b, 8), size);
    ir_ref first = ir_binary_u32(b, IR_OP_SHL, m0, 3);
    first = ir_and(b, first, int_subtract_from(b, 32, bits));
    ir_ref is_signed = int_is_nonzero(b, int_mask(b, m0, 1u << 18));
    ir_ref extended = ir_ternary(b, IR_OP_SBFE, word, first, bits);
    return ir_select(b, is_signed, extended, ir_ternary(b, IR_OP_UBFE, word, first, bits));
}

/* The ds_*_src2_* forms, which take their operand from a second place in memory. */
typedef struct memory_operand_form {
    uint16_t narrow; /* gcn_op */
    uint16_t wide;
    gcn_atomic kind;
} memory_operand_form;

#define FORM(name, narrow, wide, kind)                                                      \
    {                                                                                       \
        GCN_OP_DS_##name##_SRC2_##narrow, GCN_OP_DS_##name##_SRC2_##wide, GCN_ATOMIC_##kind \
    }
static const memory_operand_form memory_operand_forms[] = {
    FORM(ADD, U32, U64, ADD),  FORM(SUB, U32, U64, SUB),  FORM(RSUB, U32, U64, RSUB),
    FORM(INC, U32, U64, INC),  FORM(DEC, U32, U64, DEC),  FORM(MIN, I32, I64, SMIN),
    FORM(MAX, I32, I64, SMAX), FORM(MIN, U32, U64, UMIN), FORM(MAX, U32, U64, UMAX),
    FORM(MIN, F32, F64, FMIN), FORM(MAX, F32, F64, FMAX), FORM(AND, B32, B64, AND),
    FORM(OR, B32, B64, OR),    FORM(XOR, B32, B64, XOR),  FORM(WRITE, B32, B64, SWAP),
    FORM(ADD, F32, F32, FADD),
};
#undef FORM

/* The distance, in words, is in the offset or, if that has its top bit set, in the address. */
static void combine_places(lifter *l, const memory_operand_form *form)
{
    ir_builder *b = l->b;
    bool wide = l->inst->op != form->narrow;
    uint32_t control = (uint32_t)l->inst->memory.offset;
    bool is_per_lane = control >> 15;
    ir_ref place = lift_read(l, l->inst->memory.address);
    ir_ref distance =
        ir_field(b, IR_OP_SBFE, is_per_lane ? place : ir_u32(b, control), is_per_lane ? 17 : 0, 15);
    place = ir_binary_u32(b, IR_OP_AND, place, (is_per_lane ? 0x1ffffu : ~0u) & (wide ? ~7u : ~0u));
    ir_ref source = share_address(l, ir_add(b, place, ir_binary_u32(b, IR_OP_SHL, distance, 2)));
    ir_ref data = ir_typed(b, IR_OP_LOAD, wide ? IR_B32X2 : IR_B32, lift_exec(l), source, IR_NONE);
    if (wide) {
        ir_ref low = ir_extract(b, data, 0);
        data = ir_pack(b, low, ir_extract(b, data, 1));
    }
    ir_ref target = share_address(l, place);
    lift_atomic(l, lift_exec(l), target, form->kind, data, IR_NONE);
}

static void lift_uncommon(lifter *l)
{
    gcn_op op = (gcn_op)l->inst->op;
    for (uint32_t i = 0; i < COUNT_OF(memory_operand_forms); i++) {
        if (op == memory_operand_forms[i].narrow || op == memory_operand_forms[i].wide) {
            combine_places(l, &memory_operand_forms[i]);
            return;
        }
    }
    if (op == GCN_OP_DS_APPEND || op == GCN_OP_DS_CONSUME)
        count_lanes(l, op == GCN_OP_DS_APPEND ? GCN_ATOMIC_ADD : GCN_ATOMIC_SUB);
    else if (op == GCN_OP_DS_ORDERED_COUNT)
        ordered_count(l);
    else if (op == GCN_OP_DS_CONDXCHG32_RTN_B64)
        exchange_marked_words(l);
    else if (op != GCN_OP_DS_NOP)
        lift_refuse_opcode(l);
}

void lift_data_share(lifter *l)
{
    if (lift_op_info(l)->bytes)
        access_memory(l);
    else if (!lift_lane_permute(l))
        lift_uncommon(l);
}
