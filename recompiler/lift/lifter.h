/* What the files of the lifter share. Each instruction family turns one decoded instruction into
 * IR through these registers, whose reads and writes become SSA values as they are made. */
#ifndef GCNSPV_LIFT_LIFTER_H
#define GCNSPV_LIFT_LIFTER_H

#include "recompiler/lift/definitions.h"
#include "recompiler/lift/lift.h"

/* By variable. An inline constant's place holds its value, once that has been read. */
typedef struct lift_state {
    lift_def of[LIFT_VARIABLES];
} lift_state;

typedef struct lift_block_end lift_block_end;

/* An SGPR as a wave has it that goes on from one barrier: see even_barriers.c. */
typedef struct lift_resumed {
    lift_def own;
    lift_def shared;
    uint32_t place;
} lift_resumed;

typedef struct lifter {
    ir_builder *b;
    const shader_info *shader;
    const guest_code *code;
    lift_knowledge *known;
    uint32_t changing_mode;           /* the bits of MODE that some instruction may change */
    uint32_t insts_without_apertures; /* how far lift_reads_apertures has looked */
    uint32_t usual_forms;             /* see vector_usual.c */
    bool rounds_in_software;          /* floats may round other than to nearest even */
    const gcn_inst *inst;             /* the one being lifted */
    bool scalar_cache_is_invalidated; /* somewhere in the shader */
    /* The VGPRs that v_movrel may reach live in an array. The first is GCN_NONE if none do. */
    uint32_t first_indexed_vgpr;
    uint32_t indexed_vgpr_count;
    uint32_t plain_vgpr_count; /* those below are neither indexed nor shared */

    lift_definitions definitions;
    lift_state *state;
    ir_ref exec;               /* IR_NONE until it is needed */
    lift_set written;          /* in this block, or by its joins */
    lift_def first_own_record; /* of those that this block has made since */
    lift_block_end *ends;      /* by block */
    LIST(lift_state *) spare_states;
    LIST(lift_resumed) resumed;

    /* Along one lane's flow. */
    bool is_live;   /* the lane is taken to start on */
    bool may_vote;  /* ANY may be asked of the lanes that are here. A wave always may */
    ir_ref present; /* those lanes, as of the latest count */
} lifter;

/* Fails with GCNSPV_ERROR_UNSUPPORTED at the current instruction, which the message will name. */
_Noreturn void lift_refuse(lifter *l, const char *reason);

/* block_edges.c */

/* Begins the first block. */
void lift_begin_blocks(lifter *l, const lift_graph *graph);
void lift_begin_block(lifter *l, uint32_t index);

/* Adds the variables that the instructions name as destinations. */
void lift_add_destinations(const lifter *l, uint32_t first_inst, uint32_t count, lift_set *set);

/* A join in the block, whose definitions are IR_NONE until the caller fills them. */
lift_def lift_add_join(lifter *l, uint32_t block, uint32_t variable);

/* Returns false, having added to l->known, if the block ends a loop with unforeseen writes. */
bool lift_end_block(lifter *l);

/* lane_flow/steps.c */

void lift_steps(lifter *l, const lift_step *steps, uint32_t first);
void lift_add_step_writes(const lifter *l, const lift_step *steps, uint32_t first, lift_set *set);

/* lane_flow/parting.c */

void lift_parting(lifter *l, const lift_step *step);

/* registers.c */

lifter *lift_create(ir_builder *b, const shader_info *shader, const guest_code *code,
                    lift_knowledge *known);

ir_ref lift_find_operand(lifter *l, gcn_operand operand);
ir_ref lift_find_exec(lifter *l);

/* The 32 bits of a register, of SCC, VCCZ or EXECZ, of the literal, or of an inline constant as a
 * 32-bit operand sees it. A VGPR's value holds only in the lanes that are on. */
static inline ir_ref lift_read(lifter *l, gcn_operand operand)
{
    lift_def def = l->state->of[operand];
    if (USUALLY(lift_is_value(def)))
        return def;
    if (def & LIFT_RECORD && lift_record_of(&l->definitions, def)->serves == l->exec)
        return lift_record_of(&l->definitions, def)->answer;
    return lift_find_operand(l, operand);
}

/* A VGPR's value in every lane, for instructions that read other lanes or ignore EXEC. */
ir_ref lift_read_all_lanes(lifter *l, gcn_operand operand);

/* The two words of a 64-bit operand. Inline integers are sign-extended and inline floats are
 * doubles. The literal is zero-extended, so f64 and i64 operands must treat that themselves. */
void lift_read_pair(lifter *l, gcn_operand operand, ir_ref words[2]);

static inline void lift_set_variable(lifter *l, uint32_t variable, lift_def value)
{
    l->state->of[variable] = value;
    lift_set_add(&l->written, variable);
}

void lift_write_slowly(lifter *l, gcn_operand operand, ir_ref value);

/* Writes a scalar register, or a VGPR in the lanes that are on. GCN_NULL drops the value. */
static inline void lift_write(lifter *l, gcn_operand operand, ir_ref value)
{
    bool is_plain_vgpr = (uint32_t)operand - GCN_VGPR0 < l->plain_vgpr_count;
    if (USUALLY(is_plain_vgpr ? l->exec == IR_TRUE : operand < GCN_NULL)) {
        lift_set_variable(l, operand, value);
        return;
    }
    /* A masked write of this block under the same EXEC is hidden by this one. */
    lift_record *last = is_plain_vgpr && l->state->of[operand] >= l->first_own_record
                            ? lift_record_of(&l->definitions, l->state->of[operand])
                            : NULL;
    if (!last || last->masked.exec != l->exec) {
        lift_write_slowly(l, operand, value);
        return;
    }
    last->value = IR_NONE;
    last->masked.latest = last->answer = value;
    last->serves = l->exec;
}

