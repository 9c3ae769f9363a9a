#version 450
// Up to 100 vertices from a point, so that a primitive shader's group has several waves.
//! count = 21
//! attribute(0, 'r32_uint', np.uint32(rng.integers(0, 51, count)))
//! topology('points')
//! draw(count, size=(64, 64))
//! target(abs=1e-4)
#ifdef VS
layout(location = 0) in uint steps;
layout(location = 0) out uint data;
void main() { data = steps; }
#endif
#ifdef GS
layout(points) in;
layout(triangle_strip, max_vertices = 100) out;
layout(location = 0) in uint data[];
layout(location = 0) out float shade;
void main() {
    for (uint i = 0; i < 2 * data[0]; i++) {
        shade = (i >> 1) * (i >> 1) % 7;
        gl_Position = vec4(vec2(i >> 1, 3 * gl_PrimitiveIDIn + 2 * (i & 1)) / 32 - 1, 0.5, 1);
        EmitVertex();
        if (i % 38 == 37)
            EndPrimitive();
    }
}
#endif
#ifdef PS
layout(location = 0) in float shade;
layout(location = 0) out vec4 result;
void main() { result = vec4(shade, gl_FrontFacing, 0, 1); }
#endif
