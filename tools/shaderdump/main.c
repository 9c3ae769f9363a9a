/* shaderdump: finds the shaders in files, or takes a case, and writes or prints what comes out of
 * recompiling them. See docs/tools.md. */
#include "tools/common/system.h"
#include "tools/shaderdump/cache.h"
#include "tools/shaderdump/catalog.h"
#include "tools/shaderdump/compiler.h"
#include "tools/shaderdump/json.h"
#include "tools/shaderdump/parallel.h"
#include "tools/shaderdump/support.h"

#include <stdlib.h>

#define EXIT_USAGE 2

static int fail(int code, const char *message)
{
    complain("%s", message);
    if (code == EXIT_USAGE)
        dump_print_usage(stderr);
    return code;
}

static int dump_case(compiler *c, const char *directory)
{
    const dump_options *options = c->options;
    const destination to = {
        .directory = options->output_directory,
        .prints_summary = options->form == DUMP_NOTHING && !options->output_directory,
    };
    return compiler_run_case(c, directory, &to) ? EXIT_SUCCESS : fail(EXIT_FAILURE, c->error.text);
}

static int dump_catalog(catalog *c)
{
    const dump_options *options = c->options;
    catalog_scan(c);
    if (!c->shader_count && !options->isa != !options->stage)
        return fail(EXIT_USAGE, "found no container, and raw code needs both --isa and --stage");
    catalog_pair(c);
    catalog_identify(c);
    catalog_lift(c);
    bool lifted = catalog_report(c);
    for (shader *s = c->shaders; s < c->shaders + c->shader_count; s++) {
        free(s->name);
        free(s->error);
        free(s->missing_feature);
    }
    free(c->shaders);
    return lifted ? EXIT_SUCCESS : EXIT_FAILURE;
}

static int run(dump_options *options)
{
    /* Creating a context also checks the names of passes. */
    compiler first;
    gcnspv_status status = compiler_create(&first, options);
    if (status != GCNSPV_OK)
        return fail(status == GCNSPV_ERROR_ARGUMENT ? EXIT_USAGE : EXIT_FAILURE, first.error.text);

    dump_cache cache;
    if (options->cache_path && !dump_cache_open(&cache, options)) {
        compiler_destroy(&first);
        return EXIT_FAILURE;
    }
    options->cache = options->cache_path ? &cache : NULL;

    catalog c = {.options = options, .threads = options->threads ? options->threads : core_count()};
    c.inputs = list_inputs(options, &c.input_count);
    bool is_one_case = c.input_count == 1 && c.inputs->is_case && !options->json;
    int code = is_one_case ? dump_case(&first, c.inputs->path) : dump_catalog(&c);
    free_inputs(c.inputs, c.input_count);
    compiler_destroy(&first);
    options->cache = NULL;
    bool is_saved = !options->cache_path || dump_cache_close(&cache, options);
    return is_saved ? code : EXIT_FAILURE;
}

int main(int argc, char **argv)
{
    dump_options options;
    case_error error;
    int code = EXIT_SUCCESS;
    system_start("shaderdump: a file shrank, or its disk failed, during the scan\n");
    json_init();
    if (!dump_parse_options(&options, argc, argv, &error))
        code = fail(EXIT_USAGE, error.text);
    else if (options.help)
        dump_print_usage(stdout);
    else
        code = run(&options);
    if ((fflush(stdout) != 0 || ferror(stdout)) && code == EXIT_SUCCESS)
        code = fail(EXIT_FAILURE, "can't write to standard output");
    return code;
}
