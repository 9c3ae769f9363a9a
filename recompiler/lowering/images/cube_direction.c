/* The patterns mirror lift/vector_cube.c. */
#include "recompiler/lowering/images/cube_direction.h"

#include "recompiler/ir/float_range.h"
#include "recompiler/ir/match.h"

enum { X, Y, Z, AXES, MAX_SLICE = 1 << 16 };
#define FLOAT_ONE 0x3f800000u
#define FLOAT_ONE_AND_A_HALF 0x3fc00000u
#define FLOAT_TWO 0x40000000u
#define FLOAT_EIGHT 0x41000000u

typedef struct cube {
    const ir_builder *b;
    ir_ref major; /* the SELECT of the longest component */
    ir_ref axes[AXES];
} cube;

static bool are_opposite(const ir_builder *b, ir_ref x, ir_ref y)
{
    return part_of(b, x, IR_OP_FNEG, 0) == y || part_of(b, y, IR_OP_FNEG, 0) == x;
}

static ir_ref without_sign(const ir_builder *b, ir_ref x)
{
    while (ir_at(b->fn, x)->op == IR_OP_FNEG || ir_at(b->fn, x)->op == IR_OP_FABS)
        x = ir_at(b->fn, x)->arg[0];
    return x;
}

static bool dominates(const cube *c, ir_ref test, uint32_t axis, uint32_t other)
{
    const ir_builder *b = c->b;
    return part_of(b, part_of(b, test, IR_OP_FLE, 0), IR_OP_FABS, 0) ==
               without_sign(b, c->axes[other]) &&
           part_of(b, part_of(b, test, IR_OP_FLE, 1), IR_OP_FABS, 0) ==
               without_sign(b, c->axes[axis]);
}

/* Takes a choice by the major axis apart. */
static bool split_by_axis(const cube *c, ir_ref value, ir_ref choices[AXES])
{
    const ir_builder *b = c->b;
    ir_ref otherwise = part_of(b, value, IR_OP_SELECT, 2);
    choices[X] = part_of(b, otherwise, IR_OP_SELECT, 2);
    choices[Y] = part_of(b, otherwise, IR_OP_SELECT, 1);
    choices[Z] = part_of(b, value, IR_OP_SELECT, 1);
    if (!choices[X])
        return false;
    ir_ref first = part_of(b, part_of(b, value, IR_OP_SELECT, 0), IR_OP_AND, 0);
    ir_ref second = part_of(b, part_of(b, value, IR_OP_SELECT, 0), IR_OP_AND, 1);
    return dominates(c, part_of(b, otherwise, IR_OP_SELECT, 0), Y, X) &&
           ((dominates(c, first, Z, X) && dominates(c, second, Z, Y)) ||
            (dominates(c, first, Z, Y) && dominates(c, second, Z, X)));
}

/* What the value is where the axis points backwards, or else forwards. */
static ir_ref along(const cube *c, ir_ref value, uint32_t axis, bool backwards)
{
    ir_ref test = part_of(c->b, value, IR_OP_SELECT, 0);
    bool is_sign = part_of(c->b, test, IR_OP_FLT, 0) == c->axes[axis] &&
                   part_of(c->b, test, IR_OP_FLT, 1) == IR_ZERO;
    return is_sign ? part_of(c->b, value, IR_OP_SELECT, backwards ? 1 : 2) : IR_NONE;
}

/* Whether it is x on that side of the axis, and -x on the other. */
static bool follows_sign(const cube *c, ir_ref value, uint32_t axis, bool backwards, ir_ref x)
{
    return along(c, value, axis, backwards) == x &&
           are_opposite(c->b, along(c, value, axis, !backwards), x);
}

static bool is_s(const cube *c, ir_ref value)
{
    ir_ref choices[AXES];
    return split_by_axis(c, value, choices) && follows_sign(c, choices[X], X, true, c->axes[Z]) &&
           choices[Y] == c->axes[X] && follows_sign(c, choices[Z], Z, false, c->axes[X]);
}

static bool is_t(const cube *c, ir_ref value)
{
    ir_ref choices[AXES];
    return split_by_axis(c, value, choices) && are_opposite(c->b, choices[X], c->axes[Y]) &&
           follows_sign(c, choices[Y], Y, false, c->axes[Z]) &&
           are_opposite(c->b, choices[Z], c->axes[Y]);
}

