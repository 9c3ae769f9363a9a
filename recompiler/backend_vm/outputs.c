/* The two passes that get results out of registers sooner. A plan's outputs are the words of its
 * descriptors, and a wave's are its writes to memory. */
#include "recompiler/backend_vm/listing.h"

#include "recompiler/support/bits.h"

/* ---- Writes ---- */

static bool stops_writes(const vm_inst *inst)
{
    return vm_divides_code(inst) || (inst->op >= VM_OP_READ && inst->op <= VM_OP_MODIFY);
}

/* Each goes right after its last operand is made, but stays in order with all other accesses. */
static void raise_writes(vm_listing *l)
{
    uint32_t count = l->insts.count;
    uint32_t *written_at = NEW_ZEROED(l->space, uint32_t, l->values.count);
    uint32_t *goes_after = NEW_SCRATCH(l->space, uint32_t, count + 1);
    uint32_t *firsts = NEW_ZEROED(l->space, uint32_t, count + 2);
    uint32_t floor = 0;
    for (uint32_t position = 1; position <= count; position++) {
        const vm_inst *inst = &l->insts.items[position - 1];
        uint32_t after = inst->op == VM_OP_WRITE ? floor : position;
        for (uint32_t i = 0; inst->op == VM_OP_WRITE && i < inst->count; i++)
            after = max_u32(after, written_at[inst->refs[i]]);
        for (uint32_t i = 0; i < inst->result_count; i++)
            written_at[inst->refs[i]] = position;
        floor = stops_writes(inst) ? after : floor;
        goes_after[position] = after;
        firsts[after + 1]++;
    }

    /* A counting sort, which keeps the order of equals. */
    vm_inst *sorted = NEW_SCRATCH(l->space, vm_inst, count);
    for (uint32_t position = 1; position <= count; position++)
        firsts[position] += firsts[position - 1];
    for (uint32_t position = 1; position <= count; position++)
        sorted[firsts[goes_after[position]]++] = l->insts.items[position - 1];
    l->insts = (vm_inst_list){sorted, count, count};
}

/* ---- Descriptors ---- */

static bool is_output_move(const vm_listing *l, const vm_inst *inst)
{
    return inst->op == VM_OP_MOVE && vm_value_at(l, inst->refs[0])->area == VM_OUTPUT;
}

/* Whether a value is `distance` slots past another, in the same area. */
static bool follows(const vm_listing *l, vm_ref first, vm_ref later, uint32_t distance)
{
    const vm_value *x = vm_value_at(l, first);
    const vm_value *y = vm_value_at(l, later);
    return x->area == y->area && y->number == x->number + distance;
}

/* A descriptor is often loaded and then edited. A word that is edited waits in the output that it
 * will become, so that the whole load can be a run. No pointer does, since runs move. */
static void wait_in_outputs(vm_listing *l, vm_ref *homes)
{
    uint32_t *last_uses = NEW_ZEROED(l->space, uint32_t, l->values.count);
    uint32_t *written_at = NEW_ZEROED(l->space, uint32_t, l->outputs);
    vm_ref *outputs = NEW_ZEROED(l->space, vm_ref, l->outputs);
    for (uint32_t position = 1; position <= l->insts.count; position++) {
        const vm_inst *inst = &l->insts.items[position - 1];
        for (uint32_t i = 0; i < inst->count; i++) {
            vm_ref ref = homes[inst->refs[i]] ? homes[inst->refs[i]] : inst->refs[i];
            bool is_pointer = inst->op == VM_OP_FETCH && i >= inst->result_count;
            last_uses[inst->refs[i]] =
                max_u32(last_uses[inst->refs[i]], is_pointer ? UINT32_MAX : position);
            if (i < inst->result_count && vm_value_at(l, ref)->area == VM_OUTPUT) {
                outputs[vm_value_at(l, ref)->number] = ref;
                written_at[vm_value_at(l, ref)->number] = position;
            }
        }
    }
    VM_FOR_EACH_INST (l, inst) {
        uint32_t anchor = 0;
        while (anchor < inst->result_count && !homes[inst->refs[anchor]])
            anchor++;
        if (inst->op != VM_OP_FETCH || anchor == inst->result_count)
            continue;
        uint32_t output = vm_value_at(l, homes[inst->refs[anchor]])->number - anchor;
        for (uint32_t i = 0; i < inst->result_count; i++, output++) {
            vm_ref word = inst->refs[i];
            if (!homes[word] && output < l->outputs && written_at[output] >= last_uses[word] &&
                l->insts.items[written_at[output] - 1].op < VM_ARITHMETIC_COUNT) {
                homes[word] = outputs[output];
                written_at[output] = 0;
            }
        }
    }
}

/* What computes a word writes the output itself, and its other users read it there. */
static void write_in_place(vm_listing *l)
{
    vm_ref *homes = NEW_ZEROED(l->space, vm_ref, l->values.count);
    VM_FOR_EACH_INST (l, inst) {
        if (is_output_move(l, inst) && vm_is_temporary(l, inst->refs[1]) && !homes[inst->refs[1]]) {
            homes[inst->refs[1]] = inst->refs[0];
            *inst = (vm_inst){.op = VM_OP_DROPPED};
        }
    }
    wait_in_outputs(l, homes);
    VM_FOR_EACH_INST (l, inst)
        for (uint32_t i = 0; i < inst->count; i++)
            if (homes[inst->refs[i]])
                inst->refs[i] = homes[inst->refs[i]];
}

