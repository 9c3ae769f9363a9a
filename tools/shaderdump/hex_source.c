#include "tools/shaderdump/hex_source.h"

#include <stdbool.h>
#include <string.h>
#include <strings.h>

#define SPACES " \t\r"

static void blank(char *from, const char *to)
{
    for (; from < to; from++)
        if (*from != '\n')
            *from = ' ';
}

static char *next_line(char *line)
{
    char *end = line + strcspn(line, "\n");
    return *end ? end + 1 : end;
}

/* Where //, # or ; starts a comment on this line, or the line's end. */
static char *comment_of(char *line)
{
    while (*line && !strchr("\n#;", *line) && strncmp(line, "//", 2) != 0)
        line++;
    return line;
}

/* A dump's line starts with an address, and its column of characters may hold anything. */
static bool is_dump_line(const char *line)
{
    line += strspn(line, SPACES);
    size_t digits = strspn(line, HEX_DIGITS);
    return digits >= 4 && (line[digits] == ':' || (digits >= 6 && line[digits] == ' '));
}

/* ---- Listings, which have each instruction's encoding in a comment ---- */

static bool starts_with_mnemonic(const char *line)
{
    line += strspn(line, SPACES);
    size_t length = strspn(line, "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ");
    return length && (line[length] == '_' || strncasecmp(line, "exp ", 4) == 0);
}

/* Of llvm-mc's "; encoding: [0x00,...]", llvm-objdump's "// 0100: BF810000" or ACO's "; bf810000".
 */
static char *encoding_of(char *line, char **end)
{
    char *at = comment_of(line);
    if (!starts_with_mnemonic(line) && strncmp(line + strspn(line, SPACES), ".long", 5) != 0)
        return NULL;
    at += strspn(at, "/#;" SPACES);
    if (strncmp(at, "encoding:", 9) == 0) {
        *end = at + strcspn(at, "\n");
        return at + 9;
    }
    size_t digits = strspn(at, HEX_DIGITS);
    if (digits && at[digits] == ':')
        at += digits + 1 + strspn(at + digits + 1, SPACES);
    for (*end = at; strspn(*end, HEX_DIGITS) == 8;)
        *end += 8 + strspn(*end + 8, SPACES);
    return *end > at ? at : NULL;
}

/* An instruction with no encoding is left, so that it is reported. */
static bool keep_encodings(char *text)
{
    char *line = text, *end;
    while (*line && !(starts_with_mnemonic(line) && encoding_of(line, &end)))
        line = next_line(line);
    if (!*line)
        return false;
    for (line = text; *line; line = next_line(line)) {
        char *start = encoding_of(line, &end), *line_end = line + strcspn(line, "\n");
        if (start) {
            blank(line, start);
            blank(end, line_end);
        } else if (!starts_with_mnemonic(line) || line[strcspn(line, ":\n")] == ':') {
            blank(line, line_end);
        }
    }
    return true;
}

/* ---- Source code ---- */

static void blank_comments(char *text)
{
    for (char *at = text; *at;) {
        if ((at == text || at[-1] == '\n') && is_dump_line(at)) {
            at = next_line(at);
        } else if (strncmp(at, "/*", 2) == 0) {
            char *end = at + 2;
            while (*end && strncmp(end, "*/", 2) != 0)
                end++;
            blank(at, *end ? end + 2 : end);
        } else if (*at == '#' || strncmp(at, "//", 2) == 0 || strncmp(at, "```", 3) == 0) {
            blank(at, at + strcspn(at, "\n"));
        } else {
            at++;
        }
    }
}

/* Keeps what braces or brackets hold, if that starts with 0x and they follow an "=". */
static bool keep_initializers(char *text)
{
    char *kept_end = NULL;
    for (char *at = text; (at = strchr(at, '='));) {
        size_t opening = strspn(++at, "{[(&\n" SPACES);
        char *start = at + opening;
        if (strspn(at, "&\n" SPACES) == opening || strncasecmp(start, "0x", 2) != 0)
            continue;
        blank(kept_end ? kept_end : text, start);
        at = kept_end = start + strcspn(start, ";=)]");
    }
    if (kept_end)
        blank(kept_end, strchr(kept_end, '\0'));
    return kept_end;
}

/* Web pages have them. Each becomes one space, so that a dump keeps its columns. */
static void replace_no_break_spaces(char *text)
{
    char *out = text;
    for (; *text; text++) {
        bool is_one = strncmp(text, "\xc2\xa0", 2) == 0;
        *out++ = (char)(is_one ? ' ' : *text);
        text += is_one;
    }
    *out = '\0';
}

void keep_only_numbers(char *text)
{
    replace_no_break_spaces(text);
    if (keep_encodings(text))
        return;
    blank_comments(text);
    if (is_dump_line(text + strspn(text, "\n" SPACES)) || keep_initializers(text))
        return;
    /* What is left of `code = "\x00..."` */
    char *equals = strchr(text, '=');
    if (equals && equals[strspn(equals, "=b(\n" SPACES)] &&
        strchr("\"'", equals[strspn(equals, "=b(\n" SPACES)]))
        blank(text, equals + 1);
}
