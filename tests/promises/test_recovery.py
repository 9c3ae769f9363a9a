"""What the guest's compiler expanded comes back as one operation, with the interpreter's results.
Each pattern has near misses, which must stay as they are."""

import json
import math
import struct
import unittest

from commands import CASES
from recovery import FLOATS, REALS, WORDS, RecoveryTest, bits, rows
from shaders import DATA, GFX7, OUT

ACO_CORRECTION = """
    v_add_nc_u32 v13, {added}, v8
    v_subrev_nc_u32 v14, {divisor}, v9
    v_cmp_le_u32 vcc, {compared}, v9
    v_cndmask_b32 v8, v8, v13, vcc
    v_cndmask_b32 v9, v9, v14, vcc"""
LLVM_CORRECTION = """
    v_cmp_ge_u32 vcc, v9, {compared}
    v_cndmask_b32 v13, 0, {added}, vcc
    v_cndmask_b32 v14, 0, {divisor}, vcc
    v_add_nc_u32 v8, v8, v13
    v_sub_nc_u32 v9, v9, v14"""


def division(divisor="v5", scale="0x4f7ffffe", through="v_mov_b32 v12, v12", estimate="v12",
             step="1", limit=None, correction=ACO_CORRECTION):
    """v4 / divisor into v8 and v9."""
    return f"""
        v_cvt_f32_u32 v12, {divisor}
        v_rcp_f32 v12, v12
        v_mul_f32 v12, {scale}, v12
        v_cvt_u32_f32 v12, v12
        {through}
        v_mul_lo_u32 v13, {divisor}, {estimate}
        v_sub_nc_u32 v13, 0, v13
        v_mul_hi_u32 v13, {estimate}, v13
        v_add_nc_u32 v12, {estimate}, v13
        v_mul_hi_u32 v8, v4, v12
        v_mul_lo_u32 v9, v8, {divisor}
        v_sub_nc_u32 v9, v4, v9
    """ + "".join(correction.format(added=added, compared=compared, divisor=divisor)
                  for added, compared in (("1", divisor), (step, limit or divisor)))


def long_division(words, steps=32, odd_step=None, shift=0, room=0, bit=1, subtract="v_sub",
                  compare="ge"):
    """v[4:5] by v[6:7], or v4 by v6: the quotient's low word into v8, and the rest into v[10:11].
    The other arguments spoil one step."""
    rest, divisor = ("v[10:11]", "v[6:7]") if words == 2 else ("v10", "v6")
    taken = "v[14:15]" if words == 2 else "v14"
    text = f"""
        v_mov_b32 v10, v4
        v_mov_b32 v11, v5
        v_ffbh_u32 v12, v{5 + words}
        v_sub_co_u32 v13, vcc, 31, v12
        v_cndmask_b32 v12, v13, v12, vcc"""
    for k in reversed(range(steps)):
        odd = k == odd_step
        guard = f"v_cmp_ge_i32 s[22:23], {31 - k + odd * room}, v12"
        text += f"""
            v_lshlrev_b{32 * words} {taken}, {k + odd * shift}, {divisor}
            {subtract if odd else "v_sub"}_co_u32 v16, vcc, v10, v14
            v_sub_co_ci_u32 v17, vcc, v11, v15, vcc
            v_or_b32 v13, {(bit if odd else 1) << k}, v8
            v_cmp_{compare if odd else "ge"}_u{32 * words} vcc, {rest}, {taken}
            {guard if k else "s_mov_b64 s[22:23], -1"}
            s_and_b64 vcc, vcc, s[22:23]
            v_cndmask_b32 v8, v8, v13, vcc
            v_cndmask_b32 v10, v10, v16, vcc
            {"v_cndmask_b32 v11, v11, v17, vcc" if words == 2 else ""}"""
    return text


class LongDivision(RecoveryTest):
    # Half of the divisors fit a word, so that a quotient may not.
    DATA = [word * (i % 8 != 3) for i, word in enumerate(WORDS)]

    def test_any_rest_and_divisor(self):
        for words, steps in ((1, 32), (1, 12), (2, 32), (2, 12)):
            with self.subTest(words=words, steps=steps):
                case = self.computing(long_division(words, steps), self.DATA)
                text = self.listing(case)
                self.assertIn("OpUDiv %" + ("ulong" if words == 2 else "uint"), text)
                self.assertNotIn("FindUMsb", text)
                self.check_run(case)

    def test_a_host_without_int64_keeps_the_wide_steps(self):
        case = self.computing(long_division(2), self.DATA)
        self.assertNotIn("OpUDiv", self.listing(case, "--without", "int64"))
        self.check_run(case, "--hide", "int64")

    def test_one_wrong_step_ends_the_chain(self):
        for words in (1, 2):
            for changed in ({"shift": 1}, {"room": 1}, {"bit": 2}, {"subtract": "v_subrev"},
                            {"compare": "gt"}):
                for odd_step, is_recovered in ((3, "bit" in changed), (20, True)):
                    with self.subTest(changed, words=words, odd_step=odd_step):
                        body = long_division(words, odd_step=odd_step, **changed)
                        case = self.computing(body, self.DATA)
                        text = self.listing(case)
                        self.assertEqual("OpUDiv" in text, is_recovered)
                        self.assertIn("FindUMsb", text)
                        self.check_run(case)

    def test_both_compilers_divisions(self):
        for variant in ("gfx7-aco", "gfx10.3-llvm"):
            text = self.listing(CASES / "int64" / variant)
            self.assertEqual(text.count("OpUDiv"), 2)
            self.assertLess(text.count("OpSelect"), 32)


