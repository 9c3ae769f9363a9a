/* From a seed to a script: a target, a profile, a prologue, a tree of statements and an ending. */
#include "tests/generated/writer.h"

#include <string.h>

enum { PLAIN = 0, NESTS = 1, CROSSES = 2, TRACES = 4 };

#define NUMBER_STATEMENT(name, weight, flags) KIND_##name,
enum { STATEMENT_KINDS(NUMBER_STATEMENT) };

#define DESCRIBE_STATEMENT(name, weight, flags) {write_##name, weight, flags},
static const struct {
    bool (*write)(writer *w);
    uint32_t weight;
    uint32_t flags;
} kinds[] = {STATEMENT_KINDS(DESCRIBE_STATEMENT)};

_Static_assert(COUNT(kinds) <= MAX_STATEMENT_KINDS, "a profile has a weight for each kind");

static uint32_t pick_kind(writer *w)
{
    uint32_t total = 0;
    for (uint32_t i = 0; i < COUNT(kinds); i++)
        total += w->profile.weights[i];
    uint32_t kind = 0;
    for (uint32_t roll = below(w, total); roll >= w->profile.weights[kind]; kind++)
        roll -= w->profile.weights[kind];
    return kind;
}

static void write_statement(writer *w)
{
    bool may_nest = w->frame.depth < MAX_DEPTH && w->script->item_count < w->item_limit;
    frame outer = begin_statement(w);
    w->frame.depth++;
    uint32_t kind = pick_kind(w);
    while ((kinds[kind].flags & NESTS && !may_nest) || !kinds[kind].write(w))
        kind = pick_kind(w);
    w->frame = outer;
}

void write_block(writer *w)
{
    do
        write_statement(w);
    while (w->script->item_count < w->item_limit && chance(w, 50));
}

static void choose_launch(writer *w)
{
    static const gcn_target targets[] = {{GCNSPV_ISA_GFX7, 64},
                                         {GCNSPV_ISA_GFX10_1, 64},
                                         {GCNSPV_ISA_GFX10_1, 32},
                                         {GCNSPV_ISA_GFX10_3, 64},
                                         {GCNSPV_ISA_GFX10_3, 32}};
    static const uint32_t shapes[][3] = {{64, 1, 1},  {64, 1, 1}, {32, 1, 1}, {128, 1, 1},
                                         {256, 1, 1}, {8, 8, 1},  {16, 8, 1}, {4, 4, 4},
                                         {5, 7, 1},   {9, 5, 3},  {1, 1, 1}};
    script *s = w->script;
    s->target = PICK(w, targets);
    memcpy(s->group_size, PICK(w, shapes), sizeof s->group_size);
    if (chance(w, 20)) {
        s->group_size[0] = 2 + below(w, 150);
        s->group_size[1] = s->group_size[2] = 1;
    }
    s->group_count = 1 + below(w, 4);
}

static void keep_to_traces(writer *w)
{
    profile *p = &w->profile;
    p->traces = true;
    p->risk = chance(w, 80) ? 0 : p->risk;
    for (uint32_t i = 0; i < COUNT(kinds); i++)
        p->weights[i] = kinds[i].flags & TRACES ? kinds[i].weight : 0;
    p->weights[KIND_divergent_if] = 6;
    p->weights[KIND_divergent_loop] = 8;
    p->weights[KIND_lane_exit] = 30;
    p->weights[KIND_uniform_if] = 6;
    p->weights[KIND_uniform_loop] = 3;
    p->weights[KIND_wave_exit] = 6;
    p->weights[KIND_observation] = 2;
}

/* Lanes talk through LDS wherever they are, with little else that could keep their wave. */
static void keep_to_talk(writer *w)
{
    profile *p = &w->profile;
    p->talks = true;
    p->risk = 0;
    memset(p->weights, 0, sizeof p->weights);
    p->weights[KIND_lockstep_lds] = 16;
    p->weights[KIND_vector_alu] = 4;
    p->weights[KIND_divergent_if] = 8;
    p->weights[KIND_divergent_loop] = 8;
    p->weights[KIND_lane_exit] = 12;
    p->weights[KIND_uniform_if] = 3;
    p->weights[KIND_uniform_loop] = 2;
    p->weights[KIND_wave_exit] = 3;
    p->weights[KIND_observation] = 2;
}

