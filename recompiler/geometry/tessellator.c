/* Follows Vulkan's rules for how many segments there are. Positions are fixed-point numbers with 16
 * bits of fraction, and mirror images are exact, so patches that share an edge meet.
 *
 * A domain's *sides* go round it from v = 0, with the inside on their left if u points right and v
 * up. A *band* lies between two rings, and each side of it is a strip between an outer and an inner
 * row. A vertex is known by its side, its ring and its place along a row. */
#include "recompiler/geometry/tessellator.h"

#include "recompiler/geometry/arithmetic.h"
#include "recompiler/support/bits.h"

enum { FRACTION_BITS = 16, ONE = 1 << FRACTION_BITS, MAX_SIDES = 4 };

typedef struct patch {
    ir_builder *b;
    const tessellator_shape *shape;
    uint32_t sides;
    /* Levels are fixed-point too. */
    ir_ref outer[MAX_SIDES]; /* by side */
    ir_ref inner[2];
    ir_ref outer_segments[MAX_SIDES];
    ir_ref inner_segments[2];
    ir_ref has_band; /* else every level is 1 */
} patch;

/* A place among the strips of a band. */
typedef struct band_place {
    ir_ref side;
    ir_ref index;
} band_place;

typedef struct row_place {
    ir_ref is_inner;
    ir_ref index;
} row_place;

static ir_ref read_level(ir_builder *b, ir_ref factor, float most, uint32_t spacing)
{
    float least = spacing == SPIRV_EVEN_SPACING ? 2 : 1;
    most = spacing == SPIRV_ODD_SPACING && most > MAX_LEVEL - 1 ? MAX_LEVEL - 1 : most;
    ir_ref level = ir_binary_f32(b, IR_OP_FMAX, factor, least);
    level = ir_binary_f32(b, IR_OP_FMIN, level, most < least ? least : most);
    if (spacing != SPIRV_EQUAL_SPACING)
        level = ir_binary_f32(b, IR_OP_FMUL, level, ONE);
    level = ir_unary(b, IR_OP_F_TO_U, ir_unary(b, IR_OP_FCEIL, level));
    return spacing == SPIRV_EQUAL_SPACING ? multiply_by(b, level, ONE) : level;
}

static ir_ref count_segments(ir_builder *b, ir_ref level, uint32_t spacing)
{
    ir_ref count = divide_by(b, increase_by(b, level, ONE - 1), ONE);
    if (spacing == SPIRV_ODD_SPACING)
        return ir_binary_u32(b, IR_OP_OR, count, 1);
    return spacing == SPIRV_EVEN_SPACING
               ? ir_binary_u32(b, IR_OP_AND, increase_by(b, count, 1), ~1u)
               : count;
}

static ir_ref fraction_of(ir_builder *b, ir_ref index, ir_ref segments)
{
    return divide(b, scale_and_add(b, index, ONE, divide_by(b, segments, 2)), segments);
}

/* Blends the two whole levels around this one. In each half of the edge one segment grows from
 * nothing, and successive levels spread those evenly along it. */
static ir_ref blend_levels(ir_builder *b, ir_ref level, uint32_t odd, ir_ref index, ir_ref segments)
{
    ir_ref half = divide_by(b, increase_by(b, level, odd * ONE + 1), 2);
    ir_ref weight = modulo_by(b, half, ONE);
    ir_ref pairs = decrease_by(b, divide_by(b, half, ONE), odd);
    ir_ref has_pairs = ir_not(b, is_equal_to(b, pairs, 0));
    ir_ref top = ir_unary(b, IR_OP_FIND_UMSB, ir_binary_u32(b, IR_OP_OR, pairs, 1));
    ir_ref below_top = ir_sub(b, pairs, ir_binary(b, IR_OP_SHL, ir_u32(b, 1), top));
    ir_ref growing = increase_by(b, multiply_by(b, below_top, 2), 1);
    ir_ref is_past = is_below(b, ir_select(b, has_pairs, growing, IR_ZERO), index);
    is_past = ir_and(b, is_past, ir_not(b, is_equal_to(b, weight, 0)));
    ir_ref coarse_index = ir_sub(b, index, one_if(b, is_past));
    ir_ref coarse = fraction_of(b, coarse_index, increase_by(b, multiply_by(b, pairs, 2), odd));
    coarse = multiply(b, coarse, ir_sub(b, ir_u32(b, ONE), weight));
    ir_ref sum = ir_add(b, coarse, multiply(b, fraction_of(b, index, segments), weight));
    return divide_by(b, increase_by(b, sum, ONE / 2), ONE);
}

