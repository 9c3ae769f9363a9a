/* No layout is assumed. Each shader is simplified once for each of its threads, with that thread's
 * number as a constant, and must then have a constant address in every access that is left. So it
 * is known exactly which thread writes each word, and which reads it. */
#include "recompiler/geometry/patch_memory.h"

#include "recompiler/ir/edit.h"
#include "recompiler/ir/guest_memory.h"
#include "recompiler/support/pair_map.h"

enum { MAX_ACCESSES = 1024 };

/* The accesses to a word since some barrier. A span is a stretch of code that can hold none. */
typedef struct word_use {
    uint32_t threads;
    uint32_t span;
} word_use;

typedef struct patch_word {
    uint32_t local_writers, hull_writers; /* a bit for each thread */
    bool is_read;
    word_place place;
    word_use reads, writes;
} patch_word;

typedef struct placer {
    route *route;
    patch_memory *memory;
    pair_map indices; /* from a ring and a word, plus 1 */
    LIST(patch_word) words;
} placer;

static uint32_t ring_size(const route *r, ir_ring ring)
{
    return ring == IR_RING_LDS ? r->local->shader->lds_size : r->shape.off_chip_size;
}

static bool is_of_patches(ir_ring ring)
{
    return ring == IR_RING_LDS || ring == IR_RING_FACTORS || ring == IR_RING_OFF_CHIP;
}

/* ---- Addresses ---- */

static const char *list_accesses(const route *r, patch_stage *s)
{
    const ir_function *fn = s->fn;
    s->access_of = workspace_allocate_zeroed(r->space, &r->space->lasting, fn->insts.count, 4);
    for (ir_ref ref = IR_FIRST_FREE_REF; ref < fn->insts.count; ref++) {
        const ir_inst *inst = ir_at(fn, ref);
        ir_ring ring = ring_of_access(fn, inst);
        if (!is_of_patches(ring))
            continue;
        if (!moves_words(fn, inst, ring_size(r, ring)) || s->accesses.count == MAX_ACCESSES)
            return "a patch's memory is used for more than moving words";
        LIST_ADD_LASTING(r->space, s->accesses) = (patch_access){
            ref, ring, ir_type_words(access_type(fn, inst)), .is_store = inst->op == IR_OP_STORE};
        s->access_of[ref] = s->accesses.count;
    }
    return NULL;
}

/* An EMIT is an effect that goes where its thread is off, so one keeps each address alive. */
static ir_ref mark_access(launch *l, ir_inst *inst)
{
    const patch_stage *s = l->user;
    uint32_t number = s->access_of[l->c.view.current];
    ir_inst mark = {.op = IR_OP_EMIT, .imm = number, .arg = {inst->arg[0]}};
    if (number) {
        mark.arg[1] = address_of(l, inst).arg[0];
        ir_build_in_place(l->b, &mark);
    }
    return inst->type == IR_VOID ? IR_FALSE : ir_build_in_place(l->b, inst);
}

static const char *find_addresses(route *r, patch_stage *s, uint32_t thread, bool has_lane)
{
    launch l;
    begin_launch(&l, r, s->stage, s->fn);
    l.lane = has_lane ? ir_u32(l.b, thread) : IR_NONE;
    l.hook = mark_access;
    l.user = s;
    run_stage(&l, s->fn);
    const ir_function *fn = end_launch(&l);
    for (ir_ref ref = IR_FIRST_FREE_REF; ref < fn->insts.count; ref++) {
        const ir_inst *mark = ir_at(fn, ref);
        if (mark->op != IR_OP_EMIT)
            continue;
        patch_access *access = &s->accesses.items[mark->imm - 1];
        const ir_inst *offset = ir_at(fn, mark->arg[1]);
        if (offset->op != IR_OP_CONST)
            return "an address in a patch's memory is known only on the GPU";
        access->first_words[thread] = offset->arg[0] / 4;
        access->threads |= 1u << thread;
    }
    return NULL;
}

static const char *survey_stage(route *r, patch_stage *s, bool has_lane)
{
    const char *obstacle = s->fn ? list_accesses(r, s) : NULL;
    for (uint32_t thread = 0; s->accesses.count && !obstacle && thread < s->threads; thread++)
        obstacle = find_addresses(r, s, thread, has_lane);
    return obstacle;
}

/* ---- Places ---- */

