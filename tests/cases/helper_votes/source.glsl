#version 450
// A derivative after a loop that helpers may run alone, in a shader that counts its wave's pixels.
// LLVM leaves the uniform loop only if EXEC is not empty, which it is in a quad with no live pixel.
//! cell = [(0, 0), (1, 0), (0, 1), (0, 1), (1, 0), (1, 1)]
//! attribute(0, 'rg32_float', np.float32([(x + i, y + j) for y in range(4) for x in range(4) for i, j in cell]) / 2 - 1)
//! ssbo(0, np.zeros(5, np.uint32), expect='u32')
//! push(2)
//! draw(96)
//! target(abs=0.0001)
#ifdef VS
layout(location = 0) in vec2 position;
layout(location = 0) out vec2 uv;
void main() {
    uv = position;
    gl_Position = vec4(position, 0.5, 1);
}
#endif
#ifdef PS
layout(location = 0) in vec2 uv;
layout(location = 0) out vec4 result;
layout(binding = 0) buffer Counter { uint pixels, rows[4]; };
layout(push_constant) uniform Rounds { uint last; };
void main() {
    ivec2 p = ivec2(gl_FragCoord.xy) & 3;
    atomicAdd(rows[p.x], 1u);
    float value = uv.x;
    for (int i = 0; i < p.x; i++) value = value * value + 0.25;
    result = vec4(dFdxFine(value));
    atomicAdd(pixels, uint(abs(result.x) >= 0));
    for (uint round = 0; round <= last; round++) {
        for (int i = 0; i < p.x; i++) result.y = result.y * 0.5 + 0.125 * round;
        atomicAdd(rows[p.y], 1u);
    }
    for (int i = 0; i < p.y; i++) result.y = result.y * result.y + 0.25;
}
#endif
