#version 450
// A constant index must not be negative, even where nothing runs.
// run: OFFSET=-1
// has: OpAccessChain [^\n]* %int_2147483647\n
// lacks: %int_n1
layout(constant_id = 0) const int OFFSET = 0;
layout(binding = 0) buffer Data { int count, x[4]; };

void main() {
    if (count > 5)
        x[OFFSET] = 1;
}
