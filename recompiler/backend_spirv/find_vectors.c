/* Puts values into groups.
 *
 * Groups start at the words of a load or an input, and at conversions that belong together. Where
 * the same operation reads several words of a group, and its other operands go together too, those
 * readers make a group in turn. */
#include "recompiler/backend_spirv/vectors.h"
#include "recompiler/ir/float_marks.h"
#include "recompiler/ir/stage.h"

enum { MOST_OPEN = 32, MOST_PORTS = 32 };

/* How far apart conversions of one group may be: among the roots, and in the array. */
enum { CONVERSION_ROOTS = 8, CONVERSION_REACH = 24 };

typedef enum role { NO_ROLE, JOINS, SWAPS } role;

/* Integers seldom come in vectors, and their instructions are short. */
static const uint8_t roles[IR_OP_COUNT] = {
    [IR_OP_FADD] = SWAPS,    [IR_OP_FSUB] = JOINS,        [IR_OP_FMUL] = SWAPS,
    [IR_OP_FDIV] = JOINS,    [IR_OP_FMA] = SWAPS,         [IR_OP_FNEG] = JOINS,
    [IR_OP_FABS] = JOINS,    [IR_OP_FMIN] = JOINS,        [IR_OP_FMAX] = JOINS,
    [IR_OP_FCLAMP] = JOINS,  [IR_OP_FFLOOR] = JOINS,      [IR_OP_FFRACT] = JOINS,
    [IR_OP_FCEIL] = JOINS,   [IR_OP_FTRUNC] = JOINS,      [IR_OP_FROUND_EVEN] = JOINS,
    [IR_OP_FSQRT] = JOINS,   [IR_OP_FRSQ] = JOINS,        [IR_OP_FEQ] = SWAPS,
    [IR_OP_FNE] = SWAPS,     [IR_OP_FLT] = JOINS,         [IR_OP_FLE] = JOINS,
    [IR_OP_FIS_NAN] = JOINS, [IR_OP_FEXP2] = JOINS,       [IR_OP_FLOG2] = JOINS,
    [IR_OP_FSIN] = JOINS,    [IR_OP_FCOS] = JOINS,        [IR_OP_U_TO_F] = JOINS,
    [IR_OP_S_TO_F] = JOINS,  [IR_OP_F_TO_U] = JOINS,      [IR_OP_F_TO_S] = JOINS,
    [IR_OP_SELECT] = JOINS,  [IR_OP_FTRUNC_HALF] = JOINS,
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

static inline void list_group(finder *f, vector_group *g)
{
    /* NOLINTNEXTLINE(bugprone-sizeof-expression): the list holds pointers */
    LIST_ADD(f->e->space, f->v->groups) = g;
}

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
    list_group(f, g);
    return g;
}

static void add_member(finder *f, vector_group *g, uint32_t word, ir_ref ref)
{
    g->members[word] = ref;
    g->mask |= (uint8_t)(1u << word);
    g->last = max_u32(g->last, ref);
    f->values[ref].place = g->place + word;
}

/* ---- Operations ---- */

/* Its block's order must be that of the array. */
static bool may_join(const finder *f, const ir_inst *inst)
{
    return inst->type <= IR_B32 && !(inst->flags & ~IR_FLOAT_INTERMEDIATE) &&
           f->insts[inst->arg[0]].type <= IR_B32 && !f->e->blocks[inst->block].is_shuffled;
}

static bool are_alike(const finder *f, ir_ref a, ir_ref b)
{
    const ir_inst *x = &f->insts[a], *y = &f->insts[b];
    return x->op == y->op && x->block == y->block && x->type == y->type && a != b &&
           (x->op != IR_OP_SELECT || spirv_is_float(f->e, a) == spirv_is_float(f->e, b));
}

static vector_group *start_operation(finder *f, ir_ref first, uint32_t word, uint32_t width)
{
    vector_group *g =
        add_group(f, VECTOR_OPERATION, first, width, ir_operand_count(&f->insts[first]));
    add_member(f, g, word, first);
    return g;
}

/* Equal for constants, and for the words of one group. One that is still to be followed may still
 * grow, so its readers wait for that. */
static inline uint32_t kin_of(const finder *f, ir_ref operand)
{
    uint32_t place = f->values[operand].place;
    if (place && place < f->followed * VECTOR_WORDS)
        return ~place / VECTOR_WORDS;
    return f->insts[operand].op == IR_OP_CONST ? 1 : operand;
}

