"""Compiles a pipeline for an AMD chip on RADV's null device, and reads the code from its cache.

The offsets are those of Mesa 22.3.6, which Debian 12 has.
"""

import struct

import elf
from casefile import require
from roundtrip import radv

# VkShaderStageFlagBits. A draw's copy shader has the place of the compute stage.
VERTEX, CONTROL, EVALUATION, GEOMETRY, FRAGMENT, COMPUTE = 1, 2, 4, 8, 16, 32
COPY = COMPUTE

# VkDescriptorType, and the size and alignment in a set of those that aren't 16 bytes.
SAMPLER, COMBINED, SAMPLED, STORAGE_IMAGE, TEXEL, STORAGE_TEXEL, UNIFORM, STORAGE = range(8)
DESCRIPTOR_ROOM = {COMBINED: (96, 32), SAMPLED: (64, 32), STORAGE_IMAGE: (32, 32)}

STAGE_SIZES_AT, STAGE_COUNT, FIRST_SHADER_AT = 52, 14, 232


class Shader:
    """A radv_shader_binary. Its places in the user SGPRs are (first, count), with -1 for none."""

    def __init__(self, raw):
        def word(at):
            return struct.unpack_from("<I", raw, at)[0]

        def place(at):
            return struct.unpack_from("<bB", raw, at)

        require(word(1296) == len(raw), "RADV's cache is not laid out as in Mesa 22.3.6")
        is_elf, size = word(0), word(1304)
        self.code = elf.link(raw[1312:][:size]) if is_elf else raw[1324 + word(1320):][:size]
        self.input_enables, self.input_addresses, self.scratch_size = word(36), word(40), word(48)
        self.rsrc1, self.rsrc2, self.rsrc3 = word(52), word(56), word(60)
        self.uses_primitive_id, self.wave = raw[82], raw[83]

        self.inlined_constants_mask = word(64) | word(68) << 32
        self.set_place, self.scratch_place = place(88), place(152)
        self.constants_place, self.inlined_constants_place = place(154), place(156)
        self.stage_place = place(174)  # of the dispatch's size, or of the vertex buffers

        # The last stage before the pixels.
        self.is_primitive, self.passthrough = bool(raw[192]), raw[193]
        self.parameter_offsets, self.parameter_count = raw[244:276], raw[278]
        self.clip_mask, self.point_size = raw[276], raw[280]
        self.position_count, self.vertex_buffer_mask = word(292), word(436)

        # A pixel shader.
        self.writes_z, self.kills = raw[707], raw[744]
        self.input_mask, self.flat_mask = word(716), word(724)

        # Tessellation.
        self.patches, self.output_points, self.lds_blocks = word(204), word(816), word(820)
        self.domain, self.spacing = word(688), word(692)
        self.counter_clockwise, self.point_mode = raw[696], raw[697]

        # Geometry, and a primitive shader's groups.
        self.vertex_words, self.last_stream = raw[512], raw[580]
        self.max_vertices, self.invocations = word(596), word(608)
        self.output_primitive = word(604)
        self.input_words = word(1276 if self.is_primitive else 1248)
        self.group_vertices, self.group_primitives = word(1260), word(1264)
        self.group_outputs, self.amplification = word(1268), word(1272)
        self.group_per_invocation = raw[1288]


def compile_job(job, isa, compiler, wave, as_primitive):
    """The shaders, by their stage's bit."""
    options = ["nonggc"] + ["llvm"] * (compiler == "llvm") + ["nongg"] * (not as_primitive)
    cache = job.folder / "cache"
    job.give("compile", {**radv(isa, wave), "RADV_DEBUG": ",".join(options)},
             [f"cache {cache}"] + [f"wave {wave}"] * (isa != "gfx7"))
    raw, at, shaders = cache.read_bytes(), FIRST_SHADER_AT, {}
    for stage, size in enumerate(struct.unpack_from(f"<{STAGE_COUNT}I", raw, STAGE_SIZES_AT)):
        if size:
            shaders[1 << stage] = Shader(raw[at:at + size])
            at += size
    return shaders
