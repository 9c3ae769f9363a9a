"""Lanes of one wave that talk through LDS where they have parted. Each shader is per-lane, and has
the interpreter's results in that form, in the packed one and on the VM."""

import unittest

from recovery import WORDS, RecoveryTest
from shaders import GFX7, GFX10, WAVE32
from test_lane_flow import (COUNTER, FINISH, OTHERS_WORD, START, WITH_COUNTER, either, has_bits,
                            loop, masked, step)

EXCHANGE = f"ds_write_b32 v1, v5\n{OTHERS_WORD}"

# The lanes that are in it count their rounds in v9.
INNER_LOOP = f"""
    s_mov_bW mask26, EXEC
    v_and_b32 v9, 3, v5
inner:
    {EXCHANGE}
    v_add v9, 1, v9
    v_cmp_gt_u32 VCC, 4, v9
    s_and_bW EXEC, EXEC, VCC
    s_cbranch_execnz inner
    s_mov_bW EXEC, mask26"""

SHADERS = {
    "in an if": masked(EXCHANGE),
    "in an if and its else": either(EXCHANGE, f"{step(5)}\n{EXCHANGE}"),
    "in an if in an if": masked(masked(EXCHANGE, has_bits(2), "mask26", "inner") + "\n" + EXCHANGE),
    "in a loop": loop(EXCHANGE),
    "in a loop with a counter": loop(f"{COUNTER}\n{step('s14')}\n{EXCHANGE}", **WITH_COUNTER),
    "in a loop that some lanes skip": masked(loop(EXCHANGE)),
    "in an if in a loop": loop(masked(EXCHANGE, has_bits(4))),
    "in a loop that ends another": loop(INNER_LOOP),
    "round a loop that has none": masked(f"{EXCHANGE}\n{loop(step('v4'))}\n{EXCHANGE}"),
    "in an if in the wave's own loop": f"""
        s_mov_b32 s14, 0
    again:
        {masked(EXCHANGE)}
        v_lshrrev_b32 v4, 1, v4
        {COUNTER}
        s_cmp_lt_u32 s14, 3
        s_cbranch_scc1 again""",
    "after some lanes have ended": f"""
        buffer_store_dword v5, v1, s[4:7], 0 offen
        {has_bits(3)}
        s_and_bW EXEC, EXEC, VCC
        s_cbranch_execz done
        {EXCHANGE}
        buffer_store_dword v5, v1, s[4:7], 0 offen offset:1024
    done:
        s_endpgm""",
}


def whole(body):
    return f"{START}\nds_write_b32 v1, v0\n{body}\n{FINISH}"


class Gathering(RecoveryTest):
    def form(self, case, *options):
        return self.module(case, *options).reflection["form"]

    def test_every_lane_comes_to_the_barriers(self):
        for name, body in SHADERS.items():
            for target in GFX7, GFX10, WAVE32:
                with self.subTest(name, target=target):
                    case = self.case(whole(body), target, (target[3], 1, 1), data=WORDS)
                    self.assertEqual(self.form(case, "--skip", "gather"), "packed")
                    self.assertEqual(self.form(case), "per_lane")
                    self.assertEqual(self.reflection()["caveats"], [])
                    self.check_run(case)
                    self.check_run(case, "--skip", "gather")
                    self.check_run(case, "--engine", "vm")

    def test_it_needs_no_feature(self):
        text = self.listing(self.case(whole(loop(EXCHANGE))), "--without", "all")
        self.assertNotIn("GroupNonUniform", text)

    def test_only_a_loop_takes_a_word_of_shared_memory(self):
        sizes = [self.module(self.case(whole(body))).reflection["shared_memory_size"]
                 for body in (EXCHANGE, masked(EXCHANGE), loop(EXCHANGE))]
        self.assertEqual(sizes, [sizes[0], sizes[0], sizes[0] + 4])

    def test_several_waves_keep_their_own_pace(self):
        case = self.case(whole(loop(EXCHANGE)), threads=(128, 1, 1), data=WORDS)
        self.assertEqual(self.form(case), "packed")


if __name__ == "__main__":
    unittest.main()
