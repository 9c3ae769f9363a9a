/* V_TRACE only ever gets values that the wave shares. So it differs between lanes only by the ways
 * that they took and the rounds in which they left, and a question about it tests uniformity. */
#include "tests/generated/writer.h"

bool write_trace(writer *w)
{
    switch (below(w, 4)) {
    case 0: put_move(w, V_TRACE, scalar_source(w)); break;
    case 1: put(w, GCN_OP_V_XOR_B32, V_TRACE, inline_constant(w), V_TRACE); break;
    default: put_move(w, V_TRACE, inline_constant(w)); break;
    }
    return true;
}

/* As compilers keep a scalar condition, which may then choose a descriptor. */
bool write_trace_by_mask(writer *w)
{
    label chosen = new_label(w);
    bool is_on = chance(w, 50);
    put_scalar_compare(w);
    put_mask_move(w, S_MASK_TEMP, is_on ? GCN_INT_MINUS_1 : GCN_INT_0);
    put_branch(w, GCN_OP_S_CBRANCH_SCC1, chosen);
    put_mask_move(w, S_MASK_TEMP, is_on ? GCN_INT_0 : GCN_INT_MINUS_1);
    put_label(w, chosen);
    put3(w, GCN_OP_V_CNDMASK_B32, V_TRACE, GCN_INT_0, inline_constant(w), S_MASK_TEMP);
    return true;
}

static void vote_on_trace(writer *w)
{
    label skip = new_label(w);
    put_compare(w, GCN_OP_V_CMP_GT_U32, GCN_VCC_LO, constant(w, 1 + below(w, 6)), V_TRACE);
    if (chance(w, 50)) {
        put_branch(w, GCN_OP_S_CBRANCH_VCCZ, skip);
    } else {
        put(w, MASK_OP(w, S_AND), S_MASK_TEMP, GCN_VCC_LO, GCN_EXEC_LO);
        put_branch(w, GCN_OP_S_CBRANCH_SCC0, skip);
    }
    observe(w, S_GROUP_ID);
    put_label(w, skip);
}

static void load_by_trace(writer *w)
{
    put(w, GCN_OP_S_AND_B32, S_TEMP, S_TEMP, constant(w, TABLE_ENTRIES - 1));
    put(w, GCN_OP_S_LSHL_B32, S_TEMP, S_TEMP, constant(w, 4));
    put_scalar_load(w, GCN_OP_S_LOAD_DWORDX4, S_DESCRIPTOR, S_TABLE, S_TEMP);
    put_buffer_access(w, GCN_OP_BUFFER_LOAD_DWORD, V_TEMP, S_DESCRIPTOR, V_SLOT, 0);
    observe(w, V_TEMP);
}

bool write_trace_question(writer *w)
{
    if (chance(w, 35)) {
        vote_on_trace(w);
        return true;
    }
    put(w, GCN_OP_V_READFIRSTLANE_B32, S_TEMP, V_TRACE, 0);
    if (chance(w, 35))
        load_by_trace(w);
    else
        observe(w, S_TEMP);
    return true;
}
