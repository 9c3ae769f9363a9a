file(GLOB_RECURSE sources CONFIGURE_DEPENDS *.c)
add_library(gcnspv_recompiler OBJECT ${sources})
gcnspv_target_defaults(gcnspv_recompiler)
target_link_libraries(gcnspv_recompiler PRIVATE SPIRV-Headers::SPIRV-Headers)
if(MSVC)
    target_compile_options(gcnspv_recompiler PRIVATE /experimental:c11atomics)
endif()

# All that decides what is stored, but for SPIRV-Headers, whose numbers never change.
set(patterns)
foreach(folder include/gcnspv decoder recompiler)
    foreach(extension c h def)
        list(APPEND patterns ${gcnspv_SOURCE_DIR}/${folder}/*.${extension})
    endforeach()
endforeach()
file(GLOB_RECURSE hashed CONFIGURE_DEPENDS ${patterns})
set(hashed_list ${CMAKE_CURRENT_BINARY_DIR}/hashed_sources.txt)
set(script ${gcnspv_SOURCE_DIR}/cmake/SourceHash.cmake)
file(GENERATE OUTPUT ${hashed_list} CONTENT "${hashed}")
add_custom_command(OUTPUT source_hash.c
    COMMAND ${CMAKE_COMMAND} -DOUTPUT=source_hash.c -DSOURCES=${hashed_list} -P ${script}
    DEPENDS ${hashed} ${hashed_list} ${script}
    VERBATIM)
target_sources(gcnspv_recompiler PRIVATE ${CMAKE_CURRENT_BINARY_DIR}/source_hash.c)

# Few compiles spend time in these, so they are spared the heavy inlining of CoreLibrary.cmake.
if(CMAKE_C_COMPILER_ID STREQUAL "GNU" AND CMAKE_BUILD_TYPE STREQUAL "Release")
    set_source_files_properties(
        ir/passes/join_pairs.c ir/passes/long_division.c ir/passes/narrow_halves.c
        ir/parse.c ir/print.c ir/syntax.c ir/validate.c ir/validate_flow.c ir/validate_structure.c
        ir/validate_types.c lift/even_barriers.c lift/flat_memory.c lift/lane_permutes.c
        lift/questions.c lift/relative_move.c lift/scalar_bits.c lift/vector_cube.c
        lift/vector_division.c lift/vector_lanes.c lift/vector_packed.c lift/vector_wide.c
        resources/choices.c lowering/formatted.c lowering/pages.c
        PROPERTIES COMPILE_OPTIONS --param=max-inline-insns-auto=15)
    # Gathering four operands into a vector costs more than storing each.
    set_source_files_properties(stored/thaw_function.c
        PROPERTIES COMPILE_OPTIONS -fno-tree-slp-vectorize)
endif()

# Without these, a loop that takes a root, rounds or compares is not vectorized. None changes a result.
if(NOT MSVC)
    set_source_files_properties(backend_vm/lanes_avx2.c backend_vm/lanes_portable.c
        PROPERTIES COMPILE_OPTIONS "-fno-math-errno;-fno-trapping-math;-ftree-vectorize")
endif()
