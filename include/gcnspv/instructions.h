/* Facts about single guest instructions, for tools that list code or draw its flow. */
#ifndef GCNSPV_INSTRUCTIONS_H
#define GCNSPV_INSTRUCTIONS_H

#include <gcnspv/gcnspv.h>

#ifdef __cplusplus
extern "C" {
#endif

/* Where control goes after an instruction. */
typedef enum gcnspv_flow {
    GCNSPV_FLOW_NEXT = 0,
    GCNSPV_FLOW_JUMP = 1,          /* to the target */
    GCNSPV_FLOW_BRANCH = 2,        /* to the target, or to the next instruction */
    GCNSPV_FLOW_CALL = 3,          /* to the target, which may return to the next instruction */
    GCNSPV_FLOW_INDIRECT = 4,      /* to an address in registers */
    GCNSPV_FLOW_INDIRECT_CALL = 5, /* likewise, and it may return */
    GCNSPV_FLOW_END = 6,
    GCNSPV_FLOW_MAX_ENUM = 0x7fffffff
} gcnspv_flow;

/* The caller sets struct_size, and the library fills the rest. */
typedef struct gcnspv_instruction {
    uint32_t struct_size;
    uint32_t size; /* in bytes */
    gcnspv_flow flow;
    int64_t target; /* a byte offset, which may lie outside the code */
    /* The mnemonic, or for an unknown opcode its encoding and its first word less the operands. */
    char name[48];
} gcnspv_instruction;

/* Uses isa, wave_size, code and code_size. An unknown opcode gives GCNSPV_ERROR_UNSUPPORTED, and an
 * invalid operand or the code's end GCNSPV_ERROR_INVALID_CODE. Only the name holds then. */
GCNSPV_API gcnspv_status gcnspv_describe_instruction(const gcnspv_lift_info *info, uint32_t offset,
                                                     gcnspv_instruction *instruction);

#ifdef __cplusplus
}
#endif

#endif
