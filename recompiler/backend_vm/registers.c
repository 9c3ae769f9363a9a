/* Lets values share a register if their live ranges don't meet.
 *
 * Jumps go forwards but for a loop's, so a range is one interval of the listing: from the value's
 * first mention to its last, and wider in two cases.
 *
 *   - A value that comes into a loop is needed in every round, so it lasts to the loop's end.
 *   - Lanes that break out of a loop wait with their values while the others go round again. What
 *     is written for some lanes only, and read after the loop, lasts from the loop's start.
 *
 * Handing out free registers in the order of the intervals' starts then takes just as many as there
 * are intervals at the busiest point. Every operation reads before it writes, so a result may have
 * the register of an operand that ends there. */
#include "recompiler/backend_vm/listing.h"

/* Positions count from 1. Loop 0 is the whole listing. */
typedef struct loop {
    uint32_t start;
    uint32_t end;
    uint32_t outer;
} loop;

typedef struct live_range {
    uint32_t start;
    uint32_t end;
    uint32_t loop; /* the innermost one at its first mention */
    vm_ref next_to_start;
    vm_ref next_to_end;
} live_range;

typedef struct allocator_state {
    vm_listing *l;
    LIST(loop) loops;
    live_range *ranges;
    word_list unused[2]; /* the owners of free registers: uniform ones, and those that vary */
} allocator_state;

static void mention(allocator_state *a, vm_ref ref, uint32_t position, uint32_t innermost)
{
    live_range *range = &a->ranges[ref];
    const loop *loops = a->loops.items;
    if (!range->start)
        *range = (live_range){.start = position, .loop = innermost};
    if (range->end >= position)
        return;
    range->end = position;
    for (uint32_t i = innermost; loops[i].start > range->start; i = loops[i].outer)
        range->end = loops[i].end;
}

static void find_ranges(allocator_state *a)
{
    vm_listing *l = a->l;
    uint32_t *loop_ends = NEW_ZEROED(l->space, uint32_t, l->label_count);
    for (uint32_t position = 1; position <= l->insts.count; position++)
        if (l->insts.items[position - 1].op == VM_OP_LOOP)
            loop_ends[l->insts.items[position - 1].imm] = position;

    LIST_ADD(l->space, a->loops) = (loop){0, l->insts.count, 0};
    uint32_t innermost = 0;
    for (uint32_t position = 1; position <= l->insts.count; position++) {
        const vm_inst *inst = &l->insts.items[position - 1];
        if (inst->op == VM_OP_LABEL && loop_ends[inst->imm]) {
            LIST_ADD(l->space, a->loops) = (loop){position, loop_ends[inst->imm], innermost};
            innermost = a->loops.count - 1;
        } else if (inst->op == VM_OP_LOOP) {
            innermost = a->loops.items[innermost].outer;
        }
        for (uint32_t i = 0; i < inst->count; i++)
            if (vm_value_at(l, inst->refs[i])->area == VM_REGISTER)
                mention(a, inst->refs[i], position, innermost);
    }
}

static void cover_rounds(const allocator_state *a, live_range *range)
{
    const loop *loops = a->loops.items;
    for (uint32_t i = range->loop; loops[i].end < range->end; i = loops[i].outer)
        range->start = loops[i].start;
}

static void take_register(allocator_state *a, vm_ref ref)
{
    vm_value *value = vm_value_at(a->l, ref);
    if (a->unused[value->varies].count)
        value->owner = LIST_POP(a->unused[value->varies]);
}

static void free_register(allocator_state *a, vm_ref ref)
{
    const vm_value *value = vm_value_at(a->l, ref);
    LIST_ADD(a->l->space, a->unused[value->varies]) = value->owner;
}

static void drop_moves_in_place(vm_listing *l)
{
    VM_FOR_EACH_INST (l, inst) {
        vm_ref source = inst->refs[inst->op == VM_OP_KEEP ? 2 : 1];
        if ((inst->op == VM_OP_MOVE || inst->op == VM_OP_KEEP) &&
            vm_value_at(l, source)->owner == vm_value_at(l, inst->refs[0])->owner)
            *inst = (vm_inst){.op = VM_OP_DROPPED};
    }
}

void vm_share_registers(vm_listing *l)
{
    allocator_state a = {.l = l, .ranges = NEW_ZEROED(l->space, live_range, l->values.count)};
    find_ranges(&a);
    vm_ref *starting = NEW_ZEROED(l->space, vm_ref, l->insts.count + 1);
    vm_ref *ending = NEW_ZEROED(l->space, vm_ref, l->insts.count + 1);
    for (vm_ref ref = 1; ref < l->values.count; ref++) {
        live_range *range = &a.ranges[ref];
        if (!range->start)
            continue;
        if (vm_value_at(l, ref)->outlives_rounds)
            cover_rounds(&a, range);
        range->next_to_start = starting[range->start];
        range->next_to_end = ending[range->end];
        starting[range->start] = ending[range->end] = ref;
    }

    for (uint32_t position = 1; position <= l->insts.count; position++) {
        for (vm_ref ref = ending[position]; ref; ref = a.ranges[ref].next_to_end)
            if (a.ranges[ref].start < position)
                free_register(&a, ref);
        for (vm_ref ref = starting[position]; ref; ref = a.ranges[ref].next_to_start)
            take_register(&a, ref);
        for (vm_ref ref = starting[position]; ref; ref = a.ranges[ref].next_to_start)
            if (a.ranges[ref].end == position)
                free_register(&a, ref);
    }
    drop_moves_in_place(l);
}