static ir_ref mirror(ir_builder *b, ir_ref position)
{
    return ir_sub(b, ir_u32(b, ONE), position);
}

/* Where the point of that index lies along an edge. */
static ir_ref place(ir_builder *b, ir_ref level, uint32_t spacing, ir_ref index)
{
    ir_ref segments = count_segments(b, level, spacing);
    ir_ref is_mirrored = is_below(b, segments, multiply_by(b, index, 2));
    index = ir_select(b, is_mirrored, ir_sub(b, segments, index), index);
    ir_ref position = spacing == SPIRV_EQUAL_SPACING
                          ? fraction_of(b, index, segments)
                          : blend_levels(b, level, spacing == SPIRV_ODD_SPACING, index, segments);
    return ir_select(b, is_mirrored, mirror(b, position), position);
}

static patch read_patch(ir_builder *b, const tessellator_shape *shape, const ir_ref *factors)
{
    patch p = {.b = b, .shape = shape, .sides = shape->outer_count};
    ir_ref largest = IR_ZERO;
    for (uint32_t side = 0; side < p.sides; side++) {
        ir_ref level =
            read_level(b, factors[(side + 1) % p.sides], shape->max_level, shape->spacing);
        p.outer[side] = level;
        p.outer_segments[side] = count_segments(b, level, shape->spacing);
        largest = ir_binary(b, IR_OP_UMAX, largest, level);
    }
    for (uint32_t i = 0; i < shape->inner_count; i++) {
        p.inner[i] = read_level(b, factors[p.sides + i], shape->max_level, shape->spacing);
        largest = ir_binary(b, IR_OP_UMAX, largest, p.inner[i]);
    }
    /* An inner level of 1 counts as a little more, unless all are 1. */
    p.has_band = ir_not(b, is_equal_to(b, largest, ONE));
    uint32_t least = shape->spacing == SPIRV_EQUAL_SPACING ? 2 * ONE : ONE + 1;
    for (uint32_t i = 0; i < shape->inner_count; i++) {
        ir_ref raised = ir_binary_u32(b, IR_OP_UMAX, p.inner[i], least);
        p.inner[i] = ir_select(b, p.has_band, raised, p.inner[i]);
        p.inner_segments[i] = count_segments(b, p.inner[i], shape->spacing);
    }
    return p;
}

static bool makes_points(const patch *p)
{
    return p->shape->makes == SPIRV_MAKES_POINTS;
}

/* The segments of a side's row in the first ring inside. */
static ir_ref inner_row(const patch *p, uint32_t side)
{
    return decrease_by(p->b, p->inner_segments[side % p->shape->inner_count], 2);
}

/* How many points or triangles the side has in the outermost ring or band. */
static ir_ref side_size(const patch *p, uint32_t side)
{
    if (makes_points(p))
        return p->outer_segments[side];
    ir_ref size = ir_add(p->b, p->outer_segments[side], inner_row(p, side));
    return ir_select(p->b, p->has_band, size, IR_ZERO);
}

/* A side past the last stands for the inside. */
static band_place find_side(const patch *p, ir_ref index)
{
    ir_builder *b = p->b;
    band_place found = {IR_ZERO, index};
    ir_ref end = IR_ZERO;
    for (uint32_t side = 0; side < p->sides; side++) {
        end = ir_add(b, end, side_size(p, side));
        ir_ref is_before = is_below(b, index, end);
        found.side = ir_select(b, is_before, found.side, ir_u32(b, side + 1));
        found.index = ir_select(b, is_before, found.index, ir_sub(b, index, end));
    }
    return found;
}

