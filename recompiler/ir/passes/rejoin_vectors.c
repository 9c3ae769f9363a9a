/* The guest does one float operation for each word of a vector that it loaded. SPIR-V says that in
 * one instruction, which rounds each word just as they did.
 *
 * One sweep puts operations into groups, on the hope that each group fills up. Those that did then
 * get a vector operation before their first member, and their members become its words. */
#include "recompiler/ir/passes/passes.h"

enum { OPERANDS = 3, WORDS = 4, MAX_SEARCH = 6 };

/* With fewer, taking the words out again may cost more than is saved. */
enum { FEWEST_MEMBERS = 3 };

/* A vector of the function, or one that a group would give. The first is none. */
typedef struct group {
    ir_ref vector; /* IR_NONE until it is built */
    uint8_t op;
    uint8_t type;
    uint8_t member_count;
    uint8_t is_scalar; /* a bit for each source that is a value, and no group */
    uint32_t sources[OPERANDS];
    ir_ref members[WORDS];
    uint32_t block;
    ir_ref before;         /* the instruction before its first member */
    uint32_t latest_user;  /* group whose first vector source this is */
    uint32_t earlier_user; /* of that source */
} group;

typedef struct whole_use {
    ir_ref user;
    uint32_t operand;
    uint32_t group;
} whole_use;

typedef struct joiner {
    workspace *space;
    ir_function *fn;
    uint32_t *places; /* by value: its group times WORDS, plus which word it is; or 0 */
    LIST(group) groups;
    LIST(whole_use) whole_uses;
} joiner;

static void note_word(joiner *j, ir_ref ref, const ir_inst *extract)
{
    ir_ref vector = extract->arg[0];
    if (ir_at(j->fn, vector)->type == IR_B32X2)
        return;
    if (!j->places[vector]) {
        j->places[vector] = j->groups.count * WORDS;
        LIST_ADD(j->space, j->groups) =
            (group){.vector = vector, .type = ir_at(j->fn, vector)->type};
    }
    j->places[ref] = j->places[vector] + extract->imm;
}

static bool is_same_operation(const group *a, const group *b)
{
    return a->op == b->op && a->is_scalar == b->is_scalar && a->block == b->block &&
           a->sources[0] == b->sources[0] && a->sources[1] == b->sources[1] &&
           a->sources[2] == b->sources[2];
}

/* With the operand `lead` as a word of its vector. Others count as scalars unless they line up. */
static group operation_led_by(const joiner *j, const ir_inst *inst, uint32_t lead)
{
    uint32_t place = j->places[inst->arg[lead]];
    group wanted = {.op = inst->op, .type = j->groups.items[place / WORDS].type};
    wanted.block = inst->block;
    for (uint32_t i = 0; i < ir_operand_count(inst); i++) {
        uint32_t slot = i < 2 && lead == 1 && inst->op != IR_OP_FSUB ? 1 - i : i;
        uint32_t other = j->places[inst->arg[i]];
        bool lines_up = other && other % WORDS == place % WORDS &&
                        j->groups.items[other / WORDS].type == wanted.type;
        wanted.sources[slot] = lines_up ? other / WORDS : inst->arg[i];
        wanted.is_scalar |= (uint8_t)(!lines_up << slot);
    }
    return wanted;
}

NOT_INLINED static void join_group(joiner *j, ir_ref ref, ir_ref before, uint32_t lead)
{
    const ir_inst *inst = ir_at(j->fn, ref);
    uint32_t source = j->places[inst->arg[lead]] / WORDS;
    uint32_t word = j->places[inst->arg[lead]] % WORDS;
    group wanted = operation_led_by(j, inst, lead);
    uint32_t found = j->groups.items[source].latest_user;
    for (uint32_t steps = 1; found && !is_same_operation(&j->groups.items[found], &wanted); steps++)
        found = steps < MAX_SEARCH ? j->groups.items[found].earlier_user : 0;
    if (!found) {
        wanted.before = before;
        wanted.earlier_user = j->groups.items[source].latest_user;
        found = j->groups.items[source].latest_user = j->groups.count;
        LIST_ADD(j->space, j->groups) = wanted;
    }
    group *joined = &j->groups.items[found];
    if (joined->members[word])
        return;
    joined->members[word] = ref;
    joined->member_count++;
    j->places[ref] = found * WORDS + word;
}

/* Without this test, every operation after a load would start a group of its own. */
static bool is_promising(const joiner *j, uint32_t place)
{
    const group *source = &j->groups.items[place / WORDS];
    return source->vector || source->member_count > 1;
}

static inline void note_arithmetic(joiner *j, ir_ref ref, ir_ref before, const ir_inst *inst)
{
    uint32_t x = j->places[inst->arg[0]];
    uint32_t y = j->places[inst->arg[1]];
    if (x | y && (is_promising(j, x) || is_promising(j, y)) && inst->type == IR_B32 && !inst->flags)
        join_group(j, ref, before, y > x);
}

