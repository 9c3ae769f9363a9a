"""The cases that Mesa's compilers made, by each route."""

import shutil
from pathlib import Path

from stages import RouteTest

CASES = Path(__file__).resolve().parent / "cases"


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
            with self.subTest(f"{path.parent.name}/{path.name}"):
                self.check_routes(StoredCase(path), is_native)
