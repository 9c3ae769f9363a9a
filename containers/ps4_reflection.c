/* The reflection at the end of a .sb file. Lifting needs none of it, so one that is cut short or
 * absent is just empty. */
#include "containers/container.h"

enum {
    BUFFER_COUNT = 0x00,
    CONSTANT_COUNT = 0x04,
    MEMBER_COUNT = 0x08,
    SAMPLER_COUNT = 0x0c,
    INPUT_COUNT = 0x10,
    OUTPUT_COUNT = 0x11,
    DEFAULTS_SIZE = 0x14,
    STRINGS_SIZE = 0x18,
    COUNTS_SIZE = 0x1c
};
enum { ATTRIBUTE_MEANING = 1, ATTRIBUTE_INDEX = 3, ATTRIBUTE_NAME = 8, ATTRIBUTE_SIZE = 16 };
enum { NO_BUILT_IN = 36, FIRST_VARYING_SEMANTIC = 15, MAX_NAME_SIZE = 1024 };

static uint64_t attributes_start(span s, uint64_t at)
{
    return COUNTS_SIZE + 24 * (uint64_t)u32_at(s, at + BUFFER_COUNT) +
           32 * (uint64_t)u32_at(s, at + CONSTANT_COUNT) +
           36 * (uint64_t)u32_at(s, at + MEMBER_COUNT) +
           16 * (uint64_t)u32_at(s, at + SAMPLER_COUNT);
}

static uint64_t attribute_count(span s, uint64_t at)
{
    return (uint64_t)u8_at(s, at + INPUT_COUNT) + u8_at(s, at + OUTPUT_COUNT);
}

uint64_t reflection_size(span s, uint64_t at)
{
    uint64_t size = attributes_start(s, at) + ATTRIBUTE_SIZE * attribute_count(s, at) +
                    u32_at(s, at + DEFAULTS_SIZE) + u32_at(s, at + STRINGS_SIZE);
    return span_holds(s, at, size) ? size : 0;
}

/* The offset counts from its own place. */
static const char *name_at(span reflection, uint64_t field)
{
    uint64_t at = field + u32_at(reflection, field);
    if (at == field || at >= reflection.size)
        return NULL;
    size_t room = (size_t)(reflection.size - at);
    const char *name = (const char *)reflection.bytes + at;
    return memchr(name, '\0', room < MAX_NAME_SIZE ? room : MAX_NAME_SIZE) ? name : NULL;
}

void read_attribute_names(span s, uint64_t at, gcnspv_container *c)
{
    if (c->status != GCNSPV_OK || !reflection_size(s, at))
        return;
    span reflection = {s.bytes + at, (size_t)reflection_size(s, at)};
    for (uint64_t i = 0; i < attribute_count(s, at); i++) {
        uint64_t record = attributes_start(s, at) + ATTRIBUTE_SIZE * i;
        if (u8_at(reflection, record + ATTRIBUTE_MEANING) != NO_BUILT_IN)
            continue;
        bool is_input = i < u8_at(reflection, INPUT_COUNT);
        unsigned number = u8_at(reflection, record + ATTRIBUTE_INDEX);
        if (!is_input || c->role == GCNSPV_ROLE_PIXEL)
            number += FIRST_VARYING_SEMANTIC;
        const gcnspv_semantic *semantics = is_input ? c->inputs : c->outputs;
        const char **names = is_input ? c->input_names : c->output_names;
        for (uint32_t k = 0; k < (is_input ? c->input_count : c->output_count); k++)
            if (semantics[k].number == number)
                names[k] = name_at(reflection, record + ATTRIBUTE_NAME);
    }
}
