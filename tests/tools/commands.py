"""Runs the tools, which lie in the folder that GCNSPV_TOOLS names."""

import json
import os
import shutil
import subprocess
import tempfile
import unittest
from pathlib import Path

CASES = Path(__file__).resolve().parent.parent / "cases"
COLLATZ = CASES / "collatz" / "gfx7-aco"
DRAW = CASES / "textured_quad" / "gfx7-aco"
TOOLS = Path(os.environ["GCNSPV_TOOLS"])
ON_WINDOWS = os.environ.get("GCNSPV_SYSTEM") == "Windows"  # the tools, under Wine


def run(*command, env=None):
    return subprocess.run(command, capture_output=True, text=True, timeout=300, check=False,
                          env={**os.environ, **(env or {})})


class CommandTest(unittest.TestCase):
    def setUp(self):
        self.folder = Path(tempfile.mkdtemp())
        self.addCleanup(shutil.rmtree, self.folder)

    def tool(self, name, *arguments, code=0, env=None):
        done = run(TOOLS / name, *arguments, env=env)
        self.assertEqual(done.returncode, code, done.stdout + done.stderr)
        return done

    def shaderdump(self, *arguments, **options):
        return self.tool("shaderdump", *arguments, **options)

    def shaderrun(self, *arguments, **options):
        return self.tool("shaderrun", *arguments, **options)

    def reflection(self):
        return json.loads((self.folder / "compute.json").read_text())

    def copy_of(self, case):
        """A copy that a test may change, with its program's data beside it."""
        shutil.copytree(case.parent, self.folder / "program", dirs_exist_ok=True)
        return self.folder / "program" / case.name
