"""shaderdump's usage, exit codes and outputs."""

import json
import struct
import unittest

from commands import CASES, COLLATZ, DRAW, ON_WINDOWS, CommandTest


class Shaderdump(CommandTest):
    def passes(self):
        return self.shaderdump("--help").stdout.split("passes:")[-1].split()

    def test_bad_usage(self):
        wrong = [["--emit"], ["--emit", "hlsl"], ["--frobnicate"], ["-x"], ["-o"], ["-o", ""],
                 ["--after", "no_such_pass"], ["--skip", "no_such_pass"],
                 ["--after", "all", "--emit", "asm"]]
        wrong += [["--subgroup-size", size] for size in ("0", "-8", "24", "256", "32x", "")]
        for arguments in [[]] + [[COLLATZ, *more] for more in wrong]:
            with self.subTest(arguments):
                done = self.shaderdump(*arguments, code=2)
                self.assertIn("usage: shaderdump", done.stderr)
                self.assertEqual(done.stdout, "")

    def test_a_missing_case_is_named(self):
        self.assertIn("nowhere", self.shaderdump(self.folder / "nowhere", code=1).stderr)

    def test_an_unwritable_folder_is_named(self):
        (self.folder / "taken").touch()
        self.assertIn("taken", self.shaderdump(COLLATZ, "-o", self.folder / "taken", code=1).stderr)

    def test_writes_the_module_and_its_reflection(self):
        self.folder = self.folder / "new" / "folder"
        self.assertEqual(self.shaderdump("-o", self.folder, COLLATZ).stdout, "")
        module = (self.folder / "compute.spv").read_bytes()
        self.assertEqual(struct.unpack_from("<I", module), (0x07230203,))
        reflection = self.reflection()
        self.assertEqual(reflection["word_count"] * 4, len(module))
        self.assertEqual(reflection["workgroup_size"], [64, 1, 1])
        [written] = [binding for binding in reflection["bindings"] if "write" in binding["access"]]
        self.assertEqual(written["resource"]["address"], "0x200000000")
        self.assertEqual(written["resource"]["size"], (COLLATZ.parent / "b0.in").stat().st_size)
        self.assertEqual(len(written["resource"]["descriptor"]), 4)
        self.assertIn(written["resource"], reflection["resources"])
        self.assertTrue(reflection["read_ranges"])

    @unittest.skipIf(ON_WINDOWS, "Wine can't wait for the system's translators")
    def test_a_per_lane_module_is_the_same_for_every_subgroup_size(self):
        texts = {self.shaderdump(COLLATZ, "--emit", "spirv", "--subgroup-size", size).stdout
                 for size in ("8", "32", "64")}
        self.assertEqual(len(texts), 1)

    def test_text_may_be_one_long_line(self):
        path, words = self.folder / "text", 1 << 19
        path.write_text("0000:" + " bf810000" * words)
        done = self.shaderdump(path, "--json", "--isa", "gfx7", "--stage", "compute")
        self.assertEqual(json.loads(done.stdout)["shaders"][0]["size"], 4 * words)
        path.write_text("=" * (1 << 22))
        self.assertIn("line 1 has '====", self.shaderdump(path, code=1).stderr)

    def test_summary(self):
        self.assertRegex(self.shaderdump(COLLATZ).stdout, r"binding \d+: buffer at 0x200000000")

    def test_summary_of_a_capture_that_was_not_resolved(self):
        capture = json.loads((CASES.parent / "cache" / "kept" / "1.json").read_text())
        del capture["vertex"]["resolve"], capture["pixel"]["resolve"]
        path = self.folder / "capture.json"
        path.write_text(json.dumps(capture))
        self.assertRegex(self.shaderdump(path).stdout, r"binding \d+: storage_buffer, read")

    @unittest.skipIf(ON_WINDOWS, "Wine can't wait for the system's translators")
    def test_forms(self):
        for form, part in (("asm", "s_endpgm"), ("spirv", "OpEntryPoint GLCompute"),
                           ("glsl", "local_size_x = 64")):
            with self.subTest(form):
                self.assertIn(part, self.shaderdump(COLLATZ, "--emit", form).stdout)

    def test_a_missing_translator_is_named(self):
        for form, program in (("glsl", "spirv-cross"), ("spirv", "spirv-dis")):
            done = self.shaderdump(COLLATZ, "--emit", form, code=1, env={"PATH": str(self.folder)})
            self.assertIn(program, done.stderr)

    def test_ir_after_each_pass(self):
        # A lane's flow leaves these nothing to do.
        skips = dict.fromkeys(("ssa", "masks", "simplify"), ["--skip", "lane-flow"])
        texts = {name: self.shaderdump(COLLATZ, "--after", name, "--validate-ir",
                                       *skips.get(name, [])).stdout
                 for name in self.passes()}
        for name, text in texts.items():
            self.assertIn(f"; after {name}\n", text)
        self.assertEqual(self.shaderdump(COLLATZ, "--emit", "ir").stdout, texts["structurize"])

    def test_plans_and_bytecode(self):
        self.assertRegex(self.shaderdump(DRAW, "--emit", "plan").stdout,
                         "(?s); vertex plan.*; pixel plan.*fetch_run")
        self.assertIn("ieq_select", self.shaderdump(COLLATZ, "--emit", "bytecode").stdout)
        self.assertNotIn("ieq_select", self.shaderdump(COLLATZ, "--emit", "bytecode", "--skip",
                                                       "vm-merge").stdout)
        self.assertIn("only compute", self.shaderdump(DRAW, "--emit", "bytecode", code=1).stderr)

    def test_a_draw_has_a_module_for_each_stage(self):
        self.assertRegex(self.shaderdump(DRAW, "--emit", "asm").stdout, "(?s); vertex.*; pixel")
        self.shaderdump(DRAW, "-o", self.folder)
        self.assertEqual(
            sorted(path.name for path in self.folder.iterdir()),
            ["pixel.json", "pixel.spv", "vertex.json", "vertex.spv"],
        )


if __name__ == "__main__":
    unittest.main()
