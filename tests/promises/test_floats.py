"""Float modes, contraction, and which caveats an instruction has on which host."""

import re
import struct
import unittest

from commands import CASES
from shaders import GFX7, GFX10, NEWER, USUAL_MODE, ShaderTest

KEEP_ALL = 0xF0
UP, DOWN, TO_ZERO = 1, 2, 3
OP_CONSTANT, OP_CAPABILITY, OP_DECORATE, OP_EXT_INST = 43, 17, 71, 12
OP_EXECUTION_MODE, OP_EXECUTION_MODE_ID, OP_FMA_KHR = 16, 331, 4427
NO_CONTRACTION, PRESERVE_SPECIALS, FAST_MATH_DEFAULT, ALLOW_CONTRACT = 42, 4461, 6028, 0x10000

WORDS = {
    "nan": "payload", "denormals": "flush denormals", "specials": "signed zeros",
    "unfused": "product of a fused", "approximate": "precision", "nearest": "nearest even",
    "half": "16-bit results", "half_denormals": "denormal 16-bit", "manuals": "manuals",
}

# An instruction, the guest's mode, what a host with everything else lacks, and its caveats.
CAVEATS = [
    ("v_mul_lo_u32 v2, v4, v5", USUAL_MODE, "all", ""),
    ("v_cndmask_b32 v2, -v4, |v5|, s[0:1]", USUAL_MODE, "all", ""),
    ("v_cvt_f32_u32 v2, v4", USUAL_MODE, "", ""),
    ("v_cvt_f32_u32 v2, v4", USUAL_MODE, "round-nearest-32", "nearest"),
    ("v_cvt_f32_ubyte1 v2, v4", USUAL_MODE, "round-nearest-32,flush-denormals-32", ""),
    ("v_cvt_f64_i32 v[2:3], v4", USUAL_MODE, "round-nearest-64", ""),
    ("v_add_f32 v2, v4, v5", KEEP_ALL, "", "nan"),
    ("v_add_f32 v2, v4, v5", KEEP_ALL, "float-controls-2", "nan"),
    ("v_add_f32 v2, v4, v5", KEEP_ALL, "preserve-specials-32", "nan specials"),
    ("v_add_f32 v2, v4, v5", KEEP_ALL, "preserve-denormals-32", "nan denormals"),
    ("v_add_f32 v2, v4, v5", USUAL_MODE, "", "nan denormals"),
    ("v_add_f32 v2, v4, v5", 0xD0, "", "nan denormals"),
    ("v_add_f32 v2, v4, v5", 0xE0, "", "nan denormals"),
    ("v_add_f64 v[2:3], v[4:5], v[6:7]", USUAL_MODE, "round-nearest-32", "nan"),
    ("v_add_f64 v[2:3], v[4:5], v[6:7]", USUAL_MODE, "round-nearest-64", "nan nearest"),
    ("v_cvt_f64_f32 v[2:3], v4", KEEP_ALL, "round-nearest-32,round-nearest-64", "nan"),
    ("v_cvt_f64_f32 v[2:3], v4", KEEP_ALL, "preserve-denormals-32", "nan denormals"),
    ("v_cvt_f32_f64 v2, v[4:5]", KEEP_ALL, "round-nearest-32", "nan nearest"),
    ("v_fma_f32 v2, v4, v5, v6", KEEP_ALL, "", "nan"),
    ("v_fma_f32 v2, v4, v5, v6", KEEP_ALL, "fused-fma-32", "nan unfused"),
    ("v_min_f32 v2, v4, v5", KEEP_ALL, "round-nearest-32", "nan"),
    ("v_min_f32 v2, v4, v5", KEEP_ALL, "float-controls-2", "nan specials"),
    ("v_floor_f32 v2, v4", KEEP_ALL, "", "nan denormals"),
    ("v_trunc_f32 v2, v4", USUAL_MODE, "flush-denormals-32", "nan"),
    ("v_cvt_i32_f32 v2, v4", KEEP_ALL, "round-nearest-32", ""),
    ("v_max_f32 v2, 1.0, v4", KEEP_ALL, "", ""),
    ("v_rsq_f32 v2, v4", KEEP_ALL, "", "nan approximate"),
    ("v_cvt_f32_f16 v2, v4", USUAL_MODE, "", "nan"),
    ("v_cvt_f32_f16 v2, v4", USUAL_MODE, "preserve-denormals-16", "nan half_denormals"),
    ("v_cvt_f16_f32 v2, v4", USUAL_MODE, "", "nan"),
    ("v_cvt_f16_f32 v2, v4", USUAL_MODE, "round-nearest-16", "nan half"),
    ("v_add_f16 v2, v4, v5", USUAL_MODE, "float16", "nan half"),
    ("v_cvt_pkrtz_f16_f32 v2, v4, v5", KEEP_ALL, "", "nan"),
    ("v_fma_f16 v2, v4, v5, v6", USUAL_MODE, "", "nan half"),
    ("v_fma_f16 v2, 0.5, 4.0, -v6", USUAL_MODE, "fused-fma-32", "nan half"),
    ("v_max_f16 v2, v4, v5", USUAL_MODE, "", "nan"),
    ("v_div_fixup_f32 v2, v4, v5, v6", KEEP_ALL, "", "nan manuals"),
    ("v_dot2_f32_f16 v2, v4, v5, v6", KEEP_ALL, "", "nan manuals"),
    ("ds_add_rtn_f32 v2, v1, v4", KEEP_ALL, "round-nearest-32", "nan nearest"),
]


