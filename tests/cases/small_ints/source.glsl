#version 450
// 8-bit and 16-bit integers: loads, stores, arithmetic, division and packing.
#extension GL_EXT_shader_explicit_arithmetic_types : require
//! ssbo(0, rng.integers(0, 2**32, 128, dtype=np.uint32))
//! ssbo(1, np.zeros(1024, np.uint32), expect='u32')
//! dispatch(2)
layout(local_size_x = 64) in;
layout(binding = 0) readonly buffer In { uint v[]; };
layout(binding = 1) buffer Out { uint o[]; };
#define I gl_GlobalInvocationID.x
layout(binding = 0) readonly buffer V8 { i8vec4 v8[]; };
layout(binding = 0) readonly buffer V16 { int16_t v16[]; };
layout(binding = 1) buffer O8 { uint8_t o8[]; };
layout(binding = 1) buffer O16 { u16vec2 o16[]; };

void main() {
    i8vec4 a = v8[I], b = v8[127 - I];
    int16_t h = v16[I * 2 + 1], g = v16[I];
    u16vec2 w = u16vec2(h, g);
    i8vec4 c = max(a, b) * a.wzyx - (b >> int8_t(2)) + abs(a);
    for (uint k = 0; k < 4; k++) o8[I * 32 + k] = uint8_t(c[k]);
    o16[I * 8 + 1] = w * w.yx + (w >> 3us);
    o16[I * 8 + 2] = min(w, w.yx) - (w << (w.yx & 15us));
    o16[I * 8 + 3] = u16vec2(h / (g & 255s | 1s), w.x % (w.y | 1us));
    o[I * 8 + 4] = int(h) * int(a.x) + int(clamp(g, -300s, 700s)) + sign(int(b.y));
    uint8_t n = uint8_t(a.y);
    uint16_t acc = 0us;
    while (n > uint8_t(9)) {
        n /= uint8_t(3);
        acc = acc * 251us + uint16_t(n);
    }
    o[I * 8 + 5] = uint(acc) | uint(h < g) << 20 | uint(a.z > b.z) << 21;
    o[I * 8 + 6] = pack32(u8vec4(a.wxzy));
}
