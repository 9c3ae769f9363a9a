"""Which shaders are lifted along a lane's flow. Each has the interpreter's results on that way and
through the proof, and so has each near miss."""

import unittest

from commands import CASES
from recovery import WORDS, RecoveryTest
from shaders import GFX7, GFX10, WAVE32

# Each lane has a word in v4, and folds what it does into v5. s12 is a word for them all.
START = """
    s_mov_b32 m0, -1
    buffer_load_dword v4, v1, s[0:3], 0 offen offset:2048
    s_buffer_load_dword s12, s[0:3], 600 * DWORD
    v_add v5, 1, v0
    s_mov_bW mask20, EXEC"""
ALL_ON = "s_mov_bW EXEC, mask20"
FINISH = f"{ALL_ON}\nbuffer_store_dword v5, v1, s[4:7], 0 offen"


def step(value):
    return f"v_mul_lo_u32 v5, v5, 33\nv_xor_b32 v5, {value}, v5"


def has_bits(bits):
    return f"v_and_b32 v7, {bits}, v4\nv_cmp_ne_u32 VCC, 0, v7"


def masked(body, test=has_bits(1), saved="mask22", end="endif"):
    return f"""
        {test}
        s_and_saveexec_bW {saved}, VCC
        s_cbranch_execz {end}
        {body}
    {end}:
        s_mov_bW EXEC, {saved}"""


def either(first, second):
    return f"""
        {has_bits(1)}
        s_and_saveexec_bW mask22, VCC
        s_cbranch_execz otherwise
        {first}
    otherwise:
        s_andn2_bW EXEC, mask22, EXEC
        s_cbranch_execz endif
        {second}
    endif:
        s_mov_bW EXEC, mask22"""


def out_of_line(first, second):
    return f"""
        {has_bits(1)}
        s_and_saveexec_bW mask22, VCC
        s_cbranch_execnz then
        s_andn2_bW EXEC, mask22, EXEC
        s_cbranch_execnz otherwise
        s_branch endif
    then:
        {first}
        s_andn2_bW EXEC, mask22, EXEC
        s_cbranch_execz endif
    otherwise:
        {second}
    endif:"""


def loop(body, before=""):
    """The lanes leave it in different rounds."""
    return f"""
        {before}
        s_mov_bW mask24, EXEC
    again:
        {body}
        v_lshrrev_b32 v4, 2, v4
        {has_bits(3)}
        s_and_bW EXEC, EXEC, VCC
        s_cbranch_execnz again
        s_mov_bW EXEC, mask24"""


def vote(value):
    """Skips scalar work if the value is even in every lane."""
    return f"""
        v_and_b32 v7, 1, {value}
        v_cmp_ne_u32 VCC, 0, v7
        s_mov_b32 s15, 5
        s_cbranch_vccz voted
        s_mul_i32 s15, s12, 3
    voted:
        {step("s15")}"""


def first_of(register):
    return f"v_readfirstlane_b32 s15, {register}\n{step('s15')}"


def view_by_round(first, later):
    """A mask tells the first round from the others, and so chooses a V#."""
    return f"""
        s_mov_b32 s14, 0
    again:
        s_mov_bW mask26, {first}
        s_cmp_eq_u32 s14, 0
        s_cbranch_scc1 chosen
        s_mov_bW mask26, {later}
        {step(3)}
    chosen:
        v_cndmask_b32 v8, 0, 16, mask26
        v_readfirstlane_b32 s15, v8
        s_load_dwordx4 s[28:31], s[8:9], s15
        s_waitcnt 0
        buffer_load_dword v8, v1, s[28:31], 0 offen offset:2048
        {step("v8")}
        s_add_u32 s14, s14, 1
        s_cmp_lt_u32 s14, 3
        s_cbranch_scc1 again
        {masked(step(1))}"""


FIRST_LANES = "v_cmp_gt_u32 VCC, 3, v0"  # so that other waves skip what this masks
LAST_LANES = "v_cmp_lt_u32 VCC, 60, v0"
COUNTER = "s_add_u32 s14, s14, 1"
WITH_COUNTER = {"before": "s_mov_b32 s14, 0"}
NEW_MASK = f"{has_bits(6)}\ns_mov_bW mask26, VCC"
TWO_SCALARS = "s_mov_b32 s13, 2\ns_mov_b32 s14, 4"
OWN_WORD = "ds_write_b32 v1, v4"
OTHERS_WORD = f"v_xor_b32 v8, 124, v1\nds_read_b32 v8, v8\ns_waitcnt 0\n{step('v8')}"
MORE_WORK = f"\n{step(1)}"

