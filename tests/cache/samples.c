#include "tests/cache/samples.h"

#include "tools/common/system.h"

#include <gcnspv/geometry.h>
#include <stdio.h>

void describe_sample(sample *s)
{
    case_request_init(&s->request, &s->guest);
    /* gcnspv_resolve has no host to take it from, as gcnspv_recompile does. */
    for (uint32_t i = 0; !s->guest.capture && i < s->guest.stage_count; i++)
        s->request.resolves[i].buffer_alignment = s->request.host.storage_buffer_alignment;
}

sample *open_sample(const char *name)
{
    char path[4096];
    case_error error;
    sample *s = calloc(1, sizeof *s);
    assert_non_null(s);
    (void)snprintf(s->name, sizeof s->name, "%s", name);
    (void)snprintf(path, sizeof path, "%s%s", strchr(name, '/') ? CASES : "", name);
    if (!case_load(&s->guest, path, &error))
        fail_msg("%s", error.text);
    describe_sample(s);
    return s;
}

void close_sample(sample *s)
{
    case_free(&s->guest);
    free(s);
}

typedef struct search {
    void (*visit)(sample *);
    const char *folder, *program; /* the first from CASES */
    unsigned count;
} search;

static void visit_variant(void *user, const char *variant)
{
    search *all = user;
    char name[128], path[4096];
    (void)snprintf(name, sizeof name, "%s%s/%s", all->folder, all->program, variant);
    (void)snprintf(path, sizeof path, CASES "%s/case.json", name);
    if (!system_file_facts(path, &(file_facts){0}))
        return;
    sample *s = open_sample(name);
    all->visit(s);
    all->count++;
    close_sample(s);
}

static void visit_program(void *user, const char *program)
{
    char path[4096];
    search *all = user;
    all->program = program;
    (void)snprintf(path, sizeof path, CASES "%s%s", all->folder, program);
    if (*program != '.')
        system_list_folder(path, visit_variant, user);
}

void for_each_sample(void (*visit)(sample *))
{
    search all = {visit, .folder = ""};
    assert_true(system_list_folder(CASES, visit_program, &all));
    all.folder = "../geometry/cases/";
    assert_true(system_list_folder(CASES "../geometry/cases", visit_program, &all));
    assert_true(all.count > 200);
}

static void count_compiles(void *user, const gcnspv_message *message)
{
    session *s = user;
    if (message->kind != GCNSPV_MESSAGE_IR)
        return;
    const char *line_end = strchr(message->text, '\n'), *pass = strstr(message->text, "resources");
    if (pass && pass < line_end)
        s->lifts++;
    else
        s->emits++;
}

void open_session(session *s)
{
    const gcnspv_context_info info = {sizeof info, .message = count_compiles, .message_user = s,
                                      .print_after = "resources,structurize"};
    const gcnspv_target_info target = {.struct_size = sizeof target};
    *s = (session){0};
    assert_int_equal(gcnspv_context_create(&info, &s->context), GCNSPV_OK);
    assert_ok(s->context, gcnspv_cache_create(s->context, &s->cache));
    assert_ok(s->context, gcnspv_cache_target(s->context, s->cache, &target, &s->target));
}

void close_session(session *s)
{
    gcnspv_cache_destroy(s->cache);
    gcnspv_context_destroy(s->context);
}

gcnspv_status bind_stages(const session *s, const sample *drawn, bound_stages *out)
{
    const case_request *request = &drawn->request;
    gcnspv_status status = GCNSPV_OK;
    *out = (bound_stages){.count = request->info.stage_count};
    for (uint32_t i = 0; i < out->count && status == GCNSPV_OK; i++) {
        const gcnspv_program *program = NULL;
        status = gcnspv_cache_lift(s->context, s->cache, &request->lifts[i], 0, &program);
        if (status == GCNSPV_OK)
            status = gcnspv_state_create(program, &out->states[i]);
        if (status == GCNSPV_OK)
            status = gcnspv_resolve(out->states[i], &request->resolves[i]);
        out->stages[i] = (gcnspv_entry_stage){sizeof out->stages[i], program, out->states[i],
                                              &request->resolves[i]};
    }
    return status;
}

void unbind_stages(bound_stages *bound)
{
    for (uint32_t i = 0; i < bound->count; i++)
        gcnspv_state_destroy(bound->states[i]);
}

gcnspv_entry *find_bound(const session *s, const bound_stages *bound)
{
    return gcnspv_cache_find(s->target, (const gcnspv_state *const *)bound->states, bound->count);
}

gcnspv_status add_bound(const session *s, const bound_stages *bound, gcnspv_entry **entry)
{
    const gcnspv_entry_stage *pointers[CASE_MAX_STAGES];
    for (uint32_t i = 0; i < bound->count; i++)
        pointers[i] = &bound->stages[i];
    return gcnspv_cache_add(s->context, s->target, pointers, bound->count, entry);
}

gcnspv_status try_to_draw(const session *s, const sample *drawn, gcnspv_entry **entry)
{
    bound_stages bound;
    const gcnspv_result *result = NULL;
    gcnspv_status status = bind_stages(s, drawn, &bound);
    *entry = status == GCNSPV_OK ? find_bound(s, &bound) : NULL;
    if (status == GCNSPV_OK && !*entry)
        status = add_bound(s, &bound, entry);
    unbind_stages(&bound);
    return status == GCNSPV_OK ? gcnspv_entry_compile(s->context, *entry, &result) : status;
}

