find_path(SPIRV_TOOLS_INCLUDE_DIR spirv-tools/libspirv.h)
find_library(SPIRV_TOOLS_LIBRARY SPIRV-Tools)
find_program(GCNSPV_PYTHON python3)
find_program(GCNSPV_GLSLANG glslangValidator)
if(NOT SPIRV_TOOLS_INCLUDE_DIR OR NOT SPIRV_TOOLS_LIBRARY OR NOT GCNSPV_PYTHON OR NOT GCNSPV_GLSLANG)
    gcnspv_tests_lack("the SPIRV-Tools library, Python and glslangValidator")
    return()
endif()

set(samples ${CMAKE_CURRENT_BINARY_DIR}/containers)
set(script ${gcnspv_SOURCE_DIR}/tests/containers/samples.py)
add_custom_command(OUTPUT ${samples}/sb.bin
    COMMAND ${CMAKE_COMMAND} -E env PYTHONPATH=${gcnspv_SOURCE_DIR}/examples
        ${GCNSPV_PYTHON} -B ${script} ${samples}
    DEPENDS ${script}
    VERBATIM)

file(GLOB shaders CONFIGURE_DEPENDS ${gcnspv_SOURCE_DIR}/tests/specializer/modules/*.comp
    ${gcnspv_SOURCE_DIR}/tests/specializer/modules/*.frag
    ${gcnspv_SOURCE_DIR}/tests/specializer/modules/*.mesh
    ${gcnspv_SOURCE_DIR}/tests/specializer/modules/*.rahit)
set(modules)
foreach(shader IN LISTS shaders)
    cmake_path(GET shader FILENAME name)
    add_custom_command(OUTPUT modules/${name}.spv
        COMMAND ${GCNSPV_GLSLANG} --quiet --target-env vulkan1.2 -o modules/${name}.spv ${shader}
        DEPENDS ${shader}
        VERBATIM)
    list(APPEND modules modules/${name}.spv)
endforeach()

set(targets code containers stored specializer ir case hex)
set(runs 1000 20000 2000 2000 5000 2000 20000)

list(TRANSFORM targets REPLACE ".+" "target_\\0.c" OUTPUT_VARIABLE sources)
list(APPEND sources checks.c job.c mutate.c mutate_code.c mutate_job.c support.c)
set(dump ${gcnspv_SOURCE_DIR}/tools/shaderdump)
add_library(fuzz_targets STATIC ${sources} ${samples}/sb.bin ${modules}
    ${dump}/hex_source.c ${dump}/hex_text.c ${gcnspv_SOURCE_DIR}/tools/common/request.c
    ${dump}/support.c)
gcnspv_target_defaults(fuzz_targets)
target_compile_definitions(fuzz_targets
    PUBLIC _GNU_SOURCE GCNSPV_SOURCE_DIR="${gcnspv_SOURCE_DIR}"
    PRIVATE CASES="${gcnspv_SOURCE_DIR}/tests/" SAMPLES="${CMAKE_CURRENT_BINARY_DIR}")
target_include_directories(fuzz_targets SYSTEM PRIVATE ${SPIRV_TOOLS_INCLUDE_DIR})
target_link_libraries(fuzz_targets PRIVATE gcnspv_case SPIRV-Headers::SPIRV-Headers
    ${SPIRV_TOOLS_LIBRARY} stdc++ m)

# The core's objects, since some targets and mutators use what the library hides.
function(add_fuzzer name main)
    add_executable(${name} ${main})
    gcnspv_target_defaults(${name})
    target_link_libraries(${name} PRIVATE
        fuzz_targets gcnspv_containers gcnspv_decoder gcnspv_recompiler gcnspv_specializer_passes)
endfunction()

add_fuzzer(fuzz driver.c)
foreach(target count IN ZIP_LISTS targets runs)
    add_test(NAME fuzz.${target} COMMAND fuzz ${target} ${count})
endforeach()

# ./dev fuzz builds this one, with everything instrumented.
add_fuzzer(libfuzzer libfuzzer.c)
set_target_properties(libfuzzer PROPERTIES EXCLUDE_FROM_ALL ON)
target_link_options(libfuzzer PRIVATE -fsanitize=fuzzer)
if(CMAKE_C_FLAGS_DEBUG MATCHES "fsanitize=fuzzer")
    # The targets' own paths are not worth covering, and only these parsers compare magic numbers.
    set_source_files_properties(${sources} PROPERTIES COMPILE_OPTIONS -fno-sanitize=fuzzer-no-link)
    target_compile_options(gcnspv_containers PRIVATE -fsanitize-coverage=trace-cmp)
endif()
