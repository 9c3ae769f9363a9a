"""What compilers spell out across lanes reaches the host as its own operations, with the
interpreter's results. Each near miss stays as it is, with those results too."""

import math
import random
import re
import unittest

from commands import CASES
from recovery import REALS, WORDS, RecoveryTest, bits
from shaders import DATA, GFX7, GFX10, WAVE32

TARGETS = (GFX7, GFX10, WAVE32)
# The instruction, its identity, and the host's operation.
INTEGERS = (("v_add", 0, "IAdd"), ("v_xor_b32", 0, "BitwiseXor"), ("v_or_b32", 0, "BitwiseOr"),
            ("v_and_b32", -1, "BitwiseAnd"), ("v_min_u32", -1, "UMin"), ("v_max_u32", 0, "UMax"),
            ("v_min_i32", 0x7FFFFFFF, "SMin"), ("v_max_i32", 0x80000000, "SMax"))
# Each has a bit or two that the others lack, so that AND and OR show who took part.
SPARSE = [1 << random.Random(n).randrange(32) if n % 7 == 0 else 0 for n in range(256)]


def reduction(operation, distances=(1, 2, 4, 8, 16), reads=(3, 40)):
    return "".join(f"""
        ds_swizzle_b32 v5, v4 offset:swizzle(SWAP, {distance})
        {operation} v4, v5, v4""" for distance in distances) + f"""
        .if WAVE == 64
        v_readlane_b32 s12, v4, {reads[0]}
        v_readlane_b32 s13, v4, {reads[1]}
        v_mov_b32 v4, s13
        {operation} v4, s12, v4
        .endif"""


def under_lanes(mask, body):
    return f"""
        s_mov_b32 exec_lo, {mask & 0xFFFFFFFF}
        .if WAVE == 64
        s_mov_b32 exec_hi, {mask >> 32}
        .endif
        {body}
        s_mov_bW EXEC, -1"""


def carry_to_upper_half(operation, lane=31):
    return f"""
        .if WAVE == 64
        v_readlane_b32 s12, v4, {lane}
        {under_lanes(0xFFFFFFFF << 32, f"{operation} v4, s12, v4")}
        .endif"""


def scan_by_swizzles(operation, steps=range(5)):
    """The upper half of each group takes in the last lane of the lower."""
    return "".join(f"""
        ds_swizzle_b32 v5, v4 offset:{(-2 << step & 31) | ((1 << step) - 1) << 5}
        {under_lanes(sum(1 << lane for lane in range(64) if lane >> step & 1),
                     f"{operation} v4, v5, v4")}""" for step in steps
                   ) + carry_to_upper_half(operation)


def scan_by_rows(operation, bound=""):
    operation = operation.replace("v_add", "v_add_nc_u32")
    return "".join(f"\n{operation} v4, v4, v4 row_shr:{n} {bound}" for n in (1, 2, 4, 8)) + f"""
        v_permlanex16_b32 v5, v4, -1, -1
        {under_lanes(0xFFFF0000FFFF0000, f"{operation} v4, v5, v4")}
        {carry_to_upper_half(operation)}"""


def shifted_up(filler):
    return f"""
        v_mov_b32 v6, {filler}
        v_mov_b32 v6, v4 row_shr:1
        """ + "".join(f"""
        .if {lane} < WAVE
        v_readlane_b32 s12, v4, {lane - 1}
        v_writelane_b32 v6, s12, {lane}
        .endif""" for lane in (16, 32, 48)) + "\nv_mov_b32 v4, v6"


def offers(lanes=range(64), source=lambda lane: lane):
    """A lane gets what another has in v4, where its index in v7 is below 64."""
    return """
        v_and_b32 v7, 127, v4
        v_mov_b32 v6, 77
        v_and_b32 v5, 0x300, v4
        v_cmpx ne_u32, 0, v5
        s_mov_b64 s[20:21], exec""" + "".join(f"""
        v_cmpx eq_u32, {lane}, v7
        v_readlane_b32 s12, v4, {source(lane)}
        v_mov_b32 v6, s12
        s_mov_b64 exec, s[20:21]""" for lane in lanes) + """
        s_mov_b64 exec, -1
        v_mov_b32 v4, v6"""


