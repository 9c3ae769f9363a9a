#include "recompiler/backend_vm/scalarizer.h"
#include "recompiler/ir/syntax.h"

void scalarizer_begin(scalarizer *s, vm_listing *l, const ir_inst *insts, uint32_t count)
{
    *s = (scalarizer){.l = l, .insts = insts, .words = NEW_ZEROED(l->space, word_group, count)};
    /* A guess that spares most of the growing. */
    l->insts.capacity = l->values.capacity = 2 * count + 8 * l->outputs;
    l->insts.items = NEW_SCRATCH(l->space, vm_inst, l->insts.capacity);
    l->values.items = NEW_SCRATCH(l->space, vm_value, l->values.capacity);
    vm_add_value(l, VM_REGISTER, false, 0);
}

vm_ref new_register(scalarizer *s, bool varies)
{
    vm_ref ref = vm_add_value(s->l, VM_REGISTER, varies, 0);
    while (s->fn && s->loop_notes.count <= ref)
        LIST_ADD(s->l->space, s->loop_notes) = (loop_note){s->block, 0};
    return ref;
}

vm_ref load_leaf(scalarizer *s, vm_area area, bool varies, uint32_t number)
{
    vm_ref leaf = vm_add_value(s->l, area, varies, number);
    vm_ref loaded = new_register(s, varies);
    if (s->fn)
        s->loop_notes.items[loaded].block = 0;
    LIST_ADD(s->l->space, s->prologue) = (vm_inst){VM_OP_MOVE, 0, 1, 2, 0, {loaded, leaf}};
    return loaded;
}

vm_ref load_constant(scalarizer *s, uint32_t bits)
{
    if (!bits && !s->zero)
        s->zero = load_leaf(s, VM_CONSTANT, false, 0);
    return bits ? load_leaf(s, VM_CONSTANT, false, bits) : s->zero;
}

static bool is_left_apart(const scalarizer *s, uint32_t from, uint32_t to)
{
    for (uint32_t loop = ir_block_at(s->fn, from)->loop;
         loop != IR_NO_BLOCK && !ir_loop_holds(s->fn, loop, to);
         loop = ir_block_at(s->fn, loop)->outer_loop)
        if (s->uniformity.blocks[loop].rounds == IR_VARIES)
            return true;
    return false;
}

/* Arithmetic writes all lanes, so a loop's later rounds overwrite what a lane left it with. */
vm_ref as_seen_from(scalarizer *s, vm_ref word, uint32_t block)
{
    if (!s->fn || !s->fn->is_per_lane || !is_left_apart(s, s->loop_notes.items[word].block, block))
        return word;
    if (!s->loop_notes.items[word].kept) {
        vm_ref kept = new_register(s, true);
        vm_value_at(s->l, kept)->is_variable = vm_value_at(s->l, kept)->outlives_rounds = true;
        s->loop_notes.items[kept].block = 0;
        s->loop_notes.items[word].kept = kept;
    }
    return s->loop_notes.items[word].kept;
}

vm_ref word_of(scalarizer *s, ir_ref ref, uint32_t index)
{
    vm_ref *word = &s->words[ref].word[index];
    if (!*word) {
        const ir_inst *leaf = &s->insts[ref];
        uint32_t bits = leaf->op == IR_OP_CONST && index < 2 ? leaf->arg[index] : 0;
        *word = load_constant(s, leaf->type == IR_BOOL ? 0 - bits : bits);
    }
    return as_seen_from(s, *word, s->block);
}

bool any_operand_varies(const scalarizer *s, const vm_inst *inst)
{
    bool varies = false;
    for (uint32_t i = inst->result_count; i < inst->count; i++)
        varies |= vm_value_at(s->l, inst->refs[i])->varies;
    return varies;
}

void end_inst(scalarizer *s, vm_inst *inst, bool varies, vm_ref *results)
{
    for (uint32_t i = 0; i < inst->result_count; i++)
        results[i] = inst->refs[i] = new_register(s, varies);
    LIST_ADD(s->l->space, s->l->insts) = *inst;
}

vm_ref compute(scalarizer *s, vm_op op, vm_ref x, vm_ref y, vm_ref z)
{
    vm_inst inst = {(uint8_t)op, 0, 1, z ? 4 : y ? 3 : 2, 0, {0, x, y, z}};
    vm_ref result = 0;
    end_inst(s, &inst, any_operand_varies(s, &inst), &result);
    return result;
}

vm_ref summarize(scalarizer *s, vm_op op, uint32_t imm, vm_ref x, vm_ref y)
{
    vm_inst inst = {(uint8_t)op, 0, 1, y ? 3 : 2, imm, {0, x, y}};
    vm_ref result = 0;
    end_inst(s, &inst, false, &result);
    return result;
}

void scalarize_common(scalarizer *s, ir_ref ref)
{
    const ir_inst *inst = &s->insts[ref];
    vm_ref *words = s->words[ref].word;
    switch (inst->op) {
    case IR_OP_NONE:
    case IR_OP_CONST:
    case IR_OP_UNDEF: return; /* word_of loads these when they are needed */
    case IR_OP_VECTOR:
    case IR_OP_PACK:
        for (uint32_t i = 0; i < word_count_of(inst); i++)
            words[i] = word_of(s, inst->arg[i], 0);
        return;
    case IR_OP_COPY:
        for (uint32_t i = 0; i < word_count_of(inst); i++)
            words[i] = word_of(s, inst->arg[0], i);
        return;
    case IR_OP_EXTRACT: words[0] = word_of(s, inst->arg[0], inst->imm); return;
    case IR_OP_LOW:
    case IR_OP_HIGH: words[0] = word_of(s, inst->arg[0], inst->op == IR_OP_HIGH); return;
    default:
        if (!scalarize_arithmetic(s, ref))
            workspace_fail(s->l->space, GCNSPV_ERROR_UNSUPPORTED, inst->origin,
                           "the VM has no instruction for the IR's %s of a %s",
                           ir_op_names[inst->op], ir_type_names[inst->type]);
    }
}

static void add_keeps(scalarizer *s, const vm_inst *writer, vm_ref running)
{
    for (uint32_t i = 0; i < writer->result_count; i++) {
        vm_ref word = writer->refs[i];
        vm_ref kept = s->loop_notes.items[word].kept;
        if (kept && (writer->op == VM_OP_PHI || !vm_value_at(s->l, word)->is_variable))
            LIST_ADD(s->l->space, s->prologue) =
                (vm_inst){VM_OP_KEEP, 0, 1, 4, 0, {kept, running, word, kept}};
    }
}

void scalarizer_end(scalarizer *s)
{
    vm_listing *l = s->l;
    vm_inst_list *whole = &s->prologue;
    uint32_t room = whole->count + l->insts.count;
    vm_inst *items = NEW_SCRATCH(l->space, vm_inst, room);
    for (uint32_t i = 0; i < whole->count; i++)
        items[i] = whole->items[i];
    *whole = (vm_inst_list){items, whole->count, room};

    vm_ref running = s->fn ? vm_add_value(l, VM_INPUT, true, VM_INPUT_RUNNING) : 0;
    VM_FOR_EACH_INST (l, inst) {
        if (inst->op != VM_OP_PHI)
            LIST_ADD(l->space, *whole) = *inst;
        if (running)
            add_keeps(s, inst, running);
    }
    l->insts = *whole;
}
