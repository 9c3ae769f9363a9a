/* The SPIR-V instruction of each arithmetic operation. Whether an operand or a result is a float
 * comes from the operation's properties, and its width from its type. */
#ifndef GCNSPV_BACKEND_SPIRV_ALU_TABLE_H
#define GCNSPV_BACKEND_SPIRV_ALU_TABLE_H

#include "recompiler/ir/ir.h"

typedef enum spirv_alu_form {
    SPIRV_FORM_NONE,         /* not arithmetic */
    SPIRV_FORM_CORE,         /* opcode(operands) */
    SPIRV_FORM_GLSL,         /* likewise, from GLSL.std.450 */
    SPIRV_FORM_SECOND,       /* member 1 of opcode(operands), which gives two b32 */
    SPIRV_FORM_GLSL_TO_PAIR, /* component imm of opcode(operand), which gives two f32 */
    SPIRV_FORM_GLSL_OF_PAIR, /* opcode(a vector of the two f32 operands) */
    SPIRV_FORM_SELECT,
    SPIRV_FORM_PACK,
    SPIRV_FORM_WORD /* the word of a b64 that `opcode` numbers */
} spirv_alu_form;

enum {
    SPIRV_ALU_CONTRACTS = 1 << 0,   /* takes NoContraction */
    SPIRV_ALU_FUSED = 1 << 1,       /* OpFmaKHR where the host has it, and a caveat elsewhere */
    SPIRV_ALU_APPROXIMATE = 1 << 2, /* a caveat: Vulkan only bounds its error */
    SPIRV_ALU_ROUNDS_HALF = 1 << 3  /* a caveat: Vulkan doesn't say how it rounds to f16 */
};

typedef struct spirv_alu {
    uint8_t form;  /* spirv_alu_form */
    uint8_t notes; /* SPIRV_ALU_* */
    uint16_t opcode;
    uint16_t logical;  /* replaces `opcode` when the operands are booleans */
    uint16_t opposite; /* gives the NOT of a boolean result, or is 0 */
} spirv_alu;

extern const spirv_alu spirv_alu_table[IR_OP_COUNT];

#endif