/* A corner of a strip's triangle. Both rows advance at an even pace. */
static row_place stitch(ir_builder *b, ir_ref outer, ir_ref inner, ir_ref triangle, ir_ref corner)
{
    ir_ref total = ir_binary_u32(b, IR_OP_UMAX, ir_add(b, outer, inner), 1);
    ir_ref progress = multiply(b, triangle, outer);
    progress = ir_add(b, progress, divide_by(b, total, 2));
    ir_ref passed = divide(b, progress, total);
    ir_ref stays = is_equal(b, divide(b, ir_add(b, progress, outer), total), passed);
    ir_ref is_second = is_equal_to(b, corner, 1);
    ir_ref is_inner = ir_select(b, is_second, stays, is_equal_to(b, corner, 2));
    ir_ref index = ir_select(b, is_inner, ir_sub(b, triangle, passed), passed);
    return (row_place){is_inner, ir_add(b, index, one_if(b, is_second))};
}

/* ---- Quads ---- */

/* The cells or points along one axis of the grid inside the band. */
static ir_ref grid_size(const patch *p, uint32_t axis)
{
    ir_builder *b = p->b;
    if (makes_points(p))
        return decrease_by(b, p->inner_segments[axis], 1);
    return ir_select(b, p->has_band, inner_row(p, axis), p->inner_segments[axis]);
}

static ir_ref count_in_grid(const patch *p)
{
    ir_ref columns = grid_size(p, 0);
    return multiply_by(p->b, multiply(p->b, columns, grid_size(p, 1)), makes_points(p) ? 1 : 2);
}

/* A cell's diagonal points at the centre. */
static void locate_in_grid(const patch *p, ir_ref index, ir_ref corner, ir_ref at[2])
{
    ir_builder *b = p->b;
    ir_ref columns = ir_binary_u32(b, IR_OP_UMAX, grid_size(p, 0), 1);
    ir_ref cell = makes_points(p) ? index : divide_by(b, index, 2);
    ir_ref border = one_if(b, p->has_band);
    at[0] = ir_add(b, modulo(b, cell, columns), border);
    at[1] = ir_add(b, divide(b, cell, columns), border);
    if (makes_points(p))
        return;
    ir_ref is_left = is_below(b, multiply_by(b, at[0], 2), p->inner_segments[0]);
    ir_ref is_low = is_below(b, multiply_by(b, at[1], 2), p->inner_segments[1]);
    ir_ref turns = ir_add(b, corner, one_if(b, ir_xor(b, is_left, is_low)));
    turns = scale_and_add(b, index, 2, turns);
    at[0] = ir_add(b, at[0], ir_field(b, IR_OP_UBFE, increase_by(b, turns, 1), 1, 1));
    at[1] = ir_add(b, at[1], ir_field(b, IR_OP_UBFE, turns, 1, 1));
}

static void locate_in_quad(const patch *p, ir_ref primitive, ir_ref corner, ir_ref uv[2])
{
    ir_builder *b = p->b;
    band_place band = find_side(p, primitive);
    ir_ref is_inside = is_equal_to(b, band.side, p->sides);
    ir_ref side = modulo_by(b, band.side, p->sides);
    ir_ref axis = modulo_by(b, side, 2);
    row_place row = {IR_FALSE, band.index};
    if (!makes_points(p)) {
        ir_ref outer = pick(b, side, p->outer_segments, p->sides);
        ir_ref inner = decrease_by(b, pick(b, axis, p->inner_segments, 2), 2);
        row = stitch(b, outer, inner, band.index, corner);
    }
    ir_ref at[2];
    locate_in_grid(p, band.index, corner, at);
    ir_ref ring = one_if(b, row.is_inner);
    at[0] = ir_select(b, is_inside, at[0], ir_add(b, row.index, ring));
    at[1] = ir_select(b, is_inside, at[1], ring);

    ir_ref level = pick(b, side, p->outer, p->sides);
    ir_ref is_inner = ir_or(b, is_inside, row.is_inner);
    level = ir_select(b, is_inner, pick(b, axis, p->inner, 2), level);
    ir_ref along = place(b, level, p->shape->spacing, at[0]);
    level = pick(b, axis, (ir_ref[]){p->inner[1], p->inner[0]}, 2);
    ir_ref depth = place(b, level, p->shape->spacing, at[1]);
    ir_ref back = mirror(b, along);
    ir_ref height = mirror(b, depth);
    uv[0] = pick(b, side, (ir_ref[]){along, height, back, depth}, p->sides);
    uv[1] = pick(b, side, (ir_ref[]){depth, along, height, back}, p->sides);
}

