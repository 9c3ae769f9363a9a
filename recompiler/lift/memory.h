/* What the memory families share: moving data between registers and an address. */
#ifndef GCNSPV_LIFT_MEMORY_H
#define GCNSPV_LIFT_MEMORY_H

#include "recompiler/ir/guest_memory.h"
#include "recompiler/lift/lifter.h"
#include "recompiler/support/bits.h"

static inline const gcn_op_info *lift_op_info(const lifter *l)
{
    return gcn_info((gcn_op)l->inst->op);
}

/* Register `word` of an operand of several. */
static inline gcn_operand operand_word(gcn_operand operand, uint32_t word)
{
    return operand == GCN_NULL ? operand : (gcn_operand)(operand + word);
}

/* 0 for GCN_NONE. */
ir_ref lift_read_optional(lifter *l, gcn_operand operand);

/* GCN_NONE past the last VGPR, where gfx7's longest address would reach. */
static inline gcn_operand image_address_vgpr(const gcn_inst *inst, uint32_t index)
{
    if (inst->image.nsa)
        return (gcn_operand)(GCN_VGPR0 + inst->image.nsa_vgprs[index]);
    return (gcn_operand)min_u32(inst->memory.address + index, GCN_NONE);
}

static inline ir_ref lift_read_image_address(lifter *l, uint32_t index)
{
    return lift_read_optional(l, image_address_vgpr(l->inst, index));
}

/* Up to four consecutive registers as one value. */
ir_ref lift_read_vector(lifter *l, gcn_operand first, uint32_t words);
void lift_write_vector(lifter *l, gcn_operand first, ir_ref value);

/* One or two registers as a b32 or a b64. */
ir_ref lift_read_number(lifter *l, gcn_operand first, uint32_t bytes);

/* Writes 16 bits of a VGPR, and keeps the rest. */
void lift_write_half(lifter *l, gcn_operand vgpr, uint32_t half, ir_ref value);

/* The address of `pointer` + `offset` + `constant`. */
ir_ref lift_pointer_address(lifter *l, uint32_t flags, const ir_ref pointer[2], ir_ref offset,
                            int32_t constant);

/* These have the width of the running instruction. A load's sign is extended. */
ir_ref lift_load(lifter *l, ir_ref address);
void lift_write_loaded(lifter *l, gcn_operand destination, ir_ref value);
void lift_store(lifter *l, ir_ref address, gcn_operand data);
ir_ref lift_atomic(lifter *l, ir_ref on, ir_ref address, gcn_atomic kind, ir_ref data,
                   ir_ref second);

/* The atomic of every encoding but DS, with its operands in memory.data. Returns the old value. */
ir_ref lift_atomic_on_data(lifter *l, ir_ref on, ir_ref address);

/* Puts a loaded word where an instruction with the `lds` bit puts it. */
void lift_load_into_lds(lifter *l, ir_ref value);

/* The load, store or atomic of a MUBUF, FLAT, GLOBAL or SCRATCH instruction. */
void lift_vector_access(lifter *l, ir_ref address);

/* lane_permutes.c: ds_swizzle, ds_permute and ds_bpermute. Returns false for anything else. */
bool lift_lane_permute(lifter *l);

/* How many lanes are on. */
ir_ref lift_count_active_lanes(lifter *l);

/* Whether an instruction with an S# takes its level from the coordinates of a quad. */
bool lift_has_implicit_level(const gcn_inst *sample);

#endif
