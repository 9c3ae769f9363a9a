"""Writes a draw as a case, and has runner.c render it and compare."""

import atexit
import functools
import json
import os
import shutil
import struct
import subprocess
import tempfile
import unittest
from pathlib import Path

from assembler import GFX, ISA, WAVE, assemble
from raster import SCENE, SIZE

# SPI_PS_INPUT_ENA, SPI_PS_INPUT_CNTL_n and VGT_PRIMITIVE_TYPE.
(
    PERSP_SAMPLE,
    PERSP_CENTER,
    PERSP_CENTROID,
    PULL_MODEL,
    LINEAR_SAMPLE,
    LINEAR_CENTER,
    LINEAR_CENTROID,
    LINE_STIPPLE,
    POS_X,
    POS_Y,
    POS_Z,
    POS_W,
    FRONT_FACE,
    ANCILLARY,
    COVERAGE,
    POS_FIXED,
) = (1 << bit for bit in range(16))
USE_DEFAULT, FLAT = 0x20, 0x400
POINTS, LINES, LINE_STRIP, TRIANGLES, FAN, STRIP, RECTANGLES, QUADS = 1, 2, 3, 4, 5, 6, 17, 19

# Other registers.
Z_EXPORT, STENCIL_EXPORT, KILL, MASK_EXPORT = 0x1, 0x2, 0x40, 0x100
WRITE_DEPTH = 0x76  # DB_DEPTH_CONTROL, with a test that always passes
DX_CLIP_SPACE = 1 << 19

# From gcnspv.h.
PER_LANE, PARTIAL_WAVE = 1, 3
CAVEAT_DESCRIPTOR, CAVEAT_PARTIAL_WAVE, CAVEAT_DRAW_STATE = 3, 8, 10

# From SPIR-V.
CAPABILITY, EXECUTION_MODE, DECORATE = 17, 16, 71
OP_LOOP_MERGE, OP_RETURN = 246, 253

TOLERANCE = 1e-3
SHOW_PARAMETER = """
    interp4 8, attr0
    exp4 mrt0, 8, done vm
"""
SHOW_FLAT = """
    v_interp_mov_f32 v8, p0, attr0.x
    v_interp_mov_f32 v9, p0, attr0.y
    v_interp_mov_f32 v10, p0, attr0.z
    v_interp_mov_f32 v11, p0, attr0.w
    exp4 mrt0, 8, done vm
"""

# How a channel of a target is packed, and compared.
CHANNELS = {
    "32_float": ("f", "f32"),
    "16_float": ("e", "f16"),
    "32_uint": ("I", "u32"),
    "32_sint": ("i", "u32"),
    "16_uint": ("H", "u32"),
    "16_sint": ("h", "u32"),
    "16_unorm": ("H", "u32"),
    "16_snorm": ("h", "u32"),
    "8_unorm": ("B", "u8"),
    "8_srgb": ("B", "u8"),
    "8_uint": ("B", "u8"),
    "10a2_unorm": ("I", "u32"),
}


def bits(value):
    return struct.unpack("<I", struct.pack("<f", value))[0]


class Bits(int):
    """An integer among a vertex's floats."""


def words(values):
    return struct.pack(f"<{len(values)}I", *(value & 0xFFFFFFFF for value in values))


def instructions(code):
    module = struct.unpack(f"<{len(code) // 4}I", code)[5:]
    while module:
        yield module[0] & 0xFFFF, *module[1:module[0] >> 16]
        module = module[module[0] >> 16:]


def passing_through(*exports):
    """A vertex shader that exports each vector of its vertex to the target of that place."""
    last_position = max(name for name in exports if name.startswith("pos"))
    return "".join(
        f"""
        buffer_load_dwordx4 v[12:15], v0, s[USER:USER+3], 0 idxen offset:{16 * i}
        s_waitcnt vmcnt(0)
        exp4 {name}, 12, {"done" if name == last_position else ""}
        s_waitcnt expcnt(0)"""
        for i, name in enumerate(exports)
    )


