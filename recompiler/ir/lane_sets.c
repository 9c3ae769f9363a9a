/* Every set starts empty and grows until none does, so that a mask which only narrows round a loop
 * stays within the one that entered it. */
#include "recompiler/ir/lane_sets.h"

#include "recompiler/ir/lane_pattern.h"

static const ir_lane_set anything = {{UINT64_MAX, UINT64_MAX}};

static ir_lane_set exactly(uint64_t lanes)
{
    return (ir_lane_set){{~lanes, lanes}};
}

/* A function of the lane's number that is compared with a bounded value. */
static ir_lane_set set_of_compare(const ir_function *fn, const ir_inst *inst)
{
    const ir_inst *bound = ir_at(fn, inst->arg[1]);
    ir_lane_values values;
    uint64_t lanes = 0;
    if (bound->type != IR_B32 || bound->max > INT32_MAX ||
        !ir_evaluate_for_lanes(fn, inst->arg[0], &values))
        return anything;
    for (uint32_t lane = 0; lane < fn->wave_size; lane++) {
        bool is_negative = inst->op == IR_OP_SLT && values.of[lane] > INT32_MAX;
        lanes |= (uint64_t)(is_negative || values.of[lane] < bound->max) << lane;
    }
    return bound->op == IR_OP_CONST ? exactly(lanes) : (ir_lane_set){{UINT64_MAX, lanes}};
}

/* Of what takes no boolean. */
static ir_lane_set set_of_source(const ir_function *fn, const ir_inst *inst)
{
    if (inst->op == IR_OP_CONST)
        return exactly(inst->arg[0] ? UINT64_MAX : 0);
    if (inst->op == IR_OP_ULT || inst->op == IR_OP_SLT)
        return set_of_compare(fn, inst);
    if (inst->op != IR_OP_LANE_BIT || !ir_is_const(fn, inst->arg[0]) ||
        (inst->arg[1] && !ir_is_const(fn, inst->arg[1])))
        return anything;
    uint64_t high = inst->arg[1] ? ir_at(fn, inst->arg[1])->arg[0] : 0;
    return exactly(high << 32 | ir_at(fn, inst->arg[0])->arg[0]);
}

static bool combines(const ir_inst *inst)
{
    return inst->op == IR_OP_NOT || inst->op == IR_OP_AND || inst->op == IR_OP_OR ||
           inst->op == IR_OP_XOR || inst->op == IR_OP_SELECT || inst->op == IR_OP_PHI;
}

/* The lanes in which it may have that value. */
static uint64_t combine(const ir_function *fn, const ir_lane_set *sets, ir_inst *inst, bool value)
{
    uint32_t count = 0;
    uint64_t lanes = 0;
    const ir_ref *operands = ir_operands(fn, inst, &count);
    for (uint32_t i = 0; inst->op == IR_OP_PHI && i < count; i++)
        lanes |= sets[operands[i]].may_be[value];
    const uint64_t *x = sets[inst->arg[0]].may_be;
    const uint64_t *y = sets[inst->arg[1]].may_be;
    switch (inst->op) {
    case IR_OP_PHI: return lanes;
    case IR_OP_NOT: return x[!value];
    case IR_OP_XOR: return (x[false] & y[value]) | (x[true] & y[!value]);
    case IR_OP_SELECT: return (x[true] & y[value]) | (x[false] & sets[inst->arg[2]].may_be[value]);
    default: return (inst->op == IR_OP_AND) == value ? x[value] & y[value] : x[value] | y[value];
    }
}

/* Returns whether its set grew. */
static bool grow(const ir_function *fn, ir_lane_set *sets, ir_ref ref)
{
    uint64_t news = 0;
    for (uint32_t value = 0; value < 2; value++) {
        uint64_t lanes = combine(fn, sets, ir_at(fn, ref), value);
        news |= lanes & ~sets[ref].may_be[value];
        sets[ref].may_be[value] |= lanes;
    }
    return news;
}

