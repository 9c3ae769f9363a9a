"""Random pixel shaders that discard and read their quad, mostly as compilers do it, and a model of
the few instructions that they have.

A pixel has words in v8 to v11. mask8 is the pixels that are left, and mask6 those at the start."""

import operator
import random
import re

from raster import SIZE

FLAGS = 0b01101001
MOST_STEPS = 3000

START = """
    s_mov_bW mask6, EXEC
    s_mov_bW mask8, EXEC
    s_wqm_bW EXEC, EXEC
    v_and_b32 v8, 15, v2
    v_lshrrev_b32 v9, 16, v2
    v_mad_u32_u24 v3, v9, 16, v8
    v_mad_u32_u24 v10, v8, v9, v3
    v_lshrrev_b32 v11, 1, v8
    v_mov_b32 v4, 0
    v_mov_b32 v5, 0
    v_mov_b32 v6, 0
"""
EXPORT = "\nexp mrt0 v8, v9, v10, v11 done vm"
END = f"""{EXPORT}
    s_endpgm
none_left:
    s_mov_bW EXEC, 0
    exp null off, off, off, off done vm
"""


class Writer:
    def __init__(self, seed):
        self.random = random.Random(seed)
        self.lines, self.saved, self.labels = [], [], 0
        self.has_one_end = self.chance(0.4)
        for left in range(self.random.randint(3, 8), 0, -1):
            self.statement(may_read_quad=left > self.random.randint(0, 4))
        self.add(*["none_left:"] * self.has_one_end)
        self.add(f"s_mov_bW EXEC, {'mask6' if self.chance(0.05) else 'mask8'}")
        self.text = START + "\n".join(self.lines) + (EXPORT if self.has_one_end else END)

    def chance(self, share):
        return self.random.random() < share

    def add(self, *lines):
        self.lines += lines

    def word(self):
        return f"v{self.random.randint(8, 11)}"

    def label(self):
        self.labels += 1
        return f"label{self.labels}"

    def test(self):
        self.add(f"v_and_b32 v4, {self.random.choice((1, 2, 3, 5, 6, 12))}, {self.word()}",
                 "v_cmp_eq_u32 VCC, 0, v4")

    def statement(self, may_read_quad):
        kinds = [self.work, self.work, self.discard, self.discard, self.leave_helpers, self.count]
        kinds += [self.read_quad] * 3 + [self.fill_quads] if may_read_quad else []
        if len(self.saved) < 2:
            kinds += [self.masked, self.masked, self.flagged, self.loop, self.twice]
        self.random.choice(kinds)()

    def body(self, saved):
        self.saved.append(saved)
        for _ in range(self.random.randint(1, 2)):
            self.statement(self.chance(0.2))
        self.saved.pop()

    def work(self):
        factor = self.random.choice((3, 5, 7))
        self.add(f"v_mad_u32_u24 {self.word()}, {self.word()}, {factor}, {self.word()}")

    def read_quad(self):
        lanes = self.random.randrange(256)
        self.add(f"ds_swizzle_b32 {self.word()}, {self.word()} offset:{0x8000 | lanes}")

    def fill_quads(self):
        self.add("s_wqm_bW EXEC, EXEC" if self.saved else "s_wqm_bW EXEC, mask8")

    def leave_helpers(self):
        self.add("s_and_bW EXEC, EXEC, mask8")

    def count(self):
        if self.chance(0.9):
            self.leave_helpers()
        self.add(f"buffer_atomic_add {self.word()}, v3, s[0:3], 0 idxen")

    def discard(self):
        self.test()
        if self.chance(0.9):
            self.add(*(f"s_andn2_bW {mask}, {mask}, VCC" for mask in self.saved if mask))
        lines = ["s_andn2_bW mask8, mask8, VCC"] + ["s_cbranch_scc0 none_left"] * self.chance(0.9)
        if self.has_one_end:
            lines += ["s_and_bW EXEC, EXEC, mask8"] + ["s_wqm_bW EXEC, EXEC"] * self.chance(0.8)
        elif self.chance(0.7):
            lines.insert(self.random.choice((0, 2)), "s_andn2_bW EXEC, EXEC, VCC")
        self.add(*lines)

    def masked(self):
        saved, end = f"mask{10 + 2 * len(self.saved)}", self.label()
        self.test()
        self.add(f"s_and_saveexec_bW {saved}, VCC", *[f"s_cbranch_execz {end}"] * self.chance(0.6))
        self.body(saved)
        self.add(f"{end}:", f"s_mov_bW EXEC, {saved}")

    def flagged(self):
        end = self.label()
        self.add(f"s_and_b32 s24, s4, {1 << self.random.randrange(8)}")
        if self.chance(0.3):
            self.add("v_mov_b32 v4, s24", "v_cmp_eq_u32 VCC, 0, v4", f"s_cbranch_vccz {end}")
        else:
            self.add(f"s_cbranch_scc0 {end}")
        self.body(None)
        self.add(f"{end}:")

    def twice(self):
        left, again = f"s{25 + len(self.saved)}", self.label()
        self.add(f"s_mov_b32 {left}, 2", f"{again}:")
        self.body(None)
        self.add(f"s_lshr_b32 {left}, {left}, 1", f"s_cbranch_scc1 {again}")

    def loop(self):
        depth, again = len(self.saved), self.label()
        saved, left = f"mask{10 + 2 * depth}", f"v{5 + depth}"
        self.add(f"s_mov_bW {saved}, EXEC", f"v_and_b32 {left}, 3, {self.word()}", f"{again}:")
        self.body(saved)
        self.add(f"v_lshrrev_b32 {left}, 1, {left}", f"v_cmp_eq_u32 VCC, 0, {left}",
                 "s_andn2_bW EXEC, EXEC, VCC", f"s_cbranch_execnz {again}",
                 f"s_mov_bW EXEC, {saved}")


