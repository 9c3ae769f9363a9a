"""Turns a seed into a source.glsl, for compilers to make code that no one has tuned for.

A program has no race and no undefined value, and its floats are small multiples of 1/4, so that
every engine must give the same bits. A seed's program changes when this file does.
"""

import random

WORDS, BITS, VECTORS, SLOTS = 6, 3, 2, 8
COMPUTE_ONLY = ("own", "atomic", "exchange", "image", "subgroup")
COMBINERS = ("Add", "Min", "Max", "And", "Or", "Xor")
FEATURES = (*COMPUTE_ONLY, "vector", "wide", "double", "pack", "array", "texture", "textures",
            "buffers", "switch", "leave")

INPUTS = """#version 450
//! ssbo(0, rng.integers(0, 2**32, 256, dtype=np.uint32))
//! ubo(1, rng.integers(0, 2**32, 32, dtype=np.uint32))
//! texture(2, '2d', 'r32_uint', (8, 8), rng.integers(0, 2**32, 64, dtype=np.uint32),
//!         sampler=dict(filter='nearest'))
//! for n in range(4): ssbo(3, rng.integers(0, 2**32, 16, dtype=np.uint32))
//! for n in range(4):
//!     texture(7, '2d', 'rgba8_uint', (4, 4), rng.integers(0, 256, 64, dtype=np.uint8),
//!             sampler=dict(filter='nearest'))
//! push(*map(int, rng.integers(0, 2**32, 4)))
#extension GL_ARB_gpu_shader_int64 : require
#extension GL_EXT_nonuniform_qualifier : require
#extension GL_KHR_shader_subgroup_arithmetic : require
#extension GL_KHR_shader_subgroup_ballot : require
#extension GL_KHR_shader_subgroup_quad : require
#extension GL_KHR_shader_subgroup_shuffle : require
#extension GL_KHR_shader_subgroup_vote : require
layout(binding = 0) readonly buffer Words { uint words[256]; };
layout(binding = 0) readonly buffer Quads { uvec4 quads[64]; };
layout(binding = 1) uniform Constants { uvec4 constants[8]; };
layout(binding = 2) uniform usampler2D picture;
layout(binding = 3) readonly buffer Several { uint words[]; } several[4];
layout(binding = 7) uniform usampler2D pictures[4];
layout(push_constant) uniform Push { uvec4 pushed; };
"""

DISPATCH = """\
//! ssbo(4, rng.integers(0, 2**32, 2 * {threads} * {slots}, dtype=np.uint32), expect='u32')
//! ssbo(5, rng.integers(0, 2**32, 24, dtype=np.uint32), expect={counted!r})
//! image(6, '2d', 'r32_uint', ({threads}, 2), np.zeros(2 * {threads}, np.uint32))
//! dispatch(2)
layout(local_size_x = {x}, local_size_y = {y}) in;
layout(binding = 4) buffer Own {{ uint own[]; }};
layout(binding = 5) buffer Counters {{ uint counters[]; }};
layout(binding = 6, r32ui) uniform uimage2D canvas;
shared uint tile[{threads}];
void meet() {{ groupMemoryBarrier(); barrier(); }}
void main() {{
    uint t = gl_LocalInvocationIndex, g = gl_WorkGroupID.x, i = g * {threads} + t;
    own[i * {slots}] += 1;
"""

PIXELS = """\
//! draw(3, size=(16, 16))
//! target('rgba32_uint')
#ifdef VS
void main() { gl_Position = vec4(vec2(gl_VertexIndex & 1, gl_VertexIndex >> 1) * 4 - 1, 0.5, 1); }
#endif
#ifdef PS
layout(location = 0) out uvec4 result;
void main() {
    uint t = uint(gl_FragCoord.x), g = pushed.w & 1, i = uint(gl_FragCoord.y) * 16 + t;
    result = uvec4(1);
"""

