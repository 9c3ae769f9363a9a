/* DS instructions that use LDS or GDS. */
#include "recompiler/lift/memory.h"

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

/* One atomic for the wave, whose old value every lane gets. */
static void count_lanes(lifter *l, gcn_atomic kind)
{
    ir_builder *b = l->b;
    ir_ref exec = lift_exec(l);
    ir_ref lane = lift_lane(l);
    ir_ref first = ir_binary(b, IR_OP_READ_FIRST, lane, exec);
    ir_ref on = ir_and(b, exec, ir_binary(b, IR_OP_IEQ, lane, first));
    ir_ref address = share_address(l, ir_u32(b, (uint32_t)l->inst->memory.offset));
    ir_ref old = lift_atomic(l, on, address, kind, lift_count_active_lanes(l), IR_NONE);
    lift_write(l, l->inst->dst, ir_binary(b, IR_OP_READ_FIRST, old, exec));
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
    else if (lift_op_info(l)->flags & GCN_GDS_ONLY)
        lift_refuse(l, "Vulkan can't make workgroups wait for each other, or run in launch order");
    else if (op != GCN_OP_DS_NOP)
        lift_refuse(l, "the manuals don't say what this instruction does");
}

void lift_data_share(lifter *l)
{
    if (lift_op_info(l)->bytes)
        access_memory(l);
    else if (!lift_lane_permute(l))
        lift_uncommon(l);
}
