"""shaderspec, as people type it."""

import csv
import json
import statistics
import unittest

from commands import COLLATZ
from spirv_tools import UBERSHADERS, SpecializerTest

SOURCE = """#version 450
#extension GL_EXT_shader_explicit_arithmetic_types : require
layout(local_size_x_id = 9) in;
layout(constant_id = 7) const bool FLAG = true;
layout(constant_id = 1) const int COUNT = -3;
layout(constant_id = 2) const uint LENGTH = 4u;
layout(constant_id = 3) const float SCALE = 0.1;
layout(constant_id = 4) const double WIDE = 2.5LF;
layout(constant_id = 5) const int16_t SHORT = -2s;
layout(binding = 0) buffer Data { double wide; float scale; int count, other; bool flag; };
shared int tile[LENGTH];
void main() {
    wide = WIDE; scale = SCALE; count = COUNT; other = SHORT; flag = FLAG; tile[count] = other;
}"""


class Command(SpecializerTest):
    module_bytes = None

    def module(self):
        if not Command.module_bytes:
            Command.module_bytes = self.compile(self.new_file(".comp", SOURCE)).read_bytes()
        return self.new_file(".spv", Command.module_bytes)

    def test_it_lists_the_constants(self):
        rows = [line.split() for line in self.tool("shaderspec", self.module()).stdout.splitlines()]
        self.assertEqual(rows[:7], [
            ["id", "type", "default", "name"], ["1", "int32", "-3", "COUNT"],
            ["2", "uint32", "4", "LENGTH"], ["3", "float32", "0.1", "SCALE"],
            ["4", "float64", "2.5", "WIDE"], ["5", "int16", "-2", "SHORT"],
            ["7", "bool", "true", "FLAG"]])

    def test_each_spelling_of_a_value(self):
        for expected, spellings in {
                "%int -10": ["1=-10", "COUNT=0xfffffff6", "0x1=0XFFFFFFF6", " COUNT = -010\r"],
                "%float 2\n": ["3=2", "SCALE=2.0", "SCALE=+20e-1", "3=0x40000000"],
                "%double 0.25": ["WIDE=.25", "4=0x3fd0000000000000"],
                "%int -32768": ["SHORT=-32768", "SHORT=0x8000"],
                "%uint 0\n": ["FLAG=false", "7=False", "7=0", "7=0x0"]}.items():
            for spelling in spellings:
                with self.subTest(spelling):
                    text = self.disassemble(self.specialize(self.module(), spelling))
                    self.assertIn(f"OpConstant {expected}", text)

    def test_bad_values(self):
        for arguments, code, message in [
                (["8=1"], 2, "no constant '8'"), (["count=1"], 2, "but has 'COUNT'"),
                (["COUNT"], 2, "not ID=VALUE"), (["COUNT="], 2, "int32"),
                (["COUNT=1.5"], 2, "int32"), (["COUNT=2147483648"], 2, "int32"),
                (["LENGTH=-1"], 2, "uint32"), (["SHORT=0x10000"], 2, "int16"),
                (["SCALE=1e39"], 2, "float32"), (["SCALE=1,5"], 2, "float32"),
                (["1=1", "COUNT=2"], 2, "two values"), (["--fast"], 2, "unknown option"),
                (["LENGTH=0"], 1, "array a length of 0"), (["9=0"], 1, "workgroup a size of 0")]:
            with self.subTest(arguments):
                output = self.new_file()
                done = self.tool("shaderspec", self.module(), *arguments, "-o", output, code=code)
                self.assertIn(message, done.stderr)
                self.assertFalse(output.exists())

    def test_bad_files(self):
        absent = self.folder / "absent" / "a.spv"
        for arguments, code, message in [
                ([], 2, "usage"), ([absent], 1, "can't read"), ([self.folder], 1, "can't read"),
                ([self.module(), "-o", absent], 1, "can't write"),
                ([self.module(), "1=1"], 2, "need -o"),
                ([UBERSHADERS / "filter.comp"], 1, "not SPIR-V")]:
            with self.subTest(arguments):
                self.assertIn(message, self.tool("shaderspec", *arguments, code=code).stderr)

    def test_the_ubershaders_come_out_small(self):
        with open(UBERSHADERS / "baseline.tsv", newline="", encoding="utf-8") as file:
            rows = [row for row in csv.DictReader(file, delimiter="\t")
                    if row["tool"] == "spirv-opt"]
        ratios = []
        for row in rows:
            source = UBERSHADERS / row["shader"]
            module = self.compile(source)
            sizes = [self.specialize(module, *line.split()).stat().st_size // 4
                     for line in source.with_suffix(".sets").read_text().splitlines()]
            ratios.append(statistics.mean(sizes) / int(row["output_words"]))
        self.assertLessEqual(statistics.geometric_mean(ratios), 1.25)

    def test_a_generic_module_from_shaderdump(self):
        self.shaderdump(COLLATZ / "cs.bin", "--isa", "gfx7", "--stage", "compute",
                        "-o", self.folder)
        module, = self.folder.rglob("*.spv")
        constants = json.loads(module.with_suffix(".json").read_text())["constants"]
        listed = self.tool("shaderspec", module).stdout.splitlines()
        self.assertTrue(constants)
        self.assertEqual(len(listed) - 1, len(constants))
        output = self.specialize(module, target="vulkan1.3")
        self.assertNotIn("OpSpec", self.disassemble(output))
        self.assertLess(output.stat().st_size, module.stat().st_size)


if __name__ == "__main__":
    unittest.main()
