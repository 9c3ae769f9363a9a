/* Unpacks a stored function, and checks it on the way at a small part of ir_validate's cost.
 *
 * Blocks come in a preorder of the dominator tree. A value is then visible from where it is met
 * until its block's subtree ends, so one byte for each value says whether it may be used, and what
 * type it has. That array has a power of two of them, so a mask keeps an operand within it. */
#include <string.h>

#include "recompiler/ir/validator.h"
#include "recompiler/stored/function_record.h"
#include "recompiler/stored/stored.h"
#include "recompiler/support/bits.h"

enum { MAX_ITEMS = 1 << 26 };

/* A value's sight is its type while it is visible, and otherwise one of these. */
enum { HIDDEN = IR_TYPE_COUNT, NEVER_SEEN, HAS_THIRD = 0x10 };

/* A shape whose values are sound if two operands have these types, and any third is a word. The
 * first type then has HAS_THIRD added. Any other shape has NEVER_SEEN. */
typedef struct quick_shape {
    stored_head head;
    uint32_t max;
    uint8_t types[2];
    uint8_t sight; /* of its values */
} quick_shape;

_Static_assert(sizeof(quick_shape) == sizeof(stored_shape), "a value's offset serves for both");

/* An address, or the use of one, is checked each time. */
enum { UNCHECKED, SOUND, SOUND_BUT_FOR_ADDRESS };

typedef struct thawer {
    validator v;
    const stored_function *stored;
    const gcnspv_program *program;
    ir_function *fn;
    uint8_t *sights;
    uint64_t operand_masks; /* of a stored_value */
    const stored_shape *shapes;
    uint8_t *verdicts;         /* by shape */
    quick_shape *quick_shapes; /* likewise, and then up to a power of two that are not quick */
    uint32_t quick_mask;       /* of their offsets */
    ir_ref first_value;
    uint32_t extra_words_taken;
} thawer;

#define REQUIRE(t, condition, what) STORED_REQUIRE((t)->v.space, condition, what)

