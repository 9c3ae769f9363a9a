/* The container library, on what samples.py builds. */
#include "tools/common/case.h"

#include <gcnspv/containers.h>
#include <setjmp.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include <cmocka.h>

#define HASH 0x1122334455667788u
#define COUNT(array) (sizeof(array) / sizeof *(array))
#define NEW_CONTAINER ((gcnspv_container){.struct_size = sizeof(gcnspv_container)})

enum { PIXEL_SIZE = 64, COMPUTE_SIZE = 32, VERTEX_SIZE = 48, PROLOGUE_SIZE = 8 };

typedef struct file {
    uint8_t bytes[2048];
    size_t size;
} file;

static const struct sample {
    const char *name;
    gcnspv_container_kind kind;
    gcnspv_stage stage;
    uint64_t hash;
    size_t code_size;
    uint32_t first_word;
} samples[] = {
    {"piglet", GCNSPV_CONTAINER_PIGLET, GCNSPV_STAGE_VERTEX, 0x5a17c0de00000001,
     PROLOGUE_SIZE + VERTEX_SIZE, 0xbeeb03ff},
    {"sb", GCNSPV_CONTAINER_PS4_SB, GCNSPV_STAGE_PIXEL, 0x5a17c0de00000002,
     PROLOGUE_SIZE + PIXEL_SIZE, 0xbeeb03ff},
    {"shdr", GCNSPV_CONTAINER_PS4_SHDR, GCNSPV_STAGE_PIXEL, 0x5a17c0de00000002,
     PROLOGUE_SIZE + PIXEL_SIZE, 0xbeeb03ff},
    {"loaded_shdr", GCNSPV_CONTAINER_PS4_SHDR, GCNSPV_STAGE_PIXEL, 0x5a17c0de00000002,
     PROLOGUE_SIZE + PIXEL_SIZE, 0xbeeb03ff},
    {"psbc", GCNSPV_CONTAINER_PS4_SB, GCNSPV_STAGE_PIXEL, HASH, PIXEL_SIZE + 12, 0xbefc030c},
    {"sony_code", GCNSPV_CONTAINER_PS4_CODE, GCNSPV_STAGE_PIXEL, HASH, PROLOGUE_SIZE + PIXEL_SIZE,
     0xbeeb03ff},
    {"wrong_literal", GCNSPV_CONTAINER_PS4_CODE, GCNSPV_STAGE_PIXEL, HASH,
     PROLOGUE_SIZE + PIXEL_SIZE, 0xbeeb03ff},
    {"no_prologue", GCNSPV_CONTAINER_PS4_CODE, GCNSPV_STAGE_PIXEL, HASH, PROLOGUE_SIZE + PIXEL_SIZE,
     0xbf800000},
    {"psbc_code", GCNSPV_CONTAINER_PS4_CODE, GCNSPV_STAGE_PIXEL, 0, PIXEL_SIZE + 12, 0xbefc030c},
    {"plain_code", GCNSPV_CONTAINER_PS4_CODE, GCNSPV_STAGE_PIXEL, HASH, PIXEL_SIZE, 0xbefc030c},
    {"aligned_code", GCNSPV_CONTAINER_PS4_CODE, GCNSPV_STAGE_PIXEL, HASH, PIXEL_SIZE, 0xbefc030c},
    {"code_with_table", GCNSPV_CONTAINER_PS4_CODE, GCNSPV_STAGE_PIXEL, HASH, PIXEL_SIZE + 12,
     0xbefc030c},
    {"ps5_elf", GCNSPV_CONTAINER_PS5_ELF, GCNSPV_STAGE_COMPUTE, 0xabcd1234, COMPUTE_SIZE + 20,
     0x34000082},
    {"ps5_code", GCNSPV_CONTAINER_PS5_CODE, 0, 0xabcd1234, COMPUTE_SIZE + 20, 0x34000082},
    {"ps5_constants", GCNSPV_CONTAINER_PS5_CODE, 0, 7, 64 + 48 + 32, 0x34000082},
};

