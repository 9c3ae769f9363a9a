# Says that some tests can't be built: an error under GCNSPV_REQUIRE_TESTS, otherwise a note.
function(gcnspv_tests_lack what)
    if(GCNSPV_REQUIRE_TESTS)
        message(FATAL_ERROR "The tests need ${what}")
    endif()
    message(STATUS "Leaving out the tests that need ${what}")
endfunction()

# gcnspv_add_test(NAME SOURCES ... LIBRARIES ...): a cmocka program under CTest. Its sources get
# GCNSPV_SOURCE_DIR, the project's root, as a string.
function(gcnspv_add_test name)
    cmake_parse_arguments(PARSE_ARGV 1 test "" "" "SOURCES;LIBRARIES")
    add_executable(${name} ${test_SOURCES})
    gcnspv_target_defaults(${name})
    target_compile_definitions(${name} PRIVATE GCNSPV_SOURCE_DIR="${gcnspv_SOURCE_DIR}")
    target_include_directories(${name} SYSTEM PRIVATE ${CMOCKA_INCLUDE_DIR})
    target_link_libraries(${name} PRIVATE ${test_LIBRARIES} ${CMOCKA_LIBRARY})
    add_test(NAME ${name} COMMAND ${name})
endfunction()
