/* Walks the opcode table with the ledger that the other tests have filled.
 *
 *     opcodes_coverage           checks it, and the tables in docs/opcodes.md
 *     opcodes_coverage --print   prints those tables */
#include "tests/alu/program.h"
#include "tests/vulkan/support.h"

#include "decoder/opcode_map.h"

#include <glob.h>
#include <stdio.h>
#include <stdlib.h>

static const struct {
    gcnspv_isa isa;
    const char *name;
} generations[] = {{GCNSPV_ISA_GFX7, "gfx7"},
                   {GCNSPV_ISA_GFX7_PRO, "PS4 Pro"},
                   {GCNSPV_ISA_GFX10_1, "gfx10.1"},
                   {GCNSPV_ISA_GFX1013, "gfx1013"},
                   {GCNSPV_ISA_GFX10_3, "gfx10.3"}};

static const char *const reasons[GCN_OP_COUNT] = {
#define REFUSED(op, reason) [GCN_OP_##op] = (reason),
#include "recompiler/lift/refusals.def"
#undef REFUSED
};

/* By whether the generation is of gfx7's family. Within a family an op is one row of the table, and
 * the lifter can't tell the generations apart, so a run on one counts for all that have the op. */
static bool executed[2][GCN_OP_COUNT];

static void read_record(FILE *file)
{
    for (char line[80]; fgets(line, sizeof line, file);) {
        char *name;
        gcnspv_isa isa = (gcnspv_isa)strtol(line, &name, 10);
        name[strcspn(name, "\n")] = '\0';
        for (gcn_op op = GCN_OP_INVALID + 1; op < GCN_OP_COUNT; op++)
            executed[gcn_is_gfx7(isa)][op] |= strcmp(name + 1, gcn_info(op)->name) == 0;
    }
}

static int read_ledger(void **state)
{
    (void)state;
    glob_t records;
    assert_int_equal(glob(LEDGER_DIR "/*.txt", 0, NULL, &records), 0);
    for (size_t i = 0; i < records.gl_pathc; i++) {
        FILE *file = fopen(records.gl_pathv[i], "r");
        assert_non_null(file);
        read_record(file);
        fclose(file);
    }
    globfree(&records);
    return 0;
}

static void each_opcode_is_executed_or_refused(void **state)
{
    (void)state;
    unsigned failures = 0;
    for (size_t i = 0; i < COUNT(generations); i++) {
        gcnspv_isa isa = generations[i].isa;
        unsigned total = 0;
        unsigned run = 0;
        for (gcn_op op = GCN_OP_INVALID + 1; op < GCN_OP_COUNT; op++) {
            if (!gcn_has_op(isa, op))
                continue;
            total++;
            run += executed[gcn_is_gfx7(isa)][op];
            if (!executed[gcn_is_gfx7(isa)][op] && !reasons[op]) {
                print_error("no test executes %s's %s\n", generations[i].name,
                            gcn_op_name(isa, op));
                failures++;
            }
        }
        print_message("%s: %u of %u opcodes executed\n", generations[i].name, run, total);
        failures += 100 * run < 97 * total;
    }
    assert_int_equal(failures, 0);
}

static void expect_refusal(vulkan_engine *engine, gcnspv_isa isa, gcn_op op)
{
    enum { GDS = 1 << 17, INTERRUPT = 1 };
    static program p;
    uint32_t slot = slot_of(isa, op);
    p = (program){.target = {isa, 64}};
    if (gcn_info(op)->encoding == GCN_ENC_DS) {
        add_word(&p, 0xd8000000 | (slot - GCN_SLOT_DS) << 18 | GDS);
        add_word(&p, 0);
    } else if (gcn_info(op)->encoding == GCN_ENC_SOPP) {
        add_word(&p, 0xbf800000 | (slot - GCN_SLOT_SOPP) << 16 | INTERRUPT);
    } else {
        add_plain(&p, op, 0, 0, 0);
    }
    add_control(&p, GCN_OP_S_ENDPGM);

    vulkan_report report;
    guest_case guest = {.isa = isa, .dispatch = {1, 1, 1}};
    case_stage *stage = case_add_stage(&guest, GCNSPV_STAGE_COMPUTE, 64, 0x1000, p.words,
                                       4 * p.count, &report.error);
    assert_non_null(stage);
    case_set_register(stage, GCNSPV_REG_COMPUTE_PGM_RSRC1, 0);
    case_set_register(stage, GCNSPV_REG_COMPUTE_PGM_RSRC2, 0);
    for (uint32_t axis = 0; axis < 3; axis++)
        case_set_register(stage, GCNSPV_REG_COMPUTE_NUM_THREAD_X + axis, 1);
    assert_int_equal(vulkan_engine_run(engine, &guest, NULL, &report), VULKAN_REFUSED);
    assert_mentions(report.error.text, gcn_op_name(isa, op));
    bool is_padding = op == GCN_OP_S_CODE_END;
    assert_mentions(report.error.text, is_padding ? "padding" : reasons[op]);
    assert_int_equal(report.status,
                     is_padding ? GCNSPV_ERROR_INVALID_CODE : GCNSPV_ERROR_UNSUPPORTED);
    case_free(&guest);
}

