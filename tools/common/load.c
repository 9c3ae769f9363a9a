#include "tools/common/load.h"

#include "tools/common/escape.h"
#include "tools/common/system.h"

#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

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

/* Reads `file` or `hex`, or gives `size` with no bytes. */
static bool load_contents(const loader *load, const json_field *entry, contents *out)
{
    json_field file = json_member(entry, "file");
    json_field size = json_member(entry, "size");
    json_field hex = json_member(entry, "hex");
    *out = (contents){NULL, 0};
    if (hex.value && (file.value || size.value))
        return JSON_FAIL(entry, "has hex, and so needs no file and no size");
    if (hex.value)
        return load_hex(&hex, &out->bytes, &out->size);
    if (!has_one_of(entry, "file", "size"))
        return false;
    if (file.value)
        return load_file(load, &file, out);
    uint32_t bytes;
    bool valid = json_word(&size, &bytes);
    out->size = bytes;
    return valid;
}

static bool load_wave_size(const json_field *stage, gcnspv_isa isa, uint32_t *wave_size)
{
    json_field field = json_member(stage, "wave_size");
    if (!json_word(&field, wave_size))
        return false;
    bool is_gcn = isa == GCNSPV_ISA_GFX7 || isa == GCNSPV_ISA_GFX7_PRO;
    if (*wave_size == 64 || (*wave_size == 32 && !is_gcn))
        return true;
    return JSON_FAIL(&field, "must be %s, not %u", is_gcn ? "64 on gfx7" : "32 or 64", *wave_size);
}

/* The file counts SGPRs from 0, and the library from 1. */
static bool load_sgpr(const json_field *stage, const char *key, gcnspv_stage kind, uint32_t *sgpr)
{
    json_field field = json_member(stage, key);
    uint64_t index;
    if (!field.value)
        return true;
    if (kind == GCNSPV_STAGE_COMPUTE || kind == GCNSPV_STAGE_PIXEL)
        return JSON_FAIL(&field, "only a stage that reads vertices has one");
    if (!json_integer(&field, CASE_MAX_USER_DATA - 1, &index))
        return false;
    *sgpr = (uint32_t)index + 1;
    return true;
}

static bool load_stage(const loader *load, const json_field *field, gcnspv_stage kind)
{
    json_field code = json_member(field, "code");
    json_field user_data = json_member(field, "user_data");
    json_field registers = json_member(field, "registers");
    uint64_t address;
    uint32_t wave_size;
    contents file;
    if (!json_object(field, NAMES("code", "address", "wave_size", "user_data", "registers",
                                  "base_vertex_sgpr", "base_instance_sgpr", "draw_index_sgpr")) ||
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
    return load_registers(&registers, stage) &&
           load_sgpr(field, "base_vertex_sgpr", kind, &stage->base_vertex_sgpr) &&
           load_sgpr(field, "base_instance_sgpr", kind, &stage->base_instance_sgpr) &&
           load_sgpr(field, "draw_index_sgpr", kind, &stage->draw_index_sgpr);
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
        if (load->guest->capture ? !load_captured_stage(load->guest, &stage, pipeline[i])
                                 : !load_stage(load, &stage, pipeline[i]))
            return false;
    }
    return load->guest->stage_count || JSON_FAIL(root, "has no stage, such as compute");
}

