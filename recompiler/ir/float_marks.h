/* ir_inst.flags of float arithmetic: what the lifter knows of its exactness. */
#ifndef GCNSPV_IR_FLOAT_MARKS_H
#define GCNSPV_IR_FLOAT_MARKS_H

enum {
    /* FMUL: part of a guest instruction whose steps the manuals don't settle. */
    IR_FLOAT_UNDOCUMENTED = 1 << 0,
    /* PACK_HALF: its users come to the same result from either neighbouring half. */
    IR_FLOAT_ANY_ROUNDING = 1 << 1
};

#endif
