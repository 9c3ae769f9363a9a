"""What the measurements share: the baseline, the tools and the form of a verdict."""

import csv
import json
import os
import re
import statistics
import subprocess
import tempfile
from collections.abc import Callable, Iterable, Mapping
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from fnmatch import fnmatchcase
from pathlib import Path
from typing import Any, TypeVar

CASES = Path(__file__).resolve().parent.parent / "tests" / "cases"

Item = TypeVar("Item")
Result = TypeVar("Result")


class BenchError(Exception):
    """A measurement could not be made."""


@dataclass(frozen=True)
class Stage:
    """A row of baseline.tsv. A figure that it lacks is 0."""

    case: str
    name: str
    guest_instructions: int
    glslang_words: int
    peer_instructions: int
    peer_words: int
    peer_round_trip: int

    @property
    def program(self) -> str:
        return self.case.split("/")[0]

    @property
    def variant(self) -> str:
        return self.case.split("/")[1]

    @property
    def title(self) -> str:
        return self.case if self.name == "compute" else f"{self.case} {self.name}"


@dataclass(frozen=True)
class Module:
    path: Path
    reflection: dict[str, Any]


@dataclass(frozen=True)
class Verdict:
    """A row of the final table. `figure` is None if no chosen case has one."""

    what: str
    figure: float | None
    target: float
    at_least: bool = False

    @property
    def is_missed(self) -> bool:
        if self.figure is None:
            return False
        return self.figure < self.target if self.at_least else self.figure > self.target


@dataclass(frozen=True)
class Setup:
    build: Path
    folder: Path  # for files that last as long as the run
    pattern: str
    jobs: int

    def chooses(self, case: str) -> bool:
        return any(fnmatchcase(name, self.pattern) for name in (case, case.split("/")[0]))

    def stages(self) -> list[Stage]:
        with open(CASES / "baseline.tsv", newline="", encoding="utf-8") as file:
            rows = list(csv.reader(file, delimiter="\t"))[1:]
        return [Stage(case, name, *(int(figure or 0) for figure in figures))
                for case, name, *figures in rows if self.chooses(case)]

    def cases(self) -> dict[str, list[Stage]]:
        cases: dict[str, list[Stage]] = {}
        for stage in self.stages():
            cases.setdefault(stage.case, []).append(stage)
        return cases

    def each(self, function: Callable[[Item], Result], items: Iterable[Item]) -> list[Result]:
        with ThreadPoolExecutor(self.jobs) as pool:
            return list(pool.map(function, items))

    def new_folder(self) -> Path:
        return Path(tempfile.mkdtemp(dir=self.folder))

    def module(self, stage: Stage, *options: str) -> Module:
        folder = self.new_folder()
        run(self.build / "tools" / "shaderdump", CASES / stage.case, "-o", folder, *options)
        return Module(folder / f"{stage.name}.spv",
                      json.loads((folder / f"{stage.name}.json").read_text(encoding="utf-8")))

    def host_instructions(self, case: Path) -> int:
        """Those inside the one, cold gcnspv_recompile of shaderdump."""
        return instructions_in("gcnspv_recompile", self.build / "tools" / "shaderdump", case,
                               "-o", self.new_folder())


def run(*command: str | Path, environment: Mapping[str, str] | None = None) -> str:
    done = subprocess.run(command, capture_output=True, text=True, check=False,
                          env={**os.environ, **(environment or {})})
    if done.returncode:
        cause = done.stderr.strip() or done.stdout.strip()  # glslang has it on standard output
        raise BenchError(f"{' '.join(map(str, command))}: {cause[-1000:]}")
    return done.stdout


def callgrind(options: Iterable[str], *command: str | Path,
              environment: Mapping[str, str] | None = None) -> tuple[str, list[int]]:
    """What the command prints, and the instructions of each dump. The last is that of its exit."""
    with tempfile.TemporaryDirectory() as folder:
        final = Path(folder, "callgrind.out")
        text = run("valgrind", "--tool=callgrind", *options, f"--callgrind-out-file={final}",
                   *command, environment=environment)
        dumps = sorted(Path(folder).glob("*.out.*"), key=lambda path: int(path.suffix[1:]))
        profiles = "".join(path.read_text() for path in [*dumps, final])
    return text, [int(total) for total in re.findall(r"^summary: (\d+)", profiles, re.MULTILINE)]


def instructions_in(function: str, *command: str | Path) -> int:
    total = sum(callgrind([f"--toggle-collect={function}"], *command)[1])
    if not total:
        raise BenchError(f"{' '.join(map(str, command))}: callgrind saw no call of {function}")
    return total


def measured_calls(functions: Iterable[str], *command: str | Path) -> tuple[str, list[int]]:
    """What a program prints, and the instructions in the functions for each call of `measured`."""
    options = [*(f"--toggle-collect={name}" for name in functions), "--dump-after=measured"]
    text, totals = callgrind(options, *command, environment={"LD_BIND_NOW": "1"})
    return text, totals[:-1]


def ratio(ours: float, theirs: float) -> float | None:
    return ours / theirs if theirs else None


def mean(figures: Iterable[float | None]) -> float | None:
    present = [figure for figure in figures if figure]
    return statistics.geometric_mean(present) if present else None


def worst(figures: Iterable[float | None]) -> float | None:
    return max((figure for figure in figures if figure is not None), default=None)


def cell(value: str | float | None) -> str:
    if isinstance(value, str):
        return value
    if value is None:
        return "-"
    return f"{value:,.0f}" if isinstance(value, int) or value >= 100 else f"{value:.3f}"


def print_table(headings: Iterable[str], rows: Iterable[Iterable[str | float | None]]) -> None:
    lines = [list(headings), *([cell(value) for value in row] for row in rows)]
    widths = [max(map(len, column)) for column in zip(*lines)]
    for first, *rest in lines:
        print(first.ljust(widths[0]), *(text.rjust(n + 1) for text, n in zip(rest, widths[1:])))
    print(flush=True)
