"""Quads, discard, side effects, and code that crosses lanes."""

import unittest

import harness as h
from assembler import GFX
from harness import OP_LOOP_MERGE, OP_RETURN, Draw, DrawTest
from raster import SCENE, SIZE, fragments, render, triangles

FACES = triangles(SCENE)
OP_FSUB, OP_PHI, OP_GROUP_ADD, OP_GROUP_SMIN, OP_GROUP_UMIN = 131, 245, 349, 353, 354
OP_KILL, OP_QUAD_SWAP = 252, 366
OP_IS_HELPER, HELPER_BUILT_IN = 5381, (11, 23)
DERIVATIVES = set(range(207, 216))
PLACE = h.PERSP_CENTER | h.POS_FIXED

# v8 and v9: the fine derivatives of v4. v10 and v11: the coarse ones.
SWIZZLES = """
    ds_swizzle_b32 v12, v4 offset:swizzle(QUAD_PERM, 0, 0, 2, 2)
    ds_swizzle_b32 v13, v4 offset:swizzle(QUAD_PERM, 1, 1, 3, 3)
    ds_swizzle_b32 v14, v4 offset:swizzle(QUAD_PERM, 0, 1, 0, 1)
    ds_swizzle_b32 v15, v4 offset:swizzle(QUAD_PERM, 2, 3, 2, 3)
    ds_swizzle_b32 v16, v4 offset:swizzle(QUAD_PERM, 0, 0, 0, 0)
    ds_swizzle_b32 v17, v4 offset:swizzle(QUAD_PERM, 1, 1, 1, 1)
    ds_swizzle_b32 v18, v4 offset:swizzle(QUAD_PERM, 2, 2, 2, 2)
    s_waitcnt lgkmcnt(0)
    v_sub_f32 v8, v13, v12
    v_sub_f32 v9, v15, v14
    v_sub_f32 v10, v17, v16
    v_sub_f32 v11, v18, v16
"""
DPP = """
    v_mov_b32 v12, v4 quad_perm:[0,0,2,2]
    v_sub_f32 v8, v4, v12 quad_perm:[1,1,3,3]
    v_mov_b32 v14, v4 quad_perm:[0,1,0,1]
    v_sub_f32 v9, v4, v14 quad_perm:[2,3,2,3]
    v_mov_b32 v16, v4 quad_perm:[0,0,0,0]
    v_sub_f32 v10, v4, v16 quad_perm:[1,1,1,1]
    v_sub_f32 v11, v4, v16 quad_perm:[2,2,2,2]
"""

# v8 = 3 * v4 + 1, computed by the scalar unit for one value of v4 at a time.
WATERFALL = """
    s_mov_bW mask20, EXEC
next:
    v_readfirstlane_b32 s24, v4
    v_cmp_eq_u32 VCC, s24, v4
    s_and_saveexec_bW mask22, VCC
    s_mul_i32 s24, s24, 3
    s_add_u32 s24, s24, 1
    v_cvt_f32_u32 v8, s24
    s_xor_bW EXEC, EXEC, mask22
    s_cbranch_execnz next
    s_mov_bW EXEC, mask20
"""


