# Says that some tests can't be built: an error under GCNSPV_REQUIRE_TESTS, otherwise a note.
function(gcnspv_tests_lack what)
    if(GCNSPV_REQUIRE_TESTS)
        message(FATAL_ERROR "The tests need ${what}")
    endif()
    message(STATUS "Leaving out the tests that need ${what}")
endfunction()

# gcnspv_add_test(NAME SOURCES ... LIBRARIES ... [MODES ...]): a cmocka program under CTest. Its
# sources get GCNSPV_SOURCE_DIR, the project's root, as a string. With MODES, each one is a test of
# its own, NAME.MODE, that runs the program with the mode as its argument.
function(gcnspv_add_test name)
    cmake_parse_arguments(PARSE_ARGV 1 test "" "" "SOURCES;LIBRARIES;MODES")
    add_executable(${name} ${test_SOURCES})
    gcnspv_target_defaults(${name})
    target_compile_definitions(${name} PRIVATE GCNSPV_SOURCE_DIR="${gcnspv_SOURCE_DIR}")
    target_include_directories(${name} SYSTEM PRIVATE ${CMOCKA_INCLUDE_DIR})
    target_link_libraries(${name} PRIVATE ${test_LIBRARIES} ${CMOCKA_LIBRARY})
    if(NOT test_MODES)
        add_test(NAME ${name} COMMAND ${name})
    endif()
    foreach(mode IN LISTS test_MODES)
        add_test(NAME ${name}.${mode} COMMAND ${name} ${mode})
    endforeach()
endfunction()

# gcnspv_add_command_test(NAME SCRIPT): a unittest script that runs the tools as their users do.
# It can import tests/tools/commands.py.
function(gcnspv_add_command_test name script)
    find_program(GCNSPV_PYTHON python3)
    find_program(GCNSPV_SPIRV_VAL spirv-val)
    find_program(GCNSPV_SPIRV_CROSS spirv-cross)
    if(NOT GCNSPV_PYTHON OR NOT GCNSPV_SPIRV_VAL OR NOT GCNSPV_SPIRV_CROSS)
        gcnspv_tests_lack("Python, SPIRV-Tools and SPIRV-Cross")
        return()
    endif()
    add_test(NAME ${name} COMMAND ${GCNSPV_PYTHON} -B ${CMAKE_CURRENT_SOURCE_DIR}/${script})
    set_property(TEST ${name} PROPERTY ENVIRONMENT
        GCNSPV_TOOLS=$<TARGET_FILE_DIR:shaderdump> PYTHONPATH=${gcnspv_SOURCE_DIR}/tests/tools)
endfunction()
