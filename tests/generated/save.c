/* Writes a script as a case folder. */
#include "tests/generated/trial.h"

#include "tools/common/register_names.h"

#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>

typedef void (*print_fn)(FILE *file, const guest_case *guest, const char *remark);

/* In the order of the case's segments. The last is the output, which starts as zeros. */
static const char *const segment_files[] = {"cs.bin", "input.bin", "table.bin", "output.bin"};

static void print_line(void *file, uint32_t offset, const char *line)
{
    fprintf(file, "%-64s ; %04" PRIx32 "\n", line, offset);
}

static void print_code(FILE *file, const guest_case *guest, const char *remark)
{
    gcnspv_lift_info lift;
    gcnspv_resolve_info resolve;
    case_stage_info(guest, &guest->stages[0], &lift, &resolve);
    fprintf(file, "; %s\n", remark);
    gcnspv_disassemble(&lift, print_line, file);
}

static void print_stage(FILE *file, const case_stage *stage)
{
    static const char *const names[] = {"COMPUTE_PGM_RSRC1", "COMPUTE_PGM_RSRC2",
                                        "COMPUTE_NUM_THREAD_X", "COMPUTE_NUM_THREAD_Y",
                                        "COMPUTE_NUM_THREAD_Z"};
    fprintf(file, "    \"code\": \"%s\", \"address\": \"0x%" PRIx64 "\", \"wave_size\": %u,\n",
            segment_files[0], stage->address, stage->wave_size);
    fprintf(file, "    \"user_data\": [");
    for (uint32_t i = 0; i < stage->user_data_count; i++)
        fprintf(file, "%s\"0x%x\"", i ? ", " : "", stage->user_data[i]);
    fprintf(file, "],\n    \"registers\": {");
    for (uint32_t i = 0; i < COUNT(names); i++)
        fprintf(file, "%s\n      \"%s\": \"0x%x\"", i ? "," : "", names[i],
                case_register(stage, register_offset(names[i])));
    fprintf(file, "\n    }\n");
}

static void print_json(FILE *file, const guest_case *guest, const char *remark)
{
    static const char *const isas[] = {[GCNSPV_ISA_GFX7] = "gfx7",
                                       [GCNSPV_ISA_GFX10_1] = "gfx10.1",
                                       [GCNSPV_ISA_GFX10_3] = "gfx10.3"};
    (void)remark;
    fprintf(file, "{\n  \"isa\": \"%s\",\n  \"compute\": {\n", isas[guest->isa]);
    print_stage(file, &guest->stages[0]);
    fprintf(file, "  },\n  \"dispatch\": [%u, 1, 1],\n  \"memory\": [", guest->dispatch[0]);
    for (uint32_t i = 1; i < COUNT(segment_files); i++)
        fprintf(file, "%s\n    {\"address\": \"0x%" PRIx64 "\", \"file\": \"%s\"}",
                i > 1 ? "," : "", guest->segments[i].address, segment_files[i]);
    fprintf(file,
            "\n  ],\n  \"expect\": [{\"address\": \"0x%" PRIx64
            "\", \"file\": \"expected.bin\", \"type\": \"u32\"}]\n}\n",
            guest->expectations[0].address);
}

static bool write_text(const char *folder, const char *name, print_fn print,
                       const guest_case *guest, const char *remark, case_error *error)
{
    char *text = NULL;
    size_t size = 0;
    FILE *file = open_memstream(&text, &size);
    if (!file)
        return case_fail(error, "out of memory");
    print(file, guest, remark);
    bool written = fclose(file) ? case_fail(error, "out of memory")
                                : case_write_file(folder, name, text, size, error);
    free(text);
    return written;
}

static bool write_files(const guest_case *guest, const char *folder, const char *remark,
                        case_error *error)
{
    for (uint32_t i = 0; i < COUNT(segment_files); i++)
        if (!case_write_file(folder, segment_files[i], guest->segments[i].bytes,
                             guest->segments[i].size, error))
            return false;
    const case_expectation *results = &guest->expectations[0];
    return case_write_file(folder, "expected.bin", results->bytes, results->size, error) &&
           write_text(folder, "case.json", print_json, guest, remark, error) &&
           write_text(folder, "code.txt", print_code, guest, remark, error);
}

bool save_case(const script *s, const char *folder, const char *remark, case_error *error)
{
    guest_case guest;
    uint32_t instructions = 0;
    bool saved =
        build_case(s, &guest, &instructions, error) && write_files(&guest, folder, remark, error);
    case_free(&guest);
    return saved;
}
