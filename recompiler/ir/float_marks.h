/* ir_inst.flags of float arithmetic: what the lifter knows of its exactness. */
#ifndef GCNSPV_IR_FLOAT_MARKS_H
#define GCNSPV_IR_FLOAT_MARKS_H

enum {
    /* FMUL: part of a guest instruction whose steps the manuals don't settle. */
    IR_FLOAT_UNDOCUMENTED = 1 << 0,
    /* A step that relaxed floats leave out: an FSUB that takes whole turns off an angle, or the
     * FTRUNC_HALF of an export. */
    IR_FLOAT_INTERMEDIATE = 1 << 1,
    /* The FMUL and the FADD of a fused multiply-add of halves. The product is exact, so the host
     * may fuse them or not. The sum is the one f32 result whose rounding can change its half. */
    IR_FLOAT_OF_HALVES = 1 << 2
};

#endif
