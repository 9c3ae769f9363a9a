"""The stages, rings and registers of a draw with geometry or tessellation shaders."""

import struct

import guest
import launch
from casefile import require
from radv import CONTROL, COPY, EVALUATION, FRAGMENT, GEOMETRY, VERTEX

UNITS = {"local": "LS", "hull": "HS", "export": "ES", "geometry": "GS", "primitive": "GS",
         "vertex": "VS", "pixel": "PS"}
OFFCHIP_BUFFERS = 32
# Each ring's address and size.
ESGS, GSVS = (0x4_0000_0000, 0x10_0000), (0x4_0100_0000, 0x20_0000)
FACTORS, OFFCHIP = (0x4_0200_0000, 0xc000), (0x4_0201_0000, OFFCHIP_BUFFERS * 0x8000)
ISOLINES, TRIANGLES, QUADS = range(3)
OUT_POINTS, OUT_LINES, OUT_TRIANGLES = range(3)
# From the driver's numbers to the hardware's.
DOMAINS = {1: TRIANGLES, 2: QUADS, 3: ISOLINES}
STRIPS = {0: OUT_POINTS, 3: OUT_LINES, 5: OUT_TRIANGLES}


def hardware_stages(shaders):
    """By key, in the order that they run. The driver files a merged pair under its second half."""
    keys = {VERTEX: "local" if CONTROL in shaders else "export", CONTROL: "hull",
            EVALUATION: "export" if GEOMETRY in shaders else "vertex", GEOMETRY: "geometry",
            COPY: "vertex", FRAGMENT: "pixel"}
    return {"primitive" if shaders[stage].is_primitive else key: shaders[stage]
            for stage, key in keys.items() if stage in shaders}


def rings(stages):
    return [ESGS, GSVS] * ("geometry" in stages) + [FACTORS, OFFCHIP] * ("hull" in stages)


def ring_table(isa, stages):
    """The driver's V#s: scratch, then each ring, with two views where its writer swizzles."""
    def view(ring, lanes=0, is_sized_by_shader=False):
        if ring not in rings(stages):
            return [0] * 4
        words = guest.buffer(isa, ring[0], 0 if is_sized_by_shader else ring[1])
        if lanes:
            words[1] |= guest.SWIZZLE_ENABLE
            words[3] |= guest.ELEMENTS_OF_4_BYTES | guest.index_stride(lanes) | guest.ADD_TID_ENABLE
        return words

    return guest.words([0] * 4 + view(ESGS, 64) + view(ESGS) + view(GSVS) + view(GSVS, 16, True)
                       + view(FACTORS) + view(OFFCHIP))


def stage_registers(program, key, stages):
    shader, last = stages[key], stages.get("primitive") or stages["vertex"]
    require(not shader.scratch_size, "scratch memory is not set up for these stages")
    if key == "pixel":
        return launch.pixel_registers(program, shader, last)
    if shader is last:
        return launch.vertex_registers(shader)
    registers = launch.program_registers(UNITS[key], shader)
    if key == "local":
        registers["SPI_SHADER_PGM_RSRC2_LS"] |= stages["hull"].lds_blocks << 7
    elif key == "hull" and "local" not in stages:
        registers["SPI_SHADER_PGM_RSRC2_HS"] |= shader.lds_blocks << 18
    return registers


def stage_launch(program, isa, key, stages, tables):
    """Its user SGPRs and registers. A merged stage has registers of its own for s0 and s1."""
    sgprs = launch.user_data(program, stages[key], isa, tables)
    registers = stage_registers(program, key, stages)
    if isa == "gfx7" or key == "pixel":
        sgprs[:2] = launch.TABLES, tables.high
    else:
        registers[f"SPI_SHADER_USER_DATA_ADDR_LO_{UNITS[key]}"] = launch.TABLES
        registers[f"SPI_SHADER_USER_DATA_ADDR_HI_{UNITS[key]}"] = tables.high
    return sgprs, registers


