"""What thawing a frozen program costs, against lifting it."""

from common import CASES, Setup, Verdict, mean, measured_calls, print_table, worst


def thaw(setup: Setup) -> list[Verdict]:
    def measure(case: str) -> tuple[str, int, int, int, float]:
        size, (lifting, thawing) = measured_calls(["measured"], setup.build / "bench" / "thaw",
                                                  CASES / case)
        return case, int(size), lifting, thawing, thawing / lifting

    rows = setup.each(measure, [case for case in setup.cases()
                                if case.startswith(("collatz/", "game_")) or setup.pattern != "*"])
    print_table(("case", "frozen bytes", "lift", "thaw", "ratio"), rows)
    return [Verdict("thawing, over lifting", mean(row[4] for row in rows), 1 / 10),
            Verdict("thawing, over lifting: worst case", worst(row[4] for row in rows), 1 / 10)]
