/* A program's disassembly, for a module's debug information. */
#include <inttypes.h>
#include <stdio.h>

#include "decoder/decoder.h"
#include "recompiler/api/objects.h"
#include "recompiler/support/bits.h"

typedef struct listing {
    workspace *space;
    gcn_target target;
    LIST(char) text;
    LIST(spirv_line) lines;
} listing;

/* As v4_at_001c, or v4_7_at_001c for four registers. The offset tells one write from the next. */
static void name_result(const gcn_inst *inst, spirv_line *line)
{
    gcn_operand to = inst->dst != GCN_NONE ? inst->dst : inst->sdst;
    unsigned count = inst->dst != GCN_NONE ? inst->dst_dwords : 1;
    const char *special = to == GCN_VCC_LO    ? "vcc"
                          : to == GCN_EXEC_LO ? "exec"
                          : to == GCN_M0      ? "m0"
                                              : NULL;
    char file = gcn_is_vgpr(to) ? 'v' : 's';
    uint8_t first = (uint8_t)(to % GCN_VGPR_COUNT);
    line->writes_several = count > 1;
    if (special)
        (void)snprintf(line->name, sizeof line->name, "%s_at_%04" PRIx32, special, line->origin);
    else if (to >= GCN_SGPR_COUNT && !gcn_is_vgpr(to))
        line->name[0] = '\0';
    else if (count > 1)
        (void)snprintf(line->name, sizeof line->name, "%c%u_%u_at_%04" PRIx32, file, first,
                       (uint8_t)(first + count - 1), line->origin);
    else
        (void)snprintf(line->name, sizeof line->name, "%c%u_at_%04" PRIx32, file, first,
                       line->origin);
}

/* `inst` is NULL for a word of data. */
static void add_line(listing *l, const gcn_inst *inst, uint32_t origin)
{
    char text[GCN_FORMAT_SIZE] = "; data";
    char whole[GCN_FORMAT_SIZE + 80];
    spirv_line line = {.origin = origin};
    if (inst) {
        gcn_format(l->target, inst, text, sizeof text);
        name_result(inst, &line);
    }
    (void)snprintf(whole, sizeof whole, "%-63s ; 0x%04" PRIx32 "\n", text, origin);
    for (const char *c = whole; *c; c++)
        LIST_ADD(l->space, l->text) = *c;
    LIST_ADD(l->space, l->lines) = line;
}

/* By word, whether the function has something of an instruction there. Sets how many words. */
static const bool *find_starts(workspace *space, const ir_function *fn, uint32_t base, size_t size,
                               uint32_t *count)
{
    *count = 0;
    for (ir_ref ref = IR_FIRST_FREE_REF; ref < fn->insts.count; ref++)
        if (ir_at(fn, ref)->origin - base < size)
            *count = max_u32(*count, (ir_at(fn, ref)->origin - base) / 4 + 1);
    bool *starts = NEW_ZEROED(space, bool, *count + 1);
    for (ir_ref ref = IR_FIRST_FREE_REF; ref < fn->insts.count; ref++)
        if (ir_at(fn, ref)->origin - base < size)
            starts[(ir_at(fn, ref)->origin - base) / 4] = true;
    return starts;
}

/* Up to the last instruction that left a value. Data in between must not swallow an instruction. */
static void list_code(listing *l, const ir_function *fn, const void *code, size_t size,
                      uint32_t base)
{
    uint32_t count = 0;
    const bool *starts = find_starts(l->space, fn, base, size, &count);
    for (uint32_t word = 0; word < count;) {
        gcn_inst inst;
        bool is_code = gcn_decode(l->target, code, size / 4, word, &inst) == GCN_OK;
        for (uint32_t i = word + 1; is_code && i < min_u32(word + inst.size / 4u, count); i++)
            is_code = !starts[i];
        add_line(l, is_code ? &inst : NULL, base + 4 * word);
        word += is_code ? inst.size / 4u : 1;
    }
}

const spirv_source *describe_source(workspace *space, const gcnspv_program *program)
{
    const shader_info *shader = &program->shader;
    const fetch_shader *fetch = &program->fetch;
    listing l = {.space = space, .target = {shader->code_isa, shader->wave_size}};
    list_code(&l, program->fn, program->code, program->code_size, 0);
    if (fetch->size)
        list_code(&l, program->fn, fetch->words, fetch->size, fetch->offset);
    LIST_ADD(space, l.text) = '\0';
    spirv_source *source = NEW_SCRATCH(space, spirv_source, 1);
    *source = (spirv_source){"guest.s", l.text.items, l.lines.items, l.lines.count};
    return source;
}
