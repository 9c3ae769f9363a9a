"""The first program and the emulator. tests/packaging runs the first as a user builds it."""

import math
import os
import struct
import unittest
from pathlib import Path

from commands import TOOLS, CommandTest, run
from pictures import read_png

ROOT = Path(__file__).resolve().parent.parent.parent
GAME = ROOT / "examples" / "emulator" / "game.bin"
SIDE = 256
DISCS = [(128, 120, 0.25), (80, 48, 0.5)]  # the centre's x and y, the radius, and the blue
# An unloaded driver's globals look leaked. The layers report the Vulkan objects that are.
STRICT = {"VK_INSTANCE_LAYERS": "VK_LAYER_KHRONOS_validation", "LSAN_OPTIONS": "detect_leaks=0"}


def expected_pixel(x, y):
    """None near the edge of a disc, which has 64 sides."""
    colour = [0, 0, 0]
    for centre, radius, blue in DISCS:
        u, v = (x + 0.5 - centre) / radius, (y + 0.5 - centre) / radius
        if 0.995 < math.hypot(u, v) < 1.003:
            return None
        if math.hypot(u, v) < 1:
            colour = [old + new for old, new in zip(colour, (u / 2 + 0.5, v / 2 + 0.5, blue))]
    return [255 * min(channel, 1) for channel in (*colour, 1)]


class Examples(CommandTest):
    def emulate(self, game=GAME, code=0, **environment):
        done = run(TOOLS.parent / "examples" / "emulator", game, self.folder / "cache",
                   self.folder / "frame.png", env={**STRICT, **environment})
        self.assertEqual(done.returncode, code, done.stdout + done.stderr)
        self.assertNotIn("Validation", done.stdout + done.stderr)
        return done

    def test_the_readme_shows_the_first_program(self):
        program = (ROOT / "examples" / "first.c").read_text()
        self.assertIn(program, (ROOT / "README.md").read_text())
        self.assertLessEqual(program.count("\n"), 30)

    def test_the_game_is_its_source(self):
        done = run(os.environ["LLVM_MC"], "-triple=amdgcn", "-mcpu=bonaire", "-filetype=obj",
                   GAME.with_suffix(".s"), "-o", self.folder / "object")
        self.assertEqual(done.returncode, 0, done.stderr)
        self.assertIn(GAME.read_bytes(), (self.folder / "object").read_bytes())

    def test_a_second_run_draws_the_same_from_its_first_frame(self):
        lines = self.emulate().stdout.splitlines()
        self.assertEqual(lines[0], "built 0 pipelines from the cache")
        self.assertIn("3 programs, 3 pipelines, 0 draws skipped", lines[-1])
        pixels = read_png(self.folder / "frame.png", SIDE, SIDE, channels=4)
        errors = [abs(actual - expected) for i, pixel in enumerate(pixels)
                  for actual, expected in zip(pixel, expected_pixel(i % SIDE, i // SIDE) or ())]
        self.assertGreater(len(errors), 0.97 * 4 * SIDE * SIDE)
        self.assertLess(max(errors), 1.5)  # a byte is rounded twice, and blended in 8 bits

        picture = (self.folder / "frame.png").read_bytes()
        # At another width lavapipe is another host, for which the entries are emitted again.
        for environment in ({}, {"LP_NATIVE_VECTOR_WIDTH": "128"}):
            (self.folder / "frame.png").unlink()
            self.assertEqual(self.emulate(**environment).stdout.splitlines(),
                             ["built 3 pipelines from the cache",
                              "frame 0: 3 programs, 3 pipelines, 0 draws skipped"])
            self.assertEqual((self.folder / "frame.png").read_bytes(), picture)

    def test_a_packet_that_overruns_the_commands(self):
        (self.folder / "game").write_bytes(bytes([2, 0, 0, 0]) + GAME.read_bytes()[4:])
        self.assertIn("malformed", self.emulate(self.folder / "game", code=1).stderr)

    def test_a_dispatch_with_one_count(self):
        (self.folder / "game").write_bytes(struct.pack("<3I", 2, 0xc0001500, 1))
        self.assertIn("lacks its counts", self.emulate(self.folder / "game", code=1).stderr)


if __name__ == "__main__":
    unittest.main()
