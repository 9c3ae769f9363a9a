"""Images in draws, and upscaling. tests/images has every image instruction."""

import struct

import harness as h
from assembler import GFX
from harness import Draw, DrawTest, bits, words
from raster import SCENE, SIZE, covering, render, triangles

FACES = triangles(SCENE)

# gfx7's data and number format, and gfx10's format.
RGBA32_FLOAT, R32_FLOAT, BC1 = (14, 7, 77), (4, 7, 22), (35, 0, 169)
CLAMP_TO_BORDER, LESS, MIP_POINT = 0o666, 1 << 12, 1 << 26


def image(address, formats, width, height, levels=1):
    data, number, unified = formats
    word3 = 0xFAC | (levels - 1) << 16 | 9 << 28
    if GFX == 7:
        return [
            address >> 8,
            data << 20 | number << 26,
            width - 1 | (height - 1) << 14,
            word3,
            0,
            0,
            0,
            0,
        ]
    return [
        address >> 8,
        unified << 20 | (width - 1) << 30,
        (width - 1) >> 2 | (height - 1) << 14 | 1 << 31,
        word3,
        0,
        (levels - 1) << 4,
        0,
        0,
    ]


def sampler(word0=0, word2=0, word3=0):
    return [word0, 0xFFF << 12, word2, word3]


def floats(texels):
    return words([bits(value) for texel in texels for value in texel])


def texel(x, y):
    return [x, y, x * y, 1]


def sampling(instruction, coordinates, before=""):
    """A draw over the whole target, with the coordinates in v[4:5], and the T# and S# from s0."""
    vertices = covering(lambda x, y: [*coordinates(x, y), 0, 0])
    return triangles(vertices), Draw(
        f"""
        s_mov_bW mask14, EXEC
        s_wqm_bW EXEC, EXEC
        interp v4, attr0.x
        interp v5, attr0.y
        {before}
        s_mov_bW EXEC, mask14
        {instruction} DIM_2D
        s_waitcnt vmcnt(0)
        exp4 mrt0, 8, done vm
    """,
        vertices,
    )


SAMPLE = "image_sample v[8:11], v[4:5], s[0:7], s[8:11] dmask:0xf"


