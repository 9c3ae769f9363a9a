#include "tests/spirv/meaning.h"

#include <spirv/unified1/GLSL.std.450.h>
#include <spirv/unified1/spirv.h>

/* Of a type, only the width is set. */
typedef struct value {
    uint64_t words[4];
    uint32_t width;
    bool is_precise;
} value;

static uint64_t mix(uint64_t x, uint64_t y)
{
    x = (x + 0x632be59bd9b4e019) * 0x9e3779b97f4a7c15 ^ y;
    return (x ^ x >> 29) * 0xbf58476d1ce4e5b9;
}

static uint64_t word_of(const value *v, uint32_t word)
{
    return v->words[v->width > 1 ? word : 0];
}

static void apply(const value *values, value *result, uint32_t opcode, const uint32_t *operands,
                  uint32_t count, bool commutes)
{
    for (uint32_t word = 0; word < result->width; word++) {
        uint64_t hash = 0;
        for (uint32_t i = 0; i < count; i++)
            hash += mix(commutes && i < 2 ? 0 : i, word_of(&values[operands[i]], word));
        result->words[word] = mix(mix(opcode, result->is_precise), hash);
    }
}

static void concatenate(const value *values, value *result, const uint32_t *parts, uint32_t count)
{
    uint32_t at = 0;
    for (uint32_t i = 0; i < count; i++)
        for (uint32_t word = 0; word < values[parts[i]].width; word++)
            result->words[at++] = values[parts[i]].words[word];
}

static void define(value *values, uint32_t opcode, const uint32_t *words, uint32_t count)
{
    value *result = &values[words[1]];
    const uint32_t *operands = words + 2;
    result->width = values[words[0]].width;
    switch (opcode) {
    case SpvOpConstant: result->words[0] = operands[0]; break;
    case SpvOpConstantNull: break;
    case SpvOpBitcast:
    case SpvOpConstantComposite:
    case SpvOpCompositeConstruct: concatenate(values, result, operands, count - 2); break;
    case SpvOpCompositeExtract: result->words[0] = values[operands[0]].words[operands[1]]; break;
    case SpvOpCompositeInsert:
        concatenate(values, result, operands + 1, 1);
        result->words[operands[2]] = values[operands[0]].words[0];
        break;
    case SpvOpVectorShuffle:
        for (uint32_t i = 0, first = values[operands[0]].width; i < result->width; i++) {
            uint32_t from = operands[2 + i];
            result->words[i] =
                values[operands[from >= first]].words[from - (from >= first) * first];
        }
        break;
    case SpvOpLoad:
        for (uint32_t i = 0; i < result->width; i++)
            result->words[i] = mix(values[operands[0]].words[0], i);
        break;
    case SpvOpFUnordGreaterThanEqual:
        apply(values, result, SpvOpFOrdLessThan, operands, 2, false);
        apply(values, result, SpvOpLogicalNot, words + 1, 1, false);
        break;
    case SpvOpPhi: apply(values, result, opcode, operands, 1, false); break;
    case SpvOpExtInst:
        apply(values, result, operands[1] << 16, operands + 2, count - 4,
              operands[1] == GLSLstd450Fma);
        break;
    default:
        opcode = opcode == SpvOpVectorTimesScalar ? SpvOpFMul : opcode;
        apply(values, result, opcode, operands, count - 2,
              opcode == SpvOpFMul || opcode == SpvOpFAdd || opcode == SpvOpFOrdEqual);
    }
}

uint64_t meaning_of_module(void)
{
    value *values = NEW_ZEROED(&bench, value, module.words[3]);
    for (uint32_t id = 0; id < module.words[3]; id++)
        values[id].width = 1;
    uint64_t meaning = 0;
    for (uint32_t at = 5; at < module.word_count; at += module.words[at] >> SpvWordCountShift) {
        uint32_t opcode = module.words[at] & SpvOpCodeMask;
        const uint32_t *words = module.words + at + 1;
        if (opcode == SpvOpTypeVector)
            values[words[0]].width = words[2];
        else if (opcode == SpvOpDecorate)
            values[words[0]].is_precise |= words[1] == SpvDecorationNoContraction;
        for (uint32_t i = 0; opcode == SpvOpStore && i < values[words[1]].width; i++)
            meaning = mix(mix(meaning, values[words[0]].words[0]), values[words[1]].words[i]);
        if (opcode == SpvOpExtInst || opcode == SpvOpLoad || opcode == SpvOpAccessChain ||
            (opcode >= SpvOpConstant && opcode <= SpvOpConstantNull) ||
            (opcode >= SpvOpVectorShuffle && opcode <= SpvOpPhi))
            define(values, opcode, words, (module.words[at] >> SpvWordCountShift) - 1);
    }
    return meaning;
}
