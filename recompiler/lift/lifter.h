/* What the files of the lifter share. Each instruction family turns one decoded instruction into
 * IR through these registers, which become GET and SET operations at the edges of a block. */
#ifndef GCNSPV_LIFT_LIFTER_H
#define GCNSPV_LIFT_LIFTER_H

#include "decoder/decoder.h"
#include "recompiler/ir/builder.h"
#include "recompiler/lift/lift.h"

/* IR variables are numbered as operands are, with these in unused places. */
enum {
    LIFT_VARIABLE_SCC = GCN_SCALAR_COUNT,
    LIFT_VARIABLE_EXEC,
    LIFT_VARIABLE_JUMP,   /* the offset that an indirect jump goes to */
    LIFT_VARIABLE_CLOCK,  /* counts the reads of the clock */
    LIFT_VARIABLE_MODE,   /* the hardware register: see wave_mode.c */
    LIFT_VARIABLE_RESUME, /* the block that a wave at a barrier goes on in, or 0 if it has ended */
    LIFT_VARIABLE_VALID,  /* the valid mask of a pixel shader's exports */
    LIFT_VARIABLE_EXPORT, /* a b32x4 for each target */
    LIFT_VARIABLES = GCN_NONE
};

/* What a register holds where the lifter is. A scalar register's value may be a boolean:
 * then it holds that lane mask's word, which is only built if someone reads it as a number. */
typedef struct lift_register {
    ir_ref value; /* IR_NONE until it is needed */
    /* A VGPR's latest write, and the EXEC that it was under. The select between that and `value`
     * is only built for a reader that may see other lanes. */
    ir_ref latest;
    ir_ref latest_exec;
} lift_register;

enum { LIFT_SET_WORDS = LIFT_VARIABLES / 64 };

typedef struct lift_set {
    uint64_t words[LIFT_SET_WORDS];
} lift_set;

static inline void lift_set_add(lift_set *set, uint32_t variable)
{
    set->words[variable / 64] |= (uint64_t)1 << variable % 64;
}

static inline bool lift_set_has(const lift_set *set, uint32_t variable)
{
    return set->words[variable / 64] >> variable % 64 & 1;
}

/* What a block left in a variable that it wrote. */
typedef struct lift_exit {
    uint32_t variable;
    lift_register reg;
} lift_exit;

typedef struct lift_block_summary {
    lift_set needed;   /* on entry: by its own GETs, and in the end by later blocks too */
    lift_set replaced; /* its exits that don't depend on what the variable held on entry */
    uint32_t first_exit;
    uint32_t exit_count;
    bool is_solved;
} lift_block_summary;

typedef struct lifter {
    ir_builder *b;
    const shader_info *shader;
    const guest_code *code;
    lift_knowledge *known;
    uint32_t changing_mode;           /* the bits of MODE that some instruction may change */
    uint32_t insts_without_apertures; /* how far lift_reads_apertures has looked */
    bool rounds_in_software;          /* floats may round other than to nearest even */
    const gcn_inst *inst;             /* the one being lifted */
    bool exec_is_written;             /* somewhere in the shader */
    bool scalar_cache_is_invalidated; /* somewhere in the shader */
    /* The VGPRs that v_movrel may reach live in an array. The first is GCN_NONE if none do. */
    uint32_t first_indexed_vgpr;
    uint32_t indexed_vgpr_count;
    uint32_t first_special_vgpr;        /* those below are neither indexed nor shared */
    LIST(lift_block_summary) summaries; /* by block */
    LIST(lift_exit) exits;
    uint32_t written_count;
    uint16_t written[LIFT_VARIABLES];
    uint8_t states[LIFT_VARIABLES];
    lift_register registers[LIFT_VARIABLES];
    /* The answers of lift_exec and of lift_read, by operand, or IR_NONE until they are asked. */
    ir_ref exec;
    ir_ref readable[GCN_NONE + 1];
} lifter;

/* Fails with GCNSPV_ERROR_UNSUPPORTED at the current instruction, which the message will name. */
_Noreturn void lift_refuse(lifter *l, const char *reason);

