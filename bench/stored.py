"""What thawing a frozen program costs, against lifting it."""

import re

from common import CASES, Setup, Verdict, mean, print_table, run, worst


def thaw(setup: Setup) -> list[Verdict]:
    def measure(case: str) -> tuple[str, int, int, int, float]:
        profile = setup.new_folder() / "callgrind.out"
        size = int(run("valgrind", "--tool=callgrind", "--toggle-collect=measured",
                       "--dump-after=measured", f"--callgrind-out-file={profile}",
                       setup.build / "bench" / "thaw", CASES / case,
                       environment={"LD_BIND_NOW": "1"}))
        text = "".join(profile.with_suffix(f".out.{part}").read_text() for part in (1, 2))
        lifting, thawing = map(int, re.findall(r"^summary: (\d+)", text, re.MULTILINE))
        return case, size, lifting, thawing, thawing / lifting

    rows = setup.each(measure, [case for case in setup.cases()
                                if case.startswith(("collatz/", "game_")) or setup.pattern != "*"])
    print_table(("case", "frozen bytes", "lift", "thaw", "ratio"), rows)
    return [Verdict("thawing, over lifting", mean(row[4] for row in rows), 1 / 10),
            Verdict("thawing, over lifting: worst case", worst(row[4] for row in rows), 1 / 10)]
