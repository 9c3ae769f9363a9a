/* Sets the float modes that the module's arithmetic depends on, and reports what they leave open.
 * The rules are those of Vulkan's "Precision and Operation of SPIR-V Instructions".
 *
 * alu_table.c gives each operation its concerns. A concern is *settled* for a width once no later
 * instruction can add to it, so most arithmetic never comes here. */
#include "recompiler/backend_spirv/emitter.h"
#include "recompiler/ir/float_marks.h"
#include "recompiler/ir/float_range.h"

enum { FAST_MATH_NO_SPECIALS = 0x7, FAST_MATH_ALLOW_CONTRACT = 0x10000 };
enum { SINGLE_DIGITS = 24 };

static bool set_mode(spirv_emitter *e, spirv_need need, uint64_t feature, SpvExecutionMode mode,
                     uint32_t bits)
{
    if (!spirv_use_if_present(e, need, feature))
        return false;
    SPIRV_PUT(e, modes, SpvOpExecutionMode, e->entry_point, mode, bits);
    return true;
}

/* Each feature for f64 is the bit after its twin for f32. */
static bool set_width_mode(spirv_emitter *e, spirv_need need, uint64_t feature_32,
                           SpvExecutionMode mode, bool is_64)
{
    return set_mode(e, need, feature_32 << is_64, mode, is_64 ? 64 : 32);
}

static bool has_controls_2(const spirv_emitter *e)
{
    return (e->target->host->features & GCNSPV_FEATURE_FLOAT_CONTROLS_2) != 0;
}

/* float_controls2 replaces both NoContraction and SignedZeroInfNanPreserve. */
static bool preserve_specials(spirv_emitter *e, uint64_t feature, spirv_type real, uint32_t bits)
{
    if (!has_controls_2(e))
        return set_mode(e, SPIRV_NEED_SPECIALS, feature, SpvExecutionModeSignedZeroInfNanPreserve,
                        bits);
    spirv_require(e, SPIRV_NEED_FLOAT_CONTROLS_2);
    bool preserves = spirv_use_if_present(e, SPIRV_NEED_FLOAT_CONTROLS_2, feature);
    uint32_t type = spirv_type_id(e, real);
    uint32_t flags =
        spirv_u32(e, (preserves ? 0 : FAST_MATH_NO_SPECIALS) |
                         (e->target->allow_contraction ? FAST_MATH_ALLOW_CONTRACT : 0));
    SPIRV_PUT(e, modes, SpvOpExecutionModeId, e->entry_point, SPIRV_MODE_FAST_MATH_DEFAULT, type,
              flags);
    return preserves;
}

static void begin_width(spirv_emitter *e, bool is_64)
{
    spirv_float_width *width = &e->floats[is_64];
    width->settled |= SPIRV_ALU_FLOAT;
    if (!preserve_specials(e, GCNSPV_FEATURE_PRESERVE_SPECIALS_32 << is_64,
                           is_64 ? SPIRV_F64 : SPIRV_F32, is_64 ? 64 : 32))
        spirv_add_caveat(e, SPIRV_CAVEAT_SPECIALS);
    if (e->target->floats[is_64].keeps_denormals)
        width->has_denormal_mode =
            set_width_mode(e, SPIRV_NEED_KEEP_DENORMALS, GCNSPV_FEATURE_PRESERVE_DENORMALS_32,
                           SpvExecutionModeDenormPreserve, is_64);
    else
        width->has_denormal_mode =
            set_width_mode(e, SPIRV_NEED_FLUSH_DENORMALS, GCNSPV_FEATURE_FLUSH_DENORMALS_32,
                           SpvExecutionModeDenormFlushToZero, is_64);
}

/* The lifter spells out the guest's other modes. */
static void set_rounding(spirv_emitter *e, bool is_64)
{
    if (!set_width_mode(e, SPIRV_NEED_ROUND_NEAREST, GCNSPV_FEATURE_ROUND_NEAREST_32,
                        SpvExecutionModeRoundingModeRTE, is_64))
        spirv_add_caveat(e, SPIRV_CAVEAT_ROUNDING);
}

/* ---- What is known of operands ---- */

static const ir_inst *operand(const spirv_emitter *e, const ir_inst *inst, uint32_t index)
{
    return ir_at(e->fn, inst->arg[index]);
}

