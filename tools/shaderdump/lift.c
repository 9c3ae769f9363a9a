/* Lifts each distinct shader to a generic module, and recompiles each case. */
#include "tools/shaderdump/catalog.h"

#include "tools/shaderdump/compiler.h"
#include "tools/shaderdump/parallel.h"
#include "tools/shaderdump/reflection.h"
#include "tools/shaderdump/support.h"

#include <stdlib.h>
#include <string.h>

typedef struct worker {
    compiler compiler;
    reader reader;
} worker;

typedef struct batch {
    catalog *catalog;
    worker *workers;
} batch;

static bool lift_container(worker *w, const shader *s)
{
    const gcnspv_container *container = &w->reader.container;
    gcnspv_lift_info lift = {.struct_size = sizeof lift};
    gcnspv_container_lift_info(container, &lift);
    /* Lift then lists its default among the assumptions. */
    if (lift.flags & GCNSPV_LIFT_ASSUME_REGISTERS && !w->compiler.options->wave_size)
        lift.wave_size = 0;
    const gcnspv_recompile_stage stage = {.struct_size = sizeof stage, .lift = &lift};
    const gcnspv_recompile_info request = {.struct_size = sizeof request,
                                           .stage_count = 1,
                                           .stages = &(const gcnspv_recompile_stage *){&stage}};
    const char *directory = w->compiler.options->output_directory;
    cJSON *json = directory ? cJSON_CreateObject() : NULL;
    if (json) {
        add_shader_json(json, s);
        dump_add_container(json, container);
    }
    bool done =
        compiler_run(&w->compiler, &request, &(destination){directory, s->name, json, false});
    cJSON_Delete(json);
    return done;
}

/* Cases name their files by stage, so each of several has a folder. */
static bool recompile_case(const catalog *c, worker *w, const shader *s)
{
    const char *top = c->options->output_directory;
    char *own = top && c->input_count > 1 ? formatted("%s/%s", top, s->name) : NULL;
    bool done = compiler_run_case(&w->compiler, s->input->path,
                                  &(destination){.directory = own ? own : top});
    free(own);
    return done;
}

static void lift(void *user, unsigned thread, size_t index)
{
    const batch *b = user;
    const dump_options *options = b->catalog->options;
    worker *w = &b->workers[thread];
    shader *s = &b->catalog->shaders[index];
    if (s->error || !is_distinct(s) || (!s->input->is_case && !load_shader(options, &w->reader, s)))
        return;
    compiler *c = &w->compiler;
    if (!c->context && compiler_create(c, options) != GCNSPV_OK) {
        fail_shader(s, GCNSPV_ERROR_OUT_OF_MEMORY, checked(strdup(c->error.text)));
    } else if (!(s->input->is_case ? recompile_case(b->catalog, w, s) : lift_container(w, s))) {
        fail_shader(s, c->status, checked(strdup(c->error.text)));
        s->missing_feature = c->missing_feature[0] ? checked(strdup(c->missing_feature)) : NULL;
    }
}

void catalog_lift(catalog *c)
{
    bool prints = c->options->form != DUMP_NOTHING;
    batch b = {c, checked(calloc(c->threads, sizeof(worker)))};
    run_jobs(prints ? 1 : c->threads, c->shader_count, lift, &b, prints ? NULL : "lifting");
    for (unsigned i = 0; i < c->threads; i++) {
        compiler_destroy(&b.workers[i].compiler);
        reader_close(&b.workers[i].reader);
    }
    free(b.workers);
}
