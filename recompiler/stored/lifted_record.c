/* A lifted program in this build's own structs. What is cheap to work out from the source again,
 * such as the shader_info, is not stored, and so needs no checking. */
#include <string.h>

#include "recompiler/stored/function_record.h"
#include "recompiler/stored/stored.h"

typedef struct lifted_facts {
    uint32_t assumed;
    uint32_t parts;
    uint32_t form;
    uint32_t crossing_origin;
    uint32_t calls_fetch_shader;
    struct {
        uint32_t is_user_sgpr;
        uint32_t value;
    } fetch_address[2];
} lifted_facts;

void write_lifted(writer *w, const gcnspv_program *program, uint64_t source_id)
{
    const fetch_word *address = program->fetch.address;
    const lifted_facts facts = {
        program->shader.assumed,
        program->shader.parts,
        program->waves.form,
        program->waves.crossing_origin,
        program->fetch.is_called,
        {{address[0].is_user_sgpr, address[0].value}, {address[1].is_user_sgpr, address[1].value}}};
    size_t start = begin_derived_record(w, source_id);
    PUT_ARRAY(w, &facts, 1);
    write_caveats(w, program->waves.caveats, program->waves.caveat_count);
    PUT_ARRAY(w, program->draw, program->draw != NULL);
    write_plan(w, &program->plan);
    write_function(w, program->fn);
    end_record(w, start, RECORD_LIFTED);
}

static fetch_shader read_fetch(workspace *space, const lifted_facts *facts,
                               const program_source *source)
{
    fetch_shader fetch = {.is_called = facts->calls_fetch_shader};
    STORED_REQUIRE(space, source->fetch.size % 4 == 0 && (fetch.is_called || !source->fetch.size),
                   "the fetch shader");
    for (uint32_t i = 0; i < 2; i++)
        fetch.address[i] =
            (fetch_word){facts->fetch_address[i].is_user_sgpr, facts->fetch_address[i].value};
    fetch.is_replaced = fetch.is_called && !source->fetch.size;
    if (source->fetch.size) {
        fetch.offset = (uint32_t)source->info.code_size & ~3u;
        fetch.size = (uint32_t)source->fetch.size;
        fetch.words = (const uint32_t *)(const void *)source->fetch.at;
    }
    return fetch;
}

static void read_waves(workspace *space, stored_bytes *parts, const lifted_facts *facts,
                       gcnspv_program *program)
{
    wave_report *waves = &program->waves;
    gcnspv_form other_form = program->shader.stage == GCNSPV_STAGE_COMPUTE
                                 ? GCNSPV_FORM_PACKED
                                 : GCNSPV_FORM_PARTIAL_WAVE;
    STORED_REQUIRE(space, facts->form == GCNSPV_FORM_PER_LANE || facts->form == other_form,
                   "the form");
    waves->form = (gcnspv_form)facts->form;
    waves->crossing_origin = facts->crossing_origin;
    const gcnspv_caveat *caveats = read_caveats(space, parts, &waves->caveat_count);
    /* A route may add one. */
    STORED_REQUIRE(space, waves->caveat_count < COUNT_OF(waves->caveats), "too many caveats");
    for (uint32_t i = 0; i < waves->caveat_count; i++)
        waves->caveats[i] = caveats[i];
}

/* Emit indexes arrays of four words by their bits. */
static bool exports_are_sound(const export_survey *exports)
{
    uint64_t all = 0;
    for (size_t at = 0; at < sizeof(exports->words); at += sizeof(all)) {
        uint64_t eight = 0;
        memcpy(&eight, exports->words + at, sizeof(eight));
        all |= eight;
    }
    return !(all & 0xf0f0f0f0f0f0f0f0u);
}

typedef struct thaw_job {
    const record *source;
    const record *lifted;
} thaw_job;

static void thaw_as_stored(gcnspv_context *context, const void *given, void *out)
{
    const thaw_job *job = given;
    workspace *space = &context->space;
    program_source source;
    read_source(space, job->source, &source);
    check_lift_info(context, &source.info);
    stored_bytes parts = open_record(space, job->lifted);
    take_part(space, &parts);
    const lifted_facts *facts = TAKE_STRUCT(space, &parts, lifted_facts);

    gcnspv_program program = {.allocator = context->allocator,
                              .fetch = read_fetch(space, facts, &source),
                              .code = source.info.code,
                              .code_size = source.info.code_size};
    remember_lift_info(&program, &source.info, source.skipped_passes);
    shader_describe(space, &source.info, &program.shader);
    STORED_REQUIRE(space, facts->assumed < 1u << SHADER_ASSUMPTIONS, "the assumptions");
    program.shader.assumed = facts->assumed;
    if (facts->parts && !program.shader.parts && program.shader.stage == GCNSPV_STAGE_PRIMITIVE)
        shader_add_primitives(&program.shader);
    STORED_REQUIRE(space, facts->parts == program.shader.parts, "the stage's parts");
    read_waves(space, &parts, facts, &program);
    bool draws = program.shader.stage != GCNSPV_STAGE_COMPUTE;
    const draw_program *draw = take_exactly(space, &parts, draws * sizeof(draw_program));
    program.draw = draws ? draw : NULL;
    read_plan(space, &parts, &program.plan);
    stored_function function;
    read_function(space, &parts, program.shader.wave_size, &function);
    program.fn = &function.frame;

    /* The copy is what gets checked, since the caller's bytes may be a file that changes. */
    gcnspv_program *kept = context->unowned_programs[0] = keep_program(context, &program, true);
    STORED_REQUIRE(space, !draws || exports_are_sound(&kept->draw->exports), "the exports");
    check_plan(space, &kept->plan);
    thaw_function(space, &function, kept);
    *(gcnspv_program **)out = kept;
}

static void lift_source(gcnspv_context *context, const void *given, void *out)
{
    const thaw_job *job = given;
    program_source source;
    read_source(&context->space, job->source, &source);
    context->options.skip = source.skipped_passes;
    *(gcnspv_program **)out = lift_and_keep(context, &source.info);
}

gcnspv_status thaw_records(gcnspv_context *context, const record *source, const record *lifted,
                           gcnspv_program **program, bool *lifted_again)
{
    thaw_job job = {source, lifted};
    *lifted_again = false;
    if (lifted && record_owner(lifted) == source->id) {
        gcnspv_status status = try_call(context, thaw_as_stored, &job, program);
        if (status == GCNSPV_OK)
            return status;
        if (status == GCNSPV_ERROR_OUT_OF_MEMORY)
            return fail_call(context, status, "out of memory");
    }
    uint32_t own_skip = context->options.skip;
    gcnspv_status status = run_call(context, lift_source, &job, program);
    context->options.skip = own_skip;
    *lifted_again = status == GCNSPV_OK;
    return status;
}
