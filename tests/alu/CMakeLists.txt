gcnspv_add_test(alu_evaluate SOURCES evaluate_test.c values.c LIBRARIES gcnspv_recompiler gcnspv_decoder gcnspv_case m)
gcnspv_add_test(alu_fields SOURCES fields_test.c values.c LIBRARIES gcnspv_recompiler gcnspv_decoder gcnspv_case m)
gcnspv_add_test(alu_differential
    SOURCES bounds.c differential_test.c probes.c program.c values.c
    LIBRARIES gcnspv_reference gcnspv_vulkan_engine m
    MODES gfx7 gfx10.1 gfx10.3)
