#!/usr/bin/env python3
"""Times shaderdump on a 2 GB file, beside a plain read of it. See docs/performance.md."""

import argparse
import json
import random
import resource
import subprocess
import sys
import tempfile
import time
from pathlib import Path

ROOT = Path(__file__).resolve().parent.parent
MIB = 1 << 20
FILE_MIB, STRETCH_MIB = 2048, 16
RUNS = 7
TIME_TARGET = 2.0
HEAP_TARGET = 100_000_000
SHADERS_IN_ARCHIVE = 5


def write_file(path: Path) -> int:
    """Noise, text, code and zeros in turn, with shaders between. Returns how many those are."""
    def repeated(pattern: str) -> bytes:
        files = (file.read_bytes() for file in sorted(ROOT.glob(pattern)))
        # One case's code ends in a false trailer, which would count as a damaged shader.
        data = b"".join(file for file in files if b"OrbShdr\0" not in file)
        return data * (STRETCH_MIB * MIB // len(data) + 1)

    noise = random.Random(0).randbytes(STRETCH_MIB * MIB)
    stretches = [noise, repeated("docs/*.md"), noise, repeated("tests/cases/*/*/*s.bin"),
                 bytes(STRETCH_MIB * MIB)]
    archive = (ROOT / "examples" / "archive.bin").read_bytes()
    count = FILE_MIB // STRETCH_MIB
    with open(path, "wb") as file:
        for i in range(count):
            file.write(stretches[i % len(stretches)][:STRETCH_MIB * MIB - len(archive)] + archive)
    return count * SHADERS_IN_ARCHIVE


def limit_heap() -> None:
    """The limit counts all private memory that can be written, the threads' stacks included."""
    resource.setrlimit(resource.RLIMIT_DATA, (HEAP_TARGET, HEAP_TARGET))
    resource.setrlimit(resource.RLIMIT_STACK, (MIB // 2, MIB // 2))


def children_cpu_seconds() -> float:
    usage = resource.getrusage(resource.RUSAGE_CHILDREN)
    return usage.ru_utime + usage.ru_stime


def seconds(*command: str | Path) -> tuple[float, float]:
    """By the clock, and of all its threads' CPU time."""
    start, cpu_start = time.perf_counter(), children_cpu_seconds()
    subprocess.run(command, stdout=subprocess.DEVNULL, check=True)
    return time.perf_counter() - start, children_cpu_seconds() - cpu_start


def measure(shaderdump: Path, path: Path) -> bool:
    planted = write_file(path)
    done = subprocess.run([shaderdump, "--json", path], stdout=subprocess.PIPE, check=False,
                          preexec_fn=limit_heap)
    is_whole = done.returncode == 0 and json.loads(done.stdout)["found"] == planted
    print(f"scan: all {planted} shaders in {HEAP_TARGET // 1_000_000} MB of heap: "
          f"{'met' if is_whole else 'MISSED'}")
    if not is_whole:
        return False

    # In turns, so that a busy moment slows both alike.
    runs = [(*seconds("cat", path), *seconds(shaderdump, path)) for _ in range(RUNS)]
    read, read_cpu, scan, scan_cpu = (min(run[i] for run in runs) for i in range(4))
    is_fast = scan <= TIME_TARGET * read
    print(f"scan: CPU time {scan_cpu:.3f} s, and cat's {read_cpu:.3f} s: "
          f"{scan_cpu / read_cpu:.2f} times as much")
    print(f"scan: {FILE_MIB} MiB in {scan:.3f} s, and cat takes {read:.3f} s: {scan / read:.2f} "
          f"times as long, target {TIME_TARGET:g}: {'met' if is_fast else 'MISSED'}")
    return is_fast


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--build", type=Path, default=Path("build"), help="a Release build")
    build = parser.parse_args().build.resolve()
    try:
        with tempfile.TemporaryDirectory(dir=build) as folder:
            return 0 if measure(build / "tools" / "shaderdump", Path(folder, "game.bin")) else 1
    except (OSError, subprocess.CalledProcessError) as error:
        print(f"scan: {error}", file=sys.stderr)
        return 1


if __name__ == "__main__":
    sys.exit(main())
