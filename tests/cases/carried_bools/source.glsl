#version 450
// Booleans, uniform and not, that are carried round divergent loops and through short-circuit conditions.
//! ssbo(0, rng.integers(0, 2**32, 128, dtype=np.uint32))
//! ssbo(1, np.zeros(1024, np.uint32), expect='u32')
//! push(13, 0x1234567, 5)
//! dispatch(2)
layout(local_size_x = 64) in;
layout(binding = 0) readonly buffer In { uint v[]; };
layout(binding = 1) buffer Out { uint o[]; };
layout(push_constant) uniform Push { uint p0, p1, p2; };
#define I gl_GlobalInvocationID.x

void main() {
    uint x = v[I];
    bool a = (x & 1) != 0, b = false, c = x > 0x80000000u, u = p0 > 3, seen = false;
    uint n = 0;
    for (uint k = 0; k < p0; k++) {
        bool t = a != b;
        a = b || (c && (x >> k & 1) != 0);
        b = t;
        u = !u;
        if (a && u) {
            c = !c;
            n += k;
            if (b) continue;
            seen = true;
        } else if (t || v[(I + k) & 127] > x) {
            uint j = 0;
            while (j < (x & 3) && !(c && j == 2)) {
                b = b != (j == 1);
                j++;
                u = u && k != 9;
            }
            n += j;
        }
        if (seen && b && k > 5) break;
    }
    bvec4 q = bvec4(a, b, c, seen);
    o[I * 8] = n;
    o[I * 8 + 1] =
        uint(a) | uint(b) << 1 | uint(c) << 2 | uint(u) << 3 | uint(any(q)) << 4 | uint(all(not(q))) << 5;
    o[I * 8 + 2] = uint(q[x >> 5 & 3]);
}
