#version 450
// Derivatives of what a constant buffer gives, at the edges of small triangles, where helpers load.
//! cell = [(0, 0), (1, 0), (0, 1), (0, 1), (1, 0), (1, 1)]
//! attribute(0, 'rg32_float', np.float32([(x + i, y + j) for y in range(4) for x in range(4) for i, j in cell]) / 2 - 1)
//! ubo(0, np.float32(rng.uniform(1, 2, (8, 4))))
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
layout(binding = 0) uniform Material { vec4 scales[8]; };
void main() {
    ivec2 p = ivec2(gl_FragCoord.xy);
    result = vec4(dFdxFine(uv * scales[1].xy + scales[2].zw), dFdyFine(scales[p.x + p.y & 7].xy));
}
#endif
