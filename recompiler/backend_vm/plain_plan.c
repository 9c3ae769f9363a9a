/* Bytecode for a plan that will run once, which costs less to write than the compiler's passes
 * would save. It takes the plans that most shaders have: loads at constant offsets from pointers,
 * and arithmetic on single words. */
#include "recompiler/backend_vm/compile.h"
#include "recompiler/backend_vm/scalarizer.h"
#include "recompiler/ir/guest_memory.h"

enum { ZERO = 4 * VM_PLAN_INPUTS, ON = ZERO + 4, FIRST_CONSTANTS = 2 };
enum { LONGEST = VM_FIRST_PLACE + 1 + IR_MAX_OPERANDS };

typedef struct plain_plan {
    const ir_inst *steps;
    uint32_t *places; /* by step: of its first word, or 0 while that is to be chosen */
    uint32_t *next;
    uint32_t instruction_count;
    uint32_t free_place;
} plain_plan;

static inline uint32_t *add_instruction(plain_plan *p, uint32_t header, uint32_t imm,
                                        uint32_t result)
{
    uint32_t *inst = p->next;
    inst[0] = header;
    inst[VM_IMM] = imm;
    inst[VM_FIRST_PLACE] = result;
    p->next += vm_length(inst);
    p->instruction_count++;
    return inst + VM_FIRST_PLACE + 1;
}

static inline uint32_t result_place(plain_plan *p, ir_ref ref, uint32_t words)
{
    if (!p->places[ref]) {
        p->places[ref] = p->free_place;
        p->free_place += 4 * words;
    }
    return p->places[ref];
}

static bool add_load(plain_plan *p, ir_ref ref)
{
    const ir_inst *load = &p->steps[ref];
    const ir_inst *address = &p->steps[load->arg[1]];
    const ir_inst *first = &p->steps[address->arg[2]];
    const ir_inst *second = &p->steps[address->arg[3]];
    uint64_t offset = (uint64_t)(first->arg[0] & ~3u) + second->arg[0];
    if (load->arg[0] != IR_TRUE || address->op != IR_OP_POINTER_ADDRESS ||
        first->op != IR_OP_CONST || second->op != IR_OP_CONST || offset > UINT32_MAX)
        return false;
    uint32_t words = word_count_of(load);
    uint32_t *operands = add_instruction(p, vm_header(VM_OP_FETCH_RUN, 1, 3, words),
                                         (uint32_t)offset, result_place(p, ref, words));
    operands[0] = ON;
    operands[1] = p->places[address->arg[0]];
    operands[2] = p->places[address->arg[1]];
    return true;
}

static void add_operation(plain_plan *p, ir_ref ref, vm_op op, uint32_t count)
{
    const ir_inst *step = &p->steps[ref];
    uint32_t *operands = add_instruction(p, vm_header(op, 1, count, 0), 0,
                                         result_place(p, ref, word_count_of(step)));
    for (uint32_t i = 0; i < count; i++)
        operands[i] = p->places[step->arg[i]];
}

static inline bool add_step(plain_plan *p, ir_ref ref)
{
    const ir_inst *step = &p->steps[ref];
    switch (step->op) {
    case IR_OP_CONST: return step->type == IR_B32;
    case IR_OP_POINTER_ADDRESS: return true;
    case IR_OP_INPUT: p->places[ref] = 4 * vm_plan_input(step->imm); return true;
    case IR_OP_EXTRACT: p->places[ref] = p->places[step->arg[0]] + 4 * step->imm; return true;
    case IR_OP_LOAD_INVARIANT: return add_load(p, ref);
    case IR_OP_VECTOR: add_operation(p, ref, VM_OP_GATHER, word_count_of(step)); return true;
    default:
        if (step->type != IR_B32 || vm_word_operation((ir_op)step->op) == VM_OP_MOVE)
            return false;
        add_operation(p, ref, vm_word_operation((ir_op)step->op), ir_operand_count(step));
        return true;
    }
}

static void add_constants(plain_plan *p, const vm_plan_source *source, const uint32_t *needed)
{
    *p->next++ = 0;
    *p->next++ = UINT32_MAX;
    p->places[IR_ZERO] = ZERO;
    for (ir_ref ref = IR_FIRST_FREE_REF; ref < source->step_count; ref++) {
        if (needed[ref] && p->steps[ref].op == IR_OP_CONST) {
            *p->next++ = p->steps[ref].arg[0];
            p->places[ref] = p->free_place;
            p->free_place += 4;
        }
    }
}

/* A vector is made in the first of its outputs. */
static void place_outputs(plain_plan *p, const vm_plan_source *source)
{
    for (uint32_t i = 0; i < source->output_count; i++) {
        ir_ref ref = source->outputs[i];
        uint32_t words = word_count_of(&p->steps[ref]);
        if (words > 1 && !p->places[ref])
            p->places[ref] = p->free_place;
        p->free_place += 4 * words;
    }
}

static void copy_other_outputs(plain_plan *p, const vm_plan_source *source, uint32_t place)
{
    for (uint32_t i = 0; i < source->output_count; i++) {
        ir_ref ref = source->outputs[i];
        uint32_t words = word_count_of(&p->steps[ref]);
        uint32_t header =
            words == 1 ? vm_header(VM_OP_MOVE, 1, 1, 0) : vm_header(VM_OP_COPY, 1, 1, words);
        if (p->places[ref] != place)
            *add_instruction(p, header, 0, place) = p->places[ref];
        place += 4 * words;
    }
}

bool vm_write_plain_plan(workspace *space, const vm_plan_source *source, const uint32_t *needed,
                         vm_code *code)
{
    uint32_t *words =
        NEW_LASTING(space, uint32_t, LONGEST * ((size_t)source->step_count + source->output_count));
    plain_plan p = {.steps = source->steps,
                    .places = NEW_ZEROED(space, uint32_t, source->step_count),
                    .next = words,
                    .instruction_count = 1,
                    .free_place = ZERO + 4 * FIRST_CONSTANTS};
    add_constants(&p, source, needed);
    uint32_t first_output = p.free_place;
    place_outputs(&p, source);
    uint32_t first_register = p.free_place;
    for (ir_ref ref = IR_FIRST_FREE_REF; ref < source->step_count; ref++)
        if (needed[ref] && !add_step(&p, ref))
            return false;
    copy_other_outputs(&p, source, first_output);
    *p.next++ = vm_header(VM_OP_END, 0, 0, 0);
    *p.next++ = 0;
    *code = (vm_code){.words = words,
                      .word_count = (uint32_t)(p.next - words),
                      .instruction_count = p.instruction_count,
                      .lanes = 1,
                      .slots[false] = {[VM_INPUT] = VM_PLAN_INPUTS,
                                       [VM_CONSTANT] = (first_output - ZERO) / 4,
                                       [VM_OUTPUT] = (first_register - first_output) / 4,
                                       [VM_REGISTER] = (p.free_place - first_register) / 4}};
    return true;
}
