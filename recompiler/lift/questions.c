/* Finds where indirect jumps lead and how far v_movrel reaches, from the simplified IR.
 *
 * A value is known as a small set of numbers, each of which may be relative to the code's address.
 * Sets flow through arithmetic, selects and phis, and through loads from the code, which is how a
 * jump table is read. Anything else is known by its bounds, if those leave few enough numbers. */
#include <string.h>

#include "recompiler/ir/conditions.h"
#include "recompiler/ir/evaluate.h"
#include "recompiler/lift/stages.h"
#include "recompiler/support/bits.h"

enum { MAX_SET_SIZE = 1024, MAX_DEPTH = 64 };

typedef struct value_set {
    bool is_known;
    uint32_t code_terms; /* how many times the code's address is added to each number */
    word_list numbers;
} value_set;

typedef struct analysis {
    workspace *space;
    const guest_code *code;
    const ir_function *fn;
    ir_conditions where; /* the question is asked */
    /* By value, for this question. The second are for values from a loop's earlier rounds. */
    value_set **sets[2];
} analysis;

static bool has_number(const word_list *list, uint32_t number)
{
    for (uint32_t i = 0; i < list->count; i++)
        if (list->items[i] == number)
            return true;
    return false;
}

static void add_number(analysis *a, value_set *set, uint32_t number)
{
    if (has_number(&set->numbers, number))
        return;
    if (set->numbers.count == MAX_SET_SIZE)
        set->is_known = false;
    else
        LIST_ADD(a->space, set->numbers) = number;
}

/* The branches have tested only what a value holds in a loop's latest round. */
static value_set set_from_bounds(analysis *a, ir_ref value, bool is_earlier)
{
    uint32_t max = is_earlier ? ir_at(a->fn, value)->max : ir_bound_under(&a->where, value);
    uint32_t shift = min_u32(ir_at(a->fn, value)->low_zeros, 31);
    value_set set = {.is_known = max >> shift < MAX_SET_SIZE};
    for (uint32_t i = 0; set.is_known && i <= max >> shift; i++)
        LIST_ADD(a->space, set.numbers) = i << shift;
    return set;
}

static value_set set_of_union(analysis *a, const value_set *const *parts, uint32_t count)
{
    value_set set = {.is_known = true};
    for (uint32_t i = 0; i < count && set.is_known; i++) {
        if (parts[i]->is_known && !parts[i]->numbers.count)
            continue;
        set.is_known =
            parts[i]->is_known && (!set.numbers.count || set.code_terms == parts[i]->code_terms);
        set.code_terms = parts[i]->code_terms;
        for (uint32_t n = 0; n < parts[i]->numbers.count; n++)
            add_number(a, &set, parts[i]->numbers.items[n]);
    }
    return set;
}

static value_set set_of_arithmetic(analysis *a, const ir_inst *inst, const value_set *const *parts,
                                   uint32_t count)
{
    value_set set = {.is_known = true};
    uint64_t combinations = 1;
    for (uint32_t i = 0; i < count; i++) {
        bool is_sum = inst->op == IR_OP_IADD || inst->op == IR_OP_ISUB;
        set.is_known &= parts[i]->is_known && (is_sum || !parts[i]->code_terms);
        set.code_terms +=
            i && inst->op == IR_OP_ISUB ? 0 - parts[i]->code_terms : parts[i]->code_terms;
        combinations *= parts[i]->numbers.count;
    }
    set.is_known &= combinations <= MAX_SET_SIZE;
    for (uint32_t pick = 0; set.is_known && pick < combinations; pick++) {
        uint64_t operands[IR_MAX_OPERANDS] = {0};
        uint64_t result = 0;
        for (uint32_t i = 0, rest = pick; i < count; rest /= parts[i++]->numbers.count)
            operands[i] = parts[i]->numbers.items[rest % parts[i]->numbers.count];
        set.is_known = ir_evaluate(inst, IR_B32, operands, &result);
        add_number(a, &set, (uint32_t)result);
    }
    return set;
}

/* The operands of a POINTER_ADDRESS that add up to its low word. */
enum { POINTER_TERMS = 3 };

static value_set set_of_table(analysis *a, const value_set *const *terms, uint32_t word)
{
    static const ir_inst sum = {.op = IR_OP_IADD, .type = IR_B32};
    value_set addresses = *terms[0];
    for (uint32_t i = 1; i < POINTER_TERMS; i++)
        addresses = set_of_arithmetic(a, &sum, (const value_set *const[]){&addresses, terms[i]}, 2);
    value_set set = {.is_known = addresses.is_known && addresses.code_terms == 1};
    for (uint32_t i = 0; set.is_known && i < addresses.numbers.count; i++) {
        uint64_t index = (uint64_t)addresses.numbers.items[i] / 4 + word;
        uint32_t entry = 0;
        set.is_known = index < a->code->word_count;
        if (set.is_known)
            memcpy(&entry, a->code->bytes + index * 4, sizeof(entry));
        add_number(a, &set, entry);
    }
    return set;
}

