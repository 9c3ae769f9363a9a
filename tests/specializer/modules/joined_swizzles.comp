#version 450
// The lanes of a shuffle that create makes must outlive its scratch memory.
// run:
// has: OpVectorShuffle %v4uint (%\w+) \1 1 0 3 3\n
layout(binding = 0) buffer Data { uvec4 x; };

void main() {
    uvec4 v = x.wzyx;
    x = uvec4(v.z, v.w, v.xx);
}
