/* Statements that compute integers and masks within a lane, and those that observe registers. */
#include "tests/generated/writer.h"

#include <string.h>

void observe(writer *w, gcn_operand source)
{
    put3(w, GCN_OP_V_ALIGNBIT_B32, V_HASH, V_HASH, V_HASH, constant(w, 7));
    put_vector_add(w, V_HASH, source, V_HASH);
}

void observe_mask(writer *w, gcn_operand mask)
{
    put3(w, GCN_OP_V_CNDMASK_B32, V_TEMP, GCN_INT_0, constant(w, 1 + below(w, 63)), mask);
    observe(w, V_TEMP);
}

void use_scalar(writer *w, gcn_operand sgpr)
{
    if (sgpr != S_TEMP)
        return;
    gcn_operand dst = pool_vgpr(w);
    put(w, GCN_OP_V_XOR_B32, dst, sgpr, vector_source(w));
}

bool write_observation(writer *w)
{
    static const gcn_operand flags[] = {GCN_SCC, GCN_VCCZ, GCN_EXECZ};
    if (risks(w) && chance(w, 30)) {
        observe(w, PICK(w, flags));
        return true;
    }
    switch (below(w, 4)) {
    case 0: observe(w, scalar_source(w)); break;
    case 1: observe_mask(w, mask_source(w)); break;
    default: observe(w, vector_source(w)); break;
    }
    return true;
}

/* Whether the op only computes integers from its operands. */
static bool is_integer_op(gcn_op op)
{
    static const char *const others[] = {"movrel", "mbcnt",   "qsad",      "getpc", "etreg",
                                         "vskip",  "waitcnt", "s_version", "f32",   "f16"};
    const uint32_t special = GCN_WRITES_EXEC | GCN_ACCUMULATES | GCN_LANE_SELECT | GCN_VGPR_SRC0;
    const gcn_op_info *info = gcn_info(op);
    for (uint32_t i = 0; i < COUNT(others); i++)
        if (strstr(info->name, others[i]))
            return false;
    return info->flow == GCN_FLOW_NEXT && !(info->flags & special) && (info->dst || info->src[0]) &&
           !gcn_type_is_float(info->dst) && !gcn_type_is_float(info->src[0]) &&
           info->dst != GCN_TYPE_B128;
}

static gcn_op any_integer_op(writer *w, bool scalar)
{
    for (;;) {
        gcn_op op = (gcn_op)(1 + below(w, GCN_OP_COUNT - 1));
        if (is_scalar_op(op) == scalar && is_integer_op(op) &&
            shortest_encoding(w->script->target.isa, op) != GCN_ENC_INVALID)
            return op;
    }
}

static bool is_pair(uint8_t type)
{
    return type >= GCN_TYPE_B64 && type <= GCN_TYPE_U64;
}

static gcn_operand any_constant(writer *w)
{
    return chance(w, 60) ? inline_constant(w)
                         : constant(w, (uint32_t)random_value(&w->random, INTEGERS));
}

static bool takes_literal(const writer *w, const gcn_inst *inst, uint32_t source)
{
    const gcn_op_info *info = gcn_info((gcn_op)inst->op);
    if (!is_gfx7(w))
        return info->src[source] >= GCN_TYPE_B32;
    return source == 0 && !info->src[2] && inst->encoding != GCN_ENC_VOP3 &&
           !(info->flags & GCN_CARRY_OUT);
}

/* At most one source comes over the constant bus, which is all that gfx7 allows. */
static void pick_vector_sources(writer *w, gcn_inst *inst)
{
    const gcn_op_info *info = gcn_info((gcn_op)inst->op);
    bool bus_is_free = info->src[2] != GCN_TYPE_MASK;
    for (uint32_t i = 0; i < 3 && info->src[i]; i++) {
        uint32_t roll = below(w, i == 1 ? 16 : 8);
        if (info->src[i] == GCN_TYPE_MASK) {
            inst->src[i] = put_condition(w);
        } else if (is_pair(info->src[i])) {
            inst->src[i] = roll ? vgpr_pair(w) : inline_constant(w);
        } else if (roll < 3 && bus_is_free) {
            inst->src[i] = !roll && takes_literal(w, inst, i) ? any_constant(w) : scalar_source(w);
            bus_is_free = false;
        } else {
            bool must_stay_short = is_gfx7(w) && inst->src[0] == GCN_LITERAL;
            inst->src[i] = roll == 3 && !must_stay_short ? inline_constant(w) : vector_source(w);
        }
    }
}

