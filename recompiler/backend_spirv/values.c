/* Instructions that compute a value without touching memory. */
#include "recompiler/backend_spirv/patterns.h"
#include "recompiler/ir/float_marks.h"

#include <spirv/unified1/GLSL.std.450.h>

void spirv_write_bitcast(spirv_emitter *e, ir_ref ref)
{
    bool from_float = spirv_is_float(e, ref);
    uint32_t type = spirv_type_id(e, spirv_type_of(ir_at(e->fn, ref)->type, !from_float));
    e->ids[ref][!from_float] = SPIRV_MAKE(e, body, SpvOpBitcast, type, e->ids[ref][from_float]);
}

/* Starts an instruction in the body, and fills in the operands after the first `skipped`. Asking
 * for an operand writes only to other sections, so the words stay where they are. */
static inline uint32_t *apply(spirv_emitter *e, uint32_t opcode, uint32_t type, uint32_t skipped,
                              const ir_ref *operands, uint32_t count, bool as_floats)
{
    uint32_t *words = spirv_begin(e, &e->body, opcode, 2 + skipped + count);
    words[0] = type;
    words[1] = e->next_id++;
    uint32_t *ids = words + 2 + skipped;
    ids[0] = spirv_id(e, operands[0], as_floats);
    if (count > 1)
        ids[1] = spirv_id(e, operands[1], as_floats);
    for (uint32_t i = 2; i < count; i++)
        ids[i] = spirv_id(e, operands[i], as_floats);
    return words;
}

static uint32_t apply_core(spirv_emitter *e, uint32_t opcode, uint32_t type, const ir_inst *inst)
{
    return apply(e, opcode, type, 0, inst->arg, ir_operand_count(inst),
                 ir_has(inst, IR_READS_FLOAT))[1];
}

static uint32_t write_opposite(spirv_emitter *e, const ir_inst *inst, const ir_inst *compare,
                               uint32_t type)
{
    /* A LogicalNot is a word shorter, where the compare exists anyway. */
    if (e->ids[inst->arg[0]][false])
        return apply_core(e, SpvOpLogicalNot, type, inst);
    if (spirv_alu_table[compare->op].notes)
        spirv_note_float(e, compare);
    return apply_core(e, spirv_alu_table[compare->op].opposite, type, compare);
}

static uint32_t write_glsl(spirv_emitter *e, uint32_t opcode, uint32_t type,
                           const uint32_t *operands, uint32_t count)
{
    uint32_t *words = spirv_begin(e, &e->body, SpvOpExtInst, 4 + count);
    words[0] = type;
    words[2] = spirv_glsl(e);
    words[3] = opcode;
    for (uint32_t i = 0; i < count; i++)
        words[4 + i] = operands[i];
    return words[1] = e->next_id++;
}

uint32_t spirv_write_operation(spirv_emitter *e, const ir_inst *inst, uint32_t type,
                               const uint32_t *operands)
{
    const spirv_alu *row = &spirv_alu_table[inst->op];
    uint32_t count = ir_operand_count(inst);
    if (row->form != SPIRV_FORM_GLSL) {
        uint32_t opcode = inst->type == IR_BOOL ? row->logical : row->opcode;
        return spirv_make(e, &e->body, opcode, type, operands, count);
    }
    if (inst->op == IR_OP_FMA) {
        uint64_t feature =
            inst->type == IR_B64 ? GCNSPV_FEATURE_FUSED_FMA_64 : GCNSPV_FEATURE_FUSED_FMA_32;
        if (spirv_use_if_present(e, SPIRV_NEED_FMA, feature))
            return spirv_make(e, &e->body, SPIRV_OP_FMA_KHR, type, operands, count);
        spirv_add_caveat(e, SPIRV_CAVEAT_UNFUSED);
    }
    if (inst->op == IR_OP_FFRACT && e->target->host->workarounds & GCNSPV_WORKAROUND_FRACT) {
        uint32_t whole = write_glsl(e, GLSLstd450Floor, type, operands, 1);
        return SPIRV_MAKE(e, body, SpvOpFSub, type, operands[0], whole);
    }
    return write_glsl(e, row->opcode, type, operands, count);
}

