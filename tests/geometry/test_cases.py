"""The cases that Mesa's compilers made, by each route."""

import shutil
from pathlib import Path

from stages import ALL_DRAWS, RouteTest

CASES = Path(__file__).resolve().parent / "cases"
# lavapipe takes up to 10 seconds to compile the passes of one case.
ALWAYS_GENERAL = ("gs_instanced/gfx7-aco", "gs_strips/gfx7-llvm", "gs_strips/gfx10.1-aco",
                  "tess_gs_ribbons/gfx7-aco", "tess_quads/gfx7-llvm")


class StoredCase:
    def __init__(self, path):
        self.path = path

    def write(self, folder):
        """Its files are named from one folder down."""
        shutil.copytree(self.path, folder, dirs_exist_ok=True)
        for data in filter(Path.is_file, self.path.parent.iterdir()):
            shutil.copy(data, folder)
        text = (folder / "case.json").read_text()
        (folder / "case.json").write_text(text.replace('"../', '"'))


class Cases(RouteTest):
    def test_each_by_each_route(self):
        variants = sorted(path.parent for path in CASES.glob("*/*/case.json"))
        self.assertEqual(len(variants), 18)
        for path in variants:
            is_native = path.name.startswith("gfx7") or "gs_" not in path.parent.name
            name = f"{path.parent.name}/{path.name}"
            with self.subTest(name):
                if ALL_DRAWS or name in ALWAYS_GENERAL:
                    self.check_routes(StoredCase(path), is_native)
                elif is_native:
                    self.check(StoredCase(path))
                    self.assertFalse(self.took_general_route())
