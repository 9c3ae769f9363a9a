/* Unpacks a stored function, and checks it on the way at a small part of ir_validate's cost.
 *
 * Blocks come in a preorder of the dominator tree. A value is then visible from where it is met
 * until its block's subtree ends, so one byte for each value says whether it may be used, and what
 * type it has. */
#include <string.h>

#include "recompiler/ir/validator.h"
#include "recompiler/stored/function_record.h"
#include "recompiler/stored/stored.h"

enum { MAX_ITEMS = 1 << 26 };

/* A value's sight is its type while it is visible, and otherwise one of these. */
enum { HIDDEN = IR_TYPE_COUNT, NOT_MET, NEVER_SEEN };

typedef struct known_shape {
    stored_shape shape;
    /* Operands with these sights have passed: for good, or but for the address that it gives or
     * takes, which is checked each time. */
    uint8_t passed[IR_MAX_OPERANDS];
    uint8_t passed_but_for_address[IR_MAX_OPERANDS];
} known_shape;

typedef struct thawer {
    validator v;
    const stored_function *stored;
    const gcnspv_program *program;
    ir_function *fn;
    uint8_t *sights;
    known_shape *shapes;
    size_t count; /* of instructions */
    size_t shape_count;
    const stored_value *block_end; /* of the latest block's values */
} thawer;

#define REQUIRE(t, condition, what) STORED_REQUIRE((t)->v.space, condition, what)

void read_function(workspace *space, stored_bytes *parts, uint32_t wave_size, stored_function *out)
{
    ir_function *fn = &out->frame;
    uint32_t high_count = 0;
    *fn = (ir_function){.wave_size = wave_size};
    const uint8_t *promises = take_exactly(space, parts, PROMISE_COUNT);
    for (size_t i = 0; i < PROMISE_COUNT; i++)
        ((uint8_t *)fn)[PROMISES + i] = promises[i] != 0;
    out->blocks = TAKE_ARRAY(space, parts, stored_block, &fn->blocks.count);
    fn->pool.items = (uint32_t *)TAKE_ARRAY(space, parts, uint32_t, &fn->pool.count);
    out->leaves = TAKE_ARRAY(space, parts, stored_leaf, &out->leaf_count);
    out->shapes = TAKE_ARRAY(space, parts, stored_shape, &out->shape_count);
    out->values = TAKE_ARRAY(space, parts, stored_value, &out->value_count);
    out->high = TAKE_ARRAY(space, parts, stored_indices, &high_count);
    out->high = high_count ? out->high : NULL;
    fn->insts.count = IR_FIRST_FREE_REF + out->leaf_count + out->value_count;
    STORED_REQUIRE(space,
                   fn->insts.count < MAX_ITEMS && fn->blocks.count &&
                       fn->blocks.count < MAX_ITEMS &&
                       (!high_count || high_count == out->value_count),
                   "the function's counts");
}

/* ---- Flow ---- */

/* With an earlier predecessor for every block, all are reachable, and the analysis is safe. */
static void check_order(const thawer *t, uint32_t index)
{
    const ir_block *block = ir_block_at(t->fn, index);
    const uint32_t *predecessors = ir_predecessors(t->fn, block);
    REQUIRE(t, block->predecessor_count && predecessors[0] < index, "a block's place");
    for (uint32_t i = 1; block->predecessor_count > 2 && i < block->predecessor_count; i++)
        REQUIRE(t, predecessors[i] < index, "a back edge");
}

static void check_nesting(const thawer *t, uint32_t index)
{
    const ir_block *block = ir_block_at(t->fn, index);
    bool is_header = block->loop == index;
    uint32_t around = is_header ? block->outer_loop : block->loop;
    REQUIRE(t,
            around == IR_NO_BLOCK ||
                (block->dominator >= around &&
                 (!is_header || block->loop_end <= ir_block_at(t->fn, around)->loop_end)),
            "a loop");
}

