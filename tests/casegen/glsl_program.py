"""What the //! lines of a source.glsl may call.

A resource that is declared again for the same binding becomes the next element of an array. Its
`expect` is a type, or a tuple of the type, the absolute and the relative tolerance.
"""

from typing import NamedTuple

import guest
import numpy as np
import radv
from casefile import DATA, require
from guest import FORMATS

SEGMENT_SPACING = 0x10_0000
# The VkPrimitiveTopology, and VGT_PRIMITIVE_TYPE.
TOPOLOGIES = {"points": (0, 1), "lines": (1, 2), "triangles": (3, 4), "lines_adjacency": (6, 10),
              "triangles_adjacency": (8, 12), "patches": (10, 9)}


class Segment(NamedTuple):
    name: str
    address: int
    data: np.ndarray
    expect: str | tuple | None


class Target(NamedTuple):
    name: str
    format: str
    tolerance: dict


class Program:
    def __init__(self, job):
        self.job = job
        self.segments, self.targets, self.attributes = [], [], []
        self.bindings = {}  # each one's type, and for each element a function from ISA to words
        self.constants, self.model, self.skipped = b"", None, set()
        self.groups = self.drawn = self.primitive_type = None
        self.input_points = 0

    def _segment(self, name, data, expect=None):
        segment = Segment(name, DATA + len(self.segments) * SEGMENT_SPACING,
                          np.ascontiguousarray(data), expect)
        require(segment.data.nbytes % 4 == 0, f"{name}: the size must be a multiple of 4")
        self.segments.append(segment)
        return segment

    def _bound_segment(self, binding, data, expect):
        element = len(self.bindings[binding][1]) if binding in self.bindings else 0
        return self._segment(f"b{binding}_{element}" if element else f"b{binding}", data, expect)

    def _bind(self, binding, kind, descriptor):
        elements = self.bindings.setdefault(binding, (kind, []))[1]
        elements.append(descriptor)
        return binding, len(elements) - 1

    def _add_with_file(self, segment, *words):
        self.job.add(*words, self.job.write(f"{segment.name}.in", segment.data.tobytes()))
        if segment.expect:
            self.job.save(f"{segment.name}.out")

    def _buffer(self, binding, kind, data, expect=None, format=None):
        segment = self._bound_segment(binding, data, expect)
        stride = FORMATS[format].size if format else 0
        records = segment.data.nbytes // (stride or 1)
        place = self._bind(binding, kind,
                           lambda isa: guest.buffer(isa, segment.address, records, stride, format))
        self._add_with_file(segment, "buffer", *place, FORMATS[format].vulkan if format else 0)

    def _image(self, binding, kind, view, format, size, data, layers, levels, expect, sampler):
        segment, size = self._bound_segment(binding, data, expect), (*size, 1, 1)[:3]
        texels = sum(np.prod([max(n >> level, 1) for n in size]) for level in range(levels))
        needed = texels * layers * FORMATS[format].size
        require(needed <= segment.data.nbytes < needed + 4,
                f"binding {binding} needs {needed} bytes, and has {segment.data.nbytes}")
        rest = [0] * 12 + sampler.descriptor() if sampler else []
        place = self._bind(binding, kind, lambda isa: guest.image(
            isa, segment.address, view, format, size, layers, levels) + rest)
        self._add_with_file(segment, "image", *place, guest.VIEWS[view][0], FORMATS[format].vulkan,
                            *size, layers, levels, FORMATS[format].size)
        if sampler:
            self.job.add("sampler", *place, *sampler.numbers())

    def ssbo(self, binding, data, expect=None):
        self._buffer(binding, radv.STORAGE, data, expect)

    def ubo(self, binding, data):
        self._buffer(binding, radv.UNIFORM, data)

    def texel_buffer(self, binding, format, data, storage=False, expect=None):
        self._buffer(binding, radv.STORAGE_TEXEL if storage else radv.TEXEL, data, expect, format)

    def texture(self, binding, view, format, size, data, layers=1, levels=1, sampler=None):
        """`data` has every level, the largest first. A dict of guest.Sampler's fields combines it
        with that sampler."""
        state = None if sampler is None else guest.Sampler(**sampler)
        self._image(binding, radv.COMBINED if state else radv.SAMPLED, view, format, size, data,
                    layers, levels, None, state)

    def image(self, binding, view, format, size, data, layers=1, expect=None):
        """A storage image."""
        self._image(binding, radv.STORAGE_IMAGE, view, format, size, data, layers, 1, expect, None)

    def sampler(self, binding, **fields):
        state = guest.Sampler(**fields)
        place = self._bind(binding, radv.SAMPLER, lambda isa: state.descriptor())
        self.job.add("sampler", *place, *state.numbers())

    def push(self, *values):
        """The push constants: 32-bit integers and floats."""
        self.constants = b"".join(np.float32(value).tobytes() if isinstance(value, float)
                                  else guest.words([value & 0xffffffff]) for value in values)

    def attribute(self, location, format, data, per_instance=False):
        require(location == len(self.attributes), "declare the attributes in order, from 0")
        segment, numbers = self._segment(f"a{location}", data), FORMATS[format]
        self.attributes.append((segment, numbers.size))
        self._add_with_file(segment, "attribute", location, numbers.vulkan, numbers.size,
                            int(per_instance))

    def dispatch(self, x, y=1, z=1):
        self.groups = [x, y, z]
        self.job.add("dispatch", x, y, z)

    def draw(self, vertices, instances=1, size=(32, 32)):
        self.drawn = {"vertices": vertices, "instances": instances, "width": size[0],
                      "height": size[1]}
        self.job.add("draw", vertices, instances, *size)

    def target(self, format="rgba32_float", abs=0.0, rel=0.0):
        """rgba32_float, rgba32_uint, or rgba16_float, whose export is compressed."""
        name = f"target{len(self.targets)}"
        self.targets.append(Target(name, format, {"abs": abs, "rel": rel} if abs or rel else {}))
        self.job.add("target", FORMATS[format].vulkan, FORMATS[format].size)
        self.job.save(f"{name}.out")

    def topology(self, name, control_points=0):
        """For a draw with geometry or tessellation shaders."""
        vulkan, self.primitive_type = TOPOLOGIES[name]
        self.input_points = control_points
        self.job.add("topology", vulkan, control_points)

    def patches(self, control_points):
        self.topology("patches", control_points)

    def reference(self, model):
        """In place of the run on lavapipe, model(wave_size, arrays) changes arrays["b0"] and the
        others as the shader does."""
        self.model = model

    def skip(self, *variants):
        self.skipped.update(variants)