static const ir_inst *pointer_of_load(const ir_function *fn, const ir_inst *inst)
{
    const ir_inst *load = inst->op == IR_OP_EXTRACT ? ir_at(fn, inst->arg[0]) : inst;
    if ((load->op != IR_OP_LOAD && load->op != IR_OP_LOAD_INVARIANT) ||
        load->flags & (IR_ACCESS_BYTE | IR_ACCESS_SHORT))
        return NULL;
    const ir_inst *address = ir_at(fn, load->arg[1]);
    return address->op == IR_OP_POINTER_ADDRESS ? address : NULL;
}

/* The b32 values that this one's set is made from. `terms` is room for those of a pointer. */
static const ir_ref *inputs_of(const ir_function *fn, ir_inst *inst, ir_ref terms[POINTER_TERMS],
                               uint32_t *count)
{
    const ir_inst *pointer = pointer_of_load(fn, inst);
    *count = pointer ? POINTER_TERMS : 2;
    if (pointer) {
        terms[0] = pointer->arg[0];
        terms[1] = pointer->arg[2];
        terms[2] = pointer->arg[3];
        return terms;
    }
    if (inst->op == IR_OP_SELECT)
        return &inst->arg[1];
    const ir_ref *operands = ir_operands(fn, inst, count);
    if (ir_reads_one_lane(inst))
        *count = 1;
    else if (inst->op != IR_OP_PHI &&
             (!ir_has(inst, IR_ARITHMETIC) || ir_at(fn, operands[0])->type != IR_B32))
        *count = 0;
    return operands;
}

static value_set set_from_parts(analysis *a, const ir_inst *inst, const value_set *const *parts,
                                uint32_t count)
{
    value_set set = {.is_known = true, .code_terms = inst->op == IR_OP_INPUT};
    if (inst->op == IR_OP_CONST || ir_is_input(inst, IR_INPUT_CODE_ADDRESS))
        add_number(a, &set, inst->arg[0]);
    else if (pointer_of_load(a->fn, inst))
        set = set_of_table(a, parts, inst->op == IR_OP_EXTRACT ? inst->imm : 0);
    else if (count && ir_has(inst, IR_ARITHMETIC) && inst->op != IR_OP_SELECT)
        set = set_of_arithmetic(a, inst, parts, count);
    else if (count)
        set = set_of_union(a, parts, count);
    else
        set.is_known = inst->op == IR_OP_UNDEF;
    return set;
}

/* NOLINTNEXTLINE(misc-no-recursion): at most MAX_DEPTH deep */
static const value_set *set_of(analysis *a, ir_ref value, bool is_earlier, uint32_t depth)
{
    ir_inst *inst = ir_at(a->fn, value);
    is_earlier = is_earlier && ir_block_at(a->fn, inst->block)->loop != IR_NO_BLOCK;
    value_set **sets = a->sets[is_earlier];
    if (sets[value])
        return sets[value];
    /* A cycle through a phi meets this, and falls back on bounds. */
    value_set *set = sets[value] = NEW_SCRATCH(a->space, value_set, 1);
    *set = set_from_bounds(a, value, is_earlier);
    if (depth == MAX_DEPTH)
        return set;

    ir_ref terms[POINTER_TERMS];
    uint32_t count = 0;
    const ir_ref *inputs = inputs_of(a->fn, inst, terms, &count);
    const value_set **parts = NEW_SCRATCH(a->space, const value_set *, count);
    for (uint32_t i = 0; i < count; i++) {
        ir_ref input = ir_skip_copies(a->fn, inputs[i]);
        bool comes_back = inst->op == IR_OP_PHI && ir_at(a->fn, input)->block >= inst->block;
        parts[i] = set_of(a, input, is_earlier || comes_back, depth + 1);
    }
    value_set exact = set_from_parts(a, inst, parts, count);
    if (exact.is_known && (!set->is_known || exact.numbers.count <= set->numbers.count))
        *set = exact;
    return set;
}