static void thaw_flow(thawer *t)
{
    ir_function *fn = t->fn;
    uint32_t count = fn->blocks.count;
    for (uint32_t b = 0; b < count; b++) {
        ir_block *block = memcpy(ir_block_at(fn, b), &t->stored->blocks[b], sizeof(stored_block));
        block->unused = 0;
        block->selection_merge = block->loop_merge = block->loop_continue = IR_NO_BLOCK;
    }
    validator_check_edges(&t->v);
    for (uint32_t b = 1; b < count; b++)
        check_order(t, b);
    ir_analyze_flow(fn);
    for (uint32_t b = 1; b < count; b++)
        check_nesting(t, b);
}

/* ---- Leaves ---- */

static bool leaf_is_sound(const thawer *t, const ir_inst *leaf)
{
    uint64_t bits = ir_const_bits(leaf);
    if (leaf->op == IR_OP_CONST)
        return leaf->type == IR_B32 ? bits <= leaf->max : leaf->type == IR_B64;
    return leaf->op < IR_OP_COUNT && ir_has(leaf, IR_HAS_NO_BLOCK) && !bits &&
           leaf->type != IR_VOID && leaf->type < IR_ADDRESS && operation_is_sound(t->program, leaf);
}

static void thaw_leaves(thawer *t)
{
    ir_function *fn = t->fn;
    memcpy(fn->insts.items, ir_fixed_values, sizeof(ir_fixed_values));
    for (ir_ref ref = 0; ref < IR_FIRST_FREE_REF; ref++)
        t->sights[ref] = ir_at(fn, ref)->type;
    const stored_leaf *from = t->stored->leaves;
    for (const stored_leaf *end = from + t->stored->leaf_count; from != end; from++) {
        uint64_t ref = from->ref;
        REQUIRE(t, ref < fn->insts.count && t->sights[ref] == NOT_MET, "a leaf's place");
        ir_inst *leaf = ir_at(fn, (ir_ref)ref);
        *leaf = (ir_inst){
            .arg = {from->bits[0], from->bits[1]}, .max = from->max, .origin = from->origin};
        memcpy(leaf, &from->shape, sizeof(from->shape));
        REQUIRE(t, leaf->low_zeros <= 32 && leaf_is_sound(t, leaf), "a leaf");
        t->sights[ref] = leaf->type;
        fn->may_have[leaf->op] = true;
    }
}

/* ---- Values ---- */

static bool is_visible(const thawer *t, ir_ref ref, uint32_t type)
{
    return ref < t->fn->insts.count && t->sights[ref] == type;
}

static void check_head(const thawer *t, const ir_inst *inst)
{
    REQUIRE(t,
            inst->op < IR_OP_COUNT && inst->type < IR_TYPE_COUNT && inst->low_zeros <= 32 &&
                !ir_has(inst, IR_HAS_NO_BLOCK),
            "an operation");
    t->fn->may_have[inst->op] = true;
}

static inline uint8_t type_in_sight(const thawer *t, ir_ref operand, size_t end)
{
    REQUIRE(t, operand < end && t->sights[operand] < HIDDEN, "an operand");
    return t->sights[operand];
}

/* For a shape's first instruction, and whatever else is unusual. Returns the value's sight. */
NOT_INLINED static uint8_t check_slowly(const thawer *t, const ir_inst *inst, size_t ref,
                                        known_shape *shape)
{
    size_t end = inst->is_settled ? ref : t->count;
    const uint8_t types[] = {
        type_in_sight(t, inst->arg[0], end), type_in_sight(t, inst->arg[1], end),
        type_in_sight(t, inst->arg[2], end), type_in_sight(t, inst->arg[3], end)};
    uint8_t sight = inst->type != IR_VOID ? inst->type : HIDDEN;
    if (memcmp(types, shape->passed_but_for_address, sizeof(types)) != 0) {
        check_head(t, inst);
        validator_check_types(&t->v, inst, types);
        REQUIRE(t, operation_is_sound(t->program, inst), "an operation");
        if (inst->type != IR_ADDRESS && types[0] != IR_ADDRESS && types[1] != IR_ADDRESS &&
            types[2] != IR_ADDRESS && types[3] != IR_ADDRESS) {
            if (inst->type != IR_VOID)
                memcpy(shape->passed, types, sizeof(types));
            return sight;
        }
        memcpy(shape->passed_but_for_address, types, sizeof(types));
    }
    REQUIRE(t, addressing_is_sound(t->program, inst), "an address");
    return sight;
}

