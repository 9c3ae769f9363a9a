/* Instructions that read or name other lanes. */
#include "recompiler/ir/conditions.h"
#include "recompiler/ir/uniformity.h"
#include "recompiler/lift/vector_alu.h"

enum { ROW_LANES = 16 };

/* The two halves of a count over all ones add up to the lane's index. */
static ir_ref complete_lane_index(vector_op *v, ir_ref other_half)
{
    ir_ref addend = v->src[1];
    if (addend == other_half)
        return lift_lane(v->l);
    ir_inst sum = *ir_at(v->b->fn, addend);
    if (sum.op != IR_OP_IADD || (sum.arg[0] != other_half && sum.arg[1] != other_half))
        return IR_NONE;
    return ir_add(v->b, lift_lane(v->l), sum.arg[sum.arg[0] == other_half]);
}

ir_ref vector_count_lanes_below(vector_op *v, bool upper_lanes)
{
    ir_builder *b = v->b;
    ir_ref lane = lift_lane(v->l);
    ir_ref below[2] = {lane, IR_ZERO};
    if (v->l->shader->wave_size == 64) {
        below[0] = ir_binary_u32(b, IR_OP_UMIN, lane, 32);
        below[1] = ir_sub(b, lane, below[0]);
    }
    ir_ref count = below[upper_lanes];
    uint32_t mask;
    if (count == IR_ZERO)
        return v->src[1];
    if (!ir_match_u32(b, v->src[0], &mask) || mask != UINT32_MAX) {
        ir_ref bits = ir_ternary(b, IR_OP_UBFE, v->src[0], IR_ZERO, count);
        return ir_add(b, ir_unary(b, IR_OP_BIT_COUNT, bits), v->src[1]);
    }
    ir_ref index = complete_lane_index(v, below[!upper_lanes]);
    return index != IR_NONE ? index : ir_add(b, count, v->src[1]);
}

/* With no lane, by the instruction's pattern for a pixel's quad. */
static ir_ref read_from(vector_op *v, ir_ref value, ir_ref lane)
{
    return lane ? ir_binary(v->b, IR_OP_SHUFFLE, value, lane)
                : ir_with_imm(v->b, IR_OP_QUAD_READ, IR_B32, value, v->inst->dpp.control);
}

/* A lane has no source when that is out of its row, or is off and may not be fetched. It then
 * reads 0, or doesn't write. */
static void fetch(vector_op *v, ir_ref lane, ir_ref in_row, bool fetch_inactive, bool reads_zero)
{
    ir_builder *b = v->b;
    ir_ref value = v->moved ? v->moved : lift_read_all_lanes(v->l, v->inst->src[0]);
    ir_ref exec = lift_exec(v->l);
    ir_ref has_source = in_row;
    if (!fetch_inactive && exec != IR_TRUE) {
        ir_ref source_is_on = read_from(v, int_constant_if(b, exec, 1, IR_ZERO), lane);
        has_source = ir_and(b, in_row, int_is_nonzero(b, source_is_on));
    }
    v->moved = read_from(v, value, lane);
    if (reads_zero)
        v->moved = ir_select(b, has_source, v->moved, IR_ZERO);
    else
        v->enabled = has_source;
}

/* The lane at `position`, modulo the group's size, in this lane's group. */
static ir_ref lane_in_group(vector_op *v, ir_ref position, uint32_t group_bits)
{
    return ir_insert_field(v->b, lift_lane(v->l), position, 0, group_bits);
}

/* The PS4 Pro's moves by one lane, and its broadcasts of the lane before a row or a half. */
static ir_ref lane_beyond_row(vector_op *v, ir_ref *exists)
{
    ir_builder *b = v->b;
    uint32_t control = v->inst->dpp.control;
    ir_ref lane = lift_lane(v->l);
    if (control >= GCN_DPP_ROW_BCAST15)
        lane = int_mask(b, lane, control == GCN_DPP_ROW_BCAST15 ? 48 : 32);
    lane = ir_binary_u32(b, control < GCN_DPP_WAVE_SHR ? IR_OP_IADD : IR_OP_ISUB, lane, 1);
    if (control != GCN_DPP_WAVE_ROL && control != GCN_DPP_WAVE_ROR)
        *exists = ir_binary_u32(b, IR_OP_ULT, lane, 64);
    return int_mask(b, lane, 63);
}

static ir_ref dpp16_lane(vector_op *v, ir_ref *in_row)
{
    ir_builder *b = v->b;
    uint32_t control = v->inst->dpp.control;
    uint32_t amount = control % ROW_LANES;
    if (control <= GCN_DPP_QUAD_PERM_LAST)
        return v->l->shader->stage == GCNSPV_STAGE_PIXEL ? IR_NONE
                                                         : lift_lane_by_table(v->l, control, 2);

    ir_ref lane = lift_lane(v->l);
    switch (control - amount) {
    case GCN_DPP_WAVE_SHL: return lane_beyond_row(v, in_row);
    case GCN_DPP_ROW_MIRROR:
        if (control >= GCN_DPP_ROW_BCAST15)
            return lane_beyond_row(v, in_row);
        return ir_binary_u32(b, IR_OP_XOR, lane, control == GCN_DPP_ROW_MIRROR ? 15 : 7);
    case GCN_DPP_ROW_XMASK: return ir_binary_u32(b, IR_OP_XOR, lane, amount);
    case GCN_DPP_ROW_SHARE: return lane_in_group(v, ir_u32(b, amount), 4);
    default: break;
    }
    ir_op direction = control - amount == GCN_DPP_ROW_SHL ? IR_OP_IADD : IR_OP_ISUB;
    ir_ref position = ir_binary_u32(b, direction, int_mask(b, lane, ROW_LANES - 1), amount);
    if (control - amount != GCN_DPP_ROW_ROR)
        *in_row = ir_binary_u32(b, IR_OP_ULT, position, ROW_LANES);
    return lane_in_group(v, position, 4);
}

