/* The scalar instructions that are bitwise logic. */
#ifndef GCNSPV_LIFT_MASK_LOGIC_H
#define GCNSPV_LIFT_MASK_LOGIC_H

#include "decoder/decoder.h"

enum {
    INVERTS_FIRST = 1 << 0,
    INVERTS_SECOND = 1 << 1,
    INVERTS_RESULT = 1 << 2,
    SAVES_EXEC = 1 << 3, /* the second source and the result are EXEC, and dst gets the old one */
    WRITES_EXEC = 1 << 4 /* likewise, but dst gets the new one */
};

typedef struct mask_logic {
    uint8_t op; /* ir_op: AND, OR or XOR, or COPY for a single source */
    uint8_t form;
} mask_logic;

/* The op is IR_OP_NONE for any other instruction. */
extern const mask_logic lift_logic_of[GCN_OP_COUNT];

#endif
