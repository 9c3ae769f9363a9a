/* Evaluates the plan's steps, in order. */
#include <string.h>

#include "recompiler/ir/evaluate.h"
#include "recompiler/resources/descriptor.h"
#include "recompiler/resources/resolve.h"
#include "recompiler/support/bits.h"

enum { ALL_WORDS = 0xf };

static uint64_t number_of(const step_value *value)
{
    return value->words[0] | (uint64_t)value->words[1] << 32;
}

static step_value from_number(uint64_t number, uint32_t unreadable)
{
    return (step_value){{(uint32_t)number, (uint32_t)(number >> 32)}, unreadable ? ALL_WORDS : 0};
}

static step_value compute(const resolution *r, const ir_inst *step)
{
    if (step->op == IR_OP_SELECT && !r->values[step->arg[0]].unreadable)
        return r->values[step->arg[r->values[step->arg[0]].words[0] ? 1 : 2]];
    uint64_t operands[IR_MAX_OPERANDS];
    uint32_t unreadable = 0;
    for (uint32_t i = 0; i < IR_MAX_OPERANDS; i++) {
        operands[i] = number_of(&r->values[step->arg[i]]);
        unreadable |= r->values[step->arg[i]].unreadable;
    }
    uint64_t result = 0;
    /* The plan has no floats, so this fails only where the IR leaves the result open. */
    if (!ir_evaluate(step, (ir_type)r->plan->steps[step->arg[0]].type, operands, &result))
        result = 0;
    return from_number(step->type == IR_B64 ? result : (uint32_t)result, unreadable);
}

/* The address in the first two words, and in the third how many words may be read from it. */
static step_value locate(const resolution *r, const ir_inst *step)
{
    const step_value *base = &r->values[step->arg[0]];
    const step_value *high = &r->values[step->arg[1]];
    const step_value *first = &r->values[step->arg[2]];
    const step_value *second = &r->values[step->arg[3]];
    uint64_t offset = (uint64_t)(first->words[0] & ~3u) + second->words[0];
    uint64_t address = guest_address(base->words[0] & ~3u, high->words[0], POINTER_BITS);
    uint64_t end = UINT64_MAX - 3;
    if (step->op == IR_OP_BUFFER_ADDRESS) {
        address = guest_address(base->words[0] & ~3u, base->words[1], r->buffer_address_bits);
        end = scalar_extent(bit_field(base->words[1], V_STRIDE, V_STRIDE_BITS), base->words[2]);
    }
    step_value place = from_number(address + offset, base->unreadable | high->unreadable |
                                                         first->unreadable | second->unreadable);
    uint64_t words = offset < end ? (end - offset + 3) / 4 : 0;
    place.words[2] = words < 4 ? (uint32_t)words : 4;
    return place;
}

void resolve_note_range(resolution *r, uint64_t address, uint64_t size)
{
    gcnspv_range *last = r->range_count ? &r->ranges[r->range_count - 1] : NULL;
    if (last && last->address + last->size == address)
        last->size += size;
    else
        r->ranges[r->range_count++] = (gcnspv_range){address, size};
}

void resolve_read(resolution *r, const gcnspv_resolve_info *info, uint64_t address, uint32_t *words,
                  uint32_t count)
{
    address = guest_address((uint32_t)address, (uint32_t)(address >> 32), POINTER_BITS);
    resolve_note_range(r, address, count * sizeof(*words));
    if (!info->read || !info->read(info->read_user, address, words, count * sizeof(*words)))
        memset(words, 0, count * sizeof(*words));
}

static step_value load(resolution *r, const gcnspv_resolve_info *info, const ir_inst *step)
{
    const step_value *place = &r->values[step->arg[1]];
    step_value value = {.unreadable = place->unreadable};
    uint32_t count = min_u32(ir_type_words((ir_type)step->type), place->words[2]);
    uint64_t address = guest_address(place->words[0], place->words[1], POINTER_BITS);
    if (value.unreadable || !count)
        return value;
    resolve_note_range(r, address, 4 * count);
    if (info->read && info->read(info->read_user, address, value.words, 4 * count))
        return value;
    /* Only the words that something depends on must be there. */
    for (uint32_t i = 0; i < count; i++) {
        if (!info->read || !info->read(info->read_user, address + 4 * i, &value.words[i], 4)) {
            value.words[i] = 0;
            value.unreadable |= 1u << i;
        }
    }
    return value;
}

static step_value gather_words(const resolution *r, const ir_inst *step)
{
    step_value value = {0};
    for (uint32_t i = 0; i < IR_MAX_OPERANDS; i++) {
        value.words[i] = r->values[step->arg[i]].words[0];
        value.unreadable |= (r->values[step->arg[i]].unreadable & 1) << i;
    }
    return value;
}

static uint32_t read_input(const resolution *r, uint32_t input)
{
    if (input >= IR_INPUT_USER_SGPR)
        return r->user_data[input - IR_INPUT_USER_SGPR];
    return (uint32_t)(r->code_address >> 32 * (input - IR_INPUT_CODE_ADDRESS));
}

static step_value run_step(resolution *r, const gcnspv_resolve_info *info, const ir_inst *step)
{
    switch (step->op) {
    case IR_OP_NONE:
    case IR_OP_CONST: return from_number(ir_const_bits(step), 0);
    case IR_OP_INPUT: return from_number(read_input(r, step->imm), 0);
    case IR_OP_VECTOR: return gather_words(r, step);
    case IR_OP_EXTRACT:
        return from_number(r->values[step->arg[0]].words[step->imm],
                           r->values[step->arg[0]].unreadable >> step->imm & 1);
    case IR_OP_BUFFER_ADDRESS:
    case IR_OP_POINTER_ADDRESS: return locate(r, step);
    case IR_OP_LOAD_INVARIANT: return load(r, info, step);
    default: return compute(r, step);
    }
}

void run_plan(resolution *r, const gcnspv_resolve_info *info)
{
    r->range_count = 0;
    for (uint32_t i = 0; i < r->plan->step_count; i++)
        r->values[i] = run_step(r, info, &r->plan->steps[i]);
}
