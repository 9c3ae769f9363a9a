/* For a driver whose helper invocations read zeros from buffers, which spoils each derivative that
 * depends on a load. The live pixels of the quad load for them, and the quad ORs what it got. That
 * can't serve a helper that takes a branch alone. */
#include "recompiler/ir/neighbours.h"
#include "recompiler/ir/passes/passes.h"
#include "recompiler/ir/rebuild.h"
#include "recompiler/ir/stage.h"
#include "recompiler/ir/texture.h"
#include "recompiler/ir/uniformity.h"

enum { QUAD_LANES = 4 };

typedef struct server {
    const bool *is_served; /* by old value */
    ir_uniformity uniformity;
    ir_rebuild_view view;
} server;

/* The operand that the other pixels of the quad read, or IR_NONE. */
static ir_ref read_by_quad(const ir_function *fn, const ir_inst *inst)
{
    if (ir_has(inst, IR_READS_QUAD))
        return inst->arg[ir_operand_count(inst) - 1];
    bool finds_level = inst->op == IR_OP_TEXTURE &&
                       (inst->flags == IR_TEXTURE_IMPLICIT || inst->flags == IR_TEXTURE_LOD);
    return finds_level ? ir_at(fn, inst->arg[0])->arg[IR_TEXTURE_COORDINATES] : IR_NONE;
}

bool ir_reads_quad(const ir_function *fn)
{
    for (ir_ref ref = IR_FIRST_FREE_REF; ref < fn->insts.count; ref++)
        if (read_by_quad(fn, ir_at(fn, ref)))
            return true;
    return false;
}

/* By value: the loads from buffers that a quad's read may depend on. NULL if there are none. */
static const bool *find_served(workspace *space, const ir_function *fn, const bool *is_buffer)
{
    bool *is_seen = NEW_ZEROED(space, bool, fn->insts.count);
    bool *is_served = NEW_ZEROED(space, bool, fn->insts.count);
    bool has_any = false;
    uint32_t steered_blocks = 0;
    word_list pending = {0};
    for (ir_ref ref = IR_FIRST_FREE_REF; ref < fn->insts.count; ref++) {
        ir_ref operand = read_by_quad(fn, ir_at(fn, ref));
        if (operand)
            LIST_ADD(space, pending) = operand;
    }
    while (pending.count) {
        ir_ref ref = LIST_POP(pending);
        if (is_seen[ref])
            continue;
        is_seen[ref] = true;
        ir_inst *inst = ir_at(fn, ref);
        is_served[ref] =
            (inst->op == IR_OP_READ || inst->op == IR_OP_READ_INVARIANT) && is_buffer[inst->imm];
        has_any |= is_served[ref];
        uint32_t count = 0;
        for (const ir_ref *operand = ir_operands(fn, inst, &count); count--;)
            LIST_ADD(space, pending) = *operand++;
        /* Any earlier branch may decide whether a helper gets here, and by which edge. */
        const ir_block *home = ir_block_at(fn, inst->block);
        uint32_t end = home->loop == IR_NO_BLOCK ? inst->block : fn->blocks.count;
        while (steered_blocks < end)
            LIST_ADD(space, pending) = ir_block_at(fn, steered_blocks++)->condition;
    }
    return has_any ? is_served : NULL;
}

/* As the pixel has it whose place differs from this one's by `distance`. */
static ir_ref across(ir_builder *b, ir_ref value, uint32_t distance)
{
    for (uint32_t axis = 0; axis < 2; axis++)
        value = distance >> axis & 1 ? ir_neighbours_value(b, value, axis) : value;
    return value;
}

static ir_ref word_of(ir_builder *b, ir_ref value, uint32_t word)
{
    if (ir_type_of(b, value) != IR_B64)
        return ir_extract(b, value, word);
    return word ? ir_high(b, value) : ir_low(b, value);
}

static ir_ref serve(ir_builder *b, const ir_inst *load, bool is_uniform)
{
    ir_ref loaded[QUAD_LANES] = {ir_build(b, load)};
    for (uint32_t distance = 1; !is_uniform && distance < QUAD_LANES; distance++) {
        ir_inst theirs = *load;
        theirs.arg[0] = across(b, load->arg[0], distance);
        theirs.arg[1] = across(b, load->arg[1], distance);
        loaded[distance] = ir_build_in_place(b, &theirs);
    }
    ir_ref is_helper = ir_read_port(b, IR_PORT_HELPER, 0);
    ir_ref words[IR_MAX_OPERANDS];
    uint32_t count = ir_type_words((ir_type)load->type);
    for (uint32_t i = 0; i < count; i++) {
        ir_ref own = word_of(b, loaded[0], i);
        ir_ref found = own;
        for (uint32_t axis = 0; is_uniform && axis < 2; axis++)
            found = ir_or(b, found, ir_neighbours_value(b, found, axis));
        for (uint32_t distance = 1; !is_uniform && distance < QUAD_LANES; distance++)
            found = ir_or(b, found, across(b, word_of(b, loaded[distance], i), distance));
        words[i] = ir_select(b, is_helper, found, own);
    }
    return load->type == IR_B64 ? ir_pack(b, words[0], words[1]) : ir_vector(b, words, count);
}

static ir_ref lower(void *user, ir_builder *b, ir_inst *inst)
{
    const server *s = user;
    ir_ref old = s->view.current;
    if (!s->is_served[old] || ir_type_of(b, inst->arg[1]) != IR_B32)
        return ir_build_in_place(b, inst);
    return serve(b, inst, s->uniformity.values[old] != IR_VARIES);
}

ir_function *ir_serve_helpers(workspace *space, ir_function *fn, const bool *is_buffer,
                              const uint32_t *private_words)
{
    server s = {.is_served = find_served(space, fn, is_buffer)};
    if (!s.is_served)
        return fn;
    ir_find_uniformity(space, fn, private_words, &s.uniformity);
    bool unfinished = false;
    ir_function *result = ir_rebuild_in_view(space, fn, lower, &s, &s.view, &unfinished);
    return unfinished ? ir_simplify(space, result) : result;
}
