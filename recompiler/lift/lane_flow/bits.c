#include "recompiler/lift/lane_flow/bits.h"

void lane_forget_bits(lane_bits *bits, register_set masks)
{
    REGISTERS_FOR_EACH (masks, mask)
        bits->of[mask] = LANE_UNKNOWN;
}

static bdd negate_if(bdd bit, bool inverts)
{
    return bit == LANE_UNKNOWN ? bit : bit ^ inverts;
}

static bdd conjoin(bit_namer *namer, bdd x, bdd y)
{
    if (x == BDD_FALSE || y == BDD_TRUE)
        return x;
    if (y == BDD_FALSE || x == BDD_TRUE)
        return y;
    return bdd_and(&namer->store, x, y, LANE_BIT_BUDGET);
}

static bdd combine(bit_namer *namer, ir_op op, bdd x, bdd y)
{
    switch (op) {
    case IR_OP_AND: return conjoin(namer, x, y);
    case IR_OP_OR: return negate_if(conjoin(namer, bdd_not(x), bdd_not(y)), true);
    case IR_OP_XOR: return bdd_select(&namer->store, x, bdd_not(y), y, LANE_BIT_BUDGET);
    case IR_OP_QUAD_ANY: return x == BDD_TRUE || x == namer->live ? BDD_TRUE : LANE_UNKNOWN;
    default: return x;
    }
}

static bdd work_out(bit_namer *namer, lane_bits *bits, const mask_event *event)
{
    uint32_t form = event->logic.form;
    bdd x = lane_name_bit(namer, bits, event->x);
    bdd y = lane_name_bit(namer, bits, event->y);
    bdd result = combine(namer, (ir_op)event->logic.op, x ^ !!(form & INVERTS_FIRST),
                         y ^ !!(form & INVERTS_SECOND));
    return negate_if(result, form & INVERTS_RESULT);
}

static inline bdd store_result(lane_bits *bits, const mask_event *event, bdd result)
{
    uint32_t form = event->logic.form;
    bdd y = bits->of[event->y];
    bits->of[event->dst] = form & SAVES_EXEC ? y : result;
    if (form & (SAVES_EXEC | WRITES_EXEC))
        bits->of[GCN_EXEC_LO] = result;
    return result;
}

NOT_INLINED static bdd apply_slowly(bit_namer *namer, lane_bits *bits, const mask_event *event)
{
    return store_result(bits, event, work_out(namer, bits, event));
}

/* With one operand known, the result is a constant, the other one or its opposite. */
bdd lane_apply_logic(bit_namer *namer, lane_bits *bits, const mask_event *event)
{
    bdd x = bits->of[event->x], y = bits->of[event->y], other = lane_is_decided(y) ? x : y;
    if (other == LANE_UNKNOWN || (!lane_is_decided(x) && !lane_is_decided(y)) ||
        event->logic.op == IR_OP_QUAD_ANY)
        return apply_slowly(namer, bits, event);
    uint32_t row = event->truth >> (lane_is_decided(y) ? y : 2 * x);
    bdd if_off = row & 1, if_on = row >> (lane_is_decided(y) ? 2 : 1) & 1;
    return store_result(bits, event, if_off == if_on ? if_off : other ^ if_off);
}

void lane_apply_run(bit_namer *namer, lane_bits *bits, const mask_event *run)
{
    register_set masks = registers_and(run->changed, run[1].live);
    if (!registers_any(masks))
        return;
    bdd exec = run->traits & HAS_VECTOR ? bits->of[GCN_EXEC_LO] : LANE_UNKNOWN;
    REGISTERS_FOR_EACH (masks, mask) {
        if (!registers_have(&run->compared, mask) || exec == BDD_TRUE || exec == LANE_UNKNOWN)
            bits->of[mask] = LANE_UNKNOWN;
        else
            bits->of[mask] = exec ? conjoin(namer, lane_new_bit(namer), exec) : BDD_FALSE;
    }
}

void lane_assume(bit_namer *namer, lane_bits *bits, register_set live, bdd bit)
{
    REGISTERS_FOR_EACH (live, mask) {
        bdd *own = &bits->of[mask];
        if (lane_is_decided(*own) || *own == LANE_UNKNOWN)
            continue;
        bdd answer = *own / 2 == bit / 2 ? *own == bit
                                         : bdd_decide(&namer->store, *own, bit, LANE_BIT_BUDGET);
        *own = answer == BDD_TOO_LARGE ? *own : answer;
    }
}

void lane_join_bits(bit_namer *namer, lane_bits *bits, const lane_bits *other, register_set masks)
{
    struct pair {
        bdd x, y, joined;
    } pairs[GCN_SCALAR_COUNT], *end = pairs;
    REGISTERS_FOR_EACH (masks, mask) {
        bdd x = bits->of[mask], y = other->of[mask], negated = x & 1;
        if (x == y || x == LANE_UNKNOWN || y == LANE_UNKNOWN) {
            bits->of[mask] = x == y ? x : LANE_UNKNOWN;
            continue;
        }
        struct pair *found = pairs;
        *end = (struct pair){x ^ negated, y ^ negated, LANE_UNKNOWN};
        while (found->x != end->x || found->y != end->y)
            found++;
        if (found == end)
            end++->joined = lane_new_bit(namer);
        bits->of[mask] = found->joined ^ negated;
    }
}
