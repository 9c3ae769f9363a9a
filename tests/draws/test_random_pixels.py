"""Along a lane's flow and through the proof, random discards give the model's pixels and counts."""

import os
import unittest

import harness as h
from harness import OP_LOOP_MERGE, OP_RETURN, Draw, DrawTest
from random_pixels import END, EXPORT, FLAGS, START, Writer, results_of
from raster import SCENE, SIZE, fragments, triangles

FACE = SCENE[:3]
COVERED = {(f.x, f.y) for f in fragments(triangles(FACE))}
PLACES = [(x, y) for y in range(SIZE) for x in range(SIZE)]
SEEDS = range(int(os.environ.get("DRAW_SEEDS", 60)))


def draw_of(text, results):
    draw = Draw(text, FACE, inputs=h.PERSP_CENTER | h.POS_FIXED, DB_SHADER_CONTROL=h.KILL)
    counts, colours = zip(*(results.get(place, (0, None)) for place in PLACES))
    draw.user["pixel"] = draw.expect_words([0] * len(PLACES), counts) + [FLAGS]
    return draw.target([colour or [0] * 4 for colour in colours], "rgba32_uint")


class RandomPixels(DrawTest):
    def test_each_way_gives_the_same(self):
        determined = along_a_lane = 0
        for seed in SEEDS:
            text = Writer(seed).text
            results = results_of(text, COVERED)
            if results is None:
                continue
            determined += 1
            with self.subTest(seed=seed):
                draw = draw_of(text, results)
                self.check(draw, without=["demote"])
                self.check(draw)
                module = self.modules[-1]["code"]
                self.check(draw, options=["proof"])
                along_a_lane += module != self.modules[-1]["code"]
        self.assertGreater(determined, len(SEEDS) * 3 // 4)
        self.assertGreater(along_a_lane, len(SEEDS) // 5)


def discarding(bits):
    return f"""
        v_and_b32 v4, {bits}, v3
        v_cmp_eq_u32 VCC, 0, v4
        s_andn2_bW mask8, mask8, VCC
        s_cbranch_scc0 none_left"""


def twice(body):
    return f"""
        s_mov_b32 s25, 2
    again:{body}
        s_lshr_b32 s25, s25, 1
        s_cbranch_scc1 again"""


DISCARD_ONE = discarding(0).replace("v_and_b32 v4, 0", "v_xor_b32 v4, 85")
READ_QUAD = "\nds_swizzle_b32 v9, v10 offset:32795\nv_mad_u32_u24 v10, v10, 3, v9"
WORK = "\nv_mad_u32_u24 v10, v10, 5, v8"
COUNT = "\nbuffer_atomic_add v10, v3, s[0:3], 0 idxen"
LEAVE_IDLE = "\ns_mov_bW EXEC, mask8"
OP_DEMOTE = 5380


class ChosenPixels(DrawTest):
    def opcodes_of(self, body, end=LEAVE_IDLE + END):
        text = START + body.strip() + end
        draw = draw_of(text, results_of(text, COVERED))
        self.check(draw, without=["demote"])
        self.check(draw)
        return self.opcodes()

    def test_with_one_end_and_whole_quads_throughout_a_pixel_leaves_before_a_loop(self):
        whole_quads = "\ns_and_bW EXEC, EXEC, mask8\ns_wqm_bW EXEC, EXEC"
        branch = f"""
            v_cmp_eq_u32 VCC, 0, v9
            s_and_saveexec_bW mask10, VCC
            s_cbranch_execz joined{WORK}
        joined:
            s_mov_bW EXEC, mask10"""
        opcodes = self.opcodes_of(discarding(1) + whole_quads + branch + READ_QUAD + twice(WORK),
                                  end="\nnone_left:" + LEAVE_IDLE + EXPORT)
        self.assertEqual(opcodes.count(OP_DEMOTE), 1)
        places = [opcodes.index(opcode) for opcode in (OP_DEMOTE, OP_RETURN, OP_LOOP_MERGE)]
        self.assertEqual(places, sorted(places))

    def test_a_discarded_pixel_that_is_switched_on_again_counts(self):
        self.opcodes_of(DISCARD_ONE + "\ns_mov_bW EXEC, mask6" + COUNT)

    def test_an_idle_pixel_runs_on_through_what_writes(self):
        self.assertEqual(self.opcodes_of(discarding(1) + LEAVE_IDLE + COUNT).count(OP_RETURN), 1)

    def test_the_next_round_reads_a_discarded_pixel(self):
        self.opcodes_of(twice(READ_QUAD + discarding(1) + WORK))

    def test_a_quad_with_no_pixel_left_returns_before_a_counted_loop(self):
        opcodes = self.opcodes_of(discarding(2) + twice(WORK) + READ_QUAD)
        self.assertLess(opcodes.index(OP_RETURN), opcodes.index(OP_LOOP_MERGE))

    def test_only_the_quads_of_the_pixels_left_are_sure_to_be_on(self):
        some_quads = """
            v_and_b32 v4, 4, v3
            v_cmp_eq_u32 VCC, 0, v4
            s_wqm_bW EXEC, VCC"""
        self.opcodes_of(discarding(1) + some_quads + WORK)

    def test_a_write_for_some_of_the_pixels_left_stays_theirs(self):
        def narrowed(bits, saved):
            return f"""
                v_and_b32 v4, {bits}, v3
                v_cmp_eq_u32 VCC, 0, v4
                s_and_saveexec_bW {saved}, VCC"""

        in_columns = narrowed(1, "mask10") + "\nv_mov_b32 v11, 9\ns_mov_bW EXEC, mask10"
        in_rows = narrowed(16, "mask10") + WORK
        in_both = narrowed(1, "mask12") + """
            s_andn2_bW mask8, mask8, EXEC
            s_cbranch_scc0 none_left"""
        self.opcodes_of(in_columns + in_rows + in_both)


if __name__ == "__main__":
    unittest.main()
