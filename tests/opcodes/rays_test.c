/* image_bvh_intersect_ray and its 64-bit form: answers worked out from the geometry, and random
 * nodes against the reference engine. Coordinates are small integers, so nothing is rounded. */
#include "tests/memory/trial.h"
#include "tests/opcodes/ledger.h"
#include "tests/vulkan/support.h"
#include "tools/common/floats.h"

#include <math.h>

enum { GROUPS = 32, RAYS = 64 * GROUPS, NODES = 256, NODE_WORDS = 32, FIRST_NODE_WORD = 0x8000 };
enum { BOX_16 = 4, BOX_32 = 5, SORTS = 1, GIVES_WEIGHTS = 2 };
#define MISS UINT32_MAX

typedef struct ray {
    uint32_t pointer[2];
    float extent;
    float origin[3], direction[3], inverse[3];
} ray;

static vulkan_engine *engine;

static uint32_t bits_of(float value)
{
    uint32_t bits;
    memcpy(&bits, &value, sizeof bits);
    return bits;
}

static uint32_t *node_at(trial *t, uint32_t index)
{
    return t->subject + FIRST_NODE_WORD + (size_t)index * NODE_WORDS;
}

static void put_ray(trial *t, uint32_t index, uint32_t node, uint32_t type, ray r)
{
    r.pointer[0] = node * NODE_WORDS / 2 + type;
    for (unsigned axis = 0; axis < 3; axis++)
        r.inverse[axis] = 1 / r.direction[axis];
    memcpy((char *)t->subject + index * sizeof r, &r, sizeof r);
}

/* The last nodes lie past the T#'s size. */
static void begin_rays(trial *t, gcnspv_isa isa, uint32_t groups, uint32_t settings)
{
    uint64_t base = (SUBJECT_ADDRESS + 4 * FIRST_NODE_WORD) >> 8;
    buffer_view view = plain_view(isa, SUBJECT_ADDRESS, 0, RAYS * sizeof(ray));
    begin_trial(t, isa, "given", "rays", groups, 4);
    set_view(t, 0, &view);
    memset(t->subject, 0, SUBJECT_SIZE);
    t->views[1][0] = (uint32_t)base;
    t->views[1][1] = (uint32_t)(base >> 32) | 6 << 23 | (settings & SORTS ? 1u << 31 : 0);
    t->views[1][2] = 2 * (NODES - 4) - 1;
    t->views[1][3] = 8u << 28 | (settings & GIVES_WEIGHTS ? 1 << 24 : 0);
}

static void put_planes(uint32_t *node, uint32_t type, const float *planes)
{
    for (unsigned i = 0; i < 24; i++) {
        uint16_t half = (uint16_t)float_encode(FLOAT16, planes[i], ROUND_NEAREST_EVEN);
        if (type == BOX_16)
            memcpy((char *)(node + 4) + 2 * i, &half, sizeof half);
        else
            node[4 + i] = bits_of(planes[i]);
    }
}

static void known_answers(void **state)
{
    (void)state;
    static const float triangle[] = {0, 0, 0, 4, 0, 0, 0, 4, 0};
    /* Along z: the farthest, one beside the ray, the nearest, and one in between. */
    static const float boxes[] = {0, 0, -9, 4, 4, -8, 3, 0, 0,  4, 4, 1,
                                  0, 0, 0,  4, 4, 1,  0, 0, -4, 4, 4, -3};
    const ray down = {.extent = 20, .origin = {1, 2, 3}, .direction = {0, 0, -1}};
    ray beside = down;
    ray short_one = down;
    beside.origin[0] = 3;
    short_one.extent = 8;

    trial t;
    begin_rays(&t, GCNSPV_ISA_GFX1013, 1, SORTS | GIVES_WEIGHTS);
    memcpy(node_at(&t, 0), triangle, sizeof triangle);
    node_at(&t, 0)[15] = 9;
    for (uint32_t type = BOX_16; type <= BOX_32; type++) {
        memcpy(node_at(&t, type), (uint32_t[]){10, 11, 12, 13}, 16);
        put_planes(node_at(&t, type), type, boxes);
    }
    put_ray(&t, 0, 0, 0, down);
    put_ray(&t, 1, 0, 0, beside);
    put_ray(&t, 2, BOX_32, BOX_32, down);
    put_ray(&t, 3, BOX_16, BOX_16, short_one);
    put_ray(&t, 4, 0, 6, down);
    /* t is 3, and the barycentrics are a quarter and a half, all times twice the area. */
    const uint32_t expected[][4] = {{bits_of(48), bits_of(16), bits_of(4), bits_of(8)},
                                    {bits_of(INFINITY), bits_of(1), bits_of(12), bits_of(8)},
                                    {12, 13, 10, MISS},
                                    {12, 13, MISS, MISS},
                                    {MISS, MISS, MISS, MISS}};
    assert_int_equal(vulkan_engine_run(engine, &t.guest, NULL, &t.report), VULKAN_RAN);
    for (size_t i = 0; i < 2 * COUNT(expected); i++)
        assert_memory_equal(
            case_memory(&t.guest, RESULT_ADDRESS + 1024 * (i / 2) + 16 * (i % 2), 16),
            expected[i / 2], 16);
    case_free(&t.guest);
}

static float coordinate(uint32_t reach)
{
    return (float)(random_word() % (2 * reach + 1)) - (float)reach;
}

static void make_node(uint32_t *node, uint32_t type)
{
    float planes[24];
    for (unsigned i = 0; i < 24; i++)
        planes[i] = i % 6 < 3 ? coordinate(3) - 3 : planes[i - 3] + 6 + coordinate(5);
    for (unsigned i = 18; i < 24 && type >= BOX_16 && node[0] % 4 == 0; i++)
        planes[i] = NAN;
    for (unsigned i = 0; i < 16; i++)
        node[i] = i < 15 && type < BOX_16 ? bits_of(coordinate(8)) : random_word();
    node[1] = type >= BOX_16 && node[0] % 8 == 0 ? MISS : node[1];
    if (type >= BOX_16)
        put_planes(node, type, planes);
}

static void random_nodes(void **state)
{
    (void)state;
    static const float steps[] = {0, 0.5f, -0.5f, 1, -1, 2, -2, 4};
    static const uint32_t types[] = {0, 1, 2, 3, BOX_16, BOX_32, BOX_16, BOX_32, 6, 7};
    for (uint32_t settings = 0; settings < 4; settings++) {
        trial t;
        begin_rays(&t, settings % 2 ? GCNSPV_ISA_GFX10_3 : GCNSPV_ISA_GFX1013, GROUPS, settings);
        for (uint32_t i = 0; i < NODES; i++) {
            node_at(&t, i)[0] = random_word();
            make_node(node_at(&t, i), types[i % COUNT(types)]);
        }
        for (uint32_t i = 0; i < RAYS; i++) {
            ray r = {.pointer[1] = i % 61 == 0, .extent = coordinate(6) + 6};
            for (unsigned axis = 0; axis < 3; axis++) {
                r.origin[axis] = coordinate(5);
                r.direction[axis] = steps[random_word() % COUNT(steps)];
            }
            uint32_t node = random_word() % NODES;
            put_ray(&t, i, node, types[node % COUNT(types)], r);
        }
        finish_trial(&t, engine);
        assert_int_equal(t.report.unmapped_pages, 0);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {cmocka_unit_test(known_answers),
                                       cmocka_unit_test(random_nodes)};
    engine = create_strict_engine(0);
    int failures = cmocka_run_group_tests(tests, NULL, NULL);
    vulkan_engine_destroy(engine);
    return ledger_close("rays", failures);
}
