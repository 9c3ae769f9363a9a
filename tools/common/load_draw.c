/* Reads the `draw` of case.json, and gives every stage the whole draw state. */
#include "tools/common/load.h"

#include <inttypes.h>

enum {
    MAX_SIZE = 16384,
    MAX_LAYERS = 2048,
    MAX_SAMPLES = 16,
    VGPRS = 256,
    FIRST_CONTEXT_REGISTER = 0xa000,
    PIXEL_INPUTS = 32,
    COLOR_INFO_STRIDE = 15
};

/* An absent field leaves the value alone. */
static bool load_optional(const json_field *object, const char *key, uint32_t *value)
{
    json_field field = json_member(object, key);
    return !field.value || json_word(&field, value);
}

/* The field is needed unless the value has a default already. */
static bool load_count(const json_field *object, const char *key, uint32_t most, uint32_t *value)
{
    json_field field = json_member(object, key);
    if ((field.value || !*value) && !json_word(&field, value))
        return false;
    return (*value >= 1 && *value <= most) ||
           JSON_FAIL(&field, "must be from 1 to %u, not %u", most, *value);
}

static bool check_mapped(const guest_case *guest, const json_field *field, uint64_t address,
                         uint64_t size, uint32_t alignment)
{
    if (address % alignment)
        return JSON_FAIL(field, "the address must be a multiple of %u", alignment);
    return case_memory(guest, address, size) ||
           JSON_FAIL(field, "no segment of memory holds the %" PRIu64 " bytes at 0x%" PRIx64, size,
                     address);
}

static bool load_indices(guest_case *guest, const json_field *object)
{
    case_draw *draw = &guest->draw;
    json_field field = json_member(object, "indices");
    json_field type = json_member(&field, "type");
    int is_wide;
    if (!field.value)
        return true;
    if (!json_object(&field, NAMES("address", "type")) ||
        !load_address(&field, &draw->index_address) ||
        !json_choice(&type, NAMES("u16", "u32"), &is_wide))
        return false;
    draw->index_size = is_wide ? 4 : 2;
    return check_mapped(guest, &field, draw->index_address,
                        (uint64_t)draw->vertices * draw->index_size, draw->index_size);
}

static bool load_indirect(guest_case *guest, const json_field *field)
{
    case_draw *draw = &guest->draw;
    uint32_t command_size = draw->index_size ? 20 : 16;
    draw->indirect_count = 1;
    draw->indirect_stride = command_size;
    if (!json_object(field, NAMES("address", "count", "stride")) ||
        !load_address(field, &draw->indirect_address) ||
        !load_count(field, "count", UINT16_MAX, &draw->indirect_count) ||
        !load_optional(field, "stride", &draw->indirect_stride))
        return false;
    if (draw->indirect_stride < command_size || draw->indirect_stride % 4)
        return JSON_FAIL(field, "the stride must be a multiple of 4, from %u on", command_size);
    return check_mapped(guest, field, draw->indirect_address,
                        (draw->indirect_count - 1ull) * draw->indirect_stride + command_size, 4);
}

static bool load_vertices(guest_case *guest, const json_field *field)
{
    case_draw *draw = &guest->draw;
    json_field indirect = json_member(field, "indirect");
    json_field vertices = json_member(field, "vertices");
    if (indirect.value) {
        for (const char *const *key =
                 NAMES("vertices", "instances", "base_vertex", "base_instance");
             *key; key++)
            if (json_member(field, *key).value)
                return JSON_FAIL(field, "an indirect draw takes its %s from memory", *key);
        return load_indices(guest, field) && load_indirect(guest, &indirect);
    }
    draw->instances = 1;
    return json_word(&vertices, &draw->vertices) &&
           load_optional(field, "instances", &draw->instances) &&
           load_optional(field, "base_vertex", &draw->base_vertex) &&
           load_optional(field, "base_instance", &draw->base_instance) &&
           load_indices(guest, field);
}

static bool load_format(const json_field *field, target_format *format)
{
    const char *name;
    return json_string(field, &name) &&
           (target_format_parse(name, format) ||
            JSON_FAIL(field, "\"%.60s\" is not %s", name, target_format_help));
}

static bool load_attribute(guest_case *guest, const json_field *field, uint32_t location)
{
    case_attribute *attribute = &guest->draw.attributes[location];
    gcnspv_vertex_input *input = &guest->draw.vertex_inputs[location];
    json_field format = json_member(field, "format");
    json_field step = json_member(field, "step");
    int is_instanced = 0;
    *input = (gcnspv_vertex_input){.location = location, .components = 4};
    if (!json_object(field, NAMES("address", "format", "stride", "step", "vgpr", "components")) ||
        !load_address(field, &attribute->address) || !load_format(&format, &attribute->format) ||
        (step.value && !json_choice(&step, NAMES("vertex", "instance"), &is_instanced)) ||
        !load_count(field, "components", 4, &input->components) ||
        !load_count(field, "vgpr", VGPRS - input->components, &input->first_vgpr))
        return false;
    uint32_t number = attribute->format.number_format;
    if (number == GCNSPV_NUMBER_UINT || number == GCNSPV_NUMBER_SINT)
        return JSON_FAIL(&format, "an attribute gives floats, so it can't be of integers");
    attribute->is_instanced = is_instanced;
    uint32_t size = attribute->stride = target_format_bytes(&attribute->format);
    return load_optional(field, "stride", &attribute->stride) &&
           check_mapped(guest, field, attribute->address, size, size < 4 ? size : 4);
}

