/* Finds the live values and their readers, and notes the types that arithmetic fixes. */
#include "recompiler/backend_spirv/carriers.h"
#include "recompiler/ir/loop_seeds.h"

enum { LISTED = SPIRV_LIVE | SPIRV_READ, TAKEN = LISTED | SPIRV_READ_APART };

/* How the sweep treats an operation. */
typedef enum usage_kind {
    OTHER,
    REGULAR,    /* arithmetic whose properties say it all */
    CONVERSION, /* likewise, but groups may start there */
    CONSTANT,
    CHOICE,
    VECTOR,
    WORD,
    CARRIER, /* any other */
    ACCESS
} usage_kind;

#define KIND_OF(op, properties)                                                         \
    ((op) == IR_OP_CONST                            ? CONSTANT                          \
     : (op) == IR_OP_SELECT                         ? CHOICE                            \
     : (op) == IR_OP_VECTOR                         ? VECTOR                            \
     : (op) == IR_OP_EXTRACT                        ? WORD                              \
     : (op) == IR_OP_U_TO_F || (op) == IR_OP_S_TO_F ? CONVERSION                        \
     : (op) == IR_OP_PHI || (op) == IR_OP_AS_WHOLE || (op) == IR_OP_SUBGROUP_SHUFFLE || \
             (op) == IR_OP_QUAD_SWAP                                                    \
         ? CARRIER                                                                      \
     : (properties)&IR_MEMORY                          ? ACCESS                         \
     : (properties)&IR_ARITHMETIC && (op) != IR_OP_NOT ? REGULAR                        \
                                                       : OTHER)

