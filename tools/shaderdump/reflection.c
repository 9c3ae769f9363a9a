#include "tools/shaderdump/reflection.h"

#include "tools/shaderdump/assembly.h"
#include "tools/shaderdump/json.h"

#include <gcnspv/cache.h>
#include <inttypes.h>
#include <stdio.h>

typedef struct writer {
    const gcnspv_module *module;
    const gcnspv_state *state;
    const gcnspv_lift_info *source;
} writer;

static void add_resource(const writer *w, cJSON *parent, const char *key, uint32_t index)
{
    cJSON *object = put_object(parent, key);
    put_number(object, "index", index);
    if (!w->state)
        return;
    const gcnspv_resource *resource = gcnspv_state_resource(w->state, index);
    put_text(object, "kind", resource_kind_name(resource->kind));
    put_flags(object, "access", resource->access, access_name);
    put_flags(object, "flags", resource->flags, resource_flag_name);
    put_words(object, "descriptor", resource->descriptor, resource->descriptor_words);
    put_hex(object, "address", resource->address);
    put_number(object, "size", resource->size);
    put_number(object, "host_offset", resource->host_offset);
    put_number(object, "host_range", resource->host_range);
    if (resource->kind == GCNSPV_RESOURCE_SAMPLER)
        put_words(object, "border_color", resource->border_color, 4);
    if (resource->kind == GCNSPV_RESOURCE_TABLE || resource->kind == GCNSPV_RESOURCE_IMAGE_TABLE ||
        resource->kind == GCNSPV_RESOURCE_SAMPLER_TABLE)
        put_number(object, "stride", resource->stride);
}

static void add_view(const gcnspv_binding *binding, cJSON *object)
{
    bool is_image = binding->kind == GCNSPV_BINDING_SAMPLED_IMAGE ||
                    binding->kind == GCNSPV_BINDING_STORAGE_IMAGE;
    if (binding->kind == GCNSPV_BINDING_UNIFORM_TEXEL_BUFFER ||
        binding->kind == GCNSPV_BINDING_STORAGE_TEXEL_BUFFER)
        put_number(object, "vulkan_format", binding->view_type);
    if (!is_image && binding->kind != GCNSPV_BINDING_SAMPLER)
        return;
    put_flags(object, "flags", binding->flags, view_flag_name);
    put_text(object, "type", scalar_type_name(binding->type));
    if (is_image) {
        put_text(object, "view_type", view_type_name(binding->view_type));
        put_number(object, "level_count", binding->level_count);
    }
}

static void add_bindings(const writer *w, cJSON *root)
{
    cJSON *list = put_array(root, "bindings");
    for (uint32_t i = 0; i < w->module->binding_count; i++) {
        const gcnspv_binding *binding = gcnspv_module_binding(w->module, i);
        cJSON *object = put_object(list, NULL);
        put_text(object, "kind", binding_kind_name(binding->kind));
        put_number(object, "set", binding->set);
        put_number(object, "binding", binding->binding);
        put_number(object, "descriptor_count", binding->descriptor_count);
        put_flags(object, "access", binding->access, access_name);
        add_view(binding, object);
        if (binding->resource != GCNSPV_NO_RESOURCE)
            add_resource(w, object, "resource", binding->resource);
    }
}

static void add_data(const writer *w, cJSON *root, const char *key,
                     const gcnspv_datum *(*get)(const gcnspv_module *, uint32_t))
{
    cJSON *list = put_array(root, key);
    const gcnspv_datum *datum;
    for (uint32_t i = 0; (datum = get(w->module, i)); i++) {
        cJSON *object = put_object(list, NULL);
        put_text(object, "source", data_source_name(datum->source));
        put_number(object, "index", datum->index);
        if (w->state)
            put_hex(object, "value", gcnspv_state_datum(w->state, datum));
    }
}

static void add_instruction(const writer *w, cJSON *parent, const char *offset_key,
                            const char *text_key, uint32_t offset)
{
    if (offset == GCNSPV_NO_OFFSET)
        return;
    instruction_text found = disassemble_one(w->source, offset);
    put_number(parent, offset_key, offset);
    put_text(parent, text_key, found.text);
}

static void add_caveats(const writer *w, cJSON *root)
{
    cJSON *list = put_array(root, "caveats");
    for (uint32_t i = 0; i < w->module->caveat_count; i++) {
        const gcnspv_caveat *caveat = gcnspv_module_caveat(w->module, i);
        cJSON *object = put_object(list, NULL);
        put_text(object, "kind", caveat_kind_name(caveat->kind));
        add_instruction(w, object, "offset", "instruction", caveat->offset);
        put_text(object, "text", caveat->text);
    }
}

