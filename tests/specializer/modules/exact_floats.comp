#version 450
// Only what every driver would compute alike is folded.
// run: A=1.5 B=0.25
// has: %float_1_75.*%float_0_375.*%float_6
// lacks: OpFAdd %float %float|OpFDiv
// run: A=0.1 B=3
// has: OpFAdd %float %float.*OpFMul %float %float.*OpFDiv %float %float
// run: A=0x1 B=2
// has: OpFMul %float %float_0x1pn149
// x + 0 changes -0, x * 0 hides a NaN, and a precise x * 1 may flush.
// run: A=0 B=1
// has: OpFAdd %float %\d+ %float_0\n.*OpFMul %float %\d+ %float_0\n.*OpFMul %float %\d+ %float_1\n
layout(constant_id = 0) const float A = 0.0;
layout(constant_id = 1) const float B = 1.0;
layout(binding = 0) buffer Data { float x[6]; };

void main() {
    x[0] = A + B;
    x[1] = A * B;
    x[2] = A / B;
    x[3] += A;
    x[4] *= A;
    precise float product = x[5] * B;
    x[5] = product;
}
