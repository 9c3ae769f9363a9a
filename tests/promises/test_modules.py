"""What Vulkan doesn't promise, and lavapipe does anyway, must show in the module itself."""

import json
import re
import unittest

import ordering
from commands import CASES
from shaders import DATA, GFX7, OUT, WAVE32, ShaderTest

OP_EXECUTION_MODE, MAXIMALLY_RECONVERGES, SUBGROUP_UNIFORM_FLOW = 16, 6023, 4421
SCOPES = {"%uint_2": "workgroup", "%uint_3": "subgroup"}
ORDERS_BOTH = "%uint_328"  # AcquireRelease, UniformMemory and WorkgroupMemory
STORE = "\nbuffer_store_dword v2, v1, s[4:7], 0 offen"
COPY = "buffer_load_dword v2, v1, s[0:3], 0 offen" + STORE
CROSS = "v_readlane_b32 s20, v0, 5\nv_mov_b32 v2, s20" + STORE

# The loop has a bound of its own, and its atomic only decides what is stored.
APPEND_IN_A_LOOP = """
    s_mov_b32 s20, 0
again:
    v_mov_b32 v2, 4
    buffer_atomic_add v2, off, s[0:3], 0 glc
    v_cmp_gt_u32 VCC, 64, v2
    s_and_saveexec_bW mask22, VCC
    s_cbranch_execz full
    buffer_store_dword v0, v2, s[4:7], 0 offen
full:
    s_mov_bW EXEC, mask22
    s_add_u32 s20, s20, 1
    s_cmp_lt_u32 s20, s10
    s_cbranch_scc1 again"""

# The flag reaches the exit only through a branch.
POLL_THROUGH_A_BRANCH = """
again:
    s_mov_b32 s20, 0
    s_buffer_load_dword s21, s[0:3], 0 glc
    s_cmp_eq_u32 s21, 0
    s_cbranch_scc1 unset
    s_mov_b32 s20, 1
    buffer_store_dword v0, v1, s[4:7], 0 offen
unset:
    s_cmp_eq_u32 s20, 0
    s_cbranch_scc1 again"""

POLL_LDS = """
    v_mov_b32 v3, 0
again:
    ds_read_b32 v2, v3
    v_cmp_eq_u32 VCC, 0, v2
    s_cbranch_vccnz again""" + STORE


def shared_events(text):
    """The module's accesses of shared memory and its barriers, in order."""
    pointers = set(re.findall(r"(%\w+) = OpAccessChain %_ptr_Workgroup", text))
    events = []
    for line in text.splitlines():
        if found := re.match(r"OpControlBarrier (%\w+)", line):
            events.append(SCOPES[found[1]])
        elif (found := re.search(r"Op(Load %\w+|Store) (%\w+)", line)) and found[2] in pointers:
            events.append(found[1].split()[0].lower())
    return events


def decorations(text):
    """Each buffer variable's set of decorations, which holds "Binding N"."""
    found = {}
    for name, decoration in re.findall(r"OpDecorate (%\w+) (.*)", text):
        found.setdefault(name, set()).add(decoration)
    return [marks - {"DescriptorSet 0"} for marks in found.values() if "DescriptorSet 0" in marks]


def is_guarded(text, pattern):
    """Whether the first match lies in the arm of a selection."""
    before = text[:re.search(pattern, text).start()]
    label = re.findall(r"(%\w+) = OpLabel", before)[-1]
    selections = re.findall(r"OpSelectionMerge (%\w+) None\nOpBranchConditional %\w+ (.*)", before)
    return any(label in arms.split() and label != merge for merge, arms in selections)


def definition(text, name):
    return re.search(rf"^{name} = (.*)", text, re.M)[1].split()


def upper_bound(text, name):
    op, *operands = definition(text, name)
    if op == "OpConstant":
        return int(operands[1])
    if op == "OpIAdd":
        return sum(upper_bound(text, x) for x in operands[1:])
    if "UMin" in operands:
        return min(upper_bound(text, x) for x in operands[3:])
    if op == "OpSelect":
        _, condition, chosen, otherwise = operands
        test = definition(text, condition)
        limit = test[3] if test[0] == "OpULessThan" and test[2] == chosen else None
        return max(upper_bound(text, limit) - 1 if limit else upper_bound(text, chosen),
                   upper_bound(text, otherwise))
    return 0xFFFFFFFF