# No way leads from the write to the exit but round the loop.
WRITES_AFTER_TEST = f"""
    s_mov_bW mask24, EXEC
again:
    v_lshrrev_b32 v4, 1, v4
    {has_bits(3)}
    s_and_bW EXEC, EXEC, VCC
    s_cbranch_execz left
    {OWN_WORD}
    s_branch again
left:
    s_mov_bW EXEC, mask24"""

OTHERS = "s_xor_bW mask26, mask22, EXEC"  # the lanes that masked() has left off
JOINS_MASK = "s_or_bW mask26, mask26, EXEC"
USES_MASK = f"v_cndmask_b32 v8, 3, 5, mask26\n{step('v8')}"
ATOMIC = "buffer_atomic_{} v9, off, s[4:7], 0 offset:2048"
FLIPS_EITHER_WAY = f"""
    {has_bits(2)}
    s_mov_bW mask26, VCC
    {has_bits(1)}
    s_and_saveexec_bW mask22, VCC
    s_cbranch_execnz some
    s_not_bW mask26, mask26
    s_add_u32 s14, s12, 1
    s_branch flipped
some:
    s_not_bW mask26, mask26
    {step(1)}
flipped:"""


def leave_with(value):
    return f"""
        v_mov_b32 v8, {value}
        s_andn2_bW mask24, mask24, EXEC
        s_cbranch_scc0 left
        s_branch next"""


def vote_on_flag(mask="s_and_bW VCC, EXEC, mask26"):
    return f"""
        {mask}
        s_cbranch_vccnz voted
        {step(7)}
    voted:"""


# As LLVM has it. s14 is stale on entry, and only a flag says that it is then not used.
FLAGGED_LOOP = f"""
    s_mov_b32 s13, 1
again:
    s_cmp_gt_u32 s13, 4
    s_mov_bW mask26, -1
    s_cbranch_scc1 tested
    s_lshl_b32 s14, s13, 1
    {masked(step("s13"), has_bits(2), "mask28", "inner")}
    s_mov_bW mask26, 0
tested:
    s_and_bW VCC, EXEC, mask26
    s_mov_b32 s13, s14
    s_cbranch_vccz again"""

FLAG_BY_LANE = f"""
    {FIRST_LANES}
    s_and_saveexec_bW mask22, VCC
    s_mov_bW mask26, 0
    s_cbranch_execz endif
    {step(1)}
    s_mov_bW mask26, EXEC
endif:
    s_mov_bW EXEC, mask22"""

# The first lanes leave in one round, and the others by another exit in the next.
FLAG_BY_EXIT = f"""
    s_mov_b32 s14, 0
    s_mov_bW mask26, 0
again:
    s_cmp_eq_u32 s14, 1
    s_cbranch_scc1 last
    {COUNTER}
    {LAST_LANES}
    s_and_bW EXEC, EXEC, VCC
    s_cbranch_execnz again
    s_branch left
last:
    s_mov_bW mask26, EXEC
left:
    {ALL_ON}"""

