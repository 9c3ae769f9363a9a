#version 450
// A derivative of what demoted pixels load, and a vertex shader with an array in scratch memory.
//! attribute(0, 'rg32_float', np.float32([[-1, -1], [3, -1], [-1, 3]]))
//! ubo(0, np.float32(rng.integers(1, 1000, (8, 4))))
//! draw(3, size=(16, 16))
//! target(abs=0.0001)
#ifdef VS
layout(location = 0) in vec2 position;
layout(location = 0) flat out int salt;
void main() {
    int steps[80];
    for (int k = 0; k < 80; k++) steps[k] = k * 5 + int(position.x);
    salt = steps[gl_VertexIndex * 7 + 12];
    gl_Position = vec4(position, 0.5, 1);
}
#endif
#ifdef PS
#extension GL_EXT_demote_to_helper_invocation : require
layout(location = 0) flat in int salt;
layout(location = 0) out vec4 result;
layout(binding = 0) uniform Material { vec4 scales[8]; };
void main() {
    ivec2 p = ivec2(gl_FragCoord.xy);
    if ((p.x + 2 * p.y) % 3 == 0) demote;
    vec2 scale = scales[p.x + 3 * p.y + salt & 7].xy;
    result = vec4(dFdxFine(scale), dFdyFine(scale));
}
#endif
