"""Turns a seed into a compute shader whose results are the same on every driver.

Indices, shifts and divisors are kept in range, variables start with a value, and loops are bounded.
Floats hold small whole numbers, so that nothing rounds. Run it with a seed to print the shader."""

import random
import sys

INVOCATIONS = 16
OUTPUTS = 4
EDGES = [0, 0, 1, 1, 2, 3, 4, 7, 31, 32, 255, 0x7fffffff, 0x80000000, 0xffffffff]
TYPES = ["uint", "uint", "uint", "int", "bool", "bool", "float", "uvec3", "Pair", "Nest", "uint[3]"]
PREFIX = f"""#version 450
layout(local_size_x_id = 0) in;
layout(constant_id = 1) const uint U0 = 1u;
layout(constant_id = 2) const uint U1 = 6u;
layout(constant_id = 3) const int I0 = -3;
layout(constant_id = 4) const bool B0 = true;
layout(constant_id = 5) const bool B1 = false;
layout(constant_id = 6) const float F0 = 2.0;
layout(constant_id = 7) const uint N = 2u;
const uvec3 V0 = uvec3(U0, 5u, U1);
layout(binding = 0) buffer Data {{ uint words[][{OUTPUTS}]; }};
struct Pair {{ uint a; uvec3 v; }};
struct Nest {{ Pair p[2]; bool b; float f; }};
uint id, hash, sized[N];
uint kept = 9u;
uint zero = 0u; // glslang mistranslates an index that is a specialization constant
"""
LEAVES = {"uint": ["U0", "U1", "N", "gl_WorkGroupSize.x"], "int": ["I0"], "bool": ["B0", "B1"],
          "float": ["F0"], "uvec3": ["V0"]}
# Each {TYPE} is an operand.
FORMS = {
    "uint": [
        *(f"({{uint}} {op} {{uint}})" for op in "++-*&&|^"), "({uint} / ({uint} | 1u))",
        "({uint} % ({uint} | 1u))", "({uint} << ({uint} & 31u))", "({uint} >> ({uint} & 31u))",
        "(~{uint})", "min({uint}, {uint})", "max({uint}, {uint})", "uint({int})", "uint({bool})",
        "uint(int({float}))",
        "{uvec3}.y", "{uvec3}[({uint} | zero) % 3u]", "{Pair}.a",
        "{uint[3]}[({uint} | zero) % 3u]", "sized[{uint} % N]", "uint(bitCount({uint}))",
        "bitfieldExtract({uint}, int({uint} & 15u), int({uint} & 15u))",
        "bitfieldInsert({uint}, {uint}, int({uint} & 15u), int({uint} & 15u))"],
    "int": ["({int} + {int})", "({int} * {int})", "(-{int})", "({int} >> ({uint} & 31u))",
            "int({uint})", "min({int}, {int})", "sign({int})", "findMSB({uint})",
            "({int} / int(({uint} & 7u) + 1u))"],
    "bool": [
        *(f"({{{kind}}} {op} {{{kind}}})" for kind in ("uint", "uint", "int", "float")
          for op in ("==", "!=", "<", ">=")),
        *(f"({{bool}} {op} {{bool}})" for op in ("&&", "&&", "||", "||", "^^", "==")),
        *["(({uint} & 1u) == 0u)"] * 6, "(!{bool})", "(!{bool})", "{Nest}.b",
        "any(lessThan({uvec3}, {uvec3}))", "({Pair} == {Pair})"],
    "float": ["float({uint} & 15u)", "min({float} + {float}, 99.0)", "min({float} * {float}, 99.0)",
              "abs({float} - {float})", "floor({float} * 0.5)", "{Nest}.f"],
    "uvec3": ["uvec3({uint}, {uint}, {uint})", "uvec3({uvec3}.zx, {uint})", "{uvec3}.yzx",
              "{uvec3}.xxz", "({uvec3} + {uvec3})", "({uvec3} * {uint})", "{Pair}.v",
              "uvec3({uvec3}.y, {uvec3}.xz)", "mix({uvec3}, {uvec3}, bvec3({bool}, {bool}, B0))"],
    "Pair": ["Pair({uint}, {uvec3})", "{Nest}.p[({uint} | zero) & 1u]"],
    "Nest": ["Nest(Pair[2]({Pair}, {Pair}), {bool}, {float})"],
    "uint[3]": ["uint[3]({uint}, {uint}, {uint})"],
}
PARTS = {"uvec3": [(".z", "uint"), ("[{uint} % 3u]", "uint"), (".zxy", "uvec3")],
         "Pair": [(".a", "uint"), (".v", "uvec3"), (".v.y", "uint")],
         "Nest": [(".p[1]", "Pair"), (".p[{uint} & 1u].a", "uint"), (".p[0].v.x", "uint"),
                  (".b", "bool"), (".f", "float")],
         "uint[3]": [("[1]", "uint"), ("[U0 % 3u]", "uint"), ("[{uint} % 3u]", "uint")]}


