/* Runs steps.ir, whose first lines give its form. */
#include "recompiler/backend_vm/compile.h"
#include "tests/ir_text/workbench.h"
#include "tools/common/case.h"

#include <stdio.h>
#include <stdlib.h>

enum { MAX_OUTPUTS = 32 };

typedef struct step_test {
    const char *steps;
    const char *input;
    const char *expected;
} step_test;

static void add_line(void *user, uint32_t offset, const char *line)
{
    const char **text = user;
    (void)offset;
    *text = workbench_format("%s\n  %s", *text, line);
}

static vm_code compile_plan(ir_function *fn, const pipeline_options *options)
{
    ir_ref outputs[MAX_OUTPUTS];
    vm_plan_source source = {fn->insts.items, outputs, fn->insts.count, 0};
    IR_FOR_EACH_INST (fn, 0, ref) {
        ir_inst *inst = ir_at(fn, ref);
        if (inst->op != IR_OP_WRITE)
            continue;
        outputs[source.output_count++] = inst->arg[2];
        inst->op = IR_OP_NONE;
    }
    uint32_t reads = 0;
    vm_code code = vm_compile_plan(&bench, options, &source);
    assert_null(vm_verify_plan(&code, &reads));
    return code;
}

static vm_code compile_wave(ir_function *fn, const pipeline_options *options, bool is_per_lane)
{
    static const spirv_memory buffers[2] = {{.kind = SPIRV_MEMORY_BUFFER}};
    const shader_info shader = {
        .wave_size = fn->wave_size, .group_waves = 2, .keeps_input_denormals = {true, true}};
    pipeline p = {.space = &bench, .options = options, .shader = &shader, .fn = fn};
    ir_analyze_flow(fn);
    fn->is_per_lane = is_per_lane;
    assert_string_equal(workbench_validate(fn, IR_SHAPE_ORDERED), "");
    return vm_compile_wave(&p, buffers, COUNT_OF(buffers));
}

/* With the steps that the first `length` letters of its list name. */
static const char *compile(const step_test *test, size_t length)
{
    const char *steps = workbench_format("%.*s", (int)length, test->steps);
    pipeline_options options = {.skip = VM_PASSES};
    for (uint32_t pass = PASS_VM_FLATTEN; pass < PASS_COUNT; pass++)
        if (strstr(steps, gcnspv_pass_name(pass) + strlen("vm-")))
            options.skip &= ~(1u << pass);
    ir_function *fn = workbench_parse(test->input);
    vm_code code = strstr(steps, "plan") ? compile_plan(fn, &options)
                                         : compile_wave(fn, &options, strstr(steps, "lanes"));
    const char *text = workbench_format(" %u constants", code.slots[false][VM_CONSTANT]);
    vm_print(&code, add_line, &text);
    return text;
}

static void check_test(void **state)
{
    const step_test *test = *state;
    const char *with = compile(test, strlen(test->steps));
    const char *without = compile(test, (size_t)(strrchr(test->steps, ' ') - test->steps));
    if (strcmp(test->expected, " unchanged") == 0) {
        assert_string_equal(with, without);
        return;
    }
    assert_string_not_equal(with, without);
    if (strcmp(with, test->expected) != 0) {
        fprintf(stderr, "found:\nexpect%s\n", with);
        fail();
    }
}

/* Ends the text before the mark, and returns what follows it. */
static char *cut(char *text, const char *mark)
{
    char *found = text ? strstr(text, mark) : NULL;
    if (!found)
        return NULL;
    *found = '\0';
    return found + strlen(mark);
}

static int run_file(char *text)
{
    LIST(struct CMUnitTest) tests = {0};
    for (char *next = cut(text, "\ntest "); next;) {
        char *name = next;
        next = cut(name, "\ntest ");
        char *steps = cut(name, "\nrun");
        char *input = cut(steps, "\n");
        char *expected = cut(input, "\nexpect");
        if (!expected) {
            fprintf(stderr, "'%s' needs a line of `run`, then one of `expect`\n", name);
            return EXIT_FAILURE;
        }
        cut(expected, "\n\n");
        if (*expected && expected[strlen(expected) - 1] == '\n')
            expected[strlen(expected) - 1] = '\0';
        step_test *test = NEW_LASTING(&bench, step_test, 1);
        *test = (step_test){steps, input, expected};
        LIST_ADD_LASTING(&bench, tests) =
            (struct CMUnitTest){name, check_test, .initial_state = test};
    }
    return !tests.count || _cmocka_run_group_tests("steps", tests.items, tests.count, NULL, NULL);
}

int main(void)
{
    case_error error;
    size_t size = 0;
    char *text = (char *)case_read_file(GCNSPV_SOURCE_DIR "/tests/vm", "steps.ir", &size, &error);
    if (!text) {
        fprintf(stderr, "%s\n", error.text);
        return EXIT_FAILURE;
    }
    workbench_set_up(NULL);
    int failures = run_file(text);
    workbench_tear_down(NULL);
    free(text);
    return failures;
}
