"""Multisampled targets."""

import harness as h
from harness import Draw, DrawTest
from raster import SCENE, fragments, render, triangles

FACES = triangles(SCENE)


def multisampled(draw, shade, name="rgba32_float"):
    draw.keys["samples"] = 4
    return draw.target(render(FACES, shade, samples=4), name)


class Samples(DrawTest):
    def test_a_pixel_is_shaded_once_and_depth_is_each_sample_s(self):
        draw = multisampled(Draw(DB_DEPTH_CONTROL=h.WRITE_DEPTH), lambda f: f.smooth(1))
        self.check(draw.depth(render(FACES, lambda f: [f.z], [1], samples=4)))

    def check_barycentrics(self, vertices, shows_perspective_samples):
        i, j = ("v0", "v1") if shows_perspective_samples else ("v4", "v5")
        draw = Draw(
            f"""
            interp v16, attr0.x, {i}, {j}
            interp v17, attr0.x, v2, v3
            interp v18, attr0.x, v4, v5
            interp v19, attr0.x, v6, v7
            exp4 mrt0, 16
            v_bfe_u32 v20, v8, 8, 4
            v_cvt_f32_u32 v20, v20
            exp mrt1 v20, {i}, {j}, v2 done vm
        """,
            vertices,
            inputs=h.PERSP_SAMPLE
            | h.PERSP_CENTER
            | h.LINEAR_SAMPLE
            | h.LINEAR_CENTER
            | h.ANCILLARY,
        )
        draw.keys["samples"] = 4
        for shade in (
            lambda f: (
                f.linear(1, f.place)[0],
                f.smooth(1)[0],
                f.linear(1, f.place)[0],
                f.linear(1)[0],
            ),
            lambda f: (
                f.sample,
                *f.primitive.linear(f.place)[1:],
                f.primitive.perspective(f.center)[1],
            ),
        ):
            draw.target(render(triangles(vertices), shade, samples=4))
        self.check(draw)
        return [op[2] for op in h.instructions(self.modules[-1]["code"]) if op[0] == h.DECORATE]

    def test_every_kind_of_barycentrics_together(self):
        """lavapipe of Mesa 22.3 divides a sample's value by the centre's w. So those are drawn
        where w is even, and the decorations show that they have perspective."""
        no_perspective, sample = 13, 17
        self.check_barycentrics(SCENE, False)
        level = [[[c / position[3] for c in position], *rest] for position, *rest in SCENE]
        decorations = self.check_barycentrics(level, True)
        self.assertEqual(decorations.count(sample), 3)
        self.assertEqual(decorations.count(no_perspective), 2)

    def test_a_centroid_lies_in_the_triangle_where_the_centre_does_not(self):
        corners = [[1, 0, 0, 0], [0, 1, 0, 0], [0, 0, 1, 0]]
        vertices = [[vertex[0], corners[i % 3]] for i, vertex in enumerate(SCENE)]
        draw = Draw(
            """
        .macro least d, i, j
            interp4 12, attr0, \\i, \\j
            v_min3_f32 \\d, v12, v13, v14
            v_min_f32 \\d, 0, \\d
        .endm
            least v8, v0, v1
            least v9, v2, v3
            least v10, v4, v5
            least v11, v6, v7
            exp4 mrt0, 8, done vm
        """,
            vertices,
            inputs=h.PERSP_CENTER | h.PERSP_CENTROID | h.LINEAR_CENTER | h.LINEAR_CENTROID,
        )

        def shade(f):
            return (
                min(0, *f.primitive.perspective(f.center)),
                0,
                min(0, *f.primitive.linear(f.center)),
                0,
            )

        self.assertLess(min(shade(f)[0] for f in fragments(FACES, 4)), -10 * h.TOLERANCE)
        self.check(multisampled(draw, shade))

    def test_the_position_is_the_centre_s_or_the_sample_s(self):
        at_sample = 2 << 16
        self.check_states(
            multisampled(
                Draw(
                    "exp mrt0 v2, v3, v2, v3 done vm",
                    inputs=h.PERSP_CENTER | h.POS_X | h.POS_Y,
                    SPI_BARYC_CNTL=control,
                ),
                lambda f: (f.place if control else f.center) * 2,
            )
            for control in (0, at_sample)
        )

    def test_coverage_is_an_input(self):
        draw = Draw(
            """
            v_cvt_f32_u32 v2, v2
            exp mrt0 v2, v2, v2, v2 done vm
        """,
            inputs=h.PERSP_CENTER | h.COVERAGE,
        )
        self.check(multisampled(draw, lambda f: [f.coverage] * 4))

    def test_an_exported_mask_drops_samples(self):
        code = """
            interp4 8, attr0
            v_lshrrev_b32 v3, 16, v2
            v_xor_b32 v3, v3, v2
            v_and_b32 v3, 15, v3
            exp mrtz off, off, v3, off
            exp4 mrt0, 8, done vm
        """
        self.check_states(
            multisampled(
                Draw(
                    code,
                    inputs=h.PERSP_CENTER | h.POS_FIXED,
                    SPI_SHADER_Z_FORMAT=9,
                    DB_SHADER_CONTROL=control,
                ),
                lambda f: f.smooth(1) if not control or (f.x ^ f.y) >> f.sample & 1 else None,
            )
            for control in (h.MASK_EXPORT, 0)
        )

    def test_mask_and_stencil_in_a_compressed_export(self):
        draw = Draw(
            """
            interp4 8, attr0
            v_and_b32 v3, 0xff0000, v2
            v_and_b32 v4, 15, v2
            exp mrtz v3, v3, v4, v4 compr
            exp4 mrt0, 8, done vm
        """,
            inputs=h.PERSP_CENTER | h.POS_FIXED,
            SPI_SHADER_Z_FORMAT=7,
            DB_SHADER_CONTROL=h.MASK_EXPORT | h.STENCIL_EXPORT,
            DB_DEPTH_CONTROL=0x701,
            DB_STENCIL_CONTROL=0x30,
            DB_STENCILREFMASK=0xFFFF00,
        )
        multisampled(draw, lambda f: f.smooth(1) if f.x >> f.sample & 1 else None)
        self.check(
            draw.stencil(
                render(FACES, lambda f: [f.y] if f.x >> f.sample & 1 else None, [99], samples=4), 99
            )
        )
