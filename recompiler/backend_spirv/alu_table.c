#include "recompiler/backend_spirv/alu_table.h"

#include <spirv/unified1/GLSL.std.450.h>
#include <spirv/unified1/spirv.h>

#define CORE(name, flags)                                          \
    {                                                              \
        SPIRV_FORM_CORE, false, flags, SpvOp##name, SpvOp##name, 0 \
    }
#define BINARY(name, flags)                             \
    {                                                   \
        SPIRV_FORM_CORE, true, flags, SpvOp##name, 0, 0 \
    }
#define GLSL(name, flags)                                     \
    {                                                         \
        SPIRV_FORM_GLSL, false, flags, GLSLstd450##name, 0, 0 \
    }
#define COMPARE(name, opposite)                                              \
    {                                                                        \
        SPIRV_FORM_CORE, false, 0, SpvOp##name, SpvOp##name, SpvOp##opposite \
    }
#define FLOAT_COMPARE(name, opposite)                                                            \
    {                                                                                            \
        SPIRV_FORM_CORE, false, SPIRV_ALU_FLOAT | SPIRV_ALU_DENORMALS, SpvOp##name, SpvOp##name, \
            SpvOp##opposite                                                                      \
    }
#define BITWISE(name, logical, opposite)                                       \
    {                                                                          \
        SPIRV_FORM_CORE, true, 0, SpvOp##name, SpvOp##logical, SpvOp##opposite \
    }

enum {
    NUMERIC = SPIRV_ALU_FLOAT | SPIRV_ALU_DENORMALS | SPIRV_ALU_MAKES_NAN,
    ARITHMETIC = NUMERIC | SPIRV_ALU_CONTRACTS | SPIRV_ALU_ROUNDS,
    FUNCTION = NUMERIC | SPIRV_ALU_LOSES_SPECIALS,
    APPROXIMATION = FUNCTION | SPIRV_ALU_APPROXIMATE,
    HALF_CONVERSION = (FUNCTION & ~SPIRV_ALU_DENORMALS) | SPIRV_ALU_HALVES | SPIRV_ALU_UNUSUAL
};

