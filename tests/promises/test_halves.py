"""How a module rounds to f16, with and without the host's own modes."""

import itertools
import math
import random
import re
import unittest

from commands import CASES
from recovery import FLOATS, RecoveryTest, bits, rows

TRUNCATE = "v_cvt_pkrtz_f16_f32 v8, v4, v5\nv_cvt_pkrtz_f16_f32 v9, v6, v7\n"
ROUND = "v_cvt_f16_f32 v10, v4\nv_cvt_f16_f32 v11, v5\n"
DOUBLES = "v_add_f64 v[10:11], v[4:5], v[6:7]\n"


def around_halves():
    """Both signs of each binade from below the least half to above the greatest, with ties."""
    fractions = (0, 1, 0xFFF, 0x1000, 0x1001, 0x3000, 0x400000, 0x7FE000, 0x7FEFFF, 0x7FFFFF)
    words = [sign << 31 | exponent << 23 | fraction for sign, exponent, fraction
             in itertools.product((0, 1), (0, *range(100, 146), 254), fractions)]
    words += [bits(math.inf), bits(-math.inf)]
    return words + random.Random(16).choices(words, k=1024 - len(words))


class Modes(RecoveryTest):
    def mode(self, body, *options):
        text = self.listing(self.computing(body, ()), *options)
        found = re.findall(r"RoundingMode(RT.) 16", text)
        self.assertEqual("OpCapability Float16" in text, bool(found))
        self.assertEqual("SignedZeroInfNanPreserve 16" in text, bool(found))
        return "".join(found)

    def test_a_module_has_the_one_mode_that_it_needs_most(self):
        for body, mode in ((TRUNCATE, "RTZ"), (ROUND, "RTE"), (TRUNCATE + ROUND, "RTE"),
                           (TRUNCATE + DOUBLES, ""), ("v_max_f16 v8, v4, v5", "")):
            with self.subTest(body):
                self.assertEqual(self.mode(body), mode)

    def test_a_host_may_lack_it(self):
        for body, lacks in ((TRUNCATE, "round-to-zero-16"), (TRUNCATE, "float16"),
                            (ROUND, "round-nearest-16"), (TRUNCATE + ROUND, "round-nearest-16")):
            with self.subTest(body=body, lacks=lacks):
                self.assertEqual(self.mode(body, "--without", lacks), "")

    def test_an_export_is_two_conversions_unless_relaxed(self):
        case = CASES / "textured_quad" / "gfx7-aco"
        for options, count in (((), 4), (("--relaxed-floats",), 0)):
            self.shaderdump(case, "-o", self.folder, *options)
            text = self.check("spirv-dis", self.folder / "pixel.spv")
            self.assertEqual(len(re.findall(r"OpFConvert %v\d", text)), count)
        self.assertIn("truncated", (self.folder / "pixel.json").read_text())

    def test_only_an_fma_of_halves_is_left_free_to_fuse(self):
        for body, is_free in (("v_fma_f16 v8, v4, v5, v6", True),
                              ("v_mul_f16 v8, v4, v5\nv_add_f16 v8, v8, v6", False)):
            with self.subTest(body):
                self.assertEqual("NoContraction" not in self.listing(self.computing(body, ())),
                                 is_free)


class Results(RecoveryTest):
    def test_halves_truncate_on_each_engine(self):
        numbers = rows([bits(x) for x in FLOATS if not math.isnan(x) and not 0 < x < 1e-4])
        case = self.computing("v_cvt_pkrtz_f16_f32 v8, v4, v5\nv_cvt_pkrtz_f16_f32 v9, v6, 0\n"
                              "v_mov_b32 v12, 0x477ff000\nv_cvt_pkrtz_f16_f32 v10, v12, v12",
                              numbers)
        self.check_run(case)
        self.check_run(case, "--engine", "vm")

    def test_each_binade_truncates_and_rounds(self):
        for body, hidden in itertools.product((TRUNCATE, TRUNCATE + ROUND), ("int64", "float16")):
            with self.subTest(body=body, hidden=hidden):
                self.check_run(self.computing(body, around_halves()), "--hide", hidden)


if __name__ == "__main__":
    unittest.main()
