/* Recompiles the stages of one pipeline, and writes or prints what the options ask for. */
#ifndef GCNSPV_TOOLS_SHADERDUMP_COMPILER_H
#define GCNSPV_TOOLS_SHADERDUMP_COMPILER_H

#include "tools/shaderdump/options.h"

#include <cjson/cJSON.h>

/* One for each thread. It may not move. */
typedef struct compiler {
    const dump_options *options;
    gcnspv_context *context;
    bool printed_ir;
    uint32_t failed_at;
    /* Why the latest call returned false. The status is GCNSPV_OK unless the library refused. */
    case_error error;
    gcnspv_status status;
    char missing_feature[256]; /* or "" */
} compiler;

typedef struct destination {
    const char *directory; /* or NULL to write nothing */
    /* Of the files, and the title of what is printed. NULL names each stage by itself. */
    const char *name;
    const cJSON *container; /* for the reflection, or NULL */
    bool prints_summary;
} destination;

gcnspv_status compiler_create(compiler *c, const dump_options *options);
void compiler_destroy(compiler *c);

/* Uses the options' host and flags. */
bool compiler_run(compiler *c, const gcnspv_recompile_info *request, const destination *to);
bool compiler_run_case(compiler *c, const char *directory, const destination *to);

#endif
