"""Memory order, on the Vulkan engine and on the reference interpreter, against known results."""

import struct
import unittest

import ordering
from shaders import DATA, GFX7, WAVE32, ShaderTest

# Each width gives lavapipe another subgroup size. Its loops give up after 65,535 turns, so a group
# can't wait for one on another thread, which the system may have put to sleep.
RUNS = ((GFX7, 128), (WAVE32, 256), (GFX7, 512))


class MemoryOrder(ShaderTest):
    def results(self, case, *options, env=None):
        self.shaderrun(case, "--out", self.folder, *options, env=env)
        return [(self.folder / f"{index}.bin").read_bytes() for index in range(2)]

    def expect(self, source, expected, result=1, **shape):
        """`expected` gives the first words of the result, for a wave size."""
        for crosses in ("", ordering.AND_CROSS_LANES):
            for target, width in RUNS if crosses else RUNS[:2]:
                with self.subTest(target=target, width=width, packed=bool(crosses)):
                    case = self.case(source + crosses, target, **shape)
                    reference = self.results(case, "--engine", "reference")
                    words = expected(target[3])
                    self.assertEqual(
                        list(struct.unpack_from(f"<{len(words)}I", reference[result])), words)
                    env = {"LP_NATIVE_VECTOR_WIDTH": str(width), "LP_NUM_THREADS": "1"}
                    self.assertEqual(self.results(case, env=env), reference)

    def test_lanes_talk_through_lds_with_no_barrier(self):
        self.expect(ordering.EXCHANGE_IN_LDS, lambda _: [2 * i for i in range(128)],
                    threads=(128, 1, 1))

    def test_a_lane_reads_its_mirror_image_in_lds(self):
        self.expect(ordering.MIRROR_IN_LDS, lambda _: [-i % 32 for i in range(32)],
                    threads=(32, 1, 1))

    def test_a_loop_fills_a_tile(self):
        self.expect(ordering.FILL_A_TILE, lambda _: [1, 2, 3, *range(29)], threads=(32, 1, 1))

    def test_a_barrier_goes_between_two_loops(self):
        words = [(31 - i) * (1 if i < 14 else 2) for i in range(32)]
        for name, source in ordering.TWO_LOOPS_ON.items():
            with self.subTest(name):
                self.expect(source, lambda _: words, threads=(32, 1, 1))
                module = self.module(self.case(source, threads=(32, 1, 1)))
                self.assertEqual((module.reflection["form"], module.caveats), ("per_lane", []))

    def test_one_wave_keeps_its_order_in_buffers(self):
        for name, (source, words) in ordering.UNMARKED_EXCHANGES.items():
            with self.subTest(name):
                self.expect(source, lambda _, words=words: words, threads=(32, 1, 1))

    def test_a_glc_load_sees_another_lanes_store(self):
        self.expect(ordering.EXCHANGE_IN_A_BUFFER, lambda _: [i ^ 31 for i in range(64)])

    def test_a_glc_load_sees_a_store_through_another_descriptor(self):
        row = [7 + i for i in range(64)]
        self.expect(ordering.RELOAD_THROUGH_AN_ALIAS, lambda _: row + [0] * 192 + row, result=0,
                    out=DATA)

    def test_a_group_polls_for_another_groups_flag(self):
        self.expect(ordering.POLL_FOR_A_FLAG,
                    lambda _: [n * i for n in range(7) for i in range(64)], groups=6, data=(1,))

    def test_one_lane_of_each_wave_takes_a_lock(self):
        self.expect(ordering.ONE_LANE_LOCKS, lambda wave: [3 * sum(range(1, 129, wave))],
                    threads=(128, 1, 1), groups=3)

    def test_all_lanes_take_a_lock_in_turn(self):
        self.expect(ordering.ALL_LANES_LOCK_IN_TURN, lambda _: [3 * sum(range(1, 129))],
                    threads=(128, 1, 1), groups=3)

    def test_a_compare_and_swap_is_retried(self):
        self.expect(ordering.RETRY_WITHOUT_A_LOCK, lambda _: [127], threads=(128, 1, 1), groups=2)

    def test_waves_end_before_a_barrier(self):
        row = [i ^ 64 for i in range(128)]
        self.expect(ordering.WAVES_END_EARLY, lambda _: row + [0] * 128 + row[:64] + [0] * 128,
                    threads=(192, 1, 1))

    def test_a_descriptor_is_known_across_such_barriers(self):
        source = ordering.DESCRIPTORS_ACROSS_BARRIERS
        self.expect(source, lambda wave: [15 + i for i in range(wave)] + [0], threads=(128, 1, 1),
                    data=range(5, 133))
        bindings = self.module(self.case(source, threads=(128, 1, 1))).reflection["bindings"]
        self.assertEqual([binding["kind"] for binding in bindings], ["storage_buffer"] * 2)

    def test_a_barrier_ignores_exec(self):
        self.expect(ordering.BARRIER_WITH_NO_LANE_ON, lambda _: [i ^ 64 for i in range(128)],
                    threads=(128, 1, 1))


if __name__ == "__main__":
    unittest.main()
