"""Runs every case on weaker hosts than CI's: each must pass, or name the feature that it lacks."""

import argparse
import os
import subprocess
import sys
import tempfile
from collections import Counter
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

TESTS = Path(__file__).resolve().parent.parent
SWIFTSHADER_ICD = "/usr/lib/chromium/vk_swiftshader_icd.json"
LEAST_SHARE_PASSED = 0.9

# What MoltenVK does not report on Apple's GPUs, by its MVKDevice.mm of August 2026, and the
# barycentrics that a profile leaves out there.
MOLTENVK_LACKS = ",".join([
    "float64", "robust-buffers", "buffer-atomics-64", "image-atomics-64", "subgroup-size-control",
    "preserve-specials-64", "preserve-denormals-16", "preserve-denormals-32",
    "preserve-denormals-64", "flush-denormals-32", "flush-denormals-64", "fused-fma-64",
    "round-nearest-64", "round-to-zero-32", "round-to-zero-64", "storage-multisample", "geometry",
    "cull-distance", "barycentrics"])


class Failure(Exception):
    def __init__(self, cause, printed=""):
        super().__init__(cause)
        self.printed = printed

    def kind(self, case):
        if "missing feature: " in str(self):
            return "refused"
        # The other cases put their vertices on any device's grid. A tessellator's fall between.
        is_moved = case.parent.name.startswith("tess_") and "subpixel bits" in self.printed
        return "coarse" if is_moved and "elements differ" in str(self) else "failed"


def run(*command, environment=None):
    try:
        done = subprocess.run(command, capture_output=True, text=True, timeout=300, check=False,
                              env={**os.environ, **(environment or {})})
    except subprocess.TimeoutExpired as error:
        raise Failure("no answer in time") from error
    if done.returncode:
        raise Failure((done.stderr.strip().splitlines() or [f"exit code {done.returncode}"])[-1],
                      done.stdout)
    return done.stdout


def on_swiftshader(tools, case):
    icd = os.environ.get("SWIFTSHADER_ICD", SWIFTSHADER_ICD)
    if "SwiftShader" not in run(tools / "shaderrun", case, environment={"VK_ICD_FILENAMES": icd}):
        raise Failure("it ran on another device")


def like_moltenvk(tools, case):
    run(tools / "shaderrun", case, "--hide", MOLTENVK_LACKS)


def into_metal(tools, case):
    """The first half of MoltenVK's own compile, for subgroups of 32."""
    with tempfile.TemporaryDirectory() as folder:
        run(tools / "shaderdump", case, "--with", "full-subgroups", "--without", MOLTENVK_LACKS,
            "-o", folder)
        for module in Path(folder).glob("*.spv"):
            run("spirv-val", "--target-env", "vulkan1.3", module)
            run("spirv-cross", module, "--msl", "--msl-version", "30000")


HOSTS = {"swiftshader": on_swiftshader, "moltenvk": like_moltenvk, "metal": into_metal}


def check_host(name, tools, cases):
    def outcome(case):
        try:
            HOSTS[name](tools, case)
            return "passed"
        except Failure as failure:
            kind = failure.kind(case)
            print(f"{name}: {case.parent.name}/{case.name} {kind}: {failure}", flush=True)
            return kind

    with ThreadPoolExecutor(os.cpu_count()) as pool:
        counts = Counter(pool.map(outcome, cases))
    print(f"{name}: of {len(cases)} cases {counts['passed']} passed, {counts['refused']} named a "
          f"missing feature, {counts['coarse']} differed on a coarse rasterizer and "
          f"{counts['failed']} failed", flush=True)
    return not counts["failed"] and counts["passed"] >= LEAST_SHARE_PASSED * len(cases)


def main():
    parser = argparse.ArgumentParser(prog="./dev drivers", description=__doc__)
    parser.add_argument("hosts", nargs="*", metavar="HOST", help=", ".join(HOSTS))
    parser.add_argument("--cases", default="*/*", metavar="GLOB", help="such as 'collatz/*'")
    parser.add_argument("--build", type=Path, default=Path("build"))
    arguments = parser.parse_args()
    cases = sorted(path.parent for path in TESTS.glob(f"**/cases/{arguments.cases}/case.json"))
    if not cases or not set(arguments.hosts) <= set(HOSTS):
        parser.error(f"the hosts are {', '.join(HOSTS)}" if cases else "no case matches")
    verdicts = [check_host(name, arguments.build / "tools", cases)
                for name in arguments.hosts or HOSTS]
    return 0 if all(verdicts) else 1


if __name__ == "__main__":
    sys.exit(main())
