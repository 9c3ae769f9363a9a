"""Constants as uniform buffers: which become one, and that they read as the guest's do."""

import itertools
import json
import re
import struct
import unittest

from recovery import RecoveryTest
from shaders import GFX7, GFX10, OUT

WITH = ("--with", "uniform-buffers")
LARGEST = 0xFFF0
UNIFORM, STORAGE = "uniform_buffer", "storage_buffer"
READ = "s_buffer_load_dword s20, s[0:3], 0"
STORE = "v_mov_b32 v2, s20\nbuffer_store_dword v2, v1, s[4:7], 0 offen"

# Each group takes an offset from its row of OUT, and fills that row with what it finds there.
EVERY_WIDTH = """
    s_lshl_b32 s11, s10, 6
    v_mov_b32 v1, s11
    buffer_load_dword v2, v1, s[4:7], 0 offen
    v_and_b32 v2, {mask}, v2
    v_readfirstlane_b32 s12, v2
    s_buffer_load_dwordx8 s[20:27], s[0:3], s12
    s_buffer_load_dwordx2 s[28:29], s[0:3], s12
    s_buffer_load_dword s30, s[0:3], s12
    .irp n, 20, 21, 22, 23, 24, 25, 26, 27, 28, 29, 30
    v_mov_b32 v\\n, s\\n
    .endr
    buffer_load_ubyte v31, v2, s[0:3], 0 offen offset:3
    buffer_load_dwordx3 v[32:34], v2, s[0:3], 0 offen
    buffer_store_dwordx4 v[20:23], v1, s[4:7], 0 offen
    buffer_store_dwordx4 v[24:27], v1, s[4:7], 0 offen offset:16
    buffer_store_dwordx4 v[28:31], v1, s[4:7], 0 offen offset:32
    buffer_store_dwordx3 v[32:34], v1, s[4:7], 0 offen offset:48"""


class UniformBuffers(RecoveryTest):
    def placed(self, case, size, start=0):
        """DATA is `size` bytes from `start`, amid words that are not 0."""
        (case / "data.in").write_bytes(struct.pack("<32768I", *range(0x81000001, 0x81008001)))
        root = json.loads((case / "case.json").read_text())
        root["compute"]["user_data"][0] += start
        root["compute"]["user_data"][2] = size
        (case / "case.json").write_text(json.dumps(root))
        return case

    def kinds(self, case, *options):
        self.listing(case, *options)
        return sorted(binding["kind"] for binding in self.reflection()["bindings"])

    def test_every_width_reads_zeros_past_the_end(self):
        places = (40, 0), (4096, 0), (4096, 4), (LARGEST, 0), (LARGEST - 8, 8)
        for target, mask, (size, start) in itertools.product((GFX7, GFX10), (-4, -8, -16), places):
            with self.subTest(target=target[0], mask=mask, size=size, start=start):
                offsets = [base + step for base in (16, size, 0x10000, 0x20000, 2 ** 31)
                           for step in range(-16, 20, 4)] + [2 ** 32 - 64]
                case = self.case(EVERY_WIDTH.format(mask=mask), target, (1, 1, 1), len(offsets))
                rows = b"".join(struct.pack("<I60x", offset) for offset in offsets)
                (case / "out.in").write_bytes(rows.ljust(4096, b"\0"))
                self.assertEqual(self.kinds(self.placed(case, size, start), *WITH),
                                 [STORAGE, UNIFORM])
                self.check_run(case)
                self.check_run(case, "--hide", "robust-buffers")

    def test_a_host_must_offer_them(self):
        case = self.case(f"{READ}\n{STORE}")
        self.assertEqual(self.kinds(case), [STORAGE] * 2)
        self.assertEqual(self.kinds(case, *WITH), [STORAGE, UNIFORM])
        self.assertIn("uniform-buffers", self.reflection()["required_features"])

    def test_an_index_stays_within_the_declared_rows(self):
        text = self.listing(self.case(EVERY_WIDTH.format(mask=-16), threads=(1, 1, 1)), *WITH)
        rows = re.findall(r"OpAccessChain %_ptr_Uniform_\w+ %\w+ %uint_0 (%\w+)", text)
        self.assertTrue(rows)
        for row in rows:
            self.assertRegex(text, rf"{row} = OpExtInst .* UMin %\w+ %uint_4095")

    def test_the_last_row_must_stay_out_of_range(self):
        for size, start in (LARGEST + 4, 0), (LARGEST, 4):
            case = self.placed(self.case(f"{READ}\n{STORE}"), size, start)
            self.assertEqual(self.kinds(case, *WITH), [STORAGE] * 2)

    def test_what_may_change_or_is_no_constant_stays_a_storage_buffer(self):
        load = "buffer_load_dword v3, v1, s[0:3], 0 offen"
        keep = "buffer_store_dword v3, v1, s[4:7], 0 offen offset:256"
        for body, out in ((f"{load}\n{keep}", OUT),
                          (f"{READ}\n{STORE}\nbuffer_store_dword v0, v1, s[0:3], 0 offen", OUT),
                          (f"{READ}\n{load} glc\n{STORE}\n{keep}", OUT),
                          (f"{READ}\n{load}\n{STORE}\n{keep}", 0x200000010)):
            with self.subTest(body):
                self.assertEqual(self.kinds(self.case(body, out=out), *WITH), [STORAGE] * 2)

    def test_a_module_takes_eight(self):
        more = "s_add_u32 s0, s0, 16\ns_buffer_load_dword s21, s[0:3], 0\ns_add_u32 s20, s20, s21\n"
        case = self.placed(self.case(f"{READ}\n{more * 9}{STORE}"), 16)
        self.assertEqual(self.kinds(case, *WITH), [STORAGE] * 3 + [UNIFORM] * 8)
        self.check_run(case)


if __name__ == "__main__":
    unittest.main()
