/* per_draw CASE: what an emulator does at every draw, for callgrind to count.
 *
 * It calls `measured` five times: for no draw, which ends the preparations; for the first draw with
 * new states; for DRAWS that repeat it; for DRAWS in each of which every buffer and image has
 * moved; and for as many that also take turns between two entries, and so search the cache, and
 * that give no registers_version. It prints DRAWS, the count of descriptors, and how many of those
 * move. */
#include "tools/common/request.h"

#include <gcnspv/cache.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum { DRAWS = 100, DISTANCE = 0x1234000 };

/* One copy of the case, and the segment of it that resolve reads. */
typedef struct scene {
    guest_case guest;
    case_request request;
    case_segment tables;
} scene;

typedef struct pipeline {
    const gcnspv_target *targets[2]; /* for even draws, and for odd ones */
    gcnspv_state *states[CASE_MAX_STAGES];
    uint32_t stage_count;
} pipeline;

static void require(bool holds, const char *otherwise)
{
    if (!holds) {
        fprintf(stderr, "per_draw: %s\n", otherwise);
        exit(EXIT_FAILURE);
    }
}

/* Like that of an emulator whose guest memory is one mapping: a check of the range, and a copy. */
static bool read_guest(void *user, uint64_t address, void *out, size_t size)
{
    const case_segment *tables = user;
    uint64_t offset = address - tables->address;
    if (address < tables->address || offset + size > tables->size)
        return false;
    memcpy(out, tables->bytes + offset, size);
    return true;
}

static void use_tables(scene *s, uint32_t stage, const gcnspv_state *state)
{
    const gcnspv_range *range;
    for (uint32_t i = 0; (range = gcnspv_state_read_range(state, i)); i++) {
        const case_segment *segment = case_find_segment(&s->guest, range->address);
        require(segment && (!s->tables.size || s->tables.address == segment->address),
                "all that resolve reads must lie in one segment");
        s->tables = *segment;
    }
    s->request.resolves[stage].read = read_guest;
    s->request.resolves[stage].read_user = &s->tables;
}

static bool move_in(uint32_t *words, size_t count, const gcnspv_resource *resource)
{
    bool is_found = false;
    for (size_t i = 0; i + 1 < count; i++) {
        if (memcmp(words + i, resource->descriptor, 2 * sizeof *words) == 0) {
            words[i] += resource->kind == GCNSPV_RESOURCE_IMAGE ? DISTANCE >> 8 : DISTANCE;
            is_found = true;
        }
    }
    return is_found;
}

/* Returns whether the scene holds the descriptor's address in one piece, and so could move it. */
static bool move(scene *s, uint32_t stage, const gcnspv_resource *resource)
{
    if (resource->kind != GCNSPV_RESOURCE_BUFFER && resource->kind != GCNSPV_RESOURCE_IMAGE)
        return false;
    bool is_found = move_in(s->guest.stages[stage].user_data, CASE_MAX_USER_DATA, resource);
    return move_in((uint32_t *)(void *)s->tables.bytes, s->tables.size / 4, resource) || is_found;
}

/* Not static, so that it keeps its name. */
bool measured(const pipeline *p, const scene *const scenes[2], uint32_t draws);

__attribute__((noinline)) bool measured(const pipeline *p, const scene *const scenes[2],
                                        uint32_t draws)
{
    for (uint32_t draw = 0; draw < draws; draw++) {
        const gcnspv_resolve_info *infos = scenes[draw % 2]->request.resolves;
        for (uint32_t i = 0; i < p->stage_count; i++)
            if (gcnspv_resolve(p->states[i], &infos[i]) != GCNSPV_OK)
                return false;
        if (!gcnspv_cache_find(p->targets[draw % 2], (const gcnspv_state *const *)p->states,
                               p->stage_count))
            return false;
    }
    return true;
}

