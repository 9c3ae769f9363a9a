/* A module in memory. A node is a SPIR-V instruction whose IDs have become pointers.
 *
 * gcnspv_specialize reads the specializer's nodes and blocks, and writes only those that it makes.
 * What a pass must remember about a node goes into a table of its own, by the node's index. */
#ifndef GCNSPV_SPECIALIZER_IR_H
#define GCNSPV_SPECIALIZER_IR_H

#include <spirv/unified1/GLSL.std.450.h>
#include <spirv/unified1/spirv.h>

#include "specializer/work.h"

/* Opcodes of our own, and some that older SPIRV-Headers lack. */
enum {
    SP_OP_EXT_INST_WITH_FORWARD_REFS = 4433,
    SP_OP_UNTYPED_POINTER = 4417,
    SP_OP_UNTYPED_VARIABLE = 4418,
    SP_OP_EMIT_MESH_TASKS = 5294,
    SP_OP_ABORT = 5121,
    SP_OP_ALIAS = 0xfeff, /* a loop's phi that turned out to be in[0] */
    SP_OP_GLSL = 0xff00,  /* plus the number of an instruction of GLSL.std.450 */
};
#define SP_GLSL(name) (SP_OP_GLSL + GLSLstd450##name)

enum {
    SP_RESULT = 1u << 0,    /* has an ID */
    SP_REMOVABLE = 1u << 1, /* has no effect but its result */
    SP_PURE = 1u << 2,      /* depends on its operands alone */
    SP_TYPE = 1u << 3,
    SP_CONSTANT = 1u << 4, /* its value is known */
    SP_SPEC = 1u << 5,     /* is or depends on a specialization constant */
    SP_SPEC_OP = 1u << 6,  /* an OpSpecConstantOp, under the opcode that it names */
    SP_DEBUG = 1u << 7,    /* in code, it keeps nothing alive */
    SP_ROOT = 1u << 8,     /* a global that stays, used or not */
    SP_INTERFACE = 1u << 9,
    SP_DISTINCT = 1u << 10, /* a type's parameter: two types must not become equal */
    SP_TRAILER = 1u << 11,  /* a global that must follow the functions */
    SP_DECORATED = 1u << 12,
    SP_RELAXED = 1u << 13,
    SP_PRECISE = 1u << 14,
    SP_NON_UNIFORM = 1u << 15,
    /* Of pointers, types and the variables of those types. */
    SP_VOLATILE = 1u << 16, /* a load may matter though its result is unused */
    SP_STEADY = 1u << 17,   /* known not to be volatile */
    SP_READ_ONLY = 1u << 18,
    SP_BUFFER_BLOCK = 1u << 19,
    /* Of types. */
    SP_PLAIN = 1u << 20, /* can go through a phi */
    SP_STORAGE_ONLY =
        1u << 21,              /* holds narrow numbers, of which the module may have no constants */
    SP_FORWARD = 1u << 22,     /* has an OpTypeForwardPointer */
    SP_NEEDS_NOTES = 1u << 23, /* has notes that are more than names */
    SP_PENDING = 1u << 24,     /* is being folded, and is in no block yet */
};

/* What the folder may assume of a node. sp_check gives a node its rule. */
typedef enum sp_rule {
    SP_RULE_NONE,
    /* Lane by lane. */
    SP_RULE_INTEGER,
    SP_RULE_SHIFT,
    SP_RULE_BIT_FIELD,
    SP_RULE_INTEGER_COMPARE,
    SP_RULE_LOGICAL,
    SP_RULE_FLOAT,
    SP_RULE_FLOAT_TEST,
    SP_RULE_CONVERT,
    /* The others. */
    SP_RULE_BITCAST,
    SP_RULE_REDUCE,
    SP_RULE_SELECT,
    SP_RULE_COPY,
    SP_RULE_CONSTRUCT,
    SP_RULE_EXTRACT,
    SP_RULE_INSERT,
    SP_RULE_SHUFFLE,
    SP_RULE_DYNAMIC_LANE,
    SP_RULE_ACCESS,
    SP_RULE_LOAD,
    SP_RULE_STORE,
} sp_rule;

typedef enum sp_scalar { SP_NOT_NUMERIC, SP_BOOL, SP_INT, SP_FLOAT } sp_scalar;

