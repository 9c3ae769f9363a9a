/* Checks a stored function at a small part of ir_validate's cost, and without trusting any of it.
 *
 * Blocks are visited in a preorder of the dominator tree. A value is then visible from where it is
 * met until its block's subtree ends, so one word for each value says whether it may be used, and
 * what type it has. The rules of an operation are asked once for each way in which it occurs. */
#include <string.h>

#include "recompiler/ir/validator.h"
#include "recompiler/stored/stored.h"
#include "recompiler/support/bits.h"

enum { TYPE_BITS = 3, TYPE_MASK = 7, MAX_ITEMS = 1 << 26, SHAPE_BITS = 7, HAS_ADDRESS = 1 << 15 };
/* Scopes: a leaf's, and that of what has been met and can't be used. */
#define ALWAYS (UINT32_MAX - TYPE_MASK)
#define NO_VALUE 1u

_Static_assert(IR_TYPE_COUNT == TYPE_MASK + 1, "a type has three bits");

typedef struct checker {
    validator v;
    const gcnspv_program *program;
    ir_function *fn;
    /* By value: 0 until it is met, then its type, below the end of its block's subtree. */
    uint32_t *scopes;
    uint32_t ref_mask;
    uint32_t met;
    /* Shapes that have passed: an instruction's first words, and its operands' types. */
    uint64_t heads[1 << SHAPE_BITS];
    uint16_t operand_types[1 << SHAPE_BITS];
} checker;

#define REQUIRE(c, condition, what) STORED_REQUIRE((c)->v.space, condition, what)

static uint32_t scope_until(uint32_t position)
{
    return (position + 1) << TYPE_BITS;
}

static void check_leaf(checker *c, ir_ref ref)
{
    const ir_inst *leaf = ir_at(c->fn, ref);
    REQUIRE(c,
            !leaf->block && leaf->low_zeros <= 32 && !(leaf->arg[2] | leaf->arg[3]) &&
                leaf->type != IR_VOID && leaf->type < IR_ADDRESS &&
                operation_is_sound(c->program, leaf),
            "a leaf");
    uint64_t bits = ir_const_bits(leaf);
    bool is_sound = leaf->op != IR_OP_CONST ? !bits
                    : leaf->type == IR_B32  ? bits <= leaf->max
                    : leaf->type == IR_BOOL ? ref < IR_FIRST_FREE_REF
                                            : leaf->type == IR_B64;
    REQUIRE(c, is_sound, "a constant");
    c->fn->may_have[leaf->op] = true;
    c->scopes[ref] = ALWAYS | leaf->type;
    c->met++;
}

static void check_fixed_values(checker *c)
{
    const ir_function *empty = ir_function_create(c->v.space, c->fn->wave_size, 0, 0);
    REQUIRE(c, !memcmp(c->fn->insts.items, empty->insts.items, IR_FIRST_FREE_REF * sizeof(ir_inst)),
            "the fixed constants");
    for (ir_ref ref = 0; ref < IR_FIRST_FREE_REF; ref++)
        c->scopes[ref] = ALWAYS | ir_at(c->fn, ref)->type;
    c->met = IR_FIRST_FREE_REF;
}

static bool is_leaf(uint8_t op)
{
    return (uint8_t)(op - IR_OP_CONST) <= IR_OP_INPUT - IR_OP_CONST;
}

static void check_leaves(checker *c)
{
    const ir_inst *insts = c->fn->insts.items, *end = insts + c->fn->insts.count;
    for (const ir_inst *inst = insts + IR_FIRST_FREE_REF; inst != end; inst++)
        if (is_leaf(inst->op))
            check_leaf(c, (ir_ref)(inst - insts));
}

