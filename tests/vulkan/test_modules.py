"""shaderdump's module for each compute case, on desktop GPUs."""

import json
import re
import unittest

from commands import CASES, CommandTest, run

PER_LANE = ("collatz", "nested_loops", "game_bvh_rays")


def compute_cases(program="*"):
    return [path.parent for path in sorted(CASES.glob(f"{program}/*/case.json"))
            if "compute" in json.loads(path.read_text())]


class Modules(CommandTest):
    def assert_valid_for_each_subgroup_size(self, case, options):
        path = self.folder / "compute.spv"
        validated = None
        for size in ("32", "64", "128"):
            self.shaderdump(case, "-o", self.folder, "--subgroup-size", size, *options)
            if path.read_bytes() != validated:
                done = run("spirv-val", "--target-env", "vulkan1.3", path)
                self.assertEqual(done.returncode, 0, f"{size} {options}: {done.stderr}")
                validated = path.read_bytes()

    def test_each_is_valid(self):
        cases = compute_cases()
        self.assertTrue(cases)
        for case in cases:
            name = case.relative_to(CASES).as_posix()
            with self.subTest(name):
                for options in ((), ("--without", "robust-buffers")):
                    self.assert_valid_for_each_subgroup_size(case, options)

    def test_divergent_loops_need_no_subgroup_operation(self):
        for program in PER_LANE:
            cases = compute_cases(program)
            self.assertTrue(cases)
            for case in cases:
                with self.subTest(case):
                    text = self.shaderdump(case, "-o", self.folder, "--emit", "spirv").stdout
                    self.assertIn("OpLoopMerge", text)
                    self.assertIsNone(re.search("OpGroup|GroupNonUniform|Subgroup", text))
                    self.assertEqual(self.reflection()["form"], "per_lane")
                    self.assertEqual(self.reflection()["required_subgroup_size"], 0)


if __name__ == "__main__":
    unittest.main()
