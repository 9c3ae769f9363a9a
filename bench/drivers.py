"""What drivers make of our modules: the code, their compile's time, and the run's."""

import ast
import json
import re
import struct
from dataclasses import dataclass
from pathlib import Path

import roundtrip
from common import (CASES, BenchError, Module, Setup, Stage, Verdict, mean, print_table, ratio, run,
                    worst)
from roundtrip import Job

JUDGED_VARIANTS = ("gfx7-aco", "gfx10.1-aco")
FOR_AMD = ("--subgroup-size", "64")
LAVAPIPE = {**roundtrip.driver("lvp"), "LP_NUM_THREADS": "1"}
# glslang's name for a stage, and the macro that selects it in a case's source.
SOURCE_STAGES = {"compute": ("comp", "CS"), "vertex": ("vert", "VS"), "pixel": ("frag", "PS")}
LARGE_DISPATCH_GROUPS = 1024


def isa_of(stage: Stage) -> str:
    return stage.variant.split("-")[0]


def why_not_judged(stage: Stage, module: Module) -> str:
    if module.reflection["form"] != "per_lane":
        return "crosses lanes"
    if any(binding["kind"] == "page_table" for binding in module.reflection["bindings"]):
        return "page table"
    if any(resource["kind"].endswith("table") for resource in module.reflection["resources"]):
        return "descriptor array"
    return "" if stage.variant in JUDGED_VARIANTS else "variant"


def gpu_code(setup: Setup) -> list[Verdict]:
    @dataclass
    class Row:
        stage: Stage
        excuse: str
        exact: int
        relaxed: int

    def measure(stage: Stage) -> Row:
        wave = 32 if stage.variant.endswith("w32") else 64
        modules = [setup.module(stage, "--subgroup-size", str(wave), *options)
                   for options in ((), ("--relaxed-floats",))]
        return Row(stage, why_not_judged(stage, modules[0]),
                   *(roundtrip.instructions(module.path, setup.build, isa_of(stage), wave)
                     for module in modules))

    rows = setup.each(measure, (s for s in setup.stages() if s.name in ("compute", "pixel")))
    rows.sort(key=lambda row: bool(row.excuse))
    print_table(("stage", "guest", "ours", "ratio", "relaxed", "ratio", "shadPS4", "left out for"),
                ((row.stage.title, row.stage.guest_instructions,
                  row.exact, row.exact / row.stage.guest_instructions,
                  row.relaxed, row.relaxed / row.stage.guest_instructions,
                  ratio(row.stage.peer_round_trip, row.stage.guest_instructions) or None,
                  row.excuse) for row in rows))
    exact = [row.exact / row.stage.guest_instructions for row in rows if not row.excuse]
    relaxed = [row.relaxed / row.stage.guest_instructions for row in rows if not row.excuse]
    return [Verdict("the GPU's code, over the guest's", mean(exact), 1.2),
            Verdict("the GPU's code, with relaxed floats", mean(relaxed), 1.1),
            Verdict("the GPU's code: worst row", worst(exact + relaxed), 1.75)]


def vertex_attributes(setup: Setup) -> list[Verdict]:
    """The guest's code is what RADV made of the source with Vulkan's vertex inputs."""
    def measure(stage: Stage) -> tuple[str, int, int, int, float]:
        vertex = setup.module(stage, *FOR_AMD).path
        job = Job([vertex, vertex.with_name("pixel.spv")], setup.new_folder())
        ours = job.instructions(setup.build, isa_of(stage), 64)[roundtrip.STAGE_BITS["vert"]]
        return (stage.title, attribute_count(stage), stage.guest_instructions, ours,
                ours / stage.guest_instructions)

    def attribute_count(stage: Stage) -> int:
        return (CASES / stage.program / "source.glsl").read_text().count("//! attribute(")

    print_table(("stage", "attributes", "vertex inputs", "buffer loads", "ratio"),
                setup.each(measure, (stage for stage in setup.stages() if stage.name == "vertex"
                                     and stage.variant in JUDGED_VARIANTS)))
    return []


def source_module(setup: Setup, stage: Stage) -> Path:
    """Made as the baseline's was."""
    name, macro = SOURCE_STAGES[stage.name]
    module = setup.new_folder() / "source.spv"
    run("glslangValidator", "-V", "--target-env", "vulkan1.2", "-S", name, f"-D{macro}",
        CASES / stage.program / "source.glsl", "-o", module)
    run("spirv-opt", "-O", "--strip-debug", module, "-o", module)
    return module


def for_lavapipe(setup: Setup, stage: Stage) -> tuple[Path, str]:
    """The module, beside its inputs, and its form."""
    folder = setup.new_folder()
    text = run(setup.build / "bench" / "for_device", CASES / stage.case, folder,
               environment=LAVAPIPE)
    forms = {name: form for name, form in map(str.split, text.splitlines())}
    return folder / f"{stage.name}.spv", forms[stage.name]


