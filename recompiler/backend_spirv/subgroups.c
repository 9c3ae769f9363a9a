/* Operations across the host's subgroup. */
#include "recompiler/backend_spirv/emitter.h"
#include "recompiler/ir/subgroup.h"

typedef struct subgroup_op {
    spirv_need need;
    SpvOp opcode;
} subgroup_op;

static const subgroup_op shuffles[] = {
    [IR_SHUFFLE_BY_INDEX] = {SPIRV_NEED_SHUFFLE, SpvOpGroupNonUniformShuffle},
    [IR_SHUFFLE_BY_XOR] = {SPIRV_NEED_SHUFFLE, SpvOpGroupNonUniformShuffleXor},
    [IR_SHUFFLE_IN_QUAD] = {SPIRV_NEED_QUAD, SpvOpGroupNonUniformQuadBroadcast}};

static const SpvOp combiners[IR_ATOMIC_COUNT] = {[IR_ATOMIC_ADD] = SpvOpGroupNonUniformIAdd,
                                                 [IR_ATOMIC_SMIN] = SpvOpGroupNonUniformSMin,
                                                 [IR_ATOMIC_UMIN] = SpvOpGroupNonUniformUMin,
                                                 [IR_ATOMIC_SMAX] = SpvOpGroupNonUniformSMax,
                                                 [IR_ATOMIC_UMAX] = SpvOpGroupNonUniformUMax,
                                                 [IR_ATOMIC_AND] = SpvOpGroupNonUniformBitwiseAnd,
                                                 [IR_ATOMIC_OR] = SpvOpGroupNonUniformBitwiseOr,
                                                 [IR_ATOMIC_XOR] = SpvOpGroupNonUniformBitwiseXor};

static const SpvGroupOperation spans[] = {[IR_OVER_ALL_LANES] = SpvGroupOperationReduce,
                                          [IR_UP_TO_OWN_LANE] = SpvGroupOperationInclusiveScan,
                                          [IR_BELOW_OWN_LANE] = SpvGroupOperationExclusiveScan};

static subgroup_op choose(const ir_inst *inst)
{
    switch (inst->op) {
    case IR_OP_SUBGROUP_BALLOT: return (subgroup_op){SPIRV_NEED_BALLOT, SpvOpGroupNonUniformBallot};
    case IR_OP_SUBGROUP_ANY: return (subgroup_op){SPIRV_NEED_VOTE, SpvOpGroupNonUniformAny};
    case IR_OP_SUBGROUP_SHUFFLE: return shuffles[inst->imm];
    case IR_OP_SUBGROUP_COMBINE:
        return (subgroup_op){SPIRV_NEED_ARITHMETIC, combiners[inst->flags >> IR_ATOMIC_SHIFT]};
    default: return (subgroup_op){SPIRV_NEED_QUAD, SpvOpGroupNonUniformQuadSwap};
    }
}

uint32_t spirv_write_subgroup(spirv_emitter *e, ir_ref ref, uint32_t type)
{
    const ir_inst *inst = ir_at(e->fn, ref);
    subgroup_op chosen = choose(inst);
    spirv_require(e, chosen.need);
    uint32_t operands[3] = {spirv_u32(e, SpvScopeSubgroup)};
    uint32_t count = 1;
    if (inst->op == IR_OP_SUBGROUP_COMBINE)
        operands[count++] = spans[inst->imm];
    operands[count++] = spirv_id(e, inst->arg[0], spirv_is_float(e, ref));
    if (inst->op == IR_OP_SUBGROUP_SHUFFLE)
        operands[count++] = spirv_id(e, inst->arg[1], false);
    else if (inst->op == IR_OP_QUAD_SWAP)
        operands[count++] = spirv_u32(e, inst->imm);
    return spirv_make(e, &e->body, chosen.opcode, type, operands, count);
}
