#version 450
// Discards inside branches after a derivative, and uniform choices inside a branch that samples.
//! attribute(0, 'rg32_float', np.float32([[-1, -1], [0.75, -1], [-1, 0.875]]))
//! texture(0, '2d', 'rgba8_uint', (8, 8), rng.integers(0, 256, (64, 4), np.uint8), sampler=dict(filter='nearest', wrap='repeat'))
//! push(10)
//! draw(3, size=(16, 16))
//! target('rgba32_uint')
#ifdef VS
layout(location = 0) in vec2 position;
void main() { gl_Position = vec4(position, 0.5, 1); }
#endif
#ifdef PS
#extension GL_EXT_control_flow_attributes : require
#extension GL_EXT_demote_to_helper_invocation : require
layout(location = 0) out uvec4 result;
layout(binding = 0) uniform usampler2D noise;
layout(push_constant) uniform Push { uint mode; };
void main() {
    uvec2 p = uvec2(gl_FragCoord.xy);
    uint a = (p.x + 16 * p.y) * 2654435761u >> 7, b = uint(abs(dFdxFine(float(a & 4095))));
    [[dont_flatten]] if ((a & 128) != 0) {
        if (mode % 5 == 0) b += texture(noise, gl_FragCoord.xy / 8).y;
    }
    [[dont_flatten]] if ((a & 32) != 0) {
        if ((a & 6) == 0) demote;
    }
    result = uvec4(a, b, p);
}
#endif
