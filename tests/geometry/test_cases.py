"""The cases that Mesa's compilers made, by each route."""

import shutil
from pathlib import Path

from stages import ALL_DRAWS, RouteTest

HERE = Path(__file__).resolve().parent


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
    def check_cases(self, folder, count, is_native, is_chosen):
        variants = sorted(path.parent for path in (HERE / folder).glob("*/*/case.json"))
        self.assertEqual(len(variants), count)
        for path in variants:
            name = f"{path.parent.name}/{path.name}"
            if ALL_DRAWS or is_chosen(name):
                with self.subTest(name):
                    self.check_routes(StoredCase(path), is_native(name))

    def test_each_by_each_route(self):
        self.check_cases("cases", 18, lambda name: "gfx7" in name or "gs_" not in name, bool)

    def test_loops_textures_and_groups_of_several_waves(self):
        self.check_cases("more", 15,
                         lambda name: "expand" in name or (name[:2] == "gs" and "gfx7" in name),
                         lambda name: name in ("tess_expand/gfx10.1-aco", "tess_points/gfx7-aco"))
