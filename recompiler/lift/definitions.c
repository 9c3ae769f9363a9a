/* Turns definitions into values. This is the SSA construction of Braun et al., "Simple and
 * Efficient Construction of Static Single Assignment Form" (CC 2013), run while lifting: a read
 * looks through the joins before it, and leaves a phi where what comes in differs. A loop's phi is
 * incomplete until the end. The lookups wait on a list, and not on the C stack.
 *
 * A record's value is built at the end of the record's own block, where it serves every reader. */
#include "recompiler/lift/definitions.h"

#include "recompiler/support/bits.h"

/* How many narrowings of EXEC a read looks back through. The per-lane pass finds the rest. */
enum { MAX_NARROWINGS = 8 };

/* A read that would pass more writes takes the value in all lanes, which is built only once. */
enum { MAX_PARTIAL_WRITES = 8 };

/* Where the builder was. */
typedef struct place {
    uint32_t block;
    uint32_t origin;
} place;

static place go_to_end_of(ir_builder *b, uint32_t block)
{
    place was = {b->block, b->origin};
    if (block != b->block) {
        ir_builder_enter(b, block);
        b->origin = ir_block_at(b->fn, block)->origin;
    }
    return was;
}

static void go_back(ir_builder *b, place was)
{
    ir_builder_enter(b, was.block);
    b->origin = was.origin;
}

bool lift_is_within(const ir_function *fn, ir_ref mask, ir_ref wider)
{
    for (uint32_t i = 0; i < MAX_NARROWINGS && mask > wider; i++) {
        const ir_inst *inst = ir_at(fn, mask);
        if (inst->op != IR_OP_AND)
            break;
        mask = inst->arg[inst->arg[1] == wider];
    }
    return mask == wider || wider == IR_TRUE;
}

static ir_type type_of(uint32_t variable)
{
    if (variable >= LIFT_VARIABLE_EXPORT)
        return IR_B32X4;
    return variable >= LIFT_VARIABLE_SCC && variable <= LIFT_VARIABLE_VALID ? IR_BOOL : IR_B32;
}

/* NOLINTNEXTLINE(misc-no-recursion): one instruction's deferred values lead to no other's */
static ir_ref force(lift_definitions *d, lift_def def)
{
    if (!(def & LIFT_RECORD))
        return def & ~LIFT_MASK;
    lift_record *record = lift_record_of(d, def);
    if (record->value)
        return record->value;
    place was = go_to_end_of(d->b, record->block);
    ir_ref first = force(d, record->operands[0]);
    ir_ref second = force(d, record->operands[1]);
    record->value = record->subject == IR_OP_ANY
                        ? lift_ask_lanes(d->b, IR_OP_ANY, first, IR_NONE)
                        : ir_typed(d->b, (ir_op)record->subject, IR_BOOL, first, second, IR_NONE);
    go_back(d->b, was);
    return record->value;
}

ir_ref lift_boolean_of(lift_definitions *d, lift_def def)
{
    return force(d, def);
}

static bool is_wave64(const lift_definitions *d)
{
    return d->b->fn->wave_size == 64;
}

static bool has_words(const lift_definitions *d, ir_ref mask)
{
    const ir_builder *b = d->b;
    return !b->fn->is_per_lane ||
           (d->counted && b->block == d->counting_block && lift_is_within(b->fn, mask, d->counted));
}

/* Of a definition whose lookups are done. */
static ir_ref built_value(lift_definitions *d, lift_def def, uint32_t variable)
{
    if (!def)
        return ir_undef(d->b, type_of(variable));
    if (def == LIFT_STALE)
        return lift_stale_value(d->b, type_of(variable));
    ir_ref value = force(d, def);
    if (!(def & LIFT_MASK))
        return value;
    if (!has_words(d, value))
        return lift_stale_value(d->b, IR_B32);
    /* A wave64 mask starts at an even register. */
    return ir_with_imm(d->b, IR_OP_BALLOT, IR_B32, value, is_wave64(d) ? variable % 2 : 0);
}

/* Returns whether the lookups are done. If not, they are made before the one that asks. */
static inline bool require_value(lift_definitions *d, lift_def def)
{
    if (!(def & LIFT_RECORD) || lift_record_of(d, def)->value ||
        lift_record_of(d, def)->kind == LIFT_DEFERRED)
        return true;
    LIST_ADD(d->b->space, d->pending) = (lift_wish){def, IR_NONE};
    return false;
}

