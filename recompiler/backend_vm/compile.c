/* The order of the bytecode compiler's passes. */
#include "recompiler/backend_vm/compile.h"

#include <stdio.h>

typedef struct printout {
    workspace *space;
    LIST(char) text;
} printout;

static void append(printout *out, const char *text)
{
    for (; *text; text++)
        LIST_ADD(out->space, out->text) = *text;
}

static void append_line(void *user, uint32_t offset, const char *line)
{
    char label[16];
    (void)snprintf(label, sizeof(label), "%5u  ", offset);
    append(user, label);
    append(user, line);
    append(user, "\n");
}

static void print(const vm_listing *l, const pipeline_options *options, pipeline_pass pass)
{
    printout out = {.space = l->space};
    vm_code code = vm_encode(l);
    append(&out, "; after ");
    append(&out, gcnspv_pass_name(pass));
    append(&out, l->lanes == 1 ? "\nplan\n" : "\nwave\n");
    vm_print(&code, append_line, &out);
    LIST_ADD(l->space, out.text) = '\0';
    gcnspv_message message = {GCNSPV_MESSAGE_IR, GCNSPV_OK, GCNSPV_NO_OFFSET, out.text.items};
    options->message(options->message_user, &message);
}

static void run(vm_listing *l, const pipeline_options *options, pipeline_pass pass,
                void (*step)(vm_listing *))
{
    if (step && !(options->skip >> pass & 1))
        step(l);
    if (options->print_after >> pass & 1 && options->message)
        print(l, options, pass);
}

static vm_code improve_and_encode(vm_listing *l, const pipeline_options *options)
{
    run(l, options, PASS_VM_SCALARIZE, NULL);
    run(l, options, PASS_VM_MERGE, vm_merge_operations);
    run(l, options, PASS_VM_FUSE, vm_fuse_inputs);
    run(l, options, PASS_VM_SINK, vm_sink_loads);
    run(l, options, PASS_VM_OUTPUTS, vm_raise_outputs);
    run(l, options, PASS_VM_COPIES, vm_group_copies);
    run(l, options, PASS_VM_CONSTANTS, vm_pack_constants);
    run(l, options, PASS_VM_REGISTERS, vm_share_registers);
    return vm_encode(l);
}

vm_code vm_compile_plan(workspace *space, const pipeline_options *options,
                        const vm_plan_source *source)
{
    vm_listing l = {.space = space, .lanes = 1, .inputs = {VM_PLAN_INPUTS}};
    vm_scalarize_plan(&l, source);
    return improve_and_encode(&l, options);
}

vm_code vm_compile_wave(pipeline *p, const spirv_memory *memories, uint32_t memory_count)
{
    if (pipeline_runs(p, PASS_VM_FLATTEN))
        p->fn = vm_flatten(p->space, p->fn);
    pipeline_end_pass(p, PASS_VM_FLATTEN);
    vm_listing l = {.space = p->space,
                    .lanes = p->shader->wave_size,
                    .inputs = {VM_INPUT_DATA, VM_VARYING_INPUTS}};
    vm_scalarize_wave(&l, p, memories, memory_count);
    return improve_and_encode(&l, p->options);
}
