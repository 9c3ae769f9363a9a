/* Writes the chosen groups, and puts their operands together. */
#include <string.h>

#include "recompiler/backend_spirv/vectors.h"

enum { GATHERING_BITS = 5 };

/* An operand that is being written. */
typedef struct operand {
    const vector_source *source;
    uint32_t width;
    unsigned rest; /* the words that are read as scalars */
    spirv_type scalar;
} operand;

/* A guarded load may not have been written yet. */
static uint32_t written_id(spirv_emitter *e, ir_ref ref, bool as_float)
{
    if (e->uses[ref] & SPIRV_DEFERRED)
        spirv_write_deferred(e);
    return spirv_id(e, ref, as_float);
}

/* Any scalar will do for a word that doesn't matter. */
static uint32_t word_id(spirv_emitter *e, const operand *o, uint32_t word)
{
    word = o->rest >> word & 1 ? word : lowest_bit(o->rest);
    return written_id(e, o->source->words[word], o->scalar == SPIRV_F32);
}

NOT_INLINED static uint32_t fetch_giver(spirv_emitter *e, vector_group *g, spirv_type scalar)
{
    const ir_inst *first = ir_at(e->fn, g->first);
    bool as_float = scalar == SPIRV_F32;
    bool has_type = spirv_is_float(e, g->first) == as_float;
    uint32_t id = g->id;
    if (first->op == IR_OP_EXTRACT) {
        has_type = e->uses[first->arg[0]] & (as_float ? SPIRV_HAS_FLOAT : SPIRV_HAS_INT);
        id = written_id(e, first->arg[0], as_float == has_type);
    } else if (!id) {
        id = g->id = spirv_load_whole_port(e, first);
    }
    return has_type
               ? id
               : SPIRV_MAKE(e, body, SpvOpBitcast, spirv_vector_type_id(e, scalar, g->width), id);
}

static inline uint32_t giver_id(spirv_emitter *e, vector_group *g, spirv_type scalar)
{
    bool is_at_hand = g->id && spirv_is_float(e, g->first) == (scalar == SPIRV_F32);
    return is_at_hand ? g->id : fetch_giver(e, g, scalar);
}

static uint32_t construct(spirv_emitter *e, const operand *o, bool is_constant)
{
    uint32_t ids[VECTOR_WORDS];
    for (uint32_t i = 0; i < o->width; i++)
        ids[i] = word_id(e, o, i);
    return spirv_make(e, is_constant ? &e->globals : &e->body,
                      is_constant ? SpvOpConstantComposite : SpvOpCompositeConstruct,
                      spirv_vector_type_id(e, o->scalar, o->width), ids, o->width);
}

/* The `width` words of the operand from `start` on, as far as its givers have them. */
static uint32_t shuffle(spirv_emitter *e, const operand *o, uint32_t start, uint32_t width)
{
    const vector_source *source = o->source;
    if (!source->givers[1] && vector_is_whole(e, source, width, start))
        return giver_id(e, source->givers[0], o->scalar);
    uint32_t words[2 + VECTOR_WORDS] = {giver_id(e, source->givers[0], o->scalar)};
    words[1] = source->givers[1] ? giver_id(e, source->givers[1], o->scalar) : words[0];
    VECTOR_FOR_EACH_WORD (i, source->taken[0] | source->taken[1])
        words[2 + i - start] = vector_word_of(e, source->words[i]) +
                               (source->taken[1] >> i & 1 ? source->givers[0]->width : 0);
    return spirv_make(e, &e->body, SpvOpVectorShuffle, spirv_vector_type_id(e, o->scalar, width),
                      words, 2 + width);
}

/* A run of words from a giver, between scalars. */
static uint32_t construct_around(spirv_emitter *e, const operand *o)
{
    unsigned run = o->source->taken[0];
    uint32_t start = lowest_bit(run), length = vector_count(run);
    uint32_t parts[VECTOR_WORDS], count = 0;
    for (uint32_t i = 0; i < o->width; i += i == start ? length : 1)
        parts[count++] = i == start ? shuffle(e, o, start, length) : word_id(e, o, i);
    return spirv_make(e, &e->body, SpvOpCompositeConstruct,
                      spirv_vector_type_id(e, o->scalar, o->width), parts, count);
}

static uint32_t combine(spirv_emitter *e, const operand *o)
{
    if (o->rest && vector_is_run(o->source->taken[0]) &&
        !vector_is_whole(e, o->source, o->width, 0))
        return construct_around(e, o);
    uint32_t id = shuffle(e, o, 0, o->width);
    VECTOR_FOR_EACH_WORD (i, o->rest) {
        uint32_t word = word_id(e, o, i);
        id = SPIRV_MAKE(e, body, SpvOpCompositeInsert, spirv_vector_type_id(e, o->scalar, o->width),
                        word, id, i);
    }
    return id;
}