static void maybe_select_fields(writer *w, gcn_inst *inst)
{
    const gcn_op_info *info = gcn_info((gcn_op)inst->op);
    if (is_gfx7(w) || inst->encoding != GCN_ENC_VOP2 || info->src[2] ||
        info->flags & (GCN_NO_SDWA | GCN_CARRY_OUT) || inst->src[0] == GCN_LITERAL ||
        !gcn_is_vgpr(inst->src[1]) || chance(w, 88))
        return;
    inst->extension = GCN_EXT_SDWA;
    for (uint32_t i = 0; i < 2; i++)
        inst->sdwa.src_sel[i] = (uint8_t)below(w, GCN_SEL_DWORD + 1);
    inst->sdwa.dst_sel = (uint8_t)below(w, GCN_SEL_DWORD + 1);
    inst->sdwa.dst_unused = (uint8_t)below(w, GCN_UNUSED_PRESERVE + 1);
    inst->sdwa.sext = (uint8_t)below(w, 4);
}

bool write_vector_alu(writer *w)
{
    static const gcn_op common[] = {
        GCN_OP_V_MOV_B32,       GCN_OP_V_MOV_B32,       GCN_OP_V_CNDMASK_B32, GCN_OP_V_CNDMASK_B32,
        GCN_OP_V_ADD_CO_U32,    GCN_OP_V_SUB_CO_U32,    GCN_OP_V_ADD_NC_U32,  GCN_OP_V_SUB_NC_U32,
        GCN_OP_V_ADD_CO_CI_U32, GCN_OP_V_SUB_CO_CI_U32, GCN_OP_V_AND_B32,     GCN_OP_V_OR_B32,
        GCN_OP_V_XOR_B32,       GCN_OP_V_LSHLREV_B32,   GCN_OP_V_LSHRREV_B32, GCN_OP_V_MIN_U32,
        GCN_OP_V_MAX_I32,       GCN_OP_V_MAD_U32_U24,   GCN_OP_V_BFE_U32,     GCN_OP_V_MUL_LO_U32};
    gcn_op op = chance(w, 70) ? PICK_OP(w, common) : any_integer_op(w, false);
    const gcn_op_info *info = gcn_info(op);
    gcn_inst inst = instruction(w, op, is_pair(info->dst) ? vgpr_pair(w) : pool_vgpr(w), 0, 0);
    pick_vector_sources(w, &inst);
    bool gives_mask = info->flags & GCN_CARRY_OUT || !info->dst;
    if (gives_mask && chance(w, 50))
        inst.sdst = !is_divergent(w) || risks(w) ? pool_mask(w) : S_MASK_TEMP;
    if (is_gfx7(w) && inst.src[0] == GCN_LITERAL)
        inst.sdst = GCN_VCC_LO; /* any other needs VOP3, which has no literal there */
    maybe_select_fields(w, &inst);
    put_inst(w, inst);
    if (gives_mask && chance(w, 50)) {
        gcn_operand dst = pool_vgpr(w);
        put3(w, GCN_OP_V_ADD_CO_CI_U32, dst, GCN_INT_0, vector_source(w), inst.sdst);
    }
    return true;
}

static gcn_operand sgpr_pair(writer *w)
{
    if (w->profile.crosses_lanes && !is_wave32(w) && chance(w, 40))
        return mask_source(w);
    return pool_sgpr(w) & (gcn_operand)~1u;
}

static gcn_inst scalar_instruction(writer *w, gcn_op op, gcn_operand dst)
{
    const gcn_op_info *info = gcn_info(op);
    gcn_inst inst = instruction(w, op, is_pair(info->dst) ? dst & ~1u : dst, 0, 0);
    if (info->encoding == GCN_ENC_SOPK) {
        inst.simm16 = (uint16_t)(chance(w, 50) ? below(w, 8) : below(w, 0x10000));
        return inst;
    }
    for (uint32_t i = 0; i < 2 && info->src[i]; i++) {
        if (is_pair(info->src[i]))
            inst.src[i] = chance(w, 80) ? sgpr_pair(w) : inline_constant(w);
        else if (inst.src[0] != GCN_LITERAL && chance(w, i ? 50 : 15))
            inst.src[i] = any_constant(w);
        else
            inst.src[i] = scalar_source(w);
    }
    return inst;
}

static bool reads_scc(gcn_op op)
{
    const char *name = gcn_info(op)->name;
    return op == GCN_OP_S_ADDC_U32 || op == GCN_OP_S_SUBB_U32 || strstr(name, "cselect") ||
           strstr(name, "cmov");
}

bool write_scalar_alu(writer *w)
{
    static const gcn_op common[] = {GCN_OP_S_MOV_B32,  GCN_OP_S_ADD_U32,  GCN_OP_S_ADD_I32,
                                    GCN_OP_S_SUB_I32,  GCN_OP_S_ADDC_U32, GCN_OP_S_AND_B32,
                                    GCN_OP_S_OR_B32,   GCN_OP_S_XOR_B32,  GCN_OP_S_LSHL_B32,
                                    GCN_OP_S_LSHR_B32, GCN_OP_S_MUL_I32,  GCN_OP_S_MIN_U32};
    gcn_op op = chance(w, 60) ? PICK(w, common) : any_integer_op(w, true);
    gcn_operand dst = scalar_target(w);
    if (reads_scc(op))
        put_scalar_compare(w);
    put_inst(w, scalar_instruction(w, op, dst));
    if (!gcn_info(op)->dst || (op != GCN_OP_S_MOV_B32 && op != GCN_OP_S_MUL_I32 && chance(w, 15))) {
        put(w, GCN_OP_S_CSELECT_B32, S_TEMP, scalar_source(w), GCN_INT_64);
        dst = S_TEMP;
    }
    use_scalar(w, dst);
    return true;
}

