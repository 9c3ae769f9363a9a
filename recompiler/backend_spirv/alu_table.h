/* The SPIR-V instruction of each arithmetic operation. Whether an operand or a result is a float
 * comes from the operation's properties, and its width from its type. */
#ifndef GCNSPV_BACKEND_SPIRV_ALU_TABLE_H
#define GCNSPV_BACKEND_SPIRV_ALU_TABLE_H

#include "recompiler/ir/ir.h"

typedef enum spirv_alu_form {
    SPIRV_FORM_NONE,         /* not the host's arithmetic */
    SPIRV_FORM_CORE,         /* opcode(operands) */
    SPIRV_FORM_GLSL,         /* likewise, from GLSL.std.450 */
    SPIRV_FORM_SECOND,       /* member 1 of opcode(operands), which gives two b32 */
    SPIRV_FORM_GLSL_TO_PAIR, /* component imm of opcode(operand), which gives two f32 */
    SPIRV_FORM_GLSL_OF_PAIR, /* opcode(a vector of the two f32 operands) */
    SPIRV_FORM_TRUNCATION,   /* the steps of halves.c */
    SPIRV_FORM_SELECT
} spirv_alu_form;

/* What an operation on floats may depend on. Its caveats come in this order. */
enum {
    SPIRV_ALU_FLOAT = 1 << 0,          /* all have this */
    SPIRV_ALU_APPROXIMATE = 1 << 1,    /* Vulkan only bounds its error */
    SPIRV_ALU_CONTRACTS = 1 << 2,      /* takes NoContraction */
    SPIRV_ALU_ROUNDS = 1 << 3,         /* follows the rounding mode */
    SPIRV_ALU_HALVES = 1 << 4,         /* follows the denormal mode of f16 */
    SPIRV_ALU_DENORMALS = 1 << 5,      /* follows that of its own width */
    SPIRV_ALU_LOSES_SPECIALS = 1 << 6, /* SignedZeroInfNanPreserve doesn't cover it */
    SPIRV_ALU_MAKES_NAN = 1 << 7,
    SPIRV_ALU_FUSES = 1 << 8,
    SPIRV_ALU_CONCERNS = (1 << 9) - 1,
    /* Any operation may have this: it is not always the one instruction, of up to three operands.
     */
    SPIRV_ALU_UNUSUAL = 1 << 9
};

typedef struct spirv_alu {
    uint8_t form;   /* spirv_alu_form */
    bool is_binary; /* a core instruction whose two operands have the type of its result */
    uint16_t notes; /* SPIRV_ALU_* */
    uint16_t opcode;
    uint8_t logical;  /* replaces `opcode` when the result is a boolean */
    uint8_t opposite; /* gives the NOT of a boolean result, or is 0 */
} spirv_alu;

extern const spirv_alu spirv_alu_table[IR_OP_COUNT];

#endif
