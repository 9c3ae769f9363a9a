"""Writes draws with geometry or tessellation from a few lines of assembly for each shader.

The rings and LDS have layouts of our own, unlike Mesa's. On gfx7 a draw may be on chip, and then
takes its strides and bases from a constant buffer. On gfx1013 the stages are merged, in wave32.

A shader that makes vertices leaves one in v[16:22]: x and y in pixels, a parameter, and a word with
its layer and, from bit 16, its viewport."""

import json
import os
import struct

from assembler import GFX, ISA, WAVE, assemble
from harness import FLAT, SHOW_FLAT, SHOW_PARAMETER, Draw, DrawTest, bits, words
from raster import SIZE

ALL_DRAWS = bool(os.environ.get("GCNSPV_ALL_CASES"))
COMPUTE = 0x20
ISOLINES, TRIANGLES, QUADS = range(3)
EQUAL, ODD, EVEN = 0, 2, 3
MAKES_POINTS, MAKES_LINES, CLOCKWISE, COUNTERCLOCKWISE = range(4)
BLANK = (0, 0, 0, 0)

# In bytes: an ES vertex, an emitted one, a control point, and where the second stage's outputs go.
EXPORTED, EMITTED, POINT, BASE = 12, 36, 20, 2064
FACTORS = 64  # in the constants, six for each patch

# The user SGPRs are V#s of the vertices, the constants, the rings and one for the test.
MACROS = r"""
VERTICES = USER
CONSTANTS = USER + 4
RING = USER + 8
OWN = USER + 12

.macro layout
    .if ON_CHIP
        s_buffer_load_dwordx4 s[32:35], s[CONSTANTS:CONSTANTS+3], 0
        s_waitcnt lgkmcnt(0)
    .else
        s_mov_b32 s32, EXPORTED
        s_mov_b32 s33, EMITTED
        s_mov_b32 s34, POINT
        s_mov_b32 s35, BASE
    .endif
    s_mov_b32 m0, -1
.endm

// v28 = the thread's number in its group.
.macro thread_id
    lane_id v28
    .if GFX == 10
        s_bfe_u32 s36, s3, 4 << 16 | 24
        v_lshl_add_u32 v28, s36, 5, v28
    .endif
.endm

// Switches on a merged stage's threads of the first (0) or second (1) half.
.macro half which
    s_mov_b32 exec_lo, -1
    s_bfe_u32 s36, s3, 8 << 16 | 8 * \which
    lane_id v30
    v_cmpx_gt_u32 s36, v30
.endm

.macro meet
    s_waitcnt lgkmcnt(0)
    s_barrier
.endm

.macro export_vertex
    v_mul_f32 v16, 0.125, v16
    v_mul_f32 v17, 0.125, v17
    v_add_f32 v16, -1.0, v16
    v_add_f32 v17, -1.0, v17
    v_mov_b32 v30, 0.5
    v_mov_b32 v31, 1.0
    .if ROUTED
        v_lshrrev_b32 v29, 16, v22
        exp pos0 v16, v17, v30, v31
        exp pos1 off, off, v22, v29 done
    .else
        exp pos0 v16, v17, v30, v31 done
    .endif
    exp4 param0, 18
.endm

.macro allocate
    s_and_b32 s36, s3, 0xf000000
    s_cbranch_scc1 .Lallocated\@
    s_bfe_u32 s36, s2, 9 << 16 | 22
    s_bfe_u32 s37, s2, 9 << 16 | 12
    s_lshl_b32 s36, s36, 12
    s_or_b32 m0, s36, s37
    s_sendmsg sendmsg(MSG_GS_ALLOC_REQ)
.Lallocated\@:
.endm

// ---- An ES hands on v16 and v17. s42 is its offset in the ring. ----

.macro hand_on
    .if ON_CHIP || GFX == 10
        thread_id
        v_mov_b32 v30, s42
        v_mad_u32_u24 v30, v28, s32, v30
        ds_write2_b32 v30, v16, v17 offset1:1
    .else
        buffer_store_dword v16, off, s[RING:RING+3], s42
        buffer_store_dword v17, off, s[RING:RING+3], s42 offset:4
    .endif
.endm

// ---- A GS has its vertex offsets in v[10:15], its primitive id in v2 and its invocation in v7.
// v27 counts its vertices. ----

.macro fetch d, vertex, word
    v_lshlrev_b32 v30, 2, \vertex
    .if ON_CHIP || GFX == 10
        ds_read_b32 \d, v30 offset:4*\word
    .else
        buffer_load_dword \d, v30, s[RING:RING+3], 0 offen offset:256*\word
    .endif
    s_waitcnt vmcnt(0) lgkmcnt(0)
.endm

.macro place_of_vertex
    v_mov_b32 v30, MOST
    v_mad_u32_u24 v30, v28, v30, v27
    v_mov_b32 v31, s35
    v_mad_u32_u24 v30, v30, s33, v31
.endm

.macro store_vertex
    .if ON_CHIP || GFX == 10
        place_of_vertex
        .if ON_CHIP
            v_add v30, s16, v30
        .endif
        .irp c, 0, 1, 2, 3, 4, 5, 6
            ds_write_b32 v30, v[16+\c] offset:4*\c
        .endr
    .else
        v_lshlrev_b32 v30, 2, v27
        .irp c, 0, 1, 2, 3, 4, 5, 6
            buffer_store_dword v[16+\c], v30, s[RING:RING+3], s16 offen offset:4*\c*MOST
        .endr
    .endif
.endm

// On gfx10 v26 is the strip's length, and each vertex keeps it for the thread that exports it.
.macro emit
    store_vertex
    .if GFX == 10
        v_add v26, 1, v26
        ds_write_b32 v30, v26 offset:28
    .else
        s_mov_b32 m0, s17
        s_sendmsg sendmsg(MSG_GS, GS_OP_EMIT, 0)
        s_mov_b32 m0, -1
    .endif
    v_add v27, 1, v27
.endm

.macro cut
    .if GFX == 10
        v_mov_b32 v26, 0
    .else
        s_mov_b32 m0, s17
        s_sendmsg sendmsg(MSG_GS, GS_OP_CUT, 0)
        s_mov_b32 m0, -1
    .endif
.endm

// A triangle that covers the one pixel of that number.
.macro dot pixel
    v_and_b32 v16, 15, \pixel
    v_bfe_u32 v17, \pixel, 4, 4
    v_cvt_f32_u32 v16, v16
    v_cvt_f32_u32 v17, v17
    emit
    v_add_f32 v16, 0x3fc00000, v16
    emit
    v_add_f32 v16, 0xbfc00000, v16
    v_add_f32 v17, 0x3fc00000, v17
    emit
    cut
.endm

// ---- A DS has u, v, its patch's number and its id in v[0:3]. s40 is the off-chip offset. ----

.macro control_point d, index
    v_mad_u32_u24 v30, v2, 3, \index
    v_mov_b32 v31, s35
    v_mad_u32_u24 v30, v30, s34, v31
    .if ON_CHIP
        ds_read2_b32 v[\d:\d+1], v30 offset1:1
    .else
        buffer_load_dwordx2 v[\d:\d+1], v30, s[RING:RING+3], s40 offen glc
    .endif
    s_waitcnt vmcnt(0) lgkmcnt(0)
.endm
"""

