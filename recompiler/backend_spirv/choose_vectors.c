/* Chooses the groups that make the module smaller.
 *
 * A pass from operands to users finds where each operand comes from, and what each group saves. A
 * pass back decides, when it is known which members are still read as scalars. Those are extracted
 * where they stand, or computed once more if they stand before the group can. */
#include "recompiler/backend_spirv/vectors.h"

/* The sizes of instructions. The last two have one more word for each part. */
enum { EXTRACT_SIZE = 5, INSERT_SIZE = 6, CONSTRUCT_SIZE = 3, SHUFFLE_SIZE = 5 };

static int32_t scalar_size(const ir_inst *inst)
{
    const spirv_alu *row = &spirv_alu_table[inst->op];
    if (row->form == SPIRV_FORM_TRUNCATION)
        return 8; /* at least */
    return 3 + (int32_t)ir_operand_count(inst) + (row->form == SPIRV_FORM_GLSL ? 2 : 0) +
           (row->notes & SPIRV_ALU_CONTRACTS ? 3 : 0);
}

static int32_t gathering_size(const vector_group *g)
{
    return CONSTRUCT_SIZE + g->width;
}

static ir_ref ready_for(const vector_group *giver, const vector_group *g)
{
    return giver->block == g->block ? giver->ready : 0;
}

static bool can_give(const vector_group *giver, const vector_group *g)
{
    return giver && giver->place < g->place && ready_for(giver, g) <= g->last &&
           giver->gain > -gathering_size(giver);
}

/* Finds the two groups that give all words, or the one that gives two or more. */
static void find_givers(const spirv_emitter *e, const vector_group *g, vector_source *source)
{
    unsigned left = g->mask;
    uint32_t count = 0;
    VECTOR_FOR_EACH_WORD (i, g->mask) {
        vector_group *giver = vector_group_of(e, source->words[i]);
        if (!(left >> i & 1) || count == 2 || !can_give(giver, g))
            continue;
        unsigned taken = 0;
        VECTOR_FOR_EACH_WORD (j, left)
            taken |= (unsigned)(e->values[source->words[j]].place - giver->place < VECTOR_WORDS)
                     << j;
        left &= ~taken;
        uint32_t slot = count++ && vector_count(taken) <= vector_count(source->taken[0]);
        source->givers[1] = source->givers[0];
        source->taken[1] = source->taken[0];
        source->givers[slot] = giver;
        source->taken[slot] = (uint8_t)taken;
        if (!left)
            return;
    }
    source->givers[1] = NULL;
    source->taken[1] = 0;
    uint32_t taken = vector_count(source->taken[0]);
    if (taken < 2 || (taken == 2 && vector_count(left) > 1 && !vector_is_run(source->taken[0]))) {
        source->givers[0] = NULL;
        source->taken[0] = 0;
    }
}

/* Returns what it takes to make an operand that no group has as it is. */
static int32_t plan_gathering(const spirv_emitter *e, vector_group *g, vector_source *source)
{
    find_givers(e, g, source);
    unsigned rest = g->mask ^ source->taken[0] ^ source->taken[1];
    VECTOR_FOR_EACH_WORD (i, rest)
        g->ready = max_u32(g->ready, vector_time_after(e, source->words[i], g->block));
    if (!source->givers[0])
        return gathering_size(g);
    for (uint32_t i = 0; i < 2 && source->givers[i]; i++)
        g->ready = max_u32(g->ready, ready_for(source->givers[i], g));
    int32_t inserts = INSERT_SIZE * (int32_t)vector_count(rest);
    if (source->givers[1] || !vector_is_whole(e, source, g->width, 0))
        return SHUFFLE_SIZE + g->width + inserts;
    source->is_in_place = !rest;
    return inserts;
}

/* Returns the words that it adds to the group's gain. */
static int32_t plan_source(const spirv_emitter *e, vector_group *g, uint32_t index)
{
    vector_source *source = &g->sources[index];
    *source = (vector_source){.is_same = false};
    uint32_t first = lowest_bit(g->mask), moved = 0, differs = 0;
    unsigned swapped = index < 2 ? g->swapped : 0;
    ir_ref any = ir_at(e->fn, g->members[first])->arg[index ^ (swapped >> first & 1)];
    uint32_t place = e->values[any].place & (0u - VECTOR_WORDS);
    VECTOR_FOR_EACH_WORD (i, g->mask) {
        ir_ref word = source->words[i] =
            ir_at(e->fn, g->members[i])->arg[index ^ (swapped >> i & 1)];
        differs |= word ^ any;
        moved |= e->values[word].place ^ (place + i);
    }
    if (!differs) {
        source->is_same = true;
        g->ready = max_u32(g->ready, vector_time_after(e, any, g->block));
        /* Copies of one word are often shared. */
        return vector_takes_scalar(e, ir_at(e->fn, g->first)->op, index) ? 0 : -1 - g->width;
    }
    vector_group *giver = vector_group_of(e, any);
    int32_t size = 0;
    if (!moved && can_give(giver, g) && giver->width == g->width) {
        source->is_in_place = true;
        source->givers[0] = giver;
        source->taken[0] = g->mask;
        g->ready = max_u32(g->ready, ready_for(giver, g));
    } else {
        size = plan_gathering(e, g, source);
        giver = source->givers[0];
    }
    return giver && giver->gain < 0 ? giver->gain - size : -size;
}

