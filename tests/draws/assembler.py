"""Assembles the dialect of tests/cases/asm_macros.inc for the variant that DRAW_VARIANT names."""

import functools
import os
import re
import struct
import subprocess
from pathlib import Path

# On gfx1013, waves have 32 lanes and the vertex stage is a primitive shader, as on a PS5.
ISA = os.environ["DRAW_VARIANT"]
CPU, GFX, WAVE = {"gfx7": ("bonaire", 7, 64), "gfx1013": ("gfx1013", 10, 32)}[ISA]

MACROS = (
    (Path(__file__).resolve().parent.parent / "cases" / "asm_macros.inc").read_text()
    + r"""
.macro interp d, attribute, i=v0, j=v1
    v_interp_p1_f32 \d, \i, \attribute
    v_interp_p2_f32 \d, \j, \attribute
.endm

// Sets v[d:d+3].
.macro interp4 d, attribute, i=v0, j=v1
    interp v[\d], \attribute\().x, \i, \j
    interp v[\d+1], \attribute\().y, \i, \j
    interp v[\d+2], \attribute\().z, \i, \j
    interp v[\d+3], \attribute\().w, \i, \j
.endm

.macro exp4 target, first, flags:vararg
    exp \target v[\first], v[\first+1], v[\first+2], v[\first+3] \flags
.endm

.macro lane_id d
    v_mbcnt_lo_u32_b32 \d, -1, 0
    .if WAVE == 64
        v_mbcnt_hi_u32_b32 \d, -1, \d
    .endif
.endm
"""
)


def text_section(elf):
    (table,) = struct.unpack_from("<Q", elf, 0x28)
    size, count = struct.unpack_from("<HH", elf, 0x3A)
    headers = [struct.unpack_from("<IIQQQQ", elf, table + i * size) for i in range(count)]
    assert all(kind not in (4, 9) for _, kind, *_ in headers), "a symbol is undefined"
    return next(
        elf[start:start + length] for _, _, flags, _, start, length in headers if flags & 4
    )


@functools.cache
def assemble(source):
    text = MACROS + source + "\n"
    wide = WAVE == 64
    for pattern, spelling in (
        (r"\bVCC\b", "vcc" if wide else "vcc_lo"),
        (r"\bEXEC\b", "exec" if wide else "exec_lo"),
        (r"_bW\b", f"_b{WAVE}"),
        (r"\bmask(\d+)\b", r"s[\1:\1+1]" if wide else r"s\1"),
        (r"\bDIM_2D\b", "" if GFX == 7 else "dim:SQ_RSRC_IMG_2D"),
    ):
        text = re.sub(pattern, spelling, text)
    command = [
        os.environ["LLVM_MC"],
        "-triple=amdgcn",
        f"-mcpu={CPU}",
        "-filetype=obj",
        f"--defsym=GFX={GFX}",
        f"--defsym=WAVE={WAVE}",
    ]
    if GFX == 10:
        command.append(f"-mattr=+wavefrontsize{WAVE}")
    done = subprocess.run(command, input=text.encode(), capture_output=True, check=False)
    assert done.returncode == 0, done.stderr.decode()
    return text_section(done.stdout)
