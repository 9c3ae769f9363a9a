#version 450
// Pointers to where an allocation starts or ends, with constants that a compiler moves between the base and the offset.
//! ssbo(0, rng.integers(0, 2**32, 256, np.uint32))
//! ssbo(1, np.zeros((128, 4), np.uint32), expect='u32')
//! push(0, 2, 1024, 2, 5, 1)
//! dispatch(2)
//! def model(wave, m):
//!     words = m['b0'].tolist()
//!     for i in range(128):
//!         m['b1'][i] = (words[i], words[255 - i], sum(words[i % 7:i % 7 + 5]) % 2**32, words[0] ^ words[i + 2])
//! reference(model)
#extension GL_EXT_buffer_reference : require
#extension GL_ARB_gpu_shader_int64 : require
#extension GL_EXT_control_flow_attributes : require
layout(local_size_x = 64) in;
layout(buffer_reference, buffer_reference_align = 4) readonly buffer Words { uint at[]; };
layout(binding = 1) writeonly buffer Out { uvec4 results[]; };
layout(push_constant) uniform Push { uint64_t start, end; uint count, one; };

void main() {
    uint i = gl_GlobalInvocationID.x, sum = 0;
    uint before = Words(start + uint64_t((i + one) * 4) - 4).at[0];
    uint from_end = Words(end - uint64_t(i * 4) - 4).at[0];
    [[dont_unroll]] for (uint n = 1; n <= count; n++)
        sum += Words(start + uint64_t((i % 7 + n) * 4) - 4).at[0];
    uint counted_from_one = Words(start - 4).at[one] ^ Words(start - 4).at[i + 3];
    results[i] = uvec4(before, from_end, sum, counted_from_one);
}