static void tell_of_resources(gcnspv_state *state)
{
    const gcnspv_resource *resource = NULL;
    for (uint32_t i = 0; (resource = gcnspv_state_resource(state, i)); i++) {
        uint32_t model[8];
        memcpy(model, resource->descriptor, sizeof model);
        model[3] |= 13u << 28; /* a 2D array */
        if (resource->kind == GCNSPV_RESOURCE_BUFFER)
            gcnspv_state_place_buffer(state, i, 4,
                                      resource->access & GCNSPV_ACCESS_WRITE ? resource->size - 2
                                                                             : UINT64_MAX);
        else if (resource->kind == GCNSPV_RESOURCE_IMAGE_TABLE)
            gcnspv_state_set_table_model(state, i, model);
        else
            gcnspv_state_set_color_image(state, i);
    }
}

void bind_and_tell(const session *s, const sample *drawn, bound_stages *bound)
{
    assert_ok(s->context, bind_stages(s, drawn, bound));
    for (uint32_t i = 0; i < bound->count; i++)
        tell_of_resources(bound->states[i]);
}

gcnspv_entry *draw(const session *s, const sample *drawn)
{
    gcnspv_entry *entry = NULL;
    if (try_to_draw(s, drawn, &entry) != GCNSPV_OK)
        fail_msg("%s: %s", drawn->name, gcnspv_context_error(s->context));
    return entry;
}

gcnspv_entry *look_up(const session *s, const sample *drawn)
{
    bound_stages bound;
    assert_ok(s->context, bind_stages(s, drawn, &bound));
    gcnspv_entry *entry = find_bound(s, &bound);
    unbind_stages(&bound);
    return entry;
}

unsigned count_entries(const gcnspv_cache *cache)
{
    unsigned count = 0;
    for (const gcnspv_entry *entry = NULL; (entry = gcnspv_cache_next_entry(cache, entry));)
        count++;
    return count;
}

gcnspv_result *recompile_sample(const sample *drawn)
{
    gcnspv_context *context = NULL;
    gcnspv_result *result = NULL;
    assert_int_equal(gcnspv_context_create(NULL, &context), GCNSPV_OK);
    assert_ok(context, gcnspv_recompile(context, &drawn->request.info, &result));
    gcnspv_context_destroy(context);
    return result;
}

static bool items_are_equal(const void *a, const void *b, size_t size)
{
    return a && b ? !memcmp(a, b, size) : a == b;
}

#define ITEMS_ARE_EQUAL(get, a, b, i) items_are_equal(get(a, i), get(b, i), sizeof *get(a, i))

static bool lists_are_equal(const gcnspv_module *a, const gcnspv_module *b)
{
    bool equal = true;
    uint32_t most = a->binding_count + a->input_count + a->output_count + a->data_size;
    for (uint32_t i = 0; i <= most + a->constant_count; i++)
        equal &= ITEMS_ARE_EQUAL(gcnspv_module_binding, a, b, i) &&
                 ITEMS_ARE_EQUAL(gcnspv_module_input, a, b, i) &&
                 ITEMS_ARE_EQUAL(gcnspv_module_output, a, b, i) &&
                 ITEMS_ARE_EQUAL(gcnspv_module_data_word, a, b, i) &&
                 ITEMS_ARE_EQUAL(gcnspv_module_constant, a, b, i);
    for (uint32_t i = 0; i < a->caveat_count; i++) {
        const gcnspv_caveat *x = gcnspv_module_caveat(a, i), *y = gcnspv_module_caveat(b, i);
        equal &= x->kind == y->kind && x->offset == y->offset && !strcmp(x->text, y->text);
    }
    return equal;
}

static bool modules_are_equal(const gcnspv_module *a, const gcnspv_module *b)
{
    size_t start = offsetof(gcnspv_module, word_count);
    size_t end = offsetof(gcnspv_module, patch_control_points) + sizeof a->patch_control_points;
    return items_are_equal(a, b, offsetof(gcnspv_module, words)) &&
           items_are_equal((const char *)a + start, (const char *)b + start, end - start) &&
           items_are_equal(a->words, b->words, a->word_count * sizeof *a->words) &&
           lists_are_equal(a, b);
}

static bool routes_are_equal(const gcnspv_result *a, const gcnspv_result *b)
{
    const gcnspv_route *x = gcnspv_result_route(a), *y = gcnspv_result_route(b);
    const gcnspv_draw_info draw = {sizeof draw, .vertex_count = 120, .instance_count = 2};
    gcnspv_work works[2] = {{.struct_size = sizeof *works}, {.struct_size = sizeof *works}};
    return x->kind == y->kind && x->pass_count == y->pass_count && !strcmp(x->reason, y->reason) &&
           gcnspv_result_plan_work(a, &draw, works) ==
               gcnspv_result_plan_work(b, &draw, works + 1) &&
           works[0].size == works[1].size &&
           items_are_equal(works[0].passes, works[1].passes, sizeof works->passes);
}

bool results_are_equal(const gcnspv_result *a, const gcnspv_result *b)
{
    for (uint32_t i = 0;; i++) {
        const gcnspv_module *x = gcnspv_result_module(a, i), *y = gcnspv_result_module(b, i);
        if (!x || !y)
            return i && x == y && routes_are_equal(a, b);
        if (!modules_are_equal(x, y))
            return false;
    }
}

void assert_is_fresh(const gcnspv_result *result, const sample *drawn)
{
    gcnspv_result *fresh = recompile_sample(drawn);
    if (!results_are_equal(result, fresh))
        fail_msg("%s: the modules are not those of gcnspv_recompile", drawn->name);
    gcnspv_result_destroy(fresh);
}
