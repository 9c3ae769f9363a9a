#include "tools/shaderdump/reflection.h"

#include "tools/shaderdump/json.h"

#include <string.h>

static void add_semantics(cJSON *parent, const char *key, const gcnspv_semantic *semantics,
                          const char *const *names, uint32_t count)
{
    cJSON *list = put_array(parent, key);
    for (const gcnspv_semantic *semantic = semantics; semantic < semantics + count; semantic++) {
        cJSON *object = put_object(list, NULL);
        const char *name = names[semantic - semantics];
        if (name)
            put_foreign_text(object, "name", name, strlen(name));
        put_number(object, "number", semantic->number);
        put_number(object, "index", semantic->index);
        put_number(object, "components", semantic->components);
        put_flags(object, "flags", semantic->flags, semantic_flag_name);
        put_number(object, "default", semantic->defaults[0]);
        if (semantic->flags & GCNSPV_SEMANTIC_HALF_HIGH)
            put_number(object, "high_default", semantic->defaults[1]);
    }
}

void dump_add_container(cJSON *object, const gcnspv_container *container)
{
    cJSON *registers = put_array(object, "registers");
    for (uint32_t i = 0; i < container->register_count; i++) {
        cJSON *entry = put_object(registers, NULL);
        put_hex(entry, "offset", container->registers[i].offset);
        put_hex(entry, "value", container->registers[i].value);
    }
    add_semantics(object, "input_semantics", container->inputs, container->input_names,
                  container->input_count);
    add_semantics(object, "output_semantics", container->outputs, container->output_names,
                  container->output_count);
    cJSON *slots = put_array(object, "usage_slots");
    for (uint32_t i = 0; i < container->slot_count; i++) {
        const gcnspv_usage_slot *slot = &container->slots[i];
        cJSON *entry = put_object(slots, NULL);
        put_text(entry, "usage", usage_name((gcnspv_usage)slot->usage));
        put_number(entry, "api_slot", slot->api_slot);
        put_number(entry, "first_word", slot->first_word);
        put_number(entry, "word_count", slot->word_count);
    }
    if (container->source)
        put_foreign_text(object, "source", container->source, container->source_size);
}
