#include "recompiler/lift/lane_flow/events.h"

#include "recompiler/lift/memory.h"
#include "recompiler/lift/no_ops.h"

/* Longer runs of moves are not worth lifting for each way in. */
enum { MOST_REPEATED_MOVES = 32, MOST_CLEARED_PAIRS = 64 };

/* mask_event.traits, for this file alone. */
enum { NEEDS_WAVE = 1 << 20, ENDS_RUN = 1 << 21, KEEPS_SCC = 1 << 22, READS_SCC = 1 << 23 };

typedef struct surveyor {
    const guest_code *code;
    uint32_t mask_words;
    uint32_t cleared_pairs;
    bool has_quads;
    mask_event *next; /* there is room for one, which is the run so far */
    mask_event *sets_scc;
    uint32_t traits; /* of the block so far */
    bool is_in_loop;
    gcn_operand first_lane_copy; /* the block's latest result of v_readfirstlane, or GCN_NONE */
} surveyor;

static void open_event(surveyor *s, uint32_t first_inst)
{
    mask_event *event = s->next;
    event->written = event->compared = event->read = event->live = (register_set){{0}};
    event->first_inst = first_inst;
    event->traits = 0;
    event->is_disturbed = false;
}

static void close_event(surveyor *s, event_kind kind, uint32_t end_inst)
{
    mask_event *event = s->next++;
    event->kind = (uint8_t)kind;
    event->inst_count = end_inst - event->first_inst;
    event->changed = registers_as_masks(event->written, 32 * s->mask_words);
    event->traits |= event->inst_count > MOST_REPEATED_MOVES ? IS_WORK : 0;
    s->traits |= event->traits;
    open_event(s, end_inst);
}

/* One that only waits becomes a part of the next event. */
static void close_run(surveyor *s, uint32_t end_inst)
{
    if (s->next->traits & ~(uint32_t)KEEPS_SCC)
        close_event(s, EVENT_RUN, end_inst);
}

static bool is_mask_register(const surveyor *s, uint32_t operand)
{
    return (operand < GCN_TTMP0 || operand == GCN_EXEC_LO) && !(operand & (s->mask_words - 1));
}

static void note_read(const surveyor *s, uint32_t operand)
{
    if (is_mask_register(s, operand) && !registers_have(&s->next->written, operand))
        registers_add(&s->next->read, operand);
}

static uint32_t note_write(const surveyor *s, uint32_t operand, uint32_t count)
{
    if (operand >= GCN_SCALAR_COUNT || operand == GCN_NULL)
        return 0;
    register_set written = registers_from(operand, count);
    mask_event *event = s->next;
    event->written = registers_or(event->written, written);
    event->compared =
        registers_without(event->compared, registers_as_masks(written, 32 * s->mask_words));
    return operand + count > GCN_EXEC_LO ? ENDS_RUN : 0;
}

static uint32_t note_compare(const surveyor *s, uint32_t operand)
{
    uint32_t traits = note_write(s, operand, s->mask_words);
    if (is_mask_register(s, operand))
        registers_add(&s->next->compared, operand);
    return traits;
}

/* ---- Vector instructions ---- */

/* A pixel's shuffle that turns out to leave its quad stays a crossing. */
static uint32_t traits_of_shuffle(const surveyor *s)
{
    return s->has_quads ? READS_QUAD : READS_ANY_LANE;
}

static uint32_t traits_of_access(const surveyor *s, const gcn_inst *inst, const gcn_op_info *info)
{
    if (inst->op == GCN_OP_DS_SWIZZLE_B32)
        return traits_of_shuffle(s);
    if (inst->encoding == GCN_ENC_EXP)
        return EXPORTS | (inst->exp.valid_mask ? SETS_VALID : 0);
    if (inst->memory.gds || (inst->encoding == GCN_ENC_DS && !info->bytes))
        return NEEDS_WAVE;
    if (info->flags & GCN_SAMPLER)
        return !lift_has_implicit_level(inst) ? 0 : s->has_quads ? READS_QUAD : NEEDS_WAVE;
    uint32_t in_lds = inst->encoding == GCN_ENC_DS || inst->memory.lds ? LISTENS : 0;
    if (info->kind == GCN_KIND_ATOMIC)
        return in_lds | READS_MEMORY | WRITES_MEMORY | (inst->dst_dwords ? 0 : HAS_ATOMIC);
    bool only_reads =
        (info->kind == GCN_KIND_LOAD || info->kind == GCN_KIND_LOAD_FORMAT) && !inst->memory.lds;
    return in_lds | READS_MEMORY | (!only_reads ? WRITES_MEMORY : inst->memory.glc ? LISTENS : 0);
}

