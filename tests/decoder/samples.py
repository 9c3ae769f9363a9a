"""Instruction words for every opcode number of every encoding, whether assigned or not.

The layouts are stated here a second time, from the ISA manuals, so that they owe nothing to the
decoder. A field is (first bit, values), with bits counted across the instruction's words.
"""
import random

# Values repeat to set their odds. Most samples must be valid, or few would reach the comparison.
FLAG = [0, 1]
RARE = [0] * 7 + [1]
VGPR = range(240)
SREG = [*range(0, 100, 4), 1, 3, 101, 102, 104, 106, 107, 108, 110, 112, 116, 122, 124, 125, 126,
        127]
CONSTANT = [128, 129, 192, 193, 208, 235, 238, 239, 251, 252, 253] + list(range(240, 249))
SSRC = SREG + CONSTANT + [255] * 6
SRC = SSRC * 3 + [256 + v for v in VGPR]
QUAD = [*range(24), 28]
SIMM16 = [0, 1, 3, 9, 0x22, 0x133, 0x70, 0xf7f, 0x3f70, 0xc07f, 0xf801, 0x1234, 0x8000, 0xffff]
OFFSET12 = range(0x1000)
SELECT = range(7)
DPP_CONTROL = [0x1b, 0xe4, 0x101, 0x11f, 0x128, 0x140, 0x141, 0x150, 0x15f, 0x163]
LITERAL = [0x1234, 0x7abc, 0x12345678, 0x40490fdb]

# By an encoding's fixed bits: operands of which every opcode accepts one, so that none is missed.
VOP3_PROBES = [0, 256 << 32, 256 << 41, 256 << 41 | 256 << 50, 256 << 32 | 256 << 41]
PROBES = {0x00000000: [0, 256], 0x7e000000: [0, 256], 0xd0000000: VOP3_PROBES,
          0xd4000000: VOP3_PROBES, 0xd8000000: [0, 1 << 17], 0xdc000000: [125 << 48],
          0xdc008000: [0, 1 << 16], 0xe0000000: [0, 1 << 14],
          0xf0000000: [0x100, 0x300, 0x130, 0x9f00]}


def flags(values, *bits):
    return [(bit, values) for bit in bits]


def extended(fields, is_compare):
    """The plain, SDWA, DPP16 and DPP8 forms of a short vector encoding."""
    result = ([(40, SREG), (47, FLAG)] if is_compare else
              [(40, SELECT), (43, range(3)), (45, RARE), (46, [0] * 12 + [1, 2, 3])])
    sdwa = [(0, [249]), (32, VGPR), (48, SELECT), (56, [0] * 7 + list(SELECT))] + result
    dpp16 = [(0, [250]), (32, VGPR), (40, DPP_CONTROL), (56, range(16)), (60, range(16))]
    return [fields + [(0, SRC), (32, LITERAL)],
            fields + sdwa + flags(RARE, 51, 52, 53, 55, 59, 60, 61, 63),
            fields + dpp16 + flags(FLAG, 50, 51) + flags(RARE, 52, 53, 54, 55),
            fields + [(0, [233, 234]), (32, VGPR), (40, [0xfac688, 0x053977, 0x123456])]]