static bool is_face(const cube *c, ir_ref value)
{
    static const uint32_t faces[AXES][2] = {
        {0, FLOAT_ONE}, {FLOAT_TWO, 0x40400000}, {0x40800000, 0x40a00000}};
    ir_ref choices[AXES];
    bool matches = split_by_axis(c, value, choices);
    for (uint32_t axis = X; matches && axis < AXES; axis++)
        matches = is_constant(c->b, along(c, choices[axis], axis, false), faces[axis][0]) &&
                  is_constant(c->b, along(c, choices[axis], axis, true), faces[axis][1]);
    return matches;
}

/* The factors of x * y + 1.5, which may be fused. */
static void split_coordinate(const ir_builder *b, ir_ref value, ir_ref factors[2])
{
    bool is_fused = is_constant(b, part_of(b, value, IR_OP_FMA, 2), FLOAT_ONE_AND_A_HALF);
    ir_ref product =
        is_fused ? value : without_constant(b, value, IR_OP_FADD, FLOAT_ONE_AND_A_HALF);
    for (uint32_t i = 0; i < 2; i++)
        factors[i] = part_of(b, product, is_fused ? IR_OP_FMA : IR_OP_FMUL, i);
}

/* The m of 1 / |2 * m|. */
static ir_ref major_of(const ir_builder *b, ir_ref scale)
{
    ir_ref twice = part_of(b, part_of(b, scale, IR_OP_FDIV, 1), IR_OP_FABS, 0);
    return is_constant(b, part_of(b, scale, IR_OP_FDIV, 0), FLOAT_ONE)
               ? without_constant(b, twice, IR_OP_FMUL, FLOAT_TWO)
               : IR_NONE;
}

/* Returns what the coordinate scales by the major axis, which the first call finds. */
static ir_ref unscale(cube *c, ir_ref coordinate)
{
    ir_ref factors[2];
    split_coordinate(c->b, coordinate, factors);
    for (uint32_t i = 0; i < 2; i++) {
        ir_ref major = major_of(c->b, factors[i]);
        if (major && (!c->major || major == c->major)) {
            c->major = major;
            return factors[1 - i];
        }
    }
    return IR_NONE;
}

static bool is_whole(const ir_builder *b, ir_ref x)
{
    ir_ref raised = partner_of(b, x, IR_OP_FMAX, IR_ZERO);
    ir_op op = (ir_op)ir_at(b->fn, raised ? raised : x)->op;
    return op == IR_OP_U_TO_F || op == IR_OP_S_TO_F || op == IR_OP_FROUND_EVEN ||
           op == IR_OP_FFLOOR || op == IR_OP_FCEIL || op == IR_OP_FTRUNC;
}

/* A slice that is negative or has a fraction would change the face. */
static bool is_slice(const ir_builder *b, ir_ref x)
{
    float_range range = float_range_of(b->fn, x);
    return is_whole(b, x) && !range.may_be_nan && range.low >= 0 && range.high <= MAX_SLICE;
}

static ir_ref find_slice(const cube *c, ir_ref layer)
{
    const ir_builder *b = c->b;
    if (is_face(c, layer))
        return IR_ZERO;
    for (uint32_t i = 0; i < 2; i++) {
        ir_ref slice =
            without_constant(b, part_of(b, layer, IR_OP_FADD, i), IR_OP_FMUL, FLOAT_EIGHT);
        if (is_slice(b, slice) && is_face(c, part_of(b, layer, IR_OP_FADD, 1 - i)))
            return slice;
        slice = part_of(b, layer, IR_OP_FMA, i);
        if (is_constant(b, part_of(b, layer, IR_OP_FMA, 1 - i), FLOAT_EIGHT) &&
            is_slice(b, slice) && is_face(c, part_of(b, layer, IR_OP_FMA, 2)))
            return slice;
    }
    return IR_NONE;
}

bool find_cube_direction(const ir_builder *b, const ir_ref at[3], cube_address *found)
{
    cube c = {.b = b};
    ir_ref s = unscale(&c, at[0]);
    ir_ref t = unscale(&c, at[1]);
    ir_ref otherwise = part_of(b, c.major, IR_OP_SELECT, 2);
    c.axes[X] = part_of(b, otherwise, IR_OP_SELECT, 2);
    c.axes[Y] = part_of(b, otherwise, IR_OP_SELECT, 1);
    c.axes[Z] = part_of(b, c.major, IR_OP_SELECT, 1);
    if (!c.axes[X] || !split_by_axis(&c, c.major, found->direction) || !is_s(&c, s) || !is_t(&c, t))
        return false;
    found->slice = find_slice(&c, at[2]);
    return found->slice != IR_NONE;
}
