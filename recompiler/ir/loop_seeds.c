#include "recompiler/ir/loop_seeds.h"

#include "recompiler/support/bits.h"

static ir_ref list_seeds(workspace *space, ir_loop_seeds *seeds, uint32_t header, ir_ref position)
{
    const ir_function *fn = seeds->fn;
    ir_ref last = IR_NONE;
    IR_FOR_EACH_INST (fn, header, ref) {
        const ir_inst *phi = ir_at(fn, ref);
        if (phi->op != IR_OP_PHI)
            break;
        ir_ref next_round = ir_phi_operands(fn, phi)[1];
        if (next_round > ref && next_round < position) {
            LIST_ADD(space, seeds->of_loop) = (ir_loop_seed){ref, next_round};
            last = max_u32(last, next_round);
        }
    }
    return last;
}

ir_ref ir_next_loop_seeds(workspace *space, ir_loop_seeds *seeds, ir_ref position)
{
    const ir_function *fn = seeds->fn;
    ir_ref last = IR_NONE;
    uint32_t b = seeds->blocks_left;
    seeds->of_loop.count = 0;
    while (!last && b > 0) {
        uint32_t header = ir_loop_ended_by(fn, --b);
        if (header != IR_NO_BLOCK && ir_block_at(fn, header)->predecessor_count == 2)
            last = list_seeds(space, seeds, header, position);
    }
    seeds->blocks_left = b;
    return last;
}
