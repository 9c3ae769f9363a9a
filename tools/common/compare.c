#include "tools/common/case.h"
#include "tools/common/floats.h"

#include <inttypes.h>
#include <math.h>
#include <stdio.h>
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

bool case_element_passes(const guest_case *guest, const case_expectation *expectation,
                         size_t element_index)
{
    return passes(
        expectation,
        element_at(expectation->type, case_result(guest, expectation), element_index).value,
        element_at(expectation->type, expectation->bytes, element_index).value);
}

static void name_place(const guest_case *guest, const case_expectation *expectation, size_t offset,
                       char *text, size_t size)
{
    const case_draw *draw = &guest->draw;
    if (!expectation->is_target) {
        (void)snprintf(text, size, "0x%" PRIx64, expectation->address + offset);
        return;
    }
    size_t texel = offset / target_format_bytes(&draw->targets[expectation->target].format);
    size_t pixel = texel / draw->samples;
    size_t width = case_scaled(draw->size[0], draw->scale[0]);
    size_t height = case_scaled(draw->size[1], draw->scale[1]);
    (void)snprintf(text, size,
                   draw->layers * draw->samples > 1 ? "pixel (%zu, %zu), layer %zu, sample %zu"
                                                    : "pixel (%zu, %zu)",
                   pixel % width, pixel / width % height, pixel / width / height,
                   texel % draw->samples);
}

bool case_compare(const guest_case *guest, size_t index, case_error *error)
{
    const case_expectation *expectation = &guest->expectations[index];
    const uint8_t *result = case_result(guest, expectation);
    if (!result)
        return case_fail(error, "expect[%zu]: the target was not rendered", index);
    if (!expectation->bytes)
        return case_fail(error, "expect[%zu] has no file to compare with", index);
    case_type type = expectation->type;
    size_t count = expectation->size / case_type_size(type);
    size_t wrong = 0;
    size_t first = 0;
    for (size_t i = 0; i < count; i++) {
        double expected = element_at(type, expectation->bytes, i).value;
        if (!passes(expectation, element_at(type, result, i).value, expected) && wrong++ == 0)
            first = i;
    }
    if (wrong == 0)
        return true;
    element actual = element_at(type, result, first);
    element expected = element_at(type, expectation->bytes, first);
    int digits = type == CASE_F64 ? 17 : 10;
    char place[128];
    name_place(guest, expectation, first * case_type_size(type), place, sizeof place);
    return case_fail(error,
                     "expect[%zu]: %zu of %zu elements differ; the first is [%zu] at %s"
                     ": %.*g (0x%" PRIx64 "), expected %.*g (0x%" PRIx64 ")",
                     index, wrong, count, first, place, digits, actual.value, actual.bits, digits,
                     expected.value, expected.bits);
}