static void append(file *f, const char *sample)
{
    char name[64];
    case_error error;
    size_t size;
    snprintf(name, sizeof name, "%s.bin", sample);
    uint8_t *bytes = case_read_file(SAMPLES, name, &size, &error);
    assert_non_null(bytes);
    assert_true(size <= sizeof f->bytes - f->size);
    memcpy(f->bytes + f->size, bytes, size);
    f->size += size;
    free(bytes);
}

static file load(const char *sample)
{
    file f = {0};
    append(&f, sample);
    return f;
}

static gcnspv_container parsed(const file *f)
{
    gcnspv_container c = NEW_CONTAINER;
    gcnspv_container_parse(f->bytes, f->size, &c);
    assert_string_equal(c.message, "");
    assert_int_equal(c.status, GCNSPV_OK);
    return c;
}

static uint32_t register_of(const gcnspv_container *c, uint32_t offset)
{
    for (uint32_t i = 0; i < c->register_count; i++)
        if (c->registers[i].offset == offset)
            return c->registers[i].value;
    return 0xdeadbeef;
}

static void check_sample(const struct sample *s, const gcnspv_container *c, size_t at, size_t size)
{
    assert_string_equal(c->message, "");
    assert_int_equal(c->kind, s->kind);
    assert_int_equal(c->stage, s->stage);
    assert_int_equal(c->hash, s->hash);
    assert_int_equal(c->offset, at);
    assert_int_equal(c->size, size);
    assert_int_equal(c->code_size, s->code_size);
    assert_memory_equal(c->code, &s->first_word, 4);
    bool is_bare = s->kind == GCNSPV_CONTAINER_PS4_CODE || s->kind == GCNSPV_CONTAINER_PS5_CODE;
    assert_int_equal(c->lift_flags, is_bare ? GCNSPV_LIFT_ASSUME_REGISTERS : 0);
}

/* The offsets take each signature through every place in a block of the search. */
static void each_kind_is_found_once_at_any_offset(void **state)
{
    (void)state;
    for (const struct sample *s = samples; s < samples + COUNT(samples); s++) {
        file alone = load(s->name), f;
        gcnspv_container c = parsed(&alone);
        check_sample(s, &c, 0, alone.size);
        for (size_t at = 0; at < 530; at++) {
            size_t cursor = 0, size = at % 2 ? sizeof f.bytes : at + alone.size;
            memset(f.bytes, at % 3 ? 0xa5 : 0, sizeof f.bytes);
            memcpy(f.bytes + at, alone.bytes, alone.size);
            assert_true(gcnspv_container_find(f.bytes, size, &cursor, SIZE_MAX, &c));
            check_sample(s, &c, at, alone.size);
            size_t signature = c.signature_offset, start = 0;
            assert_false(gcnspv_container_find(f.bytes, size, &cursor, size, &c));
            assert_false(gcnspv_container_find(f.bytes, size, &start, signature, &c));
        }
    }
}

static void vertex_fields(void **state)
{
    (void)state;
    file f = load("piglet");
    gcnspv_container c = parsed(&f);
    gcnspv_lift_info info = {.struct_size = sizeof info};
    assert_int_equal(gcnspv_container_lift_info(&c, &info), GCNSPV_OK);
    assert_int_equal(info.isa, GCNSPV_ISA_GFX7);
    assert_int_equal(info.register_count, 5);
    assert_int_equal(register_of(&c, GCNSPV_REG_SPI_SHADER_PGM_RSRC2_VS), 16);
    assert_int_equal(register_of(&c, GCNSPV_REG_SPI_SHADER_POS_FORMAT), 4);
    const gcnspv_vertex_input inputs[] = {{0, 4, 2}, {1, 8, 2}};
    assert_int_equal(info.vertex_input_count, COUNT(inputs));
    assert_memory_equal(info.vertex_inputs, inputs, sizeof inputs);
    const gcnspv_usage_slot slots[] = {{GCNSPV_USAGE_FETCH_SHADER, 0, 0, 2},
                                       {GCNSPV_USAGE_VERTEX_BUFFER_TABLE, 0, 2, 2},
                                       {GCNSPV_USAGE_CONSTANT_BUFFER, 0, 4, 4}};
    assert_int_equal(c.slot_count, COUNT(slots));
    assert_memory_equal(c.slots, slots, sizeof slots);
    assert_memory_equal(c.source, "attribute", 9);
    assert_memory_equal(c.source + c.source_size - 2, "}\n", 2);
}

