#ifndef GCNSPV_TESTS_LIMITS_SHAPES_H
#define GCNSPV_TESTS_LIMITS_SHAPES_H

#include "tests/cache/samples.h"

/* A shader of shapes.s, at the size that CMakeLists.txt gives it. */
sample *open_shape(const char *name);

#endif
