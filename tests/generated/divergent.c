/* Control flow that parts a wave's lanes, in ACO's and LLVM's idioms, and near misses of them. */
#include "tests/generated/writer.h"

static void maybe_skip(writer *w, label target)
{
    if (chance(w, w->profile.skips))
        put_branch(w, GCN_OP_S_CBRANCH_EXECZ, target);
}

/* Saves EXEC, and leaves on the lanes for which a random condition holds. */
static void enter_region(writer *w, gcn_operand saved)
{
    if (chance(w, 25)) {
        put_mask_move(w, saved, GCN_EXEC_LO);
        put_exec_compare(w);
    } else {
        put(w, MASK_OP(w, S_AND_SAVEEXEC), saved, put_condition(w), 0);
    }
}

/* ACO overwrites EXEC and LLVM adds to it. A near miss mixes them up, or leaves EXEC as it is. */
static void reconverge(writer *w, const scope *s, bool adds)
{
    put_label(w, s->exit);
    if (risks(w) && chance(w, 15))
        return;
    if (adds != (risks(w) && chance(w, 15)))
        put(w, MASK_OP(w, S_OR), GCN_EXEC_LO, GCN_EXEC_LO, s->saved);
    else
        put_mask_move(w, GCN_EXEC_LO, s->saved);
    if (s->counter && (gcn_is_vgpr(s->counter) ? chance(w, 40) : risks(w)))
        observe(w, s->counter);
}

static void turn_to_else(writer *w, gcn_operand saved, bool llvm)
{
    if (!llvm) {
        put(w, MASK_OP(w, S_ANDN2), GCN_EXEC_LO, saved, GCN_EXEC_LO);
    } else if (chance(w, 50)) {
        put(w, MASK_OP(w, S_ANDN2_SAVEEXEC), saved, saved, 0);
    } else {
        put(w, MASK_OP(w, S_OR_SAVEEXEC), saved, saved, 0);
        if (chance(w, 30))
            write_vector_alu(w); /* where LLVM puts the copies for the else's phis */
        put(w, MASK_OP(w, S_XOR), GCN_EXEC_LO, GCN_EXEC_LO, saved);
    }
}

static void put_if_in_line(writer *w, const scope *s, bool llvm)
{
    label otherwise = new_label(w);
    if (llvm)
        put(w, MASK_OP(w, S_XOR), s->saved, GCN_EXEC_LO, s->saved);
    maybe_skip(w, otherwise);
    write_block(w);
    put_label(w, otherwise);
    turn_to_else(w, s->saved, llvm);
}

/* LLVM gives a wave that skips the `if` a turn of its own, so a lane's ways never meet between. */
static void put_if_out_of_line(writer *w, const scope *s)
{
    label then = new_label(w), otherwise = new_label(w);
    put(w, MASK_OP(w, S_XOR), s->saved, GCN_EXEC_LO, s->saved);
    put_branch(w, GCN_OP_S_CBRANCH_EXECNZ, then);
    put(w, MASK_OP(w, S_ANDN2_SAVEEXEC), s->saved, s->saved, 0);
    put_branch(w, GCN_OP_S_CBRANCH_EXECNZ, otherwise);
    put_branch(w, GCN_OP_S_BRANCH, s->exit);
    put_label(w, then);
    write_block(w);
    put(w, MASK_OP(w, S_ANDN2_SAVEEXEC), s->saved, s->saved, 0);
    put_branch(w, GCN_OP_S_CBRANCH_EXECZ, s->exit);
    put_label(w, otherwise);
}

bool write_divergent_if(writer *w)
{
    bool llvm = chance(w, w->profile.llvm);
    scope s = {.diverges = true, .saved = push_mask(w)};
    enter_region(w, s.saved);
    open_scope(w, &s);
    if (llvm && chance(w, 12)) {
        put_if_out_of_line(w, &s);
    } else {
        if (chance(w, 45))
            put_if_in_line(w, &s, llvm);
        maybe_skip(w, s.exit);
    }
    write_block(w);
    reconverge(w, &s, llvm);
    return true;
}

/* Counts a turn, and sets VCC in the lanes that have had their last, by the fourth at the latest.
 */
static void count_turn(writer *w, gcn_operand counter)
{
    if (gcn_is_vgpr(counter))
        put_vector_add(w, counter, constant(w, 1), counter);
    else
        put(w, GCN_OP_S_ADD_I32, counter, counter, constant(w, 1));
    put(w, GCN_OP_V_AND_B32, V_TEMP, constant(w, 3), chance(w, 30) ? V_THREAD : pool_vgpr(w));
    put_compare(w, GCN_OP_V_CMP_GT_U32, GCN_VCC_LO, counter, V_TEMP);
}

