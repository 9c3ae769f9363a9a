#version 450
// A pixel shader's loop over the lights of its whole wave, whose sums start in the reduction's registers.
//! ssbo(0, rng.integers(0, 256, 8, np.uint32))
//! ssbo(1, np.float32(rng.uniform(0.1, 1, (16, 4))))
//! draw(3)
//! target('rgba16_float', abs=0.002)
#extension GL_KHR_shader_subgroup_arithmetic : require
#ifdef VS
layout(location = 0) out vec3 position;
void main() {
    position = vec3(gl_VertexIndex << 1 & 2, gl_VertexIndex & 2, -2);
    gl_Position = vec4(position.xy * 2 - 1, 0.5, 1);
}
#endif
#ifdef PS
layout(location = 0) in vec3 position;
layout(location = 0) out vec4 result;
layout(binding = 0) readonly buffer Tiles { uint masks[]; };
layout(binding = 1) readonly buffer Lights { vec4 lights[][2]; };
void main() {
    uint own = masks[uint(gl_FragCoord.x) / 4] & 255;
    vec3 sum = vec3(0);
    for (uint left = subgroupOr(own); left != 0; left &= left - 1) {
        int light = findLSB(left);
        if ((own >> light & 1) == 0) continue;
        vec3 way = lights[light][0].xyz - position;
        sum += lights[light][1].rgb / dot(way, way);
    }
    result = vec4(sum, 1);
}
#endif