static void refusals_give_the_name_and_the_reason(void **state)
{
    (void)state;
    vulkan_engine *engine = create_strict_engine(0);
    for (size_t i = 0; i < COUNT(generations); i++)
        for (gcn_op op = GCN_OP_INVALID + 1; op < GCN_OP_COUNT; op++)
            if (reasons[op] && gcn_has_op(generations[i].isa, op))
                expect_refusal(engine, generations[i].isa, op);
    vulkan_engine_destroy(engine);
}

static void print_row(FILE *out, const char *name, gcn_encoding first, gcn_encoding last)
{
    fprintf(out, "| %s |", name);
    for (size_t i = 0; i < COUNT(generations); i++) {
        unsigned total = 0;
        unsigned translated = 0;
        for (gcn_op op = GCN_OP_INVALID + 1; op < GCN_OP_COUNT; op++) {
            bool counts = gcn_info(op)->encoding >= first && gcn_info(op)->encoding <= last &&
                          gcn_has_op(generations[i].isa, op);
            total += counts;
            translated += counts && !reasons[op];
        }
        fprintf(out, translated == total ? " %u |" : " %u of %u |", translated, total);
    }
    fputc('\n', out);
}

static void print_tables(FILE *out)
{
    fputs("| translated |", out);
    for (size_t i = 0; i < COUNT(generations); i++)
        fprintf(out, " %s |", generations[i].name);
    fputs("\n| --- | --- | --- | --- | --- | --- |\n", out);
    print_row(out, "scalar ALU and control", GCN_ENC_SOP2, GCN_ENC_SOPP);
    print_row(out, "scalar memory", GCN_ENC_SMEM, GCN_ENC_SMEM);
    print_row(out, "vector compares", GCN_ENC_VOPC, GCN_ENC_VOPC);
    print_row(out, "vector ALU and interpolation", GCN_ENC_VOP2, GCN_ENC_VINTRP);
    print_row(out, "LDS and GDS", GCN_ENC_DS, GCN_ENC_DS);
    print_row(out, "buffers", GCN_ENC_MUBUF, GCN_ENC_MTBUF);
    print_row(out, "flat, global and scratch", GCN_ENC_FLAT, GCN_ENC_GLOBAL);
    print_row(out, "images, rays and exports", GCN_ENC_MIMG, GCN_ENC_EXP);
    print_row(out, "all", GCN_ENC_SOP2, GCN_ENC_EXP);
    fputs("\n| refused | because |\n| --- | --- |\n", out);
    for (gcn_op op = GCN_OP_INVALID + 1; op < GCN_OP_COUNT; op++)
        if (reasons[op])
            fprintf(out, "| `%s` | %s |\n", gcn_info(op)->name, reasons[op]);
}

static void the_documented_tables_are_current(void **state)
{
    (void)state;
    static char page[1 << 16];
    static char tables[1 << 13];
    FILE *file = fopen(GCNSPV_SOURCE_DIR "/docs/opcodes.md", "r");
    assert_non_null(file);
    assert_int_not_equal(fread(page, 1, sizeof page - 1, file), 0);
    fclose(file);
    file = fmemopen(tables, sizeof tables, "w");
    assert_non_null(file);
    print_tables(file);
    fputc('\n', file);
    fclose(file);
    if (!strstr(page, tables))
        fail_msg("docs/opcodes.md needs what opcodes_coverage --print gives");
}

int main(int argc, char **argv)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test_setup(each_opcode_is_executed_or_refused, read_ledger),
        cmocka_unit_test(refusals_give_the_name_and_the_reason),
        cmocka_unit_test(the_documented_tables_are_current)};
    if (argc == 1)
        return cmocka_run_group_tests(tests, NULL, NULL) != 0;
    if (strcmp(argv[1], "--print") != 0) {
        fputs("usage: opcodes_coverage [--print]\n", stderr);
        return 2;
    }
    print_tables(stdout);
    return 0;
}