static uint32_t write_plain(spirv_emitter *e, const ir_inst *inst, uint32_t type)
{
    const ir_inst *compare = spirv_negated_compare(e, inst);
    if (compare)
        return write_opposite(e, inst, compare, type);
    uint32_t operands[IR_MAX_OPERANDS];
    for (uint32_t i = 0; i < ir_operand_count(inst); i++)
        operands[i] = spirv_id(e, inst->arg[i], ir_has(inst, IR_READS_FLOAT));
    return spirv_write_operation(e, inst, type, operands);
}

static uint32_t write_second(spirv_emitter *e, const ir_inst *inst, uint32_t type)
{
    uint32_t both =
        apply_core(e, spirv_alu_table[inst->op].opcode, spirv_type_id(e, SPIRV_PRODUCT), inst);
    return SPIRV_MAKE(e, body, SpvOpCompositeExtract, type, both, 1);
}

static uint32_t write_to_pair(spirv_emitter *e, ir_ref ref, uint32_t type)
{
    const ir_inst *inst = ir_at(e->fn, ref);
    uint32_t halves = spirv_pair_of_halves(e, inst->arg[0]);
    if (!halves && inst->imm && e->target->host->workarounds & GCNSPV_WORKAROUND_HIGH_HALVES)
        return spirv_write_high_half(e, inst);
    spirv_unpacked *kept = &e->unpacked[inst->arg[0] % SPIRV_KEPT_PAIRS];
    if (kept->word != inst->arg[0] || kept->block != e->block) {
        uint32_t pair = spirv_type_id(e, SPIRV_F32X2), bits = spirv_id(e, inst->arg[0], false);
        uint32_t id = halves ? SPIRV_MAKE(e, body, SpvOpFConvert, pair, halves)
                             : write_glsl(e, spirv_alu_table[inst->op].opcode, pair, &bits, 1);
        *kept = (spirv_unpacked){inst->arg[0], e->block, id};
    }
    return SPIRV_MAKE(e, body, SpvOpCompositeExtract, type, kept->id, inst->imm);
}

static uint32_t write_select(spirv_emitter *e, ir_ref ref, uint32_t type)
{
    const ir_inst *inst = ir_at(e->fn, ref);
    uint32_t condition = spirv_id(e, inst->arg[0], false);
    /* Before SPIR-V 1.4, vectors are chosen by a vector of conditions. */
    if (inst->type > IR_B32 && inst->type <= IR_B32X4 && e->version < SPIRV_1_4) {
        uint32_t count = ir_type_words((ir_type)inst->type);
        const uint32_t copies[] = {condition, condition, condition, condition};
        uint32_t vector = spirv_type_id(e, (spirv_type)(SPIRV_BOOLX2 + count - 2));
        condition = spirv_make(e, &e->body, SpvOpCompositeConstruct, vector, copies, count);
    }
    uint32_t *words = apply(e, SpvOpSelect, type, 1, inst->arg + 1, 2, spirv_is_float(e, ref));
    words[2] = condition;
    return words[1];
}

static uint32_t write_special(spirv_emitter *e, ir_ref ref, uint32_t type)
{
    const ir_inst *inst = ir_at(e->fn, ref);
    switch (spirv_alu_table[inst->op].form) {
    case SPIRV_FORM_CORE:
    case SPIRV_FORM_GLSL: return write_plain(e, inst, type);
    case SPIRV_FORM_SECOND: return write_second(e, inst, type);
    case SPIRV_FORM_GLSL_TO_PAIR: return write_to_pair(e, ref, type);
    case SPIRV_FORM_GLSL_OF_PAIR: return spirv_write_halves(e, ref);
    case SPIRV_FORM_TRUNCATION:
        return spirv_write_truncated_halves(e, spirv_id(e, inst->arg[0], true), 1);
    case SPIRV_FORM_SELECT: return write_select(e, ref, type);
    default: spirv_fail(e, "arithmetic that its table lacks");
    }
}

