/* Statements in which a lane meets other lanes. */
#include "tests/generated/writer.h"

/* A lane that has values in every wave. */
static gcn_operand put_defined_lane(writer *w)
{
    uint32_t wave = w->script->target.wave_size;
    uint32_t count = w->profile.has_all_lanes ? wave : group_threads(w->script) % wave;
    if (chance(w, 60))
        return constant(w, below(w, count));
    put(w, GCN_OP_S_MIN_U32, S_TEMP, scalar_source(w), constant(w, count - 1));
    return S_TEMP;
}

static void put_lane_read(writer *w, gcn_operand source)
{
    gcn_operand dst = scalar_target(w);
    if (chance(w, 55))
        put(w, GCN_OP_V_READFIRSTLANE_B32, dst, source, 0);
    else
        put(w, GCN_OP_V_READLANE_B32, dst, source, put_defined_lane(w));
    use_scalar(w, dst);
}

bool write_lane_read(writer *w)
{
    if (chance(w, 75)) {
        put_lane_read(w, vector_source(w));
        return true;
    }
    gcn_operand lane = put_defined_lane(w);
    gcn_operand value = lane == S_TEMP ? inline_constant(w) : scalar_source(w);
    put(w, GCN_OP_V_WRITELANE_B32, pool_vgpr(w), value, lane);
    return true;
}

/* The value is uniform among the lanes that are on, and the lane that is read may be off. */
bool write_uniform_lane_read(writer *w)
{
    gcn_operand copy = pool_vgpr(w);
    put_move(w, copy, scalar_source(w));
    if (risks(w)) {
        put_lane_read(w, copy);
        return true;
    }
    gcn_operand dst = scalar_target(w);
    put(w, GCN_OP_V_READFIRSTLANE_B32, dst, copy, 0);
    use_scalar(w, dst);
    return true;
}

/* Keeps a scalar or a mask in lanes of its own while the children reuse the register. */
bool write_spill(writer *w)
{
    bool is_mask = chance(w, 40);
    uint32_t words = is_mask && !is_wave32(w) ? 2 : 1;
    uint32_t lane = w->spilled_lanes;
    if (lane + words > w->script->target.wave_size || (is_divergent(w) && chance(w, 50)))
        return false;
    w->spilled_lanes += words;
    gcn_operand sgpr = is_mask ? pool_mask(w) : pool_sgpr(w);
    for (uint32_t i = 0; i < words; i++)
        put(w, GCN_OP_V_WRITELANE_B32, V_SPILLS, sgpr + i, constant(w, lane + i));
    if (is_mask)
        put_vector_compare(w, sgpr);
    else
        put_move(w, sgpr, inline_constant(w));
    if (risks(w))
        put_move(w, V_SPILLS, vector_source(w));
    write_block(w);
    if (risks(w)) {
        label skip = new_label(w);
        put_wave_branch(w, skip);
        put(w, GCN_OP_V_WRITELANE_B32, V_SPILLS, pool_sgpr(w), constant(w, lane));
        put_label(w, skip);
    }
    for (uint32_t i = 0; i < words; i++)
        put(w, GCN_OP_V_READLANE_B32, sgpr + i, V_SPILLS, constant(w, lane + i));
    return true;
}

void put_prefix_count(writer *w, unsigned dst, unsigned mask, unsigned start)
{
    put(w, GCN_OP_V_MBCNT_LO_U32_B32, dst, mask, start);
    if (!is_wave32(w))
        put(w, GCN_OP_V_MBCNT_HI_U32_B32, dst, mask == GCN_INT_MINUS_1 ? mask : mask + 1, dst);
}

bool write_mask_count(writer *w)
{
    const gcn_op ops[] = {MASK_OP(w, S_BCNT1_I32), MASK_OP(w, S_BCNT0_I32), MASK_OP(w, S_FF1_I32),
                          MASK_OP(w, S_FF0_I32), MASK_OP(w, S_FLBIT_I32)};
    gcn_operand mask = chance(w, 40) ? GCN_EXEC_LO : put_condition(w);
    if (chance(w, 40)) {
        gcn_operand start = chance(w, 70) ? GCN_INT_0 : vector_source(w);
        put_prefix_count(w, pool_vgpr(w), mask, start);
        return true;
    }
    gcn_operand dst = scalar_target(w);
    put(w, PICK(w, ops), dst, mask, 0);
    use_scalar(w, dst);
    return true;
}

