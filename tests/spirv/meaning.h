/* What a module computes, whether it does so in scalars or in vectors. */
#ifndef GCNSPV_TESTS_SPIRV_MEANING_H
#define GCNSPV_TESTS_SPIRV_MEANING_H

#include "tests/spirv/emitted.h"

/* A hash of the expression of each word that the last module stores. Arithmetic that
 * lacks NoContraction counts as another operation. */
uint64_t meaning_of_module(void);

#endif