/* Holds until the next call. */
static patch_word *word_at(placer *p, const patch_access *access, uint32_t i, uint32_t thread)
{
    uint32_t word = access->first_words[thread] + i;
    uint32_t number = pair_map_get(&p->indices, access->ring, word);
    if (!number) {
        LIST_ADD(p->route->space, p->words) = (patch_word){.place = {.link = NOWHERE}};
        number = p->words.count;
        pair_map_put(&p->indices, access->ring, word, number);
    }
    return &p->words.items[number - 1];
}

/* NOLINTBEGIN(bugprone-macro-parentheses): it declares the name */
#define FOR_EACH_THREAD(access, thread)                                          \
    for (uint32_t left = (access)->threads, thread = trailing_zeros(left); left; \
         left &= left - 1, (thread) = trailing_zeros(left))
/* NOLINTEND(bugprone-macro-parentheses) */

static word_place place_of_factor(const tessellator_shape *shape, uint32_t word)
{
    uint32_t index = word - shape->first_factor / 4;
    if (index < shape->outer_count)
        return (word_place){IR_LINK_OUTER_LEVEL,
                            (uint8_t)(shape->domain == SPIRV_ISOLINES ? 1 - index : index), 0};
    index -= shape->outer_count;
    return (word_place){index < shape->inner_count ? IR_LINK_INNER_LEVEL : NOWHERE, (uint8_t)index,
                        0};
}

static const char *note_use(placer *p, const patch_stage *s, const patch_access *access, uint32_t i)
{
    const patch_memory *memory = p->memory;
    bool may_load = s != &memory->local && access->ring != IR_RING_FACTORS;
    if (access->is_store ? s == &memory->domain : !may_load)
        return "a stage reads back what it hands on, or writes what it is handed";
    FOR_EACH_THREAD(access, thread)
    {
        uint32_t number = access->first_words[thread] + i;
        patch_word *word = word_at(p, access, i, thread);
        if (number >= ring_size(p->route, access->ring) / 4)
            continue;
        if (access->ring == IR_RING_FACTORS)
            word->place = place_of_factor(&p->route->shape.tessellator, number);
        if (!access->is_store)
            word->is_read = true;
        else
            *(s == &memory->local ? &word->local_writers : &word->hull_writers) |= 1u << thread;
        if (word->local_writers &&
            (word->hull_writers || s == &memory->domain || !is_power_of_two(word->local_writers)))
            return "a control point that LS wrote is changed in place, or read by the domain "
                   "shader";
    }
    return NULL;
}

/* Those of a store's words that have one writer each share a slot, in their writers' vertices. */
static const char *assign(placer *p, const patch_stage *s, const patch_access *store, uint32_t i)
{
    uint32_t *counts = p->memory->word_counts;
    bool is_local = s == &p->memory->local;
    bool is_read = false;
    uint32_t slot = UINT32_MAX;
    FOR_EACH_THREAD(store, thread)
    is_read |= word_at(p, store, i, thread)->is_read;
    FOR_EACH_THREAD(store, thread)
    {
        patch_word *word = word_at(p, store, i, thread);
        if (!is_read || word->place.link != NOWHERE || !(word->local_writers | word->hull_writers))
            continue;
        bool is_own = is_power_of_two(word->hull_writers) && !is_power_of_two(store->threads);
        ir_link link = is_local ? IR_LINK_INPUT : is_own ? IR_LINK_OUTPUT : IR_LINK_PATCH;
        if (link != IR_LINK_PATCH && slot == UINT32_MAX)
            slot = counts[link]++;
        word->place = link == IR_LINK_PATCH
                          ? (word_place){IR_LINK_PATCH, (uint8_t)counts[link]++, 0}
                          : (word_place){(uint8_t)link, (uint8_t)slot, (uint8_t)thread};
    }
    uint32_t outputs = (counts[IR_LINK_OUTPUT] + 3) / 4 * 4 + counts[IR_LINK_PATCH];
    return max_u32(counts[IR_LINK_INPUT], outputs) > MAX_LINK_WORDS
               ? "a patch has more words than Vulkan promises the tessellation stages"
               : NULL;
}

static const char *place_word(placer *p, uint32_t step, patch_stage *s, patch_access *access,
                              uint32_t i)
{
    if (step == 0)
        return note_use(p, s, access, i);
    if (step == 1)
        return access->is_store ? assign(p, s, access, i) : NULL;
    FOR_EACH_THREAD(access, thread)
    access->places[i][thread] = word_at(p, access, i, thread)->place;
    return NULL;
}