NOT_INLINED static void note_whole_uses(joiner *j, ir_ref ref, const ir_inst *inst)
{
    for (uint32_t i = 0; i < ir_operand_count(inst); i++) {
        const ir_inst *vector = ir_at(j->fn, inst->arg[i]);
        uint32_t first = vector->op == IR_OP_VECTOR ? j->places[vector->arg[0]] : 0;
        bool is_whole =
            first && first % WORDS == 0 && j->groups.items[first / WORDS].type == vector->type;
        for (uint32_t word = 1; is_whole && word < ir_type_words((ir_type)vector->type); word++)
            is_whole = j->places[vector->arg[word]] == first + word;
        if (is_whole)
            LIST_ADD(j->space, j->whole_uses) = (whole_use){ref, i, first / WORDS};
    }
}

static void find_groups(joiner *j, uint32_t block)
{
    enum { MAY_JOIN = 1, TAKES_WORD, MAY_USE_WHOLE };
    static const uint8_t roles[IR_OP_COUNT] = {
        [IR_OP_FADD] = MAY_JOIN,           [IR_OP_FSUB] = MAY_JOIN,
        [IR_OP_FMUL] = MAY_JOIN,           [IR_OP_FMA] = MAY_JOIN,
        [IR_OP_EXTRACT] = TAKES_WORD,      [IR_OP_WRITE] = MAY_USE_WHOLE,
        [IR_OP_PORT_WRITE] = MAY_USE_WHOLE};
    const ir_inst *insts = j->fn->insts.items;
    ir_ref before = IR_NONE;
    for (ir_ref ref = ir_block_at(j->fn, block)->first; ref; before = ref, ref = insts[ref].next) {
        uint32_t role = roles[insts[ref].op];
        if (!role)
            continue;
        if (role == MAY_JOIN)
            note_arithmetic(j, ref, before, &insts[ref]);
        else if (role == TAKES_WORD)
            note_word(j, ref, &insts[ref]);
        else
            note_whole_uses(j, ref, &insts[ref]);
    }
}

static bool is_worth_building(const joiner *j, const group *g)
{
    for (uint32_t i = 0; i < ir_ops[g->op].operand_count; i++)
        if (!(g->is_scalar >> i & 1) && !j->groups.items[g->sources[i]].vector)
            return false;
    return g->member_count >= FEWEST_MEMBERS;
}

static void build(joiner *j, group *g)
{
    ir_ref after = g->before;
    ir_ref first = after ? ir_at(j->fn, after)->next : ir_block_at(j->fn, g->block)->first;
    ir_inst each = {.op = IR_OP_EACH_WORD, .type = g->type, .flags = g->op};
    each.origin = ir_at(j->fn, first)->origin;
    for (uint32_t i = 0; i < ir_ops[g->op].operand_count; i++) {
        bool is_scalar = g->is_scalar >> i & 1;
        each.arg[i] = is_scalar ? g->sources[i] : j->groups.items[g->sources[i]].vector;
        if (!is_scalar || g->op == IR_OP_FMUL)
            continue;
        ir_inst copies = {.op = IR_OP_VECTOR, .type = g->type, .origin = each.origin};
        for (uint32_t word = 0; word < ir_type_words((ir_type)g->type); word++)
            copies.arg[word] = each.arg[i];
        each.arg[i] = after = ir_insert(j->space, j->fn, g->block, after, copies);
    }
    g->vector = ir_insert(j->space, j->fn, g->block, after, each);
    for (uint32_t word = 0; word < WORDS; word++) {
        if (!g->members[word])
            continue;
        ir_redefine(j->fn, g->members[word], IR_OP_EXTRACT, g->vector);
        ir_at(j->fn, g->members[word])->imm = word;
    }
}

void ir_rejoin_vectors(workspace *space, ir_function *fn)
{
    const bool *has = fn->may_have;
    if (!has[IR_OP_EXTRACT] ||
        !(has[IR_OP_FADD] || has[IR_OP_FSUB] || has[IR_OP_FMUL] || has[IR_OP_FMA]))
        return;
    joiner j = {space, fn, .places = NEW_ZEROED(space, uint32_t, fn->insts.count)};
    LIST_ADD(space, j.groups) = (group){.vector = IR_NONE};
    for (uint32_t b = 0; b < fn->blocks.count; b++)
        find_groups(&j, b);
    for (uint32_t i = 1; i < j.groups.count; i++)
        if (!j.groups.items[i].vector && is_worth_building(&j, &j.groups.items[i]))
            build(&j, &j.groups.items[i]);
    for (uint32_t i = 0; i < j.whole_uses.count; i++) {
        whole_use use = j.whole_uses.items[i];
        if (!j.groups.items[use.group].vector)
            continue;
        ir_at(fn, use.user)->arg[use.operand] = j.groups.items[use.group].vector;
        ir_at(fn, use.user)->is_settled = false;
    }
}
