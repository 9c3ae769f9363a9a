/* What only a resource plan has: user SGPRs, scalar loads and outputs.
 *
 * A load whose words only one side of a select needs is guarded by that select's condition, so that
 * no pointer off the path is followed. The guards form a tree. A step's is the deepest that all of
 * its users are under, and a select's condition is scalarized before its sides. */
#include "recompiler/backend_vm/compile.h"
#include "recompiler/backend_vm/scalarizer.h"
#include "recompiler/ir/guest_memory.h"
#include "recompiler/support/pair_map.h"

enum { UNUSED, ALWAYS }; /* the first two guards */

typedef struct guard {
    uint32_t outer; /* always an earlier one */
    ir_ref condition;
    bool if_false;
    vm_ref holds; /* with those around it; none until a load needs it */
} guard;

typedef struct plan_scalarizer {
    scalarizer s;
    const vm_plan_source *source;
    LIST(guard) guards;
    uint32_t *guard_of; /* by step, or NULL if nothing is guarded */
    vm_ref address_mask;
} plan_scalarizer;

static void need_under(plan_scalarizer *p, ir_ref step, uint32_t index)
{
    uint32_t *common = &p->guard_of[step];
    while (*common && *common != index) {
        if (*common > index)
            *common = p->guards.items[*common].outer;
        else
            index = p->guards.items[index].outer;
    }
    *common = index;
}

static uint32_t side_guard(plan_scalarizer *p, pair_map *known, guard side)
{
    uint32_t key = 2 * side.condition + side.if_false;
    if (!pair_map_get(known, side.outer, key)) {
        pair_map_put(known, side.outer, key, p->guards.count);
        LIST_ADD(p->s.l->space, p->guards) = side;
    }
    return pair_map_get(known, side.outer, key);
}

static void find_guards(plan_scalarizer *p)
{
    workspace *space = p->s.l->space;
    pair_map known;
    pair_map_init(&known, space, 8);
    p->guard_of = NEW_ZEROED(space, uint32_t, p->source->step_count);
    while (p->guards.count <= ALWAYS)
        LIST_ADD(space, p->guards) = (guard){0};
    for (uint32_t i = 0; i < p->source->output_count; i++)
        p->guard_of[p->source->outputs[i]] = ALWAYS;
    for (ir_ref ref = p->source->step_count; ref-- > IR_FIRST_FREE_REF;) {
        const ir_inst *step = &p->source->steps[ref];
        uint32_t own = p->guard_of[ref];
        for (uint32_t i = 0; own && i < ir_operand_count(step); i++) {
            bool is_side = step->op == IR_OP_SELECT && i > 0;
            guard side = {own, step->arg[0], i == 2, 0};
            need_under(p, step->arg[i], is_side ? side_guard(p, &known, side) : own);
        }
    }
}

static vm_ref guard_holds(plan_scalarizer *p, uint32_t index)
{
    word_list missing = {0};
    for (uint32_t i = index; i != ALWAYS && !p->guards.items[i].holds; i = p->guards.items[i].outer)
        LIST_ADD(p->s.l->space, missing) = i;
    while (missing.count) {
        guard *g = &p->guards.items[LIST_POP(missing)];
        g->holds = word_of(&p->s, g->condition, 0);
        if (g->if_false)
            g->holds = compute(&p->s, VM_OP_NOT, g->holds, 0, 0);
        if (g->outer != ALWAYS)
            g->holds = compute(&p->s, VM_OP_AND, g->holds, p->guards.items[g->outer].holds, 0);
    }
    return p->guards.items[index].holds;
}

/* Fills in FETCH's limit and the pointer's high word, from a V#. */
static void read_through_buffer(plan_scalarizer *p, const ir_inst *address, vm_ref *operands)
{
    scalarizer *s = &p->s;
    if (!p->address_mask)
        p->address_mask = load_leaf(s, VM_INPUT, false, VM_INPUT_ADDRESS_MASK);
    vm_ref second = word_of(s, address->arg[0], 1);
    vm_ref records = word_of(s, address->arg[0], 2);
    vm_inst room = {VM_OP_ROOM, 0, 1, 5, 0, {0, second, records, operands[3], operands[4]}};
    end_inst(s, &room, false, &operands[0]);
    operands[2] = compute(s, VM_OP_AND, second, p->address_mask, 0);
}

