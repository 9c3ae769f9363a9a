/* For GCNSPV_WORKAROUND_UNIFORM_POINTERS: each access through a pointer gets an index that the
 * driver can't know to be the same in all lanes. */
#include "recompiler/ir/edit.h"
#include "recompiler/ir/passes/passes.h"

/* By value: whether it is the OPERANDS of such an access. NULL if there is none. */
static const bool *find_places(workspace *space, const ir_function *fn, uint32_t memory)
{
    bool *is_place = NULL;
    for (ir_ref ref = IR_FIRST_FREE_REF; ref < fn->insts.count; ref++) {
        const ir_inst *access = ir_at(fn, ref);
        if (!ir_has(access, IR_MEMORY) || access->imm != memory)
            continue;
        is_place = is_place ? is_place : NEW_ZEROED(space, bool, fn->insts.count);
        is_place[access->arg[1]] = true;
    }
    return is_place;
}

void ir_vary_addresses(workspace *space, ir_function *fn, uint32_t memory, ir_inst probe)
{
    const bool *is_place = find_places(space, fn, memory);
    if (!is_place)
        return;
    ir_ref count = fn->insts.count, unknown = ir_add_probe(space, fn, probe);
    ir_ref anchor = ir_has(&probe, IR_HAS_NO_BLOCK) ? IR_NONE : unknown;
    ir_ref all_ones = ir_add_u32(space, fn, UINT32_MAX);
    ir_ref zero = ir_insert_binary(space, fn, 0, anchor, IR_OP_UDIV, unknown, all_ones);
    for (uint32_t b = 0; b < fn->blocks.count; b++) {
        ir_ref previous = IR_NONE;
        IR_FOR_EACH_INST (fn, b, ref) {
            if (ref < count && is_place[ref]) {
                ir_ref index = ir_insert_binary(space, fn, b, previous, IR_OP_IADD,
                                                ir_at(fn, ref)->arg[1], zero);
                ir_at(fn, ref)->arg[1] = index;
                ir_at(fn, ref)->is_settled = false;
            }
            previous = ref;
        }
    }
}