class Lockstep(ShaderTest):
    def test_a_group_of_one_wave_gets_its_barriers_back(self):
        text = self.listing(self.case(ordering.EXCHANGE_IN_LDS))
        self.assertEqual(self.reflection()["form"], "per_lane")
        self.assertEqual(shared_events(text), ["store", "workgroup", "load", "workgroup",
                                               "store", "workgroup", "load"])

    def test_a_packed_wave_finishes_each_access_in_all_its_lanes(self):
        case = self.case(ordering.EXCHANGE_IN_LDS + ordering.AND_CROSS_LANES)
        events = shared_events(self.listing(case, "--subgroup-size", "32"))
        self.assertEqual(events[:11], ["store", "store", "subgroup", "load", "load", "subgroup",
                                       "store", "store", "subgroup", "load", "load"])

    def test_lanes_that_keep_to_themselves_need_no_barrier(self):
        text = self.listing(self.case("ds_write_b32 v1, v0\nds_read_b32 v2, v1" + STORE))
        self.assertEqual(shared_events(text), ["store", "load"])

    def test_a_loop_that_fills_a_tile_needs_no_barrier_unless_its_rounds_overlap(self):
        for old, new, overlaps in (("", "", False), ("v2, 32, v2", "v2, 31, v2", True),
                                   ("VCC, 100", "VCC, 101", True)):
            with self.subTest(new):
                case = self.case(ordering.FILL_A_TILE.replace(old, new), threads=(32, 1, 1))
                self.assertEqual(self.module(case, "--skip", "gather").reflection["form"],
                                 "packed" if overlaps else "per_lane")
                self.assertEqual("OpAtomicExchange" in self.listing(case), overlaps)
                self.assertEqual(self.reflection()["form"], "per_lane")

    def test_buffers_get_a_barrier_only_where_lanes_may_meet(self):
        update = COPY.replace("s[0:3]", "s[4:7]")
        shifted = COPY + " offset:4"
        for source, out, count in ((update, OUT, 0), (update + " offset:4", OUT, 1),
                                   (update + " offset:256", OUT, 0), (shifted, OUT, 0),
                                   (shifted, DATA, 1)):
            with self.subTest(source, out=out):
                text = self.listing(self.case(source, out=out))
                self.assertEqual(text.count("OpControlBarrier"), count)
                self.assertEqual(self.reflection()["caveats"], [])

    def test_an_exchange_in_a_buffer_with_no_place_for_a_barrier_is_reported(self):
        case = self.case("v_cmpx gt_u32, 40, v0\ns_cbranch_execz done\n"
                         + ordering.UNMARKED_EXCHANGES["store after load"][0] + "\ndone:")
        (caveat,) = self.module(case).caveats
        self.assertEqual((caveat["kind"], self.instruction_at(case, caveat["offset"])),
                         ("lockstep", "buffer_store_dword"))

    def test_several_waves_are_ordered_or_the_assumption_is_reported(self):
        for source in (ordering.EXCHANGE_IN_LDS, ordering.EXCHANGE_IN_A_BUFFER):
            with self.subTest(source):
                text = self.listing(self.case(source, threads=(128, 1, 1)))
                kinds = [caveat["kind"] for caveat in self.reflection()["caveats"]]
                self.assertEqual(kinds, [] if "OpControlBarrier" in text else ["lockstep"])