class Integers(RecoveryTest):
    def test_a_division_by_any_word(self):
        for correction in (ACO_CORRECTION, LLVM_CORRECTION):
            case = self.computing(division(correction=correction), WORDS)
            text = self.listing(case)
            self.assertIn("OpUDiv", text)
            self.assertIn("OpUMod", text)
            self.assertNotIn("OpFDiv", text)
            self.check_run(case)

    def test_no_case_keeps_the_reciprocal_of_a_division(self):
        for program in ("int_alu", "texture_ops", "cube_and_array", "switch_interpreter"):
            for variant in ("gfx7-aco", "gfx7-llvm", "gfx10.3-llvm"):
                with self.subTest(program=program, variant=variant):
                    self.assertNotIn("4_29496678e_09", self.listing(CASES / program / variant))

    def test_a_division_by_a_scalar(self):
        body = "s_buffer_load_dword s20, s[0:3], 68\n" + division(
            "s20", through="v_readfirstlane_b32 s21, v12", estimate="s21")
        case = self.computing(body, WORDS)
        self.assertNotIn("OpFDiv", self.listing(case))
        self.check_run(case)

    def test_sequences_that_are_no_division(self):
        for changed in ({"scale": "0x4f700000"}, {"step": "2"}, {"limit": "v6"},
                        {"through": "v_readfirstlane_b32 s21, v12", "estimate": "s21"}):
            for correction in (ACO_CORRECTION, LLVM_CORRECTION):
                with self.subTest(changed):
                    case = self.computing(division(correction=correction, **changed), WORDS)
                    self.assertNotIn("OpUDiv", self.listing(case))

    def test_the_order_of_64_bits(self):
        body = "\n".join(f"v_cmp_{name} vcc, v[4:5], v[6:7]\nv_cndmask_b32 v{8 + i}, 0, 1, vcc"
                         for i, name in enumerate(("lt_u64", "ge_u64", "gt_i64", "le_i64")))
        halves_tie = [WORDS[i - 2] if i % 8 == 3 else word for i, word in enumerate(WORDS)]
        case = self.computing(body, halves_tie)
        self.assertIn("Int64", self.listing(case))
        self.assertNotIn("Int64", self.listing(case, "--without", "int64"))
        self.check_run(case)
        self.check_run(case, "--hide", "int64")

    def test_an_offset_from_few_groups_is_known_to_be_positive(self):
        source = """
            v_lshl_add_u32 v1, s10, 8, v1
            buffer_store_dword v1, v1, s[4:7], 0 offen offset:4"""
        self.assertNotIn("Arithmetic", self.listing(self.case(source, groups=65536)))
        self.assertIn("Arithmetic", self.listing(self.case(source, groups=65537)))

    def test_an_atomic_is_checked_only_for_its_result(self):
        def case(glc):
            return self.computing(f"""
                v_and_b32 v4, 0x80000000, v4
                v_or_b32 v4, v4, v1
                v_mov_b32 v8, 5
                buffer_atomic_add v8, v4, s[0:3], 0 offen {glc}""", WORDS)
        self.assertNotIn("OpULessThan", self.listing(case("")))
        self.assertIn("OpULessThan", self.listing(case("glc")))
        self.check_run(case("glc"))


