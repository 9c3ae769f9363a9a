#include "tools/common/case.h"
#include "tools/common/json_fields.h"
#include "tools/common/register_names.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>

#define NAMES(...) ((const char *const[]){__VA_ARGS__, NULL})
#define LAST_COLOUR_TARGET 7

typedef struct loader {
    guest_case *guest;
    const char *directory;
} loader;

typedef struct contents {
    uint8_t *bytes;
    size_t size;
} contents;

typedef bool (*entry_loader)(const loader *load, const json_field *entry);

static bool load_file(const loader *load, const json_field *field, contents *file)
{
    const char *name;
    if (!json_string(field, &name))
        return false;
    file->bytes = case_read_file(load->directory, name, &file->size, field->error);
    return file->bytes || json_blame(field);
}

static bool has_one_of(const json_field *object, const char *first, const char *second)
{
    if (!json_member(object, first).value != !json_member(object, second).value)
        return true;
    return JSON_FAIL(object, "needs exactly one of %s and %s", first, second);
}

/* Reads `file`, or gives `size` with no bytes. */
static bool load_contents(const loader *load, const json_field *entry, contents *out)
{
    json_field file = json_member(entry, "file");
    json_field size = json_member(entry, "size");
    *out = (contents){NULL, 0};
    if (!has_one_of(entry, "file", "size"))
        return false;
    if (file.value)
        return load_file(load, &file, out);
    uint32_t bytes;
    bool valid = json_word(&size, &bytes);
    out->size = bytes;
    return valid;
}

static bool load_address(const json_field *object, uint64_t *address)
{
    json_field field = json_member(object, "address");
    return json_integer(&field, CASE_ADDRESS_MASK, address);
}

static bool load_words(const json_field *field, int fewest, int most, uint32_t *words)
{
    int count;
    if (!json_array(field, &count))
        return false;
    if (count < fewest || count > most)
        return JSON_FAIL(field, "has %d numbers, and must have %s%d", count,
                         fewest == most ? "" : "at most ", most);
    for (int i = 0; i < count; i++) {
        json_field word = json_element(field, i);
        if (!json_word(&word, &words[i]))
            return false;
    }
    return true;
}

static bool load_registers(const json_field *registers, case_stage *stage)
{
    if (!json_object(registers, NULL))
        return false;
    for (const cJSON *child = registers->value->child; child; child = child->next) {
        json_field field = json_member(registers, child->string);
        uint32_t offset = register_offset(child->string);
        uint32_t value;
        if (!offset)
            return JSON_FAIL(&field, "unknown register");
        bool for_compute = strncasecmp(child->string, "COMPUTE_", strlen("COMPUTE_")) == 0;
        if (for_compute != (stage->stage == GCNSPV_STAGE_COMPUTE))
            return JSON_FAIL(&field, "is not a register of this stage");
        if (!json_word(&field, &value))
            return false;
        if (!case_set_register(stage, offset, value))
            return JSON_FAIL(registers, "has more than %d registers", CASE_MAX_REGISTERS);
    }
    return true;
}

static bool load_wave_size(const json_field *stage, gcnspv_isa isa, uint32_t *wave_size)
{
    json_field field = json_member(stage, "wave_size");
    if (!json_word(&field, wave_size))
        return false;
    if (*wave_size == 64 || (*wave_size == 32 && isa != GCNSPV_ISA_GFX7))
        return true;
    return JSON_FAIL(&field, "must be %s, not %u",
                     isa == GCNSPV_ISA_GFX7 ? "64 on gfx7" : "32 or 64", *wave_size);
}

static bool load_stage(const loader *load, const json_field *field, gcnspv_stage kind)
{
    json_field code = json_member(field, "code");
    json_field user_data = json_member(field, "user_data");
    json_field registers = json_member(field, "registers");
    uint64_t address;
    uint32_t wave_size;
    contents file;
    if (!json_object(field, NAMES("code", "address", "wave_size", "user_data", "registers")) ||
        !load_address(field, &address) || !load_wave_size(field, load->guest->isa, &wave_size))
        return false;
    if (address % 4)
        return JSON_FAIL(field, "the address of code must be a multiple of 4");
    if (!load_file(load, &code, &file))
        return false;
    case_stage *stage =
        case_add_stage(load->guest, kind, wave_size, address, file.bytes, file.size, field->error);
    free(file.bytes);
    if (!stage)
        return json_blame(&code);
    if (user_data.value && !load_words(&user_data, 0, CASE_MAX_USER_DATA, stage->user_data))
        return false;
    stage->user_data_count = (uint32_t)cJSON_GetArraySize(user_data.value);
    return !registers.value || load_registers(&registers, stage);
}

static bool load_stages(const loader *load, const json_field *root, bool is_draw)
{
    static const gcnspv_stage pipeline[] = {
        GCNSPV_STAGE_COMPUTE,  GCNSPV_STAGE_LOCAL,  GCNSPV_STAGE_HULL,      GCNSPV_STAGE_EXPORT,
        GCNSPV_STAGE_GEOMETRY, GCNSPV_STAGE_VERTEX, GCNSPV_STAGE_PRIMITIVE, GCNSPV_STAGE_PIXEL};
    for (size_t i = 0; i < sizeof pipeline / sizeof *pipeline; i++) {
        json_field stage = json_member(root, case_stage_key(pipeline[i]));
        if (!stage.value)
            continue;
        if (is_draw == (pipeline[i] == GCNSPV_STAGE_COMPUTE))
            return JSON_FAIL(&stage, "is not a stage of a %s", is_draw ? "draw" : "dispatch");
        if (!load_stage(load, &stage, pipeline[i]))
            return false;
    }
    return load->guest->stage_count || JSON_FAIL(root, "has no stage, such as compute");
}