class Draw:
    """The vertex shader's first user SGPRs are a V# of the vertices. It starts with the vertex
    id in v0 and the instance id in v3, and the pixel shader's with M0 set."""

    def __init__(
        self, pixel=SHOW_PARAMETER, vertices=SCENE, vertex=None, inputs=PERSP_CENTER, **registers
    ):
        parameters = (f"param{i}" for i in range(len(vertices[0]) - 1))
        self.code = {"vertex": vertex or passing_through("pos0", *parameters), "pixel": pixel}
        self.files, self.memory, self.expectations = {}, [], []
        self.root, self.vertex_keys = {}, {}
        self.keys = {"vertices": len(vertices), "width": SIZE, "height": SIZE, "targets": []}
        self.registers = {
            "SPI_PS_INPUT_ENA": inputs,
            "SPI_PS_INPUT_ADDR": inputs,
            "SPI_PS_INPUT_CNTL_1": 1,
            "SPI_SHADER_POS_FORMAT": 4,
            **registers,
        }
        rows = [
            c if isinstance(c, Bits) else bits(c)
            for row in vertices
            for vector in row
            for c in vector
        ]
        self.user = {
            "vertex": self.buffer(self.segment(words(rows)), len(vertices), 16 * len(vertices[0])),
            "pixel": [],
        }
        self.pixel_rsrc2 = 0
        self.vertex_entry = "vertex_entry"

    def file(self, data):
        name = f"{len(self.files)}.bin"
        self.files[name] = data
        return name

    def segment(self, data):
        address = 0x2_0000_0000 + len(self.memory) * 0x10_0000
        self.memory.append({"address": address, "file": self.file(data)})
        return address

    @staticmethod
    def buffer(address, records, stride):
        return [
            address & 0xFFFFFFFF,
            address >> 32 | stride << 16,
            records,
            0x27FAC if GFX == 7 else 0x1016FAC,
        ]

    def expect_words(self, before, after):
        """A V# of dwords that the draw must change so."""
        address = self.segment(words(before))
        self.expectations.append(
            {"address": address, "file": self.file(words(after)), "type": "u32"}
        )
        return self.buffer(address, len(before), 4)

    def expect(self, target, name, texels, tolerance):
        code, kind = CHANNELS[name.lstrip("rgba")]
        values = [value for texel in texels for value in texel]
        self.expectations.append(
            {
                "target": target,
                "file": self.file(struct.pack(f"<{len(values)}{code}", *values)),
                "type": kind,
                "abs": (TOLERANCE if code in "fe" else 0) if tolerance is None else tolerance,
            }
        )
        return self

    def target(self, texels, name="rgba32_float", clear=(0, 0, 0, 0), tolerance=None):
        """Adds a colour target, with what it must hold afterwards."""
        self.keys["targets"].append({"format": name, "clear": clear})
        return self.expect(len(self.keys["targets"]) - 1, name, texels, tolerance)

    def depth(self, texels, clear=1):
        self.keys["depth"] = clear
        return self.expect("depth", "r32_float", texels, None)

    def stencil(self, texels, clear=0):
        self.keys["stencil"] = clear
        return self.expect("stencil", "r8_uint", texels, None)

    def stage(self, name, address, prologue, registers):
        code = assemble(f"{prologue}\n{self.code[name]}\ns_endpgm")
        return {
            "code": self.file(code),
            "address": address,
            "wave_size": WAVE,
            "user_data": [word & 0xFFFFFFFF for word in self.user[name]],
            "registers": registers,
        }

    def write(self, folder):
        counts = {name: len(data) << 1 for name, data in self.user.items()}
        if WAVE == 32:
            key, registers = "primitive", {
                "SPI_SHADER_PGM_RSRC1_GS": 0x022C0007,
                "SPI_SHADER_PGM_RSRC2_GS": 0x30000 | counts["vertex"],
            }
        else:
            key, registers = "vertex", {
                "SPI_SHADER_PGM_RSRC1_VS": 0x032C01CF,
                "SPI_SHADER_PGM_RSRC2_VS": counts["vertex"],
            }
        whole_words = int("9" * len(self.keys["targets"]) or "0", 16)
        case = {
            "isa": ISA,
            "memory": self.memory,
            "expect": self.expectations,
            **self.root,
            key: {
                **self.stage("vertex", 0x1_0000_0000, self.vertex_entry, registers),
                **self.vertex_keys,
            },
            "draw": {
                **self.keys,
                "registers": {"SPI_SHADER_COL_FORMAT": whole_words, **self.registers},
            },
        }
        if self.code["pixel"]:
            case["pixel"] = self.stage(
                "pixel",
                0x1_0010_0000,
                f"s_mov_b32 m0, s{len(self.user['pixel'])}",
                {
                    "SPI_SHADER_PGM_RSRC1_PS": 0x002C01CF if GFX == 7 else 0x022C0007,
                    "SPI_SHADER_PGM_RSRC2_PS": counts["pixel"] | self.pixel_rsrc2,
                },
            )
        for name, data in self.files.items():
            (folder / name).write_bytes(data)
        (folder / "case.json").write_text(json.dumps(case, indent=1))


@functools.cache
def runner():
    process = subprocess.Popen(
        [os.environ["DRAW_RUNNER"], f"draws-{ISA}"],
        text=True,
        stdin=subprocess.PIPE,
        stdout=subprocess.PIPE,
    )

    def stop():
        process.communicate()
        if process.returncode:  # such as a sanitizer's, for a leak
            os._exit(1)

    atexit.register(stop)
    return process


class DrawTest(unittest.TestCase):
    generic = False
    skips_lane_flow = False

    def attempt(self, draw, options):
        """The runner's verdict, and the case's folder. It sets self.modules."""
        folder = Path(tempfile.mkdtemp(prefix="draw-"))
        draw.write(folder)
        process = runner()
        print(",".join(options), folder, file=process.stdin, flush=True)
        self.modules = []
        while (line := process.stdout.readline()).startswith("{"):
            code = (folder / f"{len(self.modules)}.spv").read_bytes()
            self.modules.append({**json.loads(line), "code": code})
        if not line:
            runner.cache_clear()
        return line.strip() or "the runner died", folder

    def check(self, draw, without=(), reuse=False, options=()):
        """Renders on a host without those features. A case that fails is left for shaderrun."""
        mode = ["generic"] if self.generic else ["reuse"] if reuse else []
        mode += [*options, *["proof"] * self.skips_lane_flow]
        verdict, folder = self.attempt(draw, [*without, *mode])
        if verdict != "passed":
            self.fail(f"{folder} {' '.join([*without, *mode])}: {verdict}")
        shutil.rmtree(folder)

    def opcodes(self):
        """Of the latest draw's last module."""
        return [opcode for opcode, *_ in instructions(self.modules[-1]["code"])]

    def check_states(self, draws, without=()):
        """Lifts the first draw's shaders, and renders every draw with those programs."""
        draws = list(draws)
        results = {
            tuple(draw.files[entry["file"]] for entry in draw.expectations) for draw in draws
        }
        self.assertGreater(len(results), 1, "the states can't be told apart")
        for i, draw in enumerate(draws):
            self.assertEqual(draw.code, draws[0].code)
            self.check(draw, without, reuse=i > 0)

    def check_refused(self, draw, message, without=(), reuse=False):
        verdict, folder = self.attempt(draw, [*without, *["reuse"] * reuse])
        self.assertRegex(verdict, message, folder)
        shutil.rmtree(folder)
