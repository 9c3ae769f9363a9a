#version 450
#extension GL_EXT_nonuniform_qualifier : require
// target: vulkan1.2
// options: -g
// run:
// has: OpDecorate (%\d+) NonUniform.*OpImageSampleImplicitLod %v4float \1\b
// run: --keep-debug
// has: OpLine
layout(binding = 0) uniform sampler2D pictures[];
layout(location = 0) flat in int which;
layout(location = 0) out vec4 colour;

vec4 read(int index) { return texture(pictures[nonuniformEXT(index)], vec2(0.5)); }
void main() { colour = read(which); }
