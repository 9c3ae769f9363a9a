/* The guest's registers and operands, as its instructions read and write them. */
#include "recompiler/lift/wave_state.h"
#include "recompiler/support/bits.h"

lifter *lift_create(ir_builder *b, const shader_info *shader, const guest_code *code,
                    lift_knowledge *known)
{
    lifter *l = NEW_SCRATCH(b->space, lifter, 1);
    uint32_t first = code->first_indexed_vgpr;
    l->b = b;
    l->shader = shader;
    l->code = code;
    l->known = known;
    l->insts_without_apertures = 0;
    l->inst = NULL;
    l->resumed.count = l->resumed.capacity = 0;
    l->scalar_cache_is_invalidated = code->invalidates_scalar_cache;
    l->first_indexed_vgpr = GCN_VGPR0 + first;
    l->indexed_vgpr_count = known->indexed_vgpr_end > first ? known->indexed_vgpr_end - first : 0;
    l->plain_vgpr_count = min_u32(first, shader->vgpr_count);
    uint32_t room = code->insts.count + code->branch_count * 20 + 32;
    l->definitions =
        (lift_definitions){.b = b, .records = {NEW_SCRATCH(b->space, lift_record, room), 0, room}};
    l->definitions.records.items[l->definitions.records.count++] =
        (lift_record){.kind = LIFT_DEFERRED, .serves = LIFT_NO_LANES}; /* for LIFT_STALE */
    l->may_vote = !b->fn->is_per_lane;
    room = code->branch_count * 48 + 16;
    l->definitions.incoming = (word_list){NEW_SCRATCH(b->space, lift_def, room), 0, room};
    return l;
}

ir_ref lift_variable(lifter *l, uint32_t variable)
{
    lift_def def = l->state->of[variable];
    return lift_is_value(def) ? def : lift_value_of(&l->definitions, def, variable);
}

ir_ref lift_find_exec(lifter *l)
{
    return l->exec = lift_variable(l, LIFT_VARIABLE_EXEC);
}

static void set_exec(lifter *l, lift_def bit)
{
    l->exec = lift_force(l, bit);
    lift_set_variable(l, LIFT_VARIABLE_EXEC, l->exec);
    /* In straight code, a pixel's reads see all that was written for the live ones as it is. */
    const ir_inst *mask = ir_at(l->b->fn, l->exec);
    bool is_harmless = ir_is_input(mask, IR_INPUT_LIVE) && l->b->fn->blocks.count == 1;
    l->known->has_predicates |= l->exec != IR_TRUE && !is_harmless;
}

ir_ref lift_lane(lifter *l)
{
    return ir_read_input(l->b, IR_INPUT_LANE, l->shader->wave_size - 1);
}

void lift_ask(lifter *l, uint8_t question, uint32_t subject, ir_ref value)
{
    /* The answers are known by then, and the meeting's phis would only blur them. */
    if (l->known->has_uneven_barriers)
        return;
    ir_inst ask = {.op = IR_OP_QUESTION, .flags = question, .imm = subject, .arg = {value}};
    ir_append(l->b, &ask);
}

/* ---- VGPRs ---- */

static ir_ref indexed_address(lifter *l, ir_ref index)
{
    ir_ref offset = ir_binary_u32(l->b, IR_OP_SHL, index, 2);
    return ir_with_imm(l->b, IR_OP_SCRATCH_ADDRESS, IR_ADDRESS, offset, l->indexed_vgpr_count);
}

ir_ref lift_read_indexed(lifter *l, ir_ref index)
{
    return ir_typed(l->b, IR_OP_LOAD, IR_B32, IR_TRUE, indexed_address(l, index), IR_NONE);
}

void lift_write_indexed(lifter *l, ir_ref on, ir_ref index, ir_ref value)
{
    ir_typed(l->b, IR_OP_STORE, IR_VOID, on, indexed_address(l, index), value);
}

static bool is_indexed(const lifter *l, uint32_t vgpr)
{
    return vgpr - l->first_indexed_vgpr < l->indexed_vgpr_count;
}

/* Notes the answer, for the next read under the same EXEC. One that was put together from several
 * writes is noted already, and for more lanes. */
