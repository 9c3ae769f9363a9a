"""The draw that ./dev demo renders."""

import math
import os
import struct
import unittest

from commands import run
from dumping import EXAMPLES, DumpTest

JULIA = EXAMPLES / "julia"
WIDTH, HEIGHT = 640, 320
SAMPLES = ((0.375, 0.125), (0.875, 0.375), (0.125, 0.625), (0.625, 0.875))
STABLE_ROUNDS = 20  # each round amplifies the error of single precision


def colour(x, y):
    z = complex((2 * x / WIDTH - 1) * 1.75, (2 * y / HEIGHT - 1) * 0.875)
    for rounds in range(1, STABLE_ROUNDS):
        z = z * z + complex(-0.8, 0.156)
        if abs(z) >= 16:
            root = math.sqrt(rounds + 4 - math.log2(math.log2(abs(z) ** 2)))
            waves = [math.cos(math.tau * (0.075 * root + phase)) for phase in (0.17, 0.3, 0.5)]
            return [255 * 0.13 * root * math.sqrt(wave / 2 + 0.5) for wave in waves]
    return None


class Demo(DumpTest):
    def test_the_code_is_its_source(self):
        for stage in ("vs", "ps"):
            done = run(os.environ["LLVM_MC"], "-triple=amdgcn", "-mcpu=bonaire", "-filetype=obj",
                       JULIA / f"{stage}.s", "-o", self.folder / "object")
            self.assertEqual(done.returncode, 0, done.stderr)
            code = (JULIA / f"{stage}.bin").read_bytes()
            self.assertEqual(code[-4:], struct.pack("<I", 0xbf810000))
            self.assertIn(code, (self.folder / "object").read_bytes())

    def test_the_picture_is_the_julia_set(self):
        self.shaderrun(JULIA, "--out", self.folder)
        target = (self.folder / "0.bin").read_bytes()
        errors = []
        for index in range(0, WIDTH * HEIGHT * len(SAMPLES), 97):
            y, x = divmod(index // len(SAMPLES), WIDTH)
            dx, dy = SAMPLES[index % len(SAMPLES)]
            expected = colour(x + dx, y + dy) or []
            errors += [abs(value - target[4 * index + i]) for i, value in enumerate(expected)]
        self.assertGreater(len(errors), 15000)
        self.assertLess(max(errors), 0.5 + 255 / 2048)  # rounding to a byte, and to a half


if __name__ == "__main__":
    unittest.main()