def enabled_stages(shaders, primitive):
    tessellates, has_geometry = CONTROL in shaders, GEOMETRY in shaders
    value = (1 | 1 << 2 | 1 << 8) * tessellates | has_geometry << 5
    if has_geometry or primitive:
        value |= (1 if tessellates else 2) << 3
    if primitive:
        return value | 1 << 13 | 2 << 15 | primitive.passthrough << 25
    return value | (2 if has_geometry else 1) << 6


def tessellated_primitive(domain):
    if domain.point_mode:
        return OUT_POINTS
    return OUT_LINES if DOMAINS[domain.domain] == ISOLINES else OUT_TRIANGLES


def tessellation_registers(program, isa, shaders):
    hull, domain = shaders[CONTROL], shaders.get(EVALUATION) or shaders[GEOMETRY]
    kind = DOMAINS[domain.domain]
    spacing = {1: 0, 2: 2, 3: 3}[domain.spacing]
    output = tessellated_primitive(domain)
    output += domain.counter_clockwise if output == OUT_TRIANGLES else 0
    registers = {
        "VGT_LS_HS_CONFIG": hull.patches | program.input_points << 8 | hull.output_points << 14,
        "VGT_TF_PARAM": kind | spacing << 2 | output << 5,
        "VGT_HOS_MAX_TESS_LEVEL": int.from_bytes(struct.pack("<f", 64), "little"),
        "VGT_TF_MEMORY_BASE": FACTORS[0] >> 8, "VGT_TF_RING_SIZE": FACTORS[1] // 4,
        "VGT_HS_OFFCHIP_PARAM": OFFCHIP_BUFFERS - (isa != "gfx7")}
    if GEOMETRY not in shaders and domain.uses_primitive_id:
        registers["VGT_PRIMITIVEID_EN"] = 1
        if not domain.is_primitive:
            registers["VGT_GS_MODE"] = 1
    return registers


def geometry_registers(shader):
    require(not shader.last_stream and not shader.group_per_invocation,
            "this kind of geometry shader is not set up")
    is_instanced = shader.invocations > shader.is_primitive
    registers = {"VGT_GS_MAX_VERT_OUT": shader.max_vertices,
                 "VGT_GS_INSTANCE_CNT": shader.invocations << 2 | is_instanced}
    if shader.is_primitive:
        return registers
    item = shader.vertex_words * shader.max_vertices
    cut_mode = sum(shader.max_vertices <= limit for limit in (128, 256, 512))
    return {**registers, "VGT_GS_MODE": 3 | cut_mode << 4 | 3 << 19,
            "VGT_ESGS_RING_ITEMSIZE": shader.input_words,
            "VGT_GS_VERT_ITEMSIZE": shader.vertex_words, "VGT_GSVS_RING_ITEMSIZE": item,
            **{f"VGT_GSVS_RING_OFFSET_{stream}": item for stream in (1, 2, 3)},
            "VGT_ESGS_RING_SIZE": ESGS[1] >> 8, "VGT_GSVS_RING_SIZE": GSVS[1] >> 8}


def group_registers(shader):
    instanced = shader.group_primitives * max(shader.invocations, 1)
    counts = shader.group_vertices | shader.group_primitives << 11 | instanced << 22
    return {"VGT_ESGS_RING_ITEMSIZE": shader.input_words, "VGT_GS_ONCHIP_CNTL": counts,
            "GE_MAX_OUTPUT_PER_SUBGROUP": shader.group_outputs,
            "GE_NGG_SUBGRP_CNTL": shader.amplification}


def draw_registers(program, isa, shaders):
    primitive = hardware_stages(shaders).get("primitive")
    output = (STRIPS[shaders[GEOMETRY].output_primitive] if GEOMETRY in shaders
              else tessellated_primitive(shaders[EVALUATION]))
    return {"VGT_SHADER_STAGES_EN": enabled_stages(shaders, primitive),
            "VGT_PRIMITIVE_TYPE": program.primitive_type, "VGT_GS_OUT_PRIM_TYPE": output,
            **(tessellation_registers(program, isa, shaders) if CONTROL in shaders else {}),
            **(geometry_registers(shaders[GEOMETRY]) if GEOMETRY in shaders else {}),
            **(group_registers(primitive) if primitive else {})}
