/* Conversions to and from halves, and arithmetic on them. */
#include <spirv/unified1/GLSL.std.450.h>

#include "recompiler/backend_spirv/emitter.h"
#include "recompiler/ir/float_range.h"

typedef enum truncation_constant {
    LEAST_HALF,
    GREATEST_HALF,
    HALF_DIGITS,
    STEPS_IN_ONE,
    HALF_STEP,
    NO_LIMIT,
    TRUNCATION_CONSTANTS
} truncation_constant;

typedef struct spirv_halves {
    uint64_t rounding; /* the GCNSPV_FEATURE_ROUND_*_16 that is the module's mode, or 0 */
    uint32_t *pairs;   /* by word: the vector of f16 that it was cast from, or 0 */
    uint32_t constants[TRUNCATION_CONSTANTS][4]; /* by width, less 1 */
} spirv_halves;

static bool rounds(const ir_function *fn, const ir_inst *pack)
{
    return !float_is_half(fn, pack->arg[0]) || !float_is_half(fn, pack->arg[1]);
}

/* A module has one mode. Only rounding to nearest can't be had without, so it goes first. A device
 * may tie f64's mode to it. */
static uint64_t choose_rounding(const spirv_emitter *e)
{
    uint64_t wanted = GCNSPV_FEATURE_ROUND_TO_ZERO_16;
    for (ir_ref ref = IR_FIRST_FREE_REF; ref < e->fn->insts.count; ref++) {
        const ir_inst *inst = ir_at(e->fn, ref);
        if ((inst->op < IR_OP_PACK_HALF && inst->type != IR_B64) || !(e->uses[ref] & SPIRV_LIVE))
            continue;
        if (inst->op == IR_OP_ON_HALVES || (inst->op == IR_OP_PACK_HALF && rounds(e->fn, inst)))
            return GCNSPV_FEATURE_ROUND_NEAREST_16;
        if (inst->type == IR_B64)
            wanted = 0;
    }
    return wanted;
}

static uint64_t rounding_of_halves(spirv_emitter *e)
{
    uint64_t features = e->target->host->features;
    if (!e->halves) {
        e->halves = NEW_ZEROED(e->space, spirv_halves, 1);
        e->halves->rounding = features & GCNSPV_FEATURE_FLOAT16 ? features & choose_rounding(e) : 0;
        if (e->halves->rounding)
            spirv_set_half_modes(e, e->halves->rounding);
    }
    return e->halves->rounding;
}

static uint32_t apply(spirv_emitter *e, uint32_t opcode, spirv_type type, uint32_t x)
{
    uint32_t set = spirv_glsl(e);
    return SPIRV_MAKE(e, body, SpvOpExtInst, spirv_type_id(e, type), set, opcode, x);
}

/* Packs nothing larger than 65536, which gives a half's infinity. One more bit makes that a NaN. */
static uint32_t pack_without_overflow(spirv_emitter *e, const uint32_t floats[2], uint32_t word)
{
    uint32_t real = spirv_type_id(e, SPIRV_F32), truth = spirv_type_id(e, SPIRV_BOOL);
    uint32_t zero = spirv_u32(e, 0), high = spirv_u32(e, 0x47800000), halves[2], nan_bits[2];
    high = SPIRV_MAKE(e, body, SpvOpBitcast, real, high);
    uint32_t low = SPIRV_MAKE(e, body, SpvOpFNegate, real, high);
    for (uint32_t i = 0; i < 2; i++) {
        uint32_t x = floats[i], bit = spirv_u32(e, 0x200u << 16 * i);
        uint32_t is_nan = SPIRV_MAKE(e, body, SpvOpIsNan, truth, x);
        x = SPIRV_MAKE(e, body, SpvOpSelect, real, is_nan, high, x);
        halves[i] =
            SPIRV_MAKE(e, body, SpvOpExtInst, real, spirv_glsl(e), GLSLstd450FClamp, x, low, high);
        nan_bits[i] = SPIRV_MAKE(e, body, SpvOpSelect, word, is_nan, bit, zero);
    }
    uint32_t pair = SPIRV_MAKE(e, body, SpvOpCompositeConstruct, spirv_type_id(e, SPIRV_F32X2),
                               halves[0], halves[1]);
    uint32_t packed =
        SPIRV_MAKE(e, body, SpvOpExtInst, word, spirv_glsl(e), GLSLstd450PackHalf2x16, pair);
    packed = SPIRV_MAKE(e, body, SpvOpBitwiseOr, word, packed, nan_bits[0]);
    return SPIRV_MAKE(e, body, SpvOpBitwiseOr, word, packed, nan_bits[1]);
}

