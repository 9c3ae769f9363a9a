"""Makes the cases of each folder from its source.glsl or source.s, and replaces all else in it."""

import argparse
import shutil
import sys
import tempfile
from pathlib import Path

import from_assembly
import from_glsl
from casefile import SourceError, require
from common import CASES, BenchError

ALL_SOURCES = "**/cases/*/source.*"


def source_of(folder):
    sources = [path for path in (folder / "source.glsl", folder / "source.s") if path.is_file()]
    require(len(sources) == 1, "it needs one source.glsl or source.s")
    return sources[0]


def generate(source, build):
    with tempfile.TemporaryDirectory() as scratch:
        if source.suffix == ".s":
            return from_assembly.generate(source, Path(scratch))
        return from_glsl.generate(source, build, Path(scratch))


def check(source, files):
    old = {path.relative_to(source.parent).as_posix(): path.read_bytes()
           for path in source.parent.rglob("*") if path.is_file() and path != source}
    changed = sorted(name for name in old.keys() | files if old.get(name) != files.get(name))
    require(not changed, f"these would change: {', '.join(changed)}")


def replace(source, files):
    for old in source.parent.iterdir():
        if old.is_dir():
            shutil.rmtree(old)
        elif old != source:
            old.unlink()
    for name, raw in files.items():
        (source.parent / name).parent.mkdir(exist_ok=True)
        (source.parent / name).write_bytes(raw)


def main():
    parser = argparse.ArgumentParser(prog="./dev cases", description=__doc__)
    parser.add_argument("folders", nargs="*", type=Path, metavar="DIR")
    parser.add_argument("--check", action="store_true",
                        help="only compare the bytes: with no DIR, those of every case")
    parser.add_argument("--build", type=Path, default=Path("build"))
    arguments = parser.parse_args()
    if not arguments.folders and not arguments.check:
        parser.error("give a folder, or --check")
    failed = False
    every_folder = sorted(path.parent for path in CASES.parent.glob(ALL_SOURCES))
    for folder in arguments.folders or every_folder:
        try:
            source = source_of(folder.resolve())
            (check if arguments.check else replace)(source, generate(source, arguments.build))
            print(f"{folder.name}: ok", flush=True)
        except (SourceError, BenchError) as error:
            print(f"{folder.name}: {error}", file=sys.stderr)
            failed = True
    return int(failed)


if __name__ == "__main__":
    sys.exit(main())