static bool load_segment(const loader *load, const json_field *entry)
{
    uint64_t address;
    contents data;
    if (!json_object(entry, NAMES("address", "file", "size")) || !load_address(entry, &address) ||
        !load_contents(load, entry, &data))
        return false;
    bool added = case_add_segment(load->guest, address, data.bytes, data.size, entry->error);
    free(data.bytes);
    return added || json_blame(entry);
}

static bool load_tolerance(const json_field *entry, const char *key, double *tolerance)
{
    json_field field = json_member(entry, key);
    *tolerance = field.value ? cJSON_GetNumberValue(field.value) : 0;
    return (isfinite(*tolerance) && *tolerance >= 0) ||
           JSON_FAIL(&field, "must be a finite number, 0 or more");
}

static bool load_place(const loader *load, const json_field *entry, case_expectation *expectation)
{
    json_field target = json_member(entry, "target");
    if (!has_one_of(entry, "address", "target"))
        return false;
    if (!target.value)
        return load_address(entry, &expectation->address);
    if (load->guest->stages[0].stage == GCNSPV_STAGE_COMPUTE)
        return JSON_FAIL(&target, "a dispatch has no colour targets");
    uint64_t index;
    bool valid = json_integer(&target, LAST_COLOUR_TARGET, &index);
    expectation->is_target = true;
    expectation->target = (uint32_t)index;
    return valid;
}

static bool load_expectation(const loader *load, const json_field *entry)
{
    json_field type = json_member(entry, "type");
    case_expectation expectation = {0};
    int type_index;
    contents data;
    if (!json_object(entry, NAMES("address", "target", "file", "size", "type", "abs", "rel")) ||
        !json_choice(&type, NAMES("u8", "u32", "f16", "f32", "f64"), &type_index) ||
        !load_place(load, entry, &expectation) ||
        !load_tolerance(entry, "abs", &expectation.absolute_tolerance) ||
        !load_tolerance(entry, "rel", &expectation.relative_tolerance) ||
        !load_contents(load, entry, &data))
        return false;
    expectation.type = (case_type)type_index;
    expectation.bytes = data.bytes;
    expectation.size = data.size;
    bool added = case_add_expectation(load->guest, &expectation, entry->error);
    free(data.bytes);
    return added || json_blame(entry);
}

static bool load_list(const loader *load, const json_field *root, const char *key,
                      entry_loader load_entry)
{
    json_field list = json_member(root, key);
    int count = 0;
    if (list.value && !json_array(&list, &count))
        return false;
    for (int i = 0; i < count; i++) {
        json_field entry = json_element(&list, i);
        if (!load_entry(load, &entry))
            return false;
    }
    return true;
}

static bool load_root(const loader *load, const json_field *root)
{
    static const gcnspv_isa isas[] = {GCNSPV_ISA_GFX7, GCNSPV_ISA_GFX10_1, GCNSPV_ISA_GFX1013,
                                      GCNSPV_ISA_GFX10_3};
    json_field isa = json_member(root, "isa");
    json_field dispatch = json_member(root, "dispatch");
    json_field draw = json_member(root, "draw");
    int isa_index;
    if (!json_object(root, NAMES("isa", "compute", "dispatch", "memory", "expect", "draw", "vertex",
                                 "primitive", "pixel", "local", "hull", "export", "geometry")) ||
        !json_choice(&isa, NAMES("gfx7", "gfx10.1", "gfx1013", "gfx10.3"), &isa_index) ||
        !has_one_of(root, "dispatch", "draw"))
        return false;
    load->guest->isa = isas[isa_index];
    if (dispatch.value && !load_words(&dispatch, 3, 3, load->guest->dispatch))
        return false;
    if (draw.value && !json_object(&draw, NAMES("vertices", "instances", "width", "height",
                                                "targets", "registers")))
        return false;
    return load_stages(load, root, draw.value != NULL) &&
           load_list(load, root, "memory", load_segment) &&
           load_list(load, root, "expect", load_expectation);
}

static bool syntax_error(const char *text, size_t size, const char *at, case_error *error)
{
    if (size == 0)
        return case_fail(error, "it is empty");
    if (strlen(text) < size)
        return case_fail(error, "it is not UTF-8 text");
    size_t line = 1;
    const char *line_start = text;
    for (; text < at; text++)
        if (*text == '\n') {
            line++;
            line_start = text + 1;
        }
    return case_fail(error, "not valid JSON near line %zu, column %td", line, at - line_start + 1);
}

bool case_load(guest_case *guest, const char *directory, case_error *error)
{
    memset(guest, 0, sizeof *guest);
    size_t size;
    char *text = (char *)case_read_file(directory, "case.json", &size, error);
    if (!text)
        return false;
    const char *end = text;
    cJSON *json = cJSON_ParseWithLengthOpts(text, size + 1, &end, true);
    loader load = {guest, directory};
    json_field root = {.value = json, .error = error};
    bool loaded = json ? load_root(&load, &root) : syntax_error(text, size, end, error);
    cJSON_Delete(json);
    free(text);
    if (loaded)
        return true;
    case_free(guest);
    return case_fail(error, "%s/case.json: %s", directory, error->text);
}