/* Such a loop is the proof's to remove. */
static bool is_waterfall_test(const surveyor *s, const gcn_inst *compare)
{
    return s->is_in_loop && compare->src[0] / 2 == s->first_lane_copy / 2;
}

static uint32_t traits_of_lane_move(surveyor *s, const gcn_inst *inst)
{
    if (inst->op == GCN_OP_V_READFIRSTLANE_B32)
        s->first_lane_copy = inst->dst;
    if (inst->op == GCN_OP_V_WRITELANE_B32)
        return NEEDS_WAVE;
    return note_write(s, inst->dst, 1) | HAS_SCALAR |
           (inst->op == GCN_OP_V_READFIRSTLANE_B32 ? READS_FIRST_LANE : READS_ANY_LANE);
}

static uint32_t survey_vector(surveyor *s, const gcn_inst *inst)
{
    const gcn_op_info *info = gcn_info((gcn_op)inst->op);
    uint32_t traits = HAS_VECTOR | IS_WORK;
    if (inst->encoding >= GCN_ENC_DS)
        return traits | traits_of_access(s, inst, info);
    if (info->src[2] == GCN_TYPE_MASK)
        note_read(s, inst->src[2]);
    else if (inst->op == GCN_OP_V_DIV_FMAS_F32 || inst->op == GCN_OP_V_DIV_FMAS_F64)
        note_read(s, GCN_VCC_LO);
    if (info->condition == GCN_COND_EQ && is_waterfall_test(s, inst))
        return NEEDS_WAVE;
    if (inst->sdst != GCN_NONE)
        traits |= note_compare(s, inst->sdst);
    if (info->flags & GCN_WRITES_EXEC)
        traits |= note_compare(s, GCN_EXEC_LO);
    if (info->flags & (GCN_SCALAR_DST | GCN_LANE_SELECT))
        traits |= traits_of_lane_move(s, inst);
    return traits | (inst->extension >= GCN_EXT_DPP16 ? traits_of_shuffle(s) : 0);
}

/* ---- Scalar instructions ---- */

static uint32_t traits_of_scalar(const surveyor *s, const gcn_inst *inst)
{
    if (lift_does_nothing((gcn_op)inst->op))
        return KEEPS_SCC;
    switch (inst->op) {
    case GCN_OP_S_MOV_B32:
    case GCN_OP_S_MOV_B64:
    case GCN_OP_S_MOVK_I32: return HAS_SCALAR | KEEPS_SCC;
    case GCN_OP_S_CSELECT_B32:
    case GCN_OP_S_CSELECT_B64:
        note_read(s, inst->src[0]);
        note_read(s, inst->src[1]);
        return HAS_SCALAR | IS_WORK | KEEPS_SCC | READS_SCC;
    case GCN_OP_S_ADDC_U32:
    case GCN_OP_S_SUBB_U32: return HAS_SCALAR | IS_WORK | READS_SCC;
    case GCN_OP_S_BARRIER: return HAS_SCALAR | IS_WORK | KEEPS_SCC | HAS_BARRIER;
    default: break;
    }
    const gcn_op_info *info = gcn_info((gcn_op)inst->op);
    if (inst->encoding == GCN_ENC_SOPP || info->flags & (GCN_INDEXED | GCN_SCRATCH))
        return NEEDS_WAVE;
    if (inst->encoding != GCN_ENC_SMEM)
        return HAS_SCALAR | IS_WORK |
               (info->flags & GCN_WRITES_EXEC ? note_write(s, GCN_EXEC_LO, 2) : 0);
    if (info->kind != GCN_KIND_LOAD && info->kind != GCN_KIND_CACHE)
        return NEEDS_WAVE;
    return HAS_SCALAR | IS_WORK | KEEPS_SCC | READS_MEMORY | (inst->memory.glc ? LISTENS : 0);
}

static uint32_t survey_scalar(surveyor *s, const gcn_inst *inst)
{
    uint32_t traits = traits_of_scalar(s, inst);
    if (traits & READS_SCC && s->sets_scc)
        s->sets_scc->traits |= VOTES | IS_WORK;
    s->sets_scc = traits & KEEPS_SCC ? s->sets_scc : NULL;
    return traits | note_write(s, inst->dst, inst->dst_dwords);
}

