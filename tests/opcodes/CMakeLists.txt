set(ledger ${CMAKE_CURRENT_BINARY_DIR}/ledger)
file(MAKE_DIRECTORY ${ledger})
add_library(gcnspv_ledger STATIC ledger.c)
gcnspv_target_defaults(gcnspv_ledger)
target_compile_definitions(gcnspv_ledger PRIVATE LEDGER_DIR="${ledger}")
target_link_libraries(gcnspv_ledger PUBLIC gcnspv_reference)

# So that no earlier run's record can count.
add_test(NAME opcodes_empty_ledger COMMAND find ${ledger} -name *.txt -delete)
set_tests_properties(opcodes_empty_ledger PROPERTIES FIXTURES_SETUP empty_ledger)
