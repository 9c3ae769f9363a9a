/* Machine code, registers, descriptors and a host, through to valid SPIR-V and to the VM. */
#include "tests/fuzz/job.h"

#include <gcnspv/cache.h>
#include <gcnspv/geometry.h>
#include <stdio.h>
#include <stdlib.h>

enum { ROUTE_THAWS = 1, ROUTE_RUNS = 2, ROUTE_IN_STEPS = 4, MAX_ATTRIBUTES = 4 };

typedef struct stage_call {
    gcnspv_lift_info lift;
    gcnspv_resolve_info resolve;
    gcnspv_layout layout;
    gcnspv_vertex_input attributes[MAX_ATTRIBUTES];
    gcnspv_recompile_stage whole;
    gcnspv_program *program;
    gcnspv_state *state;
} stage_call;

typedef struct call {
    job j;
    gcnspv_context *context;
    gcnspv_host host;
    stage_call stages[CASE_MAX_STAGES];
    gcnspv_result *result;
} call;

static gcnspv_host host_of(const uint32_t *settings)
{
    gcnspv_host host = {.struct_size = sizeof host};
    uint32_t range = settings[JOB_SUBGROUP_RANGE], limits = settings[JOB_HOST_LIMITS];
    gcnspv_host_default(&host);
    host.features = (host.features ^ two_words(&settings[JOB_FEATURES])) & ~UNCHECKED_FEATURES;
    host.workarounds = settings[JOB_WORKAROUNDS];
    host.spirv_version -= settings[JOB_SPIRV_VERSION] % 4 << 8;
    host.subgroup_size = 4u << (settings[JOB_SUBGROUP_SIZE] % 6 + 3) % 6;
    host.min_subgroup_size = host.subgroup_size >> range % 3;
    host.max_subgroup_size = host.subgroup_size << range / 4 % 2;
    host.subgroup_stages &= ~settings[JOB_SUBGROUP_STAGES];
    host.max_workgroup_invocations >>= limits % 4;
    host.max_shared_memory >>= limits / 4 % 4;
    host.storage_buffer_alignment = 4u << (settings[JOB_ALIGNMENT] % 7 + 2) % 7;
    return host;
}

static void describe_lift(call *c, const job_stage *from, stage_call *s)
{
    const uint32_t *settings = from->settings.words;
    uint32_t sgprs = settings[STAGE_DRAW_SGPRS], attributes = settings[STAGE_ATTRIBUTES];
    gcn_target target = job_target(&c->j, from);
    for (uint32_t i = 0; i < MAX_ATTRIBUTES; i++)
        s->attributes[i] = (gcnspv_vertex_input){i, 4 + 4 * i, 4 - (attributes >> (8 + 2 * i)) % 4};
    s->lift = (gcnspv_lift_info){
        .struct_size = sizeof s->lift,
        .isa = target.isa,
        .stage = (gcnspv_stage)(1 + settings[STAGE_KIND] % GCNSPV_STAGE_GEOMETRY),
        .wave_size = target.wave_size,
        .code = copy_of(from->code.words, 4 * (size_t)from->code.count, 0),
        .code_size = 4 * (size_t)from->code.count,
        .registers = (const gcnspv_register *)from->registers.words,
        .register_count = from->registers.count / 2,
        .flags = settings[STAGE_LIFT_FLAGS] % 4,
        .user_data = from->user_data.words,
        .user_data_count = from->user_data.count,
        .read = attributes % 2 ? NULL : job_read,
        .read_user = &c->j,
        .vertex_inputs = s->attributes,
        .vertex_input_count = attributes % 2 ? attributes / 2 % (MAX_ATTRIBUTES + 1) : 0,
        .base_vertex_sgpr = sgprs % 8,
        .base_instance_sgpr = sgprs / 8 % 8,
        .draw_index_sgpr = sgprs / 64 % 8};
}

