#version 450
// All lanes read a word through a pointer, and after a barrier one of them replaces it.
//! ssbo(0, rng.integers(0, 2**32, 512, np.uint32), expect='u32')
//! push(0, 2)
//! dispatch(2)
//! def model(wave, m):
//!     for group in m['b0'].reshape(2, 256):
//!         group[:64] = group[3] + np.arange(1, 65, dtype=np.uint32)
//! reference(model)
#extension GL_EXT_buffer_reference : require
layout(local_size_x = 64) in;
layout(buffer_reference, buffer_reference_align = 4) buffer Words { uint at[]; };
layout(push_constant) uniform Push { Words words; };

void main() {
    uint first = gl_WorkGroupID.x * 256, i = gl_LocalInvocationIndex;
    uint pointed = words.at[first + 3];
    memoryBarrierBuffer();
    barrier();
    words.at[first + i] = pointed + i + 1;
}
