"""Primitive types, and the stages that are generated for those that Vulkan lacks."""

import harness as h
from harness import Draw, DrawTest
from raster import SCENE, SIZE, Rectangle, Triangle, at, covering, render

GEOMETRY, TESSELLATION = [1, 8, 16], [1, 2, 4, 16]  # VkShaderStageFlagBits
HOSTS = (([], GEOMETRY), (["geometry"], TESSELLATION))

SMOOTH_AND_FLAT = """
    interp4 8, attr0
    interp4 12, attr1
    exp4 mrt0, 8
    exp4 mrt1, 12, done vm
"""


def with_parameters(positions):
    return [[position, *SCENE[i % 6][1:]] for i, position in enumerate(positions)]


class Primitives(DrawTest):
    def check_on_each_host(self, draw):
        for without, stages in HOSTS:
            self.check(draw, without)
            self.assertEqual([module["stage"] for module in self.modules], stages)

    def test_rectangles_have_their_right_angle_at_any_vertex(self):
        vertices = with_parameters(
            at(*corner)
            for corner in (
                (1, 1),
                (7, 1),
                (1, 6),
                (9, 7),
                (9, 2),
                (15, 2),
                (6, 9),
                (2, 15),
                (2, 9),
                (14, 14),
                (8, 14),
                (14, 10),
            )
        )
        rectangles = [Rectangle(vertices[i:i + 3]) for i in range(0, 12, 3)]
        draw = Draw(
            SMOOTH_AND_FLAT,
            vertices,
            VGT_PRIMITIVE_TYPE=h.RECTANGLES,
            SPI_PS_INPUT_CNTL_1=h.FLAT | 1,
        )
        draw.target(render(rectangles, lambda f: f.smooth(1))).target(
            render(rectangles, lambda f: f.flat(2))
        )
        self.check_on_each_host(draw)
        self.check_refused(draw, "missing.feature", without=["geometry", "tessellation"])

    def test_quads(self):
        vertices = with_parameters(
            at(*corner)
            for corner in (
                (1, 1.25, 0.5, 1),
                (7.125, 2, 0.5, 2),
                (6, 9.25, 0.5, 1),
                (2.25, 7, 0.5, 4),
                (9, 5.25, 0.5, 2),
                (8.25, 15, 0.5, 1),
                (15, 13.125, 0.5, 1),
                (14.25, 3, 0.5, 0.5),
            )
        )
        halves = [
            Triangle([vertices[first + i] for i in half])
            for first in (0, 4)
            for half in ((0, 1, 2), (0, 2, 3))
        ]
        draw = Draw(
            SMOOTH_AND_FLAT, vertices, VGT_PRIMITIVE_TYPE=h.QUADS, SPI_PS_INPUT_CNTL_1=h.FLAT | 1
        )
        draw.target(render(halves, lambda f: f.smooth(1))).target(
            render(halves, lambda f: f.flat(2))
        )
        self.check_on_each_host(draw)

    def test_a_rectangle_with_manual_interpolation_and_a_clip_distance(self):
        vertices = [
            [at(x, y), vertex[1], [x - 5, 0, 0, 0]]
            for (x, y), vertex in zip(((2, 3), (14, 3), (2, 12)), SCENE)
        ]
        draw = Draw(
            """
            v_interp_mov_f32 v8, p10, attr0.x
            v_interp_mov_f32 v9, p20, attr0.y
            exp mrt0 v8, v9, v0, v1 done vm
        """,
            vertices,
            h.passing_through("pos0", "param0", "pos1"),
            VGT_PRIMITIVE_TYPE=h.RECTANGLES,
            PA_CL_VS_OUT_CNTL=1 << 22 | 1,
            SPI_SHADER_POS_FORMAT=0x44,
        )
        a, b, c = (vertex[1] for vertex in vertices)
        self.check_on_each_host(
            draw.target(
                render(
                    [Rectangle(vertices)],
                    lambda f: None
                    if f.x < 5
                    else (b[0] - a[0], c[1] - a[1], *f.primitive.linear(f.center)[1:]),
                )
            )
        )

    def test_one_program_draws_each_type_of_surface(self):
        vertices = with_parameters(
            at(*corner)
            for corner in ((2, 2), (13, 2), (2, 9), (1.25, 14), (14.5, 15.25), (15, 6.125))
        )

        def of(*triples):
            return [Triangle([vertices[i] for i in triple]) for triple in triples]

        def draw(kind, count, primitives):
            made = Draw(vertices=vertices, VGT_PRIMITIVE_TYPE=kind)
            made.keys["vertices"] = count
            return made.target(render(primitives, lambda f: f.smooth(1)))

        self.check_states(
            draw(*row)
            for row in (
                (h.TRIANGLES, 6, of((0, 1, 2), (3, 4, 5))),
                (h.STRIP, 5, of((0, 1, 2), (1, 3, 2), (2, 3, 4))),
                (h.FAN, 5, of((0, 1, 2), (0, 2, 3), (0, 3, 4))),
                (h.QUADS, 4, of((0, 1, 2), (0, 2, 3))),
                (h.RECTANGLES, 3, [Rectangle(vertices[:3])]),
            )
        )

    def test_lines_and_points(self):
        def ramp(x):
            return [x / 4, 1, 0, 1]

        def draw(kind, columns, lit):
            vertices = [[at(x, 4.5), ramp(x)] for x in columns]
            return Draw(vertices=vertices, VGT_PRIMITIVE_TYPE=kind).target(
                [
                    ramp(x + 0.5) if y == 4 and x in lit else [0] * 4
                    for y in range(SIZE)
                    for x in range(SIZE)
                ]
            )

        self.check_states(
            [
                draw(h.LINES, (2, 5, 9, 14), [*range(2, 5), *range(9, 14)]),
                draw(h.LINE_STRIP, (2, 5, 9, 14), range(2, 14)),
                draw(h.POINTS, (2.5, 9.5), (2, 9)),
            ]
        )

    def test_a_type_that_vulkan_can_t_draw_is_refused(self):
        draw = Draw(vertices=covering(lambda x, y: [1] * 4), VGT_PRIMITIVE_TYPE=7)
        self.check_refused(draw.target([[0] * 4] * SIZE * SIZE), "(?i)primitive.type")