/* Each program leaves out many kinds of statement, so that the rest meet one another often. */
static void choose_profile(writer *w)
{
    static const uint32_t risk[] = {0, 0, 1, 1, 5, 10, 20, 30, 50};
    static const uint32_t shares[] = {0, 50, 50, 100};
    profile *p = &w->profile;
    p->crosses_lanes = chance(w, is_wave32(w) ? 50 : 30);
    p->risk = PICK(w, risk);
    p->skips = chance(w, 50) ? 100 : PICK(w, shares);
    p->llvm = PICK(w, shares);
    p->has_barriers = chance(w, 25);
    p->shared_atomic = below(w, 60);
    p->has_all_lanes =
        group_threads(w->script) == group_lanes(w->script) || (p->crosses_lanes && chance(w, 50));
    for (uint32_t i = 0; i < COUNT(kinds); i++) {
        bool is_allowed = !(kinds[i].flags & (p->crosses_lanes ? TRACES : TRACES | CROSSES));
        p->weights[i] = is_allowed && chance(w, 60) ? kinds[i].weight * (1 + below(w, 3)) : 0;
    }
    p->weights[KIND_vector_alu] += 4; /* something always fits */
    p->weights[chance(w, 60) ? KIND_divergent_if : KIND_divergent_loop] += 8;
    p->weights[KIND_leak] += 10;
    if (!p->crosses_lanes && chance(w, 25))
        keep_to_traces(w);
    else if (!p->crosses_lanes && is_one_wave(w) && chance(w, 25))
        keep_to_talk(w);
}

static void put_thread_index(writer *w)
{
    const uint32_t *size = w->script->group_size;
    bool wakes_lanes =
        w->profile.has_all_lanes && group_threads(w->script) < group_lanes(w->script);
    put_mask_move(w, S_LAUNCHED, GCN_EXEC_LO);
    if (wakes_lanes)
        put_mask_move(w, GCN_EXEC_LO, GCN_INT_MINUS_1);
    if (wakes_lanes || chance(w, 10)) {
        put(w, GCN_OP_S_BFE_U32, S_TEMP, S_WAVE_INFO, constant(w, 6 << 16 | 6));
        put(w, GCN_OP_S_MUL_I32, S_TEMP, S_TEMP, constant(w, w->script->target.wave_size));
        put_prefix_count(w, V_THREAD, GCN_INT_MINUS_1, S_TEMP);
        return;
    }
    if (size[2] > 1)
        put3(w, GCN_OP_V_MAD_U32_U24, GCN_VGPR0 + 1, GCN_VGPR0 + 2, constant(w, size[1]),
             GCN_VGPR0 + 1);
    if (size[1] > 1)
        put3(w, GCN_OP_V_MAD_U32_U24, V_THREAD, GCN_VGPR0 + 1, constant(w, size[0]), GCN_VGPR0);
}

static void put_initializer(writer *w, gcn_op op, unsigned dst, unsigned source)
{
    put(w, op, dst, source, 0)->kind = ITEM_INITIALIZER;
}

static void initialize_temporaries(writer *w)
{
    put_initializer(w, MASK_OP(w, S_MOV), S_MASK_TEMP, GCN_INT_0);
    put_initializer(w, GCN_OP_S_MOV_B64, S_TEMP, constant(w, 5));
    put_initializer(w, GCN_OP_V_MOV_B32, V_TRACE, GCN_INT_0);
    for (uint32_t i = 0; i < MASKS_PER_LEVEL * LEVELS; i++)
        put_initializer(w, MASK_OP(w, S_MOV), S_MASK_STACK + 2 * i,
                        chance(w, 50) ? GCN_INT_0 : S_LAUNCHED);
    for (uint32_t i = 0; i < LEVELS; i++) {
        put_initializer(w, GCN_OP_S_MOV_B32, S_COUNTER_STACK + i, constant(w, 9));
        put_initializer(w, GCN_OP_V_MOV_B32, V_COUNTER_STACK + i, constant(w, 9));
    }
}

