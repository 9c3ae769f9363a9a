#version 450
#extension GL_EXT_control_flow_attributes : require
// Flow for which compilers leave stale bits in masks, and stale scalars and descriptors in registers.
//! ssbo(0, rng.integers(0, 2**32, (80, 4), np.uint32), expect='u32')
//! ssbo(1, rng.integers(0, 2**32, 64, np.uint32))
//! push(3, 6)
//! dispatch(2)
layout(local_size_x = 40) in;
layout(binding = 0) buffer Values { uvec4 values[]; };
layout(binding = 1) readonly buffer Table { uint table[]; };
layout(push_constant) uniform Push { uint rounds, choice; };
const uint digits[11] = uint[](3, 1, 4, 15, 926, 5, 35, 8979, 3, 23, 846);

uint earlyReturns(uint a, uint b) {
    [[dont_flatten]] if (table[7] > a) {
        [[dont_flatten]] if (a != 3) {
            if (table[a & 63] > table[15]) return digits[(choice + 3) % 11];
        }
    } else if (a != 0) {
        return a;
    }
    return a + b * 3;
}

void main() {
    uvec4 own = values[gl_GlobalInvocationID.x];
    uint a = own.x, b = own.y, c = own.z, d = own.w;
    bool flag = (a & 8) != 0;

    for (uint n = 1; n <= (a & 3); n++) {
        if ((b & 4) != 0 && c <= a) {
            if (flag) { d += 1023; continue; }
            c = a;
        } else if (b >> n <= a) {
            b += a;
            continue;
        }
    }
    for (uint n = 0; n < 3; n++) {
        if (flag) {
            [[dont_flatten]] if (table[choice & 63] > digits[c % 11] << 24) c += a;
            else if ((a & 16) != 0) { a += table[rounds & 63]; continue; }
        }
    }
    for (uint n = 0; n < rounds; n++) {
        if (a >= 1u << 30) {
            for (uint k = 0; k < 3; k++) {
                if ((a & 64) != 0) { d += choice & b; break; }
                flag = (min(a, d) & 16) != 0;
            }
        }
        if ((table[8] & 3) == 0) { d += a; break; }
    }
    uint tries = 0;
    do {
        d = d * 3 + a;
        if ((table[tries] & 3) == 2) { b += b - choice; break; }
    } while (++tries < 4 && (d & 3) != 0);
    if ((b & 8) == 0 && table[a & 63] % 5 == 0) a ^= earlyReturns(a, b);
    values[gl_GlobalInvocationID.x] = uvec4(a + uint(flag), b, c, d);
}
