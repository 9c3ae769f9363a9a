#!/usr/bin/env python3
"""Measures the cost and the output of each recompile, beside shadPS4's. See docs/tools.md."""

import argparse
import csv
import os
import re
import statistics
import subprocess
import sys
import tempfile
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from fnmatch import fnmatchcase
from fractions import Fraction
from pathlib import Path

CASES = Path(__file__).resolve().parent.parent / "tests" / "cases"
PROGRAMS = """
    atomic_histogram bitonic_sort collatz doubles float_math game_block_compress game_bvh_rays
    game_gpu_culling game_particles game_tiled_lighting half_math int64 int_alu lds_exchange
    lds_reduce matrix_multiply nested_loops odd_groups pack_convert private_array
    switch_interpreter uniform_control
""".split()
INSTRUCTIONS_TARGET = Fraction(1, 4)
WORDS_TARGET = Fraction(2, 3)
COLUMNS = "{:<36} {:>6} {:>12} {:>10} {:>6} {:>8} {:>7} {:>8} {:>6} {:>8}"
HEADINGS = ("case", "guest", "instructions", "shadPS4", "ratio", "time/us",
            "words", "shadPS4", "ratio", "glslang")


class BenchError(Exception):
    """A measurement could not be made."""


@dataclass
class Figure:
    """Ours and shadPS4's, where each has one."""

    ours: int | None = None
    theirs: int | None = None

    @property
    def ratio(self) -> float | None:
        return self.ours / self.theirs if self.ours and self.theirs else None

    def cells(self) -> tuple[str, str, str]:
        return (f"{self.ours:,}" if self.ours else "refused",
                f"{self.theirs:,}" if self.theirs else "-",
                f"{self.ratio:.3f}" if self.ratio else "-")


@dataclass
class Row:
    case: str
    guest_instructions: int
    glslang_words: int
    instructions: Figure
    words: Figure


def read_baseline(pattern: str) -> list[Row]:
    def figure(text: str) -> Figure:
        return Figure(theirs=int(text) if text else None)

    def wanted(case: str) -> bool:
        program = case.split("/")[0]
        return program in PROGRAMS and any(fnmatchcase(name, pattern) for name in (case, program))

    with open(CASES / "baseline.tsv", newline="", encoding="utf-8") as file:
        return [Row(row["case"], int(row["guest_instructions"]), int(row["glslang_words"]),
                    figure(row["shadps4_host_instructions"]), figure(row["shadps4_spirv_words"]))
                for row in csv.DictReader(file, delimiter="\t") if wanted(row["case"])]


def run(*command: str | Path) -> str:
    done = subprocess.run(command, capture_output=True, text=True, check=False)
    if done.returncode:
        raise BenchError(f"{' '.join(map(str, command))}: {done.stderr.strip()}")
    return done.stdout


def count(row: Row, build: Path) -> None:
    """Fills in our instructions and words, unless the case is refused as unsupported."""
    with tempfile.TemporaryDirectory() as folder:
        profile = Path(folder, "callgrind.out")
        dump: list[str | Path] = [build / "tools" / "shaderdump", CASES / row.case, "-o", folder]
        try:
            run(*dump)
        except BenchError as error:
            if re.search(r"shaderdump: [^:]*unsupported[^:]*:", str(error), re.IGNORECASE):
                return
            raise
        run("valgrind", "--tool=callgrind", "--toggle-collect=gcnspv_recompile",
            f"--callgrind-out-file={profile}", *dump)
        total = re.search(r"^summary: ([1-9]\d*)", profile.read_text(), re.MULTILINE)
        if not total:
            raise BenchError(f"{row.case}: callgrind saw no call of gcnspv_recompile")
        row.instructions.ours = int(total[1])
        row.words.ours = Path(folder, "compute.spv").stat().st_size // 4


def print_row(row: Row, build: Path) -> None:
    time = "-"
    if row.words.ours:
        time = f"{int(run(build / 'bench' / 'time_recompile', CASES / row.case)) / 1000:.1f}"
    print(COLUMNS.format(row.case, f"{row.guest_instructions:,}", *row.instructions.cells(), time,
                         *row.words.cells(), f"{row.glslang_words:,}"), flush=True)


def judge(name: str, figures: list[Figure], target: Fraction) -> bool:
    """Prints the verdict over the rows that have both figures."""
    ratios = [figure.ratio for figure in figures if figure.ratio]
    comparable = sum(1 for figure in figures if figure.theirs)
    if not ratios:
        print(f"{name}: no row has both figures")
        return not comparable
    mean = statistics.geometric_mean(ratios)
    print(f"{name}: {mean:.3f} of shadPS4's (geometric mean of {len(ratios)} of its {comparable} "
          f"rows), target {target}: {'met' if mean <= target else 'MISSED'}")
    return mean <= target


def main() -> int:
    parser = argparse.ArgumentParser(prog="./dev bench", description=__doc__)
    parser.add_argument("glob", nargs="?", default="*", help="as 'collatz' or 'game_*/gfx7-*'")
    parser.add_argument("--build", type=Path, default=Path("build"), help="a Release build")
    arguments = parser.parse_args()
    rows = read_baseline(arguments.glob)
    if not rows:
        parser.error(f"no case matches {arguments.glob}")
    build = arguments.build.resolve()

    try:
        with ThreadPoolExecutor(os.cpu_count()) as pool:
            list(pool.map(lambda row: count(row, build), rows))
        # Timing waits until the counts are done, so that it has the machine to itself.
        print(COLUMNS.format(*HEADINGS))
        for row in rows:
            print_row(row, build)
    except (BenchError, OSError) as error:
        print(f"bench: {error}", file=sys.stderr)
        return 1

    print(f"\n{sum(1 for row in rows if row.words.ours)} of {len(rows)} variants recompiled")
    verdicts = [judge("host instructions", [row.instructions for row in rows], INSTRUCTIONS_TARGET),
                judge("SPIR-V words", [row.words for row in rows], WORDS_TARGET)]
    return 0 if all(verdicts) else 1


if __name__ == "__main__":
    sys.exit(main())
