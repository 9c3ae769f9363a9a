#version 450
// Triangles with adjacency. The shader picks its vertices by data, and may return early.
//! count = 60
//! attribute(0, 'rgba32_float', np.float32(np.hstack([rng.integers(0, 60, (count * 6, 2)), rng.integers(0, 6, (count * 6, 2))])))
//! topology('triangles_adjacency')
//! draw(count * 6, size=(64, 64))
//! target(abs=1e-4)
#ifdef VS
layout(location = 0) in vec4 point;
layout(location = 0) out vec4 data;
void main() { data = point; }
#endif
#ifdef GS
layout(triangles_adjacency) in;
layout(triangle_strip, max_vertices = 20) out;
layout(location = 0) in vec4 data[];
layout(location = 0) out vec3 shade;
void main() {
    if (data[0].w == 2)
        return;
    for (int i = 0; i < int(data[0].z); i++) {
        vec4 v = data[int(data[i].w)];
        for (int k = 0; k < 4; k++) {
            shade = vec3(k & 1, i, gl_PrimitiveIDIn);
            gl_Position = vec4((v.xy + 4 * vec2(k & 1, k >> 1)) / 32 - 1, 0.5, 1);
            EmitVertex();
        }
        EndPrimitive();
    }
}
#endif
#ifdef PS
layout(location = 0) in vec3 shade;
layout(location = 0) out vec4 result;
void main() { result = vec4(shade, 1); }
#endif
