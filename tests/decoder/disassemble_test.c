/* Where gcnspv_disassemble stops, and what it makes of bad code and bad calls. */
#include "tests/decoder/support.h"

#include <stdio.h>
#include <string.h>

#define NOP 0xbf800000
#define END 0xbf810000
#define GETPC 0xbe801f00
#define SETPC 0xbe802000

enum { LISTING_SIZE = 512 };

static void append(void *user, uint32_t offset, const char *line)
{
    char *listing = user;
    size_t length = strlen(listing);
    snprintf(listing + length, LISTING_SIZE - length, "%u %s; ", (unsigned)offset, line);
}

static gcnspv_lift_info gfx7_code(const void *code, size_t size)
{
    return (gcnspv_lift_info){.struct_size = sizeof(gcnspv_lift_info),
                              .isa = GCNSPV_ISA_GFX7,
                              .code = code,
                              .code_size = size};
}

static void expect_listing(gcnspv_lift_info info, const char *expected)
{
    char listing[LISTING_SIZE] = "";
    assert_int_equal(gcnspv_disassemble(&info, append, listing), GCNSPV_OK);
    assert_string_equal(listing, expected);
}

static void expect_words(const uint32_t *words, size_t count, const char *expected)
{
    expect_listing(gfx7_code(words, 4 * count), expected);
}

static void stops_after_the_last_reachable_instruction(void **state)
{
    (void)state;
    expect_words(WORDS(END, NOP), "0 s_endpgm; ");
    expect_words(WORDS(0xc00282ff, 0xa0040010, END, NOP),
                 "0 s_load_dword s5, s[2:3], 0xa0040010; 8 s_endpgm; ");
    expect_words(WORDS(0xbf840001, END, END, NOP), "0 s_cbranch_scc0 1; 4 s_endpgm; 8 s_endpgm; ");
    expect_words(WORDS(0xbf82ffff, NOP), "0 s_branch 65535; ");
    expect_words(WORDS(0xbf820100, NOP), "0 s_branch 256; ");
    expect_words(WORDS(SETPC, END), "0 s_setpc_b64 s[0:1]; ");
    expect_words(WORDS(GETPC, SETPC, END, END, NOP),
                 "0 s_getpc_b64 s[0:1]; 4 s_setpc_b64 s[0:1]; 8 s_endpgm; 12 s_endpgm; ");
}

static void prints_what_is_no_instruction_as_data(void **state)
{
    (void)state;
    expect_words(WORDS(0xffffffff, END), "0 .long 0xffffffff; 4 s_endpgm; ");
    expect_words(WORDS(0xbe8003ff), "0 .long 0xbe8003ff; ");
    /* The literal of s_mov_b64 s[1:2] is no s_endpgm. */
    expect_words(WORDS(0xbe8104ff, END, NOP),
                 "0 .long 0xbe8104ff; 4 .long 0xbf810000; 8 s_nop 0; ");
    const uint8_t unaligned[] = {0, 0x00, 0x00, 0x80, 0xbf, 0x12};
    expect_listing(gfx7_code(unaligned + 1, 5), "0 s_nop 0; 4 .byte 0x12; ");
    expect_listing(gfx7_code(NULL, 0), "");
}

static void checks_its_arguments(void **state)
{
    (void)state;
    const uint32_t code = END;
    gcnspv_lift_info good = gfx7_code(&code, 4);
    good.struct_size = offsetof(gcnspv_lift_info, registers);
    expect_listing(good, "0 s_endpgm; ");

    gcnspv_lift_info bad[] = {good, good, good, good, good};
    bad[0].struct_size--;
    bad[1].isa = GCNSPV_ISA_MAX_ENUM;
    bad[2].wave_size = 32;
    bad[3].wave_size = 16;
    bad[4].code = NULL;
    char listing[LISTING_SIZE] = "";
    for (size_t i = 0; i < COUNT(bad); i++)
        assert_int_equal(gcnspv_disassemble(&bad[i], append, listing), GCNSPV_ERROR_ARGUMENT);
    assert_int_equal(gcnspv_disassemble(NULL, append, listing), GCNSPV_ERROR_ARGUMENT);
    assert_int_equal(gcnspv_disassemble(&good, NULL, NULL), GCNSPV_ERROR_ARGUMENT);
    assert_string_equal(listing, "");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(stops_after_the_last_reachable_instruction),
        cmocka_unit_test(prints_what_is_no_instruction_as_data),
        cmocka_unit_test(checks_its_arguments),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
