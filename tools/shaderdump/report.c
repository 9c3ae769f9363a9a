/* The list of shaders and of missing features, as a table or as JSON. */
#include "tools/shaderdump/catalog.h"

#include "tools/common/escape.h"
#include "tools/shaderdump/json.h"
#include "tools/shaderdump/support.h"

#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

typedef struct feature {
    const char *name;
    size_t shaders;
} feature;

typedef struct totals {
    size_t found, distinct, failed;
    feature *features; /* the most needed first */
    size_t feature_count;
} totals;

static int by_name(const void *a, const void *b)
{
    return strcmp(((const feature *)a)->name, ((const feature *)b)->name);
}

static int by_need(const void *left, const void *right)
{
    const feature *a = left, *b = right;
    return a->shaders == b->shaders ? by_name(a, b) : a->shaders < b->shaders ? 1 : -1;
}

static totals add_up(const catalog *c)
{
    totals t = {.features = checked(calloc(c->shader_count + 1, sizeof(feature)))};
    size_t needs = 0;
    for (const shader *s = c->shaders; s < c->shaders + c->shader_count; s++) {
        t.found += !s->is_half;
        t.distinct += is_distinct(s);
        t.failed += is_distinct(s) && s->error;
        if (s->missing_feature)
            t.features[needs++] = (feature){s->missing_feature, 1};
    }
    qsort(t.features, needs, sizeof(feature), by_name);
    for (size_t i = 0; i < needs; i++) {
        if (t.feature_count && by_name(&t.features[i], &t.features[t.feature_count - 1]) == 0)
            t.features[t.feature_count - 1].shaders++;
        else
            t.features[t.feature_count++] = t.features[i];
    }
    qsort(t.features, t.feature_count, sizeof(feature), by_need);
    return t;
}

/* ---- JSON ---- */

static void add_foreign(cJSON *object, const char *key, const char *text)
{
    if (text)
        put_foreign_text(object, key, text, strlen(text));
    else
        put_text(object, key, NULL);
}

static void add_place(cJSON *object, const shader *s)
{
    add_foreign(object, "file", s->input->path);
    put_number(object, "offset", s->offset);
    put_number(object, "size", s->size);
}

void add_shader_json(cJSON *object, const shader *s)
{
    char hash[24];
    snprintf(hash, sizeof hash, "0x%016" PRIx64, s->hash);
    add_place(object, s);
    put_text(object, "kind",
             s->kind             ? container_kind_name(s->kind)
             : s->input->is_case ? "case"
                                 : "raw");
    put_text(object, "isa", s->isa ? isa_name(s->isa) : NULL);
    put_text(object, "stage", gcnspv_stage_name(s->stage));
    put_text(object, "role", s->role ? role_name(s->role) : NULL);
    put_text(object, "hash", s->hash ? hash : NULL);
    if (!s->wave_size)
        return;
    put_number(object, "wave_size", s->wave_size);
    if (s->code_half)
        add_foreign(object, "code_file", s->code_half->input->path);
    put_number(object, "code_offset", s->code_offset);
    put_number(object, "code_size", s->code_size);
}

static void add_result(cJSON *object, const shader *s)
{
    put_text(object, "name", s->name);
    put_text(object, "result",
             !s->error   ? "ok"
             : s->status ? gcnspv_status_name(s->status)
                         : "failed");
    add_foreign(object, "error", s->error);
    put_text(object, "missing_feature", s->missing_feature);
    cJSON *copies = put_array(object, "copies");
    for (const shader *copy = s->next_copy; copy; copy = copy->next_copy)
        add_place(put_object(copies, NULL), copy);
}

