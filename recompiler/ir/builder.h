/* Appends instructions to a block. Each is folded, simplified and looked up among the values that
 * already exist before it is added, so most garbage is never built.
 *
 * C leaves the order of a call's arguments open. So that every compiler gives the same module,
 * at most one argument of any call may itself build an instruction or a constant. */
#ifndef GCNSPV_IR_BUILDER_H
#define GCNSPV_IR_BUILDER_H

#include "recompiler/ir/ir.h"
#include "recompiler/support/bits.h"

typedef struct ir_known_word {
    uint32_t bits;
    ir_ref ref;
} ir_known_word;

typedef struct ir_builder {
    workspace *space;
    ir_function *fn;
    uint32_t block;
    uint32_t origin; /* given to each new instruction */
    /* A value is reused only if its block's dominance interval holds this. */
    uint32_t dominance_position;
    ir_ref *numbered; /* a hash table of the pure instructions */
    uint32_t numbered_mask;
    uint32_t numbered_shift;
    uint32_t numbered_room; /* until it grows */
    ir_known_word *words;   /* a hash table of the b32 constants, but for 0 */
    uint32_t word_mask;
    uint32_t word_room;
    uint32_t fold_depth;
} ir_builder;

/* For a function that is still empty. The builder lives in the scratch arena. */
void ir_builder_init(ir_builder *b, workspace *space, ir_function *fn);

/* Likewise, where it is known that about so many values and constants will be built. */
void ir_builder_init_for(ir_builder *b, workspace *space, ir_function *fn, uint32_t numbered_count,
                         uint32_t constant_count);

/* Continues in a block whose dominance interval is set. */
void ir_builder_enter(ir_builder *b, uint32_t block);

/* Builds from the op, type, flags, imm and operands of `inst`. A leaf's max counts too. */
ir_ref ir_build(ir_builder *b, const ir_inst *inst);

typedef ir_ref (*ir_op_builder)(ir_builder *b, ir_inst *inst);
extern const ir_op_builder ir_builders[IR_OP_COUNT];

/* Likewise, but it may change `inst`. */
static inline ir_ref ir_build_in_place(ir_builder *b, ir_inst *inst)
{
    return ir_builders[inst->op](b, inst);
}

/* Adds the instruction as it is, for the next rebuild to fold and number if it is still live. */
ir_ref ir_append(ir_builder *b, const ir_inst *inst);

/* Puts the place just past the array's end at the end of the builder's block, and returns it. */
static inline ir_inst *ir_link_next(ir_builder *b)
{
    const ir_function *fn = b->fn;
    ir_inst *insts = fn->insts.items;
    ir_block *block = ir_block_at(fn, b->block);
    const size_t last = block->last, next = fn->insts.count;
    if (SELDOM(!last))
        block->first = (ir_ref)next;
    else
        insts[last].next = (ir_ref)next;
    block->last = (ir_ref)next;
    return &insts[next];
}

SELDOM_CALLED void ir_grow_array(ir_builder *b);

/* Whether the builder does more with an operation than fold its constants. */
bool ir_has_rule(ir_op op);

/* For an operation that gives a word, which the caller knows that no rule would change, and that
 * is not likely to exist or to be built again. It is not notable, and its bits are unknown. */
static inline ir_ref ir_fresh(ir_builder *b, ir_op op, ir_ref x, ir_ref y, ir_ref z, uint32_t imm)
{
    ir_function *fn = b->fn;
    const ir_ref ref = fn->insts.count;
    if (ref == fn->insts.capacity)
        ir_grow_array(b);
    const uint32_t block = b->block, origin = b->origin;
    *ir_link_next(b) = (ir_inst){.op = (uint8_t)op,
                                 .type = IR_B32,
                                 .is_settled = true,
                                 .imm = imm,
                                 .arg = {x, y, z},
                                 .max = UINT32_MAX,
                                 .block = block,
                                 .origin = origin};
    fn->insts.count = ref + 1;
    return fn->last_of[op] = ref;
}

/* Takes into the builder's block what the caller has written past the array's end, up to `count`.
 * Each of those names the one after it as its next. */
static inline void ir_link_run(ir_builder *b, uint32_t count)
{
    ir_function *fn = b->fn;
    if (count == fn->insts.count)
        return;
    ir_link_next(b);
    ir_at(fn, count - 1)->next = IR_NONE;
    ir_block_at(fn, b->block)->last = count - 1;
    fn->insts.count = count;
}

/* A phi with the type and bounds of another function's, whose operands the caller fills in. */
ir_ref ir_copy_phi(ir_builder *b, const ir_inst *old);