const ir_lane_set *ir_find_lane_sets(workspace *space, const ir_function *fn)
{
    enum { MAX_SWEEPS = 64 };
    ir_lane_set *sets = NEW_ZEROED(space, ir_lane_set, fn->insts.count);
    for (ir_ref ref = 0; ref < fn->insts.count; ref++)
        if (!combines(ir_at(fn, ref)))
            sets[ref] =
                ir_at(fn, ref)->type == IR_BOOL ? set_of_source(fn, ir_at(fn, ref)) : anything;
    for (uint32_t sweep = 0; sweep < MAX_SWEEPS; sweep++) {
        bool has_news = false;
        for (ir_ref ref = IR_FIRST_FREE_REF; ref < fn->insts.count; ref++)
            if (ir_at(fn, ref)->type == IR_BOOL && combines(ir_at(fn, ref)))
                has_news |= grow(fn, sets, ref);
        if (!has_news)
            return sets;
    }
    return NULL;
}

/* Two lanes stand for all: one in which the bit is false, and one in which it is true. */
enum { WITHOUT_BIT = 1, WITH_BIT = 2 };

static void list_part(ir_mask_judge *judge, ir_ref ref, ir_ref bit)
{
    if (judge->listed_for[ref] == judge->question)
        return;
    judge->listed_for[ref] = judge->question;
    judge->sets[ref] = ref == bit        ? exactly(WITH_BIT)
                       : ref == IR_TRUE  ? exactly(UINT64_MAX)
                       : ref == IR_FALSE ? exactly(0)
                                         : anything;
    /* What comes before the bit, or is a phi beside it, can only be made from an earlier round's.
     */
    const ir_inst *inst = ir_at(judge->fn, ref);
    if (ref > bit && combines(inst) &&
        !(inst->op == IR_OP_PHI && inst->block == ir_at(judge->fn, bit)->block)) {
        judge->sets[ref] = (ir_lane_set){{0, 0}};
        LIST_ADD(judge->space, judge->parts) = ref;
    }
}

/* Which of the two lanes the mask may have. */
static uint64_t lanes_of_mask(ir_mask_judge *judge, ir_ref mask, ir_ref bit)
{
    judge->question++;
    judge->parts.count = 0;
    list_part(judge, mask, bit);
    for (uint32_t i = 0; i < judge->parts.count; i++) {
        uint32_t count = 0;
        const ir_ref *operands =
            ir_operands(judge->fn, ir_at(judge->fn, judge->parts.items[i]), &count);
        for (judge->steps_left -= count; count; count--)
            list_part(judge, *operands++, bit);
    }
    for (bool has_news = true; has_news; judge->steps_left -= judge->parts.count) {
        if (judge->steps_left < 0)
            return WITHOUT_BIT | WITH_BIT;
        has_news = false;
        for (uint32_t i = judge->parts.count; i-- > 0;)
            has_news |= grow(judge->fn, judge->sets, judge->parts.items[i]);
    }
    return judge->sets[mask].may_be[true];
}

ir_ref ir_bit_under_mask(ir_mask_judge *judge, ir_ref bit, ir_ref mask)
{
    enum { STEPS_PER_VALUE = 1024 };
    const ir_function *fn = judge->fn;
    if (bit == mask)
        return IR_TRUE;
    if (!judge->sets) {
        judge->sets = NEW_SCRATCH(judge->space, ir_lane_set, fn->insts.count);
        judge->listed_for = NEW_ZEROED(judge->space, uint32_t, fn->insts.count);
        judge->steps_left = (int64_t)STEPS_PER_VALUE * fn->insts.count;
    }
    if (judge->steps_left < 0)
        return IR_NONE;
    uint64_t lanes = lanes_of_mask(judge, mask, bit);
    return !(lanes & WITHOUT_BIT) ? IR_TRUE : !(lanes & WITH_BIT) ? IR_FALSE : IR_NONE;
}
