set(ledger ${CMAKE_CURRENT_BINARY_DIR}/ledger)
file(MAKE_DIRECTORY ${ledger})
add_library(gcnspv_ledger STATIC ledger.c)
gcnspv_target_defaults(gcnspv_ledger)
target_compile_definitions(gcnspv_ledger PRIVATE LEDGER_DIR="${ledger}")
target_link_libraries(gcnspv_ledger PUBLIC gcnspv_reference)

# So that no earlier run's record can count.
add_test(NAME opcodes_empty_ledger COMMAND find ${ledger} -name *.txt -delete)
set_tests_properties(opcodes_empty_ledger PROPERTIES FIXTURES_SETUP empty_ledger)

gcnspv_add_test(opcodes_accesses SOURCES accesses.c accesses_test.c ../alu/program.c ../alu/values.c
    LIBRARIES gcnspv_ledger gcnspv_vulkan_engine gcnspv_vm_engine m)
if(NOT TARGET gcnspv_test_trial)
    return()
endif()
gcnspv_add_test(opcodes_wave_state SOURCES wave_state_test.c LIBRARIES gcnspv_test_trial)
gcnspv_add_test(opcodes_rays SOURCES rays_test.c LIBRARIES gcnspv_test_trial)
set_tests_properties(opcodes_accesses opcodes_wave_state opcodes_rays PROPERTIES
    FIXTURES_REQUIRED empty_ledger FIXTURES_SETUP full_ledger)

gcnspv_add_test(opcodes_coverage SOURCES coverage_test.c ../alu/program.c
    LIBRARIES gcnspv_reference gcnspv_vulkan_engine)
target_compile_definitions(opcodes_coverage PRIVATE LEDGER_DIR="${ledger}" _POSIX_C_SOURCE=200809L)
set_tests_properties(opcodes_coverage PROPERTIES FIXTURES_REQUIRED full_ledger)
