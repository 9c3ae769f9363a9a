#version 450
// Several waves repeat until a shared flag says that nothing changed. Shared bytes, shorts and vectors.
#extension GL_EXT_shader_explicit_arithmetic_types : require
//! ssbo(0, rng.integers(0, 2**32, 128, dtype=np.uint32))
//! ssbo(1, np.zeros(1024, np.uint32), expect='u32')
//! dispatch(2)
layout(local_size_x = 8, local_size_y = 4, local_size_z = 3) in;
layout(binding = 0) readonly buffer In { uint v[]; };
layout(binding = 1) buffer Out { uint o[]; };

shared uint label[96];
shared bool changed;
shared vec4 tile[96];
shared uint16_t hs[96];
shared uint8_t bs[96];
void main() {
    uint l = gl_LocalInvocationIndex, i = gl_WorkGroupID.x * 96 + l, x = v[i & 127];
    label[l] = x >> 20;
    tile[l] = vec4(gl_LocalInvocationID, x & 15);
    hs[l] = uint16_t(x);
    bs[l] = uint8_t(x >> 8);
    uint rounds = 0;
    bool again;
    do {
        barrier();
        if (l == 0) changed = false;
        uint m = min(label[l], label[(l + 1 + (x & 3)) % 96]);
        barrier();
        if (m < label[l] && (x & 48) != 0) {
            label[l] = m;
            changed = true;
        }
        barrier();
        again = changed;
        rounds++;
    } while (again);
    o[i * 4] = label[l];
    o[i * 4 + 1] = rounds;
    o[i * 4 + 2] = uint(dot(tile[x % 96], tile[95 - l]));
    o[i * 4 + 3] = uint(hs[x % 96]) + uint(bs[95 - l]);
}
