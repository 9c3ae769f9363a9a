/* The table of operations, and the bytecode as text. */
#include "recompiler/backend_vm/bytecode.h"

#include <stdio.h>

#include "recompiler/ir/syntax.h"

const vm_op_info vm_ops[VM_OP_COUNT] = {
#define NARROW(name, operands, result) [VM_OP_##name] = {#name, 1, operands},
#define WIDE(name, results, operands, result) [VM_OP_##name] = {#name, results, 2 * (operands)},
#define OP(name) [VM_OP_##name] = {#name, 0, 0},
#include "recompiler/backend_vm/float_ops.def"
#include "recompiler/backend_vm/integer_ops.def"
#include "recompiler/backend_vm/other_ops.def"
};

_Static_assert(VM_OP_COUNT <= 256, "an operation has one byte of the header");

uint64_t vm_area_start(const vm_code *code, bool varies, vm_area area)
{
    uint64_t slots[2] = {0, 0};
    for (uint32_t i = 0; i < VM_AREA_COUNT; i++) {
        slots[false] += varies || i < area ? code->slots[false][i] : 0;
        slots[true] += varies && i < area ? code->slots[true][i] : 0;
    }
    return slots[false] * vm_slot_bytes(code, false) + slots[true] * vm_slot_bytes(code, true);
}

/* Room for the longest name, and for each place as a long one with its separator. */
typedef struct text {
    char characters[64 + 24 * VM_MAX_PLACES];
    size_t length;
} text;

#define ADD(line, ...)                                                       \
    ((line)->length += (size_t)snprintf((line)->characters + (line)->length, \
                                        sizeof((line)->characters) - (line)->length, __VA_ARGS__))

static void add_input(text *line, const vm_code *code, bool varies, uint32_t slot)
{
    static const char *const plan[] = {"code_address.low", "code_address.high", "address_mask"};
    static const char *const uniform[] = {"group_id.x", "group_id.y", "group_id.z", "wave"};
    static const char *const varying[] = {"local_id.x", "local_id.y", "local_id.z", "local_index",
                                          "lane",       "launched",   "running"};
    if (code->lanes == 1 && slot < VM_INPUT_CODE_ADDRESS)
        ADD(line, "user%u", slot);
    else if (code->lanes == 1)
        ADD(line, "%s", plan[slot - VM_INPUT_CODE_ADDRESS]);
    else if (varies || slot < VM_INPUT_DATA)
        ADD(line, "%s", (varies ? varying : uniform)[slot]);
    else
        ADD(line, "data%u", slot - VM_INPUT_DATA);
}

static void add_place(text *line, const vm_code *code, uint32_t place)
{
    bool varies = place & VM_VARIES;
    vm_area area = VM_REGISTER;
    while (place < vm_area_start(code, varies, area))
        area--;
    uint32_t slot =
        (place - (uint32_t)vm_area_start(code, varies, area)) / vm_slot_bytes(code, varies);
    if (area == VM_INPUT)
        add_input(line, code, varies, slot);
    else if (area == VM_CONSTANT)
        ADD(line, code->words[slot] < 256 ? "%u" : "%#x", code->words[slot]);
    else
        ADD(line, "%s%u", area == VM_OUTPUT ? "out" : varies ? "v" : "s", slot);
}

static void add_atomic(text *line, uint32_t kind)
{
    for (const ir_suffix *suffix = ir_suffixes(IR_OP_MODIFY); suffix->name; suffix++)
        if (suffix->mask >> IR_ATOMIC_SHIFT && suffix->bits == kind << IR_ATOMIC_SHIFT)
            ADD(line, ".%s", suffix->name);
}

static void add_details(text *line, const uint32_t *inst)
{
    vm_op op = vm_op_of(inst);
    uint32_t flags = vm_flags(inst);
    bool is_access = op >= VM_OP_READ && op <= VM_OP_MODIFY;
    bool is_run = op == VM_OP_FETCH_RUN || op == VM_OP_FETCH_MORE;
    if (op == VM_OP_MODIFY)
        add_atomic(line, flags >> VM_ATOMIC_SHIFT);
    if (is_access && flags & (VM_ACCESS_BYTE | VM_ACCESS_SHORT))
        ADD(line, flags & VM_ACCESS_BYTE ? ".byte" : ".short");
    if (op == VM_OP_BRANCH && flags & VM_BRANCH_IF_FALSE)
        ADD(line, ".not");
    if (is_run || op == VM_OP_COPY)
        ADD(line, ".%u", flags);

    if (op >= VM_OP_JUMP && op <= VM_OP_BRANCH)
        ADD(line, " @%u", inst[VM_IMM]);
    else if (is_access || is_run || op == VM_OP_BALLOT || op == VM_OP_ROUND)
        ADD(line, " #%u", inst[VM_IMM]);
}

static void write_instruction(text *line, const vm_code *code, const uint32_t *inst)
{
    uint32_t first_operand = VM_FIRST_PLACE + vm_result_count(inst);
    for (uint32_t i = VM_FIRST_PLACE; i < first_operand; i++) {
        add_place(line, code, inst[i]);
        ADD(line, i + 1 < first_operand ? ", " : " = ");
    }
    for (const char *letter = vm_ops[vm_op_of(inst)].name; *letter; letter++)
        ADD(line, "%c", *letter >= 'A' && *letter <= 'Z' ? *letter - 'A' + 'a' : *letter);
    add_details(line, inst);
    for (uint32_t i = first_operand; i < vm_length(inst); i++) {
        ADD(line, i == first_operand ? " " : ", ");
        add_place(line, code, inst[i]);
    }
}

void vm_print(const vm_code *code, gcnspv_line_fn line, void *user)
{
    const uint32_t *end = code->words + code->word_count;
    for (const uint32_t *inst = vm_entry(code); inst < end; inst += vm_length(inst)) {
        text written = {.length = 0};
        write_instruction(&written, code, inst);
        line(user, (uint32_t)(inst - code->words), written.characters);
    }
}
