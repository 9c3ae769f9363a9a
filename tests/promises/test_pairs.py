"""64-bit values that the guest computes word by word come back whole, with the interpreter's
results. Each pattern has near misses."""

import random
import struct
import unittest

from recovery import WORDS, RecoveryTest

# From the pairs x and y to the pair d.
SUM = """
    v_add_co_u32 v12, vcc, {x0}, {y0}
    v_add_co_ci_u32 {d1}, vcc, {x1}, {y1}, vcc
    v_mov_b32 {d0}, v12"""
DIFFERENCE = SUM.replace("v_add", "v_sub")
PRODUCT = """
    v_mul_hi_u32 v12, {x0}, {y0}
    v_mul_lo_u32 v13, {x1}, {y0}
    v_mul_lo_u32 v14, {x0}, {y1}
    v_mul_lo_u32 {d0}, {x0}, {y0}
    v_add3_u32 {d1}, v12, v13, v14"""
SHIFT_DOWN = """
    v_alignbit_b32 v12, {x1}, {x0}, 7
    v_lshrrev_b32 {d1}, 7, {x1}
    v_mov_b32 {d0}, v12"""
SHIFT_UP = """
    v_lshrrev_b32 v12, 25, {x0}
    v_lshlrev_b32 {d0}, 7, {x0}
    v_lshl_or_b32 {d1}, {x1}, 7, v12"""
BITWISE = """
    v_xor_b32 {d0}, {x0}, {y0}
    v_xor_b32 {d1}, {x1}, {y1}"""
CHOICE = """
    v_cmp_lt_u32 mask20, {x1}, {y1}
    v_cmp_eq_u32 mask22, {x1}, {y1}
    v_cmp_lt_u32 vcc, {x0}, {y0}
    s_and_bW VCC, VCC, mask22
    s_or_bW VCC, VCC, mask20
    v_cndmask_b32 {d0}, {x0}, {y0}, vcc
    v_cndmask_b32 {d1}, {x1}, {y1}, vcc"""
SCALAR_SHIFT = """
    s_buffer_load_dwordx4 s[24:27], s[0:3], {offset}
    s_{shift}64 s[24:25], s[24:25], s26
    v_xor_b32 {{d0}}, s24, {{x0}}
    v_xor_b32 {{d1}}, s25, {{x1}}"""
BEGINNING = "v_lshlrev_b64 v[10:11], v0, v[4:5]"  # brings Int64

# Half of the pairs tie in their high words.
DATA = [WORDS[i - 2] if i % 8 == 3 else word for i, word in enumerate(WORDS)]


def step(pattern, x=4, y=6, d=8):
    return pattern.format(**{f"{name}{i}": f"v{first + i}" for i in (0, 1)
                             for name, first in (("x", x), ("y", y), ("d", d))})


