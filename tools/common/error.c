#include "tools/common/error.h"

#include <stdarg.h>
#include <stdio.h>

bool case_fail(case_error *error, const char *format, ...)
{
    case_error message;
    va_list arguments;
    va_start(arguments, format);
    (void)vsnprintf(message.text, sizeof message.text, format, arguments);
    va_end(arguments);
    *error = message;
    return false;
}
