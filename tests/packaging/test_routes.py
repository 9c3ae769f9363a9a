"""Builds and runs a C and a C++ program by each route, static and shared, outside the checkout."""

import os
import re
import shlex
import shutil
import subprocess
import unittest
from pathlib import Path

from commands import COLLATZ, TOOLS, CommandTest

HERE = Path(__file__).resolve().parent
ROOT = HERE.parent.parent
HEADERS = sorted((ROOT / "include" / "gcnspv").glob("*.h"))
CORE_HEADERS = [header for header in HEADERS if header.name != "vulkan.h"]


def declared_functions(headers):
    text = "".join(header.read_text() for header in headers)
    return set(re.findall(r"^GCNSPV_API [^(;]*?(\w+)\(", text, re.MULTILINE))


class Routes(CommandTest):
    def setUp(self):
        super().setUp()
        self.consumer = shutil.copytree(HERE / "consumer", self.folder / "consumer")
        shutil.copy(ROOT / "examples" / "first.c", self.consumer)
        (self.consumer / "core_headers.h").write_text(
            "".join(f"#include <gcnspv/{header.name}>\n" for header in CORE_HEADERS))

    def command(self, *words, **environment):
        done = subprocess.run(words, capture_output=True, text=True, check=False, cwd=self.folder,
                              env={**os.environ, **environment})
        self.assertEqual(done.returncode, 0, f"{words}\n{done.stdout}{done.stderr}")
        return done.stdout

    def build(self, folder, *options, **environment):
        self.command("cmake", "-S", self.consumer, "-B", folder, *options, **environment)
        self.command("cmake", "--build", folder)

    def check_programs(self, folder, shared, with_vulkan):
        self.assertIn("with 1 binding", self.command(folder / "from_c"))
        self.command("spirv-val", "--target-env", "vulkan1.3", "first.spv")
        (self.folder / "first.spv").unlink()
        self.assertEqual(self.command(folder / "from_cxx").splitlines(),
                         ["bad argument"] + ["20 bytes"] * with_vulkan)
        for program in ("from_c", "from_cxx"):
            self.assertEqual("libgcnspv.so" in self.command("readelf", "-d", folder / program),
                             shared)

    def exports(self, library):
        scope = "--dynamic" if library.suffix == ".so" else "--extern-only"
        lines = self.command("nm", scope, "--defined-only", library).splitlines()
        return {line.split()[2] for line in lines if len(line.split()) == 3}

    def check_exports(self, folder, shared):
        suffix = "so" if shared else "a"
        self.assertEqual(self.exports(folder / f"libgcnspv.{suffix}"),
                         declared_functions(CORE_HEADERS))

    def check_pkg_config(self, libraries, shared):
        def flags(package):
            return shlex.split(self.command("pkg-config", "--cflags", "--libs", package,
                                            PKG_CONFIG_PATH=str(libraries / "pkgconfig")))

        runtime_path = f"-Wl,-rpath,{libraries}"
        self.command("cc", self.consumer / "first.c", "-o", "from_c", runtime_path,
                     *flags("gcnspv"))
        self.command("c++", self.consumer / "main.cpp", "-o", "from_cxx", "-DWITH_VULKAN",
                     runtime_path, *flags("gcnspv-vulkan"))
        self.check_programs(self.folder, shared, with_vulkan=True)

    def check_installed(self, installed):
        prefix = installed.rename(self.folder / "moved here")
        libraries = next(prefix.rglob("pkgconfig")).parent
        shared = (libraries / "libgcnspv.so").exists()
        self.build("by_package", "-DROUTE=package", f"-DCMAKE_PREFIX_PATH={prefix}")
        self.check_programs(self.folder / "by_package", shared, with_vulkan=True)
        self.check_pkg_config(libraries, shared)
        self.check_exports(libraries, shared)
        companion = self.exports(libraries / f"libgcnspv_vulkan.{'so' if shared else 'a'}")
        self.assertEqual({name[:len("gcnspv_")] for name in companion}, {"gcnspv_"})

        case = self.copy_of(COLLATZ)
        self.assertIn("passed", self.command(prefix / "bin" / "shaderrun", case))
        self.command(prefix / "bin" / "shaderdump", case, "-o", ".")
        self.assertEqual(self.reflection()["form"], "per_lane")

    def test_the_package_of_this_build(self):
        self.command("cpack", "--config", TOOLS.parent / "CPackConfig.cmake", "-B", "packed")
        shutil.unpack_archive(next(self.folder.glob("packed/*.tar.gz")), self.folder / "unpacked")
        self.check_installed(next(self.folder.glob("unpacked/*")))

    def repository(self):
        """Of the working tree, so that it has what is not committed yet."""
        folder = shutil.copytree(ROOT, self.folder / "repository",
                                 ignore=shutil.ignore_patterns(".*", "build", "build-*", "tests"))
        for words in (["init", "-b", "main"], ["add", "."], ["commit", "-m", "Test"]):
            self.command("git", "-C", folder, "-c", "user.name=test", "-c", "user.email=", *words)
        return folder.as_uri()

    def test_as_a_subproject(self):
        """The core is compiled once, without optimization. Each later build only links it."""
        sdk, build = self.folder / "sdk", self.folder / "build"
        shutil.copytree(Path(os.environ["SPIRV_HEADERS"], "spirv"), sdk / "include" / "spirv")
        url = self.repository()
        for route, shared in [("fetch", 0), ("fetch", 1), ("folder", 0), ("folder", 1)]:
            self.build(build, f"-DROUTE={route}", f"-DURL={url}", f"-DBUILD_SHARED_LIBS={shared}",
                       VULKAN_SDK=str(sdk))
            self.check_programs(build, shared, with_vulkan=False)
            self.check_exports(build / "_deps" / "gcnspv-build", shared)
        found = re.findall(r"^(?:GCNSPV|CJSON)\w+:(?:FILE)?PATH=(.*)",
                           (build / "CMakeCache.txt").read_text(), re.MULTILINE)
        self.assertEqual(found, [str(sdk / "include")], "the core must need SPIRV-Headers alone")

        self.build(build, "-DGCNSPV_BUILD_TOOLS=ON", "-DGCNSPV_BUILD_VULKAN=ON",
                   "-DGCNSPV_INSTALL=ON")
        self.command("cmake", "--install", build, "--prefix", "installed")
        shutil.rmtree(build)
        self.check_installed(self.folder / "installed")


if __name__ == "__main__":
    unittest.main()
