"""Checks the decoder against llvm-mc for one ISA: against_llvm.py DECODE_LINES LLVM_MC CPU WAVE."""
import collections
import json
import pathlib
import re
import subprocess
import sys

from samples import samples

ISAS = {'gfx700': (1, 'gfx7'), 'gfx1010': (2, 'gfx10.1'), 'gfx1013': (3, 'gfx10.1'),
        'gfx1030': (4, 'gfx10.3')}
OK = 0
SAMPLES_PER_FORM = 3

# Forms that the ISA manuals define and llvm-mc-19 doesn't assemble.
BEYOND_LLVM = re.compile(r'v_cmpx?_\w+_dpp|v_(f?mac_legacy_f32|pk_fmac_f16)_dpp'
                         r'|v_(readfirstlane|readlane|writelane)_b32_e64'
                         r'|v_\w+rev_[bi]16 .* op_sel|v_fma_mix.* 0x\w{8}')
# The PS5's extras, which LLVM's gfx1013 lacks. consoles_test.c checks them.
CONSOLE_ONLY = re.compile(r'v_dot2c_f32_f16|image_sample\w*_a$')
# llvm-mc accepts these, and drops the dlc, the NSA words or the literal's unused half.
LOSSY = re.compile(r'buffer_atomic.* dlc|\[v\d+\]|v_ldexp_f16.* 0x\w{5}')
# llvm-mc accepts these, though they name no instruction or take a constant for a register.
REFUSED = re.compile(r'v_illegal|s_movrels\w+ \S+ (src_|[-\d])|v_read\w+ src_')
# Compilers fill some unused fields with other values than llvm-mc's.
UNUSED_BITS = [(r'exp \w+ off,', 0xff << 32),
               (r'exp \w+ \w+, (off(?!.*compr)|\w+, off.*compr)', 0xff << 40),
               (r'exp .*compr', 0xffff << 48),
               (r'exp \w+ \w+, \w+, off(?!.*compr)', 0xff << 48),
               (r'exp \w+ \w+, \w+, \w+, off(?!.*compr)', 0xff << 56),
               (r'(buffer_\w+ \S+|scratch_load\w+ \S+|scratch_store\w+) off,', 0xff << 32),
               (r'v_cmpx_\w+_e64 \S+ \S+$', 0xff),
               (r'v_pk_(?!fma|mad)', 1 << 14),
               (r'v_permlane', 0x4100 | 1 << 61)]
# ACO emits these and llvm-mc-19 refuses them: a pattern, a stand-in, and the bits that differ.
STAND_INS = [(r'(s_\w*load_dwordx4) s\[104:107\]', r'\1 s[100:103]', (104 ^ 100) << 6),
             (r'(v_mul_lo_u16 .*) op_sel:\[0,1,0\]', r'\1', 1 << 12)]
LITERAL = re.compile(r'(?<=[ |(])0x[0-9a-f]+')

Decoded = collections.namedtuple('Decoded', 'status size text')


def run(command, lines, check=False):
    return subprocess.run(command, input=''.join(line + '\n' for line in lines), text=True,
                          capture_output=True, check=check)


def form(text):
    return text.split()[0] + (' dpp8' if 'dpp8' in text else ' nsa' if ', [v' in text else '')


def mnemonics(texts):
    return {re.sub('_(e32|e64|sdwa|dpp)$', '', text.split()[0]) for text in texts} - {'invalid'}


class Target:
    def __init__(self, decoder, llvm_mc, cpu, wave_size):
        self.isa, self.case_isa = ISAS[cpu]
        self.gfx7 = cpu == 'gfx700'
        self.extras = CONSOLE_ONLY if cpu == 'gfx1013' else re.compile('$^')
        self.wave_size = int(wave_size)
        self.decoder = [decoder, str(self.isa), wave_size]
        self.llvm = [llvm_mc, '-triple=amdgcn', f'-mcpu={cpu}']
        if not self.gfx7:
            self.llvm.append(f'-mattr=+wavefrontsize{wave_size}')

    def decode(self, codes):
        lines = (code[::-1].hex(' ', 4).split()[::-1] for code in codes)
        output = run(self.decoder, map(' '.join, lines), check=True).stdout
        rows = (line.split(' ', 2) for line in output.splitlines())
        return [Decoded(int(status), int(size), text) for status, size, text in rows]

    def assemble(self, texts):
        """Maps each text that llvm-mc accepts to its bytes."""
        texts = list(dict.fromkeys(texts))
        result = run(self.llvm + ['-show-encoding'], texts)
        refused = {int(line) for line in re.findall(r'<stdin>:(\d+):\d+: error', result.stderr)}
        accepted = [text for line, text in enumerate(texts, 1) if line not in refused]
        codes = re.findall(r'encoding: \[(.*)\]', result.stdout)
        assert len(codes) == len(accepted), result.stderr[-2000:]
        return {text: bytes.fromhex(code.replace('0x', '').replace(',', ''))
                for text, code in zip(accepted, codes) if 'A' not in code}

    def assemble_ours(self, decoded):
        """As assemble, but keeps the literals that llvm-mc would turn into inline constants."""
        decoded = [d for d in decoded if d.status == OK]
        codes = self.assemble(d.text for d in decoded)
        shortened = {d.text: LITERAL.sub('0x7abc', d.text) for d in decoded
                     if len(codes.get(d.text, b'')) == d.size - 4 and LITERAL.search(d.text)}
        stand_ins = self.assemble(shortened.values())
        for text, stand_in in shortened.items():
            del codes[text]
            if stand_in in stand_ins:
                literal = int(LITERAL.search(text)[0], 16)
                codes[text] = stand_ins[stand_in][:-4] + literal.to_bytes(4, 'little')
        return codes

    def disassemble(self, codes):
        """llvm-mc's text for whatever it recognizes."""
        lines = ('[0x' + code.hex(' ').replace(' ', ' 0x') + ']' for code in codes)
        result = run(self.llvm + ['-disassemble'], lines)
        assert result.returncode in (0, 1), result.stderr[-2000:]
        return [line.strip() for line in result.stdout.splitlines()[1:] if '/*' not in line]


