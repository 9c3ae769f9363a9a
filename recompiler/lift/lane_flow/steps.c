/* Lifts the steps of a lane's block. */
#include "recompiler/lift/lane_flow/lane_flow.h"
#include "recompiler/lift/lifter.h"

static void forget(lifter *l, register_set stale)
{
    REGISTERS_FOR_EACH (stale, number) {
        if (number == GCN_EXEC_LO)
            l->exec = IR_NONE;
        lift_set_variable(l,
                          number == GCN_NULL      ? LIFT_VARIABLE_SCC
                          : number == GCN_EXEC_LO ? LIFT_VARIABLE_EXEC
                                                  : number,
                          LIFT_STALE);
    }
}

static void set_masks(lifter *l, register_set masks, ir_ref bit)
{
    REGISTERS_FOR_EACH (masks, mask)
        lift_write_mask(l, (gcn_operand)mask, bit);
}

/* As a mask, it no longer says what its words are. */
static void keep_bits(lifter *l, register_set masks)
{
    REGISTERS_FOR_EACH (masks, number) {
        gcn_operand mask = (gcn_operand)number;
        const lift_def *halves = &l->state->of[mask];
        if (mask != GCN_EXEC_LO && !(halves[0] & halves[l->shader->wave_size == 64] & LIFT_MASK))
            lift_write_mask(l, mask, lift_read_mask(l, mask));
    }
}

/* The lanes on a detour are off, so a mask that is narrowed from this EXEC is right in them too. */
static void open_count(lifter *l, bool is_passed)
{
    ir_ref present = IR_TRUE;
    if (is_passed) {
        present =
            ir_append(l->b, &(ir_inst){.op = IR_OP_CROSSING, .type = IR_BOOL, .imm = IR_PRESENT});
        lift_write_mask(l, GCN_EXEC_LO, ir_and(l->b, present, lift_exec(l)));
    }
    l->present = present;
}

void lift_steps(lifter *l, const lift_step *steps, uint32_t first)
{
    for (const lift_step *step = &steps[first]; step != steps; step = &steps[step->next]) {
        l->definitions.counted = IR_NONE;
        if (registers_any(registers_or(step->kept, step->stale))) {
            keep_bits(l, step->kept);
            forget(l, step->stale);
        }
        if (registers_any(registers_or(step->known[false], step->known[true]))) {
            set_masks(l, step->known[false], IR_FALSE);
            set_masks(l, step->known[true], IR_TRUE);
        }
        if (step->discard || step->parts)
            lift_parting(l, step);
        if (step->opens_count)
            open_count(l, step->is_passed);
        if (step->is_in_count) {
            l->definitions.counted = l->present;
            l->definitions.counting_block = l->b->block;
        }
        l->may_vote = step->may_vote;
        const code_inst *inst = l->code->insts.items + step->first_inst;
        lift_instructions(l, inst, inst + step->inst_count);
    }
    l->definitions.counted = IR_NONE;
}

void lift_add_step_writes(const lifter *l, const lift_step *steps, uint32_t first, lift_set *set)
{
    for (const lift_step *step = &steps[first]; step != steps; step = &steps[step->next]) {
        register_set masks = registers_or(step->kept, registers_or(step->known[0], step->known[1]));
        for (uint32_t i = 0; i < COUNT_OF(masks.words); i++)
            set->words[i] |= step->stale.words[i] | masks.words[i] |
                             masks.words[i] << (l->shader->wave_size == 64);
        if (step->opens_count)
            lift_set_add(set, GCN_EXEC_LO);
        lift_add_destinations(l, step->first_inst, step->inst_count, set);
    }
}
