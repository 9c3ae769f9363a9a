#include "tools/shaderdump/support.h"

#include "tools/common/escape.h"

#include <stdarg.h>
#include <stdbool.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

void *checked(void *memory)
{
    if (memory)
        return memory;
    fputs("shaderdump: out of memory\n", stderr);
    _Exit(EXIT_FAILURE);
}

void *grown(void *items, size_t count, size_t item_size)
{
    bool is_full = (count & (count - 1)) == 0;
    size_t room = count ? 2 * count : 1;
    return is_full ? checked(room > SIZE_MAX / item_size ? NULL : realloc(items, room * item_size))
                   : items;
}

PRINTF_LIKE(1, 0) static char *formatted_list(const char *format, va_list arguments)
{
    va_list again;
    va_copy(again, arguments);
    int length = vsnprintf(NULL, 0, format, arguments);
    char *text = checked(length < 0 ? NULL : malloc((size_t)length + 1));
    vsnprintf(text, (size_t)length + 1, format, again);
    va_end(again);
    return text;
}

char *formatted(const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    char *text = formatted_list(format, arguments);
    va_end(arguments);
    return text;
}

char *escaped(const char *text, size_t size, const char *kept)
{
    size_t room = ESCAPED_BYTE_SIZE * size + 1;
    return escape_text(checked(malloc(room)), room, text, size, kept);
}

void complain(const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    char *line = formatted_list(format, arguments), *safe = escaped(line, strlen(line), "");
    va_end(arguments);
    fflush(stdout);
    fprintf(stderr, "shaderdump: %s\n", safe);
    free(safe);
    free(line);
}
