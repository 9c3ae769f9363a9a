"""From a pixel shader's exports to its targets."""

import harness as h
from assembler import GFX
from harness import Bits, Draw, DrawTest
from raster import SCENE, covering, render, triangles

FACES = triangles(SCENE)
ZERO, R32, GR32, AR32, FP16, UNORM16, SNORM16, UINT16, SINT16, ABGR32 = range(10)
CLEAR = (0.25, 0.5, 0.75, 0.375)

# CB_BLENDn_CONTROL.
ONE, SOURCE, SOURCE_ALPHA, INVERSE_ALPHA, SECOND, INVERSE_SECOND_ALPHA = 1, 2, 4, 5, 15, 18
ADD, MIN, MAX = 0, 2, 3


def blend(source, function, target):
    return 1 << 30 | target << 8 | function << 5 | source


def signed(half):
    return half - (half & 0x8000) * 2


class Formats(DrawTest):
    def test_a_compressed_export_means_what_its_format_says(self):
        halves = [(0x3C00, 0xC100, 0x0400, 0x7BFF), (0x8000, 0x0000, 0x3555, 0xB800)]
        floats = [(1, -2.5, 2**-14, 65504), (0, 0, 0.333251953125, -0.5)]
        vertices = [
            [vertex[0], [Bits(b << 16 | a), Bits(d << 16 | c), 0, 0]]
            for i, vertex in enumerate(SCENE)
            for a, b, c, d in [halves[i // 3]]
        ]
        code = """
            v_interp_mov_f32 v8, p0, attr0.x
            v_interp_mov_f32 v9, p0, attr0.y
            exp mrt0 v8, v8, v9, v9 done compr vm
        """

        def draw(export_format, name, convert):
            def shade(f):
                face = 0 if f.primitive.is_front else 1
                return [convert(half) for half in halves[face]] if convert else floats[face]

            return Draw(
                code, vertices, SPI_PS_INPUT_CNTL_0=h.FLAT, SPI_SHADER_COL_FORMAT=export_format
            ).target(render(FACES, shade), name, tolerance=1e-6)

        self.check_states(
            draw(*row)
            for row in (
                (FP16, "rgba16_float", None),
                (FP16, "rgba32_float", None),
                (UNORM16, "rgba16_unorm", int),
                (UNORM16, "rgba32_float", lambda n: n / 65535),
                (SNORM16, "rgba32_float", lambda n: max(signed(n) / 32767, -1)),
                (UINT16, "rgba16_uint", int),
                (SINT16, "rgba16_sint", signed),
                (SINT16, "rgba32_sint", signed),
            )
        )

    def test_halves_of_a_constant_that_the_driver_folds(self):
        draw = Draw(
            """
            v_sqrt_f32 v8, 9.0
            v_and_b32 v8, 0x40000000, v8
            exp mrt0 v8, v8, v8, v8 done compr vm
        """,
            SCENE,
            SPI_SHADER_COL_FORMAT=FP16,
        )
        self.check(draw.target(render(FACES, lambda f: (0, 2, 0, 2))))

    def test_whole_words_go_to_any_type_of_target(self):
        values = [h.bits(1.5), h.bits(-2), h.bits(0.25), h.bits(-1e9)]
        vertices = [[vertex[0], [Bits(word) for word in values]] for vertex in SCENE]
        self.check_states(
            Draw(h.SHOW_FLAT, vertices, SPI_PS_INPUT_CNTL_0=h.FLAT).target(
                render(FACES, lambda f: texel), name
            )
            for name, texel in (
                ("rgba32_float", (1.5, -2, 0.25, -1e9)),
                ("rgba32_uint", values),
                ("rgba32_sint", [word - (word >> 31 << 32) for word in values]),
                ("rgba8_unorm", (255, 0, 64, 0)),
                ("rgba8_srgb", (255, 0, 137, 0)),
            )
        )

    def test_a_narrow_format_takes_some_components(self):
        def draw(export_format, mask, name, sources):
            return Draw(SPI_SHADER_COL_FORMAT=export_format, CB_SHADER_MASK=mask).target(
                render(
                    FACES,
                    lambda f: [
                        old if c is None else f.smooth(1)[c] for c, old in zip(sources, CLEAR)
                    ],
                    CLEAR[:len(sources)],
                ),
                name,
                CLEAR,
            )

        alpha = 3 if GFX == 7 else 1  # where 32_AR has it
        self.check_states(
            draw(*row)
            for row in (
                (R32, 1, "r32_float", [0]),
                (GR32, 3, "rg32_float", [0, 1]),
                (AR32, 9, "rgba32_float", [0, None, None, alpha]),
                (ABGR32, 5, "rgba32_float", [0, None, 2, None]),
                (ZERO, 0, "rgba32_float", [None] * 4),
            )
        )

    def test_swaps(self):
        def draw(name, data_format, swap, order):
            info = data_format << 2 | 7 << 8 | swap << 11
            return Draw(CB_COLOR0_INFO=info).target(
                render(
                    FACES, lambda f: [f.smooth(1)["rgba".index(c)] for c in order], [0] * len(order)
                ),
                name,
            )

        self.check_states(
            draw(name, data_format, swap, order)
            for name, data_format, orders in (
                ("rgba32_float", 14, ("rgba", "bgra", "abgr", "argb")),
                ("rg32_float", 11, ("rg", "ra", "gr", "ar")),
                ("r32_float", 4, "rgba"),
            )
            for swap, order in enumerate(orders)
        )

    def test_a_write_mask_follows_the_swap(self):
        draw = Draw(
            CB_COLOR0_INFO=14 << 2 | 7 << 8 | 1 << 11, CB_SHADER_MASK=0xB, CB_TARGET_MASK=0xD
        )
        self.check(
            draw.target(
                render(FACES, lambda f: (*CLEAR[:2], f.smooth(1)[0], f.smooth(1)[3]), CLEAR),
                clear=CLEAR,
            )
        )

    def test_exports_in_both_arms_of_a_branch(self):
        code = """
            s_cmp_eq_u32 s0, 0
            s_cbranch_scc1 second
            interp4 8, attr0
            exp4 mrt0, 8, done vm
            s_endpgm
        second:
            interp4 12, attr1
            exp4 mrt0, 12, done vm
        """

        def draw(first):
            made = Draw(code).target(render(FACES, lambda f: f.smooth(1 if first else 2)))
            made.user["pixel"] = [first]
            return made

        self.check_states(draw(first) for first in (0, 1))


class GenericFormats(Formats):
    generic = True


class Blending(DrawTest):
    def test_a_second_export_is_a_target_or_a_source(self):
        code = """
            interp4 8, attr0
            interp4 12, attr1
            exp4 mrt0, 8
            exp4 mrt1, 12, done vm
        """
        two = Draw(code, CB_BLEND0_CONTROL=0)
        two.target(render(FACES, lambda f: f.smooth(1))).target(
            render(FACES, lambda f: f.smooth(2))
        )
        dual = Draw(
            code,
            CB_BLEND0_CONTROL=blend(SECOND, ADD, INVERSE_SECOND_ALPHA),
            SPI_SHADER_COL_FORMAT=0x99,
        )
        dual.target(
            render(
                FACES,
                lambda f: [
                    a * b + old * (1 - f.smooth(2)[3])
                    for a, b, old in zip(f.smooth(1), f.smooth(2), CLEAR)
                ],
                CLEAR,
            ),
            clear=CLEAR,
        )
        self.check_states([two, dual])
        self.check_refused(dual, "missing.feature", without=["dual-source"])

    def test_exports_go_to_the_targets_that_have_a_mask(self):
        code = """
            interp4 8, attr0
            interp4 12, attr1
            exp4 mrt0, 8
            exp4 mrt1, 12, done vm
        """

        def draw(formats, masks, vectors):
            made = Draw(code, SPI_SHADER_COL_FORMAT=formats, CB_SHADER_MASK=masks)
            for vector in vectors:
                texels = render(FACES, lambda f: vector and f.smooth(vector), CLEAR)
                made.target(texels, clear=CLEAR)
            return made

        self.check_states(
            [
                draw(0x99, 0x00FF, (1, 2, None, None)),
                draw(0x99, 0xF0F0, (None, 1, None, 2)),
                draw(0x90, 0x0F00, (None, None, 2, None)),
                draw(0x99, 0x00F0, (None, 2, None, None)),  # a format only fills the gap
            ]
        )

    def test_factors_apply_under_min_and_max(self):
        equations = {
            blend(SOURCE_ALPHA, ADD, INVERSE_ALPHA): lambda new, alpha, old: new * alpha
            + old * (1 - alpha),
            blend(ONE, MAX, ONE): lambda new, alpha, old: max(new, old),
            blend(SOURCE_ALPHA, MAX, ONE): lambda new, alpha, old: max(new * alpha, old),
            blend(INVERSE_ALPHA, MIN, ONE): lambda new, alpha, old: min(new * (1 - alpha), old),
            blend(SOURCE, MIN, ONE): lambda new, alpha, old: min(new * new, old),
        }
        self.check_states(
            Draw(CB_BLEND0_CONTROL=control).target(
                render(
                    FACES,
                    lambda f: [
                        equation(new, f.smooth(1)[3], old) for new, old in zip(f.smooth(1), CLEAR)
                    ],
                    CLEAR,
                ),
                clear=CLEAR,
            )
            for control, equation in equations.items()
        )
        self.assertNotIn(h.CAVEAT_DRAW_STATE, self.modules[-1]["caveats"])

    def test_a_factor_on_the_target_under_max_is_reported(self):
        draw = Draw(CB_BLEND0_CONTROL=blend(ONE, MAX, SOURCE_ALPHA))
        self.check(draw.target(render(FACES, lambda f: f.smooth(1))))
        self.assertIn(h.CAVEAT_DRAW_STATE, self.modules[-1]["caveats"])


class DepthAndStencil(DrawTest):
    def test_each_export_needs_its_enable(self):
        code = """
            interp v8, attr0.x
            v_and_b32 v9, 0xff, v2
            exp mrtz v8, v9, off, off done vm
        """
        replace_with_42 = {
            "DB_DEPTH_CONTROL": h.WRITE_DEPTH | 0x701,
            "DB_STENCIL_CONTROL": 0x30,
            "DB_STENCILREFMASK": 0xFFFF00 | 42,
        }

        def draw(control):
            made = Draw(
                code,
                inputs=h.PERSP_CENTER | h.POS_FIXED,
                SPI_SHADER_Z_FORMAT=GR32,
                DB_SHADER_CONTROL=control,
                **replace_with_42
            )
            made.depth(
                render(FACES, lambda f: [f.smooth(1)[0] if control & h.Z_EXPORT else f.z], [1])
            )
            return made.stencil(
                render(FACES, lambda f: [f.x if control & h.STENCIL_EXPORT else 42], [99]), 99
            )

        self.check_states(draw(control) for control in range(4))

    def test_an_exported_depth_is_tested(self):
        vertices = covering(lambda x, y: [x / 16, y / 16, 0, 1], z=lambda x, y: 0.875)
        draw = Draw(
            """
            interp4 8, attr0
            exp mrtz v8, off, off, off
            exp4 mrt0, 8, done vm
        """,
            vertices,
            SPI_SHADER_Z_FORMAT=R32,
            DB_SHADER_CONTROL=h.Z_EXPORT,
            DB_DEPTH_CONTROL=0x16,
        )
        draw.target(render(triangles(vertices), lambda f: f.smooth(1) if f.x < 8 else None))
        self.check(
            draw.depth(render(triangles(vertices), lambda f: [min(f.smooth(1)[0], 0.5)]), 0.5)
        )

    def test_conservative_depth(self):
        greater, less = 14, 15  # SPIR-V's execution modes
        for bound, z, mode in ((0, 0.5, None), (1, 0.875, less), (2, 0.125, greater)):
            vertices = covering(lambda x, y: [0.25 + x / 32, 0, 0, 1], z=lambda x, y: z)
            draw = Draw(
                """
                interp v8, attr0.x
                exp mrtz v8, off, off, off done vm
            """,
                vertices,
                SPI_SHADER_Z_FORMAT=R32,
                DB_SHADER_CONTROL=h.Z_EXPORT | bound << 13,
                DB_DEPTH_CONTROL=0x16,
            )
            draw.depth(render(triangles(vertices), lambda f: [min(f.smooth(1)[0], 0.5)]), 0.5)
            self.check(draw, reuse=bound > 0)
            module = h.instructions(self.modules[-1]["code"])
            modes = {op[2] for op in module if op[0] == h.EXECUTION_MODE}
            self.assertEqual(modes & {greater, less}, {mode} - {None})

    def test_a_draw_without_a_pixel_shader(self):
        self.check(
            Draw(None, DB_DEPTH_CONTROL=h.WRITE_DEPTH).depth(render(FACES, lambda f: [f.z], [1]))
        )