/* Returns HAS_ADDRESS if it gives or takes one. */
static uint32_t check_operation(checker *c, ir_ref ref)
{
    const ir_inst *inst = ir_at(c->fn, ref);
    REQUIRE(c, inst->op < IR_OP_COUNT && inst->type < IR_TYPE_COUNT && !is_leaf(inst->op),
            "an operation");
    bool has_address = inst->type == IR_ADDRESS;
    for (uint32_t i = 0; i < IR_MAX_OPERANDS; i++) {
        REQUIRE(c, i < ir_operand_count(inst) || !inst->arg[i], "an operand too many");
        has_address |= (c->scopes[inst->arg[i]] & TYPE_MASK) == IR_ADDRESS;
    }
    c->v.ref = ref;
    validator_check_types(&c->v);
    REQUIRE(c, operation_is_sound(c->program, inst), "an operation");
    c->fn->may_have[inst->op] = true;
    return has_address ? HAS_ADDRESS : 0;
}

static uint32_t slot_of(uint64_t head, uint32_t types)
{
    return (uint32_t)((head + types) * 0x9e3779b97f4a7c15u >> (64 - SHAPE_BITS));
}

/* A shape with an address never passes by itself, so it always comes here. */
NOT_INLINED static void check_shape(checker *c, ir_ref ref, uint64_t head, uint32_t types)
{
    uint32_t slot = slot_of(head, types);
    if (c->heads[slot] != head || c->operand_types[slot] != (types | HAS_ADDRESS)) {
        c->operand_types[slot] = (uint16_t)(types | check_operation(c, ref));
        c->heads[slot] = head;
    }
    if (c->operand_types[slot] & HAS_ADDRESS)
        REQUIRE(c, addressing_is_sound(c->program, ir_at(c->fn, ref)), "an address");
}

static bool is_visible(const checker *c, ir_ref ref, const ir_block *block, uint32_t type)
{
    return ref < c->fn->insts.count && c->scopes[ref] >= scope_until(block->dominance_first) &&
           (c->scopes[ref] & TYPE_MASK) == type;
}

/* Phis come first. One that was replaced has left a copy among them, which may be of a later phi.
 * Returns the last of both, or IR_NONE. */
static ir_ref check_phis(checker *c, uint32_t index)
{
    const ir_block *block = ir_block_at(c->fn, index);
    const uint32_t scope = scope_until(block->dominance_last);
    ir_ref last = IR_NONE, ref = block->first;
    for (; ref; last = ref, ref = ir_at(c->fn, ref)->next, c->met++) {
        REQUIRE(c, ref < c->fn->insts.count && !c->scopes[ref], "a block's list");
        const ir_inst *inst = ir_at(c->fn, ref);
        bool is_phi = inst->op == IR_OP_PHI;
        if (!is_phi && inst->op != IR_OP_COPY)
            break;
        REQUIRE(c,
                inst->block == index && (ref > last || !c->fn->compact) && inst->type != IR_VOID &&
                    inst->type < IR_ADDRESS && inst->low_zeros <= 32 && !(is_phi && inst->arg[0]) &&
                    !(inst->arg[1] | inst->arg[2] | inst->arg[3]),
                "a phi");
        c->fn->may_have[inst->op] = true;
        c->scopes[ref] = is_phi ? scope | inst->type : NO_VALUE;
    }
    for (ir_ref copy = block->first; copy != ref; copy = ir_at(c->fn, copy)->next) {
        const ir_inst *inst = ir_at(c->fn, copy);
        REQUIRE(c, inst->op == IR_OP_PHI || is_visible(c, inst->arg[0], block, inst->type),
                "a copy");
        c->scopes[copy] = scope | inst->type;
    }
    return last;
}