const spirv_alu spirv_alu_table[IR_OP_COUNT] = {
    [IR_OP_NOT] = {SPIRV_FORM_CORE, false, SPIRV_ALU_UNUSUAL, SpvOpNot, SpvOpLogicalNot, 0},
    [IR_OP_AND] = BITWISE(BitwiseAnd, LogicalAnd, Nop),
    [IR_OP_OR] = BITWISE(BitwiseOr, LogicalOr, Nop),
    [IR_OP_XOR] = BITWISE(BitwiseXor, LogicalNotEqual, LogicalEqual),
    [IR_OP_SELECT] = {.form = SPIRV_FORM_SELECT, .opcode = SpvOpSelect, .logical = SpvOpSelect},

    [IR_OP_IADD] = BINARY(IAdd, 0),
    [IR_OP_ISUB] = BINARY(ISub, 0),
    [IR_OP_IMUL] = BINARY(IMul, 0),
    [IR_OP_SHL] = BINARY(ShiftLeftLogical, 0),
    [IR_OP_SHR] = BINARY(ShiftRightLogical, 0),
    [IR_OP_SAR] = BINARY(ShiftRightArithmetic, 0),
    [IR_OP_IEQ] = COMPARE(IEqual, INotEqual),
    [IR_OP_ULT] = COMPARE(ULessThan, UGreaterThanEqual),
    [IR_OP_SLT] = COMPARE(SLessThan, SGreaterThanEqual),

    [IR_OP_UMUL_HIGH] = {.form = SPIRV_FORM_SECOND,
                         .notes = SPIRV_ALU_UNUSUAL,
                         .opcode = SpvOpUMulExtended},
    [IR_OP_SMUL_HIGH] = {.form = SPIRV_FORM_SECOND,
                         .notes = SPIRV_ALU_UNUSUAL,
                         .opcode = SpvOpSMulExtended},
    [IR_OP_UDIV] = BINARY(UDiv, 0),
    [IR_OP_UMOD] = BINARY(UMod, 0),
    [IR_OP_UMIN] = GLSL(UMin, 0),
    [IR_OP_UMAX] = GLSL(UMax, 0),
    [IR_OP_SMIN] = GLSL(SMin, 0),
    [IR_OP_SMAX] = GLSL(SMax, 0),
    [IR_OP_SCLAMP] = GLSL(SClamp, 0),
    [IR_OP_SABS] = GLSL(SAbs, 0),
    [IR_OP_UBFE] = CORE(BitFieldUExtract, 0),
    [IR_OP_SBFE] = CORE(BitFieldSExtract, 0),
    [IR_OP_BFI] = CORE(BitFieldInsert, SPIRV_ALU_UNUSUAL),
    [IR_OP_BIT_COUNT] = CORE(BitCount, 0),
    [IR_OP_BIT_REVERSE] = CORE(BitReverse, 0),
    [IR_OP_FIND_LSB] = GLSL(FindILsb, 0),
    [IR_OP_FIND_UMSB] = GLSL(FindUMsb, 0),
    [IR_OP_FIND_SMSB] = GLSL(FindSMsb, 0),

    [IR_OP_FADD] = BINARY(FAdd, ARITHMETIC),
    [IR_OP_FSUB] = BINARY(FSub, ARITHMETIC),
    [IR_OP_FMUL] = BINARY(FMul, ARITHMETIC),
    [IR_OP_FDIV] = BINARY(FDiv, NUMERIC | SPIRV_ALU_CONTRACTS | SPIRV_ALU_APPROXIMATE),
    [IR_OP_FMA] = GLSL(Fma, ARITHMETIC | SPIRV_ALU_LOSES_SPECIALS | SPIRV_ALU_FUSES),
    [IR_OP_FNEG] = CORE(FNegate, NUMERIC),
    [IR_OP_FABS] = GLSL(FAbs, FUNCTION),
    [IR_OP_FMIN] = GLSL(NMin, FUNCTION),
    [IR_OP_FMAX] = GLSL(NMax, FUNCTION),
    [IR_OP_FCLAMP] = GLSL(NClamp, FUNCTION),
    [IR_OP_FFLOOR] = GLSL(Floor, FUNCTION),
    [IR_OP_FFRACT] = GLSL(Fract, FUNCTION | SPIRV_ALU_ROUNDS | SPIRV_ALU_UNUSUAL),
    [IR_OP_FCEIL] = GLSL(Ceil, FUNCTION),
    [IR_OP_FTRUNC] = GLSL(Trunc, FUNCTION & ~SPIRV_ALU_DENORMALS),
    [IR_OP_FROUND_EVEN] = GLSL(RoundEven, FUNCTION & ~SPIRV_ALU_DENORMALS),
    [IR_OP_FSQRT] = GLSL(Sqrt, APPROXIMATION),
    [IR_OP_FRSQ] = GLSL(InverseSqrt, APPROXIMATION),
    [IR_OP_FEQ] = FLOAT_COMPARE(FOrdEqual, FUnordNotEqual),
    [IR_OP_FNE] = FLOAT_COMPARE(FOrdNotEqual, FUnordEqual),
    [IR_OP_FLT] = FLOAT_COMPARE(FOrdLessThan, FUnordGreaterThanEqual),
    [IR_OP_FLE] = FLOAT_COMPARE(FOrdLessThanEqual, FUnordGreaterThan),
    [IR_OP_FIS_NAN] = CORE(IsNan, SPIRV_ALU_FLOAT),

    [IR_OP_FTRUNC_HALF] = {.form = SPIRV_FORM_TRUNCATION,
                           .notes = HALF_CONVERSION & ~SPIRV_ALU_HALVES},
    [IR_OP_FEXP2] = GLSL(Exp2, APPROXIMATION),
    [IR_OP_FLOG2] = GLSL(Log2, APPROXIMATION),
    [IR_OP_FSIN] = GLSL(Sin, APPROXIMATION),
    [IR_OP_FCOS] = GLSL(Cos, APPROXIMATION),

    [IR_OP_U_TO_F] = CORE(ConvertUToF, SPIRV_ALU_FLOAT | SPIRV_ALU_ROUNDS),
    [IR_OP_S_TO_F] = CORE(ConvertSToF, SPIRV_ALU_FLOAT | SPIRV_ALU_ROUNDS),
    /* Mesa 26.2 takes a conversion and its inverse for something to contract. */
    [IR_OP_F_TO_U] = CORE(ConvertFToU, SPIRV_ALU_FLOAT | SPIRV_ALU_CONTRACTS),
    [IR_OP_F_TO_S] = CORE(ConvertFToS, SPIRV_ALU_FLOAT | SPIRV_ALU_CONTRACTS),
    [IR_OP_F_TO_F] = CORE(FConvert, ARITHMETIC | SPIRV_ALU_UNUSUAL),
    [IR_OP_UNPACK_HALF] = {.form = SPIRV_FORM_GLSL_TO_PAIR,
                           .notes = HALF_CONVERSION,
                           .opcode = GLSLstd450UnpackHalf2x16},
    [IR_OP_PACK_HALF] = {.form = SPIRV_FORM_GLSL_OF_PAIR,
                         .notes = HALF_CONVERSION,
                         .opcode = GLSLstd450PackHalf2x16},
};
