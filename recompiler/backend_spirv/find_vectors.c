/* Puts values into groups.
 *
 * Groups start at the words of a load or an input, and at conversions that belong together. Where
 * the same operation reads several words of a group, and its other operands go together too, those
 * readers make a group in turn. */
#include "recompiler/backend_spirv/vectors.h"
#include "recompiler/ir/stage.h"

enum { MOST_OPEN = 32, MOST_PORTS = 32 };

/* How far apart conversions of one group may be: among the roots, and in the array. */
enum { CONVERSION_ROOTS = 8, CONVERSION_REACH = 24 };

typedef enum role { NO_ROLE, JOINS, SWAPS } role;

/* Integers seldom come in vectors, and their instructions are short. */
static const uint8_t roles[IR_OP_COUNT] = {
    [IR_OP_FADD] = SWAPS,    [IR_OP_FSUB] = JOINS,   [IR_OP_FMUL] = SWAPS,
    [IR_OP_FDIV] = JOINS,    [IR_OP_FMA] = SWAPS,    [IR_OP_FNEG] = JOINS,
    [IR_OP_FABS] = JOINS,    [IR_OP_FMIN] = JOINS,   [IR_OP_FMAX] = JOINS,
    [IR_OP_FCLAMP] = JOINS,  [IR_OP_FFLOOR] = JOINS, [IR_OP_FFRACT] = JOINS,
    [IR_OP_FCEIL] = JOINS,   [IR_OP_FTRUNC] = JOINS, [IR_OP_FROUND_EVEN] = JOINS,
    [IR_OP_FSQRT] = JOINS,   [IR_OP_FRSQ] = JOINS,   [IR_OP_FEQ] = SWAPS,
    [IR_OP_FNE] = SWAPS,     [IR_OP_FLT] = JOINS,    [IR_OP_FLE] = JOINS,
    [IR_OP_FIS_NAN] = JOINS, [IR_OP_FEXP2] = JOINS,  [IR_OP_FLOG2] = JOINS,
    [IR_OP_FSIN] = JOINS,    [IR_OP_FCOS] = JOINS,   [IR_OP_U_TO_F] = JOINS,
    [IR_OP_S_TO_F] = JOINS,  [IR_OP_F_TO_U] = JOINS, [IR_OP_F_TO_S] = JOINS,
    [IR_OP_SELECT] = JOINS,
};

typedef struct finder {
    spirv_emitter *e;
    spirv_vectors *v;
    const ir_inst *insts;
    spirv_value *values;
    uint32_t followed; /* how many groups' readers have been looked at */
    vector_group *ports[MOST_PORTS];
    uint32_t port_count;
} finder;

/* An instruction as a word of some group. Its operands are in the group's order. */
typedef struct candidate {
    ir_ref ref;
    uint32_t word;
    ir_ref operands[VECTOR_OPERANDS];
} candidate;

static vector_group *add_group(finder *f, vector_kind kind, ir_ref first, uint32_t width,
                               uint32_t source_count)
{
    workspace *space = f->e->space;
    vector_group *g = workspace_allocate(space, &space->scratch, 1,
                                         sizeof(*g) + source_count * sizeof(vector_source));
    *g = (vector_group){.first = first,
                        .place = f->v->groups.count * VECTOR_WORDS,
                        .block = f->insts[first].block,
                        .kind = (uint8_t)kind,
                        .width = (uint8_t)width,
                        .source_count = (uint8_t)source_count};
    return LIST_ADD(space, f->v->groups) = g;
}

static void add_member(finder *f, vector_group *g, uint32_t word, ir_ref ref)
{
    g->members[word] = ref;
    g->mask |= (uint8_t)(1u << word);
    g->last = max_u32(g->last, ref);
    f->values[ref].place = g->place + word;
}

/* ---- Operations ---- */

/* What a pair of words has in common, as a byte of `fits`. */
static inline uint32_t fit_of(const finder *f, ir_ref a, uint32_t a_word, ir_ref b, uint32_t b_word)
{
    if (a == b)
        return VECTOR_RELATED | VECTOR_SAME;
    uint32_t x = f->values[a].place, y = f->values[b].place;
    if (!x)
        return f->insts[a].op == IR_OP_CONST && f->insts[b].op == IR_OP_CONST ? VECTOR_RELATED : 0;
    if (x % VECTOR_WORDS == a_word && y == x - a_word + b_word)
        return VECTOR_RELATED | VECTOR_IN_PLACE;
    return (x ^ y) < VECTOR_WORDS ? VECTOR_RELATED : 0;
}

static inline candidate candidate_of(const finder *f, ir_ref ref, uint32_t word, bool is_swapped)
{
    const ir_ref *arg = f->insts[ref].arg;
    return (candidate){ref, word, {arg[is_swapped], arg[!is_swapped], arg[2]}};
}

static vector_group *start_operation(finder *f, const candidate *first, uint32_t width)
{
    vector_group *g =
        add_group(f, VECTOR_OPERATION, first->ref, width, ir_operand_count(&f->insts[first->ref]));
    for (uint32_t i = 0; i < g->source_count; i++) {
        g->sources[i] = (vector_source){.fit = UINT8_MAX};
        g->sources[i].words[first->word] = first->operands[i];
    }
    add_member(f, g, first->word, first->ref);
    return g;
}

