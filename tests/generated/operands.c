/* Random operands and conditions. */
#include "tests/generated/writer.h"

/* How far up the stacks a near miss looks for a stale value. */
enum { STALE_REACH = 3 };

gcn_operand pool_vgpr(writer *w)
{
    return (gcn_operand)(V_POOL + below(w, VECTOR_POOL_SIZE));
}

gcn_operand vgpr_pair(writer *w)
{
    return (gcn_operand)(V_POOL + below(w, VECTOR_POOL_SIZE - 1));
}

gcn_operand pool_sgpr(writer *w)
{
    return (gcn_operand)(S_POOL + below(w, SCALAR_POOL_SIZE));
}

gcn_operand pool_mask(writer *w)
{
    return (gcn_operand)(S_MASK_POOL + 2 * below(w, MASK_POOL_SIZE));
}

gcn_operand inline_constant(writer *w)
{
    return constant(w, chance(w, 70) ? below(w, 8) : below(w, 81) - 16);
}

/* The counter of an open loop, or 0. */
static gcn_operand open_counter(writer *w, bool in_vgpr)
{
    for (const scope *s = w->frame.scope; s; s = s->outer)
        if (s->counter && gcn_is_vgpr(s->counter) == in_vgpr && chance(w, 25))
            return s->counter;
    return 0;
}

gcn_operand vector_source(writer *w)
{
    if (risks(w) && chance(w, 15))
        return (gcn_operand)(V_COUNTER_STACK + below(w, STALE_REACH));
    gcn_operand counter = open_counter(w, true);
    if (counter)
        return counter;
    return chance(w, 12) ? V_THREAD : pool_vgpr(w);
}

gcn_operand scalar_source(writer *w)
{
    if (risks(w) && chance(w, 30))
        return chance(w, 25) ? S_TEMP : (gcn_operand)(S_COUNTER_STACK + below(w, STALE_REACH));
    if (w->profile.crosses_lanes && risks(w) && chance(w, 30)) {
        gcn_operand mask = mask_source(w);
        return (gcn_operand)(mask + (!is_wave32(w) && chance(w, 50)));
    }
    gcn_operand counter = open_counter(w, false);
    return counter ? counter : pool_sgpr(w);
}

gcn_operand mask_source(writer *w)
{
    static const gcn_operand others[] = {GCN_VCC_LO,   GCN_EXEC_LO,      S_MASK_TEMP,
                                         S_MASK_STACK, S_MASK_STACK + 2, S_MASK_STACK + 4};
    return risks(w) ? PICK(w, others) : pool_mask(w);
}

gcn_operand scalar_target(writer *w)
{
    return !is_divergent(w) || risks(w) ? pool_sgpr(w) : S_TEMP;
}

/* Small numbers are common in the data, so these give masks that are empty, sparse and full. */
static void put_compare_of(writer *w, gcn_op op, gcn_operand dst)
{
    gcn_operand second = vector_source(w);
    gcn_operand first = inline_constant(w);
    switch (below(w, 6)) {
    case 0: second = V_THREAD; break;
    case 1:
        first = constant(w, below(w, 65));
        second = V_THREAD;
        break;
    case 2: first = vector_source(w); break;
    case 3: first = scalar_source(w); break;
    case 4:
        put(w, GCN_OP_V_AND_B32, V_TEMP, constant(w, 1 + below(w, 7)), second);
        first = constant(w, below(w, 3));
        second = V_TEMP;
        break;
    default: break;
    }
    put_compare(w, op, dst, first, second);
}

void put_vector_compare(writer *w, gcn_operand dst)
{
    static const gcn_op ops[] = {GCN_OP_V_CMP_LT_U32, GCN_OP_V_CMP_EQ_U32, GCN_OP_V_CMP_LE_U32,
                                 GCN_OP_V_CMP_GT_U32, GCN_OP_V_CMP_NE_U32, GCN_OP_V_CMP_GE_U32,
                                 GCN_OP_V_CMP_LT_I32, GCN_OP_V_CMP_GE_I32, GCN_OP_V_CMP_GT_I32};
    put_compare_of(w, PICK(w, ops), dst);
}

void put_exec_compare(writer *w)
{
    static const gcn_op ops[] = {GCN_OP_V_CMPX_LT_U32, GCN_OP_V_CMPX_EQ_U32, GCN_OP_V_CMPX_GT_U32,
                                 GCN_OP_V_CMPX_NE_U32, GCN_OP_V_CMPX_LE_I32};
    put_compare_of(w, PICK(w, ops), GCN_VCC_LO);
}