static void pixel_and_compute_fields(void **state)
{
    (void)state;
    file f = load("sb");
    gcnspv_container c = parsed(&f);
    assert_int_equal(register_of(&c, GCNSPV_REG_SPI_SHADER_COL_FORMAT), 4);
    assert_int_equal(register_of(&c, GCNSPV_REG_SPI_PS_INPUT_ADDR), 2);
    assert_int_equal(register_of(&c, GCNSPV_REG_DB_SHADER_CONTROL), 0x10);
    assert_int_equal(register_of(&c, GCNSPV_REG_CB_SHADER_MASK), 0xf);
    const gcnspv_usage_slot slots[] = {{GCNSPV_USAGE_RESOURCE, 0, 0, 8},
                                       {GCNSPV_USAGE_SAMPLER, 0, 8, 4}};
    assert_memory_equal(c.slots, slots, sizeof slots);
    f = load("sony_code");
    c = parsed(&f);
    assert_memory_equal(c.slots, slots, sizeof slots);
    f = load("psbc_code");
    assert_int_equal(parsed(&f).slot_count, 0);

    f = load("compute");
    c = parsed(&f);
    assert_int_equal(c.isa, GCNSPV_ISA_GFX7_PRO);
    assert_int_equal(register_of(&c, GCNSPV_REG_COMPUTE_NUM_THREAD_Y), 4);
    assert_int_equal(register_of(&c, GCNSPV_REG_COMPUTE_TMPRING_SIZE), 2 << 12); /* 1,280 bytes */
    assert_int_equal(c.slots[0].word_count, 4);
    assert_memory_equal((const char *)c.code + c.code_size - 32 - 28, "OrbShdr", 7);
}

static void stages_link_by_semantic_number(void **state)
{
    (void)state;
    file vertex_file = load("outputs"), pixel_file = load("inputs");
    gcnspv_container vertex = parsed(&vertex_file), pixel = parsed(&pixel_file);
    gcnspv_register controls[GCNSPV_MAX_PIXEL_INPUTS];
    /* plain, flat, absent with a default, custom, two halves */
    const gcnspv_register expected[] = {
        {0xa191, 1}, {0xa192, 0x400}, {0xa193, 0x320}, {0xa194, 0x422}, {0xa195, 0x03080004}};
    assert_int_equal(gcnspv_container_link(&vertex, &pixel, controls), COUNT(expected));
    assert_memory_equal(controls, expected, sizeof expected);
    assert_int_equal(gcnspv_container_link(&pixel, &vertex, controls), 0);
    /* Alone, it still has its flat input. */
    assert_int_equal(register_of(&pixel, GCNSPV_REG_SPI_PS_INPUT_CNTL_0 + 1), 0x401);
}

/* The outputs that it lost would pass for absent ones, whose inputs take their defaults. */
static void a_damaged_vertex_shader_links_to_nothing(void **state)
{
    (void)state;
    file vertex_file = load("outputs"), pixel_file = load("inputs");
    gcnspv_container vertex = parsed(&vertex_file), pixel = parsed(&pixel_file);
    gcnspv_register controls[GCNSPV_MAX_PIXEL_INPUTS];
    gcnspv_container too_small = vertex;
    too_small.struct_size = 8;
    assert_int_equal(gcnspv_container_link(&too_small, &pixel, controls), 0);
    assert_int_equal(gcnspv_container_parse(vertex_file.bytes, vertex_file.size - 1, &vertex),
                     GCNSPV_ERROR_INVALID_CODE);
    assert_int_equal(gcnspv_container_link(&vertex, &pixel, controls), 0);
}

