#include "recompiler/api/objects.h"

void check_lift_info(gcnspv_context *context, const gcnspv_lift_info *info)
{
    if (!info->code || (info->register_count && !info->registers))
        reject(context, "the code or the registers of a gcnspv_lift_info are NULL");
    if ((info->user_data_count && !info->user_data) ||
        (info->vertex_input_count && !info->vertex_inputs))
        reject(context, "the user data or the vertex inputs of a gcnspv_lift_info are NULL");
    if (info->flags & ~(GCNSPV_LIFT_ASSUME_REGISTERS | GCNSPV_LIFT_IGNORE_DRAW_STATE))
        reject(context, "the flags hold a bit that is no GCNSPV_LIFT_* flag");
    REQUIRE_WITHIN(&context->space, code_size, info->code_size, GCNSPV_NO_OFFSET, "bytes of code");
}

gcnspv_program *lift_in_workspace(gcnspv_context *context, const gcnspv_lift_info *info,
                                  bool resolves_once)
{
    workspace *space = &context->space;
    check_lift_info(context, info);
    gcnspv_program *program = NEW_LASTING(space, gcnspv_program, 1);
    program->allocator = context->allocator;
    program->fetch = (fetch_shader){.is_called = false};
    program->draw = NULL;
    program->code = info->code;
    program->code_size = info->code_size;
    shader_describe(space, info, &program->shader);
    context->subject = program;

    pipeline p = {.space = space, .options = &context->options, .shader = &program->shader};
    guest_code code;
    while (!pipeline_lift(&p, info, &code, &program->fetch)) {
        shader_add_primitives(&program->shader);
        program->fetch = (fetch_shader){.is_called = false};
    }
    if (program->fetch.is_replaced && !info->vertex_input_count)
        program->shader.assumed |= SHADER_ASSUMES_ATTRIBUTES;
    value_usage *usage = NEW_LASTING(space, value_usage, 1);
    plan_resources(&p, resolves_once ? NULL : p.options, &program->plan, usage);
    program->usage = usage;
    if (info->stage != GCNSPV_STAGE_COMPUTE) {
        draw_program *draw = NEW_LASTING(space, draw_program, 1);
        describe_draw_program(info, &code, &program->shader, draw);
        if (info->stage == GCNSPV_STAGE_PIXEL)
            note_pixel_reads(p.fn, &usage->stage_inputs, usage->liveness.live, draw);
        program->draw = draw;
    }
    pipeline_end_pass(&p, PASS_RESOURCES);
    program->fn = p.fn;
    program->waves = p.waves;
    return program;
}

static const ir_function *copy_function(block_writer *block, const ir_function *fn)
{
    ir_function copy = *fn;
    copy.insts.items = BLOCK_COPY(block, fn->insts.items, fn->insts.count);
    copy.insts.capacity = fn->insts.count;
    copy.blocks.items = BLOCK_COPY(block, fn->blocks.items, fn->blocks.count);
    copy.blocks.capacity = fn->blocks.count;
    copy.pool.items = BLOCK_COPY(block, fn->pool.items, fn->pool.count);
    copy.pool.capacity = fn->pool.count;
    copy.order = copy.notable = (word_list){0};
    return BLOCK_COPY(block, &copy, 1);
}

static void write_code(block_writer *block, const gcnspv_program *program, gcnspv_program *copy)
{
    const gcnspv_lift_info *given = &program->given;
    copy->fn = copy_function(block, program->fn);
    copy->code = copy->given.code = block_add(block, program->code, program->code_size, 1);
    copy->given.registers = BLOCK_COPY(block, given->registers, given->register_count);
    copy->given.vertex_inputs = BLOCK_COPY(block, given->vertex_inputs, given->vertex_input_count);
    block_add_texts(block, copy->waves.caveats, program->waves.caveats,
                    program->waves.caveat_count);
}

static gcnspv_program *write_program(block_writer *block, const gcnspv_program *program,
                                     bool with_code)
{
    const resource_plan *plan = &program->plan;
    gcnspv_program unused;
    gcnspv_program *kept = BLOCK_COPY(block, program, 1);
    gcnspv_program *copy = kept ? kept : &unused;
    copy->plan.code.words = BLOCK_COPY(block, plan->code.words, plan->code.word_count);
    copy->plan.resources = BLOCK_COPY(block, plan->resources, plan->resource_count);
    copy->plan.choices = BLOCK_COPY(block, plan->choices, plan->choice_words);
    copy->fetch.words = block_add(block, program->fetch.words, program->fetch.size, 1);
    copy->draw = program->draw ? BLOCK_COPY(block, program->draw, 1) : NULL;
    copy->fn = NULL;
    copy->usage = NULL;
    copy->code = NULL;
    if (with_code)
        write_code(block, program, copy);
    if (kept)
        kept->shown_plan = show_bytecode(&kept->plan.code);
    return kept;
}

gcnspv_program *keep_program(gcnspv_context *context, const gcnspv_program *program, bool with_code)
{
    block_writer block = {0};
    write_program(&block, program, with_code);
    block_allocate(context, &block);
    return write_program(&block, program, with_code);
}

void remember_lift_info(gcnspv_program *program, const gcnspv_lift_info *info,
                        uint32_t skipped_passes)
{
    program->given = *info;
    program->given.user_data = NULL;
    program->given.user_data_count = 0;
    program->given.read = NULL;
    program->given.read_user = NULL;
    program->skipped_passes = skipped_passes;
    program->cached = NULL;
}

gcnspv_program *lift_and_keep(gcnspv_context *context, const gcnspv_lift_info *info)
{
    gcnspv_program *program = lift_in_workspace(context, info, false);
    remember_lift_info(program, info, context->options.skip);
    return keep_program(context, program, true);
}

static void lift(gcnspv_context *context, const void *given, void *out)
{
    gcnspv_lift_info info;
    REQUIRE_STRUCT(context, gcnspv_lift_info, given, &info);
    *(gcnspv_program **)out = lift_and_keep(context, &info);
}

gcnspv_status gcnspv_lift(gcnspv_context *context, const gcnspv_lift_info *info,
                          gcnspv_program **program)
{
    if (program)
        *program = NULL;
    return run_call(context, lift, info, program);
}

void gcnspv_program_destroy(gcnspv_program *program)
{
    if (program)
        program->allocator.release(program->allocator.user, program);
}

uint32_t gcnspv_program_resource_count(const gcnspv_program *program)
{
    return program ? program->plan.resource_count : 0;
}

const gcnspv_bytecode *gcnspv_program_plan(const gcnspv_program *program)
{
    return program ? &program->shown_plan.sizes : NULL;
}
