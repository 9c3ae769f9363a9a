#include "recompiler/ir/builder.h"

#include <string.h>

#include "recompiler/ir/bounds.h"
#include "recompiler/ir/fold.h"
#include "recompiler/support/bits.h"

/* Rules call the builder, and guest code decides how long they could go on. */
enum { MAX_FOLD_DEPTH = 12 };

/* An instruction's identity is three words: op, type, flags and imm, then its operands. */
_Static_assert(offsetof(ir_inst, max) == 3 * sizeof(uint64_t), "it ends with the operands");

static inline uint64_t word_of(const ir_inst *inst, size_t index)
{
    uint64_t word = 0;
    memcpy(&word, (const char *)inst + index * sizeof(word), sizeof(word));
    return word;
}

static inline uint64_t head_of(const ir_inst *inst)
{
    static const ir_inst not_identity = {.low_zeros = 0x7f, .is_settled = true};
    return word_of(inst, 0) & ~word_of(&not_identity, 0);
}

static inline uint32_t first_slot(const ir_builder *b, const ir_inst *inst)
{
    uint64_t mixed = (head_of(inst) + word_of(inst, 2)) * 0x2545f491u + word_of(inst, 1);
    return (uint32_t)(mixed * 0x9e3779b97f4a7c15u >> b->numbered_shift);
}

/* The slot that holds an equal instruction, or else the empty one where it belongs. */
static inline ir_ref *find_slot_from(const ir_builder *b, const ir_inst *inst, uint32_t index)
{
    for (; b->numbered[index]; index = (index + 1) & b->numbered_mask) {
        const ir_inst *other = ir_at(b->fn, b->numbered[index]);
        if (word_of(other, 1) == word_of(inst, 1) && head_of(other) == head_of(inst) &&
            word_of(other, 2) == word_of(inst, 2))
            break;
    }
    return &b->numbered[index];
}

static inline ir_ref *find_slot(const ir_builder *b, const ir_inst *inst)
{
    return find_slot_from(b, inst, first_slot(b, inst));
}

NOT_INLINED static void resize_table(ir_builder *b, uint32_t size)
{
    const ir_ref *old = b->numbered;
    uint32_t old_size = old ? b->numbered_mask + 1 : 0;
    b->numbered = NEW_ZEROED(b->space, ir_ref, size);
    b->numbered_mask = size - 1;
    b->numbered_shift = 64 - trailing_zeros(size);
    b->numbered_room = (size - old_size) / 4 * 3;
    for (uint32_t i = 0; i < old_size; i++)
        if (old[i])
            *find_slot(b, ir_at(b->fn, old[i])) = old[i];
}

static inline ir_known_word *find_word(const ir_builder *b, uint32_t value)
{
    uint32_t index = ir_word_hash(value) & b->word_mask;
    while (b->words[index].bits && b->words[index].bits != value)
        index = (index + 1) & b->word_mask;
    return &b->words[index];
}

NOT_INLINED static void resize_words(ir_builder *b, uint32_t size)
{
    const ir_known_word *old = b->words;
    uint32_t old_size = old ? b->word_mask + 1 : 0;
    b->words = NEW_ZEROED(b->space, ir_known_word, size);
    b->word_mask = size - 1;
    b->word_room = (size - old_size) / 2;
    for (uint32_t i = 0; i < old_size; i++)
        if (old[i].bits)
            *find_word(b, old[i].bits) = old[i];
}

/* An instruction in the old array stays readable. */
void ir_grow_array(ir_builder *b)
{
    ir_function *fn = b->fn;
    fn->insts.items = workspace_grow(b->space, &b->space->lasting, fn->insts.items,
                                     &fn->insts.capacity, sizeof(ir_inst));
}

NOT_INLINED static void make_room(ir_builder *b)
{
    if (b->fn->insts.count == b->fn->insts.capacity)
        ir_grow_array(b);
    if (!b->numbered_room)
        resize_table(b, (b->numbered_mask + 1) * 2);
}

/* Clearing a kilobyte costs less than a few collisions. */
static uint32_t table_size(uint32_t count, size_t entry_size)
{
    return fill_below(min_u32(2 * count, 1u << 14) | (uint32_t)(1024 / entry_size - 1)) + 1;
}

void ir_builder_init_for(ir_builder *b, workspace *space, ir_function *fn, uint32_t numbered_count,
                         uint32_t constant_count)
{
    *b = (ir_builder){.space = space, .fn = fn, .origin = GCNSPV_NO_OFFSET};
    resize_table(b, table_size(numbered_count, sizeof(*b->numbered)));
    resize_words(b, table_size(constant_count, sizeof(*b->words)));
}

