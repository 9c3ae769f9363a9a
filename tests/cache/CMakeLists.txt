set(helpers samples.c blobs.c ${gcnspv_SOURCE_DIR}/recompiler/stored/hash.c)
add_library(cache_samples STATIC ${helpers})
gcnspv_target_defaults(cache_samples)
target_compile_definitions(cache_samples PUBLIC _GNU_SOURCE
    PRIVATE GCNSPV_SOURCE_DIR="${gcnspv_SOURCE_DIR}")
target_include_directories(cache_samples SYSTEM PRIVATE ${CMOCKA_INCLUDE_DIR})
target_link_libraries(cache_samples PUBLIC gcnspv_case_request)

foreach(name frozen)
    gcnspv_add_test(cache_${name} SOURCES ${name}_test.c LIBRARIES cache_samples)
endforeach()
