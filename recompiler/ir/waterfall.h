/* A waterfall loop reads a value from its first lane, and serves the lanes that have that value. */
#ifndef GCNSPV_IR_WATERFALL_H
#define GCNSPV_IR_WATERFALL_H

#include "recompiler/ir/ir.h"

/* Whether this compares what READ_FIRST gave with what it read, in a word or a pair of words. If
 * so, gives that READ_FIRST for the low and for the high word, which may be the same. */
bool ir_is_waterfall_test(const ir_function *fn, const ir_inst *test, ir_ref reads[2]);

#endif