TAKEN = {
    "a loop that ends by a vote on a flag": masked("s_mov_b32 s14, 3") + FLAGGED_LOOP,
    "an if": masked(step(1)),
    "an if with an else": either(step(1), step(2)),
    "an if in an if": masked(masked(step(1), has_bits(2), "mask26", "inner") + "\n" + step(2)),
    "a scalar that stays in its if": masked(f"s_mul_i32 s14, s12, 7\n{step('s14')}"),
    "a mask from inside an if": f"""
        s_mov_bW mask26, 0
        {masked(NEW_MASK)}
        {USES_MASK}""",
    "a loop with a counter": loop(f"{COUNTER}\n{step('s14')}", **WITH_COUNTER),
    "a loop in an if": masked(loop(step("v4"))),
    "a mask that changes with each round": loop(f"""
        {USES_MASK}
        s_xor_bW mask26, mask26, EXEC""", before="s_mov_bW mask26, 0"),
    "a vote on which all agree": masked(step(1)) + f"\nv_mov_b32 v8, s12\n{vote('v8')}",
    "the first lane of a uniform value": masked(f"v_mov_b32 v8, s12\n{first_of('v8')}"),
    "a V# by a mask that is on in the first round": view_by_round(-1, 0),
    "a V# by a mask that is off in the first round": view_by_round(0, -1),
    "a scaled product on a VCC that is known": masked(step(1)) + f"""
        s_mov_bW VCC, EXEC
        v_cvt_f32_ubyte0 v8, v4
        v_div_fmas_f32 v8, v8, 2.0, 1.0
        {step("v8")}""",
    "a first lane that goes round a loop": masked(step(1)) + f"""
        s_mov_b32 s14, 0
        s_mov_b32 s15, 0
    again:
        {step("s15")}
        {COUNTER}
        v_mov_b32 v8, s14
        v_readfirstlane_b32 s15, v8
        s_cmp_lt_u32 s14, 3
        s_cbranch_scc1 again""",
    "an exchange after an if": f"{OWN_WORD}\n{masked(step(1))}\n{OTHERS_WORD}",
    "an else that reads what the if wrote": f"""
        ds_write_b32 v1, v0
        {either(OWN_WORD, OTHERS_WORD)}""",
    "an else that reads what a loop in the if wrote": f"""
        ds_write_b32 v1, v0
        {either(loop(OWN_WORD) + MORE_WORK, OTHERS_WORD)}""",
    "an else that reads what a loop wrote after its test": f"""
        ds_write_b32 v1, v0
        {either(WRITES_AFTER_TEST + MORE_WORK, OTHERS_WORD)}""",
    "an else that overwrites what the if read": f"""
        ds_write_b32 v1, v0
        {either(OTHERS_WORD, OWN_WORD)}""",
}

