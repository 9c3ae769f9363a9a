/* Runs the tessellator on constants, which the builder folds, and checks what Vulkan requires of
 * any: the counts, a mesh with no gap, overlap or T-junction, and edges that match their mirrors.
 */
#include "tests/ir_text/workbench.h"

#include <math.h>
#include <stdlib.h>

#include "recompiler/geometry/tessellator.h"
#include "recompiler/ir/composer.h"

enum { ONE = 1 << 16, MOST_EDGES = 3 * 2 * 65 * 65, TRIALS = 24 };

typedef struct point {
    int64_t u, v;
} point;

typedef struct mesh {
    tessellator_shape shape;
    float factors[MAX_FACTORS];
    uint32_t count;
    point corners[MOST_EDGES];
} mesh;

static uint32_t constant_of(const ir_builder *b, ir_ref ref)
{
    uint32_t bits = 0;
    assert_true(ir_match_u32(b, ref, &bits));
    return bits;
}

static int64_t fixed_point_of(const ir_builder *b, ir_ref ref)
{
    uint32_t bits = constant_of(b, ref);
    float value = 0;
    memcpy(&value, &bits, sizeof value);
    assert_true(value >= 0 && value <= 1);
    return (int64_t)(value * ONE);
}

static void tessellate(void *argument)
{
    mesh *m = argument;
    uint32_t corners = m->shape.makes == SPIRV_MAKES_POINTS ? 1 : 3;
    ir_composer c;
    ir_ref factors[MAX_FACTORS];
    ir_compose(&c, &bench, 64);
    for (uint32_t i = 0; i < MAX_FACTORS; i++)
        factors[i] = ir_f32(&c.b, m->factors[i]);
    m->count = constant_of(&c.b, tessellator_count(&c.b, &m->shape, factors));
    assert_in_range(m->count, 1, tessellator_most(&m->shape));
    for (uint32_t i = 0; i < corners * m->count; i++) {
        ir_ref uv[2];
        ir_ref primitive = ir_u32(&c.b, i / corners);
        tessellator_locate(&c.b, &m->shape, factors, primitive, ir_u32(&c.b, i % corners), uv);
        m->corners[i] = (point){fixed_point_of(&c.b, uv[0]), fixed_point_of(&c.b, uv[1])};
    }
    arena_reset(&bench.scratch);
    arena_reset(&bench.lasting);
}

static uint32_t segments_for(float factor, uint32_t spacing)
{
    uint32_t count =
        (uint32_t)ceilf(fminf(fmaxf(factor, 1), spacing == SPIRV_ODD_SPACING ? 63 : 64));
    return spacing == SPIRV_EQUAL_SPACING ? count : count + (count + spacing + 1) % 2;
}

/* In the order of the outer factors, or -1. */
static int side_of(const mesh *m, point p, point q)
{
    if (!p.u && !q.u)
        return 0;
    if (!p.v && !q.v)
        return 1;
    if (m->shape.domain == SPIRV_TRIANGLES)
        return p.u + p.v == ONE && q.u + q.v == ONE ? 2 : -1;
    return p.u == ONE && q.u == ONE ? 2 : p.v == ONE && q.v == ONE ? 3 : -1;
}

static uint64_t key_of(point p)
{
    return (uint64_t)p.u << 20 | (uint64_t)p.v;
}

typedef struct edge {
    point low, high;
    int64_t direction;
} edge;

static int compare_edges(const void *x, const void *y)
{
    return memcmp(x, y, 2 * sizeof(point));
}

