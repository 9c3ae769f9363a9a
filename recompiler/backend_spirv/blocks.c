/* Writes the function's blocks, with their phis, merges and branches. */
#include "recompiler/backend_spirv/patterns.h"

static uint32_t label_of(const spirv_emitter *e, uint32_t block)
{
    return e->first_label + block;
}

static bool is_live(const spirv_emitter *e, ir_ref ref)
{
    return (e->uses[ref] & SPIRV_LIVE) != 0;
}

static bool is_unreachable(const spirv_emitter *e, uint32_t block)
{
    return block != 0 && ir_block_at(e->fn, block)->predecessor_count == 0;
}

/* SPIR-V wants a back edge even from a continue target that nothing reaches. */
static bool lacks_back_edge(const spirv_emitter *e, const ir_block *header)
{
    return header->loop_merge != IR_NO_BLOCK && is_unreachable(e, header->loop_continue) &&
           ir_block_at(e->fn, header->loop_continue)->next[0] == IR_NO_BLOCK;
}

/* Their operands are filled in at the end, when every value and every exit label is known.
 * Returns the first instruction that is no phi. */
static ir_ref write_phis(spirv_emitter *e, const ir_block *block)
{
    uint32_t first_phi = e->phis.count;
    uint32_t edges = block->predecessor_count + lacks_back_edge(e, block);
    ir_ref ref = block->first;
    for (; ir_at(e->fn, ref)->op == IR_OP_PHI; ref = ir_at(e->fn, ref)->next) {
        if (!is_live(e, ref))
            continue;
        if (3 + 2 * edges > SPIRV_MAX_INSTRUCTION_WORDS)
            workspace_fail(e->space, GCNSPV_ERROR_LIMIT, block->origin,
                           "more paths meet than a SPIR-V phi can hold");
        e->origin = ir_at(e->fn, ref)->origin;
        uint32_t *words = spirv_begin(e, &e->body, SpvOpPhi, 2 + 2 * edges);
        words[0] = spirv_type_id(e, spirv_own_type(e, ref));
        words[1] = e->ids[ref][spirv_is_float(e, ref)] = e->next_id++;
        LIST_ADD(e->space, e->phis) = (spirv_phi){ref, e->body.count - 2 * edges};
    }
    for (uint32_t i = first_phi; i < e->phis.count; i++)
        spirv_cast_if_needed(e, e->phis.items[i].ref);
    return ref;
}

static void fill_phi(spirv_emitter *e, const spirv_phi *phi)
{
    const ir_inst *inst = ir_at(e->fn, phi->ref);
    const ir_block *block = ir_block_at(e->fn, inst->block);
    const ir_ref *operands = ir_phi_operands(e->fn, inst);
    const uint32_t *predecessors = ir_predecessors(e->fn, block);
    bool is_float = spirv_is_float(e, phi->ref);
    uint32_t *words = e->body.items + phi->position;
    for (uint32_t i = 0; i < block->predecessor_count; i++) {
        *words++ = spirv_id(e, operands[i], is_float);
        *words++ = e->blocks[predecessors[i]].exit_label;
    }
    if (lacks_back_edge(e, block)) {
        words[0] = spirv_zero(e, spirv_own_type(e, phi->ref));
        words[1] = label_of(e, block->loop_continue);
    }
}

/* It has no initial value: on a path that sets none, nothing depends on what a GET gives. */
static uint32_t function_variable(spirv_emitter *e, uint32_t index, spirv_type type)
{
    if (index >= e->fn->variable_count)
        spirv_fail(e, "a variable that the function lacks");
    if (!e->variables)
        e->variables = NEW_ZEROED(e->space, uint32_t, e->fn->variable_count);
    if (!e->variables[index]) {
        uint32_t pointer = spirv_pointer_type(e, SPIRV_IN_FUNCTION, spirv_type_id(e, type));
        e->variables[index] =
            SPIRV_MAKE(e, locals, SpvOpVariable, pointer, SpvStorageClassFunction);
    }
    return e->variables[index];
}

static void write_get(spirv_emitter *e, ir_ref ref)
{
    spirv_type type = spirv_own_type(e, ref);
    uint32_t variable = function_variable(e, ir_at(e->fn, ref)->imm, type);
    spirv_define(e, ref, SPIRV_MAKE(e, body, SpvOpLoad, spirv_type_id(e, type), variable));
}