def skipped(body, after=""):
    """Some waves have no lane on. The swizzle keeps the waves."""
    return f"""
        ds_swizzle_b32 v4, v4 offset:swizzle(SWAP, 1)
        s_mov_b32 s12, 5
        v_and_b32 v5, 0x43, v0
        v_cmp_eq_u32 VCC, 0x41, v5
        s_and_saveexec_bW mask20, VCC
        s_cbranch_execz joined
        {body}
    joined:
        s_mov_bW EXEC, mask20
        {after}"""


MARK = "buffer_store_dword v0, v1, s[4:7], 0 offen offset:1024"


def inner_skip(body):
    return f"""
        v_and_b32 v5, 4, v0
        v_cmpx eq_u32, 0, v5
        s_cbranch_execz inner
        {body}
    inner:"""


class WaveTest(RecoveryTest):
    def on_words(self, body, target, data=WORDS):
        return self.case(f"""
            buffer_load_dword v4, v1, s[0:3], 0 offen
            {body}
            buffer_store_dword v4, v1, s[4:7], 0 offen
            buffer_store_dword v0, v1, s[4:7], 0 offen offset:2048""", target, (256, 1, 1),
                         data=data)

    def group_operations(self, case, target, *options):
        text = self.listing(case, "--subgroup-size", str(target[3]), *options)
        return [" ".join(filter(None, found)) for found in re.findall(
            r"OpGroupNonUniform(\w+) \S+ \S+ (Reduce|\w+Scan)?", text)]

    def check_becomes(self, body, target, expected, data=WORDS):
        case = self.on_words(body, target, data)
        self.assertEqual(self.group_operations(case, target), expected)
        self.check_run(case)


class Combinations(WaveTest):
    def each_integer(self, targets):
        for operation, identity, name in INTEGERS:
            data = {"BitwiseOr": SPARSE, "BitwiseAnd": [word ^ 0xFFFFFFFF for word in SPARSE]}
            for target in targets:
                yield operation, identity, name, target, data.get(name, WORDS[500:])

    def test_reductions(self):
        for operation, _, name, target, data in self.each_integer((GFX7, WAVE32)):
            with self.subTest((operation, target)):
                self.check_becomes(reduction(operation), target, [f"{name} Reduce"], data)

    def test_inclusive_scans(self):
        for operation, _, name, target, data in self.each_integer((GFX7, WAVE32)):
            scan = scan_by_swizzles if target == GFX7 else scan_by_rows
            with self.subTest((operation, target)):
                self.check_becomes(scan(operation), target, [f"{name} InclusiveScan"], data)

    def test_exclusive_scans(self):
        for operation, identity, name, target, data in self.each_integer((GFX10,)):
            with self.subTest(operation):
                self.check_becomes(shifted_up(identity) + scan_by_rows(operation), target,
                                   [f"{name} ExclusiveScan"], data)

    def test_the_last_lane_of_a_scan_is_a_reduction(self):
        self.check_becomes(scan_by_rows("v_add", "bound_ctrl:0") + """
            v_readlane_b32 s12, v4, 63
            v_mov_b32 v4, s12""", GFX10, ["IAdd Reduce"])

    def test_extremes_of_floats_skip_nans(self):
        ordinary = [word for word in REALS if word << 1 & 0xFFFFFFFF and word >> 23 & 255 != 255]
        nan = bits(math.nan)
        data = [*ordinary[:31], nan] * 2 + [nan] * 61 + [bits(-2), bits(-3), nan] + REALS[:64]
        for operation, name in (("v_min_f32", "SMin"), ("v_max_f32", "SMax")):
            with self.subTest(operation):
                self.check_becomes(reduction(operation) + """
                    v_cmp_o_f32 VCC, v4, v4
                    v_cndmask_b32 v4, -1, v4, VCC""", GFX10, [f"{name} Reduce"], data + [nan] * 64)

    def test_near_misses(self):
        misses = {
            "a step less": reduction("v_add", (1, 2, 4, 16)),
            "a step twice": reduction("v_add", (1, 2, 2, 4, 8, 16)),
            "one half twice": reduction("v_max_u32", reads=(3, 4)),
            "two operations": reduction("v_max_u32").replace("v_max_u32", "v_max_i32", 1),
            "a sum of floats, whose order counts": "v_cvt_f32_u32 v4, v4" + reduction("v_add_f32"),
            "a scan with a step less": scan_by_swizzles("v_add", (0, 1, 3, 4)),
            "a carry from the wrong lane": scan_by_rows("v_add").replace("v4, 31", "v4, 30"),
            "zeros from beyond the row": scan_by_rows("v_min_u32", "bound_ctrl:0"),
            "a filler that is no identity": shifted_up(1) + scan_by_rows("v_add"),
        }
        for name, body in misses.items():
            with self.subTest(name):
                case = self.on_words(body, GFX10, WORDS[500:])
                found = {*self.group_operations(case, GFX10)}
                self.assertIn("Shuffle", found)
                self.assertLessEqual(found, {"Shuffle", "ShuffleXor", "QuadBroadcast"})
                self.check_run(case)

    def test_hosts_that_cannot_combine_keep_the_shuffles(self):
        case = self.on_words(reduction("v_add"), WAVE32)
        for options in (("--without", "subgroup-arithmetic"), ("--subgroup-size", "64")):
            self.assertEqual(self.group_operations(case, WAVE32, *options), ["ShuffleXor"] * 5)
        self.check_run(case, "--hide", "subgroup-arithmetic")