void read_function(workspace *space, stored_bytes *parts, uint32_t wave_size, stored_function *out)
{
    ir_function *fn = &out->frame;
    *fn = (ir_function){.wave_size = wave_size};
    const uint8_t *promises = take_exactly(space, parts, PROMISE_COUNT);
    for (size_t i = 0; i < PROMISE_COUNT; i++)
        ((uint8_t *)fn)[PROMISES + i] = promises[i] != 0;
    out->blocks = TAKE_ARRAY(space, parts, stored_block, &fn->blocks.count);
    fn->pool.items = (uint32_t *)TAKE_ARRAY(space, parts, uint32_t, &fn->pool.count);
    out->leaves = TAKE_ARRAY(space, parts, stored_leaf, &out->leaf_count);
    out->shapes = TAKE_ARRAY(space, parts, stored_shape, &out->shape_count);
    out->values = TAKE_ARRAY(space, parts, stored_value, &out->value_count);
    out->extra_words = TAKE_ARRAY(space, parts, uint32_t, &out->extra_count);
    fn->insts.count = IR_FIRST_FREE_REF + out->leaf_count + out->value_count;
    STORED_REQUIRE(space,
                   fn->insts.count < MAX_ITEMS && fn->blocks.count && fn->blocks.count < MAX_ITEMS,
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

/* Until its values are thawed, a block has where they start in `first`, their count in `last`, and
 * that of its phis in `unused`. */
NOT_INLINED static void thaw_flow(thawer *t)
{
    ir_function *fn = t->fn;
    uint32_t count = fn->blocks.count;
    uint64_t ref = t->first_value;
    for (uint32_t b = 0; b < count; b++) {
        ir_block *block = memcpy(ir_block_at(fn, b), &t->stored->blocks[b], sizeof(stored_block));
        REQUIRE(t, block->last <= block->first, "a block's size");
        block->unused = block->last;
        block->last = block->first;
        block->first = (ir_ref)ref;
        ref += block->last;
        block->selection_merge = block->loop_merge = block->loop_continue = IR_NO_BLOCK;
    }
    REQUIRE(t, ref == fn->insts.count, "the blocks' sizes");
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

NOT_INLINED static void thaw_leaves(thawer *t)
{
    ir_function *fn = t->fn;
    memcpy(fn->insts.items, ir_fixed_values, sizeof(ir_fixed_values));
    for (ir_ref ref = 0; ref < IR_FIRST_FREE_REF; ref++)
        t->sights[ref] = ir_at(fn, ref)->type;
    const stored_leaf *from = t->stored->leaves;
    ir_inst *leaf = ir_at(fn, IR_FIRST_FREE_REF);
    for (ir_ref ref = IR_FIRST_FREE_REF; ref < t->first_value; ref++, from++, leaf++) {
        _Static_assert(offsetof(stored_leaf, max) == offsetof(ir_inst, arg[2]), "they start alike");
        memcpy(leaf, from, offsetof(stored_leaf, max));
        leaf->arg[2] = leaf->arg[3] = leaf->next = IR_NONE;
        leaf->max = from->max;
        leaf->origin = from->origin;
        leaf->block = 0;
        REQUIRE(t, leaf->low_zeros <= 32 && leaf_is_sound(t, leaf), "a leaf");
        t->sights[ref] = leaf->type;
        fn->last_of[leaf->op] = ref;
    }
}

/* ---- Shapes ---- */

typedef struct usual_types {
    uint8_t operands[IR_MAX_OPERANDS];
    uint8_t result;
} usual_types;

/* Most arithmetic is sound on words, whatever else its shape says. The rest has no result here. */
#define IS_ON_WORDS(op)                                                                       \
    ((op) != IR_OP_PACK && (op) != IR_OP_LOW && (op) != IR_OP_HIGH && (op) != IR_OP_F_TO_F && \
     (op) != IR_OP_UNPACK_HALF)
static const usual_types arithmetic_types[IR_OP_COUNT] = {
#define OP(name, count, properties)                                                             \
    [IR_OP_##name] = {{IR_OP_##name == IR_OP_SELECT ? IR_BOOL : IR_B32, ((count) > 1) * IR_B32, \
                       ((count) > 2) * IR_B32, ((count) > 3) * IR_B32},                         \
                      ((properties)&IR_ARITHMETIC && IS_ON_WORDS(IR_OP_##name)) *               \
                          ((properties)&IR_COMPARES ? IR_BOOL : IR_B32)},
#include "recompiler/ir/alu_ops.def"
#undef OP
};

static inline bool is_plainly_sound(const ir_inst *head, const uint8_t *types)
{
    static const uint8_t one_vector[IR_MAX_OPERANDS] = {IR_B32X4};
    if (head->op == IR_OP_EXTRACT)
        return head->type == IR_B32 && head->imm < 4 && !memcmp(types, one_vector, IR_MAX_OPERANDS);
    const usual_types *usual = &arithmetic_types[head->op];
    return head->type == usual->result && head->type != IR_VOID &&
           !memcmp(types, usual->operands, IR_MAX_OPERANDS);
}

static inline uint8_t sight_of(const ir_inst *head)
{
    return head->type != IR_VOID ? head->type : HIDDEN;
}

static inline void accept_shape(const thawer *t, size_t index, const ir_inst *head)
{
    t->verdicts[index] = SOUND;
    const uint8_t *types = t->shapes[index].types;
    if (index >= LONG_VALUE || types[3] != IR_VOID || (types[2] != IR_VOID && types[2] != IR_B32))
        return;
    quick_shape *quick = memcpy(&t->quick_shapes[index], &t->shapes[index], sizeof(*quick));
    if (types[2] == IR_B32)
        quick->types[0] |= HAS_THIRD;
    quick->sight = sight_of(head);
}

NOT_INLINED static void thaw_shapes(thawer *t)
{
    workspace *space = t->v.space;
    uint32_t count = t->stored->shape_count;
    uint32_t last_quick = fill_below(min_u32(count, LONG_VALUE));
    const stored_shape *shapes = t->shapes =
        memcpy(NEW_SCRATCH(space, stored_shape, count), t->stored->shapes, count * sizeof(*shapes));
    t->verdicts = NEW_ZEROED(space, uint8_t, count);
    t->quick_shapes = memset(NEW_SCRATCH(space, quick_shape, last_quick + 1), NEVER_SEEN,
                             (last_quick + 1) * sizeof(quick_shape));
    t->quick_mask = last_quick * (uint32_t)sizeof(quick_shape);
    const thawer in_registers = *t;
    for (size_t i = 0; i < count; i++) {
        ir_inst head;
        memcpy(&head, &shapes[i].head, sizeof(stored_head));
        REQUIRE(t, head.op < IR_OP_COUNT && head.type < IR_TYPE_COUNT && head.low_zeros <= 32,
                "an operation");
        in_registers.fn->last_of[head.op] = in_registers.fn->insts.count - 1;
        if (is_plainly_sound(&head, shapes[i].types))
            accept_shape(&in_registers, i, &head);
    }
}

/* By its first value, whose operands' sights are the shape's types. */
NOT_INLINED static void check_shape(const thawer *t, const ir_inst *inst, size_t index)
{
    const uint8_t *types = t->shapes[index].types;
    uint32_t present =
        1u << inst->type | 1u << types[0] | 1u << types[1] | 1u << types[2] | 1u << types[3];
    REQUIRE(t, present < 1u << HIDDEN, "an operand");
    REQUIRE(t, !ir_has(inst, IR_HAS_NO_BLOCK), "an operation");
    validator_check_types(&t->v, inst, types);
    REQUIRE(t, operation_is_sound(t->program, inst), "an operation");
    if (present >> IR_ADDRESS & 1)
        t->verdicts[index] = SOUND_BUT_FOR_ADDRESS;
    else
        accept_shape(t, index, inst);
}

/* ---- Values ---- */

static inline bool is_visible(const thawer *t, ir_ref ref, uint32_t type)
{
    return ref < t->fn->insts.count && t->sights[ref] == type;
}

static inline const uint32_t *take_extra_words(thawer *t, uint32_t count)
{
    t->extra_words_taken += count;
    REQUIRE(t, t->extra_words_taken <= t->stored->extra_count, "a value's extra words");
    return t->stored->extra_words + t->extra_words_taken - count;
}

/* Any value, with its operands unchecked. Returns its shape. */
static ALWAYS_INLINED size_t unpack(thawer *t, ir_inst *inst, ir_ref ref, uint32_t block)
{
    stored_value value = t->stored->values[ref - t->first_value];
    size_t index = value.shape / sizeof(stored_shape);
    inst->arg[0] = value.first;
    inst->arg[1] = value.second;
    inst->arg[2] = inst->arg[3] = IR_NONE;
    inst->origin = 4u * value.origin;
    inst->block = block;
    inst->next = ref + 1;
    if (index == LONG_VALUE) {
        const uint32_t *words = take_extra_words(t, 4);
        index = words[0];
        inst->origin = words[1];
        memcpy(inst->arg, words + 2, 2 * sizeof(ir_ref));
    }
    REQUIRE(t, index < t->stored->shape_count, "a value's shape");
    const stored_shape *shape = &t->shapes[index];
    memcpy(inst, &shape->head, sizeof(stored_head));
    inst->max = shape->max;
    if (shape->types[2] != IR_VOID)
        inst->arg[2] = *take_extra_words(t, 1);
    if (shape->types[3] != IR_VOID)
        inst->arg[3] = *take_extra_words(t, 1);
    return index;
}

/* All that is visible has a lower number. */
static ALWAYS_INLINED bool has_operand(const thawer *t, const ir_inst *inst, ir_ref ref,
                                       const stored_shape *shape, uint32_t i)
{
    return inst->arg[i] < ref && t->sights[inst->arg[i]] == shape->types[i];
}

NOT_INLINED static void thaw_any_value(thawer *t, ir_ref ref, uint32_t block)
{
    ir_inst *inst = ir_at(t->fn, ref);
    size_t index = unpack(t, inst, ref, block);
    const stored_shape *shape = &t->shapes[index];
    REQUIRE(t,
            has_operand(t, inst, ref, shape, 0) && has_operand(t, inst, ref, shape, 1) &&
                (!(shape->types[2] | shape->types[3]) ||
                 (has_operand(t, inst, ref, shape, 2) && has_operand(t, inst, ref, shape, 3))),
            "an operand");
    if (t->verdicts[index] == UNCHECKED)
        check_shape(t, inst, index);
    REQUIRE(t, t->verdicts[index] == SOUND || addressing_is_sound(t->program, inst), "an address");
    t->sights[ref] = sight_of(inst);
}

/* Returns the first value that it can't take. With no call, all that it needs stays in registers.
 */
NOT_INLINED static size_t thaw_quick_values(thawer *t, size_t ref, size_t end, uint32_t block)
{
    const stored_value *from = &t->stored->values[ref - t->first_value];
    const char *shapes = (const char *)t->quick_shapes;
    uint8_t *sights = t->sights;
    for (ir_inst *inst = ir_at(t->fn, (ir_ref)ref); ref != end; inst++, from++) {
        uint64_t operands = 0;
        memcpy(&operands, from, sizeof(operands));
        operands &= t->operand_masks;
        const quick_shape *shape = (const void *)(shapes + (from->shape & t->quick_mask));
        memcpy(inst->arg, &operands, sizeof(operands));
        inst->arg[2] = inst->arg[3] = IR_NONE;
        uint8_t first = sights[(ir_ref)operands];
        if (sights[operands >> 32] != shape->types[1])
            break;
        if (first != shape->types[0]) {
            if ((first | HAS_THIRD) != shape->types[0] ||
                t->extra_words_taken == t->stored->extra_count)
                break;
            ir_ref third = t->stored->extra_words[t->extra_words_taken];
            if (third >= ref || sights[third] != IR_B32)
                break;
            inst->arg[2] = third;
            t->extra_words_taken++;
        }
        memcpy(inst, &shape->head, sizeof(stored_head));
        inst->max = shape->max;
        inst->origin = 4u * from->origin;
        sights[ref++] = shape->sight;
        inst->block = block;
        inst->next = (ir_ref)ref;
    }
    return ref;
}

/* Most phis of a block are stored alike. Returns the last of those that follow this one. */
static inline ir_ref repeat_phi(const thawer *t, ir_ref ref, ir_ref end, uint32_t operand_count)
{
    const stored_value *from = &t->stored->values[ref - t->first_value];
    const stored_value first = *from;
    if (first.shape >= LONG_VALUE * sizeof(stored_shape))
        return ref;
    for (ir_inst *phi = ir_at(t->fn, ref); ref + 1 < end && !memcmp(++from, &first, sizeof(first));
         phi++) {
        phi[1] = phi[0];
        phi[1].imm += operand_count;
        phi[1].next++;
        t->sights[++ref] = phi->type;
    }
    return ref;
}

/* Phis come first. One that was replaced has left a copy among them, which may be of a later phi.
 */
NOT_INLINED static void thaw_phis(thawer *t, ir_ref first, ir_ref end, uint32_t block)
{
    bool has_copies = false;
    uint32_t count = ir_block_at(t->fn, block)->predecessor_count;
    uint32_t operands = ir_block_at(t->fn, block)->predecessors;
    for (ir_ref ref = first; ref < end; ref++) {
        ir_inst *inst = ir_at(t->fn, ref);
        unpack(t, inst, ref, block);
        bool is_phi = inst->op == IR_OP_PHI;
        REQUIRE(t,
                (is_phi ? !inst->arg[0] && !inst->is_settled : inst->op == IR_OP_COPY) &&
                    inst->type != IR_VOID && inst->type != IR_ADDRESS &&
                    !(inst->arg[1] | inst->arg[2] | inst->arg[3]),
                "a phi");
        t->sights[ref] = is_phi ? inst->type : HIDDEN;
        has_copies |= !is_phi;
        if (is_phi) {
            inst->imm = operands + count;
            ref = repeat_phi(t, ref, end, count);
            operands = ir_at(t->fn, ref)->imm;
        }
    }
    for (ir_ref ref = first; has_copies && ref < end; ref++) {
        const ir_inst *inst = ir_at(t->fn, ref);
        REQUIRE(t,
                inst->op == IR_OP_PHI || (is_visible(t, inst->arg[0], inst->type) &&
                                          (!inst->is_settled || inst->arg[0] < ref)),
                "a copy");
        t->sights[ref] = inst->type;
    }
}

static void thaw_block(thawer *t, uint32_t index)
{
    ir_block *block = ir_block_at(t->fn, index);
    ir_ref first = block->first;
    ir_ref end = first + block->last;
    if (block->unused)
        thaw_phis(t, first, first + block->unused, index);
    for (size_t ref = first + block->unused; ref != end; ref++) {
        ref = thaw_quick_values(t, ref, end, index);
        if (ref == end)
            break;
        thaw_any_value(t, (ir_ref)ref, index);
    }
    block->unused = 0;
    block->first = first == end ? IR_NONE : first;
    block->last = first == end ? IR_NONE : end - 1;
    ir_at(t->fn, block->last)->next = IR_NONE;
    REQUIRE(t, !block->condition || is_visible(t, block->condition, IR_BOOL), "a block's end");
}

static void hide_block(const thawer *t, const ir_block *block)
{
    if (block->first)
        memset(t->sights + block->first, HIDDEN, block->last + 1 - block->first);
}

NOT_INLINED static void thaw_blocks(thawer *t)
{
    const ir_function *fn = t->fn;
    uint32_t *preorder = NEW_SCRATCH(t->v.space, uint32_t, fn->blocks.count);
    for (uint32_t b = 0; b < fn->blocks.count; b++)
        preorder[ir_block_at(fn, b)->dominance_first] = b;
    for (uint32_t i = 0, latest = 0; i < fn->blocks.count; latest = preorder[i++]) {
        uint32_t dominator = ir_block_at(fn, preorder[i])->dominator;
        for (uint32_t b = latest; b != dominator; b = ir_block_at(fn, b)->dominator)
            hide_block(t, ir_block_at(fn, b));
        thaw_block(t, preorder[i]);
    }
}

/* ---- What can only be checked once every value is in its block ---- */

static inline bool may_come_in(const ir_function *fn, ir_ref value, const ir_inst *phi,
                               uint32_t from)
{
    return value < fn->insts.count && ir_at(fn, value)->type == phi->type &&
           ir_dominates(fn, ir_at(fn, value)->block, from);
}

static void check_phi_operands(const thawer *t, const ir_function *fn, const ir_block *block,
                               const ir_inst *phi)
{
    uint32_t count = block->predecessor_count;
    REQUIRE(t, count && (uint64_t)phi->imm + count <= fn->pool.count, "a phi");
    const ir_ref *operands = ir_phi_operands(fn, phi);
    const uint32_t *from = ir_predecessors(fn, block);
    for (size_t i = count; i-- > 0;)
        REQUIRE(t, may_come_in(fn, operands[i], phi, from[i]), "a phi's operand");
}

NOT_INLINED static void check_across_blocks(const thawer *t)
{
    const ir_function *fn = t->fn;
    for (uint32_t b = 0; b < fn->blocks.count; b++) {
        const ir_block *block = ir_block_at(fn, b);
        IR_FOR_EACH_INST (fn, b, ref) {
            if (ir_at(fn, ref)->op == IR_OP_PHI)
                check_phi_operands(t, fn, block, ir_at(fn, ref));
            else if (ir_at(fn, ref)->op != IR_OP_COPY)
                break;
        }
    }
}

void thaw_function(workspace *space, const stored_function *stored, gcnspv_program *program)
{
    ir_function *fn = (ir_function *)program->fn;
    uint32_t mask = fill_below(fn->insts.count - 1);
    thawer t = {.v = {.space = space,
                      .fn = fn,
                      .shape = IR_SHAPE_ORDERED,
                      .after_pass = "thawing",
                      .is_foreign = true},
                .stored = stored,
                .program = program,
                .fn = fn,
                .sights = NEW_SCRATCH(space, uint8_t, mask + 1),
                .operand_masks = (mask & UINT16_MAX) * 0x100000001u,
                .first_value = IR_FIRST_FREE_REF + stored->leaf_count};
    REQUIRE(&t,
            program->shader.parts
                ? !fn->form_is_decided && !fn->is_per_lane
                : fn->form_is_decided &&
                      fn->is_per_lane == (program->waves.form == GCNSPV_FORM_PER_LANE),
            "the function's form");
    memset(t.sights, HIDDEN, mask + 1);
    thaw_flow(&t);
    thaw_shapes(&t);
    thaw_leaves(&t);
    thaw_blocks(&t);
    check_across_blocks(&t);
}
