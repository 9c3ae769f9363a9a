#!/usr/bin/env python3
"""Prints how many AMD instructions ACO makes of a compute or fragment module.

No GPU is needed: Mesa's RADV compiles for a named chip on its null device.
"""

import argparse
import json
import platform
import struct
import tempfile
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import Any

from common import run

CHIPS = {"gfx7": "bonaire", "gfx10.1": "navi10", "gfx10.3": "navi21"}
STAGE_BITS = {"vert": 1, "frag": 16, "comp": 32}
# SPIRV-Cross's lists, with the VkDescriptorType of their members, and of those that are buffers.
DESCRIPTOR_TYPES = {"separate_samplers": (0, 0), "textures": (1, 4), "separate_images": (2, 4),
                    "images": (3, 5), "ubos": (6, 6), "ssbos": (7, 7)}
RUNTIME_ARRAY_LENGTH = 16
RGBA32_FLOAT = 109
DECORATE_WITH_LITERAL, BINDING, DESCRIPTOR_SET = 4 << 16 | 71, 33, 34


def driver(name: str) -> dict[str, str]:
    """The environment that chooses one of Mesa's drivers, with no cache."""
    return {"VK_ICD_FILENAMES": f"/usr/share/vulkan/icd.d/{name}_icd.{platform.machine()}.json",
            "MESA_SHADER_CACHE_DISABLE": "true", "XDG_RUNTIME_DIR": tempfile.gettempdir()}


def radv(isa: str, wave: int) -> dict[str, str]:
    return {**driver("radeon"), "RADV_FORCE_FAMILY": CHIPS[isa],
            "RADV_DEBUG": "nonggc,nongg,nocache",
            "RADV_PERFTEST": "pswave32,gewave32" if wave == 32 else ""}


def in_one_set(module: bytes) -> bytes:
    """Moves every descriptor into set 0, at binding set * 64 + binding."""
    words = list(struct.unpack(f"<{len(module) // 4}I", module))
    places: dict[int, dict[int, int]] = {BINDING: {}, DESCRIPTOR_SET: {}}
    at = 5
    while at < len(words):
        if words[at] == DECORATE_WITH_LITERAL and words[at + 2] in places:
            places[words[at + 2]][words[at + 1]] = at + 3
        at += words[at] >> 16
    for variable, place in places[DESCRIPTOR_SET].items():
        words[places[BINDING][variable]] += 64 * words[place]
        words[place] = 0
    return struct.pack(f"<{len(words)}I", *words)


def descriptors(reflection: dict[str, Any]) -> Iterator[tuple[int, tuple[int, int]]]:
    """Each binding, with its type and count."""
    for key, types in DESCRIPTOR_TYPES.items():
        for entry in reflection.get(key, []):
            yield entry.get("binding", 0), (types[entry["type"].endswith("Buffer")],
                                            entry.get("array", [1])[0] or RUNTIME_ARRAY_LENGTH)


def feeding_vertex_shader(inputs: list[dict[str, Any]], folder: Path) -> Path:
    """Gives each input of a fragment shader its own value, so that linking removes none."""
    outputs, body = [], []
    for i, entry in enumerate(inputs):
        kind, length = entry["type"], entry.get("array", [0])[0]
        outputs.append(f"layout(location={entry['location']}) out {kind} "
                       f"o{i}{f'[{length}]' if length else ''};")
        for k in range(length or 1):
            parts = ", ".join(f"gl_VertexIndex * {3 + 64 * i + 4 * k + component}"
                              for component in range(int(kind[-1]) if "vec" in kind else 1))
            body.append(f"o{i}{f'[{k}]' if length else ''} = {kind}({parts});")
    (folder / "feed.vert").write_text("\n".join(
        ["#version 450", *outputs, "void main() {", "gl_Position = vec4(gl_VertexIndex);", *body,
         "}"]), encoding="ascii")
    run("glslangValidator", "-V", folder / "feed.vert", "-o", folder / "feed.spv")
    return folder / "feed.spv"


class Job:
    """A pipeline around some modules, for driver_job. It keeps its files in `folder`."""

    def __init__(self, modules: Sequence[Path], folder: Path) -> None:
        self.folder = folder
        self.lines: list[str] = []
        self.bindings: dict[int, tuple[int, int]] = {}
        for i, module in enumerate(modules):
            copy = folder / f"stage{i}.spv"
            copy.write_bytes(in_one_set(module.read_bytes()))
            reflection = json.loads(run("spirv-cross", copy, "--reflect"))
            mode = reflection["entryPoints"][0]["mode"]
            if mode == "frag":
                self.lines += [f"target {RGBA32_FLOAT}"] * len(reflection.get("outputs", []))
            if mode == "frag" and i == 0:
                feed = feeding_vertex_shader(reflection.get("inputs", []), folder)
                self.lines.append(f"shader {STAGE_BITS['vert']} {feed}")
            self.lines.append(f"shader {STAGE_BITS[mode]} {copy}")
            self.bindings.update(descriptors(reflection))
        self.lines += [f"binding {binding} {kind} {count}"
                       for binding, (kind, count) in self.bindings.items()]

    def write(self, *more: str) -> Path:
        (self.folder / "job").write_text("\n".join([*self.lines, *more]), encoding="utf-8")
        return self.folder / "job"

    def instructions(self, build: Path, isa: str, wave: int) -> dict[int, int]:
        """By the stage's bit."""
        path = self.write() if isa == "gfx7" else self.write(f"wave {wave}")
        text = run(build / "bench" / "driver_job", "count", path, environment=radv(isa, wave))
        return {int(stage): int(count) for stage, count in map(str.split, text.splitlines())}


def instructions(module: Path, build: Path, isa: str, wave: int = 64) -> int:
    with tempfile.TemporaryDirectory() as folder:
        counts = Job([module], Path(folder)).instructions(build, isa, wave)
    return counts[max(counts)]


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("module", type=Path)
    parser.add_argument("isa", choices=CHIPS)
    parser.add_argument("wave", type=int, choices=(32, 64))
    parser.add_argument("--build", type=Path, default=Path("build"))
    arguments = parser.parse_args()
    print(instructions(arguments.module, arguments.build, arguments.isa, arguments.wave))
