/* The guest's registers within a run of blocks that has one way in. The first read of each is a
 * GET, and block_exits.c makes a SET of a block's last write. */
#include <string.h>

#include "recompiler/lift/wave_state.h"
#include "recompiler/support/bits.h"

/* How many narrowings of EXEC a read looks back through. The per-lane pass finds the rest. */
enum { MAX_NARROWINGS = 4 };

/* lifter.states. An untouched register is uninitialized. */
enum { UNTOUCHED, TOUCHED, WRITTEN_IN_BLOCK };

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
    l->exec_is_written = code->writes_exec;
    l->scalar_cache_is_invalidated = code->invalidates_scalar_cache;
    l->first_indexed_vgpr = GCN_VGPR0 + first;
    l->indexed_vgpr_count = known->indexed_vgpr_end > first ? known->indexed_vgpr_end - first : 0;
    l->first_special_vgpr = GCN_VGPR0 + min_u32(first, shader->vgpr_count);
    l->summaries.count = l->exits.count = 0;
    l->summaries.capacity = b->fn->blocks.capacity;
    l->summaries.items = NEW_SCRATCH(b->space, lift_block_summary, l->summaries.capacity);
    l->exits.capacity = code->insts.count + 64;
    l->exits.items = NEW_SCRATCH(b->space, lift_exit, l->exits.capacity);
    return l;
}

static void enter_block(lifter *l, uint32_t block)
{
    static const lift_block_summary empty = {.exit_count = 0};
    ir_builder_enter(l->b, block);
    while (l->summaries.count <= block)
        LIST_ADD(l->b->space, l->summaries) = empty;
    l->summaries.items[block].first_exit = l->exits.count;
    l->written_count = 0;
}

void lift_begin_block(lifter *l, uint32_t block)
{
    enter_block(l, block);
    l->exec = IR_NONE;
    memset(l->states, UNTOUCHED, sizeof(l->states));
    memset(l->readable, 0, sizeof(l->readable));
}

void lift_continue_in_block(lifter *l, uint32_t block)
{
    ir_block *next = ir_block_at(l->b->fn, block);
    next->dominance_first = next->dominance_last = l->b->dominance_position;
    enter_block(l, block);
}

void lift_end_block(lifter *l)
{
    for (uint32_t i = 0; i < l->written_count; i++) {
        uint32_t variable = l->written[i];
        lift_note_exit(l, variable, &l->registers[variable]);
        l->states[variable] = TOUCHED;
    }
}

static inline lift_register *touch(lifter *l, uint32_t variable)
{
    if (l->states[variable] == UNTOUCHED) {
        l->states[variable] = TOUCHED;
        l->registers[variable] = (lift_register){0};
    }
    return &l->registers[variable];
}

static inline lift_register *touch_to_write(lifter *l, uint32_t variable)
{
    if (l->states[variable] != WRITTEN_IN_BLOCK) {
        touch(l, variable);
        l->states[variable] = WRITTEN_IN_BLOCK;
        l->written[l->written_count++] = (uint16_t)variable;
    }
    return &l->registers[variable];
}

static ir_ref current(lifter *l, uint32_t variable, ir_type type, uint8_t flags)
{
    lift_register *reg = touch(l, variable);
    if (!reg->value) {
        ir_inst get = {.op = IR_OP_GET, .type = (uint8_t)type, .flags = flags, .imm = variable};
        reg->value = ir_append(l->b, &get);
        lift_set_add(&l->summaries.items[l->b->block].needed, variable);
    }
    return reg->value;
}

ir_ref lift_variable(lifter *l, uint32_t variable)
{
    return current(l, variable, IR_B32, 0);
}

ir_ref lift_typed_variable(lifter *l, uint32_t variable, ir_type type)
{
    return current(l, variable, type, 0);
}

void lift_set_variable(lifter *l, uint32_t variable, ir_ref value)
{
    touch_to_write(l, variable)->value = value;
}

ir_ref lift_find_exec(lifter *l)
{
    l->exec = l->exec_is_written ? current(l, LIFT_VARIABLE_EXEC, IR_BOOL, 0) : lift_launched(l);
    return l->exec;
}

static void set_exec(lifter *l, ir_ref bit)
{
    bit = lift_force(l->b, bit);
    lift_set_variable(l, LIFT_VARIABLE_EXEC, bit);
    l->exec = bit;
    l->known->has_predicates |= bit != IR_TRUE;
    memset(l->readable + GCN_VGPR0, 0, GCN_VGPR_COUNT * sizeof(ir_ref));
}

