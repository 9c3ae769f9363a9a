/* Loads, stores and atomics, split into the elements that the host has. */
#include "recompiler/ir/atomic_result.h"
#include "recompiler/lowering/lowering.h"
#include "recompiler/support/bits.h"

static bool is_private(const site *s)
{
    return s->target == TARGET_LOCAL && s->local->kind == SPIRV_MEMORY_PRIVATE;
}

/* Word by word, so that those that nobody reads cost nothing. */
static ir_ref select_words(lowering *l, ir_ref condition, ir_ref x, ir_ref y)
{
    ir_builder *b = l->b;
    ir_type type = ir_type_of(b, x);
    if (type == IR_B64)
        return ir_select(b, condition, x, y == IR_ZERO ? ir_constant(b, IR_B64, 0) : y);
    ir_ref words[IR_MAX_OPERANDS];
    for (uint32_t i = 0; i < ir_type_words(type); i++) {
        ir_ref word = ir_extract(b, x, i);
        words[i] = ir_select(b, condition, word, ir_extract(b, y, i));
    }
    return ir_vector(b, words, ir_type_words(type));
}

ir_ref take_option(lowering *l, ir_ref is_chosen, ir_ref value, ir_ref so_far)
{
    return so_far ? select_words(l, is_chosen, value, so_far) : value;
}

static bool never_changes(const lowering *l, const ir_inst *access, slot place)
{
    const spirv_memory *memory = &l->out->memories.items[place.memory];
    return memory->kind == SPIRV_MEMORY_BUFFER && !spirv_may_change(memory) &&
           !(access->flags & IR_ACCESS_COHERENT);
}

ir_ref host_read(lowering *l, const ir_inst *access, const site *s, ir_ref on, slot place,
                 uint32_t words)
{
    if (l->out->memories.items[place.memory].kind == SPIRV_MEMORY_UNIFORM)
        return read_uniform_buffer(l, place, words);
    /* Loads of one word's bytes or channels can then share it. */
    bool is_invariant =
        access->op == IR_OP_LOAD_INVARIANT || (words == 1 && never_changes(l, access, place));
    ir_inst read = {.op = is_invariant ? IR_OP_READ_INVARIANT : IR_OP_READ,
                    .type = (uint8_t)ir_vector_type(words),
                    .flags = s->target == TARGET_LOCAL ? 0 : access->flags & IR_ACCESS_COHERENT};
    return host_access(l, read, on, place);
}

void host_write(lowering *l, ir_ref on, slot place, ir_ref data)
{
    host_access(l, (ir_inst){.op = IR_OP_WRITE, .arg[2] = data}, on, place);
}

ir_ref first_words(lowering *l, ir_ref element, uint32_t count)
{
    if (count != 3)
        return element;
    ir_ref words[3];
    for (uint32_t i = 0; i < 3; i++)
        words[i] = ir_extract(l->b, element, i);
    return ir_vector(l->b, words, 3);
}

/* Element 0 of a buffer always exists, so a read of one needs no branch, not even for the lanes
 * that are off. */
ir_ref read_element(lowering *l, const ir_inst *access, const site *s, span where, ir_ref ok,
                    uint32_t words)
{
    slot place = find_slot(l, s, where, element_shift(words), ok, SLOT_READ);
    if (s->target == TARGET_PAGES)
        return host_read(l, access, s, ir_and(l->b, access->arg[0], place.ok), place, words);
    if (s->target != TARGET_ARRAY)
        place.index = ir_select(l->b, place.ok, place.index, IR_ZERO);
    ir_ref value = host_read(l, access, s, IR_TRUE, place, words);
    return place.ok == IR_TRUE ? value : select_words(l, place.ok, value, IR_ZERO);
}

void write_element(lowering *l, const ir_inst *access, const site *s, span where, ir_ref ok,
                   ir_ref data)
{
    uint32_t shift = element_shift(ir_type_words(ir_type_of(l->b, data)));
    slot place = find_slot(l, s, where, shift, ok, SLOT_WRITE);
    host_write(l, ir_and(l->b, access->arg[0], place.ok), place, data);
}

/* Replaces part of a word, whose other parts other lanes may be storing to. */
void write_bits(lowering *l, const ir_inst *access, const site *s, span where, ir_ref ok,
                ir_ref mask, ir_ref bits)
{
    ir_builder *b = l->b;
    if (is_private(s)) {
        ir_ref old = read_element(l, access, s, where, ok, 1);
        write_element(l, access, s, where, ok, ir_or(b, ir_and(b, old, ir_not(b, mask)), bits));
        return;
    }
    slot place = find_slot(l, s, where, 2, ok, SLOT_MODIFY);
    ir_inst merge = {.op = IR_OP_MODIFY,
                     .type = IR_B32,
                     .flags = IR_ATOMIC_MASK_OR << IR_ATOMIC_SHIFT,
                     .arg = {[2] = mask, bits}};
    host_access(l, merge, ir_and(l->b, access->arg[0], place.ok), place);
}

