/* Every shader of the inputs: found, told apart, and lifted. */
#ifndef GCNSPV_TOOLS_SHADERDUMP_CATALOG_H
#define GCNSPV_TOOLS_SHADERDUMP_CATALOG_H

#include "tools/shaderdump/inputs.h"

#include <cjson/cJSON.h>
#include <gcnspv/containers.h>

/* It holds no bytes, so that memory doesn't grow with the files: load_shader reads them again. */
typedef struct shader {
    const input *input;
    gcnspv_container_kind kind; /* GCNSPV_CONTAINER_NONE for raw code and for a case */
    size_t signature, cursor;   /* where the search found it, and where it went on */
    size_t offset, size, block_size;
    const struct shader *code_half; /* of a PS5 header */
    bool is_half;                   /* a PS5 code block that has a header, and is not listed */

    gcnspv_isa isa;
    gcnspv_stage stage;
    gcnspv_role role;
    uint32_t wave_size;
    size_t code_offset, code_size;
    uint64_t hash;   /* the container's or, once identified, else the digest */
    uint64_t digest; /* of all that lift is given */

    const struct shader *original; /* an earlier one that this is a copy of */
    struct shader *next_copy;
    char *name; /* of its files, less the extension */
    gcnspv_status status;
    char *error; /* NULL unless it failed */
    char *missing_feature;
} shader;

typedef struct catalog {
    const dump_options *options;
    unsigned threads;
    input *inputs;
    size_t input_count;
    shader *shaders; /* in the order of the inputs, then of their bytes */
    size_t shader_count;
} catalog;

/* What one thread has open. Start it zeroed. */
typedef struct reader {
    view main, code_half;
    gcnspv_container container;
} reader;

/* The steps, in order. */
void catalog_scan(catalog *c);
void catalog_pair(catalog *c);
void catalog_identify(catalog *c);
void catalog_lift(catalog *c);
/* Returns whether there were shaders, and all were read and lifted. */
bool catalog_report(const catalog *c);

/* Fills the reader's container, for raw code too. Fails the shader and returns false if it can't.
 */
bool load_shader(const dump_options *options, reader *r, shader *s);
void reader_close(reader *r);

/* Keeps the first error. Frees `error` sooner or later. */
void fail_shader(shader *s, gcnspv_status status, char *error);

/* Adds where it lies and what it is. */
void add_shader_json(cJSON *object, const shader *s);

static inline bool is_distinct(const shader *s)
{
    return !s->is_half && !s->original;
}

#endif
