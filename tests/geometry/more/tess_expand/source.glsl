#version 450
// One control point becomes five.
//! count = 70
//! attribute(0, 'rgba32_float', np.float32(np.hstack([np.stack(np.divmod(np.arange(count), 9), 1) * 7, rng.random((count, 2))])))
//! patches(1)
//! draw(count, size=(64, 64))
//! target(abs=4e-3)
#ifdef VS
layout(location = 0) in vec4 point;
layout(location = 0) out vec4 data;
void main() { data = point; }
#endif
#ifdef HS
layout(vertices = 5) out;
layout(location = 0) in vec4 data[];
layout(location = 0) out vec3 points[];
layout(location = 1) patch out float other;
void main() {
    points[gl_InvocationID] = vec3(data[0].xy + 6 * vec2(gl_InvocationID & 1, gl_InvocationID >> 1 & 1), data[0].z * gl_InvocationID);
    barrier();
    other = points[4].z + points[3].z;
    gl_TessLevelOuter = float[](2, 3, 1, 4);
    gl_TessLevelInner = float[](2, data[0].w * 5);
}
#endif
#ifdef DS
layout(quads, fractional_odd_spacing, ccw) in;
layout(location = 0) in vec3 points[];
layout(location = 1) patch in float other;
layout(location = 0) out vec4 shade;
void main() {
    shade = vec4(gl_TessCoord.xy, other, points[4].z);
    gl_Position = vec4(mix(points[0].xy, points[3].xy, gl_TessCoord.xy) / 32 - 1, 0.5, 1);
}
#endif
#ifdef PS
layout(location = 0) in vec4 shade;
layout(location = 0) out vec4 result;
void main() { result = shade + float(gl_FrontFacing); }
#endif