static bool is_from_integer(const ir_inst *inst)
{
    return inst->op == IR_OP_U_TO_F || inst->op == IR_OP_S_TO_F;
}

/* Zero, or an f32 of magnitude 2^-32 to 2^32. */
static bool is_modest_constant(const ir_inst *inst)
{
    uint32_t size = inst->arg[0] & INT32_MAX;
    return inst->op == IR_OP_CONST && inst->type == IR_B32 &&
           (size == 0 || (size >= 0x2f800000 && size <= 0x4f800000));
}

/* One operation on such values, as in the conversion of a normalized channel, can meet no NaN and
 * no denormal. */
static bool is_modest(const spirv_emitter *e, const ir_inst *inst)
{
    if (inst->op == IR_OP_FMUL)
        return is_from_integer(operand(e, inst, 0)) && is_modest_constant(operand(e, inst, 1));
    return is_from_integer(inst) || is_modest_constant(inst);
}

static bool is_flushed(const spirv_emitter *e, const ir_inst *inst)
{
    return ir_has(inst, IR_GIVES_FLOAT) || is_modest(e, inst);
}

static bool all_operands(const spirv_emitter *e, const ir_inst *inst,
                         bool (*test)(const spirv_emitter *, const ir_inst *))
{
    for (uint32_t i = 0; i < ir_operand_count(inst); i++)
        if (!test(e, operand(e, inst, i)))
            return false;
    return true;
}

static bool is_number(const ir_inst *inst)
{
    if (inst->op != IR_OP_CONST)
        return false;
    return inst->type == IR_B64 ? (ir_const_bits(inst) & INT64_MAX) <= 0x7ff0000000000000
                                : (inst->arg[0] & INT32_MAX) <= 0x7f800000;
}

/* A minimum, a maximum and a clamp prefer a number to a NaN. */
static bool may_give_nan(const spirv_emitter *e, const ir_inst *inst)
{
    if ((inst->op == IR_OP_FMIN || inst->op == IR_OP_FMAX || inst->op == IR_OP_FCLAMP) &&
        (is_number(operand(e, inst, 0)) || is_number(operand(e, inst, 1))))
        return false;
    return inst->op == IR_OP_UNPACK_HALF ||
           spirv_alu_table[inst->op].notes & SPIRV_ALU_APPROXIMATE ||
           !all_operands(e, inst, is_modest);
}

/* ---- Concerns. Each returns whether it is now settled. ---- */

static bool report_if(spirv_emitter *e, bool differs, spirv_caveat caveat)
{
    if (differs)
        spirv_add_caveat(e, caveat);
    return differs;
}

static bool is_exact_conversion(const spirv_emitter *e, const ir_inst *inst)
{
    if (inst->type == IR_B64)
        return is_from_integer(inst) || inst->op == IR_OP_F_TO_F;
    return is_from_integer(inst) && float_has_few_digits(e->fn, inst, SINGLE_DIGITS);
}

/* A host that flushes results may still read a denormal operand, and one that keeps denormals may
 * still flush them in a floor or a ceiling. */
static bool note_denormals(spirv_emitter *e, const ir_inst *inst, bool is_64)
{
    const spirv_float_mode *mode = &e->target->floats[is_64];
    bool is_promised = e->floats[is_64].has_denormal_mode && !mode->flushes_one_way;
    if (mode->keeps_denormals)
        is_promised &=
            inst->op != IR_OP_FFLOOR && inst->op != IR_OP_FCEIL && inst->op != IR_OP_FFRACT;
    else
        is_promised = is_promised && all_operands(e, inst, is_flushed);
    return report_if(e, !is_promised && !all_operands(e, inst, is_modest), SPIRV_CAVEAT_DENORMALS);
}

/* The lifter flushes halves itself where the guest does. */
static bool keep_half_denormals(spirv_emitter *e)
{
    if (!set_mode(e, SPIRV_NEED_KEEP_DENORMALS, GCNSPV_FEATURE_PRESERVE_DENORMALS_16,
                  SpvExecutionModeDenormPreserve, 16))
        spirv_add_caveat(e, SPIRV_CAVEAT_HALF_DENORMALS);
    return true;
}

