#include "recompiler/ir/guest_memory.h"

static uint32_t least_value(const ir_function *fn, ir_ref ref)
{
    const ir_inst *inst = ir_at(fn, ref);
    if (inst->op != IR_OP_IADD || !ir_is_const(fn, inst->arg[1]))
        return inst->op == IR_OP_CONST ? inst->arg[0] : 0;
    uint32_t addend = ir_at(fn, inst->arg[1])->arg[0];
    return ir_at(fn, inst->arg[0])->max <= ~addend ? addend : 0;
}

ir_byte_range ir_bytes_reached(const ir_function *fn, const ir_inst *access)
{
    const ir_inst *address = ir_at(fn, access->arg[1]);
    if (access->imm || (address->op == IR_OP_BUFFER_ADDRESS && address->arg[1]))
        return (ir_byte_range){0, UINT64_MAX};
    ir_byte_range reach = {0, access_bytes(access, access_type(fn, access))};
    bool is_lds = address->op == IR_OP_LDS_ADDRESS;
    for (uint32_t i = is_lds ? 0 : 2; i < (is_lds ? 1 : IR_MAX_OPERANDS); i++) {
        reach.start += least_value(fn, address->arg[i]) & ~3u;
        reach.end += ir_at(fn, address->arg[i])->max;
    }
    return reach;
}