/* The uses that an operation gives itself and its operands, where it is regular. */
static const struct op_use {
    uint8_t kind;
    uint8_t own;
    uint16_t operands;
} op_uses[IR_OP_COUNT] = {
#define OP(name, count, properties)                                                              \
    [IR_OP_##                                                                                    \
        name] = {KIND_OF(IR_OP_##name, properties),                                              \
                 (properties)&IR_GIVES_FLOAT ? SPIRV_HAS_FLOAT | SPIRV_IS_FLOAT : SPIRV_HAS_INT, \
                 LISTED | ((properties)&IR_READS_FLOAT ? SPIRV_HAS_FLOAT : SPIRV_HAS_INT)},
#include "recompiler/ir/alu_ops.def"
#include "recompiler/ir/core_ops.def"
#undef OP
};

typedef struct usage {
    spirv_emitter *e;
    const ir_inst *insts;
    uint16_t *uses;
    spirv_link *first_readers;
    spirv_link *next_readers;
    ir_ref position;    /* of the sweep */
    word_list accesses; /* these are in the order of the array */
    word_list carriers;
    word_list roots;
    ir_ref local_ids[3];
} usage;

/* Pushes a value that the sweep has passed for dead, and returns the new top of the stack. That is
 * NULL for a settled instruction, whose operands come before it. */
static inline ir_ref *mark(const usage *u, ir_ref *top, ir_ref ref, unsigned bits)
{
    unsigned old = u->uses[ref];
    u->uses[ref] = (uint16_t)(old | bits);
    if (top && ref > u->position && !(old & SPIRV_LIVE))
        *top++ = ref;
    return top;
}

static inline void list_reader(const usage *u, ir_ref operand, spirv_link link)
{
    u->next_readers[link] = u->first_readers[operand];
    u->first_readers[operand] = link;
}

static inline ir_ref *mark_operand(const usage *u, ir_ref *top, ir_ref operand, spirv_link link,
                                   unsigned bits)
{
    list_reader(u, operand, link);
    return mark(u, top, operand, bits);
}

/* For an instruction that may become a word of a vector. */
static ALWAYS_INLINED ir_ref *mark_listed(const usage *u, ir_ref *top, ir_ref ref,
                                          const ir_ref *arg, unsigned bits)
{
    spirv_link link = ref * IR_MAX_OPERANDS;
    top = mark_operand(u, top, arg[0], link, bits);
    if (!arg[1])
        return top;
    top = mark_operand(u, top, arg[1], link + 1, bits);
    if (!arg[2])
        return top;
    top = mark_operand(u, top, arg[2], link + 2, bits);
    return arg[3] ? mark_operand(u, top, arg[3], link + 3, bits) : top;
}

static ir_ref *visit_carrier(const usage *u, ir_ref *top, const ir_inst *inst)
{
    uint32_t count;
    const ir_ref *operands = carried(u->e->fn, inst, &count);
    for (uint32_t i = 0; i < count; i++)
        top = mark(u, top, operands[i], TAKEN);
    for (uint32_t i = carriers[inst->op].end; i < ir_operand_count(inst); i++)
        top = mark(u, top, inst->arg[i], TAKEN | SPIRV_HAS_INT);
    return top;
}

/* Its own type, and that of what it writes, wait for the vote. */
static ALWAYS_INLINED ir_ref *visit_access(const usage *u, ir_ref *top, const ir_inst *inst)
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
    bool takes_either = inst->op == IR_OP_AS_WORDS;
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

static ir_ref *visit_other(const usage *u, ir_ref *top, ir_ref ref)
{
    const ir_inst *inst = &u->insts[ref];
    if (ir_has(inst, IR_HAS_NO_BLOCK)) {
        u->uses[ref] |= inst->op == IR_OP_INPUT ? SPIRV_HAS_INT : SPIRV_HAS_BOTH;
        return top;
    }
    if (inst->op >= IR_OP_PORT_READ || inst->op == IR_OP_OPERANDS || inst->op == IR_OP_DISCARD)
        return visit_fixed_function(u, top, ref);
    u->uses[ref] |= op_uses[inst->op].own;
    return visit_irregular(u, top, inst);
}

/* Visits a live value, and then those that it revives. */
static void mark_from(const usage *u, ir_ref *bottom, ir_ref ref)
{
    for (ir_ref *top = bottom;; ref = *--top) {
        const ir_inst *inst = &u->insts[ref];
        struct op_use use = op_uses[inst->op];
        switch (use.kind) {
        case REGULAR:
        case CONVERSION:
            u->uses[ref] |= use.own;
            top = mark_listed(u, top, ref, inst->arg, use.operands);
            break;
        case CHOICE:
        case VECTOR: top = mark_listed(u, top, ref, inst->arg, LISTED); break;
        case WORD: top = mark(u, top, inst->arg[0], TAKEN); break;
        case CARRIER: top = visit_carrier(u, top, inst); break;
        case ACCESS: top = visit_access(u, top, inst); break;
        case CONSTANT: break;
        default: top = visit_other(u, top, ref);
        }
        if (top == bottom)
            return;
    }
}

static void prepend(word_list *list, ir_ref ref)
{
    *--list->items = ref;
    list->count++;
}

static void note_other(usage *u, ir_ref ref, const ir_inst *inst)
{
    if (inst->op == IR_OP_PORT_READ)
        prepend(&u->roots, ref);
    else if (inst->op == IR_OP_INPUT && inst->imm - IR_INPUT_LOCAL_ID < COUNT_OF(u->local_ids))
        u->local_ids[inst->imm - IR_INPUT_LOCAL_ID] = ref;
    else if (inst->op == IR_OP_BARRIER && (inst->imm & IR_ORDER_BUFFERS))
        u->e->orders_buffers = true;
}

NOT_INLINED static void pass_unusual(usage *u, ir_ref *stack, ir_ref ref, usage_kind kind)
{
    const ir_inst *inst = &u->insts[ref];
    if (kind >= CHOICE && kind <= CARRIER)
        prepend(&u->carriers, ref);
    if (kind == VECTOR || kind == WORD || kind == CONVERSION) {
        prepend(&u->roots, ref);
    } else if (kind == ACCESS || kind == OTHER) {
        if (kind == ACCESS)
            prepend(&u->accesses, ref);
        else
            note_other(u, ref, inst);
        u->uses[ref] |= ir_has(inst, IR_EFFECT) ? SPIRV_LIVE : 0;
    }
    u->position = ref;
    if (u->uses[ref] & SPIRV_LIVE)
        mark_from(u, stack, ref);
}

static void mark_conditions(const usage *u)
{
    const ir_function *fn = u->e->fn;
    for (uint32_t i = 0; i < fn->order.count; i++) {
        const ir_block *block = ir_block_at(fn, fn->order.items[i]);
        if (block->next[1] != IR_NO_BLOCK)
            u->uses[spirv_tested(u->e, block->condition)] |= TAKEN;
    }
}

static void note_earlier_successor(const spirv_emitter *e, const ir_inst *inst)
{
    e->blocks[inst->block].is_shuffled |=
        inst->next && inst->op != IR_OP_PHI && inst->op != IR_OP_NONE;
}

static bool joins_two_earlier(const ir_function *fn, const ir_inst *phi, ir_ref ref)
{
    const ir_ref *operands = ir_phi_operands(fn, phi);
    return ir_block_at(fn, phi->block)->predecessor_count == 2 && operands[0] < ref &&
           operands[1] < ref;
}

/* Goes backwards, which meets nearly every use before its definition, and fills the lists. */
NOT_INLINED static void sweep_between(usage *u, ir_ref *stack, size_t stop, size_t position)
{
    const usage tables = *u;
    uint16_t *uses = u->uses;
    spirv_value *values = u->e->values;
    uint32_t(*ids)[2] = u->e->ids;
    const ir_inst *inst = u->insts + position;
    while (--inst, --position > stop) {
        ir_ref ref = (ir_ref)position;
        const struct op_use *use = &op_uses[inst->op];
        values[position] = (spirv_value){0};
        ids[position][false] = ids[position][true] = 0;
        if (SELDOM(inst->next <= ref))
            note_earlier_successor(u->e, inst);
        if (USUALLY(use->kind == REGULAR) && USUALLY(inst->is_settled)) {
            if (USUALLY(uses[position] & SPIRV_LIVE)) {
                uses[position] |= use->own;
                mark_listed(&tables, NULL, ref, inst->arg, use->operands);
            }
        } else if (use->kind == CONSTANT) {
            uses[position] |= SPIRV_HAS_BOTH;
        } else if (use->kind == WORD && inst->is_settled) {
            prepend(&u->carriers, ref);
            prepend(&u->roots, ref);
            uses[inst->arg[0]] |= uses[position] & SPIRV_LIVE ? TAKEN : 0;
        } else if (use->kind == CONVERSION && inst->is_settled) {
            prepend(&u->roots, ref);
            if (uses[position] & SPIRV_LIVE) {
                uses[position] |= use->own;
                mark_operand(&tables, NULL, inst->arg[0], ref * IR_MAX_OPERANDS, use->operands);
            }
        } else if (use->kind == CHOICE && inst->is_settled) {
            prepend(&u->carriers, ref);
            if (uses[position] & SPIRV_LIVE)
                mark_listed(&tables, NULL, ref, inst->arg, LISTED);
        } else if (use->kind == ACCESS && inst->is_settled) {
            prepend(&u->accesses, ref);
            if ((uses[position] |= ir_has(inst, IR_EFFECT) ? SPIRV_LIVE : 0) & SPIRV_LIVE)
                visit_access(&tables, NULL, inst);
        } else if (use->kind == VECTOR && inst->is_settled) {
            prepend(&u->carriers, ref);
            prepend(&u->roots, ref);
            if (uses[position] & SPIRV_LIVE)
                mark_listed(&tables, NULL, ref, inst->arg, LISTED);
        } else if (inst->op == IR_OP_PHI && joins_two_earlier(u->e->fn, inst, ref)) {
            prepend(&u->carriers, ref);
            if (uses[position] & SPIRV_LIVE) {
                uses[ir_phi_operands(u->e->fn, inst)[0]] |= TAKEN;
                uses[ir_phi_operands(u->e->fn, inst)[1]] |= TAKEN;
            }
        } else {
            pass_unusual(u, stack, ref, (usage_kind)use->kind);
        }
    }
}

static void sweep(usage *u, ir_ref *stack)
{
    ir_loop_seeds seeds = ir_begin_loop_seeds(u->e->fn);
    for (ir_ref position = u->e->fn->insts.count; position > IR_NONE + 1;) {
        ir_ref stop = ir_next_loop_seeds(u->e->space, &seeds, position);
        sweep_between(u, stack, stop, position);
        position = stop + 1;
        for (uint32_t i = 0; i < seeds.of_loop.count; i++)
            if (u->uses[seeds.of_loop.items[i].phi] & SPIRV_LIVE)
                u->uses[seeds.of_loop.items[i].next_round] |= TAKEN;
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
    e->values = NEW_SCRATCH(e->space, spirv_value, count);
    e->view_of = NEW_SCRATCH(e->space, uint32_t, count);
    e->first_readers = NEW_ZEROED(e->space, spirv_link, count);
    e->next_readers = NEW_SCRATCH(e->space, spirv_link, IR_MAX_OPERANDS * (size_t)count);
    e->blocks = NEW_ZEROED(e->space, spirv_block, e->fn->blocks.count);
    e->ids = workspace_allocate(e->space, &e->space->scratch, count, sizeof(*e->ids));
    e->first_views = NEW_ZEROED(e->space, uint32_t, e->target->memory_count + 1);
    /* An absent operand is never pushed or declared, and leans neither way. */
    e->uses[IR_NONE] = TAKEN | SPIRV_HAS_BOTH | EITHER_LIKING;
    e->values[IR_NONE] = (spirv_value){0};
    e->ids[IR_NONE][false] = e->ids[IR_NONE][true] = UINT32_MAX;

    ir_ref *stack = NEW_SCRATCH(e->space, ir_ref, 4 * (size_t)count);
    usage u = {.e = e,
               .insts = e->fn->insts.items,
               .uses = e->uses,
               .first_readers = e->first_readers,
               .next_readers = e->next_readers,
               .roots.items = stack + 4 * (size_t)count,
               .accesses.items = stack + 2 * (size_t)count,
               .carriers.items = stack + 3 * (size_t)count};
    mark_conditions(&u);
    sweep(&u, stack);
    keep_live(&u, &u.accesses);
    keep_live(&u, &u.roots);
    e->vector_roots = u.roots;
    spirv_type_carriers(e, &u.accesses, &u.carriers);
    for (uint32_t axis = 0; axis < COUNT_OF(u.local_ids); axis++)
        if (u.local_ids[axis])
            spirv_find_global_id(e, u.local_ids[axis]);
}
