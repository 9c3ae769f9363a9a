/* What the files that write statements share.
 *
 * Three things hold whatever the masks and values turn out to be, so statements may be nested,
 * bent and removed freely: each loop ends by a counter that only its own instructions write; each
 * address is private, or ordered by the statement that uses it; and a lane that was not launched
 * is never enabled or read, unless the prologue has given it values.
 *
 * C leaves the order of arguments open, so no call may have two that draw random numbers. */
#ifndef GCNSPV_TESTS_GENERATED_WRITER_H
#define GCNSPV_TESTS_GENERATED_WRITER_H

#include "tests/alu/values.h"
#include "tests/generated/script.h"

enum { MAX_DEPTH = 4, FUNCTION_DEPTH = 2, MASKS_PER_LEVEL = 3 };
enum { LEVELS = MAX_DEPTH + MAX_FUNCTIONS * FUNCTION_DEPTH };

/* Any statement may write the pools and the temporaries. The stacks belong to the constructs that
 * are open, and only a near miss reads them from outside. */
enum {
    S_POOL = S_USER_VALUES,
    SCALAR_POOL_SIZE = 6,
    S_LAUNCHED = 16,
    S_MASK_POOL = 18,
    MASK_POOL_SIZE = 3,
    S_MASK_TEMP = 24,
    S_TEMP = 26, /* a pair */
    S_DESCRIPTOR = 28,
    S_MASK_STACK = 32,
    S_COUNTER_STACK = S_MASK_STACK + 2 * MASKS_PER_LEVEL * LEVELS,
    S_RETURN_ADDRESSES = S_COUNTER_STACK + LEVELS,

    V_THREAD = GCN_VGPR0, /* its index in the group */
    V_SLOT,               /* four times that */
    V_ROW,                /* its offset in the output */
    V_HASH,               /* of all that was observed */
    V_POOL,
    VECTOR_POOL_SIZE = 6,
    V_TEMP = V_POOL + VECTOR_POOL_SIZE, /* a pair */
    V_SPILLS = V_TEMP + 2,
    V_TRACE,
    V_COUNTER_STACK
};

typedef enum scope_kind { SCOPE_OTHER, SCOPE_ACO_LOOP, SCOPE_LLVM_LOOP } scope_kind;

/* An open construct. */
typedef struct scope {
    const struct scope *outer;
    scope_kind kind;
    bool diverges;    /* some lanes may run it while others wait */
    bool is_even;     /* every wave of the group runs it equally often */
    bool is_function; /* no jump leaves it */
    label next;       /* a loop's latch, or else the same as `exit` */
    label exit;
    gcn_operand saved;   /* holds the lanes that come back at the exit, or 0 */
    gcn_operand looping; /* ACO: the lanes still in the loop. LLVM: those that will leave it */
    gcn_operand counter; /* or 0 */
} scope;

typedef struct function {
    label entry;
    gcn_operand return_address;
} function;

enum { MAX_STATEMENT_KINDS = 40 };

typedef struct profile {
    uint32_t weights[MAX_STATEMENT_KINDS];
    uint32_t risk;      /* the percentage of chances for a near miss that are taken */
    uint32_t skips;     /* the percentage of regions that have an execz skip */
    uint32_t llvm;      /* the percentage of constructs in LLVM's idiom, not ACO's */
    bool crosses_lanes; /* masks may be numbers, and numbers masks */
    bool has_all_lanes; /* none of a wave's lanes is undefined */
    bool has_barriers;
    bool talks;             /* lanes count on lockstep where they have parted too */
    bool traces;            /* it has little else than flow, and the statements of trace.c */
    uint32_t shared_atomic; /* selects the one operation that lanes apply to shared words */
} profile;

/* What a statement may change for its children, and gets back at its end. */
typedef struct frame {
    const scope *scope;
    uint32_t depth;
    uint32_t masks;    /* in use on the stack */
    uint32_t counters; /* the same, of both files */
    uint32_t callable; /* a bit for each function */
    uint16_t statement;
    uint8_t section;
} frame;

typedef struct writer {
    script *script;
    generator random;
    profile profile;
    frame frame;
    uint32_t item_limit; /* no statement starts after it */
    uint32_t literal;    /* of the next instruction */
    uint32_t label_count;
    gcn_operand leaked; /* the register of the one leak, or 0 */
    uint32_t spilled_lanes;
    uint32_t lds_regions; /* a bit for each that has been initialized */
    uint32_t function_count;
    function functions[MAX_FUNCTIONS];
} writer;

/* ---- writer.c ---- */

uint32_t below(writer *w, uint32_t limit);
bool chance(writer *w, uint32_t percent);
/* Whether to do something that no compiler would, or that may defeat the per-lane proof. */
bool risks(writer *w);
/* One of the ops that the generation has. */
gcn_op pick_op(writer *w, const gcn_op *ops, uint32_t count);
bool has_op(const writer *w, gcn_op op);

#define PICK(w, array) ((array)[below(w, COUNT(array))])
#define PICK_OP(w, array) pick_op(w, array, COUNT(array))
/* The op that is as wide as a lane mask. */
#define MASK_OP(w, name) (is_wave32(w) ? GCN_OP_##name##_B32 : GCN_OP_##name##_B64)

static inline bool is_wave32(const writer *w)
{
    return w->script->target.wave_size == 32;
}

static inline bool is_gfx7(const writer *w)
{
    return w->script->target.isa == GCNSPV_ISA_GFX7;
}

