/* Finds the shaders: containers in pieces of the files, then hex text and raw code in the files
 * that have none. */
#include "tools/shaderdump/catalog.h"

#include "tools/shaderdump/hex_text.h"
#include "tools/shaderdump/parallel.h"
#include "tools/shaderdump/support.h"

#include <errno.h>
#include <stdlib.h>
#include <string.h>

/* A thread unmaps the file after each piece, which bounds its resident memory. */
enum { PIECE_SIZE = 8 << 20 };

typedef struct piece {
    input *input;
    size_t start, end;
    shader *shaders;
    size_t count;
    int read_error;
} piece;

typedef struct scan {
    const dump_options *options;
    piece *pieces;
    size_t piece_count;
} scan;

static shader *add_shader(piece *p)
{
    shader *s = APPEND(p->shaders, p->count);
    *s = (shader){.input = p->input};
    return s;
}

static void add_container(piece *p, const gcnspv_container *container, size_t cursor)
{
    shader *s = add_shader(p);
    s->kind = container->kind;
    s->signature = container->signature_offset;
    s->cursor = cursor;
    s->offset = container->offset;
    s->size = container->size;
    s->block_size = container->block_size;
    s->isa = container->isa;
    s->stage = container->stage;
    s->role = container->role;
    s->hash = container->hash;
    s->code_size = container->code_size;
    if (container->status == GCNSPV_ERROR_INVALID_CODE)
        fail_shader(s, container->status, formatted("damaged container: %s", container->message));
    else if (container->status != GCNSPV_OK)
        fail_shader(s, container->status,
                    formatted("%s: %s", gcnspv_status_name(container->status), container->message));
    if (container->status == GCNSPV_ERROR_UNSUPPORTED)
        s->missing_feature = checked(strdup(container->message));
}

static void find_containers(piece *p, const view *v, size_t end)
{
    gcnspv_container container = {.struct_size = sizeof container};
    for (size_t at = p->start; gcnspv_container_find(v->bytes, v->size, &at, end, &container);)
        add_container(p, &container, at);
}

/* The search can't see a container that is cut off before its signature. */
static void explain_absence(piece *p, const view *v)
{
    gcnspv_container container = {.struct_size = sizeof container};
    gcnspv_container_parse(v->bytes, v->size, &container);
    if (container.kind == GCNSPV_CONTAINER_PS4_CODE && container.status != GCNSPV_OK)
        p->input->remark =
            formatted("%s. As raw code it needs --isa gfx7 and --stage", container.message);
    else if (container.status != GCNSPV_OK && container.kind != GCNSPV_CONTAINER_NONE)
        add_container(p, &container, 0);
}

static bool takes_raw_code(const dump_options *options)
{
    return options->isa && options->stage;
}

/* What follows raw code is its own business, even if it looks like a trailer. */
static void drop_false_trailer(const dump_options *options, piece *p)
{
    if (!takes_raw_code(options) || p->count != 1 || p->input->size > PIECE_SIZE ||
        p->shaders->kind != GCNSPV_CONTAINER_PS4_CODE || !p->shaders->error)
        return;
    free(p->shaders->error);
    free(p->shaders->missing_feature);
    p->count = 0;
}

static bool read_as_hex_text(const dump_options *options, piece *p, view *v)
{
    input *in = p->input;
    hex_text text = read_hex_text(v->bytes, v->size);
    if (text.error) {
        *(takes_raw_code(options) ? &in->error : &in->remark) = text.error;
        return false;
    }
    if (!text.bytes)
        return true;
    view_close(v);
    in->decoded = text.bytes;
    in->size = text.size;
    view_open(v, in);
    find_containers(p, v, v->size);
    drop_false_trailer(options, p);
    return true;
}

static void look_again(const dump_options *options, piece *p, view *v)
{
    if (!read_as_hex_text(options, p, v) || p->count)
        return;
    if (takes_raw_code(options))
        add_shader(p)->size = v->size;
    else
        explain_absence(p, v);
    if (!p->count) {
        view_close(v);
        free(p->input->decoded);
        p->input->decoded = NULL;
    }
}

static void search_piece(void *user, unsigned thread, size_t index)
{
    piece *p = &((scan *)user)->pieces[index];
    view v = {0};
    (void)thread;
    if (p->input->is_case)
        add_shader(p);
    else if (view_open(&v, p->input))
        find_containers(p, &v, p->end);
    else
        p->read_error = errno;
    view_close(&v);
}

/* For the first piece of a file in which no piece has a container. */
static void search_whole_file(void *user, unsigned thread, size_t index)
{
    const scan *s = user;
    piece *p = &s->pieces[index];
    view v = {0};
    (void)thread;
    if (p->start)
        return;
    drop_false_trailer(s->options, p);
    for (const piece *other = p; other < s->pieces + s->piece_count && other->input == p->input;
         other++)
        if (other->count || other->read_error)
            return;
    if (view_open(&v, p->input))
        look_again(s->options, p, &v);
    else
        p->read_error = errno;
    view_close(&v);
}

static void collect(catalog *c, piece *p)
{
    if (p->read_error && !p->input->error)
        p->input->error = formatted("can't read it: %s", strerror(p->read_error));
    for (shader *s = p->shaders; s < p->shaders + p->count; s++) {
        /* A container that reaches into the next piece has its inner part found again there. */
        const shader *last = c->shader_count ? &c->shaders[c->shader_count - 1] : NULL;
        if (last && last->input == s->input && s->signature < last->cursor) {
            free(s->error);
            free(s->missing_feature);
        } else {
            *APPEND(c->shaders, c->shader_count) = *s;
        }
    }
    free(p->shaders);
}

void catalog_scan(catalog *c)
{
    scan s = {.options = c->options};
    for (input *in = c->inputs; in < c->inputs + c->input_count; in++)
        for (size_t start = 0; !in->error && (!start || start < in->size); start += PIECE_SIZE)
            *APPEND(s.pieces, s.piece_count) =
                (piece){.input = in, .start = start, .end = start + PIECE_SIZE};
    run_jobs(c->threads, s.piece_count, search_piece, &s, "scanning");
    run_jobs(c->threads, s.piece_count, search_whole_file, &s, "reading text");
    for (size_t i = 0; i < s.piece_count; i++)
        collect(c, &s.pieces[i]);
    free(s.pieces);
}
