#version 450
// Patches of 16 control points, which loops read. The points lie on a plane, so no pixel depends on the triangles.
//! count = 9
//! grid = np.stack(np.divmod(np.arange(16), 4), 1)[None, :, ::-1] * 6 + np.stack(np.divmod(np.arange(count), 3), 1)[:, None, :] * 20 + 1
//! attribute(0, 'rgba32_float', np.float32(np.dstack([grid, rng.random((count, 16, 2))])))
//! texture(0, '2d', 'rgba8_unorm', (4, 4), rng.integers(0, 256, 64, dtype=np.uint8), sampler={})
//! patches(16)
//! draw(count * 16, size=(64, 64))
//! target(abs=4e-3)
#ifdef VS
layout(location = 0) in vec4 point;
layout(location = 0) out vec4 data;
void main() { data = point; }
#endif
#ifdef HS
layout(vertices = 16) out;
layout(location = 0) in vec4 data[];
layout(location = 0) out vec4 points[];
layout(location = 1) patch out vec2 total;
void main() {
    points[gl_InvocationID] = data[gl_InvocationID];
    barrier();
    if (gl_InvocationID == 5) {
        vec2 sum = vec2(0);
        for (int i = 0; i <= gl_PrimitiveID + 3; i++)
            sum += points[i].zw;
        total = sum;
    }
    gl_TessLevelOuter[gl_InvocationID & 3] = 1 + (gl_InvocationID & 3) + gl_PrimitiveID;
    gl_TessLevelInner[0] = 3.3;
    gl_TessLevelInner[1] = 5;
}
#endif
#ifdef DS
layout(quads, fractional_even_spacing, cw) in;
layout(location = 0) in vec4 points[];
layout(location = 1) patch in vec2 total;
layout(location = 0) out vec4 shade;
layout(binding = 0) uniform sampler2D map;
vec4 basis(float t) { float s = 1 - t; return vec4(s * s * s, 3 * s * s * t, 3 * s * t * t, t * t * t); }
void main() {
    vec4 bu = basis(gl_TessCoord.x), bv = basis(gl_TessCoord.y);
    vec2 p = vec2(0);
    for (int i = 0; i < 16; i++)
        p += points[i].xy * bu[i & 3] * bv[i >> 2];
    shade = vec4(gl_TessCoord.xy, total.x + points[gl_PrimitiveID].z, textureLod(map, vec2(0.125 + 0.25 * (gl_PrimitiveID & 3), 0.375), 0).x);
    gl_Position = vec4(p / 32 - 1, 0.5, 1);
}
#endif
#ifdef PS
layout(location = 0) in vec4 shade;
layout(location = 0) out vec4 result;
void main() { result = shade; }
#endif