class Writer:
    def __init__(self, seed):
        self.random = random.Random(seed)
        self.functions = []
        self.variables = []
        self.names = 0
        self.result = "void"
        self.calls_left = 0

    def chance(self, share):
        return self.random.random() < share

    def name(self):
        self.names += 1
        return f"n{self.names}"

    def fill(self, form, depth, constant=False):
        text, *rest = form.split("{")
        for piece in rest:
            kind, after = piece.split("}")
            text += self.expression(kind, depth, constant) + after
        return text

    def leaf(self, kind, constant):
        names = [name for name, other, _ in self.variables if other == kind]
        if names and not constant and self.chance(0.75):
            return self.random.choice(names)
        if kind not in LEAVES:
            return self.fill(FORMS[kind][0], 0, constant)
        if self.chance(0.6):
            return self.random.choice(LEAVES[kind])
        edge = self.random.choice(EDGES)
        return {"uint": f"{edge}u", "int": f"int({edge}u)", "bool": ["false", "true"][edge & 1],
                "float": f"{edge & 7}.0", "uvec3": f"uvec3({edge}u)"}[kind]

    def call(self, function, depth):
        name, _, parameters = function
        self.calls_left -= 1
        arguments = []
        for kind, is_inout in parameters:
            choices = [n for n, other, is_writable in self.variables
                       if other == kind and is_writable and n not in arguments]
            arguments.append(self.random.choice(choices or ["kept"]) if is_inout
                             else self.expression(kind, depth))
        return f"{name}({', '.join(arguments)})"

    def expression(self, kind, depth=2, constant=False):
        constant = constant or self.chance(0.08)
        if depth <= 0 or self.chance(0.2):
            return self.leaf(kind, constant)
        callees = [function for function in self.functions if function[1] == kind]
        if callees and self.calls_left and self.chance(0.3):
            return self.call(self.random.choice(callees), depth - 1)
        if self.chance(0.1):
            return self.fill(f"({{bool}} ? {{{kind}}} : {{{kind}}})", depth - 1, constant)
        return self.fill(self.random.choice(FORMS[kind]), depth - 1, constant)

    def condition(self):
        return self.expression("bool", 2, self.chance(0.4))

    def declaration(self):
        kind, name = self.random.choice(TYPES), self.name()
        text = f"{kind} {name} = {self.expression(kind)};"
        self.variables.append((name, kind, True))
        return text

    def assignment(self):
        name, kind, _ = self.random.choice([v for v in self.variables if v[2]])
        if kind in PARTS and self.chance(0.7):
            part, kind = self.random.choice(PARTS[kind])
            name += self.fill(part, 0)
        return f"{name} = {self.expression(kind)};"

    def effect(self):
        callees = [function for function in self.functions if self.calls_left]
        if callees and self.chance(0.5):
            return self.call(self.random.choice(callees), 1) + ";"
        return self.fill(self.random.choice(["hash = hash * 31u + {uint};"] * 3 + [
            "words[id][1] += {uint};", "sized[{uint} % N] ^= hash;"]), 2)

    def jump(self, jumps):
        word = self.random.choice(jumps)
        if word == "return" and self.result != "void":
            return f"return {self.expression(self.result)};"
        return word + ";"

    def loop(self, depth, _):
        counter = self.name()
        limit = self.random.choice(["0u", "1u", "3u", "N", "(U0 & 3u)", "(id & 3u)"])
        self.variables.append((counter, "uint", False))
        body = self.block(depth, ["break", "break", "continue", "continue", "return"])
        test = f"{counter}++ < {limit}" + (f" && {self.condition()}" if self.chance(0.3) else "")
        step = self.assignment()[:-1] if self.chance(0.3) else "kept++"
        self.variables.pop()
        return self.random.choice([
            f"for (uint {counter} = 0u; {counter} < {limit}; {counter}++, {step}) {body}",
            f"for (uint {counter} = 0u; {counter} < {limit}; {counter}++) {body}",
            f"{{ uint {counter} = 0u; while ({test}) {body} }}",
            f"{{ uint {counter} = 0u; do {body} while ({test}); }}",
            f"{{ uint {counter} = 0u; do {body} while (false); }}",
            f"{{ uint {counter} = 0u; for (;;) {{ if (!({test})) break; {body} }} }}"])

    def switch(self, depth, jumps):
        labels = self.random.sample(["case 0u:", "case 1u:", "case 2u:", "case 3u:", "default:"],
                                    self.random.randint(1, 4))
        text = f"switch ({self.expression('uint', 1, self.chance(0.5))} & 3u) {{\n"
        for label in labels:
            falls = label != labels[-1] and self.chance(0.3)
            text += f"{label} {self.block(depth, [*jumps, 'break'])}{'' if falls else ' break;'}\n"
        return text + "}"

    def branch(self, depth, jumps):
        text = f"if ({self.condition()}) {self.block(depth, jumps, 0.3)}"
        return text + (f" else {self.block(depth, jumps, 0.2)}" if self.chance(0.5) else "")

    def statement(self, depth, jumps):
        if depth and self.chance(0.55):
            return self.random.choice([self.branch, self.branch, self.loop, self.switch])(
                depth - 1, jumps)
        if self.chance(0.2):
            return f"if ({self.condition()}) {self.jump(jumps)}"
        return self.random.choice([self.declaration, self.assignment, self.assignment,
                                   self.effect, self.effect])()

    def block(self, depth, jumps, jump_share=0.05):
        visible = len(self.variables)
        lines = [self.statement(depth, jumps) for _ in range(self.random.randint(1, 2))]
        lines += [self.jump(jumps)] if self.chance(jump_share) else []
        del self.variables[visible:]
        return "{\n" + "\n".join(lines) + "\n}"

    def function(self, result, parameters):
        name, self.result, self.calls_left = self.name(), result, 3
        self.variables = [("id", "uint", False), ("hash", "uint", True)]
        heads = []
        for kind, is_inout in parameters:
            self.variables.append((self.name(), kind, True))
            heads.append(f"{'inout ' if is_inout else ''}{kind} {self.variables[-1][0]}")
        lines = [self.declaration(), self.declaration(),
                 *(self.statement(self.random.randint(1, 3), ["return"]) for _ in range(3)),
                 self.effect(), self.jump(["return"])]
        self.functions.append((name, result, parameters))
        return f"{result} {name}({', '.join(heads)}) {{\n" + "\n".join(lines) + "\n}\n"

    def shader(self):
        text = PREFIX
        for _ in range(self.random.randint(1, 3)):
            parameters = [(self.random.choice(TYPES), False)] + [("uint", True)] * self.chance(0.4)
            text += self.function(self.random.choice([*TYPES, "void"]), parameters)
        text += self.function("uint", [("uint", False)])
        return text + f"""void main() {{
id = gl_GlobalInvocationID.x;
hash = words[id][0];
for (uint i = 0u; i < N; i++) sized[i] = i;
words[id][2] = {self.functions[-1][0]}(hash >> 3);
words[id][0] = hash;
words[id][3] = kept + sized[0];
}}
"""


def shader(seed):
    return Writer(seed).shader()


def values(seed, variant):
    """The bits of each constant."""
    choice = random.Random(f"{seed} {variant}").choice
    return dict(enumerate([choice([1, 4, INVOCATIONS]), choice(EDGES), choice(EDGES), choice(EDGES),
                           choice([0, 1]), choice([0, 1]), choice([0, 0x3f800000, 0x40a00000]),
                           choice([1, 2, 5])]))


if __name__ == "__main__":
    print(shader(int(sys.argv[1])))
