/* Conversions to and from halves. SPIR-V has no instruction for FTRUNC_HALF. Most pixel shaders
 * need it for every channel that they export, so a module has one function for it. */
#include <spirv/unified1/GLSL.std.450.h>

#include "recompiler/backend_spirv/emitter.h"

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

static uint32_t pack(spirv_emitter *e, const uint32_t floats[2])
{
    if (e->target->host->workarounds & GCNSPV_WORKAROUND_HALF_OVERFLOW)
        return pack_without_overflow(e, floats, spirv_type_id(e, SPIRV_U32));
    uint32_t type = spirv_type_id(e, SPIRV_F32X2);
    return apply(e, GLSLstd450PackHalf2x16, SPIRV_U32,
                 spirv_make(e, &e->body, SpvOpCompositeConstruct, type, floats, 2));
}

uint32_t spirv_write_halves(spirv_emitter *e, const ir_inst *inst)
{
    uint32_t floats[2] = {spirv_id(e, inst->arg[0], true)};
    floats[1] = spirv_id(e, inst->arg[1], true);
    return pack(e, floats);
}

uint32_t spirv_write_truncated_half(spirv_emitter *e, const ir_inst *inst)
{
    uint32_t type = spirv_type_id(e, SPIRV_F32);
    if (!e->truncating_function)
        e->truncating_function = e->next_id++;
    return SPIRV_MAKE(e, body, SpvOpFunctionCall, type, e->truncating_function,
                      spirv_id(e, inst->arg[0], true));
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

/* Whichever way the host rounds, a half that grew is one step too far from zero. */
void spirv_write_truncating_function(spirv_emitter *e)
{
    uint32_t word = spirv_type_id(e, SPIRV_U32);
    uint32_t real = spirv_type_id(e, SPIRV_F32);
    uint32_t type = spirv_unique_type(e, SpvOpTypeFunction, SPIRV_WORDS(real, real));
    SPIRV_PUT(e, body, SpvOpFunction, real, e->truncating_function, SpvFunctionControlInlineMask,
              type);
    uint32_t x = spirv_make(e, &e->body, SpvOpFunctionParameter, real, NULL, 0);
    spirv_start_block(e, e->next_id++);

    uint32_t bits = pack(e, (const uint32_t[]){x, spirv_zero(e, SPIRV_F32)});
    uint32_t half = apply(e, GLSLstd450FAbs, SPIRV_F32, unpack(e, bits));
    x = apply(e, GLSLstd450FAbs, SPIRV_F32, x);
    uint32_t grew = SPIRV_MAKE(e, body, SpvOpFOrdLessThan, spirv_type_id(e, SPIRV_BOOL), x, half);
    uint32_t one = spirv_u32(e, 1);
    uint32_t step = SPIRV_MAKE(e, body, SpvOpSelect, word, grew, one, spirv_u32(e, 0));
    uint32_t result = unpack(e, SPIRV_MAKE(e, body, SpvOpISub, word, bits, step));
    SPIRV_PUT(e, body, SpvOpReturnValue, result);
    spirv_begin(e, &e->body, SpvOpFunctionEnd, 0);
}
