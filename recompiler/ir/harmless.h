/* What a helper invocation may run, though the guest's lane would not have. */
#ifndef GCNSPV_IR_HARMLESS_H
#define GCNSPV_IR_HARMLESS_H

#include "recompiler/ir/ir.h"

bool ir_is_harmless_block(const ir_function *fn, uint32_t block);

/* The first block from whose end on all is harmless. */
uint32_t ir_find_harmless_tail(const ir_function *fn);

#endif
