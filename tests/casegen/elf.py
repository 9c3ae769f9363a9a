"""Lays out the code and constants that LLVM compiled, as the driver's loader does."""

import struct
from collections import namedtuple

from casefile import SourceError

Section = namedtuple("Section", "name type flags address offset size link info align entry_size")
PROGBITS, RELA, REL = 1, 4, 9
ALLOCATED, EXECUTABLE = 2, 4
LDS_SECTION, SYMBOL_SIZE = 0xff00, 24
ABS32_LO, REL32, ABS32, REL32_LO, REL32_HI = 1, 4, 6, 10, 11


def relocations(elf, sections, image, starts):
    """Each one's place in the image, its kind, its symbol's place in the file, and its addend."""
    for table in sections:
        if table.type not in (RELA, REL) or table.info not in starts:
            continue
        for at in range(table.offset, table.offset + table.size, table.entry_size):
            offset, kind, symbol = struct.unpack_from("<QII", elf, at)
            place = starts[table.info] + offset
            addend, = (struct.unpack_from("<q", elf, at + 16) if table.type == RELA
                       else struct.unpack_from("<i", image, place))
            yield place, kind, sections[table.link].offset + SYMBOL_SIZE * symbol, addend


def link(elf):
    headers_at, count = struct.unpack_from("<Q12xH", elf, 40)
    sections = [Section(*struct.unpack_from("<IIQQQQIIQQ", elf, headers_at + 64 * i))
                for i in range(count)]
    image, starts = bytearray(), {}
    for index, section in sorted(enumerate(sections), key=lambda s: not s[1].flags & EXECUTABLE):
        if section.type == PROGBITS and section.flags & ALLOCATED:
            image += bytes(-len(image) % max(section.align, 1))
            starts[index] = len(image)
            image += elf[section.offset:][:section.size]

    lds_places, lds_end = {}, 0
    for place, kind, symbol, addend in relocations(elf, sections, image, starts):
        section, value, size = struct.unpack_from("<6xHQQ", elf, symbol)
        if section == LDS_SECTION and kind in (ABS32_LO, ABS32):
            if symbol not in lds_places:
                lds_places[symbol] = lds_end + -lds_end % value  # the value is its alignment
                lds_end = lds_places[symbol] + size
            word = lds_places[symbol] + addend
        elif section in starts and kind in (REL32, REL32_LO, REL32_HI):
            word = (starts[section] + value + addend - place) >> (32 if kind == REL32_HI else 0)
        else:
            raise SourceError(f"LLVM made relocation {kind} against section {section}")
        struct.pack_into("<I", image, place, word & 0xffffffff)
    return bytes(image + bytes(-len(image) % 4))
