/* Finds the shaders that are copies of others, and names the rest. */
#include "tools/shaderdump/catalog.h"

#include "tools/shaderdump/parallel.h"
#include "tools/shaderdump/support.h"

#include <inttypes.h>
#include <stdlib.h>

/* FNV-1a. The names of files come from it, so it must be the same everywhere. */
static uint64_t step(uint64_t digest, uint32_t value)
{
    return (digest ^ value) * 0x100000001b3;
}

static uint64_t mix(uint64_t digest, const void *bytes, size_t size)
{
    for (size_t i = 0; i < size; i++)
        digest = step(digest, ((const uint8_t *)bytes)[i]);
    return digest;
}

/* A container's hash is not enough: psbc writes 0, and people write anything. */
static uint64_t digest_of(const gcnspv_container *c)
{
    const uint32_t fields[] = {c->isa,        c->stage,          c->wave_size,
                               c->lift_flags, c->register_count, c->vertex_input_count};
    uint64_t digest = 0xcbf29ce484222325;
    for (size_t i = 0; i < sizeof fields / sizeof *fields; i++)
        digest = step(digest, fields[i]);
    digest = mix(digest, c->registers, c->register_count * sizeof *c->registers);
    digest = mix(digest, c->vertex_inputs, c->vertex_input_count * sizeof *c->vertex_inputs);
    return mix(digest, c->code, c->code_size);
}

typedef struct identification {
    catalog *catalog;
    reader *readers;
} identification;

static void identify(void *user, unsigned thread, size_t index)
{
    const identification *work = user;
    reader *r = &work->readers[thread];
    shader *s = &work->catalog->shaders[index];
    if (s->error || s->is_half || s->input->is_case || !load_shader(work->catalog->options, r, s))
        return;
    const gcnspv_container *c = &r->container;
    s->kind = c->kind;
    s->isa = c->isa;
    s->stage = c->stage;
    s->role = c->role;
    s->wave_size = c->wave_size;
    s->code_offset =
        (size_t)((const uint8_t *)c->code - (s->code_half ? r->code_half : r->main).bytes);
    s->code_size = c->code_size;
    s->digest = digest_of(c);
    s->hash = c->hash ? c->hash : s->digest;
}

#define COMPARE(a, b) (((a) > (b)) - ((a) < (b)))

static int by_identity(const void *left, const void *right)
{
    const shader *a = *(shader *const *)left, *b = *(shader *const *)right;
    if (a->stage != b->stage)
        return COMPARE(a->stage, b->stage);
    if (a->hash != b->hash)
        return COMPARE(a->hash, b->hash);
    return a->digest != b->digest ? COMPARE(a->digest, b->digest) : COMPARE(a, b);
}

/* A name is made of numbers alone, so no file can choose where its module is written. */
static void name_shaders(shader **sorted, size_t count)
{
    unsigned variant = 0;
    for (size_t i = 0; i < count; i++) {
        shader *s = sorted[i], *before = i ? sorted[i - 1] : NULL;
        bool has_same_hash = before && before->stage == s->stage && before->hash == s->hash;
        if (has_same_hash && before->digest == s->digest) {
            s->original = before->original ? before->original : before;
            before->next_copy = s;
            continue;
        }
        variant = has_same_hash ? variant + 1 : 1;
        s->name = formatted(variant > 1 ? "%s_%016" PRIx64 "_%u" : "%s_%016" PRIx64,
                            gcnspv_stage_name(s->stage), s->hash, variant);
    }
}

void catalog_identify(catalog *c)
{
    identification work = {c, checked(calloc(c->threads, sizeof(reader)))};
    run_jobs(c->threads, c->shader_count, identify, &work, "comparing");
    for (unsigned i = 0; i < c->threads; i++)
        reader_close(&work.readers[i]);
    free(work.readers);

    shader **sorted = checked(calloc(c->shader_count + 1, sizeof(shader *)));
    size_t count = 0, cases = 0;
    for (shader *s = c->shaders; s < c->shaders + c->shader_count; s++) {
        if (s->input->is_case)
            s->name = formatted("case_%zu", ++cases);
        else if (!s->error && !s->is_half)
            sorted[count++] = s;
    }
    qsort(sorted, count, sizeof(shader *), by_identity);
    name_shaders(sorted, count);
    free(sorted);
}
