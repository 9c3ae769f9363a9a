#include "tests/ir_text/workbench.h"

#include <stdio.h>

workspace bench;

int workbench_set_up(void **state)
{
    (void)state;
    workspace_init(&bench, allocator_default());
    return 0;
}

int workbench_tear_down(void **state)
{
    (void)state;
    workspace_release(&bench);
    return 0;
}

const char *workbench_try(void (*step)(void *), void *argument)
{
    if (setjmp(bench.escape))
        return bench.reason;
    step(argument);
    return "";
}

typedef struct request {
    const char *text;
    ir_function *parsed;
    const ir_function *checked;
    ir_shape shape;
} request;

static void parse(void *argument)
{
    request *r = argument;
    r->parsed = ir_parse(&bench, r->text);
}

ir_function *workbench_parse(const char *text)
{
    request r = {.text = text};
    assert_string_equal(workbench_try(parse, &r), "");
    return r.parsed;
}

static void validate(void *argument)
{
    const request *r = argument;
    ir_validate(&bench, r->checked, r->shape, "the test");
}

const char *workbench_validate(const ir_function *fn, ir_shape shape)
{
    request r = {.checked = fn, .shape = shape};
    return workbench_try(validate, &r);
}

const char *workbench_format(const char *format, ...)
{
    enum { LONGEST = 4096 };
    char *text = NEW_LASTING(&bench, char, LONGEST);
    va_list arguments;
    va_start(arguments, format);
    int length = vsnprintf(text, LONGEST, format, arguments);
    va_end(arguments);
    assert_in_range(length, 0, LONGEST - 1);
    return text;
}

void assert_holds(const char *text, const char *part)
{
    if (!strstr(text, part))
        fail_msg("expected \"%s\" in:\n%s", part, text);
}