/* The low one, if these are joins that may share a boolean phi. */
static lift_record *joined_pair(const lift_definitions *d, lift_def low, lift_def high)
{
    lift_record *first = lift_as_record(d, low, LIFT_JOINED);
    const lift_record *second = lift_as_record(d, high, LIFT_JOINED);
    if (!first || !second || first->block != second->block)
        return NULL;
    if (!first->joined.high && (!is_wave64(d) || first->subject % 2 < second->subject % 2))
        first->joined.high = high;
    return first->joined.high == high ? first : NULL;
}

static bool is_one_mask(lift_def low, lift_def high)
{
    return low == high && low & LIFT_MASK;
}

static ir_ref built_bit(lift_definitions *d, lift_def low, lift_def high, uint32_t variable)
{
    if (is_one_mask(low, high) && (variable % 2 == 0 || !is_wave64(d)))
        return force(d, low);
    const lift_record *pair = joined_pair(d, low, high);
    if (pair)
        return pair->joined.bit;
    ir_ref first = built_value(d, low, variable);
    ir_ref second = is_wave64(d) ? built_value(d, high, variable + 1) : IR_NONE;
    return ir_typed(d->b, IR_OP_LANE_BIT, IR_BOOL, first, second, IR_NONE);
}

static bool require_bit(lift_definitions *d, lift_def low, lift_def high)
{
    if (is_one_mask(low, high))
        return true;
    const lift_record *pair = joined_pair(d, low, high);
    if (!pair) {
        bool has_low = require_value(d, low);
        return require_value(d, high) && has_low;
    }
    if (!pair->joined.bit)
        LIST_ADD(d->b->space, d->pending) = (lift_wish){low, high};
    return pair->joined.bit != IR_NONE;
}

static ir_ref merge(lift_definitions *d, const lift_record *write, ir_ref old)
{
    place was = go_to_end_of(d->b, write->block);
    ir_ref value = ir_masked_write(d->b, write->masked.exec, write->masked.latest, old);
    go_back(d->b, was);
    return value;
}

static bool require_incoming(lift_definitions *d, lift_wish wish, uint32_t count)
{
    const lift_def *low = lift_incoming_of(d, wish.low);
    const lift_def *high = wish.high ? lift_incoming_of(d, wish.high) : NULL;
    bool is_ready = true;
    for (uint32_t i = 0; i < count; i++)
        is_ready &= high ? require_bit(d, low[i], high[i]) : require_value(d, low[i]);
    return is_ready;
}

/* Leaves the value on each edge in d->values. */
static void build_incoming(lift_definitions *d, lift_wish wish, const ir_block *block)
{
    uint32_t variable = lift_record_of(d, wish.low)->subject;
    const lift_def *low = lift_incoming_of(d, wish.low);
    const lift_def *high = wish.high ? lift_incoming_of(d, wish.high) : NULL;
    d->values.count = 0;
    for (uint32_t i = 0; i < block->predecessor_count; i++) {
        ir_ref value = IR_NONE;
        if (!high && !(low[i] & LIFT_MASK) && low[i] & ~LIFT_STALE) {
            value = force(d, low[i]);
        } else {
            place was = go_to_end_of(d->b, ir_predecessors(d->b->fn, block)[i]);
            value =
                high ? built_bit(d, low[i], high[i], variable) : built_value(d, low[i], variable);
            go_back(d->b, was);
        }
        LIST_ADD(d->b->space, d->values) = value;
    }
}

static void fill_phi(const lift_definitions *d, ir_ref phi)
{
    ir_ref *operands = ir_phi_operands(d->b->fn, ir_at(d->b->fn, phi));
    for (uint32_t i = 0; i < d->values.count; i++)
        operands[i] = d->values.items[i];
}

/* IR_NONE if it takes a lookup, or an instruction. */
static inline ir_ref value_at_hand(const lift_definitions *d, lift_def def)
{
    return def & LIFT_MASK ? IR_NONE : def & LIFT_RECORD ? lift_record_of(d, def)->value : def;
}

