/* Turns 64-bit arithmetic into operations on words. Each such b64 becomes a PACK of two, which its
 * users look through. So the PACKs die, unless an atomic or the other kind of arithmetic needs one.
 */
#include "recompiler/ir/passes/split_wide.h"

#include "recompiler/ir/rebuild.h"
#include "recompiler/ir/soft_float.h"

/* The bits that are shifted out go to two spare words. */
static wide_integer shift_right(ir_builder *b, wide_integer x, ir_ref count, bool is_signed)
{
    ir_ref sign = is_signed ? ir_binary_u32(b, IR_OP_SAR, x.words[1], 31) : IR_ZERO;
    wide_integer signs = {2, {sign, sign}};
    x = wide_shift_sticky(b, wide_resize(b, wide_bitwise(b, IR_OP_XOR, x, signs), 4), count);
    return wide_bitwise(b, IR_OP_XOR, (wide_integer){2, {x.words[2], x.words[3]}}, signs);
}

/* The lifter does all other integer arithmetic in words already. */
static bool is_shift(const ir_inst *inst)
{
    return inst->op == IR_OP_SHL || inst->op == IR_OP_SHR || inst->op == IR_OP_SAR;
}

static bool is_order(const ir_inst *inst)
{
    return inst->op == IR_OP_ULT || inst->op == IR_OP_SLT;
}

static ir_ref split_order(ir_builder *b, const ir_inst *inst)
{
    wide_integer x = wide_split(b, inst->arg[0]);
    wide_integer y = wide_split(b, inst->arg[1]);
    if (inst->op == IR_OP_SLT) {
        x.words[1] = ir_binary_u32(b, IR_OP_XOR, x.words[1], 1u << 31);
        y.words[1] = ir_binary_u32(b, IR_OP_XOR, y.words[1], 1u << 31);
    }
    return wide_is_below(b, x, y);
}

static wide_integer split_bits(ir_builder *b, const ir_inst *inst)
{
    wide_integer x = wide_split(b, inst->arg[inst->op == IR_OP_SELECT]);
    if (inst->op == IR_OP_SELECT)
        return wide_select(b, inst->arg[0], x, wide_split(b, inst->arg[2]));
    return inst->op == IR_OP_SHL ? wide_shift_left(b, x, inst->arg[1])
                                 : shift_right(b, x, inst->arg[1], inst->op == IR_OP_SAR);
}

static ir_ref split(void *user, ir_builder *b, ir_inst *inst)
{
    const ir_splitting *what = user;
    if (!ir_unmark(inst))
        return ir_build_in_place(b, inst);
    if (is_order(inst))
        return split_order(b, inst);
    if (!ir_has(inst, IR_READS_FLOAT | IR_GIVES_FLOAT))
        return wide_join(b, split_bits(b, inst));
    soft_unit unit = {b, IR_ZERO, what->flushes_inputs, what->flushes_outputs};
    return soft_double_operation(&unit, inst);
}

static bool needs_splitting(const ir_function *fn, const ir_inst *inst, const ir_splitting *what)
{
    if (is_shift(inst) || is_order(inst))
        return what->splits_integers && ir_at(fn, inst->arg[0])->type == IR_B64;
    /* Either type can carry a select's value. */
    bool gives = (ir_has(inst, IR_GIVES_FLOAT) || inst->op == IR_OP_SELECT) && inst->type == IR_B64;
    bool reads = ir_has(inst, IR_READS_FLOAT) && ir_at(fn, inst->arg[0])->type == IR_B64;
    return what->splits_doubles && (gives || reads);
}

/* Leaves two phis of words, and makes the old one a COPY of their PACK. */
static void split_phi(workspace *space, ir_function *fn, ir_ref phi)
{
    uint32_t block = ir_at(fn, phi)->block;
    ir_inst pack = {.op = IR_OP_PACK, .type = IR_B64};
    for (uint32_t word = 0; word < 2; word++) {
        pack.arg[word] = ir_insert_phi(space, fn, block, IR_B32);
        for (uint32_t i = 0; i < ir_block_at(fn, block)->predecessor_count; i++) {
            uint32_t from = ir_predecessors(fn, ir_block_at(fn, block))[i];
            ir_inst part = {.op = word ? IR_OP_HIGH : IR_OP_LOW,
                            .type = IR_B32,
                            .arg = {ir_phi_operands(fn, ir_at(fn, phi))[i]}};
            ir_ref value = ir_insert(space, fn, from, ir_block_at(fn, from)->last, part);
            ir_phi_operands(fn, ir_at(fn, pack.arg[word]))[i] = value;
        }
    }
    ir_ref last_phi = phi;
    for (ir_ref ref = phi; ref; ref = ir_at(fn, ref)->next)
        last_phi = ir_at(fn, ref)->op == IR_OP_PHI ? ref : last_phi;
    ir_replace(fn, phi, ir_insert(space, fn, block, last_phi, pack));
}

ir_function *ir_split_wide(workspace *space, ir_function *fn, const ir_splitting *what)
{
    ir_ref first = IR_FIRST_FREE_REF;
    while (first < fn->insts.count && !needs_splitting(fn, ir_at(fn, first), what))
        first++;
    if (first == fn->insts.count)
        return fn;
    fn = ir_function_copy(space, fn);
    for (ir_ref ref = IR_FIRST_FREE_REF, end = fn->insts.count; ref < end; ref++) {
        ir_inst *inst = ir_at(fn, ref);
        if (inst->op == IR_OP_PHI && inst->type == IR_B64 && what->splits_doubles) {
            split_phi(space, fn, ref);
        } else if (needs_splitting(fn, inst, what)) {
            ir_mark(inst);
        }
    }
    ir_forward_copies(fn);
    bool unfinished = false;
    return ir_rebuild(space, fn, split, (void *)what, &unfinished);
}
