"""Helpers and discarded pixels cost a lit surface no vote, no stale register and no phi."""

import unittest

from commands import CASES
from shaders import ShaderTest


class LitSurfaces(ShaderTest):
    def listings(self, program, *options):
        cases = sorted((CASES / program).glob("gfx*"))
        self.assertEqual(len(cases), 5)
        for case in cases:
            self.shaderdump(case, "-o", self.folder, "--validate-ir", *options)
            self.check("spirv-val", "--target-env", "vulkan1.3", self.folder / "pixel.spv")
            yield case.name, self.check("spirv-dis", self.folder / "pixel.spv")

    def test_no_other_lane_and_no_stale_barycentric_is_needed(self):
        for program in ("lit_surface", "lit_cutout"):
            for variant, text in self.listings(program):
                with self.subTest(program=program, variant=variant):
                    self.assertNotRegex(text, "GroupNonUniform|OpDPd|BaryCoord|[pP]ackHalf")

    def test_compilers_code_needs_no_proof(self):
        for program in "lit_surface", "derivatives_discard", "pixel_stores":
            for case in sorted((CASES / program).glob("gfx*")):
                with self.subTest(case):
                    passes = self.shaderdump(case, "--after", "lane-flow,ssa").stdout
                    self.assertEqual(passes.count("; after ssa\n"), 1, "only the vertex shader's")

    def test_a_host_that_cannot_demote_only_needs_its_quad(self):
        for variant, text in self.listings("lit_cutout", "--without", "demote,subgroup-quad"):
            with self.subTest(variant=variant):
                self.assertNotRegex(text, "GroupNonUniform|BaryCoord")
                self.assertGreater(text.index("OpKill"), text.rindex("OpImageSampleImplicitLod"))

    def test_a_pixel_is_demoted_at_once_and_leaves_between_the_last_sample_and_the_loop(self):
        for variant, text in self.listings("lit_cutout"):
            with self.subTest(variant=variant):
                places = [text.index("OpDemote"), text.rindex("OpImageSampleImplicitLod"),
                          text.index("OpReturn"), text.index("OpLoopMerge")]
                self.assertEqual(places, sorted(places))


if __name__ == "__main__":
    unittest.main()