static ir_ref answer(lifter *l, lift_def def, ir_ref value)
{
    if ((def & (LIFT_RECORD | LIFT_MASK)) != LIFT_RECORD)
        return value;
    lift_record *record = lift_record_of(&l->definitions, def);
    if (value == record->value || value == record->masked.latest) {
        record->answer = value;
        record->serves = l->exec;
    }
    return value;
}

static ir_ref read_indexed_vgpr(lifter *l, uint32_t vgpr)
{
    return lift_read_indexed(l, ir_u32(l->b, vgpr - l->first_indexed_vgpr));
}

/* The low half of the wave writes first, and then the high half. */
static ir_ref shared_after_write(lifter *l, uint32_t vgpr, ir_ref lanes, ir_ref value)
{
    ir_builder *b = l->b;
    ir_ref result = lift_variable(l, vgpr);
    ir_ref column = ir_binary_u32(b, IR_OP_AND, lift_lane(l), 31);
    for (uint32_t half = 0; half < 2; half++) {
        ir_ref writes =
            ir_mask_bit(b, ir_with_imm(b, IR_OP_BALLOT, IR_B32, lanes, half), IR_NONE, column);
        ir_ref writer = ir_binary_u32(b, IR_OP_OR, column, half * 32);
        result = ir_select(b, writes, ir_binary(b, IR_OP_SHUFFLE, value, writer), result);
    }
    return result;
}

static void write_in_lanes(lifter *l, uint32_t vgpr, ir_ref lanes, ir_ref value)
{
    lift_definitions *d = &l->definitions;
    lift_def below = l->state->of[vgpr];
    const lift_record *last = lift_as_record(d, below, LIFT_MASKED);
    if (last && (last->masked.exec == lanes || lift_is_within(l->b->fn, last->masked.exec, lanes)))
        below = last->masked.below;
    lift_add_masked(d, lanes, value, below, &l->state->of[vgpr]);
    lift_set_add(&l->written, vgpr);
}

NOT_INLINED static void write_vgpr(lifter *l, uint32_t vgpr, ir_ref lanes, ir_ref value)
{
    if (vgpr - GCN_VGPR0 - l->shader->vgpr_count < l->shader->shared_vgpr_count) {
        value = shared_after_write(l, vgpr, lanes, value);
        lanes = IR_TRUE;
    }
    if (is_indexed(l, vgpr)) {
        lift_write_indexed(l, lanes, ir_u32(l->b, vgpr - l->first_indexed_vgpr), value);
        return;
    }
    if (lanes == IR_TRUE)
        lift_set_variable(l, vgpr, value);
    else
        write_in_lanes(l, vgpr, lanes, value);
}

ir_ref lift_read_all_lanes(lifter *l, gcn_operand operand)
{
    if (!gcn_is_vgpr(operand))
        return lift_read(l, operand);
    return is_indexed(l, operand) ? read_indexed_vgpr(l, operand) : lift_variable(l, operand);
}

void lift_write_all_lanes(lifter *l, gcn_operand vgpr, ir_ref value)
{
    write_vgpr(l, vgpr, IR_TRUE, value);
}

/* ---- Scalar registers and constants ---- */

static bool is_wave64(const lifter *l)
{
    return l->shader->wave_size == 64;
}

/* In wave32, exec_hi is a register like any other. */
static bool is_exec(const lifter *l, uint32_t operand)
{
    return operand == GCN_EXEC_LO || (operand == GCN_EXEC_HI && is_wave64(l));
}

static ir_ref read_scalar(lifter *l, uint32_t operand)
{
    if (operand == GCN_NULL)
        return IR_ZERO;
    if (is_exec(l, operand))
        return lift_value_of(&l->definitions, lift_exec(l) | LIFT_MASK, operand);
    return answer(l, l->state->of[operand], lift_variable(l, operand));
}

