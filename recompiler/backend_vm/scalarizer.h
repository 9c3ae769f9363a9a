/* What the files that turn IR into a listing share. Each IR value becomes one word for each of its
 * own, so that making a vector or a b64, and taking one apart, costs no instruction. */
#ifndef GCNSPV_BACKEND_VM_SCALARIZER_H
#define GCNSPV_BACKEND_VM_SCALARIZER_H

#include "recompiler/backend_vm/listing.h"
#include "recompiler/ir/uniformity.h"
#include "recompiler/shader.h"

typedef struct word_group {
    vm_ref word[IR_MAX_OPERANDS];
} word_group;

/* Of an IR value, in a shader that reads denormals as zero. */
typedef struct flush_note {
    bool is_no_denormal;
    uint32_t block; /* of the copy */
    vm_ref copy[2];
} flush_note;

/* Of a value, in a function whose lanes may part. */
typedef struct loop_note {
    uint32_t block; /* that writes it */
    vm_ref kept;    /* its variable for the lanes that have left a loop */
} loop_note;

typedef struct scalarizer {
    vm_listing *l;
    const ir_inst *insts;
    word_group *words;     /* by IR value */
    vm_inst_list prologue; /* loads every constant and input into a register */
    vm_ref zero;

    /* The rest is only for waves. */
    const shader_info *shader;
    const ir_function *fn;
    uint32_t block;
    ir_uniformity uniformity;
    flush_note *flushes;
    LIST(loop_note) loop_notes;
} scalarizer;

/* scalarize.c */
void scalarizer_begin(scalarizer *s, vm_listing *l, const ir_inst *insts, uint32_t count);
vm_ref new_register(scalarizer *s, bool varies);
vm_ref load_leaf(scalarizer *s, vm_area area, bool varies, uint32_t number);
vm_ref load_constant(scalarizer *s, uint32_t bits);

/* A word of an IR value, as the current block must read it. An absent operand is 0. */
vm_ref word_of(scalarizer *s, ir_ref ref, uint32_t index);
vm_ref as_seen_from(scalarizer *s, vm_ref word, uint32_t block);

static inline uint32_t word_count_of(const ir_inst *inst)
{
    return inst->type == IR_BOOL ? 1 : ir_type_words((ir_type)inst->type);
}

/* Starts an instruction, whose results are not yet set. Add its operands, then end it. */
static inline vm_inst begin_inst(vm_op op, uint32_t result_count, uint32_t imm)
{
    return (vm_inst){.op = (uint8_t)op,
                     .result_count = (uint8_t)result_count,
                     .count = (uint8_t)result_count,
                     .imm = imm};
}

static inline void add_operand(vm_inst *inst, vm_ref word)
{
    inst->refs[inst->count++] = word;
}

bool any_operand_varies(const scalarizer *s, const vm_inst *inst);

/* Gives it new registers for its results, which it copies to `results`, and appends it. */
void end_inst(scalarizer *s, vm_inst *inst, bool varies, vm_ref *results);

/* An operation with one result, and 0 for the operands that it lacks. */
vm_ref compute(scalarizer *s, vm_op op, vm_ref x, vm_ref y, vm_ref z);

/* Likewise, with one result for all lanes. */
vm_ref summarize(scalarizer *s, vm_op op, uint32_t imm, vm_ref x, vm_ref y);

/* Constants, undefined values, vectors and arithmetic. Fails for any other operation. */
void scalarize_common(scalarizer *s, ir_ref ref);

/* Puts the prologue in front, and each value's KEEP after its writer. */
void scalarizer_end(scalarizer *s);

/* scalarize_arithmetic.c. Returns false for an operation that the VM lacks. */
bool scalarize_arithmetic(scalarizer *s, ir_ref ref);

/* What does the operation on single words, or MOVE. A select has none. */
vm_op vm_word_operation(ir_op op);

/* scalarize_flow.c */
void scalarize_phi(scalarizer *s, ir_ref ref);
void scalarize_exit(scalarizer *s, const bool *live);

#endif
