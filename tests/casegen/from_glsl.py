"""Makes a source.glsl into cases: RADV compiles it, and lavapipe runs it for the results."""

import json

import geometry
import launch
import radv
from casefile import case_bytes, register_entries, require, run_declarations, stage_entry
from common import run
from glsl_program import Program
from guest import FORMATS
from roundtrip import driver

# The ISA, the compiler, the wave size, and whether the last vertex stage is a primitive shader.
VARIANTS = {"gfx7-aco": ("gfx7", "aco", 64, False), "gfx7-llvm": ("gfx7", "llvm", 64, False),
            "gfx10.1-aco": ("gfx10.1", "aco", 64, False),
            "gfx10.3-aco-w32": ("gfx10.3", "aco", 32, True),
            "gfx10.3-llvm": ("gfx10.3", "llvm", 64, False)}
GEOMETRY_VARIANTS = {"gfx7-aco": VARIANTS["gfx7-aco"], "gfx7-llvm": VARIANTS["gfx7-llvm"],
                     "gfx10.1-aco": ("gfx10.1", "aco", 64, True)}
# glslang's name for each stage, and the macro that selects it in the source.
STAGES = {radv.VERTEX: ("vert", "VS"), radv.CONTROL: ("tesc", "HS"),
          radv.EVALUATION: ("tese", "DS"), radv.GEOMETRY: ("geom", "GS"),
          radv.FRAGMENT: ("frag", "PS"), radv.COMPUTE: ("comp", "CS")}


class Job:
    """The lines that the benchmark's driver_job reads, and a folder for the files they name."""

    def __init__(self, build, folder):
        self.program, self.folder = build / "bench" / "driver_job", folder
        self.lines, self.outputs = [], []

    def add(self, *words):
        self.lines.append(" ".join(map(str, words)))

    def write(self, name, raw):
        (self.folder / name).write_bytes(raw)
        return self.folder / name

    def save(self, name):
        self.outputs.append(name)
        self.add("save", self.folder / name)

    def give(self, command, environment, more=()):
        job = self.write("job", "\n".join([*self.lines, *more]).encode())
        run(self.program, command, job, environment=environment)


def finish_job(source, program, job):
    if program.drawn:
        others = [stage for stage in (radv.CONTROL, radv.EVALUATION, radv.GEOMETRY)
                  if f"#ifdef {STAGES[stage][1]}" in source.read_text()]
        require(bool(others) == bool(program.primitive_type),
                "topology() or patches() goes with a geometry or tessellation stage")
        stages = [radv.VERTEX, *others, radv.FRAGMENT]
    else:
        require(program.groups, "it calls neither dispatch() nor draw()")
        stages = [radv.COMPUTE]
    for stage in stages:
        name, macro = STAGES[stage]
        module = job.folder / f"{name}.spv"
        run("glslangValidator", "-V", "--target-env", "vulkan1.2", "-S", name, f"-D{macro}", source,
            "-o", module)
        job.add("shader", stage, module)
    for binding, (kind, elements) in program.bindings.items():
        job.add("binding", binding, kind, len(elements))
    job.add("push", 0, job.write("push", program.constants))


def result_name(program, segment, wave):
    return f"{segment.name}.w{wave}.out" if program.model else f"{segment.name}.out"


def expected_results(program, job):
    checked = [segment for segment in program.segments if segment.expect]
    files = {}
    if program.model:
        for wave in (32, 64):
            arrays = {segment.name: segment.data.copy() for segment in program.segments}
            program.model(wave, arrays)
            for segment in checked:
                files[result_name(program, segment, wave)] = (
                    arrays[segment.name].astype(segment.data.dtype).tobytes())
    else:
        job.give("execute", driver("lvp"))
        files = {name: (job.folder / name).read_bytes() for name in job.outputs}
    for segment in checked:
        require(files[result_name(program, segment, 64)] != segment.data.tobytes(),
                f"{segment.name} is never changed")
    return files


def stage_launches(program, isa, shaders, tables):
    """Each stage's key, the name of its code's file, its shader, user SGPRs and registers."""
    def sgprs(shader):
        return launch.user_data(program, shader, isa, tables)

    if program.primitive_type:
        stages = geometry.hardware_stages(shaders)
        tables.add(geometry.ring_table(isa, stages))
        for key, shader in stages.items():
            yield (key, geometry.UNITS[key].lower(), shader,
                   *geometry.stage_launch(program, isa, key, stages, tables))
    elif program.drawn:
        vertex, pixel = shaders[radv.VERTEX], shaders[radv.FRAGMENT]
        yield ("primitive" if vertex.is_primitive else "vertex", "vs", vertex, sgprs(vertex),
               launch.vertex_registers(vertex))
        yield "pixel", "ps", pixel, sgprs(pixel), launch.pixel_registers(program, pixel, vertex)
    else:
        shader = shaders[radv.COMPUTE]
        reflection = json.loads(run("spirv-cross", program.job.folder / "comp.spv", "--reflect"))
        threads = reflection["entryPoints"][0]["workgroup_size"]
        yield "compute", "cs", shader, sgprs(shader), launch.compute_registers(shader, threads)


def expectations(program, wave):
    for segment in program.segments:
        if segment.expect:
            values = (segment.expect,) if isinstance(segment.expect, str) else segment.expect
            yield {"address": hex(segment.address),
                   "file": f"../{result_name(program, segment, wave)}",
                   **dict(zip(("type", "abs", "rel"), values))}
    for i, target in enumerate(program.targets):
        yield {"target": i, "file": f"../{target.name}.out",
               "type": FORMATS[target.format].compared_as, **target.tolerance}


def variant_files(program, isa, compiler, wave, as_primitive):
    shaders = radv.compile_job(program.job, isa, compiler, wave, as_primitive)
    case, files, tables = {"isa": isa}, {}, launch.Tables(isa)
    launches = stage_launches(program, isa, shaders, tables)
    for i, (key, name, shader, sgprs, registers) in enumerate(launches):
        files[f"{name}.bin"] = shader.code
        case[key] = stage_entry(f"{name}.bin", i, shader.wave, sgprs, registers)
    if program.drawn:
        case["draw"] = {**program.drawn, "targets": [target.format for target in program.targets]}
    else:
        case["dispatch"] = program.groups
    case["memory"] = [{"address": hex(segment.address), "file": f"../{segment.name}.in"}
                      for segment in program.segments]
    if tables.raw:
        files["tables.in"] = tables.padded()
        case["memory"].append({"address": hex(tables.address), "file": "tables.in"})
    if program.primitive_type:
        case["draw"]["registers"] = register_entries(geometry.draw_registers(program, isa, shaders))
        case["memory"] += [{"address": hex(address), "size": hex(size)}
                           for address, size in geometry.rings(geometry.hardware_stages(shaders))]
    case["expect"] = list(expectations(program, wave))
    return {**files, "case.json": case_bytes(case)}


def generate(source, build, scratch):
    """The bytes of each file, by its path from the source's folder."""
    job = Job(build, scratch)
    program = Program(job)
    run_declarations(source, program)
    finish_job(source, program, job)
    files = {f"{segment.name}.in": segment.data.tobytes() for segment in program.segments}
    files.update(expected_results(program, job))
    for variant, settings in (GEOMETRY_VARIANTS if program.primitive_type else VARIANTS).items():
        if variant not in program.skipped:
            files.update((f"{variant}/{name}", raw)
                         for name, raw in variant_files(program, *settings).items())
    return files
