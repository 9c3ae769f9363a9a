"""How a module rounds and computes f16, with and without the host's own modes."""

import itertools
import math
import random
import re
import struct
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
                           (TRUNCATE + DOUBLES, ""), ("v_cvt_f32_f16 v8, v4", ""),
                           (TRUNCATE + "v_add_f16 v10, v4, v5", "RTE")):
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
                text = self.listing(self.computing(body, ()))
                kept = re.search(r"(?s)OpDecorate (%\w+) NoContraction.*\1 = OpFMul", text)
                self.assertEqual(not kept, is_free)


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


def random_step(chance):
    """Into v[8:11], from those and v[4:7]."""
    name = chance.choice(("add", "mul", "min", "max"))
    target, x, y = chance.randrange(8, 12), chance.randrange(4, 12), chance.randrange(4, 12)
    clamp = "clamp" if chance.random() < 0.1 else ""
    if chance.random() < 0.6:
        masks = (f"{field}:[{chance.getrandbits(1)},{chance.getrandbits(1)}]"
                 for field in ("op_sel", "op_sel_hi", "neg_lo", "neg_hi") if chance.random() < 0.4)
        return f"v_pk_{name}_f16 v{target}, v{x}, v{y} {' '.join(masks)} {clamp}"
    first = chance.choice((f"v{x}", f"-v{x}", f"|v{x}|", "0.5"))
    if name in ("min", "max"):
        return f"v_{name}3_f16 v{target}, {first}, v{y}, v4 op_sel:[0,1,0,{chance.getrandbits(1)}]"
    return f"v_{chance.choice((name, 'sub'))}_f16_e64 v{target}, {first}, v{y} {clamp}"


class Arithmetic(RecoveryTest):
    def results(self, case, *options):
        """SPIR-V doesn't order the zeros of a minimum."""
        return [[0 if half == 0x8000 else half for (half,) in struct.iter_unpack("<H", data)]
                for data in super().results(case, *options)]

    def test_chains_stay_in_halves(self):
        chance = random.Random(5)
        data = struct.unpack("<1024I", struct.pack(
            "<2048e", *(chance.uniform(-1.2, 1.2) for _ in range(2048))))
        start = "".join(f"v_mov_b32 v{8 + i}, v{4 + i}\n" for i in range(4))
        for _ in range(12):
            body = start + "\n".join(random_step(chance) for _ in range(14))
            with self.subTest(body):
                case = self.computing(body, data)
                self.assertNotRegex(self.listing(case), "%v?2?float")
                self.check_run(case)

    def test_a_product_that_is_not_rounded_stays_an_f32(self):
        for body in ("v_fma_f16 v8, v4, v5, v6", "v_mul_f32 v4, v4, v5\nv_cvt_f16_f32 v8, v4",
                     "v_cvt_f32_f16 v4, v4\nv_mul_f32 v4, v4, v4\nv_add_f32 v4, 1.0, v4\n"
                     "v_cvt_f16_f32 v8, v4"):
            with self.subTest(body):
                self.assertIn("OpFMul %float", self.listing(self.computing(body, ())))


if __name__ == "__main__":
    unittest.main()