# A triangle for each pixel, which gets the result of its first vertex.
VERTICES = """\
//! draw(3 * 256, size=(16, 16))
//! target('rgba32_uint')
#ifdef PS
layout(location = 0) flat in uvec4 given;
layout(location = 0) out uvec4 result;
void main() { result = given; }
#endif
#ifdef VS
layout(location = 0) flat out uvec4 result;
void main() {
    uint i = gl_VertexIndex, t = i / 3, g = pushed.w & 1;
    vec2 corner = vec2(t & 15, t >> 4) + 1.25 * vec2(i % 3 == 1, i % 3 == 2);
    gl_Position = vec4(corner / 8 - 1, 0.5, 1);
    result = uvec4(1);
"""

# Computes a draw's picture.
TWIN = """\
//! ssbo(4, np.full(4 * 256, 7, np.uint32), expect='u32')
//! dispatch(4)
//! skip('gfx7-llvm', 'gfx10.1-aco', 'gfx10.3-aco-w32', 'gfx10.3-llvm')
layout(local_size_x = 64) in;
layout(binding = 4) buffer Target {{ uvec4 pixels[]; }};
#define result pixels[gl_GlobalInvocationID.x]
#define discard {{ result = uvec4(0); return; }}
void main() {{
    uint p = gl_GlobalInvocationID.x, g = pushed.w & 1, {ids};
    result = uvec4(1);
"""


