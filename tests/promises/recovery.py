"""Runs a few instructions on telling inputs, against the interpreter."""

import math
import random
import struct

from shaders import ShaderTest

LOAD = "buffer_load_dwordx4 v[4:7], v1, s[0:3], 0 offen"
EDGES = [0, 1, 2, 3, 7, 0xFFFF, 0x10000, 0x7FFFFFFF, 0x80000000, 0xFFFFFFFE, 0xFFFFFFFF]
FLOATS = [0.0, -0.0, 0.4, 0.5, -0.6, 1, -1, 1.5, 255.5, 65519.9, 65520, -65536, 2 ** 31,
          -2 ** 31, 2 ** 31 - 128, 2 ** 32, 3e38, -3e38, math.inf, -math.inf, math.nan,
          6.1e-5, 1e-7]


def bits(value):
    return struct.unpack("<I", struct.pack("<f", value))[0]


def rows(values):
    """Four words for each of 256 threads: every pair of the first values, then random ones."""
    chance = random.Random(8)
    pairs = [(x, y) for x in values[:11] for y in values[:11]]
    pairs += [(x, chance.choice(values)) for x in values]
    pairs += [(chance.choice(values), chance.choice(values)) for _ in range(256 - len(pairs))]
    return [word for pair in pairs for word in (*pair, *chance.choices(values, k=2))]


WORDS = rows(EDGES + [random.Random(n).getrandbits(n) for n in range(4, 33)])
REALS = rows([bits(x) for x in FLOATS])


class RecoveryTest(ShaderTest):
    def results(self, case, *options):
        self.shaderrun(case, "--out", self.folder / "out", *options)
        return [path.read_bytes() for path in sorted((self.folder / "out").glob("*.bin"))]

    def check_run(self, case, *options):
        expected = self.results(case, "--engine", "reference")
        self.assertTrue(any(expected[-1]))
        self.assertEqual(self.results(case, *options), expected)

    def computing(self, body, data):
        """From v[4:7] to v[8:11]."""
        return self.case(f"""
            v_lshlrev_b32 v1, 4, v0
            {LOAD}
            v_mov_b32 v8, 0
            v_mov_b32 v9, 0
            v_mov_b32 v10, 0
            v_mov_b32 v11, 0
            {body}
            buffer_store_dwordx4 v[8:11], v1, s[4:7], 0 offen""", threads=(256, 1, 1), data=data)
