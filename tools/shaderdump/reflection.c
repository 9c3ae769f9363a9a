#include "tools/shaderdump/reflection.h"

#include <cjson/cJSON.h>
#include <inttypes.h>
#include <stdio.h>

static const char *const forms[] = {
    [GCNSPV_FORM_PER_LANE] = "per_lane", [GCNSPV_FORM_PACKED] = "packed"};
static const char *const binding_kinds[] = {
    [GCNSPV_BINDING_STORAGE_BUFFER] = "storage_buffer",
    [GCNSPV_BINDING_DATA] = "data",
    [GCNSPV_BINDING_BUFFER_ARRAY] = "buffer_array",
    [GCNSPV_BINDING_PAGE_TABLE] = "page_table",
    [GCNSPV_BINDING_FAULTS] = "faults",
    [GCNSPV_BINDING_GDS] = "gds",
    [GCNSPV_BINDING_LDS] = "lds",
};
static const char *const resource_kinds[] = {
    [GCNSPV_RESOURCE_BUFFER] = "buffer", [GCNSPV_RESOURCE_POINTER] = "pointer",
    [GCNSPV_RESOURCE_CODE] = "code",     [GCNSPV_RESOURCE_SCRATCH] = "scratch",
    [GCNSPV_RESOURCE_TABLE] = "table",
};
static const char *const data_sources[] = {
    [GCNSPV_DATA_USER_SGPR] = "user_sgpr",           [GCNSPV_DATA_CODE_ADDRESS] = "code_address",
    [GCNSPV_DATA_BUFFER_OFFSET] = "buffer_offset",   [GCNSPV_DATA_BUFFER_SIZE] = "buffer_size",
    [GCNSPV_DATA_BUFFER_RECORDS] = "buffer_records", [GCNSPV_DATA_BUFFER_STRIDE] = "buffer_stride",
    [GCNSPV_DATA_BUFFER_MODE] = "buffer_mode",       [GCNSPV_DATA_TABLE_SIZE] = "table_size",
    [GCNSPV_DATA_ALIGNMENT_MASK] = "alignment_mask", [GCNSPV_DATA_ADDRESS_MASK] = "address_mask",
    [GCNSPV_DATA_GROUP_COUNT] = "group_count",
};
static const char *const caveat_kinds[] = {
    [GCNSPV_CAVEAT_FLOAT] = "float",
    [GCNSPV_CAVEAT_LOCKSTEP] = "lockstep",
    [GCNSPV_CAVEAT_DESCRIPTOR] = "descriptor",
    [GCNSPV_CAVEAT_PROGRESS] = "progress",
    [GCNSPV_CAVEAT_RECONVERGENCE] = "reconvergence",
    [GCNSPV_CAVEAT_NAN_BITS] = "nan_bits",
};

static const char *name_in(const char *const *names, size_t count, size_t value)
{
    return value < count && names[value] ? names[value] : "unknown";
}

#define NAME(names, value) name_in(names, sizeof(names) / sizeof *(names), (size_t)(value))

typedef const char *(*flag_name_fn)(uint64_t flag);

static const char *access_name(uint64_t flag)
{
    switch (flag) {
    case GCNSPV_ACCESS_READ: return "read";
    case GCNSPV_ACCESS_WRITE: return "write";
    case GCNSPV_ACCESS_ATOMIC: return "atomic";
    case GCNSPV_ACCESS_FORMATTED: return "formatted";
    case GCNSPV_ACCESS_DEPTH_COMPARE: return "depth_compare";
    default: return "unknown";
    }
}

static const char *resource_flag_name(uint64_t flag)
{
    switch (flag) {
    case GCNSPV_RESOURCE_NULL: return "null";
    case GCNSPV_RESOURCE_UNREADABLE: return "unreadable";
    case GCNSPV_RESOURCE_OPEN_ENDED: return "open_ended";
    default: return "unknown";
    }
}

static uint64_t lowest_flag(uint64_t flags)
{
    return flags & (0 - flags);
}

typedef struct instruction {
    uint32_t offset;
    char text[256];
} instruction;

static void note_line(void *user, uint32_t offset, const char *line)
{
    instruction *wanted = user;
    if (offset == wanted->offset)
        snprintf(wanted->text, sizeof wanted->text, "%s", line);
}

static instruction find_instruction(const gcnspv_lift_info *source, uint32_t offset)
{
    instruction wanted = {.offset = offset};
    gcnspv_disassemble(source, note_line, &wanted);
    return wanted;
}

/* ---- JSON ---- */

/* Remembers whether any item could not be made, so that a document is whole or absent. */
typedef struct writer {
    const gcnspv_module *module;
    const gcnspv_state *state;
    const gcnspv_lift_info *source;
    bool failed;
} writer;

