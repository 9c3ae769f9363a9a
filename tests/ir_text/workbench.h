/* A workspace for tests that start from the IR's text. */
#ifndef GCNSPV_TESTS_IR_TEXT_WORKBENCH_H
#define GCNSPV_TESTS_IR_TEXT_WORKBENCH_H

#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>
#include <stdint.h>
#include <string.h>

#include <cmocka.h>

#include "recompiler/ir/text.h"
#include "recompiler/ir/validate.h"

extern workspace bench;

int workbench_set_up(void **state);
int workbench_tear_down(void **state);

/* Runs `step`, and returns why it failed, or "". */
const char *workbench_try(void (*step)(void *), void *argument);

/* Fails the test if the text can't be parsed. */
ir_function *workbench_parse(const char *text);

/* Why the function is invalid, or "". */
const char *workbench_validate(const ir_function *fn, ir_shape shape);

/* A formatted string, which lasts as long as the workspace. */
const char *workbench_format(const char *format, ...) PRINTF_LIKE(1, 2);

void assert_holds(const char *text, const char *part);

#endif