void ir_builder_init(ir_builder *b, workspace *space, ir_function *fn)
{
    uint32_t room = fn->insts.capacity;
    ir_builder_init_for(b, space, fn, room / 3, min_u32(room / 6, 48 + room / 32));
}

/* NOLINTBEGIN(misc-no-recursion): the second try has room */

NOT_INLINED static ir_ref find_word_in_more_room(ir_builder *b, uint32_t value)
{
    if (!b->word_room)
        resize_words(b, (b->word_mask + 1) * 2);
    make_room(b);
    return ir_find_word(b, value);
}

ir_ref ir_find_word(ir_builder *b, uint32_t value)
{
    ir_known_word *known = find_word(b, value);
    if (known->bits)
        return known->ref;
    ir_function *fn = b->fn;
    if (!b->word_room || fn->insts.count == fn->insts.capacity)
        return find_word_in_more_room(b, value);
    ir_ref ref = fn->insts.count++;
    b->word_room--;
    *known = (ir_known_word){value, ref};
    *ir_at(fn, ref) = (ir_inst){.op = IR_OP_CONST,
                                .type = IR_B32,
                                .low_zeros = trailing_zeros(value) & 63,
                                .is_settled = true,
                                .arg = {value},
                                .max = value,
                                .origin = b->origin};
    fn->last_of[IR_OP_CONST] = ref;
    return ref;
}

/* NOLINTEND(misc-no-recursion) */

void ir_builder_enter(ir_builder *b, uint32_t block)
{
    b->block = block;
    b->dominance_position = ir_block_at(b->fn, block)->dominance_first;
}

/* For when there is room. */
static inline ir_ref put(ir_builder *b, const ir_inst *inst, bool is_leaf, bool is_settled)
{
    ir_function *fn = b->fn;
    const ir_ref ref = fn->insts.count;
    const uint32_t block = is_leaf ? 0 : b->block, origin = b->origin;
    ir_inst *added = is_leaf ? ir_at(fn, ref) : ir_link_next(b);
    fn->insts.count = ref + 1;
    fn->last_of[inst->op] = ref;
    memcpy(added, inst, offsetof(ir_inst, origin));
    added->origin = origin;
    added->block = block;
    added->next = IR_NONE;
    added->is_settled = is_settled;
    return ref;
}

static inline bool lacks_room(const ir_builder *b)
{
    return b->fn->insts.count == b->fn->insts.capacity || !b->numbered_room;
}

static inline ir_ref append(ir_builder *b, const ir_inst *inst, bool is_settled)
{
    if (lacks_room(b))
        make_room(b);
    return put(b, inst, false, is_settled);
}

NOT_INLINED static ir_ref build_leaf(ir_builder *b, const ir_inst *inst)
{
    if (inst->op == IR_OP_CONST && inst->type == IR_BOOL)
        return inst->arg[0] ? IR_TRUE : IR_FALSE;
    if (inst->op == IR_OP_CONST && inst->type == IR_B32)
        return ir_u32(b, inst->arg[0]);
    if (inst->op == IR_OP_INPUT && inst->type == IR_B32 && !inst->max)
        return IR_ZERO;
    if (lacks_room(b))
        make_room(b);
    ir_ref *slot = find_slot(b, inst);
    b->numbered_room -= !*slot;
    return *slot = *slot ? *slot : put(b, inst, true, true);
}

static bool is_available(const ir_builder *b, ir_ref ref)
{
    const ir_block *home = ir_block_at(b->fn, ir_at(b->fn, ref)->block);
    return home->dominance_first <= b->dominance_position &&
           b->dominance_position <= home->dominance_last;
}

/* Each of these ends in the next, and makes no other call, so that none has registers to save. */

NOT_INLINED static ir_ref number_at(ir_builder *b, const ir_inst *inst, ir_ref *slot)
{
    *slot = b->fn->insts.count;
    return put(b, inst, false, true);
}

NOT_INLINED static ir_ref number_from(ir_builder *b, const ir_inst *inst, uint32_t index)
{
    ir_ref *slot = find_slot_from(b, inst, index);
    if (!*slot)
        b->numbered_room--;
    else if (is_available(b, *slot))
        return *slot;
    return number_at(b, inst, slot);
}