static void describe_stage(call *c, uint32_t index)
{
    const uint32_t *settings = c->j.stages[index].settings.words;
    uint32_t layout = settings[STAGE_LAYOUT], flags = settings[STAGE_RESOLVE_FLAGS];
    stage_call *s = &c->stages[index];
    *s = (stage_call){.program = NULL};
    describe_lift(c, &c->j.stages[index], s);
    s->resolve = (gcnspv_resolve_info){
        .struct_size = sizeof s->resolve,
        .user_data = s->lift.user_data,
        .user_data_count = s->lift.user_data_count,
        .code_address = two_words(&settings[STAGE_ADDRESS]),
        .read = job_read,
        .read_user = &c->j,
        .buffer_alignment = c->host.storage_buffer_alignment,
        .buffer_address_bits = flags & 2 ? 40 : 0,
        .registers = s->lift.registers,
        .register_count = s->lift.stage == GCNSPV_STAGE_COMPUTE ? 0 : s->lift.register_count,
        .group_counts = {1, 1, 1},
        .flags = flags & GCNSPV_RESOLVE_SCALED,
        .border_color_table = flags & ~0xffu};
    s->layout = (gcnspv_layout){.struct_size = sizeof s->layout,
                                .set = index,
                                .first_binding = layout % 4,
                                .push_constant_offset = 64 * index,
                                .push_constant_size = layout / 4 % 16 * 4,
                                .table_capacity = layout / 64 % 8};
    s->whole = (gcnspv_recompile_stage){sizeof s->whole, &s->lift,
                                        settings[STAGE_IS_GENERIC] % 2 ? NULL : &s->resolve,
                                        layout ? &s->layout : NULL};
}

/* Thawing checks a program in depth, and must take all that lift makes. */
static void freeze_and_thaw(gcnspv_context *context, gcnspv_program **program)
{
    size_t size = 0;
    bool lifted_again = true;
    REQUIRE(succeeded(context, gcnspv_freeze(context, *program, NULL, &size)));
    void *bytes = copy_of(NULL, 0, size);
    REQUIRE(succeeded(context, gcnspv_freeze(context, *program, bytes, &size)));
    gcnspv_program_destroy(*program);
    REQUIRE(succeeded(context, gcnspv_thaw(context, bytes, size, program, &lifted_again)));
    REQUIRE(!lifted_again);
    free(bytes);
}

/* Each of these refuses the resources that it is not for. */
static void place_resources(gcnspv_state *state, uint32_t choices)
{
    const gcnspv_resource *r = NULL;
    for (uint32_t i = 0; choices && (r = gcnspv_state_resource(state, i)); i++, choices >>= 4) {
        if (choices & 1)
            gcnspv_state_place_buffer(state, i, r->host_offset + (choices & 12), r->size / 2);
        if (choices & 2)
            gcnspv_state_set_color_image(state, i);
        if (choices & 4)
            gcnspv_state_set_image_scale(state, i, 2, 1.5f);
        gcnspv_state_set_table_size(state, i, choices);
        gcnspv_state_table_entry(state, i, gcnspv_state_resource(state, 0)->descriptor);
    }
}

static bool lift_and_resolve(call *c, uint32_t index)
{
    stage_call *s = &c->stages[index];
    uint32_t route = c->j.settings.words[JOB_ROUTE];
    if (!succeeded(c->context, gcnspv_lift(c->context, &s->lift, &s->program)))
        return false;
    if (route & ROUTE_THAWS)
        freeze_and_thaw(c->context, &s->program);
    if (!s->whole.resolve)
        return true;
    REQUIRE(gcnspv_state_create(s->program, &s->state) == GCNSPV_OK);
    if (gcnspv_resolve(s->state, &s->resolve) != GCNSPV_OK)
        return false;
    if (route & ROUTE_RUNS)
        run_kernel(c->context, s->state);
    place_resources(s->state, c->j.stages[index].settings.words[STAGE_PLACEMENT]);
    return true;
}

static bool compile_in_steps(call *c, uint32_t flags)
{
    gcnspv_emit_stage stages[CASE_MAX_STAGES];
    const gcnspv_emit_stage *pointers[CASE_MAX_STAGES];
    for (uint32_t i = 0; i < c->j.stage_count; i++) {
        const stage_call *s = &c->stages[i];
        if (!lift_and_resolve(c, i))
            return false;
        stages[i] = (gcnspv_emit_stage){sizeof stages[i], s->program, s->state, s->whole.layout};
        pointers[i] = &stages[i];
    }
    const gcnspv_emit_info info = {sizeof info, c->j.stage_count, pointers, &c->host, flags};
    return succeeded(c->context, gcnspv_emit(c->context, &info, &c->result));
}