class Floats(RecoveryTest):
    def check_conversions(self, sources, checks):
        body = "\n".join(f"{source}\nv_cvt_{kind}32_f32 v{8 + 2 * i + (kind == 'i')}, v12"
                         for i, source in enumerate(sources) for kind in "ui")
        case = self.computing(body, REALS)
        text = self.listing(case)
        self.assertEqual([name for name in ("OpIsNan", "OpFOrdLessThanEqual") if name in text],
                         checks)
        self.check_run(case)

    def test_a_bounded_value_converts_without_checks(self):
        self.check_conversions((
            "v_med3_f32 v12, v4, -1.0, 1.0\nv_mul_f32 v12, 0x46fffe00, v12\nv_rndne_f32 v12, v12",
            "v_cvt_f32_ubyte1 v12, v5\nv_sub_f32 v12, 4.0, v12\nv_floor_f32 v12, v12"), [])

    def test_each_limit_that_a_value_can_reach_is_checked(self):
        self.check_conversions(("v_max_f32 v12, -4.0, v4", "v_cvt_f32_u32 v12, v5"),
                               ["OpFOrdLessThanEqual"])
        self.check_conversions(("v_fract_f32 v12, v4", "v_cvt_f32_ubyte0 v12, v5"), ["OpIsNan"])
        self.check_conversions(("v_med3_f32 v12, v4, 0, 1.0\nv_mul_f32 v12, 0x4f800000, v12",),
                               ["OpFOrdLessThanEqual"])

    def test_a_conversion_and_its_inverse_both_stay(self):
        """Mesa 26.2 drops such a pair, unless one has NoContraction."""
        for source, kept, data in (
            ("v_cvt_f32_u32 v12, v4\nv_cvt_u32_f32 v8, v12", "OpConvertFToU", WORDS),
            ("v_lshrrev_b32 v4, 2, v4\nv_cvt_f32_u32 v12, v4\nv_mul_f32 v12, 1.0, v12\n"
             "v_cvt_u32_f32 v8, v12", "OpConvertFToU", WORDS),
            ("v_med3_f32 v4, v4, -4.0, 4.0\nv_cvt_i32_f32 v4, v4\nv_cvt_f32_i32 v8, v4",
             "OpConvertFToS", REALS),
            ("v_cvt_f64_u32 v[12:13], v4\nv_cvt_f32_f64 v8, v[12:13]\nv_cvt_f64_f32 v[8:9], v8",
             "OpFConvert %float", WORDS),
            ("v_cvt_f32_u32 v4, v4\nv_cvt_f16_f32 v8, v4\nv_cvt_f32_f16 v8, v8",
             "OpFConvert %v2half", WORDS),
        ):
            with self.subTest(source):
                case = self.computing(source, data)
                self.assertRegex(self.listing(case),
                                 rf"(?s)OpDecorate (%\w+) NoContraction.*\1 = {kept}")
                self.check_run(case)

    def test_a_conversion_that_is_clamped_needs_no_other_check(self):
        for low, high, is_recovered in ((0, 31, True), (0, 2 ** 24, True), (1, 31, False),
                                        (-1, 31, False), (0, 2 ** 24 + 1, False)):
            with self.subTest(low=low, high=high):
                case = self.computing(f"""
                    v_cvt_i32_f32 v8, v4
                    v_max_i32 v8, {low}, v8
                    v_min_i32 v8, {high}, v8""", REALS)
                self.assertEqual("OpIsNan" not in self.listing(case), is_recovered)
                self.check_run(case)
                self.check_run(case, "--engine", "vm")

    def test_a_select_negates_a_sum_as_a_float_and_other_bits_as_bits(self):
        numbers = rows([bits(x) for x in FLOATS if math.isfinite(x)])
        for source, data, kept in (("v_add_f32 v12, v4, v5", numbers, "OpFNegate"),
                                   ("v_mov_b32 v12, v4", WORDS, "OpBitwiseXor")):
            case = self.computing(source + """
                v_cmp_lt_u32 vcc, v6, v7
                v_cndmask_b32 v8, v12, -v12, vcc""", data)
            self.assertIn(kept, self.listing(case))
            self.check_run(case)


class SharedPairs(RecoveryTest):
    def exchange(self, more=""):
        """Three quarters of the threads are past the 1 KiB of LDS."""
        return self.computing(f"""
            ds_write_b128 v1, v[4:7]
            s_barrier
            v_xor_b32 v2, 0x3f0, v1
            ds_read_b128 v[8:11], v2
            v_and_b32 v3, 0x800007f8, v4
            ds_read_b64 v[12:13], v3
            {more}
            v_xor_b32 v8, v8, v12
            v_xor_b32 v9, v9, v13""", WORDS)

    def test_lds_that_is_used_in_pairs_is_declared_so(self):
        case = self.exchange()
        self.assertIn("_ptr_Workgroup_v2uint", self.listing(case))
        self.check_run(case)

    def test_a_read_outside_gives_zero_with_nothing_before_the_loop(self):
        """No lane's id is read, so the entry block is empty. Half of the rounds are past LDS."""
        self.check_run(self.case("""
            s_mov_b32 s20, 0
        again:
            s_lshl_b32 s21, s20, 3
            v_mov_b32 v2, s21
            v_mov_b32 v3, s20
            ds_write_b64 v2, v[2:3]
            ds_read_b64 v[4:5], v2
            buffer_store_dwordx2 v[4:5], off, s[4:7], s21
            s_add_u32 s20, s20, 1
            s_cmp_lg_u32 s20, 256
            s_cbranch_scc1 again""", threads=(1, 1, 1)))

    def test_one_other_access_leaves_it_in_words(self):
        for more in ("ds_read_b32 v12, v3", "ds_read_b64 v[12:13], v3 offset:4",
                     "ds_read_b96 v[12:14], v2", "ds_read_b128 v[12:15], v3"):
            with self.subTest(more):
                self.assertIn("_ptr_Workgroup_uint", self.listing(self.exchange(more)))