class Shuffles(WaveTest):
    def test_fixed_patterns(self):
        for pattern, expected in (("QUAD_PERM, 3, 2, 1, 0", ["ShuffleXor"]),
                                  ("REVERSE, 32", ["ShuffleXor"]),
                                  ("QUAD_PERM, 2, 2, 2, 2", ["QuadBroadcast"]),
                                  ("BROADCAST, 4, 1", ["QuadBroadcast"]),
                                  ("QUAD_PERM, 0, 1, 2, 3", []),
                                  ("QUAD_PERM, 3, 2, 1, 1", ["Shuffle"]),
                                  ("BROADCAST, 8, 5", ["Shuffle"])):
            for target in TARGETS:
                with self.subTest((pattern, target)):
                    self.check_becomes(f"ds_swizzle_b32 v4, v4 offset:swizzle({pattern})", target,
                                       expected)

    def test_a_host_without_quads_shuffles(self):
        case = self.on_words("ds_swizzle_b32 v4, v4 offset:swizzle(BROADCAST, 4, 1)", GFX7)
        self.assertEqual(self.group_operations(case, GFX7, "--without", "subgroup-quad"),
                         ["Shuffle"])
        self.check_run(case, "--hide", "subgroup-quad")

    def test_each_lane_offered_in_turn_is_one_shuffle(self):
        self.check_becomes(offers(), GFX7, ["Shuffle"], WORDS[500:])

    def test_other_offers_are_not(self):
        for body in (offers([*range(20), *range(21, 64)]), offers(range(1, 64)),
                     offers(source=lambda lane: 9 if lane == 8 else lane)):
            self.check_becomes(body, GFX7, ["Shuffle"] * 63, WORDS[500:])


class Skips(WaveTest):
    def check_votes(self, body, count):
        for target in TARGETS:
            with self.subTest(target):
                case = self.on_words(body, target)
                self.assertEqual(self.group_operations(case, target).count("Any"), count)
                self.check_run(case)

    def test_a_lane_skips_its_own_store(self):
        self.check_votes(skipped(MARK), 0)
        text = self.listing(self.on_words(skipped(MARK), GFX10), "--subgroup-size", "64")
        self.assertEqual(text.count("OpBranchConditional"), 1)

    def test_and_its_own_write_of_a_register(self):
        self.check_votes(skipped(f"{MARK}\nv_not_b32 v4, v4"), 0)

    def test_and_an_inner_skip(self):
        self.check_votes(skipped(MARK + inner_skip(MARK.replace("1024", "3072"))), 0)

    def test_but_not_the_write_of_a_scalar(self):
        self.check_votes(skipped(f"{MARK}\ns_mov_b32 s12, 9", "v_add v4, s12, v4"), 1)

    def test_nor_a_store_of_other_lanes(self):
        self.check_votes(skipped(f"s_not_bW EXEC, EXEC\n{MARK}"), 1)

    def test_nor_a_read_of_another_lane(self):
        self.check_votes(skipped(f"v_readlane_b32 s12, v4, 2\nv_mov_b32 v4, s12\n{MARK}"), 1)

    def test_nor_a_vote_whose_answer_is_data(self):
        self.check_votes(skipped(f"""
            v_cmp_eq_u32 VCC, 0x45, v0
            s_and_bW VCC, VCC, EXEC
            s_cselect_b32 s13, 3, 4
            v_mov_b32 v4, s13
            {MARK}"""), 2)

    def test_nor_a_vote_that_decides_a_scalar(self):
        self.check_votes(skipped(f"""
            s_mov_bW mask22, EXEC
            {inner_skip(MARK + chr(10) + "s_mov_b32 s12, 9")}
            s_mov_bW EXEC, mask22
            v_mov_b32 v4, s12"""), 2)


