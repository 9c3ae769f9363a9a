#ifndef GCNSPV_IR_ATOMIC_RESULT_H
#define GCNSPV_IR_ATOMIC_RESULT_H

#include "recompiler/ir/builder.h"

/* What a buffer's 32-bit ATOMIC leaves in the place of `old`, as plain arithmetic: for memory that
 * is a lane's own.
 */
ir_ref ir_atomic_result(ir_builder *b, const ir_inst *atomic, ir_ref old);

#endif
