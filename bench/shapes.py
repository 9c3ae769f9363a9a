#!/usr/bin/env python3
"""Writes a case whose gfx7 compute shader has one shape and about so many instructions."""

import argparse
import json
import random
import struct
from collections.abc import Callable
from pathlib import Path

from common import run

SIZES = (1_000, 10_000, 100_000)
DEEPEST = 500  # SPIR-V allows 1,023 levels
SAVED_MASKS = 40
BUFFER, BUFFER_BYTES = 0x2_0000_0000, 0x10000
# Floats and integers keep to their own registers, as in a real shader.
FLOAT_OPS = ("v_add_f32", "v_mul_f32", "v_sub_f32", "v_mac_f32", "v_max_f32")
INTEGER_OPS = ("v_xor_b32", "v_add_i32", "v_mul_u32_u24", "v_sub_i32")


class Writer:
    """s[0:3] is a buffer, v0 the lane's offset in it, and v1 and up hold the live values."""

    def __init__(self, live: int) -> None:
        self.lines = ["v_lshlrev_b32 v0, 2, v0"]
        self.labels = 0
        self.turn = 0
        self.live = live
        self.random = random.Random(0)
        self.access("load")
        self.add("s_waitcnt vmcnt(0)")

    def __len__(self) -> int:
        return len(self.lines) - self.labels

    def add(self, *lines: str) -> None:
        self.lines += lines

    def place(self, label: str) -> None:
        self.labels += 1
        self.add(f"{label}:")

    def new_label(self) -> str:
        return f"L{len(self.lines)}"

    def access(self, verb: str) -> None:
        for first in range(1, self.live + 1, 4):
            first = min(first, self.live - 3)
            self.add(f"buffer_{verb}_dwordx4 v[{first}:{first + 3}], v0, s[0:3], 0 offen "
                     f"offset:{4 * first}")

    def register(self, parity: int) -> str:
        return f"v{self.random.randrange(2 - parity, self.live + 1, 2)}"

    def arithmetic(self, count: int) -> None:
        """Each result depends on the register's last value, so that none is dead."""
        for _ in range(count):
            self.turn = self.turn % self.live + 1
            op = self.random.choice(INTEGER_OPS if self.turn % 2 else FLOAT_OPS)
            own = other = f"v{self.turn}"
            while other == own:
                other = self.register(self.turn % 2)
            self.add(f"{op} {own}, {'vcc, ' if op.endswith('_i32') else ''}{other}, {own}")

    def compare(self) -> None:
        self.add(f"v_cmp_lt_u32 vcc, {self.random.getrandbits(31)}, {self.register(1)}")

    def open_if(self, level: int) -> str:
        """A level that has no SGPRs left for its mask ends with the one around it."""
        end = self.new_label()
        self.compare()
        self.add(f"s_and_saveexec_b64 {saved_mask(level)}, vcc" if level < SAVED_MASKS
                 else "s_and_b64 exec, exec, vcc", f"s_cbranch_execz {end}")
        return end

    def close_if(self, level: int, end: str) -> None:
        self.place(end)
        if level < SAVED_MASKS:
            self.add(f"s_mov_b64 exec, {saved_mask(level)}")


def saved_mask(level: int) -> str:
    return f"s[{8 + 2 * level}:{9 + 2 * level}]"


def straight(writer: Writer, left: int) -> None:
    writer.arithmetic(left)


def masked_if(writer: Writer, left: int) -> None:
    end = writer.open_if(0)
    writer.arithmetic(min(left, 6))
    writer.close_if(0, end)


def nest(writer: Writer, left: int) -> None:
    ends = []
    for level in range(min(left // 10 + 1, DEEPEST)):
        ends.append(writer.open_if(level))
        writer.arithmetic(6)
    for level, end in reversed(list(enumerate(ends))):
        writer.close_if(level, end)
        writer.arithmetic(level < SAVED_MASKS)


def loop(writer: Writer, left: int) -> None:
    """Each lane leaves after its own number of rounds."""
    top = writer.new_label()
    counter = f"v{writer.live + 1}"
    writer.add(f"s_mov_b64 {saved_mask(0)}, exec", f"v_and_b32 {counter}, 7, {writer.register(1)}")
    writer.place(top)
    writer.arithmetic(min(left, 8))
    writer.add(f"v_add_i32 {counter}, vcc, -1, {counter}", f"v_cmp_lt_i32 vcc, 0, {counter}",
               "s_and_b64 exec, exec, vcc", f"s_cbranch_execnz {top}",
               f"s_mov_b64 exec, {saved_mask(0)}")


def if_or_loop(writer: Writer, left: int) -> None:
    writer.random.choice((masked_if, masked_if, masked_if, loop))(writer, left)


# What is repeated until the shader is long enough, and the live VGPRs beside v0 and a counter.
SHAPES: dict[str, tuple[Callable[[Writer, int], None], int]] = {
    "straight": (straight, 16),
    "ifs": (masked_if, 16),
    "nesting": (nest, 16),
    "loops": (loop, 16),
    "registers": (if_or_loop, 254),
}


def write_case(shape: str, count: int, folder: Path) -> int:
    """Returns how many instructions it has."""
    extend, live = SHAPES[shape]
    writer = Writer(live)
    body_end = count - len(writer)
    while len(writer) < body_end:
        extend(writer, body_end - len(writer))
    writer.access("store")
    writer.add("s_endpgm", "")

    folder.mkdir(parents=True, exist_ok=True)
    (folder / "source.s").write_text("\n".join(writer.lines), encoding="ascii")
    run("llvm-mc-19", "-triple=amdgcn", "-mcpu=bonaire", "-filetype=obj", folder / "source.s",
        "-o", folder / "cs.o")
    run("llvm-objcopy-19", "-O", "binary", "--only-section=.text", folder / "cs.o",
        folder / "cs.bin")
    (folder / "data.in").write_bytes(
        b"".join(struct.pack("<f", writer.random.random()) for _ in range(BUFFER_BYTES // 4)))
    (folder / "case.json").write_text(json.dumps({
        "isa": "gfx7",
        "compute": {
            "code": "cs.bin", "address": "0x100000000", "wave_size": 64,
            "user_data": [0, BUFFER >> 32, BUFFER_BYTES, 0x27fac],
            "registers": {"COMPUTE_PGM_RSRC1": "0x002c033f", "COMPUTE_PGM_RSRC2": 4 << 1,
                          "COMPUTE_NUM_THREAD_X": 64, "COMPUTE_NUM_THREAD_Y": 1,
                          "COMPUTE_NUM_THREAD_Z": 1}},
        "dispatch": [1, 1, 1],
        "memory": [{"address": hex(BUFFER), "file": "data.in"}],
        "expect": []}), encoding="ascii")
    return len(writer) - 1


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("shape", choices=SHAPES)
    parser.add_argument("instructions", type=int)
    parser.add_argument("folder", type=Path)
    arguments = parser.parse_args()
    print(write_case(arguments.shape, arguments.instructions, arguments.folder), "instructions")
