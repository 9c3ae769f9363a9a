/* The guest does one operation for each word of what its source had as a vector. SPIR-V says that
 * in one instruction, which gives each word just what they did.
 *
 * find_vectors.c puts values into groups. choose_vectors.c keeps those that make the module
 * smaller, and says where each is written. write_vectors.c writes them. The function itself doesn't
 * change. */
#ifndef GCNSPV_BACKEND_SPIRV_VECTORS_H
#define GCNSPV_BACKEND_SPIRV_VECTORS_H

#include "recompiler/backend_spirv/emitter.h"
#include "recompiler/support/bits.h"

enum { VECTOR_WORDS = 4, VECTOR_OPERANDS = 3 };

typedef enum vector_kind {
    VECTOR_GIVEN,     /* the function has it, or it is an input. The members take it apart */
    VECTOR_OPERATION, /* the members are the same arithmetic */
    VECTOR_WANTED     /* a VECTOR, which has one source and no members */
} vector_kind;

typedef struct vector_group vector_group;

/* An operand of a group. The words that come from no other group are read as scalars. */
typedef struct vector_source {
    ir_ref words[VECTOR_WORDS]; /* only those that the group's mask has */
    vector_group *givers[2];
    uint8_t taken[2]; /* a bit for each word that comes from that giver */
    bool is_same;     /* all words are one value */
    bool is_in_place; /* the first giver has them all, each as the word that it is here */
} vector_source;

/* Times are instructions of its block, whose order is that of the array. A group is written just
 * before its `due`. */
struct vector_group {
    ir_ref members[VECTOR_WORDS];
    ir_ref first;   /* a member, or the VECTOR */
    uint32_t place; /* of its first word */
    uint32_t block;
    uint8_t kind; /* vector_kind */
    uint8_t width;
    uint8_t mask;    /* the words that matter */
    uint8_t swapped; /* the members whose first two operands change places */
    uint8_t source_count;
    uint32_t ready; /* its operands exist from here on */
    uint32_t last;  /* its last member */
    uint32_t due;   /* 0 while no chosen group wants it */
    int32_t gain;   /* the words that it saves, if none of its members is read as a scalar */
    uint32_t id;
    vector_group *next_due; /* at the same time */
    vector_source sources[];
};

/* A vector that has been put together. */
typedef struct vector_gathering {
    ir_ref words[VECTOR_WORDS];
    uint32_t type;
    uint32_t block; /* IR_NO_BLOCK for a constant */
    uint32_t id;
} vector_gathering;

typedef struct spirv_vectors {
    LIST(vector_group *) groups; /* the first is none, and each comes after its givers */
    vector_group **due;          /* by value, for those with SPIRV_AFTER_VECTORS */
    uint32_t *readers;           /* by value, for members: how many take it as a scalar */
    vector_gathering *gatherings;
} spirv_vectors;

static inline vector_group *vector_group_of(const spirv_emitter *e, ir_ref ref)
{
    return e->vectors->groups.items[e->values[ref].place / VECTOR_WORDS];
}

static inline uint32_t vector_word_of(const spirv_emitter *e, ir_ref ref)
{
    return e->values[ref].place % VECTOR_WORDS;
}

/* From when on a value exists in the block. */
static inline ir_ref vector_time_after(const spirv_emitter *e, ir_ref ref, uint32_t block)
{
    const ir_inst *inst = ir_at(e->fn, ref);
    return inst->block != block || inst->op == IR_OP_PHI || ir_has(inst, IR_HAS_NO_BLOCK) ? 0
                                                                                          : ref + 1;
}

/* The bits that a mask of words has. */
static inline uint32_t vector_count(unsigned mask)
{
    return (uint32_t)(0x4332322132212110 >> 4 * mask & 15);
}

static inline bool vector_is_run(unsigned mask)
{
    return !((mask + (mask & (0 - mask))) & mask);
}

/* Whether the instruction on vectors can take that operand as one word. */
static inline bool vector_takes_scalar(const spirv_emitter *e, unsigned op, uint32_t operand)
{
    if (operand == 0)
        return op == IR_OP_SELECT && e->version >= SPIRV_1_4;
    return op == IR_OP_FMUL;
}

#define VECTOR_FOR_EACH_WORD(word, mask)                            \
    for (uint32_t word##s_left = (mask), word;                      \
         word##s_left && ((word) = lowest_bit(word##s_left), true); \
         word##s_left &= word##s_left - 1)

/* Whether the first giver is `width` wide, and its words stand `offset` further on in the source.
 */
static inline bool vector_is_whole(const spirv_emitter *e, const vector_source *source,
                                   uint32_t width, uint32_t offset)
{
    uint32_t moved = source->givers[0]->width ^ width;
    VECTOR_FOR_EACH_WORD (i, source->taken[0])
        moved |= (vector_word_of(e, source->words[i]) + offset) ^ i;
    return !moved;
}

void spirv_find_vectors(spirv_emitter *e);
void spirv_choose_vectors(spirv_emitter *e);

#endif