def milliseconds(setup: Setup, mode: str, jobs: list[Path], driver: dict[str, str]) -> list[float]:
    text = run(setup.build / "bench" / "driver_job", mode, *jobs, environment=driver)
    return [int(time) / 1e6 for time in text.split()]


def timed_stages(setup: Setup) -> list[Stage]:
    return [stage for stage in setup.stages()
            if stage.variant in JUDGED_VARIANTS and stage.name in ("compute", "pixel")]


def driver_compile(setup: Setup) -> list[Verdict]:
    def compare(ours: Path, source: Path, driver: dict[str, str]) -> tuple[float, float, float]:
        jobs = [Job([module], setup.new_folder()).write() for module in (ours, source)]
        our_time, source_time = milliseconds(setup, "create", jobs, driver)
        return our_time, source_time, our_time / source_time

    rows = []
    for stage in timed_stages(setup):
        source = source_module(setup, stage)
        module = setup.module(stage, *FOR_AMD)
        rows.append((stage.title, compare(module.path, source, roundtrip.radv(isa_of(stage), 64)),
                     compare(for_lavapipe(setup, stage)[0], source, LAVAPIPE),
                     why_not_judged(stage, module) or "plain"))
    print_table(("stage", "RADV/ms", "source", "ratio", "lavapipe/ms", "source", "ratio", "kind"),
                ((title, *on_radv, *on_lavapipe, kind)
                 for title, on_radv, on_lavapipe, kind in rows))
    kinds = {kind: [row for row in rows if row[3] == kind] for *_, kind in rows}
    print_table(("kind", "stages", "RADV", "lavapipe"),
                ((kind, len(some), mean(row[1][2] for row in some), mean(row[2][2] for row in some))
                 for kind, some in kinds.items()))
    return [Verdict("RADV's compile, over the source's", mean(row[1][2] for row in rows), 1.15),
            Verdict("lavapipe's compile, over the source's", mean(row[2][2] for row in rows), 1.15)]


def write_source_constants(program: Path, path: Path) -> None:
    """From the source's line `//! push(...)`."""
    line = re.search(r"^//! push\((.*)\)", (program / "source.glsl").read_text(), re.MULTILINE)
    try:
        values = ast.literal_eval(f"[{line[1]}]") if line else []
    except ValueError as error:
        raise BenchError(f"{program.name}: its push constants must be plain numbers") from error
    path.write_bytes(b"".join(struct.pack("<f", value) if isinstance(value, float)
                              else struct.pack("<I", value & 0xffffffff) for value in values))


def large_dispatch(setup: Setup, stage: Stage, module: Path, buffers: Path) -> Path | None:
    """The case's dispatch, repeated along z. None unless it needs only plain buffers."""
    job = Job([module], setup.new_folder())
    files = {binding: buffers / f"b{binding}.in" for binding in job.bindings}
    plain = [(roundtrip.DESCRIPTOR_TYPES[key][0], 1) for key in ("ubos", "ssbos")]
    if any(job.bindings[binding] not in plain or not files[binding].exists() for binding in files):
        return None
    x, y, z = json.loads((CASES / stage.case / "case.json").read_text())["dispatch"]
    if z > 1:
        return None
    return job.write(*(f"buffer {binding} {file}" for binding, file in files.items()),
                     f"push 0 {module.with_name('push.in')}",
                     f"dispatch {x} {y} {LARGE_DISPATCH_GROUPS // (x * y)}")


def run_time(setup: Setup) -> list[Verdict]:
    rows = []
    for stage in timed_stages(setup):
        # A wave_* source does less work on lavapipe's subgroups than the guest's waves must.
        if stage.name != "compute" or stage.program.startswith("wave_"):
            continue
        ours, form = for_lavapipe(setup, stage)
        source = source_module(setup, stage)
        our_job = large_dispatch(setup, stage, ours, ours.parent)
        source_job = large_dispatch(setup, stage, source, CASES / stage.program)
        if our_job and source_job:
            write_source_constants(CASES / stage.program, source.with_name("push.in"))
            our_time, source_time = milliseconds(setup, "run", [our_job, source_job], LAVAPIPE)
            rows.append((stage.title, form, our_time, source_time, our_time / source_time))
    print_table(("case", "form", "ours/ms", "source", "ratio"), rows)
    return [Verdict(f"run time on lavapipe, {form.replace('_', '-')}, over the source's",
                    mean(row[-1] for row in rows if row[1] == form), target)
            for form, target in (("per_lane", 1.15), ("packed", 2.0))]