static const char *place_words(placer *p)
{
    patch_stage *stages[] = {&p->memory->local, &p->memory->hull, &p->memory->domain};
    const char *obstacle = NULL;
    for (uint32_t step = 0; step < 3; step++)
        for (size_t n = 0; n < COUNT_OF(stages); n++)
            for (uint32_t k = 0; k < stages[n]->accesses.count; k++)
                for (uint32_t i = 0; !obstacle && i < stages[n]->accesses.items[k].words; i++)
                    obstacle = place_word(p, step, stages[n], &stages[n]->accesses.items[k], i);
    return obstacle;
}

/* ---- Barriers ---- */

/* The latest span in which another thread made an access that this one must follow, or 0. */
static uint32_t find_conflict(placer *p, const patch_access *access)
{
    uint32_t span = 0;
    for (uint32_t i = 0; i < access->words; i++) {
        FOR_EACH_THREAD(access, thread)
        {
            const patch_word *word = word_at(p, access, i, thread);
            if (word->place.link == NOWHERE || word->place.link == IR_LINK_INPUT)
                continue;
            if (word->writes.threads & ~(1u << thread))
                span = max_u32(span, word->writes.span);
            if (access->is_store && word->reads.threads & ~(1u << thread))
                span = max_u32(span, word->reads.span);
        }
    }
    return span;
}

static void note_order(placer *p, const patch_access *access, uint32_t span, uint32_t fenced)
{
    for (uint32_t i = 0; i < access->words; i++) {
        FOR_EACH_THREAD(access, thread)
        {
            patch_word *word = word_at(p, access, i, thread);
            word_use *use = access->is_store ? &word->writes : &word->reads;
            *use = (word_use){(use->span < fenced ? 0 : use->threads) | 1u << thread, span};
        }
    }
}

/* Where a span starts: after that instruction of a block that every thread runs just once. */
typedef struct span_start {
    uint32_t span;
    uint32_t block;
    ir_ref after;
} span_start;

static const char *order_access(placer *p, const patch_access *access, span_start start,
                                uint32_t *fenced)
{
    uint32_t conflict = find_conflict(p, access);
    if (conflict == start.span)
        return "the hull shader's threads exchange words where no barrier can stand";
    if (conflict >= *fenced) {
        ir_inst barrier = {.op = IR_OP_BARRIER, .imm = IR_ORDER_SHARED, .origin = GCNSPV_NO_OFFSET};
        ir_insert(p->route->space, p->memory->hull.fn, start.block, start.after, barrier);
        *fenced = start.span;
    }
    note_order(p, access, start.span, *fenced);
    return NULL;
}

static const char *add_barriers(placer *p)
{
    const patch_stage *hull = &p->memory->hull;
    const ir_function *fn = hull->fn;
    const char *obstacle = NULL;
    span_start start = {0};
    uint32_t fenced = 1;
    for (uint32_t b = 0, reach = 0; b < fn->blocks.count && !obstacle; b++) {
        const ir_block block = *ir_block_at(fn, b);
        bool is_common = reach <= b && block.loop == IR_NO_BLOCK;
        ir_ref previous = IR_NONE;
        IR_FOR_EACH_INST (fn, b, ref) {
            uint32_t number = hull->access_of[ref];
            if (number && is_common)
                start = (span_start){start.span + 1, b, previous};
            if (number && !obstacle)
                obstacle = order_access(p, &hull->accesses.items[number - 1], start, &fenced);
            previous = ref;
        }
        if (is_common)
            start = (span_start){start.span + 1, b, previous};
        reach = max_u32(reach, block.next[0]); /* a return is past every block */
        reach = block.next[1] == IR_NO_BLOCK ? reach : max_u32(reach, block.next[1]);
    }
    return obstacle;
}

const char *place_patch_memory(route *r, patch_memory *memory)
{
    const char *obstacle = survey_stage(r, &memory->domain, false);
    obstacle = obstacle ? obstacle : survey_stage(r, &memory->local, true);
    obstacle = obstacle ? obstacle : survey_stage(r, &memory->hull, true);
    if (obstacle)
        return obstacle;
    placer p = {r, memory, .words = {0}};
    pair_map_init(&p.indices, r->space, 64);
    obstacle = place_words(&p);
    return obstacle ? obstacle : add_barriers(&p);
}
