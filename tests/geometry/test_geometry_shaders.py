"""What a geometry shader is given, and what it may put out. gfx7's also run on Vulkan's own
geometry stage, so the driver vouches for the orders that are expected here."""

import unittest

import harness as h
from assembler import GFX
from raster import SIZE, Triangle, at, render
from stages import ALL_DRAWS, RouteTest, StagedDraw, some

RESTART = -1
# VGT_PRIMITIVE_TYPE, with the corners of a primitive and the step to the next.
SHAPES = {1: (1, 1), 2: (2, 2), 3: (2, 1), 4: (3, 3), 5: (3, 1), 6: (3, 1), 10: (4, 4), 11: (4, 1),
          12: (6, 6), 13: (6, 2)}

# A pixel for each invocation, with the ids of its vertices, of its primitive and its own.
PROBE = """
    .irp i, 0, 1, 2, 3, 4, 5
        v_mov_b32 v3, 0
        .if \\i < INPUTS
            fetch v3, v[10+\\i], 0
        .endif
        .if \\i % 3 == 0
            v_mov_b32 v[18+\\i/3], 0
        .endif
        v_and_b32 v3, 0xff, v3
        v_lshlrev_b32 v[18+\\i/3], 8, v[18+\\i/3]
        v_or_b32 v[18+\\i/3], v3, v[18+\\i/3]
    .endr
    fetch v3, v10, 1
    v_mov_b32 v4, INVOCATIONS
    v_mad_u32_u24 v3, v3, v4, v7
    v_cvt_f32_u32 v21, v3
    v_mad_u32_u24 v3, v3, 37, v2
    v_cvt_f32_u32 v18, v18
    v_cvt_f32_u32 v19, v19
    v_cvt_f32_u32 v20, v2
    dot v3
"""


def with_adjacency(i, is_last):
    before, after = 2 * i - 2 if i else 1, 2 * i + (5 if is_last else 6)
    if i % 2:
        return [2 * i, 2 * i + 3, 2 * i + 4, after, 2 * i + 2, before]
    return [2 * i, before, 2 * i + 2, after, 2 * i + 4, 2 * i + 3]


def assemble_strip(kind, strip):
    corners, step = SHAPES[kind]
    count = max(len(strip) - corners + step, 0) // step
    for i in range(count):
        order = {5: [i + 1, i + 2, 0], 6: [i, i + 1 + i % 2, i + 2 - i % 2],
                 13: with_adjacency(i, i == count - 1)}
        yield [strip[k] for k in order.get(kind, range(i * step, i * step + corners))]


def probed(kind, ids, instances=range(1), invocations=1):
    """The pixels that PROBE leaves. None among the ids ends a strip."""
    strips, pixels = [[]], {}
    for vertex in ids:
        strips[-1].append(vertex) if vertex is not None else strips.append([])
    primitives = [p for strip in strips for p in assemble_strip(kind, strip)]
    for instance in instances:
        for number, primitive in enumerate(primitives):
            packed = bytes(i % 256 for i in [*primitive, 0, 0, 0, 0, 0][:6])
            for row in range(instance * invocations, (instance + 1) * invocations):
                pixels[(37 * row + number) % 256] = (
                    int.from_bytes(packed[:3], "big"), int.from_bytes(packed[3:], "big"),
                    number, row)
    return pixels


def probe(kind, invocations=1, most=3, shader=PROBE, **options):
    draw = StagedDraw(flat=True, VGT_PRIMITIVE_TYPE=kind, **options)
    draw.symbols.update(INPUTS=SHAPES[kind][0], INVOCATIONS=invocations)
    return draw.geometry(shader, most, invocations=invocations)


