/* for_device CASE DIR: recompiles a case for the Vulkan device, with its workarounds.
 *
 * It writes each module as DIR/STAGE.spv, and prints its stage and form. For a dispatch it also
 * writes DIR/push.in, and DIR/bN.in for each binding N that is a plain buffer. */
#include "tools/common/request.h"
#include "tools/vulkan_engine/engine.h"

#include <stdio.h>
#include <stdlib.h>

static bool write_buffer(const guest_case *guest, const gcnspv_resource *resource, const char *name,
                         const char *directory, case_error *error)
{
    uint64_t start = resource->address - resource->host_offset;
    const case_segment *segment = case_find_segment(guest, start);
    if (!segment)
        return case_fail(error, "the buffer of %s is unmapped", name);
    uint64_t offset = start - segment->address, left = segment->size - offset;
    return case_write_file(directory, name, segment->bytes + offset,
                           left < resource->host_range ? left : resource->host_range, error);
}

static bool write_inputs(const guest_case *guest, const gcnspv_module *module,
                         const gcnspv_state *state, const char *directory, case_error *error)
{
    uint8_t *data = malloc(module->data_size + 1);
    if (!data)
        return case_fail(error, "out of memory");
    gcnspv_module_write_data(module, state, data);
    uint32_t pushed = module->push_constant_size;
    bool written = case_write_file(directory, "push.in", data, pushed, error);
    const gcnspv_binding *binding;
    for (uint32_t i = 0; written && (binding = gcnspv_module_binding(module, i)); i++) {
        char name[32];
        snprintf(name, sizeof name, "b%u.in", binding->binding);
        if (binding->kind == GCNSPV_BINDING_DATA)
            written =
                case_write_file(directory, name, data + pushed, module->data_size - pushed, error);
        else if (binding->kind == GCNSPV_BINDING_STORAGE_BUFFER ||
                 binding->kind == GCNSPV_BINDING_UNIFORM_BUFFER)
            written = write_buffer(guest, gcnspv_state_resource(state, binding->resource), name,
                                   directory, error);
    }
    free(data);
    return written;
}

static bool write_modules(const guest_case *guest, const gcnspv_result *result,
                          const char *directory, case_error *error)
{
    const gcnspv_module *module;
    for (uint32_t i = 0; (module = gcnspv_result_module(result, i)); i++) {
        if (module->stage_index == GCNSPV_NO_STAGE)
            continue;
        char name[32];
        snprintf(name, sizeof name, "%s.spv", gcnspv_stage_name(module->stage));
        if (!case_write_file(directory, name, module->words,
                             module->word_count * sizeof *module->words, error))
            return false;
        printf("%s %s\n", gcnspv_stage_name(module->stage),
               module->form == GCNSPV_FORM_PER_LANE ? "per_lane" : "packed");
    }
    return case_is_draw(guest) || write_inputs(guest, gcnspv_result_module(result, 0),
                                               gcnspv_result_state(result, 0), directory, error);
}

static bool recompile(const guest_case *guest, const gcnspv_host *host, const char *directory,
                      case_error *error)
{
    gcnspv_context *context = NULL;
    if (gcnspv_context_create(NULL, &context) != GCNSPV_OK)
        return case_fail(error, "out of memory");
    case_request request;
    case_request_init(&request, guest);
    request.info.host = host;
    gcnspv_result *result = NULL;
    bool done = gcnspv_recompile(context, &request.info, &result) == GCNSPV_OK
                    ? write_modules(guest, result, directory, error)
                    : case_fail(error, "%s", gcnspv_context_error(context));
    gcnspv_result_destroy(result);
    gcnspv_context_destroy(context);
    return done;
}

int main(int argc, char **argv)
{
    if (argc != 3) {
        fputs("usage: for_device CASE DIR\n", stderr);
        return 2;
    }
    guest_case guest = {0};
    case_error error;
    vulkan_engine *engine = vulkan_engine_create(&(vulkan_engine_options){0}, &error);
    bool done = engine && case_load(&guest, argv[1], &error) &&
                recompile(&guest, vulkan_engine_host(engine), argv[2], &error);
    if (!done)
        fprintf(stderr, "for_device: %s\n", error.text);
    case_free(&guest);
    vulkan_engine_destroy(engine);
    return done ? EXIT_SUCCESS : EXIT_FAILURE;
}