/* A NULL key appends to an array. */
static cJSON *add(writer *w, cJSON *parent, const char *key, cJSON *item)
{
    if (key ? cJSON_AddItemToObjectCS(parent, key, item) : cJSON_AddItemToArray(parent, item))
        return item;
    cJSON_Delete(item);
    w->failed = true;
    return NULL;
}

static void add_text(writer *w, cJSON *parent, const char *key, const char *text)
{
    add(w, parent, key, cJSON_CreateString(text));
}

static void add_number(writer *w, cJSON *parent, const char *key, uint64_t number)
{
    add(w, parent, key, cJSON_CreateNumber((double)number));
}

static void add_hex(writer *w, cJSON *parent, const char *key, uint64_t number)
{
    char text[24];
    snprintf(text, sizeof text, "0x%08" PRIx64, number);
    add_text(w, parent, key, text);
}

static void add_flags(writer *w, cJSON *parent, const char *key, uint64_t flags, flag_name_fn name)
{
    cJSON *list = add(w, parent, key, cJSON_CreateArray());
    for (; flags; flags &= flags - 1)
        add_text(w, list, NULL, name(lowest_flag(flags)));
}

static void add_words(writer *w, cJSON *parent, const char *key, const uint32_t *words,
                      uint32_t count)
{
    cJSON *list = add(w, parent, key, cJSON_CreateArray());
    for (uint32_t i = 0; i < count; i++)
        add_hex(w, list, NULL, words[i]);
}

static void add_resource(writer *w, cJSON *parent, const char *key, uint32_t index)
{
    const gcnspv_resource *resource = gcnspv_state_resource(w->state, index);
    cJSON *object = add(w, parent, key, cJSON_CreateObject());
    add_number(w, object, "index", index);
    add_text(w, object, "kind", NAME(resource_kinds, resource->kind));
    add_flags(w, object, "access", resource->access, access_name);
    add_flags(w, object, "flags", resource->flags, resource_flag_name);
    add_words(w, object, "descriptor", resource->descriptor, resource->descriptor_words);
    add_hex(w, object, "address", resource->address);
    add_number(w, object, "size", resource->size);
    add_number(w, object, "host_offset", resource->host_offset);
    add_number(w, object, "host_range", resource->host_range);
    if (resource->kind == GCNSPV_RESOURCE_TABLE)
        add_number(w, object, "stride", resource->stride);
}

static void add_bindings(writer *w, cJSON *root)
{
    cJSON *list = add(w, root, "bindings", cJSON_CreateArray());
    for (uint32_t i = 0; i < w->module->binding_count; i++) {
        const gcnspv_binding *binding = gcnspv_module_binding(w->module, i);
        cJSON *object = add(w, list, NULL, cJSON_CreateObject());
        add_text(w, object, "kind", NAME(binding_kinds, binding->kind));
        add_number(w, object, "set", binding->set);
        add_number(w, object, "binding", binding->binding);
        add_number(w, object, "descriptor_count", binding->descriptor_count);
        add_flags(w, object, "access", binding->access, access_name);
        if (binding->resource != GCNSPV_NO_RESOURCE)
            add_resource(w, object, "resource", binding->resource);
    }
}

static void add_data(writer *w, cJSON *root, const char *key,
                     const gcnspv_datum *(*get)(const gcnspv_module *, uint32_t))
{
    cJSON *list = add(w, root, key, cJSON_CreateArray());
    const gcnspv_datum *datum;
    for (uint32_t i = 0; (datum = get(w->module, i)); i++) {
        cJSON *object = add(w, list, NULL, cJSON_CreateObject());
        add_text(w, object, "source", NAME(data_sources, datum->source));
        add_number(w, object, "index", datum->index);
        add_hex(w, object, "value", gcnspv_state_datum(w->state, datum));
    }
}

static void add_instruction(writer *w, cJSON *parent, const char *offset_key, const char *text_key,
                            uint32_t offset)
{
    if (offset == GCNSPV_NO_OFFSET)
        return;
    instruction found = find_instruction(w->source, offset);
    add_number(w, parent, offset_key, offset);
    add_text(w, parent, text_key, found.text);
}

static void add_caveats(writer *w, cJSON *root)
{
    cJSON *list = add(w, root, "caveats", cJSON_CreateArray());
    for (uint32_t i = 0; i < w->module->caveat_count; i++) {
        const gcnspv_caveat *caveat = gcnspv_module_caveat(w->module, i);
        cJSON *object = add(w, list, NULL, cJSON_CreateObject());
        add_text(w, object, "kind", NAME(caveat_kinds, caveat->kind));
        add_instruction(w, object, "offset", "instruction", caveat->offset);
        add_text(w, object, "text", caveat->text);
    }
}

