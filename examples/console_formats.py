"""Wraps machine code in the consoles' containers, for the demo and the tests."""

from collections.abc import Mapping, Sequence
from struct import pack

Slot = tuple[int, int, int, int]  # usage, API slot, first word, details
PROLOGUE = 0xbeeb03ff
S_CODE_END = 0xbf9f0000


def words(*values: int) -> bytes:
    return pack(f"<{len(values)}I", *values)


def padded(data: bytes, unit: int) -> bytes:
    return data + bytes(-len(data) % unit)


def slot_bytes(slots: Sequence[Slot]) -> bytes:
    return b"".join(map(bytes, slots))


def trailer(stage: int, length: int, shader_hash: int, *, version: int = 7, distance: int = 0,
            slot_count: int = 0, flags: int = 0) -> bytes:
    return b"OrbShdr" + pack("<BIBBHQI", version, length << 8 | stage << 2, distance, slot_count,
                             flags, shader_hash, 0)


def plain_code(code: bytes, stage: int, shader_hash: int, gap: bytes = b"") -> bytes:
    """As psbc and people write it: no prologue and no tables."""
    return code + gap + trailer(stage, len(code), shader_hash, version=1)


def sony_code(code: bytes, stage: int, shader_hash: int, slots: Sequence[Slot] = ()) -> bytes:
    """With the prologue, and the tables before the trailer."""
    extended = bytes(range(1, 13))
    body = code + extended + words(len(extended)) + slot_bytes(slots)
    masks = padded(body + words(1), 8)[len(body):] + words(1, 0xbeef)
    return words(PROLOGUE, len(body + masks) // 8) + body + masks + trailer(
        stage, 8 + len(code), shader_hash, distance=len(masks) // 4, slot_count=len(slots), flags=4)


def shdr(stage: int, code: bytes, registers: Sequence[int], tables: bytes = b"", *,
         slot_count: int = 0, scratch: int = 0, target: int = 0, constants: bytes = b"") -> bytes:
    """`code` has its trailer, and `registers` start with RSRC1."""
    rest = padded(words(*registers) + tables, 4)
    block = pack("<IHHII", len(code) | slot_count << 24, len(constants) // 16, scratch,
                 16 + len(rest), 0xffffffff) + rest
    header = b"Shdr" + pack("<HHBBBBI", 7, 2, stage, len(block) // 4, 0, target, 0)
    return header + block + code + constants


def vertex_shdr(code: bytes, registers: Sequence[int], slots: Sequence[Slot],
                inputs: Sequence[tuple[int, int, int]],
                outputs: Sequence[tuple[int, int]]) -> bytes:
    """An input is a semantic, a VGPR and a count, and an output a semantic and a parameter."""
    tables = bytes([len(inputs), len(outputs), 0, 0]) + slot_bytes(slots)
    tables += b"".join(bytes([*fields, 0]) for fields in inputs) + b"".join(map(bytes, outputs))
    return shdr(1, code, registers, tables, slot_count=len(slots))


def pixel_shdr(code: bytes, registers: Sequence[int], slots: Sequence[Slot],
               inputs: Sequence[int]) -> bytes:
    tables = words(len(inputs)) + slot_bytes(slots) + pack(f"<{len(inputs)}H", *inputs)
    return shdr(2, code, registers, tables, slot_count=len(slots))


def reflection(inputs: Sequence[str], outputs: Sequence[str]) -> bytes:
    """Only the attributes. The n-th has semantic n in a vertex's inputs, and 15 + n elsewhere."""
    attributes = [*enumerate(inputs), *enumerate(outputs)]
    records = strings = b""
    for index, name in attributes:
        distance = 16 * len(attributes) + len(strings) - (len(records) + 8)
        records += pack("<4B3I", 3, 36, 0, index, 0, distance, 0)
        strings += name.encode() + b"\0"
    return pack("<16xBB6xI", len(inputs), len(outputs), len(strings)) + records + strings


def sb(inner: bytes, source_stage: int, *, shader_hash: int = 0, attributes: bytes = b"",
       producer: int = 0, inputs: Sequence[str] = (), outputs: Sequence[str] = ()) -> bytes:
    outer = pack("<BBHQBBBBII12s", 0, 4, 0, shader_hash, source_stage, 1, 0, producer, len(inner),
                 0, attributes)
    return outer + inner + reflection(inputs, outputs)


def piglet(source: str, compiled: bytes) -> bytes:
    text = source.encode()
    return words(0xe891bc71, 100, 1, len(text)) + text + words(len(compiled)) + compiled


def ps5_code(code: bytes, shader_hash: int, constants: bytes = b"") -> bytes:
    code += words(S_CODE_END) * 5
    sl00 = b"sl00" + words(4, 17) + b"\1\2\3\4\5"
    footer = b"barefoot" + words(shader_hash, 0, 1, len(code), 0, len(sl00), 0, 0, 0, 0)
    return padded(code, 16) + constants + padded(sl00, 16) + footer


def ps5_header(stage: int, block: bytes, shader: Mapping[int, int], context: Mapping[int, int], *,
               inputs: Sequence[int] = (), outputs: Sequence[int] = (), stages_enabled: int = 0,
               dispatch_modifier: int = 0, direct: Sequence[int] = (),
               resources: Sequence[int] = (), with_hash: bool = True, address: int = 0) -> bytes:
    """With an address, its pointers are absolute, as they are once it is loaded."""
    shader_entries = list(shader.items())
    if with_hash:
        shader_entries += [(6, stage << 24 | len(block) - 48),
                           (6, int.from_bytes(block[-40:-36], "little"))]
    specials = words(0, 0, 0x2d5 if stages_enabled else 0, stages_enabled, dispatch_modifier)
    header = bytearray(96)

    def point(at: int, table: bytes) -> int:
        start = len(header)
        header[at:at + 8] = pack("<Q", address + start if address else start - at)
        header.extend(padded(table, 8))
        return start

    point(0x28, specials.ljust(48, b"\0"))
    point(0x30, words(*inputs))
    point(0x38, words(*outputs))
    point(0x20, b"".join(words(*entry) for entry in shader_entries))
    point(0x18, b"".join(words(*entry) for entry in context.items()))
    layout = point(0x08, bytes(40) + pack("<7H", 0, 2, len(direct), len(resources), 0, 0, 0))
    point(layout, pack(f"<{len(direct)}H", *direct))
    point(layout + 8, pack(f"<{len(resources)}H", *resources))
    header[:8] = b"1234" + words(0x18)
    header[0x40:0x5d] = pack("<5I3H3B", len(header), len(block), 0, 6, len(inputs), 0, len(outputs),
                             48, stage, len(context), len(shader_entries))
    return bytes(header)


def ps5_elf(header: bytes, block: bytes) -> bytes:
    names = b"\0.shader_text\0.shader_header\0.shstrtab\0"
    body, table = bytes(256 - 64), bytes(64)
    sections = {b".shader_text": block, b".shader_header": header, b".shstrtab": names}
    for name, data in sections.items():
        table += pack("<IIQQQQIIQQ", names.index(name), 1, 0, 0, 64 + len(body), len(data), 0, 0,
                      8, 0)
        body += padded(data, 8)
    return pack("<16sHHIQQQI6H", b"\x7fELF\2\1\1", 2, 0xe0, 1, 0, 0, 64 + len(body), 0, 64, 56, 0,
                64, 4, 3) + body + table