NOT_INLINED static ir_ref number_in_more_room(ir_builder *b, const ir_inst *inst)
{
    make_room(b);
    return number_from(b, inst, first_slot(b, inst));
}

NOT_INLINED static ir_ref number(ir_builder *b, const ir_inst *inst)
{
    if (SELDOM(lacks_room(b)))
        return number_in_more_room(b, inst);
    uint32_t index = first_slot(b, inst);
    if (b->numbered[index])
        return number_from(b, inst, index);
    b->numbered_room--;
    b->numbered[index] = b->fn->insts.count;
    return put(b, inst, false, true);
}

NOT_INLINED static ir_ref add_unnumbered(ir_builder *b, const ir_inst *inst)
{
    return append(b, inst, true);
}

NOT_INLINED static ir_ref add_notable(ir_builder *b, const ir_inst *inst, bool is_pure)
{
    if (!b->fn->notable.items)
        return is_pure ? number(b, inst) : add_unnumbered(b, inst);
    const ir_ref first_new = b->fn->insts.count;
    const ir_ref ref = is_pure ? number(b, inst) : add_unnumbered(b, inst);
    if (ref == first_new)
        ir_note_notable(b->space, b->fn, ref);
    return ref;
}

/* `op` and `properties` are those of `inst`. */
static ALWAYS_INLINED ir_ref build_as(ir_builder *b, ir_inst *inst, ir_op op, unsigned properties)
{
    if (properties & IR_HAS_NO_BLOCK)
        return build_leaf(b, inst);
    ir_ref x = inst->arg[0], y = inst->arg[1];
    bool starts_with_constant = properties & IR_ARITHMETIC && ir_is_const(b->fn, x);
    if (properties & IR_COMMUTES && (x > y || starts_with_constant) && !ir_is_const(b->fn, y)) {
        inst->arg[0] = y;
        inst->arg[1] = x;
        starts_with_constant = false;
    }
    ir_ref folded = IR_NONE;
    if (starts_with_constant && op != IR_OP_SELECT && (folded = ir_fold_constants(b, inst)))
        return folded;
    if (ir_rules[op] && b->fold_depth < MAX_FOLD_DEPTH) {
        b->fold_depth++;
        folded = ir_rules[op](b, inst);
        b->fold_depth--;
        if (folded)
            return folded;
    }
    if (properties & IR_GIVES_FLOAT) {
        set_bounds(inst, UINT32_MAX, 0);
    } else if (!(properties & IR_COMPARES) && inst->type == IR_B32) {
        ir_find_bounds(b->fn, inst, op);
        if (!inst->max && !(properties & IR_EFFECT))
            return IR_ZERO;
    }
    if (ir_is_notable(op))
        return add_notable(b, inst, properties & IR_PURE);
    return properties & IR_PURE ? number(b, inst) : add_unnumbered(b, inst);
}

