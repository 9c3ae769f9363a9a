/* What the bytecode compiler's passes work on: a list of instructions whose places are still
 * values. A value is one word of a lane. It is written once, unless it is a *variable*: a phi,
 * which its edges write, or what a lane keeps of a loop that others go on with. */
#ifndef GCNSPV_BACKEND_VM_LISTING_H
#define GCNSPV_BACKEND_VM_LISTING_H

#include "recompiler/backend_vm/bytecode.h"
#include "recompiler/ir/ir.h"

typedef uint32_t vm_ref; /* a value's index, from 1 */

typedef struct vm_value {
    uint8_t area; /* vm_area */
    bool varies;
    bool is_variable;
    /* Of a variable: lanes that wait after a loop need it while the others go round again. */
    bool outlives_rounds;
    uint32_t number; /* a constant's bits, or an input's or output's index */
    vm_ref owner;    /* the value whose slot it has: at first its own */
} vm_value;

typedef struct vm_inst {
    uint8_t op; /* vm_op */
    uint8_t flags;
    uint8_t result_count;
    uint8_t count; /* of results and operands together */
    uint32_t imm;
    vm_ref refs[VM_MAX_PLACES]; /* the results come first */
} vm_inst;

typedef LIST(vm_inst) vm_inst_list;

/* It is in the scratch arena, which is not reset between these passes. */
typedef struct vm_listing {
    workspace *space;
    vm_inst_list insts;
    LIST(vm_value) values;
    uint32_t lanes;
    uint32_t label_count;
    uint32_t inputs[2]; /* how many are uniform, and how many vary */
    uint32_t outputs;
} vm_listing;

static inline vm_value *vm_value_at(const vm_listing *l, vm_ref ref)
{
    return &l->values.items[ref];
}

static inline vm_ref vm_add_value(vm_listing *l, vm_area area, bool varies, uint32_t number)
{
    vm_ref ref = l->values.count;
    LIST_ADD(l->space, l->values) =
        (vm_value){.area = (uint8_t)area, .varies = varies, .number = number, .owner = ref};
    return ref;
}

/* A register that is written once. */
static inline bool vm_is_temporary(const vm_listing *l, vm_ref ref)
{
    return vm_value_at(l, ref)->area == VM_REGISTER && !vm_value_at(l, ref)->is_variable;
}

/* Nothing may move across these. */
static inline bool vm_divides_code(const vm_inst *inst)
{
    return (inst->op >= VM_OP_END && inst->op <= VM_OP_BRANCH) || inst->op == VM_OP_LABEL ||
           inst->op == VM_OP_BARRIER || inst->op == VM_OP_FENCE;
}

#define VM_FOR_EACH_INST(l, inst)                                                           \
    for (vm_inst * (inst) = (l)->insts.items; (inst) < (l)->insts.items + (l)->insts.count; \
         (inst)++)

/* The passes, in their order. docs/vm.md says what each does. */

/* Returns what takes the place of `fn`, which must be in flow order and may be recycled. */
ir_function *vm_flatten(workspace *space, ir_function *fn);
void vm_merge_operations(vm_listing *l);
void vm_fuse_inputs(vm_listing *l);
void vm_sink_loads(vm_listing *l);
void vm_raise_outputs(vm_listing *l);
void vm_group_copies(vm_listing *l);
void vm_pack_constants(vm_listing *l);
void vm_share_registers(vm_listing *l);

/* Only reads the listing, so it can follow any pass. The words are in the lasting arena. */
vm_code vm_encode(const vm_listing *l);

#endif
