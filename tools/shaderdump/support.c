#include "tools/shaderdump/support.h"

#include <stdarg.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <wchar.h>
#include <wctype.h>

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
    return is_full ? checked(reallocarray(items, count ? 2 * count : 1, item_size)) : items;
}

static char *formatted_list(const char *format, va_list arguments)
{
    char *text;
    return checked(vasprintf(&text, format, arguments) < 0 ? NULL : text);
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
    char *result = checked(malloc(4 * size + 1)), *out = result;
    for (const char *end = text + size; text < end;) {
        wchar_t character;
        size_t length = mbrtowc(&character, text, (size_t)(end - text), &(mbstate_t){0});
        if (length && length <= 4 && (iswprint((wint_t)character) || strchr(kept, *text))) {
            out = mempcpy(out, text, length);
            text += length;
        } else {
            out += sprintf(out, "\\x%02x", (unsigned char)*text++);
        }
    }
    *out = '\0';
    return result;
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
