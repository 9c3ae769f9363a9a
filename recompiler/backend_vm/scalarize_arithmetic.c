/* The IR's arithmetic, with the guest's float mode spelled out. */
#include "recompiler/backend_vm/lane_math.h"
#include "recompiler/backend_vm/scalarizer.h"

/* The operation on words, and the one where an operand or the result is a b64. MOVE means none. */
typedef struct translation {
    uint8_t narrow;
    uint8_t wide;
} translation;

#define ON_WORDS(name) [IR_OP_##name] = {VM_OP_##name, VM_OP_MOVE}
#define ON_BOTH(name) [IR_OP_##name] = {VM_OP_##name, VM_OP_##name##_64}

static const translation translations[IR_OP_COUNT] = {
    ON_BOTH(IADD),       ON_BOTH(ISUB),        ON_BOTH(IMUL),         ON_BOTH(SHL),
    ON_BOTH(SHR),        ON_BOTH(SAR),         ON_BOTH(IEQ),          ON_BOTH(ULT),
    ON_BOTH(SLT),        ON_WORDS(UMUL_HIGH),  ON_WORDS(SMUL_HIGH),   ON_WORDS(UDIV),
    ON_WORDS(UMOD),      ON_WORDS(UMIN),       ON_WORDS(UMAX),        ON_WORDS(SMIN),
    ON_WORDS(SMAX),      ON_WORDS(UBFE),       ON_WORDS(SBFE),        ON_WORDS(BFI),
    ON_WORDS(BIT_COUNT), ON_WORDS(FIND_LSB),   ON_WORDS(FIND_UMSB),   ON_WORDS(BIT_REVERSE),
    ON_WORDS(FIND_SMSB), ON_BOTH(FADD),        ON_BOTH(FSUB),         ON_BOTH(FMUL),
    ON_BOTH(FDIV),       ON_BOTH(FMA),         ON_BOTH(FMIN),         ON_BOTH(FMAX),
    ON_BOTH(FCLAMP),     ON_BOTH(FFLOOR),      ON_BOTH(FFRACT),       ON_BOTH(FCEIL),
    ON_BOTH(FTRUNC),     ON_BOTH(FROUND_EVEN), ON_BOTH(FSQRT),        ON_BOTH(FRSQ),
    ON_BOTH(FEQ),        ON_BOTH(FNE),         ON_BOTH(FLT),          ON_BOTH(FLE),
    ON_BOTH(FIS_NAN),    ON_WORDS(FEXP2),      ON_WORDS(FLOG2),       ON_WORDS(FSIN),
    ON_WORDS(FCOS),      ON_BOTH(U_TO_F),      ON_BOTH(S_TO_F),       ON_BOTH(F_TO_U),
    ON_BOTH(F_TO_S),     ON_WORDS(PACK_HALF),  ON_WORDS(UNPACK_HALF), ON_WORDS(FTRUNC_HALF),
    ON_WORDS(SCLAMP),    ON_WORDS(SABS)};

vm_op vm_word_operation(ir_op op)
{
    switch (op) {
    case IR_OP_NOT: return VM_OP_NOT;
    case IR_OP_AND: return VM_OP_AND;
    case IR_OP_OR: return VM_OP_OR;
    case IR_OP_XOR: return VM_OP_XOR;
    default: return (vm_op)translations[op].narrow;
    }
}

static bool is_double(const scalarizer *s, ir_ref ref)
{
    return s->insts[ref].type == IR_B64;
}

static bool may_be_denormal(const scalarizer *s, ir_ref ref)
{
    const ir_inst *inst = &s->insts[ref];
    if (inst->op != IR_OP_CONST)
        return inst->op != IR_OP_UNDEF && !s->flushes[ref].is_no_denormal;
    uint64_t bits = ir_const_bits(inst);
    return bits !=
           (is_double(s, ref) ? flushed_64(bits, UINT32_MAX) : flushed((uint32_t)bits, UINT32_MAX));
}

/* These give the same for a denormal as for a zero. */
static bool sees_denormals(ir_op op)
{
    return op != IR_OP_FIS_NAN && op != IR_OP_F_TO_U && op != IR_OP_F_TO_S && op != IR_OP_FTRUNC &&
           op != IR_OP_FROUND_EVEN && op != IR_OP_PACK_HALF && op != IR_OP_FTRUNC_HALF;
}

static vm_ref flushed_word(scalarizer *s, ir_ref ref, uint32_t index)
{
    flush_note *note = &s->flushes[ref];
    if (!note->copy[0] || !ir_dominates(s->fn, note->block, s->block)) {
        uint32_t count = word_count_of(&s->insts[ref]);
        vm_inst flush = begin_inst(count == 2 ? VM_OP_FLUSH_64 : VM_OP_FLUSH, count, UINT32_MAX);
        for (uint32_t i = 0; i < count; i++)
            add_operand(&flush, word_of(s, ref, i));
        end_inst(s, &flush, any_operand_varies(s, &flush), note->copy);
        note->block = s->block;
    }
    return as_seen_from(s, note->copy[index], s->block);
}

