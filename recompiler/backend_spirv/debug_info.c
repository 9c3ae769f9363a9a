/* The guest's code as the module's source, with lines that point into it and names for values. */
#include <stdlib.h>
#include <string.h>

#include "recompiler/backend_spirv/emitter.h"

enum { MAX_PIECE = 4 * (SPIRV_MAX_INSTRUCTION_WORDS - 8) };

static int compare_origins(const void *origin, const void *line)
{
    uint32_t x = *(const uint32_t *)origin;
    uint32_t y = ((const spirv_line *)line)->origin;
    return (x > y) - (x < y);
}

static const spirv_line *find_line(const spirv_source *source, uint32_t origin)
{
    if (!source->line_count)
        return NULL;
    return bsearch(&origin, source->lines, source->line_count, sizeof(spirv_line), compare_origins);
}

void spirv_write_line(spirv_emitter *e, uint32_t origin)
{
    const spirv_source *source = e->target->source;
    const spirv_line *line = find_line(source, origin);
    if (line)
        SPIRV_PUT(e, body, SpvOpLine, e->source_file, (uint32_t)(line - source->lines) + 1, 0);
    else
        spirv_begin(e, &e->body, SpvOpNoLine, 0);
}

static void write_text(spirv_emitter *e, const char *text)
{
    char *piece = NEW_SCRATCH(e->space, char, MAX_PIECE + 1);
    size_t size = strlen(text);
    for (size_t done = 0; done == 0 || done < size; done += MAX_PIECE) {
        size_t length = size - done < MAX_PIECE ? size - done : MAX_PIECE;
        memcpy(piece, text + done, length);
        piece[length] = '\0';
        if (done) {
            spirv_put_string(e, &e->modes, SpvOpSourceContinued, 0, piece, 0);
            continue;
        }
        const uint32_t head[] = {SpvSourceLanguageUnknown, 0, e->source_file};
        memcpy(spirv_put_string(e, &e->modes, SpvOpSource, 3, piece, 0), head, sizeof(head));
    }
}

static ir_ref next_live(const spirv_emitter *e, ir_ref ref)
{
    do
        ref = ir_at(e->fn, ref)->next;
    while (ref && !(e->uses[ref] & SPIRV_LIVE));
    return ref;
}

/* Of the values that one guest instruction needs, the last is its result. */
static void name_value(spirv_emitter *e, ir_ref ref)
{
    const ir_inst *inst = ir_at(e->fn, ref);
    const spirv_line *line = find_line(e->target->source, inst->origin);
    if (!line || !line->name[0] || inst->op == IR_OP_PHI || inst->type == IR_VOID ||
        inst->type == IR_ADDRESS)
        return;
    ir_ref next = next_live(e, ref);
    bool is_part = line->writes_several && (inst->op == IR_OP_EXTRACT || ir_has(inst, IR_MEMORY));
    if (next && ir_at(e->fn, next)->origin == inst->origin && !is_part)
        return;
    for (uint32_t as_float = 0; as_float < 2; as_float++)
        if (e->ids[ref][as_float])
            *spirv_put_string(e, &e->modes, SpvOpName, 1, line->name, 0) = e->ids[ref][as_float];
}

/* These follow the execution modes. */
void spirv_write_debug_info(spirv_emitter *e)
{
    *spirv_put_string(e, &e->modes, SpvOpString, 1, e->target->source->file, 0) = e->source_file;
    write_text(e, e->target->source->text);
    for (uint32_t i = 0; i < e->fn->order.count; i++) {
        IR_FOR_EACH_INST (e->fn, e->fn->order.items[i], ref)
            if (e->uses[ref] & SPIRV_LIVE)
                name_value(e, ref);
    }
}
