/* v_cmp, v_cmpx and their class tests. */
#include "tools/reference/vector.h"

#include <math.h>

static gcn_condition float_outcome(double a, double b)
{
    if (isunordered(a, b))
        return GCN_COND_UNORDERED;
    if (a == b)
        return GCN_COND_EQ;
    return a < b ? GCN_COND_LT : GCN_COND_GT;
}

/* The bit of a class mask: two kinds of NaN, then from minus infinity up to infinity. */
static unsigned float_class(float_format format, uint64_t bits)
{
    double value = float_decode(format, bits);
    if (isnan(value))
        return is_signalling(value) ? 0 : 1;
    unsigned rank =
        (unsigned)((value != 0) + (fabs(value) >= float_smallest_normal(format)) + !!isinf(value));
    return signbit(value) ? 5 - rank : 6 + rank;
}

bool comparison(operation *o)
{
    const gcn_op_info *info = op_info(o->w);
    gcn_type type = (gcn_type)info->src[0];
    if (info->kind == GCN_KIND_CLASS)
        o->flag = bit(o->src[1].bits, float_class(rules_for(o->w, type).format, o->src[0].bits));
    else if (info->kind != GCN_KIND_COMPARE)
        return false;
    else if (gcn_type_is_float(type))
        o->flag = info->condition & float_outcome(o->src[0].real, o->src[1].real);
    else
        o->flag = compare_integers(o->w, type, o->src[0].bits, o->src[1].bits);
    return true;
}
