"""What a vertex shader exports to the rasterizer, and the state that acts on it."""

import harness as h
from assembler import GFX
from harness import Bits, Draw, DrawTest, bits
from raster import SCENE, SIZE, at, covering, render, triangles

FACES = triangles(SCENE)

# PA_CL_VS_OUT_CNTL.
POINT_SIZE, LAYER, VIEWPORT = 1 << 16, 1 << 18, 1 << 19
MISC_VECTOR, LOW_DISTANCES, HIGH_DISTANCES = 1 << 21, 1 << 22, 1 << 23


def place(x, y):
    return [x, y, 1, 1]


def viewport_registers(viewport, suffix=""):
    left, top, width, height = viewport
    values = {
        "XSCALE": width / 2,
        "XOFFSET": left + width / 2,
        "YSCALE": height / 2,
        "YOFFSET": top + height / 2,
        "ZSCALE": 1,
        "ZOFFSET": 0,
    }
    return {f"PA_CL_VPORT_{name}{suffix}": bits(value) for name, value in values.items()}


def only_where(vertices, condition):
    return render(triangles(vertices), lambda f: f.smooth(1) if condition(f.x, f.y) else None)


class Clipping(DrawTest):
    def test_clip_distances(self):
        vertices = covering(
            place, lambda x, y: [x - 3, 12 - x, y - 2, -1], lambda x, y: [-1, 10 - y, -1, -1]
        )
        code = h.passing_through("pos0", "param0", "pos1", "pos2")
        kept = {
            0: lambda x, y: True,
            1: lambda x, y: x >= 3,
            6: lambda x, y: x < 12 and y >= 2,
            0x21: lambda x, y: x >= 3 and y < 10,
        }
        self.check_states(
            Draw(
                vertices=vertices,
                vertex=code,
                SPI_SHADER_POS_FORMAT=0x444,
                PA_CL_VS_OUT_CNTL=LOW_DISTANCES | HIGH_DISTANCES | enables,
            ).target(only_where(vertices, condition))
            for enables, condition in kept.items()
        )

    def test_cull_distances_drop_whole_triangles(self):
        distances = [
            [-1, -1, 1, 0],
            [-1, 1, 1, 0],
            [-1, -1, 1, 0],
            [1, -1, 1, 0],
            [-1, -2, 1, 0],
            [-1, -3, 1, 0],
        ]
        vertices = [[*vertex[:2], vector] for vertex, vector in zip(SCENE, distances)]
        code = h.passing_through("pos0", "param0", "pos1")
        self.check_states(
            Draw(
                vertices=vertices,
                vertex=code,
                SPI_SHADER_POS_FORMAT=0x44,
                PA_CL_VS_OUT_CNTL=LOW_DISTANCES | enables,
            ).target(render(kept, lambda f: f.smooth(1)))
            for enables, kept in ((0x100, FACES[1:]), (0x204, FACES[:1]), (0x400, FACES))
        )

    def test_distances_that_are_enabled_but_never_written(self):
        draw = Draw(PA_CL_VS_OUT_CNTL=LOW_DISTANCES | 0x0C03, SPI_SHADER_POS_FORMAT=0x44)
        self.check(draw.target(render(FACES, lambda f: f.smooth(1))))

    def test_the_misc_vector_comes_before_the_distances(self):
        vertices = covering(place, lambda x, y: [x - 5, 0, 0, 0], lambda x, y: [y - 7, 0, 0, 0])
        code = h.passing_through("pos0", "param0", "pos1", "pos2")
        self.check_states(
            Draw(
                vertices=vertices,
                vertex=code,
                SPI_SHADER_POS_FORMAT=0x444,
                PA_CL_VS_OUT_CNTL=control | 1,
            ).target(only_where(vertices, condition))
            for control, condition in (
                (LOW_DISTANCES | HIGH_DISTANCES, lambda x, y: x >= 5),
                (MISC_VECTOR | LOW_DISTANCES, lambda x, y: y >= 7),
            )
        )

    def test_user_clip_planes(self):
        vertices = covering(place)

        def draw(enables, left):
            planes = {0: (1, 0, 0, 1 - left / 8), 4: (0, -1, 1, 0)}
            registers = {
                f"PA_CL_UCP_{i}_{axis}": bits(value)
                for i, plane in planes.items()
                for axis, value in zip("XYZW", plane)
            }
            return Draw(
                vertices=vertices, PA_CL_CLIP_CNTL=h.DX_CLIP_SPACE | enables, **registers
            ).target(
                only_where(
                    vertices,
                    lambda x, y: (x >= left or not enables & 1) and (y < 12 or not enables & 16),
                )
            )

        self.check_states(draw(*row) for row in ((1, 4), (1, 9), (16, 4), (17, 4), (0, 4)))

    def test_the_depth_range(self):
        vertices = covering(place, z=lambda x, y: (x - 6) / 4)
        unclipped = 3 << 26

        def draw(control, low, scale, offset):
            def depth(f):
                if low <= f.z <= 1 or control & unclipped:
                    return [min(max(f.z, low), 1) * scale + offset]
                return None

            return Draw(
                vertices=vertices,
                PA_CL_CLIP_CNTL=control,
                DB_DEPTH_CONTROL=h.WRITE_DEPTH,
                PA_CL_VPORT_ZSCALE=bits(scale),
                PA_CL_VPORT_ZOFFSET=bits(offset),
            ).depth(render(triangles(vertices), depth, [0.0625]), 0.0625)

        self.check_states(
            draw(*row)
            for row in (
                (h.DX_CLIP_SPACE, 0, 1, 0),
                (0, -1, 0.5, 0.5),
                (0, -1, 0.25, 0.5),
                (h.DX_CLIP_SPACE | unclipped, 0, 0.5, 0.25),
            )
        )

    def test_window_space(self):
        clip_disable, formats, w_is_plain = 1 << 16, 0x300, 0x400
        in_pixels = [
            [[*corner, vertex[0][2] / vertex[0][3], 1], vertex[1]]
            for face in FACES
            for corner, vertex in zip(face.corners, face.vertices)
        ]
        shifted = [[[x - 3, y, z, w], color] for (x, y, z, w), color in in_pixels]

        def draw(vertices, transform, clipping, shade):
            made = Draw(
                vertices=vertices,
                PA_CL_VTE_CNTL=transform,
                PA_CL_CLIP_CNTL=h.DX_CLIP_SPACE | clipping,
                DB_DEPTH_CONTROL=h.WRITE_DEPTH,
                **viewport_registers((0, 0, SIZE, SIZE)),
            )
            return made.target(render(FACES, shade)).depth(render(FACES, lambda f: [f.z], [1]))

        only_x_offset = draw(shifted, formats | w_is_plain | 2, clip_disable, lambda f: f.linear(1))
        only_x_offset.registers["PA_CL_VPORT_XOFFSET"] = bits(3)
        self.check_states(
            [
                draw(in_pixels, formats | w_is_plain, clip_disable, lambda f: f.linear(1)),
                only_x_offset,
                draw([vertex[:2] for vertex in SCENE], w_is_plain | 0x3F, 0, lambda f: f.smooth(1)),
            ]
        )