static uint32_t dpp16_control(writer *w)
{
    static const uint32_t with_amount[] = {GCN_DPP_ROW_SHL, GCN_DPP_ROW_SHR, GCN_DPP_ROW_ROR,
                                           GCN_DPP_ROW_SHARE, GCN_DPP_ROW_XMASK};
    if (chance(w, 20))
        return below(w, GCN_DPP_QUAD_PERM_LAST + 1);
    if (chance(w, 15))
        return chance(w, 50) ? GCN_DPP_ROW_MIRROR : GCN_DPP_ROW_HALF_MIRROR;
    uint32_t control = PICK(w, with_amount);
    return control + 1 + below(w, 15);
}

bool write_dpp(writer *w)
{
    static const gcn_op ops[] = {GCN_OP_V_MOV_B32, GCN_OP_V_ADD_NC_U32, GCN_OP_V_MAX_U32,
                                 GCN_OP_V_XOR_B32, GCN_OP_V_CNDMASK_B32};
    if (is_gfx7(w))
        return false;
    gcn_inst inst = instruction(w, PICK(w, ops), 0, 0, 0);
    inst.dst = pool_vgpr(w);
    inst.src[0] = vector_source(w);
    inst.src[1] = vector_source(w);
    inst.extension = chance(w, 75) ? GCN_EXT_DPP16 : GCN_EXT_DPP8;
    inst.dpp.control = inst.extension == GCN_EXT_DPP16 ? dpp16_control(w) : below(w, 1u << 24);
    inst.dpp.row_mask = (uint8_t)(chance(w, 70) ? 0xf : below(w, 16));
    inst.dpp.bank_mask = (uint8_t)(chance(w, 70) ? 0xf : below(w, 16));
    inst.dpp.bound_ctrl = chance(w, 50);
    inst.dpp.fetch_inactive = w->profile.has_all_lanes && chance(w, 30);
    put_inst(w, inst);
    return true;
}

static void put_row_permutation(writer *w, gcn_op op, gcn_operand dst, gcn_operand source)
{
    gcn_inst inst = instruction(w, op, dst, source, scalar_source(w));
    inst.src[2] = chance(w, 50) ? scalar_source(w) : constant(w, below(w, UINT32_MAX));
    inst.op_sel = (uint8_t)(below(w, 4) & (w->profile.has_all_lanes ? 3 : 2));
    put_inst(w, inst);
}

bool write_permutation(writer *w)
{
    static const gcn_op ops[] = {GCN_OP_V_PERMLANE16_B32, GCN_OP_V_PERMLANEX16_B32,
                                 GCN_OP_DS_SWIZZLE_B32, GCN_OP_DS_BPERMUTE_B32,
                                 GCN_OP_DS_PERMUTE_B32};
    gcn_op op = PICK_OP(w, ops);
    gcn_operand dst = pool_vgpr(w);
    gcn_operand source = vector_source(w);
    if (op == GCN_OP_DS_SWIZZLE_B32) {
        uint32_t pattern = chance(w, 40) ? 0x8000 | below(w, 0x100) : below(w, 0x8000);
        put_data_share(w, op, dst, source, 0, pattern);
    } else if (op == GCN_OP_DS_BPERMUTE_B32) {
        put(w, GCN_OP_V_LSHLREV_B32, V_TEMP, constant(w, 2), vector_source(w));
        put_data_share(w, op, dst, V_TEMP, source, 4 * below(w, 4));
    } else if (op == GCN_OP_DS_PERMUTE_B32) {
        put(w, GCN_OP_V_XOR_B32, V_TEMP, constant(w, 4 * below(w, 32)), V_SLOT);
        put_data_share(w, op, dst, V_TEMP, source, 4 * below(w, 4));
    } else {
        put_row_permutation(w, op, dst, source);
    }
    return true;
}

/* Turns on every lane, as a scan or a reduction does. */
bool write_whole_wave(writer *w)
{
    if (!w->profile.has_all_lanes)
        return false;
    scope s = {.saved = push_mask(w)};
    put(w, MASK_OP(w, S_OR_SAVEEXEC), s.saved, GCN_INT_MINUS_1, 0);
    gcn_operand dst = pool_vgpr(w);
    put3(w, GCN_OP_V_CNDMASK_B32, dst, GCN_INT_0, vector_source(w), s.saved);
    open_scope(w, &s);
    if (!write_dpp(w))
        write_permutation(w);
    write_block(w);
    put_label(w, s.exit);
    put_mask_move(w, GCN_EXEC_LO, s.saved);
    return true;
}

