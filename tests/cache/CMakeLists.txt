set(helpers samples.c blobs.c)
add_library(cache_samples STATIC ${helpers} ${gcnspv_SOURCE_DIR}/recompiler/stored/hash.c)
gcnspv_target_defaults(cache_samples)
target_compile_definitions(cache_samples PUBLIC _GNU_SOURCE
    PRIVATE GCNSPV_SOURCE_DIR="${gcnspv_SOURCE_DIR}")
target_include_directories(cache_samples SYSTEM PRIVATE ${CMOCKA_INCLUDE_DIR})
target_link_libraries(cache_samples PUBLIC gcnspv_case_request)

foreach(name frozen entries files kept capture)
    gcnspv_add_test(cache_${name} SOURCES ${name}_test.c LIBRARIES cache_samples)
endforeach()
gcnspv_add_test(cache_trie SOURCES trie_test.c ${gcnspv_SOURCE_DIR}/recompiler/cache/trie.c)
target_compile_definitions(cache_capture PRIVATE SHADERDUMP_PATH="$<TARGET_FILE:shaderdump>")
add_dependencies(cache_capture shaderdump)

find_package(Threads REQUIRED)
if(GCNSPV_SANITIZE) # ThreadSanitizer can't be combined with the others
    gcnspv_add_test(cache_threads SOURCES threads_test.c LIBRARIES cache_samples Threads::Threads)
    return()
endif()

# A third build of the whole core would cost CI a minute, so only the files that touch what threads
# share are compiled again. "/recompiler/" gives all of them.
set(GCNSPV_WATCHED_SOURCES "/(api/(program|resolve|result|state)|cache/.*|stored/.*)\\.c"
    CACHE STRING "Matches the paths of the recompiler's files that ThreadSanitizer sees")
file(GLOB_RECURSE watched CONFIGURE_DEPENDS ${gcnspv_SOURCE_DIR}/recompiler/*.c)
list(FILTER watched INCLUDE REGEX ${GCNSPV_WATCHED_SOURCES})
gcnspv_add_test(cache_threads
    SOURCES threads_test.c ${helpers} ${watched} ${gcnspv_SOURCE_DIR}/tools/common/request.c
    LIBRARIES cache_unwatched gcnspv_case SPIRV-Headers::SPIRV-Headers Threads::Threads m)
target_compile_definitions(cache_threads PRIVATE _GNU_SOURCE)
target_compile_options(cache_threads PRIVATE -fsanitize=thread -O0 -g1)
target_link_options(cache_threads PRIVATE -fsanitize=thread
    $<TARGET_PROPERTY:gcnspv_recompiler,INTERFACE_LINK_OPTIONS>)

# The linker takes from an archive only what it still lacks.
add_library(cache_unwatched STATIC
    $<TARGET_OBJECTS:gcnspv_recompiler> $<TARGET_OBJECTS:gcnspv_decoder>)
set_target_properties(cache_unwatched PROPERTIES LINKER_LANGUAGE C)

add_test(NAME cache_threads.race COMMAND cache_threads race)
set_tests_properties(cache_threads.race PROPERTIES
    PASS_REGULAR_EXPRESSION "ThreadSanitizer: data race")
