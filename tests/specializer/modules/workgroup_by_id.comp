#version 450
// target: vulkan1.3
// run: 0=24
// has: LocalSize 24 1 1
// lacks: LocalSizeId|OpSpec
layout(local_size_x_id = 0) in;
layout(binding = 0) buffer Data { uint x; };

void main() { x = gl_WorkGroupSize.x; }
