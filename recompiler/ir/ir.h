/* The intermediate representation: flat arrays of instructions and blocks, linked by 32-bit
 * indices. core_ops.def and alu_ops.def say what each operation means. */
#ifndef GCNSPV_IR_IR_H
#define GCNSPV_IR_IR_H

#include "recompiler/support/workspace.h"

/* An instruction's index, and so its value. Every function starts with these. */
typedef uint32_t ir_ref;
enum { IR_NONE, IR_FALSE, IR_TRUE, IR_ZERO, IR_FIRST_FREE_REF };

#define IR_NO_BLOCK UINT32_MAX

typedef enum ir_type {
    IR_VOID,
    IR_BOOL,
    IR_B32,
    IR_B32X2,
    IR_B32X3,
    IR_B32X4,
    IR_B64,
    IR_ADDRESS,
    IR_TYPE_COUNT
} ir_type;

/* Properties of an operation. */
enum {
    IR_PURE = 1 << 0,   /* equal operands give equal results, so the builder numbers it */
    IR_EFFECT = 1 << 1, /* stays even when its value is not used */
    IR_MEMORY = 1 << 2,
    IR_CROSSES_LANES = 1 << 3,
    IR_COMMUTES = 1 << 4,
    IR_COMPARES = 1 << 5,
    IR_READS_FLOAT = 1 << 6,
    IR_GIVES_FLOAT = 1 << 7,
    IR_HAS_NO_BLOCK = 1 << 8,
    IR_ARITHMETIC = 1 << 9,
    IR_GUARDED = 1 << 10,        /* as in a memory access, its first operand says who takes part */
    IR_READS_QUAD = 1 << 11,     /* a pixel's three neighbours read its last operand too */
    IR_PER_INVOCATION = 1 << 12, /* it varies, whatever its operands do */
    IR_LEAF = IR_PURE | IR_HAS_NO_BLOCK,
    IR_ALU = IR_PURE | IR_ARITHMETIC,
    IR_FLOAT = IR_ALU | IR_READS_FLOAT | IR_GIVES_FLOAT
};

typedef enum ir_op {
    IR_OP_NONE,
#define OP(name, operands, properties) IR_OP_##name,
#include "recompiler/ir/alu_ops.def"
#include "recompiler/ir/core_ops.def"
#undef OP
    IR_OP_COUNT
} ir_op;

typedef struct ir_op_info {
    uint16_t properties;
    uint16_t operand_count;
} ir_op_info;

extern const ir_op_info ir_ops[IR_OP_COUNT];

/* What an INPUT reads. All are b32 but LAUNCHED and LIVE. */
typedef enum ir_input {
    /* The host has these too. */
    IR_INPUT_GROUP_ID, /* x, y, z */
    IR_INPUT_LOCAL_ID = IR_INPUT_GROUP_ID + 3,
    IR_INPUT_LOCAL_INDEX = IR_INPUT_LOCAL_ID + 3,
    /* Only the guest has these. */
    IR_INPUT_LANE,
    IR_INPUT_WAVE, /* the wave's index in its workgroup */
    IR_INPUT_LAUNCHED,
    IR_INPUT_CODE_ADDRESS, /* low, high */
    /* Only the host has these. */
    IR_INPUT_SUBGROUP_ID = IR_INPUT_CODE_ADDRESS + 2,
    IR_INPUT_SUBGROUP_INVOCATION,
    IR_INPUT_LIVE,             /* the guest's: a pixel that is covered, and so no helper */
    IR_INPUT_SYSTEM_SGPR = 16, /* the guest's: see ir_system_sgpr */
    IR_INPUT_USER_SGPR = 32,   /* the guest's, 32 of them */
    IR_INPUT_CONSTANT = 64     /* the host's specialization constants, from SpecId 0 */
} ir_input;

static inline ir_type ir_input_type(uint32_t input)
{
    return input == IR_INPUT_LAUNCHED || input == IR_INPUT_LIVE ? IR_BOOL : IR_B32;
}

/* ir_inst.flags, by operation. */
enum {
    /* Memory. Without BYTE or SHORT, the access is as wide as the value's type. */
    IR_ACCESS_BYTE = 1 << 0,
    IR_ACCESS_SHORT = 1 << 1,
    IR_ACCESS_COHERENT = 1 << 2, /* with other workgroups; never merged, hoisted or cached */
    IR_ATOMIC_SHIFT = 3,         /* an ir_atomic is in the bits from here */
    /* BUFFER_ADDRESS: a scalar load's, which ignores the V#'s swizzle and counts bytes. */
    IR_ADDRESS_SCALAR = 1 << 0
};

