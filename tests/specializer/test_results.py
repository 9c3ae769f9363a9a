"""A specialized module computes the same bits as the original that the driver specializes.

GCNSPV_SEEDS="FIRST COUNT" chooses other random programs."""

import os
import random
import re
import struct
import subprocess
import unittest

import random_glsl
from commands import TOOLS
from spirv_tools import HERE, UBERSHADERS, SpecializerTest

TRIANGLE = """#version 450
%s
void main() {
    vec2 p = vec2(gl_VertexIndex & 1, gl_VertexIndex >> 1) * 2.0;
    gl_Position = vec4(p * 2.0 - 1.0, 0.0, 1.0);
    %s
}"""


def noise(seed, size):
    return random.Random(seed).randbytes(size)


def floats(seed, count):
    generator = random.Random(seed)
    return struct.pack(f"{count}f", *(generator.uniform(0.1, 0.9) for _ in range(count)))


def float_bits(value):
    return struct.unpack("I", struct.pack("f", value))[0]


def sets_of(shader):
    lines = (UBERSHADERS / shader).with_suffix(".sets").read_text().splitlines()
    return [{int(word.split("=")[0]): int(word.split("=")[1], 0) for word in line.split()}
            for line in lines]


def assignments(values):
    return [f"{key}={bits:#x}" for key, bits in values.items()]