class GenericClipping(Clipping):
    generic = True


class MiscVector(DrawTest):
    code = h.passing_through("pos0", "param0", "pos1")

    def test_point_size(self):
        points = [(3, 4, 4), (10.5, 3.5, 3), (9, 12, 6)]
        vertices = [[at(x, y), [x, y, size, 1], [size, 0, 0, 0]] for x, y, size in points]
        texels = [
            next(
                (
                    [x, y, size, 1]
                    for x, y, size in points
                    if max(abs(column + 0.5 - x), abs(row + 0.5 - y)) < size / 2
                ),
                [0] * 4,
            )
            for row in range(SIZE)
            for column in range(SIZE)
        ]
        self.check(
            Draw(
                vertices=vertices,
                vertex=self.code,
                VGT_PRIMITIVE_TYPE=h.POINTS,
                SPI_SHADER_POS_FORMAT=0x44,
                PA_CL_VS_OUT_CNTL=MISC_VECTOR | POINT_SIZE,
            ).target(texels)
        )

    def test_layer_and_viewport(self):
        viewports = [(0, 0, SIZE, SIZE), (8, 0, 8, SIZE), (0, 4, SIZE, 8)]
        choices = [(2, 1), (1, 2)]  # each triangle's layer and viewport

        def misc(layer, viewport):
            return (
                [0, 0, Bits(layer), Bits(viewport)]
                if GFX == 7
                else [0, 0, Bits(viewport << 16 | layer), 0]
            )

        vertices = [[*vertex[:2], misc(*choices[i // 3])] for i, vertex in enumerate(SCENE)]
        pixel = """
            interp4 8, attr0
            v_bfe_u32 v11, v2, 16, 11
            v_cvt_f32_u32 v11, v11
            exp4 mrt0, 8, done vm
        """

        def draw(enables):
            made = Draw(
                pixel,
                vertices,
                self.code,
                h.PERSP_CENTER | h.ANCILLARY,
                SPI_SHADER_POS_FORMAT=0x44,
                PA_CL_VS_OUT_CNTL=MISC_VECTOR | enables,
            )
            for i, viewport in enumerate(viewports):
                made.registers.update(viewport_registers(viewport, f"_{i}"))
            made.keys["layers"] = 3
            texels = []
            for layer in range(3):
                faces = [
                    face
                    for i, (its_layer, viewport) in enumerate(choices)
                    if layer == (its_layer if enables & LAYER else 0)
                    for face in triangles(
                        SCENE[3 * i:3 * i + 3], viewports[viewport if enables & VIEWPORT else 0]
                    )
                ]
                texels += render(faces, lambda f: [*f.smooth(1)[:3], layer])
            return made.target(texels)

        for without in ([], ["vertex-layer"]):
            self.check_states(
                (draw(enables) for enables in (LAYER | VIEWPORT, LAYER, VIEWPORT, 0)), without
            )
