/* Reads a shader that the scan found again, and completes it with the options. */
#include "tools/shaderdump/catalog.h"

#include "tools/shaderdump/support.h"

#include <errno.h>
#include <stdlib.h>
#include <string.h>

void fail_shader(shader *s, gcnspv_status status, char *error)
{
    if (s->error) {
        free(error);
        return;
    }
    s->status = status;
    s->error = error;
}

void reader_close(reader *r)
{
    view_close(&r->main);
    view_close(&r->code_half);
}

static bool read_container(reader *r, const shader *s)
{
    size_t cursor = s->signature;
    if (!gcnspv_container_find(r->main.bytes, r->main.size, &cursor, cursor + 1, &r->container) ||
        r->container.status != GCNSPV_OK)
        return false;
    const shader *half = s->code_half;
    return !half || gcnspv_container_find_code(r->code_half.bytes, r->code_half.size,
                                               half->signature, half->signature + 1, &r->container);
}

static bool is_ps4(gcnspv_isa isa)
{
    return isa == GCNSPV_ISA_GFX7 || isa == GCNSPV_ISA_GFX7_PRO;
}

/* The options describe code that came without a header. A header may leave the Pro unstated. */
static void apply_options(const dump_options *options, gcnspv_container *c)
{
    if (c->isa == GCNSPV_ISA_GFX7 && options->isa == GCNSPV_ISA_GFX7_PRO)
        c->isa = options->isa;
    if (!(c->lift_flags & GCNSPV_LIFT_ASSUME_REGISTERS))
        return;
    if (options->isa && (!c->isa || is_ps4(c->isa) == is_ps4(options->isa)))
        c->isa = options->isa;
    if (options->wave_size && c->kind != GCNSPV_CONTAINER_PS4_CODE)
        c->wave_size = options->wave_size;
    if (options->stage && options->stage != c->stage) {
        c->stage = options->stage;
        c->role = GCNSPV_ROLE_UNKNOWN;
        c->register_count = 0;
    }
}

bool load_shader(const dump_options *options, reader *r, shader *s)
{
    gcnspv_container *c = &r->container;
    if (!view_open(&r->main, s->input) ||
        (s->code_half && !view_open(&r->code_half, s->code_half->input))) {
        fail_shader(s, GCNSPV_OK, formatted("can't read it again: %s", strerror(errno)));
        return false;
    }
    *c = (gcnspv_container){.struct_size = sizeof *c,
                            .wave_size = 64,
                            .lift_flags = GCNSPV_LIFT_ASSUME_REGISTERS,
                            .code = r->main.bytes,
                            .code_size = r->main.size};
    if (s->kind != GCNSPV_CONTAINER_NONE && !read_container(r, s)) {
        fail_shader(s, GCNSPV_OK, formatted("the file changed while it was being read"));
        return false;
    }
    apply_options(options, c);
    if (!c->code_size)
        fail_shader(s, GCNSPV_ERROR_INVALID_CODE, formatted("the file is empty"));
    if (!c->stage)
        fail_shader(s, GCNSPV_ERROR_ARGUMENT,
                    formatted("the PS5 code block's header is in none of the files, so it needs "
                              "--stage"));
    return !s->error;
}
