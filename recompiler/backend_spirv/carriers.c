/* Wishes first flow backwards from the arithmetic through the carriers. Then memory is typed by
 * vote, and each carrier in turn takes the type that costs the fewest bitcasts among its operands
 * and its users. */
#include "recompiler/backend_spirv/carriers.h"

enum { LIKING_PER_TYPE = SPIRV_LIKES_INT / SPIRV_HAS_INT, GUESS_STEPS = 4 };

typedef struct typist {
    spirv_emitter *e;
    const ir_inst *insts;
    uint16_t *uses;
    word_list accesses;
    word_list carriers;  /* a dead one has no wishes */
    ir_ref first_double; /* as far as it has been looked for */
} typist;

static unsigned wishes(unsigned use)
{
    return (use & SPIRV_HAS_BOTH) | (use & EITHER_LIKING) / LIKING_PER_TYPE;
}

/* 1 for floats alone, -1 for integers alone. */
static int leaning(unsigned types)
{
    static const int8_t leanings[] = {0, -1, 1, 0};
    return leanings[(types & SPIRV_HAS_BOTH) / SPIRV_HAS_INT];
}

/* One sweep misses only what goes round a loop, and typing a phi passes that on. */
static void spread_wishes(const typist *t)
{
    uint16_t *uses = t->uses;
    for (uint32_t i = t->carriers.count; i-- > 0;) {
        const ir_inst *inst = &t->insts[t->carriers.items[i]];
        uint16_t likings = (uint16_t)(wishes(uses[t->carriers.items[i]]) * LIKING_PER_TYPE);
        if (inst->op == IR_OP_EXTRACT) {
            uses[inst->arg[0]] |= likings;
        } else if (inst->op == IR_OP_SELECT) {
            uses[inst->arg[1]] |= likings;
            uses[inst->arg[2]] |= likings;
        } else if (likings) {
            uint32_t count;
            const ir_ref *operands = carried(t->e->fn, inst, &count);
            for (uint32_t j = 0; j < count; j++)
                uses[operands[j]] |= likings;
        }
    }
}

/* Which way a stored value will lean, before the carriers have their types. */
static int guess_leaning(const typist *t, ir_ref ref)
{
    for (int step = 0; step < GUESS_STEPS && carriers[t->insts[ref].op].carries; step++) {
        uint32_t count;
        const ir_ref *operands = carried(t->e->fn, &t->insts[ref], &count);
        uint32_t i = 0;
        while (i < count && (t->uses[operands[i]] & SPIRV_HAS_BOTH) == SPIRV_HAS_BOTH)
            i++;
        if (i == count || (t->uses[ref] & SPIRV_HAS_BOTH))
            break;
        ref = operands[i];
    }
    return leaning(t->uses[ref]);
}

/* Returns whether a carrier is stored. */
static bool type_accesses(const typist *t)
{
    bool stores_carrier = false;
    const word_list *accesses = &t->accesses;
    spirv_emitter *e = t->e;
    for (uint32_t i = 0; i < accesses->count; i++) {
        ir_ref ref = accesses->items[i];
        const ir_inst *inst = &t->insts[ref];
        spirv_view *view = spirv_assign_view(e, ref);
        view->float_votes += inst->op == IR_OP_WRITE ? guess_leaning(t, inst->arg[2])
                                                     : leaning(wishes(t->uses[ref]));
    }
    spirv_choose_view_types(e);
    for (uint32_t i = 0; i < accesses->count; i++) {
        ir_ref ref = accesses->items[i];
        bool is_float = e->views.items[e->view_of[ref]].is_float;
        if (t->insts[ref].op != IR_OP_WRITE) {
            t->uses[ref] |= own_type_bits(is_float);
            continue;
        }
        ir_ref data = t->insts[ref].arg[2];
        t->uses[data] |= (uint16_t)type_bit(is_float);
        stores_carrier |= carriers[t->insts[data].op].carries;
    }
    return stores_carrier;
}

static bool has_doubles(typist *t)
{
    for (; t->first_double < t->e->fn->insts.count; t->first_double++) {
        const ir_inst *inst = &t->insts[t->first_double];
        if (inst->type == IR_B64 && ir_has(inst, IR_GIVES_FLOAT) &&
            t->uses[t->first_double] & SPIRV_LIVE)
            return true;
    }
    return false;
}

static ALWAYS_INLINED void type_carrier(typist *t, ir_ref ref, const ir_ref *operands,
                                        uint32_t count)
{
    /* The users win a tie: a bitcast of an operand may serve its other users too. */
    int lean = 3 * leaning(wishes(t->uses[ref]));
    for (uint32_t i = 0; i < count; i++)
        lean += 2 * leaning(t->uses[operands[i]]);
    /* f64 code needs no 64-bit integers just to move its values. */
    if (lean == 0 && t->insts[ref].type == IR_B64)
        lean = has_doubles(t) || !(t->e->target->host->features & GCNSPV_FEATURE_INT64);
    bool is_float = lean > 0;
    t->uses[ref] |= own_type_bits(is_float);
    for (uint32_t i = 0; i < count; i++)
        t->uses[operands[i]] |= (uint16_t)type_bit(is_float);
}

/* The commonest two get code of their own, with no loop in it. */
static void type_each_carrier(typist *t)
{
    IR_FOR_EACH_IN (t->carriers, ref) {
        const ir_inst *inst = &t->insts[ref];
        if (!(t->uses[ref] & SPIRV_LIVE))
            continue;
        if (inst->op == IR_OP_EXTRACT) {
            type_carrier(t, ref, inst->arg, 1);
        } else if (inst->op == IR_OP_SELECT) {
            type_carrier(t, ref, inst->arg + 1, 2);
        } else {
            uint32_t count;
            const ir_ref *operands = carried(t->e->fn, inst, &count);
            type_carrier(t, ref, operands, count);
        }
    }
}

void spirv_type_carriers(spirv_emitter *e, const word_list *accesses, const word_list *listed)
{
    typist t = {e, e->fn->insts.items, e->uses, *accesses, *listed, IR_NONE};
    spread_wishes(&t);
    if (type_accesses(&t))
        spread_wishes(&t);
    type_each_carrier(&t);
}