/* Returns whether every target was known. */
static bool answer_jump(workspace *space, guest_code *code, const ir_function *fn,
                        const ir_inst *question, lift_jump *jump)
{
    analysis a = {.space = space, .code = code, .fn = fn};
    ir_find_conditions(fn, question->block, IR_TRUE, &a.where);
    for (uint32_t i = 0; i < COUNT_OF(a.sets); i++)
        a.sets[i] = NEW_ZEROED(space, value_set *, fn->insts.count);
    const value_set *targets = set_of(&a, ir_skip_copies(fn, question->arg[0]), false, 0);
    if (!targets->is_known || targets->code_terms != 1)
        workspace_fail(space, GCNSPV_ERROR_UNSUPPORTED, question->origin,
                       "the jump's target is not a constant or a bounded table in the code");
    uint32_t known_count = jump->targets.count;
    for (uint32_t i = 0; i < targets->numbers.count; i++) {
        uint32_t target = targets->numbers.items[i];
        if (!has_number(&jump->targets, target)) {
            code_explore(code, (int32_t)target, question->origin);
            LIST_ADD_LASTING(space, jump->targets) = target;
        }
    }
    return jump->targets.count == known_count;
}

static bool match_fetch_word(const ir_function *fn, ir_ref value, fetch_word *word)
{
    const ir_inst *inst = ir_at(fn, ir_skip_copies(fn, value));
    bool is_user_sgpr = inst->op == IR_OP_INPUT && inst->imm >= IR_INPUT_USER_SGPR;
    *word =
        (fetch_word){is_user_sgpr, is_user_sgpr ? inst->imm - IR_INPUT_USER_SGPR : inst->arg[0]};
    return is_user_sgpr || inst->op == IR_OP_CONST;
}

/* `high` is a call's high word, or none. Returns whether every target was known. */
static bool answer_call(workspace *space, guest_code *code, const ir_function *fn,
                        const ir_inst *question, ir_ref high, lift_knowledge *known)
{
    lift_jump *jump = &known->jumps.items[question->imm];
    fetch_word address[2];
    if (!match_fetch_word(fn, question->arg[0], &address[0]) || !address[0].is_user_sgpr ||
        !match_fetch_word(fn, high, &address[1]) ||
        !fetch_note_call(known->fetch, known->info, code, address, question->origin))
        return answer_jump(space, code, fn, question, jump);
    if (jump->loads_attributes || jump->targets.count)
        return true;
    code_explore(code, (int64_t)jump->offset + 4, question->origin);
    jump->loads_attributes = known->fetch->is_replaced;
    if (!jump->loads_attributes) {
        code_explore(code, known->fetch->offset, question->origin);
        LIST_ADD_LASTING(space, jump->targets) = known->fetch->offset;
    }
    return false;
}

static bool is_own_primitive(const shader_info *shader, const ir_function *fn,
                             const ir_inst *question)
{
    const ir_inst *primitive = ir_at(fn, ir_skip_copies(fn, question->arg[0]));
    uint32_t word = primitive->op == IR_OP_CONST ? primitive->arg[0] & ~LIFT_EDGE_FLAGS : 0;
    return word == LIFT_PRIMITIVE ||
           (word == LIFT_VERTEX_PAIR && shader->passes_primitives_through);
}

/* Returns whether the array was long enough. */
static bool answer_index(const shader_info *shader, const ir_function *fn, const ir_inst *question,
                         lift_knowledge *known)
{
    ir_conditions where;
    ir_find_conditions(fn, question->block, IR_TRUE, &where);
    uint32_t max = ir_bound_under(&where, ir_skip_copies(fn, question->arg[0]));
    uint32_t end = min_u32(question->imm + min_u32(max, GCN_VGPR_COUNT) + 1, shader->vgpr_count);
    if (end <= known->indexed_vgpr_end)
        return true;
    known->indexed_vgpr_end = end;
    return false;
}

bool lift_answer_questions(workspace *space, const shader_info *shader, guest_code *code,
                           ir_function *fn, lift_knowledge *known)
{
    bool is_complete = true;
    bool changes_primitives = false;
    ir_ref high = IR_NONE;
    for (ir_ref ref = IR_FIRST_FREE_REF; ref < fn->insts.count; ref++) {
        const ir_inst *question = ir_at(fn, ref);
        if (question->op != IR_OP_QUESTION)
            continue;
        if (question->flags == LIFT_ASKS_VGPR_INDEX)
            is_complete &= answer_index(shader, fn, question, known);
        else if (question->flags == LIFT_ASKS_JUMP_TARGET)
            is_complete &= answer_call(space, code, fn, question, high, known);
        else if (question->flags == LIFT_ASKS_PRIMITIVE)
            changes_primitives |= !is_own_primitive(shader, fn, question);
        high = question->flags == LIFT_ASKS_HIGH_WORD ? question->arg[0] : IR_NONE;
        ir_remove(fn, ref);
        arena_reset(&space->scratch);
    }
    known->makes_primitives |= is_complete && changes_primitives;
    return is_complete;
}
