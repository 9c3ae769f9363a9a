/* The guest computes an invocation's global id from its workgroup's and its local one. The host has
 * it as an input, which saves the arithmetic and one of the two declarations. */
#include "recompiler/backend_spirv/emitter.h"
#include "recompiler/support/bits.h"

static bool has_one_reader(const spirv_emitter *e, ir_ref ref)
{
    return !(e->uses[ref] & SPIRV_READ_APART) && !e->next_readers[e->first_readers[ref]];
}

/* Whether it is the workgroup's id times its size. */
static bool is_first_of_group(const spirv_emitter *e, const ir_inst *product, uint32_t axis)
{
    uint32_t size = 0;
    if (!ir_match_scaled(e->fn, product, &size) || size != e->target->workgroup_size[axis])
        return false;
    return ir_is_input(ir_at(e->fn, product->arg[0]), (ir_input)(IR_INPUT_GROUP_ID + axis));
}

void spirv_find_global_id(spirv_emitter *e, ir_ref local_id)
{
    uint32_t axis = ir_at(e->fn, local_id)->imm - IR_INPUT_LOCAL_ID;
    bool may_be_or = is_power_of_two(e->target->workgroup_size[axis]);
    for (spirv_link link = e->first_readers[local_id]; link; link = e->next_readers[link]) {
        ir_ref ref = link / IR_MAX_OPERANDS;
        const ir_inst *sum = ir_at(e->fn, ref);
        if (sum->op != IR_OP_IADD && (sum->op != IR_OP_OR || !may_be_or))
            continue;
        ir_ref product = sum->arg[link % IR_MAX_OPERANDS ^ 1];
        if (!is_first_of_group(e, ir_at(e->fn, product), axis))
            continue;
        bool spares_product = has_one_reader(e, product);
        if (!has_one_reader(e, local_id) &&
            !(spares_product && has_one_reader(e, ir_at(e->fn, product)->arg[0])))
            return;
        spirv_define_as_global_id(e, ref, axis);
        e->uses[ref] &= (uint16_t)~SPIRV_LIVE;
        if (spares_product)
            e->uses[product] &= (uint16_t)~SPIRV_LIVE;
        return;
    }
}
