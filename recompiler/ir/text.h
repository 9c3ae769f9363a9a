/* The IR as text, for people and for tests. */
#ifndef GCNSPV_IR_TEXT_H
#define GCNSPV_IR_TEXT_H

#include "recompiler/ir/ir.h"

/* Values are numbered as they are printed, so equal functions give equal text. The string is in
 * the scratch arena. */
const char *ir_print(workspace *space, const ir_function *fn);

/* Reads what ir_print writes, without folding. Fails with the line and the cause. */
ir_function *ir_parse(workspace *space, const char *text);

#endif
