/* Checks a function's lists, edges and uses. Types and flow have files of their own. */
#include <stdarg.h>
#include <stdio.h>

#include "recompiler/ir/syntax.h"
#include "recompiler/ir/validator.h"

/* Blocks are named as ir_print names them. */
static uint32_t printed_label(const ir_function *fn, uint32_t block)
{
    for (uint32_t i = 0; i < fn->order.count; i++) {
        if (fn->order.items[i] == block)
            return i;
    }
    return block;
}

_Noreturn void validator_fail(const validator *v, const char *format, ...)
{
    char fault[160];
    va_list arguments;
    va_start(arguments, format);
    (void)vsnprintf(fault, sizeof(fault), format, arguments);
    va_end(arguments);

    char place[160] = "";
    uint32_t origin = GCNSPV_NO_OFFSET;
    if (!v->is_foreign && v->block < v->fn->blocks.count) {
        const char *line = ir_print_instruction(v->space, v->fn, v->ref);
        (void)snprintf(place, sizeof(place), " (in b%u%s%s)",
                       (unsigned)printed_label(v->fn, v->block), line ? ": " : "",
                       line ? line : "");
        origin = line ? ir_at(v->fn, v->ref)->origin : ir_block_at(v->fn, v->block)->origin;
    }
    workspace_fail(v->space, GCNSPV_ERROR_INTERNAL, origin, "invalid IR after %s: %s%s",
                   v->after_pass, fault, place);
}

static void check_leaf(const validator *v, const ir_inst *leaf)
{
    VALIDATOR_REQUIRE(v, leaf->block == 0, "a leaf's block is not 0");
    VALIDATOR_REQUIRE(v, leaf->type != IR_VOID, "a leaf has no type");
    if (leaf->op == IR_OP_INPUT)
        VALIDATOR_REQUIRE(v, leaf->type == ir_input_type(leaf->imm), "input %u has the wrong type",
                          (unsigned)leaf->imm);
    if (leaf->op != IR_OP_CONST)
        return;
    uint64_t bits = ir_const_bits(leaf);
    VALIDATOR_REQUIRE(v,
                      leaf->type == IR_B64 || (leaf->type == IR_B32 && bits <= UINT32_MAX) ||
                          (leaf->type == IR_BOOL && bits <= 1),
                      "a constant doesn't fit its type");
    VALIDATOR_REQUIRE(v, leaf->type != IR_B32 || bits <= leaf->max,
                      "a constant is above its own max");
}

static void check_array(const validator *v)
{
    const ir_function *fn = v->fn;
    VALIDATOR_REQUIRE(v, fn->wave_size == 32 || fn->wave_size == 64,
                      "the wave size is not 32 or 64");
    VALIDATOR_REQUIRE(v, fn->blocks.count > 0, "there is no block");
    for (ir_ref ref = IR_FALSE; ref < IR_FIRST_FREE_REF; ref++) {
        VALIDATOR_REQUIRE(v,
                          ref < fn->insts.count && ir_is_const(fn, ref) &&
                              ir_at(fn, ref)->type == (ref == IR_ZERO ? IR_B32 : IR_BOOL) &&
                              ir_const_bits(ir_at(fn, ref)) == (ref == IR_TRUE),
                          "the fixed constants have changed");
    }
    for (ir_ref ref = IR_FIRST_FREE_REF; ref < fn->insts.count; ref++) {
        const ir_inst *inst = ir_at(fn, ref);
        VALIDATOR_REQUIRE(v, inst->op < IR_OP_COUNT && inst->type < IR_TYPE_COUNT,
                          "instruction %u has an unknown operation or type", (unsigned)ref);
        if (ir_has(inst, IR_HAS_NO_BLOCK))
            check_leaf(v, inst);
    }
}