/* An inline constant, or else the literal of the next instruction. */
gcn_operand constant(writer *w, uint32_t value);
gcn_inst instruction(const writer *w, gcn_op op, unsigned dst, unsigned first, unsigned second);
/* Takes the long encoding where the operands need it. */
item *put_inst(writer *w, gcn_inst inst);
item *put(writer *w, gcn_op op, unsigned dst, unsigned first, unsigned second);
void put3(writer *w, gcn_op op, unsigned dst, unsigned first, unsigned second, unsigned third);
void put_move(writer *w, unsigned dst, unsigned source);
void put_mask_move(writer *w, unsigned dst, unsigned source);
void put_compare(writer *w, gcn_op op, unsigned dst, unsigned first, unsigned second);
/* Writes VCC on gfx7. */
void put_vector_add(writer *w, unsigned dst, unsigned first, unsigned second);
void put_control(writer *w, gcn_op op);
void put_branch(writer *w, gcn_op op, label target);
label new_label(writer *w);
void put_label(writer *w, label name);

/* Starts a child of the current statement. Assign the result to w->frame to end it. */
frame begin_statement(writer *w);
gcn_operand push_mask(writer *w);
gcn_operand push_counter(writer *w, bool in_vgpr);
/* Makes `s` the innermost scope, with new labels. */
void open_scope(writer *w, scope *s);
bool is_one_wave(const writer *w);
bool is_divergent(const writer *w);
bool is_even(const writer *w);

/* ---- operands.c ---- */

gcn_operand pool_vgpr(writer *w);
gcn_operand vgpr_pair(writer *w);
gcn_operand pool_sgpr(writer *w);
gcn_operand pool_mask(writer *w);
gcn_operand inline_constant(writer *w);
gcn_operand vector_source(writer *w);
gcn_operand scalar_source(writer *w);
gcn_operand mask_source(writer *w);
/* A register of the pool where the lanes agree on what it then holds, else the temporary. */
gcn_operand scalar_target(writer *w);
void put_vector_compare(writer *w, gcn_operand dst);
/* A compare that also narrows EXEC. */
void put_exec_compare(writer *w);
void put_scalar_compare(writer *w);
/* Computes a lane mask, and returns its register. */
gcn_operand put_condition(writer *w);
/* Branches or not, as a whole wave. */
void put_wave_branch(writer *w, label target);

/* ---- arithmetic.c ---- */

/* Each mixes a register into V_HASH. */
void observe(writer *w, gcn_operand source);
void observe_mask(writer *w, gcn_operand mask);
/* Copies the bits of the lanes that are on, as compilers do for a boolean in a region. */
void merge_mask(writer *w, gcn_operand dst, gcn_operand source);
/* Passes on a scalar result that would otherwise be lost with its temporary. */
void use_scalar(writer *w, gcn_operand sgpr);

/* ---- lanes.c ---- */

/* Adds to `start` the bits of the mask that lie below the lane's own. */
void put_prefix_count(writer *w, unsigned dst, unsigned mask, unsigned start);

/* ---- memory.c ---- */

void put_scalar_load(writer *w, gcn_op op, unsigned dst, unsigned base, unsigned offset);
void put_buffer_access(writer *w, gcn_op op, unsigned data, unsigned base, unsigned address,
                       uint32_t offset);
void put_data_share(writer *w, gcn_op op, unsigned dst, unsigned address, unsigned data,
                    uint32_t offset);
/* Stores V_HASH and ends the wave. */
void put_ending(writer *w);

/* ---- generate.c ---- */

/* Writes a few statements. */
void write_block(writer *w);

/* The statements. Each returns false, having written nothing, where it doesn't fit. */
#define STATEMENT_KINDS(X)            \
    X(vector_alu, 14, PLAIN)          \
    X(scalar_alu, 6, PLAIN)           \
    X(mask_logic, 5, PLAIN)           \
    X(scalar_select, 2, PLAIN)        \
    X(observation, 5, PLAIN)          \
    X(leak, 10, PLAIN)                \
    X(relative_move, 2, PLAIN)        \
    X(input_load, 3, PLAIN)           \
    X(row_access, 3, PLAIN)           \
    X(shared_atomic, 1, PLAIN)        \
    X(private_lds, 2, PLAIN)          \
    X(lockstep_lds, 3, PLAIN)         \
    X(barrier_exchange, 3, PLAIN)     \
    X(call, 30, PLAIN)                \
    X(wave_exit, 5, PLAIN)            \
    X(early_end, 1, PLAIN)            \
    X(uniform_lane_read, 1, PLAIN)    \
    X(trace, 30, TRACES)              \
    X(trace_by_mask, 4, TRACES)       \
    X(trace_question, 3, TRACES)      \
    X(divergent_if, 12, NESTS)        \
    X(divergent_loop, 7, NESTS)       \
    X(lane_exit, 16, NESTS)           \
    X(exec_arithmetic, 3, NESTS)      \
    X(uniform_if, 4, NESTS)           \
    X(uniform_loop, 3, NESTS)         \
    X(maze, 2, NESTS)                 \
    X(jump_table, 1, NESTS)           \
    X(function_scope, 1, NESTS)       \
    X(spill, 2, NESTS)                \
    X(waterfall, 3, NESTS)            \
    X(whole_wave, 2, NESTS | CROSSES) \
    X(lane_read, 8, CROSSES)          \
    X(mask_count, 8, CROSSES)         \
    X(dpp, 8, CROSSES)                \
    X(permutation, 8, CROSSES)

#define DECLARE_STATEMENT(name, weight, flags) bool write_##name(writer *w);
STATEMENT_KINDS(DECLARE_STATEMENT)
#undef DECLARE_STATEMENT

#endif