/* A block's list, as it grows. It has copies of what the loop needs, so that they stay in
 * registers.
 */
typedef struct cursor {
    ir_inst *insts;
    uint8_t *sights;
    const stored_value *from;
    ir_ref *link;
    size_t ref;
    known_shape *shape;
} cursor;

/* Appends the next value, unchecked but for its place. */
static inline ir_inst *unpack(const thawer *t, cursor *c, uint32_t block, bool is_wide)
{
    const stored_value *from = c->from++;
    const stored_indices *high = is_wide ? &t->stored->high[from - t->stored->values] : NULL;
    size_t ref = from->low.ref | (high ? (size_t)high->ref << 16 : 0);
    size_t shape = from->low.shape | (high ? (size_t)high->shape << 16 : 0);
    REQUIRE(t,
            (ref > c->ref || !t->fn->compact) && ref < t->count && shape < t->shape_count &&
                c->sights[ref] == NOT_MET,
            "a value's place");
    ir_inst *inst = &c->insts[ref];
    c->shape = &t->shapes[shape];
    memcpy(inst, &c->shape->shape, sizeof(stored_shape));
    for (uint32_t i = 0; i < IR_MAX_OPERANDS; i++)
        inst->arg[i] = from->low.arg[i] | (high ? (ir_ref)high->arg[i] << 16 : 0);
    memcpy((char *)inst + offsetof(ir_inst, max), (const char *)from + offsetof(stored_value, max),
           2 * sizeof(uint32_t));
    inst->block = block;
    *c->link = (ir_ref)ref;
    c->link = &inst->next;
    c->ref = ref;
    return inst;
}

/* Phis come first. One that was replaced has left a copy among them, which may be of a later phi.
 */
NOT_INLINED static cursor thaw_phis(thawer *t, cursor c, uint32_t index, uint32_t count)
{
    while (count--) {
        const ir_inst *inst = unpack(t, &c, index, t->stored->high);
        bool is_phi = inst->op == IR_OP_PHI;
        check_head(t, inst);
        REQUIRE(t,
                (is_phi ? !inst->arg[0] && !inst->is_settled : inst->op == IR_OP_COPY) &&
                    inst->type != IR_VOID && inst->type != IR_ADDRESS &&
                    !(inst->arg[1] | inst->arg[2] | inst->arg[3]),
                "a phi");
        t->sights[c.ref] = is_phi ? inst->type : HIDDEN;
    }
    *c.link = IR_NONE;
    IR_FOR_EACH_INST (t->fn, index, ref) {
        const ir_inst *inst = ir_at(t->fn, ref);
        REQUIRE(t,
                inst->op == IR_OP_PHI || (is_visible(t, inst->arg[0], inst->type) &&
                                          (!inst->is_settled || inst->arg[0] < ref)),
                "a copy");
        t->sights[ref] = inst->type;
    }
    return c;
}

static inline bool operand_has_passed(const cursor *c, const ir_inst *inst, uint32_t i)
{
    return inst->arg[i] < c->ref && c->sights[inst->arg[i]] == c->shape->passed[i];
}

static inline bool has_passed(const cursor *c, const ir_inst *inst)
{
    static const uint8_t absent[] = {IR_VOID, IR_VOID};
    if (!operand_has_passed(c, inst, 0) || !operand_has_passed(c, inst, 1))
        return false;
    return inst->arg[2] | inst->arg[3]
               ? operand_has_passed(c, inst, 2) && operand_has_passed(c, inst, 3)
               : !memcmp(c->shape->passed + 2, absent, sizeof(absent));
}

static inline void thaw_values(thawer *t, cursor *c, uint32_t index, bool is_wide)
{
    while (c->from != t->block_end) {
        const ir_inst *inst = unpack(t, c, index, is_wide);
        c->sights[c->ref] =
            has_passed(c, inst) ? inst->type : check_slowly(t, inst, c->ref, c->shape);
    }
}