GEOMETRY_ENTRY = """
    v_mov_b32 v10, v0
    v_mov_b32 v11, v1
    .irp c, 0, 1, 2, 3
        v_mov_b32 v[12+\\c], v[3+\\c]
    .endr
    thread_id
    v_mov_b32 v27, 0
    v_mov_b32 v22, 0
"""

COPY = """
    v_lshlrev_b32 v0, 2, v0
    .irp c, 0, 1, 2, 3, 4, 5, 6
        .if ON_CHIP
            v_add v1, s35, v0
            ds_read_b32 v[16+\\c], v1 offset:4*\\c
        .else
            s_mov_b32 s36, 64 * \\c * MOST
            buffer_load_dword v[16+\\c], v0, s[RING:RING+3], s36 offen glc
        .endif
    .endr
    s_waitcnt vmcnt(0) lgkmcnt(0)
    export_vertex
"""

MERGED_GEOMETRY = """
    s_mov_b32 exec_lo, -1
    v_and_b32 v10, 0xffff, v0
    v_lshrrev_b32 v11, 16, v0
    v_and_b32 v12, 0xffff, v1
    v_lshrrev_b32 v13, 16, v1
    v_and_b32 v14, 0xffff, v4
    v_lshrrev_b32 v15, 16, v4
    v_mov_b32 v24, v2
    v_and_b32 v25, 127, v3
    s_mov_b32 s42, 0
    half 0
    {export}
    half 1
    meet
    v_mov_b32 v2, v24
    v_mov_b32 v7, v25
    thread_id
    v_mov_b32 v22, 0
    v_mov_b32 v26, 0
    s_mov_b32 s37, 0
.Lclear:
    v_mov_b32 v27, s37
    place_of_vertex
    ds_write_b32 v30, v26 offset:28
    s_add_u32 s37, s37, 1
    s_cmp_lt_u32 s37, MOST
    s_cbranch_scc1 .Lclear
    v_mov_b32 v27, 0
    {geometry}
    s_mov_b32 exec_lo, -1
    meet
    allocate
    thread_id
    s_bfe_u32 s36, s2, 9 << 16 | 12
    v_cmpx_gt_u32 s36, v28
    v_mov_b32 v31, s35
    v_mad_u32_u24 v30, v28, s33, v31
    .irp c, 0, 1, 2, 3, 4, 5, 6, 7
        ds_read_b32 v[16+\\c], v30 offset:4*\\c
    .endr
    s_waitcnt lgkmcnt(0)
    v_add v0, 1 - CORNERS, v28
    .if CORNERS == 2
        v_lshl_or_b32 v0, v28, 10, v0
    .elseif CORNERS == 3
        v_and_b32 v1, 1, v23
        v_sub_nc_u32 v2, v28, v1
        v_add3_u32 v1, v28, v1, -1
        v_lshl_or_b32 v0, v2, 10, v0
        v_lshl_or_b32 v0, v1, 20, v0
    .endif
    v_cmp_gt_u32 vcc_lo, CORNERS, v23
    v_cndmask_b32 v0, v0, 0x80000000, vcc_lo
    exp prim v0, off, off, off done
    export_vertex
"""

