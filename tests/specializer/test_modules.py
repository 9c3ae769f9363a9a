"""Each file of modules/ is specialized as its comments say, and with each option.

  target: ENV      the default is vulkan1.1
  options: ...     for the compiler
  run: ...         shaderspec's arguments
  has: REGEX       the disassembly of the last run matches, across lines too
  lacks: REGEX     it does not
"""

import re
import unittest

from spirv_tools import HERE, SpecializerTest

EXECUTION_MODE, CONSTANT, VARIABLE = 16, 43, 59


class Modules(SpecializerTest):
    def check(self, source):
        lines = re.findall(r"^(?://|;) (target|options|run|has|lacks): ?(.*)$", source.read_text(),
                           re.MULTILINE)
        target = dict(lines).get("target", "vulkan1.1")
        module = self.compile(source, *dict(lines).get("options", "").split(), target=target)
        self.validate(module, target)
        for options in ("--keep-debug", "--leave-open --keep-interface"):
            self.specialize(self.specialize(module, *options.split(), target=target), target=target)
        self.assertTrue({"has", "lacks"} & dict(lines).keys())
        for key, value in lines:
            if key == "run":
                text = self.disassemble(self.specialize(module, *value.split(), target=target))
            elif key in ("has", "lacks"):
                self.assertEqual(bool(re.search(value, text, re.DOTALL)), key == "has",
                                 f"{key}: {value}\n{text}")

    def test_each(self):
        sources = sorted((HERE / "modules").iterdir())
        self.assertTrue(sources)
        for source in sources:
            with self.subTest(source.name):
                self.check(source)

    def test_phis_do_not_grow_with_the_square_of_the_code(self):
        count = 1000
        source = self.new_file(".comp", "\n".join([
            "#version 450\nlayout(binding = 0) buffer Data { uint x; };",
            *(f"uint v{i} = 0u;" for i in range(count)), "void search() {",
            *(f"if (x == {i}u) {{ v{i} = x; return; }}" for i in range(count)), "}",
            "void main() { search();", *(f"x += v{i};" for i in range(count)), "}"]))
        module, output = self.compile(source), self.new_file()
        self.tool("shaderspec", module, "-o", output)
        self.assertLess(output.stat().st_size, 20 * module.stat().st_size)


class NewerModules(SpecializerTest):
    """What is newer than Debian's validator, so that only the order of the words is checked."""

    def instructions(self, mode, decoration):
        source = self.new_file(".spvasm", f"""OpCapability Shader
            OpMemoryModel Logical GLSL450
            OpEntryPoint GLCompute %main "main"
            OpExecutionMode %main {mode}
            {decoration}
            %void = OpTypeVoid
            %action = OpTypeFunction %void
            %uint = OpTypeInt 32 0
            %triple = OpTypeVector %uint 3
            %four = OpSpecConstant %uint 4
            %size = OpSpecConstantComposite %triple %four %four %four
            %pointer = OpTypePointer Output %uint
            %variable = OpVariable %pointer Output
            %main = OpFunction %void None %action
            %entry = OpLabel
            OpReturn
            OpFunctionEnd""")
        output = self.new_file()
        self.tool("shaderspec", self.compile(source), "-o", output)
        words = list(memoryview(output.read_bytes()).cast("I"))[5:]
        while words:
            yield words[0] & 0xffff, words[1:words[0] >> 16]
            del words[:words[0] >> 16]

    def test_a_tile_shading_rate_gets_no_local_size(self):
        found = self.instructions("!4490 2 2 1", "OpDecorate %size BuiltIn WorkgroupSize")
        self.assertEqual([words[1] for op, words in found if op == EXECUTION_MODE], [4490])

    def test_the_operand_of_a_decoration_precedes_its_target(self):
        found = self.instructions("LocalSize 1 1 1", "OpDecorateId %variable AlignmentId %four")
        self.assertEqual([op for op, _ in found if op in (CONSTANT, VARIABLE)],
                         [CONSTANT, VARIABLE])


if __name__ == "__main__":
    unittest.main()
