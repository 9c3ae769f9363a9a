/* The operands that instructions are tried on: a table with a row for each thread. */
#ifndef GCNSPV_TESTS_ALU_VALUES_H
#define GCNSPV_TESTS_ALU_VALUES_H

#include <stdbool.h>
#include <stdint.h>

/* Only halves have denormals until add_denormals, since a host may flush the others. Products of
 * the short ones are exact, so it doesn't matter whether the host fuses a multiply-add. */
typedef enum value_kind {
    INTEGERS,
    HALVES,
    SINGLES,
    DOUBLES,
    SHORT_SINGLES,
    SHORT_DOUBLES,
    SHORT_HALVES, /* sums of their products are exact too */
    VALUE_KINDS
} value_kind;

/* A row has two words of each kind for three sources, and for the old destination. */
enum { VALUE_SLOTS = 4, ROW_WORDS = VALUE_KINDS * VALUE_SLOTS * 2, ROWS = 2048 };

typedef struct generator {
    uint64_t state;
} generator;

uint32_t random_below(generator *g, uint32_t limit);
uint64_t random_value(generator *g, value_kind kind);

/* The first half of the rows pairs every edge value with every other. */
void fill_rows(generator *g, uint32_t rows[ROWS][ROW_WORDS]);

/* Puts denormals, and numbers near them, in the place of half of the singles and doubles. Short
 * factors are spared unless the multiply-add is sure to be fused, and then get long values too. */
void add_denormals(generator *g, uint32_t rows[ROWS][ROW_WORDS], bool is_fused);

static inline unsigned column_of(value_kind kind, unsigned slot)
{
    return ((unsigned)kind * VALUE_SLOTS + slot) * 2;
}

#endif