/* ---- Triangles ---- */

/* The points or triangles inside a ring that has so many segments on a side. */
static ir_ref count_in_ring(const patch *p, ir_ref segments)
{
    ir_builder *b = p->b;
    ir_ref size = decrease_by(b, segments, makes_points(p) ? 1 : 2);
    ir_ref triple = multiply_by(b, multiply(b, size, size), 3);
    return makes_points(p) ? divide_by(b, increase_by(b, triple, 1), 4) : divide_by(b, triple, 2);
}

/* The segments of the inner ring that has the point, or whose band has the triangle. */
static ir_ref find_ring(const patch *p, ir_ref index)
{
    ir_builder *b = p->b;
    ir_ref segments = modulo_by(b, p->inner_segments[0], 2);
    for (uint32_t step = MAX_LEVEL / 2; step > 1; step /= 2) {
        ir_ref larger = increase_by(b, segments, step);
        segments = ir_select(b, is_below(b, index, count_in_ring(p, larger)), segments, larger);
    }
    return segments;
}

/* A ring's corners, and the centre, must come out the same from each side. */
static void place_in_triangle(const patch *p, ir_ref side, ir_ref ring, ir_ref index, ir_ref uv[2])
{
    ir_builder *b = p->b;
    uint32_t spacing = p->shape->spacing;
    ir_ref is_outermost = is_equal_to(b, ring, 0);
    ir_ref level = ir_select(b, is_outermost, pick(b, side, p->outer, p->sides), p->inner[0]);
    ir_ref depth = multiply_by(b, place(b, p->inner[0], spacing, ring), 2);
    depth = divide_by(b, increase_by(b, depth, 1), 3);
    ir_ref along = place(b, level, spacing, ir_add(b, index, ring));
    along = ir_sub(b, along, divide_by(b, depth, 2));
    ir_ref end = scale_and_add(b, ring, (uint32_t)-2, count_segments(b, level, spacing));
    ir_ref is_last = is_equal(b, index, end);
    along = ir_select(b, is_last, mirror(b, multiply_by(b, depth, 2)), along);
    along = ir_select(b, is_equal_to(b, index, 0), depth, along);
    ir_ref rest = mirror(b, ir_add(b, along, depth));
    ir_ref is_centre = is_equal_to(b, end, 0);
    ir_ref u = pick(b, side, (ir_ref[]){along, rest, depth}, p->sides);
    ir_ref v = pick(b, side, (ir_ref[]){depth, along, rest}, p->sides);
    uv[0] = ir_select(b, is_centre, depth, u);
    uv[1] = ir_select(b, is_centre, depth, v);
}

static void locate_in_triangle(const patch *p, ir_ref primitive, ir_ref corner, ir_ref uv[2])
{
    ir_builder *b = p->b;
    band_place band = find_side(p, primitive);
    ir_ref is_inside = is_equal_to(b, band.side, p->sides);
    ir_ref segments = find_ring(p, band.index);
    ir_ref index = ir_sub(b, band.index, count_in_ring(p, segments));
    ir_ref size = makes_points(p) ? segments : decrease_by(b, multiply_by(b, segments, 2), 2);
    size = ir_binary_u32(b, IR_OP_UMAX, size, 1);
    ir_ref side = ir_select(b, is_inside, divide(b, index, size), band.side);
    index = ir_select(b, is_inside, modulo(b, index, size), band.index);
    segments = ir_select(b, is_inside, segments, p->inner_segments[0]);
    ir_ref ring = divide_by(b, ir_sub(b, p->inner_segments[0], segments), 2);
    if (!makes_points(p)) {
        ir_ref outer =
            ir_select(b, is_inside, segments, pick(b, side, p->outer_segments, p->sides));
        row_place row = stitch(b, outer, decrease_by(b, segments, 2), index, corner);
        ir_ref is_central = is_equal_to(b, segments, 1);
        side = ir_select(b, is_central, corner, side);
        index = ir_select(b, is_central, IR_ZERO, row.index);
        ring = ir_add(b, ring, ir_select(b, is_central, IR_ZERO, one_if(b, row.is_inner)));
    }
    place_in_triangle(p, side, ring, index, uv);
}