enum { SP_MAX_LANES = 4, SP_MAX_LEAVES = 64, SP_MAX_SPLIT_DEPTH = 8, SP_MAX_NESTING = 1023 };

typedef struct sp_block sp_block;
typedef struct sp_node sp_node;
typedef struct sp_note sp_note;
/* Lists are of these, since clang-tidy takes the size of a plain pointer for a mistake. */
typedef sp_node *sp_ref;
typedef sp_block *sp_block_ref;

/* A decoration or a name, without its target. Copies of a node share its notes. */
struct sp_note {
    const sp_node *node;
    const sp_note *next;
};

struct sp_node {
    uint16_t op;
    uint8_t rule;
    uint8_t scalar; /* of a scalar or vector type, as are the next two */
    uint8_t width;
    uint8_t lanes;
    uint8_t leaves; /* of a type: how many values a local variable splits into */
    uint8_t depth;  /* and through how many levels */
    uint32_t flags;
    uint16_t count; /* of `in` */
    uint16_t literal_count;
    /* A set bit for each operand word that is a literal and comes before an ID. */
    uint32_t layout;
    uint32_t offset; /* in the original */
    /* A scalar constant's value, a function's index, or the order of the first block that can see
     * a local variable. */
    uint64_t bits;
    const uint32_t *literals;
    const sp_note *notes;
    sp_node *type;
    sp_block *block; /* NULL for a global */
    sp_node *next;
    uint32_t index;
    sp_ref in[];
};

typedef SP_LIST(sp_ref) sp_nodes;
typedef SP_LIST(sp_block_ref) sp_blocks;

/* A stub is a merge block or continue target that nothing reaches. It has no exit. */
struct sp_block {
    sp_node *phis; /* with an operand for each of `preds` */
    sp_node *first;
    sp_node *last;
    sp_node *exit; /* without its labels, which are in `targets` */
    sp_block_ref *targets;
    sp_block_ref *preds; /* each once, and a back edge last */
    uint32_t target_count;
    uint32_t pred_count;

    const sp_node *control; /* a header's merge instruction, for its literals */
    sp_block *merge;
    sp_block *continuing;
    sp_block *merge_of;
    sp_block *continue_of;
    sp_block *parent; /* the header of the innermost construct around it, other than its own */

    sp_block *dominator;
    uint32_t order;
    uint32_t depth; /* in the dominator tree */
    uint32_t enter; /* a block dominates those whose `enter` is from its own to its `leave` */
    uint32_t leave;
    uint32_t label;
    bool in_continue;     /* of any loop */
    bool has_nested_exit; /* its merge block is reached from an inner construct or conditionally */
    bool is_pinned;       /* its branch would be invalid once folded */
    bool is_idle_latch;   /* has a back edge that is never taken, and is not among the `preds` */
    bool is_kept; /* the mark of a walk: reachable to sp_sort_blocks, and live to sp_prune */
};

/* The blocks are in structured order: dominators first, and each construct in one piece. */
typedef struct sp_function {
    sp_node *declaration;
    sp_nodes parameters;
    sp_blocks blocks;
    bool is_entry;
    bool can_inline;
    bool can_inline_in_continue;
    uint32_t nesting;
} sp_function;

typedef struct sp_table {
    sp_ref *slots;
    uint32_t mask;
    uint32_t count;
} sp_table;

typedef struct sp_spec_constant {
    gcnspv_constant public;
    sp_node *node;
} sp_spec_constant;

typedef struct sp_module {
    uint32_t version;
    uint32_t generator;
    sp_nodes preamble; /* all that precedes the names, in order */
    sp_nodes processes;
    sp_nodes globals;
    SP_LIST(sp_function) functions;
    SP_LIST(sp_spec_constant) spec_constants;
    sp_table constants;
    sp_node *glsl;           /* the import */
    sp_node *workgroup_size; /* the constant that is decorated so */
    uint32_t node_count;
    uint32_t code_size; /* about how many nodes the functions have */
    bool has_volatile;
    bool has_trailer;
    bool flushes_denormals;
} sp_module;

