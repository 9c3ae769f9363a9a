#include "recompiler/code.h"

#include <string.h>

#include "recompiler/support/bits.h"

/* The caller may not know where the code ends, and pass far more than it. */
enum { LIKELY_INSTRUCTIONS = 1 << 14 };

void code_init(guest_code *code, workspace *space, gcn_target target, const void *bytes,
               size_t size)
{
    *code = (guest_code){.space = space,
                         .target = target,
                         .bytes = bytes,
                         .word_count = (uint32_t)(size / 4),
                         .first_indexed_vgpr = GCN_VGPR_COUNT};
    code->inst_at_word =
        workspace_allocate_zeroed(space, &space->lasting, code->word_count + 1, sizeof(uint32_t));
    code->insts.capacity = min_u32(code->word_count, LIKELY_INSTRUCTIONS);
    code->insts.items = NEW_LASTING(space, code_inst, code->insts.capacity);
}

uint32_t code_append(guest_code *code, const uint32_t *words, uint32_t count)
{
    workspace *space = code->space;
    uint32_t own = code->word_count;
    uint32_t *joined = NEW_LASTING(space, uint32_t, own + count);
    uint32_t *insts =
        workspace_allocate_zeroed(space, &space->lasting, own + count + 1, sizeof(uint32_t));
    memcpy(joined, code->bytes, own * sizeof(uint32_t));
    memcpy(joined + own, words, count * sizeof(uint32_t));
    memcpy(insts, code->inst_at_word, own * sizeof(uint32_t));
    code->bytes = (const uint8_t *)joined;
    code->inst_at_word = insts;
    code->word_count = own + count;
    return 4 * own;
}

static void note_export(export_survey *exports, const gcn_inst *inst)
{
    if (!inst->exp.enable || inst->exp.target == GCN_EXPORT_NULL)
        return;
    for (uint32_t i = 0; i < 4; i++)
        exports->words[inst->exp.target] |= (uint8_t)((inst->src[i] != GCN_NONE) << i);
    exports->compressed |= (uint64_t)inst->exp.compressed << inst->exp.target;
}

static void note_indexed(guest_code *code, gcn_operand base)
{
    if (gcn_is_vgpr(base))
        code->first_indexed_vgpr = min_u32(code->first_indexed_vgpr, (uint32_t)base - GCN_VGPR0);
}

/* What the lifter must know of the whole shader before it starts. */
static void survey(guest_code *code, const gcn_inst *inst)
{
    if (!inst->is_plain)
        code->writes_exec |= (inst->dst & ~1u) == GCN_EXEC_LO ||
                             (inst->sdst & ~1u) == GCN_EXEC_LO ||
                             gcn_info((gcn_op)inst->op)->flags & GCN_WRITES_EXEC;
    switch (inst->op) {
    case GCN_OP_S_DCACHE_INV:
    case GCN_OP_S_DCACHE_INV_VOL: code->invalidates_scalar_cache = true; break;
    case GCN_OP_EXP: note_export(&code->exports, inst); break;
    case GCN_OP_S_GETREG_B32:
    case GCN_OP_S_SETREG_B32:
    case GCN_OP_S_SETREG_IMM32_B32:
    case GCN_OP_S_ROUND_MODE:
    case GCN_OP_S_SETVSKIP:
    case GCN_OP_S_CBRANCH_I_FORK:
    case GCN_OP_S_CBRANCH_G_FORK:
    case GCN_OP_S_CBRANCH_JOIN: code->uses_hardware_registers = true; break;
    case GCN_OP_V_MOVRELS_B32: note_indexed(code, inst->src[0]); break;
    case GCN_OP_V_MOVRELD_B32: note_indexed(code, inst->dst); break;
    case GCN_OP_V_MOVRELSD_B32:
    case GCN_OP_V_MOVRELSD_2_B32:
    case GCN_OP_V_SWAPREL_B32:
        note_indexed(code, inst->src[0]);
        note_indexed(code, inst->dst);
        break;
    default: break;
    }
}

static void add_target(guest_code *code, word_list *pending, int64_t offset, uint32_t from)
{
    if (offset < 0 || offset / 4 >= code->word_count || offset % 4)
        workspace_fail(code->space, GCNSPV_ERROR_INVALID_CODE, from,
                       "the branch leads out of the code, to byte %lld of %lu", (long long)offset,
                       4ul * code->word_count);
    LIST_ADD(code->space, *pending) = (uint32_t)(offset / 4);
}

/* No two instructions start at one word, so it never needs more than that. */
NOT_INLINED static void make_room(guest_code *code)
{
    const code_inst *old = code->insts.items;
    code->insts.capacity = min_u32(code->word_count, code->insts.count * 8 + LIKELY_INSTRUCTIONS);
    code->insts.items = memcpy(NEW_LASTING(code->space, code_inst, code->insts.capacity), old,
                               code->insts.count * sizeof(*old));
    arena_hand_over(&code->space->lasting, old, &code->space->scratch);
}

static const gcn_inst *decode_next(guest_code *code, uint32_t word, uint32_t from, bool is_target)
{
    if (word == code->word_count)
        workspace_fail(code->space, GCNSPV_ERROR_INVALID_CODE, from,
                       "truncated code: it ends with no s_endpgm");
    REQUIRE_WITHIN(code->space, instructions, code->insts.count + 1, GCNSPV_NO_OFFSET,
                   "instructions");
    if (code->insts.count == code->insts.capacity)
        make_room(code);
    code_inst *inst = &code->insts.items[code->insts.count++];
    gcn_status status =
        gcn_decode(code->target, code->bytes, code->word_count, word, &inst->decoded);
    if (status != GCN_OK)
        workspace_fail(code->space, GCNSPV_ERROR_INVALID_CODE, word * 4, "%s",
                       gcn_status_text(status));
    inst->is_target = is_target;
    inst->has_many_ways_in = false;
    code->inst_at_word[word] = code->insts.count;
    survey(code, &inst->decoded);
    return &inst->decoded;
}

/* Decodes from `word` until the flow leaves, or meets code that is known. */
static void decode_run(guest_code *code, word_list *pending, uint32_t word, uint32_t from)
{
    bool is_target = true;
    while (!code->inst_at_word[word]) {
        const gcn_inst *inst = decode_next(code, word, from, is_target);
        gcn_flow flow = gcn_inst_flow(inst);
        from = inst->offset;
        word += inst->size / 4u;
        is_target = false;
        if (flow == GCN_FLOW_NEXT)
            continue;
        code->branch_count++;
        code->end_count += flow == GCN_FLOW_END;
        if (flow == GCN_FLOW_JUMP || flow == GCN_FLOW_BRANCH || flow == GCN_FLOW_CALL)
            add_target(code, pending, gcn_branch_target(inst), from);
        if (flow != GCN_FLOW_BRANCH)
            return;
    }
    code_inst *met = &code->insts.items[code->inst_at_word[word] - 1];
    met->is_target = met->has_many_ways_in = true;
}

void code_explore(guest_code *code, int64_t offset, uint32_t from)
{
    word_list pending = {0};
    if (!code->word_count)
        workspace_fail(code->space, GCNSPV_ERROR_INVALID_CODE, 0,
                       "truncated code: it has no instruction");
    add_target(code, &pending, offset, from);
    while (pending.count) {
        uint32_t word = LIST_POP(pending);
        decode_run(code, &pending, word, from);
    }
}