/* An LDS_ADDRESS's imm. */
enum {
    IR_LDS_OWN_WORD = 1 << 0, /* a shared word that is the recompiler's own */
    /* The work buffer of a draw. The second operand is then a base, which is a multiple of 4. */
    IR_LDS_WORK = 1 << 1,
    IR_LDS_ORDERED = 1 << 2, /* the lanes of a wave may talk through that part of it */
    IR_LDS_RING_SHIFT = 3,   /* 3 bits that tell such parts apart */
    IR_LDS_SIZE_SHIFT = 6    /* the bytes that lie after the base, or 0 for no check */
};

/* The value that replaces `old`. */
typedef enum ir_atomic {
    IR_ATOMIC_SWAP,
    IR_ATOMIC_COMPARE_SWAP, /* old == second ? data : old */
    IR_ATOMIC_ADD,
    IR_ATOMIC_SUB,
    IR_ATOMIC_SMIN,
    IR_ATOMIC_UMIN,
    IR_ATOMIC_SMAX,
    IR_ATOMIC_UMAX,
    IR_ATOMIC_AND,
    IR_ATOMIC_OR,
    IR_ATOMIC_XOR,
    /* SPIR-V has no instruction for the rest. */
    IR_ATOMIC_REVERSE_SUB,   /* data - old */
    IR_ATOMIC_INCREMENT,     /* old >= data ? 0 : old + 1 */
    IR_ATOMIC_DECREMENT,     /* old == 0 || old > data ? data : old - 1 */
    IR_ATOMIC_MASK_OR,       /* old & ~data | second */
    IR_ATOMIC_SUB_CLAMPED,   /* old < data ? 0 : old - data */
    IR_ATOMIC_WRAP,          /* old >= data ? old - data : old + second */
    IR_ATOMIC_FADD,          /* old + data */
    IR_ATOMIC_FMIN,          /* data < old ? data : old */
    IR_ATOMIC_FMAX,          /* data > old ? data : old */
    IR_ATOMIC_FCOMPARE_SWAP, /* old == second, as floats, ? data : old */
    IR_ATOMIC_COUNT
} ir_atomic;

/* A BARRIER's imm. */
enum {
    IR_ORDER_SHARED = 1 << 0,
    IR_ORDER_BUFFERS = 1 << 1,
    IR_ORDER_SUBGROUP_ONLY = 1 << 2,   /* waits for the host's subgroup and not the workgroup */
    IR_ORDER_WITHOUT_WAITING = 1 << 3, /* only a fence, which other workgroups see too */
    IR_ORDER_GATHERS = 1 << 4, /* the lanes of the group's one wave that go round it come too */
    IR_GATHERING_BARRIER = IR_ORDER_SHARED | IR_ORDER_BUFFERS | IR_ORDER_GATHERS
};

/* A CROSSING's imm: it stands for the lanes that are here, and so is true for a lane alone. */
enum { IR_PRESENT = 1 };

/* A DISCARD's imm. A module has either the early ones or the late ones, which do the same. */
typedef enum ir_discard {
    IR_DISCARD_AT_END,
    IR_DISCARD_ONLY,  /* after the last read of the quad */
    IR_DISCARD_EARLY, /* before that read, so it must be a demote */
    IR_DISCARD_LATE
} ir_discard;

enum { IR_MAX_OPERANDS = 4 };

typedef struct ir_inst {
    uint8_t op;   /* ir_op */
    uint8_t type; /* ir_type */
    uint8_t flags;
    uint8_t low_zeros : 7; /* of a b32: how many low bits are known to be 0 */
    /* The builder has tried its rules on these very operands. A pass that changes them clears it.
     * So they all come before it in the array. */
    uint8_t is_settled : 1;
    uint32_t imm;
    ir_ref arg[IR_MAX_OPERANDS]; /* unused ones are IR_NONE */
    uint32_t max;                /* of a b32: no value is above this, unsigned */
    uint32_t origin;             /* the guest instruction's offset */
    uint32_t block;              /* 0 for a leaf, as if it were defined on entry */
    ir_ref next;                 /* in its block */
} ir_inst;

_Static_assert(sizeof(ir_inst) == 40, "passes copy instructions, so their size is their speed");

extern const ir_inst ir_fixed_values[IR_FIRST_FREE_REF];

/* A block ends in a return (no successor), a jump (next[0]), or a branch on `condition` to
 * next[0] if true and a different next[1] if false. Block 0 is the entry, and has no predecessor.
 *
 * From the flow pass until structurizing, blocks are in *flow order*: every edge goes to a higher
 * index but a loop's one back edge, which comes from the loop's last block. A loop is the range
 * from its header to that block. A header's predecessors are its one entry, then the back edge. */