static void scalarize_load(plan_scalarizer *p, ir_ref ref)
{
    scalarizer *s = &p->s;
    const ir_inst *address = &s->insts[s->insts[ref].arg[1]];
    uint32_t count = word_count_of(&s->insts[ref]);
    vm_inst fetch = begin_inst(VM_OP_FETCH, count, 0);
    vm_ref *operands = fetch.refs + count;
    fetch.count = (uint8_t)(count + 5);
    operands[1] = word_of(s, address->arg[0], 0);
    operands[3] = word_of(s, address->arg[2], 0);
    operands[4] = word_of(s, address->arg[3], 0);
    vm_ref on = p->guard_of && p->guard_of[ref] > ALWAYS ? guard_holds(p, p->guard_of[ref]) : 0;
    if (s->insts[ref].arg[0] != IR_TRUE) {
        vm_ref own = word_of(s, s->insts[ref].arg[0], 0);
        on = on ? compute(s, VM_OP_AND, on, own, 0) : own;
    }
    if (address->op == IR_OP_BUFFER_ADDRESS) {
        read_through_buffer(p, address, operands);
        operands[0] = on ? compute(s, VM_OP_AND, operands[0], on, 0) : operands[0];
    } else {
        fetch.flags = VM_FETCH_ALL_OR_NONE;
        operands[0] = on ? on : word_of(s, IR_TRUE, 0);
        operands[2] = word_of(s, address->arg[1], 0);
    }
    end_inst(s, &fetch, false, s->words[ref].word);
}

static void scalarize_step(plan_scalarizer *p, ir_ref ref)
{
    const ir_inst *step = &p->source->steps[ref];
    if (step->op == IR_OP_INPUT) {
        p->s.words[ref].word[0] = load_leaf(&p->s, VM_INPUT, false, vm_plan_input(step->imm));
    } else if (step->op == IR_OP_LOAD_INVARIANT) {
        scalarize_load(p, ref);
    } else if (step->op != IR_OP_BUFFER_ADDRESS && step->op != IR_OP_POINTER_ADDRESS) {
        scalarize_common(&p->s, ref);
    }
}

static void scalarize_depth_first(plan_scalarizer *p)
{
    workspace *space = p->s.l->space;
    uint8_t *visited =
        NEW_ZEROED(space, uint8_t, p->source->step_count); /* operands, then itself */
    word_list path = {0};
    for (uint32_t i = 0; i < p->source->output_count; i++) {
        LIST_ADD(space, path) = p->source->outputs[i];
        while (path.count) {
            ir_ref ref = LIST_LAST(path);
            const ir_inst *step = &p->source->steps[ref];
            if (visited[ref] < ir_operand_count(step)) {
                LIST_ADD(space, path) = step->arg[visited[ref]++];
                continue;
            }
            if (visited[ref] == ir_operand_count(step))
                scalarize_step(p, ref);
            visited[ref] = UINT8_MAX;
            path.count--;
        }
    }
}

static bool selects_after_a_load(const vm_plan_source *source)
{
    bool has_load = false;
    for (ir_ref ref = IR_FIRST_FREE_REF; ref < source->step_count; ref++) {
        has_load |= source->steps[ref].op == IR_OP_LOAD_INVARIANT;
        if (has_load && source->steps[ref].op == IR_OP_SELECT)
            return true;
    }
    return false;
}

void vm_scalarize_plan(vm_listing *l, const vm_plan_source *source)
{
    plan_scalarizer p = {.source = source};
    for (uint32_t i = 0; i < source->output_count; i++)
        l->outputs += word_count_of(&source->steps[source->outputs[i]]);
    scalarizer_begin(&p.s, l, source->steps, source->step_count);
    if (selects_after_a_load(source)) {
        find_guards(&p);
        scalarize_depth_first(&p);
    } else {
        for (ir_ref ref = IR_FIRST_FREE_REF; ref < source->step_count; ref++)
            scalarize_step(&p, ref);
    }
    for (uint32_t i = 0, number = 0; i < source->output_count; i++) {
        for (uint32_t n = 0; n < word_count_of(&source->steps[source->outputs[i]]); n++) {
            vm_ref word = word_of(&p.s, source->outputs[i], n);
            vm_ref output = vm_add_value(l, VM_OUTPUT, false, number++);
            LIST_ADD(l->space, l->insts) = (vm_inst){VM_OP_MOVE, 0, 1, 2, 0, {output, word}};
        }
    }
    LIST_ADD(l->space, l->insts) = begin_inst(VM_OP_END, 0, 0);
    scalarizer_end(&p.s);
}
