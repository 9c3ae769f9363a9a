#include "tests/api/fixture.h"

void set_entry(fixture *f, uint32_t entry, buffer_view view)
{
    encode_view(ISA, &view, f->table[entry]);
}

void describe_shader(fixture *f, const char *pieces)
{
    *f = (fixture){.host.struct_size = sizeof f->host,
                   .layout = {sizeof f->layout, .push_constant_size = 128}};
    f->stage = join_pieces(&f->guest, ISA, pieces);
    f->table = add_memory(&f->guest, TABLE_ADDRESS, TABLE_ENTRIES * sizeof *f->table);
    set_entry(f, 0, plain_view(ISA, INPUT_ADDRESS, 0, 256));
    set_entry(f, 1, plain_view(ISA, RESULT_ADDRESS, 0, 256));
    buffer_view results = plain_view(ISA, RESULT_ADDRESS, 0, 65536);
    encode_view(ISA, &results, f->stage->user_data + 4);
    case_stage_info(&f->guest, f->stage, &f->lift, &f->resolve);
    f->resolve.buffer_alignment = 16;
    gcnspv_host_default(&f->host);
}

void resolve_again(fixture *f)
{
    assert_int_equal(gcnspv_resolve(f->state, &f->resolve), GCNSPV_OK);
}

void open_shader(fixture *f, const char *pieces)
{
    const gcnspv_context_info info = {sizeof info, .flags = GCNSPV_CONTEXT_VALIDATE_IR};
    describe_shader(f, pieces);
    assert_int_equal(gcnspv_context_create(&info, &f->context), GCNSPV_OK);
    if (gcnspv_lift(f->context, &f->lift, &f->program) != GCNSPV_OK)
        fail_msg("%s", gcnspv_context_error(f->context));
    assert_int_equal(gcnspv_state_create(f->program, &f->state), GCNSPV_OK);
    resolve_again(f);
}

void close_shader(fixture *f)
{
    gcnspv_result_destroy(f->result);
    gcnspv_state_destroy(f->state);
    gcnspv_program_destroy(f->program);
    gcnspv_context_destroy(f->context);
    case_free(&f->guest);
}

gcnspv_status emit_with(const fixture *f, gcnspv_context *context, const gcnspv_state *state,
                        gcnspv_result **result)
{
    const gcnspv_emit_stage stage = {sizeof stage, f->program, state, &f->layout};
    const gcnspv_emit_info info = {sizeof info, 1, (const gcnspv_emit_stage *[]){&stage},
                                   .host = &f->host};
    return gcnspv_emit(context, &info, result);
}

gcnspv_status recompile_with(const fixture *f, gcnspv_context *context, gcnspv_result **result)
{
    const gcnspv_recompile_stage stage = {sizeof stage, &f->lift, &f->resolve, &f->layout};
    const gcnspv_recompile_info info = {sizeof info, 1, (const gcnspv_recompile_stage *[]){&stage},
                                        .host = &f->host};
    return gcnspv_recompile(context, &info, result);
}

const gcnspv_module *emit_module(fixture *f, const gcnspv_state *state)
{
    gcnspv_result_destroy(f->result);
    if (emit_with(f, f->context, state, &f->result) != GCNSPV_OK)
        fail_msg("%s", gcnspv_context_error(f->context));
    return gcnspv_result_module(f->result, 0);
}

bool modules_are_equal(const gcnspv_result *a, const gcnspv_result *b)
{
    const gcnspv_module *x = gcnspv_result_module(a, 0);
    const gcnspv_module *y = gcnspv_result_module(b, 0);
    return x && y && x->word_count == y->word_count &&
           memcmp(x->words, y->words, x->word_count * sizeof *x->words) == 0;
}
