"""shaderdump on files and folders that hold containers."""

import json
import os
import pty
import random
import subprocess
import unittest

from commands import COLLATZ, ON_WINDOWS, TOOLS
from dumping import EXAMPLES, DumpTest

from console_formats import (piglet, plain_code, ps5_code, ps5_elf, ps5_header, sb, shdr, sony_code,
                             vertex_shdr, words)
from make_archive import COMPUTE, COMPUTE_CODE, RSRC1, VERTEX_CODE, archive

S_NOP = words(0xbf800000)
PIECE = 8 << 20


def compute(shader_hash, lead_in=b"", threads=64):
    return sb(shdr(4, sony_code(lead_in + COMPUTE_CODE, 4, shader_hash), [RSRC1, 8, threads, 1, 1]),
              2)


def ps5_halves(shader_hash, threads, lead_in=b"", **more):
    block = ps5_code(lead_in + COMPUTE_CODE, shader_hash)
    registers = {0x212: RSRC1, 0x213: 8, 0x207: threads, 0x208: 1, 0x209: 1}
    return ps5_header(0, block, registers, {}, **more), block


def column(listing, key):
    return [shader[key] for shader in listing["shaders"]]


class Files(DumpTest):
    def test_the_demo_archive(self):
        self.assertEqual((EXAMPLES / "archive.bin").read_bytes(), archive())
        vertex, pixel, kernel, ps5 = self.modules(EXAMPLES / "archive.bin").values()
        self.assertEqual([(item["kind"], item["location"], item["components"])
                          for item in vertex["inputs"]], [("attribute", 0, 2), ("attribute", 1, 2)])
        self.assertIn("gl_Position", vertex["container"]["source"])
        self.assertEqual(sorted(binding["kind"] for binding in pixel["bindings"]),
                         ["sampled_image", "sampler"])
        self.assertEqual(kernel["workgroup_size"], [128, 1, 1])
        self.assertEqual((ps5["stage"], ps5["container"]["isa"]), ("pixel", "gfx1013"))

    def test_the_table(self):
        path = self.write("game.bin", b"abc" + compute(0xfeed) + compute(0xfeed))
        size = len(compute(0))
        self.assertRegex(self.shaderdump(path).stdout,
                         rf"game.bin\n +0x00000003 +compute +0+feed +{size} +ok\n"
                         rf" +0x0*{3 + size:x} +compute +0+feed +{size} +duplicate\n"
                         r"\n2 shaders, 1 distinct: 1 lifted\n$")

    def test_only_equal_shaders_are_copies(self):
        shaders = [compute(1), compute(1, S_NOP), compute(1, threads=32), compute(0),
                   compute(0, S_NOP), piglet("// Shdr OrbShdr", compute(1))]
        path = self.write("all", b"".join(shaders))
        self.assertEqual(len(self.modules(path)), 5)
        self.assertEqual(column(self.listing(path), "copies")[0],
                         [{"file": str(path), "offset": len(b"".join(shaders[:5])),
                           "size": len(shaders[5])}])

    def test_shaders_across_pieces_are_found_once(self):
        shader = piglet("void main() {}", compute(1))
        starts = [shader.index(b"Shdr") + 2, shader.index(b"Shdr") + 30,
                  shader.index(b"OrbShdr") + 5, shader.index(b"Shdr")]
        offsets = [PIECE * (i + 1) - start for i, start in enumerate(starts)]
        with open(self.folder / "large", "wb") as file:
            for i, offset in enumerate(offsets):
                file.seek(offset)
                file.write(piglet("void main() {}", compute(i + 1)))
        listings = [self.listing(self.folder / "large", "-j", count) for count in ("1", "5")]
        self.assertEqual(listings[0], listings[1])
        self.assertEqual(column(listings[0], "offset"), offsets)
        self.assertEqual(column(listings[0], "kind"), ["piglet"] * 4)

    def test_folders(self):
        self.write("game/b/deep/two", compute(2))
        self.write("game/a", compute(1))
        self.write("game/empty", b"")
        self.write("game/noise", random.Random(1).randbytes(100000))
        self.write("game/notes.txt", "barefoot OrbShdr Shdr\n")
        if not ON_WINDOWS:
            (self.folder / "game/loop").symlink_to(self.folder / "game")
            (self.folder / "game/dead").symlink_to("nowhere")
            os.mkfifo(self.folder / "game/pipe")
        self.assertEqual(column(self.listing(self.folder / "game"), "name"),
                         ["compute_0000000000000001", "compute_0000000000000002"])

    def test_cases_among_files(self):
        listing = self.listing(COLLATZ, self.write("one", compute(1)), COLLATZ / "case.json", "-o",
                               self.folder)
        self.assertEqual(column(listing, "kind"), ["case", "ps4_sb", "case"])
        self.assertTrue((self.folder / "case_2" / "compute.spv").exists())

    def test_standard_input(self):
        done = subprocess.run([TOOLS / "shaderdump", "-"], input=compute(0xbeef),
                              capture_output=True, check=True)
        self.assertIn(b"beef", done.stdout)

    def test_no_shader_is_a_failure(self):
        for data in (b"", bytes(999), COMPUTE_CODE, b"words\n"):
            done = self.shaderdump(self.write("none", data), code=1)
            self.assertRegex(done.stderr, "none: no shader found")
        self.assertEqual(self.listing(self.folder, code=1)["shaders"], [])

    def test_a_signature_in_text_claims_no_distant_code(self):
        distance = 1 << 20
        mention = words(distance) + b"OrbShdr mine" + bytes([0, 0, 4]) + bytes(13)
        data = COMPUTE_CODE + bytes([1]) * distance + mention
        self.assertEqual(self.listing(self.write("game", data), code=1)["shaders"], [])

    def test_an_unreadable_file_is_a_failure(self):
        listing = self.listing(self.folder / "absent", self.write("one", compute(1)), code=1)
        self.assertEqual(listing["lifted"], 1)
        self.assertIn("absent", listing["unreadable"][0]["file"])

    def test_truncated_files_say_so(self):
        for data in (piglet("void main() {}", b"")[:20], compute(1)[:60], compute(1)[:120],
                     ps5_elf(*ps5_halves(1, 64))[:280], ps5_halves(1, 64)[0][:50]):
            self.assertIn("truncated", self.shaderdump(self.write("cut", data), code=1).stdout)

    def test_it_goes_on_and_ranks_what_is_missing(self):
        def streaming(shader_hash):
            code = sony_code(VERTEX_CODE, 1, shader_hash)
            return sb(vertex_shdr(code, [RSRC1, 16 | 1 << 12, 0, 4, 0], [], [], []), 1)
        path = self.write("all", b"".join([
            streaming(1), streaming(1), compute(2, words(0xbe80fe00)), compute(3)[:100],
            compute(4, S_NOP + words(0xbe85fe07)), compute(5)]))
        listing = self.listing(path, "-o", self.folder / "out", code=1)
        self.assertEqual(column(listing, "result"), ["unsupported"] + ["invalid code"] * 3 + ["ok"])
        opcode, stage = listing["missing_features"]
        self.assertEqual(opcode, {"feature": "unknown opcode: SOP1 be80fe00", "shaders": 2})
        self.assertEqual((stage["shaders"], "streamout" in stage["feature"]), (1, True))
        self.assertEqual(len(list((self.folder / "out").iterdir())), 2)
        self.assertRegex(self.shaderdump(path, code=1).stdout,
                         r"2 +unknown opcode.*\n +1 .*streamout")

    def test_geometry_and_tessellation_stages_are_lifted(self):
        quiet = words(0xbf810000)
        codes = {2: quiet, 3: quiet, 5: quiet, 6: VERTEX_CODE[4:], 7: quiet, 8: VERTEX_CODE[4:],
                 9: quiet}
        shaders = [plain_code(code, stage, stage) for stage, code in codes.items()]
        shaders += [shdr(stage, plain_code(quiet, 0, 20), [RSRC1, 0, 0, 0, 0])
                    for stage in (3, 5, 6, 7)]
        block = ps5_code(quiet, 22)
        shaders += [ps5_elf(ps5_header(stage, block, {}, {}, stages_enabled=enabled), block)
                    for stage, enabled in ((2, 0x2030), (2, 0x2008), (3, 0))]
        listing = self.listing(self.write("all", b"".join(shaders)), "-o", self.folder / "out")
        self.assertEqual(column(listing, "result"), ["ok"] * len(shaders))
        routes = [json.loads(path.read_text())["route"]["kind"]
                  for path in (self.folder / "out").glob("*.json")]
        self.assertEqual(routes.count("lone_stage"), len(shaders) - 1)

    def test_other_stages_are_refused_by_name(self):
        block = ps5_code(COMPUTE_CODE, 22)
        names = {6: "geometry", 8: "function"}
        shaders = [ps5_elf(ps5_header(stage, block, {}, {}), block) for stage in names]
        listing = self.listing(self.write("all", b"".join(shaders)), code=1)
        self.assertEqual(column(listing, "result"), ["unsupported"] * len(shaders))
        for error, name in zip(column(listing, "error"), names.values()):
            self.assertIn(name, error)

    def test_ps5_halves_pair_across_files(self):
        one, two = ps5_halves(1, 16), ps5_halves(2, 32)
        three = ps5_halves(3, 48, S_NOP * 8, with_hash=False)
        self.write("game/headers", b"x" + one[0] + three[0] + two[0])
        self.write("game/code", b"xyz" + two[1] + one[1] + three[1] + one[1])
        self.assertEqual({name[-1]: reflection["workgroup_size"][0]
                          for name, reflection in self.modules(self.folder / "game").items()},
                         {"1": 16, "2": 32, "3": 48})

    def test_ps5_halves_are_not_guessed(self):
        header, block = ps5_halves(1, 16)
        other = ps5_halves(2, 16)[1]
        errors = column(self.listing(self.write("a", header + other), code=1), "error")
        self.assertRegex(" ".join(errors), "code block is in none.*--stage")
        self.write("b/header", ps5_halves(1, 16, with_hash=False)[0])
        self.write("b/code", block + other)
        self.assertIn("several", self.shaderdump(self.folder / "b", code=1).stdout)
        alone = self.listing(self.write("c", block), "--stage", "compute")
        self.assertEqual(column(alone, "isa"), ["gfx1013"])

    @unittest.skipIf(ON_WINDOWS, "no file has such a name there")
    def test_foreign_text_is_escaped(self):
        self.write(os.fsdecode(b"game/\xc3\xa9\x1b[2J\xff\xc2\x9b\n"),
                   piglet("\x1b]0;../x\x07", sb(COMPUTE, 2)))
        name = "é\\x1b[2J\\xff\\xc2\\x9b\\x0a"
        self.assertIn(name, self.shaderdump(self.folder / "game").stdout)
        [reflection] = self.modules(self.folder / "game").values()
        self.assertTrue(reflection["container"]["file"].endswith(name[:-4] + "\n"))
        self.assertEqual(reflection["container"]["source"], "\\x1b]0;../x\\x07")

    @unittest.skipIf(ON_WINDOWS, "Wine redraws what a console is given")
    def test_progress_shows_only_on_a_terminal(self):
        path = self.write("one", compute(1))
        self.assertEqual(self.shaderdump(path).stderr, "")
        ours, theirs = pty.openpty()
        subprocess.run([TOOLS / "shaderdump", path], stdout=subprocess.DEVNULL, stderr=theirs,
                       check=True)
        self.assertIn(b"scanning: 100%", os.read(ours, 4096))
        os.close(ours)
        os.close(theirs)

    def test_an_unwritable_folder_fails_the_shader(self):
        done = self.shaderdump(self.write("one", compute(1)), "-o", self.folder / "one", code=1)
        self.assertIn("can't write", done.stdout)


if __name__ == "__main__":
    unittest.main()