static uint64_t inline_constant(lifter *l, gcn_operand operand, bool is_double)
{
    static const uint32_t floats[] = {0x3f000000, 0xbf000000, 0x3f800000, 0xbf800000, 0x40000000,
                                      0xc0000000, 0x40800000, 0xc0800000, 0x3e22f983};
    static const uint64_t doubles[] = {0x3fe0000000000000, 0xbfe0000000000000, 0x3ff0000000000000,
                                       0xbff0000000000000, 0x4000000000000000, 0xc000000000000000,
                                       0x4010000000000000, 0xc010000000000000, 0x3fc45f306dc9c882};
    if (operand == GCN_LITERAL)
        return l->inst->literal;
    if (operand <= GCN_INT_64)
        return (uint64_t)operand - GCN_INT_0;
    if (operand <= GCN_INT_MINUS_16)
        return (uint64_t)GCN_INT_64 - operand;
    if (operand <= GCN_PRIVATE_LIMIT)
        return (uint64_t)(operand < GCN_PRIVATE_BASE ? SHARED_APERTURE : PRIVATE_APERTURE) << 32 |
               (operand == GCN_SHARED_LIMIT || operand == GCN_PRIVATE_LIMIT ? UINT32_MAX : 0);
    if (operand < GCN_FLOAT_HALF || operand > GCN_FLOAT_INV_2PI)
        lift_refuse(l, "the host has no primitive-ordered pixel shading");
    return is_double ? doubles[operand - GCN_FLOAT_HALF] : floats[operand - GCN_FLOAT_HALF];
}

static bool is_status_bit(gcn_operand operand)
{
    return operand == GCN_SCC || operand == GCN_VCCZ || operand == GCN_EXECZ;
}

NOT_INLINED static ir_ref read_status_bit(lifter *l, gcn_operand operand)
{
    ir_ref one = ir_u32(l->b, 1);
    if (operand == GCN_SCC)
        return ir_select(l->b, lift_scc(l), one, IR_ZERO);
    uint32_t mask = operand == GCN_VCCZ ? GCN_VCC_LO : GCN_EXEC_LO;
    ir_ref bits = read_scalar(l, mask);
    if (is_wave64(l))
        bits = ir_or(l->b, bits, read_scalar(l, mask + 1));
    return ir_select(l->b, ir_binary(l->b, IR_OP_IEQ, bits, IR_ZERO), one, IR_ZERO);
}

ir_ref lift_find_operand(lifter *l, gcn_operand operand)
{
    lift_record *join = lift_as_record(&l->definitions, l->state->of[operand], LIFT_JOINED);
    if (join && (uint32_t)operand - GCN_VGPR0 < l->plain_vgpr_count) {
        join->serves = lift_exec(l);
        return join->answer = lift_value_of_join(&l->definitions, join, l->state->of[operand]);
    }
    if (gcn_is_vgpr(operand) && is_indexed(l, operand))
        return read_indexed_vgpr(l, operand);
    if (gcn_is_vgpr(operand)) {
        lift_def def = l->state->of[operand];
        return answer(l, def, lift_value_in(&l->definitions, def, lift_exec(l)));
    }
    if (operand < GCN_SCALAR_COUNT)
        return read_scalar(l, operand);
    if (operand == GCN_LITERAL)
        return ir_u32(l->b, l->inst->literal);
    if (is_status_bit(operand))
        return read_status_bit(l, operand);
    if (operand == GCN_LDS_DIRECT)
        return lift_read_lds_direct(l);
    return l->state->of[operand] = ir_u32(l->b, (uint32_t)inline_constant(l, operand, false));
}

void lift_read_pair(lifter *l, gcn_operand operand, ir_ref words[2])
{
    if (operand == GCN_NULL || is_status_bit(operand)) {
        words[0] = lift_read(l, operand);
        words[1] = IR_ZERO;
    } else if (gcn_is_vgpr(operand) || operand < GCN_SCALAR_COUNT) {
        words[0] = lift_read(l, operand);
        words[1] = lift_read(l, (gcn_operand)(operand + 1));
    } else {
        uint64_t bits = inline_constant(l, operand, true);
        words[0] = ir_u32(l->b, (uint32_t)bits);
        words[1] = ir_u32(l->b, (uint32_t)(bits >> 32));
    }
}

static void set_exec_words(lifter *l, const ir_ref words[2])
{
    set_exec(l, ir_typed(l->b, IR_OP_LANE_BIT, IR_BOOL, words[0], words[1], IR_NONE));
}

static void write_exec_word(lifter *l, gcn_operand operand, ir_ref value)
{
    ir_ref words[2] = {value, IR_NONE};
    if (is_wave64(l)) {
        words[operand % 2] = value;
        words[1 - operand % 2] = read_scalar(l, operand ^ 1u);
    }
    set_exec_words(l, words);
}

