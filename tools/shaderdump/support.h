/* Memory and text for a command, which has nothing better to do without memory than to stop. */
#ifndef GCNSPV_TOOLS_SHADERDUMP_SUPPORT_H
#define GCNSPV_TOOLS_SHADERDUMP_SUPPORT_H

#include "portable/compiler.h"

#include <stddef.h>

/* Returns what an allocation gave, or exits if that is NULL. */
void *checked(void *memory);

/* Makes room for item `count` of an array that gets its room only from this function. */
void *grown(void *items, size_t count, size_t item_size);

#define APPEND(items, count) (((items) = grown(items, count, sizeof *(items))), &(items)[(count)++])

/* The caller frees what these return. */
char *formatted(const char *format, ...) PRINTF_LIKE(1, 2);

/* All of what escape_text makes. */
char *escaped(const char *text, size_t size, const char *kept);

/* Prints "shaderdump: " and the escaped line to standard error. */
void complain(const char *format, ...) PRINTF_LIKE(1, 2);

#endif