/* Where a byte or a short starts in its word. A short ignores its address's lowest bit. */
static ir_ref first_bit(lowering *l, const site *s, span where, uint32_t bytes)
{
    ir_ref byte = ir_binary_u32(l->b, IR_OP_AND, byte_in_word(l, s, where), 4 - bytes);
    return ir_binary_u32(l->b, IR_OP_SHL, byte, 3);
}

void write_narrow(lowering *l, const ir_inst *access, const site *s, span where, ir_ref ok,
                  uint32_t bytes, ir_ref data)
{
    ir_builder *b = l->b;
    uint64_t feature = bytes == 1 ? GCNSPV_FEATURE_STORAGE_8BIT : GCNSPV_FEATURE_STORAGE_16BIT;
    if (s->target == TARGET_BINDING && l->host->features & feature) {
        slot place = find_slot(l, s, where, bytes - 1, ok, SLOT_WRITE);
        ir_inst write = {.op = IR_OP_WRITE,
                         .flags = bytes == 1 ? IR_ACCESS_BYTE : IR_ACCESS_SHORT,
                         .arg[2] = data};
        host_access(l, write, ir_and(l->b, access->arg[0], place.ok), place);
        return;
    }
    ir_ref position = first_bit(l, s, where, bytes);
    ir_ref ones = ir_u32(b, low_bits(8 * bytes));
    ir_ref mask = ir_binary(b, IR_OP_SHL, ones, position);
    write_bits(l, access, s, where, ok, mask,
               ir_binary(b, IR_OP_SHL, ir_and(b, data, ones), position));
}

static ir_ref lower_narrow(lowering *l, const ir_inst *access, site *s, uint32_t bytes)
{
    ir_ref ok = check_bytes(l, s, 0, bytes);
    span where = locate(l, s, 0);
    if (access->op == IR_OP_STORE) {
        write_narrow(l, access, s, where, ok, bytes, access->arg[2]);
        return IR_NONE;
    }
    ir_ref word = read_element(l, access, s, where, ok, 1);
    ir_ref position = first_bit(l, s, where, bytes);
    return ir_ternary(l->b, IR_OP_UBFE, word, position, ir_u32(l->b, 8 * bytes));
}

/* Whether the host can take the words as one element. */
static bool is_one_element(lowering *l, const ir_inst *access, site *s, ir_ref ok, uint32_t words)
{
    uint32_t shift = element_shift(words);
    if (s->target != TARGET_BINDING || s->buffer.swizzles != IR_FALSE ||
        bit_field(s->facts, KEY_ALIGNMENT, 3) < shift ||
        (words == 3 && access->op == IR_OP_STORE) || site_alignment(l, s) < shift)
        return false;
    ir_ref first = ok ? ok : check_bytes(l, s, 0, 4);
    return ok || first == check_bytes(l, s, 4 * (words - 1), 4);
}

ir_ref move_words(lowering *l, const ir_inst *access, site *s, ir_ref ok, uint32_t count,
                  ir_ref data)
{
    ir_builder *b = l->b;
    ir_ref words[IR_MAX_OPERANDS] = {IR_NONE};
    bool is_unchecked = ok ? ok == IR_TRUE : s->valid == IR_TRUE && !has_own_checks(s);
    if (is_unchecked && move_plain_words(l, access, s, count, data, words))
        return words[0];
    s->has_one_check = ok || !has_own_checks(s);
    s->last_skip = 4 * (count - 1);
    uint32_t step = count > 1 && is_one_element(l, access, s, ok, count) ? count : 1;
    for (uint32_t i = 0; i < count; i += step) {
        ir_ref inside = ok ? ok : check_bytes(l, s, 4 * i, 4);
        span where = locate(l, s, 4 * i);
        if (data)
            write_element(l, access, s, where, inside,
                          step == count ? data : ir_extract(b, data, i));
        else
            words[i] = read_element(l, access, s, where, inside, step == 3 ? 4 : step);
    }
    if (data)
        return IR_NONE;
    return step == count ? first_words(l, words[0], count) : ir_vector(b, words, count);
}

static ir_ref move_run(lowering *l, const ir_inst *access, slot first, uint32_t count)
{
    ir_ref words[IR_MAX_OPERANDS] = {IR_NONE};
    bool is_store = access->op == IR_OP_STORE;
    for (uint32_t i = 0; i < count; i++) {
        slot place = {first.memory, plus(l, first.index, i), IR_TRUE};
        ir_inst move = {.op = IR_OP_READ, .type = IR_B32};
        if (is_store)
            move = (ir_inst){.op = IR_OP_WRITE, .arg[2] = ir_extract(l->b, access->arg[2], i)};
        words[i] = host_access(l, move, is_store ? access->arg[0] : IR_TRUE, place);
    }
    return is_store ? IR_NONE : ir_vector(l->b, words, count);
}