class Draws(WaveTest):
    def test_a_loop_over_a_wave_s_lights_keeps_no_step_of_its_reduction(self):
        for case in (CASES / "scalar_lights").glob("gfx*"):
            for size in (32, 64):
                with self.subTest(case=case.name, size=size):
                    self.shaderdump(case, "-o", self.folder, "--subgroup-size", str(size))
                    text = self.check("spirv-dis", self.folder / "pixel.spv")
                    waves = 2 if case.name.endswith("w32") and size == 64 else 1
                    self.assertEqual(text.count("OpGroupNonUniformBitwiseOr"), waves)
                    self.assertNotRegex(text, "Shuffle %uint|QuadSwap|BaryCoord")


class Barriers(WaveTest):
    def test_only_where_lanes_may_meet_in_a_buffer(self):
        store = "buffer_store_dword v4, v1, s[0:3], 0 offen"
        for before, needs_one in (("", False),
                                  ("buffer_load_dword v4, v1, s[0:3], 0 offen offset:4", True),
                                  ("s_buffer_load_dword s12, s[0:3], 0\nv_add v4, s12, v4", True)):
            case = self.case(f"""
                buffer_load_dword v4, v1, s[0:3], 0 offen
                {before}
                ds_swizzle_b32 v4, v4 offset:swizzle(SWAP, 1)
                {store}""")
            self.assertEqual("OpControlBarrier" in self.listing(case), needs_one, before)
            self.assertEqual(self.reflection()["form"], "packed")


class SharedLoads(WaveTest):
    """Some lanes load one word, and all use what v_readfirstlane makes of it."""

    def case_of(self, load, target, test="v_cmp_lt_u32 VCC, 100, v4"):
        return self.on_words(f"""
            s_mov_b32 s13, 7
            v_mov_b32 v5, v0
            {test}
            s_and_saveexec_bW mask20, VCC
            s_cbranch_execz 1f
            {load}
            v_readfirstlane_b32 s13, v5
        1:  s_mov_bW EXEC, mask20
            v_mov_b32 v4, s13""", target, [8, 0, 12345] + WORDS[:253])

    def test_through_the_page_table(self):
        for target in TARGETS:
            with self.subTest(target):
                self.check_run(self.case_of(f"""
                    s_buffer_load_dword s12, s[0:3], 0
                    v_cvt_f32_u32 v6, s12
                    v_cvt_u32_f32 v6, v6
                    v_mov_b32 v7, {DATA >> 32}
                    flat_load_dword v5, v[6:7]""", target))

    def test_from_a_binding_it_takes_no_shuffle(self):
        case = self.case_of("buffer_load_dword v5, off, s[0:3], 0 offset:8", GFX10)
        self.assertNotIn("Shuffle", self.group_operations(case, GFX10))
        self.check_run(case)

    def test_the_others_wait_for_what_one_lane_stored(self):
        case = self.case_of("""
            v_mov_b32 v6, 0
            ds_write_b32 v6, v4
            ds_read_b32 v5, v6""", GFX10, "v_cmp_eq_u32 VCC, 0, v0")
        self.assertIn("OpControlBarrier", self.listing(case))
        self.check_run(case)


if __name__ == "__main__":
    unittest.main()