static void check_list(validator *v)
{
    const ir_function *fn = v->fn;
    const ir_block *block = ir_block_at(fn, v->block);
    uint32_t position = 0;
    bool in_body = false;
    ir_ref last = IR_NONE;
    for (ir_ref ref = block->first; ref != IR_NONE; last = ref, ref = ir_at(fn, ref)->next) {
        VALIDATOR_REQUIRE(v, ref < fn->insts.count, "the list leaves the array");
        VALIDATOR_REQUIRE(v, !v->positions[ref], "an instruction is listed twice");
        const ir_inst *inst = ir_at(fn, ref);
        v->ref = ref;
        v->positions[ref] = ++position;
        VALIDATOR_REQUIRE(v, inst->op != IR_OP_NONE && !ir_has(inst, IR_HAS_NO_BLOCK),
                          "this operation can't be in a block");
        VALIDATOR_REQUIRE(v, inst->block == v->block, "the instruction names another block");
        VALIDATOR_REQUIRE(v, inst->op != IR_OP_PHI || !in_body, "a phi follows another operation");
        VALIDATOR_REQUIRE(v, inst->op != IR_OP_PHI || v->shape != IR_SHAPE_UNORDERED,
                          "unordered code has a phi");
        VALIDATOR_REQUIRE(v, inst->op != IR_OP_COPY || v->shape != IR_SHAPE_STRUCTURED,
                          "structured code has a copy");
        VALIDATOR_REQUIRE(v, ref <= fn->last_of[inst->op],
                          "last_of falls short of the instruction");
        /* A phi that was replaced leaves a copy among the others. */
        in_body |= inst->op != IR_OP_PHI && inst->op != IR_OP_COPY;
    }
    v->ref = IR_NONE;
    VALIDATOR_REQUIRE(v, block->last == last, "`last` is not the end of the list");
}

static void check_successors(const validator *v, uint32_t *edges_into)
{
    const ir_block *block = ir_block_at(v->fn, v->block);
    VALIDATOR_REQUIRE(v, block->next[0] != IR_NO_BLOCK || block->next[1] == IR_NO_BLOCK,
                      "there is a second successor but no first");
    IR_FOR_EACH_EDGE (block, i) {
        VALIDATOR_REQUIRE(v, block->next[i] < v->fn->blocks.count, "a successor is no block");
        VALIDATOR_REQUIRE(v, block->next[i] != 0, "an edge goes to the entry");
        edges_into[block->next[i]]++;
    }
    bool branches = block->next[1] != IR_NO_BLOCK;
    VALIDATOR_REQUIRE(v, !branches || block->next[0] != block->next[1],
                      "both successors are the same");
    VALIDATOR_REQUIRE(v, branches == (block->condition != IR_NONE),
                      "a condition must go with two successors");
}

static void check_predecessors(const validator *v, uint32_t edge_count, uint32_t *last_listed_by)
{
    const ir_function *fn = v->fn;
    const ir_block *block = ir_block_at(fn, v->block);
    VALIDATOR_REQUIRE(v, block->predecessor_count == edge_count,
                      "%u predecessors are listed for %u edges", (unsigned)block->predecessor_count,
                      (unsigned)edge_count);
    VALIDATOR_REQUIRE(v, (uint64_t)block->predecessors + edge_count <= fn->pool.count,
                      "the predecessors leave the pool");
    for (uint32_t i = 0; i < edge_count; i++) {
        uint32_t from = ir_predecessors(fn, block)[i];
        VALIDATOR_REQUIRE(v,
                          from < fn->blocks.count && (ir_block_at(fn, from)->next[0] == v->block ||
                                                      ir_block_at(fn, from)->next[1] == v->block),
                          "a predecessor has no edge to here");
        VALIDATOR_REQUIRE(v, last_listed_by[from] != v->block, "a predecessor is listed twice");
        last_listed_by[from] = v->block;
    }
}

void validator_check_edges(validator *v)
{
    uint32_t count = v->fn->blocks.count;
    uint32_t *edges_into = NEW_ZEROED(v->space, uint32_t, count);
    uint32_t *last_listed_by = NEW_ZEROED(v->space, uint32_t, count);
    for (v->block = 0; v->block < count; v->block++)
        check_successors(v, edges_into);
    for (v->block = 0; v->block < count; v->block++)
        check_predecessors(v, edges_into[v->block], last_listed_by);
}