def computing(body):
    return f"""
        buffer_load_dwordx4 v[4:7], v1, s[0:3], 0 offen
        v_mov_b32 v2, 0
        v_mov_b32 v3, 0
        {body}
        buffer_store_dwordx2 v[2:3], v1, s[4:7], 0 offen"""


ADD = computing("v_add_f32 v2, v4, v5")
ADD_DOUBLES = computing("v_add_f64 v[2:3], v[4:5], v[6:7]")
MULTIPLY_THEN_ADD = computing("v_mad_f32 v2, v4, v5, v6")


class Modes(ShaderTest):
    def test_each_width_gets_its_own_modes(self):
        case = self.case(computing("v_add_f64 v[2:3], v[4:5], v[6:7]\nv_add_f32 v2, v2, v4"),
                         mode=USUAL_MODE)
        text = self.listing(case, "--with", "all", "--without", NEWER)
        for mode in ("RoundingModeRTE 32", "RoundingModeRTE 64", "DenormFlushToZero 32",
                     "DenormPreserve 64", "SignedZeroInfNanPreserve 32"):
            self.assertIn(mode, text)
        for mode in ("DenormFlushToZero 64", "DenormPreserve 32"):
            self.assertNotIn(mode, text)
        self.assertIn("round-nearest-64", self.reflection()["required_features"])

    def test_other_roundings_need_nothing_of_the_host(self):
        for source, mode in ((ADD, UP), (ADD, TO_ZERO), (ADD_DOUBLES, DOWN << 2)):
            with self.subTest(mode):
                text = self.listing(self.case(source, mode=USUAL_MODE | mode))
                self.assertNotRegex(text, "OpFAdd|RoundingMode")

    def test_a_mode_that_nothing_follows_costs_nothing(self):
        for source, mode in ((ADD, UP << 2), (ADD_DOUBLES, DOWN)):
            with self.subTest(mode):
                self.assertEqual(self.listing(self.case(source, mode=USUAL_MODE | mode)),
                                 self.listing(self.case(source, mode=USUAL_MODE)))


