/* Finds the live values, and makes each an integer or a float.
 *
 * Arithmetic fixes the types that it reads and gives. Phis, selects, vectors and memory only carry
 * bits, so we are free to choose theirs. Wishes first flow backwards from the arithmetic through
 * the carriers. Then memory is typed by vote, and each carrier in turn takes the type that costs
 * the fewest bitcasts among its operands and its users. */
#include "recompiler/backend_spirv/emitter.h"

enum {
    TAKEN = SPIRV_LIVE | SPIRV_READ,
    EITHER_TYPE = SPIRV_HAS_INT | SPIRV_HAS_FLOAT,
    EITHER_LIKING = SPIRV_LIKES_INT | SPIRV_LIKES_FLOAT,
    LIKING_PER_TYPE = SPIRV_LIKES_INT / SPIRV_HAS_INT,
    GUESS_STEPS = 4
};

/* The operands from `first` up to `end` have the carrier's own type. The others are integers. */
static const struct carrier {
    bool carries;
    uint8_t first;
    uint8_t end;
} carriers[IR_OP_COUNT] = {
    [IR_OP_PHI] = {true, 0, 0},
    [IR_OP_SELECT] = {true, 1, 3},
    [IR_OP_VECTOR] = {true, 0, 4},
    [IR_OP_EXTRACT] = {true, 0, 1},
    [IR_OP_SUBGROUP_SHUFFLE] = {true, 0, 1},
    [IR_OP_QUAD_SWAP] = {true, 0, 1},
    [IR_OP_PACK] = {true, 0, 0},
};

/* The uses that an operation gives itself and its operands, where its properties say it all. */
#define IS_IRREGULAR(op)                                                                     \
    ((op) == IR_OP_NOT || (op) == IR_OP_SELECT || (op) == IR_OP_PACK || (op) == IR_OP_LOW || \
     (op) == IR_OP_HIGH)