class Integers(RecoveryTest):
    def has_whole(self, pattern, opcode):
        case = self.computing(BEGINNING + step(pattern), DATA)
        self.check_run(case)
        text = self.listing(case)
        return text.count(opcode + " %ulong") > (opcode == "OpShiftLeftLogical")

    def test_each_pattern_and_its_near_misses(self):
        for pattern, opcode, changes in (
                (SUM, "OpIAdd",
                 [("v12, vcc, {x0}", "v12, mask20, {x0}"), ("add_co_ci", "sub_co_ci")]),
                (DIFFERENCE, "OpISub", [("sub_co_u32", "add_co_u32"), ("sub_co_ci", "add_co_ci")]),
                (PRODUCT, "OpIMul", [("hi_u32", "hi_i32"), ("v14, {x0}", "v14, {x1}")]),
                (SHIFT_DOWN, "OpShiftRightLogical",
                 [("{x0}, 7", "{x0}, 8"), ("7, {x1}", "7, {y1}")]),
                (SHIFT_DOWN.replace("v_lshr", "v_ashr").replace("rev_b32", "rev_i32"),
                 "OpShiftRightArithmetic", [("{x0}, 7", "{x0}, 6")]),
                (SHIFT_UP, "OpShiftLeftLogical", [("25", "24"), ("25, {x0}", "25, {y0}")]),
                (BITWISE, "OpBitwiseXor", [("v_xor_b32 {d1}", "v_or_b32 {d1}")]),
                (CHOICE, "OpSelect", [("{y1}, vcc", "{y1}, mask20")])):
            with self.subTest(opcode):
                self.assertTrue(self.has_whole(pattern, opcode))
            for old, new in changes:
                with self.subTest(opcode, change=new):
                    self.assertIn(old, pattern)
                    changed = "\nv_cmp_lt_u32 vcc, v7, v4" + pattern.replace(old, new)
                    self.assertEqual(self.has_whole(changed, opcode), False)

    def test_an_order_from_three_compares(self):
        for old, new, count in (("", "", 1), ("lt_u32 mask20", "lt_i32 mask20", 1),
                                ("lt_u32 vcc", "lt_i32 vcc", 3),
                                ("mask22, {x1}", "mask22, {x0}", 3)):
            with self.subTest(new):
                case = self.computing(BEGINNING + step(CHOICE.replace(old, new)), DATA)
                text = self.listing(case)
                self.assertEqual(text.count("LessThan") + text.count("OpIEqual"), count)
                self.check_run(case)

    def test_a_scalar_shift_by_any_count(self):
        for shift, opcode in (("lshl_b", "OpShiftLeftLogical"), ("lshr_b", "OpShiftRightLogical"),
                              ("ashr_i", "OpShiftRightArithmetic")):
            for offset in (1600, 1616, 1760, 3200):
                with self.subTest(shift, offset=offset):
                    self.assertTrue(self.has_whole(SCALAR_SHIFT.format(shift=shift, offset=offset),
                                                   opcode))

    def test_a_shader_without_64_bit_integers_gets_none(self):
        case = self.computing(step(PRODUCT) + step(SUM, 8, 4, 10), DATA)
        self.assertNotIn("Int64", self.listing(case))
        self.check_run(case)

    def test_each_slot_of_a_packed_wave(self):
        case = self.computing(BEGINNING + step(PRODUCT) + step(SUM, 8, 10, 8) + """
            v_readlane_b32 s20, v9, 37
            v_xor_b32 v10, s20, v10""", DATA)
        self.assertEqual(self.listing(case).count("OpIMul %ulong"), 2)
        self.check_run(case)

    def test_random_chains_with_stray_words(self):
        """An odd register makes a pair of two values' words."""
        chance = random.Random(64)
        patterns = (SUM, DIFFERENCE, PRODUCT, SHIFT_DOWN, SHIFT_UP, BITWISE, CHOICE)
        firsts = (4, 6, 8, 10) * 3 + (5, 7, 9)
        for number in range(24):
            body = BEGINNING + step(SUM) + "".join(
                step(chance.choice(patterns), *chance.choices(firsts, k=3)) for _ in range(8))
            with self.subTest(number):
                case = self.computing(body + step(SUM, 8, 4, 8) + step(BITWISE, 10, 6, 10), DATA)
                self.check_run(case)
                if number < 4:
                    self.check_run(case, "--hide", "int64")


class Doubles(RecoveryTest):
    VALUES = (0.0, -0.0, 1.5, -2.25, 1e300, -1e-300, 3.0, 1 / 3)
    DATA = struct.unpack("<1024I", struct.pack("<512d", *random.Random(2).choices(VALUES, k=512)))

    def test_a_sign_that_is_changed_in_the_high_word(self):
        for change, is_whole in (("v_xor_b32 v5, 0x80000000, v5", True),
                                 ("v_and_b32 v5, 0x7fffffff, v5", True),
                                 ("v_xor_b32 v5, 0x80000001, v5", False),
                                 ("v_and_b32 v5, 0x7ffffffe, v5", False)):
            with self.subTest(change):
                case = self.computing(change + "\nv_add_f64 v[8:9], v[4:5], v[6:7]", self.DATA)
                self.assertEqual("OpBitwise" not in self.listing(case), is_whole)
                self.check_run(case)
                self.check_run(case, "--hide", "float64")

    def test_two_selects_are_one_and_need_no_int64(self):
        case = self.computing("""
            v_add_f64 v[12:13], v[4:5], v[6:7]
            v_cmp_lt_f64 vcc, v[4:5], v[6:7]
            v_cndmask_b32 v8, v12, v5, vcc
            v_cndmask_b32 v9, v13, v4, vcc""", self.DATA)
        text = self.listing(case)
        self.assertEqual((text.count("OpSelect"), text.count("OpSelect %double")), (1, 1))
        self.assertNotIn("Int64", text)
        self.check_run(case)


if __name__ == "__main__":
    unittest.main()