def quad(f):
    """What the quad's lanes interpolate, be they in the triangle or not."""
    return [
        f.linear(2, (f.x // 2 * 2 + i % 2 + 0.5, f.y // 2 * 2 + i // 2 + 0.5))[0] ** 2
        for i in range(4)
    ]


def derivatives(f):
    q, row, column = quad(f), f.y % 2 * 2, f.x % 2
    return q[row + 1] - q[row], q[column + 2] - q[column], q[1] - q[0], q[2] - q[0]


def in_whole_quads(body, before="", **registers):
    return Draw(
        f"""
        s_mov_bW mask4, EXEC
        s_wqm_bW EXEC, EXEC
        interp v4, attr1.x
        v_mul_f32 v4, v4, v4
        {before}
        {body}
        s_mov_bW EXEC, mask4
        exp4 mrt0, 8, done vm
    """,
        inputs=h.LINEAR_CENTER | h.POS_FIXED,
        **registers,
    )


class Quads(DrawTest):
    def check_derivatives(self, body):
        draw = in_whole_quads(body).target(render(FACES, derivatives))
        self.check(draw)
        self.check(draw, without=["subgroup-quad", "subgroup-shuffle", "subgroup-ballot"])

    def test_derivatives_by_swizzles(self):
        self.check_derivatives(SWIZZLES)

    @unittest.skipIf(GFX == 7, "gfx7 has no DPP")
    def test_derivatives_by_dpp(self):
        self.check_derivatives(DPP)

    def test_a_swizzle_that_is_no_derivative(self):
        draw = in_whole_quads(
            """
            ds_swizzle_b32 v8, v4 offset:swizzle(QUAD_PERM, 3, 2, 1, 0)
            ds_swizzle_b32 v9, v4 offset:swizzle(QUAD_PERM, 1, 2, 3, 0)
            ds_swizzle_b32 v10, v4 offset:swizzle(SWAP, 1)
            ds_swizzle_b32 v11, v4 offset:swizzle(QUAD_PERM, 3, 3, 3, 3)
            s_waitcnt lgkmcnt(0)
        """
        )

        def shade(f):
            lane = f.y % 2 * 2 + f.x % 2
            return [quad(f)[source] for source in (3 - lane, (lane + 1) % 4, lane ^ 1, 3)]

        draw.target(render(FACES, shade))
        for without in ([], ["subgroup-quad"]):
            self.check(draw, without)
            self.assertEqual(OP_QUAD_SWAP in self.opcodes(), not without)

    def test_uniform_votes_need_no_other_lane(self):
        """As Sony's compiler branches on a uniform float, and counts a loop with one."""
        draw = Draw(
            """
            interp4 8, attr0
            v_mov_b32 v4, 0
        again:
            v_cmp_gt_f32 VCC, s0, v4
            s_cbranch_vccz counted
            v_add_f32 v4, 1.0, v4
            v_cmp_gt_f32 VCC, 2.0, v4
            s_cbranch_vccz later
            v_add_f32 v8, 1.0, v8
            s_branch again
        later:
            v_mul_f32 v8, 0.5, v8
            s_branch again
        counted:
            exp4 mrt0, 8, done vm
        """
        )
        draw.user["pixel"] = [h.bits(3)]
        draw.target(render(FACES, lambda f: [(f.smooth(1)[0] + 1) / 4, *f.smooth(1)[1:]]))
        self.check(draw)
        self.assertEqual(self.modules[-1]["form"], h.PER_LANE)

    def test_a_uniform_vote_after_derivatives(self):
        def draw(limit):
            made = in_whole_quads(
                SWIZZLES
                + """
                s_mov_bW EXEC, mask4
                v_cmp_gt_f32 VCC, s0, 1.0
                s_cbranch_vccz other
                v_add_f32 v8, 1.0, v8
                s_branch joined
            other:
                v_add_f32 v8, 2.0, v8
            joined:
            """
            )
            made.user["pixel"] = [h.bits(limit)]
            added = 1 if limit > 1 else 2
            return made.target(
                render(FACES, lambda f: [derivatives(f)[0] + added, *derivatives(f)[1:]])
            )

        self.check_states(draw(limit) for limit in (0, 3))
        self.assertEqual(self.modules[-1]["form"], h.PER_LANE)

    def test_a_killed_pixel_still_helps_its_quad(self):
        draw = in_whole_quads(
            SWIZZLES,
            """
            v_and_b32 v5, 0x10001, v2
            v_cmp_eq_u32 VCC, 1, v5
            s_andn2_bW mask4, mask4, VCC
            s_wqm_bW mask6, mask4
            s_and_bW EXEC, EXEC, mask6
        """,
            DB_SHADER_CONTROL=h.KILL,
        )
        draw.target(
            render(FACES, lambda f: None if (f.x % 2, f.y % 2) == (1, 0) else derivatives(f))
        )
        self.check(draw)
        self.check(draw, without=["demote"])


class EarlyExits(DrawTest):
    """The guest skips to its end once no pixel is left."""

    KILL_ODD_COLUMNS = """
        v_and_b32 v5, 1, v2
        v_cmp_eq_u32 VCC, 1, v5
    """

    # As LLVM has it, a loop of three rounds that ends only if some lane is on.
    ADD_THREE = """
        s_mov_b32 s20, 0
    again:
        v_add_f32 v8, 1.0, v8
        s_add_u32 s20, s20, 1
        v_cmp_eq_u32 VCC, s20, 3
        s_cbranch_vccz again
    """

    def phis(self):
        return self.opcodes().count(OP_PHI)

    def check_return_before_loop(self):
        self.assertEqual(self.modules[-1]["form"], h.PER_LANE)
        self.assertLess(self.opcodes().index(OP_RETURN), self.opcodes().index(OP_LOOP_MERGE))

    @staticmethod
    def raised(f):
        return [derivatives(f)[0] + 3, *derivatives(f)[1:]]

    def skipping(self, body):
        draw = in_whole_quads(
            body,
            self.KILL_ODD_COLUMNS
            + """
            s_andn2_bW mask4, mask4, VCC
            s_cbranch_scc0 none_left
        """,
            DB_SHADER_CONTROL=h.KILL,
        )
        draw.code["pixel"] += """
            s_endpgm
        none_left:
            s_mov_bW EXEC, 0
            exp null off, off, off, off done vm
        """
        return draw

    def test_the_skip_becomes_a_demote(self):
        draw = self.skipping(SWIZZLES)
        draw.target(render(FACES, lambda f: None if f.x % 2 else derivatives(f)))
        self.check(draw)
        self.assertEqual(self.phis(), 0)
        self.check(draw, without=["demote"])
        self.assertEqual(self.phis() > 0, self.skips_lane_flow)

    def test_derivatives_in_the_quads_that_are_left_stay_derivatives(self):
        draw = self.skipping(
            f"""
            s_wqm_bW EXEC, mask4
            v_mul_f32 v4, 2.0, v4
            {SWIZZLES}
            v_mov_b32 v4, v8
            {SWIZZLES}
            v_mov_b32 v10, v4
            v_mov_b32 v11, v4
        """
        )

        def shade(f):
            q, slope = quad(f), 2 * derivatives(f)[0]
            return None if f.x % 2 else [0, 2 * (q[3] - q[2] - q[1] + q[0]), slope, slope]

        draw.target(render(FACES, shade))
        self.check(draw, without=["demote"])
        self.assertNotIn(OP_FSUB, self.opcodes())

    def test_a_difference_taken_after_a_kill_is_no_derivative(self):
        reads, differences = SWIZZLES.split("s_waitcnt lgkmcnt(0)")
        draw = self.skipping(differences)
        draw.code["pixel"] = draw.code["pixel"].replace(
            self.KILL_ODD_COLUMNS, reads + self.KILL_ODD_COLUMNS
        )
        draw.target(render(FACES, lambda f: None if f.x % 2 else derivatives(f)))
        self.check(draw, without=["demote"])
        self.assertFalse(DERIVATIVES & set(self.opcodes()[self.opcodes().index(OP_KILL):]))

    def test_a_killed_pixel_still_loads_for_its_quad(self):
        draw = self.skipping("buffer_load_dword v4, v5, s[0:3], 0 idxen\n" + SWIZZLES)
        draw.user["pixel"] = draw.buffer(draw.segment(h.words([h.bits(2), h.bits(7)])), 2, 4)
        self.check(draw.target(render(FACES, lambda f: None if f.x % 2 else [5, 0, 5, 0])))

    def test_a_pixel_that_no_valid_mask_leaves_out_is_kept(self):
        draw = self.skipping("")
        draw.code["pixel"] = (
            draw.code["pixel"]
            .replace(self.KILL_ODD_COLUMNS, "v_cmp_eq_u32 VCC, 0x50005, v2")
            .replace("exp4 mrt0, 8, done vm", "exp null off, off, off, off done")
        )
        draw.registers["DB_DEPTH_CONTROL"] = h.WRITE_DEPTH
        self.check(draw.depth(render(FACES, lambda f: [f.z], [1])))

    def check_first_lane(self, before):
        """v6 is s0 in the pixels that are left, and otherwise 0."""
        draw = self.skipping(
            """
            s_mov_bW EXEC, mask6
            v_readfirstlane_b32 s20, v6
            v_cmp_ne_u32 VCC, s20, 7
            v_cndmask_b32 v8, 0, 1.0, VCC
        """
        )
        write = f"""
            v_mov_b32 v6, 0
            {SWIZZLES}
            {self.KILL_ODD_COLUMNS}
            {before}
            s_mov_bW mask6, EXEC
            s_andn2_bW EXEC, mask4, VCC
            v_mov_b32 v6, s0
        """
        draw.code["pixel"] = draw.code["pixel"].replace(self.KILL_ODD_COLUMNS, write)
        draw.user["pixel"] = [3]
        draw.target(render(FACES, lambda f: None if f.x % 2 else [1, *derivatives(f)[1:]]))
        self.check(draw)
        self.assertEqual(self.modules[-1]["form"], h.PARTIAL_WAVE)

    def test_a_killed_pixel_may_be_the_first_lane(self):
        self.check_first_lane("s_mov_bW EXEC, mask4")

    def test_a_helper_may_be_the_first_lane(self):
        self.check_first_lane("s_and_bW mask8, mask4, VCC\ns_andn2_bW EXEC, EXEC, mask8")

    def test_helpers_leave_before_a_loop(self):
        draw = in_whole_quads(SWIZZLES + "s_mov_bW EXEC, mask4" + self.ADD_THREE)
        self.check(draw.target(render(FACES, self.raised)))
        self.check_return_before_loop()

    def test_helpers_run_on_through_a_branch(self):
        branch = """
            s_mov_bW EXEC, mask4
            s_and_saveexec_bW mask6, VCC
            s_cbranch_execz joined
            v_add_f32 v8, 3.0, v8
        joined:
        """
        draw = in_whole_quads(SWIZZLES + self.KILL_ODD_COLUMNS + branch)
        draw.target(render(FACES, lambda f: self.raised(f) if f.x % 2 else derivatives(f)))
        self.check(draw)
        self.assertEqual(self.opcodes().count(OP_RETURN), 1)

    def test_killed_pixels_help_their_quad_and_then_leave_before_a_loop(self):
        draw = self.skipping(SWIZZLES + "s_mov_bW EXEC, mask4" + self.ADD_THREE)
        draw.target(render(FACES, lambda f: None if f.x % 2 else self.raised(f)))
        self.check(draw, without=["demote"])
        self.check(draw)
        self.check_return_before_loop()
        self.assertNotIn(OP_QUAD_SWAP, self.opcodes())

    def test_a_quad_with_no_pixel_left_runs_no_loop_before_its_derivatives(self):
        draw = self.skipping(self.ADD_THREE.replace("v8", "v4") + SWIZZLES)
        draw.target(render(FACES, lambda f: None if f.x % 2 else derivatives(f)))
        self.check(draw)
        self.check_return_before_loop()
        self.assertIn(OP_QUAD_SWAP, self.opcodes())
        self.check(draw, without=["subgroup-quad"])

    def test_a_killed_pixel_that_is_switched_on_again_does_not_leave(self):
        without_the_killed = SWIZZLES + "s_mov_bW EXEC, mask4" + self.ADD_THREE
        draw = self.skipping(without_the_killed + "s_mov_bW mask4, mask10")
        draw.code["pixel"] = "s_mov_bW mask10, EXEC\n" + draw.code["pixel"].replace(
            self.KILL_ODD_COLUMNS, "v_cmp_eq_u32 VCC, 0x50005, v2"
        )

        def shade(f):
            return derivatives(f) if (f.x, f.y) == (5, 5) else self.raised(f)

        self.assertIn((5, 5), [(f.x, f.y) for f in fragments(FACES)])
        self.check(draw.target(render(FACES, shade)))

    def test_a_loop_that_would_not_end_for_a_killed_pixel_stays_skipped(self):
        draw = Draw(
            self.KILL_ODD_COLUMNS
            + """
            s_andn2_bW EXEC, EXEC, VCC
            s_cbranch_execz last
            s_mov_bW mask4, EXEC
            v_mov_b32 v8, 0
        again:
            v_add_f32 v8, 1.0, v8
            v_mad_u32_u24 v5, 1, 2, v5
            v_cmp_ne_u32 VCC, 6, v5
            s_and_bW EXEC, EXEC, VCC
            s_cbranch_execnz again
            s_mov_bW EXEC, mask4
        last:
            exp mrt0 v8, v8, v8, v8 done vm
        """,
            inputs=PLACE,
            DB_SHADER_CONTROL=h.KILL,
        )
        self.check(draw.target(render(FACES, lambda f: None if f.x % 2 else [3] * 4)))

    def test_a_doomed_pixel_keeps_its_way_while_its_quad_reads_it(self):
        draw = in_whole_quads(
            SWIZZLES,
            self.KILL_ODD_COLUMNS
            + """
            s_andn2_bW mask4, mask4, VCC
            s_and_saveexec_bW mask6, VCC
            s_cbranch_execz joined
            v_add_f32 v4, 1.0, v4
        joined:
            s_mov_bW EXEC, mask6
        """,
            DB_SHADER_CONTROL=h.KILL,
        )

        def shade(f):
            dx, dy, coarse_dx, coarse_dy = derivatives(f)
            return None if f.x % 2 else (dx + 1, dy, coarse_dx + 1, coarse_dy)

        self.check(draw.target(render(FACES, shade)))


class EarlyExitsThroughTheProof(EarlyExits):
    skips_lane_flow = True


class SideEffects(DrawTest):
    def test_only_live_pixels_store(self):
        draw = Draw(
            """
            s_mov_bW mask10, EXEC
            s_wqm_bW EXEC, EXEC
            interp4 8, attr0
            v_lshrrev_b32 v3, 16, v2
            v_and_b32 v4, 0xffff, v2
            v_mad_u32_u24 v5, v3, 16, v4
            v_mov_b32 v6, 1
            s_mov_bW EXEC, mask10
            buffer_atomic_add v6, v5, s[0:3], 0 idxen
            v_cmp_lt_u32 VCC, v3, v4
            s_andn2_bW EXEC, EXEC, VCC
            s_cbranch_execz all_killed
            buffer_store_dword v2, v5, s[4:7], 0 idxen
            exp4 mrt0, 8, done vm
            s_endpgm
        all_killed:
            exp null off, off, off, off done vm
        """,
            inputs=PLACE,
            DB_SHADER_CONTROL=h.KILL,
            DB_DEPTH_CONTROL=h.WRITE_DEPTH,
        )
        zeros = [0] * SIZE * SIZE

        def unless_killed(shade):
            return lambda f: None if f.y < f.x else shade(f)

        draw.user["pixel"] = draw.expect_words(
            zeros, [n for n, in render(FACES, lambda f: [f.behind[0] + 1], [0])]
        ) + draw.expect_words(
            zeros, [n for n, in render(FACES, unless_killed(lambda f: [f.y << 16 | f.x]), [0])]
        )
        draw.target(render(FACES, unless_killed(lambda f: f.smooth(1))))
        draw.depth(render(FACES, unless_killed(lambda f: [f.z]), [1]))
        self.check(draw)
        self.check(draw, without=["demote"])
        self.check_refused(draw, "missing.feature", without=["fragment-stores"])

    def test_no_loop_of_exchanges_keeps_a_helper_or_a_demoted_pixel(self):
        """Vulkan leaves their atomics' results undefined, so this looks in the module too."""
        for discards in False, True:
            draw = Draw(
                f"""
                v_lshrrev_b32 v3, 16, v2
                v_and_b32 v4, 0xffff, v2
                v_mad_u32_u24 v5, v3, 16, v4
                v_mov_b32 v6, 9
                v_cmp_lt_u32 VCC, v3, v4
                s_mov_bW mask10, EXEC
                s_andn2_bW EXEC, EXEC, VCC
                s_cbranch_{"scc0" if discards else "execz"} counted
                buffer_atomic_inc v6, v5, s[0:3], 0 idxen
            counted:
                {"" if discards else "s_mov_bW EXEC, mask10"}
                exp null off, off, off, off done vm
            """,
                inputs=PLACE,
                DB_SHADER_CONTROL=h.KILL,
            )
            counts = render(FACES, lambda f: None if f.y < f.x else [f.behind[0] + 1], [0])
            draw.user["pixel"] = draw.expect_words([0] * SIZE * SIZE, [n for n, in counts])
            for options in [], ["proof"]:
                with self.subTest(discards=discards, options=options):
                    self.check(draw, options=options)
                    code = h.instructions(self.modules[-1]["code"])
                    self.assertIn(HELPER_BUILT_IN, [i[2:] for i in code if i[0] == h.DECORATE])
                    self.assertEqual(OP_IS_HELPER in self.opcodes(), discards)

    def test_early_tests_spare_hidden_pixels_their_stores(self):
        depth_before_shader, on_failure, less = 0x1010, 0x600, 0x16

        def draw(control):
            made = Draw(
                """
                v_mov_b32 v4, 1
                buffer_atomic_add v4, off, s[0:3], 0
                exp null off, off, off, off done vm
            """,
                DB_SHADER_CONTROL=control | on_failure,
                DB_DEPTH_CONTROL=less,
            )
            count = sum(f.z < 0.5 or not control for f in fragments(FACES))
            made.user["pixel"] = made.expect_words([0], [count])
            return made.depth(render(FACES, lambda f: [min(f.z, 0.5)], [0.5]), 0.5)

        self.assertGreater(min(abs(f.z - 0.5) for f in fragments(FACES)), 1e-5)
        self.check_states(draw(control) for control in (depth_before_shader, 0))

    def test_a_vertex_shader_stores(self):
        draw = Draw(
            vertex=h.passing_through("pos0", "param0")
            + """
            v_add v4, 100, v0
            buffer_store_dword v4, v0, s[USER+4:USER+7], 0 idxen
        """
        )
        draw.user["vertex"] += draw.expect_words([7] * 8, [*range(100, 106), 7, 7])
        self.check(draw.target(render(FACES, lambda f: f.smooth(1))))

    def test_lds_is_a_pixel_s_spill_space(self):
        draw = Draw(
            """
            interp4 8, attr0
            lane_id v3
            v_lshlrev_b32 v3, 2, v3
            s_mov_b32 m0, -1
            ds_write_b32 v3, v8
            ds_write_b32 v3, v9 offset:256
            ds_write2st64_b32 v3, v10, v11 offset0:2 offset1:3
            v_and_b32 v4, 3, v2
            v_lshlrev_b32 v4, 8, v4
            v_add v4, v4, v3
            ds_read_b32 v12, v4
            ds_read2st64_b32 v[13:14], v3 offset0:3 offset1:1
            ds_read_b32 v15, v3
            s_waitcnt lgkmcnt(0)
            exp4 mrt0, 12, done vm
        """,
            inputs=PLACE,
        )
        draw.pixel_rsrc2 = 2 << 8  # EXTRA_LDS_SIZE
        self.check(
            draw.target(render(FACES, lambda f: [f.smooth(1)[c] for c in (f.x % 4, 3, 1, 0)]))
        )


class PartialWaves(DrawTest):
    def test_a_waterfall_in_a_pixel_shader(self):
        draw = Draw(
            f"""
            v_and_b32 v4, 0x30003, v2
            {WATERFALL}
            exp mrt0 v8, v8, v8, v8 done vm
        """,
            inputs=PLACE,
        ).target(render(FACES, lambda f: [3 * (f.y % 4 << 16 | f.x % 4) + 1] * 4))
        self.check(draw)
        self.check(draw, without=["subgroup-ballot", "subgroup-shuffle"])

    def test_a_waterfall_in_a_vertex_shader(self):
        draw = Draw(
            vertex=h.passing_through("pos0")
            + f"""
            v_lshrrev_b32 v4, 1, v0
            {WATERFALL}
            exp param0 v8, v8, v8, v8
        """
        )
        vertices = [[vertex[0], [3 * (i // 2) + 1] * 4] for i, vertex in enumerate(SCENE)]
        self.check(draw.target(render(triangles(vertices), lambda f: f.smooth(1))))

    def test_one_lane_counts_for_its_wave(self):
        draw = Draw(
            """
            interp4 8, attr0
            s_mov_bW mask8, EXEC
            v_and_b32 v3, 0x10001, v2
            v_cmpx ne_u32, 0, v3
            s_bcnt1_i32_bW s6, EXEC
            v_mbcnt_lo_u32_b32 v4, exec_lo, 0
        .if WAVE == 64
            v_mbcnt_hi_u32_b32 v4, exec_hi, v4
        .endif
            v_cmpx eq_u32, 0, v4
            v_mov_b32 v5, s6
            buffer_atomic_add v5, off, s[0:3], 0
            s_mov_bW EXEC, mask8
            exp4 mrt0, 8, done vm
        """,
            inputs=PLACE,
        )
        draw.user["pixel"] = draw.expect_words(
            [0], [sum((f.x | f.y) & 1 for f in fragments(FACES))]
        )
        self.check(draw.target(render(FACES, lambda f: f.smooth(1))))
        self.assertEqual(self.modules[-1]["form"], h.PARTIAL_WAVE)
        self.check(draw, without=["subgroup-ballot", "subgroup-shuffle"])

    def check_reduction(self, operation, filler, expected, judge):
        """Each lane offers v9. `judge` sets VCC from s5, their count, and v10, the result."""
        # No step stays within a quad, or lavapipe would get waves of one quad.
        steps = "".join(
            f"""
            ds_swizzle_b32 v11, v10 offset:{distance << 10 | 31}
            s_waitcnt lgkmcnt(0)
            {operation} v10, v11, v10"""
            for distance in (4, 5, 6, 8, 16)
        )
        draw = Draw(
            f"""
            v_and_b32 v9, 0x8000, v2
            v_or_b32 v9, 4.0, v9
            s_bcnt1_i32_bW s5, EXEC
            s_or_saveexec_bW mask20, -1
            v_mov_b32 v10, {filler}
            v_cndmask_b32 v10, v10, v9, mask20
            {steps}
            s_mov_bW EXEC, mask20
        .if WAVE == 64
            v_readlane_b32 s6, v10, 1
            v_readlane_b32 s7, v10, 63
            v_mov_b32 v10, s7
            {operation} v10, s6, v10
        .endif
            {judge}
            v_cndmask_b32 v8, 0, 1.0, VCC
            exp mrt0 v8, v8, v8, v8 done vm
        """,
            inputs=PLACE,
        ).target(render(FACES, lambda f: [1] * 4))
        self.check(draw)
        opcodes = set(self.opcodes())
        self.assertEqual(opcodes & {OP_GROUP_ADD, OP_GROUP_SMIN, OP_GROUP_UMIN}, expected)
        self.check(draw, without=["subgroup-arithmetic"])

    def test_a_sum_over_the_launched_lanes(self):
        self.check_reduction(
            "v_add", 0, {OP_GROUP_ADD}, "s_mul_i32 s5, s5, 4.0\nv_cmp_eq_u32 VCC, s5, v10"
        )

    def test_the_other_lanes_add_their_constant(self):
        self.check_reduction(
            "v_add",
            1,
            set(),
            """s_mul_i32 s5, s5, 0x407fffff
            s_add_u32 s5, s5, WAVE
            v_cmp_eq_u32 VCC, s5, v10""",
        )

    def test_their_constant_may_be_the_least(self):
        for operation, opcode in (("v_min_f32", OP_GROUP_SMIN), ("v_min_u32", OP_GROUP_UMIN)):
            self.check_reduction(
                operation,
                2.0,
                {opcode},
                """s_cmp_eq_u32 s5, WAVE
                s_cselect_b32 s5, 4.0, 2.0
                v_cmp_eq_u32 VCC, s5, v10""",
            )

    def test_a_lane_that_may_not_exist_is_reported(self):
        draw = Draw(
            """
            interp4 8, attr0
            v_readlane_b32 s4, v8, 31
            v_mov_b32 v9, s4
            exp mrt0 v8, v8, v8, v8
            exp mrt1 v9, v9, v9, v9 done vm
        """
        ).target(render(FACES, lambda f: [f.smooth(1)[0]] * 4))
        draw.keys["targets"].append("rgba32_float")
        self.check(draw)
        self.assertIn(h.CAVEAT_PARTIAL_WAVE, self.modules[-1]["caveats"])