/* The mask has a bit for each value of two bits of the lane's index. */
static void apply_lane_mask(vector_op *v, uint32_t mask, uint32_t first_bit)
{
    ir_builder *b = v->b;
    if (mask == 0xf)
        return;
    ir_ref index = ir_field(b, IR_OP_UBFE, lift_lane(v->l), first_bit, 2);
    ir_ref bit = int_mask(b, ir_binary(b, IR_OP_SHR, ir_u32(b, mask), index), 1);
    v->enabled = ir_and(b, v->enabled, int_is_nonzero(b, bit));
}

void vector_fetch_dpp(vector_op *v)
{
    const gcn_dpp *dpp = &v->inst->dpp;
    if (v->inst->extension == GCN_EXT_DPP8) {
        fetch(v, lift_lane_by_table(v->l, dpp->control, 3), IR_TRUE, dpp->fetch_inactive, true);
        return;
    }
    ir_ref in_row = IR_TRUE;
    ir_ref lane = dpp16_lane(v, &in_row);
    fetch(v, lane, in_row, dpp->fetch_inactive, dpp->bound_ctrl);
    apply_lane_mask(v, dpp->row_mask, 4);
    apply_lane_mask(v, dpp->bank_mask, 2);
}

/* op_sel holds DPP's fetch_inactive and bound_ctrl. */
static void permute_rows(vector_op *v, uint32_t row_flip)
{
    ir_builder *b = v->b;
    ir_ref own = lift_lane(v->l);
    ir_ref low = lift_read(v->l, v->inst->src[1]);
    ir_ref high = lift_read(v->l, v->inst->src[2]);
    ir_ref table = ir_select(b, int_is_zero(b, int_mask(b, own, 8)), low, high);
    uint32_t digits = 0;
    bool is_one_position = ir_match_u32(b, table, &digits) && digits == (digits & 15) * 0x11111111;
    ir_ref position = is_one_position
                          ? ir_u32(b, digits & 15)
                          : int_shift(b, IR_OP_SHR, table, ir_binary_u32(b, IR_OP_SHL, own, 2));
    ir_ref lane = ir_binary_u32(b, IR_OP_XOR, lane_in_group(v, position, 4), row_flip);
    fetch(v, lane, IR_TRUE, vector_bit(v->inst->op_sel, 0), vector_bit(v->inst->op_sel, 1));
    vector_write_bits(v, v->moved);
}

static ir_ref named_lane(vector_op *v)
{
    return int_mask(v->b, lift_read(v->l, v->inst->src[1]), v->l->shader->wave_size - 1);
}

static void read_lane(vector_op *v, ir_op op, ir_ref which)
{
    ir_ref value = lift_read_all_lanes(v->l, v->inst->src[0]);
    lift_write(v->l, v->inst->dst, ir_binary(v->b, op, value, which));
}

static void write_lane(vector_op *v)
{
    ir_ref lane = named_lane(v);
    ir_ref is_named = ir_binary(v->b, IR_OP_IEQ, lift_lane(v->l), lane);
    ir_ref value = lift_read(v->l, v->inst->src[0]);
    ir_ref old = lift_read_all_lanes(v->l, v->inst->dst);
    lift_write_all_lanes(v->l, v->inst->dst, ir_select(v->b, is_named, value, old));
}

/* Compilers use this to get a scalar back from an operation that only the vector unit has. */
static void read_first_lane(vector_op *v)
{
    lifter *l = v->l;
    const ir_function *fn = l->b->fn;
    ir_ref exec = lift_exec(l);
    bool has_a_lane =
        exec == IR_TRUE || (fn->is_per_lane ? exec == l->definitions.counted
                                            : ir_has_a_lane_in(fn, exec, l->b->block));
    ir_ref value = has_a_lane ? lift_read(l, l->inst->src[0]) : IR_NONE;
    if (value && ir_guess_spread(fn, value, false) == IR_PLAINLY_SAME)
        lift_write(l, l->inst->dst, value);
    else if (fn->is_per_lane)
        lift_write(l, l->inst->dst,
                   value ? lift_ask_lanes(l->b, IR_OP_READ_FIRST, value, exec)
                         : lift_stale_value(l->b, IR_B32));
    else
        read_lane(v, IR_OP_READ_FIRST, exec);
}

void vector_lane_move(vector_op *v)
{
    switch (v->inst->op) {
    case GCN_OP_V_READFIRSTLANE_B32: read_first_lane(v); break;
    case GCN_OP_V_READLANE_B32: read_lane(v, IR_OP_READ_LANE, named_lane(v)); break;
    case GCN_OP_V_WRITELANE_B32: write_lane(v); break;
    default: permute_rows(v, v->inst->op == GCN_OP_V_PERMLANEX16_B32 ? ROW_LANES : 0); break;
    }
}
