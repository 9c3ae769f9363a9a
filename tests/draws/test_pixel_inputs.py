"""What a pixel shader starts with, and every way to read a parameter."""

import struct
import unittest

import harness as h
from assembler import GFX
from harness import Bits, Draw, DrawTest
from raster import SCENE, render, triangles

FACES = triangles(SCENE)


class Parameters(DrawTest):
    def test_the_usual_pair_needs_no_generated_stage(self):
        self.check(Draw().target(render(FACES, lambda f: f.smooth(1))))
        self.assertEqual([module["form"] for module in self.modules], [h.PER_LANE] * 2)

    def test_an_input_is_any_parameter_flat_or_smooth_or_a_default(self):
        sources = {
            0: lambda f: f.smooth(1),
            1: lambda f: f.smooth(2),
            h.FLAT: lambda f: f.flat(1),
            h.FLAT | 1: lambda f: f.flat(2),
            h.USE_DEFAULT: lambda f: (0, 0, 0, 0),
            h.USE_DEFAULT | 0x100: lambda f: (0, 0, 0, 1),
            h.USE_DEFAULT | 0x200: lambda f: (1, 1, 1, 0),
            h.USE_DEFAULT | 0x300: lambda f: (1, 1, 1, 1),
        }
        clear = (7, 7, 7, 7)
        self.check_states(
            Draw(SPI_PS_INPUT_CNTL_0=control).target(render(FACES, shade, clear), clear=clear)
            for control, shade in sources.items()
        )

    def test_one_parameter_is_read_flat_smooth_and_linear(self):
        draw = Draw(
            """
            interp4 8, attr0
            interp4 12, attr1
            interp4 16, attr0, v2, v3
            exp4 mrt0, 8
            exp4 mrt1, 12
            exp4 mrt2, 16, done vm
        """,
            inputs=h.PERSP_CENTER | h.LINEAR_CENTER,
            SPI_PS_INPUT_CNTL_0=1,
            SPI_PS_INPUT_CNTL_1=h.FLAT | 1,
        )
        for shade in (lambda f: f.smooth(2), lambda f: f.flat(2), lambda f: f.linear(2)):
            draw.target(render(FACES, shade))
        self.check(draw)

    def test_a_flat_input_keeps_its_bits(self):
        patterns = [Bits(word) for word in (1, 0x7FC12345, 0xFF800001, 0x80000000)]
        vertices = [
            [vertex[0], patterns[i % 4:] + patterns[:i % 4]] for i, vertex in enumerate(SCENE)
        ]
        draw = Draw(h.SHOW_FLAT, vertices, SPI_PS_INPUT_CNTL_0=h.FLAT)
        self.check(draw.target(render(triangles(vertices), lambda f: f.flat(1)), "rgba32_uint"))

    def test_a_move_reads_the_first_vertex_and_the_differences(self):
        code = """
            v_interp_mov_f32 v8, p0, attr0.y
            v_interp_mov_f32 v9, p10, attr0.y
            v_interp_mov_f32 v10, p20, attr0.y
            v_interp_mov_f32 v11, p20, attr0.w
            exp4 mrt0, 8, done vm
        """

        def smooth(f):
            a, b, c = (vertex[2] for vertex in f.vertices)
            return a[1], b[1] - a[1], c[1] - a[1], c[3] - a[3]

        def passed_through(f):
            a, b, c = (vertex[2] for vertex in f.vertices)
            return a[1], b[1], c[1], c[3]

        shades = {
            1: smooth,
            h.FLAT | 1: lambda f: (f.flat(2)[1], 0, 0, 0),
            h.FLAT | h.USE_DEFAULT | 1: passed_through,
            h.USE_DEFAULT | 0x300: lambda f: (1, 0, 0, 0),
        }
        self.check_states(
            Draw(code, SPI_PS_INPUT_CNTL_0=control).target(render(FACES, shade))
            for control, shade in shades.items()
        )

    def test_barycentrics_that_the_shader_has_changed(self):
        draw = Draw(
            """
            v_mul_f32 v2, 0.5, v1
            interp4 8, attr0, v2, v0
            exp4 mrt0, 8, done vm
        """
        )

        def shade(f):
            _, i, j = f.primitive.perspective(f.center)
            return f.mix(1, (1 - j / 2 - i, j / 2, i))

        draw.target(render(FACES, shade))
        self.check(draw)
        self.check(draw, without=["barycentrics", "geometry"])
        self.check_refused(
            draw, "missing.feature", without=["barycentrics", "geometry", "tessellation"]
        )

    def test_the_first_half_of_a_pair_alone(self):
        draw = Draw(
            """
            v_interp_p1_f32 v8, v0, attr0.x
            v_mov_b32 v9, 2.0
            v_interp_p2_f32 v9, v1, attr0.y
            interp v10, attr0.z
            exp mrt0 v8, v9, v10, v10 done vm
        """
        )

        def shade(f):
            _, i, j = f.primitive.perspective(f.center)
            z = f.smooth(1)[2]
            return f.mix(1, (1 - i, i, 0))[0], 2 + f.mix(1, (-j, 0, j))[1], z, z

        self.check(draw.target(render(FACES, shade)))

    def test_a_pair_under_a_branch(self):
        draw = Draw(
            """
            interp4 8, attr0
            v_cmp_gt_f32 VCC, 8.0, v2
            s_and_saveexec_bW mask4, VCC
            s_cbranch_execz skip
            interp4 8, attr1
        skip:
            s_mov_bW EXEC, mask4
            exp4 mrt0, 8, done vm
        """,
            inputs=h.PERSP_CENTER | h.POS_X,
        )
        self.check(draw.target(render(FACES, lambda f: f.smooth(2 if f.x < 8 else 1))))

    @unittest.skipIf(GFX == 7, "gfx7 can't interpolate halves")
    def test_halves(self):
        def pack(low, high):
            return Bits(struct.unpack("<I", struct.pack("<ee", low, high))[0])

        vertices = [
            [position, [pack(*first[:2]), pack(*first[2:]), 0, 0]] for position, first, _ in SCENE
        ]
        packed_halves = 1 << 19 | 3 << 24
        draw = Draw(
            """
            v_interp_p1ll_f16 v8, v0, attr0.x
            v_interp_p2_f16 v8, v1, attr0.x, v8
            v_interp_p1ll_f16 v9, v0, attr0.x high
            v_interp_p2_f16 v9, v1, attr0.x, v9 high
            v_interp_mov_f32 v4, p0, attr0.y
            v_interp_p1lv_f16 v10, v0, attr0.y, v4
            v_interp_p2_f16 v10, v1, attr0.y, v10
            v_interp_p1lv_f16 v11, v0, attr0.y, v4 high
            v_interp_p2_f16 v11, v1, attr0.y, v11 high
        .irp v, v8, v9, v10, v11
            v_cvt_f32_f16 \\v, \\v
        .endr
            exp4 mrt0, 8, done vm
        """,
            vertices,
            SPI_PS_INPUT_CNTL_0=packed_halves,
        )
        self.check(draw.target(render(FACES, lambda f: f.smooth(1))))


