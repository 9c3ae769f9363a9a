/* Reads what gcnspv_capture adds to a case: the library's arguments, as they were given. */
#include "tools/common/load.h"
#include "tools/common/register_names.h"

#include <stdlib.h>
#include <string.h>
#include <strings.h>

enum { MAX_KEYS = 16 };

/* An integer of 4 or 8 bytes, or an array of words. A size of 0 marks a key that is read apart. */
typedef struct number_field {
    const char *key;
    void *place;
    size_t size;
    bool is_array;
} number_field;

#define NUMBER(object, field) \
    ((number_field){#field, &(object)->field, sizeof(object)->field, false})
#define WORDS(object, field) ((number_field){#field, (object)->field, sizeof(object)->field, true})
#define APART(key) ((number_field){key, NULL, 0, false})
#define LOAD_FIELDS(object, ...) load_fields(object, (const number_field[]){__VA_ARGS__, {0}})

static bool load_number(const json_field *field, const number_field *number)
{
    uint32_t words[3];
    int count = (int)(number->size / sizeof *words);
    if (!number->is_array)
        return count == 1 ? json_word(field, number->place)
                          : json_integer(field, UINT64_MAX, number->place);
    if (!load_words(field, count, count, words))
        return false;
    memcpy(number->place, words, number->size);
    return true;
}

/* One that is absent stays 0, so that a capture still opens once a struct has grown. */
static bool load_fields(const json_field *object, const number_field *numbers)
{
    const char *keys[MAX_KEYS + 1] = {NULL};
    for (size_t i = 0; numbers[i].key; i++)
        keys[i] = numbers[i].key;
    if (!json_object(object, keys))
        return false;
    for (; numbers->key; numbers++) {
        json_field field = json_member(object, numbers->key);
        if (field.value && numbers->size && !load_number(&field, numbers))
            return false;
    }
    return true;
}

/* *words is the caller's to free, whatever happens. */
static bool load_word_list(const json_field *object, const char *key, int most,
                           const uint32_t **words, uint32_t *count)
{
    json_field field = json_member(object, key);
    *count = (uint32_t)cJSON_GetArraySize(field.value);
    uint32_t *loaded = calloc(*count + 1, sizeof *loaded);
    *words = loaded;
    if (!loaded)
        return JSON_FAIL(&field, "out of memory");
    return !field.value || load_words(&field, 0, most, loaded);
}

static bool load_offset(const json_field *field, const char *key, uint32_t *offset)
{
    const cJSON text = {.type = cJSON_String, .valuestring = (char *)key};
    json_field number = *field;
    number.value = &text;
    if (strncasecmp(key, "0x", 2) == 0)
        return json_word(&number, offset);
    *offset = register_offset(key);
    return *offset || JSON_FAIL(field, "unknown register");
}

/* An emulator may give any number of them, and some that have no name here. */
static bool load_any_registers(const json_field *object, const gcnspv_register **registers,
                               uint32_t *count)
{
    json_field list = json_member(object, "registers");
    if (!list.value)
        return true;
    gcnspv_register *loaded = calloc((size_t)cJSON_GetArraySize(list.value) + 1, sizeof *loaded);
    *registers = loaded;
    if (!loaded)
        return JSON_FAIL(&list, "out of memory");
    if (!json_object(&list, NULL))
        return false;
    for (const cJSON *child = list.value->child; child; child = child->next, ++*count) {
        json_field field = json_member(&list, child->string);
        if (!load_offset(&field, child->string, &loaded[*count].offset) ||
            !json_word(&field, &loaded[*count].value))
            return false;
    }
    return true;
}

static bool load_lift(const json_field *field, gcnspv_lift_info *info)
{
    enum { INPUT_WORDS = sizeof(gcnspv_vertex_input) / sizeof(uint32_t), MAX_INPUT_WORDS = 3072 };
    json_field code = json_member(field, "code");
    const uint32_t *inputs = NULL;
    uint8_t *bytes = NULL;
    uint32_t reads = 0, input_words = 0;
    bool loaded = LOAD_FIELDS(field, NUMBER(info, wave_size), NUMBER(info, flags),
                              NUMBER(info, base_vertex_sgpr), NUMBER(info, base_instance_sgpr),
                              NUMBER(info, draw_index_sgpr), {"read", &reads, sizeof reads, false},
                              APART("user_data"), APART("registers"), APART("vertex_inputs"),
                              APART("code")) &&
                  load_word_list(field, "user_data", CASE_MAX_USER_DATA, &info->user_data,
                                 &info->user_data_count) &&
                  load_any_registers(field, &info->registers, &info->register_count) &&
                  load_word_list(field, "vertex_inputs", MAX_INPUT_WORDS, &inputs, &input_words) &&
                  load_hex(&code, &bytes, &info->code_size);
    info->struct_size = sizeof *info;
    info->code = bytes;
    info->read = reads ? case_read : NULL;
    info->vertex_inputs = (const gcnspv_vertex_input *)inputs;
    info->vertex_input_count = input_words / INPUT_WORDS;
    return loaded && (input_words % INPUT_WORDS == 0 ||
                      JSON_FAIL(field, "vertex_inputs needs three numbers for each"));
}

static bool load_resolve(const json_field *field, gcnspv_resolve_info *info)
{
    uint32_t reads = 0;
    bool loaded = LOAD_FIELDS(field, NUMBER(info, code_address), NUMBER(info, code_size),
                              NUMBER(info, buffer_alignment), NUMBER(info, buffer_address_bits),
                              NUMBER(info, flags), NUMBER(info, border_color_table),
                              WORDS(info, group_counts), WORDS(info, target_scale),
                              WORDS(info, window_size), {"read", &reads, sizeof reads, false},
                              APART("user_data"), APART("registers")) &&
                  load_word_list(field, "user_data", CASE_MAX_USER_DATA, &info->user_data,
                                 &info->user_data_count) &&
                  load_any_registers(field, &info->registers, &info->register_count);
    info->struct_size = sizeof *info;
    info->read = reads ? case_read : NULL;
    return loaded;
}

static bool load_layout(const json_field *field, gcnspv_layout *layout)
{
    layout->struct_size = sizeof *layout;
    return LOAD_FIELDS(field, NUMBER(layout, set), NUMBER(layout, first_binding),
                       NUMBER(layout, push_constant_offset), NUMBER(layout, push_constant_size),
                       NUMBER(layout, table_capacity));
}

/* Leaves out those without a name, which no engine looks at, so that the rest fit. */
static void add_registers(case_stage *stage, const gcnspv_register *registers, uint32_t count)
{
    for (uint32_t i = 0; i < count; i++)
        if (register_has_name(registers[i].offset))
            case_set_register(stage, registers[i].offset, registers[i].value);
}

/* The stage as the engines see it. */
static void describe_stage(const case_call *call, case_stage *stage)
{
    const gcnspv_lift_info *lift = &call->lift;
    const gcnspv_resolve_info *resolve = &call->resolve;
    *stage = (case_stage){.stage = lift->stage,
                          .wave_size = lift->wave_size ? lift->wave_size : 64,
                          .address = resolve->code_address & CASE_ADDRESS_MASK,
                          .code = lift->code,
                          .code_size = lift->code_size,
                          .user_data_count = resolve->user_data_count,
                          .base_vertex_sgpr = lift->base_vertex_sgpr,
                          .base_instance_sgpr = lift->base_instance_sgpr,
                          .draw_index_sgpr = lift->draw_index_sgpr};
    for (uint32_t i = 0; i < resolve->user_data_count; i++)
        stage->user_data[i] = resolve->user_data[i];
    add_registers(stage, lift->registers, lift->register_count);
    add_registers(stage, resolve->registers, resolve->register_count);
}

bool load_captured_stage(guest_case *guest, const json_field *field, gcnspv_stage kind)
{
    json_field lift = json_member(field, "lift");
    json_field resolve = json_member(field, "resolve");
    json_field layout = json_member(field, "layout");
    case_call *call = &guest->capture->calls[guest->stage_count];
    call->lift.isa = guest->isa;
    call->lift.stage = kind;
    if (!json_object(field, NAMES("lift", "resolve", "layout")) || !load_lift(&lift, &call->lift) ||
        (resolve.value && !load_resolve(&resolve, &call->resolve)) ||
        (layout.value && !load_layout(&layout, &call->layout)))
        return false;
    describe_stage(call, &guest->stages[guest->stage_count++]);
    if (call->resolve.border_color_table)
        guest->border_color_table = call->resolve.border_color_table & CASE_ADDRESS_MASK;
    return true;
}

bool load_capture(guest_case *guest, const json_field *field)
{
    json_field host_field = json_member(field, "host");
    case_capture *capture = guest->capture = calloc(1, sizeof *capture);
    if (!capture)
        return JSON_FAIL(field, "out of memory");
    gcnspv_host *host = &capture->host;
    host->struct_size = sizeof *host;
    return LOAD_FIELDS(field, NUMBER(capture, flags), APART("host")) &&
           LOAD_FIELDS(&host_field, NUMBER(host, spirv_version), NUMBER(host, features),
                       NUMBER(host, subgroup_size), NUMBER(host, min_subgroup_size),
                       NUMBER(host, max_subgroup_size), NUMBER(host, subgroup_stages),
                       NUMBER(host, max_workgroup_invocations), WORDS(host, max_workgroup_size),
                       NUMBER(host, max_shared_memory), NUMBER(host, storage_buffer_alignment),
                       NUMBER(host, workarounds));
}

/* A game's code may overlap another stage's, or what resolve read. Only the gaps are filled. */
bool map_captured_code(guest_case *guest, case_error *error)
{
    for (const case_stage *s = guest->stages; s < guest->stages + guest->stage_count; s++) {
        for (size_t at = 0, end = 0; s->address && at < s->code_size; at = end + 1) {
            for (end = at; end < s->code_size && s->address + end <= CASE_ADDRESS_MASK &&
                           !case_find_segment(guest, s->address + end);)
                end++;
            if (end > at &&
                !case_add_segment(guest, s->address + at, s->code + at, end - at, error))
                return false;
        }
    }
    return true;
}