class Inputs(RouteTest):
    def test_each_primitive_type(self):
        for kind in some((5, 6, 13, 1, 2, 3, 4, 10, 11, 12) if GFX == 7 else (11, *SHAPES)):
            draw = probe(kind, invocations=2)
            draw.keys.update(vertices=33, instances=2, base_vertex=7, base_instance=1)
            with self.subTest(kind):
                self.check_routes(draw.pixels(probed(kind, range(7, 40), (1, 2), 2)), GFX == 7)

    def test_indices_with_restarts(self):
        """A strip spans many of the first pass's threads, and others are too short to draw."""
        lengths = (2, 9, 0, 150, 1, 6, 7, 11)
        indices = [i for n in lengths for i in (*(7 * k % 101 for k in range(n, 2 * n)), RESTART)]
        indices += range(10)
        ids = [None if i == RESTART else i + 5 for i in indices]
        for kind, size in some(((13, 2), (6, 4), (5, 2), (3, 4), (11, 2))[GFX == 10:]):
            draw = probe(kind, VGT_MULTI_PRIM_IB_RESET_EN=1).index(indices, size)
            draw.keys["base_vertex"] = 5
            with self.subTest(kind):
                self.check(draw.pixels(probed(kind, ids)), options=["general"])

    def test_an_indirect_draw_keeps_its_order_through_many_groups(self):
        indices = [k * k % 251 for k in range(3003)]
        draw = probe(4).index(indices)
        del draw.keys["vertices"]
        draw.keys["indirect"] = {"address": draw.segment(h.words([3000, 3, 3, -2, 0]))}
        ids = [i - 2 for i in indices[3:]]
        self.check(draw.pixels(probed(4, ids, range(3))), options=["general"])

    def test_more_invocations_than_a_group_holds(self):
        invocations = 70 if GFX == 7 else 9
        draw = probe(2, invocations, most=3 if GFX == 7 else 40)
        draw.keys["vertices"] = 6
        self.check_routes(draw.pixels(probed(2, range(6), invocations=invocations)), False)

    @unittest.skipIf(GFX == 7, "its groups have one wave")
    def test_waves_that_meet_at_different_barriers(self):
        shader = PROBE + """
            s_and_b32 s36, s3, 0xf000000
            s_cbranch_scc1 .Llater
            s_barrier
            s_branch .Lmet
        .Llater:
            s_nop 0
            s_barrier
        .Lmet:
        """
        draw = probe(1, most=40, shader=shader)
        draw.keys["vertices"] = 5
        self.check_routes(draw.pixels(probed(1, range(5))), False)

    def test_a_shader_that_adds_its_own_base(self):
        draw = probe(2)
        stage = "export" if GFX == 7 else "primitive"
        draw.code[stage] = draw.code[stage].replace("hand_on", "v_add v16, s[OWN], v16\nhand_on")
        draw.vertex_keys["base_vertex_sgpr"] = 12
        draw.keys.update(vertices=4, base_vertex=20)
        self.check_routes(draw.pixels(probed(2, range(20, 24))), GFX == 7)

    @unittest.skipUnless(GFX == 7, "the passes are the same")
    def test_nothing_to_draw_and_indices_past_their_buffer(self):
        draw = probe(4).index(range(8)).pixels({})
        draw.keys["vertices"] = 2
        self.check(draw, options=["general"])
        del draw.keys["vertices"]
        draw.keys["indirect"] = {"address": draw.segment(h.words([6, 1, 3, 0, 0]))}
        self.check_refused(draw, "dropped primitives: its indices", ["general"])

    @unittest.skipUnless(GFX == 7, "gfx10 has no other way")
    def test_on_chip(self):
        draw = probe(12, invocations=3, on_chip=True)
        draw.keys.update(vertices=100, instances=2)
        self.check_routes(draw.pixels(probed(12, range(100), range(2), 3)), False)


def vertices_at(*places):
    """Emits at those places, moved down by the primitive's id. None is a cut."""
    return "v_cvt_f32_u32 v20, v2\nv_mov_b32 v19, 0\nv_mov_b32 v21, 1.0\n" + "".join(
        f"""v_mov_b32 v16, {h.bits(place[0])}
            v_add_f32 v17, {h.bits(place[1])}, v20
            v_mov_b32 v18, {h.bits(i)}
            emit
        """ if place else "cut\n" for i, place in enumerate(places))