/* What a join's edges bring, by one of these for each: a phi after `anchor`, unless they agree. */
ir_ref ir_join_values(ir_builder *b, uint32_t block, ir_ref anchor, const ir_ref *values);

/* Likewise, for a join of two edges. */
static inline ir_ref ir_join_two(ir_builder *b, uint32_t block, ir_ref anchor, ir_ref x, ir_ref y)
{
    if (x == y)
        return x;
    ir_function *fn = b->fn;
    const ir_inst *first = ir_at(fn, x), *second = ir_at(fn, y);
    if (SELDOM(first->op == IR_OP_UNDEF || second->op == IR_OP_UNDEF ||
               fn->insts.count == fn->insts.capacity || fn->pool.count + 2 > fn->pool.capacity))
        return ir_join_values(b, block, anchor, (const ir_ref[]){x, y});
    ir_ref ref = fn->insts.count++;
    ir_inst *phi = ir_at(fn, ref);
    *phi = (ir_inst){.op = IR_OP_PHI,
                     .type = first->type,
                     .low_zeros = min_u32(first->low_zeros, second->low_zeros) & 63,
                     .imm = fn->pool.count,
                     .max = max_u32(first->max, second->max)};
    ir_phi_operands(fn, phi)[0] = x;
    ir_phi_operands(fn, phi)[1] = y;
    fn->pool.count += 2;
    return ir_link_phi(fn, block, anchor, ref);
}

/* ir_select of two words, for a register that only some lanes have written. */
ir_ref ir_masked_write(ir_builder *b, ir_ref lanes, ir_ref latest, ir_ref old);

ir_ref ir_constant(ir_builder *b, ir_type type, uint64_t bits);
ir_ref ir_f32(ir_builder *b, float value);
ir_ref ir_undef(ir_builder *b, ir_type type);
ir_ref ir_read_input(ir_builder *b, uint32_t input, uint32_t max);

/* ir_u32, for a word that is not in its first slot. */
ir_ref ir_find_word(ir_builder *b, uint32_t value);

static inline uint32_t ir_word_hash(uint32_t value)
{
    return (uint32_t)(value * 0x9e3779b97f4a7c15u >> 40);
}

static inline ir_ref ir_u32(ir_builder *b, uint32_t value)
{
    if (!value)
        return IR_ZERO;
    const ir_known_word *known = &b->words[ir_word_hash(value) & b->word_mask];
    return known->bits == value ? known->ref : ir_find_word(b, value);
}

/* An operation with its type given, and IR_NONE for the operands that it lacks. */
ir_ref ir_typed(ir_builder *b, ir_op op, ir_type type, ir_ref x, ir_ref y, ir_ref z);
ir_ref ir_with_imm(ir_builder *b, ir_op op, ir_type type, ir_ref x, uint32_t imm);

/* These give a boolean for a compare, and otherwise the type of the first operand. */
ir_ref ir_unary(ir_builder *b, ir_op op, ir_ref x);
ir_ref ir_binary(ir_builder *b, ir_op op, ir_ref x, ir_ref y);
ir_ref ir_ternary(ir_builder *b, ir_op op, ir_ref x, ir_ref y, ir_ref z);
ir_ref ir_binary_u32(ir_builder *b, ir_op op, ir_ref x, uint32_t constant);

/* ir_binary for an FADD, FSUB or FMUL that a compiler has numbered already. Their rules look only
 * for negations and constants. */
static inline ir_ref ir_guest_float(ir_builder *b, ir_op op, ir_ref x, ir_ref y)
{
    const ir_inst *first = ir_at(b->fn, x);
    bool is_constant = first->op == IR_OP_CONST;
    uint8_t second = ir_at(b->fn, y)->op;
    if (SELDOM(first->type != IR_B32) || SELDOM(first->op == IR_OP_FNEG) ||
        SELDOM(second == IR_OP_FNEG) || (is_constant && second == IR_OP_CONST))
        return ir_binary(b, op, x, y);
    bool swaps = op != IR_OP_FSUB && (is_constant || (x > y && second != IR_OP_CONST));
    return ir_fresh(b, op, swaps ? y : x, swaps ? x : y, IR_NONE, 0);
}

/* One word is itself, and word 0 of a b32 likewise. */
ir_ref ir_vector(ir_builder *b, const ir_ref *words, uint32_t count);
ir_ref ir_extract(ir_builder *b, ir_ref vector, uint32_t word);

/* Extracts the first words of a vector that was just loaded, and returns the first of as many
 * values in a row. */
ir_ref ir_split_load(ir_builder *b, ir_ref vector, uint32_t count);

