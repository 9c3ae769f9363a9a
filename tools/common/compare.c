#include "tools/common/case.h"
#include "tools/common/floats.h"

#include <inttypes.h>
#include <math.h>
#include <string.h>

typedef struct element {
    uint64_t bits;
    double value;
} element;

static element element_at(case_type type, const uint8_t *bytes, size_t index)
{
    size_t size = case_type_size(type);
    uint64_t bits = 0;
    memcpy(&bits, bytes + index * size, size);
    switch (type) {
    case CASE_F16: return (element){bits, float_decode(FLOAT16, bits)};
    case CASE_F32: return (element){bits, float_decode(FLOAT32, bits)};
    case CASE_F64: return (element){bits, float_decode(FLOAT64, bits)};
    default: return (element){bits, (double)bits};
    }
}

static bool passes(const case_expectation *expectation, double actual, double expected)
{
    if (actual == expected || (isnan(actual) && isnan(expected)))
        return true;
    double tolerance =
        expectation->absolute_tolerance + expectation->relative_tolerance * fabs(expected);
    return isfinite(expected) && fabs(actual - expected) <= tolerance;
}

bool case_compare(const guest_case *guest, size_t index, case_error *error)
{
    const case_expectation *expectation = &guest->expectations[index];
    if (expectation->is_target)
        return case_fail(error, "expect[%zu]: colour targets can't be compared", index);
    if (!expectation->bytes)
        return case_fail(error, "expect[%zu] has no file to compare with", index);
    case_type type = expectation->type;
    const uint8_t *memory = case_memory(guest, expectation->address, expectation->size);
    size_t count = expectation->size / case_type_size(type);
    size_t wrong = 0;
    size_t first = 0;
    for (size_t i = 0; i < count; i++) {
        double expected = element_at(type, expectation->bytes, i).value;
        if (!passes(expectation, element_at(type, memory, i).value, expected) && wrong++ == 0)
            first = i;
    }
    if (wrong == 0)
        return true;
    element actual = element_at(type, memory, first);
    element expected = element_at(type, expectation->bytes, first);
    int digits = type == CASE_F64 ? 17 : 10;
    return case_fail(error,
                     "expect[%zu]: %zu of %zu elements differ; the first is [%zu] at 0x%" PRIx64
                     ": %.*g (0x%" PRIx64 "), expected %.*g (0x%" PRIx64 ")",
                     index, wrong, count, first,
                     expectation->address + first * case_type_size(type), digits, actual.value,
                     actual.bits, digits, expected.value, expected.bits);
}
