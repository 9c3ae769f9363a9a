"""Builds the core and its tools for other targets, runs tests that need no Vulkan there, and
checks that each target gives the bytes of the native build."""

import argparse
import filecmp
import os
import shlex
import shutil
import subprocess
import sys
from pathlib import Path

from targets import TARGETS, booted, call, configure

ROOT = Path(__file__).resolve().parents[2]
PROGRAMS = ["alu_evaluate", "alu_fields", "cache_entries", "cache_files", "cache_frozen",
            "cache_kept", "containers", "decoder_bad_input", "decoder_consoles",
            "decoder_disassemble", "decoder_fields", "decoder_table", "ir_text", "ir_validate",
            "passes", "passes_bdd", "passes_graphs", "passes_rules", "promises_hosts",
            "geometry_tessellator", "specializer_api"]
TOOLS = ["shaderdump", "shaderspec"]
SCRIPTS = ["containers/test_files.py", "containers/test_raw_code.py", "tools/test_shaderdump.py"]
INPUTS = ["tests/cases", "tests/geometry/cases", "examples/archive.bin"]
# Between them they reach the wide types, their fallbacks, and waves of several lanes or of half.
HOSTS = {"usual": [], "full": ["--with", "all", "--subgroup-size", "128", "--relaxed-floats"],
         "passes": ["--general-route"],
         "weak": ["--subgroup-size", "8", "--without",
                  "int64,float64,float16,robust-buffers,storage-8bit,storage-16bit,barycentrics,"
                  "image-arrays,non-uniform-image-arrays,read-without-format,demote"]}


def write_launchers(target, build):
    """A folder in which the scripts find tools that they can start."""
    emulator = [shutil.which(target.emulator[0]), *target.emulator[1:]] if target.emulator else []
    folder = build / "launchers"
    folder.mkdir(exist_ok=True)
    for tool in TOOLS:
        command = shlex.join([*emulator, str(build / "tools" / f"{tool}{target.suffix}")])
        (folder / tool).write_text(f'#!/bin/sh\nexec {command} "$@"\n')
        (folder / tool).chmod(0o755)
    return folder


def dump(tools, folder):
    shutil.rmtree(folder, ignore_errors=True)
    for host, options in HOSTS.items():
        call(tools / "shaderdump", *INPUTS, "-o", folder / f"für {host}", *options, cwd=ROOT,
             stdout=subprocess.DEVNULL)
    for generic in (folder / "für usual").glob("*.spv"):
        call(tools / "shaderspec", generic, "-o", folder / generic.name, stdout=subprocess.DEVNULL)
    return {path.relative_to(folder) for path in folder.rglob("*") if path.is_file()}


def has_same_bytes(tools, folder, native_files, native_folder):
    names = dump(tools, folder) | native_files
    _, different, missing = filecmp.cmpfiles(native_folder, folder, names, shallow=False)
    print(f"{len(different + missing)} of {len(names)} files differ from the native build's",
          *sorted(different + missing)[:10], sep="\n  ")
    return not different + missing


def exports_only_its_prefix(target, build):
    nm = target.compiler.replace("gcc", "nm") if target.system else "nm"
    lines = subprocess.run([nm, "--extern-only", "--defined-only", build / "libgcnspv.a"],
                           check=True, capture_output=True, text=True).stdout.splitlines()
    names = [line.split()[2] for line in lines if len(line.split()) == 3]
    # MinGW adds its own pointers to data, and copies of its headers' inline functions.
    others = sorted({name for name in names if not name.startswith(("gcnspv_", ".", "_"))})
    if others:
        print("the library also exports", *others)
    return names and not others


def failed_checks(target, build, native_files):
    tools = write_launchers(target, build)
    if not has_same_bytes(tools, build / "dump", native_files, build.parent / "dump"):
        yield "the same bytes"
    if not exports_only_its_prefix(target, build):
        yield "exports"
    if subprocess.call(["ctest", "--test-dir", build, "--output-on-failure", "--no-tests=error",
                        "-j", str(os.cpu_count()), "-R", rf"^({'|'.join(PROGRAMS)})(\.|$)"]):
        yield "ctest"
    environment = {**os.environ, "GCNSPV_TOOLS": str(tools),
                   "GCNSPV_SYSTEM": target.system, "PYTHONPATH": str(ROOT / "tests" / "tools")}
    for script in SCRIPTS:
        if subprocess.call([sys.executable, "-B", ROOT / "tests" / script], env=environment):
            yield script


def failures(target, build, level, native_files):
    configure(target, ROOT, build, level)
    call("cmake", "--build", build, "--target", *TOOLS, *PROGRAMS, "--", "-k", "0")
    with booted(target):
        return list(failed_checks(target, build, native_files))


def main():
    parser = argparse.ArgumentParser(prog="./dev portability", description=__doc__)
    parser.add_argument("targets", nargs="*", metavar="TARGET", help=", ".join(TARGETS))
    parser.add_argument("-O", dest="level", default="2", help="how far to optimize (default 2)")
    parser.add_argument("--build", type=Path, default=ROOT / "build", help="the native build")
    arguments = parser.parse_args()
    if not set(arguments.targets) <= set(TARGETS):
        parser.error(f"the targets are {', '.join(TARGETS)}")
    folder = ROOT / "build-portable"
    native_files = dump(arguments.build.resolve() / "tools", folder / "dump")
    results = {name: failures(TARGETS[name], folder / name, arguments.level, native_files)
               for name in arguments.targets or TARGETS}
    for name, failed in results.items():
        print(f"{name}: {'failed: ' + ', '.join(failed) if failed else 'passed'}")
    return int(any(results.values()))


if __name__ == "__main__":
    sys.exit(main())
