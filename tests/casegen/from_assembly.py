"""Makes a source.s into cases. tests/cases/asm_macros.inc explains its dialect."""

import re
from pathlib import Path

import numpy as np
from asm_program import UNTOUCHED, Program
from casefile import case_bytes, export_formats, require, run_declarations, stage_entry
from common import run

# The ISA, LLVM's name for it, and the wave size.
VARIANTS = {"gfx7": ("gfx7", "bonaire", 64), "gfx10.3": ("gfx10.3", "gfx1030", 64),
            "gfx10.3-w32": ("gfx10.3", "gfx1030", 32)}
MACROS = Path(__file__).resolve().parent.parent / "cases" / "asm_macros.inc"
GAMES_FLOAT_MODE = 0x2c0000  # DX10_CLAMP, no IEEE mode, and 32-bit denormals flushed
MEM_ORDERED_BITS = {"CS": 30, "VS": 27, "GS": 25, "PS": 25}
WITH_GROUP_ID, WITH_INSTANCE_ID = 1 << 7, 3


class Assembler:
    def __init__(self, source, scratch, isa, cpu, wave):
        self.source, self.scratch, self.isa, self.cpu, self.wave = source, scratch, isa, cpu, wave
        self.symbols = {"GFX": 7 if isa == "gfx7" else 10, "WAVE": wave}
        self.used = {"v": 4, "s": 17}  # so far, with those that the hardware may load

    def text(self):
        text = MACROS.read_text() + re.sub(r"(?m)^//!.*", "", self.source.read_text())
        half = "" if self.wave == 64 else "_lo"
        spellings = {r"\bVCC\b": f"vcc{half}", r"\bEXEC\b": f"exec{half}",
                     r"_bW\b": f"_b{self.wave}",
                     r"\bmask(\d+)\b": r"s\1" if half else r"s[\1:\1+1]"}
        for pattern, spelling in spellings.items():
            text = re.sub(pattern, spelling, text)
        return text

    def assemble(self, part):
        text, elf, code = (self.scratch / name for name in ("text.s", "code.o", "code.bin"))
        text.write_text(self.text())
        command = ["llvm-mc-19", "--fatal-warnings", "-triple=amdgcn", f"-mcpu={self.cpu}", text,
                   *[f"-mattr=+wavefrontsize{self.wave}"] * (self.isa != "gfx7"),
                   *(f"--defsym={name}={value}" for name, value in self.symbols.items()),
                   f"--defsym={part}=1"]
        for bank, only, last in re.findall(r"\b([sv])(?:(\d+)\b|\[\d+:(\d+)\])", run(*command)):
            self.used[bank] = max(self.used[bank], int(only or last) + 1)
        run(*command, "-filetype=obj", "-o", elf)
        require(b".rel" not in elf.read_bytes(), "a symbol is undefined")
        run("llvm-objcopy-19", "-O", "binary", "-j", ".text", elf, code)
        return code.read_bytes()

    def rsrc1(self, unit):
        vgprs = (self.used["v"] - 1) // (256 // self.wave)
        rest = (self.used["s"] + 1) // 8 << 6 if self.isa == "gfx7" else 1 << MEM_ORDERED_BITS[unit]
        return vgprs | GAMES_FLOAT_MODE | rest


def dispatch_keys(program, assembler):
    program.files["cs.bin"] = assembler.assemble("CS")
    lds_blocks = -(-program.lds_size // 512)
    registers = {
        "COMPUTE_PGM_RSRC1": assembler.rsrc1("CS"),
        "COMPUTE_PGM_RSRC2": len(program.user_data) << 1 | WITH_GROUP_ID | lds_blocks << 15,
        "COMPUTE_NUM_THREAD_X": assembler.symbols["THREADS"], "COMPUTE_NUM_THREAD_Y": 1,
        "COMPUTE_NUM_THREAD_Z": 1}
    return {"compute": stage_entry("cs.bin", 0, assembler.wave, program.user_data, registers),
            "dispatch": program.groups}


def draw_keys(program, assembler):
    """In waves of 32, the vertex stage is a primitive shader."""
    program.files.update({"vs.bin": assembler.assemble("VS"), "ps.bin": assembler.assemble("PS")})
    key, unit = ("primitive", "GS") if assembler.wave == 32 else ("vertex", "VS")
    rsrc1, rsrc2 = assembler.rsrc1(unit), len(program.user_data) << 1
    if key == "primitive":
        rsrc2 |= WITH_INSTANCE_ID << 16
    else:
        rsrc1 |= WITH_INSTANCE_ID << 24
    vertex = {f"SPI_SHADER_PGM_RSRC1_{unit}": rsrc1, f"SPI_SHADER_PGM_RSRC2_{unit}": rsrc2,
              "SPI_VS_OUT_CONFIG": (program.parameter_count - 1) << 1, "SPI_SHADER_POS_FORMAT": 4}
    given = program.pixel_registers
    pixel = {"SPI_SHADER_PGM_RSRC1_PS": assembler.rsrc1("PS"), "SPI_SHADER_PGM_RSRC2_PS": 0,
             "SPI_PS_INPUT_ADDR": given["SPI_PS_INPUT_ENA"], **given,
             "SPI_PS_IN_CONTROL": sum("INPUT_CNTL" in name for name in given),
             "SPI_SHADER_COL_FORMAT": export_formats(program.drawn["targets"])}
    return {key: stage_entry("vs.bin", 0, assembler.wave, program.user_data, vertex),
            "pixel": stage_entry("ps.bin", 1, assembler.wave, [], pixel), "draw": program.drawn}


def declared_programs(source, scratch):
    for variant, settings in VARIANTS.items():
        assembler = Assembler(source, scratch, *settings)
        program = Program(assembler)
        with np.errstate(all="ignore"):
            run_declarations(source, program, gfx=assembler.symbols["GFX"], wave=assembler.wave,
                             UNTOUCHED=UNTOUCHED)
        require(program.groups or program.drawn, "it calls neither dispatch() nor draw()")
        if variant in (program.chosen_variants or VARIANTS):
            yield variant, program


def generate(source, scratch):
    """The bytes of each file, by its path from the source's folder."""
    programs, files = dict(declared_programs(source, scratch)), {}
    for variant, program in programs.items():
        for entry in program.segments + program.expectations:
            name = entry["file"]
            if all(other.files.get(name) == program.files[name] for other in programs.values()):
                files[name], entry["file"] = program.files[name], f"../{name}"
        keys = (draw_keys if program.drawn else dispatch_keys)(program, program.assembler)
        files.update((f"{variant}/{name}", raw) for name, raw in program.files.items()
                     if name not in files)
        files[f"{variant}/case.json"] = case_bytes({
            "isa": program.assembler.isa, **keys, "memory": program.segments,
            "expect": program.expectations})
    return files