typedef struct ir_block {
    ir_ref first;
    ir_ref last;
    ir_ref condition;
    uint32_t next[2];
    uint32_t predecessors; /* where they start in the pool */
    uint32_t predecessor_count;
    uint32_t origin; /* of the guest instruction that ends it */
    uint32_t unused; /* makes the size cheap to index by */

    /* From ir_analyze_flow. */
    uint32_t dominator;       /* the immediate one */
    uint32_t dominance_first; /* its interval in a preorder of the dominator tree */
    uint32_t dominance_last;
    uint32_t loop;       /* the header of the innermost loop that holds it: a header's own index */
    uint32_t outer_loop; /* of a header: the header of the loop around its own */
    uint32_t loop_end;   /* of a header: the loop's last block */

    /* From structurizing, with SPIR-V's meanings. A loop's header may head a selection too. */
    uint32_t selection_merge;
    uint32_t loop_merge;
    uint32_t loop_continue;
} ir_block;

typedef struct ir_function {
    LIST(ir_inst) insts;
    LIST(ir_block) blocks;
    word_list pool;  /* lists of predecessors and of phi operands */
    word_list order; /* of a structured function: its blocks, each after its dominators */
    uint32_t wave_size;
    uint32_t variable_count; /* GET and SET name variables below this */
    /* A *compact* function, as ir_rebuild makes it, has its instructions in the array in flow
     * order, phis first in each block, with nothing between them but leaves and IR_OP_NONE. */
    bool compact;
    /* Whether all questions about other lanes are settled. Before that, a lane that is off must be
     * seen to keep even an undefined value. */
    bool form_is_decided;
    /* Each lane follows its own branches, rather than the wave's. */
    bool is_per_lane;
    /* A buffer load may give each lane its own value, whatever its address: a V# may be scratch. */
    bool buffers_may_be_private;
    /* The wave may not be full, but EXEC starts as true. So the ballot of true is no constant. */
    bool hides_absent_lanes; /* the last that is stored: see PROMISE_COUNT */
    /* Accesses and barriers lie in the array in flow order. If false, they may or may not. */
    bool has_accesses_in_order;
    word_list notable; /* see notable.h. If it has items, it is complete */
    /* No later value has the operation, and with IR_NONE none has: lets a search end early. */
    ir_ref last_of[IR_OP_COUNT];
} ir_function;

/* An empty function, with room for about that many instructions and blocks. */
ir_function *ir_function_create(workspace *space, uint32_t wave_size, uint32_t inst_count,
                                uint32_t block_count);

/* An empty function with the same wave size, variables and promises as another. */
ir_function *ir_function_create_like(workspace *space, const ir_function *model,
                                     uint32_t inst_count);
ir_function *ir_function_copy(workspace *space, const ir_function *fn);

/* Likewise, but the caller copies the instructions, as it looks at each of them anyway. */
ir_function *ir_function_copy_frame(workspace *space, const ir_function *fn);

/* Gives back the memory of a function that nothing will look at again. */
void ir_function_recycle(workspace *space, const ir_function *fn);

/* A block that returns, with no predecessor. */
uint32_t ir_add_block(workspace *space, ir_function *fn);

/* Reserves words in the pool, uninitialized, and returns where they start. */
uint32_t ir_reserve_pool(workspace *space, ir_function *fn, uint32_t count);

/* Adds the instruction as it is, with no folding: after `anchor`, or first in the block if that is
 * IR_NONE. For passes that edit in place; all else goes through the builder. */
ir_ref ir_insert(workspace *space, ir_function *fn, uint32_t block, ir_ref anchor, ir_inst inst);

/* A phi at the start of the block, whose operands are IR_NONE until the caller fills them. */
ir_ref ir_insert_phi(workspace *space, ir_function *fn, uint32_t block, ir_type type);

/* Likewise, but after the phi `anchor`. */
ir_ref ir_add_phi(workspace *space, ir_function *fn, uint32_t block, ir_ref anchor, ir_type type);

/* Adds a leaf, even if an equal one exists. */
ir_ref ir_add_leaf(workspace *space, ir_function *fn, ir_inst leaf);

/* Turns an instruction into another operation of one operand, with the same value. */
void ir_redefine(ir_function *fn, ir_ref ref, ir_op op, ir_ref operand);

/* Turns an instruction into a COPY of `value`, which the next rebuild removes. */
void ir_replace(ir_function *fn, ir_ref old, ir_ref value);

