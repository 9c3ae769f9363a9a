"""What the bytecode back end costs: resolve at every draw, the wave VM, and each compiler step."""

import re

import drivers
from common import (CASES, BenchError, Setup, Stage, Verdict, measured_calls, print_table, ratio,
                    run, worst)
from roundtrip import Job

STEPS = ("flatten", "merge", "fuse", "sink", "outputs", "copies", "constants", "registers")
SIZES = re.compile(r"^; .*: (\d+) instructions, (\d+) constants, (\d+) uniform and (\d+) varying",
                   re.MULTILINE)


def per_draw(setup: Setup) -> list[Verdict]:
    def measure(case: str) -> tuple[int, ...]:
        text, (_, first, *rest) = measured_calls(("gcnspv_resolve", "gcnspv_cache_find"),
                                                 setup.build / "bench" / "per_draw", CASES / case)
        draws, descriptors, moved = map(int, text.split())
        return descriptors, moved, first, *(-(-total // draws) for total in rest)

    stages = {case: len(stages) for case, stages in setup.cases().items()
              if case.startswith(("collatz/", "game_"))}
    rows = dict(zip(stages, setup.each(measure, stages)))
    costs = {case: max(row[3:5]) for case, row in rows.items()}
    budgets = {case: 150 * stages[case] + 60 * row[0] for case, row in rows.items()
               if case.startswith("game_")}
    print_table(("case", "descriptors", "moving", "first draw", "same", "moved", "and searching",
                 "budget"), ((case, *row, budgets.get(case)) for case, row in rows.items()))
    return [Verdict("resolve and look-up of collatz: worst variant",
                    worst(cost for case, cost in costs.items() if case not in budgets), 400),
            Verdict("resolve and look-up of game_*, over 150 + 60 a descriptor: worst case",
                    worst(costs[case] / budget for case, budget in budgets.items()), 1)]


def runs_on_vm(setup: Setup, stage: Stage) -> bool:
    if stage.name != "compute":
        return False
    try:
        run(setup.build / "tools" / "shaderdump", CASES / stage.case, "--emit", "bytecode")
    except BenchError as error:
        if "the VM has no images" not in str(error):
            raise
        return False
    return True


def on_lavapipe(setup: Setup, stage: Stage) -> tuple[float, float | None]:
    """The milliseconds of creating our module's pipeline, and of a large dispatch of it."""
    module = drivers.for_lavapipe(setup, stage)[0]
    creation = Job([module], setup.new_folder()).write()
    large = drivers.large_dispatch(setup, stage, module, module.parent)
    return (drivers.milliseconds(setup, "create", [creation], drivers.LAVAPIPE)[0],
            drivers.milliseconds(setup, "run", [large], drivers.LAVAPIPE)[0] if large else None)


def speed(setup: Setup) -> list[Verdict]:
    rows, gains, firsts = [], [], []
    for stage in setup.stages():
        is_chosen = stage.program.startswith("game_") or stage.case == "collatz/gfx7-aco"
        if not is_chosen or not runs_on_vm(setup, stage):
            continue
        text = run(setup.build / "bench" / "vm_speed", CASES / stage.case,
                   str(drivers.LARGE_DISPATCH_GROUPS))
        reference, vm, portable, first, large = (int(time) / 1e6 for time in text.split())
        # lavapipe takes seconds over each, so two variants speak for a program.
        creation, theirs = (on_lavapipe(setup, stage) if stage.variant in drivers.JUDGED_VARIANTS
                            else (None, None))
        rows.append((stage.case, reference, vm, reference / vm, reference / portable, first,
                     creation, large, theirs, ratio(large, theirs or 0)))
        firsts.append(ratio(first, creation or 0))
        if stage.program.startswith("game_"):
            gains.append(reference / vm)
    print_table(("case", "reference/ms", "VM/ms", "gain", "portable", "first result/ms",
                 "lavapipe's pipeline", "large/ms", "lavapipe", "ratio"), rows)
    return [Verdict("the VM's gain over the interpreter on game_*: worst case",
                    min(gains, default=None), 10, at_least=True),
            Verdict("the VM's first result, over lavapipe's pipeline: worst case",
                    worst(firsts), 1)]


def steps(setup: Setup) -> list[Verdict]:
    def sizes(form: str, cases: list[str], skipped: str) -> list[int]:
        def of_case(case: str) -> str:
            return run(setup.build / "tools" / "shaderdump", CASES / case, "--emit", form,
                       *(("--skip", skipped) if skipped else ()))

        found = [[int(size) for size in row]
                 for row in SIZES.findall("".join(setup.each(of_case, cases)))]
        return [sum(row[0] for row in found), sum(row[1] for row in found),
                sum(row[2] + row[3] for row in found)]

    # One variant speaks for a program.
    stages = [stage for stage in setup.stages() if stage.variant == "gfx7-aco"]
    forms = {"plan": sorted({stage.case for stage in stages}),
             "bytecode": [stage.case for stage in stages if runs_on_vm(setup, stage)]}
    skips = {"nothing": "", **{f"vm-{step}": f"vm-{step}" for step in STEPS},
             "all": ",".join(f"vm-{step}" for step in STEPS)}
    print("Sums over the plans of {} cases, and {} kernels".format(*map(len, forms.values())))
    print_table(("without", "plans' instructions", "constants", "registers",
                 "kernels' instructions", "constants", "registers"),
                ((name, *(size for form, cases in forms.items()
                          for size in sizes(form, cases, skipped)))
                 for name, skipped in skips.items()))
    return []
