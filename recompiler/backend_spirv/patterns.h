/* Most of a module is arithmetic that brings no news: its types, operands and float modes are all
 * declared. That is written by a pattern, which is kept for each operation. */
#ifndef GCNSPV_BACKEND_SPIRV_PATTERNS_H
#define GCNSPV_BACKEND_SPIRV_PATTERNS_H

#include "recompiler/backend_spirv/emitter.h"

/* For an operation that is one instruction, and needs no note but those made by now. */
static inline void spirv_keep_pattern(spirv_emitter *e, const ir_inst *inst, const spirv_alu *row)
{
    bool is_glsl = row->form == SPIRV_FORM_GLSL;
    if (is_glsl)
        spirv_glsl(e);
    uint32_t count = 3 + ir_operand_count(inst) + (is_glsl ? 2 : 0);
    uint32_t opcode = is_glsl ? SpvOpExtInst : inst->type == IR_BOOL ? row->logical : row->opcode;
    e->patterns[inst->op] = (spirv_pattern){
        .head = count << SpvWordCountShift | opcode,
        .type = inst->type,
        .glsl_opcode = is_glsl ? (uint8_t)row->opcode : 0,
        .is_binary = row->is_binary && inst->type == IR_B32,
        .reads_floats = ir_has(inst, IR_READS_FLOAT),
        .forbids_contraction = row->notes & SPIRV_ALU_CONTRACTS && e->forbids_each_contraction};
}

static inline void decorate_by_pattern(spirv_emitter *e, const spirv_pattern *pattern, uint32_t id)
{
    if (!pattern->forbids_contraction)
        return;
    uint32_t *words = e->next_contraction;
    e->next_contraction = words + SPIRV_CONTRACTION_WORDS;
    words[0] = SPIRV_CONTRACTION_WORDS << SpvWordCountShift | SpvOpDecorate;
    words[1] = id;
    words[2] = SpvDecorationNoContraction;
}

/* It writes three operands, of which the pattern's count drops those that are absent. */
static ALWAYS_INLINED bool write_any_pattern(spirv_emitter *e, const spirv_pattern *pattern,
                                             size_t ref, const ir_inst *inst, size_t is_float)
{
    enum { MOST_WORDS = 8 };
    if (pattern->type != inst->type || inst->flags || e->body.count + MOST_WORDS > e->body.capacity)
        return false;
    uint32_t *words = e->body.items + e->body.count, *operands = words + 3;
    words[1] = e->types[inst->type + is_float * SPIRV_AS_FLOAT];
    if (!words[1])
        return false;
    if (pattern->glsl_opcode) {
        *operands++ = e->glsl;
        *operands++ = pattern->glsl_opcode;
    }
    /* A select reads its own type, but for its first operand. */
    const size_t as_floats = pattern->reads_floats | is_float;
    operands[0] = e->ids[inst->arg[0]][pattern->reads_floats];
    if (!operands[0])
        return false;
    operands[1] = e->ids[inst->arg[1]][as_floats];
    if (!operands[1])
        return false;
    operands[2] = e->ids[inst->arg[2]][as_floats];
    if (!operands[2])
        return false;
    e->body.count += (words[0] = pattern->head) >> SpvWordCountShift;
    decorate_by_pattern(e, pattern, words[2] = e->ids[ref][is_float] = e->next_id++);
    return true;
}

/* A shorter way, for two operands of the result's type. */
static ALWAYS_INLINED bool write_binary(spirv_emitter *e, const spirv_pattern *pattern, size_t ref,
                                        const ir_inst *inst, bool is_float)
{
    uint32_t(*ids)[2] = e->ids;
    const uint32_t x = ids[inst->arg[0]][is_float], y = ids[inst->arg[1]][is_float];
    if (SELDOM(!x) || SELDOM(!y) || SELDOM(e->body.count + 5 > e->body.capacity))
        return false;
    uint32_t *words = e->body.items + e->body.count;
    e->body.count += 5;
    words[3] = x;
    words[4] = y;
    words[0] = pattern->head;
    words[1] = e->types[is_float ? SPIRV_F32 : SPIRV_U32];
    const uint32_t id = words[2] = ids[ref][is_float] = e->next_id++;
    if (is_float)
        decorate_by_pattern(e, pattern, id);
    return true;
}

/* Returns false, with the module as it was, if the instruction brings news or is no arithmetic. */
static ALWAYS_INLINED bool spirv_write_by_pattern(spirv_emitter *e, size_t ref, const ir_inst *inst,
                                                  unsigned use)
{
    const spirv_pattern *pattern = &e->patterns[inst->op];
    if (USUALLY(pattern->is_binary) && USUALLY(inst->type == IR_B32 && !inst->flags)) {
        if (!(use & SPIRV_HAS_INT))
            return write_binary(e, pattern, ref, inst, true);
        if (!(use & SPIRV_HAS_FLOAT))
            return write_binary(e, pattern, ref, inst, false);
    }
    if (!pattern->head || !write_any_pattern(e, pattern, ref, inst, use / SPIRV_IS_FLOAT & 1))
        return false;
    if ((use & SPIRV_HAS_BOTH) == SPIRV_HAS_BOTH)
        spirv_write_bitcast(e, (ir_ref)ref);
    return true;
}

#endif