/* Nothing here may change EXEC, or the loop might not end. */
static void serve_index(writer *w, gcn_operand index, bool loads)
{
    static bool (*const extras[])(writer * w) = {
        write_vector_alu,  write_scalar_alu, write_leak,        write_row_access,
        write_observation, write_mask_logic, write_private_lds, write_uniform_lane_read};
    if (loads) {
        put(w, GCN_OP_S_LSHL_B32, S_TEMP, index, constant(w, 4));
        put_scalar_load(w, GCN_OP_S_LOAD_DWORDX4, S_DESCRIPTOR, S_TABLE, S_TEMP);
        put_buffer_access(w, GCN_OP_BUFFER_LOAD_DWORD, pool_vgpr(w), S_DESCRIPTOR, V_SLOT, 0);
    } else {
        gcn_operand dst = scalar_target(w);
        put(w, GCN_OP_S_ADD_U32, dst, index, scalar_source(w));
        use_scalar(w, dst);
    }
    while (chance(w, 40)) {
        frame outer = begin_statement(w);
        if (w->profile.crosses_lanes && chance(w, 30))
            write_mask_count(w);
        else
            PICK(w, extras)(w);
        w->frame = outer;
    }
}

/* Takes a turn for each index among the lanes, with that index in an SGPR. */
bool write_waterfall(writer *w)
{
    gcn_operand saved = push_mask(w);
    gcn_operand waiting = push_mask(w);
    gcn_operand indices = push_counter(w, true);
    gcn_operand index = (gcn_operand)(indices - V_COUNTER_STACK + S_COUNTER_STACK);
    label header = new_label(w);
    scope s = {.diverges = true};
    put(w, GCN_OP_V_AND_B32, indices, constant(w, TABLE_ENTRIES - 1), vector_source(w));
    put_mask_move(w, saved, GCN_EXEC_LO);
    open_scope(w, &s);
    put_label(w, header);
    put(w, GCN_OP_V_READFIRSTLANE_B32, index, indices, 0);
    if (risks(w))
        observe(w, index); /* in the lanes that still wait, too */
    put_compare(w, GCN_OP_V_CMP_EQ_U32, GCN_VCC_LO, index, indices);
    bool has_flag = chance(w, w->profile.llvm / 2);
    label served = new_label(w);
    if (has_flag)
        put_move(w, V_TEMP, risks(w) ? vector_source(w) : constant(w, 0));
    put(w, MASK_OP(w, S_AND_SAVEEXEC), waiting, GCN_VCC_LO, 0);
    if (has_flag && chance(w, w->profile.skips))
        put_branch(w, GCN_OP_S_CBRANCH_EXECZ, served);
    serve_index(w, index, chance(w, 60));
    if (has_flag) {
        put_move(w, V_TEMP, constant(w, UINT32_MAX));
        put_label(w, served);
        put_mask_move(w, GCN_EXEC_LO, waiting);
        put_compare(w, GCN_OP_V_CMP_NE_U32, GCN_VCC_LO, constant(w, 0), V_TEMP);
        put(w, MASK_OP(w, S_ANDN2), GCN_EXEC_LO, GCN_EXEC_LO, GCN_VCC_LO);
        put_branch(w, GCN_OP_S_CBRANCH_EXECNZ, header);
    } else if (chance(w, w->profile.llvm)) {
        put(w, MASK_OP(w, S_XOR), GCN_EXEC_LO, GCN_EXEC_LO, waiting);
        put_branch(w, GCN_OP_S_CBRANCH_EXECNZ, header);
    } else {
        put(w, MASK_OP(w, S_ANDN2), waiting, waiting, GCN_EXEC_LO);
        put_branch(w, GCN_OP_S_CBRANCH_SCC0, s.exit);
        put_mask_move(w, GCN_EXEC_LO, waiting);
        put_branch(w, GCN_OP_S_BRANCH, header);
    }
    put_label(w, s.exit);
    put_mask_move(w, GCN_EXEC_LO, saved);
    if (risks(w))
        observe(w, index);
    return true;
}