VECTOR = {
    "v_mov_b32": lambda x: x,
    "v_and_b32": operator.and_,
    "v_xor_b32": operator.xor,
    "v_lshrrev_b32": lambda shift, x: x >> shift,
    "v_mad_u32_u24": lambda x, y, z: ((x & 0xFFFFFF) * (y & 0xFFFFFF) + z) & 0xFFFFFFFF,
}
LOGIC = {
    "s_and_bW": operator.and_,
    "s_and_b32": operator.and_,
    "s_andn2_bW": lambda x, y: x & ~y,
    "s_lshr_b32": operator.rshift,
}


class Wave:
    """Runs the text on some quads, whose pixels are pairs of a place and whether it is covered.
    `results` has the count and the colour of each covered one, or is None if it never ends."""

    def __init__(self, text, quads):
        self.places = [place for quad in quads for place, _ in quad]
        self.live = self.mask(covered for quad in quads for _, covered in quad)
        self.of = {"EXEC": self.live, "s4": FLAGS, "v2": [y << 16 | x for x, y in self.places]}
        self.counts, self.colours = [0] * len(self.places), {}
        lines = [re.split(r",? ", line.strip()) for line in text.strip().splitlines()]
        at, self.results = 0, None
        for _ in range(MOST_STEPS):
            if at == len(lines) or lines[at] == ["s_endpgm"]:
                self.results = {self.places[i]: (self.counts[i], self.colours.get(i))
                                for i in self.lanes(self.live)}
                break
            at = lines.index([lines[at][1] + ":"]) if self.step(*lines[at]) else at + 1

    @staticmethod
    def mask(bits):
        return sum(bit << lane for lane, bit in enumerate(bits))

    def lanes(self, mask):
        return [lane for lane in range(len(self.places)) if mask >> lane & 1]

    def read(self, name, lane=None):
        value = int(name) if name.isdigit() else self.of[name]
        return value[lane] if isinstance(value, list) else value

    def write(self, name, value_of):
        old, on = self.of.get(name, [0] * len(self.places)), self.of["EXEC"]
        self.of[name] = [value_of(lane) if on >> lane & 1 else x for lane, x in enumerate(old)]

    def step(self, op, first=None, *others):
        """Returns whether it branches."""
        on = self.of["EXEC"]
        if op.startswith("s_cbranch_"):
            name, sense = re.fullmatch("s_cbranch_(scc|vcc|exec)(.*)", op).groups()
            return bool(self.of[name.upper()]) == (sense in ("1", "nz"))
        if op in VECTOR:
            self.write(first, lambda i: VECTOR[op](*(self.read(name, i) for name in others)))
        elif op == "v_cmp_eq_u32":
            self.of[first] = on & self.mask(x == 0 for x in self.of[others[1]])
        elif op == "ds_swizzle_b32":
            pattern = int(others[1].removeprefix("offset:"))
            sources = [i & ~3 | pattern >> i % 4 * 2 & 3 for i in range(len(self.places))]
            self.write(first, lambda i: self.read(others[0], sources[i]) * (on >> sources[i] & 1))
        elif op == "buffer_atomic_add":
            for i in self.lanes(on):
                self.counts[i] = (self.counts[i] + self.read(first, i)) & 0xFFFFFFFF
        elif op == "exp":
            words = [self.of[f"v{n}"] for n in range(8, 12)]
            self.colours = {i: [word[i] for word in words] for i in self.lanes(on)}
        elif not op.endswith(":"):
            self.scalar(op, first, *map(self.read, others))
        return False

    def scalar(self, op, result, x, y=None):
        if op.startswith("s_mov_"):
            self.of[result] = x
        elif op == "s_wqm_bW":
            self.of[result] = self.mask(x >> (i & ~3) & 15 != 0 for i in range(len(self.places)))
        elif op == "s_and_saveexec_bW":
            self.of[result] = self.of["EXEC"]
            self.of["EXEC"] &= x
        else:
            self.of[result] = self.of["SCC"] = LOGIC[op](x, y)


def results_of(text, covered):
    """None unless they are the same whether a wave has one quad or all."""
    quads = [
        [(place, place in covered) for place in ((x, y), (x + 1, y), (x, y + 1), (x + 1, y + 1))]
        for y in range(0, SIZE, 2)
        for x in range(0, SIZE, 2)
    ]
    quads = [quad for quad in quads if any(is_covered for _, is_covered in quad)]
    alone = [Wave(text, [quad]).results for quad in quads]
    if None in alone:
        return None
    together = Wave(text, quads).results
    return together if together == {k: v for part in alone for k, v in part.items()} else None
