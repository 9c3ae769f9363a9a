#version 450
// Entries of an array of textures whose pointers lie in lanes across branches and loops, or step with a loop.
//! ssbo(0, rng.integers(0, 2**16, 128, dtype=np.uint32))
//! for k in range(4): texture(1, '2d', 'rgba8_uint', (8, 8), rng.integers(0, 256, (64, 4), dtype=np.uint8), sampler=dict(filter='nearest'))
//! ssbo(2, np.zeros((128, 4), np.uint32), expect='u32')
//! push(6, 3)
//! dispatch(2)
//! def model(wave, m):
//!     texel = lambda k, x: int(m[f'b1_{k}' if k else 'b1'][24 + (x & 7)][0])
//!     for i, key in enumerate(m['b0'].tolist()):
//!         a = b = c = key * 3 & 127
//!         if key & 8:
//!             a = texel((key & 1) + 1, key >> 4)
//!             if key % 5 == 1 or a < 90: b = texel((key & 1) + 1, a)
//!         if key & 16:
//!             for n in range(4):
//!                 if key % 3: c += texel(n, key)
//!                 if not texel(6 & 3, n + key) & 4: break
//!         for n in range(1, 5):
//!             if texel(key % 4, 0) & 16: c += texel(0, key) << (key & 7)
//!             if (6 + n) & 3 == 0: break
//!         m['b2'][i] = a, b, c, key
//! reference(model)
#extension GL_EXT_nonuniform_qualifier : require
#extension GL_EXT_control_flow_attributes : require
layout(local_size_x = 64) in;
layout(binding = 0) readonly buffer Keys { uint keys[]; };
layout(binding = 1) uniform usampler2D materials[4];
layout(binding = 2) writeonly buffer Out { uvec4 results[]; };
layout(push_constant) uniform Push { uint choice, row; };
#define TEXEL(k, at) texelFetch(materials[nonuniformEXT(k)], ivec2((at) & 7, row), 0).x

void main() {
    uint i = gl_GlobalInvocationID.x, key = keys[i], a = key * 3 & 127, b = a, c = a;
    if ((key & 8) != 0) {
        a = TEXEL((key & 1) + 1, key >> 4);
        [[dont_flatten]] if (key % 5 == 1 || a < 90) b = TEXEL((key & 1) + 1, a);
    }
    if ((key & 16) != 0) {
        [[dont_unroll]] for (uint n = 0; n < 4; n++) {
            if (key % 3 != 0) c += TEXEL(n, key);
            if ((TEXEL(choice & 3, n + key) & 4) == 0) break;
        }
    }
    uint n = 0;
    [[dont_unroll]] do {
        if ((TEXEL(key % 4, 0) & 16) != 0) c += TEXEL(uint((row & 3) == 0), key) << (key & 7);
    } while (++n < 4 && ((choice + n) & 3) != 0);
    results[i] = uvec4(a, b, c, key);
}