def encodings(gfx7):
    """Yields an encoding's fixed bits, the bits of each opcode, and its fields."""
    def opcodes(first_bit, count, top_bit=None):
        low = [opcode << first_bit for opcode in range(count)]
        return low if top_bit is None else low + [bits | 1 << top_bit for bits in low]

    def either(old, new):
        return old if gfx7 else new

    literal = (32, LITERAL)
    yield 0x80000000, opcodes(23, 96), [(0, SSRC), (8, SSRC), (16, SREG), literal]
    yield 0xb0000000, opcodes(23, 29), [(0, SIMM16), (16, SREG), literal]
    yield 0xbe800000, opcodes(8, 256), [(0, SSRC), (16, SREG), literal]
    yield 0xbf000000, opcodes(16, 128), [(0, SSRC), (8, SSRC), literal]
    yield 0xbf800000, opcodes(16, 128), [(0, SIMM16)]

    for fixed, numbers, fields in ((0, opcodes(25, 62), [(9, VGPR), (17, VGPR)]),
                                   (0x7e000000, opcodes(9, 256), [(17, VGPR)]),
                                   (0x7c000000, opcodes(17, 256), [(9, VGPR)])):
        for form in extended(fields, fixed == 0x7c000000)[:either(1, 4)]:
            yield fixed, numbers, form
    sources = [(0, [0, 4, 8, 20, 106, 126, 201]), (32, SRC), (41, SRC), (50, SRC), (64, LITERAL)]
    vop3 = sources + flags(RARE, 8, 9, 10, 11, 59, 60, 61, 62, 63)
    yield either((0xd0000000, opcodes(17, 512), vop3),
                 (0xd4000000, opcodes(16, 1024), vop3 + flags(RARE, 12, 13, 14, 15)))
    yield 0xc8000000, opcodes(16, 4), [(0, VGPR), (8, range(4)), (10, [0, 5, 32]), (18, VGPR)]

    if gfx7:
        yield 0xc0000000, opcodes(22, 32), [(0, SREG + [255] * 9), (8, FLAG), (9, [0, 2, 50, 53]),
                                            (15, SREG), (32, [0x100, 0x12345])]
    else:
        yield 0xcc000000, opcodes(16, 128), (sources + flags(RARE, 8, 9, 10, 15, 61, 62, 63) +
                                             flags(FLAG, 11, 12, 13, 14, 59, 60))
        yield 0xf4000000, opcodes(18, 256), [(0, [0, 2, 50, 53]), (6, SREG), (14, RARE), (16, FLAG),
                                             (32, [0, 4, 0xfffff, 0x1ffff0]),
                                             (57, SREG + [125] * 30)]

    yield 0xd8000000, opcodes(18, 256), [(0, SIMM16), (17, FLAG)] + flags(VGPR, 32, 40, 48, 56)
    buffer = ([(0, OFFSET12), (32, VGPR), (40, VGPR), (48, QUAD), (55, RARE), (56, SREG + CONSTANT)]
              + flags(FLAG, 12, 13, 14, 15, 54))
    yield 0xe0000000, opcodes(18, either(128, 256)), buffer + [(16, RARE)]
    yield 0xe8000000, opcodes(16, 8, either(None, 53)), buffer + [(19, [1, 22, 77, 0x74])]
    flat = flags(FLAG, 16, 17) + flags(VGPR, 32, 40, 56)
    if not gfx7:
        flat += [(0, OFFSET12), (12, FLAG), (13, RARE), (48, [125] * 4 + [4, 106, 127])]
    for segment in range(either(1, 3)):
        yield 0xdc000000 | segment << 14, opcodes(18, 128), flat
    image = ([(8, [1] * 6 + [3, 3, 3, 8, 13, 15, 15]), (32, VGPR), (40, VGPR), (48, QUAD),
              (53, QUAD)] + flags(FLAG, 12, 13, 25) + flags(RARE, 15, 16, 17))
    image += either([(14, FLAG)], [(1, [0, 0, 0, 1, 1, 2, 3]), (3, range(8)), (7, FLAG)] +
                    flags(RARE, 62, 63) + flags([0x04030201, 0x80ff1020], 64, 96, 128))
    yield 0xf0000000, opcodes(18, 128, either(None, 0)), image
    export = ([(4, [0, 7, 8, 9, 12, 15, 16, 20, 32, 63])] + flags(FLAG, 11, 12) +
              flags(VGPR, 32, 40, 48, 56))
    yield 0xf8000000, range(16), export
    yield 0xf8000400, [0x0, 0x3, 0xc, 0xf], export


def samples(gfx7, count, seed, only=None):
    """Yields (group, code): `count` instructions for each group, which is an opcode in one form."""
    choose = random.Random(seed)

    def operands(fields):
        # LLVM wants the fields that an opcode doesn't use to be 0.
        odds = choose.choice([0.4, 0.9, 1])
        return sum(choose.choice(values) << bit for bit, values in fields
                   if len(values) == 1 or choose.random() < odds)

    for form, (fixed, opcodes, fields) in enumerate(encodings(gfx7)):
        opcodes = [opcode for opcode in opcodes if only is None or (form, opcode) in only]
        pool = [operands(fields) for _ in range(count * min(len(opcodes), 40))]
        probes = PROBES.get(fixed, [0]) if all(len(v) > 1 for _, v in fields) else []
        for opcode in opcodes:
            for bits in probes + choose.sample(pool, count):
                yield (form, opcode), (fixed | opcode | bits).to_bytes(20, 'little')
