find_program(GCNSPV_LLVM_OBJCOPY llvm-objcopy-19)
find_program(GCNSPV_PYTHON python3)
if(NOT GCNSPV_LLVM_MC OR NOT GCNSPV_LLVM_OBJCOPY OR NOT GCNSPV_PYTHON)
    gcnspv_tests_lack("llvm-mc-19, llvm-objcopy-19 and Python")
    return()
endif()

set(binaries)
foreach(sized IN ITEMS ifs=50 nested_ifs=20 irreducible_loops=1030 calls=20 nested_calls=40 jumps=520
        descriptors=2100 descriptor_chain=10000 pointer_chain=2000 mask_chain=10000 lane_chain=5000
        address_chain=10000)
    string(REGEX MATCH "(.+)=(.+)" matched ${sized})
    set(binary shapes/${CMAKE_MATCH_1})
    add_custom_command(OUTPUT ${binary}
        COMMAND ${GCNSPV_LLVM_MC} -triple=amdgcn -mcpu=gfx1030 -mattr=+wavefrontsize64
            --defsym=${CMAKE_MATCH_1}=1 --defsym=COUNT=${CMAKE_MATCH_2} -filetype=obj -o ${binary}.o
            ${CMAKE_CURRENT_SOURCE_DIR}/shapes.s
        COMMAND ${GCNSPV_LLVM_OBJCOPY} -O binary --only-section=.text ${binary}.o ${binary}
        DEPENDS shapes.s
        VERBATIM)
    list(APPEND binaries ${binary})
endforeach()

add_library(limits_support STATIC journey.c shapes.c ${binaries})
gcnspv_target_defaults(limits_support)
target_compile_definitions(limits_support PUBLIC SHAPES_DIR="${CMAKE_CURRENT_BINARY_DIR}/shapes")
target_include_directories(limits_support SYSTEM PRIVATE ${CMOCKA_INCLUDE_DIR})
target_link_libraries(limits_support PUBLIC cache_samples)

gcnspv_add_test(limits SOURCES limits_test.c LIBRARIES limits_support)
gcnspv_add_test(limits_heap SOURCES heap_test.c LIBRARIES gcnspv_recompiler gcnspv_decoder m)
gcnspv_add_test(limits_faults SOURCES faults_test.c LIBRARIES limits_support)

# The benchmark's largest shaders, which take too long under the sanitizers.
set(benchmark)
set(modes cases chains)
if(NOT GCNSPV_SANITIZE)
    list(APPEND modes benchmark)
    set(script ${gcnspv_SOURCE_DIR}/bench/shapes.py)
    foreach(shape straight ifs nesting loops registers)
        add_custom_command(OUTPUT shapes/benchmark/${shape}/cs.bin
            COMMAND ${GCNSPV_PYTHON} -B ${script} ${shape} 100000 shapes/benchmark/${shape}
            DEPENDS ${script}
            VERBATIM)
        list(APPEND benchmark shapes/benchmark/${shape}/cs.bin)
    endforeach()
endif()
find_package(Threads REQUIRED)
gcnspv_add_test(limits_stack SOURCES stack_test.c ${benchmark}
    LIBRARIES limits_support Threads::Threads MODES ${modes})
