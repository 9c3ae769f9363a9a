/* Runs the tests in one .ir file of this folder: passes FILE. Each has this form.
 *
 *     test what it shows
 *     run simplify per-lane        ; names from runner.c
 *     wave 64                      ; the input, as recompiler/ir/syntax.h has it
 *     ...
 *     expect
 *     wave 64 decided              ; the result
 *     ...
 *
 * The names of values and blocks don't matter, and nor does the order of operands that commute.
 * `expect unchanged` stands for the input. Where a pass must refuse or assume something,
 * `expect crossing: TEXT`, `lost: TEXT` or `assumed: TEXT` quotes the line that it must name, and
 * `expect uneven` names none. */
#include <stdio.h>
#include <stdlib.h>

#include "tests/passes/runner.h"
#include "tools/common/case.h"

typedef struct file_test {
    char *passes;
    const char *input;
    const char *verdict; /* the rest of the line after `expect` */
    const char *expected;
} file_test;

/* Ends the text before the next line that starts with `word`. Returns what follows the word. */
static char *cut_at(char *text, const char *word)
{
    char *found = text ? strstr(text, workbench_format("\n%s", word)) : NULL;
    if (!found)
        return NULL;
    *found = '\0';
    found += 1 + strlen(word);
    return found + strspn(found, " ");
}

/* Ends the text with its first line, less any blanks at its end. Returns the other lines. */
static char *cut_line(char *text)
{
    char *end = text + strcspn(text, "\n");
    char *rest = *end ? end + 1 : end;
    while (end > text && strchr(" \t\r", end[-1]))
        end--;
    *end = '\0';
    return rest;
}

static const char *line_of(const char *text, uint32_t number)
{
    for (; number > 1 && strchr(text, '\n'); number--)
        text = strchr(text, '\n') + 1;
    text += strspn(text, " ");
    return workbench_format("%.*s", (int)strcspn(text, "\r\n"), text);
}

/* Instructions in the order of the text, then other leaves, then constants. */
static uint64_t rank(const ir_function *fn, ir_ref ref)
{
    const ir_inst *inst = ir_at(fn, ref);
    if (!ir_has(inst, IR_HAS_NO_BLOCK))
        return ref;
    return inst->op == IR_OP_CONST ? UINT64_MAX : (uint64_t)inst->op << 32 | inst->imm;
}

static const char *normalized(const char *text)
{
    ir_function *fn = workbench_parse(text);
    for (ir_ref ref = IR_FIRST_FREE_REF; ref < fn->insts.count; ref++) {
        ir_inst *inst = ir_at(fn, ref);
        ir_ref first = inst->arg[0];
        if (ir_has(inst, IR_COMMUTES) && rank(fn, first) > rank(fn, inst->arg[1])) {
            inst->arg[0] = inst->arg[1];
            inst->arg[1] = first;
        }
    }
    return ir_print(&bench, fn);
}

static void check_test(void **state)
{
    file_test *test = *state;
    pass_run run = begin_run(test->input, strncmp(test->passes, "flow", 4) == 0);
    for (char *name = strtok(test->passes, " "); name && !run.report; name = strtok(NULL, " "))
        run_pass(&run, name);

    bool is_unchanged = strcmp(test->verdict, "unchanged") == 0;
    const char *found = ir_print(&bench, run.fn);
    const char *wanted = is_unchanged ? test->input : test->expected;
    if (run.report)
        found = run.origin
                    ? workbench_format("%s: %s", run.report, line_of(test->input, run.origin))
                    : run.report;
    else
        found = normalized(found);
    wanted = *test->verdict && !is_unchanged ? test->verdict : normalized(wanted);
    if (strcmp(found, wanted) != 0) {
        fprintf(stderr, "expected:\n%s\nfound:\n%s\n", wanted, found);
        fail();
    }
}

static bool read_test(char *text, struct CMUnitTest *unit)
{
    file_test *test = NEW_LASTING(&bench, file_test, 1);
    test->passes = cut_at(text, "run ");
    char *verdict = cut_at(test->passes, "expect");
    cut_line(text);
    if (!verdict) {
        fprintf(stderr, "'%s' needs a line of `run`, then one of `expect`\n", text);
        return false;
    }
    test->input = cut_line(test->passes);
    test->expected = cut_line(verdict);
    test->verdict = verdict;
    *unit = (struct CMUnitTest){.name = text, .test_func = check_test, .initial_state = test};
    return true;
}

static int run_file(const char *name, char *text)
{
    LIST(struct CMUnitTest) tests = {0};
    for (char *next = strncmp(text, "test ", 5) == 0 ? text + 5 : cut_at(text, "test "); next;) {
        char *test = next;
        next = cut_at(test, "test ");
        if (!read_test(test, &LIST_ADD_LASTING(&bench, tests)))
            return EXIT_FAILURE;
    }
    if (!tests.count) {
        fprintf(stderr, "%s has no line that starts with `test`\n", name);
        return EXIT_FAILURE;
    }
    return _cmocka_run_group_tests(name, tests.items, tests.count, NULL, NULL);
}

int main(int argc, char **argv)
{
    case_error error = {"usage: passes FILE"};
    size_t size = 0;
    uint8_t *text = argc == 2
                        ? case_read_file(GCNSPV_SOURCE_DIR "/tests/passes", argv[1], &size, &error)
                        : NULL;
    if (!text) {
        fprintf(stderr, "%s\n", error.text);
        return EXIT_FAILURE;
    }
    workbench_set_up(NULL);
    int failures = run_file(argv[1], (char *)text);
    workbench_tear_down(NULL);
    free(text);
    return failures;
}
