# The shaders come from tests/memory, which says what it lacks to make them.
find_program(GCNSPV_LLVM_OBJCOPY llvm-objcopy-19)
if(NOT GCNSPV_LLVM_MC OR NOT GCNSPV_LLVM_OBJCOPY)
    return()
endif()

find_package(Threads REQUIRED)
foreach(name lifetimes arguments resolve reflection)
    gcnspv_add_test(api_${name} SOURCES ${name}_test.c fixture.c
        LIBRARIES gcnspv_test_pieces gcnspv::gcnspv SPIRV-Headers::SPIRV-Headers Threads::Threads)
endforeach()
