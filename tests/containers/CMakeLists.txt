find_program(GCNSPV_PYTHON python3)
if(NOT GCNSPV_PYTHON)
    gcnspv_tests_lack(Python)
    return()
endif()

set(examples ${PROJECT_SOURCE_DIR}/examples)
add_custom_command(OUTPUT samples/sb.bin
    COMMAND ${CMAKE_COMMAND} -E env PYTHONPATH=${examples}
        ${GCNSPV_PYTHON} -B ${CMAKE_CURRENT_SOURCE_DIR}/samples.py samples
    DEPENDS samples.py ${examples}/console_formats.py ${examples}/make_archive.py
    VERBATIM)
gcnspv_add_test(containers SOURCES containers_test.c ${CMAKE_CURRENT_BINARY_DIR}/samples/sb.bin
    LIBRARIES gcnspv::gcnspv gcnspv_case)
target_compile_definitions(containers PRIVATE SAMPLES="${CMAKE_CURRENT_BINARY_DIR}/samples")

gcnspv_add_command_test(shaderdump_files test_files.py)
gcnspv_add_command_test(shaderdump_raw_code test_raw_code.py)

if(NOT GCNSPV_LLVM_MC)
    gcnspv_tests_lack(llvm-mc-19)
    return()
endif()
gcnspv_add_command_test(demo test_demo.py)
if(TEST demo)
    set_property(TEST demo APPEND PROPERTY ENVIRONMENT LLVM_MC=${GCNSPV_LLVM_MC})
endif()
