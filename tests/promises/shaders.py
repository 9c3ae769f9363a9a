"""Makes a case of a few lines of assembly, and reads the module that shaderdump makes of it.

A shader starts with two raw V#s, DATA in s[0:3] and OUT in s[4:7], a pointer to a table of V#s in
s[8:9], the workgroup's id in s10, and four times the thread's index in v1. The macros and the
spellings VCC, EXEC, s_and_bW and mask20 are those of tests/cases/asm_macros.inc."""

import json
import re
import struct

from commands import CASES, CommandTest, run

GFX7 = ("gfx7", "gfx700", 7, 64)
GFX10 = ("gfx10.3", "gfx1030", 10, 64)
WAVE32 = ("gfx10.3", "gfx1030", 10, 32)
DATA, OUT, TABLE, SIZE = 0x200000000, 0x300000000, 0x400000000, 4096
USUAL_MODE = 0xC0  # to nearest even, with f32 denormals flushed

# Debian 12's spirv-dis can't read a module that uses one of these.
NEWER = "float-controls-2,maximal-reconvergence,fused-fma-32,fused-fma-64"


def spell(source, wave):
    low = "_lo" if wave == 32 else ""
    source = re.sub(r"\b(VCC|EXEC)\b", lambda m: m[1].lower() + low, source)
    source = re.sub(r"\bmask(\d+)\b",
                    lambda m: f"s{m[1]}" if low else f"s[{m[1]}:{int(m[1]) + 1}]", source)
    return source.replace("_bW", f"_b{wave}")


def raw_buffer(address, generation):
    return [address & 0xFFFFFFFF, address >> 32, SIZE, 0x27FAC if generation == 7 else 0x31016FAC]


class Module:
    def __init__(self, path, reflection):
        self.path = path
        self.reflection = reflection
        self.caveats = reflection["caveats"]
        data = path.read_bytes()
        words = struct.unpack(f"<{len(data) // 4}I", data)
        self.instructions = []
        at = 5
        while at < len(words):
            self.instructions.append((words[at] & 0xFFFF, words[at + 1:at + (words[at] >> 16)]))
            at += words[at] >> 16

    def operands(self, opcode):
        return [operands for found, operands in self.instructions if found == opcode]

    def extensions(self):
        return {struct.pack(f"<{len(words)}I", *words).rstrip(b"\0").decode()
                for words in self.operands(10)}

    def caveat_kinds(self):
        return {caveat["kind"] for caveat in self.caveats}


class ShaderTest(CommandTest):
    def check(self, *command):
        done = run(*command)
        self.assertEqual(done.returncode, 0, done.stdout + done.stderr)
        return done.stdout

    def assemble(self, source, target):
        _, cpu, generation, wave = target
        text = f"v_lshlrev_b32 v1, 2, v0\n{spell(source, wave)}\ns_endpgm\n"
        (self.folder / "cs.s").write_text((CASES / "asm_macros.inc").read_text() + text)
        self.check("llvm-mc-19", "-triple=amdgcn", f"-mcpu={cpu}", f"-mattr=+wavefrontsize{wave}",
                   f"--defsym=GFX={generation}", f"--defsym=WAVE={wave}", "-filetype=obj",
                   "-o", self.folder / "cs.o", self.folder / "cs.s")
        self.check("llvm-objcopy-19", "-O", "binary", "--only-section=.text",
                   self.folder / "cs.o", self.folder / "cs.bin")

    def case(self, source, target=GFX10, threads=(64, 1, 1), groups=1, mode=USUAL_MODE, data=(),
             out=OUT):
        """Writes the case, with 1 KiB of LDS, and returns its folder."""
        isa, _, generation, wave = target
        self.assemble(source, target)
        table = raw_buffer(DATA, generation) + raw_buffer(DATA + 256, generation)
        for name, words in (("data", data), ("out", ()), ("table", table)):
            packed = struct.pack(f"<{len(words)}I", *words)
            (self.folder / f"{name}.in").write_bytes(packed.ljust(SIZE, b"\0"))
        stage = {
            "code": "cs.bin", "address": "0x100000000", "wave_size": wave,
            "user_data": [*raw_buffer(DATA, generation), *raw_buffer(out, generation),
                          0, TABLE >> 32],
            "registers": {
                "COMPUTE_PGM_RSRC1": 1 << 21 | mode << 12 | 0x10F,
                "COMPUTE_PGM_RSRC2": 2 << 15 | 2 << 11 | 1 << 7 | 10 << 1,
                **{f"COMPUTE_NUM_THREAD_{axis}": count for axis, count in zip("XYZ", threads)}}}
        (self.folder / "case.json").write_text(json.dumps({
            "isa": isa, "compute": stage, "dispatch": [groups, 1, 1],
            "memory": [{"address": hex(address), "file": f"{name}.in"}
                       for name, address in (("data", DATA), ("out", OUT), ("table", TABLE))],
            "expect": [{"address": hex(address), "size": SIZE, "type": "u32"}
                       for address in (DATA, OUT)]}))
        return self.folder

    def module(self, case, *options):
        self.shaderdump(case, "-o", self.folder, "--validate-ir", *options)
        return Module(self.folder / "compute.spv", self.reflection())

    def listing(self, case, *options):
        """The text of a valid module. Its reflection is self.reflection()."""
        path = self.module(case, *options).path
        self.check("spirv-val", "--target-env", "vulkan1.3", path)
        return self.check("spirv-dis", "--no-indent", path)

    def instruction_at(self, case, offset):
        text = self.shaderdump(case, "--emit", "asm").stdout
        name = re.search(rf"^\s*(\w+).*; 0x{offset:04x}$", text, re.M)[1]
        return re.sub("_e32$|_e64$", "", name)
