"""How to build for, and run on, each of the other targets."""

import contextlib
import os
import re
import shutil
import subprocess
from pathlib import Path
from typing import NamedTuple

# Headers that serve every target, from the system's packages.
PORTABLE_HEADERS = ["spirv", "vulkan", "vk_video", "stb", "volk.h", "volk.c"]
# Debian has no builds of these for MinGW. Each package, with its options.
LIBRARIES = {"cjson": ["-DENABLE_CJSON_TEST=OFF", "-DENABLE_CUSTOM_COMPILER_FLAGS=OFF"],
             "cmocka": ["-DWITH_EXAMPLES=OFF", "-DCMAKE_SHARED_LINKER_FLAGS=-static-libgcc"]}


class Target(NamedTuple):
    compiler: str
    system: str = ""  # CMake's name for it, in a cross build
    emulator: tuple = ()
    flags: str = ""
    suffix: str = ""


TARGETS = {
    # With no __GNUC__ and no extensions, it builds the fallbacks that MSVC would get.
    # glibc's INFINITY is then a literal that is too large.
    "clang": Target("clang", flags="-fgnuc-version=0 -pedantic -Wvla -Wno-literal-range"),
    "aarch64": Target("aarch64-linux-gnu-gcc", "Linux",
                      ("qemu-aarch64", "-L", "/usr/aarch64-linux-gnu")),
    "windows": Target("x86_64-w64-mingw32-gcc", "Windows", ("wine",), suffix=".exe"),
}


def call(*command, **options):
    subprocess.run(command, check=True, **options)


def fetch_sources(folder):
    """Through a list of sources of its own, so that the system's stays as it is."""
    if all(any(folder.glob(f"{name}-*")) for name in LIBRARIES):
        return
    (folder / "lists" / "partial").mkdir(parents=True, exist_ok=True)
    mirror = subprocess.run(
        ["apt-get", "indextargets", "--format", "$(REPO_URI) $(RELEASE)", "Label: Debian"],
        check=True, capture_output=True, text=True).stdout
    line = re.search(r"^\S+ [a-z]+$", mirror, re.MULTILINE)[0]
    (folder / "sources.list").write_text(f"deb-src {line} main\n")
    apt = ["apt-get", "-qq", f"-oDir::Etc::SourceList={folder}/sources.list",
           "-oDir::Etc::SourceParts=-", f"-oDir::State::Lists={folder}/lists",
           f"-oDir::Cache={folder}"]
    call(*apt, "update")
    call(*apt, "source", *LIBRARIES, cwd=folder)


def toolchain(target):
    options = ["-G", "Ninja", "--log-level=WARNING",
               f"-DCMAKE_C_COMPILER={shutil.which(target.compiler)}"]
    if target.system:
        options += [f"-DCMAKE_SYSTEM_NAME={target.system}",
                    f"-DCMAKE_CROSSCOMPILING_EMULATOR={';'.join(target.emulator)}"]
    return options


def make_prefix(target, prefix, sources):
    if (prefix / "complete").exists():
        return
    fetch_sources(sources)
    shutil.rmtree(prefix, ignore_errors=True)
    (prefix / "include").mkdir(parents=True)
    for name in PORTABLE_HEADERS:
        (prefix / "include" / name).symlink_to(Path("/usr/include", name))
    for name, options in LIBRARIES.items():
        build = prefix / "build" / name
        call("cmake", "-S", next(sources.glob(f"{name}-*")), "-B", build, *toolchain(target),
             *options, f"-DCMAKE_INSTALL_PREFIX={prefix}", "-DCMAKE_INSTALL_LIBDIR=lib", "-Wno-dev",
             "--no-warn-unused-cli")
        call("cmake", "--build", build, "--target", "install", stdout=subprocess.DEVNULL)
    (prefix / "complete").touch()


def configure(target, root, folder, level):
    """Also sets this process's environment to run what is built there."""
    options = [f"-DCMAKE_C_FLAGS={target.flags}", "-DCMAKE_BUILD_TYPE=Debug",
               f"-DCMAKE_C_FLAGS_DEBUG=-O{level}", "-DGCNSPV_WERROR=ON"]
    if target.system:
        prefix = folder / "prefix"
        os.environ.update(WINEPREFIX=str(folder.parent / "wine"), WINEDEBUG="-all",
                          WINEDLLOVERRIDES="mscoree,mshtml,winemenubuilder.exe=",
                          WINEPATH=f"{prefix / 'bin'};/usr/x86_64-w64-mingw32/lib",
                          LC_ALL="C.UTF-8")
        make_prefix(target, prefix, folder.parent / "sources")
        options += [f"-DCMAKE_FIND_ROOT_PATH={prefix}", "-DCMAKE_PREFIX_PATH=/",
                    "-DCMAKE_FIND_ROOT_PATH_MODE_INCLUDE=ONLY",
                    "-DCMAKE_FIND_ROOT_PATH_MODE_LIBRARY=ONLY"]
    call("cmake", "-S", root, "-B", folder, *toolchain(target), *options)


@contextlib.contextmanager
def booted(target):
    """Wine would otherwise start and stop its services for every program."""
    if target.system != "Windows":
        yield
        return
    Path(os.environ["WINEPREFIX"]).mkdir(exist_ok=True)
    quiet = {"stdout": subprocess.DEVNULL, "stderr": subprocess.DEVNULL}
    subprocess.call(["wineserver", "--wait"])
    call("wineserver", "--persistent", **quiet)
    try:
        call("wineboot", **quiet)
        yield
    finally:
        subprocess.call(["wineserver", "--kill"])
