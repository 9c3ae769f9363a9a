#include "recompiler/code.h"

#include <string.h>

#include "decoder/stream.h"
#include "recompiler/support/bits.h"

/* The caller may not know where the code ends, and pass far more than it. */
enum { LIKELY_INSTRUCTIONS = 1 << 14 };

/* The word after the last is marked too, so that a run stops there. */
static void create_word_maps(guest_code *code)
{
    workspace *space = code->space;
    code->inst_at_word = NEW_LASTING(space, uint32_t, code->word_count);
    code->starts_inst =
        workspace_allocate_zeroed(space, &space->lasting, code->word_count + 1, sizeof(bool));
    code->starts_inst[code->word_count] = true;
}

static uint32_t room_for(const guest_code *code, uint32_t insts)
{
    return min_u32(min_u32(insts, code->word_count), code->space->limits.instructions);
}

void code_init(guest_code *code, workspace *space, gcn_target target, const void *bytes,
               size_t size)
{
    *code = (guest_code){.space = space,
                         .target = target,
                         .bytes = bytes,
                         .word_count = (uint32_t)(size / 4),
                         .first_indexed_vgpr = GCN_VGPR_COUNT};
    create_word_maps(code);
    code->insts.capacity = room_for(code, LIKELY_INSTRUCTIONS);
    code->insts.items = NEW_LASTING(space, code_inst, code->insts.capacity);
}

