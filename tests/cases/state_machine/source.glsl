#version 450
// Nested switches in a loop, with fall-through, conditions that have side effects and a partial last wave.
//! ssbo(0, rng.integers(0, 2**32, 128, dtype=np.uint32))
//! ssbo(1, np.zeros(1024, np.uint32), expect='u32')
//! ubo(2, rng.integers(0, 2**32, (16, 4), dtype=np.uint32))
//! push(13, 0x1234567, 5)
//! dispatch(1)
layout(local_size_x = 100) in;
layout(binding = 0) readonly buffer In { uint v[]; };
layout(binding = 1) buffer Out { uint o[]; };
layout(binding = 2) uniform Table { uvec4 t[16]; };
layout(push_constant) uniform Push { uint p0, p1, p2; };
#define I gl_GlobalInvocationID.x

bool probe(inout uint s, uint k) {
    s = s * 1103515245u + k;
    return (s & 0x300) != 0;
}
void main() {
    uint s = v[I], state = s & 7, n = 0, acc = 0;
    while (n++ < 30) {
        switch (state) {
        case 0: state = probe(s, 1) && probe(s, 2) || probe(s, 3) ? 3 : 1; break;
        case 1:
            for (uint k = 0; k < p2; k++) {
                if (!probe(s, k)) break;
                acc += k;
            }
            state = 4;
            break;
        case 2: acc ^= s;
        case 3:
            state = s >> 29;
            probe(s, 5);
            if (state == 2) continue;
            acc++;
            break;
        case 4:
            switch (t[n & 15].x & 3) {
            case 0: acc += 9; break;
            case 1: state = 6; continue;
            case 2:
                if (acc > 20 && probe(s, 7)) {
                    o[I * 8 + 3] = n;
                    return;
                }
            }
            state = 0;
            break;
        case 6:
            do {
                acc += 2;
            } while (probe(s, 9) && acc % 5 != 0);
            state = 2;
            break;
        default: state = (state + 3) % 7;
        }
        o[I * 8 + 4 + (n & 3)] = acc;
    }
    o[I * 8] = s;
    o[I * 8 + 1] = acc;
    o[I * 8 + 2] = state;
}
