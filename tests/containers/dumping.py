"""What the tests of shaderdump on files share. Importing it makes examples/ importable."""

import json
import sys
from pathlib import Path

from commands import CommandTest, run

EXAMPLES = Path(__file__).resolve().parents[2] / "examples"
sys.path.append(str(EXAMPLES))


class DumpTest(CommandTest):
    def write(self, name, data):
        path = self.folder / name
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(data.encode() if isinstance(data, str) else data)
        return path

    def listing(self, *arguments, code=0):
        return json.loads(self.shaderdump("--json", *arguments, code=code).stdout)

    def modules(self, *arguments):
        """Dumps and validates. Gives each reflection by its name."""
        out = self.folder / "out"
        names = [shader["name"] for shader in self.listing(*arguments, "-o", out)["shaders"]]
        self.assertEqual(sorted(path.name for path in out.iterdir()),
                         sorted(name + end for name in names for end in (".spv", ".json")))
        for name in names:
            done = run("spirv-val", "--target-env", "vulkan1.3", out / f"{name}.spv")
            self.assertEqual(done.returncode, 0, done.stdout + done.stderr)
        return {name: json.loads((out / f"{name}.json").read_text()) for name in names}