/* A use at a position in a block. The end of a block is past every position. */
static bool is_reached_without_join(const ir_function *fn, uint32_t from, uint32_t to)
{
    for (uint32_t steps = 0; to != from && steps < fn->blocks.count; steps++) {
        const ir_block *block = ir_block_at(fn, to);
        if (block->predecessor_count != 1)
            break;
        to = ir_predecessors(fn, block)[0];
    }
    return to == from;
}

static void check_use(const validator *v, ir_ref value, uint32_t block, uint32_t position)
{
    VALIDATOR_REQUIRE(v, value < v->fn->insts.count, "an operand is outside the array");
    const ir_inst *definition = ir_at(v->fn, value);
    if (ir_has(definition, IR_HAS_NO_BLOCK))
        return;
    VALIDATOR_REQUIRE(v, v->positions[value], "an operand is in no block");
    if (definition->block == block) {
        VALIDATOR_REQUIRE(v, v->positions[value] < position,
                          "a value is used before its definition");
        return;
    }
    VALIDATOR_REQUIRE(v,
                      v->shape != IR_SHAPE_UNORDERED ||
                          is_reached_without_join(v->fn, definition->block, block),
                      "unordered code uses a value past a join");
    VALIDATOR_REQUIRE(v, !v->blocks[block].rank || validator_dominates(v, definition->block, block),
                      "a definition doesn't dominate its use");
}

static void check_phi(const validator *v, const ir_inst *phi)
{
    const ir_function *fn = v->fn;
    const ir_block *block = ir_block_at(fn, v->block);
    VALIDATOR_REQUIRE(v, !phi->is_settled, "a phi is settled");
    VALIDATOR_REQUIRE(v, (uint64_t)phi->imm + block->predecessor_count <= fn->pool.count,
                      "the phi's operands leave the pool");
    VALIDATOR_REQUIRE(v, block->predecessor_count > 0, "a phi has no predecessor");
    for (uint32_t i = 0; i < block->predecessor_count; i++) {
        ir_ref value = ir_phi_operands(fn, phi)[i];
        VALIDATOR_REQUIRE(v, value != IR_NONE, "the phi lacks an operand");
        check_use(v, value, ir_predecessors(fn, block)[i], UINT32_MAX);
        VALIDATOR_REQUIRE(v, phi->type != IR_VOID && ir_at(fn, value)->type == phi->type,
                          "an operand's type is not the phi's");
    }
}

static void check_uses(validator *v)
{
    const ir_function *fn = v->fn;
    IR_FOR_EACH_INST (fn, v->block, ref) {
        const ir_inst *inst = ir_at(fn, ref);
        v->ref = ref;
        if (inst->op == IR_OP_PHI) {
            check_phi(v, inst);
            continue;
        }
        /* A replaced phi's copy stands at the top of its block, wherever its value is defined. */
        uint32_t position = inst->op == IR_OP_COPY && inst->arg[0] < fn->insts.count &&
                                    ir_at(fn, inst->arg[0])->op == IR_OP_PHI
                                ? UINT32_MAX
                                : v->positions[ref];
        uint8_t types[IR_MAX_OPERANDS] = {IR_VOID};
        for (uint32_t i = 0; i < IR_MAX_OPERANDS; i++) {
            if (inst->arg[i] == IR_NONE)
                continue;
            VALIDATOR_REQUIRE(v, i < ir_operand_count(inst), "there is an operand too many");
            check_use(v, inst->arg[i], v->block, position);
            VALIDATOR_REQUIRE(v, !inst->is_settled || inst->arg[i] < ref,
                              "a settled instruction has a later operand");
            types[i] = ir_at(fn, inst->arg[i])->type;
            VALIDATOR_REQUIRE(v, types[i] != IR_VOID, "operand %u has the wrong type", i + 1);
        }
        validator_check_types(v, inst, types);
    }
    v->ref = IR_NONE;
    ir_ref condition = ir_block_at(fn, v->block)->condition;
    if (condition != IR_NONE) {
        check_use(v, condition, v->block, UINT32_MAX);
        VALIDATOR_REQUIRE(v, ir_at(fn, condition)->type == IR_BOOL, "the condition is no boolean");
    }
}