static bool note_concern(spirv_emitter *e, const ir_inst *inst, unsigned concern, bool is_64)
{
    switch (concern) {
    case SPIRV_ALU_ROUNDS:
        if (is_exact_conversion(e, inst))
            return false;
        set_rounding(e, is_64);
        return true;
    case SPIRV_ALU_DENORMALS: return note_denormals(e, inst, is_64);
    case SPIRV_ALU_MAKES_NAN: return report_if(e, may_give_nan(e, inst), SPIRV_CAVEAT_NAN_BITS);
    case SPIRV_ALU_LOSES_SPECIALS:
        return has_controls_2(e) || report_if(e, true, SPIRV_CAVEAT_SPECIALS);
    case SPIRV_ALU_APPROXIMATE: return report_if(e, true, SPIRV_CAVEAT_APPROXIMATE);
    case SPIRV_ALU_FUSES:
        return !(e->target->host->features &
                 (is_64 ? GCNSPV_FEATURE_FUSED_FMA_64 : GCNSPV_FEATURE_FUSED_FMA_32));
    case SPIRV_ALU_HALVES: return keep_half_denormals(e);
    case SPIRV_ALU_CONTRACTS:
        report_if(e, e->target->allow_contraction, SPIRV_CAVEAT_CONTRACTED);
        e->forbids_each_contraction = !e->target->allow_contraction && !has_controls_2(e);
        return true;
    default: return true;
    }
}

static void note_concerns(spirv_emitter *e, const ir_inst *inst, unsigned concerns, bool is_64)
{
    spirv_float_width *width = &e->floats[is_64];
    if (!(width->settled & SPIRV_ALU_FLOAT))
        begin_width(e, is_64);
    for (unsigned open = concerns & ~width->settled; open; open &= open - 1) {
        unsigned concern = open & (0 - open);
        if (note_concern(e, inst, concern, is_64))
            width->settled |= concern;
    }
    e->routine = e->types[SPIRV_F64] ? 0 : e->floats[0].settled;
}

void spirv_note_float(spirv_emitter *e, const ir_inst *inst)
{
    unsigned concerns = spirv_alu_table[inst->op].notes & SPIRV_ALU_CONCERNS;
    bool is_64 = (ir_has(inst, IR_GIVES_FLOAT) ? inst : operand(e, inst, 0))->type == IR_B64;
    if (concerns & ~e->floats[is_64].settled)
        note_concerns(e, inst, concerns, is_64);
    if (inst->op == IR_OP_F_TO_F)
        note_concerns(e, inst, is_64 ? SPIRV_ALU_DENORMALS : 0, !is_64);
    if (inst->flags & IR_FLOAT_UNDOCUMENTED)
        spirv_add_caveat(e, SPIRV_CAVEAT_UNDOCUMENTED);
    if (inst->flags & IR_FLOAT_OF_HALVES)
        spirv_add_caveat(e, SPIRV_CAVEAT_HALF_ROUNDING);
}

void spirv_set_half_modes(spirv_emitter *e, uint64_t rounding)
{
    if (rounding == GCNSPV_FEATURE_ROUND_NEAREST_16)
        set_mode(e, SPIRV_NEED_ROUND_NEAREST, rounding, SpvExecutionModeRoundingModeRTE, 16);
    else
        set_mode(e, SPIRV_NEED_ROUND_TO_ZERO, rounding, SpvExecutionModeRoundingModeRTZ, 16);
    preserve_specials(e, rounding, SPIRV_F16, 16);
    note_concerns(e, ir_at(e->fn, IR_NONE), SPIRV_ALU_HALVES | SPIRV_ALU_CONTRACTS, false);
}

/* Nothing is known of its operands, so the absent ones stand for them. */
static void note_inner_operation(spirv_emitter *e, ir_op op, ir_type type, unsigned ignored,
                                 uint32_t id)
{
    const ir_inst inst = {.op = (uint8_t)op, .type = (uint8_t)type};
    note_concerns(e, &inst, spirv_alu_table[op].notes & ~ignored, type == IR_B64);
    spirv_forbid_contraction(e, spirv_alu_table[op].notes, id);
}

void spirv_note_halves(spirv_emitter *e, ir_op op, uint32_t id)
{
    /* Its own modes are set, and those of f32 don't concern it. */
    note_inner_operation(e, op, IR_B32, SPIRV_ALU_ROUNDS | SPIRV_ALU_DENORMALS, id);
}

void spirv_note_float_atomic(spirv_emitter *e, ir_op op, ir_type type, uint32_t id)
{
    note_inner_operation(e, op, type, 0, id);
}