MISSES = {
    "a vote on a flag that says which lanes took an if": FLAG_BY_LANE + vote_on_flag(),
    "a vote on a flag that says how they left a loop": FLAG_BY_EXIT + vote_on_flag(),
    "a vote on a flag of the lanes outside its if": masked(f"""
        s_mov_bW mask26, EXEC
        s_cmp_eq_u32 s12, 1
        s_cbranch_scc1 flagged
        {step(3)}
        {OTHERS}
    flagged:
        {vote_on_flag("s_mov_bW VCC, mask26")}"""),
    "a waterfall loop, whose rounds read what the earlier ones wrote": f"""
        ds_write_b32 v1, v0
        v_and_b32 v9, 3, v4
    again:
        v_readfirstlane_b32 s15, v9
        v_cmp_eq_u32 VCC, s15, v9
        s_and_saveexec_bW mask26, VCC
        {OTHERS_WORD}
        {OWN_WORD}
        s_xor_bW EXEC, EXEC, mask26
        s_cbranch_execnz again""",
    "a write and a break, round a read by the lanes that stay": f"""
        ds_write_b32 v1, v0
        s_mov_b32 s14, 0
        s_mov_bW mask24, EXEC
    again:
        {has_bits(3)}
        v_cmp_eq_u32 VCC, 0, v7
        s_and_saveexec_bW mask26, VCC
        s_cbranch_execz stays
        {OWN_WORD}
        s_andn2_bW mask24, mask24, EXEC
        s_cbranch_scc0 left
    stays:
        s_mov_bW EXEC, mask24
        {OTHERS_WORD}
        v_lshrrev_b32 v4, 2, v4
        {COUNTER}
        s_cmp_lt_u32 s14, 3
        s_cbranch_scc1 again
    left:""",
    "an else that is out of line, and reads what the if wrote": f"""
        ds_write_b32 v1, v0
        {out_of_line(OWN_WORD, OTHERS_WORD)}""",
    "a scalar from inside an if": f"""
        s_mov_b32 s14, 1
        {masked("s_mov_b32 s14, 2", FIRST_LANES)}
        {step("s14")}""",
    "such a scalar in the next round": f"""
        s_mov_b32 s13, 1
        s_mov_b32 s14, 0
    again:
        {step("s13")}
        {masked("s_mov_b32 s13, 2", FIRST_LANES)}
        {COUNTER}
        s_cmp_lt_u32 s14, 3
        s_cbranch_scc1 again""",
    "a branch on such a scalar": f"""
        s_mov_b32 s14, 1
        {masked("s_mov_b32 s14, 2", FIRST_LANES)}
        s_cmp_eq_u32 s14, 1
        s_cbranch_scc1 skipped
        {step(1)}
    skipped:""",
    "the difference of two such scalars": f"""
        s_mov_b32 s13, 1
        s_mov_b32 s14, 1
        {masked(TWO_SCALARS, FIRST_LANES)}
        s_xor_b32 s14, s13, s14
        {step("s14")}""",
    "SCC from inside an if": f"""
        {FIRST_LANES}
        s_and_saveexec_bW mask22, VCC
        s_cmp_eq_u32 s12, s12
        s_cbranch_execz endif
        s_cmp_lg_u32 s12, s12
    endif:
        s_mov_bW EXEC, mask22
        s_cselect_b32 s14, 3, 5
        {step("s14")}""",
    "a mask that an if sets for all lanes": f"""
        s_mov_bW mask26, 0
        {masked("s_mov_bW mask26, -1", FIRST_LANES)}
        {USES_MASK}""",
    "an if that switches all lanes on": masked(f"{ALL_ON}\n{step(1)}", FIRST_LANES),
    "a counter after its loop": loop(COUNTER, **WITH_COUNTER) + "\n" + step("s14"),
    "a vote on which they differ": masked(step(1)) + "\n" + vote("v4"),
    "a vote on the round in which they left":
        loop(f"{COUNTER}\nv_mov_b32 v8, s14", **WITH_COUNTER) + "\n" + vote("v8"),
    "a vote on the way that they took":
        either("v_mov_b32 v8, 2", "v_mov_b32 v8, 3") + "\n" + vote("v8"),
    "the first lane of the way that they took":
        either("v_mov_b32 v8, 2", "v_mov_b32 v8, s12") + "\n" + first_of("v8"),
    "the first lane of the round in which they left":
        loop(f"{COUNTER}\nv_mov_b32 v8, s14", **WITH_COUNTER) + "\n" + first_of("v8"),
    "the first lane of a first lane from the last round": loop(f"""
        {COUNTER}
        v_mov_b32 v8, s14
        v_readfirstlane_b32 s13, v8
        v_mov_b32 v9, s13""", **WITH_COUNTER) + "\n" + first_of("v9"),
    "the first lane of what only others wrote": f"""
        v_mov_b32 v8, 7
        {masked("v_mov_b32 v8, s12", LAST_LANES)}
        {first_of("v8")}""",
    "the first lane of the exit that they took": f"""
        s_mov_b32 s14, 0
        s_mov_bW mask24, EXEC
        v_or_b32 v4, 0x1000, v4
    again:
        {COUNTER}
        v_lshrrev_b32 v4, 1, v4
        {has_bits(1)}
        s_and_bW EXEC, EXEC, VCC
        s_cbranch_execz next
        s_cmp_eq_u32 s14, 2
        s_cbranch_scc0 later
        {leave_with(2)}
    later:
        s_cmp_ge_u32 s14, 4
        s_cbranch_scc0 next
        {leave_with(3)}
    next:
        s_mov_bW EXEC, mask24
        s_branch again
    left:
        {ALL_ON}
        {first_of("v8")}""",
    "one first lane, in a loop and after it":
        loop(f"{COUNTER}\nv_mov_b32 v8, s14\n{first_of('v8')}", **WITH_COUNTER)
        + "\n" + first_of("v8"),
    "a branch on the lanes outside its if": masked(f"""
        {OTHERS}
        s_mov_bW VCC, mask26
        s_mov_b32 s15, 5
        s_cbranch_vccz voted
        s_mul_i32 s15, s12, 3
    voted:
        {step("s15")}"""),
    "SCC of the lanes outside its if": masked(f"""
        {OTHERS}
        s_cselect_b32 s15, 3, 5
        {step("s15")}"""),
    "SCC of a mask whose bit is known": masked(f"""
        s_mov_b32 s15, 5
        s_cmp_eq_u32 s12, s12
        s_xor_bW mask26, EXEC, EXEC
        s_cmov_b32 s15, 3
        {step("s15")}"""),
    "a barrier in an if": masked(f"{OWN_WORD}\ns_barrier\n{step(1)}"),
    "a read of a lane outside its if": "v_mov_b32 v8, 3" + masked(f"""
        v_mov_b32 v8, 9
        v_readlane_b32 s15, v8, 0
        v_mov_b32 v9, s15
        {ATOMIC.format("umax")}""", LAST_LANES.replace("60", "20")),
    "a mask that flips whichever way the wave goes": f"{FLIPS_EITHER_WAY}\n{ALL_ON}\n{USES_MASK}",
    "such a mask through a second if": f"""
        {FLIPS_EITHER_WAY}
        s_cbranch_execz endif
        {JOINS_MASK}
        {step(2)}
    endif:
        {ALL_ON}
        {USES_MASK}""",
    "a second branch that switches all lanes on": f"""
        {FIRST_LANES}
        s_and_bW EXEC, EXEC, VCC
        s_cbranch_execz endif
        {step(1)}
    endif:
        s_cbranch_execz skipped
        {ALL_ON}
        {step(2)}
    skipped:""",
    "an else that reads a mask as a number": f"""
        s_mov_b32 s26, 0x50
        s_mov_b32 s27, 0x50
        {either(JOINS_MASK, step("s26"))}
        {USES_MASK}""",
    "lanes that were never launched": f"""
        {masked(step(1))}
        s_mov_bW EXEC, -1
        v_mov_b32 v9, 1
        {ATOMIC.format("add")}""",
    "a count of the lanes in an if": masked(f"s_bcnt1_i32_bW s14, EXEC\n{step('s14')}"),
}


