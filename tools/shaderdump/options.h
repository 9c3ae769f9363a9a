#ifndef GCNSPV_TOOLS_SHADERDUMP_OPTIONS_H
#define GCNSPV_TOOLS_SHADERDUMP_OPTIONS_H

#include "tools/common/case.h"

#include <stdio.h>

typedef enum dump_form {
    DUMP_NOTHING,
    DUMP_ASM,
    DUMP_CFG,
    DUMP_IR,
    DUMP_SPIRV,
    DUMP_GLSL,
    DUMP_PLAN,
    DUMP_BYTECODE
} dump_form;

typedef struct dump_options {
    bool help;
    char *const *paths;
    size_t path_count;
    const char *output_directory;   /* or NULL */
    const char *cache_path;         /* or NULL */
    const struct dump_cache *cache; /* once that is open */
    bool json;
    dump_form form;
    unsigned threads; /* 0 for one for each core */
    /* Of code that doesn't say. Each is 0 unless it was given. */
    gcnspv_isa isa;
    gcnspv_stage stage;
    uint32_t wave_size;
    uint32_t subgroup_size;  /* 0 for the default host's */
    const char *print_after; /* always set for DUMP_IR, and may be for the last two forms */
    const char *skip_passes;
    bool validate_ir;
    uint32_t emit_flags;     /* GCNSPV_EMIT_* */
    uint64_t added_features; /* to the default host's */
    uint64_t removed_features;
} dump_options;

bool dump_parse_options(dump_options *options, int argc, char **argv, case_error *error);

/* `base`, or the default host for NULL, as the options change it. */
gcnspv_host dump_host(const dump_options *options, const gcnspv_host *base);
void dump_print_usage(FILE *stream);

#endif
