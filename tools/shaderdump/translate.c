#include "tools/shaderdump/translate.h"

#include "tools/common/system.h"

#include <errno.h>
#include <string.h>

static bool run_on_input(char *const command[], const char *package, FILE *input, case_error *error)
{
    fflush(stdout);
    int outcome = system_run(command, input);
    if (outcome < 0 && errno == ENOENT)
        return case_fail(error, "this form needs %s, from %s, which is not installed", command[0],
                         package);
    if (outcome < 0)
        return case_fail(error, "can't run %s: %s", command[0], strerror(errno));
    return outcome == 0 || case_fail(error, "%s failed", command[0]);
}

static bool run_on_module(char *const command[], const char *package, const gcnspv_module *module,
                          case_error *error)
{
    FILE *input = system_temporary_file();
    bool written = input &&
                   fwrite(module->words, sizeof *module->words, module->word_count, input) ==
                       module->word_count &&
                   fseek(input, 0, SEEK_SET) == 0;
    bool ran = written ? run_on_input(command, package, input, error)
                       : case_fail(error, "can't write a temporary file: %s", strerror(errno));
    if (input)
        fclose(input);
    return ran;
}

bool dump_print_spirv(const gcnspv_module *module, case_error *error)
{
    return run_on_module((char *[]){"spirv-dis", "-", NULL}, "SPIRV-Tools", module, error);
}

bool dump_print_glsl(const gcnspv_module *module, case_error *error)
{
    return run_on_module((char *[]){"spirv-cross", "-", "--vulkan-semantics", NULL}, "SPIRV-Cross",
                         module, error);
}
