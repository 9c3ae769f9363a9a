"""Makes cases of random GLSL programs, runs each variant, and can count what its compile costs."""

import argparse
import json
import os
import shutil
import sys
import tempfile
from collections import Counter
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from typing import NamedTuple

import casegen
from casefile import SourceError
from common import BenchError, instructions_in, mean, print_table, run
from random_quads import QuadWriter
from random_source import Writer


class Outcome(NamedTuple):
    case: Path
    failure: str = ""
    form: str = ""
    cost: float | None = None  # host instructions for each of the guest's


def results_of(build, case, engine):
    with tempfile.TemporaryDirectory() as folder:
        run(build / "tools" / "shaderrun", "--engine", engine, case, "--out", folder)
        return {path.name: path.read_bytes() for path in Path(folder).iterdir()}


def check_results(build, case, is_draw):
    """The interpreter judges a dispatch, since a source's results depend on the subgroup's size."""
    if is_draw:
        run(build / "tools" / "shaderrun", case)
        run(build / "tools" / "shaderrun", case, "--hide", "demote,subgroup-quad")
        return
    expected = results_of(build, case, "reference")
    has_images = "image_" in run(build / "tools" / "shaderdump", case, "--emit", "asm")
    for engine in ("vulkan",) if has_images else ("vulkan", "vm"):
        if results_of(build, case, engine) != expected:
            raise BenchError(f"the {engine} engine differs from the reference")


def try_case(arguments, case, is_draw):
    shaderdump = arguments.build / "tools" / "shaderdump"
    try:
        with tempfile.TemporaryDirectory() as folder:
            run(shaderdump, case, "-o", folder)
            forms = {json.loads(path.read_text())["form"] for path in Path(folder).glob("*.json")}
            form, cost = min(forms - {"per_lane"}, default="per_lane"), None
            if arguments.cost:
                cost = (instructions_in("gcnspv_recompile", shaderdump, case, "-o", folder)
                        / run(shaderdump, case, "--emit", "asm").count("; 0x"))
        check_results(arguments.build, case, is_draw)
        return Outcome(case, form=form, cost=cost)
    except BenchError as error:
        return Outcome(case, str(error))


def make_cases(source, writer, build):
    """lavapipe gets some sources wrong, so the interpreter gives a draw's picture too."""
    text, results = writer.program(), {}
    if writer.is_draw:
        source.write_text(writer.twin())
        casegen.replace(source, casegen.generate(source, build))
        twin = source.parent / "gfx7-aco"
        found = results_of(build, twin, "reference")
        for i, expected in enumerate(json.loads((twin / "case.json").read_text())["expect"]):
            name = Path(expected["file"]).name
            results["target0.out" if name == "b4.out" else name] = found[f"{i}.bin"]
    source.write_text(text)
    casegen.replace(source, casegen.generate(source, build) | results)


def try_seed(arguments, seed):
    folder = arguments.out / str(seed)
    writer = (QuadWriter if arguments.quads else Writer)(seed)
    folder.mkdir(parents=True, exist_ok=True)
    try:
        make_cases(folder / "source.glsl", writer, arguments.build)
    except (SourceError, BenchError) as error:
        print(f"{folder}: no case: {error}", file=sys.stderr, flush=True)
        return [Outcome(folder / "no-case", str(error))]
    outcomes = [try_case(arguments, path.parent, writer.is_draw)
                for path in sorted(folder.glob("*/case.json"))]
    for outcome in outcomes:
        if outcome.failure:
            print(f"{outcome.case}: {outcome.failure}", file=sys.stderr, flush=True)
    if not arguments.keep and not any(outcome.failure for outcome in outcomes):
        shutil.rmtree(folder)
    return outcomes


def summary(name, outcomes):
    forms = Counter(outcome.form for outcome in outcomes)
    costs = [outcome.cost for outcome in outcomes if outcome.cost]
    return (name, len(outcomes), forms["per_lane"], forms["packed"] + forms["partial_wave"],
            forms[""], mean(costs), max(costs, default=None))


def main():
    parser = argparse.ArgumentParser(prog="./dev unseen", description=__doc__)
    parser.add_argument("first", type=int, help="the first seed")
    parser.add_argument("count", type=int)
    parser.add_argument("--quads", action="store_true",
                        help="make only pixel shaders that sample or take derivatives")
    parser.add_argument("--cost", action="store_true", help="count each compile with callgrind")
    parser.add_argument("--keep", action="store_true", help="keep the cases that pass too")
    parser.add_argument("--out", type=Path, help="for the cases (default: unseen in the build)")
    parser.add_argument("--build", type=Path, default=Path("build"))
    arguments = parser.parse_args()
    arguments.out = (arguments.out or arguments.build / "unseen").resolve()
    seeds = range(arguments.first, arguments.first + arguments.count)
    with ThreadPoolExecutor(os.cpu_count()) as pool:
        outcomes = sum(pool.map(lambda seed: try_seed(arguments, seed), seeds), [])
    variants = sorted({outcome.case.name for outcome in outcomes})
    rows = [summary(name, [o for o in outcomes if o.case.name == name]) for name in variants]
    print_table(("variant", "cases", "per-lane", "keep waves", "failed", "mean cost", "worst"),
                [*rows, summary("all", outcomes)])
    return int(not outcomes or any(outcome.failure for outcome in outcomes))


if __name__ == "__main__":
    sys.exit(main())
