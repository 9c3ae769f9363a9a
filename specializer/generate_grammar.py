#!/usr/bin/env python3
"""Prints grammar.def, from the grammars of SPIRV-Headers. grammar.h explains its notation."""

import argparse
import json
from pathlib import Path
from typing import Any

Entry = dict[str, Any]

DENSE_OPCODES = 404
LETTERS = {
    "IdResultType": "", "IdResult": "", "LiteralString": "s",
    "LiteralContextDependentNumber": "l*l", "PairLiteralIntegerIdRef": "li",
    "PairIdRefLiteralInteger": "il", "PairIdRefIdRef": "ii",
}
PURE_CLASSES = {"Arithmetic", "Bit", "Composite", "Conversion", "Relational_and_Logical"}
PURE = {"OpAccessChain", "OpInBoundsAccessChain", "OpImage", "OpArrayLength", "OpFmaKHR",
        "OpImageSparseTexelsResident"}
REMOVABLE_CLASSES = {"Derivative", "Image", "Non-Uniform"}
REMOVABLE = {"OpVariable", "OpUndef", "OpPhi", "OpPtrAccessChain", "OpImageTexelPointer",
             "OpIsHelperInvocationEXT"}
SECTIONS = {
    "CAPABILITIES": ["Capability"],
    "EXTENSIONS": ["Extension"],
    "IMPORTS": ["ExtInstImport"],
    "MEMORY_MODEL": ["MemoryModel", "SamplerImageAddressingModeNV"],
    "ENTRY_POINTS": ["EntryPoint"],
    "MODES": ["ExecutionMode", "ExecutionModeId"],
    "SOURCES": ["String", "Source", "SourceContinued", "SourceExtension"],
    "NAMES": ["Name", "MemberName"],
    "PROCESSES": ["ModuleProcessed"],
    "ANYWHERE": ["Line", "NoLine", "Nop", "Undef", "Variable", "UntypedVariableKHR", "ExtInst",
                 "ExtInstWithForwardRefsKHR", "PoisonKHR"],
}


class Notation:
    """Spells operand lists, and gives a letter to each enumeration that has parameters."""

    def __init__(self, kinds: list[Entry]) -> None:
        self.kinds = {kind["kind"]: kind for kind in kinds}
        self.enumerations = [kind for kind in kinds
                             if any(e.get("parameters") for e in kind.get("enumerants", []))]

    def letters(self, name: str) -> str:
        if name in LETTERS:
            return LETTERS[name]
        if self.kinds.get(name) in self.enumerations:
            return chr(ord("A") + self.enumerations.index(self.kinds[name]))
        return "i" if name.startswith("Id") else "l"

    def spell(self, operands: list[Entry]) -> str:
        return "".join(o.get("quantifier", "") + self.letters(o["kind"]) for o in operands)


def section(instruction: Entry) -> str:
    name = instruction["opname"][2:]
    for title, names in SECTIONS.items():
        if name in names:
            return title
    if instruction["class"] == "Annotation":
        return "ANNOTATIONS"
    return "GLOBALS" if name.startswith(("Type", "Constant", "SpecConstant")) else "CODE"


def traits(instruction: Entry) -> str:
    name, group = instruction["opname"], instruction["class"]
    kinds = [operand["kind"] for operand in instruction.get("operands", [])]
    found = ["T"] if "IdResultType" in kinds else []
    if "IdResult" in kinds:
        found.append("R")
        # The classes of vendors' instructions say little about what they do.
        is_core = instruction["opcode"] < DENSE_OPCODES or name.endswith(("Dot", "DotAccSat"))
        if name.startswith("OpType"):
            found.append("Y")
        elif name in PURE or (is_core and group in PURE_CLASSES):
            found.append("P")
        elif name in REMOVABLE or (is_core and group in REMOVABLE_CLASSES):
            found.append("D")
    return " | ".join(found) or "0"


def number(value: str | int) -> int:
    return int(value, 0) if isinstance(value, str) else value


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path, help="include/spirv/unified1 of SPIRV-Headers")
    folder = parser.parse_args().folder
    core = json.loads((folder / "spirv.core.grammar.json").read_bytes())
    debug = json.loads((folder / "extinst.opencl.debuginfo.100.grammar.json").read_bytes())
    notation = Notation(core["operand_kinds"])

    print(f"/* Written by generate_grammar.py from the grammar of SPIR-V {core['major_version']}."
          f"{core['minor_version']}, revision {core['revision']}. */")
    instructions = {entry["opcode"]: entry for entry in reversed(core["instructions"])}
    for opcode in sorted({*instructions, *range(DENSE_OPCODES)}):
        if opcode not in instructions:
            print(f"UNUSED({opcode})")
            continue
        entry = instructions[opcode]
        print(f'OPCODE({opcode}, "{entry["opname"]}", {section(entry)}, {traits(entry)}, '
              f'"{notation.spell(entry.get("operands", []))}")')
    for kind in notation.enumerations:
        row = "BIT" if kind["category"] == "BitEnum" else "VALUE"
        values = {number(e["value"]): e.get("parameters", []) for e in kind["enumerants"]}
        print(f"/* {kind['kind']} */")
        for value, parameters in sorted(values.items()):
            if value or row == "VALUE":
                print(f"{row}('{notation.letters(kind['kind'])}', {value}, "
                      f'"{notation.spell(parameters)}")')
    print("/* OpenCL.DebugInfo.100 */")
    for entry in debug["instructions"]:
        operands = Notation([]).spell(entry.get("operands", []))
        print(f"VALUE('d', {entry['opcode']}, \"{operands}\")")


if __name__ == "__main__":
    main()