static uint32_t narrow(spirv_emitter *e, uint32_t floats, uint32_t width)
{
    uint32_t id =
        SPIRV_MAKE(e, body, SpvOpFConvert, spirv_vector_type_id(e, SPIRV_F16, width), floats);
    spirv_forbid_contraction(e, spirv_alu_table[IR_OP_F_TO_F].notes, id);
    return id;
}

/* RADV doesn't see through a cast to a word and back, so later halves are taken from `pair`. */
static uint32_t cast_to_word(spirv_emitter *e, ir_ref word, uint32_t pair)
{
    if (!e->halves->pairs)
        e->halves->pairs = NEW_ZEROED(e->space, uint32_t, e->fn->insts.count);
    e->halves->pairs[word] = pair;
    return SPIRV_MAKE(e, body, SpvOpBitcast, spirv_type_id(e, SPIRV_U32), pair);
}

uint32_t spirv_pair_of_halves(const spirv_emitter *e, ir_ref word)
{
    return e->halves && e->halves->pairs ? e->halves->pairs[word] : 0;
}

/* Vulkan doesn't say how PackHalf2x16 rounds, and RADV's truncates. */
uint32_t spirv_write_halves(spirv_emitter *e, ir_ref ref)
{
    const ir_inst *inst = ir_at(e->fn, ref);
    uint32_t floats[2] = {spirv_id(e, inst->arg[0], true)};
    floats[1] = spirv_id(e, inst->arg[1], true);
    bool is_rounded = rounds(e->fn, inst);
    bool converts = is_rounded && rounding_of_halves(e) == GCNSPV_FEATURE_ROUND_NEAREST_16;
    if (is_rounded && !converts)
        spirv_add_caveat(e, SPIRV_CAVEAT_HALF_ROUNDING);
    if (e->target->host->workarounds & GCNSPV_WORKAROUND_HALF_OVERFLOW && !converts)
        return pack_without_overflow(e, floats, spirv_type_id(e, SPIRV_U32));
    uint32_t pair =
        spirv_make(e, &e->body, SpvOpCompositeConstruct, spirv_type_id(e, SPIRV_F32X2), floats, 2);
    if (!converts)
        return apply(e, GLSLstd450PackHalf2x16, SPIRV_U32, pair);
    return cast_to_word(e, ref, narrow(e, pair, 2));
}

uint32_t spirv_write_on_halves(spirv_emitter *e, ir_ref ref)
{
    const ir_inst *inst = ir_at(e->fn, ref);
    if (rounding_of_halves(e) != GCNSPV_FEATURE_ROUND_NEAREST_16)
        spirv_fail(e, "arithmetic on halves, for a host that can't round them");
    uint32_t pair = spirv_type_id(e, SPIRV_F16X2), operands[2];
    for (uint32_t i = 0; i < 2; i++) {
        operands[i] = spirv_pair_of_halves(e, inst->arg[i]);
        if (!operands[i])
            operands[i] = SPIRV_MAKE(e, body, SpvOpBitcast, pair, spirv_id(e, inst->arg[i], false));
    }
    const ir_inst operation = {.op = (uint8_t)inst->imm, .type = IR_B32};
    uint32_t result = spirv_write_operation(e, &operation, pair, operands);
    spirv_note_halves(e, (ir_op)inst->imm, result);
    return cast_to_word(e, ref, result);
}

