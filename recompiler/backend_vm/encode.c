/* Gives each value that owns a slot a place in the frame, and writes the words. */
#include "recompiler/backend_vm/listing.h"

enum { MAX_FRAME_BYTES = 1 << 28 };

static bool is_encoded(const vm_inst *inst)
{
    return inst->op < VM_OP_LABEL;
}

/* Returns each owner's slot in its area, counted from 1. */
static uint32_t *number_slots(const vm_listing *l, vm_code *code, uint32_t *labels)
{
    uint32_t *slots = NEW_ZEROED(l->space, uint32_t, l->values.count);
    VM_FOR_EACH_INST (l, inst) {
        if (inst->op == VM_OP_LABEL)
            labels[inst->imm] = code->word_count;
        if (!is_encoded(inst))
            continue;
        code->instruction_count++;
        code->word_count += VM_FIRST_PLACE + (uint32_t)inst->count;
        for (uint32_t i = 0; i < inst->count; i++) {
            vm_ref owner = vm_value_at(l, inst->refs[i])->owner;
            const vm_value *value = vm_value_at(l, owner);
            if (slots[owner])
                continue;
            bool is_fixed = value->area == VM_INPUT || value->area == VM_OUTPUT;
            slots[owner] = is_fixed ? value->number + 1 : ++code->slots[value->varies][value->area];
        }
    }
    return slots;
}

/* Turns each slot into a place, and writes the constants. */
static void lay_out_frame(const vm_listing *l, const vm_code *code, uint32_t *slots,
                          uint32_t *constants)
{
    uint32_t starts[2][VM_AREA_COUNT];
    uint32_t sizes[2] = {vm_slot_bytes(code, false), vm_slot_bytes(code, true)};
    uint64_t end = 0;
    for (uint32_t varies = 0; varies < 2; varies++) {
        for (uint32_t area = 0; area < VM_AREA_COUNT; area++) {
            starts[varies][area] = (uint32_t)end | (varies ? VM_VARIES : 0);
            end += (uint64_t)code->slots[varies][area] * sizes[varies];
        }
    }
    if (end > MAX_FRAME_BYTES)
        workspace_fail(l->space, GCNSPV_ERROR_LIMIT, GCNSPV_NO_OFFSET,
                       "the bytecode needs more than 256 MiB of registers");
    for (vm_ref ref = 1; ref < l->values.count; ref++) {
        const vm_value *value = vm_value_at(l, ref);
        if (!slots[ref])
            continue;
        if (value->area == VM_CONSTANT)
            constants[slots[ref] - 1] = value->number;
        slots[ref] = starts[value->varies][value->area] + (slots[ref] - 1) * sizes[value->varies];
    }
}

vm_code vm_encode(const vm_listing *l)
{
    vm_code code = {.lanes = l->lanes};
    code.slots[false][VM_INPUT] = l->inputs[false];
    code.slots[true][VM_INPUT] = l->inputs[true];
    code.slots[false][VM_OUTPUT] = l->outputs;
    uint32_t *labels = NEW_SCRATCH(l->space, uint32_t, l->label_count);
    uint32_t *places = number_slots(l, &code, labels);
    uint32_t entry = code.slots[false][VM_CONSTANT];
    code.word_count += entry;
    uint32_t *words = NEW_LASTING(l->space, uint32_t, code.word_count);
    code.words = words;
    lay_out_frame(l, &code, places, words);

    words += entry;
    VM_FOR_EACH_INST (l, inst) {
        if (!is_encoded(inst))
            continue;
        bool jumps = inst->op >= VM_OP_JUMP && inst->op <= VM_OP_BRANCH;
        *words++ = vm_header(inst->op, inst->result_count,
                             (uint32_t)inst->count - inst->result_count, inst->flags);
        *words++ = jumps ? entry + labels[inst->imm] : inst->imm;
        for (uint32_t i = 0; i < inst->count; i++)
            *words++ = places[vm_value_at(l, inst->refs[i])->owner];
    }
    return code;
}