void lift_write_slowly(lifter *l, gcn_operand operand, ir_ref value)
{
    if ((uint32_t)operand - GCN_VGPR0 < l->plain_vgpr_count && l->exec > IR_TRUE)
        write_in_lanes(l, operand, l->exec, value);
    else if (gcn_is_vgpr(operand))
        write_vgpr(l, operand, lift_exec(l), value);
    else if (is_exec(l, operand))
        write_exec_word(l, operand, value);
    else if (operand != GCN_NULL && operand < GCN_SCALAR_COUNT)
        lift_set_variable(l, operand, value);
}

void lift_write_pair(lifter *l, gcn_operand operand, const ir_ref words[2])
{
    if (operand == GCN_EXEC_LO && is_wave64(l)) {
        set_exec_words(l, words);
    } else if (operand != GCN_NULL) {
        lift_write(l, operand, words[0]);
        lift_write(l, (gcn_operand)(operand + 1), words[1]);
    }
}

bool lift_copy_scalars(lifter *l, gcn_operand to, gcn_operand from, uint32_t count)
{
    const lift_def defs[2] = {l->state->of[from], l->state->of[from + count - 1]};
    bool changes_halves = is_wave64(l) && (to ^ from) & 1;
    if (max_u32(to, from) + count > GCN_NULL || (changes_halves && (defs[0] | defs[1]) & LIFT_MASK))
        return false;
    lift_set_variable(l, to, defs[0]);
    if (count == 2)
        lift_set_variable(l, to + 1u, defs[1]);
    return true;
}

/* ---- Lane masks ---- */

static bool is_mask(const lifter *l, lift_def def)
{
    if (def & LIFT_MASK || !(def & LIFT_RECORD))
        return def & LIFT_MASK;
    const lift_record *join = lift_record_of(&l->definitions, def);
    return join->is_mask || join->joined.bit;
}

bool lift_holds_mask(const lifter *l, gcn_operand operand)
{
    if (operand == GCN_EXEC_LO)
        return true;
    if (operand >= GCN_SCALAR_COUNT || !is_mask(l, l->state->of[operand]))
        return false;
    if (!is_wave64(l))
        return true;
    lift_def low = l->state->of[operand];
    lift_def high = l->state->of[operand + 1];
    const lift_record *join = lift_as_record(&l->definitions, high, LIFT_JOINED);
    return operand % 2 == 0 &&
           (low & LIFT_MASK ? low == high
                            : join && join->block == lift_record_of(&l->definitions, low)->block);
}

ir_ref lift_read_mask(lifter *l, gcn_operand operand)
{
    if (operand == GCN_EXEC_LO)
        return lift_exec(l);
    uint32_t high = operand + is_wave64(l);
    if (high < GCN_NULL)
        return lift_bit_of(&l->definitions, l->state->of[operand], l->state->of[high], operand);
    ir_ref words[2] = {IR_NONE, IR_NONE};
    if (is_wave64(l))
        lift_read_pair(l, operand, words);
    else
        words[0] = lift_read(l, operand);
    return ir_typed(l->b, IR_OP_LANE_BIT, IR_BOOL, words[0], words[1], IR_NONE);
}

ir_ref lift_read_active_mask(lifter *l, gcn_operand operand)
{
    lift_def def = operand < GCN_NULL ? l->state->of[operand] : IR_NONE;
    if (def & LIFT_MASK && def & LIFT_RECORD && lift_holds_mask(l, operand)) {
        const lift_record *bit = lift_record_of(&l->definitions, def);
        if (bit->subject == IR_OP_AND && lift_is_within(l->b->fn, lift_exec(l), bit->operands[1]))
            return lift_force(l, bit->operands[0]);
    }
    return lift_read_mask(l, operand);
}

void lift_write_mask(lifter *l, gcn_operand operand, lift_def bit)
{
    if (operand == GCN_EXEC_LO) {
        set_exec(l, bit);
    } else if (operand < GCN_SCALAR_COUNT && operand != GCN_NULL) {
        if (is_wave64(l) && operand % 2)
            lift_refuse(l, "a wave64 lane mask must start at an even register");
        lift_set_variable(l, operand, bit | LIFT_MASK);
        if (is_wave64(l))
            lift_set_variable(l, operand + 1u, bit | LIFT_MASK);
    }
}
