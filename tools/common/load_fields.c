#include "tools/common/load.h"
#include "tools/common/register_names.h"

#include <stdlib.h>
#include <string.h>
#include <strings.h>

#define MAX_SCALE 16

bool load_address(const json_field *object, uint64_t *address)
{
    json_field field = json_member(object, "address");
    return json_integer(&field, CASE_ADDRESS_MASK, address);
}

bool load_words(const json_field *field, int fewest, int most, uint32_t *words)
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

/* The text has been checked. */
static void decode_hex(const char *text, uint8_t *bytes, size_t *size)
{
    for (; *text; text += 2)
        bytes[(*size)++] = (uint8_t)strtoul((char[]){text[0], text[1], '\0'}, NULL, 16);
}

bool load_hex(const json_field *field, uint8_t **bytes, size_t *size)
{
    int count = 0, index = 0;
    size_t digits = 0;
    if (!json_array(field, &count))
        return false;
    for (const cJSON *line = field->value->child; line; line = line->next, index++) {
        const char *text = cJSON_GetStringValue(line);
        if (!text || strlen(text) % 2 || text[strspn(text, "0123456789abcdefABCDEF")]) {
            json_field element = json_element(field, index);
            return JSON_FAIL(&element, "must be a string of pairs of hexadecimal digits");
        }
        digits += strlen(text);
    }
    *size = 0;
    *bytes = malloc(digits / 2 + 1);
    for (const cJSON *line = field->value->child; line && *bytes; line = line->next)
        decode_hex(line->valuestring, *bytes, size);
    return *bytes || JSON_FAIL(field, "out of memory");
}

bool load_scale(const json_field *object, float scale[2])
{
    json_field field = json_member(object, "scale");
    double factors[2];
    if (!field.value)
        return true;
    if (!json_numbers(&field, 2, factors))
        return false;
    for (int axis = 0; axis < 2; axis++) {
        if (factors[axis] < 1.0 / MAX_SCALE || factors[axis] > MAX_SCALE)
            return JSON_FAIL(&field, "a factor must be from 1/%d to %d", MAX_SCALE, MAX_SCALE);
        scale[axis] = (float)factors[axis];
    }
    return true;
}

bool load_registers(const json_field *registers, case_stage *stage)
{
    if (!registers->value)
        return true;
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