/* Sets SCC from whether a mask has any lane, or all that are on. */
static void put_mask_test(writer *w)
{
    const gcn_op compares[] = {is_wave32(w) ? GCN_OP_S_CMP_EQ_U32 : GCN_OP_S_CMP_EQ_U64,
                               is_wave32(w) ? GCN_OP_S_CMP_LG_U32 : GCN_OP_S_CMP_LG_U64};
    gcn_operand mask = mask_source(w);
    if (is_gfx7(w) || chance(w, 60)) {
        put(w, chance(w, 70) ? MASK_OP(w, S_AND) : MASK_OP(w, S_ANDN2), S_MASK_TEMP, GCN_EXEC_LO,
            mask);
    } else {
        gcn_op op = PICK(w, compares);
        put(w, op, 0, mask, chance(w, 70) ? GCN_INT_0 : GCN_EXEC_LO);
    }
}

void put_scalar_compare(writer *w)
{
    static const gcn_op ops[] = {GCN_OP_S_CMP_EQ_U32,  GCN_OP_S_CMP_LG_U32, GCN_OP_S_CMP_LT_U32,
                                 GCN_OP_S_CMP_GE_U32,  GCN_OP_S_CMP_GT_I32, GCN_OP_S_CMP_LE_I32,
                                 GCN_OP_S_BITCMP0_B32, GCN_OP_S_BITCMP1_B32};
    if (risks(w) && chance(w, 30))
        return; /* SCC is whatever was left in it */
    if (risks(w) && chance(w, 30)) {
        put_mask_test(w);
        return;
    }
    gcn_op op = PICK(w, ops);
    gcn_operand first = scalar_source(w);
    put(w, op, 0, first, chance(w, 70) ? inline_constant(w) : scalar_source(w));
}

gcn_operand put_condition(writer *w)
{
    gcn_operand dst = chance(w, 70) ? GCN_VCC_LO : S_MASK_TEMP;
    switch (below(w, 10)) {
    case 0:
    case 1: return mask_source(w);
    case 2:
        put_scalar_compare(w);
        put(w, MASK_OP(w, S_CSELECT), dst, chance(w, 50) ? GCN_EXEC_LO : GCN_INT_MINUS_1,
            GCN_INT_0);
        return dst;
    case 3: {
        const gcn_op ops[] = {MASK_OP(w, S_AND), MASK_OP(w, S_OR), MASK_OP(w, S_XOR),
                              MASK_OP(w, S_ANDN2)};
        put_vector_compare(w, dst);
        gcn_op op = PICK(w, ops);
        put(w, op, dst, dst, mask_source(w));
        return dst;
    }
    default: put_vector_compare(w, dst); return dst;
    }
}

/* LLVM tests a uniform condition through VCC. Returns false for a test of SCC. */
static bool put_vcc_test(writer *w)
{
    if (risks(w) || (w->profile.crosses_lanes && chance(w, 20))) {
        put_mask_move(w, GCN_VCC_LO, put_condition(w));
        return true;
    }
    if (chance(w, 10)) {
        gcn_operand first = scalar_source(w);
        put_compare(w, GCN_OP_V_CMP_GT_U32, GCN_VCC_LO, first, inline_constant(w));
        return true;
    }
    put_scalar_compare(w);
    if (chance(w, 85))
        return false;
    put(w, MASK_OP(w, S_CSELECT), S_MASK_TEMP, GCN_INT_MINUS_1, GCN_INT_0);
    put(w, chance(w, 50) ? MASK_OP(w, S_AND) : MASK_OP(w, S_ANDN2), GCN_VCC_LO, GCN_EXEC_LO,
        S_MASK_TEMP);
    return true;
}

void put_wave_branch(writer *w, label target)
{
    bool when_zero = chance(w, 50);
    if (risks(w) && chance(w, 30))
        put_branch(w, when_zero ? GCN_OP_S_CBRANCH_EXECZ : GCN_OP_S_CBRANCH_EXECNZ, target);
    else if (put_vcc_test(w))
        put_branch(w, when_zero ? GCN_OP_S_CBRANCH_VCCZ : GCN_OP_S_CBRANCH_VCCNZ, target);
    else
        put_branch(w, when_zero ? GCN_OP_S_CBRANCH_SCC0 : GCN_OP_S_CBRANCH_SCC1, target);
}
