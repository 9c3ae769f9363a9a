"""An atomic that one lane makes for its wave goes back to the lanes, with the interpreter's
results. Each near miss keeps its waves, and those results too."""

import unittest

from recovery import WORDS, RecoveryTest
from shaders import GFX7, GFX10, WAVE32

# About half of the lanes stay on, each with a word in v4. s12 has one for them all.
START = """
    s_mov_b32 m0, -1
    buffer_load_dword v4, v1, s[0:3], 0 offen offset:2048
    s_buffer_load_dword s12, s[0:3], 600 * DWORD
    v_mov_b32 v7, 0
    v_and_b32 v5, 4, v4
    v_cmp_eq_u32 VCC, 0, v5
    s_and_saveexec_bW mask20, VCC
    s_mov_bW mask22, EXEC"""

BY_FIRST_BIT = """
    s_ff1_i32_bW s14, EXEC
    s_lshl_bW mask24, 1, s14
    s_and_bW EXEC, EXEC, mask24"""
BY_RANK = """
    v_mbcnt_lo_u32_b32 v5, s22, 0
    .if WAVE == 64
    v_mbcnt_hi_u32_b32 v5, s23, v5
    .endif
    v_cmpx eq_u32, 0, v5"""
BY_INDEX = """
    v_mbcnt_lo_u32_b32 v5, -1, 0
    v_mbcnt_hi_u32_b32 v5, -1, v5
    v_readfirstlane_b32 s14, v5
    v_cmpx eq_u32, s14, v5"""

COUNT = "s_bcnt1_i32_bW s13, EXEC"
ADD = "buffer_atomic_add v6, off, s[4:7], 0"
MARK = "buffer_store_dword v0, v1, s[4:7], 0 offen offset:8"
FROM_LDS = """
    s_waitcnt 0
    s_barrier
    ds_read_b32 v6, v7
    buffer_store_dword v6, v1, s[4:7], 0 offen"""
CLEAR_LDS = """
    v_mov_b32 v7, 0
    s_mov_b32 m0, -1
    ds_write_b32 v7, v7
    s_waitcnt 0
    s_barrier"""


def reduction(operation="v_add", identity=0, distances=(1, 2, 4, 8, 16), halves="s_add_u32"):
    steps = "".join(f"""
        ds_swizzle_b32 v5, v6 offset:swizzle(SWAP, {distance})
        {operation} v6, v5, v6""" for distance in distances)
    return f"""
        s_mov_bW EXEC, -1
        v_mov_b32 v6, {identity}
        v_cndmask_b32 v6, v6, v4, mask22
        {steps}
        s_mov_bW EXEC, mask22
        v_readlane_b32 s13, v6, 3
        .if WAVE == 64
        v_readlane_b32 s14, v6, 40
        {halves} s13, s13, s14
        .endif"""


def aggregate(data=COUNT, election=BY_FIRST_BIT, atomic=ADD, before="", after=""):
    return f"""
        {before}
        {START}
        {data}
        {election}
        s_cbranch_execz joined
        v_mov_b32 v6, s13
        {atomic}
    joined:
        s_mov_bW EXEC, mask20
        {after}"""


def on_buffer(kind):
    return ADD.replace("add", kind)


SPREAD = {
    "a count, by the first bit": aggregate(),
    "by rank": aggregate(election=BY_RANK),
    "by index": aggregate(election=BY_INDEX),
    "a multiple": aggregate(COUNT + "\ns_mul_i32 s13, s13, s12"),
    "a constant multiple": aggregate(COUNT + "\ns_lshl_b32 s13, s13, 3", atomic=on_buffer("sub")),
    "a parity": aggregate(COUNT + "\ns_and_b32 s13, s13, 1\ns_mul_i32 s13, s12, s13",
                          atomic=on_buffer("xor"), after=MARK),
    "one maximum for all": aggregate("s_mov_b32 s13, s12", atomic=on_buffer("umax")),
    "a sum": aggregate(reduction()),
    "a maximum": aggregate(reduction("v_max_i32", 1 << 31, halves="s_max_i32"),
                           atomic=on_buffer("smax")),
    "a union with a step twice": aggregate(
        reduction("v_or_b32", 0, (1, 2, 2, 4, 8, 16), "s_or_b32"), atomic=on_buffer("or")),
    "a factor that the elected lane loads": aggregate(atomic=f"""
        buffer_load_dword v6, off, s[0:3], 0 offset:2400
        v_mul_lo_u32 v6, v6, s13
        {ADD}"""),
    "in LDS between barriers": aggregate(reduction(), atomic="ds_add_u32 v7, v6",
                                         before=CLEAR_LDS, after=FROM_LDS),
    "beside an atomic that commutes": aggregate(after=ADD.replace("v6", "v0")),
    "beside a watcher of the next word": aggregate(after="""
        buffer_load_dword v6, off, s[4:7], 0 offset:4 glc
        buffer_store_dword v6, v1, s[0:3], 0 offen"""),
}

