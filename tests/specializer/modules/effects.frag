#version 450
// What matters though nothing uses its result.
// run:
// has: SampleId.*OpLoad %uint.*OpAtomicIAdd.*OpKill
// has: Location 1
// lacks: OpImageSample|OpDPdx
layout(binding = 0) buffer Data { uint counter; volatile uint flag; };
layout(binding = 1) uniform sampler2D picture;
layout(location = 0) out vec4 colour;
layout(location = 1) out vec4 unwritten;

void main() {
    int unused = gl_SampleID + int(flag + atomicAdd(counter, 1u));
    float slope = dFdx(texture(picture, gl_FragCoord.xy).x);
    if (gl_FragCoord.x > 4.0)
        discard;
}
