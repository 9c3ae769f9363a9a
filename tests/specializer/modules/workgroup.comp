#version 450
// run: 0=24 1=2
// has: LocalSize 24 2 3.*OpTypeArray %uint %uint_49
// lacks: WorkgroupSize|OpSpec
// run: --leave-open 0=24
// has: WorkgroupSize.*OpSpecConstantComposite %v3uint %uint_24
layout(local_size_x_id = 0, local_size_y_id = 1, local_size_z = 3) in;
layout(binding = 0) buffer Data { uint x; };
shared uint tile[gl_WorkGroupSize.x * gl_WorkGroupSize.y + 1u];

void main() {
    tile[gl_LocalInvocationIndex] = x;
    barrier();
    x = tile[0];
}
