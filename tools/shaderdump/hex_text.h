/* Bytes that were written as hex text. docs/tools.md lists the forms. */
#ifndef GCNSPV_TOOLS_SHADERDUMP_HEX_TEXT_H
#define GCNSPV_TOOLS_SHADERDUMP_HEX_TEXT_H

#include <stddef.h>
#include <stdint.h>

/* The caller frees both. Both are NULL for a file that is not text. */
typedef struct hex_text {
    uint8_t *bytes;
    size_t size;
    char *error;
} hex_text;

hex_text read_hex_text(const uint8_t *file, size_t size);

#endif
