/* A module's reflection, for people. */
#include "tools/shaderdump/reflection.h"

#include "tools/shaderdump/assembly.h"
#include "tools/shaderdump/names.h"

#include <inttypes.h>
#include <stdio.h>

static void finish_line_with_flags(uint64_t flags, flag_name_fn name)
{
    if (!flags)
        fputs(" none", stdout);
    for (; flags; flags &= flags - 1)
        printf(" %s", name(flags & (0 - flags)));
    putchar('\n');
}

static void print_binding(const gcnspv_binding *binding, const gcnspv_state *state)
{
    printf("  set %u binding %u: ", binding->set, binding->binding);
    if (!state || binding->resource == GCNSPV_NO_RESOURCE ||
        binding->kind >= GCNSPV_BINDING_SAMPLED_IMAGE) {
        printf("%s,", binding_kind_name(binding->kind));
    } else {
        const gcnspv_resource *resource = gcnspv_state_resource(state, binding->resource);
        printf("%s at 0x%" PRIx64 ", %s%" PRIu64 " bytes,", resource_kind_name(resource->kind),
               resource->address, resource->flags & GCNSPV_RESOURCE_OPEN_ENDED ? "up to " : "",
               resource->size);
    }
    finish_line_with_flags(binding->access, access_name);
}

static void print_varying(const char *direction, const gcnspv_varying *varying)
{
    printf("  %s %u: %s %u, %u x %s", direction, varying->location,
           varying_kind_name(varying->kind), varying->index, varying->components,
           scalar_type_name(varying->type));
    if (varying->interpolation != GCNSPV_INTERPOLATION_NONE)
        printf(", %s", interpolation_name(varying->interpolation));
    putchar('\n');
}

static void print_cause(const gcnspv_lift_info *source, uint32_t offset)
{
    if (offset == GCNSPV_NO_OFFSET)
        return;
    instruction_text found = disassemble_one(source, offset);
    printf("    because of 0x%04x: %s\n", offset, found.text);
}

void dump_print_summary(const gcnspv_module *module, const gcnspv_state *state,
                        const gcnspv_lift_info *source)
{
    const uint32_t *size = module->workgroup_size;
    printf("%s: %zu words of SPIR-V, in the %s form\n", module_name(module), module->word_count,
           form_name(module->form));
    print_cause(source, module->form_offset);
    if (size[0]) {
        printf("  workgroup: %u x %u x %u, with %u bytes of shared memory\n", size[0], size[1],
               size[2], module->shared_memory_size);
    } else {
        fputs("  flags:", stdout);
        finish_line_with_flags(module->flags, module_flag_name);
    }
    for (uint32_t i = 0; i < module->input_count; i++)
        print_varying("input", gcnspv_module_input(module, i));
    for (uint32_t i = 0; i < module->output_count; i++)
        print_varying("output", gcnspv_module_output(module, i));
    fputs("  features:", stdout);
    finish_line_with_flags(module->required_features, gcnspv_feature_name);
    printf("  data: %u bytes, %u of them push constants\n", module->data_size,
           module->push_constant_size);
    for (uint32_t i = 0; i < module->binding_count; i++)
        print_binding(gcnspv_module_binding(module, i), state);
    for (uint32_t i = 0; i < module->caveat_count; i++) {
        const gcnspv_caveat *caveat = gcnspv_module_caveat(module, i);
        printf("  caveat: %s\n", caveat->text);
        print_cause(source, caveat->offset);
    }
}