static ir_ref move_pairs(lowering *l, const ir_inst *access, slot first, uint32_t count)
{
    ir_ref words[IR_MAX_OPERANDS] = {IR_NONE};
    bool is_store = access->op == IR_OP_STORE;
    if (count % 2)
        lowering_refuse(l, "the plan has LDS in pairs of words, and an access is not");
    for (uint32_t i = 0; is_store && i < count; i++)
        words[i] = ir_extract(l->b, access->arg[2], i);
    for (uint32_t i = 0; i < count; i += 2) {
        slot place = {first.memory, plus(l, first.index, i / 2), IR_TRUE};
        ir_inst move = {.op = IR_OP_READ, .type = IR_B32X2};
        if (is_store)
            move = (ir_inst){.op = IR_OP_WRITE, .arg[2] = ir_vector(l->b, words + i, 2)};
        ir_ref pair = host_access(l, move, is_store ? access->arg[0] : IR_TRUE, place);
        for (uint32_t word = 0; !is_store && word < 2; word++)
            words[i + word] = ir_extract(l->b, pair, word);
    }
    return is_store ? IR_NONE : ir_vector(l->b, words, count);
}

static ir_ref lower_words(lowering *l, const ir_inst *access, site *s, uint32_t count)
{
    slot first;
    slot_purpose purpose = access->op == IR_OP_STORE ? SLOT_WRITE : SLOT_READ;
    if (s->target == TARGET_LOCAL && s->local->has_pairs)
        return move_pairs(l, access, find_pairs(l, s, count, purpose), count);
    if (s->target == TARGET_LOCAL && find_local_run(l, s, count, purpose, &first))
        return move_run(l, access, first, count);
    return move_words(l, access, s, IR_NONE, count, access->arg[2]);
}

/* No other lane can see it, so it is a load and a store. */
static ir_ref modify_private(lowering *l, const ir_inst *access, site *s, uint32_t bytes)
{
    if (bytes != 4)
        lowering_refuse(l, "a 64-bit atomic on scratch would reach another lane's word");
    ir_ref ok = check_bytes(l, s, 0, bytes);
    ir_ref old = move_words(l, access, s, ok, 1, IR_NONE);
    move_words(l, access, s, ok, 1, ir_atomic_result(l->b, access, old));
    return old;
}

static ir_ref lower_atomic(lowering *l, const ir_inst *access, site *s, uint32_t bytes)
{
    if (is_private(s))
        return modify_private(l, access, s, bytes);
    ir_ref ok = check_bytes(l, s, 0, bytes);
    span where = locate(l, s, 0);
    slot place = find_slot(l, s, where, element_shift(bytes / 4), ok, SLOT_MODIFY);
    ir_inst modify = *access;
    modify.op = IR_OP_MODIFY;
    /* A robust host drops what is outside, and only its result is unspecified. */
    if (bytes == 4 && is_single_atomic(access) && host_checks_range(l, s)) {
        ir_ref old =
            host_access(l, modify, access->arg[0], find_slot(l, s, where, 2, ok, SLOT_WRITE));
        return ir_select(l->b, place.ok, old, IR_ZERO);
    }
    return host_access(l, modify, ir_and(l->b, access->arg[0], place.ok), place);
}

static ir_ref zero_of(lowering *l, ir_type type)
{
    static const ir_ref zeros[IR_MAX_OPERANDS] = {IR_ZERO, IR_ZERO, IR_ZERO, IR_ZERO};
    if (type == IR_VOID)
        return IR_NONE;
    return type == IR_B64 ? ir_constant(l->b, type, 0)
                          : ir_vector(l->b, zeros, ir_type_words(type));
}

static ir_ref lower_at(lowering *l, const ir_inst *access, const ir_inst *address,
                       uint32_t resource)
{
    site s;
    open_site(l, access, address, resource, &s);
    if (access->imm)
        return lower_formatted(l, access, &s);
    if (s.target == TARGET_NOTHING)
        return zero_of(l, (ir_type)access->type);
    uint32_t bytes = access_bytes(access, access_type(l->b->fn, access));
    if (access->op == IR_OP_ATOMIC)
        return lower_atomic(l, access, &s, bytes);
    return bytes < 4 ? lower_narrow(l, access, &s, bytes) : lower_words(l, access, &s, bytes / 4);
}

static ir_ref lower_choice(lowering *l, ir_inst *access, const ir_inst *address)
{
    const uint32_t *list = l->plan->choices + address->imm;
    ir_ref on = access->arg[0];
    ir_ref result = IR_NONE;
    for (uint32_t i = 0; i < list[0]; i++) {
        ir_ref is_chosen = ir_binary_u32(l->b, IR_OP_IEQ, address->arg[0], i);
        access->arg[0] = ir_and(l->b, on, is_chosen);
        ir_ref value = lower_at(l, access, address, list[1 + i]);
        result = take_option(l, is_chosen, value, result);
    }
    return result;
}

ir_ref lower_access(lowering *l, ir_inst *access)
{
    const ir_inst *address = &l->addresses.items[access->arg[1]];
    if (access->arg[0] == IR_FALSE)
        return zero_of(l, (ir_type)access->type);
    if (address_route_of(address) == ROUTE_CHOICE)
        return lower_choice(l, access, address);
    ir_ref value = lower_at(l, access, address, address->imm);
    if (address->flags & IR_ADDRESS_TABLE)
        LIST_ADD(l->space, l->table_reads) = (table_read){value, address->arg[2]};
    return value;
}