uint32_t code_append(guest_code *code, const uint32_t *words, uint32_t count)
{
    const guest_code old = *code;
    code->word_count += count;
    uint32_t *joined = NEW_LASTING(code->space, uint32_t, code->word_count);
    memcpy(joined, old.bytes, old.word_count * sizeof(uint32_t));
    memcpy(joined + old.word_count, words, count * sizeof(uint32_t));
    code->bytes = (const uint8_t *)joined;
    create_word_maps(code);
    memcpy(code->inst_at_word, old.inst_at_word, old.word_count * sizeof(uint32_t));
    memcpy(code->starts_inst, old.starts_inst, old.word_count * sizeof(bool));
    return 4 * old.word_count;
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

enum { EXPORTS = 1, INVALIDATES, USES_HARDWARE, INDEXES_SOURCE, INDEXES_DST, INDEXES_BOTH };

/* What the lifter must know of the whole shader before it starts. */
static const uint8_t concerns[GCN_OP_COUNT] = {[GCN_OP_EXP] = EXPORTS,
                                               [GCN_OP_S_DCACHE_INV] = INVALIDATES,
                                               [GCN_OP_S_DCACHE_INV_VOL] = INVALIDATES,
                                               [GCN_OP_S_GETREG_B32] = USES_HARDWARE,
                                               [GCN_OP_S_SETREG_B32] = USES_HARDWARE,
                                               [GCN_OP_S_SETREG_IMM32_B32] = USES_HARDWARE,
                                               [GCN_OP_S_ROUND_MODE] = USES_HARDWARE,
                                               [GCN_OP_S_SETVSKIP] = USES_HARDWARE,
                                               [GCN_OP_S_CBRANCH_I_FORK] = USES_HARDWARE,
                                               [GCN_OP_S_CBRANCH_G_FORK] = USES_HARDWARE,
                                               [GCN_OP_S_CBRANCH_JOIN] = USES_HARDWARE,
                                               [GCN_OP_V_MOVRELS_B32] = INDEXES_SOURCE,
                                               [GCN_OP_V_MOVRELD_B32] = INDEXES_DST,
                                               [GCN_OP_V_MOVRELSD_B32] = INDEXES_BOTH,
                                               [GCN_OP_V_MOVRELSD_2_B32] = INDEXES_BOTH,
                                               [GCN_OP_V_SWAPREL_B32] = INDEXES_BOTH};

static void note_concern(guest_code *code, const gcn_inst *inst, uint8_t concern)
{
    if (concern == EXPORTS) {
        note_export(&code->exports, inst);
        return;
    }
    code->invalidates_scalar_cache |= concern == INVALIDATES;
    code->uses_hardware_registers |= concern == USES_HARDWARE;
    if (concern == INDEXES_SOURCE || concern == INDEXES_BOTH)
        note_indexed(code, inst->src[0]);
    if (concern == INDEXES_DST || concern == INDEXES_BOTH)
        note_indexed(code, inst->dst);
}

/* A usual instruction has nothing for it. */
static inline void survey(guest_code *code, const gcn_inst *inst)
{
    if (concerns[inst->op])
        note_concern(code, inst, concerns[inst->op]);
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
NOT_INLINED static code_inst *make_room(guest_code *code, uint32_t count)
{
    code->insts.count = count;
    const code_inst *old = code->insts.items;
    REQUIRE_WITHIN(code->space, instructions, code->insts.count + 1, GCNSPV_NO_OFFSET,
                   "instructions");
    code->insts.capacity = room_for(code, code->insts.count * 8 + LIKELY_INSTRUCTIONS);
    code->insts.items = memcpy(NEW_LASTING(code->space, code_inst, code->insts.capacity), old,
                               code->insts.count * sizeof(*old));
    arena_hand_over(&code->space->lasting, old, &code->space->scratch);
    return &code->insts.items[count];
}

/* Returns whether the next instruction may follow this one. */
static bool note_flow(guest_code *code, word_list *pending, const gcn_inst *inst)
{
    gcn_flow flow = gcn_inst_flow(inst);
    code->branch_count++;
    code->end_count += flow == GCN_FLOW_END;
    if (flow == GCN_FLOW_JUMP || flow == GCN_FLOW_BRANCH || flow == GCN_FLOW_CALL)
        add_target(code, pending, gcn_branch_target(inst), inst->offset);
    return flow == GCN_FLOW_BRANCH;
}

static code_inst *mark_target(const guest_code *code, size_t word)
{
    code_inst *target = &code->insts.items[code->inst_at_word[word]];
    target->is_target = true;
    if (target != code->insts.items)
        target[-1].ends_run = true;
    return target;
}

/* Decodes from `word` until the flow leaves, or meets code that is known. */
static void decode_run(guest_code *code, word_list *pending, size_t word)
{
    const gcn_stream stream = gcn_open_stream(code->target, code->bytes, code->word_count);
    gcn_reader reader = gcn_reader_of(&stream);
    uint32_t *inst_at_word = code->inst_at_word;
    bool *starts_inst = code->starts_inst;
    uint32_t count = code->insts.count;
    code_inst *inst = &code->insts.items[count];
    for (; !starts_inst[word]; inst++) {
        if (SELDOM(count == code->insts.capacity))
            inst = make_room(code, count);
        starts_inst[word] = true;
        inst_at_word[word] = count++;
        inst->is_target = inst->has_many_ways_in = inst->ends_run = false;
        uint32_t usual_words = gcn_start_decoding(&stream, word, &inst->decoded);
        if (USUALLY(usual_words)) {
            word += usual_words;
            continue;
        }
        code->insts.count = count;
        gcn_status status = gcn_finish_decoding(&stream, &reader, word, &inst->decoded);
        if (status != GCN_OK)
            workspace_fail(code->space, GCNSPV_ERROR_INVALID_CODE, inst->decoded.offset, "%s",
                           gcn_status_text(status));
        word += inst->decoded.size / 4u;
        survey(code, &inst->decoded);
        inst->ends_run = gcn_inst_flow(&inst->decoded) != GCN_FLOW_NEXT;
        if (inst->ends_run && !note_flow(code, pending, &inst->decoded))
            return;
    }
    code->insts.count = count;
    if (word == code->word_count)
        workspace_fail(code->space, GCNSPV_ERROR_INVALID_CODE, inst[-1].decoded.offset,
                       "truncated code: it ends with no s_endpgm");
    LIST_LAST(code->insts).ends_run = true;
    mark_target(code, word)->has_many_ways_in = true;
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
        decode_run(code, &pending, word);
        mark_target(code, word);
    }
}
