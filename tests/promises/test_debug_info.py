"""--debug-info adds the guest's code and its registers' names, and changes nothing else."""

import re
import unittest

from commands import CASES
from shaders import ShaderTest

SOURCE = """
    buffer_load_dwordx2 v[4:5], v1, s[0:3], 0 offen
    s_branch past
    .long 0xd5430000
past:
    v_mul_f32 v7, v4, v5
    v_cmp_lt_f32 vcc, v7, v4
    v_cndmask_b32 v9, v5, v7, vcc
    buffer_store_dword v9, v1, s[4:7], 0 offen"""


class DebugInfo(ShaderTest):
    def source_lines(self, text):
        source = re.search(r'(?s)OpSource Unknown 0 %\w+ "(.*?)"', text)[1]
        return (source + "".join(re.findall(r'(?s)OpSourceContinued "(.*?)"', text))).splitlines()

    def line_of(self, text, opcode):
        before = text[:text.index(opcode)]
        return self.source_lines(text)[int(re.findall(r"OpLine %\w+ (\d+)", before)[-1]) - 1]

    def test_values_have_their_registers_names_and_their_instructions_lines(self):
        text = self.listing(self.case(SOURCE), "--debug-info")
        self.assertRegex(text, r"%v7_at_0014 = OpFMul %float %v4_5_at_0004\w* %v4_5_at_0004")
        self.assertRegex(text, r"%v9_at_001c = OpSelect %float %vcc_at_0018 %v7_at_0014")
        self.assertRegex(self.line_of(text, "OpFMul"), r"^v_mul_f32\w* v7, v4, v5 +; 0x0014$")
        self.assertRegex(self.line_of(text, "OpStore"), "^buffer_store_dword v9")
        self.assertNotRegex(self.listing(self.folder), "OpName|OpLine|OpSource|OpString")

    def test_a_long_source_is_continued(self):
        body = "v_mov_b32 v2, 1\n.rept 4000\nv_mul_lo_u32 v2, v2, v1\n.endr\n"
        text = self.listing(self.case(body + "buffer_store_dword v2, v1, s[4:7], 0 offen"),
                            "--debug-info")
        self.assertIn("OpSourceContinued", text)
        self.assertRegex(self.line_of(text, "OpStore"), "^buffer_store_dword v2")

    def stripped(self, case, *options):
        self.shaderdump(CASES / case, "-o", self.folder / "out", *options)
        texts = []
        for module in sorted((self.folder / "out").glob("*.spv")):
            self.check("spirv-val", "--target-env", "vulkan1.3", module)
            self.check("spirv-opt", "--strip-debug", "--compact-ids", module, "-o", module)
            texts.append(self.check("spirv-dis", module))
            module.unlink()
        return texts

    def test_the_rest_of_the_module_is_the_same(self):
        for case in ("nested_loops/gfx7-aco", "wave_scan/gfx10.3-llvm", "asm_fetch_shader/gfx7",
                     "derivatives_discard/gfx10.1-aco"):
            with self.subTest(case):
                plain = self.stripped(case)
                self.assertTrue(plain)
                self.assertEqual(self.stripped(case, "--debug-info"), plain)

    def test_a_fetch_shader_follows_its_caller(self):
        self.shaderdump(CASES / "asm_fetch_shader" / "gfx7", "-o", self.folder, "--debug-info")
        text = self.check("spirv-dis", "--no-indent", self.folder / "vertex.spv")
        self.assertIn("s_swappc_b64", self.source_lines(text)[1])
        self.assertRegex(self.line_of(text, "OpAccessChain %_ptr_StorageBuffer"), "buffer_load")


if __name__ == "__main__":
    unittest.main()