/* GCN_NONE for anything but a mask. */
static uint32_t as_mask(const surveyor *s, uint32_t operand)
{
    if (operand == GCN_INT_0 || operand == GCN_INT_MINUS_1)
        return operand == GCN_INT_0 ? MASK_OF_NONE : MASK_OF_ALL;
    return is_mask_register(s, operand) ? operand : GCN_NONE;
}

static uint8_t truth_of(mask_logic logic)
{
    uint32_t x = logic.form & INVERTS_FIRST ? 0x3 : 0xc,
             y = logic.form & INVERTS_SECOND ? 0x5 : 0xa;
    uint32_t truth = logic.op == IR_OP_AND   ? x & y
                     : logic.op == IR_OP_OR  ? x | y
                     : logic.op == IR_OP_XOR ? x ^ y
                                             : x;
    return (uint8_t)(logic.form & INVERTS_RESULT ? ~truth : truth);
}

static void add_mask_event(surveyor *s, mask_logic logic, uint32_t dst, uint32_t x, uint32_t y)
{
    mask_event *event = s->next;
    event->dst = (uint8_t)dst;
    event->x = (uint8_t)x;
    event->y = (uint8_t)y;
    event->logic = logic;
    event->truth = truth_of(logic);
    note_read(s, x);
    note_read(s, y);
    event->written = registers_from(dst, s->mask_words);
    if (logic.form & (SAVES_EXEC | WRITES_EXEC))
        event->written = registers_or(event->written, registers_from(GCN_EXEC_LO, s->mask_words));
}

/* One instruction clears two masks of a wave32. */
static bool survey_cleared_pair(surveyor *s, const gcn_inst *inst, uint32_t index)
{
    if (inst->op != GCN_OP_S_MOV_B64 || inst->src[0] != GCN_INT_0 || inst->dst >= GCN_TTMP0 ||
        s->cleared_pairs == MOST_CLEARED_PAIRS)
        return false;
    s->cleared_pairs++;
    close_run(s, index);
    for (uint32_t i = 0; i < 2; i++) {
        add_mask_event(s, (mask_logic){IR_OP_COPY, 0}, inst->dst + i, MASK_OF_NONE, MASK_OF_NONE);
        s->next->written = registers_from(inst->dst + i, 2 - i);
        close_event(s, EVENT_MOVE, index + 1);
    }
    return true;
}

/* Returns false for an instruction that is no move of a mask, or logic on masks. */
static bool survey_mask(surveyor *s, const gcn_inst *inst, uint32_t index)
{
    bool is_move = inst->op == GCN_OP_S_MOV_B32 || inst->op == GCN_OP_S_MOV_B64;
    bool fills_quads =
        s->has_quads && (inst->op == GCN_OP_S_WQM_B32 || inst->op == GCN_OP_S_WQM_B64);
    mask_logic logic = is_move       ? (mask_logic){IR_OP_COPY, 0}
                       : fills_quads ? (mask_logic){IR_OP_QUAD_ANY, 0}
                                     : lift_logic_of[inst->op];
    if (!logic.op || !is_mask_register(s, inst->dst))
        return false;
    if (inst->dst_dwords != s->mask_words)
        return survey_cleared_pair(s, inst, index);
    bool on_exec = logic.form & (SAVES_EXEC | WRITES_EXEC);
    uint32_t x = as_mask(s, inst->src[0]);
    uint32_t y = on_exec ? GCN_EXEC_LO : inst->src[1] == GCN_NONE ? x : as_mask(s, inst->src[1]);
    if (x == GCN_NONE || y == GCN_NONE)
        return false;

    close_run(s, index);
    add_mask_event(s, logic, inst->dst, x, y);
    s->next->traits |= fills_quads ? READS_QUAD | IS_WORK : 0;
    s->sets_scc = is_move ? s->sets_scc : s->next;
    close_event(s, is_move ? EVENT_MOVE : EVENT_LOGIC, index + 1);
    return true;
}

/* ---- Blocks ---- */

static bool counts_lanes(const gcn_inst *inst)
{
    switch (inst->op) {
    case GCN_OP_V_MBCNT_LO_U32_B32:
    case GCN_OP_V_MBCNT_HI_U32_B32: return inst->src[0] < GCN_SCALAR_COUNT;
    case GCN_OP_S_BCNT1_I32_B32:
    case GCN_OP_S_BCNT1_I32_B64:
    case GCN_OP_S_FF1_I32_B32:
    case GCN_OP_S_FF1_I32_B64: return inst->src[0] == GCN_EXEC_LO;
    default: return false;
    }
}

