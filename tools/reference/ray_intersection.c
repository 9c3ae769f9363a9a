/* A ray against one node of a bounding volume hierarchy, in doubles. docs/opcodes.md gives the
 * nodes' layouts. Triangles take Möller and Trumbore's route, which the recompiler doesn't. */
#include "tools/reference/ray_intersection.h"

#include "tools/common/floats.h"
#include "tools/reference/memory.h"

#include <math.h>

#define NO_NODE UINT32_MAX

enum { BOX_16 = 4, BOX_32 = 5 };

typedef struct point {
    double at[3];
} point;

typedef struct ray {
    const wave *w;
    uint64_t settings[2]; /* the T# */
    uint64_t node;        /* its address */
    unsigned type;
    double extent;
    point origin, direction, inverse;
} ray;

static uint32_t address_word(const wave *w, unsigned index, unsigned lane)
{
    const gcn_inst *inst = &w->inst;
    unsigned operand = inst->image.nsa ? GCN_VGPR0 + (unsigned)inst->image.nsa_vgprs[index]
                                       : inst->memory.address + index;
    return read_word(w, (gcn_operand)operand, lane);
}

static double ray_number(const wave *w, unsigned first, unsigned index, unsigned lane)
{
    if (index < 4 || !w->inst.image.a16)
        return float_decode(FLOAT32, address_word(w, first + index, lane));
    return float_decode(FLOAT16, address_word(w, first + 2 + index / 2, lane) >> 16 * (index % 2));
}

static uint32_t node_bytes(const ray *r, unsigned offset, unsigned size)
{
    return (uint32_t)load_bytes(guest_place(r->w, r->node + offset, size), size);
}

static uint32_t bits_of(double value)
{
    return (uint32_t)float_encode(FLOAT32, value, ROUND_NEAREST_EVEN);
}

/* NaN for a miss. */
static double distance_to_box(const ray *r, unsigned box)
{
    unsigned size = r->type == BOX_16 ? 2 : 4;
    double enters = NAN;
    double leaves = NAN;
    for (unsigned i = 0; i < 6; i++) {
        double plane = float_decode(size == 2 ? FLOAT16 : FLOAT32,
                                    node_bytes(r, 16 + (6 * box + i) * size, size));
        double distance = (plane - r->origin.at[i % 3]) * r->inverse.at[i % 3];
        if ((i < 3) == (r->inverse.at[i % 3] >= 0))
            enters = fmax(enters, distance);
        else
            leaves = fmin(leaves, distance);
    }
    double growth = 1 + ldexp(field(r->settings[0], 55, 8), -24);
    bool hits = !isunordered(enters, leaves) && fmax(enters, 0) <= fmin(leaves, r->extent) * growth;
    return hits ? fmax(enters, 0) : NAN;
}

static void intersect_boxes(const ray *r, uint32_t *results)
{
    /* The hardware's network, which decides the order of boxes that are equally near. */
    static const unsigned pairs[][2] = {{0, 2}, {1, 3}, {0, 1}, {2, 3}, {1, 2}};
    struct hit {
        uint32_t child;
        double distance;
    } hits[4];
    for (unsigned i = 0; i < 4; i++) {
        hits[i].distance = distance_to_box(r, i);
        hits[i].child = isnan(hits[i].distance) ? NO_NODE : node_bytes(r, 4 * i, 4);
    }
    for (unsigned i = 0; i < 5 && bit(r->settings[0], 63); i++) {
        struct hit a = hits[pairs[i][0]];
        struct hit b = hits[pairs[i][1]];
        if (a.child == NO_NODE || (b.child != NO_NODE && b.distance < a.distance)) {
            hits[pairs[i][0]] = b;
            hits[pairs[i][1]] = a;
        }
    }
    for (unsigned i = 0; i < 4; i++)
        results[i] = hits[i].child;
}

static point minus(point a, point b)
{
    return (point){{a.at[0] - b.at[0], a.at[1] - b.at[1], a.at[2] - b.at[2]}};
}

static double determinant(point a, point b, point c)
{
    double sum = 0;
    for (unsigned i = 0; i < 3; i++)
        sum += a.at[i] *
               (b.at[(i + 1) % 3] * c.at[(i + 2) % 3] - b.at[(i + 2) % 3] * c.at[(i + 1) % 3]);
    return sum;
}

static point corner(const ray *r, unsigned index)
{
    static const char *const fan[] = {"012", "132", "234", "240"};
    point p;
    for (unsigned i = 0; i < 3; i++)
        p.at[i] = float_decode(
            FLOAT32, node_bytes(r, 12 * (unsigned)(fan[r->type][index] - '0') + 4 * i, 4));
    return p;
}

static void intersect_triangle(const ray *r, uint32_t *results)
{
    point first_edge = minus(corner(r, 1), corner(r, 0));
    point second_edge = minus(corner(r, 2), corner(r, 0));
    point start = minus(r->origin, corner(r, 0));
    double scale = determinant(first_edge, r->direction, second_edge);
    double t = determinant(second_edge, start, first_edge);
    double u = determinant(start, r->direction, second_edge);
    double v = determinant(r->direction, start, first_edge);
    double weights[3] = {scale - u - v, u, v};
    bool hits =
        scale != 0 && t / scale >= 0 && u / scale >= 0 && v / scale >= 0 && weights[0] / scale >= 0;
    uint32_t id = node_bytes(r, 60, 4);
    bool gives_weights = bit(r->settings[1], 56);
    results[0] = bits_of(hits ? t : INFINITY);
    results[1] = bits_of(hits ? scale : 1);
    results[2] = gives_weights ? bits_of(weights[field(id, 8 * r->type, 2) % 3]) : id;
    results[3] = gives_weights ? bits_of(weights[field(id, 8 * r->type + 2, 2) % 3]) : hits;
}

static void intersect(wave *w, unsigned lane)
{
    unsigned first = w->inst.op == GCN_OP_IMAGE_BVH64_INTERSECT_RAY ? 2 : 1;
    uint64_t pointer =
        address_word(w, 0, lane) | (first == 2 ? (uint64_t)address_word(w, 1, lane) << 32 : 0);
    ray r = {.w = w, .type = field(pointer, 0, 3), .extent = ray_number(w, first, 0, lane)};
    for (unsigned i = 0; i < 4; i++)
        r.settings[i / 2] |= (uint64_t)read_scalar(w, w->inst.memory.base, i) << 32 * (i % 2);
    for (unsigned i = 0; i < 3; i++) {
        r.origin.at[i] = ray_number(w, first, 1 + i, lane);
        r.direction.at[i] = ray_number(w, first, 4 + i, lane);
        r.inverse.at[i] = ray_number(w, first, 7 + i, lane);
    }
    r.node = 256 * (r.settings[0] & low_mask(40)) + 64 * (pointer / 8);

    uint32_t results[4] = {NO_NODE, NO_NODE, NO_NODE, NO_NODE};
    if (pointer / 8 <= (r.settings[1] & low_mask(42)) && r.type <= BOX_32)
        (r.type < BOX_16 ? intersect_triangle : intersect_boxes)(&r, results);
    for (unsigned i = 0; i < 4; i++)
        *vgpr(w, w->inst.dst + i, lane) = results[i];
}

void run_ray_intersection(wave *w)
{
    for (unsigned lane = 0; find_lane(exec_mask(w), &lane); lane++)
        intersect(w, lane);
}