static inline bool is_in_fetch_shader(const lifter *l)
{
    return l->known->fetch->offset && l->inst->offset >= l->known->fetch->offset;
}

/* registers.c */

lifter *lift_create(ir_builder *b, const shader_info *shader, const guest_code *code,
                    lift_knowledge *known);
void lift_begin_block(lifter *l, uint32_t block);

/* Begins a block that only the one just ended leads to, with the registers as they were. */
void lift_continue_in_block(lifter *l, uint32_t block);
void lift_end_block(lifter *l);

ir_ref lift_find_operand(lifter *l, gcn_operand operand);
ir_ref lift_find_exec(lifter *l);

/* The 32 bits of a register, of SCC, VCCZ or EXECZ, of the literal, or of an inline constant as a
 * 32-bit operand sees it. A VGPR's value holds only in the lanes that are on. */
static inline ir_ref lift_read(lifter *l, gcn_operand operand)
{
    return l->readable[operand] ? l->readable[operand] : lift_find_operand(l, operand);
}

/* A VGPR's value in every lane, for instructions that read other lanes or ignore EXEC. */
ir_ref lift_read_all_lanes(lifter *l, gcn_operand operand);

/* The two words of a 64-bit operand. Inline integers are sign-extended and inline floats are
 * doubles. The literal is zero-extended, so f64 and i64 operands must treat that themselves. */
void lift_read_pair(lifter *l, gcn_operand operand, ir_ref words[2]);

/* Writes a scalar register, or a VGPR in the lanes that are on. GCN_NULL drops the value. */
void lift_write(lifter *l, gcn_operand operand, ir_ref value);
void lift_write_pair(lifter *l, gcn_operand operand, const ir_ref words[2]);
void lift_write_all_lanes(lifter *l, gcn_operand vgpr, ir_ref value);

/* A scalar operand as wide as the wave, as this lane's bit. The write ignores EXEC, so a compare
 * must clear the lanes that are off itself. It drops the value for GCN_NULL and GCN_NONE. */
ir_ref lift_read_mask(lifter *l, gcn_operand operand);
void lift_write_mask(lifter *l, gcn_operand operand, ir_ref bit);

/* Whether the operand is EXEC, or is known to have been last written by lift_write_mask. */
bool lift_holds_mask(const lifter *l, gcn_operand operand);

/* The BALLOT that gives a scalar register's word of the mask that it holds. */
ir_inst lift_mask_word(const lifter *l, uint32_t operand, ir_ref bit);

/* Booleans. Set EXEC with lift_write_mask and GCN_EXEC_LO. */
static inline ir_ref lift_exec(lifter *l)
{
    return l->exec ? l->exec : lift_find_exec(l);
}

ir_ref lift_scc(lifter *l);
void lift_set_scc(lifter *l, ir_ref bit);

/* A boolean that is seldom read, such as a carry, costs little until lift_force builds it in
 * earnest. Reading a mask or SCC does that. */
ir_ref lift_defer(ir_builder *b, ir_op op, ir_ref x, ir_ref y);
ir_ref lift_force(ir_builder *b, ir_ref bit);

/* A variable that is no operand. The first is a b32. */
ir_ref lift_variable(lifter *l, uint32_t variable);
ir_ref lift_typed_variable(lifter *l, uint32_t variable, ir_type type);
void lift_set_variable(lifter *l, uint32_t variable, ir_ref value);

/* The indexed VGPR that is `index` after the first. */
ir_ref lift_read_indexed(lifter *l, ir_ref index);
void lift_write_indexed(lifter *l, ir_ref on, ir_ref index, ir_ref value);

/* Leaves a QUESTION about a value. */
void lift_ask(lifter *l, uint8_t question, uint32_t subject, ir_ref value);

/* This lane's index in its wave. */
ir_ref lift_lane(lifter *l);

/* block_exits.c. The second is for when every block is lifted and knows its predecessors. */
void lift_note_exit(lifter *l, uint32_t variable, const lift_register *reg);
void lift_add_sets(lifter *l);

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

/* The condition under which a conditional branch is taken. */
ir_ref lift_branch_condition(lifter *l);

#endif
