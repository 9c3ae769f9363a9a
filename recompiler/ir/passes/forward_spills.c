/* Compilers spill an SGPR to one lane of a VGPR with v_writelane, and reload it with v_readlane.
 * This pushes a READ_LANE of a constant lane back through those writes and through phis, until it
 * reads the scalar itself. */
#include "recompiler/ir/edit.h"
#include "recompiler/ir/passes/passes.h"
#include "recompiler/support/pair_map.h"

typedef struct open_reload {
    ir_ref scalar; /* a new phi */
    ir_ref vector; /* the phi that it is one lane of */
    ir_ref lane;
} open_reload;

typedef struct forwarder {
    workspace *space;
    ir_function *fn;
    pair_map reloads; /* (phi, lane) to the scalar phi */
    LIST(open_reload) open;
} forwarder;

/* The constant in select(lane == constant, scalar, old), or IR_NONE for another instruction. */
static ir_ref written_lane(const ir_function *fn, const ir_inst *inst)
{
    const ir_inst *test = ir_at(fn, inst->op == IR_OP_SELECT ? inst->arg[0] : IR_NONE);
    if (test->op != IR_OP_IEQ || !ir_is_const(fn, test->arg[1]))
        return IR_NONE;
    return ir_is_input(ir_at(fn, test->arg[0]), IR_INPUT_LANE) ? test->arg[1] : IR_NONE;
}

/* A value that equals this one in that lane. */
static ir_ref source_of_lane(forwarder *f, ir_ref value, ir_ref lane)
{
    for (ir_ref written; (written = written_lane(f->fn, ir_at(f->fn, value))) != IR_NONE;)
        value = ir_at(f->fn, value)->arg[written == lane ? 1 : 2];
    if (ir_at(f->fn, value)->op != IR_OP_PHI)
        return value;
    ir_ref scalar = pair_map_get(&f->reloads, value, lane);
    if (!scalar) {
        scalar = ir_insert_phi(f->space, f->fn, ir_at(f->fn, value)->block, IR_B32);
        pair_map_put(&f->reloads, value, lane, scalar);
        LIST_ADD(f->space, f->open) = (open_reload){scalar, value, lane};
    }
    return scalar;
}

bool ir_may_have_spills(const ir_function *fn)
{
    if (!ir_may_have(fn, IR_OP_READ_LANE))
        return false;
    IR_FOR_EACH_WITH (fn, IR_OP_SELECT, ref)
        if (written_lane(fn, ir_at(fn, ref)))
            return true;
    return false;
}

bool ir_forward_spills(workspace *space, ir_function *fn)
{
    if (!ir_may_have_spills(fn))
        return false;
    forwarder f = {.space = space, .fn = fn};
    pair_map_init(&f.reloads, space, 0);
    for (ir_ref ref = IR_FIRST_FREE_REF, end = fn->insts.count; ref < end; ref++) {
        const ir_inst read = *ir_at(fn, ref);
        if (read.op == IR_OP_READ_LANE && ir_is_const(fn, read.arg[1])) {
            ir_ref source = source_of_lane(&f, read.arg[0], read.arg[1]);
            ir_at(fn, ref)->arg[0] = source;
            ir_at(fn, ref)->is_settled = false;
        }
    }
    while (f.open.count) {
        open_reload open = LIST_POP(f.open);
        uint32_t count = ir_block_at(fn, ir_at(fn, open.vector)->block)->predecessor_count;
        for (uint32_t i = 0; i < count; i++) {
            ir_ref source =
                source_of_lane(&f, ir_phi_operands(fn, ir_at(fn, open.vector))[i], open.lane);
            ir_phi_operands(fn, ir_at(fn, open.scalar))[i] = source;
        }
    }
    return true;
}
