/* Compiles a compute shader for the wave VM. Its memory is lowered just as for a GPU, one that has
 * every feature and no limit. */
#include "recompiler/api/kernel.h"

#include "recompiler/backend_vm/compile.h"

/* Within these, no sum of sizes can overflow. */
enum { MAX_DATA_BYTES = 1 << 20, MAX_SHARED_BYTES = 1 << 20 };

static void refuse_images(workspace *space, const ir_function *fn)
{
    for (ir_ref ref = IR_FIRST_FREE_REF; ref < fn->insts.count; ref++)
        if (ir_at(fn, ref)->op == IR_OP_IMAGE)
            workspace_fail(space, GCNSPV_ERROR_UNSUPPORTED, ir_at(fn, ref)->origin,
                           "the VM has no images");
}

static vm_memory describe_buffer(const memory_interface *lowered, const spirv_memory *memory)
{
    const gcnspv_binding *binding = &lowered->bindings.items[memory->binding];
    return (vm_memory){binding->kind == GCNSPV_BINDING_GDS ? VM_MEMORY_GDS : VM_MEMORY_BUFFER,
                       .resource = binding->resource};
}

static vm_memory reserve(vm_memory_kind kind, uint32_t words, uint32_t *total)
{
    vm_memory memory = {kind, .bytes = 4 * words, .offset = *total};
    *total += (memory.bytes + 7) & ~7u;
    return memory;
}

static void describe_memories(workspace *space, const memory_interface *lowered,
                              gcnspv_kernel *kernel)
{
    vm_kernel *compiled = &kernel->compiled;
    vm_memory *memories = NEW_LASTING(space, vm_memory, lowered->memories.count);
    for (uint32_t i = 0; i < lowered->memories.count; i++) {
        const spirv_memory *memory = &lowered->memories.items[i];
        if (memory->kind == SPIRV_MEMORY_BUFFER)
            memories[i] = describe_buffer(lowered, memory);
        else if (memory->kind == SPIRV_MEMORY_SHARED)
            memories[i] = reserve(VM_MEMORY_SHARED, memory->words, &compiled->shared_bytes);
        else if (memory->kind == SPIRV_MEMORY_PRIVATE)
            memories[i] = reserve(VM_MEMORY_PRIVATE, memory->words, &compiled->private_bytes);
        else
            memories[i] = (vm_memory){
                .kind = memory->kind == SPIRV_MEMORY_DEVICE ? VM_MEMORY_GUEST : VM_MEMORY_UNUSED};
        kernel->uses_gds |= memories[i].kind == VM_MEMORY_GDS;
    }
    compiled->memories = memories;
    compiled->memory_count = lowered->memories.count;
}

static gcnspv_kernel *write_kernel(block_writer *block, const gcnspv_kernel *kernel,
                                   uint32_t key_words)
{
    const vm_kernel *compiled = &kernel->compiled;
    gcnspv_kernel unused;
    gcnspv_kernel *kept = BLOCK_COPY(block, kernel, 1);
    gcnspv_kernel *copy = kept ? kept : &unused;
    copy->compiled.code.words = BLOCK_COPY(block, compiled->code.words, compiled->code.word_count);
    copy->compiled.memories = BLOCK_COPY(block, compiled->memories, compiled->memory_count);
    copy->key = BLOCK_COPY(block, kernel->key, key_words);
    copy->data = BLOCK_COPY(block, kernel->data, kernel->data_count);
    copy->caveats = BLOCK_COPY(block, kernel->caveats, kernel->caveat_count);
    if (kept)
        kept->shown = show_bytecode(&kept->compiled.code);
    return kept;
}

static void compile(gcnspv_context *context, const void *given, void *out)
{
    gcnspv_kernel_info info;
    REQUIRE_STRUCT(context, gcnspv_kernel_info, given, &info);
    if (!info.state || !info.state->is_resolved)
        reject(context, "a kernel needs a resolved state");
    const gcnspv_program *program = info.state->program;
    if (!program->fn)
        reject(context, "the state of a result can't be compiled again: use gcnspv_lift");
    if (program->shader.stage != GCNSPV_STAGE_COMPUTE)
        reject(context, "the VM runs only compute shaders");
    workspace *space = &context->space;
    context->subject = program;
    if (program->plan.has_images)
        refuse_images(space, program->fn);

    gcnspv_host host = {.features = UINT64_MAX, .max_shared_memory = MAX_SHARED_BYTES};
    gcnspv_layout layout = {.push_constant_size = MAX_DATA_BYTES};
    memory_target target = {.plan = &program->plan,
                            .keys = info.state->found.keys,
                            .host = &host,
                            .layout = &layout,
                            .is_cpu = true};
    /* Lowering makes a new function, so the program's own is never written. */
    pipeline p = {.space = space,
                  .options = &context->options,
                  .shader = &program->shader,
                  .fn = (ir_function *)program->fn,
                  .waves = program->waves};
    memory_interface lowered;
    lower_memory(&p, &target, &lowered);
    for (uint32_t i = 0; i < p.waves.caveat_count; i++)
        LIST_ADD_LASTING(space, lowered.caveats) = p.waves.caveats[i];

    uint32_t key_words = 0;
    gcnspv_kernel kernel = {
        .allocator = context->allocator,
        .program = program,
        .compiled = {.shader = &program->shader, .is_per_lane = p.fn->is_per_lane},
        .key = gcnspv_state_key(info.state, &key_words),
        .data = lowered.data.items,
        .data_count = lowered.data.count,
        .caveats = lowered.caveats.items,
        .caveat_count = lowered.caveats.count};
    kernel.compiled.code = vm_compile_wave(&p, lowered.memories.items, lowered.memories.count);
    describe_memories(space, &lowered, &kernel);

    block_writer block = {0};
    write_kernel(&block, &kernel, key_words);
    block_allocate(context, &block);
    *(gcnspv_kernel **)out = write_kernel(&block, &kernel, key_words);
}

gcnspv_status gcnspv_kernel_compile(gcnspv_context *context, const gcnspv_kernel_info *info,
                                    gcnspv_kernel **kernel)
{
    if (kernel)
        *kernel = NULL;
    return run_call(context, compile, info, kernel);
}

void gcnspv_kernel_destroy(gcnspv_kernel *kernel)
{
    if (kernel)
        kernel->allocator.release(kernel->allocator.user, kernel);
}

const gcnspv_caveat *gcnspv_kernel_caveat(const gcnspv_kernel *kernel, uint32_t index)
{
    return kernel && index < kernel->caveat_count ? &kernel->caveats[index] : NULL;
}

const gcnspv_bytecode *gcnspv_kernel_bytecode(const gcnspv_kernel *kernel)
{
    return kernel ? &kernel->shown.sizes : NULL;
}

void gcnspv_bytecode_print(const gcnspv_bytecode *bytecode, gcnspv_line_fn line, void *user)
{
    if (bytecode && line)
        vm_print(((const shown_bytecode *)bytecode)->code, line, user);
}
