#include "tools/shaderdump/support.h"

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

/* Not controls, line separators, marks that reorder text, surrogates or noncharacters. */
static bool is_printable(uint32_t c)
{
    return c >= ' ' && (c < 0x7f || c > 0x9f) && (c < 0x2028 || c > 0x202e) &&
           (c < 0x2066 || c > 0x2069) && (c < 0xd800 || c > 0xdfff) && (c & 0xfffe) != 0xfffe &&
           c <= 0x10ffff;
}

/* The length of the UTF-8 at `text` if it is one printable character, or else 0. */
static size_t printable_length(const unsigned char *text, size_t size)
{
    static const uint32_t least[] = {0, 0, 0x80, 0x800, 0x10000};
    size_t length = 0;
    while (length < 5 && text[0] << length & 0x80)
        length++;
    if (!length)
        return is_printable(text[0]);
    if (length == 1 || length > 4 || length > size)
        return 0;
    uint32_t character = text[0] & 0x7fu >> length;
    for (size_t i = 1; i < length; i++) {
        if ((text[i] & 0xc0) != 0x80)
            return 0;
        character = character << 6 | (text[i] & 0x3fu);
    }
    return character >= least[length] && is_printable(character) ? length : 0;
}

char *escaped(const char *text, size_t size, const char *kept)
{
    char *result = checked(malloc(4 * size + 1)), *out = result;
    for (const char *end = text + size; text < end;) {
        size_t length = *text && strchr(kept, *text)
                            ? 1
                            : printable_length((const unsigned char *)text, (size_t)(end - text));
        if (!length)
            out += sprintf(out, "\\x%02x", (unsigned char)*text++);
        while (length--)
            *out++ = *text++;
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