static void put_prologue(writer *w)
{
    put_thread_index(w);
    put(w, GCN_OP_V_LSHLREV_B32, V_SLOT, constant(w, 2), V_THREAD);
    put(w, GCN_OP_S_MUL_I32, S_TEMP, S_GROUP_ID, constant(w, group_lanes(w->script) * ROW_BYTES));
    put3(w, GCN_OP_V_MAD_U32_U24, V_ROW, V_THREAD, constant(w, ROW_BYTES), S_TEMP);
    put(w, GCN_OP_V_AND_B32, V_TEMP, constant(w, INPUT_BYTES - 1), V_ROW);
    put_buffer_access(w, GCN_OP_BUFFER_LOAD_DWORDX4, V_POOL, S_INPUT, V_TEMP, 0);
    put(w, GCN_OP_V_LSHRREV_B32, V_POOL + 4, constant(w, below(w, 6)), V_THREAD);
    put_move(w, V_POOL + 5, chance(w, 50) ? pool_sgpr(w) : inline_constant(w));
    put_move(w, V_HASH, GCN_INT_0);
    initialize_temporaries(w);
    for (uint32_t i = 0; i < MASK_POOL_SIZE; i++)
        put_compare(w, GCN_OP_V_CMP_GT_U32, S_MASK_POOL + 2 * i, constant(w, below(w, 9)),
                    V_POOL + i);
    put_mask_move(w, GCN_VCC_LO, S_MASK_POOL);
    /* A statement may read the SCC that was left, and a launch leaves it undefined. */
    put(w, GCN_OP_S_CMP_LG_U32, 0, S_GROUP_ID, GCN_INT_0);
}

/* What is not observed is dead, and dead values are what lets a program be per-lane. */
static void observe_some(writer *w, unsigned first, uint32_t count, uint32_t least_share)
{
    static const uint32_t shares[] = {0, 20, 50, 90};
    uint32_t share = least_share + PICK(w, shares);
    bool are_masks = first == S_MASK_POOL;
    for (uint32_t i = 0; i < count; i++) {
        gcn_operand source = (gcn_operand)(first + (are_masks ? 2 * i : i));
        if (!chance(w, source == w->leaked ? 85 : share))
            continue;
        frame root = begin_statement(w);
        (are_masks ? observe_mask : observe)(w, source);
        w->frame = root;
    }
}

/* lavapipe's compile time grows much faster than a module, and a packed wave of 64 is the largest.
 */
static uint32_t body_size(writer *w)
{
    bool may_be_packed = w->profile.crosses_lanes || w->profile.risk;
    bool is_costly = may_be_packed && (!is_wave32(w) || w->profile.crosses_lanes);
    return 6 + below(w, is_costly && chance(w, 97) ? 22 : 55);
}

void script_generate(script *s, uint64_t seed)
{
    memset(s, 0, sizeof *s);
    s->seed = seed;
    s->statement_count = 1;
    writer w = {.script = s, .random = {seed}};
    choose_launch(&w);
    choose_profile(&w);
    put_prologue(&w);

    w.frame.section = SECTION_MAIN;
    if (w.profile.has_all_lanes && group_threads(s) < group_lanes(s))
        put_mask_move(&w, GCN_EXEC_LO, S_LAUNCHED);
    w.item_limit = s->item_count + body_size(&w);
    while (s->item_count < w.item_limit)
        write_statement(&w);
    if (chance(&w, 85))
        put_mask_move(&w, GCN_EXEC_LO, S_LAUNCHED);
    if (w.profile.traces && chance(&w, 70))
        write_trace_question(&w);
    observe_some(&w, S_MASK_POOL, MASK_POOL_SIZE, 0);
    observe_some(&w, S_POOL, SCALAR_POOL_SIZE, 0);
    observe_some(&w, V_POOL, VECTOR_POOL_SIZE, 20);
    put_ending(&w);
}