static vm_ref operand_word(scalarizer *s, const ir_inst *inst, ir_ref operand, uint32_t index)
{
    if (index && !is_double(s, operand))
        return load_constant(s, 0);
    bool flushes = ir_has(inst, IR_READS_FLOAT) && sees_denormals((ir_op)inst->op) &&
                   !s->shader->keeps_input_denormals[is_double(s, operand)] &&
                   may_be_denormal(s, operand);
    return flushes ? flushed_word(s, operand, index) : word_of(s, operand, index);
}

static void set_rounding(scalarizer *s, uint32_t mode)
{
    LIST_ADD(s->l->space, s->l->insts) = begin_inst(VM_OP_ROUND, 0, mode);
}

static void translate(scalarizer *s, ir_ref ref, vm_op op, bool is_wide)
{
    const ir_inst *inst = &s->insts[ref];
    bool gives_float = ir_has(inst, IR_GIVES_FLOAT);
    bool flushes = gives_float && !s->shader->keeps_output_denormals[is_double(s, ref)];
    vm_inst made = begin_inst(op, vm_ops[op].results, flushes ? UINT32_MAX : 0);
    for (uint32_t i = 0; i < ir_operand_count(inst); i++)
        for (uint32_t word = 0; word <= is_wide; word++)
            add_operand(&made, operand_word(s, inst, inst->arg[i], word));
    if (op == VM_OP_UNPACK_HALF)
        add_operand(&made, load_constant(s, 16 * inst->imm));

    /* A wave runs in the mode of its singles. */
    bool rounds_apart =
        gives_float && is_double(s, ref) && s->shader->rounding[0] != s->shader->rounding[1];
    if (rounds_apart)
        set_rounding(s, s->shader->rounding[1]);
    end_inst(s, &made, any_operand_varies(s, &made), s->words[ref].word);
    if (rounds_apart)
        set_rounding(s, s->shader->rounding[0]);
    if (gives_float)
        s->flushes[ref].is_no_denormal = flushes;
}

static void apply_to_each_word(scalarizer *s, ir_ref ref, vm_op op)
{
    const ir_inst *inst = &s->insts[ref];
    for (uint32_t word = 0; word < word_count_of(inst); word++) {
        vm_ref operands[3] = {0};
        for (uint32_t i = 0; i < ir_operand_count(inst); i++)
            operands[i] = word_of(s, inst->arg[i], op == VM_OP_SELECT && i == 0 ? 0 : word);
        s->words[ref].word[word] = compute(s, op, operands[0], operands[1], operands[2]);
    }
    if (op == VM_OP_SELECT && s->flushes)
        s->flushes[ref].is_no_denormal =
            !may_be_denormal(s, inst->arg[1]) && !may_be_denormal(s, inst->arg[2]);
}

static void change_sign(scalarizer *s, ir_ref ref, vm_op op, uint32_t mask)
{
    ir_ref operand = s->insts[ref].arg[0];
    uint32_t top = is_double(s, ref);
    vm_ref *words = s->words[ref].word;
    words[0] = word_of(s, operand, 0);
    words[top] = word_of(s, operand, top);
    words[top] = compute(s, op, words[top], load_constant(s, mask), 0);
    s->flushes[ref].is_no_denormal = !may_be_denormal(s, operand);
}

bool scalarize_arithmetic(scalarizer *s, ir_ref ref)
{
    const ir_inst *inst = &s->insts[ref];
    if (inst->type == IR_ADDRESS || (!s->shader && ir_has(inst, IR_READS_FLOAT | IR_GIVES_FLOAT)))
        return false;
    switch (inst->op) {
    case IR_OP_NOT:
    case IR_OP_AND:
    case IR_OP_OR:
    case IR_OP_XOR: apply_to_each_word(s, ref, vm_word_operation((ir_op)inst->op)); return true;
    case IR_OP_SELECT: apply_to_each_word(s, ref, VM_OP_SELECT); return true;
    case IR_OP_FNEG: change_sign(s, ref, VM_OP_XOR, SIGN_32); return true;
    case IR_OP_FABS: change_sign(s, ref, VM_OP_AND, ~SIGN_32); return true;
    case IR_OP_F_TO_F:
        translate(s, ref, is_double(s, ref) ? VM_OP_F32_TO_F64 : VM_OP_F64_TO_F32, true);
        return true;
    default: break;
    }
    translation forms = translations[inst->op];
    bool is_wide = is_double(s, ref) || is_double(s, inst->arg[0]);
    vm_op op = (vm_op)(is_wide ? forms.wide : forms.narrow);
    if (op != VM_OP_MOVE)
        translate(s, ref, op, is_wide);
    return op != VM_OP_MOVE;
}
