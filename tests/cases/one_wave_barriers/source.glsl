#version 450
// A group of one wave, whose barriers the compiler drops. Lanes talk through LDS, a buffer and an image.
//! ssbo(0, rng.integers(0, 1000, 512, np.uint32), expect='u32')
//! image(1, '2d', 'r32_uint', (16, 8), rng.integers(0, 1000, 128, np.uint32), expect='u32')
//! dispatch(2)
layout(local_size_x = 8, local_size_y = 8) in;
layout(binding = 0) buffer Data { uint v[]; };
layout(binding = 1, r32ui) uniform uimage2D picture;
shared uint mirrored[65];

void meet() { groupMemoryBarrier(); barrier(); }

void main() {
    uint t = gl_LocalInvocationIndex, g = gl_WorkGroupID.x * 256;
    ivec2 p = ivec2(gl_GlobalInvocationID.xy);
    uint x = v[g + 63 - t];
    meet();
    v[g + t] = x;
    meet();
    x += 3 * v[g + (t ^ 37)];
    mirrored[t] = x;
    meet();
    if (t > 0) x += mirrored[64 - t];
    uint texel = imageLoad(picture, p ^ 7).x;
    meet();
    imageStore(picture, p, uvec4(texel + x));
    meet();
    v[g + 64 + t] = imageLoad(picture, p ^ 5).x;
    meet();
    if (t == 0) v[g + 127] = 7;
    meet();
    atomicAdd(v[g + 126 + (t & 1)], t);
}