class Cubes(RecoveryTest):
    def works_out_faces(self, case):
        return "FAbs" in self.listing(case)

    def test_a_direction_goes_to_the_host_as_it_is(self):
        for variant in ("gfx7-aco", "gfx10.1-aco"):
            self.assertFalse(self.works_out_faces(CASES / "cube_and_array" / variant))

    def test_near_misses_keep_the_guests_arithmetic(self):
        """Each changes one word of the code: a literal, or a source or an opcode of a cube step."""
        case = self.copy_of(CASES / "cube_and_array" / "gfx7-aco")
        code = (case / "cs.bin").read_bytes()
        words = struct.unpack(f"<{len(code) // 4}I", code)
        cubes = [i for i, word in enumerate(words) if word >> 19 == 0x1A51]
        self.assertEqual(len(cubes), 8)
        changes = [(words.index(bits(1.5)), bits(1.25)), (words.index(bits(8)), bits(6))]
        changes += [(i + 1, words[i + 1] ^ 1 << 29 + axis) for i, axis in zip(cubes[1:], (0, 2, 1))]
        changes += [(i, words[i] ^ 1 << 17) for i in cubes[4:]]
        for index, word in changes:
            with self.subTest(index):
                (case / "cs.bin").write_bytes(
                    code[:4 * index] + struct.pack("<I", word) + code[4 * index + 4:])
                self.assertTrue(self.works_out_faces(case))


class TexelBuffers(RecoveryTest):
    COPY = """
        v_mul_u32_u24 v2, 3, v0
        buffer_load_format_xyzw v[4:7], v2, s[0:3], 0 idxen {}
        buffer_store_format_xyzw v[4:7], v0, s[4:7], 0 idxen"""

    def formatted(self, source, target, stride=None, more="", out=OUT, selects=0xFAC):
        """A copy between two gfx7 formats, each a layout, a number format and a size."""
        case = self.case(self.COPY.format(more), GFX7, data=WORDS, out=out)
        root = json.loads((case / "case.json").read_text())
        for first, (layout, number, size), order in ((0, source, selects), (4, target, 0xFAC)):
            words = root["compute"]["user_data"]
            words[first + 1] |= (stride or size) << 16
            words[first + 2:first + 4] = 48, order | number << 12 | layout << 15
        (case / "case.json").write_text(json.dumps(root))
        return case

    def kinds(self, case, *options):
        self.listing(case, *options)
        return [binding["kind"] for binding in self.reflection()["bindings"]]

    def test_integers_convert_as_in_the_module_in_range_and_out(self):
        for source, target, selects in (
                ((12, 4, 8), (10, 4, 4), 0xFAC), ((5, 5, 4), (3, 5, 2), 0xFAC),
                ((9, 4, 4), (12, 4, 8), 0x32E), ((1, 4, 1), (9, 4, 4), 0xE24)):
            with self.subTest(source):
                case = self.formatted(source, target, selects=selects)
                self.assertEqual(self.kinds(case), ["uniform_texel_buffer", "storage_texel_buffer"])
                self.assertEqual(self.reflection()["caveats"], [])
                self.check_run(case, "--texel-buffers")

    def test_the_cases_pass_through_them(self):
        for variant in ("gfx7-aco", "gfx10.1-aco"):
            case = CASES / "texel_buffers" / variant
            self.assertEqual(sum("texel" in kind for kind in self.kinds(case)), 9)
            self.assertIn("rounded by the host", str(self.reflection()["caveats"]))
            self.shaderrun(case, "--texel-buffers")

    def test_what_is_no_row_of_texels_stays_a_storage_buffer(self):
        rgba8, scaled, words = (10, 0, 4), (10, 2, 4), (4, 7, 4)
        plain = ["storage_buffer"] * 2
        self.assertEqual(self.kinds(self.formatted(rgba8, rgba8, stride=8)), plain)
        self.assertEqual(self.kinds(self.formatted(scaled, words)), plain)
        self.assertEqual(self.kinds(self.formatted((12, 0, 8), words, more="offset:4")), plain)
        self.assertEqual(self.kinds(self.formatted(rgba8, rgba8, out=DATA + 16)), plain)
        self.assertEqual(self.kinds(self.formatted(words, rgba8, out=OUT + 4)), plain)
        self.assertEqual(self.kinds(self.formatted(rgba8, rgba8), "--without", "texel-buffers"),
                         plain)


if __name__ == "__main__":
    unittest.main()
