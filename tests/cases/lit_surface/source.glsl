#version 450
// Two samples and then a loop over lights, for which LLVM switches the helpers off.
//! attribute(0, 'rg32_float', np.float32([[-1, -1], [0.75, -1], [-1, 0.875]]))
//! for n in range(2):
//!     texture(n, '2d', 'rgba8_unorm', (16, 16), rng.integers(0, 256, (256, 4), np.uint8), sampler=dict(filter='nearest'))
//! ubo(2, np.float32(rng.random((8, 4))))
//! push(3)
//! draw(3, size=(16, 16))
//! target('rgba16_float', abs=0.004)
#ifdef VS
layout(location = 0) in vec2 corner;
layout(location = 0) out vec2 uv;
layout(location = 1) out vec3 position;
void main() {
    uv = corner * 0.5 + 0.5;
    position = vec3(corner, corner.x * 0.25);
    gl_Position = vec4(corner, 0.5, 1);
}
#endif
#ifdef PS
layout(location = 0) in vec2 uv;
layout(location = 1) in vec3 position;
layout(location = 0) out vec4 result;
layout(binding = 0) uniform sampler2D albedo;
layout(binding = 1) uniform sampler2D bumps;
layout(binding = 2) uniform Lights { vec4 lights[4][2]; };
layout(push_constant) uniform Material { int lightCount; };
void main() {
    vec4 colour = texture(albedo, uv);
    vec3 normal = normalize(texture(bumps, uv).xyz + vec3(-0.5, -0.5, 0.5)), light = vec3(0);
    for (int i = 0; i < lightCount; i++) {
        vec3 way = lights[i][0].xyz - position;
        float strength = 1 - 0.4 * dot(way, way);
        if (strength > 0) light += lights[i][1].rgb * strength * max(dot(normal, normalize(way)), 0);
    }
    result = vec4(colour.rgb * light, 1);
}
#endif