static void opengl_stages_link_by_name(void **state)
{
    (void)state;
    file vertex_file = load("piglet"), pixel_file = load("named_inputs");
    gcnspv_container vertex = parsed(&vertex_file), pixel = parsed(&pixel_file);
    gcnspv_register controls[GCNSPV_MAX_PIXEL_INPUTS];
    const gcnspv_register expected[] = {{0xa191, 0x20}, {0xa192, 0}};
    assert_string_equal(vertex.input_names[1], "st");
    assert_int_equal(gcnspv_container_link(&vertex, &pixel, controls), COUNT(expected));
    assert_memory_equal(controls, expected, sizeof expected);
}

static void check_ps5_compute(const gcnspv_container *c)
{
    const gcnspv_usage_slot slots[] = {{GCNSPV_USAGE_SRT, 0, 4, 2},
                                       {GCNSPV_USAGE_RESOURCE, 1, 0, 4},
                                       {GCNSPV_USAGE_RESOURCE, 2, 8, 8}};
    assert_string_equal(c->message, "");
    assert_int_equal(c->isa, GCNSPV_ISA_GFX1013);
    assert_int_equal(c->wave_size, 32);
    assert_int_equal(c->hash, 0xabcd1234);
    assert_int_equal(c->code_size, COMPUTE_SIZE + 20);
    assert_int_equal(register_of(c, GCNSPV_REG_COMPUTE_NUM_THREAD_Y), 2);
    assert_int_equal(c->slot_count, COUNT(slots));
    assert_memory_equal(c->slots, slots, sizeof slots);
}

static void ps5_fields(void **state)
{
    (void)state;
    file f = load("ps5_elf"), code = load("ps5_code");
    gcnspv_container c = parsed(&f);
    check_ps5_compute(&c);
    f = load("ps5_header");
    gcnspv_container_parse_ps5(f.bytes, sizeof f.bytes, 0, code.bytes, sizeof code.bytes, &c);
    check_ps5_compute(&c);
    f = load("ps5_loaded_header");
    gcnspv_container_parse_ps5(f.bytes, f.size, 0x700001000, code.bytes, code.size, &c);
    check_ps5_compute(&c);

    f = load("ps5_vertex");
    c = parsed(&f);
    assert_int_equal(c.stage, GCNSPV_STAGE_PRIMITIVE);
    assert_int_equal(c.wave_size, 32);
    assert_int_equal(register_of(&c, GCNSPV_REG_VGT_SHADER_STAGES_EN), 0x02402000);
    assert_memory_equal(c.vertex_inputs, (&(gcnspv_vertex_input){0, 9, 3}), 12);
    assert_int_equal(c.outputs[0].index, 1);
}

static void a_ps5_header_finds_its_own_code(void **state)
{
    (void)state;
    file f = load("ps5_header");
    gcnspv_container c = parsed(&f);
    append(&f, "ps5_other_code");
    assert_false(gcnspv_container_find_code(f.bytes, f.size, 0, f.size, &c));
    const uint8_t *code = f.bytes + ++f.size;
    append(&f, "ps5_code");
    assert_true(gcnspv_container_find_code(f.bytes, f.size, 0, f.size, &c));
    assert_int_equal(c.kind, GCNSPV_CONTAINER_PS5_PAIR);
    assert_ptr_equal(c.code, code);
    check_ps5_compute(&c);
}

static uint8_t *find_text(file *f, const char *text)
{
    size_t at = 0;
    while (memcmp(f->bytes + at, text, strlen(text)) != 0)
        assert_true(++at < f->size);
    return f->bytes + at;
}

