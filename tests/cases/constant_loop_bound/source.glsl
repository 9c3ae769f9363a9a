#version 450
// A loop that a constant bounds, beside other buffers of constants. lavapipe of Mesa 22.3 crashes if it sees that constant's offset.
//! ubo(0, rng.integers(0, 2**32, 48, np.uint32))
//! ssbo(1, rng.integers(0, 2**32, 64, np.uint32))
//! ssbo(2, rng.integers(0, 2**32, 64, np.uint32))
//! ssbo(3, rng.integers(0, 2**32, (128, 4), np.uint32), expect='u32')
//! push(2505606783, 14)
//! dispatch(2)
layout(local_size_x = 64) in;
layout(binding = 0) uniform Constants { uvec4 constants[12]; };
layout(binding = 1) readonly buffer Flags { uint flags[]; };
layout(binding = 2) readonly buffer More { uint more[]; };
layout(binding = 3) buffer Values { uvec4 values[]; };
layout(push_constant) uniform Push { uint bias, choice; };
const uint digits[11] = uint[](3, 1, 4, 15, 926, 5, 35, 8979, 3, 23, 846);

void main() {
    uint id = gl_GlobalInvocationID.x;
    uvec4 value = values[id];
    switch (flags[(id & 31u) * 2u + 1u] % 5u) {
    case 2u: value.z ^= digits[digits[value.x % 11u] % 11u]; break;
    case 4u: value.y += more[value.y & 63u] / (more[bias & 7u] | 1u); break;
    default:
        for (uint i = 1u; i <= (constants[2].x & 3u); i++) {
            if ((flags[gl_WorkGroupID.x] & 32u) == 0u && (flags[constants[choice & 7u].y & 63u] & 128u) != 0u) {
                value.x *= 2u;
                break;
            }
        }
    }
    values[id] = value + value.yzwx * bias;
}
