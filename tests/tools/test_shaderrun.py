"""shaderrun's usage, exit codes and outputs."""

import json
import unittest

from commands import COLLATZ, DRAW, CommandTest

ENGINES = ("vulkan", "reference")
EXPECTED = (COLLATZ.parent / "b0.out").read_bytes()


class Shaderrun(CommandTest):
    def test_bad_usage(self):
        for arguments in ([], [COLLATZ, COLLATZ], [COLLATZ, "--engine", "metal"],
                          [COLLATZ, "--engine"], [COLLATZ, "--out"], [COLLATZ, "--frobnicate"]):
            with self.subTest(arguments):
                self.assertIn("usage: shaderrun", self.shaderrun(*arguments, code=2).stderr)

    def test_a_missing_case_is_named(self):
        self.assertIn("nowhere", self.shaderrun(self.folder / "nowhere", code=1).stderr)

    def test_a_difference_fails_unless_results_are_only_written(self):
        case = self.copy_of(COLLATZ)
        (case.parent / "b0.out").write_bytes(b"\x15\xcd\x5b\x07" + EXPECTED[4:])
        for engine in ENGINES:
            with self.subTest(engine):
                self.shaderrun("--engine", engine, COLLATZ)
                done = self.shaderrun("--engine", engine, case, code=1)
                self.assertRegex(done.stdout + done.stderr, "123456789|75bcd15")
                self.shaderrun("--engine", engine, case, "--out", self.folder / engine)
                self.assertEqual((self.folder / engine / "0.bin").read_bytes(), EXPECTED)

    def test_a_draw_is_refused(self):
        for engine in ENGINES:
            self.assertIn("vertex", self.shaderrun("--engine", engine, DRAW, code=1).stderr)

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