# It has the vertex id in v0, and its number in the group in v1.
LOCAL = """
    buffer_load_dwordx2 v[4:5], v0, s[VERTICES:VERTICES+3], 0 idxen
    v_mul_u32_u24 v30, s34, v1
    s_waitcnt vmcnt(0)
    ds_write2_b32 v30, v4, v5 offset1:1
"""

# It hands on the last three of four control points, backwards. s41 is the factor offset.
HULL = """
    v_and_b32 v2, 0xff, v1
    v_bfe_u32 v1, v1, 8, 5
    v_xor_b32 v30, 3, v1
    v_mad_u32_u24 v30, v2, 4, v30
    v_mul_u32_u24 v30, s34, v30
    ds_read2_b32 v[4:5], v30 offset1:1
    v_mad_u32_u24 v30, v2, 3, v1
    v_mov_b32 v31, s35
    v_mad_u32_u24 v30, v30, s34, v31
    s_waitcnt lgkmcnt(0)
    .if ON_CHIP
        ds_write2_b32 v30, v4, v5 offset1:1
    .else
        buffer_store_dwordx2 v[4:5], v30, s[RING:RING+3], s40 offen glc
    .endif
    v_cmpx eq_u32, 0, v1
    v_mul_u32_u24 v0, 24, v0
    v_mul_u32_u24 v2, 4 * LEVELS, v2
    .irp c, 0, 1, 2, 3, 4, 5
        .if \\c < LEVELS
            buffer_load_dword v4, v0, s[CONSTANTS:CONSTANTS+3], 0 offen offset:FACTORS+4*\\c
            s_waitcnt vmcnt(0)
            buffer_store_dword v4, v2, s[RING:RING+3], s41 offen offset:FIRST_FACTOR+4*\\c glc
        .endif
    .endr
"""

MERGED_HULL = f"""
    s_mov_b32 s40, s2
    s_mov_b32 s41, s4
    s_mov_b32 exec_lo, -1
    v_mov_b32 v8, v0
    v_mov_b32 v9, v1
    half 0
    v_mov_b32 v0, v2
    v_mov_b32 v1, v3
    {LOCAL}
    half 1
    meet
    v_mov_b32 v0, v8
    v_mov_b32 v1, v9
    {HULL}
"""

MERGED_DOMAIN_ENTRY = """
    s_mov_b32 s40, s4
    .irp c, 0, 1, 2, 3
        v_mov_b32 v[\\c], v[5+\\c]
    .endr
"""

