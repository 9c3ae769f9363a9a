/* ir_inst.flags of float arithmetic: what the lifter knows of its exactness. */
#ifndef GCNSPV_IR_FLOAT_MARKS_H
#define GCNSPV_IR_FLOAT_MARKS_H

enum {
    /* FMUL: part of a guest instruction whose steps the manuals don't settle. */
    IR_FLOAT_UNDOCUMENTED = 1 << 0,
    /* A step that relaxed floats leave out: an FSUB that takes whole turns off an angle, or the
     * FTRUNC_HALF of an export. */
    IR_FLOAT_INTERMEDIATE = 1 << 1
};

#endif