bool write_scalar_select(writer *w)
{
    gcn_operand dst = scalar_target(w);
    put_scalar_compare(w);
    put_inst(w, scalar_instruction(w, GCN_OP_S_CSELECT_B32, dst));
    use_scalar(w, dst);
    return true;
}

void merge_mask(writer *w, gcn_operand dst, gcn_operand source)
{
    put(w, MASK_OP(w, S_AND), S_MASK_TEMP, source, GCN_EXEC_LO);
    put(w, MASK_OP(w, S_ANDN2), dst, dst, GCN_EXEC_LO);
    put(w, MASK_OP(w, S_OR), dst, dst, S_MASK_TEMP);
}

static gcn_operand mask_operand(writer *w)
{
    static const gcn_operand fixed[] = {GCN_EXEC_LO, GCN_EXEC_LO, GCN_INT_0, GCN_INT_MINUS_1};
    if (w->profile.crosses_lanes && chance(w, 15))
        return chance(w, 50) ? inline_constant(w) : pool_sgpr(w) & (gcn_operand)~1u;
    return chance(w, 30) ? PICK(w, fixed) : mask_source(w);
}

bool write_mask_logic(writer *w)
{
    const gcn_op ops[] = {MASK_OP(w, S_AND),   MASK_OP(w, S_OR),      MASK_OP(w, S_XOR),
                          MASK_OP(w, S_ANDN2), MASK_OP(w, S_ORN2),    MASK_OP(w, S_NAND),
                          MASK_OP(w, S_NOR),   MASK_OP(w, S_XNOR),    MASK_OP(w, S_NOT),
                          MASK_OP(w, S_MOV),   MASK_OP(w, S_CSELECT), MASK_OP(w, S_CMOV)};
    gcn_operand target = pool_mask(w);
    bool merges = is_divergent(w) && !risks(w);
    gcn_operand dst = merges ? GCN_VCC_LO : target;
    if (chance(w, 45)) {
        put_vector_compare(w, dst);
    } else {
        gcn_op op = PICK(w, ops);
        if (reads_scc(op))
            put_scalar_compare(w);
        gcn_operand first = mask_operand(w);
        put(w, op, dst, first, mask_operand(w));
    }
    if (merges)
        merge_mask(w, target, dst);
    return true;
}

/* The plainest near miss: a scalar or a mask that a region changes for the lanes outside it too.
 * There is one at most, since a second would hide whether the proof saw the first. */
bool write_leak(writer *w)
{
    if (!w->profile.risk || w->leaked || !is_divergent(w))
        return false;
    bool is_mask = chance(w, 45);
    w->leaked = is_mask ? pool_mask(w) : pool_sgpr(w);
    if (!is_mask) {
        gcn_op op = chance(w, 50) ? GCN_OP_S_ADD_U32 : GCN_OP_S_NOT_B32;
        put(w, op, w->leaked, w->leaked, constant(w, 1 + below(w, 5)));
    } else if (chance(w, 50)) {
        put_vector_compare(w, w->leaked);
    } else {
        const gcn_op ops[] = {MASK_OP(w, S_AND), MASK_OP(w, S_OR), MASK_OP(w, S_XOR),
                              MASK_OP(w, S_ORN2)};
        gcn_op op = PICK(w, ops);
        put(w, op, w->leaked, w->leaked, mask_operand(w));
    }
    return true;
}

/* The index stays inside the pool. */
bool write_relative_move(writer *w)
{
    static const gcn_op ops[] = {GCN_OP_V_MOVRELS_B32, GCN_OP_V_MOVRELD_B32, GCN_OP_V_MOVRELSD_B32,
                                 GCN_OP_S_MOVRELS_B32, GCN_OP_S_MOVRELD_B32};
    gcn_op op = PICK(w, ops);
    gcn_operand dst = op == GCN_OP_S_MOVRELS_B32 ? scalar_target(w) : GCN_NONE;
    if (op == GCN_OP_S_MOVRELD_B32 && is_divergent(w) && !risks(w))
        return false;
    put(w, GCN_OP_S_AND_B32, GCN_M0, scalar_source(w), constant(w, 3));
    unsigned pool = is_scalar_op(op) ? S_POOL : V_POOL;
    unsigned source = pool + below(w, 3);
    put(w, op, dst == GCN_NONE ? pool + below(w, 3) : dst, source, 0);
    use_scalar(w, dst);
    return true;
}
