#include "tools/shaderdump/hex_text.h"

#include "tools/shaderdump/hex_source.h"
#include "tools/shaderdump/support.h"

#include <ctype.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>

#define SEPARATORS " \t\r,{}[]()\"'"
#define S_ENDPGM "\x00\x00\x81\xbf"

enum { MAX_TEXT_SIZE = 16 << 20, ESCAPE = 0x1b };

typedef struct token {
    const char *text;
    size_t length;
    const char *digits; /* NULL unless it is a hex number */
    size_t digit_count;
    bool has_prefix;
} token;

/* Digits with no 0x may be a number or bytes in their order, and dumps print both. Until s_endpgm
 * has settled it, the text is read both ways. */
typedef struct parser {
    uint8_t *as_numbers, *as_bytes;
    size_t size, capacity;
    size_t element_size; /* of numbers with 0x, which may lack leading zeros. 0 if there are none */
    size_t group_digits; /* a longer run of digits with no 0x is taken this many at a time */
    bool has_addresses;
    bool has_words; /* of exactly 8 digits, which people mean as numbers */
    unsigned line;
    char *error;
} parser;

/* ---- Text ---- */

static bool has_endpgm(const uint8_t *bytes, size_t size)
{
    for (size_t at = 0; at + 4 <= size; at++)
        if (memcmp(bytes + at, S_ENDPGM, 4) == 0)
            return true;
    return false;
}

/* Code is full of control characters. A stray one in text must not make it pass for code. */
static bool is_text(const uint8_t *bytes, size_t size)
{
    size_t controls = 0;
    for (size_t i = 0; i < size; i++) {
        controls += bytes[i] < ' ' && !isspace(bytes[i]) && bytes[i] != ESCAPE;
        if (controls > 1 + i / 32)
            return false;
    }
    return !has_endpgm(bytes, size);
}

/* A terminal's colours may change inside a number, so they leave no gap. NULs do. */
static void remove_controls(char *text, size_t size)
{
    char *out = text;
    for (const char *at = text; at < text + size; at++) {
        size_t length = at[0] == ESCAPE && at[1] == '[' ? 2 + strspn(at + 2, "0123456789;") : 0;
        if (length && (at[length] == 'm' || at[length] == 'K'))
            at += length;
        else
            *out++ = (char)(*at ? *at : ' ');
    }
    *out = '\0';
}

/* PowerShell and Notepad save UTF-16, with its mark. Only how many characters lie outside Latin-1
 * can matter, so each becomes the replacement character. */
static char *from_utf16(const uint8_t *file, size_t size, size_t *length)
{
    char *text = checked(malloc(2 * size)), *out = text;
    size_t high = file[0] == 0xff;
    for (size_t at = 2; at + 2 <= size; at += 2) {
        unsigned unit = (unsigned)file[at + high] << 8 | file[at + !high];
        if (unit < 0x80)
            *out++ = (char)unit;
        else if (unit < 0x100)
            out += sprintf(out, "%c%c", 0xc0 | unit >> 6, 0x80 | (unit & 0x3f));
        else if (unit >> 10 != 0xdc00 >> 10)
            out += sprintf(out, "\xef\xbf\xbd");
    }
    *length = (size_t)(out - text);
    if (size % 2 == 0 && is_text((const uint8_t *)text, *length))
        return text;
    free(text);
    return NULL;
}

static char *text_of(const uint8_t *file, size_t size)
{
    char *text = NULL;
    if (size < 2 || size > MAX_TEXT_SIZE)
        return NULL;
    if (memcmp(file, "\xff\xfe", 2) == 0 || memcmp(file, "\xfe\xff", 2) == 0)
        text = from_utf16(file, size, &size);
    else if (is_text(file, size))
        text = memcpy(checked(malloc(size + 1)), file, size);
    if (!text)
        return NULL;
    text[size] = '\0';
    remove_controls(text, size);
    if (strncmp(text, "\xef\xbb\xbf", 3) == 0)
        memset(text, ' ', 3);
    for (char *at = text; (at = strpbrk(at, "\r\f\v\x1a")); at++)
        *at = *at == '\r' && at[1] != '\n' ? '\n' : ' ';
    return text;
}

/* ---- Tokens ---- */

/* The length of a comment that ends on its own line, or 0. */
static size_t inline_comment_length(const char *at)
{
    if (strncmp(at, "/*", 2) != 0)
        return 0;
    for (size_t i = 2; at[i] && at[i] != '\n'; i++)
        if (at[i] == '*' && at[i + 1] == '/')
            return i + 2;
    return 0;
}

