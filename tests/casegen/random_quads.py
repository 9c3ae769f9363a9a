"""Random pixel shaders that read their quad, with helpers along a triangle's edge."""

from random_source import Writer

FEATURES = ("vector", "pack", "array", "switch", "leave", "demote", "sample", "derive", "count")

INPUTS = """#version 450
//! ubo(0, rng.integers(0, 2**32, 256, dtype=np.uint32))
//! ubo(1, rng.integers(0, 2**32, 32, dtype=np.uint32))
//! texture(2, '2d', 'r32_uint', (8, 8), rng.integers(0, 2**32, 64, dtype=np.uint32),
//!         sampler=dict(filter='nearest'))
//! push(*map(int, rng.integers(0, 2**32, 4)))
#extension GL_EXT_scalar_block_layout : require
layout(binding = 0, std430) uniform Words { uint words[256]; };
layout(binding = 0) uniform Quads { uvec4 quads[64]; };
layout(binding = 1) uniform Constants { uvec4 constants[8]; };
layout(binding = 2) uniform usampler2D picture;
layout(push_constant) uniform Push { uvec4 pushed; };
"""

COUNTERS = """\
//! ssbo(5, rng.integers(0, 2**32, 16, dtype=np.uint32), expect='u32')
layout(binding = 5) buffer Counters { uint counters[]; };
"""

# Scalar loads keep both buffers uniform ones on the host, which even lavapipe's helpers can read.
START = """\
    uint t = position.x, g = (words[0] ^ constants[0].x) & 1, i = position.y * 16 + t + g;
    result = uvec4(1);
"""

PIXELS = """\
//! draw(3, size=(16, 16))
//! target('rgba32_uint')
#ifdef VS
layout(location = 0) out vec2 place;
void main() {
    place = vec2(gl_VertexIndex & 1, gl_VertexIndex >> 1) * 21.25;
    gl_Position = vec4(place / 8 - 1, 0.5, 1);
}
#endif
#ifdef PS
#extension GL_EXT_demote_to_helper_invocation : require
layout(location = 0) in vec2 place;
layout(location = 0) out uvec4 result;
#define count(place, x) atomicAdd(counters[place & 15], x)
uint across(uint x) { return uint(int(dFdxFine(float(x & 255)))); }
uint down(uint x) { return uint(int(dFdyFine(float(x & 255)))); }
void main() {
    uvec2 position = uvec2(place);
"""

# A group is four rows of pixels, so it holds whole quads.
TWIN = """\
//! ssbo(4, np.full(4 * 256, 7, np.uint32), expect='u32')
//! dispatch(4)
//! skip('gfx7-llvm', 'gfx10.1-aco', 'gfx10.3-aco-w32', 'gfx10.3-llvm')
layout(local_size_x = 64) in;
layout(binding = 4) buffer Target { uvec4 pixels[]; };
shared uint tile[64];
uvec2 position = uvec2(gl_GlobalInvocationID.x & 15, gl_GlobalInvocationID.x >> 4);
uvec4 result;
bool is_kept = position.x + position.y <= 20;
uint difference(uint x, uint step) {
    barrier();
    tile[gl_LocalInvocationIndex] = x & 255;
    barrier();
    return tile[gl_LocalInvocationIndex | step] - tile[gl_LocalInvocationIndex & ~step];
}
uint across(uint x) { return difference(x, 1); }
uint down(uint x) { return difference(x, 16); }
#define count(place, x) if (is_kept) atomicAdd(counters[place & 15], x)
#define demote is_kept = false
#define discard { demote; return; }
void shade() {
"""

TWINS_END = """
}
void main() {
    shade();
    pixels[gl_GlobalInvocationID.x] = is_kept ? result : uvec4(0);
}
"""


class QuadWriter(Writer):
    def __init__(self, seed):
        super().__init__(seed)
        self.stage, self.is_draw, self.deepest = "pixel", True, self.pick(1, 1, 2, 3)
        self.features = {name for name in FEATURES if self.chance(0.5)}
        self.features.add(self.pick("sample", "derive"))
        self.has_whole_quads, self.may_have_returned = True, False
        self.written = COUNTERS if "count" in self.features else ""
        if self.written:
            self.add("count(t, i);")

    def sample(self):
        """The picture has one level, so this is defined in any flow."""
        texel = f"uvec2({self.word(1)}, {self.word(1)}) & 7"
        self.add(f"{self.variable()} += texture(picture, (vec2({texel}) + 0.5) / 8).x;")

    def derive(self):
        may_part_later = self.counters and "leave" in self.features
        if not self.is_uniform or not self.has_whole_quads or may_part_later:
            return self.assign()
        self.add(f"{self.variable()} += {self.pick('across', 'down')}({self.word(1)});")

    def drop(self):
        way = self.pick(*["demote"] * ("demote" in self.features),
                        *["discard"] * ("leave" in self.features))
        self.has_whole_quads &= way == "demote"
        # Where some lanes are off, LLVM 15 may kill those too, unless the kill has a branch.
        is_whole = not self.depth and not self.may_have_returned
        action = f"{way};" if is_whole else f"{{ {self.variable()} += t; {way}; }}"
        self.add(f"if (({self.word(1)} & 3) == {self.below(4)}) {action}")

    def leave(self):
        self.may_have_returned |= "leave" in self.features
        self.has_whole_quads &= not self.may_have_returned
        super().leave()

    def count(self):
        self.add(f"count({self.word(1)} + t, {self.word(1)} | 1);")

    def statement(self):
        """Like a game's, most read their quad early."""
        if "count" in self.features and self.chance(0.15):
            return self.count()
        if not self.chance(0.6 if len(self.lines) < 8 else 0.1):
            return super().statement()
        self.one_of(("sample", self.sample), ("derive", self.derive), ("demote", self.drop),
                    ("leave", self.drop))

    def draw(self):
        return INPUTS + self.written + PIXELS + START + "\n".join(self.lines) + "\n}\n#endif\n"

    def twin(self):
        return INPUTS + self.written + TWIN + START + "\n".join(self.lines) + TWINS_END