static void plan(const spirv_emitter *e, vector_group *g)
{
    const ir_inst *inst = ir_at(e->fn, g->first);
    g->gain = ((int32_t)vector_count(g->mask) - 1) * scalar_size(inst);
    for (uint32_t i = 0; i < g->source_count; i++)
        g->gain += plan_source(e, g, i);
}

/* For a group that no other wants: the extracts that it needs, against those that it spares. */
static bool pays_alone(const spirv_emitter *e, const vector_group *g)
{
    int32_t gain = g->gain;
    VECTOR_FOR_EACH_WORD (i, g->mask)
        gain -= g->members[i] >= g->ready ? EXTRACT_SIZE : 3 * EXTRACT_SIZE;
    for (const vector_source *s = g->sources; gain <= 0 && s < g->sources + g->source_count; s++) {
        if (!s->givers[0])
            continue;
        int32_t spared = 0;
        VECTOR_FOR_EACH_WORD (i, s->taken[0])
            spared += e->vectors->readers[s->words[i]] == 1 ? EXTRACT_SIZE : 2;
        if (s->givers[0]->kind == VECTOR_OPERATION && !s->givers[0]->due &&
            s->givers[0]->gain < spared)
            spared = s->givers[0]->gain > 0 ? s->givers[0]->gain : 0;
        gain += spared;
    }
    return gain > 0;
}

/* `joined` has the words that are not computed as scalars too. */
static void schedule(spirv_emitter *e, vector_group *g, unsigned joined)
{
    spirv_vectors *v = e->vectors;
    uint16_t *anchor = &e->uses[g->due];
    g->next_due = *anchor & SPIRV_AFTER_VECTORS ? v->due[g->due] : NULL;
    v->due[g->due] = g;
    *anchor |= SPIRV_AFTER_VECTORS;
    for (const vector_source *s = g->sources; s < g->sources + g->source_count; s++) {
        for (uint32_t which = 0; which < 2 && s->givers[which]; which++) {
            vector_group *giver = s->givers[which];
            ir_ref due = giver->block == g->block ? g->due : giver->last;
            giver->due = giver->due ? min_u32(giver->due, due) : due;
            VECTOR_FOR_EACH_WORD (i, s->taken[which] & joined)
                e->vectors->readers[s->words[i]]--;
        }
    }
}

static void choose(spirv_emitter *e, vector_group *g)
{
    unsigned joined = g->mask;
    g->due = g->due ? min_u32(g->due, g->last) : g->last;
    VECTOR_FOR_EACH_WORD (i, g->mask) {
        ir_ref member = g->members[i];
        if (!e->vectors->readers[member]) {
            e->uses[member] &= (uint16_t)~SPIRV_LIVE;
        } else if (member < g->ready) {
            joined ^= 1u << i;
        } else {
            e->uses[member] |= SPIRV_IN_VECTOR;
            g->due = min_u32(g->due, member);
        }
    }
    schedule(e, g, joined);
}

static void drop_unread(spirv_emitter *e, const vector_group *g)
{
    VECTOR_FOR_EACH_WORD (i, g->mask)
        if (!e->vectors->readers[g->members[i]])
            e->uses[g->members[i]] &= (uint16_t)~SPIRV_LIVE;
}

void spirv_choose_vectors(spirv_emitter *e)
{
    spirv_vectors *v = e->vectors;
    vector_group **groups = v->groups.items;
    v->due = NEW_SCRATCH(e->space, vector_group *, e->fn->insts.count);
    for (uint32_t i = 1; i < v->groups.count; i++) {
        if (groups[i]->kind == VECTOR_OPERATION)
            plan(e, groups[i]);
        else if (groups[i]->kind == VECTOR_WANTED)
            plan_gathering(e, groups[i], groups[i]->sources);
    }
    for (uint32_t i = v->groups.count; --i > 0;) {
        vector_group *g = groups[i];
        if (g->kind == VECTOR_WANTED) {
            g->due = g->last;
            e->uses[g->first] &= (uint16_t)~SPIRV_LIVE;
            schedule(e, g, g->mask);
        } else if (g->kind == VECTOR_OPERATION && (g->due || pays_alone(e, g))) {
            choose(e, g);
        } else if (g->due) {
            drop_unread(e, g);
        }
    }
}