class Subgroups(ShaderTest):
    def test_a_packed_module_has_one_full_subgroup_for_each_wave(self):
        case = self.case("v_add v0, v0, v2\n" + CROSS, threads=(10, 5, 3))
        for size in (8, 32, 64, 128):
            with self.subTest(size):
                text = self.listing(case, "--subgroup-size", str(size))
                self.assertIn(f"LocalSize {3 * size} 1 1", text)
                self.assertEqual(set(re.findall(r"BuiltIn (\w+)", text)),
                                 {"SubgroupId", "SubgroupLocalInvocationId"})
                self.assertEqual(self.reflection()["required_subgroup_size"], size)
                self.assertIn("subgroup-size-control", self.reflection()["required_features"])

    def test_a_per_lane_module_asks_nothing_of_subgroups(self):
        text = self.listing(self.case(COPY), "--with", "maximal-reconvergence", "--strict")
        self.assertNotRegex(text, "Subgroup|GroupNonUniform|OpExtension")


class Forms(ShaderTest):
    def test_stale_masks_and_scalars_cross_no_lanes(self):
        programs = "stale_masks", "nested_discards", "carried_bools"
        cases = [path.parent for name in programs for path in (CASES / name).glob("*/case.json")]
        self.assertEqual(len(cases), 15)
        for case in [*cases, CASES / "sgpr_pressure" / "gfx10.3-aco-w32"]:
            with self.subTest(case):
                forms = re.findall(r"in the (\w+) form", self.shaderdump(case).stdout)
                self.assertEqual(set(forms), {"per_lane"})

    def test_only_a_load_without_an_index_may_be_from_scratch(self):
        for address, form in ("v3, s[0:3], 0 idxen", "per_lane"), ("v3, s[0:3], 0 offen", "packed"):
            case = self.case(f"""
                v_mov_b32 v3, s10
                buffer_load_dword v2, {address}
                v_readfirstlane_b32 s20, v2
                v_mov_b32 v2, s20""" + STORE)
            root = json.loads((case / "case.json").read_text())
            root["compute"]["registers"]["COMPUTE_PGM_RSRC2"] |= 1
            root["compute"]["registers"]["COMPUTE_TMPRING_SIZE"] = 1 << 12
            (case / "case.json").write_text(json.dumps(root))
            self.assertEqual(self.module(case).reflection["form"], form)


class Reconvergence(ShaderTest):
    def modes(self, module):
        return {mode[1] for mode in module.operands(OP_EXECUTION_MODE)} & {
            MAXIMALLY_RECONVERGES, SUBGROUP_UNIFORM_FLOW}

    def test_the_best_promise_is_taken_and_its_absence_is_reported(self):
        for source, cause in ((CROSS, "v_readlane_b32"),
                              (ordering.POLL_FOR_A_FLAG, "buffer_load_dword"),
                              (ordering.ALL_LANES_LOCK_IN_TURN, "buffer_atomic_cmpswap"),
                              (ordering.RETRY_WITHOUT_A_LOCK, "buffer_atomic_cmpswap")):
            with self.subTest(source):
                case = self.case(source, WAVE32, threads=(32, 1, 1))
                module = self.module(case, "--with", "maximal-reconvergence")
                self.assertEqual(self.modes(module), {MAXIMALLY_RECONVERGES})
                self.assertEqual(module.extensions(), {"SPV_KHR_maximal_reconvergence"})
                self.assertIn("maximal-reconvergence", module.reflection["required_features"])
                self.assertNotIn("reconvergence", module.caveat_kinds())

                self.assertIn("SubgroupUniformControlFlowKHR", self.listing(case))
                self.assertNotIn("reconvergence", str(self.reflection()["caveats"]))

                module = self.module(case, "--without", "subgroup-uniform-flow")
                self.assertEqual(self.modes(module), set())
                self.assertIn("reconvergence", module.caveat_kinds())
                if module.reflection["form"] == "per_lane" or source is CROSS:
                    offset = next(c["offset"] for c in module.caveats if c["kind"] != "lockstep")
                    self.assertEqual(self.instruction_at(case, offset), cause)

    def test_a_loop_that_waits_on_memory_is_reported(self):
        for source, cause in ((ordering.POLL_FOR_A_FLAG, "buffer_load_dword"),
                              (ordering.ONE_LANE_LOCKS, "buffer_atomic_cmpswap"),
                              (ordering.ALL_LANES_LOCK_IN_TURN, "buffer_atomic_cmpswap"),
                              (POLL_THROUGH_A_BRANCH, "s_buffer_load_dword"),
                              (POLL_LDS, "ds_read_b32")):
            for crosses in ("", ordering.AND_CROSS_LANES):
                with self.subTest(source + crosses):
                    case = self.case(source + crosses)
                    offsets = [caveat["offset"] for caveat in self.module(case).caveats
                               if caveat["kind"] == "progress"]
                    self.assertEqual([self.instruction_at(case, at) for at in offsets], [cause])

    def test_a_loop_that_ends_by_itself_is_not(self):
        for source in (APPEND_IN_A_LOOP, ordering.RETRY_WITHOUT_A_LOCK, ordering.WAVES_END_EARLY):
            with self.subTest(source):
                module = self.module(self.case(source, threads=(192, 1, 1)))
                self.assertNotIn("progress", module.caveat_kinds())
        # LLVM rereads the bound of a loop from LDS in each round.
        module = self.module(CASES / "game_tiled_lighting" / "gfx7-llvm")
        self.assertNotIn("progress", module.caveat_kinds())