/* A module as a call changes it. */
typedef struct sp_job {
    sp_work *work;
    sp_module module;
    sp_nodes made; /* globals that follow the module's */
    sp_table made_constants;
    /* What each of the module's first `frozen_count` nodes, its globals, has become. */
    sp_ref *frozen;
    uint32_t frozen_count;
    uint32_t flags;        /* GCNSPV_SPECIALIZE_* */
    uint64_t phi_operands; /* that sp_promote has made */
    uint64_t most_phi_operands;
} sp_job;

#define SP_INVALID(job, node, ...) \
    sp_fail((job)->work, GCNSPV_ERROR_INVALID_CODE, (node)->offset, __VA_ARGS__)

static inline sp_node *sp_frozen(const sp_job *job, sp_node *global)
{
    return global->index < job->frozen_count ? job->frozen[global->index] : global;
}

/* For constants and literals, which copies of the code share: they last as long as any copy. */
static inline sp_arena *sp_shared_arena(const sp_job *job)
{
    return job->frozen ? &job->work->scratch : &job->work->lasting;
}

/* The operands are left unset. */
static inline sp_node *sp_copy_node(sp_job *job, sp_arena *arena, const sp_node *model,
                                    uint32_t count)
{
    sp_node *node = sp_allocate(job->work, arena, sizeof *node + count * sizeof(sp_ref));
    *node = *model;
    node->count = (uint16_t)count;
    node->index = job->module.node_count++;
    return node;
}

static inline sp_node *sp_new_node(sp_job *job, sp_arena *arena, uint32_t op, uint32_t flags,
                                   sp_node *type, uint32_t count)
{
    static const sp_node blank;
    sp_node *node = sp_copy_node(job, arena, &blank, count);
    node->op = (uint16_t)op;
    node->flags = flags;
    node->type = type;
    return node;
}

static inline sp_block *sp_new_block(sp_job *job)
{
    static const sp_block blank;
    sp_block *block = SP_NEW(job->work, job->work->code, sp_block, 1);
    *block = blank;
    return block;
}

static inline void sp_append(sp_block *block, sp_node *node)
{
    node->block = block;
    node->next = NULL;
    *(block->first ? &block->last->next : &block->first) = node;
    block->last = node;
}

static inline void sp_add_phi(sp_block *block, sp_node *phi)
{
    phi->block = block;
    phi->next = block->phis;
    block->phis = phi;
}

static inline sp_node *sp_unalias(sp_node *value)
{
    while (value->op == SP_OP_ALIAS)
        value = value->in[0];
    return value;
}

/* The innermost construct that a block's exit is in. */
static inline sp_block *sp_scope(sp_block *block)
{
    return block->merge ? block : block->parent;
}

static inline bool sp_dominates(const sp_block *a, const sp_block *b)
{
    return a->enter <= b->enter && b->enter <= a->leave;
}

static inline bool sp_is_variable(const sp_node *node)
{
    return node->op == SpvOpVariable || node->op == SP_OP_UNTYPED_VARIABLE;
}

static inline bool sp_is_aggregate(const sp_node *type)
{
    return type->op == SpvOpTypeStruct || type->op == SpvOpTypeArray;
}

static inline uint64_t sp_mask(const sp_node *type)
{
    return UINT64_MAX >> (64 - type->width);
}

static inline int64_t sp_signed(uint64_t bits, uint32_t width)
{
    uint64_t sign = (uint64_t)1 << (width - 1);
    return (int64_t)((bits ^ sign) - sign);
}

/* A lane of a constant scalar or vector. A scalar has its value in every lane. */
static inline uint64_t sp_lane(const sp_node *constant, uint32_t lane)
{
    return constant->count ? constant->in[lane]->bits : constant->bits;
}

/* Shared by all blocks that end in a plain branch, and never written. */
sp_node *sp_branch(void);
void sp_set_branch(sp_job *job, sp_block *block, sp_block *target);

/* How many members a composite type has, or 0 if it is none or that is not known yet. */
uint32_t sp_member_count(const sp_node *type);
/* NULL if the type has no such member. */
sp_node *sp_member_type(const sp_node *type, uint64_t index);

/* Whether the literals, from `first`, spell the text or start with it. */
bool sp_has_text(const sp_node *node, uint32_t first, const char *text, bool is_whole);

#endif