MISSES = {
    "one for the wave": aggregate("s_mov_b32 s13, s12"),
    "a count of other lanes": aggregate("s_not_bW mask26, EXEC\ns_bcnt1_i32_bW s13, mask26"),
    "a count for a parity": aggregate(atomic=on_buffer("xor")),
    "a factor of the lane's own": aggregate(atomic=f"v_mul_lo_u32 v6, v4, s13\n{ADD}"),
    "an address of the lane's own": aggregate(
        atomic="buffer_atomic_add v6, v1, s[4:7], 0 offen"),
    "the second lane": aggregate(election=BY_RANK.replace("eq_u32, 0", "eq_u32, 1")),
    "two lanes": aggregate(election=BY_FIRST_BIT.replace("1, s14", "3, s14")),
    "a step less": aggregate(reduction(distances=(1, 2, 4, 16))),
    "a step twice": aggregate(reduction(distances=(1, 2, 2, 4, 8, 16))),
    "no identity": aggregate(reduction(identity=1)),
    "the identity of another order": aggregate(
        reduction("v_max_i32", 0, halves="s_max_i32"), atomic=on_buffer("smax")),
    "another operation": aggregate(reduction("v_or_b32", halves="s_or_b32")),
    "a result that is read": aggregate(atomic=f"""
        {ADD} glc
        v_cmp_gt_u32 VCC, 0x1000, v6
        v_cndmask_b32 v6, 0, 1, VCC
        buffer_store_dword v6, v1, s[0:3], 0 offen"""),
}

# Their results depend on the order of the waves.
WATCHED = {
    "by a glc load": aggregate(after="""
        buffer_load_dword v6, off, s[4:7], 0 glc
        buffer_store_dword v6, v1, s[0:3], 0 offen"""),
    "by a glc load through another V#": aggregate(after="""
        buffer_load_dword v6, off, s[0:3], 0 offset:4 glc
        buffer_store_dword v6, v1, s[0:3], 0 offen offset:8"""),
    "by a load after an invalidation": aggregate(after="""
        either buffer_wbinvl1, buffer_gl1_inv
        buffer_load_dword v6, off, s[4:7], 0
        buffer_store_dword v6, v1, s[0:3], 0 offen"""),
    "by another kind of atomic": aggregate(after=on_buffer("umax").replace("v6", "v0")),
    "by an atomic that returns": aggregate(after=f"""
        v_mov_b32 v6, 0
        {ADD} glc
        buffer_store_dword v6, v1, s[0:3], 0 offen"""),
    "in LDS with no barrier after": aggregate(atomic="ds_add_u32 v7, v6", before=CLEAR_LDS,
                                              after=FROM_LDS.replace("s_barrier", "")),
    "in LDS by the next round": aggregate(atomic="ds_add_u32 v7, v6", before=f"""
        {CLEAR_LDS}
        s_mov_b32 s15, 3
    again:
        {FROM_LDS.replace("s_barrier", "")}
        s_barrier""", after="""
        s_sub_u32 s15, s15, 1
        s_cbranch_scc0 again"""),
    "in GDS, by other dispatches": aggregate(atomic="s_mov_b32 m0, 64\nds_add_u32 v7, v6 gds"),
}


class Aggregates(RecoveryTest):
    def cases(self, sources):
        for name, source in sources.items():
            for target in (GFX7, GFX10, WAVE32):
                yield (name, target), self.case(source, target, (150, 1, 1),
                                                data=[0] * 512 + WORDS[:400])

    def form(self, case, *options):
        return self.module(case, *options).reflection["form"]

    def test_it_is_spread(self):
        for name, case in self.cases(SPREAD):
            with self.subTest(name):
                self.assertEqual(self.form(case, "--skip", "atomics"), "packed")
                self.assertEqual(self.form(case), "per_lane")
                self.check_run(case)

    def test_a_near_miss_is_not(self):
        for name, case in self.cases(MISSES):
            with self.subTest(name):
                self.assertEqual(self.form(case), "packed")
                self.check_run(case)

    def test_one_that_can_be_watched_is_not(self):
        for name, case in self.cases(WATCHED):
            with self.subTest(name):
                self.assertEqual(self.module(case).path.read_bytes(),
                                 self.module(case, "--skip", "atomics").path.read_bytes())

    def test_it_stays_where_the_lanes_cross_anyway(self):
        case = self.case(aggregate(after="""
            ds_swizzle_b32 v6, v0 offset:swizzle(SWAP, 1)
            buffer_store_dword v6, v1, s[0:3], 0 offen"""))
        self.assertEqual(self.module(case).path.read_bytes(),
                         self.module(case, "--skip", "atomics").path.read_bytes())

    def test_a_descriptor_that_adds_the_lane_is_refused(self):
        case = self.case(aggregate(before="s_bitset1_b32 s7, 23\ns_bitset1_b32 s5, 18"))
        done = self.shaderdump(case, code=1)
        self.assertIn("an aggregated atomic through a V# with ADD_TID_ENABLE", done.stderr)
        self.assertEqual(self.form(case, "--skip", "atomics"), "packed")


if __name__ == "__main__":
    unittest.main()
