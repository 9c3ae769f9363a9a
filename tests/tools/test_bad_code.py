"""Code that no GPU could run fails with the instruction's offset and words."""

import struct
import unittest

from commands import COLLATZ, CommandTest

S_NOP, S_ENDPGM = 0xbf800000, 0xbf810000
LEAD_IN = [S_NOP] * 7
OFFSET = r"0x0*1c\b"

# The words of the faulty instruction, and what follows it. They mean the same on every ISA.
FAULTS = {
    "unknown opcode": ([0xbe80fe00], [S_ENDPGM]),
    "unknown opcode of two words": ([0xdbbc0000, 0x01020304], [S_ENDPGM]),
    "truncated instruction": ([0xe0301000], []),
    "truncated literal": ([0x7e0002ff], []),
    "branch past the end": ([0xbf820064], [S_ENDPGM]),
    "branch before the start": ([0xbf82ff9c], [S_ENDPGM]),
    "conditional branch past the end": ([0xbf840064], [S_ENDPGM]),
}


class BadCode(CommandTest):
    def test_faults_are_located(self):
        for variant in ("gfx7-aco", "gfx10.3-llvm"):
            case = self.copy_of(COLLATZ.with_name(variant))
            for name, (words, rest) in FAULTS.items():
                code = LEAD_IN + words + rest
                (case / "cs.bin").write_bytes(struct.pack(f"<{len(code)}I", *code))
                for tool, *more in (["shaderdump", "-o", self.folder], ["shaderrun"]):
                    with self.subTest(name, variant=variant, tool=tool):
                        message = self.tool(tool, case, *more, code=1).stderr.lower()
                        self.assertRegex(message, OFFSET)
                        for word in words:
                            self.assertIn(f"{word:08x}", message)
        self.assertFalse((self.folder / "compute.spv").exists())

    def test_an_offset_past_any_binding_is_refused(self):
        case = self.copy_of(COLLATZ.with_name("gfx7-aco"))
        s_buffer_load = [0xc20084ff, 0x40000001]
        (case / "cs.bin").write_bytes(struct.pack("<3I", *s_buffer_load, S_ENDPGM))
        self.assertRegex(self.tool("shaderdump", case, code=1).stderr, "unsupported.*2 GiB")


if __name__ == "__main__":
    unittest.main()