void lift_write_pair(lifter *l, gcn_operand operand, const ir_ref words[2]);
void lift_write_all_lanes(lifter *l, gcn_operand vgpr, ir_ref value);

/* A scalar operand as wide as the wave, as this lane's bit. The write ignores EXEC, so a compare
 * must clear the lanes that are off itself. It drops the value for GCN_NULL and GCN_NONE. */
ir_ref lift_read_mask(lifter *l, gcn_operand operand);
void lift_write_mask(lifter *l, gcn_operand operand, lift_def bit);

/* lift_read_mask, where only the lanes that are on matter. */
ir_ref lift_read_active_mask(lifter *l, gcn_operand operand);

/* Whether the operand is EXEC, or is known to have been last written by lift_write_mask. */
bool lift_holds_mask(const lifter *l, gcn_operand operand);

/* Moves 1 or 2 scalar registers without a look at what they hold. Returns false, having done
 * nothing, if some operand is more than a place for bits. */
bool lift_copy_scalars(lifter *l, gcn_operand to, gcn_operand from, uint32_t count);

/* Booleans. Set EXEC with lift_write_mask and GCN_EXEC_LO. */
static inline ir_ref lift_exec(lifter *l)
{
    return l->exec ? l->exec : lift_find_exec(l);
}

/* A boolean that is seldom read, such as a carry, is no value until lift_force builds it. It may
 * be deferred further, or written to a mask or SCC, whose readers do that. */
static inline lift_def lift_defer(lifter *l, ir_op op, lift_def x, lift_def y)
{
    lift_def def = IR_NONE;
    lift_record *record = lift_add_record(&l->definitions, LIFT_DEFERRED, op, &def);
    record->operands[0] = x;
    record->operands[1] = y;
    return def;
}

/* The SCC of logic on masks. */
static inline lift_def lift_any(lifter *l, ir_ref bit)
{
    return l->may_vote ? lift_defer(l, IR_OP_ANY, bit, IR_NONE) : LIFT_STALE;
}

static inline ir_ref lift_force(lifter *l, lift_def bit)
{
    return bit & LIFT_RECORD ? lift_boolean_of(&l->definitions, bit) : bit;
}

/* False in the lanes that are off. The commonest reader is one of those that are on. */
static inline lift_def lift_in_active_lanes(lifter *l, lift_def bit)
{
    return lift_exec(l) == IR_TRUE ? bit : lift_defer(l, IR_OP_AND, bit, l->exec);
}

/* A variable that is no operand. */
ir_ref lift_variable(lifter *l, uint32_t variable);

static inline ir_ref lift_scc(lifter *l)
{
    return lift_variable(l, LIFT_VARIABLE_SCC);
}

static inline void lift_set_scc(lifter *l, lift_def bit)
{
    lift_set_variable(l, LIFT_VARIABLE_SCC, bit);
}

/* The indexed VGPR that is `index` after the first. */
ir_ref lift_read_indexed(lifter *l, ir_ref index);
void lift_write_indexed(lifter *l, ir_ref on, ir_ref index, ir_ref value);

/* Leaves a QUESTION about a value. */
void lift_ask(lifter *l, uint8_t question, uint32_t subject, ir_ref value);

/* This lane's index in its wave. */
ir_ref lift_lane(lifter *l);

/* `table` has, for each lane of a group, a position of `group_bits` bits in that group. */
ir_ref lift_lane_by_table(lifter *l, uint32_t table, uint32_t group_bits);

/* vector_usual.c lifts the commonest itself, and hands any other to lift.c. */
void lift_find_usual_forms(lifter *l);
void lift_instructions(lifter *l, const code_inst *inst, const code_inst *end);
void lift_by_family(lifter *l);

/* The families. Each lifts l->inst or refuses it. One that returns false was not given an
 * instruction of its own, and has built nothing. */

void lift_launch(lifter *l);        /* launch.c: the registers that the hardware loads */
ir_ref lift_launched(lifter *l);    /* launch.c: EXEC as the wave starts */
bool lift_scalar_mask(lifter *l);   /* scalar_mask.c: moves, selects and bitwise logic */
bool lift_control(lifter *l);       /* control.c: SOPP, the PC, hardware registers and hints */
bool lift_relative_move(lifter *l); /* relative_move.c: s_movrel and v_movrel */
void lift_scalar_alu(lifter *l);    /* the rest of SOP1, SOP2, SOPK and SOPC */
void lift_vector_alu(lifter *l);    /* VOP1, VOP2, VOPC, VOP3 and VOP3P */
void lift_scalar_memory(lifter *l);
void lift_buffer_memory(lifter *l);
void lift_flat_memory(lifter *l);
void lift_data_share(lifter *l);

/* Writes the guest address of the instruction after this one to its destination. */
void lift_save_next_address(lifter *l);

/* even_barriers.c. The last gives whether every wave of the group has ended. */
void lift_reset_ended_count(lifter *l);
void lift_count_as_ended(lifter *l);
ir_ref lift_meet_other_waves(lifter *l);
void lift_resume(lifter *l, uint32_t place);
void lift_complete_resumes(lifter *l, const lift_graph *graph);

/* The condition under which a conditional branch is taken, or if `is_negated` is not. */
ir_ref lift_branch_condition(lifter *l, bool *is_negated);

#endif