NOT_INLINED static void survey_other(surveyor *s, const gcn_inst *inst, uint32_t index)
{
    uint32_t traits = 0;
    if (counts_lanes(inst)) {
        close_run(s, index);
        traits = COUNTS_LANES;
    } else if (inst->encoding == GCN_ENC_EXP && s->next->traits & READS_QUAD) {
        close_run(s, index); /* so that idle pixels can be parted between them */
    }
    if (inst->encoding > GCN_ENC_SMEM)
        traits |= survey_vector(s, inst);
    else if (!survey_mask(s, inst, index))
        traits |= survey_scalar(s, inst);
    s->next->traits |= traits;
    if (traits & ENDS_RUN)
        close_event(s, EVENT_RUN, index + 1);
}

/* Returns the first instruction that is more than arithmetic on a lane's own words. */
static const code_inst *pass_wordwise(const surveyor *s, const code_inst *inst,
                                      const code_inst *end)
{
    enum { IS_MOVE = 1, LOOK_CLOSER = 2 };
    static const uint8_t kinds[GCN_OP_COUNT] = {[GCN_OP_V_MOV_B32] = IS_MOVE,
                                                [GCN_OP_V_DIV_FMAS_F32] = LOOK_CLOSER,
                                                [GCN_OP_V_MBCNT_LO_U32_B32] = LOOK_CLOSER,
                                                [GCN_OP_V_MBCNT_HI_U32_B32] = LOOK_CLOSER};
    const code_inst *first = inst;
    unsigned shared = IS_MOVE;
    for (; inst != end && inst->decoded.is_wordwise; inst++) {
        unsigned kind = kinds[inst->decoded.op];
        if (kind == LOOK_CLOSER)
            break;
        shared &= kind;
        if (SELDOM(inst->decoded.sdst != GCN_NONE) &&
            !registers_have(&s->next->compared, GCN_VCC_LO))
            note_compare(s, GCN_VCC_LO);
    }
    if (inst != first)
        s->next->traits |= shared ? HAS_VECTOR : HAS_VECTOR | IS_WORK;
    return inst;
}

static void survey_body(surveyor *s, const lift_block *block)
{
    const code_inst *first = s->code->insts.items, *inst = first + block->first_inst;
    const code_inst *end = inst + block->inst_count;
    open_event(s, block->first_inst);
    for (; (inst = pass_wordwise(s, inst, end)) != end; inst++)
        if (inst->decoded.op != GCN_OP_S_WAITCNT)
            survey_other(s, &inst->decoded, (uint32_t)(inst - first));
    close_run(s, block->first_inst + block->inst_count);
}

/* The mask that SCC speaks of, if it is still there. */
static bool find_scc_vote(const surveyor *s, mask_event *exit)
{
    if (!s->sets_scc)
        return false;
    s->sets_scc->traits |= VOTES | IS_WORK;
    exit->x = s->sets_scc->logic.form & SAVES_EXEC ? GCN_EXEC_LO : s->sets_scc->dst;
    for (const mask_event *later = s->sets_scc + 1; later != exit; later++)
        if (registers_have(&later->changed, exit->x))
            return false;
    return true;
}

static event_kind survey_branch(surveyor *s, mask_event *exit)
{
    gcn_op op = (gcn_op)s->code->insts.items[exit->first_inst].decoded.op;
    exit->x = GCN_NULL;
    exit->way_on =
        op == GCN_OP_S_CBRANCH_SCC0 || op == GCN_OP_S_CBRANCH_VCCZ || op == GCN_OP_S_CBRANCH_EXECZ;
    switch (op) {
    case GCN_OP_S_CBRANCH_SCC0:
    case GCN_OP_S_CBRANCH_SCC1: return find_scc_vote(s, exit) ? EVENT_SCC_VOTE : EVENT_BRANCH;
    case GCN_OP_S_CBRANCH_VCCZ:
    case GCN_OP_S_CBRANCH_VCCNZ: exit->x = GCN_VCC_LO; return EVENT_VCC_VOTE;
    case GCN_OP_S_CBRANCH_EXECZ:
    case GCN_OP_S_CBRANCH_EXECNZ: exit->x = GCN_EXEC_LO; return EVENT_EXEC_VOTE;
    default: exit->traits |= NEEDS_WAVE; return EVENT_BRANCH;
    }
}

static bool only_collects(const mask_event *event)
{
    if (event->kind != EVENT_LOGIC)
        return event->kind == EVENT_MOVE && event->x == GCN_EXEC_LO;
    return event->logic.op == IR_OP_OR
               ? event->dst == event->x || event->dst == event->y
               : event->dst == event->x && event->logic.form == INVERTS_SECOND;
}