/* UBFE or SBFE of a constant field. */
ir_ref ir_field(ir_builder *b, ir_op op, ir_ref x, uint32_t first_bit, uint32_t bit_count);

ir_ref ir_has_bit(ir_builder *b, ir_ref value, uint32_t bit);

/* `word` where the boolean holds, and otherwise 0. */
ir_ref ir_bit_as_word(ir_builder *b, ir_ref bit, uint32_t word);

/* LANE_BIT as arithmetic on the lane's number. */
ir_ref ir_mask_bit(ir_builder *b, ir_ref low, ir_ref high, ir_ref lane);

/* The lowest lane of a mask, or 0 if it is empty. In wave32 `high` is none. */
ir_ref ir_first_lane(ir_builder *b, ir_ref low, ir_ref high);

static inline ir_type ir_type_of(const ir_builder *b, ir_ref ref)
{
    return (ir_type)ir_at(b->fn, ref)->type;
}

static inline ir_ref ir_not(ir_builder *b, ir_ref x)
{
    return ir_unary(b, IR_OP_NOT, x);
}

static inline ir_ref ir_and(ir_builder *b, ir_ref x, ir_ref y)
{
    return x == IR_TRUE ? y : y == IR_TRUE ? x : ir_binary(b, IR_OP_AND, x, y);
}

static inline ir_ref ir_or(ir_builder *b, ir_ref x, ir_ref y)
{
    return ir_binary(b, IR_OP_OR, x, y);
}

static inline ir_ref ir_xor(ir_builder *b, ir_ref x, ir_ref y)
{
    return ir_binary(b, IR_OP_XOR, x, y);
}

static inline ir_ref ir_add(ir_builder *b, ir_ref x, ir_ref y)
{
    return x == IR_ZERO ? y : y == IR_ZERO ? x : ir_binary(b, IR_OP_IADD, x, y);
}

static inline ir_ref ir_sub(ir_builder *b, ir_ref x, ir_ref y)
{
    return ir_binary(b, IR_OP_ISUB, x, y);
}

static inline ir_ref ir_fadd(ir_builder *b, ir_ref x, ir_ref y)
{
    return ir_binary(b, IR_OP_FADD, x, y);
}

static inline ir_ref ir_fsub(ir_builder *b, ir_ref x, ir_ref y)
{
    return ir_binary(b, IR_OP_FSUB, x, y);
}

static inline ir_ref ir_fmul(ir_builder *b, ir_ref x, ir_ref y)
{
    return ir_binary(b, IR_OP_FMUL, x, y);
}

static inline ir_ref ir_binary_f32(ir_builder *b, ir_op op, ir_ref x, float constant)
{
    return ir_binary(b, op, x, ir_f32(b, constant));
}

static inline ir_ref ir_select(ir_builder *b, ir_ref condition, ir_ref if_true, ir_ref if_false)
{
    if (condition <= IR_TRUE)
        return condition == IR_TRUE ? if_true : if_false;
    return ir_typed(b, IR_OP_SELECT, ir_type_of(b, if_true), condition, if_true, if_false);
}

/* `base`, with the low `count` bits of x at bit `first`. */
static inline ir_ref ir_insert_bits(ir_builder *b, ir_ref base, ir_ref x, ir_ref first,
                                    ir_ref count)
{
    ir_inst insert = {.op = IR_OP_BFI, .type = IR_B32, .arg = {base, x, first, count}};
    return ir_build_in_place(b, &insert);
}

static inline ir_ref ir_insert_field(ir_builder *b, ir_ref base, ir_ref x, uint32_t first,
                                     uint32_t count)
{
    ir_ref first_bit = ir_u32(b, first); /* apart, since arguments have no order */
    return ir_insert_bits(b, base, x, first_bit, ir_u32(b, count));
}

static inline ir_ref ir_pack(ir_builder *b, ir_ref low, ir_ref high)
{
    return ir_typed(b, IR_OP_PACK, IR_B64, low, high, IR_NONE);
}

static inline ir_ref ir_low(ir_builder *b, ir_ref x)
{
    return ir_typed(b, IR_OP_LOW, IR_B32, x, IR_NONE, IR_NONE);
}

static inline ir_ref ir_high(ir_builder *b, ir_ref x)
{
    return ir_typed(b, IR_OP_HIGH, IR_B32, x, IR_NONE, IR_NONE);
}

/* Whether the value is a b32 constant, and if so which. */
static inline bool ir_match_u32(const ir_builder *b, ir_ref ref, uint32_t *value)
{
    const ir_inst *inst = ir_at(b->fn, ref);
    *value = inst->arg[0];
    return inst->op == IR_OP_CONST && inst->type == IR_B32;
}

#endif