/* Most joins are of two edges, whose values exist. Returns IR_NONE for any other. */
static inline ir_ref join_values_at_hand(lift_definitions *d, const lift_record *join)
{
    const ir_block *block = ir_block_at(d->b->fn, join->block);
    if (block->predecessor_count != 2 || block->loop == join->block)
        return IR_NONE;
    const lift_def *incoming = d->incoming.items + join->joined.incoming;
    ir_ref first = value_at_hand(d, incoming[0]), second = value_at_hand(d, incoming[1]);
    return first && second ? ir_join_two(d->b, join->block, IR_NONE, first, second) : IR_NONE;
}

ir_ref lift_value_of_join(lift_definitions *d, lift_record *join, lift_def def)
{
    if (!join->value)
        join->value = join_values_at_hand(d, join);
    return join->value ? join->value : lift_value_of(d, def, join->subject);
}

/* Returns IR_NONE if other lookups must come first. */
static ir_ref look_through_join(lift_definitions *d, lift_wish wish, const lift_record *join)
{
    ir_function *fn = d->b->fn;
    ir_type type = wish.high ? IR_BOOL : type_of(join->subject);
    if (ir_is_loop_header(fn, join->block)) {
        LIST_ADD(d->b->space, d->loop_phis) = wish;
        return ir_insert_phi(d->b->space, fn, join->block, type);
    }
    const ir_block *block = ir_block_at(fn, join->block);
    ir_ref joined = wish.high ? IR_NONE : join_values_at_hand(d, join);
    if (joined)
        return joined;
    if (!require_incoming(d, wish, block->predecessor_count))
        return IR_NONE;
    build_incoming(d, wish, block);
    return ir_join_values(d->b, join->block, IR_NONE, d->values.items);
}

static void grant_wishes(lift_definitions *d)
{
    while (d->pending.count) {
        uint32_t count = d->pending.count;
        lift_wish wish = d->pending.items[count - 1];
        lift_record *record = lift_record_of(d, wish.low);
        ir_ref *value = wish.high ? &record->joined.bit : &record->value;
        if (!*value && record->kind == LIFT_JOINED)
            *value = look_through_join(d, wish, record);
        else if (!*value && require_value(d, record->masked.below))
            *value = merge(d, record, built_value(d, record->masked.below, GCN_VGPR0));
        d->pending.count -= d->pending.count == count;
    }
}

ir_ref lift_value_of(lift_definitions *d, lift_def def, uint32_t variable)
{
    if (!require_value(d, def))
        grant_wishes(d);
    return built_value(d, def, variable);
}

ir_ref lift_bit_of(lift_definitions *d, lift_def low, lift_def high, uint32_t variable)
{
    if (!require_bit(d, low, high))
        grant_wishes(d);
    return built_bit(d, low, high, variable);
}

/* Only the writes since one that covers the lanes have a part. What is built on that one serves all
 * the lanes that it covers. */
ir_ref lift_value_in(lift_definitions *d, lift_def def, ir_ref lanes)
{
    lift_record *later[MAX_PARTIAL_WRITES];
    uint32_t count = 0;
    ir_ref value = IR_NONE;
    ir_ref covered = IR_NONE;
    for (lift_def below = def; !value;) {
        lift_record *write = lift_as_record(d, below, LIFT_MASKED);
        if (write && lift_is_within(d->b->fn, lanes, write->masked.exec)) {
            value = write->masked.latest;
            covered = write->masked.exec;
        } else if (!write || write->value || count == MAX_PARTIAL_WRITES) {
            value = lift_value_of(d, def, GCN_VGPR0);
            count = 0;
        } else if (write->serves != write->masked.exec &&
                   lift_is_within(d->b->fn, lanes, write->serves)) {
            value = write->answer;
            covered = write->serves;
        } else {
            later[count++] = write;
            below = write->masked.below;
        }
    }
    while (count) {
        lift_record *write = later[--count];
        write->answer = value = merge(d, write, value);
        write->serves = covered;
    }
    return value;
}

void lift_complete_loop_phis(lift_definitions *d)
{
    for (uint32_t i = 0; i < d->loop_phis.count; i++) {
        lift_wish wish = d->loop_phis.items[i];
        const lift_record *join = lift_record_of(d, wish.low);
        if (!require_incoming(d, wish, 2))
            grant_wishes(d);
        build_incoming(d, wish, ir_block_at(d->b->fn, join->block));
        fill_phi(d, wish.high ? join->joined.bit : join->value);
    }
}
