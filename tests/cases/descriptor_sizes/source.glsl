#version 450
// Neighbouring lanes fetch from textures of different sizes, so each has its own range check.
//! ssbo(0, np.uint32([0, 1, 2, 3] * 16))
//! for k in range(4): texture(1, '2d', 'rgba8_uint', (1 << k, 1), np.full((1 << k, 4), 10 + k, np.uint8), sampler=dict(filter='nearest'))
//! ssbo(2, np.zeros(64, np.uint32), expect='u32')
//! dispatch(1)
//! def model(wave, m): m['b2'][:] = m['b0'] + 10
//! reference(model)
#extension GL_EXT_nonuniform_qualifier : require
layout(local_size_x = 64) in;
layout(binding = 0) readonly buffer Keys { uint keys[]; };
layout(binding = 1) uniform usampler2D materials[4];
layout(binding = 2) writeonly buffer Out { uint results[]; };

void main() {
    uint i = gl_GlobalInvocationID.x, k = keys[i];
    results[i] = texelFetch(materials[nonuniformEXT(k)], ivec2(k, 0), 0).x;
}