/* `fits` has a byte for each operand. */
static void join(finder *f, vector_group *g, const candidate *c, uint32_t fits)
{
    for (uint32_t i = 0; i < g->source_count; i++, fits >>= 8) {
        g->sources[i].words[c->word] = c->operands[i];
        g->sources[i].fit &= (uint8_t)fits;
    }
    add_member(f, g, c->word, c->ref);
}

static bool all_have(uint32_t fits, unsigned fit)
{
    return !(~fits & fit * 0x010101);
}

/* Its block's order must be that of the array. */
static bool may_join(const finder *f, const ir_inst *inst)
{
    return inst->type <= IR_B32 && !inst->flags && f->insts[inst->arg[0]].type <= IR_B32 &&
           !f->e->blocks[inst->block].is_shuffled;
}

/* Returns their fits, or 0 if they can't be words of one operation. */
static inline uint32_t compare(const finder *f, const candidate *a, const candidate *b)
{
    uint32_t fits = fit_of(f, a->operands[0], a->word, b->operands[0], b->word) |
                    fit_of(f, a->operands[1], a->word, b->operands[1], b->word) << 8 |
                    fit_of(f, a->operands[2], a->word, b->operands[2], b->word) << 16;
    if (!all_have(fits, VECTOR_RELATED))
        return 0;
    const ir_inst *x = &f->insts[a->ref], *y = &f->insts[b->ref];
    if (x->op != y->op || x->block != y->block || x->type != y->type || x == y || y->flags ||
        !may_join(f, x))
        return 0;
    return x->op != IR_OP_SELECT || spirv_is_float(f->e, a->ref) == spirv_is_float(f->e, b->ref)
               ? fits
               : 0;
}

/* Equal for operands that are related. A group that is still to be followed may still grow, so its
 * readers wait for that. */
static inline uint32_t kin_of(const finder *f, ir_ref operand)
{
    uint32_t place = f->values[operand].place;
    return place - 1 < f->followed * VECTOR_WORDS - 1 ? ~place / VECTOR_WORDS
           : f->insts[operand].op == IR_OP_CONST      ? 1
                                                      : operand;
}

static inline candidate reader_at(const finder *f, spirv_link link, uint32_t word)
{
    ir_ref ref = link / IR_MAX_OPERANDS;
    return candidate_of(f, ref, word,
                        link % IR_MAX_OPERANDS == 1 && roles[f->insts[ref].op] == SWAPS);
}

/* Equal for instructions that can be words of one operation. */
static inline uint32_t key_of(const finder *f, const candidate *c)
{
    uint32_t key = f->insts[c->ref].op + 0x100 * kin_of(f, c->operands[0]) +
                   0x10101 * kin_of(f, c->operands[1]);
    return c->operands[2] ? key + 0x1000193 * kin_of(f, c->operands[2]) : key;
}

/* The readers of a group's words so far, each of which is or may become a group's first member. */
typedef struct open_readers {
    uint32_t keys[MOST_OPEN];
    candidate candidates[MOST_OPEN];
    uint32_t count;
    uint32_t earlier; /* how many are of earlier words */
} open_readers;

static bool try_to_join(finder *f, const candidate *first, const candidate *own, uint32_t width)
{
    vector_group *g = vector_group_of(f->e, first->ref);
    if (g && (g->first != first->ref || g->members[first->word] != first->ref ||
              g->members[own->word] || g->sources[0].words[first->word] != first->operands[0]))
        return false;
    uint32_t fits = compare(f, first, own);
    if (fits)
        join(f, g ? g : start_operation(f, first, width), own, fits);
    return fits != 0;
}

static inline void match_reader(finder *f, open_readers *open, const candidate *own, uint32_t width)
{
    uint32_t key = key_of(f, own);
    for (uint32_t i = 0; i < open->earlier; i++)
        if (open->keys[i] == key && try_to_join(f, &open->candidates[i], own, width))
            return;
    if (open->count < MOST_OPEN) {
        open->keys[open->count] = key;
        open->candidates[open->count++] = *own;
    }
}

/* Counts the members' readers too. */
static void follow_readers(finder *f, const vector_group *leader)
{
    const spirv_link *next_readers = f->e->next_readers;
    open_readers open;
    open.count = 0;
    VECTOR_FOR_EACH_WORD(word, leader->mask)
    {
        ir_ref member = leader->members[word];
        uint32_t readers = (f->e->uses[member] & SPIRV_READ_APART) != 0;
        open.earlier = open.count;
        for (spirv_link link = f->e->first_readers[member]; link; link = next_readers[link]) {
            ir_ref ref = link / IR_MAX_OPERANDS;
            readers++;
            if (!roles[f->insts[ref].op] || f->values[ref].place || is_power_of_two(leader->mask))
                continue;
            candidate own = reader_at(f, link, word);
            match_reader(f, &open, &own, leader->width);
        }
        f->values[member].readers = readers;
    }
}