static const char *skip_separators(const char *at)
{
    for (;;) {
        at += strspn(at, SEPARATORS);
        bool joins_numbers = at[0] == ';' && at[1] == '0' && tolower((unsigned char)at[2]) == 'x';
        bool starts_bytes = at[0] == 'b' && (at[1] == '"' || at[1] == '\'');
        size_t length = joins_numbers || starts_bytes ? 1 : inline_comment_length(at);
        if (!length)
            return at;
        at += length;
    }
}

/* Its length is 0 at the line's end, and at a comment that reaches that. */
static token next_token(const char *at)
{
    at = skip_separators(at);
    token t = {.text = at};
    if (!*at || strchr("\n;#", *at) || strncmp(at, "//", 2) == 0 || strncmp(at, "/*", 2) == 0)
        return t;
    t.length = 1 + strcspn(at + 1, SEPARATORS "\n;#/\\:");
    t.length += at[t.length] == ':';
    t.has_prefix = (at[0] == '0' || at[0] == '\\') && tolower((unsigned char)at[1]) == 'x';
    const char *digits = t.has_prefix ? at + 2 : at;
    t.digit_count = strspn(digits, HEX_DIGITS);
    const char *rest = digits + t.digit_count;
    rest += t.has_prefix ? strspn(rest, "uUlL") : 0;
    if (t.digit_count && rest + (*rest == ':') == at + t.length)
        t.digits = digits;
    return t;
}

static token token_after(token t)
{
    return next_token(t.text + t.length);
}

static bool ends_in_colon(token t)
{
    return t.length && t.text[t.length - 1] == ':';
}

static bool is_directive(token t)
{
    return (t.length == 5 &&
            (strncmp(t.text, ".long", 5) == 0 || strncmp(t.text, ".byte", 5) == 0)) ||
           (t.length == 1 && t.text[0] == '\\');
}

static const char *line_after(const char *line)
{
    line += strcspn(line, "\n");
    return *line ? line + 1 : line;
}

/* ---- The layout of the whole text ---- */

static size_t widest_element(const char *text)
{
    size_t size = 0;
    for (const char *line = text; *line; line = line_after(line))
        for (token t = next_token(line); t.length; t = token_after(t))
            while (t.digits && t.has_prefix && !ends_in_colon(t) && t.digit_count > 2 * size &&
                   size < 8)
                size = size ? 2 * size : 1;
    return size;
}

/* Whether lines start with an address that has no colon, as hexdump and od print it. */
static bool has_address_column(const char *text)
{
    const char *line = text;
    while (*line && !next_token(line).length)
        line = line_after(line);
    token first = next_token(line), second = token_after(first);
    if (!first.digits || first.has_prefix || !second.digits || ends_in_colon(first))
        return false;
    if (first.digit_count != second.digit_count)
        return first.digit_count >= 6 && first.digit_count < 16 && second.digit_count <= 16 &&
               (first.digit_count != 8 || second.digit_count < 8);
    size_t size = 0;
    for (token t = second; t.digits; t = token_after(t))
        size += t.digit_count / 2;
    token next = next_token(line_after(line));
    return first.digit_count == 8 && next.digits &&
           strtoull(next.digits, NULL, 16) == strtoull(first.digits, NULL, 16) + size;
}

/* Whether it is in columns of 64-bit numbers. Anywhere else, 16 digits are two words in order. */
static bool has_wide_columns(const char *text)
{
    for (const char *line = text; *line; line = line_after(line)) {
        size_t wide = 0, others = 0;
        for (token t = next_token(line); t.length; t = token_after(t)) {
            wide += t.digits && t.digit_count == 16 && !ends_in_colon(t);
            others += wide && t.digit_count != 16;
        }
        if (wide)
            return wide > 1 && !others;
    }
    return false;
}

static size_t count_characters(const char *from, const char *to)
{
    size_t count = 0;
    for (; from < to; from++)
        count += (*from & 0xc0) != 0x80;
    return count;
}

/* What is left of a line, without the spaces at its end. It is kept up, not measured for each
 * token, since one line may hold a whole file. */
typedef struct line_rest {
    const char *start, *end;
    size_t characters;
} line_rest;

static line_rest whole_line(const char *line)
{
    const char *end = line + strcspn(line, "\n");
    while (end > line && end[-1] == ' ')
        end--;
    return (line_rest){line, end, count_characters(line, end)};
}

/* A dump may end each line with a character for each of its bytes. Moves `rest` past `previous`. */
static bool is_character_column(token previous, token t, size_t line_size, line_rest *rest)
{
    const char *gap = previous.text + previous.length, *start = gap + strspn(gap, " \t");
    rest->characters -= count_characters(rest->start, start);
    rest->start = start;
    size_t length = (size_t)(rest->end - start), characters = rest->characters;
    if (!line_size || (start - gap < 2 && *gap != '\t'))
        return false;
    if (*start == '|' || *start == '>')
        return true;
    bool is_like_data = t.digits && t.digit_count == previous.digit_count;
    return is_like_data
               ? characters == line_size && !memchr(start, ' ', length) && length != t.length
               : characters <= line_size;
}

