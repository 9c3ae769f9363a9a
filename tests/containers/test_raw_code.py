"""shaderdump on code with no container, as bytes and as hex text."""

import re
import struct
import unittest

from dumping import DumpTest

from console_formats import plain_code, sb, words
from make_archive import COMPUTE, COMPUTE_CODE, PIXEL_CODE, VERTEX_CODE

# The literals put what means something in source code into a dump's column of characters.
CODE = b"".join(words(0xbe8403ff) + text for text in (b"/*;#", b"={0x", b"ab 1")) + COMPUTE_CODE
WORDS = struct.unpack(f"<{len(CODE) // 4}I", CODE)
RAW = ["--isa", "gfx7", "--stage", "compute"]


def dump(line):
    rows = [(at, CODE[at:at + 16]) for at in range(0, len(CODE), 16)]
    return "".join(line(at, row, "".join(chr(b) if 32 <= b < 127 else "." for b in row)) + "\n"
                   for at, row in rows)


def numbers(row, size):
    return " ".join(row[at:at + size][::-1].hex() for at in range(0, len(row), size))


def c_array(data):
    return ("#include <stdint.h>\n/* by 0xdead */\nstatic const char code[0x38] = {\n"
            + ", ".join(map(hex, data)) + " // the end\n};\nint code_size = 56;\n")


FORMS = {
    "words": " ".join(f"{word:08X}" for word in WORDS),
    "a word a line": "\n\n".join(f"  0x{word:08x},  // one" for word in WORDS),
    "comments": "# shader\n" + "".join(f"{word:08x} ; note\n" for word in WORDS),
    "inline comments": " /* next */ ".join(f"{word:08x}" for word in WORDS) + "#end",
    "fenced": "```text\n" + CODE.hex(" ") + "\n```\n",
    "bytes in groups of four": CODE.hex(" ", -4),
    "colours": " ".join(f"\x1b[1;32m{word >> 8:06x}\x1b[0m{word & 255:02x}" for word in WORDS),
    "a C string's NUL": CODE.hex(" ") + "\0",
    "one run": CODE.hex(),
    "xxd -p": CODE.hex("\n", -30) + "\n",
    "one run of words": "".join(f"{word:08x}" for word in WORDS),
    "C bytes": c_array(CODE),
    "C words": "uint32_t code[] =\n{\n" + ", ".join(f"0X{word:X}u" for word in WORDS) + "\n};",
    "Python list": "code = [" + ", ".join(map(hex, CODE)) + "]",
    "Python bytes": 'code = b"' + "".join(f"\\x{byte:02x}" for byte in CODE) + '"',
    "directives": "main:\n" + "".join(f"\t.long {word:#x}\n" for word in WORDS),
    "xxd": dump(lambda at, row, text: f"{at:08x}: {row.hex(' ', -2):<39}  {text}"),
    "xxd -e": dump(lambda at, row, text: f"{at:08x}: {numbers(row, 4):<35}  {text}"),
    "hexdump": dump(lambda at, row, _: f"{at:07x} {numbers(row, 2)}") + f"{len(CODE):07x}\n",
    "od -tx8": dump(lambda at, row, _: f"{at:06x} {numbers(row, 8)}"),
    "od -An -tx8": dump(lambda at, row, _: " " + numbers(row, 8)),
    "two words a line": "\n".join(f"{a:08x}{b:08x}" for a, b in zip(WORDS[::2], WORDS[1::2])),
    "hexdump -C": dump(lambda at, row, text:
                       f"{at:08x}  {row[:8].hex(' '):<23}  {row[8:].hex(' '):<23}  |{text}|")
    + f"{len(CODE):08x}\n",
    "hex editor": dump(lambda at, row, text: f"{at:08X}  {row.hex(' ').upper():<47}  {text}"),
    "addresses like words": dump(lambda at, row, _: f"{at + 256:08x} {numbers(row, 4)}"),
    "gdb": dump(lambda at, row, _: f"{at + 0x7f0000000:#x}:\t0x"
                + numbers(row, 4).replace(" ", "\t0x")),
    "llvm-objdump": "Disassembly of section .text:\n\n0000000000000000 <main>:\n" + "".join(
        f"\ts_some_op s0, 0x12345678  // {4 * i:012X}: {word:08X}\n"
        for i, word in enumerate(WORDS)),
    "llvm-mc": "\t.text\n" + "".join(
        f"\tv_op v0  ; encoding: [{','.join(f'{byte:#04x}' for byte in words(word))}]\n"
        for word in WORDS),
    "ACO": "BB0:\n" + "".join(f"\ts_op s0 ; {word:08x}\n" for word in WORDS),
}


