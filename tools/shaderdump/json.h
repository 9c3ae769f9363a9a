/* Short forms of cJSON's calls. A NULL key appends to an array. */
#ifndef GCNSPV_TOOLS_SHADERDUMP_JSON_H
#define GCNSPV_TOOLS_SHADERDUMP_JSON_H

#include "tools/shaderdump/names.h"

#include <cjson/cJSON.h>

/* Makes cJSON stop the program when memory runs out, so that a document is never partial. */
void json_init(void);

cJSON *put_object(cJSON *parent, const char *key);
cJSON *put_array(cJSON *parent, const char *key);
void put_text(cJSON *parent, const char *key, const char *text);
/* For bytes from outside, which may not be UTF-8. */
void put_foreign_text(cJSON *parent, const char *key, const char *text, size_t size);
void put_number(cJSON *parent, const char *key, uint64_t number);
void put_hex(cJSON *parent, const char *key, uint64_t number);
void put_words(cJSON *parent, const char *key, const uint32_t *words, uint32_t count);
void put_flags(cJSON *parent, const char *key, uint64_t flags, flag_name_fn name);

#endif