static void leave_aco_loop_in_time(writer *w, const scope *s)
{
    if (!gcn_is_vgpr(s->counter) && chance(w, 35)) {
        put(w, GCN_OP_S_ADD_I32, s->counter, s->counter, constant(w, 1));
        put(w, GCN_OP_S_CMP_GT_U32, 0, s->counter, constant(w, 1 + below(w, 3)));
        put_branch(w, GCN_OP_S_CBRANCH_SCC1, s->exit);
        return;
    }
    count_turn(w, s->counter);
    put(w, MASK_OP(w, S_AND_SAVEEXEC), s->looping, GCN_VCC_LO, 0);
    put(w, MASK_OP(w, S_ANDN2), s->looping, s->looping, GCN_EXEC_LO);
    put_branch(w, GCN_OP_S_CBRANCH_SCC0, s->exit);
    put_mask_move(w, GCN_EXEC_LO, s->looping);
}

static void put_aco_latch(writer *w, const scope *s, label header, bool tests_last)
{
    put_mask_move(w, GCN_EXEC_LO, s->looping);
    if (tests_last)
        leave_aco_loop_in_time(w, s);
    put_branch(w, chance(w, 70) ? GCN_OP_S_BRANCH : GCN_OP_S_CBRANCH_EXECNZ, header);
}

static void put_llvm_latch(writer *w, const scope *s, label header)
{
    count_turn(w, s->counter);
    if (s->looping) {
        put(w, MASK_OP(w, S_OR), S_MASK_TEMP, GCN_VCC_LO, s->looping);
        put(w, MASK_OP(w, S_AND), GCN_VCC_LO, GCN_EXEC_LO, S_MASK_TEMP);
    }
    put(w, MASK_OP(w, S_OR), s->saved, GCN_VCC_LO, s->saved);
    put(w, MASK_OP(w, S_ANDN2), GCN_EXEC_LO, GCN_EXEC_LO, s->saved);
    if (chance(w, 70)) {
        put_branch(w, GCN_OP_S_CBRANCH_EXECNZ, header);
    } else {
        put_branch(w, GCN_OP_S_CBRANCH_EXECZ, s->exit);
        put_branch(w, GCN_OP_S_BRANCH, header);
    }
}

bool write_divergent_loop(writer *w)
{
    bool llvm = chance(w, w->profile.llvm);
    bool tests_last = chance(w, 40);
    scope s = {.kind = llvm ? SCOPE_LLVM_LOOP : SCOPE_ACO_LOOP, .diverges = true};
    s.saved = push_mask(w);
    s.looping = !llvm || chance(w, 60) ? push_mask(w) : 0;
    s.counter = push_counter(w, chance(w, 50));
    put_move(w, s.counter, GCN_INT_0);
    put_mask_move(w, s.saved, llvm ? GCN_INT_0 : GCN_EXEC_LO);
    if (!llvm)
        put_mask_move(w, s.looping, GCN_EXEC_LO);
    label side_door = new_label(w);
    if (risks(w) && chance(w, 40))
        put_wave_branch(w, side_door);

    open_scope(w, &s);
    s.next = new_label(w);
    label header = new_label(w);
    put_label(w, header);
    if (llvm && s.looping)
        put(w, MASK_OP(w, S_ANDN2), s.looping, s.looping, GCN_EXEC_LO);
    if (!llvm && !tests_last)
        leave_aco_loop_in_time(w, &s);
    write_block(w);
    put_label(w, side_door);
    if (chance(w, 30))
        write_block(w);
    put_label(w, s.next);
    if (llvm)
        put_llvm_latch(w, &s, header);
    else
        put_aco_latch(w, &s, header, tests_last);
    reconverge(w, &s, llvm);
    return true;
}

/* Takes the lanes that are on out of a mask, and sets SCC if any remain. */
static void remove_lanes(writer *w, gcn_operand mask)
{
    if (mask)
        put(w, MASK_OP(w, S_ANDN2), mask, mask, GCN_EXEC_LO);
}

/* if (condition) { ...; break or continue; }: the lanes leave every mask inside the loop. */
static void put_aco_exit(writer *w, const scope *loop)
{
    bool breaks = chance(w, 65);
    scope s = {.diverges = true, .saved = push_mask(w)};
    enter_region(w, s.saved);
    open_scope(w, &s);
    maybe_skip(w, s.exit);
    if (chance(w, 50))
        write_block(w);
    for (const scope *inner = &s; inner != loop; inner = inner->outer) {
        if (inner->kind == SCOPE_ACO_LOOP)
            remove_lanes(w, inner->looping);
        if (!risks(w) || chance(w, 70))
            remove_lanes(w, inner->saved);
    }
    if (breaks)
        remove_lanes(w, loop->looping);
    /* Where the last mask holds all that wait, an empty one shows that the turn is over. */
    if ((breaks || s.outer == loop || risks(w)) && chance(w, 85))
        put_branch(w, GCN_OP_S_CBRANCH_SCC0, breaks ? loop->exit : loop->next);
    reconverge(w, &s, false);
}

