/* Checks a plan's bytecode that came from outside. It has no jumps, so one sweep does. */
#include "recompiler/backend_vm/bytecode.h"

enum { MAX_SLOTS = 1 << 26, MAX_FETCH_WORDS = 4 };

/* In words of the frame. */
typedef struct frame_bounds {
    uint32_t outputs;
    uint32_t registers;
    uint32_t end;
} frame_bounds;

static bool has_plan_frame(const vm_code *code)
{
    for (uint32_t area = 0; area < VM_AREA_COUNT; area++)
        if (code->slots[true][area] || code->slots[false][area] > MAX_SLOTS)
            return false;
    /* No compiler's frame has slots that its code never names, so a short blob can't ask for much.
     */
    return code->lanes == 1 && code->slots[false][VM_INPUT] == VM_PLAN_INPUTS &&
           code->slots[false][VM_CONSTANT] < code->word_count &&
           code->slots[false][VM_REGISTER] <= code->word_count &&
           code->slots[false][VM_OUTPUT] / VM_MAX_RUN <= code->word_count;
}

static bool run_fits(uint32_t place, uint32_t count, uint32_t end)
{
    return count && place / 4 + count <= end;
}

/* Its places are known to be in the code and in the frame. */
static bool has_right_shape(const uint32_t *inst, const frame_bounds *frame)
{
    const uint32_t *places = inst + VM_FIRST_PLACE;
    uint32_t results = vm_result_count(inst);
    uint32_t operands = vm_length(inst) - VM_FIRST_PLACE - results;
    vm_op op = vm_op_of(inst);
    switch (op) {
    case VM_OP_FETCH: return results - 1 < MAX_FETCH_WORDS && operands == 5;
    case VM_OP_FETCH_RUN:
    case VM_OP_FETCH_MORE:
        return results == 1 && operands == 3 &&
               run_fits(places[0], vm_flags(inst), frame->registers);
    case VM_OP_GATHER: return results == 1 && run_fits(places[0], operands, frame->registers);
    case VM_OP_COPY:
        return results == 1 && operands == 1 &&
               run_fits(places[0], vm_flags(inst), frame->registers) &&
               run_fits(places[1], vm_flags(inst), VM_PLAN_INPUTS);
    default:
        return op < VM_FIRST_FLOAT_OP && results == vm_ops[op].results &&
               operands == vm_ops[op].operands;
    }
}

const char *vm_verify_plan(const vm_code *code, uint32_t *read_count)
{
    if (!has_plan_frame(code))
        return "the plan's frame has a wrong size";
    frame_bounds frame = {.outputs = VM_PLAN_INPUTS + code->slots[false][VM_CONSTANT]};
    frame.registers = frame.outputs + code->slots[false][VM_OUTPUT];
    frame.end = frame.registers + code->slots[false][VM_REGISTER];
    const uint32_t *last = code->words + code->word_count - VM_FIRST_PLACE;
    if (code->word_count - code->slots[false][VM_CONSTANT] < VM_FIRST_PLACE ||
        *last != vm_header(VM_OP_END, 0, 0, 0))
        return "the plan has no end";

    uint32_t count = 1;
    *read_count = 0;
    for (const uint32_t *inst = vm_entry(code); inst != last; inst += vm_length(inst), count++) {
        uint32_t first_operand = VM_FIRST_PLACE + vm_result_count(inst);
        if (vm_length(inst) > (size_t)(last - inst) || vm_length(inst) < first_operand ||
            vm_length(inst) > VM_FIRST_PLACE + VM_MAX_PLACES)
            return "an instruction of the plan has a wrong length";
        for (uint32_t i = VM_FIRST_PLACE; i < vm_length(inst); i++)
            if (inst[i] % 4 || inst[i] / 4 >= frame.end ||
                (i < first_operand && inst[i] / 4 < frame.outputs))
                return "an instruction of the plan names a place that it may not use";
        if (!has_right_shape(inst, &frame))
            return "the plan has an instruction that the one-lane VM lacks";
        *read_count += vm_is_fetch(vm_op_of(inst));
    }
    return count == code->instruction_count ? NULL : "the plan's count of instructions is wrong";
}
