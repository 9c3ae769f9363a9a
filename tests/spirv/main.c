#include "tests/spirv/emitted.h"

int main(void)
{
    int failures = run_arithmetic_tests();
    failures += run_flow_tests();
    failures += run_memory_tests();
    failures += run_mixture_tests();
    failures += run_vector_tests();
    return failures != 0;
}