/* Makes an effect that has no value dead, so that the next rebuild drops it. */
void ir_remove(ir_function *fn, ir_ref effect);

void ir_skip_copied_operands(const ir_function *fn, ir_inst *inst);

/* Makes every COPY dead, by giving its users the value itself. */
void ir_forward_copies(ir_function *fn);

/* Lists each block's predecessors afresh, in the order of their indices. Phis are not updated. */
void ir_link_predecessors(workspace *space, ir_function *fn);

/* Fills each block's dominator and loop fields. Needs flow order. */
void ir_analyze_flow(ir_function *fn);

static inline ir_inst *ir_at(const ir_function *fn, ir_ref ref)
{
    return &fn->insts.items[ref];
}

static inline ir_block *ir_block_at(const ir_function *fn, uint32_t block)
{
    return &fn->blocks.items[block];
}

static inline bool ir_has(const ir_inst *inst, unsigned properties)
{
    return (ir_ops[inst->op].properties & properties) != 0;
}

static inline bool ir_may_have(const ir_function *fn, ir_op op)
{
    return fn->last_of[op] != IR_NONE;
}

static inline bool ir_is_notable(ir_op op)
{
    return op >= IR_OP_BALLOT;
}

/* For a function that has the list. */
static inline void ir_note_notable(workspace *space, ir_function *fn, ir_ref ref)
{
    LIST_ADD_LASTING(space, fn->notable) = ref;
}

/* For the array's last value, whoever has put it there. */
static inline void ir_note_if_notable(workspace *space, ir_function *fn, ir_op op)
{
    if (ir_is_notable(op) && fn->notable.items)
        ir_note_notable(space, fn, fn->insts.count - 1);
}

/* For a value that is in the array already. */
static inline void ir_set_op(ir_function *fn, ir_ref ref, ir_op op)
{
    if (ir_is_notable(op) && !ir_is_notable((ir_op)ir_at(fn, ref)->op))
        fn->notable.items = NULL;
    ir_at(fn, ref)->op = (uint8_t)op;
    if (ref > fn->last_of[op])
        fn->last_of[op] = ref;
}

/* The first value after `ref` with that operation, or IR_NONE. */
static inline ir_ref ir_next_with(const ir_function *fn, ir_op op, ir_ref ref)
{
    const ir_inst *last = ir_at(fn, fn->last_of[op]);
    for (const ir_inst *inst = ir_at(fn, ref); inst < last;)
        if ((++inst)->op == op)
            return (ir_ref)(inst - fn->insts.items);
    return IR_NONE;
}

static inline uint32_t ir_operand_count(const ir_inst *inst)
{
    return ir_ops[inst->op].operand_count;
}

/* A third or a fourth, asked in one step. */
static inline bool ir_has_later_operands(const ir_inst *inst)
{
    uint64_t both = 0;
    memcpy(&both, &inst->arg[2], sizeof(both));
    return both != 0;
}

static inline uint32_t *ir_predecessors(const ir_function *fn, const ir_block *block)
{
    return fn->pool.items + block->predecessors;
}

/* One for each predecessor of the phi's block, in their order. */
static inline ir_ref *ir_phi_operands(const ir_function *fn, const ir_inst *phi)
{
    return fn->pool.items + phi->imm;
}

/* The operands of any instruction, phis included. Some may be IR_NONE. */
static inline ir_ref *ir_operands(const ir_function *fn, ir_inst *inst, uint32_t *count)
{
    bool is_phi = inst->op == IR_OP_PHI;
    *count = is_phi ? ir_block_at(fn, inst->block)->predecessor_count : ir_operand_count(inst);
    return is_phi ? ir_phi_operands(fn, inst) : inst->arg;
}

/* Puts a phi that is in the array after `anchor`, or first in the block if that is IR_NONE. */
static inline ir_ref ir_link_phi(ir_function *fn, uint32_t block, ir_ref anchor, ir_ref ref)
{
    ir_block *home = ir_block_at(fn, block);
    ir_inst *phi = ir_at(fn, ref);
    ir_ref *link = anchor ? &ir_at(fn, anchor)->next : &home->first;
    phi->block = block;
    phi->origin = home->origin;
    phi->next = *link;
    *link = ref;
    if (home->last == anchor)
        home->last = ref;
    fn->last_of[IR_OP_PHI] = ref;
    fn->compact = false;
    return ref;
}

static inline uint32_t ir_successor_count(const ir_block *block)
{
    return (uint32_t)(block->next[0] != IR_NO_BLOCK) + (uint32_t)(block->next[1] != IR_NO_BLOCK);
}