class RawCode(DumpTest):
    def test_hex_text_gives_the_same_shader(self):
        self.write("forms/binary", CODE)
        for name, text in FORMS.items():
            self.write(f"forms/{name}", text)
            self.write(f"forms/{name}, CRLF", "\ufeff" + text.replace("\n", "\r\n"))
            self.write(f"forms/{name}, CR", text.replace("\n", "\r"))
            self.write(f"forms/{name}, from the web", text.replace(" ", "\xa0"))
            self.write(f"forms/{name}, UTF-16", text.encode("utf-16"))
        listing = self.listing(self.folder / "forms", *RAW)
        self.assertEqual(listing["distinct"], 1, [shader["file"] for shader in listing["shaders"]])
        self.assertEqual(listing["found"], 5 * len(FORMS) + 1)

    def test_bad_hex_text_names_its_line(self):
        for text, cause in (("7e000280\nbf81000O\n", "line 2 has 'bf81000O'"),
                            ("7e000280\n\nbf81000\n", "line 3 .*odd number"),
                            ("0000000 0280 7e00\n*\n0000010 0000 bf81\n", "line 2 .*-v"),
                            ("s_nop 0 ; bf800000\ns_endpgm\n", "line 2 has 's_endpgm'"),
                            ("x = {0x00, 0x00, 129, 0xbf};", "line 1 has '129'"),
                            ("x = {0x00, 0x00, 0x81, 0xbf, 10};", "line 1 has '10'"),
                            ("7e000280\nbf81\x010000\n", "line 2 .*no hex number"),
                            ("// nothing\n", "no hex numbers")):
            with self.subTest(text):
                done = self.shaderdump(self.write("code", text), *RAW, code=1)
                self.assertRegex(done.stderr, cause)

    def test_a_container_in_a_c_array_needs_no_flags(self):
        [shader] = self.listing(self.write("shader.c", c_array(sb(COMPUTE, 2))))["shaders"]
        self.assertEqual(shader["hash"], "0x5a17c0de00000003")

    def test_assumptions_are_listed(self):
        for isa in ("gfx7", "GFX7-Pro", "gfx10.1", "gfx1013", "gfx10.3"):
            [shader] = self.listing(self.write("code", COMPUTE_CODE), "--isa", isa, "--stage",
                                    "compute")["shaders"]
            self.assertEqual(shader["isa"], isa.lower())
        self.write("bare/1", plain_code(COMPUTE_CODE, 4, 1))
        self.write("bare/2", plain_code(VERTEX_CODE, 1, 2))
        self.write("bare/3", plain_code(PIXEL_CODE, 0, 3))
        compute, vertex, pixel = self.modules(self.folder / "bare").values()
        self.assertEqual(compute["workgroup_size"], [64, 1, 1])
        self.assertEqual([item["location"] for item in vertex["inputs"]], [0, 1])
        self.assertEqual([item["interpolation"] for item in pixel["inputs"]], ["center"])
        for reflection in (compute, vertex, pixel):
            self.assertRegex(" ".join(reflection["assumptions"]), "16 user SGPRs")

    def test_the_wave_size_is_assumed_unless_given(self):
        path = self.write("code", COMPUTE_CODE)
        for flags in ([], ["--wave-size", "64"], ["--wave-size", "32"]):
            self.shaderdump(path, "--isa", "gfx10.3", "--stage", "compute", "-o", self.folder,
                            *flags)
            [written] = self.folder.glob("*.json")
            self.assertEqual("assumed wave64" in written.read_text(), not flags)
            written.unlink()

    def test_raw_code_may_end_in_a_false_trailer(self):
        code = COMPUTE_CODE + b"OrbShdr\0" + words(0xffffffff) * 5
        for path in (self.write("binary", code), self.write("text", code.hex(" "))):
            self.assertIn("damaged", self.shaderdump(path, code=1).stdout)
            [shader] = self.listing(path, *RAW)["shaders"]
            self.assertEqual((shader["kind"], shader["size"]), ("raw", len(code)))

    def test_raw_code_needs_both_flags(self):
        path = self.write("code", CODE)
        self.assertIn("--isa and --stage", self.shaderdump(path, code=1).stderr)
        for flags in (RAW[:2], RAW[2:], ["--isa", "gfx9"], ["--stage", "fragment"],
                      RAW + ["--wave-size", "16"], RAW + ["--json", "--emit", "asm"], ["-j", "0"]):
            self.shaderdump(path, *flags, code=2)
        done = self.shaderdump(self.write("nothing", b""), *RAW, "--emit", "asm", code=1)
        self.assertIn("empty", done.stderr)

    def test_the_flow_graph(self):
        code = words(0xbf840002,  # s_cbranch_scc0 to 0x0c
                     0xbf800000,
                     0xbf85fffe,  # s_cbranch_scc1 to 0x04
                     0xbf820001,  # s_branch to 0x14
                     0xbf800000,
                     0xbf880064,  # s_cbranch_execz out of the code
                     0xbe80fe00)
        graph = self.shaderdump(self.write("code", code), *RAW, "--emit", "cfg").stdout
        self.assertRegex(graph, r"(?s)^digraph .*s_cbranch_scc1.*invalid: SOP1.*\}\n$")
        self.assertEqual(re.findall(r"(\w+) -> (\w+)", graph), [
            ("b0000", "b000c"), ("b0000", "b0004"), ("b0004", "b0004"), ("b0004", "b000c"),
            ("b000c", "b0014"), ("b0014", "outside"), ("b0014", "b0018")])


if __name__ == "__main__":
    unittest.main()