/* At the plan's start they are part of its setup, which doesn't run at every draw. */
static void raise_constants(vm_listing *l)
{
    bool *is_written = NEW_ZEROED(l->space, bool, l->values.count);
    vm_inst *sorted = NEW_SCRATCH(l->space, vm_inst, l->insts.count);
    uint32_t count = 0;
    VM_FOR_EACH_INST (l, inst) {
        if (is_output_move(l, inst) && !is_written[inst->refs[0]] &&
            vm_value_at(l, inst->refs[1])->area == VM_CONSTANT) {
            sorted[count++] = *inst;
            *inst = (vm_inst){.op = VM_OP_DROPPED};
        }
        for (uint32_t i = 0; i < inst->result_count; i++)
            is_written[inst->refs[i]] = true;
    }
    VM_FOR_EACH_INST (l, inst)
        if (inst->op != VM_OP_DROPPED)
            sorted[count++] = *inst;
    l->insts = (vm_inst_list){sorted, count, count};
}

static void batch_moves(vm_listing *l)
{
    vm_inst *batch = NULL;
    VM_FOR_EACH_INST (l, inst) {
        if (!is_output_move(l, inst)) {
            batch = inst->op == VM_OP_DROPPED ? batch : NULL;
        } else if (batch && batch->count < VM_MAX_PLACES &&
                   follows(l, batch->refs[0], inst->refs[0], batch->count - 1u)) {
            batch->op = VM_OP_GATHER;
            batch->refs[batch->count++] = inst->refs[1];
            *inst = (vm_inst){.op = VM_OP_DROPPED};
        } else {
            batch = inst;
        }
    }
}

void vm_raise_outputs(vm_listing *l)
{
    if (!l->outputs) {
        raise_writes(l);
        return;
    }
    write_in_place(l);
    raise_constants(l);
    batch_moves(l);
}

/* ---- Copies ---- */

static bool are_in_a_row(const vm_listing *l, const vm_ref *refs, uint32_t count, vm_area area)
{
    for (uint32_t i = 1; i < count; i++)
        if (!follows(l, refs[0], refs[i], i))
            return false;
    return vm_value_at(l, refs[0])->area == area;
}

static void try_input_run(const vm_listing *l, vm_inst *inst)
{
    uint8_t count = (uint8_t)(inst->count - 1);
    if (are_in_a_row(l, inst->refs + 1, count, VM_INPUT))
        *inst = (vm_inst){VM_OP_COPY, count, 1, 2, 0, {inst->refs[0], inst->refs[1]}};
}

static void try_memory_run(const vm_listing *l, vm_inst *inst)
{
    uint8_t count = inst->result_count;
    const vm_ref *operands = inst->refs + count;
    const vm_value *offset = vm_value_at(l, operands[3]);
    const vm_value *extra = vm_value_at(l, operands[4]);
    uint64_t bytes = (uint64_t)(offset->number & ~3u) + extra->number;
    if (inst->flags & VM_FETCH_ALL_OR_NONE && offset->area == VM_CONSTANT &&
        extra->area == VM_CONSTANT && bytes <= UINT32_MAX &&
        are_in_a_row(l, inst->refs, count, VM_OUTPUT))
        *inst = (vm_inst){VM_OP_FETCH_RUN,
                          count,
                          1,
                          4,
                          (uint32_t)bytes,
                          {inst->refs[0], operands[0], operands[1], operands[2]}};
}

static bool have_one_pointer(const vm_inst *x, const vm_inst *y)
{
    return x->refs[1] == y->refs[1] && x->refs[2] == y->refs[2] && x->refs[3] == y->refs[3];
}

static bool continues(const vm_listing *l, const vm_inst *run, const vm_inst *next)
{
    if (run->op != next->op || run->flags + next->flags > VM_MAX_RUN)
        return false;
    if (run->op == VM_OP_COPY)
        return follows(l, run->refs[1], next->refs[1], run->flags);
    return have_one_pointer(run, next) && (uint64_t)run->imm + 4u * run->flags == next->imm;
}

/* Both have the same source, so the whole can run where the earlier one did. */
static vm_inst *join_runs(vm_inst *run, vm_inst *next)
{
    vm_inst whole = *run;
    whole.flags = (uint8_t)(whole.flags + next->flags);
    *run = *next = (vm_inst){.op = VM_OP_DROPPED};
    run = run < next ? run : next;
    *run = whole;
    return run;
}

/* A run may go up to the one before it, since nothing reads its outputs sooner. */
static void chain_runs(vm_listing *l)
{
    enum { MAX_DISTANCE = 64 };
    vm_inst *before = NULL;
    VM_FOR_EACH_INST (l, inst) {
        if (inst->op != VM_OP_FETCH_RUN)
            continue;
        if (!before || inst - before > MAX_DISTANCE || !have_one_pointer(before, inst)) {
            before = inst;
            continue;
        }
        vm_inst run = *inst;
        run.op = VM_OP_FETCH_MORE;
        for (vm_inst *place = inst; place > before + 1; place--)
            *place = place[-1];
        *++before = run;
    }
}

void vm_group_copies(vm_listing *l)
{
    uint32_t *runs = NEW_ZEROED(l->space, uint32_t, l->outputs); /* positions, from 1 */
    VM_FOR_EACH_INST (l, inst) {
        if (inst->op == VM_OP_GATHER)
            try_input_run(l, inst);
        else if (inst->op == VM_OP_FETCH)
            try_memory_run(l, inst);
        if (inst->op == VM_OP_COPY || inst->op == VM_OP_FETCH_RUN)
            runs[vm_value_at(l, inst->refs[0])->number] = (uint32_t)(inst - l->insts.items) + 1;
    }
    vm_inst *run = NULL;
    for (uint32_t output = 0; output < l->outputs;) {
        vm_inst *next = runs[output] ? &l->insts.items[runs[output] - 1] : NULL;
        output += next ? next->flags : 1;
        run = run && next && continues(l, run, next) ? join_runs(run, next) : next;
    }
    chain_runs(l);
}