class Contraction(ShaderTest):
    def fast_math(self, module):
        (mode,) = module.operands(OP_EXECUTION_MODE_ID)
        self.assertEqual(mode[1], FAST_MATH_DEFAULT)
        return next(c[2] for c in module.operands(OP_CONSTANT) if c[1] == mode[3])

    def test_a_multiply_and_an_add_stay_apart_unless_relaxed(self):
        case = self.case(MULTIPLY_THEN_ADD, GFX7)
        text = self.listing(case)
        for name in ("OpFMul", "OpFAdd"):
            self.assertRegex(text, rf"(?s)OpDecorate (%\w+) NoContraction.*\1 = {name}")
        self.assertNotIn("contraction", str(self.reflection()["caveats"]))
        self.assertNotIn("NoContraction", self.listing(case, "--relaxed-floats"))
        self.assertIn("contraction", str(self.reflection()["caveats"]))

    def test_each_operation_has_its_own_decoration(self):
        # A decoration group is smaller, but deprecated, and crashes the validation layers.
        case = self.case(computing("v_mad_f32 v2, v4, v5, v6\nv_mad_f32 v3, v2, v7, v4"), GFX7)
        text = self.listing(case)
        self.assertCountEqual(re.findall(r"OpDecorate (%\w+) NoContraction", text),
                              re.findall(r"(%\w+) = OpF(?:Mul|Add)", text))
        self.assertEqual(text.count("OpFAdd"), 2)

    def test_float_controls2_replaces_the_older_means(self):
        case = self.case(MULTIPLY_THEN_ADD, GFX7)
        options = ("--with", "float-controls-2")
        module = self.module(case, *options)
        self.assertEqual(module.extensions(), {"SPV_KHR_float_controls2"})
        self.assertIn((6029,), module.operands(OP_CAPABILITY))
        self.assertNotIn(NO_CONTRACTION, [d[1] for d in module.operands(OP_DECORATE)])
        self.assertNotIn(PRESERVE_SPECIALS, [m[1] for m in module.operands(OP_EXECUTION_MODE)])
        self.assertEqual(self.fast_math(module), 0)
        self.assertEqual(self.fast_math(self.module(case, *options, "--relaxed-floats")),
                         ALLOW_CONTRACT)
        self.assertEqual(
            self.fast_math(self.module(case, *options, "--without", "preserve-specials-32")), 7)

    def test_fma_is_fused_where_the_host_can(self):
        case = self.case(computing("v_fma_f32 v2, v4, v5, v6"))
        module = self.module(case, "--with", "fused-fma-32")
        self.assertEqual(module.extensions(), {"SPV_KHR_fma"})
        self.assertEqual(len(module.operands(OP_FMA_KHR)), 1)
        self.assertEqual(module.operands(OP_EXT_INST), [])
        self.assertIn(" Fma ", self.listing(case))

    def test_an_exact_run_rounds_the_product(self):
        # (1 + 2^-12)^2 - (1 + 2^-11) is 2^-24 when fused, and 0 when not.
        case = self.case(MULTIPLY_THEN_ADD, GFX7, threads=(1, 1, 1),
                         data=(0x3F800800, 0x3F800800, 0xBF801000))
        self.shaderrun(case, "--out", self.folder)
        self.assertEqual(struct.unpack_from("<f", (self.folder / "1.bin").read_bytes()), (0,))

    def test_a_relaxed_run_stays_within_a_cases_tolerance(self):
        self.shaderrun(CASES / "matrix_multiply" / "gfx7-aco", "--relaxed-floats")


class Caveats(ShaderTest):
    def test_each_instruction_has_its_own_and_no_others(self):
        for body, mode, lacks, expected in CAVEATS:
            with self.subTest(body=body, mode=mode, lacks=lacks):
                case = self.case(computing(body), GFX10, mode=mode)
                caveats = self.module(case, "--with", "all", "--without", lacks).caveats
                found = [next((name for name, words in WORDS.items() if words in caveat["text"]),
                              caveat["text"]) for caveat in caveats]
                self.assertCountEqual(found, expected.split())
                for offset in {caveat["offset"] for caveat in caveats}:
                    self.assertEqual(self.instruction_at(case, offset), body.split()[0])

    def test_a_normalized_channel_is_exact(self):
        load = "tbuffer_load_format_xy v[2:3], v1, s[0:3], 0 format:[BUF_FMT_16_16_UNORM] offen"
        self.assertEqual(self.module(self.case(computing(load))).caveats, [])

    def test_strict_names_the_caveat_and_its_instruction(self):
        case = self.case(computing("v_sqrt_f32 v2, v4"), mode=KEEP_ALL)
        done = self.shaderdump(case, "--strict", "--with", "all", "-o", self.folder, code=1)
        self.assertRegex(done.stderr, "inexact: .*host's precision, at offset 0x14.*v_sqrt_f32")
        self.assertFalse((self.folder / "compute.spv").exists())

    def test_strict_leaves_an_exact_module_as_it_is(self):
        case = CASES / "collatz" / "gfx7-aco"
        self.assertEqual(self.listing(case, "--strict"), self.listing(case))

    def test_an_unknown_feature_is_bad_usage(self):
        done = self.shaderdump(CASES, "--with", "fast", code=2)
        self.assertIn("'fast' is no feature", done.stderr)


if __name__ == "__main__":
    unittest.main()