class Textures(DrawTest):
    def test_a_compressed_texture(self):
        ends = [(0xF800, 0x07E0), (0xFFFF, 0x001F), (0x07FF, 0), (0x001F, 0xF800)]
        selectors = 0x1BE4729C

        def decode(x, y):
            first, second = ends[y // 4 * 2 + x // 4]
            a, b = (
                [(end >> 11) / 31, (end >> 5 & 63) / 63, (end & 31) / 31] for end in (first, second)
            )
            weight = ((0, 1, 1 / 3, 2 / 3) if first > second else (0, 1, 1 / 2, None))[
                selectors >> 2 * (y % 4 * 4 + x % 4) & 3
            ]
            return [0] * 4 if weight is None else [p + (q - p) * weight for p, q in zip(a, b)] + [1]

        faces, draw = sampling(SAMPLE, lambda x, y: (x / SIZE, y / SIZE))
        blocks = b"".join(struct.pack("<HHI", *pair, selectors) for pair in ends)
        draw.user["pixel"] = image(draw.segment(blocks), BC1, 8, 8) + sampler()
        # Decoders may round the blends to 8 bits.
        self.check(
            draw.target(render(faces, lambda f: decode(f.x // 2, f.y // 2)), tolerance=1 / 255)
        )

    def test_the_level_comes_from_the_quad(self):
        def draw(level):
            faces, made = sampling(SAMPLE, lambda x, y: ((x << level) / SIZE, (y << level) / SIZE))
            data = floats(
                [x, y, n, 1] for n in range(3) for y in range(SIZE >> n) for x in range(SIZE >> n)
            )
            made.user["pixel"] = image(made.segment(data), RGBA32_FLOAT, SIZE, SIZE, 3) + sampler(
                word2=MIP_POINT
            )
            return made.target(
                render(faces, lambda f: [f.x % (SIZE >> level), f.y % (SIZE >> level), level, 1])
            )

        self.check_states(draw(level) for level in range(3))

    def test_the_border_colour_table(self):
        colors = [(0.25, 0.5, 0.75, 2), (1, 1, 1, 1), (-3, 0, 8, 0.5)]

        def draw(entry):
            faces, made = sampling(SAMPLE, lambda x, y: (x / 4 - 1, y / 4 - 1))
            data = floats(texel(x, y) for y in range(4) for x in range(4))
            made.user["pixel"] = image(made.segment(data), RGBA32_FLOAT, 4, 4) + sampler(
                CLAMP_TO_BORDER, word3=3 << 30 | entry
            )
            made.root["border_color_table"] = made.segment(floats(colors))
            return made.target(
                render(
                    faces,
                    lambda f: texel(f.x - 4, f.y - 4)
                    if f.x // 4 == f.y // 4 == 1
                    else colors[entry],
                )
            )

        self.check_states(draw(entry) for entry in range(3))

    def test_a_comparison_on_a_depth_and_on_a_colour_format(self):
        for kind in ("depth", "color"):
            faces, draw = sampling(
                "image_sample_c_lz v8, v[3:5], s[0:7], s[8:11] dmask:0x1",
                lambda x, y: (x / SIZE, y / SIZE),
                """
                v_mov_b32 v3, 0.5
                v_mov_b32 v9, 0
                v_mov_b32 v10, 0
                v_mov_b32 v11, 1.0
            """,
            )
            address = draw.segment(floats([x * y / 9] for y in range(4) for x in range(4)))
            draw.user["pixel"] = image(address, R32_FLOAT, 4, 4) + sampler(LESS)
            draw.root["images"] = [{"address": address, "compared_as": kind}]
            draw.target(render(faces, lambda f: [(f.x // 4) * (f.y // 4) / 9 > 0.5, 0, 0, 1]))
            self.check(draw, reuse=kind == "color")
            host_compares = 90  # OpImageSampleDrefExplicitLod
            opcodes = {op[0] for op in h.instructions(self.modules[-1]["code"])}
            self.assertEqual(host_compares in opcodes, kind == "depth")

    def test_a_vertex_shader_samples(self):
        vertices = [
            [vertex[0], [(i % 4 + 0.5) / 4, (i // 2 + 0.5) / 4, 0, 0]]
            for i, vertex in enumerate(SCENE)
        ]
        draw = Draw(
            vertices=vertices,
            vertex=h.passing_through("pos0")
            + """
            buffer_load_dwordx2 v[4:5], v0, s[USER:USER+3], 0 idxen offset:16
            s_waitcnt vmcnt(0)
            image_sample_lz v[8:11], v[4:5], s[USER+4:USER+11], s[USER+12:USER+15] dmask:0xf DIM_2D
            s_waitcnt vmcnt(0)
            exp4 param0, 8
        """,
        )
        data = floats(texel(x, y) for y in range(4) for x in range(4))
        draw.user["vertex"] += image(draw.segment(data), RGBA32_FLOAT, 4, 4) + sampler()
        shaded = triangles([[vertex[0], texel(i % 4, i // 2)] for i, vertex in enumerate(SCENE)])
        self.check(draw.target(render(shaded, lambda f: f.smooth(1))))


class Upscaling(DrawTest):
    def test_positions_sizes_and_texels_stay_the_guest_s(self):
        code = """
            v_cvt_u32_f32 v6, v2
            v_cvt_u32_f32 v7, v3
            image_load v[8:11], v[6:7], s[0:7] dmask:0xf DIM_2D unorm
            v_mov_b32 v5, 0
            image_get_resinfo v[12:13], v5, s[0:7] dmask:0x3 DIM_2D
            interp4 16, attr0
            s_waitcnt vmcnt(0)
            v_cvt_f32_u32 v12, v12
            v_cvt_f32_u32 v13, v13
            v_cvt_f32_u32 v14, v4
            exp4 mrt0, 8
            exp mrt1 v2, v3, v12, v13
            exp mrt2 v16, v17, v18, v14 done vm
        """

        def draw(scale, image_scale):
            made = Draw(code, inputs=h.PERSP_CENTER | h.POS_X | h.POS_Y | h.POS_FIXED)
            address = made.segment(floats(texel(x, y) for y in range(18) for x in range(20)))
            made.user["pixel"] = image(address, RGBA32_FLOAT, 20, 18)
            made.root["images"] = [{"address": address, "scale": image_scale}]
            made.keys["scale"] = scale
            for shade in (
                lambda f: texel(*map(int, f.center)),
                lambda f: (*f.center, 20, 18),
                lambda f: (*f.smooth(1)[:3], int(f.center[1]) << 16 | int(f.center[0])),
            ):
                made.target(render(FACES, shade, scale=scale))
            return made

        modules = set()
        for i, scales in enumerate(
            (((2, 2), (2, 2)), ((3, 2), (3, 2)), ((2, 2), (1, 1)), ((1, 1), (4, 2)))
        ):
            self.check(draw(*scales), reuse=i > 0)
            modules.add(self.modules[-1]["code"])
        self.assertEqual(len(modules), 1, "the factors are no mere data")

    def test_window_space_is_the_guest_s(self):
        vertices = [
            [[*corner, 0.5, 1], vertex[1]]
            for face in FACES
            for corner, vertex in zip(face.corners, face.vertices)
        ]
        draw = Draw(
            vertices=vertices, PA_CL_VTE_CNTL=0x700, PA_CL_CLIP_CNTL=h.DX_CLIP_SPACE | 1 << 16
        )
        draw.keys["scale"] = (2, 3)
        self.check(draw.target(render(FACES, lambda f: f.linear(1), scale=(2, 3))))
