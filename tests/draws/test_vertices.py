"""Which vertices a draw has, how a shader fetches them, and what linking leaves of it."""

import struct
import unittest

import harness as h
from assembler import GFX, assemble
from harness import Draw, DrawTest, words
from raster import SCENE, Triangle, at, render, triangles

FACES = triangles(SCENE)

# Four small triangles down the left side. An instance lies two pixels right of the one before.
COLUMN = [[at(x, 4 * row + y)] for row in range(4) for x, y in ((0, 0), (0, 3.75), (1.875, 0.25))]
PLACE_INSTANCE = """
    buffer_load_dwordx4 v[12:15], v10, s[USER:USER+3], 0 idxen
    v_cvt_f32_u32 v11, v11
    s_waitcnt vmcnt(0)
    v_mul_f32 v11, 0.25, v11
    v_add_f32 v12, v12, v11
    exp4 pos0, 12, done
"""
SHOW_IDS = PLACE_INSTANCE.join(
    ("v_mov_b32 v10, v0\nv_mov_b32 v11, v3", "exp param0 v0, v3, v0, v3")
)
ADD_BASES = f"""
    v_add v10, s[USER+4], v0
    v_add v11, s[USER+5], v3
    {PLACE_INSTANCE}
    v_mov_b32 v4, s[USER+4]
    v_lshlrev_b32 v5, 8, s[USER+6]
    v_or_b32 v5, s[USER+5], v5
    exp param0 v0, v3, v4, v5
"""


def instanced(indices, instances, values):
    """`values` gives the flat parameter, from a triangle's first index and its instance."""
    faces = [
        Triangle(
            [
                [[x + instance / 4, y, z, w], values(indices[first], instance)]
                for index in indices[first:first + 3]
                for (x, y, z, w), in [COLUMN[index]]
            ]
        )
        for instance in instances
        for first in range(0, len(indices), 3)
    ]
    return faces


def show_flat(code, faces, **registers):
    draw = Draw(h.SHOW_FLAT, COLUMN, code, SPI_PS_INPUT_CNTL_0=h.FLAT, **registers)
    clear = (999,) * 4
    return draw.target(render(faces, lambda f: f.flat(1), clear), "rgba32_uint", clear)


def with_named_sgprs(draw):
    draw.user["vertex"] += [777] * 3  # what the GPU overwrites
    draw.vertex_keys = {"base_vertex_sgpr": 4, "base_instance_sgpr": 5, "draw_index_sgpr": 6}
    return draw


def add_indices(draw, indices, kind):
    data = struct.pack(f"<{len(indices)}{'H' if kind == 'u16' else 'I'}", *indices)
    draw.keys["indices"] = {"address": draw.segment(data), "type": kind}