static void set_registers_version(scene *scenes, uint32_t version)
{
    for (scene *s = scenes; s < scenes + 2; s++)
        for (uint32_t i = 0; i < s->guest.stage_count; i++)
            s->request.resolves[i].registers_version = version;
}

static void measure(pipeline *p, const gcnspv_entry_stage *stages, scene *scenes)
{
    const scene *const same[] = {scenes, scenes};
    const scene *const moving[] = {scenes + 1, scenes};
    for (uint32_t i = 0; i < p->stage_count; i++) {
        gcnspv_state_destroy(p->states[i]);
        require(gcnspv_state_create(stages[i].program, &p->states[i]) == GCNSPV_OK, "no memory");
    }
    set_registers_version(scenes, 1);
    pipeline steady = *p;
    steady.targets[1] = steady.targets[0];
    require(measured(&steady, same, 0) && measured(&steady, same, 1) &&
                measured(&steady, same, DRAWS) && measured(&steady, moving, DRAWS),
            "a draw missed the cache");
    set_registers_version(scenes, 0);
    require(measured(p, moving, DRAWS), "a draw missed the cache");
    for (uint32_t i = 0; i < p->stage_count; i++)
        gcnspv_state_destroy(p->states[i]);
}

int main(int argc, char **argv)
{
    static scene scenes[2];
    if (argc != 2) {
        fputs("usage: per_draw CASE\n", stderr);
        return 2;
    }
    for (scene *s = scenes; s < scenes + 2; s++) {
        case_error error;
        require(case_load(&s->guest, argv[1], &error), error.text);
        case_request_init(&s->request, &s->guest);
    }
    gcnspv_context *context = NULL;
    gcnspv_cache *cache = NULL;
    gcnspv_entry *entry = NULL;
    pipeline p = {.stage_count = scenes->guest.stage_count};
    require(gcnspv_context_create(NULL, &context) == GCNSPV_OK &&
                gcnspv_cache_create(context, &cache) == GCNSPV_OK,
            "no memory");

    gcnspv_entry_stage stages[CASE_MAX_STAGES];
    const gcnspv_entry_stage *pointers[CASE_MAX_STAGES];
    uint32_t descriptors = 0, moved = 0;
    for (uint32_t i = 0; i < p.stage_count; i++) {
        gcnspv_entry_stage *stage = &stages[i];
        *stage = (gcnspv_entry_stage){sizeof *stage, .resolve = &scenes->request.resolves[i]};
        require(gcnspv_cache_lift(context, cache, &scenes->request.lifts[i], 0, &stage->program) ==
                        GCNSPV_OK &&
                    gcnspv_state_create(stage->program, &p.states[i]) == GCNSPV_OK &&
                    gcnspv_resolve(p.states[i], stage->resolve) == GCNSPV_OK,
                "the case can't be lifted and resolved");
        stage->state = p.states[i];
        pointers[i] = stage;
        use_tables(&scenes[0], i, stage->state);
        use_tables(&scenes[1], i, stage->state);
        const gcnspv_resource *resource;
        for (uint32_t n = 0; (resource = gcnspv_state_resource(stage->state, n)); n++) {
            descriptors++;
            moved += move(&scenes[1], i, resource);
        }
    }
    for (uint32_t i = 0; i < 2; i++) {
        const gcnspv_target_info info = {sizeof info, .flags = i * GCNSPV_EMIT_RELAXED_FLOATS};
        require(gcnspv_cache_target(context, cache, &info, &p.targets[i]) == GCNSPV_OK &&
                    gcnspv_cache_add(context, p.targets[i], pointers, p.stage_count, &entry) ==
                        GCNSPV_OK,
                gcnspv_context_error(context));
    }
    measure(&p, stages, scenes);
    printf("%d %u %u\n", DRAWS, descriptors, moved);
    gcnspv_cache_destroy(cache);
    gcnspv_context_destroy(context);
    case_free(&scenes[0].guest);
    case_free(&scenes[1].guest);
    return EXIT_SUCCESS;
}
