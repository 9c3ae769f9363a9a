#include "tools/common/escape.h"

#include <stdbool.h>
#include <stdint.h>
#include <string.h>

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

typedef struct piece {
    size_t taken; /* bytes of the text */
    char text[ESCAPED_BYTE_SIZE + 1];
} piece;

static piece next_piece(const char *text, size_t size, const char *kept)
{
    size_t length =
        *text && strchr(kept, *text) ? 1 : printable_length((const unsigned char *)text, size);
    piece next = {.taken = length ? length : 1};
    if (length)
        memcpy(next.text, text, length);
    else
        (void)snprintf(next.text, sizeof next.text, "\\x%02x", (unsigned char)*text);
    return next;
}

char *escape_text(char *out, size_t room, const char *text, size_t size, const char *kept)
{
    size_t used = 0;
    for (size_t at = 0; at < size;) {
        piece next = next_piece(text + at, size - at, kept);
        size_t length = strlen(next.text);
        if (used + length >= room)
            break;
        memcpy(out + used, next.text, length);
        used += length;
        at += next.taken;
    }
    out[used] = '\0';
    return out;
}

void print_escaped_line(FILE *stream, const char *prefix, const char *text)
{
    (void)fputs(prefix, stream);
    for (size_t at = 0, size = strlen(text); at < size;) {
        piece next = next_piece(text + at, size - at, "");
        (void)fputs(next.text, stream);
        at += next.taken;
    }
    (void)fputc('\n', stream);
}