class GenericParameters(Parameters):
    generic = True


class SystemValues(DrawTest):
    def test_every_input_at_once(self):
        draw = Draw(
            """
            exp mrt0 v0, v1, v2, v3
            exp mrt1 v4, v5, v9, v10
            exp mrt2 v11, v12, v13, v14
            exp mrt3 v6, v7, v8, v20
            exp mrt4 v16, v17, v18, v19
            v_bfe_u32 v24, v21, 8, 4
            v_bfe_u32 v25, v21, 16, 11
            exp mrt5 v24, v25, v22, v23 done vm
        """,
            inputs=0xFFFF,
        )

        def perspective(f):
            return f.primitive.perspective(f.center)[1:]

        def linear(f):
            return f.primitive.linear(f.center)[1:]

        def pulled(f):
            over_w = f.primitive.over_w(f.center)
            return *over_w[1:], sum(over_w), 1 if f.primitive.is_front else -1

        for shade in (
            lambda f: perspective(f) * 2,
            lambda f: perspective(f) + linear(f),
            lambda f: linear(f) * 2,
            pulled,
            lambda f: (*f.center, f.z, f.smooth(0)[3]),
        ):
            draw.target(render(FACES, shade))
        self.check(draw.target(render(FACES, lambda f: (0, 0, 1, f.y << 16 | f.x)), "rgba32_uint"))

    def test_the_addresses_place_the_inputs_that_are_enabled(self):
        draw = Draw(
            """
            interp v8, attr0.x, v2, v3
            exp mrt0 v8, v8, v7, v9 done vm
        """,
            inputs=h.PERSP_CENTER | h.POS_X | h.POS_W,
            SPI_PS_INPUT_ADDR=h.PERSP_SAMPLE
            | h.PERSP_CENTER
            | h.PULL_MODEL
            | h.POS_X
            | h.POS_Y
            | h.POS_W,
        )
        self.check(
            draw.target(
                render(FACES, lambda f: (f.smooth(1)[0],) * 2 + (f.center[0], f.smooth(0)[3]))
            )
        )
        self.assertFalse(self.modules[-1]["flags"] & 0x100, "it runs for each sample")

    def test_the_form_of_the_face_and_the_position(self):
        all_bits, upper_left = 1 << 24, 1 << 20

        def draw(control):
            faces = (0, 1) if control & all_bits else (h.bits(-1), h.bits(1))
            offset = 0 if control & upper_left else 0.5
            return Draw(
                "exp mrt0 v2, v3, v4, v4 done vm",
                inputs=h.PERSP_CENTER | h.POS_X | h.POS_Y | h.FRONT_FACE,
                SPI_BARYC_CNTL=control,
            ).target(
                render(
                    FACES,
                    lambda f: (
                        h.bits(f.x + offset),
                        h.bits(f.y + offset),
                        *[faces[f.primitive.is_front]] * 2,
                    ),
                ),
                "rgba32_uint",
            )

        self.check_states(draw(control) for control in (0, all_bits, upper_left))