/* The lanes raise a flag for the latch of each loop that they leave, and sit out what follows. */
static void put_llvm_exit(writer *w, const scope *loop)
{
    gcn_operand condition = put_condition(w);
    put(w, MASK_OP(w, S_AND), S_MASK_TEMP, condition, GCN_EXEC_LO);
    for (const scope *inner = w->frame.scope; inner != loop->outer; inner = inner->outer)
        if (inner->kind == SCOPE_LLVM_LOOP && inner->looping)
            put(w, MASK_OP(w, S_OR), inner->looping, inner->looping, S_MASK_TEMP);
    scope s = {.diverges = true, .saved = push_mask(w)};
    put(w, MASK_OP(w, S_XOR), S_MASK_TEMP, S_MASK_TEMP, GCN_INT_MINUS_1);
    put(w, MASK_OP(w, S_AND_SAVEEXEC), s.saved, S_MASK_TEMP, 0);
    open_scope(w, &s);
    maybe_skip(w, s.exit);
    write_block(w);
    reconverge(w, &s, true);
}

bool write_lane_exit(writer *w)
{
    const scope *loop = NULL;
    for (const scope *s = w->frame.scope; s; s = s->outer)
        if (s->looping && (!loop || chance(w, 35)))
            loop = s;
    if (loop && loop->kind == SCOPE_ACO_LOOP)
        put_aco_exit(w, loop);
    else if (loop)
        put_llvm_exit(w, loop);
    return loop != NULL;
}

static void narrow_exec(writer *w)
{
    gcn_operand mask = put_condition(w);
    if (chance(w, 30))
        put_exec_compare(w);
    else
        put(w, chance(w, 50) ? MASK_OP(w, S_AND) : MASK_OP(w, S_ANDN2), GCN_EXEC_LO, GCN_EXEC_LO,
            mask);
}

static void scramble_exec(writer *w)
{
    const gcn_op logic[] = {MASK_OP(w, S_MOV),  MASK_OP(w, S_NOT),  MASK_OP(w, S_OR),
                            MASK_OP(w, S_XOR),  MASK_OP(w, S_ORN2), MASK_OP(w, S_ANDN2),
                            MASK_OP(w, S_XNOR), MASK_OP(w, S_WQM)};
    const gcn_op saving[] = {
        MASK_OP(w, S_OR_SAVEEXEC),   MASK_OP(w, S_XOR_SAVEEXEC),   MASK_OP(w, S_ANDN2_SAVEEXEC),
        MASK_OP(w, S_ORN2_SAVEEXEC), MASK_OP(w, S_NAND_SAVEEXEC),  MASK_OP(w, S_NOR_SAVEEXEC),
        MASK_OP(w, S_XNOR_SAVEEXEC), MASK_OP(w, S_ANDN1_SAVEEXEC), MASK_OP(w, S_ORN1_SAVEEXEC),
        MASK_OP(w, S_ANDN1_WREXEC),  MASK_OP(w, S_ANDN2_WREXEC)};
    gcn_operand mask = chance(w, 25) ? S_LAUNCHED : put_condition(w);
    if (w->profile.crosses_lanes && chance(w, 25))
        put_move(w, is_wave32(w) || chance(w, 50) ? GCN_EXEC_LO : GCN_EXEC_HI, S_POOL);
    else if (chance(w, 60))
        put(w, PICK(w, logic), GCN_EXEC_LO, mask, GCN_EXEC_LO);
    else
        put(w, PICK_OP(w, saving), S_MASK_TEMP, mask, 0);
    if (!w->profile.has_all_lanes)
        put(w, MASK_OP(w, S_AND), GCN_EXEC_LO, GCN_EXEC_LO, S_LAUNCHED);
}

bool write_exec_arithmetic(writer *w)
{
    bool may_widen = !is_divergent(w) || w->profile.risk;
    scope s = {.diverges = true, .saved = push_mask(w)};
    put_mask_move(w, s.saved, GCN_EXEC_LO);
    open_scope(w, &s);
    do {
        if (may_widen && chance(w, 60))
            scramble_exec(w);
        else
            narrow_exec(w);
        maybe_skip(w, s.exit);
        write_block(w);
    } while (chance(w, 25));
    reconverge(w, &s, false);
    return true;
}
