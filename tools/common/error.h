/* How the tools' functions say why they failed. */
#ifndef GCNSPV_TOOLS_COMMON_ERROR_H
#define GCNSPV_TOOLS_COMMON_ERROR_H

#include "portable/compiler.h"

#include <stdbool.h>

/* Why a call returned false: one line, with no line end. */
typedef struct case_error {
    char text[2048];
} case_error;

/* Sets the text and returns false. The arguments may include the old text. */
bool case_fail(case_error *error, const char *format, ...) PRINTF_LIKE(2, 3);

#endif
