gcnspv_add_test(alu_evaluate SOURCES evaluate_test.c values.c LIBRARIES gcnspv_recompiler gcnspv_decoder gcnspv_case m)
gcnspv_add_test(alu_fields SOURCES fields_test.c values.c LIBRARIES gcnspv_recompiler gcnspv_decoder gcnspv_case m)
set(targets gfx7 gfx7-pro gfx10.1 gfx10.3 gfx10.3-w64 gfx1013-w32)
gcnspv_add_test(alu_differential
    SOURCES batch.c bounds.c differential_test.c probes.c program.c sweep.c values.c
    LIBRARIES gcnspv_ledger gcnspv_vulkan_engine gcnspv_vm_engine m
    MODES ${targets})
list(TRANSFORM targets PREPEND alu_differential.)
set_tests_properties(${targets} PROPERTIES
    FIXTURES_REQUIRED empty_ledger FIXTURES_SETUP full_ledger)
