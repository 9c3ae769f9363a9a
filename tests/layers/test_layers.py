"""Dependencies point one way: see the layout in docs/architecture.md."""

import re
import unittest
from pathlib import Path

ROOT = Path(__file__).resolve().parents[2]
# Each may include what stands before it.
RECOMPILER = ["support", "descriptors", "shader", "code", "ir", "backend_spirv", "draw_state",
              "lift", "pipeline", "backend_vm", "resources", "lowering", "geometry", "api",
              "stored", "cache"]
ALSO_FORBIDDEN = {"ir": {"decoder", "descriptors", "shader", "code"},
                  "backend_spirv": {"decoder", "descriptors", "shader", "code"},
                  "backend_vm": {"decoder", "code", "lift", "backend_spirv"}}
APART = ["decoder", "containers", "specializer", "vulkan", "tools", "examples"]


def layer_of(path):
    if path.parts[0] != "recompiler":
        return path.parts[0]
    return re.sub(r"(_\w+)?\.[ch]$", "", path.parts[1])


def may_include(path, header):
    own, other = layer_of(path), layer_of(header)
    if other in (own, "portable"):
        return True
    if own not in RECOMPILER:
        return path.parts[:2] == ("tools", "reference") and other == "decoder"
    return (other in ["decoder", *RECOMPILER[:RECOMPILER.index(own)]]
            and other not in ALSO_FORBIDDEN.get(own, ()))


class Layers(unittest.TestCase):
    def test_no_include_points_the_wrong_way(self):
        includes = [(file.relative_to(ROOT), Path(header))
                    for folder in ["recompiler", *APART] for file in (ROOT / folder).rglob("*.[ch]")
                    for header in re.findall(r'#include "(.+/.+)"', file.read_text("utf-8"))]
        self.assertGreater(len(includes), 500)
        self.assertEqual([f"{file}: {header}" for file, header in includes
                          if not may_include(file, header)], [])

    def test_a_wrong_one_would_be_seen(self):
        for file, header in [("recompiler/ir/fold.c", "recompiler/lift/lift.h"),
                             ("recompiler/ir/fold.c", "decoder/decoder.h"),
                             ("tools/shaderdump/main.c", "recompiler/ir/ir.h"),
                             ("decoder/decode.c", "recompiler/support/bits.h")]:
            self.assertFalse(may_include(Path(file), Path(header)), (file, header))


if __name__ == "__main__":
    unittest.main()