static void follow_groups(finder *f)
{
    while (f->followed < f->v->groups.count)
        follow_readers(f, f->v->groups.items[f->followed++]);
}

/* ---- Where groups start ---- */

static void take_word(finder *f, ir_ref ref, const ir_inst *extract)
{
    ir_ref vector = extract->arg[0];
    vector_group *g = vector_group_of(f->e, vector);
    if (!g) {
        g = add_group(f, VECTOR_GIVEN, ref, ir_type_words((ir_type)f->insts[vector].type), 0);
        g->block = f->insts[vector].block;
        g->ready = vector_time_after(f->e, vector, g->block);
        f->values[vector].place = g->place;
    }
    if (!g->members[extract->imm])
        add_member(f, g, extract->imm, ref);
}

static void read_port(finder *f, ir_ref ref, const ir_inst *read)
{
    vector_group *g = NULL;
    for (uint32_t i = f->port_count; !g && i-- > 0;) {
        const ir_inst *other = &f->insts[f->ports[i]->first];
        if (other->imm == read->imm && (other->flags ^ read->flags) <= IR_PORT_COMPONENT)
            g = f->ports[i];
    }
    if (!g) {
        uint32_t width = spirv_port_width(f->e, read);
        if (width < 2 || f->port_count == MOST_PORTS)
            return;
        f->ports[f->port_count++] = g = add_group(f, VECTOR_GIVEN, ref, width, 0);
    }
    if (!g->members[read->flags & IR_PORT_COMPONENT])
        add_member(f, g, read->flags & IR_PORT_COMPONENT, ref);
}

/* The word or the vector that a converted field was cut from. */
static ir_ref container_of(const finder *f, ir_ref conversion)
{
    enum { MOST_STEPS = 3 };
    ir_ref ref = f->insts[conversion].arg[0];
    for (uint32_t step = 0; step < MOST_STEPS; step++) {
        const ir_inst *inst = &f->insts[ref];
        if (inst->op != IR_OP_EXTRACT &&
            !(ir_has(inst, IR_ARITHMETIC) && ir_is_const(f->e->fn, inst->arg[1])))
            break;
        ref = inst->arg[0];
    }
    return ref;
}

static bool is_free_conversion(const finder *f, ir_ref ref)
{
    const ir_inst *inst = &f->insts[ref];
    return (inst->op == IR_OP_U_TO_F || inst->op == IR_OP_S_TO_F) && !f->values[ref].place &&
           may_join(f, inst);
}

/* Of fields of one container, or near one another. */
static void join_conversions(finder *f, const ir_ref *roots, uint32_t count)
{
    candidate first = candidate_of(f, roots[0], 0, false);
    const ir_inst *inst = &f->insts[first.ref];
    ir_ref container = container_of(f, first.ref);
    vector_group *g = NULL;
    bool is_cut = false;
    for (uint32_t i = 1; i < min_u32(count, CONVERSION_ROOTS) && (!g || g->width < VECTOR_WORDS);
         i++) {
        const ir_inst *other = &f->insts[roots[i]];
        if (other->op != inst->op || other->block != inst->block ||
            !is_free_conversion(f, roots[i]))
            continue;
        if (container_of(f, roots[i]) == container)
            is_cut = true;
        else if (is_cut || roots[i] - (g ? g->last : first.ref) > CONVERSION_REACH)
            continue;
        g = g ? g : start_operation(f, &first, 1);
        candidate next = candidate_of(f, roots[i], g->width++, false);
        join(f, g, &next, 0);
    }
}

static void want(finder *f, ir_ref ref, const ir_inst *inst)
{
    uint32_t width = ir_type_words((ir_type)inst->type);
    vector_group *g = add_group(f, VECTOR_WANTED, ref, width, 1);
    g->mask = (uint8_t)low_bits(width);
    g->last = ref;
    g->sources[0] =
        (vector_source){.words = {inst->arg[0], inst->arg[1], inst->arg[2], inst->arg[3]}};
}

void spirv_find_vectors(spirv_emitter *e)
{
    const ir_ref *roots = e->vector_roots.items;
    uint32_t count = e->vector_roots.count;
    finder f = {
        .e = e, .v = e->vectors, .insts = e->fn->insts.items, .values = e->values, .followed = 1};
    LIST_ADD(e->space, f.v->groups) = NULL;
    for (uint32_t i = 0; i < count; i++) {
        const ir_inst *inst = &f.insts[roots[i]];
        if (inst->op == IR_OP_EXTRACT)
            take_word(&f, roots[i], inst);
        else if (inst->op == IR_OP_PORT_READ)
            read_port(&f, roots[i], inst);
    }
    follow_groups(&f);
    for (uint32_t i = 0; i < count; i++) {
        if (is_free_conversion(&f, roots[i])) {
            join_conversions(&f, roots + i, count - i);
            follow_groups(&f);
        }
    }
    for (uint32_t i = 0; i < count; i++) {
        const ir_inst *inst = &f.insts[roots[i]];
        if (inst->op == IR_OP_VECTOR && !e->blocks[inst->block].is_shuffled)
            want(&f, roots[i], inst);
    }
}
