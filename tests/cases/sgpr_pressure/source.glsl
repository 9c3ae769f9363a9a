#version 450
// More uniform values and masks than there are SGPRs, so that both are spilled across a loop.
//! ssbo(0, rng.integers(0, 2**32, 128, dtype=np.uint32))
//! ssbo(1, np.zeros((128, 2), np.uint32), expect='u32')
//! ubo(2, rng.integers(0, 2**32, (16, 4), dtype=np.uint32))
//! push(13, 0x1234567, 5)
//! dispatch(2)
layout(local_size_x = 64) in;
layout(binding = 0) readonly buffer In { uint v[]; };
layout(binding = 1) writeonly buffer Out { uvec2 o[]; };
layout(binding = 2) uniform Table { uvec4 t[16]; };
layout(push_constant) uniform Push { uint first, scale, rounds; };

#define EACH(M) M(100) M(101) M(102) M(103) M(110) M(111) M(112) M(113) M(120) M(121) M(122) M(123) M(130) M(131) M(132) M(133) \
                M(200) M(201) M(202) M(203) M(210) M(211) M(212) M(213) M(220) M(221) M(222) M(223) M(230) M(231) M(232) M(233)
#define DECLARE(n) uvec4 r##n = t[n + first & 15] * (scale + n); bool b##n = (x >> (n % 31) & 1) != 0;
#define UPDATE(n) r##n = r##n.yzwx + u; u += r##n.x ^ r##n.z; if (b##n) s += r##n.y; b##n = b##n != ((s & 4) != 0);
#define GATHER(n) s = s * 3 + r##n.x + r##n.y + r##n.z + (b##n ? r##n.w : 1);

void main() {
    uint x = v[gl_GlobalInvocationID.x], s = x, u = rounds;
    EACH(DECLARE)
    for (uint k = 0; k < rounds; k++) {
        EACH(UPDATE)
        if ((s & 3) == 0)
            for (uint j = 0; j < s >> 30; j++) x += v[j + k];
    }
    EACH(GATHER)
    o[gl_GlobalInvocationID.x] = uvec2(s, x);
}
