"""Images that a pixel shader chooses or takes from a table, and a generic module's cubes."""

import unittest

import harness as h
from assembler import GFX
from harness import Draw, DrawTest, words
from raster import SIZE, covering, render, triangles
from test_textures import RGBA32_FLOAT, floats, image, sampler

R32_UINT = 4, 4, 20
VERTICES = covering(lambda x, y: [x / SIZE, y / SIZE, 0, 0])
FACES = triangles(VERTICES)


def texel(n, x, y):
    return [1 << n, x * (n + 1), y - n, 1]


def add_table(draw, stride, stale=0):
    table = [words(image(0x7_0000_0000, R32_UINT, 8, 8))] * stale
    for n in range(stale, 5):
        data = floats(texel(n, x, y) for y in range(4) for x in range(4))
        table.append(words(image(draw.segment(data), RGBA32_FLOAT, 4, 4)).ljust(stride, b"\0"))
    return draw.segment(b"".join(table))


class Choices(DrawTest):
    """A T# waits in v[16:23], where compilers leave it when lanes may leave a loop apart."""

    def draw(self, other_way):
        """Lanes whose x is below s2 take the table's next entry, and then `other_way`."""
        draw = Draw(
            f"""
            interp v4, attr0.x
            interp v5, attr0.y
            s_load_dwordx8 s[16:23], s[0:1], s3
            s_waitcnt lgkmcnt(0)
            .irp i, 0, 1, 2, 3, 4, 5, 6, 7
                v_mov_b32 v[16+\\i], s[16+\\i]
            .endr
            v_cvt_f32_u32 v6, s2
            v_cmp_gt_f32 VCC, v6, v4
            s_add_u32 s3, s3, 32
            s_load_dwordx8 s[16:23], s[0:1], s3
            s_waitcnt lgkmcnt(0)
            s_and_saveexec_bW mask12, VCC
            .irp i, 0, 1, 2, 3, 4, 5, 6, 7
                v_mov_b32 v[16+\\i], s[16+\\i]
            .endr
            {other_way}
            s_mov_bW EXEC, mask12
            .irp i, 0, 1, 2, 3, 4, 5, 6, 7
                v_readfirstlane_b32 s[16+\\i], v[16+\\i]
            .endr
            image_sample_lz v[8:11], v[4:5], s[16:23], s[4:7] dmask:0xf DIM_2D
            s_waitcnt vmcnt(0)
            exp4 mrt0, 8, done vm
        """,
            VERTICES,
        )
        address = add_table(draw, 32)
        draw.user["pixel"] = [address, address >> 32, 0, 64, *sampler()]
        return draw

    def has_caveat(self, draw, entry):
        self.check(draw.target(render(FACES, lambda f: texel(entry, f.x // 4, f.y // 4))))
        return h.CAVEAT_DESCRIPTOR in self.modules[-1]["caveats"]

    def test_known_ones_pass_through_lanes(self):
        draw = self.draw("")
        self.assertFalse(self.has_caveat(draw, 2))
        draw = self.draw("")
        draw.user["pixel"][2] = 2
        self.assertFalse(self.has_caveat(draw, 3))

    def test_a_way_that_holds_a_float_is_taken_not_to_lead_there(self):
        self.assertTrue(self.has_caveat(self.draw("v_mul_f32 v17, v4, v5"), 2))

    def test_an_edit_by_the_gpu_is_refused(self):
        draw = self.draw("v_xor_b32 v17, v17, v4").target(render(FACES, lambda f: [0] * 4))
        self.check_refused(draw, "T# is made on the GPU")


class Tables(DrawTest):
    """A loop has a table's address in s[0:1], an S# in s[4:7], and numbers in s2 and s3."""

    def check_loop(self, start, load, step, entries, stride=32, numbers=(3, 0), stale=0):
        """Sums the images that s[16:23] holds in each of s2 rounds, which s12 counts."""
        draw = Draw(
            f"""
            interp v4, attr0.x
            interp v5, attr0.y
            .irp sum, v8, v9, v10, v11
                v_mov_b32 \\sum, 0
            .endr
            s_mov_b32 s12, 0
            {start}
        again:
            {load}
            s_waitcnt lgkmcnt(0)
            image_sample_lz v[12:15], v[4:5], s[16:23], s[4:7] dmask:0xf DIM_2D
            s_waitcnt vmcnt(0)
            .irp i, 0, 1, 2, 3
                v_add_f32 v[8+\\i], v[8+\\i], v[12+\\i]
            .endr
            {step}
            s_add_u32 s12, s12, 1
            s_cmp_lt_u32 s12, s2
            s_cbranch_scc1 again
            exp4 mrt0, 8, done vm
        """,
            VERTICES,
        )
        address = add_table(draw, stride, stale)
        draw.user["pixel"] = [address, address >> 32, *numbers, *sampler()]

        def shade(f):
            return [sum(c) for c in zip(*(texel(n, f.x // 4, f.y // 4) for n in entries))]

        self.check(draw.target(render(FACES, shade)))

    LOAD = "s_load_dwordx8 s[16:23], s[0:1], s13"

    def test_a_counter_is_scaled(self):
        self.check_loop("", f"s_mul_i32 s13, s12, 48\n{self.LOAD}", "", (0, 1, 2), stride=48)

    def test_an_offset_steps_from_a_known_start(self):
        self.check_loop(
            "s_mov_b32 s13, s3", self.LOAD, "s_add_u32 s13, s13, 32", (2, 3, 4), numbers=(3, 64)
        )

    def test_an_offset_steps_back(self):
        self.check_loop("s_movk_i32 s13, 128", self.LOAD, "s_sub_u32 s13, s13, 64", (4, 2, 0))

    def test_an_offset_steps_back_from_a_known_start(self):
        self.check_loop(
            "s_mov_b32 s13, s3", self.LOAD, "s_sub_u32 s13, s13, 32", (3, 2, 1), numbers=(3, 96)
        )

    def test_the_pointer_steps(self):
        self.check_loop(
            "",
            "s_load_dwordx8 s[16:23], s[0:1], 8 * DWORD",
            "s_add_u32 s0, s0, 32\ns_addc_u32 s1, s1, 0",
            (1, 2, 3),
        )

    def test_the_stride_is_not_known(self):
        self.check_loop("", f"s_mul_i32 s13, s12, s3\n{self.LOAD}", "", (0, 2), numbers=(2, 64))

    def test_an_index_counts_halves_of_entries(self):
        load = f"s_mul_i32 s13, s12, s3\ns_lshl_b32 s13, s13, 4\n{self.LOAD}"
        self.check_loop("", load, "", (0, 1, 2), numbers=(3, 2))

    def test_a_stale_first_entry_is_no_model(self):
        self.check_loop("", f"s_lshl_b32 s13, s12, 5\n{self.LOAD}", "", (2,), stale=2)

    def check_lanes(self, load):
        """Each lane has an offset in v6, and a V# of the table in s[0:3]. Loads v[12:19]."""
        draw = Draw(
            f"""
            interp v4, attr0.x
            interp v5, attr0.y
            v_and_b32 v6, 3, v2
            v_lshlrev_b32 v6, 5, v6
            {load}
            s_mov_bW mask12, EXEC
            s_waitcnt vmcnt(0)
        again:
            .irp i, 0, 1, 2, 3, 4, 5, 6, 7
                v_readfirstlane_b32 s[16+\\i], v[12+\\i]
            .endr
            v_cmp_eq_u32 VCC, s16, v12
            s_and_saveexec_bW mask14, VCC
            gcn_wait 5
            image_sample_lz v[8:11], v[4:5], s[16:23], s[4:7] dmask:0xf DIM_2D
            s_xor_bW EXEC, EXEC, mask14
            s_cbranch_execnz again
            s_mov_bW EXEC, mask12
            s_waitcnt vmcnt(0)
            exp4 mrt0, 8, done vm
        """,
            VERTICES,
            inputs=h.PERSP_CENTER | h.POS_FIXED,
        )
        table = draw.buffer(add_table(draw, 32), 5 * 32, 0)
        table[3] |= (GFX > 7) * 3 << 28  # a raw buffer
        draw.user["pixel"] = table + sampler()
        self.check(draw.target(render(FACES, lambda f: texel(1 + f.x % 4, f.x // 4, f.y // 4))))

    def test_each_lane_loads_a_descriptor(self):
        self.check_lanes("""
            buffer_load_dwordx4 v[12:15], v6, s[0:3], 0 offen offset:32
            buffer_load_dwordx4 v[16:19], v6, s[0:3], 0 offen offset:48""")

    WIDE = """
        buffer_load_dwordx4 v[12:15], v[6:7], s[0:3], 0 addr64 offset:32
        buffer_load_dwordx4 v[16:19], v[6:7], s[0:3], 0 addr64 offset:48"""

    @unittest.skipUnless(GFX == 7, "only gfx7 has addr64")
    def test_each_lane_has_a_signed_offset_of_64_bits(self):
        self.check_lanes("""
            v_lshrrev_b32 v7, 16, v2
            v_mul_lo_i32 v7, v7, s7
            v_lshlrev_b32 v7, 5, v7
            v_add_i32 v6, vcc, v6, v7
            v_ashrrev_i32 v7, 31, v6""" + self.WIDE)

    @unittest.skipUnless(GFX == 7, "only gfx7 has addr64")
    def test_each_lane_has_a_pointer(self):
        self.check_lanes("""
            v_mov_b32 v7, s1
            v_add_i32 v6, vcc, s0, v6
            v_addc_u32 v7, vcc, 0, v7, vcc
            s_mov_b64 s[0:1], 0""" + self.WIDE)

    THROUGH_POINTER = """
        v_readfirstlane_b32 s0, v6
        s_load_dwordx8 s[24:31], s[0:1], 0
        v_cmp_eq_u32 VCC, s0, v6"""

    def waterfall(self, address, load=THROUGH_POINTER, next_round="s_xor_bW EXEC, EXEC, mask14",
                  stale="v2"):
        """Only the odd columns get an address in v[6:7]. They part and join, and then sample the
        T# that `load` leaves in s[24:31]. A read of a lane makes the shader keep its waves."""
        draw = Draw(
            f"""
            interp v4, attr0.x
            interp v5, attr0.y
            .irp sum, v8, v9, v10, v11
                v_mov_b32 \\sum, 0
            .endr
            v_mov_b32 v6, {stale}
            v_mov_b32 v7, {stale}
            v_and_b32 v3, 1, v2
            v_cmp_eq_u32 VCC, 1, v3
            s_and_saveexec_bW mask12, VCC
            {address}
            v_and_b32 v3, 4, v2
            v_cmp_eq_u32 VCC, 4, v3
            s_and_bW mask14, EXEC, VCC
            v_and_b32 v3, 8, v2
            v_cmp_eq_u32 VCC, 8, v3
            s_andn2_bW EXEC, EXEC, VCC
            s_or_bW EXEC, EXEC, mask14
        again:
            {load}
            s_and_saveexec_bW mask14, VCC
            s_waitcnt lgkmcnt(0)
            image_sample_lz v[8:11], v[4:5], s[24:31], s[4:7] dmask:0xf DIM_2D
            {next_round}
            s_cbranch_execnz again
            s_mov_bW EXEC, mask12
            v_readlane_b32 s20, v2, 0
            s_and_b32 s20, s20, s8
            s_waitcnt vmcnt(0)
            v_or_b32 v8, s20, v8
            exp4 mrt0, 8, done vm
        """,
            VERTICES,
            inputs=h.PERSP_CENTER | h.POS_FIXED,
        )
        draw.user["pixel"] = draw.buffer(add_table(draw, 32), 5 * 32, 0) + sampler() + [0]
        return draw

    def check_waterfall(self, draw, entry_at):
        def shade(f):
            is_on = f.x & 1 and f.x & 12 != 8
            return texel(entry_at(f.x), f.x // 4, f.y // 4) if is_on else [0] * 4

        self.check(draw.target(render(FACES, shade)))

    POINTER = """
        v_and_b32 v6, 3, v2
        v_lshlrev_b32 v6, 5, v6
        v_add v6, s0, v6"""

    def test_a_pointer_waits_while_lanes_part_and_join(self):
        self.check_waterfall(self.waterfall(self.POINTER), lambda x: x % 4)

    def test_a_known_pointer_passes_through_lanes(self):
        address = "s_add_u32 s0, s0, 64\nv_mov_b32 v6, s0"
        for stale in "v2", "v40", "0", "s2":  # v40 is undefined
            with self.subTest(stale):
                self.check_waterfall(self.waterfall(address, stale=stale), lambda x: 2)

    def test_a_true_choice_of_pointers_is_refused(self):
        address = """
            v_mov_b32 v6, s0
            s_add_u32 s20, s0, 64
            v_mov_b32 v7, s20
            v_and_b32 v3, 2, v2
            v_cmp_eq_u32 VCC, 2, v3
            v_cndmask_b32 v6, v6, v7, VCC"""
        draw = self.waterfall(address, stale="0")
        self.check_refused(draw.target(render(FACES, lambda f: [0] * 4)), "T#")

    def test_so_does_a_known_offset(self):
        load = """
            v_readfirstlane_b32 s20, v6
            s_load_dwordx8 s[24:31], s[0:1], s20
            v_cmp_eq_u32 VCC, s20, v6"""
        draw = self.waterfall("s_add_u32 s20, s8, 96\nv_mov_b32 v6, s20", load)
        self.check_waterfall(draw, lambda x: 3)

    def test_so_does_an_index_that_the_compiler_did_not_see_to_be_constant(self):
        load = """
            v_readfirstlane_b32 s21, v6
            s_mul_i32 s20, s21, 32
            s_add_u32 s20, s20, 32
            s_load_dwordx8 s[24:31], s[0:1], s20
            v_cmp_eq_u32 VCC, s21, v6"""
        for index in 0, 3:
            with self.subTest(index=index):
                address = f"v_lshlrev_b32 v6, 4, v2\nv_and_b32 v6, 3, v6\nv_or_b32 v6, {index}, v6"
                self.check_waterfall(self.waterfall(address, load), lambda x: 1 + index)

    @unittest.skipUnless(GFX == 7, "only gfx7 has addr64")
    def test_the_high_word_of_an_offset_waits(self):
        offset = "v_and_b32 v6, 3, v2\nv_lshlrev_b32 v6, 5, v6\nv_mov_b32 v7, 0"
        load = """
            s_waitcnt vmcnt(0)
            .irp i, 0, 1, 2, 3, 4, 5, 6, 7
                v_readfirstlane_b32 s[24+\\i], v[12+\\i]
            .endr
            v_cmp_eq_u32 VCC, s24, v12"""
        self.check_waterfall(self.waterfall(offset, self.WIDE + load), lambda x: 1 + x % 4)

    def test_a_later_round_may_not_read_lanes_that_have_no_pointer(self):
        draw = self.waterfall(self.POINTER, next_round="s_andn2_bW EXEC, mask12, mask14")
        self.check_refused(draw.target(render(FACES, lambda f: [0] * 4)), "T#")

    def test_a_pointer_whose_low_word_is_unknown_is_refused(self):
        draw = Draw(
            """
            interp4 4, attr0
            v_readfirstlane_b32 s0, v2
            s_load_dwordx8 s[16:23], s[0:1], 8 * DWORD
            s_waitcnt lgkmcnt(0)
            image_sample_lz v[4:7], v[4:5], s[16:23], s[4:7] dmask:0xf DIM_2D
            s_waitcnt vmcnt(0)
            exp4 mrt0, 4, done vm
        """,
            VERTICES,
            inputs=h.PERSP_CENTER | h.POS_FIXED,
        )
        draw.user["pixel"] = [0, add_table(draw, 32) >> 32, 0, 0, *sampler()]
        self.check_refused(draw.target(render(FACES, lambda f: [0] * 4)), "T#")

    def test_a_later_use_may_not_need_too_long_a_switch_either(self):
        sample = """
            s_lshl_b32 s13, s13, 5
            s_buffer_load_dwordx8 s[16:23], s[0:3], s13
            s_waitcnt lgkmcnt(0)
            image_sample_lz v[4:7], v[4:5], s[16:23], s[4:7] dmask:0xf DIM_2D
            s_waitcnt vmcnt(0)
        """
        draw = Draw(
            f"""
            interp4 4, attr0
            v_readfirstlane_b32 s12, v2
            s_and_b32 s13, s12, 1
            {sample}
            s_and_b32 s13, s12, 2047
            {sample}
            exp4 mrt0, 4, done vm
        """,
            VERTICES,
            inputs=h.PERSP_CENTER | h.POS_FIXED,
        )
        entry = words(image(draw.segment(floats([[1] * 4])), RGBA32_FLOAT, 1, 1))
        draw.user["pixel"] = draw.buffer(draw.segment(entry * 1025), 1025 * 32, 0) + sampler()
        draw.target(render(FACES, lambda f: [1] * 4))
        self.check_refused(draw, "more than 1024 images", without=["image-arrays"])


class GenericCubes(DrawTest):
    generic = True

    def check_cube(self, slices, slice_code):
        vertices = covering(lambda x, y: [x - 8, y - 8.25, 4, 0])
        draw = Draw(
            f"""
            interp4 12, attr0
            v_cubema_f32 v7, v12, v13, v14
            v_cubesc_f32 v4, v12, v13, v14
            v_cubetc_f32 v5, v12, v13, v14
            v_cubeid_f32 v6, v12, v13, v14
            v_rcp_f32 v7, |v7|
            v_madak_f32 v4, v4, v7, 0x3fc00000
            v_madak_f32 v5, v5, v7, 0x3fc00000
            {slice_code}
            image_sample_lz v[8:11], v[4:6], s[0:7], s[8:11] dmask:0xf {"dim:CUBE" * (GFX > 7)}
            s_waitcnt vmcnt(0)
            exp4 mrt0, 8, done vm
        """,
            vertices,
        )
        layers = 6 * slices
        cube = image(draw.segment(floats([n] * 4 for n in range(layers))), RGBA32_FLOAT, 1, 1)
        cube[3] += 2 << 28
        cube[4:6] = (slices - 1, (layers - 1) << 13) if GFX == 7 else (layers - 1, 0)
        draw.user["pixel"] = cube + sampler() + [h.bits(slices - 1)]

        def shade(f):
            x, y, z, _ = f.smooth(1)
            face = 4 if max(abs(x), abs(y)) < z else x < 0 if abs(x) > abs(y) else 2 + (y < 0)
            return [layers - 6 + face] * 4

        self.check(draw.target(render(triangles(vertices), shade)))

    def test_a_cube_is_known_by_its_coordinates(self):
        self.check_cube(1, "")

    def test_so_is_an_array_of_them(self):
        self.check_cube(2, "v_mov_b32 v7, s12\nv_mac_f32 v6, 8.0, v7")