static void write_set(spirv_emitter *e, const ir_inst *inst)
{
    uint32_t variable =
        function_variable(e, inst->imm, spirv_type_of(ir_at(e->fn, inst->arg[0])->type, false));
    SPIRV_PUT(e, body, SpvOpStore, variable, spirv_id(e, inst->arg[0], false));
}

static void write_instruction(spirv_emitter *e, ir_ref ref, const ir_inst *inst)
{
    e->origin = inst->origin;
    if (ir_has(inst, IR_ARITHMETIC))
        spirv_write_arithmetic(e, ref);
    else if (ir_has(inst, IR_MEMORY))
        spirv_write_access(e, ref);
    else if (inst->op == IR_OP_BARRIER)
        spirv_write_barrier(e, inst->imm);
    else if (inst->op == IR_OP_GET)
        write_get(e, ref);
    else if (inst->op == IR_OP_SET)
        write_set(e, inst);
    else if (inst->op == IR_OP_PORT_WRITE)
        spirv_write_port(e, inst);
    else if (inst->op == IR_OP_DISCARD)
        spirv_write_discard(e, inst);
    else if (inst->op != IR_OP_OPERANDS)
        spirv_define(e, ref, spirv_write_other_value(e, ref));
}

/* Writes what must come before the instruction. Returns whether that is all of it. */
static bool write_preamble(spirv_emitter *e, ir_ref ref, const ir_inst *inst)
{
    /* A dead compare counts too, since its operands may be those of its opposite. */
    if (e->deferred.count && spirv_must_precede(e, inst))
        spirv_write_deferred(e);
    if (e->uses[ref] & SPIRV_AFTER_VECTORS)
        spirv_write_vectors_before(e, ref);
    if (e->source_file && is_live(e, ref))
        spirv_write_line(e, inst->origin);
    if (e->uses[ref] & SPIRV_IN_VECTOR)
        spirv_write_member(e, ref);
    return (e->uses[ref] & (SPIRV_LIVE | SPIRV_IN_VECTOR)) != SPIRV_LIVE;
}

/* The lowest use that may have a preamble. */
static unsigned first_with_preamble(const spirv_emitter *e)
{
    return e->deferred.count | e->source_file ? 0 : SPIRV_IN_VECTOR;
}

NOT_INLINED static void write_instructions(spirv_emitter *e, size_t ref)
{
    const ir_inst *insts = e->fn->insts.items;
    const uint16_t *uses = e->uses;
    unsigned with_preamble = first_with_preamble(e);
    for (const ir_inst *inst = NULL; ref != IR_NONE; ref = inst->next) {
        inst = &insts[ref];
        unsigned use = uses[ref];
        if (SELDOM(use >= with_preamble)) {
            bool is_done = write_preamble(e, (ir_ref)ref, inst);
            with_preamble = first_with_preamble(e);
            if (is_done)
                continue;
        } else if (!(use & SPIRV_LIVE)) {
            continue;
        }
        if (SELDOM(!spirv_write_by_pattern(e, ref, inst, use))) {
            write_instruction(e, (ir_ref)ref, inst);
            with_preamble = first_with_preamble(e);
        }
    }
    if (e->deferred.count)
        spirv_write_deferred(e);
}

void spirv_write_branch(spirv_emitter *e, ir_ref condition, uint32_t if_true, uint32_t if_false)
{
    ir_ref tested = spirv_tested(e, condition);
    uint32_t id = spirv_id(e, tested, false);
    if (tested == condition)
        SPIRV_PUT(e, body, SpvOpBranchConditional, id, if_true, if_false);
    else
        SPIRV_PUT(e, body, SpvOpBranchConditional, id, if_false, if_true);
}

static bool heads_selection(const ir_block *block)
{
    return block->next[1] != IR_NO_BLOCK && block->selection_merge != IR_NO_BLOCK;
}