static bool load_attributes(guest_case *guest, const json_field *field)
{
    json_field list = json_member(field, "attributes");
    int count = 0;
    if (list.value && !json_array(&list, &count))
        return false;
    if (count > CASE_MAX_ATTRIBUTES)
        return JSON_FAIL(&list, "a draw has at most %d", CASE_MAX_ATTRIBUTES);
    for (int i = 0; i < count; i++) {
        json_field attribute = json_element(&list, i);
        if (!load_attribute(guest, &attribute, guest->draw.attribute_count++))
            return false;
    }
    return true;
}

/* A target is a format's name, or an object that also says what it is cleared to. */
static bool load_color_target(const json_field *field, case_target *target)
{
    bool is_object = cJSON_IsObject(field->value);
    json_field format = is_object ? json_member(field, "format") : *field;
    json_field clear = json_member(field, "clear");
    if (cJSON_IsNull(field->value))
        return true;
    if ((is_object && !json_object(field, NAMES("format", "clear"))) ||
        !load_format(&format, &target->format))
        return false;
    return !is_object || !clear.value || json_numbers(&clear, 4, target->clear);
}

static bool load_depth_stencil(const json_field *field, case_target *targets)
{
    json_field depth = json_member(field, "depth");
    json_field stencil = json_member(field, "stencil");
    uint64_t stencil_clear = 0;
    if (depth.value) {
        double clear = cJSON_GetNumberValue(depth.value);
        if (!(clear >= 0 && clear <= 1))
            return JSON_FAIL(&depth, "must be the depth to clear to, from 0 to 1");
        target_format_parse("r32_float", &targets[CASE_DEPTH].format);
        targets[CASE_DEPTH].clear[0] = clear;
    }
    if (!stencil.value)
        return true;
    bool valid = json_integer(&stencil, UINT8_MAX, &stencil_clear);
    target_format_parse("r8_uint", &targets[CASE_STENCIL].format);
    targets[CASE_STENCIL].clear[0] = (double)stencil_clear;
    return valid;
}

static bool load_targets(case_draw *draw, const json_field *field)
{
    json_field list = json_member(field, "targets");
    int count = 0;
    draw->layers = draw->samples = 1;
    if (!load_count(field, "width", MAX_SIZE, &draw->size[0]) ||
        !load_count(field, "height", MAX_SIZE, &draw->size[1]) ||
        !load_count(field, "layers", MAX_LAYERS, &draw->layers) ||
        !load_count(field, "samples", MAX_SAMPLES, &draw->samples) ||
        !load_scale(field, draw->scale) || (list.value && !json_array(&list, &count)))
        return false;
    if (draw->samples & (draw->samples - 1))
        return JSON_FAIL(field, "samples must be a power of two, not %u", draw->samples);
    if (count > CASE_COLOR_TARGETS)
        return JSON_FAIL(&list, "a draw has at most %d", CASE_COLOR_TARGETS);
    for (int i = 0; i < count; i++) {
        json_field target = json_element(&list, i);
        if (!load_color_target(&target, &draw->targets[i]))
            return false;
    }
    return load_depth_stencil(field, draw->targets);
}

static bool set_if_absent(case_stage *stage, uint32_t offset, uint32_t value)
{
    case_find_register(stage, offset, &value);
    return case_set_register(stage, offset, value);
}

static bool share_registers(const case_stage *from, uint32_t first_offset, case_stage *to)
{
    bool fits = true;
    for (uint32_t i = 0; i < from->register_count; i++)
        if (from->registers[i].offset >= first_offset)
            fits &= set_if_absent(to, from->registers[i].offset, from->registers[i].value);
    return fits;
}

/* The GPU has one set of context registers, wherever the file lists them. */
static bool complete_registers(guest_case *guest, const json_field *field)
{
    json_field registers = json_member(field, "registers");
    case_stage shared = {.stage = GCNSPV_STAGE_VERTEX};
    if (!load_registers(&registers, &shared))
        return false;
    bool fits = true;
    for (uint32_t i = 0; i < guest->stage_count; i++)
        fits &= share_registers(&guest->stages[i], FIRST_CONTEXT_REGISTER, &shared);
    /* The library would take an absent one to mean the parameter of the same number. */
    for (uint32_t i = 0; i < PIXEL_INPUTS; i++)
        fits &= set_if_absent(&shared, GCNSPV_REG_SPI_PS_INPUT_CNTL_0 + i, 0);
    for (uint32_t i = 0; i < CASE_COLOR_TARGETS; i++)
        fits &= set_if_absent(&shared, GCNSPV_REG_CB_COLOR0_INFO + i * COLOR_INFO_STRIDE,
                              target_format_register(&guest->draw.targets[i].format));
    for (uint32_t i = 0; i < guest->stage_count; i++)
        fits &= share_registers(&shared, 0, &guest->stages[i]);
    return fits || JSON_FAIL(field, "has more than %d registers", CASE_MAX_REGISTERS);
}

bool load_draw(guest_case *guest, const json_field *field)
{
    return json_object(field,
                       NAMES("vertices", "instances", "width", "height", "targets", "registers",
                             "base_vertex", "base_instance", "indices", "indirect", "layers",
                             "samples", "depth", "stencil", "scale", "attributes")) &&
           load_attributes(guest, field) && load_vertices(guest, field) &&
           load_targets(&guest->draw, field) && complete_registers(guest, field);
}