# Its parameter is u, v, the patch's id and 1.
FLAT_DOMAIN = """
    control_point 16, 0
    control_point 4, 1
    control_point 6, 2
    .irp c, 0, 1
        v_sub_f32 v[4+\\c], v[4+\\c], v[16+\\c]
        v_sub_f32 v[6+\\c], v[6+\\c], v[16+\\c]
        v_mac_f32 v[16+\\c], v0, v[4+\\c]
        v_mac_f32 v[16+\\c], v1, v[6+\\c]
    .endr
    v_mov_b32 v18, v0
    v_mov_b32 v19, v1
    v_cvt_f32_u32 v20, v3
    v_mov_b32 v21, 1.0
"""

HAND_ON_IDS = """
    v_mov_b32 v16, v0
    v_mov_b32 v17, v3
"""


class StagedDraw(Draw):
    """Call `tessellate`, `geometry` or `primitive_shader`, or the first and one of the others."""

    UNITS = {"local": "LS", "hull": "HS", "export": "ES", "geometry": "GS", "vertex": "VS",
             "primitive": "GS"}
    LDS_FIELDS = {"local": 7, "export": 20, "hull": 18, "primitive": 19}

    def __init__(self, points=((0, 0),), on_chip=False, flat=False, **registers):
        super().__init__(SHOW_FLAT if flat else SHOW_PARAMETER, [[[*p, 0, 0]] for p in points], "-",
                         SPI_PS_INPUT_CNTL_0=FLAT * flat, **registers)
        self.on_chip, self.enabled, self.factors = on_chip, 0, []
        self.own, self.rsrc2, self.code["vertex"] = [0] * 4, {}, None
        self.domain = None
        self.symbols = {"ON_CHIP": int(on_chip), "EXPORTED": EXPORTED, "EMITTED": EMITTED,
                        "POINT": POINT, "BASE": BASE, "FACTORS": FACTORS, "ROUTED": 0}

    def tessellate(self, domain, factors, spacing=EQUAL, makes=CLOCKWISE, shader=FLAT_DOMAIN):
        """`factors` are each patch's, in the ring's order."""
        is_dynamic = GFX == 7 and not self.on_chip
        self.factors = [bits(f) for patch in factors for f in (*patch, 0, 0, 0, 0)[:6]]
        self.symbols.update(LEVELS=2 * domain + 2, FIRST_FACTOR=4 * is_dynamic)
        self.enabled |= 5 | is_dynamic << 8
        self.registers.update(VGT_PRIMITIVE_TYPE=9, VGT_LS_HS_CONFIG=5 | 4 << 8 | 3 << 14,
                              VGT_TF_PARAM=domain | spacing << 2 | makes << 5)
        self.registers.setdefault("VGT_HOS_MAX_TESS_LEVEL", bits(64))
        self.domain = shader
        if GFX == 10:
            self.code["hull"] = MERGED_HULL
            self.code["primitive"] = f"vertex_entry\n{MERGED_DOMAIN_ENTRY}{shader}export_vertex"
            self.rsrc2["primitive"] = 1 << 18
            self.enabled |= 1 << 3 | 1 << 25
            return self
        off_chip = int(not self.on_chip)
        self.code["local"] = LOCAL
        self.code["hull"] = f"s_mov_b32 s40, s16\ns_mov_b32 s41, s{16 + off_chip}\n{HULL}"
        self.code["vertex"] = f"s_mov_b32 s40, s17\n{shader}export_vertex"
        self.rsrc2 = {name: off_chip << 7 for name in ("hull", "export", "vertex")}
        self.enabled |= 1 << 6
        return self

    def geometry(self, shader, most, corners=3, invocations=1):
        self.symbols.update(MOST=most, CORNERS=corners)
        self.enabled = self.enabled & 0x107 | (1 if self.domain else 2) << 3 | 1 << 5
        self.registers.update(VGT_GS_MAX_VERT_OUT=most, VGT_GS_OUT_PRIM_TYPE=corners - 1,
                              VGT_GS_INSTANCE_CNT=invocations << 2 | (invocations > 1),
                              VGT_ESGS_RING_ITEMSIZE=EXPORTED // 4)
        export = f"{self.domain or HAND_ON_IDS}\nhand_on\n"
        if GFX == 10:
            entry = MERGED_DOMAIN_ENTRY if self.domain else "v_mov_b32 v0, v5\nv_mov_b32 v3, v8\n"
            self.code["primitive"] = MERGED_GEOMETRY.format(export=entry + export, geometry=shader)
            return self
        entry = f"s_mov_b32 s40, s16\ns_mov_b32 s42, s{18 if self.domain else 16}\n"
        done = "\ns_mov_b32 m0, s17\ns_sendmsg sendmsg(MSG_GS_DONE, GS_OP_NOP)"
        self.code.update(export=entry + export, geometry=GEOMETRY_ENTRY + shader + done,
                         vertex=COPY)
        self.rsrc2["vertex"] = 0
        self.enabled |= 2 << 6
        item = EMITTED // 4 if self.on_chip else 7
        self.registers.update(VGT_GS_VERT_ITEMSIZE=item, VGT_GSVS_RING_ITEMSIZE=item * most,
                              VGT_GS_MODE=3 | 3 * self.on_chip << 21)
        if self.on_chip:
            self.registers["VGT_GS_ONCHIP_CNTL"] = 30 | 7 << 11
        return self

    def primitive_shader(self, shader):
        self.code["primitive"] = shader
        self.enabled = self.enabled & ~(1 << 25) or 2 << 3
        self.registers["VGT_ESGS_RING_ITEMSIZE"] = 1
        return self

    def index(self, indices, size=2):
        packed = struct.pack(f"<{len(indices)}{'HI'[size > 2]}",
                             *(i % (1 << 8 * size) for i in indices))
        self.keys.update(vertices=len(indices),
                         indices={"address": self.segment(packed), "type": f"u{8 * size}"})
        return self

    def pixels(self, values, layers=1):
        """Expects those pixels, by number, and no others."""
        return self.target([values.get(i, BLANK) for i in range(layers * SIZE * SIZE)])

    def write(self, folder):
        constants = words([EXPORTED, EMITTED, POINT, BASE] + [0] * 12 + self.factors)
        user = (self.user["vertex"] + self.buffer(self.segment(constants), len(constants), 0)
                + [0] * 4 + self.own)
        user[7] |= (GFX == 10) << 28 | (GFX == 10) << 29  # it counts bytes
        prologue = "".join(f"{name} = {value}\n" for name, value in self.symbols.items()) + MACROS
        case = {"isa": ISA, "memory": self.memory, "expect": self.expectations}
        for i, (name, unit) in enumerate(self.UNITS.items()):
            if not self.code.get(name):
                continue
            has_lds = name in self.LDS_FIELDS and (name != "hull" or GFX == 10)
            lds = (24 << self.LDS_FIELDS[name]) if has_lds else 0
            case[name] = {
                "code": self.file(assemble(f"{prologue}\nlayout\n{self.code[name]}\ns_endpgm")),
                "address": 0x1_0020_0000 + (i << 20),
                "wave_size": WAVE,
                "user_data": user,
                "registers": {
                    f"SPI_SHADER_PGM_RSRC1_{unit}": 0x032C01CF if GFX == 7 else 0x722C0007,
                    f"SPI_SHADER_PGM_RSRC2_{unit}": 16 << 1 | lds | self.rsrc2.get(name, 0)},
                **(self.vertex_keys if len(case) == 3 else {})}
        case["pixel"] = self.stage("pixel", 0x1_0010_0000, "s_mov_b32 m0, s0", {
            "SPI_SHADER_PGM_RSRC1_PS": 0x002C01CF if GFX == 7 else 0x022C0007})
        case["draw"] = {**self.keys, "registers": {
            "SPI_SHADER_COL_FORMAT": 9, "VGT_SHADER_STAGES_EN": self.enabled | (GFX == 10) << 13,
            **self.registers}}
        for name, data in self.files.items():
            (folder / name).write_bytes(data)
        (folder / "case.json").write_text(json.dumps(case, indent=1))


def some(items, count=1):
    """A draw costs the driver several compiles, so by default a test makes only its first."""
    return list(items)[:None if ALL_DRAWS else count]


class RouteTest(DrawTest):
    def took_general_route(self):
        return self.modules[0]["stage"] == COMPUTE

    def check_routes(self, draw, is_native, without=()):
        """Renders by the default route and, unless that is the general one, by that too."""
        self.check(draw, without)
        self.assertEqual(self.took_general_route(), not is_native)
        if is_native:
            self.check(draw, without, options=["general"])
            self.assertTrue(self.took_general_route())
