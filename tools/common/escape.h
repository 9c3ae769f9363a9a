/* Text from outside as valid UTF-8 that can't steer a terminal: other bytes become \xNN. */
#ifndef GCNSPV_TOOLS_COMMON_ESCAPE_H
#define GCNSPV_TOOLS_COMMON_ESCAPE_H

#include <stdio.h>

enum { ESCAPED_BYTE_SIZE = 4 };

/* Gives `out` as many whole characters as fit with a NUL, and returns it. The bytes in `kept` stay
 * as they are. */
char *escape_text(char *out, size_t room, const char *text, size_t size, const char *kept);

/* Prints the prefix as it is, the text, and a line end. */
void print_escaped_line(FILE *stream, const char *prefix, const char *text);

#endif
