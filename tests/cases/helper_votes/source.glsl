#version 450
// A derivative after a loop that helpers may run alone, in a shader that counts its wave's pixels.
//! cell = [(0, 0), (1, 0), (0, 1), (0, 1), (1, 0), (1, 1)]
//! attribute(0, 'rg32_float', np.float32([(x + i, y + j) for y in range(4) for x in range(4) for i, j in cell]) / 2 - 1)
//! ssbo(0, np.zeros(1, np.uint32), expect='u32')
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
layout(binding = 0) buffer Counter { uint pixels; };
void main() {
    atomicAdd(pixels, 1u);
    float value = uv.x;
    for (int i = 0; i < (int(gl_FragCoord.x) & 3); i++) value = value * value + 0.25;
    result = vec4(dFdxFine(value));
}
#endif