class LaneFlow(RecoveryTest):
    def takes_lane_flow(self, case):
        passes = self.shaderdump(case, "--after", "lane-flow,ssa", "--validate-ir").stdout
        return "; after lane-flow\n" in passes and "; after ssa\n" not in passes

    def check_shaders(self, shaders, is_taken):
        for name, body in shaders.items():
            for target in GFX7, GFX10, WAVE32:
                with self.subTest(name, target=target):
                    # Lanes may only count on lockstep in a workgroup of one wave.
                    threads = target[3] if "ds_" in body else 173
                    case = self.case(f"{START}\n{body}\n{FINISH}", target, (threads, 1, 1),
                                     data=WORDS)
                    self.assertEqual(self.takes_lane_flow(case), is_taken)
                    self.check_run(case)
                    self.check_run(case, "--skip", "lane-flow")

    def test_what_a_lane_can_do_by_itself(self):
        self.check_shaders(TAKEN, True)

    def test_near_misses(self):
        self.check_shaders(MISSES, False)

    def test_with_no_vote_it_is_taken_only_to_drop_the_lanes_that_were_never_launched(self):
        store = "buffer_store_dword v5, v1, s[4:7], 0 offen"
        narrowed = f"{has_bits(1)}\ns_and_bW EXEC, EXEC, VCC\n{step('v4')}"
        for body, threads, is_taken in ((step("v4"), 100, True), (step("v4"), 128, False),
                                        (narrowed, 100, False)):
            with self.subTest(body, threads=threads):
                case = self.case(f"{START}\n{body}\n{store}", threads=(threads, 1, 1), data=WORDS)
                self.assertEqual(self.takes_lane_flow(case), is_taken)
                self.check_run(case)

    def test_an_exchange_through_a_buffer_whose_order_is_lost_has_a_caveat(self):
        store = "buffer_store_dword v4, v1, s[4:7], 0 offen offset:1024"
        load = f"buffer_load_dword v8, v1, s[4:7], 0 offen offset:1028 glc\n{step('v8')}"
        for arms, kinds in ((store, load), ["lockstep"]), ((step(1), load), []):
            with self.subTest(arms):
                self.module(self.case(f"{START}\n{out_of_line(*arms)}\n{FINISH}"))
                self.assertEqual([c["kind"] for c in self.reflection()["caveats"]], kinds)

    def test_half_of_a_mask_as_a_number(self):
        half = f"{has_bits(2)}\ns_mov_b64 s[26:27], vcc\ns_mov_b32 s27, 0x50"
        body = either(JOINS_MASK, step("s27")) + "\ns_cmp_eq_u32 s12, s12\n" + USES_MASK
        self.check_run(self.case(f"{START}\n{half}\n{body}\n{FINISH}", data=WORDS))

    def test_a_first_lane_that_may_be_undefined_is_still_one_for_all(self):
        body = masked("v_mul_lo_u32 v20, s12, 3", LAST_LANES) + "\n" + first_of("v20")
        self.assertFalse(self.takes_lane_flow(self.case(f"{START}\n{body}\n{FINISH}")))

    def test_compilers_code_takes_it(self):
        for name in "collatz", "game_block_compress", "game_bvh_rays", "game_particles":
            for case in sorted((CASES / name).glob("gfx*")):
                with self.subTest(case):
                    self.assertTrue(self.takes_lane_flow(case))


if __name__ == "__main__":
    unittest.main()
