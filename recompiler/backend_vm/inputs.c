/* The two passes that keep inputs, constants and loaded words out of registers for longer. */
#include "recompiler/backend_vm/listing.h"

static bool loads_leaf(const vm_listing *l, const vm_inst *inst)
{
    return inst->op == VM_OP_MOVE && vm_is_temporary(l, inst->refs[0]) &&
           vm_value_at(l, inst->refs[1])->area <= VM_CONSTANT;
}

void vm_fuse_inputs(vm_listing *l)
{
    vm_ref *leaves = NEW_ZEROED(l->space, vm_ref, l->values.count);
    VM_FOR_EACH_INST (l, inst) {
        if (loads_leaf(l, inst)) {
            leaves[inst->refs[0]] = inst->refs[1];
            *inst = (vm_inst){.op = VM_OP_DROPPED};
        }
        for (uint32_t i = inst->result_count; i < inst->count; i++)
            if (leaves[inst->refs[i]])
                inst->refs[i] = leaves[inst->refs[i]];
    }
}

typedef struct sinker {
    vm_listing *l;
    vm_inst_list sunk;
    uint32_t *holders; /* by value: the position of its writer, from 1, while that is held back */
    word_list loads;   /* the positions that were held back since the last that ended them */
    word_list leaves;
} sinker;

static void release(sinker *s, uint32_t position)
{
    const vm_inst *inst = &s->l->insts.items[position - 1];
    if (!s->holders[inst->refs[0]])
        return;
    for (uint32_t i = 0; i < inst->result_count; i++)
        s->holders[inst->refs[i]] = 0;
    s->sunk.items[s->sunk.count++] = *inst;
}

static void release_all(sinker *s, word_list *positions)
{
    for (uint32_t i = 0; i < positions->count; i++)
        release(s, positions->items[i]);
    positions->count = 0;
}

static void hold(sinker *s, uint32_t position, word_list *positions)
{
    const vm_inst *inst = &s->l->insts.items[position - 1];
    for (uint32_t i = 0; i < inst->result_count; i++)
        s->holders[inst->refs[i]] = position;
    LIST_ADD(s->l->space, *positions) = position;
}

/* A load may see another moment of memory than the one that it passes, which only a fence, a write
 * or a barrier forbids. And it must come before an edge changes the variables that it reads. */
static bool stops_loads(const vm_listing *l, const vm_inst *inst)
{
    return inst->op == VM_OP_WRITE || inst->op == VM_OP_MODIFY ||
           (inst->result_count && vm_value_at(l, inst->refs[0])->is_variable);
}

void vm_sink_loads(vm_listing *l)
{
    sinker s = {.l = l, .holders = NEW_ZEROED(l->space, uint32_t, l->values.count)};
    s.sunk.capacity = l->insts.count;
    s.sunk.items = NEW_SCRATCH(l->space, vm_inst, l->insts.count);
    for (uint32_t position = 1; position <= l->insts.count; position++) {
        const vm_inst *inst = &l->insts.items[position - 1];
        if (vm_divides_code(inst))
            release_all(&s, &s.leaves);
        if (vm_divides_code(inst) || stops_loads(l, inst))
            release_all(&s, &s.loads);
        for (uint32_t i = inst->result_count; i < inst->count; i++)
            if (s.holders[inst->refs[i]])
                release(&s, s.holders[inst->refs[i]]);

        if (loads_leaf(l, inst))
            hold(&s, position, &s.leaves);
        else if (inst->op == VM_OP_READ || inst->op == VM_OP_FETCH)
            hold(&s, position, &s.loads);
        else if (inst->op != VM_OP_DROPPED)
            s.sunk.items[s.sunk.count++] = *inst;
    }
    l->insts = s.sunk;
}