/* The latest gathering of each hash is kept, for the block's other users. */
static uint32_t gather(spirv_emitter *e, const operand *o)
{
    spirv_vectors *v = e->vectors;
    const vector_source *source = o->source;
    vector_gathering wanted = {.type = spirv_vector_type(o->scalar, o->width),
                               .block = IR_NO_BLOCK};
    uint32_t hash = 0;
    for (uint32_t i = 0; i < o->width; i++) {
        ir_ref word = source->words[source->is_same ? lowest_bit(o->rest) : i];
        wanted.words[i] = word;
        hash = (hash + word) * 0x9e3779b1u;
        if (word && !ir_is_const(e->fn, word))
            wanted.block = e->block;
    }
    if (!v->gatherings)
        v->gatherings = NEW_ZEROED(e->space, vector_gathering, 1 << GATHERING_BITS);
    vector_gathering *known = &v->gatherings[hash >> (32 - GATHERING_BITS)];
    if (memcmp(known, &wanted, offsetof(vector_gathering, id)) != 0) {
        wanted.id =
            source->givers[0] ? combine(e, o) : construct(e, o, wanted.block == IR_NO_BLOCK);
        *known = wanted;
    }
    return known->id;
}

static uint32_t write_source(spirv_emitter *e, const vector_group *g, uint32_t index, bool as_float)
{
    const vector_source *source = &g->sources[index];
    ir_ref any = source->words[lowest_bit(g->mask)];
    if (source->is_same && vector_takes_scalar(e, ir_at(e->fn, g->first)->op, index))
        return written_id(e, any, as_float);
    spirv_type scalar = spirv_type_of(ir_at(e->fn, any)->type, as_float);
    if (source->is_in_place)
        return giver_id(e, source->givers[0], scalar);
    return gather(
        e, &(operand){source, g->width, g->mask ^ source->taken[0] ^ source->taken[1], scalar});
}

static void write_operation(spirv_emitter *e, vector_group *g)
{
    const ir_inst *inst = ir_at(e->fn, g->first);
    uint32_t ids[VECTOR_OPERANDS] = {0};
    for (uint32_t i = 0; i < g->source_count; i++)
        ids[i] = write_source(e, g, i,
                              inst->op == IR_OP_SELECT ? i && spirv_is_float(e, g->first)
                                                       : ir_has(inst, IR_READS_FLOAT));
    e->origin = inst->origin;
    uint32_t type = spirv_vector_type_id(e, spirv_own_type(e, g->first), g->width);
    if (inst->op == IR_OP_FTRUNC_HALF)
        g->id = spirv_write_truncated_halves(e, ids[0], g->width);
    else if (inst->op == IR_OP_FMUL && g->sources[1].is_same)
        g->id = SPIRV_MAKE(e, body, SpvOpVectorTimesScalar, type, ids[0], ids[1]);
    else
        g->id = spirv_write_operation(e, inst, type, ids);
    unsigned notes = spirv_alu_table[inst->op].notes;
    VECTOR_FOR_EACH_WORD (i, g->mask) {
        if (!(notes & SPIRV_ALU_CONCERNS & ~e->floats[0].settled))
            break;
        e->origin = ir_at(e->fn, g->members[i])->origin;
        spirv_note_float(e, ir_at(e->fn, g->members[i]));
    }
    spirv_forbid_contraction(e, notes, g->id);
}

void spirv_write_vectors_before(spirv_emitter *e, ir_ref ref)
{
    for (vector_group *g = e->vectors->due[ref]; g; g = g->next_due) {
        if (e->source_file)
            spirv_write_line(e, ir_at(e->fn, g->first)->origin);
        if (g->kind == VECTOR_OPERATION)
            write_operation(e, g);
        else
            spirv_define(e, ref, write_source(e, g, 0, spirv_is_float(e, ref)));
    }
}

void spirv_write_member(spirv_emitter *e, ir_ref ref)
{
    uint32_t type = spirv_type_id(e, spirv_own_type(e, ref));
    spirv_define(e, ref,
                 SPIRV_MAKE(e, body, SpvOpCompositeExtract, type, vector_group_of(e, ref)->id,
                            vector_word_of(e, ref)));
}

void spirv_join_vectors(spirv_emitter *e)
{
    e->vectors = NEW_ZEROED(e->space, spirv_vectors, 1);
    spirv_find_vectors(e);
    spirv_choose_vectors(e);
}
