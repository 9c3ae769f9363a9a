#!/usr/bin/env python3
"""Measures gcnspv against its targets. docs/performance.md gives the methods."""

import argparse
import os
import subprocess
import sys
import tempfile
from collections.abc import Callable
from pathlib import Path

import bytecode
import drivers
import recompiles
import routes
import shapes
import stored
from common import BenchError, Setup, Verdict, cell, print_table

MEASURES: dict[str, Callable[[Setup], list[Verdict]]] = {
    "compile": recompiles.cost,
    "size": recompiles.size,
    "gpu-code": drivers.gpu_code,
    "attributes": drivers.vertex_attributes,
    "driver": drivers.driver_compile,
    "run": drivers.run_time,
    "routes": routes.run_time,
    "thaw": stored.thaw,
    "growth": recompiles.growth,
    "memory": recompiles.memory,
    "threads": recompiles.threads,
    "resolve": bytecode.per_draw,
    "vm": bytecode.speed,
    "vm-steps": bytecode.steps,
}

# Each is run as `bench/NAME.py --build DIR`, prints its own figures, and exits with 1 on a miss.
# The programs that it needs are dependencies of the CMake target `bench`.
SCRIPTS = (
    "scan",
    "specialize",
)


def parse_arguments() -> argparse.Namespace:
    names = [*MEASURES, *SCRIPTS]
    parser = argparse.ArgumentParser(prog="./dev bench", description=__doc__)
    parser.add_argument("names", nargs="*", metavar="NAME",
                        help=f"any of {', '.join(names)}; the default is all")
    parser.add_argument("--cases", metavar="GLOB",
                        help="only these, as 'collatz', 'game_*/gfx7-*' or the shape 'loops'")
    parser.add_argument("--build", type=Path, default=Path("build"), help="a Release build")
    parser.add_argument("--jobs", type=int, default=os.cpu_count(),
                        help="for what is counted; what is timed runs alone")
    arguments = parser.parse_args()
    for name in arguments.names:
        if name not in names:
            parser.error(f"{name} is none of {', '.join(names)}")
    arguments.names = arguments.names or (list(MEASURES) if arguments.cases else names)
    return arguments


def verdict_row(verdict: Verdict) -> tuple[str, str, str, str]:
    outcome = "no case" if verdict.figure is None else "MISSED" if verdict.is_missed else "met"
    return (verdict.what, cell(verdict.figure),
            f"at {'least' if verdict.at_least else 'most'} {cell(verdict.target)}", outcome)


def measure(name: str, setup: Setup) -> list[tuple[str, str, str, str]]:
    print(f"== {name}", flush=True)
    if name in SCRIPTS:
        script = Path(__file__).with_name(f"{name}.py")
        done = subprocess.run([sys.executable, script, "--build", setup.build], check=False)
        print()
        return [(name, "above", "above", "MISSED" if done.returncode else "met")]
    try:
        return [verdict_row(verdict) for verdict in MEASURES[name](setup)]
    except (BenchError, OSError) as error:
        print(f"bench: {error}\n", file=sys.stderr)
        return [(name, "-", "-", "FAILED")]


def main() -> int:
    arguments = parse_arguments()
    with tempfile.TemporaryDirectory() as folder:
        setup = Setup(arguments.build.resolve(), Path(folder), arguments.cases or "*",
                      arguments.jobs)
        others = [*shapes.SHAPES, *routes.case_names()]
        if not setup.stages() and not any(map(setup.chooses, others)):
            print(f"bench: no case matches {setup.pattern}", file=sys.stderr)
            return 2
        rows = [row for name in arguments.names for row in measure(name, setup)]
    print_table(("what", "figure", "target", "verdict"), rows)
    return 1 if any(row[-1] in ("MISSED", "FAILED") for row in rows) else 0


if __name__ == "__main__":
    sys.exit(main())