static uint32_t unpack(spirv_emitter *e, uint32_t bits)
{
    uint32_t pair = apply(e, GLSLstd450UnpackHalf2x16, SPIRV_F32X2, bits);
    return SPIRV_MAKE(e, body, SpvOpCompositeExtract, spirv_type_id(e, SPIRV_F32), pair, 0);
}

uint32_t spirv_write_high_half(spirv_emitter *e, const ir_inst *inst)
{
    uint32_t word = spirv_type_id(e, SPIRV_U32), bits = spirv_id(e, inst->arg[0], false);
    return unpack(e, SPIRV_MAKE(e, body, SpvOpShiftRightLogical, word, bits, spirv_u32(e, 16)));
}

/* ---- FTRUNC_HALF, which most pixel shaders need for every channel that they export ---- */

static uint32_t constant(spirv_emitter *e, truncation_constant which, uint32_t width)
{
    static const uint32_t bits[TRUNCATION_CONSTANTS] = {
        [LEAST_HALF] = 0xc77fe000,   [GREATEST_HALF] = 0x477fe000, [HALF_DIGITS] = 0xffffe000,
        [STEPS_IN_ONE] = 0x4b800000, [HALF_STEP] = 0x33800000,     [NO_LIMIT] = 0x7f800000};
    spirv_type scalar = which == HALF_DIGITS ? SPIRV_U32 : SPIRV_F32;
    uint32_t *ids = e->halves->constants[which];
    if (!ids[0])
        ids[0] = SPIRV_MAKE(e, globals, SpvOpConstant, spirv_type_id(e, scalar), bits[which]);
    if (!ids[width - 1])
        ids[width - 1] = spirv_make(e, &e->globals, SpvOpConstantComposite,
                                    spirv_vector_type_id(e, scalar, width),
                                    (const uint32_t[]){ids[0], ids[0], ids[0], ids[0]}, width);
    return ids[width - 1];
}

/* Keeps a half's digits, and then whole multiples of its least step. Nothing rounds on the way. */
static uint32_t truncate_in_singles(spirv_emitter *e, uint32_t x, uint32_t width)
{
    spirv_type type = spirv_vector_type(SPIRV_F32, width);
    uint32_t real = spirv_type_id(e, type), word = spirv_vector_type_id(e, SPIRV_U32, width);
    uint32_t truth = spirv_vector_type_id(e, SPIRV_BOOL, width), set = spirv_glsl(e);
    uint32_t times = width > 1 ? SpvOpVectorTimesScalar : SpvOpFMul;
    uint32_t least = constant(e, LEAST_HALF, width), greatest = constant(e, GREATEST_HALF, width);
    uint32_t y = SPIRV_MAKE(e, body, SpvOpExtInst, real, set, GLSLstd450FClamp, x, least, greatest);
    y = SPIRV_MAKE(e, body, SpvOpBitcast, word, y);
    y = SPIRV_MAKE(e, body, SpvOpBitwiseAnd, word, y, constant(e, HALF_DIGITS, width));
    y = SPIRV_MAKE(e, body, SpvOpBitcast, real, y);
    y = SPIRV_MAKE(e, body, times, real, y, constant(e, STEPS_IN_ONE, 1));
    y = apply(e, GLSLstd450Trunc, type, y);
    y = SPIRV_MAKE(e, body, times, real, y, constant(e, HALF_STEP, 1));
    uint32_t size = apply(e, GLSLstd450FAbs, type, x);
    uint32_t is_finite =
        SPIRV_MAKE(e, body, SpvOpFOrdLessThan, truth, size, constant(e, NO_LIMIT, width));
    return SPIRV_MAKE(e, body, SpvOpSelect, real, is_finite, y, x);
}

uint32_t spirv_write_truncated_halves(spirv_emitter *e, uint32_t floats, uint32_t width)
{
    if (rounding_of_halves(e) != GCNSPV_FEATURE_ROUND_TO_ZERO_16)
        return truncate_in_singles(e, floats, width);
    uint32_t halves = narrow(e, floats, width);
    return SPIRV_MAKE(e, body, SpvOpFConvert, spirv_vector_type_id(e, SPIRV_F32, width), halves);
}