static void add_state(writer *w, cJSON *root)
{
    cJSON *resources = add(w, root, "resources", cJSON_CreateArray());
    for (uint32_t i = 0; gcnspv_state_resource(w->state, i); i++)
        add_resource(w, resources, NULL, i);

    cJSON *ranges = add(w, root, "read_ranges", cJSON_CreateArray());
    const gcnspv_range *range;
    for (uint32_t i = 0; (range = gcnspv_state_read_range(w->state, i)); i++) {
        cJSON *object = add(w, ranges, NULL, cJSON_CreateObject());
        add_hex(w, object, "address", range->address);
        add_number(w, object, "size", range->size);
    }

    uint32_t key_words;
    const uint32_t *key = gcnspv_state_key(w->state, &key_words);
    add_words(w, root, "key", key, key_words);
}

char *dump_reflection_json(const gcnspv_module *module, const gcnspv_state *state,
                           const gcnspv_lift_info *source)
{
    writer *w = &(writer){module, state, source, false};
    cJSON *root = cJSON_CreateObject();
    add_text(w, root, "stage", gcnspv_stage_name(module->stage));
    add_text(w, root, "form", NAME(forms, module->form));
    add_instruction(w, root, "form_offset", "form_instruction", module->form_offset);
    add_number(w, root, "word_count", module->word_count);
    add_flags(w, root, "required_features", module->required_features, gcnspv_feature_name);
    add_number(w, root, "required_subgroup_size", module->required_subgroup_size);
    cJSON *workgroup = add(w, root, "workgroup_size", cJSON_CreateArray());
    for (int axis = 0; axis < 3; axis++)
        add_number(w, workgroup, NULL, module->workgroup_size[axis]);
    add_number(w, root, "shared_memory_size", module->shared_memory_size);
    add_number(w, root, "lds_buffer_size", module->lds_buffer_size);
    add_flags(w, root, "paged_access", module->paged_access, access_name);
    add_bindings(w, root);
    add_number(w, root, "push_constant_offset", module->push_constant_offset);
    add_number(w, root, "push_constant_size", module->push_constant_size);
    add_data(w, root, "data", gcnspv_module_data_word);
    add_data(w, root, "constants", gcnspv_module_constant);
    add_caveats(w, root);
    add_state(w, root);

    char *text = w->failed ? NULL : cJSON_Print(root);
    cJSON_Delete(root);
    return text;
}

/* ---- Summary ---- */

static void finish_line_with_flags(uint64_t flags, flag_name_fn name)
{
    if (!flags)
        fputs(" none", stdout);
    for (; flags; flags &= flags - 1)
        printf(" %s", name(lowest_flag(flags)));
    putchar('\n');
}

static void print_binding(const gcnspv_binding *binding, const gcnspv_state *state)
{
    printf("  set %u binding %u: ", binding->set, binding->binding);
    if (binding->resource == GCNSPV_NO_RESOURCE) {
        printf("%s,", NAME(binding_kinds, binding->kind));
    } else {
        const gcnspv_resource *resource = gcnspv_state_resource(state, binding->resource);
        printf("%s at 0x%" PRIx64 ", %s%" PRIu64 " bytes,", NAME(resource_kinds, resource->kind),
               resource->address, resource->flags & GCNSPV_RESOURCE_OPEN_ENDED ? "up to " : "",
               resource->size);
    }
    finish_line_with_flags(binding->access, access_name);
}

static void print_cause(const gcnspv_lift_info *source, uint32_t offset)
{
    if (offset == GCNSPV_NO_OFFSET)
        return;
    instruction found = find_instruction(source, offset);
    printf("    because of 0x%04x: %s\n", offset, found.text);
}

void dump_print_summary(const gcnspv_module *module, const gcnspv_state *state,
                        const gcnspv_lift_info *source)
{
    const uint32_t *size = module->workgroup_size;
    printf("%s: %zu words of SPIR-V, in the %s form\n", gcnspv_stage_name(module->stage),
           module->word_count, NAME(forms, module->form));
    print_cause(source, module->form_offset);
    printf("  workgroup: %u x %u x %u, with %u bytes of shared memory\n", size[0], size[1], size[2],
           module->shared_memory_size);
    fputs("  features:", stdout);
    finish_line_with_flags(module->required_features, gcnspv_feature_name);
    printf("  data: %u bytes, %u of them push constants\n", module->data_size,
           module->push_constant_size);
    for (uint32_t i = 0; i < module->binding_count; i++)
        print_binding(gcnspv_module_binding(module, i), state);
    for (uint32_t i = 0; i < module->caveat_count; i++) {
        const gcnspv_caveat *caveat = gcnspv_module_caveat(module, i);
        printf("  caveat: %s\n", caveat->text);
        print_cause(source, caveat->offset);
    }
}