static void check_block(checker *c, uint32_t index)
{
    const ir_block *block = ir_block_at(c->fn, index);
    const ir_inst *insts = c->fn->insts.items;
    uint32_t *scopes = c->scopes;
    const uint32_t here = scope_until(block->dominance_first);
    const uint32_t count = c->fn->insts.count, outside = ~c->ref_mask;
    ir_ref last = check_phis(c, index);
    for (ir_ref ref = last ? insts[last].next : block->first; ref; ref = insts[ref].next) {
        REQUIRE(c, ref < count && !scopes[ref] && (ref > last || !c->fn->compact),
                "a block's list");
        const ir_inst *inst = &insts[ref];
        const ir_ref *arg = inst->arg;
        REQUIRE(c, inst->block == index && !((arg[0] | arg[1] | arg[2] | arg[3]) & outside),
                "an operand");
        uint32_t w = scopes[arg[0]], x = scopes[arg[1]], y = scopes[arg[2]], z = scopes[arg[3]];
        REQUIRE(c, w >= here && x >= here && y >= here && z >= here && inst->low_zeros <= 32,
                "an operand");
        uint32_t types =
            (w & TYPE_MASK) + 8 * ((x & TYPE_MASK) + 8 * ((y & TYPE_MASK) + 8 * (z & TYPE_MASK)));
        uint64_t head = 0;
        memcpy(&head, inst, sizeof(head));
        head |= 0xff000000u; /* hides low_zeros, and differs from an empty slot */
        uint32_t slot = slot_of(head, types);
        if (c->heads[slot] != head || c->operand_types[slot] != types)
            check_shape(c, ref, head, types);
        scopes[ref] = inst->type ? scope_until(block->dominance_last) | inst->type : NO_VALUE;
        last = ref;
        c->met++;
    }
    REQUIRE(c,
            block->last == last &&
                (!block->condition || is_visible(c, block->condition, block, IR_BOOL)),
            "a block's end");
}

static void check_phi_operands(const checker *c, const ir_block *block, const ir_inst *phi)
{
    const ir_function *fn = c->fn;
    REQUIRE(c,
            block->predecessor_count &&
                (uint64_t)phi->imm + block->predecessor_count <= fn->pool.count,
            "a phi");
    for (uint32_t i = 0; i < block->predecessor_count; i++) {
        ir_ref value = ir_phi_operands(fn, phi)[i];
        REQUIRE(c,
                value < fn->insts.count && ir_at(fn, value)->type == phi->type &&
                    ir_dominates(fn, ir_at(fn, value)->block, ir_predecessors(fn, block)[i]),
                "a phi's operand");
    }
}

/* What can only be checked once every value is known to be in a block. */
static void check_across_blocks(const checker *c)
{
    const ir_function *fn = c->fn;
    ir_ref previous = IR_NONE;
    for (uint32_t b = 0; b < fn->blocks.count; b++) {
        const ir_block *block = ir_block_at(fn, b);
        REQUIRE(c, !fn->compact || !block->first || block->first > previous, "the array's order");
        previous = max_u32(previous, block->last);
        IR_FOR_EACH_INST (fn, b, ref) {
            if (ir_at(fn, ref)->op == IR_OP_PHI)
                check_phi_operands(c, block, ir_at(fn, ref));
            else if (ir_at(fn, ref)->op != IR_OP_COPY)
                break;
        }
    }
}

void check_function(workspace *space, const gcnspv_program *program, ir_function *fn)
{
    checker c = {.v = {.space = space,
                       .fn = fn,
                       .shape = IR_SHAPE_ORDERED,
                       .after_pass = "thawing",
                       .is_foreign = true},
                 .program = program,
                 .fn = fn};
    REQUIRE(&c,
            fn->insts.count >= IR_FIRST_FREE_REF && fn->insts.count < MAX_ITEMS &&
                fn->blocks.count && fn->blocks.count < MAX_ITEMS && fn->form_is_decided &&
                fn->is_per_lane == (program->waves.form == GCNSPV_FORM_PER_LANE),
            "the function");
    validator_check_edges(&c.v);
    validator_find_dominators(&c.v);
    validator_check_flow_order(&c.v);

    c.ref_mask = fill_below(fn->insts.count - 1);
    c.scopes = NEW_ZEROED(space, uint32_t, c.ref_mask + 1);
    check_fixed_values(&c);
    check_leaves(&c);
    uint32_t *preorder = NEW_SCRATCH(space, uint32_t, fn->blocks.count);
    for (uint32_t b = 0; b < fn->blocks.count; b++)
        preorder[ir_block_at(fn, b)->dominance_first] = b;
    for (uint32_t i = 0; i < fn->blocks.count; i++)
        check_block(&c, preorder[i]);
    REQUIRE(&c, c.met == fn->insts.count, "an instruction is in no block");
    check_across_blocks(&c);
}