static void check_compact(validator *v)
{
    const ir_function *fn = v->fn;
    ir_ref previous = IR_NONE;
    for (v->block = 0; v->block < fn->blocks.count; v->block++) {
        IR_FOR_EACH_INST (fn, v->block, ref) {
            VALIDATOR_REQUIRE(v, ref > previous, "a compact function's array is out of order");
            previous = ref;
        }
    }
    for (ir_ref ref = IR_FIRST_FREE_REF; ref < fn->insts.count; ref++) {
        VALIDATOR_REQUIRE(v,
                          v->positions[ref] || ir_has(ir_at(fn, ref), IR_HAS_NO_BLOCK) ||
                              ir_at(fn, ref)->op == IR_OP_NONE,
                          "a compact function's array holds an instruction of no block");
    }
}

static void check_notable(validator *v)
{
    const ir_function *fn = v->fn;
    const ir_ref *listed = fn->notable.items;
    for (ir_ref ref = IR_FIRST_FREE_REF, passed = 0; listed && ref < fn->insts.count; ref++) {
        bool is_listed = passed < fn->notable.count && listed[passed] == ref;
        VALIDATOR_REQUIRE(v, is_listed || !ir_is_notable((ir_op)ir_at(fn, ref)->op),
                          "the function's list lacks a notable value");
        passed += is_listed;
    }
    ir_ref previous = IR_NONE;
    for (v->block = 0; fn->has_accesses_in_order && v->block < fn->blocks.count; v->block++) {
        IR_FOR_EACH_INST (fn, v->block, ref) {
            if (!ir_has(ir_at(fn, ref), IR_MEMORY) && ir_at(fn, ref)->op != IR_OP_BARRIER)
                continue;
            VALIDATOR_REQUIRE(v, ref > previous, "the accesses are out of order in the array");
            previous = ref;
        }
    }
}

void ir_validate_sweep_order(workspace *space, const ir_function *fn, const char *after_pass)
{
    validator v = {.space = space, .fn = fn, .after_pass = after_pass};
    for (v.block = 0; v.block < fn->blocks.count; v.block++) {
        IR_FOR_EACH_INST (fn, v.block, ref) {
            v.ref = ref;
            uint32_t count = 0;
            const ir_ref *operands = ir_operands(fn, ir_at(fn, ref), &count);
            if (ir_at(fn, ref)->op == IR_OP_PHI && ir_is_loop_header(fn, v.block))
                count = 0;
            for (uint32_t i = 0; i < count; i++)
                VALIDATOR_REQUIRE(&v,
                                  operands[i] < ref || ir_at(fn, operands[i])->op == IR_OP_CONST,
                                  "operand %u is later in the array", i + 1);
        }
    }
}

void ir_validate(workspace *space, const ir_function *fn, ir_shape shape, const char *after_pass)
{
    validator v = {
        .space = space, .fn = fn, .shape = shape, .after_pass = after_pass, .block = IR_NO_BLOCK};
    check_array(&v);
    v.positions = NEW_ZEROED(space, uint32_t, fn->insts.count);
    for (v.block = 0; v.block < fn->blocks.count; v.block++)
        check_list(&v);
    validator_check_edges(&v);
    validator_find_dominators(&v);
    if (shape == IR_SHAPE_ORDERED)
        validator_check_flow_order(&v);
    if (shape == IR_SHAPE_STRUCTURED)
        validator_check_structure(&v);
    for (v.block = 0; v.block < fn->blocks.count; v.block++)
        check_uses(&v);
    /* Liveness sweeps the array, and not the blocks. */
    for (ir_ref ref = IR_FIRST_FREE_REF; ref < fn->insts.count; ref++)
        VALIDATOR_REQUIRE(&v, v.positions[ref] || !ir_has(ir_at(fn, ref), IR_EFFECT),
                          "an effect is an instruction of no block");
    check_notable(&v);
    if (fn->compact && shape == IR_SHAPE_ORDERED)
        check_compact(&v);
}
