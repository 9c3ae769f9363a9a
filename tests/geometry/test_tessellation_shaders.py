"""Each domain and spacing. Where Vulkan's own stages run a draw too, the driver's tessellator
vouches for what is expected of ours."""

import math
import unittest

import harness as h
import stages as s
from assembler import GFX
from raster import SIZE
from stages import RouteTest, StagedDraw, some
from test_geometry_shaders import CULLING, PROBE


def patches(squares):
    """Each is its left, its top and its size. The hull shader takes the points from the last."""
    return [point for x, y, size in squares
            for point in ((99, 99), (x, y + size), (x + size, y), (x, y))]


def surfaces(squares, domain, culled=()):
    pixels = {}
    for number, (left, top, size) in enumerate(squares):
        for y in range(SIZE):
            for x in range(SIZE):
                u, v = (x + 0.5 - left) / size, (y + 0.5 - top) / size
                is_inside = min(u, v) > 0 and (max(u, v) if domain == s.QUADS else u + v) < 1
                if is_inside and number not in culled:
                    pixels[y * SIZE + x] = (u, v, number, 1)
    return pixels


# More than two groups of patches. No pixel's centre is on an edge.
SQUARES = [(k % 4 * 4 + 0.125, k // 4 * 4 + 0.125, 3.5) for k in range(13)]
FACTORS = [[1 + (k * 7 + i * 3) % 11 * 0.7 for i in range(6)] for k in range(13)]
FACTORS[1:5] = [1] * 6, [0.25, 1, 64, 1, 1, 1], [2, 0, 2, 2, 2, 2], [math.nan] + [3] * 5
CULLED = 3, 4


def covered(draw):
    """Vertices are snapped to the rasterizer's grid."""
    draw.expectations[-1]["abs"] = 0.01
    return draw


def along_edge(level, spacing):
    """Where the points of an edge lie. Two short segments grow as the level does."""
    if spacing == s.EQUAL:
        return [i / math.ceil(level) for i in range(math.ceil(level) + 1)]
    odd = spacing == s.ODD
    fine = math.ceil((level + odd) / 2) * 2 - odd
    weight, pairs = 1 - (fine - level) / 2, (fine - 2) // 2
    growing = 2 * (pairs - (1 << pairs.bit_length() - 1)) + 1 if pairs else 0
    half = [(1 - weight) * (i - (i > growing)) / (fine - 2) + weight * i / fine
            for i in range(fine // 2 + 1)]
    return half + [1 - u for u in half]


class Tessellation(RouteTest):
    def test_patches_are_covered_whatever_their_levels(self):
        """Back faces are culled, so each triangle must turn as VGT_TF_PARAM says."""
        shapes = [(s.QUADS, s.ODD, s.CLOCKWISE), (s.TRIANGLES, s.EVEN, s.COUNTERCLOCKWISE),
                  (s.QUADS, s.EVEN, s.COUNTERCLOCKWISE), (s.TRIANGLES, s.ODD, s.CLOCKWISE),
                  (s.QUADS, s.EQUAL, s.CLOCKWISE), (s.TRIANGLES, s.EQUAL, s.CLOCKWISE)]
        for domain, spacing, makes in some(shapes[GFX == 10:]):
            draw = StagedDraw(patches(SQUARES), PA_SU_SC_MODE_CNTL=2 | 4 * (makes == s.CLOCKWISE))
            draw.tessellate(domain, FACTORS, spacing, makes)
            draw.pixels(surfaces(SQUARES, domain, CULLED))
            with self.subTest((domain, spacing)):
                self.check_routes(covered(draw), True)

    @unittest.skipUnless(GFX == 7, "gfx10 is always off chip")
    def test_on_chip_with_indices(self):
        points = patches(SQUARES)
        draw = StagedDraw(points[::-1], on_chip=True).index(range(len(points) - 1, -1, -1))
        draw.tessellate(s.TRIANGLES, FACTORS).pixels(surfaces(SQUARES, s.TRIANGLES, CULLED))
        self.check_routes(covered(draw), False)

    def test_isolines_at_fractional_levels(self):
        """The domain shader marks each u that it meets. The last patch's levels are cut to 12."""
        levels, buckets = (2.5, 3.25, 4.75, 6.5, 9.125, 40), 211
        mark = f"""
            v_mul_f32 v8, {h.bits(buckets - 1)}, v0
            v_add_f32 v8, 0x3e99999a, v8
            v_cvt_u32_f32 v8, v8
            v_mul_u32_u24 v9, {buckets}, v3
            v_add v8, v8, v9
            v_mov_b32 v9, 1
            buffer_store_dword v9, v8, s[OWN:OWN+3], 0 idxen
        """
        squares = [(0, 0.5, 0)] * (len(levels) - 1) + [(2, 1.5, 12)]
        for spacing in some((s.ODD, s.EVEN, s.EQUAL)[GFX == 10:]):
            marks = [0] * buckets * len(levels)
            for number, level in enumerate(levels):
                for u in along_edge(min(level, 12), spacing):
                    marks[buckets * number + int(u * (buckets - 1) + 0.3)] = 1
            draw = StagedDraw(patches(squares), VGT_HOS_MAX_TESS_LEVEL=h.bits(12))
            draw.tessellate(s.ISOLINES, [(level, 2.5) for level in levels], spacing, s.MAKES_LINES,
                            mark + s.FLAT_DOMAIN)
            draw.own = draw.expect_words([0] * len(marks), marks)
            draw.pixels({(1 + 4 * k) * SIZE + 2 + x: ((x + 0.5) / 12, k / 3, len(levels) - 1, 1)
                         for k in range(3) for x in range(12)})
            with self.subTest(spacing):
                self.check_routes(covered(draw), True)

    def test_point_mode(self):
        rim = [(0, 0), (9, 0), (0, 9)]
        shapes = (
            (s.TRIANGLES, (1, 3, 1, 3), [*rim, (3, 0), (6, 0), (2, 2), (5, 2), (2, 5)]),
            (s.QUADS, (3, 1, 1, 1, 3, 3),
             [*rim, (9, 9), (0, 3), (0, 6), (3, 3), (3, 6), (6, 3), (6, 6)]),
            (s.ISOLINES, (1, 3), [(x, y) for x in (0, 9) for y in (0, 3, 6)]))
        for domain, factors, points in some(shapes[GFX == 10:]):
            draw = StagedDraw(patches([(1.5, 1.5, 9)]))
            draw.tessellate(domain, [factors], makes=s.MAKES_POINTS)
            draw.pixels({(1 + y) * SIZE + 1 + x: (x / 9, y / 9, 0, 1) for x, y in points})
            with self.subTest(domain):
                self.check_routes(draw, False)

    def test_a_geometry_shader_gets_the_id_of_its_patch(self):
        shader = "v_mul_f32 v16, 4.0, v0\nv_cvt_u32_f32 v16, v16\nv_mov_b32 v17, 0\n"
        draw = StagedDraw(patches(SQUARES), flat=True, VGT_HOS_MAX_TESS_LEVEL=h.bits(4))
        draw.tessellate(s.ISOLINES, [(k % 3, 1) for k in range(13)], s.EQUAL, s.MAKES_LINES, shader)
        draw.symbols.update(INPUTS=2, INVOCATIONS=1)
        last_segments = {1: 4 << 8, 2: 2 << 16 | 4 << 8}
        draw.geometry(PROBE, 3)
        draw.pixels({k: (last_segments[k % 3], 0, k, 0) for k in range(13) if k % 3})
        self.check_routes(draw, GFX == 7)

    @unittest.skipIf(GFX == 7, "gfx7 has no primitive shaders")
    def test_a_domain_shader_that_culls(self):
        """Every other patch has its axes swapped, and so goes clockwise."""
        points = patches(SQUARES)
        for k in range(0, len(points), 8):
            points[k + 1], points[k + 2] = points[k + 2], points[k + 1]
        draw = StagedDraw(points, VGT_HOS_MAX_TESS_LEVEL=h.bits(8))
        draw.tessellate(s.QUADS, FACTORS, makes=s.COUNTERCLOCKWISE)
        draw.primitive_shader(CULLING.format(vertex=s.MERGED_DOMAIN_ENTRY + s.FLAT_DOMAIN))
        draw.pixels(surfaces(SQUARES, s.QUADS, (*CULLED, *range(0, 13, 2))))
        self.check_routes(covered(draw), False)
