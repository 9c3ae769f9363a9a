"""Each route of geometry and tessellation against the source's own pipeline, on lavapipe."""

import json
import re
import struct
from fractions import Fraction
from pathlib import Path

import roundtrip
from common import CASES, Setup, Verdict, mean, print_table, run, worst
from drivers import LAVAPIPE, milliseconds

PROGRAMS = CASES.parent / "geometry" / "cases"
# A small target leaves little but the stages before the rasterizer to measure.
SIZE, DRAWS, TURNS = 8, 100, 3
# glslang's name for a stage, its bit, and the macro that selects it in a source.
STAGES = (("vert", 1, "VS"), ("tesc", 2, "HS"), ("tese", 4, "DS"), ("geom", 8, "GS"),
          ("frag", 16, "PS"))
TOPOLOGIES = {1: 0, 2: 1, 4: 3, 9: 10, 10: 6, 12: 8}  # Vulkan's, by VGT_PRIMITIVE_TYPE
# A VkFormat, and its bytes.
FORMATS = {"rgba8_unorm": (37, 4), "r32_uint": (98, 4), "r32_float": (100, 4),
           "rg32_float": (103, 8), "rgb32_float": (106, 12), "rgba32_float": (109, 16)}
BUFFER_TYPES = {"ubo": 6, "ssbo": 7}


def case_names() -> list[str]:
    return sorted(f"{path.parts[-3]}/{path.parts[-2]}" for path in PROGRAMS.glob("*/*/case.json"))


def declared_resources(program: Path, folder: Path) -> list[str]:
    """From the source's lines that start with //!."""
    text, lines = (program / "source.glsl").read_text(encoding="utf-8"), []
    for number, name, rest in re.findall(r"^//! attribute\((\d+), '(\w+)'(.*)", text, re.MULTILINE):
        vulkan, size = FORMATS[name]
        lines.append(f"attribute {number} {vulkan} {size} {int('per_instance' in rest)} "
                     f"{program / f'a{number}.in'}")
    for kind, number in re.findall(r"^//! (ubo|ssbo)\((\d+)", text, re.MULTILINE):
        lines += [f"binding {number} {BUFFER_TYPES[kind]} 1",
                  f"buffer {number} 0 0 {program / f'b{number}.in'}"]
    for values in re.findall(r"^//! push\((.*)\)", text, re.MULTILINE):
        floats = [float(Fraction(value.replace(" ", ""))) for value in values.split(",")]
        (folder / "push").write_bytes(struct.pack(f"<{len(floats)}f", *floats))
        lines.append(f"push 0 {folder / 'push'}")
    return lines


def source_job(setup: Setup, case: Path) -> Path:
    folder, source = setup.new_folder(), case.parent / "source.glsl"
    lines = declared_resources(case.parent, folder)
    for name, bit, macro in STAGES:
        if f"#ifdef {macro}" in source.read_text(encoding="utf-8"):
            module = folder / f"{name}.spv"
            run("glslangValidator", "-V", "--target-env", "vulkan1.2", "-S", name, f"-D{macro}",
                source, "-o", module)
            run("spirv-opt", "-O", "--strip-debug", module, "-o", module)
            lines.append(f"shader {bit} {module}")
    draw = json.loads((case / "case.json").read_text(encoding="utf-8"))["draw"]
    registers = {name: int(value, 16) for name, value in draw["registers"].items()}
    points = registers.get("VGT_LS_HS_CONFIG", 0) >> 8 & 63
    lines += [f"topology {TOPOLOGIES[registers['VGT_PRIMITIVE_TYPE']]} {points}",
              f"target {roundtrip.RGBA32_FLOAT} 16",
              f"draw {draw['vertices']} {draw['instances']} {SIZE} {SIZE} {DRAWS - 1}"]
    (folder / "job").write_text("\n".join(lines), encoding="utf-8")
    return folder / "job"


def our_time(setup: Setup, case: Path, *options: str) -> tuple[int, float]:
    """The route's passes, and its milliseconds."""
    passes, time = run(setup.build / "bench" / "time_draw", case, str(SIZE), str(DRAWS), *options,
                       environment=LAVAPIPE).split()
    return int(passes), int(time) / 1e6


def run_time(setup: Setup) -> list[Verdict]:
    rows = []
    for name in filter(setup.chooses, case_names()):
        case = PROGRAMS / name
        job = source_job(setup, case)
        passes, general = our_time(setup, case, "general")
        is_native = "route: native" in run(setup.build / "tools" / "shaderdump", case)
        # In turns, so that a busy moment slows both alike.
        turns = [(milliseconds(setup, "run", [job], LAVAPIPE)[0],
                  our_time(setup, case)[1] if is_native else 0.0) for _ in range(TURNS)]
        source, native = (min(turn[i] for turn in turns) for i in range(2))
        rows.append((name, source, native or None, native / source or None, passes, general,
                     general / source))
    print_table(("case", "source/ms", "native", "ratio", "passes", "general", "ratio"), rows)
    print(f"the general route, over the source's: {mean(row[6] for row in rows) or 0:.1f}\n")
    return [Verdict("a native route's time over the source's: worst row",
                    worst(row[3] for row in rows), 1.5)]