class Outputs(RouteTest):
    def draw(self, shader, most, corners, count=3):
        draw = StagedDraw(flat=True, VGT_PRIMITIVE_TYPE=1).geometry(shader, most, corners)
        draw.keys["vertices"] = count
        return draw

    def test_points(self):
        draw = self.draw(vertices_at((1.5, 0.5), (9.5, 4.5)), 4, corners=1)
        pixels = {SIZE * (y + n) + x: (i, 0, n, 1)
                  for n in range(3) for i, (x, y) in enumerate(((1, 0), (9, 4)))}
        self.check_routes(draw.pixels(pixels), False)

    def test_line_strips(self):
        """A strip of one vertex draws nothing."""
        places = (1, 0.5), (4, 0.5), (9, 0.5), None, (2, 12.5), None, (3, 5.5), (5, 5.5)
        draw = self.draw(vertices_at(*places), 6, corners=2)
        spans = (0, 0, range(1, 4)), (1, 0, range(4, 9)), (6, 5, range(3, 5))
        pixels = {SIZE * (y + n) + x: (i, 0, n, 1)
                  for n in range(3) for i, y, xs in spans for x in xs}
        self.check_routes(draw.pixels(pixels), GFX == 7)

    def test_layers_and_viewports(self):
        shader = f"""
            v_and_b32 v22, 1, v2
            v_lshlrev_b32 v22, 16, v22
            v_or_b32 v22, v2, v22
            {vertices_at((0, 0), (1.5, 0), (0, 1.5))}"""
        draw = self.draw(shader, 3, corners=3)
        draw.symbols["ROUTED"] = 1
        draw.keys["layers"] = 3
        draw.registers.update(SPI_SHADER_POS_FORMAT=0x44, PA_CL_VS_OUT_CNTL=0x2C0000)
        for i, left in enumerate((0, 5)):
            for name, value in (("XSCALE", 8), ("XOFFSET", 8 + left), ("YSCALE", 8), ("YOFFSET", 8),
                                ("ZSCALE", 1), ("ZOFFSET", 0)):
                draw.registers[f"PA_CL_VPORT_{name}_{i}"] = h.bits(value)
        draw.pixels({(SIZE + 1) * SIZE * n + 5 * (n % 2): (0, 0, n, 1) for n in range(3)}, layers=3)
        self.check_routes(draw, GFX == 7)
        if ALL_DRAWS:
            self.check_routes(draw, False, without=["vertex-layer"])

    @unittest.skipUnless(GFX == 7, "the ring is gfx7's")
    def test_stores_that_follow_their_emits_and_a_chosen_vertex(self):
        """Both need private arrays in a geometry stage. The ids wait in scratch."""
        shader = """
            v_and_b32 v3, 1, v2
            v_cmp_eq_u32 vcc, 0, v3
            v_cndmask_b32 v4, v10, v11, vcc
            fetch v4, v4, 0
            v_lshlrev_b32 v3, 2, v3
            buffer_store_dword v4, v3, s[OWN:OWN+3], s18 offen
            s_mov_b32 m0, s17
            .rept 2
                s_sendmsg sendmsg(MSG_GS, GS_OP_EMIT, 0)
                s_sendmsg sendmsg(MSG_GS, GS_OP_EMIT_CUT, 0)
            .endr
            buffer_load_dword v4, v3, s[OWN:OWN+3], s18 offen
            s_waitcnt vmcnt(0)
            v_cvt_f32_u32 v18, v4
            v_cvt_f32_u32 v20, v2
            v_add_f32 v17, 0.5, v20
            v_mov_b32 v19, 0
            v_mov_b32 v21, 1.0
            s_mov_b32 s37, 0
        .Lnext:
            v_mov_b32 v27, s37
            v_mul_u32_u24 v16, 3, v27
            v_cvt_f32_u32 v16, v16
            store_vertex
            s_add_u32 s37, s37, 1
            s_cmp_lt_u32 s37, 4
            s_cbranch_scc1 .Lnext
        """
        draw = StagedDraw(flat=True, VGT_PRIMITIVE_TYPE=2, SPI_TMPRING_SIZE=1 << 12 | 32)
        draw.geometry(shader, 4, corners=2).keys["vertices"] = 8
        draw.own = [0, 4 | 1 << 31, 0xFFFFFFFF, 0x27FAC | 1 << 19 | 3 << 21 | 1 << 23]
        draw.rsrc2["geometry"] = 1
        pixels = {SIZE * n + x: (2 * n + 1 - n % 2, 0, n, 1)
                  for n in range(4) for x in (0, 1, 2, 6, 7, 8)}
        self.check_routes(draw.pixels(pixels), True)

    def test_what_is_refused(self):
        if GFX == 7:
            draw = self.draw("s_sendmsg sendmsg(MSG_GS, GS_OP_EMIT, 1)", 3, 3).pixels({})
            self.check_refused(draw, "unsupported: streams other than 0")
            draw = self.draw("emit", 3, 3).pixels({})
            draw.rsrc2["vertex"] = 1 << 12
            self.check_refused(draw, "unsupported: streamout")
        draw = self.draw("emit", 3, 3).pixels({})
        draw.registers["VGT_PRIMITIVE_TYPE"] = h.QUADS
        self.check_refused(draw, "unsupported: VGT_PRIMITIVE_TYPE is 19")