static void damage_is_named(void **state)
{
    static const struct {
        const char *sample, *signature;
        int offset;
        uint8_t value;
        const char *cause;
    } faults[] = {
        {"sb", "Shdr", 0x08, 9, "stage 9"},
        {"sb", "Shdr", 0x18, 4, "PGM_LO puts the code inside"},
        {"sb", "Shdr", 0x1a, 4, "PGM_LO puts the code past"},
        {"sb", "Shdr", 0x13, 200, "usage slots"},
        {"sb", "Shdr", 0x09, 5, "registers"},
        {"sb", "Shdr", 0x15, 1, "embedded constants"},
        {"sb", "Shdr", 0x17, 0xff, "scratch"},
        {"sb", "OrbShdr", 0, 'x', "no OrbShdr trailer"},
        {"sb", "OrbShdr", 0x0a, 1, "fewer lie before it"},
        {"sb", "OrbShdr", 0x09, 3, "no whole program"},
        {"piglet", "Shdr", 0x46, 5, "5 components"},
        {"plain_code", "OrbShdr", 0x08, 12 << 2, "stage 12"},
        {"plain_code", "OrbShdr", 0x0b, 1, "fewer lie before it"},
        {"ps5_elf", "1234", 0x21, 0x40, "shader registers"},
        {"ps5_elf", "1234", 0x42, 1, "truncated"},
        {"ps5_elf", "1234", 0x5a, 9, "stage 9"},
        {"ps5_elf", "1234", 0x04, 0x19, "version"},
        {"ps5_elf", "barefoot", 0, 'x', "footer"},
        {"ps5_elf", "barefoot", 0x15, 1, "bytes of code"},
        {"ps5_elf", ".shader_text", 1, 'x', "no .shader_text"},
    };
    (void)state;
    for (size_t i = 0; i < COUNT(faults); i++) {
        file f = load(faults[i].sample);
        gcnspv_container c = NEW_CONTAINER;
        size_t cursor = 0;
        find_text(&f, faults[i].signature)[faults[i].offset] = faults[i].value;
        assert_true(gcnspv_container_find(f.bytes, f.size, &cursor, f.size, &c));
        assert_int_equal(c.status, GCNSPV_ERROR_INVALID_CODE);
        if (!strstr(c.message, faults[i].cause))
            fail_msg("'%s' doesn't name '%s'", c.message, faults[i].cause);
    }
}

static void a_truncated_shader_leaves_the_next_alone(void **state)
{
    (void)state;
    for (size_t cut = 0x34; cut < 0xe0; cut++) {
        file f = load("psbc");
        if (cut >= (size_t)(find_text(&f, "OrbShdr") - f.bytes))
            break;
        f.size = cut;
        append(&f, "sb");
        gcnspv_container c = NEW_CONTAINER;
        size_t cursor = 0;
        assert_true(gcnspv_container_find(f.bytes, f.size, &cursor, f.size, &c));
        assert_int_not_equal(c.status, GCNSPV_OK);
        assert_true(gcnspv_container_find(f.bytes, f.size, &cursor, f.size, &c));
        check_sample(&samples[1], &c, cut, f.size - cut);
    }
}

static void signatures_in_text_are_no_containers(void **state)
{
    static const char text[] =
        "Elf64_Shdr *s; /* walk barefoot to OrbShdr, then past */ \0OrbShdr\0"
        "Shdr\0barefoot\0OrbShdr\n1234\x18\0\0\0 and \177ELF, and much more "
        "text after it, so that no field lies past the end of the file.";
    gcnspv_container c = NEW_CONTAINER;
    size_t cursor = 0;
    (void)state;
    assert_false(gcnspv_container_find(text, sizeof text, &cursor, sizeof text, &c));
    assert_int_equal(gcnspv_container_parse(text, sizeof text, &c), GCNSPV_ERROR_INVALID_CODE);
    assert_int_equal(c.kind, GCNSPV_CONTAINER_NONE);
}

