/* Arithmetic fixes the types that it reads and gives. Phis, selects, vectors and memory only carry
 * bits, so we are free to choose theirs. */
#ifndef GCNSPV_BACKEND_SPIRV_CARRIERS_H
#define GCNSPV_BACKEND_SPIRV_CARRIERS_H

#include "recompiler/backend_spirv/emitter.h"

enum { EITHER_LIKING = SPIRV_LIKES_INT | SPIRV_LIKES_FLOAT };

/* The operands from `first` up to `end` have the carrier's own type. The others are integers. */
static const struct carrier {
    bool carries;
    uint8_t first;
    uint8_t end;
} carriers[IR_OP_COUNT] = {
    [IR_OP_PHI] = {true, 0, 0},
    [IR_OP_SELECT] = {true, 1, 3},
    [IR_OP_VECTOR] = {true, 0, 4},
    [IR_OP_EXTRACT] = {true, 0, 1},
    [IR_OP_SUBGROUP_SHUFFLE] = {true, 0, 1},
    [IR_OP_QUAD_SWAP] = {true, 0, 1},
    [IR_OP_AS_WHOLE] = {true, 0, 0},
};

static inline unsigned type_bit(bool is_float)
{
    return is_float ? SPIRV_HAS_FLOAT : SPIRV_HAS_INT;
}

static inline uint16_t own_type_bits(bool is_float)
{
    return is_float ? SPIRV_HAS_FLOAT | SPIRV_IS_FLOAT : SPIRV_HAS_INT;
}

static inline const ir_ref *carried(const ir_function *fn, const ir_inst *inst, uint32_t *count)
{
    if (inst->op == IR_OP_PHI) {
        *count = ir_block_at(fn, inst->block)->predecessor_count;
        return ir_phi_operands(fn, inst);
    }
    *count = (uint32_t)(carriers[inst->op].end - carriers[inst->op].first);
    return inst->arg + carriers[inst->op].first;
}

/* Takes the live accesses and all carriers, in the order of the array. */
void spirv_type_carriers(spirv_emitter *e, const word_list *accesses, const word_list *listed);

#endif
