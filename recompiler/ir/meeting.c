#include "recompiler/ir/meeting.h"

#include "recompiler/support/bits.h"

/* An access rounds its offset down to a multiple of its size, or of a word. */
static uint32_t rounding_of(ir_extent x)
{
    return x.size >= 4 ? 3 : x.size >= 2 ? 1 : 0;
}

static bool ends_before(ir_extent x, ir_extent y, int64_t first_of_y)
{
    int64_t start = first_of_y + y.skip;
    return x.footprint->last + x.skip + x.size <= start - ((uint32_t)start & rounding_of(y));
}

bool ir_are_likely_apart(ir_extent x, ir_extent y)
{
    return ends_before(x, y, y.footprint->likely_first) ||
           ends_before(y, x, x.footprint->likely_first);
}

static bool have_equal_fixed_terms(const ir_footprint *x, const ir_footprint *y)
{
    uint32_t shared = 0;
    for (uint32_t i = 0; i < x->fixed_count; i++)
        for (uint32_t j = 0; j < y->fixed_count; j++)
            shared +=
                x->fixed[i].value == y->fixed[j].value && x->fixed[i].factor == y->fixed[j].factor;
    return shared == x->fixed_count && shared == y->fixed_count && x->wave_factor == y->wave_factor;
}

/* The difference of two offsets: a constant, and some multiple of a unit. */
typedef struct difference {
    uint32_t unit;
    uint32_t cycle; /* after how many places the multiples repeat: 0 for never, 1 if unknown */
} difference;

static difference find_difference(const ir_footprint *x, const ir_footprint *y)
{
    uint32_t stride = magnitude((uint32_t)x->stride);
    uint32_t period = x->period;
    if (x != y) {
        period = common_divisor(period, y->period);
        if (!have_equal_fixed_terms(x, y))
            period = common_divisor(common_divisor(period, x->fixed_period), y->fixed_period);
    }
    if (stride && x->stride == y->stride && x->axes == y->axes && period % stride == 0)
        return (difference){stride, period / stride};
    period = common_divisor(common_divisor(period, stride), magnitude((uint32_t)y->stride));
    return (difference){period, 1};
}

/* Whether two different places can be so many units apart. */
static bool separates_places(difference d, uint32_t places, int64_t units)
{
    uint64_t distance = (uint64_t)(units < 0 ? -units : units);
    if (!d.cycle)
        return distance && distance < places;
    distance %= d.cycle;
    return (distance && distance < places) || d.cycle - distance < places;
}

/* How far rounding may move one of them against the other. */
static uint32_t find_slack(ir_extent x, ir_extent y, uint32_t gap, uint32_t unit)
{
    uint32_t unsure = gap | unit;
    if (rounding_of(x) != rounding_of(y)) {
        ir_extent wide = x.size > y.size ? x : y;
        const ir_footprint *f = wide.footprint;
        unsure = (f->constant + (uint32_t)wide.skip) | unit | f->fixed_period;
        unsure |= gap & rounding_of(x) & rounding_of(y);
    }
    uint32_t most = rounding_of(x) | rounding_of(y);
    return unsure & most ? most : 0;
}

uint32_t ir_axes_of_meeting(ir_extent x, ir_extent y)
{
    const ir_footprint *fx = x.footprint;
    const ir_footprint *fy = y.footprint;
    if (ends_before(x, y, fy->first) || ends_before(y, x, fx->first))
        return IR_ALL_AXES;
    difference d = find_difference(fx, fy);
    uint32_t gap = fy->constant + (uint32_t)y.skip - fx->constant - (uint32_t)x.skip;
    if (magnitude(gap) >= IR_NEAR)
        return 0;

    /* They overlap if the multiple lies strictly between these. */
    int64_t slack = find_slack(x, y, gap, d.unit);
    int64_t low = (int32_t)gap - (int64_t)x.size - fx->spread - slack;
    int64_t high = (int32_t)gap + (int64_t)y.size + fy->spread + slack;
    if (!d.unit)
        return low < 0 && high > 0 ? 0 : IR_ALL_AXES;
    uint32_t axes = IR_ALL_AXES;
    int64_t first = (low + (low < 0 ? 1 : (int64_t)d.unit)) / d.unit;
    for (int64_t units = first; units * d.unit < high; units++) {
        if (d.cycle == 1 || separates_places(d, fx->places, units))
            return 0;
        axes = fx->axes;
    }
    return axes;
}
