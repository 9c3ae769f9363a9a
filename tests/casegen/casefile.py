"""What every generator shares: a source's declarations, and the text of case.json."""

import json
import zlib

import numpy as np

CODE, CODE_SPACING, DATA = 0x1_0000_0000, 0x10_0000, 0x2_0000_0000
EXPORT_FP16_ABGR, EXPORT_32_ABGR = 4, 9


class SourceError(Exception):
    """The program can't be made into cases."""


def require(condition, problem):
    if not condition:
        raise SourceError(problem)


def run_declarations(source, program, **names):
    """Runs the source's //! lines, with the program's public methods as functions."""
    script = "\n".join(line[4:] if line.startswith("//!") else ""
                       for line in source.read_text().splitlines())
    methods = {name: getattr(program, name) for name in dir(type(program)) if name[0] != "_"}
    rng = np.random.default_rng(zlib.crc32(source.parent.name.encode()))
    exec(compile(script, source, "exec"), {"np": np, "rng": rng, **methods, **names})


def hex32(value):
    return f"0x{value:08x}"


def register_entries(registers):
    return {name: value if "NUM_THREAD" in name else hex32(value)
            for name, value in registers.items()}


def stage_entry(file, index, wave, user_data, registers):
    return {"code": file, "address": hex(CODE + index * CODE_SPACING), "wave_size": wave,
            "user_data": [hex32(word) for word in user_data],
            "registers": register_entries(registers)}


def export_formats(targets):
    """SPI_SHADER_COL_FORMAT."""
    return sum((EXPORT_FP16_ABGR if format == "rgba16_float" else EXPORT_32_ABGR) << 4 * i
               for i, format in enumerate(targets))


def json_text(value, depth=0):
    """With a line for each segment and result, and for each key of a stage or a long object."""
    indent = "  " * depth
    if isinstance(value, list) and value and isinstance(value[0], dict):
        lines, brackets = map(json.dumps, value), "[]"
    elif isinstance(value, dict) and (depth == 0 or "code" in value
                                      or len(json.dumps(value)) > 130):
        lines = (f'"{key}": {json_text(item, depth + 1)}' for key, item in value.items())
        brackets = "{}"
    else:
        return json.dumps(value)
    body = ",\n".join(f"{indent}  {line}" for line in lines)
    return f"{brackets[0]}\n{body}\n{indent}{brackets[1]}"


def case_bytes(case):
    require(case["expect"], "nothing is checked")
    return (json_text(case) + "\n").encode()