NOT_INLINED static void thaw_block(thawer *t, uint32_t index)
{
    const stored_function *stored = t->stored;
    ir_block *block = ir_block_at(t->fn, index);
    cursor c = {t->fn->insts.items, t->sights, t->block_end, &block->first, IR_NONE, NULL};
    REQUIRE(t,
            block->first <= (size_t)(stored->values + stored->value_count - c.from) &&
                block->last <= block->first,
            "a block's size");
    t->block_end += block->first;
    if (block->last)
        c = thaw_phis(t, c, index, block->last);
    if (stored->high)
        thaw_values(t, &c, index, true);
    else
        thaw_values(t, &c, index, false);
    *c.link = IR_NONE;
    block->last = (ir_ref)c.ref;
    REQUIRE(t, !block->condition || is_visible(t, block->condition, IR_BOOL), "a block's end");
}

static void thaw_blocks(thawer *t)
{
    const ir_function *fn = t->fn;
    uint32_t *preorder = NEW_SCRATCH(t->v.space, uint32_t, fn->blocks.count);
    for (uint32_t b = 0; b < fn->blocks.count; b++)
        preorder[ir_block_at(fn, b)->dominance_first] = b;
    thaw_block(t, 0);
    for (uint32_t i = 1; i < fn->blocks.count; i++) {
        uint32_t dominator = ir_block_at(fn, preorder[i])->dominator;
        for (uint32_t b = preorder[i - 1]; b != dominator; b = ir_block_at(fn, b)->dominator)
            IR_FOR_EACH_INST (fn, b, ref)
                t->sights[ref] = HIDDEN;
        thaw_block(t, preorder[i]);
    }
    REQUIRE(t, t->block_end == t->stored->values + t->stored->value_count,
            "a value is in no block");
}

/* ---- What can only be checked once every value is in its block ---- */

static void check_phi_operands(const thawer *t, const ir_block *block, const ir_inst *phi)
{
    const ir_function *fn = t->fn;
    REQUIRE(t,
            block->predecessor_count &&
                (uint64_t)phi->imm + block->predecessor_count <= fn->pool.count,
            "a phi");
    for (uint32_t i = 0; i < block->predecessor_count; i++) {
        ir_ref value = ir_phi_operands(fn, phi)[i];
        REQUIRE(t,
                value < fn->insts.count && ir_at(fn, value)->type == phi->type &&
                    ir_dominates(fn, ir_at(fn, value)->block, ir_predecessors(fn, block)[i]),
                "a phi's operand");
    }
}

static void check_across_blocks(const thawer *t)
{
    const ir_function *fn = t->fn;
    ir_ref previous = IR_NONE;
    for (uint32_t b = 0; b < fn->blocks.count; b++) {
        const ir_block *block = ir_block_at(fn, b);
        REQUIRE(t, !fn->compact || !block->first || block->first > previous, "the array's order");
        previous = block->last ? block->last : previous;
        IR_FOR_EACH_INST (fn, b, ref) {
            if (ir_at(fn, ref)->op == IR_OP_PHI)
                check_phi_operands(t, block, ir_at(fn, ref));
            else if (ir_at(fn, ref)->op != IR_OP_COPY)
                break;
        }
    }
}

void thaw_function(workspace *space, const stored_function *stored, gcnspv_program *program)
{
    ir_function *fn = (ir_function *)program->fn;
    thawer t = {.v = {.space = space,
                      .fn = fn,
                      .shape = IR_SHAPE_ORDERED,
                      .after_pass = "thawing",
                      .is_foreign = true},
                .stored = stored,
                .program = program,
                .fn = fn,
                .count = fn->insts.count,
                .shape_count = stored->shape_count,
                .block_end = stored->values,
                .sights = NEW_SCRATCH(space, uint8_t, fn->insts.count),
                .shapes = NEW_SCRATCH(space, known_shape, stored->shape_count)};
    REQUIRE(&t,
            program->shader.parts
                ? !fn->form_is_decided && !fn->is_per_lane
                : fn->form_is_decided &&
                      fn->is_per_lane == (program->waves.form == GCNSPV_FORM_PER_LANE),
            "the function's form");
    memset(t.sights, NOT_MET, fn->insts.count);
    thaw_flow(&t);
    for (uint32_t i = 0; i < stored->shape_count; i++)
        t.shapes[i] = (known_shape){stored->shapes[i], {NEVER_SEEN}, {NEVER_SEEN}};
    thaw_leaves(&t);
    thaw_blocks(&t);
    check_across_blocks(&t);
}
