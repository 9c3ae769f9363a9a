"""What the //! lines of a source.s may call. They run once for each variant, and work out the
expected results from what the program means to do."""

import guest
import numpy as np
from casefile import DATA, require

SEGMENT_SPACING = 0x1_0010_0000  # so that no two share the high word of an address
UNTOUCHED = 0xdeadbeef
ELEMENTS = {"u8": np.uint8, "u32": np.uint32, "f16": np.float16, "f32": np.float32}


def flatten(values):
    if isinstance(values, (list, tuple, np.ndarray)):
        return [word for value in values for word in flatten(value)]
    return [int(values) & 0xffffffff]


def as_array(data):
    """A list, which may nest descriptors and pointers, becomes words. So do 64-bit integers."""
    if isinstance(data, list):
        return np.uint32(flatten(data))
    return np.ascontiguousarray(data, np.uint32 if data.dtype in (np.int64, np.uint64) else None)


class Program:
    def __init__(self, assembler):
        self.assembler = assembler
        self.files, self.segments, self.expectations, self.user_data = {}, [], [], []
        self.chosen_variants = self.groups = self.drawn = None
        self.lds_size, self.parameter_count, self.pixel_registers = 0, 0, {}

    def variants(self, *names):
        self.chosen_variants = names

    def define(self, **symbols):
        self.assembler.symbols.update(symbols)

    def code(self, part):
        """The words that the source assembles to with the symbol `part` defined."""
        return np.frombuffer(self.assembler.assemble(part), np.uint32)

    # ---- Memory ----

    def memory(self, name, data, address=None):
        """Returns the new segment's address."""
        address = address or DATA + len(self.segments) * SEGMENT_SPACING
        raw = self.files[f"{name}.in"] = as_array(data).tobytes()
        require(len(raw) % 4 == 0, f"{name}: the size must be a multiple of 4")
        self.segments.append({"address": hex(address), "file": f"{name}.in"})
        return address

    def changes(self, name, before, after, type="u32", address=None, **tolerance):
        """Returns the address of a new segment that is checked afterwards."""
        address = self.memory(name, before, address)
        old, new = self.files[f"{name}.in"], as_array(after).tobytes()
        require(len(new) == len(old) and new != old, f"{name} is resized, or never changed")
        self.files[f"{name}.out"] = new
        self.expectations.append({"address": hex(address), "file": f"{name}.out", "type": type,
                                  **tolerance})
        return address

    def table(self, name, data, format=None, **fields):
        """Returns the V# of a new segment, whose records are the rows of `data`."""
        data = as_array(data)
        return self.buffer(self.memory(name, data), len(data), data[0].nbytes, format, **fields)

    def constants(self, name, data):
        """Returns the raw V# of a new segment."""
        return self.buffer(self.memory(name, data), as_array(data).nbytes)

    def result(self, name, columns, type="u32", **options):
        """Like table, but it starts as UNTOUCHED, and must end with a row for each thread."""
        element = np.int64 if type == "u32" else ELEMENTS[type]  # which takes either sign
        rows = as_array(np.stack([column.astype(element)
                                  for column in np.broadcast_arrays(*columns)], axis=1))
        before = np.full(rows.nbytes // 4, UNTOUCHED, np.uint32)
        address = self.changes(name, before, rows, type, **options)
        return self.buffer(address, len(rows), rows[0].nbytes)

    # ---- Descriptors and user SGPRs ----

    def buffer(self, address, records, stride=0, format=None, select=None, swizzle=None):
        """`select` is such as "zyx1". `swizzle` is the index stride, with elements of 4 bytes."""
        isa = self.assembler.isa
        words = guest.buffer(isa, address, records, stride, format)
        if select:
            words[3] = words[3] & ~0xfff | guest.selects(select)
        if swizzle:
            words[1] |= guest.SWIZZLE_ENABLE
            words[3] |= guest.index_stride(swizzle) | guest.ELEMENTS_OF_4_BYTES * (isa == "gfx7")
        return words

    def texture(self, name, format, data):
        """Returns the T# of a new segment."""
        return guest.image(self.assembler.isa, self.memory(name, data), "2d", format,
                           (data.shape[1], data.shape[0]))

    def pointer(self, address):
        return guest.pointer(address)

    def user(self, *values):
        """The user SGPRs of the compute or vertex stage."""
        self.user_data = flatten(values)
        require(len(self.user_data) <= 16, "there are only 16 user SGPRs")

    # ---- Launches ----

    def dispatch(self, groups, threads=64, lds=0):
        """The group's index follows the user SGPRs, and the thread's is in v0."""
        self.groups, self.lds_size = [groups, 1, 1], lds
        self.define(THREADS=threads)

    def draw(self, vertices, instances=1, size=(32, 32), parameters=1, **pixel_registers):
        self.drawn = {"vertices": vertices, "instances": instances, "width": size[0],
                      "height": size[1], "targets": []}
        self.parameter_count, self.pixel_registers = parameters, pixel_registers

    def target(self, format, image, **tolerance):
        """After draw(): rgba32_float, rgba32_uint or rgba16_float, and what it must hold."""
        index, type = len(self.drawn["targets"]), guest.FORMATS[format].compared_as
        self.files[f"target{index}.out"] = image.astype(ELEMENTS[type]).tobytes()
        self.expectations.append({"target": index, "file": f"target{index}.out", "type": type,
                                  **tolerance})
        self.drawn["targets"].append(format)

    # ---- Help for the models ----

    def ballot(self, flags):
        """The mask of each whole or partial wave of flags."""
        wave = self.assembler.wave
        return [sum(int(flag) << lane for lane, flag in enumerate(flags[first:first + wave]))
                for first in range(0, len(flags), wave)]

    def rasterize(self, clip):
        """For three positions in clip space: the covered pixels, and each pixel's
        perspective-correct weights of the vertices."""
        size, clip = np.array([self.drawn["width"], self.drawn["height"]]), np.float64(clip)
        corners = (clip[:, :2] / clip[:, 3:] + 1) / 2 * size
        require((corners * 16 % 1 == 0).all(), "subpixel snapping would move a vertex")
        y, x = np.mgrid[:size[1], :size[0]] + 0.5
        centres = np.stack([x, y, np.ones_like(x)], axis=-1)
        linear = centres @ np.linalg.inv(np.c_[corners, np.ones(3)])
        require(np.abs(linear.min(axis=-1)).min() > 1e-6, "a pixel's centre lies on an edge")
        weights = linear / clip[:, 3]
        return linear.min(axis=-1) > 0, weights / weights.sum(axis=-1, keepdims=True)