static void check_bounds(const gcnspv_container *c, const uint8_t *bytes, size_t size)
{
    assert_int_equal(c->status == GCNSPV_OK, c->message[0] == '\0');
    assert_true(c->offset <= size && c->size <= size - c->offset);
    if (c->status == GCNSPV_OK && c->code) {
        const uint8_t *code = c->code;
        assert_true(code >= bytes && c->code_size <= c->block_size &&
                    c->block_size <= size - (size_t)(code - bytes));
    }
}

/* On a copy of the exact size, so that the sanitizers see a read past it. */
static gcnspv_status read_all_ways(const uint8_t *original, size_t size)
{
    uint8_t *bytes = malloc(size);
    gcnspv_container c = NEW_CONTAINER;
    assert_non_null(bytes);
    memcpy(bytes, original, size);
    for (size_t cursor = 0; gcnspv_container_find(bytes, size, &cursor, size, &c);) {
        gcnspv_container_find_code(bytes, size, 0, size, &c);
        check_bounds(&c, bytes, size);
    }
    gcnspv_container_parse(bytes, size, &c);
    check_bounds(&c, bytes, size);
    free(bytes);
    return c.status;
}

static void any_cut_or_changed_byte_is_safe(void **state)
{
    static const uint8_t values[] = {0x00, 0x01, 0x7f, 0xfc, 0xff};
    (void)state;
    for (const struct sample *s = samples; s < samples + COUNT(samples); s++) {
        file f = load(s->name);
        gcnspv_container whole = parsed(&f);
        size_t needed = (size_t)((const uint8_t *)whole.code - f.bytes) + whole.block_size;
        for (size_t at = 1; at < f.size; at++) {
            assert_true(read_all_ways(f.bytes, at) != GCNSPV_OK || at >= needed);
            read_all_ways(f.bytes + at, f.size - at);
            uint8_t kept = f.bytes[at];
            for (size_t i = 0; i < COUNT(values); i++) {
                f.bytes[at] = values[i];
                read_all_ways(f.bytes, f.size);
            }
            f.bytes[at] = kept;
        }
    }
}

static void bad_arguments_are_refused(void **state)
{
    file f = load("sb");
    gcnspv_container c = {.struct_size = 8};
    size_t cursor = 0;
    (void)state;
    assert_int_equal(gcnspv_container_parse(f.bytes, f.size, &c), GCNSPV_ERROR_ARGUMENT);
    assert_false(gcnspv_container_find(f.bytes, f.size, &cursor, f.size, &c));
    c = NEW_CONTAINER;
    assert_int_equal(gcnspv_container_parse(NULL, 4, &c), GCNSPV_ERROR_ARGUMENT);
    assert_int_equal(gcnspv_container_parse(NULL, 0, &c), GCNSPV_ERROR_INVALID_CODE);
    assert_int_equal(gcnspv_container_lift_info(&c, NULL), GCNSPV_ERROR_ARGUMENT);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(each_kind_is_found_once_at_any_offset),
        cmocka_unit_test(vertex_fields),
        cmocka_unit_test(pixel_and_compute_fields),
        cmocka_unit_test(stages_link_by_semantic_number),
        cmocka_unit_test(a_damaged_vertex_shader_links_to_nothing),
        cmocka_unit_test(opengl_stages_link_by_name),
        cmocka_unit_test(ps5_fields),
        cmocka_unit_test(a_ps5_header_finds_its_own_code),
        cmocka_unit_test(damage_is_named),
        cmocka_unit_test(a_truncated_shader_leaves_the_next_alone),
        cmocka_unit_test(signatures_in_text_are_no_containers),
        cmocka_unit_test(any_cut_or_changed_byte_is_safe),
        cmocka_unit_test(bad_arguments_are_refused),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