def check_our_text(target):
    """What we print must assemble to the same instruction, for every form of every opcode."""
    groups, known, proven, retry = collections.defaultdict(set), set(), set(), None
    for count in (SAMPLES_PER_FORM, 40, 1000):
        sampled = list(samples(target.gfx7, count, count, retry))
        decoded = target.decode(code for _, code in sampled)
        known |= mnemonics(d.text for d in decoded)
        rows = [(group, code, d) for (group, code), d in zip(sampled, decoded)
                if d.status == OK and not LOSSY.search(d.text)]
        assembled = target.assemble_ours(d for _, _, d in rows)
        again = dict(zip(assembled, target.decode(assembled.values())))
        for group, code, d in rows:
            groups[form(d.text)].add(group)
            if d.text not in assembled:
                continue
            proven.add(form(d.text))
            if again[d.text] != (OK, len(assembled[d.text]), d.text):
                yield f'{code[:d.size].hex()}: {d.text} came back as {again[d.text]}'
        pending = [name for name in groups.keys() - proven
                   if not BEYOND_LLVM.match(name) and not target.extras.match(name.split()[0])]
        retry = {group for name in pending for group in groups[name]}
    for name in sorted({*pending, *known - mnemonics(proven)}):
        if not target.extras.match(name):
            yield f'llvm-mc never assembled our {name}'


def check_llvm_text(target, reader):
    """What llvm-mc encodes we must decode, and print so that it assembles to the same bytes."""
    sampled = [code for _, code in samples(False, SAMPLES_PER_FORM, 0)]
    texts = [text for text in reader.disassemble(sampled) if not REFUSED.match(text)]
    for name in mnemonics(texts) ^ mnemonics(d.text for d in reader.decode(sampled)):
        if not target.extras.match(name):
            yield f'only one of us knows {name}'
    codes = target.assemble(texts)
    decoded = target.decode(codes.values())
    again = target.assemble_ours(decoded)
    for (text, code), d in zip(codes.items(), decoded):
        if d.status != OK or d.size != len(code) or again.get(d.text) != code:
            yield f'{code.hex()}: {text} decoded as {d}'


def same_but_for_unused_bits(text, code, assembled):
    unused = sum(bits for pattern, bits in UNUSED_BITS if re.match(pattern, text))
    difference = int.from_bytes(code, 'little') ^ int.from_bytes(assembled, 'little')
    return len(code) == len(assembled) and difference & ~unused == 0


def assemble_stand_ins(target, texts):
    for pattern, replacement, bits in STAND_INS:
        stand_ins = {text: re.sub(pattern, replacement, text) for text in texts
                     if re.match(pattern, text)}
        codes = target.assemble(stand_ins.values())
        for text, stand_in in stand_ins.items():
            if stand_in in codes:
                yield text, (int.from_bytes(codes[stand_in], 'little') ^ bits).to_bytes(8, 'little')


def check_cases(target):
    """The disassembly of each case must assemble to its code."""
    root = pathlib.Path(__file__).resolve().parent.parent / 'cases'
    paths = []
    for path in sorted(root.glob('*/*/case.json')):
        case = json.loads(path.read_text())
        paths += [path.parent / stage['code'] for stage in case.values()
                  if isinstance(stage, dict) and stage.get('wave_size') == target.wave_size
                  and case['isa'] == target.case_isa]
    assert paths
    output = run(target.decoder + paths, [], check=True).stdout
    places, codes, texts = [], [], []
    files = iter(paths)
    for offset, text in (line.split(' ', 1) for line in output.splitlines()):
        if offset == '0':
            path = next(files)
            content = path.read_bytes()
        places.append(f'{path}+{offset}')
        codes.append(content[int(offset):int(offset) + 20])
        texts.append(text)
    decoded = target.decode(codes)
    assembled = target.assemble_ours(decoded)
    assembled.update(assemble_stand_ins(target, set(texts) - assembled.keys()))
    for place, code, text, d in zip(places, codes, texts, decoded):
        if text not in assembled and BEYOND_LLVM.match(text):
            continue
        if not same_but_for_unused_bits(text, code[:d.size], assembled.get(text, b'')):
            yield f'{place}: {text} assembled to {assembled.get(text, b"").hex()}'


def main(decoder, llvm_mc, cpu, wave_size):
    target = Target(decoder, llvm_mc, cpu, wave_size)
    # llvm-mc can't disassemble gfx7, so gfx7 gets the texts of gfx10 that it also has.
    reader = Target(decoder, llvm_mc, 'gfx1010', '64') if target.gfx7 else target
    failures = [*check_our_text(target), *check_llvm_text(target, reader), *check_cases(target)]
    print('\n'.join(failures))
    return bool(failures)


if __name__ == '__main__':
    sys.exit(main(*sys.argv[1:]))
