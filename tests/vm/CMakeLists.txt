gcnspv_add_test(vm_steps SOURCES steps_test.c ../ir_text/workbench.c
    LIBRARIES gcnspv_recompiler gcnspv_decoder gcnspv_case m)

foreach(name cases runs states)
    gcnspv_add_test(vm_${name} SOURCES ${name}_test.c cases.c
        LIBRARIES gcnspv_vm_engine Threads::Threads m)
    target_compile_definitions(vm_${name} PRIVATE _POSIX_C_SOURCE=200809L)
endforeach()

if(TARGET gcnspv_test_pieces)
    gcnspv_add_test(vm_pieces SOURCES pieces_test.c ../api/fixture.c
        LIBRARIES gcnspv_test_pieces gcnspv_vm_engine)
endif()