static void print_json(const catalog *c, const totals *t)
{
    cJSON *root = cJSON_CreateObject(), *list = put_array(root, "shaders");
    for (const shader *s = c->shaders; s < c->shaders + c->shader_count; s++) {
        if (!is_distinct(s))
            continue;
        cJSON *object = put_object(list, NULL);
        add_shader_json(object, s);
        add_result(object, s);
    }
    put_number(root, "found", t->found);
    put_number(root, "distinct", t->distinct);
    put_number(root, "lifted", t->distinct - t->failed);
    put_number(root, "failed", t->failed);
    list = put_array(root, "missing_features");
    for (size_t i = 0; i < t->feature_count; i++) {
        cJSON *object = put_object(list, NULL);
        put_text(object, "feature", t->features[i].name);
        put_number(object, "shaders", t->features[i].shaders);
    }
    list = put_array(root, "unreadable");
    for (const input *in = c->inputs; in < c->inputs + c->input_count; in++) {
        if (!in->error)
            continue;
        cJSON *object = put_object(list, NULL);
        add_foreign(object, "file", in->path);
        add_foreign(object, "error", in->error);
    }
    char *text = checked(cJSON_Print(root));
    puts(text);
    cJSON_free(text);
    cJSON_Delete(root);
}

/* ---- Text ---- */

static void print_row(const shader *s)
{
    char hash[24] = "-";
    const char *stage = s->input->is_case               ? "case"
                        : s->role == GCNSPV_ROLE_DOMAIN ? "domain"
                                                        : gcnspv_stage_name(s->stage);
    if (s->hash)
        snprintf(hash, sizeof hash, "%016" PRIx64, s->hash);
    printf("  0x%08zx  %-9s  %-16s  %7zu  ", s->offset, stage ? stage : "-", hash, s->size);
    print_escaped_line(stdout, "", s->original ? "duplicate" : s->error ? s->error : "ok");
}

static void print_table(const catalog *c, const totals *t)
{
    const char *path = "";
    printf("  %-10s  %-9s  %-16s  %7s  result\n", "offset", "stage", "hash", "size");
    for (const shader *s = c->shaders; s < c->shaders + c->shader_count; s++) {
        if (s->is_half)
            continue;
        if (s->input->path != path)
            print_escaped_line(stdout, "", s->input->path);
        path = s->input->path;
        print_row(s);
    }
    printf("\n%zu shader%s, %zu distinct: %zu lifted", t->found, t->found == 1 ? "" : "s",
           t->distinct, t->distinct - t->failed);
    printf(t->failed ? ", %zu failed\n" : "\n", t->failed);
    if (t->feature_count)
        puts("\nmissing features, by the shaders that need them:");
    for (size_t i = 0; i < t->feature_count; i++)
        printf("%7zu  %s\n", t->features[i].shaders, t->features[i].name);
}

/* Returns whether all could be read. A folder is expected to hold files with no shader. */
static bool report_inputs(const catalog *c)
{
    bool are_readable = true;
    const shader *s = c->shaders, *end = c->shaders + c->shader_count;
    for (const input *in = c->inputs; in < c->inputs + c->input_count; in++) {
        while (s < end && s->input < in)
            s++;
        if (in->error)
            complain("%s: %s", in->path, in->error);
        else if (in->is_named && (s == end || s->input != in))
            complain("%s: no shader found: %s", in->path,
                     in->remark ? in->remark : "raw code needs --isa and --stage");
        are_readable &= !in->error;
    }
    return are_readable;
}

bool catalog_report(const catalog *c)
{
    totals t = add_up(c);
    bool are_readable = report_inputs(c);
    if (!t.found && are_readable && (c->input_count != 1 || !c->inputs->is_named))
        complain("no shaders found");
    if (c->options->json) {
        print_json(c, &t);
    } else if (c->options->form != DUMP_NOTHING) {
        for (const shader *s = c->shaders; s < c->shaders + c->shader_count; s++)
            if (is_distinct(s) && s->error)
                complain("%s at 0x%zx: %s", s->input->path, s->offset, s->error);
    } else if (t.found) {
        print_table(c, &t);
    }
    free(t.features);
    return are_readable && t.found && !t.failed;
}