NOT_INLINED static void write_unusual(spirv_emitter *e, ir_ref ref)
{
    const ir_inst *inst = ir_at(e->fn, ref);
    const spirv_alu *row = &spirv_alu_table[inst->op];
    uint32_t type = spirv_type_id(e, spirv_own_type(e, ref));
    uint32_t id = write_special(e, ref, type);
    if (row->notes & SPIRV_ALU_FLOAT) {
        spirv_note_float(e, inst);
        if (!(inst->flags & IR_FLOAT_OF_HALVES))
            spirv_forbid_contraction(e, row->notes, id);
    }
    spirv_define(e, ref, id);
}

/* Operands come first, since one that is a double ends the routine. */
static bool prepare_pattern(spirv_emitter *e, ir_ref ref, const ir_inst *inst)
{
    const spirv_alu *row = &spirv_alu_table[inst->op];
    if (row->notes & SPIRV_ALU_UNUSUAL || (inst->op == IR_OP_SELECT && inst->type > IR_B32))
        return false;
    const bool reads_floats = ir_has(inst, IR_READS_FLOAT);
    const bool as_floats = reads_floats || spirv_is_float(e, ref);
    spirv_id(e, inst->arg[0], reads_floats);
    spirv_id(e, inst->arg[1], as_floats);
    spirv_id(e, inst->arg[2], as_floats);
    if (row->notes & ~e->routine || !row->opcode)
        return false;
    if (e->patterns[inst->op].type != inst->type)
        spirv_keep_pattern(e, inst, row);
    return true;
}

void spirv_write_arithmetic(spirv_emitter *e, ir_ref ref)
{
    const ir_inst *inst = ir_at(e->fn, ref);
    if (!prepare_pattern(e, ref, inst) || !spirv_write_by_pattern(e, ref, inst, e->uses[ref]))
        write_unusual(e, ref);
}

uint32_t spirv_write_other_value(spirv_emitter *e, ir_ref ref)
{
    const ir_inst *inst = ir_at(e->fn, ref);
    bool is_float = spirv_is_float(e, ref);
    uint32_t type = spirv_type_id(e, spirv_own_type(e, ref));
    switch (inst->op) {
    case IR_OP_VECTOR:
        return apply(e, SpvOpCompositeConstruct, type, 0, inst->arg,
                     ir_type_words((ir_type)inst->type), is_float)[1];
    case IR_OP_EXTRACT:
        return SPIRV_MAKE(e, body, SpvOpCompositeExtract, type, spirv_id(e, inst->arg[0], is_float),
                          inst->imm);
    case IR_OP_AS_WORDS:
        return apply(e, SpvOpBitcast, type, 0, inst->arg, 1, spirv_is_float(e, inst->arg[0]))[1];
    case IR_OP_AS_WHOLE: return apply_core(e, SpvOpBitcast, type, inst);
    case IR_OP_ON_HALVES: return spirv_write_on_halves(e, ref);
    case IR_OP_SUBGROUP_BALLOT:
    case IR_OP_SUBGROUP_ANY:
    case IR_OP_SUBGROUP_SHUFFLE:
    case IR_OP_SUBGROUP_COMBINE:
    case IR_OP_QUAD_SWAP: return spirv_write_subgroup(e, ref, type);
    case IR_OP_DERIVATIVE: return spirv_write_derivative(e, inst, type);
    case IR_OP_PORT_READ: return spirv_write_port_read(e, inst, type);
    case IR_OP_LINK_READ:
    case IR_OP_LINK_WRITE:
    case IR_OP_EMIT: return spirv_write_link(e, inst);
    case IR_OP_TEXTURE: return spirv_write_image(e, ref);
    default: spirv_fail(e, "an operation that lowering should have removed");
    }
}
