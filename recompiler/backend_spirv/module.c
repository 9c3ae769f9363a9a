/* Runs the back end, and joins its sections into a module. */
#include <string.h>

#include "recompiler/backend_spirv/emitter.h"

enum {
    HEADER_WORDS = 5,
    ENTRY_POINT_WORDS = 5,
    MAX_ID_BOUND = 0x3fffff, /* SPIR-V's universal limit */
    FRAME_WORDS = 384        /* enough for what join_sections writes itself */
};

void spirv_grow(spirv_emitter *e, word_list *section, uint32_t count)
{
    while (section->capacity - section->count < count)
        section->items = workspace_grow(e->space, &e->space->scratch, section->items,
                                        &section->capacity, sizeof(uint32_t));
}

uint32_t *spirv_put_string(spirv_emitter *e, word_list *section, uint32_t opcode, uint32_t before,
                           const char *text, uint32_t after)
{
    uint32_t length = (uint32_t)strlen(text);
    uint32_t *words = spirv_begin(e, section, opcode, before + length / 4 + 1 + after);
    const unsigned char *bytes = (const unsigned char *)text;
    uint32_t *word = words + before;
    for (; length >= 4; length -= 4, bytes += 4)
        *word++ = bytes[0] | (uint32_t)bytes[1] << 8 | (uint32_t)bytes[2] << 16 |
                  (uint32_t)bytes[3] << 24;
    for (*word = 0; length > 0; length--)
        *word = *word << 8 | bytes[length - 1];
    return words;
}

static word_list reserve(workspace *space, uint32_t capacity)
{
    return (word_list){NEW_SCRATCH(space, uint32_t, capacity), 0, capacity};
}

static void append(word_list *module, const word_list *section)
{
    if (section->count)
        memcpy(module->items + module->count, section->items, section->count * sizeof(uint32_t));
    module->count += section->count;
}

static void write_entry_point(spirv_emitter *e, word_list *out)
{
    const uint32_t *size = e->target->workgroup_size;
    uint32_t *words = spirv_put_string(e, out, SpvOpEntryPoint, 2, "main", e->interface.count);
    words[0] = !e->target->stage      ? SpvExecutionModelGLCompute
               : spirv_is_fragment(e) ? SpvExecutionModelFragment
               : e->target->links     ? spirv_links_model(e->target->links)
                                      : SpvExecutionModelVertex;
    words[1] = e->entry_point;
    out->count -= e->interface.count;
    append(out, &e->interface);
    if (!e->target->stage)
        spirv_put(
            e, out, SpvOpExecutionMode,
            SPIRV_WORDS(e->entry_point, SpvExecutionModeLocalSize, size[0], size[1], size[2]));
    append(out, &e->modes);
}

static void join_sections(spirv_emitter *e)
{
    spirv_begin(e, &e->body, SpvOpFunctionEnd, 0);
    uint32_t void_type = spirv_type_id(e, SPIRV_VOID);
    uint32_t function_type = e->next_id++;
    SPIRV_PUT(e, globals, SpvOpTypeFunction, function_type, void_type);
    if (e->next_id > MAX_ID_BOUND ||
        e->interface.count > SPIRV_MAX_INSTRUCTION_WORDS - ENTRY_POINT_WORDS)
        workspace_fail(e->space, GCNSPV_ERROR_LIMIT, GCNSPV_NO_OFFSET,
                       "the module has more ids than SPIR-V allows");

    word_list frame = reserve(e->space, FRAME_WORDS + e->interface.count + e->modes.count);
    const uint32_t header[HEADER_WORDS] = {SpvMagicNumber, e->version, 0, e->next_id, 0};
    memcpy(frame.items, header, sizeof(header));
    frame.count = HEADER_WORDS;
    spirv_write_capabilities(e, &frame);
    if (e->glsl)
        *spirv_put_string(e, &frame, SpvOpExtInstImport, 1, "GLSL.std.450", 0) = e->glsl;
    uint32_t addressing = e->needs & SPIRV_NEED_BIT(DEVICE_ADDRESS)
                              ? SpvAddressingModelPhysicalStorageBuffer64
                              : SpvAddressingModelLogical;
    spirv_put(e, &frame, SpvOpMemoryModel, SPIRV_WORDS(addressing, SpvMemoryModelGLSL450));
    write_entry_point(e, &frame);
    SPIRV_PUT(e, globals, SpvOpFunction, void_type, e->entry_point, SpvFunctionControlMaskNone,
              function_type);
    SPIRV_PUT(e, globals, SpvOpLabel, e->first_label);

    /* The body is the bulk. Where there is room before it, it stays, and the rest goes there. */
    e->contractions.count = (uint32_t)(e->next_contraction - e->contractions.items);
    uint32_t head_words = frame.count + e->decorations.count + e->contractions.count +
                          e->globals.count + e->locals.count + e->inputs.count;
    uint32_t word_count = head_words + e->body.count;
    bool has_room =
        e->body.items == e->room.items + e->room.capacity && head_words <= e->room.capacity;
    word_list out = has_room ? (word_list){e->body.items - head_words, 0, word_count}
                             : reserve(e->space, word_count);
    append(&out, &frame);
    append(&out, &e->decorations);
    append(&out, &e->contractions);
    append(&out, &e->globals);
    append(&out, &e->locals);
    append(&out, &e->inputs);
    if (!has_room)
        append(&out, &e->body);
    e->module->words = out.items;
    e->module->word_count = word_count;
}

void spirv_emit(workspace *space, const ir_function *fn, const spirv_target *target,
                spirv_module *module)
{
    uint32_t version = target->host->spirv_version;
    uint32_t values = fn->insts.count;
    spirv_emitter e = {
        .space = space,
        .fn = fn,
        .target = target,
        .module = module,
        .version = version < SPIRV_1_6 ? version : SPIRV_1_6,
        .origin = GCNSPV_NO_OFFSET,
        .entry_point = 1,
        .first_label = 2,
        .next_id = 2 + fn->blocks.count,
    };
    module->required_features = 0;
    module->caveat_count = 0;
    module->discards = false;
    /* Most modules fit, so that no section is copied to grow. */
    e.decorations = reserve(space, 128 + values);
    e.contractions = reserve(space, SPIRV_CONTRACTION_WORDS * values);
    e.next_contraction = e.contractions.items;
    e.globals = reserve(space, 192 + values);
    e.inputs = reserve(space, 64);
    e.room = reserve(space, 640 + 10 * values + 8 * fn->blocks.count);
    e.body = (word_list){e.room.items + 640 + 3 * values, 0, 7 * values + 8 * fn->blocks.count};
    e.room.capacity -= e.body.capacity;
    e.source_file = target->source ? e.next_id++ : 0;
    spirv_analyze_usage(&e);
    if (!target->keeps_scalars && e.vector_roots.count)
        spirv_join_vectors(&e);
    spirv_write_blocks(&e);
    spirv_keep_converged(&e);
    if (target->stage)
        spirv_finish_stage(&e);
    if (target->source)
        spirv_write_debug_info(&e);
    join_sections(&e);
    enum { LARGE_MODULE_WORDS = 160000 };
    if (target->host->workarounds & GCNSPV_WORKAROUND_LARGE_MODULES &&
        module->word_count > LARGE_MODULE_WORDS)
        workspace_fail(space, GCNSPV_ERROR_MISSING_FEATURE, GCNSPV_NO_OFFSET,
                       "with subgroups of %u the module has %u words, and the host's driver can't "
                       "compile more than %d",
                       target->host->subgroup_size, module->word_count, LARGE_MODULE_WORDS);
}