/* ---- Bytes ---- */

static uint8_t digit_value(char digit)
{
    return (uint8_t)(isdigit(digit) ? digit - '0' : tolower(digit) - 'a' + 10);
}

/* Byte `index` of a number, from its lowest. */
static uint8_t byte_of(const char *digits, size_t count, size_t index)
{
    uint8_t low = 2 * index < count ? digit_value(digits[count - 1 - 2 * index]) : 0;
    uint8_t high = 2 * index + 1 < count ? digit_value(digits[count - 2 - 2 * index]) : 0;
    return (uint8_t)(high << 4 | low);
}

static void put(parser *p, uint8_t as_number, uint8_t as_byte)
{
    if (p->size == p->capacity) {
        p->capacity = 2 * p->capacity + 256;
        p->as_numbers = checked(realloc(p->as_numbers, p->capacity));
        p->as_bytes = checked(realloc(p->as_bytes, p->capacity));
    }
    p->as_numbers[p->size] = as_number;
    p->as_bytes[p->size++] = as_byte;
}

static void put_number(parser *p, token t)
{
    for (size_t i = 0; i < p->element_size; i++) {
        uint8_t byte = byte_of(t.digits, t.digit_count, i);
        put(p, byte, byte);
    }
}

static void put_digits(parser *p, token t)
{
    p->has_words |= t.digit_count == 8;
    for (size_t at = 0; at < t.digit_count; at += p->group_digits) {
        size_t left = t.digit_count - at, count = left < p->group_digits ? left : p->group_digits;
        for (size_t i = 0; i < count / 2; i++)
            put(p, byte_of(t.digits + at, count, i),
                byte_of(t.digits + at, count, count / 2 - 1 - i));
    }
}

static bool refuse(parser *p, token t, const char *problem)
{
    p->error = formatted("as hex text, line %u has '%.*s', which %s", p->line,
                         t.length < 24 ? (int)t.length : 24, t.text, problem);
    return false;
}

static bool read_token(parser *p, token t)
{
    if (t.length == 1 && t.text[0] == '*')
        return refuse(p, t, "stands for lines that were left out: dump it again with -v");
    if (!t.digits || ends_in_colon(t))
        return is_directive(t) || refuse(p, t, "is no hex number");
    if ((t.has_prefix && t.digit_count <= 16) ||
        (p->element_size && t.length == 1 && t.text[0] == '0'))
        put_number(p, t);
    else if (p->element_size && t.digit_count < 8)
        return refuse(p, t, "lacks the 0x of the others");
    else if (t.digit_count % 2)
        return refuse(p, t, "has an odd number of digits");
    else
        put_digits(p, t);
    return true;
}

static bool read_line(parser *p, const char *line)
{
    token t = next_token(line), previous = t;
    line_rest rest = whole_line(line);
    size_t start = p->size;
    bool has_address = ends_in_colon(t) || (p->has_addresses && t.digits);
    if (has_address)
        t = token_after(t);
    for (; t.length; previous = t, t = token_after(t)) {
        if (has_address && is_character_column(previous, t, p->size - start, &rest))
            break;
        if (!read_token(p, t))
            return false;
    }
    return true;
}

static bool means_numbers(const parser *p)
{
    bool numbers_end = has_endpgm(p->as_numbers, p->size);
    bool bytes_end = has_endpgm(p->as_bytes, p->size);
    return numbers_end == bytes_end ? p->has_words : numbers_end;
}

hex_text read_hex_text(const uint8_t *file, size_t size)
{
    char *text = text_of(file, size);
    if (!text)
        return (hex_text){0};
    keep_only_numbers(text);
    parser p = {.element_size = widest_element(text),
                .group_digits = has_wide_columns(text) ? 16 : 8,
                .has_addresses = has_address_column(text)};
    for (const char *line = text; *line && !p.error; line = line_after(line)) {
        p.line++;
        read_line(&p, line);
    }
    free(text);
    if (!p.error && !p.size)
        p.error = formatted("it is text, and holds no hex numbers");
    uint8_t *bytes = p.error || !p.size ? NULL : means_numbers(&p) ? p.as_numbers : p.as_bytes;
    if (bytes != p.as_numbers)
        free(p.as_numbers);
    if (bytes != p.as_bytes)
        free(p.as_bytes);
    return (hex_text){bytes, p.size, p.error};
}