static void write_terminator(spirv_emitter *e, uint32_t index)
{
    const ir_block *block = ir_block_at(e->fn, index);
    if (heads_selection(block))
        SPIRV_PUT(e, body, SpvOpSelectionMerge, label_of(e, block->selection_merge),
                  SpvSelectionControlMaskNone);
    if (block->next[1] != IR_NO_BLOCK)
        spirv_write_branch(e, block->condition, label_of(e, block->next[0]),
                           label_of(e, block->next[1]));
    else if (block->next[0] != IR_NO_BLOCK)
        SPIRV_PUT(e, body, SpvOpBranch, label_of(e, block->next[0]));
    else if (e->blocks[index].continued_header)
        SPIRV_PUT(e, body, SpvOpBranch, label_of(e, e->blocks[index].continued_header));
    else
        spirv_begin(e, &e->body, is_unreachable(e, index) ? SpvOpUnreachable : SpvOpReturn, 0);
    e->blocks[index].exit_label = e->label;
}

static bool splits_block(spirv_emitter *e, const ir_inst *inst)
{
    if (!ir_has(inst, IR_MEMORY))
        return inst->op == IR_OP_DISCARD ||
               (inst->op == IR_OP_TEXTURE && spirv_image_has_switch(e, inst));
    return inst->arg[0] != IR_TRUE ||
           (inst->op == IR_OP_MODIFY && spirv_atomic_of(inst) > IR_ATOMIC_XOR) ||
           (spirv_is_image_access(e, inst) && spirv_image_has_switch(e, inst));
}

/* OpLoopMerge must stand in the block that the back edge enters, before a branch that has no
 * other merge. */
static bool must_split_header(spirv_emitter *e, const ir_block *block, ir_ref ref)
{
    for (; ref != IR_NONE; ref = ir_at(e->fn, ref)->next)
        if (is_live(e, ref) && splits_block(e, ir_at(e->fn, ref)))
            return true;
    return heads_selection(block) || block->next[0] == IR_NO_BLOCK;
}

static void fall_into(spirv_emitter *e, uint32_t label)
{
    SPIRV_PUT(e, body, SpvOpBranch, label);
    spirv_start_block(e, label);
}

/* The guest's compiler has unrolled the loops that were worth it. */
static void write_loop_header(spirv_emitter *e, uint32_t index, ir_ref first)
{
    const ir_block *block = ir_block_at(e->fn, index);
    uint32_t merge = label_of(e, block->loop_merge);
    uint32_t latch = label_of(e, block->loop_continue);
    if (lacks_back_edge(e, block))
        e->blocks[block->loop_continue].continued_header = index;
    if (!must_split_header(e, block, first)) {
        write_instructions(e, first);
        SPIRV_PUT(e, body, SpvOpLoopMerge, merge, latch, SpvLoopControlDontUnrollMask);
        return;
    }
    if (block->loop_continue == index)
        latch = e->next_id++;
    SPIRV_PUT(e, body, SpvOpLoopMerge, merge, latch, SpvLoopControlDontUnrollMask);
    fall_into(e, e->next_id++);
    write_instructions(e, first);
    if (block->loop_continue == index)
        fall_into(e, latch);
}

static void note_dominators(spirv_emitter *e, uint32_t index)
{
    const ir_block *block = ir_block_at(e->fn, index);
    if (block->predecessor_count == 1)
        e->blocks[index].above = *ir_predecessors(e->fn, block);
    if (heads_selection(block))
        e->blocks[block->selection_merge].above = index;
    if (block->loop_merge == IR_NO_BLOCK)
        return;
    e->blocks[block->loop_merge].above = index;
    if (block->predecessor_count == 2 && ir_predecessors(e->fn, block)[1] == block->loop_continue)
        e->blocks[index].above = *ir_predecessors(e->fn, block);
}

void spirv_write_blocks(spirv_emitter *e)
{
    const ir_function *fn = e->fn;
    if (fn->order.count == 0 || fn->order.items[0] != 0)
        spirv_fail(e, "a function that is not structured");
    e->label = e->first_label;
    for (uint32_t i = 0; i < fn->order.count; i++) {
        uint32_t index = fn->order.items[i];
        const ir_block *block = ir_block_at(fn, index);
        /* The entry's label goes before the variables and the inputs. */
        if (i > 0)
            spirv_start_block(e, label_of(e, index));
        e->block = index;
        ir_ref first = write_phis(e, block);
        note_dominators(e, index);
        if (block->loop_merge != IR_NO_BLOCK)
            write_loop_header(e, index, first);
        else
            write_instructions(e, first);
        write_terminator(e, index);
    }
    for (uint32_t i = 0; i < e->phis.count; i++)
        fill_phi(e, &e->phis.items[i]);
}