static bool compile(call *c)
{
    const gcnspv_recompile_stage *pointers[CASE_MAX_STAGES];
    uint32_t flags =
        c->j.settings.words[JOB_EMIT_FLAGS] &
        (GCNSPV_EMIT_RELAXED_FLOATS | GCNSPV_EMIT_GENERAL_ROUTE | GCNSPV_EMIT_DEBUG_INFO);
    if (c->j.settings.words[JOB_ROUTE] & (ROUTE_THAWS | ROUTE_RUNS | ROUTE_IN_STEPS))
        return compile_in_steps(c, flags);
    for (uint32_t i = 0; i < c->j.stage_count; i++)
        pointers[i] = &c->stages[i].whole;
    const gcnspv_recompile_info info = {sizeof info, c->j.stage_count, pointers, &c->host, flags};
    return succeeded(c->context, gcnspv_recompile(c->context, &info, &c->result));
}

static void check_modules(const call *c)
{
    const gcnspv_module *module = NULL;
    for (uint32_t i = 0; (module = gcnspv_result_module(c->result, i)); i++) {
        const char *fault = spirv_fault(module->words, module->word_count);
        if (fault)
            finding("invalid SPIR-V: %s", fault);
        uint64_t lacked = module->required_features & ~c->host.features;
        if (lacked)
            finding("a module needs %s, which the host lacks",
                    gcnspv_feature_name(lacked & -lacked));
        uint32_t stage = module->stage_index;
        read_module(module, stage != GCNSPV_NO_STAGE && c->stages[stage].state
                                ? c->stages[stage].state
                                : gcnspv_result_state(c->result, stage));
    }
}

static void plan_work(const call *c)
{
    const uint32_t *counts = &c->j.settings.words[JOB_DRAW];
    const gcnspv_draw_info draw = {.struct_size = sizeof draw,
                                   .flags = counts[0] % 4,
                                   .index_size = counts[0] / 4 % 3 * 2,
                                   .vertex_count = counts[1] + 3,
                                   .index_count = counts[1] + 3,
                                   .instance_count = counts[2] + 1};
    gcnspv_work work = {.struct_size = sizeof work};
    if (gcnspv_result_plan_work(c->result, &draw, &work) == GCNSPV_OK)
        REQUIRE(work.draw_offset < work.size &&
                work.index_offset + (uint64_t)work.index_bytes <= work.size);
}

static void print_line(void *user, uint32_t offset, const char *line)
{
    if (user)
        fprintf(user, "%6x  %s\n", offset, line);
}

static void print_message(void *user, const gcnspv_message *message)
{
    if (message->kind == GCNSPV_MESSAGE_IR)
        fputs(message->text, user);
}

static bool run(const uint8_t *bytes, size_t size)
{
    static const char *const skipped[] = {NULL, "per-lane", "masks", NULL};
    static call c;
    read_job(&c.j, bytes, size);
    const uint32_t *settings = c.j.settings.words;
    const gcnspv_context_info info = {.struct_size = sizeof info,
                                      .flags = GCNSPV_CONTEXT_VALIDATE_IR,
                                      .message = print_message,
                                      .message_user = stderr,
                                      .print_after = is_verbose() ? "all" : NULL,
                                      .skip_passes =
                                          skipped[settings[JOB_SKIPPED_PASS] % COUNT(skipped)]};
    REQUIRE(gcnspv_context_create(&info, &c.context) == GCNSPV_OK);
    c.host = host_of(settings);
    c.result = NULL;
    for (uint32_t i = 0; i < c.j.stage_count; i++) {
        describe_stage(&c, i);
        if (is_verbose() || settings[JOB_ROUTE] & ROUTE_IN_STEPS)
            gcnspv_disassemble(&c.stages[i].lift, print_line, is_verbose() ? stderr : NULL);
    }
    bool compiled = compile(&c);
    if (compiled) {
        check_modules(&c);
        plan_work(&c);
    }
    gcnspv_result_destroy(c.result);
    for (const stage_call *s = c.stages; s < c.stages + c.j.stage_count; s++) {
        gcnspv_state_destroy(s->state);
        gcnspv_program_destroy(s->program);
        free((void *)s->lift.code);
    }
    gcnspv_context_destroy(c.context);
    return compiled;
}

static void give_case(guest_case *guest, const char *name, seed_fn take)
{
    static job j;
    static uint8_t bytes[FUZZ_MAX_SIZE];
    (void)name;
    job_from_case(&j, guest);
    take(bytes, write_job(&j, bytes));
}

static void give_seeds(seed_fn take)
{
    /* A validator that passed everything would hide most findings. */
    static const uint32_t only_a_header[] = {0x07230203, 0x00010300, 0, 1, 0};
    REQUIRE(spirv_fault(only_a_header, COUNT(only_a_header)));
    for_each_case(1600, give_case, take);
}

const fuzz_target code_target = {"code", give_seeds, mutate_job, run};
