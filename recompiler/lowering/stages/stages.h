/* What the files that lower a vertex or pixel shader's inputs and exports share. */
#ifndef GCNSPV_LOWERING_STAGES_STAGES_H
#define GCNSPV_LOWERING_STAGES_STAGES_H

#include "recompiler/ir/stage.h"
#include "recompiler/lowering/lowering.h"

static inline void write_port(lowering *l, uint32_t port, uint32_t element, ir_ref value)
{
    ir_inst write = {
        .op = IR_OP_PORT_WRITE, .flags = (uint8_t)element, .imm = port, .arg = {value}};
    ir_build_in_place(l->b, &write);
}

static inline ir_ref read_register(lowering *l, uint32_t offset)
{
    return read_datum(l, GCNSPV_DATA_REGISTER, offset);
}

#endif
