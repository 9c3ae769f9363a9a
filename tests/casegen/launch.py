"""The user SGPRs, tables and registers that RADV would give its shaders."""

import struct

import guest
import radv
from casefile import export_formats
from guest import words

TABLES, SCRATCH = 0x1000_0000, 0x3_0000_0000


class Tables:
    """The memory that user SGPRs point at. Shaders supply the high word of most such pointers."""

    def __init__(self, isa):
        self.high = 0 if isa == "gfx7" else 0xffff8000
        self.address = TABLES | (self.high & 0xffff) << 32
        self.raw = bytearray()

    def padded(self):
        return bytes(self.raw) + bytes(-len(self.raw) % 256)

    def add(self, raw):
        """Returns both words of a pointer to them."""
        self.raw = self.padded() + raw
        return [TABLES + len(self.raw) - len(raw), self.high]


def descriptor_set(program, isa):
    table = bytearray()
    for _, (kind, elements) in sorted(program.bindings.items()):
        size, alignment = radv.DESCRIPTOR_ROOM.get(kind, (16, 16))
        table += bytes(-len(table) % alignment)
        table += b"".join(words(descriptor(isa)).ljust(size, b"\0") for descriptor in elements)
    return table


def vertex_buffers(program, shader, isa):
    return b"".join(words(guest.buffer(isa, segment.address, segment.data.nbytes // stride, stride,
                                       "rgba32_uint", guest.OOB_INDEX))
                    for i, (segment, stride) in enumerate(program.attributes)
                    if shader.vertex_buffer_mask >> i & 1)


def user_data(program, shader, isa, tables):
    count = (shader.rsrc2 >> 1 & 31) | (shader.rsrc2 >> 27 & 1) << 5
    sgprs = {}

    def put(place, values):
        if place[0] >= 0:
            sgprs.update(enumerate(values[:place[1]], place[0]))

    def point(place, raw):
        if place[0] >= 0:
            put(place, tables.add(raw))

    # A primitive shader finds the ring in s[0:1], which is no user data.
    if shader.scratch_size and not shader.is_primitive:
        low, high = guest.pointer(SCRATCH)
        ring = [low, high | guest.SWIZZLE_ENABLE]
        put(shader.scratch_place, tables.add(words(ring)) if program.drawn else ring)
    point(shader.set_place, descriptor_set(program, isa))
    constants = program.constants.ljust(256, b"\0")
    point(shader.constants_place, constants)
    put(shader.inlined_constants_place,
        [word for i, word in enumerate(struct.unpack("<64I", constants))
         if shader.inlined_constants_mask >> i & 1])
    if program.drawn:
        point(shader.stage_place, vertex_buffers(program, shader, isa))
    elif shader.stage_place[1] == len(program.groups):
        put(shader.stage_place, program.groups)
    else:
        point(shader.stage_place, words(program.groups))
    return [sgprs.get(i, 0) for i in range(count)]


def scratch_register(name, shader):
    kibibytes = -(-shader.scratch_size // 1024)
    return {name: kibibytes << 12} if kibibytes else {}


def compute_registers(shader, threads):
    return {"COMPUTE_PGM_RSRC1": shader.rsrc1, "COMPUTE_PGM_RSRC2": shader.rsrc2,
            **({"COMPUTE_PGM_RSRC3": shader.rsrc3} if shader.rsrc3 else {}),
            **scratch_register("COMPUTE_TMPRING_SIZE", shader),
            **{f"COMPUTE_NUM_THREAD_{axis}": count for axis, count in zip("XYZ", threads)}}


def program_registers(unit, shader):
    return {f"SPI_SHADER_PGM_RSRC1_{unit}": shader.rsrc1,
            f"SPI_SHADER_PGM_RSRC2_{unit}": shader.rsrc2,
            **scratch_register("SPI_TMPRING_SIZE", shader)}


def vertex_registers(shader):
    vectors = (shader.point_size << 21 | bool(shader.clip_mask & 15) << 22
               | bool(shader.clip_mask >> 4) << 23)
    return {**program_registers("GS" if shader.is_primitive else "VS", shader),
            "SPI_VS_OUT_CONFIG": (max(shader.parameter_count, 1) - 1) << 1,
            "PA_CL_VS_OUT_CNTL": shader.clip_mask | shader.point_size << 16 | vectors,
            "SPI_SHADER_POS_FORMAT": sum(4 << 4 * i for i in range(shader.position_count))}


def input_control(offset, is_flat):
    """An offset from 64 on stands for one of the four default values."""
    return offset | is_flat << 10 if offset < 32 else 0x20 | (offset & 3) << 8


def pixel_registers(program, shader, vertex):
    offsets = [vertex.parameter_offsets[i] for i in range(32) if shader.input_mask >> i & 1]
    front_face_as_integer = 1 << 24
    return {**program_registers("PS", shader),
            "SPI_PS_INPUT_ENA": shader.input_enables, "SPI_PS_INPUT_ADDR": shader.input_addresses,
            "SPI_PS_IN_CONTROL": len(offsets), "SPI_BARYC_CNTL": front_face_as_integer,
            **{f"SPI_PS_INPUT_CNTL_{i}": input_control(offset, shader.flat_mask >> i & 1)
               for i, offset in enumerate(offsets)},
            "SPI_SHADER_COL_FORMAT": export_formats(target.format for target in program.targets),
            "SPI_SHADER_Z_FORMAT": shader.writes_z,
            "DB_SHADER_CONTROL": shader.writes_z | shader.kills << 6}
