"""What the specializer's tests share."""

from pathlib import Path

from commands import CommandTest, run

HERE = Path(__file__).resolve().parent
UBERSHADERS = HERE / "ubershaders"


class SpecializerTest(CommandTest):
    def setUp(self):
        super().setUp()
        self.file_count = 0

    def new_file(self, suffix=".spv", content=None):
        self.file_count += 1
        path = self.folder / f"{self.file_count}{suffix}"
        if content is not None:
            path.write_bytes(content.encode() if isinstance(content, str) else content)
        return path

    def output_of(self, *command):
        done = run(*command)
        self.assertEqual(done.returncode, 0, f"{command}: {done.stdout}{done.stderr}")
        return done.stdout

    def compile(self, source, *options, target="vulkan1.1"):
        module = self.new_file()
        program = ["spirv-as"] if source.suffix == ".spvasm" else ["glslangValidator", "-V"]
        self.output_of(*program, "--target-env", target, *options, source, "-o", module)
        return module

    def validate(self, module, target="vulkan1.1"):
        self.output_of("spirv-val", "--target-env", target, module)

    def specialize(self, module, *arguments, target="vulkan1.1"):
        """Returns the output, which is valid."""
        output = self.new_file()
        self.tool("shaderspec", module, *arguments, "-o", output)
        self.validate(output, target)
        return output

    def disassemble(self, module):
        return self.output_of("spirv-dis", "--no-indent", "--no-header", module)
