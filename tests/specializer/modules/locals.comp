#version 450
// Returns from loops and switches are inlined, and aggregates split.
// run: MODE=1
// has: OpLoopMerge
// lacks: OpFunctionCall|OpVariable %\w+ Function|OpSwitch %\w+ %\w+ 1
// run: MODE=2
// has: OpStore %\w+ %uint_12
// lacks: OpBranch|OpLoad|OpComposite
layout(constant_id = 0) const uint MODE = 0u;
layout(binding = 0) buffer Data { uint x[8]; };
struct Pair { uint a[2]; uvec2 b; };

uint pick(Pair p) {
    switch (MODE) {
    case 1u:
        for (uint i = 0u; i < 8u; i++)
            if (x[i] == p.a[0])
                return i;
        break;
    case 2u: return p.a[1] + p.b.y;
    }
    return 0u;
}

void main() {
    Pair p = Pair(uint[2](x[0], 5u), uvec2(x[1]));
    p.b.y = 7u;
    x[0] = pick(p);
}
