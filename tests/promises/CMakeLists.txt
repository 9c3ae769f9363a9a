gcnspv_add_test(promises_hosts SOURCES hosts_test.c ../flow/compile.c
    LIBRARIES gcnspv_case_request)

find_program(GCNSPV_LLVM_OBJCOPY llvm-objcopy-19)
if(NOT GCNSPV_LLVM_MC OR NOT GCNSPV_LLVM_OBJCOPY)
    gcnspv_tests_lack("llvm-mc-19 and llvm-objcopy-19")
    return()
endif()

foreach(name aggregates debug_info floats gathering halves idle_pixels lane_flow memory_order
        modules pairs recovery uniform_buffers wave_idioms)
    gcnspv_add_command_test(promises_${name} test_${name}.py)
endforeach()
