"""Names from a file, and a file's own name, can't steer a terminal."""

import struct
import unittest

from commands import CommandTest

NAME, SHOWN = "\x1b[2J\u202e\n", r"\x1b[2J\xe2\x80\xae\x0a"


def module_with_constant(name):
    """An empty compute shader, and a boolean with SpecId 7."""
    def op(code, *words, text=None):
        data = struct.pack(f"<{len(words)}I", *words)
        if text:
            data += text.encode() + bytes(4 - len(text.encode()) % 4)
        return struct.pack("<HH", code, len(data) // 4 + 1) + data

    main, void, signature, boolean, constant, label, bound = range(1, 8)
    return b"".join((
        struct.pack("<5I", 0x07230203, 0x10000, 0, bound, 0),
        op(17, 1), op(14, 0, 1), op(15, 5, main, text="main"), op(16, main, 17, 1, 1, 1),
        op(5, constant, text=name), op(71, constant, 1, 7),
        op(19, void), op(33, signature, void), op(20, boolean), op(48, boolean, constant),
        op(54, void, main, 0, signature), op(248, label), op(253), op(56)))


class ForeignText(CommandTest):
    def test_the_name_of_a_constant(self):
        module = self.folder / "module.spv"
        module.write_bytes(module_with_constant(NAME))
        self.assertEqual(self.tool("shaderspec", module).stdout.splitlines()[1].split(),
                         ["7", "bool", "true", SHOWN])

    def test_the_name_of_a_file(self):
        for tool in ("shaderdump", "shaderrun", "shaderspec"):
            with self.subTest(tool):
                self.assertIn(SHOWN, self.tool(tool, self.folder / NAME, code=1).stderr)
                self.assertIn(SHOWN, self.tool(tool, f"--{NAME}", code=2).stderr)


if __name__ == "__main__":
    unittest.main()
