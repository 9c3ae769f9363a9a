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

const ir_lane_set *ir_find_lane_sets(workspace *space, const ir_function *fn)
{
    enum { MAX_SWEEPS = 64 };
    ir_lane_set *sets = NEW_ZEROED(space, ir_lane_set, fn->insts.count);
    for (ir_ref ref = 0; ref < fn->insts.count; ref++)
        if (!combines(ir_at(fn, ref)))
            sets[ref] =
                ir_at(fn, ref)->type == IR_BOOL ? set_of_source(fn, ir_at(fn, ref)) : anything;
    for (uint32_t sweep = 0; sweep < MAX_SWEEPS; sweep++) {
        uint64_t news = 0;
        for (ir_ref ref = IR_FIRST_FREE_REF; ref < fn->insts.count; ref++) {
            ir_inst *inst = ir_at(fn, ref);
            for (uint32_t value = 0; inst->type == IR_BOOL && combines(inst) && value < 2;
                 value++) {
                uint64_t lanes = combine(fn, sets, inst, value);
                news |= lanes & ~sets[ref].may_be[value];
                sets[ref].may_be[value] |= lanes;
            }
        }
        if (!news)
            return sets;
    }
    return NULL;
}
