#version 450
// Isolines in point mode, and a geometry shader that drops some of those points and doubles others.
//! count = 20
//! attribute(0, 'rgba16_uint', rng.integers(0, 65536, (count, 4), np.uint16))
//! patches(1)
//! draw(count, size=(64, 32))
//! target('rgba32_uint')
#ifdef VS
layout(location = 0) in uvec4 words;
layout(location = 0) out uvec4 given;
void main() { given = words; }
#endif
#ifdef HS
layout(vertices = 1) out;
layout(location = 0) in uvec4 given[];
layout(location = 0) patch out uvec2 shared_words;
void main() {
    shared_words = given[0].zw;
    gl_TessLevelOuter[0] = given[0].x % 3 + 1;
    gl_TessLevelOuter[1] = given[0].y % 4;
}
#endif
#ifdef DS
layout(isolines, equal_spacing, point_mode) in;
layout(location = 0) patch in uvec2 shared_words;
layout(location = 0) out uvec3 place;
void main() {
    uvec2 step = uvec2(gl_TessCoord.xy * 6 + 0.5);
    place = uvec3(uvec2(gl_PrimitiveID % 8, gl_PrimitiveID / 8) * 8 + step, shared_words.x * step.x + shared_words.y);
}
#endif
#ifdef GS
layout(points) in;
layout(points, max_vertices = 2) out;
layout(location = 0) in uvec3 place[];
layout(location = 0) flat out uvec2 mark;
void main() {
    for (uint n = 0; n < place[0].z % 3; n++) {
        mark = uvec2(place[0].z, n);
        gl_Position = vec4((place[0].xy + uvec2(n, 0) + 0.5) / vec2(32, 16) - 1, 0.5, 1);
        gl_PointSize = 1;
        EmitVertex();
    }
}
#endif
#ifdef PS
layout(location = 0) flat in uvec2 mark;
layout(location = 0) out uvec4 result;
void main() { result = uvec4(mark, 1, 1); }
#endif
