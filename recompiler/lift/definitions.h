/* What a variable holds where the lifter is. Most of that is never read again, so a merge, a masked
 * write or a carry stays a small record, and becomes IR only for a reader. */
#ifndef GCNSPV_LIFT_DEFINITIONS_H
#define GCNSPV_LIFT_DEFINITIONS_H

#include "decoder/decoder.h"
#include "recompiler/ir/builder.h"

/* Variables are numbered as operands are, with these in unused places. */
enum {
    LIFT_VARIABLE_SCC = GCN_INT_MINUS_16 + 1,
    LIFT_VARIABLE_EXEC,
    LIFT_VARIABLE_VALID,  /* the valid mask of a pixel shader's exports, and the last boolean */
    LIFT_VARIABLE_JUMP,   /* the offset that an indirect jump goes to */
    LIFT_VARIABLE_CLOCK,  /* counts the reads of the clock */
    LIFT_VARIABLE_MODE,   /* the hardware register: see wave_mode.c */
    LIFT_VARIABLE_RESUME, /* where a wave at a barrier goes on from, or 0 if it has ended */
    LIFT_VARIABLE_EXPORT = GCN_NONE, /* a b32x4 for each target */
    LIFT_VARIABLES = LIFT_VARIABLE_EXPORT + 64,
    LIFT_SET_WORDS = LIFT_VARIABLES / 64
};

typedef struct lift_set {
    uint64_t words[LIFT_SET_WORDS];
} lift_set;

static inline void lift_set_add(lift_set *set, uint32_t variable)
{
    set->words[variable / 64] |= (uint64_t)1 << variable % 64;
}

/* IR_NONE if it was never written, a value, or with LIFT_RECORD the index of a record. With
 * LIFT_MASK that is a boolean, and a scalar register holds its word of that lane mask. */
typedef uint32_t lift_def;
#define LIFT_RECORD 0x80000000u
#define LIFT_MASK 0x40000000u

/* Along one lane's flow: what the wave may have written while the lane was off. */
#define LIFT_STALE LIFT_RECORD

typedef enum lift_record_kind {
    LIFT_MASKED,  /* a VGPR's write that only the lanes in `exec` made */
    LIFT_JOINED,  /* the definitions on the edges into a block differ, or may in a loop */
    LIFT_DEFERRED /* a boolean operation */
} lift_record_kind;

/* No EXEC is this. */
#define LIFT_NO_LANES UINT32_MAX

typedef struct lift_record {
    uint8_t kind;
    bool is_mask;     /* of a join: what comes in is lane masks */
    uint16_t subject; /* a join's variable, or a deferred operation */
    uint32_t block;
    ir_ref value; /* in all lanes, or IR_NONE until it is built */
    /* The answer to the latest read, and the lanes in which that is right. */
    ir_ref answer;
    ir_ref serves;
    union {
        struct {
            ir_ref latest;
            ir_ref exec;
            lift_def below;
        } masked;
        struct {
            uint32_t incoming; /* where one for each edge starts in lift_definitions.incoming */
            ir_ref bit;        /* as a lane mask, or IR_NONE until it is built */
            lift_def high;     /* the other word of that mask */
        } joined;
        lift_def operands[2];
    };
} lift_record;

/* A record's value, or with `high` the lane mask that two joins make. */
typedef struct lift_wish {
    lift_def low;
    lift_def high;
} lift_wish;

typedef struct lift_definitions {
    ir_builder *b;
    LIST(lift_record) records;
    word_list incoming;
    LIST(lift_wish) pending;
    LIST(lift_wish) loop_phis; /* their operands wait for the end */
    word_list values;          /* room for a phi's operands */
    /* Along one lane's flow, only the masks within this have words, and only in that block. */
    ir_ref counted;
    uint32_t counting_block;
} lift_definitions;

/* Equal to no other value, so that no rule can make it go away. */
static inline ir_ref lift_stale_value(ir_builder *b, ir_type type)
{
    return ir_append(b, &(ir_inst){.op = IR_OP_CROSSING, .type = (uint8_t)type});
}

/* ANY or READ_FIRST. Along one lane's flow, other lanes may be there when it is asked again. */
static inline ir_ref lift_ask_lanes(ir_builder *b, ir_op op, ir_ref x, ir_ref y)
{
    ir_inst question = {.op = (uint8_t)op, .type = ir_at(b->fn, x)->type, .arg = {x, y}};
    return b->fn->is_per_lane && !ir_is_const(b->fn, x) ? ir_append(b, &question)
                                                        : ir_build_in_place(b, &question);
}

static inline bool lift_is_value(lift_def def)
{
    return def - 1 < LIFT_MASK - 1;
}

static inline lift_record *lift_record_of(const lift_definitions *d, lift_def def)
{
    return &d->records.items[def & (LIFT_MASK - 1)];
}

/* A join's definitions, one for each edge. Adding a join may move them. */
static inline lift_def *lift_incoming_of(const lift_definitions *d, lift_def join)
{
    return d->incoming.items + lift_record_of(d, join)->joined.incoming;
}

/* Its own part is left to fill in. It is defined by LIFT_RECORD and its index. */
static inline lift_record *lift_add_record(lift_definitions *d, lift_record_kind kind,
                                           uint32_t subject, lift_def *def)
{
    *def = LIFT_RECORD | d->records.count;
    lift_record *record = &LIST_ADD(d->b->space, d->records);
    record->kind = (uint8_t)kind;
    record->is_mask = false;
    record->subject = (uint16_t)subject;
    record->block = d->b->block;
    record->value = IR_NONE;
    record->serves = LIFT_NO_LANES;
    return record;
}

static inline void lift_add_masked(lift_definitions *d, ir_ref lanes, ir_ref value, lift_def below,
                                   lift_def *def)
{
    lift_record *write = lift_add_record(d, LIFT_MASKED, 0, def);
    write->masked.latest = write->answer = value;
    write->masked.exec = write->serves = lanes;
    write->masked.below = below;
}

/* The record, if the definition is that very thing. Otherwise NULL. */
static inline lift_record *lift_as_record(const lift_definitions *d, lift_def def,
                                          lift_record_kind kind)
{
    if ((def & (LIFT_RECORD | LIFT_MASK)) != LIFT_RECORD)
        return NULL;
    lift_record *record = lift_record_of(d, def);
    return record->kind == kind ? record : NULL;
}

/* Whether `mask` is `wider`, or was narrowed from it. */
bool lift_is_within(const ir_function *fn, ir_ref mask, ir_ref wider);

/* The variable's value in all lanes. */
ir_ref lift_value_of(lift_definitions *d, lift_def def, uint32_t variable);

/* Likewise, for a definition that is this join. */
ir_ref lift_value_of_join(lift_definitions *d, lift_record *join, lift_def def);

/* A VGPR's value, which need only be right in `lanes`. */
ir_ref lift_value_in(lift_definitions *d, lift_def def, ir_ref lanes);

/* This lane's bit of the scalar register `variable` and the next. In wave32 `high` is `low`. */
ir_ref lift_bit_of(lift_definitions *d, lift_def low, lift_def high, uint32_t variable);

/* A boolean that may be deferred. */
ir_ref lift_boolean_of(lift_definitions *d, lift_def def);

/* For when every loop's back edge has been noted. */
void lift_complete_loop_phis(lift_definitions *d);

#endif