static bool load_segment(const loader *load, const json_field *entry)
{
    uint64_t address;
    contents data;
    if (!json_object(entry, NAMES("address", "file", "hex", "size")) ||
        !load_address(entry, &address) || !load_contents(load, entry, &data))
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
    const char *name = cJSON_GetStringValue(target.value);
    uint64_t index = 0;
    int aspect = 0;
    bool is_named = name && *name != '0';
    bool valid = is_named ? json_choice(&target, NAMES("depth", "stencil"), &aspect)
                          : json_integer(&target, CASE_COLOR_TARGETS - 1, &index);
    expectation->is_target = true;
    expectation->target = is_named ? (uint32_t)(CASE_DEPTH + aspect) : (uint32_t)index;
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

static bool load_image_note(const loader *load, const json_field *entry)
{
    guest_case *guest = load->guest;
    json_field format = json_member(entry, "compared_as");
    case_image_note note = {0};
    int is_color = 0;
    if (!json_object(entry, NAMES("address", "compared_as", "scale")) ||
        !load_address(entry, &note.address) || !load_scale(entry, note.scale) ||
        (format.value && !json_choice(&format, NAMES("depth", "color"), &is_color)))
        return false;
    for (uint32_t i = 0; i < guest->image_note_count; i++)
        if (guest->image_notes[i].address == note.address)
            return JSON_FAIL(entry, "has the address of images[%u]", i);
    if (guest->image_note_count == CASE_MAX_IMAGE_NOTES)
        return JSON_FAIL(entry, "a case has at most %d of these", CASE_MAX_IMAGE_NOTES);
    note.is_color = is_color;
    guest->image_notes[guest->image_note_count++] = note;
    return true;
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
                                      GCNSPV_ISA_GFX10_3, GCNSPV_ISA_GFX7_PRO};
    json_field isa = json_member(root, "isa");
    json_field dispatch = json_member(root, "dispatch");
    json_field draw = json_member(root, "draw");
    json_field borders = json_member(root, "border_color_table");
    json_field capture = json_member(root, "capture");
    int isa_index;
    if (!json_object(root, NAMES("isa", "compute", "dispatch", "memory", "expect", "draw", "vertex",
                                 "primitive", "pixel", "local", "hull", "export", "geometry",
                                 "images", "border_color_table", "capture")) ||
        !json_choice(&isa, NAMES("gfx7", "gfx10.1", "gfx1013", "gfx10.3", "gfx7-pro"),
                     &isa_index) ||
        !has_one_of(root, "dispatch", "draw"))
        return false;
    load->guest->isa = isas[isa_index];
    if (dispatch.value && !load_words(&dispatch, 3, 3, load->guest->dispatch))
        return false;
    if (borders.value &&
        !json_integer(&borders, CASE_ADDRESS_MASK, &load->guest->border_color_table))
        return false;
    return (!capture.value || load_capture(load->guest, &capture)) &&
           load_stages(load, root, draw.value != NULL) &&
           load_list(load, root, "memory", load_segment) &&
           (!capture.value || map_captured_code(load->guest, root->error)) &&
           (!draw.value || load_draw(load->guest, &draw)) &&
           load_list(load, root, "images", load_image_note) &&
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

bool case_parse(guest_case *guest, const char *directory, const char *name, const char *text,
                size_t size, case_error *error)
{
    memset(guest, 0, sizeof *guest);
    const char *end = text;
    cJSON *json = cJSON_ParseWithLengthOpts(text, size + 1, &end, true);
    loader load = {guest, directory};
    json_field root = {.value = json, .error = error};
    bool loaded = json ? load_root(&load, &root) : syntax_error(text, size, end, error);
    cJSON_Delete(json);
    if (loaded)
        return true;
    case_free(guest);
    /* The message quotes the file's keys and names. */
    case_error raw;
    case_fail(&raw, "%s/%s: %s", directory, name, error->text);
    escape_text(error->text, sizeof error->text, raw.text, strlen(raw.text), "");
    return false;
}

static bool load_text(guest_case *guest, const char *directory, const char *name, case_error *error)
{
    size_t size;
    char *text = (char *)case_read_file(directory, name, &size, error);
    bool loaded = text && case_parse(guest, directory, name, text, size, error);
    free(text);
    return loaded;
}

bool case_load(guest_case *guest, const char *path, case_error *error)
{
    file_facts facts;
    memset(guest, 0, sizeof *guest);
    if (!system_file_facts(path, &facts) || facts.kind != FILE_IS_PLAIN)
        return load_text(guest, path, "case.json", error);
    char *directory = strdup(path);
    bool loaded = directory
                      ? load_text(guest, path_cut_to_folder(directory), path_last_name(path), error)
                      : case_fail(error, "out of memory");
    free(directory);
    return loaded;
}
