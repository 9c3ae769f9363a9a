/* Joins an operation with its only user. The two steps stay what they were, so no result changes:
 * the VM saves a dispatch, a store and a load. */
#include "recompiler/backend_vm/listing.h"

/* The merged operation takes the inner one's operands, and then the outer one's others. */
typedef struct pattern {
    uint8_t inner;
    uint8_t outer;
    uint8_t positions; /* a bit for each of the outer one's operands that may be the inner one */
    uint8_t merged;
} pattern;

enum { FIRST = 1, SECOND = 2, EITHER = 3 };

#define PATTERN(inner, outer, positions, merged)                \
    {                                                           \
        VM_OP_##inner, VM_OP_##outer, positions, VM_OP_##merged \
    }

static const pattern patterns[] = {
    PATTERN(IMUL, IADD, EITHER, IMUL_ADD),   PATTERN(IADD, IADD, EITHER, IADD_ADD),
    PATTERN(SHL, IADD, EITHER, SHL_ADD),     PATTERN(SHR, IADD, EITHER, SHR_ADD),
    PATTERN(SHL, AND, EITHER, SHL_AND),      PATTERN(SHR, AND, EITHER, SHR_AND),
    PATTERN(SHL, OR, EITHER, SHL_OR),        PATTERN(SHL, SAR, FIRST, SHL_SAR),
    PATTERN(AND, OR, EITHER, AND_OR),        PATTERN(NOT, AND, EITHER, NOT_AND),
    PATTERN(NOT, OR, EITHER, NOT_OR),        PATTERN(IEQ, SELECT, FIRST, IEQ_SELECT),
    PATTERN(ULT, SELECT, FIRST, ULT_SELECT), PATTERN(SLT, SELECT, FIRST, SLT_SELECT),
    PATTERN(FMUL, FADD, EITHER, FMUL_ADD),   PATTERN(FMUL, FSUB, FIRST, FMUL_SUB),
    PATTERN(FMUL, FMUL, EITHER, FMUL_MUL),   PATTERN(FMUL, FSUB, SECOND, FMUL_SUB_FROM),
    PATTERN(FEQ, SELECT, FIRST, FEQ_SELECT), PATTERN(FLT, SELECT, FIRST, FLT_SELECT),
    PATTERN(FLE, SELECT, FIRST, FLE_SELECT)};

static void merge(vm_inst *inner, vm_inst *outer, uint32_t position, uint8_t op)
{
    vm_inst merged = *inner;
    merged.op = op;
    merged.refs[0] = outer->refs[0];
    for (uint32_t i = 1; i < outer->count; i++)
        if (i != position)
            merged.refs[merged.count++] = outer->refs[i];
    *outer = merged;
    *inner = (vm_inst){.op = VM_OP_DROPPED};
}

static bool try_patterns(vm_inst *inner, vm_inst *outer, uint32_t position)
{
    for (const pattern *p = patterns; p < patterns + COUNT_OF(patterns); p++) {
        if (p->inner == inner->op && p->outer == outer->op && p->positions >> (position - 1) & 1) {
            merge(inner, outer, position, p->merged);
            return true;
        }
    }
    return false;
}

void vm_merge_operations(vm_listing *l)
{
    uint32_t *uses = NEW_ZEROED(l->space, uint32_t, l->values.count);
    VM_FOR_EACH_INST (l, inst)
        for (uint32_t i = inst->result_count; i < inst->count; i++)
            uses[inst->refs[i]]++;

    /* Variables change only at the end of a stretch, so the inner operands still hold. */
    uint32_t *writers = NEW_ZEROED(l->space, uint32_t, l->values.count);
    uint32_t stretch = 1;
    for (uint32_t position = 1; position <= l->insts.count; position++) {
        vm_inst *inst = &l->insts.items[position - 1];
        if (vm_divides_code(inst))
            stretch = position;
        if (inst->op >= VM_ARITHMETIC_COUNT || inst->op == VM_OP_MOVE)
            continue;
        writers[inst->refs[0]] = position;
        bool varies = vm_value_at(l, inst->refs[0])->varies;
        for (uint32_t i = inst->result_count; i < inst->count; i++) {
            vm_ref operand = inst->refs[i];
            /* A uniform operation is cheaper alone than repeated in every lane. */
            if (uses[operand] == 1 && writers[operand] >= stretch &&
                vm_value_at(l, operand)->varies == varies &&
                try_patterns(&l->insts.items[writers[operand] - 1], inst, i))
                break;
        }
    }
}