/* An edge that is not taken as often one way as the other must be a segment of a side. */
static void check_edges(const mesh *m, edge *edges, uint32_t count)
{
    uint32_t segments[4] = {0};
    int64_t moments[4] = {0};
    int64_t balance = 0;
    qsort(edges, count, sizeof *edges, compare_edges);
    for (const edge *e = edges; e < edges + count; e++) {
        balance += e->direction;
        if (!balance || (e + 1 < edges + count && compare_edges(e, e + 1) == 0))
            continue;
        unsigned side = (unsigned)side_of(m, e->low, e->high);
        assert_true(side < 4 && llabs(balance) == 1);
        segments[side % 4]++;
        moments[side % 4] += (side % 2 ? e->low.u + e->high.u : e->low.v + e->high.v) - ONE;
        balance = 0;
    }
    for (uint32_t side = 0; side < m->shape.outer_count; side++) {
        assert_int_equal(segments[side], segments_for(m->factors[side], m->shape.spacing));
        assert_int_equal(moments[side], 0);
    }
}

static void check_triangles(const mesh *m)
{
    static edge edges[MOST_EDGES];
    uint32_t edge_count = 0;
    int64_t area = 0;
    for (uint32_t i = 0; i < 3 * m->count; i++) {
        point p = m->corners[i];
        point q = m->corners[i / 3 * 3 + (i + 1) % 3];
        point r = m->corners[i / 3 * 3 + (i + 2) % 3];
        int64_t own = (q.u - p.u) * (r.v - p.v) - (q.v - p.v) * (r.u - p.u);
        assert_true(own >= (int64_t)-2 * ONE); /* a sliver may turn over by rounding */
        area += own;
        if (key_of(p) != key_of(q))
            edges[edge_count++] = key_of(p) < key_of(q) ? (edge){p, q, 1} : (edge){q, p, -1};
    }
    assert_int_equal(area, (int64_t)3 * ONE * ONE * m->shape.domain);
    check_edges(m, edges, edge_count);
}

static bool has_point(const point *points, uint32_t count, point wanted)
{
    for (uint32_t i = 0; i < count; i++)
        if (key_of(points[i]) == key_of(wanted))
            return true;
    return false;
}

static void check_points(const mesh *triangles, const mesh *points)
{
    for (uint32_t i = 0; i < 3 * triangles->count; i++)
        assert_true(has_point(points->corners, points->count, triangles->corners[i]));
    for (uint32_t i = 0; i < points->count; i++) {
        assert_true(has_point(triangles->corners, 3 * triangles->count, points->corners[i]));
        if (points->shape.spacing == SPIRV_EQUAL_SPACING)
            assert_false(has_point(points->corners, i, points->corners[i]));
    }
}

/* The first trials have every level at its least, and then at its most. */
static void choose_factors(mesh *m, uint32_t trial, uint32_t *seed)
{
    for (uint32_t i = 0; i < MAX_FACTORS; i++) {
        *seed = *seed * 1664525 + 1013904223;
        float any = *seed >> 30 ? (float)(*seed >> 8 & 63) / 4 + 0.5F : 1;
        m->factors[i] = trial == 0 ? 1 : trial == 1 ? 100 : any;
    }
}

static void every_mesh_is_whole(void **unused)
{
    static const uint32_t spacings[] = {SPIRV_EQUAL_SPACING, SPIRV_ODD_SPACING, SPIRV_EVEN_SPACING};
    static mesh triangles;
    static mesh points;
    uint32_t seed = 1;
    (void)unused;
    for (uint32_t i = 0; i < 6 * TRIALS; i++) {
        uint32_t domain = SPIRV_TRIANGLES + i % 2;
        triangles.shape = (tessellator_shape){
            domain, spacings[i / 2 % 3], SPIRV_MAKES_CLOCKWISE, MAX_LEVEL, 2 + domain, domain, 0};
        choose_factors(&triangles, i / 6, &seed);
        assert_string_equal(workbench_try(tessellate, &triangles), "");
        check_triangles(&triangles);
        points = triangles;
        points.shape.makes = SPIRV_MAKES_POINTS;
        assert_string_equal(workbench_try(tessellate, &points), "");
        check_points(&triangles, &points);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {cmocka_unit_test(every_mesh_is_whole)};
    return cmocka_run_group_tests(tests, workbench_set_up, workbench_tear_down);
}