/* ---- Isolines ---- */

typedef struct isolines {
    ir_ref level;
    ir_ref line_level; /* always with equal spacing */
    ir_ref row;        /* the points or segments of a line */
} isolines;

static isolines read_isolines(ir_builder *b, const tessellator_shape *shape, const ir_ref *factors)
{
    isolines lines = {.level = read_level(b, factors[0], shape->max_level, shape->spacing)};
    lines.line_level = read_level(b, factors[1], shape->max_level, SPIRV_EQUAL_SPACING);
    lines.row = increase_by(b, count_segments(b, lines.level, shape->spacing),
                            shape->makes == SPIRV_MAKES_POINTS);
    return lines;
}

/* ---- Any domain ---- */

static ir_ref count_primitives(ir_builder *b, const tessellator_shape *shape, const ir_ref *factors)
{
    if (shape->domain == SPIRV_ISOLINES) {
        isolines lines = read_isolines(b, shape, factors);
        return multiply(b, lines.row, divide_by(b, lines.line_level, ONE));
    }
    patch p = read_patch(b, shape, factors);
    ir_ref count =
        shape->domain == SPIRV_QUADS ? count_in_grid(&p) : count_in_ring(&p, p.inner_segments[0]);
    for (uint32_t side = 0; side < p.sides; side++)
        count = ir_add(b, count, side_size(&p, side));
    return count;
}

ir_ref tessellator_count(ir_builder *b, const tessellator_shape *shape, const ir_ref *factors)
{
    /* As integers, since a host may not keep NaN. Denormals are zeros. */
    enum { LEAST_NORMAL = 0x00800000, PAST_INFINITY = 0x7f800001 };
    ir_ref count = count_primitives(b, shape, factors);
    for (uint32_t i = 0; i < shape->outer_count; i++) {
        ir_ref above = decrease_by(b, factors[i], LEAST_NORMAL);
        count =
            ir_select(b, is_below_constant(b, above, PAST_INFINITY - LEAST_NORMAL), count, IR_ZERO);
    }
    return count;
}

void tessellator_locate(ir_builder *b, const tessellator_shape *shape, const ir_ref *factors,
                        ir_ref primitive, ir_ref corner, ir_ref coordinates[2])
{
    if (shape->domain == SPIRV_ISOLINES) {
        isolines lines = read_isolines(b, shape, factors);
        ir_ref index = ir_add(b, modulo(b, primitive, lines.row), corner);
        coordinates[0] = place(b, lines.level, shape->spacing, index);
        coordinates[1] =
            place(b, lines.line_level, SPIRV_EQUAL_SPACING, divide(b, primitive, lines.row));
    } else {
        /* Vulkan's v points down, which makes our own order the clockwise one. */
        patch p = read_patch(b, shape, factors);
        if (shape->makes == SPIRV_MAKES_COUNTERCLOCKWISE)
            corner = modulo_by(b, multiply_by(b, corner, 2), 3);
        (shape->domain == SPIRV_QUADS ? locate_in_quad : locate_in_triangle)(&p, primitive, corner,
                                                                             coordinates);
    }
    for (uint32_t i = 0; i < 2; i++)
        coordinates[i] =
            ir_binary_f32(b, IR_OP_FMUL, ir_unary(b, IR_OP_U_TO_F, coordinates[i]), 1.0F / ONE);
}

uint32_t tessellator_most(const tessellator_shape *shape)
{
    uint32_t segments = (uint32_t)shape->max_level;
    segments += (float)segments < shape->max_level;
    segments = min_u32(segments + (shape->spacing != SPIRV_EQUAL_SPACING), MAX_LEVEL);
    if (shape->makes == SPIRV_MAKES_POINTS)
        return (segments + 1) * (segments + 1);
    return segments * segments * (2 + shape->domain) / 2;
}
