/* The decoder as a filter, for against_llvm.py.
 *
 *   decode_lines ISA WAVE_SIZE          a line of hexadecimal words in, "STATUS SIZE TEXT" out
 *   decode_lines ISA WAVE_SIZE FILE...  disassembles each file, as lines of "OFFSET TEXT" */
#include "decoder/decoder.h"

#include <stdio.h>
#include <stdlib.h>

static void decode_line(gcn_target target, char *line)
{
    uint32_t words[8];
    size_t count = 0;
    for (char *end; count < 8; line = end) {
        words[count] = (uint32_t)strtoul(line, &end, 16);
        if (end == line)
            break;
        count++;
    }
    gcn_inst inst;
    gcn_status status = gcn_decode(target, words, count, 0, &inst);
    char text[GCN_FORMAT_SIZE];
    if (status == GCN_OK)
        gcn_format(target, &inst, text, sizeof text);
    printf("%d %d %s\n", (int)status, inst.size,
           status == GCN_OK ? text : gcn_op_name(target.isa, (gcn_op)inst.op));
}

static void print_line(void *user, uint32_t offset, const char *line)
{
    fprintf(user, "%u %s\n", (unsigned)offset, line);
}

static bool disassemble_file(gcn_target target, const char *path)
{
    static uint8_t code[1 << 20];
    FILE *file = fopen(path, "rb");
    if (!file)
        return false;
    gcnspv_lift_info info = {.struct_size = sizeof info,
                             .isa = target.isa,
                             .wave_size = target.wave_size,
                             .code = code,
                             .code_size = fread(code, 1, sizeof code, file)};
    fclose(file);
    return info.code_size < sizeof code &&
           gcnspv_disassemble(&info, print_line, stdout) == GCNSPV_OK;
}

int main(int argc, char **argv)
{
    if (argc < 3)
        return EXIT_FAILURE;
    gcn_target target = {(gcnspv_isa)strtoul(argv[1], NULL, 10),
                         (uint32_t)strtoul(argv[2], NULL, 10)};
    for (int i = 3; i < argc; i++) {
        if (!disassemble_file(target, argv[i]))
            return EXIT_FAILURE;
    }
    for (char line[128]; argc == 3 && fgets(line, sizeof line, stdin);)
        decode_line(target, line);
    return EXIT_SUCCESS;
}
