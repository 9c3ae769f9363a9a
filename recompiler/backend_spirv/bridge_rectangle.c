/* The fourth corner of a rectangle. It lies opposite the vertex that has the right angle. */
#include "recompiler/backend_spirv/bridge_writer.h"

/* The area of an edge's bounding box. Of a rectangle that is parallel to the axes, only the
 * diagonal has any. Lengths would tie in a thin one. */
static bridge_value edge_area(bridge_writer *w, bridge_value from, bridge_value to)
{
    bridge_value zero = bridge_constant(w, 0);
    bridge_value edge = bridge_compute(w, SpvOpFSub, to, from);
    bridge_value width = bridge_component(w, edge, 0);
    bridge_value area = bridge_compute(w, SpvOpFMul, width, bridge_component(w, edge, 1));
    bridge_value negated = bridge_compute(w, SpvOpFSub, zero, area);
    return bridge_select(w, bridge_test(w, SpvOpFOrdLessThan, area, zero), negated, area);
}

/* The vertex with the right angle, and then the other two. */
static void from_right_angle(bridge_writer *w, const bridge_rectangle *rectangle,
                             const bridge_value values[3], bridge_value out[3])
{
    const bridge_value *at = rectangle->has_right_angle;
    out[0] = bridge_select(w, at[0], values[0], bridge_select(w, at[1], values[1], values[2]));
    out[1] = bridge_select(w, at[0], values[1], values[0]);
    out[2] = bridge_select(w, at[2], values[1], values[2]);
}

static void find_right_angle(bridge_writer *w, const bridge_value on_screen[3], bridge_value at[3])
{
    bridge_value facing[3];
    for (uint32_t i = 0; i < 3; i++)
        facing[i] = edge_area(w, on_screen[(i + 1) % 3], on_screen[(i + 2) % 3]);
    bridge_value beats_0 = bridge_test(w, SpvOpFOrdGreaterThan, facing[1], facing[0]);
    bridge_value best = bridge_select(w, beats_0, facing[1], facing[0]);
    at[2] = bridge_test(w, SpvOpFOrdGreaterThan, facing[2], best);
    bridge_value is_earlier = bridge_test(w, SpvOpFUnordLessThanEqual, facing[2], best);
    at[1] = bridge_test(w, SpvOpLogicalAnd, beats_0, is_earlier);
    at[0] = bridge_test(w, SpvOpLogicalNotEqual, is_earlier, at[1]);
}

void bridge_measure_rectangle(bridge_writer *w, const bridge_value positions[3],
                              bridge_rectangle *out)
{
    bridge_value depths[3];
    bridge_value inverses[3];
    bridge_value on_screen[3];
    for (uint32_t i = 0; i < 3; i++) {
        depths[i] = bridge_component(w, positions[i], 3);
        inverses[i] = bridge_compute(w, SpvOpFDiv, bridge_constant(w, 1), depths[i]);
        on_screen[i] =
            bridge_compute(w, SpvOpFMul, bridge_leading(w, positions[i], 2), inverses[i]);
    }
    find_right_angle(w, on_screen, out->has_right_angle);
    bridge_value is_level = bridge_test(w, SpvOpFOrdEqual, depths[0], depths[1]);
    out->has_one_w = bridge_test(w, SpvOpLogicalAnd, is_level,
                                 bridge_test(w, SpvOpFOrdEqual, depths[0], depths[2]));

    /* 1 / w, and each value over w, are linear on the screen. */
    bridge_value ordered[3];
    from_right_angle(w, out, inverses, ordered);
    bridge_value fourth = bridge_compute(w, SpvOpFSub, ordered[1], ordered[0]);
    fourth = bridge_compute(w, SpvOpFAdd, fourth, ordered[2]);
    for (uint32_t i = 0; i < 3; i++)
        out->weights[i] = bridge_compute(w, SpvOpFDiv, ordered[i], fourth);
}

/* A value that is constant along an edge is copied, so that the sides stay exactly parallel. */
static bridge_value opposite_value(bridge_writer *w, const bridge_value ordered[3])
{
    bridge_value sum = bridge_compute(w, SpvOpFSub, ordered[1], ordered[0]);
    sum = bridge_compute(w, SpvOpFAdd, sum, ordered[2]);
    sum = bridge_select(w, bridge_test(w, SpvOpFOrdEqual, ordered[0], ordered[1]), ordered[2], sum);
    return bridge_select(w, bridge_test(w, SpvOpFOrdEqual, ordered[0], ordered[2]), ordered[1],
                         sum);
}

void bridge_complete_rectangle(bridge_writer *w, const bridge_rectangle *rectangle, bool is_linear,
                               bridge_value *values)
{
    bridge_value ordered[3];
    from_right_angle(w, rectangle, values, ordered);
    for (uint32_t i = 0; i < 3 && !is_linear; i++) {
        bridge_value weighted = bridge_compute(w, SpvOpFMul, ordered[i], rectangle->weights[i]);
        ordered[i] = bridge_select(w, rectangle->has_one_w, ordered[i], weighted);
    }
    bridge_value fourth = opposite_value(w, ordered);

    /* It goes between the ends of the diagonal: 0 1 F 2, 0 1 2 F, or 0 F 1 2. */
    const bridge_value *at = rectangle->has_right_angle;
    values[3] = bridge_select(w, at[1], fourth, values[2]);
    values[2] = bridge_select(w, at[0], fourth, bridge_select(w, at[1], values[2], values[1]));
    values[1] = bridge_select(w, at[2], fourth, values[1]);
}
