"""shaderrun's usage, exit codes and outputs."""

import json
import struct
import unittest

from commands import CASES, COLLATZ, DRAW, CommandTest
from pictures import read_png

ENGINES = ("vulkan", "reference")
EXPECTED = (COLLATZ.parent / "b0.out").read_bytes()


def last_line(done):
    return done.stderr.splitlines()[-1]


class Shaderrun(CommandTest):
    def test_help(self):
        self.assertIn("usage: shaderrun", self.shaderrun("--help").stdout)

    def test_bad_usage(self):
        for arguments, cause in (([], "exactly one CASE_DIR"),
                                 ([COLLATZ, COLLATZ], "exactly one CASE_DIR"),
                                 ([COLLATZ, "--engine", "metal"], "not 'metal'"),
                                 ([COLLATZ, "--engine"], "--engine needs a value"),
                                 ([COLLATZ, "--out"], "--out needs a value"),
                                 ([COLLATZ, "--fast"], "unknown option '--fast'")):
            with self.subTest(arguments):
                done = self.shaderrun(*arguments, code=2)
                self.assertIn("usage: shaderrun", done.stderr)
                self.assertIn(cause, last_line(done))

    def test_a_missing_case_is_named(self):
        done = self.shaderrun(self.folder / "nowhere", code=1)
        self.assertIn("nowhere/case.json: No such file", last_line(done))

    def test_an_unwritable_folder_is_named(self):
        (self.folder / "taken").touch()
        done = self.shaderrun("--engine", "reference", COLLATZ, "--out",
                              self.folder / "taken" / "a" / "b", code=1)
        self.assertRegex(last_line(done), "can't create .*taken")

    def test_a_case_with_no_result_is_named_as_it_was_given(self):
        capture = CASES.parent / "cache" / "kept" / "1.json"
        self.assertIn(f"{capture}: expect: ", self.shaderrun(capture, code=1).stderr)

    def test_a_difference_fails_unless_results_are_only_written(self):
        case = self.copy_of(COLLATZ)
        (case.parent / "b0.out").write_bytes(b"\x15\xcd\x5b\x07" + EXPECTED[4:])
        for engine in ENGINES:
            with self.subTest(engine):
                self.shaderrun("--engine", engine, COLLATZ)
                done = self.shaderrun("--engine", engine, case, code=1)
                self.assertRegex(last_line(done),
                                 r"expect\[0\]: 1 of \d+ elements differ.*expected 123456789")
                out = self.folder / engine / "new"
                self.shaderrun("--engine", engine, case, "--out", out)
                self.assertEqual((out / "0.bin").read_bytes(), EXPECTED)

    def test_the_reference_engine_refuses_a_draw(self):
        done = self.shaderrun("--engine", "reference", DRAW, code=1)
        self.assertRegex(last_line(done), "vertex.*dispatch")

    def test_a_draw_is_saved_with_its_wrong_pixels(self):
        case = self.copy_of(CASES / "asm_fetch_shader" / "gfx7")
        target = case.parent / "target0.out"
        values = struct.unpack("<4096f", target.read_bytes())
        self.shaderrun(case, "--png", self.folder / "right.png")
        self.assertFalse((self.folder / "right.diff.png").exists())
        for i, pixel in enumerate(read_png(self.folder / "right.png", 32, 32)):
            for shown, value in zip(pixel, values[4 * i:]):
                self.assertAlmostEqual(shown, 255 * min(max(value, 0), 1), delta=1)

        wrong = 32 * 5 + 9
        target.write_bytes(struct.pack("<4096f", *values[:4 * wrong], 77, *values[4 * wrong + 1:]))
        done = self.shaderrun(case, "--png", self.folder / "wrong.PNG", code=1)
        self.assertIn("pixel (9, 5)", done.stderr)
        marked = read_png(self.folder / "wrong.diff.PNG", 32, 32)
        self.assertEqual([i for i, (r, g, _) in enumerate(marked) if r != g], [wrong])

    def test_each_target_has_a_picture_and_a_result(self):
        case = CASES / "gbuffer" / "gfx7-aco"
        self.shaderrun(case, "--png", self.folder / "g.png", "--out", self.folder)
        self.assertEqual(sorted(path.name for path in self.folder.glob("*.png")),
                         ["g.1.png", "g.2.png", "g.3.png", "g.png"])
        self.assertEqual((self.folder / "2.bin").read_bytes(),
                         (case.parent / "target2.out").read_bytes())

    def test_a_picture_that_can_t_be_made_is_an_error(self):
        path = self.folder / "nowhere" / "a.png"
        self.assertIn(str(path), self.shaderrun(DRAW, "--png", path, code=1).stderr)
        self.assertIn("dispatch", self.shaderrun(COLLATZ, "--png", path, code=1).stderr)

    def test_features_are_hidden_by_name(self):
        case = CASES / "pixel_stores" / "gfx7-aco"
        done = self.shaderrun(case, "--hide", "int64, Fragment-Stores", code=1)
        self.assertRegex(done.stderr, "missing.feature")
        self.assertIn("geometry", self.shaderrun(case, "--hide", "geometri", code=2).stderr)

    def test_passes_are_skipped_by_name(self):
        # Without ballots, only the per-lane form can run.
        hidden = "--hide", "subgroup-ballot"
        self.shaderrun(COLLATZ, *hidden, "--skip", "lane-flow,vectors")
        done = self.shaderrun(COLLATZ, *hidden, "--skip", "per-lane", code=1)
        self.assertRegex(done.stderr, "missing.feature")
        self.assertIn("optional passes", self.shaderrun(COLLATZ, "--skip", "lift", code=2).stderr)

    def test_a_faulty_draw_names_the_key(self):
        case = self.copy_of(DRAW)
        valid = json.loads((case / "case.json").read_text())
        for change, message in (
                ({"width": 0}, "draw.width: must be from 1"),
                ({"width": 16}, "expect[0]: it has 8192 bytes, and the target has 4096"),
                ({"targets": [None]}, "expect[0]: the draw has no such target"),
                ({"targets": ["rgba16_srgb"]}, "draw.targets[0]: \"rgba16_srgb\" is not"),
                ({"samples": 3}, "power of two"),
                ({"scale": [2, 0]}, "draw.scale: a factor"),
                ({"depth": 2}, "draw.depth: must be"),
                ({"indices": {"address": 64, "type": "u16"}}, "draw.indices: no segment"),
                ({"indirect": {"address": 64}}, "takes its vertices from memory"),
                ({"registers": {"CB_BLEND8_CONTROL": 0}}, "CB_BLEND8_CONTROL: unknown register")):
            with self.subTest(change):
                faulty = {**valid, "draw": {**valid["draw"], **change}}
                (case / "case.json").write_text(json.dumps(faulty))
                self.assertIn(message, self.shaderrun(case, code=1).stderr)

    def test_vulkan_is_the_default_and_says_when_it_has_no_driver(self):
        manifest = self.folder / "broken.json"
        driver = {"library_path": str(self.folder / "missing.so"), "api_version": "1.3.0"}
        manifest.write_text(json.dumps({"file_format_version": "1.0.0", "ICD": driver}))
        only_broken = {"VK_ICD_FILENAMES": str(manifest), "VK_DRIVER_FILES": str(manifest)}
        self.assertIn("driver", self.shaderrun(COLLATZ, code=1, env=only_broken).stderr)
        self.shaderrun(COLLATZ, env={"VK_ADD_DRIVER_FILES": str(manifest)})

    def test_a_gpu_that_can_only_compile_is_passed_over(self):
        done = self.shaderrun(COLLATZ, env={"RADV_FORCE_FAMILY": "navi21"})
        self.assertRegex(done.stdout, r"device: (?!Null hardware)\w")

    def test_the_validation_layers_are_on_unless_absent_or_declined(self):
        self.assertIn("layers on", self.shaderrun(COLLATZ).stdout)
        self.assertNotIn("layers on", self.shaderrun(COLLATZ, "--no-validate").stdout)
        absent = {"VK_LAYER_PATH": str(self.folder)}
        self.assertNotIn("layers on", self.shaderrun(COLLATZ, env=absent).stdout)


if __name__ == "__main__":
    unittest.main()
