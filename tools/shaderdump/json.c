#include "tools/shaderdump/json.h"

#include "tools/shaderdump/support.h"

#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>

static void *allocate(size_t size)
{
    return checked(malloc(size));
}

void json_init(void)
{
    cJSON_InitHooks(&(cJSON_Hooks){allocate, free});
}

static cJSON *add(cJSON *parent, const char *key, cJSON *item)
{
    if (key)
        cJSON_AddItemToObjectCS(parent, key, item);
    else
        cJSON_AddItemToArray(parent, item);
    return item;
}

cJSON *put_object(cJSON *parent, const char *key)
{
    return add(parent, key, cJSON_CreateObject());
}

cJSON *put_array(cJSON *parent, const char *key)
{
    return add(parent, key, cJSON_CreateArray());
}

void put_text(cJSON *parent, const char *key, const char *text)
{
    add(parent, key, text ? cJSON_CreateString(text) : cJSON_CreateNull());
}

void put_foreign_text(cJSON *parent, const char *key, const char *text, size_t size)
{
    char *safe = escaped(text, size, "\t\n\r");
    put_text(parent, key, safe);
    free(safe);
}

void put_number(cJSON *parent, const char *key, uint64_t number)
{
    add(parent, key, cJSON_CreateNumber((double)number));
}

void put_hex(cJSON *parent, const char *key, uint64_t number)
{
    char text[24];
    snprintf(text, sizeof text, "0x%08" PRIx64, number);
    put_text(parent, key, text);
}

void put_words(cJSON *parent, const char *key, const uint32_t *words, uint32_t count)
{
    cJSON *list = put_array(parent, key);
    for (uint32_t i = 0; i < count; i++)
        put_hex(list, NULL, words[i]);
}

void put_flags(cJSON *parent, const char *key, uint64_t flags, flag_name_fn name)
{
    cJSON *list = put_array(parent, key);
    for (; flags; flags &= flags - 1)
        put_text(list, NULL, name(flags & (0 - flags)));
}