static void survey_block(surveyor *s, const lift_block *block, const ir_block *flow,
                         event_block *found)
{
    s->traits = 0;
    s->sets_scc = NULL;
    s->first_lane_copy = GCN_NONE;
    s->is_in_loop = flow->loop != IR_NO_BLOCK;
    *found = (event_block){.first = s->next};
    survey_body(s, block);
    mask_event *exit = found->exit = s->next;
    open_event(s, block->first_inst + block->inst_count);
    if (block->exit && block->exit != LIFT_EXIT_BRANCH && block->exit != LIFT_EXIT_END)
        exit->traits |= NEEDS_WAVE;
    event_kind kind = flow->condition && !exit->traits ? survey_branch(s, exit) : EVENT_GO_ON;
    if (kind >= EVENT_SCC_VOTE)
        note_read(s, exit->x);
    close_event(s, kind, exit->first_inst);
    found->traits = s->traits;
    for (mask_event *event = found->first; event != exit; event++) {
        found->changed = registers_or(found->changed, event->changed);
        if (flow->loop != IR_NO_BLOCK && !only_collects(event))
            found->replaced = registers_or(found->replaced, event->changed);
        found->traits |= event->traits;
        if (event->traits & HAS_VECTOR)
            registers_add(&event->read, GCN_EXEC_LO);
    }
}

/* Each has an instruction of its own, but for exits and the second of a cleared pair. */
static uint32_t count_most_events(const guest_code *code, const ir_function *wave)
{
    return code->insts.count + MOST_CLEARED_PAIRS + wave->blocks.count + 2;
}

static bool may_vote(const guest_code *code, const lift_block *block)
{
    const code_inst *branch = &code->insts.items[block->first_inst + block->inst_count];
    if (branch->decoded.op != GCN_OP_S_CBRANCH_SCC0 && branch->decoded.op != GCN_OP_S_CBRANCH_SCC1)
        return true;
    return block->inst_count && lift_logic_of[branch[-1].decoded.op].op;
}

static bool seems_to_vote(const guest_code *code, const lift_graph *graph)
{
    for (uint32_t b = 0; b < graph->fn->blocks.count; b++)
        if (graph->blocks[b].exit == LIFT_EXIT_BRANCH && may_vote(code, &graph->blocks[b]))
            return true;
    return false;
}

/* A pixel's straight code needs no help. */
static bool starts_masked(const shader_info *shader, const ir_function *wave)
{
    return shader->stage == GCNSPV_STAGE_PIXEL ? wave->blocks.count > 1
                                               : shader->group_threads % shader->wave_size != 0;
}

static bool sets_exec(const mask_event *event, const mask_event *end)
{
    for (; event != end; event++)
        if (registers_have(&event->changed, GCN_EXEC_LO) &&
            (event->kind != EVENT_LOGIC || event->logic.op != IR_OP_QUAD_ANY))
            return true;
    return false;
}

bool lane_find_events(workspace *space, const shader_info *shader, const guest_code *code,
                      const lift_graph *graph, shader_events *found)
{
    const ir_function *wave = graph->fn;
    /* With no branch on a mask, the wave's flow is the lane's already. Then this pays only if it
     * makes EXEC a constant, which spares the proof. */
    bool votes = seems_to_vote(code, graph);
    if (!votes && !starts_masked(shader, wave))
        return false;
    mask_event *first = NEW_SCRATCH(space, mask_event, count_most_events(code, wave));
    surveyor s = {.code = code,
                  .mask_words = wave->wave_size / 32,
                  .has_quads = shader->stage == GCNSPV_STAGE_PIXEL,
                  .next = first};
    *found = (shader_events){wave, NEW_SCRATCH(space, event_block, wave->blocks.count + 1), 0, 0};
    for (uint32_t b = 0; b < wave->blocks.count; b++) {
        survey_block(&s, &graph->blocks[b], ir_block_at(wave, b), &found->blocks[b]);
        found->traits |= found->blocks[b].traits;
        if (found->traits & NEEDS_WAVE)
            return false;
    }
    if (!votes && sets_exec(first, s.next))
        return false;
    found->blocks[wave->blocks.count] = (event_block){.first = s.next, .exit = s.next};
    found->count = (uint32_t)(s.next - first);
    if (found->traits & (COUNTS_LANES | READS_ANY_LANE) &&
        (shader->stage != GCNSPV_STAGE_COMPUTE || !lane_find_counts(found)))
        return false;
    lane_find_live_masks(found);
    return true;
}