class Results(SpecializerTest):
    def setUp(self):
        super().setUp()
        self.script = []
        self.pairs = []

    def bind(self, number, kind, content):
        return f"bind {number} {kind} {self.new_file('.bin', content)} "

    def add(self, title, module, values, command, left_open=()):
        """Plans a run of the original, and one of our variant."""
        given = {key: bits for key, bits in values.items() if key not in left_open}
        variant = self.specialize(module, *assignments(given), *["--leave-open"] * bool(left_open))
        results = self.new_file(".bin"), self.new_file(".bin")
        for path, keys, result in zip((module, variant), (values, left_open), results):
            self.script += [f"constant {key} {values[key]}" for key in keys]
            self.script.append(f"{command} {path} {result}")
        self.pairs.append((f"{title} {' '.join(assignments(values))}", *results))
        return variant

    def without_contraction(self, module):
        text = self.output_of("spirv-dis", "--raw-id", module)
        results = re.findall(r"(%\d+) = Op(?:F(?:Add|Sub|Mul|Div)|Dot|\w+Times\w+|ExtInst) ", text)
        notes = "".join(f"OpDecorate {result} NoContraction\n" for result in results)
        return self.compile(self.new_file(".spvasm",
                                          text.replace("OpDecorate", notes + "OpDecorate", 1)))

    def compare(self):
        """Returns how many of the results are distinct."""
        done = subprocess.run([TOOLS / "specializer_runner"], input="\n".join(self.script),
                              capture_output=True, text=True, check=False)
        self.assertEqual(done.returncode, 0, done.stderr)
        for title, theirs, ours in self.pairs:
            with self.subTest(title):
                words = [memoryview(path.read_bytes()).cast("I") for path in (theirs, ours)]
                wrong = [f"word {i} is {b:#x}, not {a:#x}"
                         for i, (a, b) in enumerate(zip(*words, strict=True)) if a != b]
                self.assertEqual(wrong[:4], [])
        return len({theirs.read_bytes() for _, theirs, _ in self.pairs})

    def compare_sets(self, shader, command, contracted=()):
        """In the sets that are `contracted`, lavapipe fuses or reorders the float arithmetic of the
        two modules differently unless both forbid it."""
        module = self.compile(UBERSHADERS / shader)
        for i, values in enumerate(sets_of(shader)):
            self.add(shader, self.without_contraction(module) if i in contracted else module,
                     values, command)
        self.assertEqual(self.compare(), 8)

    def draw(self, *varyings):
        heads = [f"layout(location = {i}) {kind} v{i};" for i, (kind, _) in enumerate(varyings)]
        body = [f"v{i} = {value};" for i, (_, value) in enumerate(varyings)]
        source = self.new_file(".vert", TRIANGLE % ("\n".join(heads), "\n".join(body)))
        return f"draw {self.compile(source)}"

    def textures(self, number, *kinds):
        return "".join(self.bind(number, kind, noise(i + 8 * number, 6 * 32 * 32 * 4))
                       for i, kind in enumerate(kinds))

    def test_combiner(self):
        state = floats(1, 16) + struct.pack("8f8i4fI", 19, 23, -3, -2, 29, 11, 1, -4, 16, 16, 0, 0,
                                            8, 16, 16, 8, 0.2, 3, 0.4, 0.3, 7)
        self.compare_sets("combiner.frag", (
            self.bind(0, "uniform", state) + self.textures(0, *["texture"] * 3)
            + self.draw(("out vec4", "vec4(p, 1.0 - p.yx)"), ("flat out vec4", "vec4(0.3, p, 0.6)"),
                        ("out vec3", "vec3(p, 1.0 + p.x * 0.3)"), ("out float", "p.x + p.y"))))

    def test_material(self):
        lights = b"".join(floats(i, 3) + struct.pack("f", i % 3 * 4) + floats(i + 20, 3)
                          + struct.pack("f", -1 + i % 2 * 0.5) + floats(i + 40, 4)
                          for i in range(16))
        self.compare_sets("material.frag", (
            self.bind(0, "uniform", floats(2, 28) + lights) + self.textures(0, "shadow", "cube")
            + self.bind(1, "uniform", floats(3, 12)) + self.textures(1, *["texture"] * 5)
            + self.draw(("out vec3", "vec3(p, -1.0)"), ("out vec3", "vec3(p - 0.7, 0.4)"),
                        ("out vec4", "vec4(1.0, p * 0.2, 1.0)"), ("out vec2", "p"))),
            contracted=[7])

    def test_filter(self):
        self.compare_sets("filter.comp", self.bind(0, "storage", noise(4, 64 * 64 * 4))
                          + self.bind(0, "storage", bytes(64 * 64 * 4)) + "dispatch 8 32")

    def test_operations(self):
        module = self.compile(HERE / "operations.comp")
        pairs = [(0, 0), (1, 0xffffffff), (0xfffffff9, 2), (0x12345678, 0x8765432b), (77, 77),
                 (0x80000000, 31), (0x7fffffff, 0x7f800000), (0x1000001, 0x7fc00000),
                 *((float_bits(a), float_bits(b)) for a, b in [
                     (3, 4), (-2.5, 0.5), (0.1, 3), (1.5, -1.5), (16777216, 1), (-0.75, 1e30)])]
        command = self.bind(0, "storage", bytes(512)) + "dispatch 1 1"
        for a, b in pairs:
            # The driver may ignore the sign of a zero, and lavapipe's abs does.
            self.add("operations", module, {0: a, 1: b, 2: int(a != 0x80000000)}, command)
        self.assertEqual(self.compare(), len(pairs))
        text = self.disassemble(self.specialize(module, "0=0x12345678", "1=9", "FLOATS=false"))
        body = text[text.index("OpLabel"):text.index("OpReturn")].splitlines()[1:]
        self.assertEqual([line for line in body if "OpAccessChain" not in line
                          and "OpStore" not in line], [])

    def test_random_programs(self):
        first, count = map(int, os.environ.get("GCNSPV_SEEDS", "0 10").split())
        data = self.bind(0, "storage", noise(5, random_glsl.INVOCATIONS * random_glsl.OUTPUTS * 4))
        for seed in range(first, first + count):
            module = self.compile(self.new_file(".comp", random_glsl.shader(seed)))
            if seed % 2:  # other front ends give phis
                self.output_of("spirv-opt", "--eliminate-dead-branches", "--ssa-rewrite",
                               "--merge-blocks", module, "-o", module)
            for variant, left_open in enumerate(((), (0, 2, 5))):
                values = random_glsl.values(seed, variant)
                self.add(f"seed {seed}", module, values,
                         f"{data} dispatch {random_glsl.INVOCATIONS // values[0]} 1", left_open)
        self.assertGreater(self.compare(), count)


if __name__ == "__main__":
    unittest.main()