ir_ref lift_defer(ir_builder *b, ir_op op, ir_ref x, ir_ref y)
{
    return ir_append(b, &(ir_inst){.op = (uint8_t)op, .type = IR_BOOL, .arg = {x, y}});
}

/* NOLINTNEXTLINE(misc-no-recursion): one instruction's deferred values lead to no other's */
ir_ref lift_force(ir_builder *b, ir_ref bit)
{
    const ir_inst *inst = ir_at(b->fn, bit);
    if (inst->is_settled || inst->type != IR_BOOL || !ir_operand_count(inst))
        return bit;
    ir_op op = (ir_op)inst->op;
    ir_ref second = inst->arg[1];
    ir_ref first = lift_force(b, inst->arg[0]);
    return ir_typed(b, op, IR_BOOL, first, lift_force(b, second), IR_NONE);
}

ir_ref lift_scc(lifter *l)
{
    return lift_force(l->b, current(l, LIFT_VARIABLE_SCC, IR_BOOL, 0));
}

void lift_set_scc(lifter *l, ir_ref bit)
{
    lift_set_variable(l, LIFT_VARIABLE_SCC, bit);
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

/* Whether `mask` is `wider`, or was narrowed from it. */
static bool is_within(const ir_function *fn, ir_ref mask, ir_ref wider)
{
    for (uint32_t i = 0; i < MAX_NARROWINGS && mask != wider; i++) {
        const ir_inst *inst = ir_at(fn, mask);
        if (inst->op != IR_OP_AND)
            break;
        mask = inst->arg[inst->arg[1] == wider];
    }
    return mask == wider || wider == IR_TRUE;
}

static ir_ref merged_value(lifter *l, uint32_t vgpr)
{
    lift_register *reg = touch(l, vgpr);
    if (!reg->latest)
        return current(l, vgpr, IR_B32, 0);
    ir_ref old = current(l, vgpr, IR_B32, IR_GET_RARELY_NEEDED);
    /* The block that wrote it leaves this same select, and only a rebuild can see that. */
    ir_inst select = {
        .op = IR_OP_SELECT, .type = IR_B32, .arg = {reg->latest_exec, reg->latest, old}};
    reg->value = l->states[vgpr] == WRITTEN_IN_BLOCK ? ir_build_in_place(l->b, &select)
                                                     : ir_append(l->b, &select);
    reg->latest = IR_NONE;
    return reg->value;
}

static ir_ref read_vgpr(lifter *l, uint32_t vgpr, ir_ref lanes)
{
    if (is_indexed(l, vgpr))
        return lift_read_indexed(l, ir_u32(l->b, vgpr - l->first_indexed_vgpr));
    const lift_register *reg = touch(l, vgpr);
    if (reg->latest && is_within(l->b->fn, lanes, reg->latest_exec))
        return reg->latest;
    return merged_value(l, vgpr);
}

/* The low half of the wave writes first, and then the high half. */
static ir_ref shared_after_write(lifter *l, uint32_t vgpr, ir_ref lanes, ir_ref value)
{
    ir_builder *b = l->b;
    ir_ref result = merged_value(l, vgpr);
    ir_ref column = ir_binary_u32(b, IR_OP_AND, lift_lane(l), 31);
    for (uint32_t half = 0; half < 2; half++) {
        ir_ref writes =
            ir_mask_bit(b, ir_with_imm(b, IR_OP_BALLOT, IR_B32, lanes, half), IR_NONE, column);
        ir_ref writer = ir_binary_u32(b, IR_OP_OR, column, half * 32);
        result = ir_select(b, writes, ir_binary(b, IR_OP_SHUFFLE, value, writer), result);
    }
    return result;
}

/* `lanes` is EXEC or all of them. */
static inline void write_plain_vgpr(lifter *l, uint32_t vgpr, ir_ref lanes, ir_ref value)
{
    lift_register *reg = touch_to_write(l, vgpr);
    l->readable[vgpr] = value;
    if (lanes == IR_TRUE) {
        *reg = (lift_register){.value = value};
        return;
    }
    reg->latest = value;
    reg->latest_exec = lanes;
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
    const lift_register *reg = touch(l, vgpr);
    if (reg->latest && !is_within(l->b->fn, reg->latest_exec, lanes))
        merged_value(l, vgpr);
    write_plain_vgpr(l, vgpr, lanes, value);
}

ir_ref lift_read_all_lanes(lifter *l, gcn_operand operand)
{
    return gcn_is_vgpr(operand) ? read_vgpr(l, operand, IR_TRUE) : lift_read(l, operand);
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

ir_inst lift_mask_word(const lifter *l, uint32_t operand, ir_ref bit)
{
    uint32_t word = is_wave64(l) ? operand % 2 : 0; /* a wave64 mask starts at an even register */
    return (ir_inst){.op = IR_OP_BALLOT, .type = IR_B32, .imm = word, .arg = {bit}};
}

static ir_ref read_scalar(lifter *l, uint32_t operand)
{
    if (operand == GCN_NULL)
        return IR_ZERO;
    ir_ref value = is_exec(l, operand) ? lift_exec(l) : lift_variable(l, operand);
    if (ir_type_of(l->b, value) != IR_BOOL)
        return l->readable[operand] = value;
    ir_inst ballot = lift_mask_word(l, operand, lift_force(l->b, value));
    return ir_build_in_place(l->b, &ballot);
}

/* `word` is the value again, or IR_NONE if that is a mask. */
static inline void write_scalar(lifter *l, uint32_t operand, ir_ref value, ir_ref word)
{
    lift_set_variable(l, operand, value);
    l->readable[operand] = word;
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
    if (operand < GCN_SCALAR_COUNT)
        return read_scalar(l, operand);
    if (operand == GCN_LITERAL)
        return ir_u32(l->b, l->inst->literal);
    if (is_status_bit(operand))
        return read_status_bit(l, operand);
    if (operand == GCN_LDS_DIRECT)
        return lift_read_lds_direct(l);
    if (!gcn_is_vgpr(operand))
        return l->readable[operand] = ir_u32(l->b, (uint32_t)inline_constant(l, operand, false));
    ir_ref value = read_vgpr(l, operand, lift_exec(l));
    return is_indexed(l, operand) ? value : (l->readable[operand] = value);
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

/* Whether the write hides all of the last one, and no more needs doing than to note it. */
static inline bool is_plain_write(const lifter *l, uint32_t vgpr)
{
    if (vgpr >= l->first_special_vgpr || !l->exec)
        return false;
    const lift_register *reg = &l->registers[vgpr];
    return l->states[vgpr] == UNTOUCHED || !reg->latest || reg->latest_exec == l->exec;
}

NOT_INLINED static void write_any(lifter *l, gcn_operand operand, ir_ref value)
{
    if (gcn_is_vgpr(operand))
        write_vgpr(l, operand, lift_exec(l), value);
    else if (is_exec(l, operand))
        write_exec_word(l, operand, value);
    else if (operand == GCN_EXEC_HI)
        write_scalar(l, operand, value, value);
}

void lift_write(lifter *l, gcn_operand operand, ir_ref value)
{
    if (operand < GCN_NULL)
        write_scalar(l, operand, value, value);
    else if (operand >= GCN_VGPR0 && is_plain_write(l, operand))
        write_plain_vgpr(l, operand, l->exec, value);
    else
        write_any(l, operand, value);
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

/* ---- Lane masks ---- */

bool lift_holds_mask(const lifter *l, gcn_operand operand)
{
    if (operand == GCN_EXEC_LO)
        return true;
    if (operand >= GCN_SCALAR_COUNT || l->states[operand] == UNTOUCHED)
        return false;
    ir_ref value = l->registers[operand].value;
    return ir_type_of(l->b, value) == IR_BOOL &&
           (!is_wave64(l) || (operand % 2 == 0 && l->states[operand + 1] != UNTOUCHED &&
                              l->registers[operand + 1].value == value));
}

ir_ref lift_read_mask(lifter *l, gcn_operand operand)
{
    if (operand == GCN_EXEC_LO)
        return lift_exec(l);
    if (lift_holds_mask(l, operand))
        return lift_force(l->b, l->registers[operand].value);
    ir_ref words[2] = {IR_NONE, IR_NONE};
    if (is_wave64(l))
        lift_read_pair(l, operand, words);
    else
        words[0] = lift_read(l, operand);
    return ir_typed(l->b, IR_OP_LANE_BIT, IR_BOOL, words[0], words[1], IR_NONE);
}

void lift_write_mask(lifter *l, gcn_operand operand, ir_ref bit)
{
    if (operand == GCN_EXEC_LO) {
        set_exec(l, bit);
    } else if (operand < GCN_SCALAR_COUNT && operand != GCN_NULL) {
        if (is_wave64(l) && operand % 2)
            lift_refuse(l, "a wave64 lane mask must start at an even register");
        write_scalar(l, operand, bit, IR_NONE);
        if (is_wave64(l))
            write_scalar(l, operand + 1u, bit, IR_NONE);
    }
}