static const struct regular_use {
    uint8_t own;
    uint8_t operands; /* 0 for the others */
} regular_uses[IR_OP_COUNT] = {
#define OP(name, count, properties)                                                              \
    [IR_OP_##                                                                                    \
        name] = {(properties)&IR_GIVES_FLOAT ? SPIRV_HAS_FLOAT | SPIRV_IS_FLOAT : SPIRV_HAS_INT, \
                 IS_IRREGULAR(IR_OP_##name)                                                      \
                     ? 0                                                                         \
                     : TAKEN | ((properties)&IR_READS_FLOAT ? SPIRV_HAS_FLOAT : SPIRV_HAS_INT)},
#include "recompiler/ir/alu_ops.def"
#undef OP
};

typedef struct usage {
    spirv_emitter *e;
    const ir_inst *insts;
    uint16_t *uses;
    ir_ref position;    /* of the sweep */
    word_list accesses; /* these two are in the order of the code */
    word_list carriers;
} usage;

static unsigned type_bit(bool is_float)
{
    return is_float ? SPIRV_HAS_FLOAT : SPIRV_HAS_INT;
}

static uint16_t own_type_bits(bool is_float)
{
    return is_float ? SPIRV_HAS_FLOAT | SPIRV_IS_FLOAT : SPIRV_HAS_INT;
}

/* Pushes a value that the sweep has passed for dead, and returns the new top of the stack. */
static inline ir_ref *mark(const usage *u, ir_ref *top, ir_ref ref, unsigned bits)
{
    unsigned old = u->uses[ref];
    u->uses[ref] = (uint16_t)(old | bits);
    if (ref > u->position && !(old & SPIRV_LIVE))
        *top++ = ref;
    return top;
}

static inline const ir_ref *carried(const usage *u, const ir_inst *inst, uint32_t *count)
{
    const ir_function *fn = u->e->fn;
    if (inst->op == IR_OP_PHI) {
        *count = ir_block_at(fn, inst->block)->predecessor_count;
        return ir_phi_operands(fn, inst);
    }
    *count = (uint32_t)(carriers[inst->op].end - carriers[inst->op].first);
    return inst->arg + carriers[inst->op].first;
}

static unsigned wishes(unsigned use)
{
    return (use & EITHER_TYPE) | (use & EITHER_LIKING) / LIKING_PER_TYPE;
}

/* 1 for floats alone, -1 for integers alone. */
static int leaning(unsigned types)
{
    return ((types & SPIRV_HAS_FLOAT) != 0) - ((types & SPIRV_HAS_INT) != 0);
}

static ir_ref *visit_carrier(const usage *u, ir_ref *top, const ir_inst *inst)
{
    uint32_t count;
    const ir_ref *operands = carried(u, inst, &count);
    for (uint32_t i = 0; i < count; i++)
        top = mark(u, top, operands[i], TAKEN);
    if (carriers[inst->op].first > 0)
        return mark(u, top, inst->arg[0], TAKEN);
    for (uint32_t i = carriers[inst->op].end; i < ir_operand_count(inst); i++)
        top = mark(u, top, inst->arg[i], TAKEN | SPIRV_HAS_INT);
    return top;
}

/* Its own type, and that of what it writes, wait for the vote. */
static ir_ref *visit_access(const usage *u, ir_ref *top, const ir_inst *inst)
{
    if (inst->arg[0] != IR_TRUE)
        top = mark(u, top, spirv_tested(u->e, inst->arg[0]), TAKEN);
    top = mark(u, top, inst->arg[1], TAKEN | SPIRV_HAS_INT);
    if (inst->op == IR_OP_WRITE)
        return mark(u, top, inst->arg[2], TAKEN);
    for (uint32_t i = 2; i < IR_MAX_OPERANDS && inst->arg[i] != IR_NONE; i++)
        top = mark(u, top, inst->arg[i], TAKEN | SPIRV_HAS_INT);
    return top;
}

static inline ir_ref *mark_all(const usage *u, ir_ref *top, const ir_inst *inst, unsigned bits)
{
    top = mark(u, top, inst->arg[0], bits);
    top = mark(u, top, inst->arg[1], bits);
    if (inst->arg[2] == IR_NONE)
        return top;
    return mark(u, mark(u, top, inst->arg[2], bits), inst->arg[3], bits);
}

static ir_ref *visit_irregular(const usage *u, ir_ref *top, const ir_inst *inst)
{
    const ir_inst *compare = spirv_negated_compare(u->e, inst);
    if (compare)
        inst = compare;
    bool takes_either = spirv_alu_table[inst->op].form == SPIRV_FORM_WORD;
    unsigned type = takes_either ? 0 : type_bit(ir_has(inst, IR_READS_FLOAT));
    return mark_all(u, top, inst, TAKEN | type);
}

/* What only vertex and fragment shaders, and images, bring. */
NOT_INLINED static ir_ref *visit_fixed_function(const usage *u, ir_ref *top, ir_ref ref)
{
    spirv_emitter *e = u->e;
    const ir_inst *inst = &u->insts[ref];
    switch (inst->op) {
    case IR_OP_OPERANDS:
        for (uint32_t i = 0; i < IR_MAX_OPERANDS; i++)
            top = mark(u, top, inst->arg[i], TAKEN | type_bit(inst->flags >> i & 1));
        return top;
    case IR_OP_DISCARD: return mark(u, top, spirv_tested(e, inst->arg[0]), TAKEN);
    case IR_OP_EMIT: return top;
    case IR_OP_LINK_READ:
    case IR_OP_LINK_WRITE:
        u->uses[ref] |= SPIRV_HAS_INT;
        return mark(u, top, inst->arg[0], TAKEN | SPIRV_HAS_INT);
    case IR_OP_PORT_WRITE:
        return mark(u, top, inst->arg[0], TAKEN | type_bit(spirv_port_is_float(e, inst)));
    case IR_OP_PORT_READ: u->uses[ref] |= own_type_bits(spirv_port_is_float(e, inst)); return top;
    default:
        u->uses[ref] |= own_type_bits(spirv_texture_is_float(e, inst));
        return mark_all(u, top, inst, TAKEN);
    }
}

static void mark_operands(const usage *u, const ir_ref *bottom, ir_ref *top)
{
    while (top != bottom) {
        ir_ref ref = *--top;
        const ir_inst *inst = &u->insts[ref];
        struct regular_use regular = regular_uses[inst->op];
        if (regular.operands) {
            u->uses[ref] |= regular.own;
            top = mark_all(u, top, inst, regular.operands);
        } else if (ir_has(inst, IR_HAS_NO_BLOCK)) {
            u->uses[ref] |= inst->op == IR_OP_INPUT ? SPIRV_HAS_INT : EITHER_TYPE;
        } else if (ir_has(inst, IR_MEMORY)) {
            top = visit_access(u, top, inst);
        } else if (carriers[inst->op].carries) {
            top = visit_carrier(u, top, inst);
        } else if (inst->op >= IR_OP_PORT_READ || inst->op == IR_OP_OPERANDS ||
                   inst->op == IR_OP_DISCARD) {
            top = visit_fixed_function(u, top, ref);
        } else {
            u->uses[ref] |= own_type_bits(ir_has(inst, IR_GIVES_FLOAT));
            top = visit_irregular(u, top, inst);
        }
    }
}

/* One sweep misses only what goes round a loop, and typing a phi passes that on. */
static void spread_wishes(const usage *u)
{
    for (uint32_t i = u->carriers.count; i-- > 0;) {
        ir_ref ref = u->carriers.items[i];
        unsigned likings = wishes(u->uses[ref]) * LIKING_PER_TYPE;
        uint32_t count;
        const ir_ref *operands = carried(u, &u->insts[ref], &count);
        for (uint32_t j = 0; likings && j < count; j++)
            u->uses[operands[j]] |= (uint16_t)likings;
    }
}

/* Which way a stored value will lean, before the carriers have their types. */
static int guess_leaning(const usage *u, ir_ref ref)
{
    for (int step = 0; step < GUESS_STEPS && carriers[u->insts[ref].op].carries; step++) {
        uint32_t count;
        const ir_ref *operands = carried(u, &u->insts[ref], &count);
        uint32_t i = 0;
        while (i < count && (u->uses[operands[i]] & EITHER_TYPE) == EITHER_TYPE)
            i++;
        if (i == count || (u->uses[ref] & EITHER_TYPE))
            break;
        ref = operands[i];
    }
    return leaning(u->uses[ref]);
}

static void type_accesses(const usage *u)
{
    const word_list *accesses = &u->accesses;
    spirv_emitter *e = u->e;
    for (uint32_t i = 0; i < accesses->count; i++) {
        ir_ref ref = accesses->items[i];
        const ir_inst *inst = &u->insts[ref];
        spirv_view *view = spirv_assign_view(e, ref);
        view->float_votes += inst->op == IR_OP_WRITE ? guess_leaning(u, inst->arg[2])
                                                     : leaning(wishes(u->uses[ref]));
    }
    spirv_choose_view_types(e);
    for (uint32_t i = 0; i < accesses->count; i++) {
        ir_ref ref = accesses->items[i];
        bool is_float = e->views.items[e->view_of[ref]].is_float;
        if (u->insts[ref].op == IR_OP_WRITE)
            u->uses[u->insts[ref].arg[2]] |= (uint16_t)type_bit(is_float);
        else
            u->uses[ref] |= own_type_bits(is_float);
    }
}

static void type_carrier(const usage *u, ir_ref ref)
{
    const ir_inst *inst = &u->insts[ref];
    uint32_t count;
    const ir_ref *operands = carried(u, inst, &count);
    /* The users win a tie: a bitcast of an operand may serve its other users too. */
    int lean = 3 * leaning(wishes(u->uses[ref]));
    for (uint32_t i = 0; i < count; i++)
        lean += 2 * leaning(u->uses[operands[i]]);
    /* f64 code needs no 64-bit integers just to move its values. */
    if (lean == 0 && inst->type == IR_B64)
        lean = !(u->e->target->host->features & GCNSPV_FEATURE_INT64);
    bool is_float = lean > 0;
    u->uses[ref] |= own_type_bits(is_float);
    for (uint32_t i = 0; i < count; i++)
        u->uses[operands[i]] |= (uint16_t)type_bit(is_float);
}

static void prepend(word_list *list, ir_ref ref)
{
    *--list->items = ref;
    list->count++;
}

NOT_INLINED static void visit_other(usage *u, ir_ref *stack, ir_ref ref)
{
    const ir_inst *inst = &u->insts[ref];
    if (carriers[inst->op].carries)
        prepend(&u->carriers, ref);
    else if (ir_has(inst, IR_MEMORY))
        prepend(&u->accesses, ref);
    else if (inst->op == IR_OP_BARRIER && (inst->imm & IR_ORDER_BUFFERS))
        u->e->orders_buffers = true;
    if (ir_has(inst, IR_EFFECT))
        u->uses[ref] |= SPIRV_LIVE;
    u->position = *stack = ref;
    if (u->uses[ref] & SPIRV_LIVE)
        mark_operands(u, stack, stack + 1);
}

/* Goes backwards, which meets nearly every use before its definition, and lists the accesses and
 * the carriers. */
static void sweep(usage *u, ir_ref *stack)
{
    const ir_function *fn = u->e->fn;
    uint16_t *uses = u->uses;
    uint32_t(*ids)[2] = u->e->ids;
    for (uint32_t i = 0; i < fn->order.count; i++) {
        const ir_block *block = ir_block_at(fn, fn->order.items[i]);
        if (block->next[1] != IR_NO_BLOCK)
            uses[spirv_tested(u->e, block->condition)] |= TAKEN;
    }
    const ir_inst *inst = u->insts + fn->insts.count;
    for (size_t ref = fn->insts.count; --inst, --ref > IR_NONE;) {
        struct regular_use regular = regular_uses[inst->op];
        ids[ref][0] = ids[ref][1] = 0;
        if (inst->op == IR_OP_CONST) {
            uses[ref] |= EITHER_TYPE;
        } else if (!regular.operands || !inst->is_settled) {
            visit_other(u, stack, (ir_ref)ref);
        } else if (uses[ref] & SPIRV_LIVE) {
            uses[ref] |= regular.own;
            uses[inst->arg[0]] |= regular.operands;
            uses[inst->arg[1]] |= regular.operands;
            uses[inst->arg[2]] |= regular.operands;
            uses[inst->arg[3]] |= regular.operands;
        }
    }
}

static void keep_live(const usage *u, word_list *refs)
{
    uint32_t kept = 0;
    for (uint32_t i = 0; i < refs->count; i++) {
        if (u->uses[refs->items[i]] & SPIRV_LIVE)
            refs->items[kept++] = refs->items[i];
    }
    refs->count = kept;
}

void spirv_analyze_usage(spirv_emitter *e)
{
    uint32_t count = e->fn->insts.count;
    e->uses = NEW_ZEROED(e->space, uint16_t, count);
    e->ids = workspace_allocate(e->space, &e->space->scratch, count, sizeof(*e->ids));
    e->view_of = NEW_SCRATCH(e->space, uint32_t, count);
    e->first_views = NEW_ZEROED(e->space, uint32_t, e->target->memory_count + 1);
    /* An absent operand is never pushed, and leans neither way. */
    e->uses[IR_NONE] = TAKEN | EITHER_TYPE | EITHER_LIKING;
    e->ids[IR_NONE][0] = e->ids[IR_NONE][1] = 0;

    ir_ref *stack = NEW_SCRATCH(e->space, ir_ref, 3 * (size_t)count);
    usage u = {.e = e,
               .insts = e->fn->insts.items,
               .uses = e->uses,
               .accesses.items = stack + 2 * (size_t)count,
               .carriers.items = stack + 3 * (size_t)count};
    sweep(&u, stack);
    keep_live(&u, &u.accesses);
    keep_live(&u, &u.carriers);
    spread_wishes(&u);
    type_accesses(&u);
    spread_wishes(&u);
    for (uint32_t i = 0; i < u.carriers.count; i++)
        type_carrier(&u, u.carriers.items[i]);
}
