/* One lane's share of a vector ALU instruction. vector.c deals with operands and modifiers, so the
 * families see only plain values. */
#ifndef GCNSPV_TOOLS_REFERENCE_VECTOR_H
#define GCNSPV_TOOLS_REFERENCE_VECTOR_H

#include "tools/reference/float_rules.h"

typedef struct source {
    uint64_t bits;   /* as wide as the type; a lane mask gives the lane's bit */
    int64_t integer; /* extended by the type */
    double real;     /* for a float type */
} source;

typedef struct operation {
    const wave *w;
    gcn_op op;
    unsigned lane;
    /* A packed result is worked out one half at a time, and a 128-bit one a dword at a time. */
    unsigned part;
    unsigned width; /* of the result, or of one part */
    float_rules rules;
    source src[3];
    source high[2]; /* in a dot product of halves, those that src doesn't have */

    uint64_t bits; /* the result, unless it is a float */
    double real;
    bool flag; /* the lane's bit of sdst */
} operation;

/* Each family returns false for an opcode of another. */
bool integer_operation(operation *o);
bool packed_integer_operation(operation *o);
bool float_operation(operation *o);
bool division_operation(operation *o);
bool conversion(operation *o);
bool comparison(operation *o);

/* These set the result and return true. */

static inline bool give_bits(operation *o, uint64_t bits)
{
    o->bits = bits;
    return true;
}

static inline bool give_integer(operation *o, int64_t value)
{
    return give_bits(o, (uint64_t)value);
}

/* A NaN is given as it is. */
static inline bool give_real(operation *o, double value)
{
    o->real = value;
    return true;
}

/* The result of arithmetic: a NaN is the first NaN among the sources, or the default one. */
bool give_computed(operation *o, double value);

/* Saturates under the clamp bit, which gfx7 doesn't have for integers. */
bool clamps_integers(const operation *o);
bool give_saturating(operation *o, int64_t value);

/* Where an opcode departs from the MODE register's treatment of denormals. */
typedef enum denormal_habit { DENORMALS_BY_MODE, DENORMALS_FLUSHED, DENORMALS_KEPT } denormal_habit;
denormal_habit denormal_habit_of(const wave *w, gcn_type type);

#endif
