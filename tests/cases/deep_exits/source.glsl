#version 450
// Three nested loops that lanes leave by break, continue, switch and return, with values that outlive them.
//! ssbo(0, rng.integers(0, 2**32, 128, dtype=np.uint32))
//! ssbo(1, np.zeros(1024, np.uint32), expect='u32')
//! dispatch(2)
layout(local_size_x = 64) in;
layout(binding = 0) readonly buffer In { uint v[]; };
layout(binding = 1) buffer Out { uint o[]; };
#define I gl_GlobalInvocationID.x

uint step1(uint x, inout uint acc) {
    for (uint a = 0; a < (x & 7); a++) {
        if ((x >> a & 3) == 1) continue;
        for (uint b = a; b < 9; b++) {
            acc = acc * 5 + b;
            if ((acc & 31) == 7) return a * 100 + b;
            if ((acc & 7) == 2) break;
            uint c = 0;
            do {
                c++;
                switch ((acc >> c) & 7) {
                case 0: acc += 3; continue;
                case 1: acc ^= x;
                case 2: acc += c; break;
                case 5:
                    if (c > 2) return c;
                    break;
                default: acc -= b;
                }
                acc ^= acc >> 7;
            } while (c < (x >> 9 & 3) || (acc & 15) == 0 && c < 9);
        }
    }
    return 77;
}
void main() {
    uint x = v[I], acc = x >> 3;
    uint r = step1(x, acc);
    if (r == 1) return;
    r += step1(acc, x);
    o[I * 8] = r;
    if ((r & 1) == 0) return;
    o[I * 8 + 1] = acc;
    o[I * 8 + 2] = x;
}