class Ids(DrawTest):
    def test_indices_and_bases_are_in_the_ids_unless_sgprs_are_named(self):
        for kind in ("u16", "u32"):
            indices = [7, 8, 6, 0, 1, 2]
            draw = show_flat(
                SHOW_IDS, instanced([i + 3 for i in indices], (2, 3, 4), lambda v, i: [v, i] * 2)
            )
            draw.keys.update(vertices=6, instances=3, base_vertex=3, base_instance=2)
            add_indices(draw, indices, kind)
            self.check(draw)

    def test_each_base_is_applied_once(self):
        draw = show_flat(
            ADD_BASES, instanced(range(6, 12), (5, 6), lambda v, i: [v - 6, i - 5, 6, 5])
        )
        draw.keys.update(vertices=6, instances=2, base_vertex=6, base_instance=5)
        self.check(with_named_sgprs(draw))
        self.check_refused(draw, "missing.feature", without=["draw-parameters"])

    def check_indirect(self, commands, stride, faces, indices=None):
        draw = with_named_sgprs(show_flat(ADD_BASES, faces))
        del draw.keys["vertices"]
        data = b"".join(words(command).ljust(stride, b"\xff") for command in commands)
        draw.keys["indirect"] = {
            "address": draw.segment(data),
            "count": len(commands),
            "stride": stride,
        }
        if indices:
            add_indices(draw, indices, "u16")
        self.check(draw)

    def test_multi_draw_indirect(self):
        commands = [(3, 2, 3, 1), (6, 1, 6, 4), (3, 3, 0, 5)]
        self.check_indirect(
            commands,
            16,
            [
                face
                for n, (count, instances, vertex, instance) in enumerate(commands)
                for face in instanced(
                    range(vertex, vertex + count),
                    range(instance, instance + instances),
                    lambda v, i: [v - vertex, i - instance, vertex, n << 8 | instance],
                )
            ],
        )

    def test_indexed_multi_draw_indirect(self):
        indices = [1, 2, 0, 5, 3, 4, 9, 10, 11]
        commands = [(6, 2, 0, 6, 1), (3, 1, 6, -9, 7), (3, 2, 3, 0, 4)]
        self.check_indirect(
            commands,
            32,
            [
                face
                for n, (count, instances, first, base, instance) in enumerate(commands)
                for face in instanced(
                    [i + base for i in indices[first:first + count]],
                    range(instance, instance + instances),
                    lambda v, i: [v - base, i - instance, base & 0xFFFFFFFF, n << 8 | instance],
                )
            ],
            indices,
        )

    @unittest.skipIf(GFX != 7, "only gfx7 divides the instance id")
    def test_step_rates(self):
        code = SHOW_IDS.replace("v0, v3, v0, v3", "v0, v1, v2, v3")

        def draw(first, second):
            made = show_flat(
                code,
                instanced(range(3), range(8), lambda v, i: [v, i // first, i // second, i]),
                VGT_INSTANCE_STEP_RATE_0=first,
                VGT_INSTANCE_STEP_RATE_1=second,
            )
            made.keys.update(vertices=3, instances=8)
            return made

        self.check_states(draw(*rates) for rates in ((1, 1), (2, 3), (5, 4)))


class GenericIds(Ids):
    generic = True


class FetchShaders(DrawTest):
    @staticmethod
    def draw(vector, padding=0):
        made = Draw(
            vertex="""
            s_swappc_b64 s[20:21], s[USER+4:USER+5]
            exp4 pos0, 12, done
            exp4 param0, 16
        """
        )
        for _ in range(padding):
            made.segment(bytes(4))
        address = made.segment(
            assemble(
                f"""
            buffer_load_dwordx4 v[12:15], v0, s[USER:USER+3], 0 idxen
            buffer_load_dwordx4 v[16:19], v0, s[USER:USER+3], 0 idxen offset:{16 * vector}
            s_waitcnt vmcnt(0)
            s_setpc_b64 s[20:21]
        """
            )
        )
        made.user["vertex"] += [address, address >> 32]
        return made.target(render(FACES, lambda f: f.smooth(vector)))

    def test_other_code_needs_another_lift_and_another_address_does_not(self):
        self.check(self.draw(1))
        self.check(self.draw(1, padding=2), reuse=True)
        self.check_refused(self.draw(2), "stale", reuse=True)
        self.check(self.draw(1), reuse=True)
        self.check(self.draw(2))

    def test_exports_after_a_routine_that_never_returns_do_not_count(self):
        draw = Draw(
            """
            s_swappc_b64 s[20:21], s[0:1]
            .irp target, pos0, param0, param7, param19, param31
                exp4 \\target, 8
            .endr
        """
        )
        address = draw.segment(assemble(h.SHOW_PARAMETER + "s_endpgm"))
        draw.user["pixel"] = [address, address >> 32]
        self.check(draw.target(render(FACES, lambda f: f.smooth(1))))
        self.assertEqual(self.modules[-1]["outputs"], 1)


@unittest.skipIf(GFX == 7, "gfx7 has no primitive shaders")
class PrimitiveShaders(DrawTest):
    def test_one_that_packs_its_primitive_needs_no_register_to_say_so(self):
        for registers in ({}, {"VGT_SHADER_STAGES_EN": 0x402000}):
            draw = Draw(**registers)
            draw.vertex_entry = """
                v_lshrrev_b32 v2, 16, v0
                v_and_b32 v0, 0xffff, v0
                v_and_b32 v1, 0xffff, v1
                v_lshl_or_b32 v0, v2, 10, v0
                v_lshl_or_b32 v0, v1, 20, v0
                vertex_entry
            """
            self.check(draw.target(render(FACES, lambda f: f.smooth(1))))
            self.assertEqual([module["form"] for module in self.modules], [h.PER_LANE] * 2)


class Attributes(DrawTest):
    def test_attributes_stand_in_for_the_fetch_shader(self):
        colors = [(255, 0, 51, 102), (0, 255, 204, 153), (51, 51, 255, 0)] * 2
        tints = [(0.5, 0.25), (2, -1)]
        draw = Draw(
            vertex="""
            s_swappc_b64 s[20:21], s[USER:USER+1]
            v_mul_f32 v20, v20, v17
            v_add_f32 v21, v21, v18
            exp4 pos0, 12, done
            exp4 param0, 20
        """
        )
        packed = b"".join(struct.pack("<4f4B", *v[0], *color) for v, color in zip(SCENE, colors))
        vertices = draw.segment(packed)
        instances = draw.segment(struct.pack("<4e", *tints[0], *tints[1]))
        draw.keys["base_instance"] = 1
        draw.keys["attributes"] = [
            {"address": vertices + 16, "stride": 20, "format": "rgba8_unorm", "vgpr": 20},
            {"address": vertices, "stride": 20, "format": "rgba32_float", "vgpr": 12},
            {
                "address": instances,
                "format": "rg16_float",
                "step": "instance",
                "vgpr": 17,
                "components": 3,
            },
        ]
        faces = triangles(
            [
                [vertex[0], [r / 255 * 2, g / 255 - 1, b / 255, a / 255]]
                for vertex, (r, g, b, a) in zip(SCENE, colors)
            ]
        )
        draw.target(render(faces, lambda f: f.smooth(1)))
        self.check(draw)
        self.check(draw, options=["generic"])
        draw.keys["attributes"][0]["format"] = "rgba8_uint"
        self.check_refused(draw, "attributes.*format.*integers")


class Linking(DrawTest):
    def test_stages_that_are_emitted_alone_meet(self):
        code = """
            interp v8, attr0.z
            interp v9, attr1.x
            v_mov_b32 v10, s0
            v_interp_mov_f32 v11, p0, attr1.w
            exp4 mrt0, 8, done vm
        """
        draw = Draw(code, SPI_PS_INPUT_CNTL_0=1, SPI_PS_INPUT_CNTL_1=h.FLAT)
        draw.user["pixel"] = [h.bits(2.5)]
        draw.target(render(FACES, lambda f: [f.smooth(2)[2], f.flat(1)[0], 2.5, f.flat(1)[3]]))
        for options in (["unlinked"], ["unlinked", "generic"]):
            self.check(draw, options=options)
            self.assertEqual([module["outputs"] for module in self.modules], [2])

    def test_a_parameter_that_nothing_reads_is_not_computed(self):
        code = (
            h.passing_through("pos0", "param0")
            + """
            buffer_load_dword v4, v0, s[USER+4:USER+7], 0 idxen
            s_waitcnt vmcnt(0)
            v_sqrt_f32 v4, v4
            exp param1 v4, v4, v4, v4
        """
        )
        roots = [1, 2, 3, 0.5, 4, 1.5]
        faces = triangles([[*vertex[:2], [root] * 4] for vertex, root in zip(SCENE, roots)])
        decorate, built_in, invariant, position, extended, square_root = 71, 11, 18, 0, 12, 31
        for parameter in (0, 1):
            draw = Draw(vertex=code, SPI_PS_INPUT_CNTL_0=parameter)
            draw.user["vertex"] += draw.buffer(
                draw.segment(words([h.bits(root**2) for root in roots])), 6, 4
            )
            self.check(
                draw.target(render(faces, lambda f: f.smooth(1 + parameter))), reuse=parameter > 0
            )
            module = list(h.instructions(self.modules[0]["code"]))
            self.assertEqual(self.modules[0]["outputs"], 1)
            self.assertEqual(
                any(op[0] == extended and op[4] == square_root for op in module), parameter == 1
            )
            variable = next(
                op[1] for op in module if op[0] == decorate and op[2:] == (built_in, position)
            )
            self.assertIn((decorate, variable, invariant), module)
