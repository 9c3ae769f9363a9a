/* What only a compute shader has: its inputs, its memory, and operations across lanes. */
#include "recompiler/backend_vm/compile.h"
#include "recompiler/backend_vm/scalarizer.h"
#include "recompiler/ir/liveness.h"

static bool scalarize_input(scalarizer *s, ir_ref ref)
{
    uint32_t input = s->insts[ref].imm;
    vm_ref *word = s->words[ref].word;
    if (input < IR_INPUT_LOCAL_ID)
        *word = load_leaf(s, VM_INPUT, false, VM_INPUT_GROUP_ID + input - IR_INPUT_GROUP_ID);
    else if (input <= IR_INPUT_LANE)
        *word = load_leaf(s, VM_INPUT, true, VM_INPUT_LOCAL_ID + input - IR_INPUT_LOCAL_ID);
    else if (input == IR_INPUT_WAVE)
        *word = load_leaf(s, VM_INPUT, false, VM_INPUT_WAVE);
    else if (input == IR_INPUT_LAUNCHED)
        *word = load_leaf(s, VM_INPUT, true, VM_INPUT_LAUNCHED);
    return *word;
}

static void add_words(scalarizer *s, vm_inst *inst, ir_ref operand, uint32_t count)
{
    for (uint32_t i = 0; i < count; i++)
        add_operand(inst, word_of(s, operand, i));
}

static void scalarize_access(scalarizer *s, ir_ref ref, const spirv_memory *memory)
{
    const ir_inst *access = &s->insts[ref];
    if (memory->kind == SPIRV_MEMORY_PUSH) {
        uint32_t input = VM_INPUT_DATA + s->insts[access->arg[1]].arg[0];
        s->words[ref].word[0] = load_leaf(s, VM_INPUT, false, input);
        return;
    }
    bool writes = access->op == IR_OP_WRITE;
    bool modifies = access->op == IR_OP_MODIFY;
    bool is_far = memory->kind == SPIRV_MEMORY_DEVICE;
    uint32_t words = word_count_of(writes ? &s->insts[access->arg[2]] : access);
    vm_op op = writes ? VM_OP_WRITE : modifies ? VM_OP_MODIFY : VM_OP_READ;
    vm_inst inst = begin_inst(op, writes ? 0 : words, access->imm);
    inst.flags = (uint8_t)((access->flags & IR_ACCESS_BYTE ? VM_ACCESS_BYTE : 0) |
                           (access->flags & IR_ACCESS_SHORT ? VM_ACCESS_SHORT : 0) |
                           (is_far ? VM_ACCESS_FAR : 0) |
                           access->flags >> IR_ATOMIC_SHIFT << VM_ATOMIC_SHIFT);
    add_words(s, &inst, access->arg[0], 1);
    add_words(s, &inst, access->arg[1], is_far ? 2 : 1);
    add_words(s, &inst, access->arg[2], writes || modifies ? words : 0);
    add_words(s, &inst, access->arg[3], modifies ? words : 0);
    bool varies = modifies || memory->kind == SPIRV_MEMORY_PRIVATE || any_operand_varies(s, &inst);
    end_inst(s, &inst, varies, s->words[ref].word);
}

static void read_other_lane(scalarizer *s, ir_ref ref)
{
    const ir_inst *inst = &s->insts[ref];
    vm_ref lane = word_of(s, inst->arg[1], 0);
    if (inst->op == IR_OP_READ_FIRST)
        lane = summarize(s, VM_OP_FIRST_LANE, 0, lane, 0);
    bool shuffles = inst->op == IR_OP_SHUFFLE && vm_value_at(s->l, lane)->varies;
    for (uint32_t i = 0; i < word_count_of(inst); i++) {
        vm_ref word = word_of(s, inst->arg[0], i);
        if (vm_value_at(s->l, word)->varies)
            word = shuffles ? compute(s, VM_OP_SHUFFLE, word, lane, 0)
                            : summarize(s, VM_OP_READ_LANE, 0, word, lane);
        s->words[ref].word[i] = word;
    }
}

