/* The words of the IR's text, which the printer and the parser share.
 *
 *     wave 64 structured                   ; `structured` and `decided` are optional
 *     b0:
 *       %1 = read b32 #0 true, local_id.x  ; name = op.flags type #imm operands
 *       %2 = flt bool %1, 1.5
 *       jump b1
 *     b1: merge b3 continue b2             ; a loop's header
 *       %3 = phi b64 [b0: 0L], [b2: undef.b64]
 *       modify.add.coherent b32 #1 %2, 0x100, 1
 *       branch %2, b2, b3                  ; a selection's header ends in `merge LABEL`
 *
 * A number is a b32, or a b64 with an L after it. `_` is an absent operand, and may be left out at
 * the end. The parser gives each instruction its line's number as its origin. */
#ifndef GCNSPV_IR_SYNTAX_H
#define GCNSPV_IR_SYNTAX_H

#include "recompiler/ir/ir.h"

/* In upper case, as the .def files have them. */
extern const char *const ir_op_names[IR_OP_COUNT];
extern const char *const ir_type_names[IR_TYPE_COUNT];

/* The inputs from `first` on. With more than one, the name is followed by a number. */
typedef struct ir_input_name {
    const char *name;
    uint32_t first;
    uint32_t count;
} ir_input_name;

/* Each input has the first name that covers it, and the last name covers all. */
extern const ir_input_name ir_input_names[];

/* An instruction has the suffix when its flags, or a barrier's imm, hold `bits` under `mask`. */
typedef struct ir_suffix {
    const char *name;
    uint32_t mask;
    uint32_t bits;
} ir_suffix;

/* Those of an operation, up to one without a name. */
const ir_suffix *ir_suffixes(ir_op op);

/* One line of what ir_print gives, or NULL if no block lists the instruction. */
const char *ir_print_instruction(workspace *space, const ir_function *fn, ir_ref ref);

#endif
