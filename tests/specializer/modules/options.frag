#version 450
// run:
// has: OpStore %\w+ %float_0_5
// lacks: OpSpec|SpecId|OpName|OpSource|OpTypeImage|Binding|Input|OpBranch|OpFunctionCall|Function\n
// run: TEXTURED=true SCALE=1
// has: OpImageSampleImplicitLod
// lacks: OpFMul|OpBranch
// run: --keep-interface
// has: Binding 3.*OpVariable %\w+ Input
// lacks: OpImageSample
// run: --keep-debug
// has: OpSource GLSL.*OpName %colour
// lacks: "picture"
// run: --leave-open TEXTURED=true
// has: SpecId 1.*OpSpecConstant %float 0.5
// lacks: SpecId 0|OpBranch
layout(constant_id = 0) const bool TEXTURED = false;
layout(constant_id = 1) const float SCALE = 0.5;
layout(binding = 3) uniform sampler2D picture;
layout(location = 0) in vec2 uv;
layout(location = 0) out float colour;

float shade() {
    if (!TEXTURED)
        return 1.0;
    return texture(picture, uv).x;
}

void main() { colour = shade() * SCALE; }