/* A wave runs in lockstep, so only other waves and other threads need anything. */
static void scalarize_barrier(scalarizer *s, uint32_t order)
{
    if (order & IR_ORDER_WITHOUT_WAITING)
        LIST_ADD(s->l->space, s->l->insts) = begin_inst(VM_OP_FENCE, 0, 0);
    else if (!(order & IR_ORDER_SUBGROUP_ONLY) && s->shader->group_waves > 1)
        LIST_ADD(s->l->space, s->l->insts) = begin_inst(VM_OP_BARRIER, 0, 0);
}

static void scalarize_lane_bit(scalarizer *s, ir_ref ref)
{
    vm_ref low = word_of(s, s->insts[ref].arg[0], 0);
    vm_ref high = word_of(s, s->insts[ref].arg[1], 0);
    s->words[ref].word[0] =
        compute(s, VM_OP_LANE_BIT, low, high, load_leaf(s, VM_INPUT, true, VM_INPUT_LANE));
}

static void scalarize_inst(scalarizer *s, ir_ref ref, const spirv_memory *memories)
{
    const ir_inst *inst = &s->insts[ref];
    switch (inst->op) {
    case IR_OP_PHI: scalarize_phi(s, ref); break;
    case IR_OP_READ:
    case IR_OP_READ_INVARIANT:
    case IR_OP_WRITE:
    case IR_OP_MODIFY: scalarize_access(s, ref, &memories[inst->imm]); break;
    case IR_OP_BARRIER: scalarize_barrier(s, inst->imm); break;
    case IR_OP_LANE_BIT: scalarize_lane_bit(s, ref); break;
    case IR_OP_BALLOT:
    case IR_OP_ANY:
        s->words[ref].word[0] = summarize(s, inst->op == IR_OP_ANY ? VM_OP_ANY : VM_OP_BALLOT,
                                          inst->imm, word_of(s, inst->arg[0], 0), 0);
        break;
    case IR_OP_READ_FIRST:
    case IR_OP_READ_LANE:
    case IR_OP_SHUFFLE: read_other_lane(s, ref); break;
    default:
        if (inst->op != IR_OP_INPUT || !scalarize_input(s, ref))
            scalarize_common(s, ref);
    }
}

void vm_scalarize_wave(vm_listing *l, const pipeline *p, const spirv_memory *memories,
                       uint32_t memory_count)
{
    const ir_function *fn = p->fn;
    uint32_t *private_words = NEW_ZEROED(l->space, uint32_t, memory_count);
    for (uint32_t i = 0; i < memory_count; i++) {
        private_words[i] = memories[i].kind == SPIRV_MEMORY_PRIVATE;
        l->inputs[false] += memories[i].kind == SPIRV_MEMORY_PUSH ? memories[i].words : 0;
    }
    scalarizer s;
    scalarizer_begin(&s, l, fn->insts.items, fn->insts.count);
    s.shader = p->shader;
    s.fn = fn;
    s.flushes = NEW_ZEROED(l->space, flush_note, fn->insts.count);
    ir_find_uniformity(l->space, fn, private_words, &s.uniformity);
    l->label_count = fn->blocks.count;

    const bool *live = ir_find_live(l->space, fn);
    for (ir_ref ref = IR_FIRST_FREE_REF; ref < fn->insts.count; ref++)
        if (live[ref] && ir_has(ir_at(fn, ref), IR_HAS_NO_BLOCK))
            scalarize_inst(&s, ref, memories);
    for (; s.block < fn->blocks.count; s.block++) {
        if (s.block)
            LIST_ADD(l->space, l->insts) = begin_inst(VM_OP_LABEL, 0, s.block);
        IR_FOR_EACH_INST (fn, s.block, ref)
            if (live[ref])
                scalarize_inst(&s, ref, memories);
        scalarize_exit(&s, live);
    }
    scalarizer_end(&s);
}
