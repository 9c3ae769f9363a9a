#version 450
// Uniform loops inside divergent ifs and the reverse, and counters that are read after a divergent break.
//! ssbo(0, rng.integers(0, 2**32, 128, dtype=np.uint32))
//! ssbo(1, np.zeros(1024, np.uint32), expect='u32')
//! ubo(2, rng.integers(0, 2**32, (16, 4), dtype=np.uint32))
//! push(13, 0x1234567, 5)
//! dispatch(2)
layout(local_size_x = 64) in;
layout(binding = 0) readonly buffer In { uint v[]; };
layout(binding = 1) buffer Out { uint o[]; };
layout(binding = 2) uniform Table { uvec4 t[16]; };
layout(push_constant) uniform Push { uint p0, p1, p2; };
#define I gl_GlobalInvocationID.x

void main() {
    uint x = v[I], s = p1, r = 0;
    if ((x & 3) != 0) {
        for (uint k = 0; k < p0; k++) {
            s = s * 33 + t[k].x;
            if ((t[k].y & 3) == 0) continue;
            r += s ^ x;
            if ((s & 15) == 1) break;
        }
    } else {
        s += gl_WorkGroupID.x;
    }
    o[I * 8] = s;
    o[I * 8 + 1] = r;
    uint k = 0;
    for (; k < 16; k++) {
        if (t[k].z < x) {
            if (p2 > 2)
                r += t[k].w;
            else
                r -= 1;
            if ((r & 3) == 0) break;
        }
    }
    o[I * 8 + 2] = k;
    o[I * 8 + 3] = r + t[k & 15].x;
    uint m = 0, w = 1;
    while (true) {
        w = w * 3 + t[m & 15].y;
        m++;
        if (m > (x >> 28)) break;
        if (p2 == 9) break;
    }
    o[I * 8 + 4] = w;
    o[I * 8 + 5] = m;
    if (p0 > 5) {
        while (x > 1000) {
            x /= 7;
            for (uint j = 0; j < p2; j++) x += t[j].x & 3;
        }
    }
    o[I * 8 + 6] = x;
}
