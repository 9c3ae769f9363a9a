#!/usr/bin/env python3
"""Measures the specializer, beside re-spirv and spirv-opt. See docs/specializer.md."""

import argparse
import csv
import os
import statistics
import sys
import tempfile
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

from common import BenchError, instructions_in, run

SHADERS = Path(__file__).resolve().parent.parent / "tests" / "specializer" / "ubershaders"
# What is measured, the baseline's tool and column for it, and the target.
MEASURES = [
    ("create", "re-spirv-inline", "parse_instructions", 1.0),
    ("specialize", "re-spirv-inline", "specialize_instructions", 1 / 3),
    ("words", "spirv-opt", "output_words", 1.25),
]
COLUMNS = "{:<14}" + " {:>10} {:>15} {:>6}" * len(MEASURES)


def measure_set(shaderspec: Path, module: Path, values: str) -> list[int]:
    with tempfile.TemporaryDirectory() as folder:
        output = Path(folder, "out.spv")
        figures = [instructions_in(function, shaderspec, module, *values.split(), "-o", output)
                   for function in ("gcnspv_specializer_create", "gcnspv_specialize")]
        return [*figures, output.stat().st_size // 4]


def measure_shader(shaderspec: Path, shader: Path) -> list[float]:
    """The means over the shader's sets."""
    sets = [line for line in shader.with_suffix(".sets").read_text().splitlines() if line.strip()]
    with tempfile.TemporaryDirectory() as folder, ThreadPoolExecutor(os.cpu_count()) as pool:
        module = Path(folder, "module.spv")
        run("glslangValidator", "-V", "--target-env", "vulkan1.1", shader, "-o", module)
        rows = list(pool.map(lambda values: measure_set(shaderspec, module, values), sets))
    return [statistics.mean(column) for column in zip(*rows)]


def report(shaderspec: Path) -> bool:
    with open(SHADERS / "baseline.tsv", newline="", encoding="utf-8") as file:
        rows = list(csv.DictReader(file, delimiter="\t"))
    baseline = {(row["shader"], row["tool"]): row for row in rows}
    ratios: dict[str, list[float]] = {measure[0]: [] for measure in MEASURES}
    print(COLUMNS.format("shader", *(word for name, tool, _, _ in MEASURES
                                     for word in (name, tool, "ratio"))))
    for shader in dict.fromkeys(shader for shader, _ in baseline):
        cells = []
        for (name, tool, column, _), ours in zip(MEASURES,
                                                 measure_shader(shaderspec, SHADERS / shader)):
            row = baseline[shader, tool]
            if row["result"] == "valid":
                ratios[name].append(ours / int(row[column]))
                cells += [f"{ours:,.0f}", f"{int(row[column]):,}", f"{ratios[name][-1]:.3f}"]
            else:
                cells += [f"{ours:,.0f}", row["result"], "-"]
        print(COLUMNS.format(shader, *cells), flush=True)
    print()
    verdicts = []
    for name, tool, _, target in MEASURES:
        mean = statistics.geometric_mean(ratios[name])
        verdicts.append(mean <= target)
        print(f"{name}: {mean:.3f} of {tool}'s (geometric mean of {len(ratios[name])} shaders), "
              f"target {target:.3g}: {'met' if verdicts[-1] else 'MISSED'}")
    return all(verdicts)


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--build", type=Path, default=Path("build"), help="a Release build")
    try:
        return 0 if report(parser.parse_args().build.resolve() / "tools" / "shaderspec") else 1
    except (BenchError, OSError) as error:
        print(f"specialize: {error}", file=sys.stderr)
    return 1


if __name__ == "__main__":
    sys.exit(main())