class Barriers(ShaderTest):
    def test_a_barrier_ignores_exec_and_orders_buffers_too(self):
        text = self.listing(self.case(ordering.BARRIER_WITH_NO_LANE_ON, threads=(128, 1, 1)))
        self.assertEqual(re.findall("OpControlBarrier .*", text),
                         [f"OpControlBarrier %uint_2 %uint_2 {ORDERS_BOTH}"])
        self.assertFalse(is_guarded(text, "OpControlBarrier"))

    def test_a_wave_that_ends_early_stays_for_the_others(self):
        text = self.listing(self.case(ordering.WAVES_END_EARLY, threads=(192, 1, 1)))
        blocks = dict(re.findall(r"(?s)(%\w+) = OpLabel\n(.*?)(?=%\w+ = OpLabel|$)", text))
        meetings = [label for label, body in blocks.items() if "OpControlBarrier %uint_2" in body]
        self.assertEqual(len(meetings), 1)

        # No invocation gets from the guest's code, or from the entry, to its end but through there.
        stores = [label for label, body in blocks.items() if "_ptr_StorageBuffer" in body]
        self.assertTrue(stores)
        reached = [next(iter(blocks)), *stores]
        for label in reached:
            self.assertNotIn("OpReturn", blocks[label])
            targets = re.findall(r"%\w+", blocks[label].splitlines()[-1])
            reached += [to for to in targets if to in blocks and to not in reached + meetings]


class Ranges(ShaderTest):
    def test_a_buffer_is_checked_by_the_host_or_in_the_shader(self):
        case = self.case(COPY, GFX7)
        self.assertFalse(is_guarded(self.listing(case), "OpStore"))
        self.assertIn("robust-buffers", self.reflection()["required_features"])
        text = self.listing(case, "--without", "robust-buffers")
        self.assertTrue(is_guarded(text, "OpStore"))
        load = re.search(r"OpAccessChain %_ptr_StorageBuffer.* (%\w+)", text)
        self.assertEqual(definition(text, load[1])[::4], ["OpSelect", "%uint_0"])
        self.assertNotIn("robust-buffers", self.reflection()["required_features"])

    def assert_confined(self, text, storage):
        """Each access to the array in that storage is under a guard, or can't leave the array."""
        length = int(re.search(rf"OpTypePointer {storage} %_arr_[a-z]+_uint_(\d+)", text)[1])
        chains = re.findall(rf"OpAccessChain %_ptr_{storage}\w+ %\w+ %\d+\n", text)
        self.assertTrue(chains)
        for chain in chains:
            if not is_guarded(text, re.escape(chain)):
                self.assertLess(upper_bound(text, chain.split()[-1]), length, chain)

    def test_an_address_from_memory_stays_inside_lds(self):
        text = self.listing(self.case("""
            buffer_load_dword v3, v1, s[0:3], 0 offen
            ds_write_b32 v3, v0
            ds_read_b32 v2, v3 offset:8""" + STORE))
        self.assert_confined(text, "Workgroup")

    def test_an_index_from_memory_stays_inside_the_registers(self):
        text = self.listing(self.case("""
            s_buffer_load_dword s20, s[0:3], 0
            s_mov_b32 m0, s20
            v_movreld_b32 v8, v0
            v_movrels_b32 v2, v9""" + STORE))
        self.assert_confined(text, "Function")

    def test_a_pointer_is_followed_only_where_its_page_is_mapped(self):
        text = self.listing(self.case("""
            buffer_load_dwordx2 v[4:5], v1, s[0:3], 0 offen
            global_load_dword v2, v[4:5], off""" + STORE))
        self.assertTrue(is_guarded(text, r"OpLoad .* Volatile\|Aligned"))
        # The other arm records the fault.
        self.assertEqual(text.count("OpSelectionMerge"), 1)