static void add_state(const writer *w, cJSON *root)
{
    cJSON *resources = put_array(root, "resources");
    for (uint32_t i = 0; gcnspv_state_resource(w->state, i); i++)
        add_resource(w, resources, NULL, i);

    cJSON *ranges = put_array(root, "read_ranges");
    const gcnspv_range *range;
    for (uint32_t i = 0; (range = gcnspv_state_read_range(w->state, i)); i++) {
        cJSON *object = put_object(ranges, NULL);
        put_hex(object, "address", range->address);
        put_number(object, "size", range->size);
    }

    uint32_t key_words;
    const uint32_t *key = gcnspv_state_key(w->state, &key_words);
    put_words(root, "key", key, key_words);
}

static void add_assumptions(const gcnspv_module *module, cJSON *root)
{
    cJSON *list = put_array(root, "assumptions");
    for (uint32_t i = 0; i < module->caveat_count; i++)
        if (gcnspv_module_caveat(module, i)->kind == GCNSPV_CAVEAT_ASSUMED)
            put_text(list, NULL, gcnspv_module_caveat(module, i)->text);
}

static void add_varyings(const gcnspv_module *module, cJSON *root, const char *key,
                         const gcnspv_varying *(*get)(const gcnspv_module *, uint32_t))
{
    cJSON *list = put_array(root, key);
    const gcnspv_varying *varying;
    for (uint32_t i = 0; (varying = get(module, i)); i++) {
        cJSON *object = put_object(list, NULL);
        put_text(object, "kind", varying_kind_name(varying->kind));
        put_number(object, "location", varying->location);
        put_number(object, "index", varying->index);
        put_number(object, "components", varying->components);
        put_text(object, "type", scalar_type_name(varying->type));
        put_text(object, "interpolation", interpolation_name(varying->interpolation));
    }
}

static void add_graphics(const gcnspv_module *module, cJSON *root)
{
    put_flags(root, "flags", module->flags, module_flag_name);
    add_varyings(module, root, "inputs", gcnspv_module_input);
    add_varyings(module, root, "outputs", gcnspv_module_output);
    put_hex(root, "targets_written", module->targets_written);
    put_number(root, "clip_distance_count", module->clip_distance_count);
    put_number(root, "cull_distance_count", module->cull_distance_count);
    put_text(root, "topology", topology_name(module->topology));
    put_number(root, "patch_control_points", module->patch_control_points);
}

static void put_hash(cJSON *root, const char *key, const void *bytes, size_t size)
{
    char text[24];
    snprintf(text, sizeof text, "0x%016" PRIx64, gcnspv_hash(bytes, size));
    put_text(root, key, text);
}

cJSON *dump_reflection(const gcnspv_module *module, const gcnspv_state *state,
                       const gcnspv_lift_info *source)
{
    const writer *w = &(writer){module, state, source};
    cJSON *root = cJSON_CreateObject();
    put_text(root, "stage", module_name(module));
    put_text(root, "vulkan_stage", vulkan_stage_name(module->vulkan_stage));
    put_text(root, "form", form_name(module->form));
    add_instruction(w, root, "form_offset", "form_instruction", module->form_offset);
    if (source)
        put_hash(root, "shader_hash", source->code, source->code_size);
    put_hash(root, "module_hash", module->words, module->word_count * sizeof *module->words);
    put_number(root, "word_count", module->word_count);
    put_flags(root, "required_features", module->required_features, gcnspv_feature_name);
    put_number(root, "required_subgroup_size", module->required_subgroup_size);
    cJSON *workgroup = put_array(root, "workgroup_size");
    for (int axis = 0; axis < 3; axis++)
        put_number(workgroup, NULL, module->workgroup_size[axis]);
    put_number(root, "shared_memory_size", module->shared_memory_size);
    put_number(root, "lds_buffer_size", module->lds_buffer_size);
    put_flags(root, "paged_access", module->paged_access, access_name);
    if (module->stage != GCNSPV_STAGE_COMPUTE)
        add_graphics(module, root);
    add_bindings(w, root);
    put_number(root, "data_size", module->data_size);
    put_number(root, "push_constant_offset", module->push_constant_offset);
    put_number(root, "push_constant_size", module->push_constant_size);
    add_data(w, root, "data", gcnspv_module_data_word);
    add_data(w, root, "constants", gcnspv_module_constant);
    add_caveats(w, root);
    add_assumptions(module, root);
    if (state)
        add_state(w, root);
    return root;
}
