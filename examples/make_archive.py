#!/usr/bin/env python3
"""Writes archive.bin, which ./dev demo dumps: small shaders in the consoles' containers."""

from pathlib import Path

from console_formats import (piglet, pixel_shdr, ps5_code, ps5_elf, ps5_header, sb, shdr, sony_code,
                             vertex_shdr, words)

RSRC1 = 0x000c0043  # 16 VGPRs, and denormals in doubles only

VERTEX_SOURCE = """\
attribute vec2 position, coordinate;
uniform vec2 scale;
varying vec2 uv;
void main() { gl_Position = vec4(position * scale, 0.0, 1.0); uv = coordinate; }
"""
VERTEX_CODE = words(
    0xbe802100,              # s_swappc_b64 s[0:1], s[0:1]
    0xc2400500,              # s_buffer_load_dwordx2 s[0:1], s[4:7], 0x0
    0xbf8c007f,              # s_waitcnt lgkmcnt(0)
    0x10000800,              # v_mul_f32 v0, s0, v4
    0x10020a01,              # v_mul_f32 v1, s1, v5
    0x7e040280,              # v_mov_b32 v2, 0
    0x7e0602f2,              # v_mov_b32 v3, 1.0
    0xf80008cf, 0x03020100,  # exp pos0 v0, v1, v2, v3 done
    0xf800020f, 0x03020908,  # exp param0 v8, v9, v2, v3
    0xbf810000)              # s_endpgm
VERTEX_SLOTS = [(0x12, 0, 0, 0), (0x17, 0, 2, 0x10), (0x02, 0, 4, 0)]
VERTEX = vertex_shdr(sony_code(VERTEX_CODE, 1, 0x5a17c0de00000001, VERTEX_SLOTS),
                     [RSRC1, 8 << 1, 0, 4, 0], VERTEX_SLOTS, [(0, 4, 2), (1, 8, 2)], [(15, 0)])

PIXEL_CODE = words(
    0xbefc030c,              # s_mov_b32 m0, s12
    0xbe8e047e,              # s_mov_b64 s[14:15], exec
    0xbefe0a7e,              # s_wqm_b64 exec, exec
    0xc8080000,              # v_interp_p1_f32 v2, v0, attr0.x
    0xc8090001,              # v_interp_p2_f32 v2, v1, attr0.x
    0xc80c0100,              # v_interp_p1_f32 v3, v0, attr0.y
    0xc80d0101,              # v_interp_p2_f32 v3, v1, attr0.y
    0xf0800f00, 0x00400002,  # image_sample v[0:3], v[2:3], s[0:7], s[8:11] dmask:0xf
    0xbefe040e,              # s_mov_b64 exec, s[14:15]
    0xbf8c0f70,              # s_waitcnt vmcnt(0)
    0x5e000300,              # v_cvt_pkrtz_f16_f32 v0, v0, v1
    0x5e020702,              # v_cvt_pkrtz_f16_f32 v1, v2, v3
    0xf8001c0f, 0x00000100,  # exp mrt0 v0, v0, v1, v1 done compr vm
    0xbf810000)              # s_endpgm
PIXEL_SLOTS = [(0x00, 0, 0, 3), (0x01, 0, 8, 0)]
PIXEL_REGISTERS = [RSRC1, 12 << 1, 0, 4, 2, 2, 1, 0, 0x10, 0xf]
PIXEL = pixel_shdr(sony_code(PIXEL_CODE, 0, 0x5a17c0de00000002, PIXEL_SLOTS), PIXEL_REGISTERS,
                   PIXEL_SLOTS, [15])

# The same on both consoles.
COMPUTE_CODE = words(
    0x34000082,              # v_lshlrev_b32 v0, 2, v0
    0xe0301000, 0x80000100,  # buffer_load_dword v1, v0, s[0:3], 0 offen
    0xbf8c0f70,              # s_waitcnt vmcnt(0)
    0x06020301,              # v_add_f32 v1, v1, v1
    0xe0701000, 0x80000100,  # buffer_store_dword v1, v0, s[0:3], 0 offen
    0xbf810000)              # s_endpgm
COMPUTE = shdr(4, sony_code(COMPUTE_CODE, 4, 0x5a17c0de00000003, [(0x04, 0, 0, 0)]),
               [RSRC1, 4 << 1, 128, 1, 1])

PS5_PIXEL_CODE = ps5_code(words(
    0xbefc0300,              # s_mov_b32 m0, s0
    0xc8080000,              # v_interp_p1_f32 v2, v0, attr0.x
    0xc8090001,              # v_interp_p2_f32 v2, v1, attr0.x
    0x7e0602f2,              # v_mov_b32 v3, 1.0
    0xd5410002, 0x03c1e102,  # v_mad_f32 v2, v2, 0.5, 0.5
    0xf800180f, 0x03020202,  # exp mrt0 v2, v2, v2, v3 done vm
    0xbf810000), 0x5a170004)  # s_endpgm
PS5_PIXEL_HEADER = ps5_header(1, PS5_PIXEL_CODE, {0x0a: RSRC1, 0x0b: 0},
                              {0x1b3: 2, 0x1b4: 2, 0x1b6: 1, 0x1c5: 9, 0x08f: 0xf}, inputs=[15])


def archive() -> bytes:
    """Odd lengths between the shaders leave them unaligned, as real archives do."""
    return b"".join([
        b"quad.vert",
        piglet(VERTEX_SOURCE, sb(VERTEX, 0, inputs=["position", "coordinate"], outputs=["uv"])),
        b"texture.frag", sb(PIXEL, 1),
        b"double.comp", sb(COMPUTE, 2),
        b"ramp.frag", ps5_elf(PS5_PIXEL_HEADER, PS5_PIXEL_CODE),
        b"copy_of_texture.frag", sb(PIXEL, 1)])


if __name__ == "__main__":
    Path(__file__).with_name("archive.bin").write_bytes(archive())
