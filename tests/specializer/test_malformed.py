"""A malformed module gets a message with the offset of the instruction at fault."""

import struct
import unittest

from spirv_tools import SpecializerTest

SOURCE = """OpCapability Shader
OpMemoryModel Logical GLSL450
OpEntryPoint GLCompute %main "main"
OpExecutionMode %main LocalSize 1 1 1
OpName %main "main"
%void = OpTypeVoid
%bool = OpTypeBool
%uint = OpTypeInt 32 0
%pair = OpTypeVector %uint 2
%action = OpTypeFunction %void
%pointer = OpTypePointer Workgroup %uint
%yes = OpSpecConstantTrue %bool
%one = OpConstant %uint 1
%ones = OpConstantComposite %pair %one %one
%shared = OpVariable %pointer Workgroup
%main = OpFunction %void None %action
%entry = OpLabel
OpSelectionMerge %merge None
OpBranchConditional %yes %then %merge
%then = OpLabel
%sum = OpIAdd %uint %one %one
%lane = OpCompositeExtract %uint %ones 1
OpBranch %merge
%merge = OpLabel
%phi = OpPhi %uint %sum %then %one %entry
OpStore %shared %phi
%call = OpFunctionCall %void %other
OpReturn
OpFunctionEnd
%other = OpFunction %void None %action
%body = OpLabel
OpNop
OpReturn
OpFunctionEnd
"""
# The text to change, what it becomes, and the message. The fault is in the changed line.
FAULTS = [
    ("OpIAdd %uint %one %one", "OpIAdd %uint %one %yes", "wrong types"),
    ("OpIAdd %uint %one %one", "OpIAdd %one %one %one", "is no type"),
    ("OpIAdd %uint %one %one", "OpIAdd %uint %one %lane", "does not dominate"),
    ("OpIAdd %uint %one %one", "OpIAdd %uint %one %absent", "never defined"),
    ("OpStore %shared %phi", "OpStore %shared %sum", "does not dominate"),
    ("OpStore %shared %phi", "OpStore %phi %phi", "wrong types"),
    ("%ones 1", "%ones 2", "out of range"),
    ("%pair %one %one", "%pair %one", "constituents"),
    ("%sum %then %one %entry", "%sum %then", "each predecessor"),
    ("OpBranch %merge", "OpBranch %entry", "first block"),
    ("OpBranch %merge", "OpBranch %body", "no block of its function"),
    ("OpBranch %merge", "OpBranch %then", "goes back"),
    ("%yes %then %merge", "%one %then %merge", "wrong types"),
    ("OpName %main", "OpName %absent", "never defined"),
    ("%lane = OpCompositeExtract", "%sum = OpCompositeExtract", "defined twice"),
    ("OpNop", "%again = OpFunctionCall %void %other", "recursive"),
    ("OpNop", "OpCapability Int64", "too late"),
    ("OpNop", "%label = OpLabel", "inside a block"),
    ("GLCompute %main", "GLCompute %one", "names no function"),
]


def offsets(words):
    result = [5]
    while result[-1] < len(words):
        result.append(result[-1] + (words[result[-1]] >> 16))
    return result


def packed(words, order="<"):
    return struct.pack(f"{order}{len(words)}I", *words)


class Malformed(SpecializerTest):
    def assemble(self, source=SOURCE):
        module = self.compile(self.new_file(".spvasm", source))
        return list(memoryview(module.read_bytes()).cast("I"))

    def assert_refused(self, content, word, message):
        output = self.new_file()
        done = self.tool("shaderspec", self.new_file(".spv", content), "-o", output, code=1)
        self.assertRegex(done.stderr, f": word {word}: .*{message}")
        self.assertFalse(output.exists())

    def test_the_source_is_accepted_in_both_byte_orders(self):
        outputs = [self.specialize(self.new_file(".spv", packed(self.assemble(), order)))
                   for order in "<>"]
        self.assertEqual(outputs[0].read_bytes(), outputs[1].read_bytes())

    def test_a_string_ends_at_its_first_zero(self):
        words = self.assemble(SOURCE.replace('%main "main"', '%main "main" %input', 1).replace(
            "%shared =",
            "%in = OpTypePointer Input %uint\n%input = OpVariable %in Input\n%shared ="))
        entry = offsets(words)[2]
        words[entry + 4] = 0x55000000
        output = self.new_file()
        self.tool("shaderspec", self.new_file(".spv", packed(words)), "-o", output)
        self.assertEqual(memoryview(output.read_bytes()).cast("I")[entry] >> 16, 5)

    def test_faults_of_meaning(self):
        for old, new, message in FAULTS:
            with self.subTest(new):
                words = self.assemble(SOURCE.replace(old, new))
                line = SOURCE[:SOURCE.index(old)].count("\n")
                self.assert_refused(packed(words), offsets(words)[line], message)

    def test_faults_of_form(self):
        words = self.assemble()
        add = offsets(words)[20]
        for index, value, word, message in [
                (0, 0x464c457f, 0, "not SPIR-V"), (1, 7, 1, "no version"), (1, 0x20000, 1, "newer"),
                (3, 0xffffffff, 3, "bound"), (4, 1, 4, "reserved"), (add, 128, add, "length of 0"),
                (add, 0xffff0080, add, "past the module's end"), (add, 0x5fffe, add, "65534"),
                (add, 0x40080, add, "too few"), (add, 0x60080, add, "too many"),
                (add + 2, 0, add, "bound"), (add + 3, words[3], add, "bound")]:
            with self.subTest(message):
                self.assert_refused(packed([*words[:index], value, *words[index + 1:]]), word,
                                    message)

    def test_a_group_decoration_that_outgrows_an_instruction(self):
        words = self.assemble(SOURCE.replace("%void = OpTypeVoid", """OpDecorate %group Flat
            %group = OpDecorationGroup
            OpGroupMemberDecorate %group %struct 0
            %void = OpTypeVoid""").replace("%pair =", "%struct = OpTypeStruct %uint\n%pair ="))
        at, unknown_decoration = offsets(words)[5], 9999

        def with_length(length):
            return [*words[:at], length << 16 | words[at] & 0xffff, words[at + 1],
                    unknown_decoration, *[0] * (length - 3), *words[at + 3:]]
        self.tool("shaderspec", self.new_file(".spv", packed(with_length(0xfffe))))
        longest = with_length(0xffff)
        self.assert_refused(packed(longest), offsets(longest)[7], "too long")

    def test_each_cut(self):
        words = self.assemble()
        for count in range(len(words)):
            with self.subTest(count):
                self.assert_refused(packed(words[:count]), r"\d+", "")
        self.assert_refused(packed(words) + b"\0", len(words), "inside a word")


if __name__ == "__main__":
    unittest.main()
