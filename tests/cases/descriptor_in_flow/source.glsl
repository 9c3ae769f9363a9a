#version 450
// Arrays of descriptors under a branch, and a size that each lane reads through its own pointer.
//! ssbo(0, rng.integers(0, 2**16, 128, dtype=np.uint32))
//! for k in range(4): texture(1, '2d', 'rgba8_uint', (8, 8), rng.integers(0, 256, (64, 4), dtype=np.uint8), sampler=dict(filter='nearest'))
//! for k in range(4): ssbo(2, rng.integers(0, 2**20, 16 + k, dtype=np.uint32))
//! ssbo(3, np.zeros((128, 4), np.uint32), expect='u32')
//! dispatch(2)
//! def model(wave, m):
//!     element = lambda b, k: m[f'b{b}_{k}' if k else f'b{b}']
//!     for i, key in enumerate(m['b0'].tolist()):
//!         m['b3'][i] = 16 + (key >> 12 & 3)
//!         if key != i * 3 and key & 0x300: m['b3'][i] += element(1, key & 3)[key >> 2 & 63]
//! reference(model)
#extension GL_EXT_nonuniform_qualifier : require
layout(local_size_x = 64) in;
layout(binding = 0) readonly buffer Keys { uint keys[]; };
layout(binding = 1) uniform usampler2D materials[4];
layout(binding = 2) readonly buffer Mesh { uint values[]; } meshes[4];
layout(binding = 3) writeonly buffer Out { uvec4 results[]; };

void main() {
    uint i = gl_GlobalInvocationID.x, key = keys[i];
    uvec4 value = uvec4(meshes[nonuniformEXT(key >> 12 & 3)].values.length());
    if (key != i * 3) {
        if ((key & 0x300) == 0) {
            results[i] = value;
            return;
        }
        value += textureLod(materials[nonuniformEXT(key & 3)], (vec2(key >> 2 & 7, key >> 5 & 7) + 0.5) / 8, 0);
    }
    results[i] = value;
}