/* A reader of a group's word, which is or may become the first member of another group. */
typedef struct reader {
    uint32_t key; /* equal for readers whose other operands go together too */
    ir_ref ref;
    uint8_t word;
    bool is_swapped; /* so that the group's word comes first */
} reader;

static inline reader reader_at(const finder *f, spirv_link link, uint32_t word)
{
    ir_ref ref = link / IR_MAX_OPERANDS;
    const ir_inst *inst = &f->insts[ref];
    uint32_t slot = link % IR_MAX_OPERANDS;
    bool is_swapped = slot == 1 && roles[inst->op] == SWAPS;
    uint32_t key = inst->op + 0x100 * (slot - is_swapped) + 0x400 * kin_of(f, inst->arg[slot == 0]);
    if (inst->arg[2])
        key += 0x1000193 * kin_of(f, inst->arg[slot == 2 ? 1 : 2]);
    return (reader){key, ref, (uint8_t)word, is_swapped};
}

NOT_INLINED static bool try_to_join(finder *f, const reader *first, const reader *own,
                                    uint32_t width)
{
    vector_group *g = vector_group_of(f->e, first->ref);
    if ((g && g->members[own->word]) || !are_alike(f, first->ref, own->ref) ||
        !may_join(f, &f->insts[own->ref]))
        return false;
    if (!g) {
        if (!may_join(f, &f->insts[first->ref]))
            return false;
        g = start_operation(f, first->ref, first->word, width);
        g->swapped = (uint8_t)(first->is_swapped << first->word);
    }
    add_member(f, g, own->word, own->ref);
    g->swapped |= (uint8_t)(own->is_swapped << own->word);
    return true;
}

/* `own` lies at or after `end`, and so stops the search. */
static inline bool join_any(finder *f, const reader *first, const reader *end, const reader *own,
                            uint32_t width)
{
    for (;; first++) {
        while (first->key != own->key)
            first++;
        if (first >= end)
            return false;
        if (try_to_join(f, first, own, width))
            return true;
    }
}

/* Counts the members' readers too. */
static void follow_readers(finder *f, const vector_group *leader)
{
    const spirv_link *next_readers = f->e->next_readers;
    reader open[MOST_OPEN + 1], *end = open; /* the one at the end is being looked at */
    VECTOR_FOR_EACH_WORD (word, leader->mask) {
        ir_ref member = leader->members[word];
        uint32_t count = (f->e->uses[member] & SPIRV_READ_APART) != 0;
        const reader *earlier_end = end;
        for (spirv_link link = f->e->first_readers[member]; link; link = next_readers[link]) {
            ir_ref ref = link / IR_MAX_OPERANDS;
            count++;
            if (f->values[ref].place || !roles[f->insts[ref].op])
                continue;
            *end = reader_at(f, link, word);
            if (earlier_end == open || !join_any(f, open, earlier_end, end, leader->width))
                end += end < open + MOST_OPEN;
        }
        f->v->readers[member] = count;
    }
}

static void follow_groups(finder *f)
{
    while (f->followed < f->v->groups.count) {
        const vector_group *g = f->v->groups.items[f->followed++];
        if (is_power_of_two(g->mask))
            f->v->readers[g->first] = UINT32_MAX; /* it gives too little to be spared */
        else
            follow_readers(f, g);
    }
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
    ir_ref first = roots[0];
    const ir_inst *inst = &f->insts[first];
    ir_ref container = container_of(f, first);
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
        else if (is_cut || roots[i] - (g ? g->last : first) > CONVERSION_REACH)
            continue;
        g = g ? g : start_operation(f, first, 0, 1);
        add_member(f, g, g->width++, roots[i]);
    }
}

static void want(finder *f, ir_ref ref, const ir_inst *inst)
{
    uint32_t width = ir_type_words((ir_type)inst->type);
    bool has_member = false, is_constant = true;
    for (uint32_t i = 0; i < width; i++) {
        has_member |= f->values[inst->arg[i]].place != 0;
        is_constant &= ir_is_const(f->e->fn, inst->arg[i]);
    }
    if (!has_member && !is_constant)
        return;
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
    f.v->readers = NEW_SCRATCH(e->space, uint32_t, e->fn->insts.count);
    list_group(&f, NULL);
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