uint32_t ir_search_predecessors(const ir_function *fn, uint32_t from, uint32_t to);

/* Where `from` stands among the predecessors of `to`. */
static inline uint32_t ir_edge_index(const ir_function *fn, uint32_t from, uint32_t to)
{
    const uint32_t *predecessors = ir_predecessors(fn, ir_block_at(fn, to));
    if (predecessors[0] == from)
        return 0;
    return predecessors[1] == from ? 1 : ir_search_predecessors(fn, from, to);
}

static inline ir_ref ir_skip_copies(const ir_function *fn, ir_ref ref)
{
    while (ir_at(fn, ref)->op == IR_OP_COPY)
        ref = ir_at(fn, ref)->arg[0];
    return ref;
}

static inline bool ir_is_const(const ir_function *fn, ir_ref ref)
{
    return ir_at(fn, ref)->op == IR_OP_CONST;
}

static inline bool ir_is_input(const ir_inst *inst, ir_input input)
{
    return inst->op == IR_OP_INPUT && inst->imm == input;
}

/* The lifter marks an atomic that returns nothing by a bound of 0. A rebuild may lose that. */
static inline bool ir_is_known_unread(const ir_inst *atomic)
{
    return atomic->type == IR_B32 && !atomic->max;
}

static inline bool ir_reads_one_lane(const ir_inst *inst)
{
    return inst->op == IR_OP_READ_FIRST || inst->op == IR_OP_READ_LANE;
}

static inline uint64_t ir_const_bits(const ir_inst *constant)
{
    return constant->arg[0] | (uint64_t)constant->arg[1] << 32;
}

/* Whether it is its first operand times a constant: an IMUL or a SHL. If so, sets `factor`. */
static inline bool ir_match_scaled(const ir_function *fn, const ir_inst *inst, uint32_t *factor)
{
    if ((inst->op != IR_OP_SHL && inst->op != IR_OP_IMUL) || !ir_is_const(fn, inst->arg[1]))
        return false;
    uint32_t constant = ir_at(fn, inst->arg[1])->arg[0];
    *factor = inst->op == IR_OP_SHL ? 1u << constant % 32 : constant;
    return true;
}

/* How many 32-bit words a b32, a vector or a b64 has. */
static inline uint32_t ir_type_words(ir_type type)
{
    return type == IR_B64 ? 2 : (uint32_t)type - IR_B32 + 1;
}

static inline ir_type ir_vector_type(uint32_t words)
{
    return (ir_type)(IR_B32 + words - 1);
}

static inline bool ir_dominates(const ir_function *fn, uint32_t above, uint32_t below)
{
    uint32_t position = ir_block_at(fn, below)->dominance_first;
    const ir_block *block = ir_block_at(fn, above);
    return block->dominance_first <= position && position <= block->dominance_last;
}

static inline bool ir_is_loop_header(const ir_function *fn, uint32_t block)
{
    return ir_block_at(fn, block)->loop == block;
}

/* The header of the loop whose last block this is, or IR_NO_BLOCK. */
static inline uint32_t ir_loop_ended_by(const ir_function *fn, uint32_t block)
{
    uint32_t loop = ir_block_at(fn, block)->loop;
    return loop != IR_NO_BLOCK && ir_block_at(fn, loop)->loop_end == block ? loop : IR_NO_BLOCK;
}

static inline bool ir_loop_holds(const ir_function *fn, uint32_t header, uint32_t block)
{
    return header <= block && block <= ir_block_at(fn, header)->loop_end;
}

/* In the order of the array, dead ones too. */
#define IR_FOR_EACH_WITH(fn, op, ref) \
    for (ir_ref ref = IR_ZERO; ((ref) = ir_next_with(fn, op, ref)) != IR_NONE;)

/* NOLINTBEGIN(bugprone-macro-parentheses): it declares the name */
#define IR_FOR_EACH_IN(list, ref)               \
    for (ir_ref ref##_index = 0, ref = IR_NONE; \
         ref##_index < (list).count && ((ref) = (list).items[ref##_index], true); ref##_index++)
/* NOLINTEND(bugprone-macro-parentheses) */

/* Out of a block, by its place in `next`. */
#define IR_FOR_EACH_EDGE(block, i) \
    for (uint32_t i = 0; (i) < 2 && (block)->next[i] != IR_NO_BLOCK; (i)++)

#define IR_FOR_EACH_INST(fn, block, ref) \
    for (ir_ref ref = ir_block_at(fn, block)->first; (ref) != IR_NONE; (ref) = ir_at(fn, ref)->next)

#endif