/* Each operation gets its own copy, with only the steps that it needs. */
#define OP(name, count, properties)                          \
    static ir_ref build_##name(ir_builder *b, ir_inst *inst) \
    {                                                        \
        return build_as(b, inst, IR_OP_##name, properties);  \
    }
#include "recompiler/ir/alu_ops.def"
#include "recompiler/ir/core_ops.def"
#undef OP

const ir_op_builder ir_builders[IR_OP_COUNT] = {
#define OP(name, count, properties) [IR_OP_##name] = build_##name,
#include "recompiler/ir/alu_ops.def"
#include "recompiler/ir/core_ops.def"
#undef OP
};

ir_ref ir_build(ir_builder *b, const ir_inst *inst)
{
    ir_inst copy = *inst;
    return ir_build_in_place(b, &copy);
}

ir_ref ir_append(ir_builder *b, const ir_inst *inst)
{
    ir_ref ref = append(b, inst, false);
    ir_at(b->fn, ref)->max = UINT32_MAX;
    ir_note_if_notable(b->space, b->fn, (ir_op)inst->op);
    return ref;
}

ir_ref ir_copy_phi(ir_builder *b, const ir_inst *old)
{
    ir_ref last = ir_block_at(b->fn, b->block)->last;
    ir_ref phi = ir_add_phi(b->space, b->fn, b->block, last, (ir_type)old->type);
    ir_at(b->fn, phi)->max = old->max;
    ir_at(b->fn, phi)->low_zeros = old->low_zeros;
    return phi;
}

/* What the values all equal, taking an undefined one to be whatever suits. */
static ir_ref common_value(const ir_function *fn, uint32_t block, const ir_ref *values)
{
    ir_ref defined = IR_NONE;
    ir_ref undefined = IR_NONE;
    for (uint32_t i = ir_block_at(fn, block)->predecessor_count; i-- > 0;) {
        if (ir_at(fn, values[i])->op == IR_OP_UNDEF)
            undefined = values[i];
        else if (defined && defined != values[i])
            return IR_NONE;
        else
            defined = values[i];
    }
    if (!defined || !undefined)
        return defined ? defined : undefined;
    return ir_dominates(fn, ir_at(fn, defined)->block, block) ? defined : IR_NONE;
}

ir_ref ir_join_values(ir_builder *b, uint32_t block, ir_ref anchor, const ir_ref *values)
{
    ir_function *fn = b->fn;
    ir_ref ref = common_value(fn, block, values);
    if (ref)
        return ref;
    ref = ir_add_phi(b->space, fn, block, anchor, ir_type_of(b, values[0]));
    ir_inst *phi = ir_at(fn, ref);
    ir_ref *operands = ir_phi_operands(fn, phi);
    uint32_t max = 0;
    uint32_t low_zeros = 32;
    for (uint32_t i = ir_block_at(fn, block)->predecessor_count; i-- > 0;) {
        const ir_inst *value = ir_at(fn, operands[i] = values[i]);
        max = max_u32(max, value->max);
        low_zeros = min_u32(low_zeros, value->low_zeros);
    }
    phi->max = max;
    phi->low_zeros = low_zeros & 63;
    return ref;
}

ir_ref ir_masked_write(ir_builder *b, ir_ref lanes, ir_ref latest, ir_ref old)
{
    const ir_inst *x = ir_at(b->fn, latest);
    const ir_inst *y = ir_at(b->fn, old);
    uint8_t test = ir_at(b->fn, lanes)->op;
    if (latest == old || (test != IR_OP_AND && test != IR_OP_PHI) || x->arg[0] == lanes ||
        y->arg[0] == lanes)
        return ir_select(b, lanes, latest, old);
    ir_inst select = {.op = IR_OP_SELECT,
                      .type = IR_B32,
                      .low_zeros = min_u32(x->low_zeros, y->low_zeros) & 63,
                      .arg = {lanes, latest, old},
                      .max = max_u32(x->max, y->max)};
    return append(b, &select, true);
}

ir_ref ir_constant(ir_builder *b, ir_type type, uint64_t bits)
{
    if (type == IR_B32)
        return ir_u32(b, (uint32_t)bits);
    uint32_t low = type == IR_BOOL ? (uint32_t)bits & 1 : (uint32_t)bits;
    ir_inst inst = {.op = IR_OP_CONST,
                    .type = (uint8_t)type,
                    .low_zeros = trailing_zeros(low) & 63,
                    .arg = {low, type == IR_B64 ? (uint32_t)(bits >> 32) : 0},
                    .max = low};
    return build_leaf(b, &inst);
}

ir_ref ir_undef(ir_builder *b, ir_type type)
{
    return build_leaf(b, &(ir_inst){.op = IR_OP_UNDEF, .type = (uint8_t)type, .max = UINT32_MAX});
}

ir_ref ir_read_input(ir_builder *b, uint32_t input, uint32_t max)
{
    uint8_t type = (uint8_t)ir_input_type(input);
    return build_leaf(b, &(ir_inst){.op = IR_OP_INPUT, .type = type, .imm = input, .max = max});
}

ir_ref ir_typed(ir_builder *b, ir_op op, ir_type type, ir_ref x, ir_ref y, ir_ref z)
{
    ir_inst inst = {.op = (uint8_t)op, .type = (uint8_t)type, .arg = {x, y, z}};
    return ir_build_in_place(b, &inst);
}

ir_ref ir_with_imm(ir_builder *b, ir_op op, ir_type type, ir_ref x, uint32_t imm)
{
    ir_inst inst = {.op = (uint8_t)op, .type = (uint8_t)type, .imm = imm, .arg = {x}};
    return ir_build_in_place(b, &inst);
}

ir_ref ir_ternary(ir_builder *b, ir_op op, ir_ref x, ir_ref y, ir_ref z)
{
    return ir_typed(b, op, ir_ops[op].properties & IR_COMPARES ? IR_BOOL : ir_type_of(b, x), x, y,
                    z);
}

ir_ref ir_binary(ir_builder *b, ir_op op, ir_ref x, ir_ref y)
{
    return ir_ternary(b, op, x, y, IR_NONE);
}

ir_ref ir_unary(ir_builder *b, ir_op op, ir_ref x)
{
    return ir_ternary(b, op, x, IR_NONE, IR_NONE);
}

ir_ref ir_binary_u32(ir_builder *b, ir_op op, ir_ref x, uint32_t constant)
{
    uint32_t first = 0;
    ir_ref folded = ir_match_u32(b, x, &first) ? ir_fold_words(b, op, first, constant) : IR_NONE;
    return folded ? folded : ir_ternary(b, op, x, ir_u32(b, constant), IR_NONE);
}

ir_ref ir_vector(ir_builder *b, const ir_ref *words, uint32_t count)
{
    if (count == 1)
        return words[0];
    ir_inst inst = {.op = IR_OP_VECTOR, .type = (uint8_t)ir_vector_type(count)};
    for (uint32_t i = 0; i < count; i++)
        inst.arg[i] = words[i];
    return ir_build_in_place(b, &inst);
}

ir_ref ir_extract(ir_builder *b, ir_ref vector, uint32_t word)
{
    const ir_inst *whole = ir_at(b->fn, vector);
    if (whole->type == IR_B32)
        return vector;
    if (whole->op == IR_OP_VECTOR)
        return whole->arg[word];
    return ir_with_imm(b, IR_OP_EXTRACT, IR_B32, vector, word);
}

ir_ref ir_split_load(ir_builder *b, ir_ref vector, uint32_t count)
{
    ir_function *fn = b->fn;
    while (SELDOM(fn->insts.capacity - fn->insts.count < count))
        ir_grow_array(b);
    const ir_ref first = fn->insts.count;
    const ir_inst model = {.op = IR_OP_EXTRACT,
                           .type = IR_B32,
                           .is_settled = true,
                           .arg = {vector},
                           .max = UINT32_MAX,
                           .origin = b->origin,
                           .block = b->block};
    ir_inst *words = ir_at(fn, first);
    for (uint32_t i = 0; i < count; i++) {
        words[i] = model;
        words[i].imm = i;
        words[i].next = first + i + 1;
    }
    fn->last_of[IR_OP_EXTRACT] = first + count - 1;
    ir_link_run(b, first + count);
    return first;
}

ir_ref ir_field(ir_builder *b, ir_op op, ir_ref x, uint32_t first_bit, uint32_t bit_count)
{
    uint32_t word = 0;
    if (first_bit == 0 && bit_count == 32)
        return x;
    if (op == IR_OP_UBFE && first_bit < 32 && ir_match_u32(b, x, &word))
        return ir_u32(b, word >> first_bit & low_bits(bit_count));
    ir_ref first = ir_u32(b, first_bit);
    return ir_ternary(b, op, x, first, ir_u32(b, bit_count));
}

ir_ref ir_has_bit(ir_builder *b, ir_ref value, uint32_t bit)
{
    ir_ref masked = ir_binary_u32(b, IR_OP_AND, value, 1u << bit);
    return ir_not(b, ir_binary(b, IR_OP_IEQ, masked, IR_ZERO));
}

ir_ref ir_bit_as_word(ir_builder *b, ir_ref bit, uint32_t word)
{
    return ir_select(b, bit, ir_u32(b, word), IR_ZERO);
}

ir_ref ir_mask_bit(ir_builder *b, ir_ref low, ir_ref high, ir_ref lane)
{
    ir_ref word = high ? ir_select(b, ir_binary_u32(b, IR_OP_ULT, lane, 32), low, high) : low;
    ir_ref shifted = ir_binary(b, IR_OP_SHR, word, ir_binary_u32(b, IR_OP_AND, lane, 31));
    return ir_has_bit(b, shifted, 0);
}

ir_ref ir_first_lane(ir_builder *b, ir_ref low, ir_ref high)
{
    ir_ref first = ir_unary(b, IR_OP_FIND_LSB, low);
    if (high) {
        ir_ref later = ir_unary(b, IR_OP_FIND_LSB, high);
        first = ir_binary(b, IR_OP_UMIN, first, ir_binary_u32(b, IR_OP_OR, later, 32));
    }
    return ir_binary(b, IR_OP_SMAX, first, IR_ZERO); /* -1 if no lane is on */
}

ir_ref ir_f32(ir_builder *b, float value)
{
    uint32_t bits = 0;
    memcpy(&bits, &value, sizeof(bits));
    return ir_u32(b, bits);
}