class Visibility(ShaderTest):
    def test_bindings_are_aliased_unless_they_are_disjoint(self):
        self.assertEqual(decorations(self.listing(self.case(COPY))),
                         [{"Binding 0", "NonWritable"}, {"Binding 1"}])
        # A lane overwrites what another has read, and a barrier orders only coherent accesses.
        self.assertEqual(decorations(self.listing(self.case(COPY, out=DATA + 16))),
                         [{"Binding 0", "NonWritable", "Aliased", "Coherent"},
                          {"Binding 1", "Aliased", "Coherent"}])

    def test_a_scalar_load_has_a_read_only_variable_of_its_own(self):
        text = self.listing(self.case("""
            s_buffer_load_dword s20, s[4:7], 1024
            v_mov_b32 v2, s20""" + STORE))
        self.assertCountEqual(decorations(text), [{"Binding 0", "NonWritable"}, {"Binding 0"}])

    def test_unless_a_store_may_reach_its_bytes(self):
        for load_offset, store_offset, is_apart in (
                (256, 0, True), (252, 0, False), (12, 16, True), (16, 16, False)):
            with self.subTest(load=load_offset, store=store_offset):
                text = self.listing(self.case(f"""
                    s_buffer_load_dword s20, s[4:7], {load_offset}
                    v_mov_b32 v2, s20{STORE} offset:{store_offset}"""))
                self.assertEqual("NonWritable" in text, is_apart)
                self.assertEqual("OpControlBarrier" in text, not is_apart)

    def test_glc_loads_are_coherent_and_never_merged(self):
        text = self.listing(self.case("""
            buffer_load_dword v2, off, s[0:3], 0 glc
            buffer_load_dword v3, off, s[0:3], 0 glc
            v_add v2, v2, v3""" + STORE))
        self.assertLessEqual({"Coherent", "Volatile"}, decorations(text)[0])
        self.assertEqual(len(re.findall("OpLoad .* Volatile", text)), 2)

    def test_a_lock_is_fenced_for_other_workgroups(self):
        text = self.listing(self.case(ordering.ONE_LANE_LOCKS))
        fence = r".*OpMemoryBarrier %uint_1 %uint_72.*"  # the device's, for buffers
        self.assertRegex(text, f"(?s)OpAtomicCompareExchange{fence}Volatile")
        self.assertRegex(text[text.rindex("OpStore"):], f"(?s){fence}OpAtomicExchange")

    def test_a_poll_stays_in_its_loop(self):
        text = self.listing(self.case(POLL_THROUGH_A_BRANCH))
        header = re.findall(r"%\w+ = OpLabel", text[:text.index("OpLoopMerge")])[-1]
        self.assertNotRegex(text[:text.index(header)], "OpLoad .* Volatile")
        self.assertRegex(text[text.index(header):], "OpLoad .* Volatile")

    def test_a_buffer_that_is_read_after_a_barrier_is_coherent(self):
        text = self.listing(self.case("""
            buffer_store_dword v0, v1, s[0:3], 0 offen
            s_barrier
            buffer_load_dword v2, v1, s[0:3], 0 offen offset:4""" + STORE, threads=(128, 1, 1)))
        self.assertIn("Coherent", decorations(text)[0])


if __name__ == "__main__":
    unittest.main()
