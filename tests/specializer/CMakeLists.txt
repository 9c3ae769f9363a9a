find_package(Threads REQUIRED)
gcnspv_add_test(specializer_api SOURCES api_test.c
    LIBRARIES gcnspv::specializer SPIRV-Headers::SPIRV-Headers Threads::Threads)

find_program(GCNSPV_GLSLANG glslangValidator)
if(NOT GCNSPV_GLSLANG)
    gcnspv_tests_lack(glslangValidator)
    return()
endif()
foreach(name command modules malformed)
    gcnspv_add_command_test(specializer_${name} test_${name}.py)
endforeach()

# These spend their time in the driver or the compiler, where the sanitizers see nothing.
if(NOT GCNSPV_SANITIZE)
    gcnspv_add_test(specializer_cases SOURCES cases_test.c LIBRARIES gcnspv_vulkan_engine)
    target_compile_definitions(specializer_cases PRIVATE _POSIX_C_SOURCE=200809L)

    add_executable(specializer_runner runner.c)
    gcnspv_target_defaults(specializer_runner)
    target_link_libraries(specializer_runner PRIVATE gcnspv_vulkan_engine gcnspv_volk)
    set_target_properties(specializer_runner PROPERTIES
        RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/tools)
    gcnspv_add_command_test(specializer_results test_results.py)

    add_test(NAME specializer_alone COMMAND ${CMAKE_CTEST_COMMAND}
        --build-and-test ${gcnspv_SOURCE_DIR}/specializer ${CMAKE_CURRENT_BINARY_DIR}/alone
        --build-generator ${CMAKE_GENERATOR} --build-noclean)
endif()
