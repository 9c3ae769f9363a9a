/* Checked access to parsed JSON. Every error starts with the path of the field at fault. Keys and
 * names match in any letter case. */
#ifndef GCNSPV_TOOLS_COMMON_JSON_FIELDS_H
#define GCNSPV_TOOLS_COMMON_JSON_FIELDS_H

#include "tools/common/case.h"

#include <cjson/cJSON.h>

typedef struct json_field {
    const cJSON *value; /* NULL when it is absent */
    char path[128];     /* such as "memory[2].address" */
    case_error *error;
} json_field;

json_field json_member(const json_field *object, const char *key);
json_field json_element(const json_field *array, int index);

/* Puts the field's path before the error's text, and returns false. */
bool json_blame(const json_field *field);
#define JSON_FAIL(field, ...) (case_fail((field)->error, __VA_ARGS__), json_blame(field), false)

/* Each of these fails for an absent field. Lists of names end with NULL. */
#define NAMES(...) ((const char *const[]){__VA_ARGS__, NULL})

/* No key may repeat. NULL `keys` allows any. */
bool json_object(const json_field *field, const char *const *keys);
bool json_array(const json_field *field, int *count);
bool json_string(const json_field *field, const char **text);
bool json_choice(const json_field *field, const char *const *names, int *index);
/* A JSON integer or a "0x..." string. */
bool json_integer(const json_field *field, uint64_t largest, uint64_t *value);
bool json_word(const json_field *field, uint32_t *value);
/* An array of exactly `count` finite numbers. */
bool json_numbers(const json_field *field, int count, double *numbers);

#endif
