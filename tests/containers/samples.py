"""Writes the containers that containers_test.c reads, as NAME.bin in a folder."""

import struct
import sys
from pathlib import Path

from console_formats import (S_CODE_END, piglet, pixel_shdr, plain_code, ps5_code, ps5_elf,
                             ps5_header, sb, shdr, sony_code, trailer, vertex_shdr, words)
from make_archive import (COMPUTE_CODE, PIXEL, PIXEL_CODE, PIXEL_REGISTERS, PIXEL_SLOTS, RSRC1,
                          VERTEX, VERTEX_CODE, VERTEX_SOURCE)

HASH = 0x1122334455667788
SONY = sony_code(PIXEL_CODE, 0, HASH, PIXEL_SLOTS)
PADDED = PIXEL_CODE + words(S_CODE_END) * 3
PSBC = PADDED + trailer(0, len(PADDED), 0, distance=len(PADDED) // 4 + 1, slot_count=1)
BLOCK = ps5_code(COMPUTE_CODE, 0xabcd1234)


def patched(data, at, value):
    return data[:at] + struct.pack("<I", value) + data[at + 4:]


def ps5_compute(**more):
    return ps5_header(0, BLOCK, {0x212: RSRC1, 0x213: 8, 0x207: 32, 0x208: 2, 0x209: 1}, {},
                      dispatch_modifier=0x8000, direct=[0xffff, 4], resources=[0x7fff, 0x8000, 8],
                      **more)


SAMPLES = {
    "piglet": piglet(VERTEX_SOURCE, sb(VERTEX, 0, inputs=["position", "st"], outputs=["uv"])),
    "named_inputs": sb(pixel_shdr(SONY, PIXEL_REGISTERS, [], [15, 16]), 1, producer=2,
                       inputs=["colour", "uv"]),
    "sb": sb(PIXEL, 1),
    "shdr": PIXEL,
    "loaded_shdr": patched(patched(PIXEL, 0x18, 0x12345), 0x1c, 0),
    # Its stage block overstates the size, and only its outer header has a hash.
    "psbc": sb(patched(pixel_shdr(PSBC, PIXEL_REGISTERS, [], []), 0x10, len(PSBC) + 20), 1,
               shader_hash=HASH),
    "compute": sb(shdr(4, sony_code(COMPUTE_CODE, 4, HASH, [(0x0a, 0, 0, 3)]), [RSRC1, 8, 0, 0, 0],
                       scratch=5, target=2, constants=bytes(32)),
                  2, attributes=struct.pack("<3H", 8, 4, 2)),
    "sony_code": SONY,
    "wrong_literal": patched(SONY, 4, 3),
    "no_prologue": words(0xbf800000) * 2 + SONY[8:],
    "psbc_code": PSBC,
    "plain_code": plain_code(PIXEL_CODE, 0, HASH),
    "aligned_code": plain_code(PIXEL_CODE, 0, HASH, gap=bytes(12)),
    "code_with_table": plain_code(PIXEL_CODE + words(1, 2, 3), 0, HASH),
    "outputs": vertex_shdr(plain_code(VERTEX_CODE, 1, HASH), [RSRC1, 16, 0, 4, 0], [], [],
                           [(17, 0), (16, 1), (19, 2), (20, 3), (21, 4 | 0xc0)]),
    "inputs": pixel_shdr(SONY, PIXEL_REGISTERS, [],
                         [16, 17 | 1 << 10, 18 | 3 << 8 | 1 << 10, 19 | 1 << 12, 21 | 3 << 14]),
    "ps5_elf": ps5_elf(ps5_compute(), BLOCK),
    "ps5_header": ps5_compute(),
    "ps5_loaded_header": ps5_compute(address=0x700001000),
    "ps5_code": BLOCK,
    "ps5_constants": ps5_code(COMPUTE_CODE, 7, bytes(range(48))),
    "ps5_other_code": ps5_code(COMPUTE_CODE, 7),
    "ps5_vertex": ps5_elf(ps5_header(2, BLOCK, {0x8a: RSRC1}, {}, stages_enabled=0x02402000,
                                     inputs=[3 | 9 << 8 | 3 << 16], outputs=[15 | 1 << 8]), BLOCK),
}

if __name__ == "__main__":
    folder = Path(sys.argv[1])
    folder.mkdir(exist_ok=True)
    for name, data in SAMPLES.items():
        (folder / f"{name}.bin").write_bytes(data)
