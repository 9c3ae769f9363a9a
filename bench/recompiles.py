"""What our own compile costs, and how large its modules are."""

import shapes
from common import CASES, Setup, Verdict, mean, print_table, ratio, run, worst

FIXED_HEAP = 256 * 1024


def cost(setup: Setup) -> list[Verdict]:
    # shadPS4's figure for a case is the sum of its stages', so each must have one.
    peer = {case: sum(stage.peer_instructions for stage in stages)
            for case, stages in setup.cases().items()
            if all(stage.peer_instructions for stage in stages)}
    guest = {case: sum(stage.guest_instructions for stage in stages)
             for case, stages in setup.cases().items() if case in peer or case.startswith("game_")}
    ours = dict(zip(guest, setup.each(lambda case: setup.host_instructions(CASES / case), guest)))

    def microseconds(case: str) -> float:
        return int(run(setup.build / "bench" / "recompile", "time", CASES / case)) / 1000

    print_table(("case", "guest", "instructions", "each", "shadPS4", "ratio", "warm time/us"),
                ((case, guest[case], ours[case], ours[case] // guest[case], peer.get(case),
                  ratio(ours[case], peer.get(case, 0)), microseconds(case)) for case in guest))
    ratios = [ours[case] / peer[case] for case in peer]
    return [Verdict("our compile, over shadPS4's", mean(ratios), 1 / 10),
            Verdict("our compile, over shadPS4's: worst case", worst(ratios), 1 / 3),
            Verdict("our compile, per guest instruction of game_*",
                    mean(ours[case] / guest[case] for case in guest if case.startswith("game_")),
                    1500)]


def size(setup: Setup) -> list[Verdict]:
    stages = setup.stages()
    modules = [module.reflection for module in setup.each(setup.module, stages)]
    over_peer = [ratio(module["word_count"], stage.peer_words)
                 for stage, module in zip(stages, modules)]
    over_source = [module["word_count"] / stage.glslang_words
                   for stage, module in zip(stages, modules)]
    print_table(("stage", "form", "words", "shadPS4", "ratio", "glslang", "ratio"),
                ((stage.title, module["form"], module["word_count"], stage.peer_words or None,
                  over_peer[i], stage.glslang_words, over_source[i])
                 for i, (stage, module) in enumerate(zip(stages, modules))))
    return [Verdict("module size, over shadPS4's", mean(over_peer), 1 / 2),
            Verdict("module size of per-lane modules, over glslang's",
                    mean(figure for figure, module in zip(over_source, modules)
                         if module["form"] == "per_lane"), 1.5)]


def growth(setup: Setup) -> list[Verdict]:
    def each_instruction(shape: str, count: int) -> float:
        case = setup.new_folder()
        written = shapes.write_case(shape, count, case)
        return setup.host_instructions(case) / written

    def across_sizes(shape: str) -> list[float]:
        return [each_instruction(shape, count) for count in shapes.SIZES]

    chosen = [shape for shape in shapes.SHAPES if setup.chooses(shape)]
    costs = setup.each(across_sizes, chosen)
    spreads = [max(row) / min(row) for row in costs]
    print_table(("cost per instruction", *(f"{count:,}" for count in shapes.SIZES), "spread"),
                ((shape, *row, spread) for shape, row, spread in zip(chosen, costs, spreads)))
    return [Verdict("growth: spread of the cost per instruction, worst shape", worst(spreads), 1.5)]


def memory(setup: Setup) -> list[Verdict]:
    cases = {case: (CASES / case, sum(stage.guest_instructions for stage in stages))
             for case, stages in setup.cases().items()}
    for shape in filter(setup.chooses, shapes.SHAPES):
        for count in shapes.SIZES:
            folder = setup.new_folder()
            cases[f"{shape} {count:,}"] = folder, shapes.write_case(shape, count, folder)

    def measure(case: str) -> tuple[str, int, int, int, int]:
        folder, count = cases[case]
        peak, extra = map(int, run(setup.build / "bench" / "recompile", "memory", folder).split())
        return case, count, peak, max(peak - FIXED_HEAP, 0) // count, extra

    rows = setup.each(measure, cases)
    print_table(("case", "guest", "peak heap", "each, above 256 KB", "warm allocations"), rows)
    return [Verdict("memory: bytes per guest instruction above 256 KB, worst case",
                    worst(row[3] for row in rows), 1024),
            Verdict("memory: a warm context's allocations beside the result, worst case",
                    worst(row[4] for row in rows), 0)]


def threads(setup: Setup) -> list[Verdict]:
    cases = [CASES / case for case in setup.cases()]
    gain = None
    if cases:
        one, two = map(int, run(setup.build / "bench" / "recompile", "threads", *cases).split())
        gain = two / one
        print_table(("threads", "cases per second"), (("1", one), ("2", two)))
    return [Verdict("threads: two against one", gain, 1.8, at_least=True)]