# It drops the triangles that go clockwise. The first half leaves a vertex in v[16:21].
CULLING = """
    allocate
    s_mov_b32 exec_lo, -1
    thread_id
    v_and_b32 v10, 0xffff, v0
    v_lshrrev_b32 v11, 16, v0
    v_and_b32 v12, 0xffff, v1
    half 0
    {vertex}
    v_lshlrev_b32 v30, 3, v28
    ds_write_b64 v30, v[16:17]
    half 1
    meet
    .irp i, 0, 1, 2
        v_lshlrev_b32 v30, 3, v[10+\\i]
        ds_read_b64 v[2*\\i:2*\\i+1], v30
    .endr
    s_waitcnt lgkmcnt(0)
    .irp i, 2, 3, 4, 5
        v_sub_f32 v[\\i], v[\\i], v[\\i%2]
    .endr
    v_mul_f32 v2, v2, v5
    v_mul_f32 v3, v3, v4
    v_lshl_or_b32 v0, v11, 10, v10
    v_lshl_or_b32 v0, v12, 20, v0
    v_cmp_gt_f32 vcc_lo, v2, v3
    v_cndmask_b32 v0, v0, 0x80000000, vcc_lo
    exp prim v0, off, off, off done
    half 0
    export_vertex
"""


@unittest.skipIf(GFX == 7, "gfx7 has no primitive shaders")
class Culling(RouteTest):
    def test_back_faces_of_a_strip(self):
        vertex = """
            buffer_load_dwordx2 v[16:17], v5, s[VERTICES:VERTICES+3], 0 idxen
            v_cvt_f32_u32 v18, v5
            .irp c, 19, 20, 21
                v_mov_b32 v\\c, 1.0
            .endr
            s_waitcnt vmcnt(0)"""
        points = [(k * 37 % 61 / 4 + 0.125, k * 23 % 59 / 4 + 0.0625) for k in range(30)]
        draw = StagedDraw(points, flat=True, VGT_PRIMITIVE_TYPE=h.STRIP)
        draw.primitive_shader(CULLING.format(vertex=vertex))
        corners = [[at(*point), [i, 1, 1, 1]] for i, point in enumerate(points)]
        made = [Triangle(triangle) for triangle in assemble_strip(h.STRIP, corners)]
        kept = [triangle for triangle in made if triangle.area < 0]
        self.assertTrue(5 < len(kept) < len(made) - 5)
        self.check_routes(draw.target(render(kept, lambda f: f.flat(1))), False)