class Writer:
    def __init__(self, seed):
        self.random = random.Random(seed)
        self.stage = self.pick(*["compute"] * 5, "pixel", "pixel", "vertex")
        self.is_draw = self.stage != "compute"
        self.features = {name for name in FEATURES
                         if self.chance(0.15 if name == "subgroup" else 0.4)
                         and not (self.is_draw and name in COMPUTE_ONLY)}
        self.size = self.pick((64, 1), (8, 8), (128, 1), (32, 1), (16, 16), (10, 10))
        self.threads = self.size[0] * self.size[1]
        self.deepest = self.pick(1, 2, 2, 3, 4)
        self.lines, self.depth, self.counters = [], 0, []  # a counter's name, and if it is uniform
        self.is_uniform = True  # every thread of the group comes here, in the same round
        self.may_leave_loop = False

    def chance(self, probability):
        return self.random.random() < probability

    def pick(self, *choices):
        return self.random.choice(choices)

    def below(self, end):
        return self.random.randrange(end)

    def one_of(self, *choices):
        """Each choice is a feature or None, and what writes it."""
        return self.pick(*(write for feature, write in choices
                           if not feature or feature in self.features))()

    def add(self, line):
        self.lines.append("    " * (self.depth + 1) + line)

    # ---- Expressions ----

    def constant(self):
        return f"{self.pick(self.below(8), self.below(300), self.below(2**32))}u"

    def variable(self):
        return f"w{self.below(WORDS)}"

    def uniform(self, depth=1):
        if depth and self.chance(0.4):
            x, y = self.uniform(depth - 1), self.uniform(depth - 1)
            return self.pick(f"({x} + {y})", f"({x} ^ {y})", f"({x} * {y})", f"words[{x} & 255]",
                             f"constants[{x} & 7].y", f"({x} >> {self.below(32)})")
        return self.pick("g", f"pushed[{self.below(4)}]", self.constant(),
                         f"constants[{self.below(8)}][{self.below(4)}]",
                         *(name for name, is_uniform in self.counters if is_uniform))

    def arithmetic(self, x, y):
        shift, small = self.below(32), 3 + self.below(60)
        return self.pick(
            *(f"({x} {operator} {y})" for operator in "++-*^^|&"), f"({x} << {shift})",
            f"({x} >> {shift})", f"({x} >> ({y} & 31))", f"uint(int({x}) >> {shift})",
            f"({x} / {small})", f"({x} % {small})", f"uint(int({x}) / {small})",
            f"({x} % ({y} | 1))", f"min({x}, {y})", f"uint(max(int({x}), int({y})))",
            f"uint(bitCount({x}))", f"uint(findMSB({x}))",
            f"bitfieldExtract({x}, {shift}, {1 + self.below(32 - shift)})")

    def wide(self, x, y):
        pair = f"packUint2x32(uvec2({x}, {self.variable()}))"
        whole = self.pick(f"{pair} + {y}", f"{pair} * {y}", f"{pair} - {y}",
                          f"{pair} << ({y} & 63)", f"{pair} >> ({y} & 63)")
        return f"unpackUint2x32({whole}).{self.pick('x', 'y')}"

    def packed(self, x):
        half = f"unpackHalf2x16({x} & 0x1fff1fff | 0x40004000).{self.pick('x', 'y')}"
        return self.pick(f"packHalf2x16({self.vector()}.xz)", f"uint({half} * 64)",
                         f"packUnorm4x8(unpackUnorm4x8({x}).wxzy)", f"bitfieldReverse({x})",
                         f"bitfieldInsert({x}, {self.variable()}, {self.below(20)}, 9)")

    def from_textures(self, x, y):
        index = self.pick(f"nonuniformEXT({x} & 3)", f"{self.uniform(0)} & 3")
        return f"texelFetch(pictures[{index}], ivec2({y} & 3, t & 3), 0)[{self.below(4)}]"

    def word(self, depth=2):
        if not depth or self.chance(0.2):
            return self.pick(*(self.variable() for _ in range(4)), "t", self.uniform(),
                             *(name for name, _ in self.counters))
        x, y = self.word(depth - 1), self.word(depth - 1)
        return self.one_of(
            *[(None, lambda: self.arithmetic(x, y))] * 7,
            (None, lambda: f"words[{x} & 255]"),
            (None, lambda: f"({self.condition(0)} ? {x} : {y})"),
            ("wide", lambda: self.wide(x, y)),
            ("double", lambda: f"uint((double({x}) + {self.pick(0.5, 3)} * double({y})) / 4)"),
            ("pack", lambda: self.packed(x)),
            ("textures", lambda: self.from_textures(x, y)),
            ("array", lambda: f"local[{x} & 7]"),
            ("vector", lambda: f"uint(dot({self.vector()}, vec4(1, 2, 0.5, 3)))"),
            ("texture", lambda: f"texelFetch(picture, ivec2({x} & 7, {y} & 7), 0).x"),
            ("buffers", lambda: self.pick(f"several[nonuniformEXT({x} & 3)].words[{y} & 15]",
                                          f"several[{self.uniform(0)} & 3].words[{y} & 15]")),
            ("own", lambda: f"own[i * {SLOTS} + ({x} & 3)]"),
            ("image", lambda: "imageLoad(canvas, ivec2(t, g)).x"))

    def vector(self):
        """Of whole numbers from 0 to 255."""
        return self.pick(f"v{self.below(VECTORS)}", f"v{self.below(VECTORS)}.wzxy",
                         f"vec4(quads[{self.variable()} & 63] & 255)",
                         f"vec4(constants[{self.below(8)}] >> 24)", f"vec4({self.variable()} & 63)")

    def condition(self, depth=1):
        if depth and self.chance(0.3):
            operator = self.pick("&&", "||", "!=")
            return f"({self.condition(depth - 1)} {operator} {self.condition(depth - 1)})"
        x = self.word(depth)
        return self.pick(f"b{self.below(BITS)}", f"(!b{self.below(BITS)})",
                         f"({x} < {self.variable()})", f"(({x} & {1 + self.below(7)}) != 0)",
                         f"(({x} & 7) == {self.below(8)})", self.uniform_condition())

    def uniform_condition(self):
        return f"(({self.uniform()} & {1 + self.below(3)}) != 0)"

    # ---- Statements ----

    def block(self, head, is_uniform, may_leave_loop, last=None):
        outer = self.is_uniform, self.may_leave_loop
        self.is_uniform, self.may_leave_loop = self.is_uniform and is_uniform, may_leave_loop
        self.add(f"{head} {{")
        self.depth += 1
        for _ in range(1 + self.below(4)):
            self.statement()
        if last:
            self.add(last)
        self.depth -= 1
        self.add("}")
        self.is_uniform, self.may_leave_loop = outer

    def branch(self):
        is_uniform = self.chance(0.25)
        test = self.uniform_condition() if is_uniform else self.condition()
        for head in (f"if ({test})", "else")[:self.pick(1, 2)]:
            self.block(head, is_uniform, self.may_leave_loop)

    def loop(self):
        is_uniform, k = self.chance(0.4), f"k{len(self.counters)}"
        rounds = self.uniform() if is_uniform else self.word(1)
        head = f"for (uint {k} = 0, n = {rounds} & 3; {k} <= n; {k}++)"
        may_leave = self.chance(0.6)
        self.counters.append((k, is_uniform))
        self.block(head, is_uniform and not may_leave, may_leave)
        self.counters.pop()

    def switch(self):
        self.add(f"switch ({self.word(1)} & 7) {{")
        for label in (*(f"case {n}:" for n in self.random.sample(range(8), 3)), "default:"):
            self.block(label, False, self.may_leave_loop, "break;" if self.chance(0.8) else None)
        self.add("}")

    def leave(self):
        ways = ["break;", "continue;"] * 2 if self.may_leave_loop else []
        if "leave" in self.features and "exchange" not in self.features:
            ways += ["return;", "discard;"] if self.stage == "pixel" else ["return;"]
        if not ways:
            return self.assign()
        rare = f"({self.word(1)} & 7) == {self.below(8)}"
        self.add(f"if ({rare}) {{ {self.variable()} += {self.word(1)}; {self.pick(*ways)} }}")

    def assign(self):
        self.add(f"{self.variable()} {self.pick('=', '+=', '^=')} {self.word()};")

    def assign_vector(self):
        x, y, z = self.vector(), self.vector(), self.vector()
        value = self.pick(f"{x} * {y} + {z}", f"max({x} - {y}, {z} * 0.25)", f"abs({x} - {y}) * 2",
                          f"mix({x}, {y}, lessThan({x}, {z}))", f"({x} + {y}) * 0.5")
        self.add(f"v{self.below(VECTORS)} = min(floor({value}), 255);")

    def exchange(self):
        if not self.is_uniform:
            return self.assign()
        other = self.pick(f"{self.threads - 1} - t",
                          f"(t + {self.uniform(0)} % 9) % {self.threads}",
                          "t ^ 1", "t / 2", str(self.below(self.threads)),
                          f"{self.variable()} % {self.threads}")
        place = self.pick("tile[{}]", f"own[(g * {self.threads} + ({{}})) * {SLOTS} + 4]")
        self.add(f"{place.format('t')} = {self.word(1)}; meet();")
        self.add(f"{self.variable()} += {place.format(other)}; meet();")

    def gather(self):
        if not self.is_uniform:
            return self.assign()
        operation = self.pick("Add", "Min", "Max", "Xor")
        self.add(f"tile[t] = {self.word(1)}; meet();")
        self.add(f"if ({self.condition(0)}) "
                 f"atomic{operation}(tile[{self.word(1)} & 7], {self.word(1)}); meet();")
        self.add(f"{self.variable()} += tile[t & 7]; meet();")

    def subgroup(self):
        x, test = self.word(1), self.condition(0)
        combine = "subgroup" + self.pick("", "Inclusive", "Exclusive") + self.pick(*COMBINERS)
        choices = [f"{combine}({x})", f"{combine}({x})", f"uint({combine}(int({x})))",
                   f"uint(subgroup{self.pick('Add', 'Min', 'Max')}(float({x} & 255)))",
                   f"subgroupBroadcastFirst({x})", f"subgroupBallot({test}).x",
                   f"uint(subgroupAny({test}))", f"uint(subgroupAll({test}))",
                   "uint(subgroupElect())",
                   f"subgroupBallotExclusiveBitCount(subgroupBallot({test}))"]
        if self.is_uniform and self.threads % 64 == 0 and "leave" not in self.features:
            choices += [f"subgroupShuffle({x}, {self.word(1)} % gl_SubgroupSize)",
                        f"subgroupShuffleXor({x}, {self.below(32)})",
                        f"subgroupQuadBroadcast({x}, {self.below(4)})"] * 2
        self.add(f"{self.variable()} += {self.pick(*choices)};")

    def aggregate(self):
        """Each kind has its own word, so that their order leaves no trace."""
        kind = self.below(len(COMBINERS))
        data = self.pick(self.word(1), self.uniform(0), "1u")
        self.add(f"atomic{COMBINERS[kind]}(counters[{16 + kind}], {data});")

    def statement(self):
        def line(write):
            return lambda: self.add(write())

        nested = [(None, self.branch), (None, self.branch), (None, self.loop), (None, self.loop),
                  ("switch", self.switch)]
        self.one_of(
            *[(None, self.assign)] * 6, *(nested if self.depth < self.deepest else ()),
            (None, self.leave), (None, self.leave),
            (None, line(lambda: f"b{self.below(BITS)} = {self.condition()};")),
            *[("vector", self.assign_vector)] * 3,
            ("exchange", self.exchange), ("exchange", self.gather),
            *[("subgroup", self.subgroup)] * 4, ("atomic", self.aggregate),
            ("atomic", line(lambda: f"{self.variable()} += "
                                    f"atomicMax(own[i * {SLOTS} + 3], {self.word(1)});")),
            ("array", line(lambda: f"local[{self.word(1)} & 7] = {self.word(1)};")),
            ("own", line(lambda: f"own[i * {SLOTS} + {self.below(4)}] = {self.word()};")),
            ("image", line(lambda: f"imageStore(canvas, ivec2(t, g), uvec4({self.word(1)}));")),
            ("atomic", line(lambda: f"atomicAdd(counters[{self.word(1)} & 15], {self.word(1)});")))

    def program(self):
        self.add("uint " + ", ".join(f"w{n} = words[i * {2 * n + 1} + {n} & 255]"
                                     for n in range(WORDS)) + ";")
        self.add("bool " + ", ".join(f"b{n} = w{n} < w{n + 1}" for n in range(BITS)) + ";")
        self.add("vec4 " + ", ".join(f"v{n} = vec4(quads[w{n} & 63] >> 24)"
                                     for n in range(VECTORS)) + ";")
        if "atomic" in self.features:
            self.add("atomicAdd(counters[w0 & 15], w1);")
        self.add("uint local[8] = uint[](w0, w1, w2, w3, 4, 5, t, g);")
        for _ in range(4 + self.below(12)):
            self.statement()
        sums = ["w0 + 3 * w1 + 5 * w2", "w3 + 3 * w4 + 5 * w5",
                "uint(b0) + 2 * uint(b1) + 4 * uint(b2)"]
        if "vector" in self.features:
            sums[2] += " + 8 * uint(dot(v0 + 2 * v1, vec4(1, 3, 5, 7)))"
        if self.is_draw:
            self.add(f"result = uvec4({', '.join(sums)}, 2);")
            return self.draw()
        for n, value in enumerate(sums):
            self.add(f"own[i * {SLOTS} + {5 + n}] = {value};")
        head = DISPATCH.format(threads=self.threads, slots=SLOTS, x=self.size[0], y=self.size[1],
                               counted="u32" if "atomic" in self.features else None)
        return INPUTS + head + "\n".join(self.lines) + "\n}\n"

    def draw(self):
        head = PIXELS if self.stage == "pixel" else VERTICES
        return INPUTS + head + "\n".join(self.lines) + "\n}\n#endif\n"

    def twin(self):
        """Of a draw, once its program is written."""
        ids = "t = p & 15, i = p" if self.stage == "pixel" else "t = p, i = 3 * p"
        return INPUTS + TWIN.format(ids=ids) + "\n".join(self.lines) + "\n}\n"
