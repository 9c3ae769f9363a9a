/* --cache: adds what is recompiled to a shader cache. */
#ifndef GCNSPV_TOOLS_SHADERDUMP_CACHE_H
#define GCNSPV_TOOLS_SHADERDUMP_CACHE_H

#include "tools/shaderdump/options.h"

#include <gcnspv/cache.h>

typedef struct dump_cache {
    gcnspv_context *context;
    gcnspv_cache *cache;
} dump_cache;

/* Loads the options' file. Both say why they fail, and the second saves and frees. */
bool dump_cache_open(dump_cache *c, const dump_options *options);
bool dump_cache_close(dump_cache *c, const dump_options *options);

/* Any thread may call it. A program that lifts is kept even if its emit fails. */
bool dump_cache_add(const dump_options *options, const gcnspv_recompile_info *request,
                    case_error *error);

#endif
