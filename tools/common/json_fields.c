#include "tools/common/json_fields.h"

#include <errno.h>
#include <inttypes.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>

json_field json_member(const json_field *object, const char *key)
{
    json_field member = {.value = cJSON_GetObjectItem(object->value, key), .error = object->error};
    (void)snprintf(member.path, sizeof member.path, "%.60s%s%.60s", object->path,
                   *object->path ? "." : "", key);
    return member;
}

json_field json_element(const json_field *array, int index)
{
    json_field element = {.value = cJSON_GetArrayItem(array->value, index), .error = array->error};
    (void)snprintf(element.path, sizeof element.path, "%.100s[%d]", array->path, index);
    return element;
}

bool json_blame(const json_field *field)
{
    return case_fail(field->error, "%s: %s", *field->path ? field->path : "the top level",
                     field->error->text);
}

static bool wrong_kind(const json_field *field, const char *wanted)
{
    if (!field->value)
        return JSON_FAIL(field, "is missing");
    char *found = cJSON_PrintUnformatted(field->value);
    case_fail(field->error, "must be %s, not %.60s", wanted, found ? found : "this");
    cJSON_free(found);
    return json_blame(field);
}

static int find_name(const char *const *names, const char *name)
{
    for (int i = 0; names[i]; i++)
        if (strcasecmp(names[i], name) == 0)
            return i;
    return -1;
}

/* Ends the error's text with the names that would have been right. */
static bool list_names(const json_field *field, const char *const *names)
{
    for (int i = 0; names[i]; i++)
        case_fail(field->error, "%s%s%s", field->error->text, i ? ", " : " ", names[i]);
    return json_blame(field);
}

bool json_object(const json_field *field, const char *const *keys)
{
    if (!cJSON_IsObject(field->value))
        return wrong_kind(field, "an object");
    for (const cJSON *child = field->value->child; child; child = child->next) {
        json_field member = json_member(field, child->string);
        if (keys && find_name(keys, child->string) < 0) {
            case_fail(field->error, "unknown key; the keys here are");
            return list_names(&member, keys);
        }
        if (member.value != child)
            return JSON_FAIL(&member, "is given twice");
    }
    return true;
}

bool json_array(const json_field *field, int *count)
{
    *count = cJSON_GetArraySize(field->value);
    return cJSON_IsArray(field->value) || wrong_kind(field, "an array");
}

bool json_string(const json_field *field, const char **text)
{
    *text = cJSON_GetStringValue(field->value);
    return *text || wrong_kind(field, "a string");
}

bool json_choice(const json_field *field, const char *const *names, int *index)
{
    const char *text;
    if (!json_string(field, &text))
        return false;
    *index = find_name(names, text);
    if (*index >= 0)
        return true;
    case_fail(field->error, "\"%.60s\" is not one of", text);
    return list_names(field, names);
}

static bool is_hexadecimal(const char *text)
{
    return text && strncasecmp(text, "0x", 2) == 0 && text[2] &&
           text[2 + strspn(text + 2, "0123456789abcdefABCDEF")] == '\0';
}

bool json_integer(const json_field *field, uint64_t largest, uint64_t *value)
{
    const char *text = cJSON_GetStringValue(field->value);
    double number = cJSON_GetNumberValue(field->value); /* NaN for anything but a number */
    bool fits = number >= 0 && number < 0x1p64;
    *value = fits ? (uint64_t)number : UINT64_MAX;
    if (is_hexadecimal(text)) {
        errno = 0;
        *value = strtoull(text, NULL, 16);
        fits = errno != ERANGE;
    } else if (number != floor(number)) {
        return wrong_kind(field, "an integer or a \"0x...\" string");
    }
    if (fits && *value <= largest)
        return true;
    char range[48];
    (void)snprintf(range, sizeof range, "from 0 to 0x%" PRIx64, largest);
    return wrong_kind(field, range);
}

bool json_word(const json_field *field, uint32_t *value)
{
    uint64_t wide;
    bool valid = json_integer(field, UINT32_MAX, &wide);
    *value = (uint32_t)wide;
    return valid;
}

bool json_numbers(const json_field *field, int count, double *numbers)
{
    int found;
    if (!json_array(field, &found))
        return false;
    if (found != count)
        return JSON_FAIL(field, "has %d numbers, and must have %d", found, count);
    for (int i = 0; i < count; i++) {
        json_field element = json_element(field, i);
        numbers[i] = cJSON_GetNumberValue(element.value);
        if (!isfinite(numbers[i]))
            return wrong_kind(&element, "a finite number");
    }
    return true;
}
