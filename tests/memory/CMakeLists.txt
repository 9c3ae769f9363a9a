gcnspv_add_test(memory_normalized SOURCES normalized_test.c ../ir_text/workbench.c
    LIBRARIES gcnspv_recompiler gcnspv_decoder m)

find_program(GCNSPV_LLVM_OBJCOPY llvm-objcopy-19)
if(NOT GCNSPV_LLVM_MC OR NOT GCNSPV_LLVM_OBJCOPY)
    gcnspv_tests_lack("llvm-mc-19 and llvm-objcopy-19")
    return()
endif()

# One file of named pieces for each generation. The tests of the API and of the opcodes use them too.
file(GLOB assembly CONFIGURE_DEPENDS *.s ../opcodes/*.s)
set(pieces)
foreach(cpu gfx700 gfx1030)
    string(REGEX MATCH "7|10" generation ${cpu})
    set(binary pieces.gfx${generation})
    add_custom_command(OUTPUT ${binary}
        COMMAND ${GCNSPV_LLVM_MC} -triple=amdgcn -mcpu=${cpu} -mattr=+wavefrontsize64
            --defsym GFX=${generation} -I ${CMAKE_CURRENT_SOURCE_DIR} -filetype=obj
            -o ${binary}.o ${CMAKE_CURRENT_SOURCE_DIR}/pieces.s
        COMMAND ${GCNSPV_LLVM_OBJCOPY} -O binary --only-section=.text ${binary}.o ${binary}
        DEPENDS ${assembly}
        VERBATIM)
    list(APPEND pieces ${binary})
endforeach()

add_library(gcnspv_test_pieces STATIC pieces.c ${pieces})
gcnspv_target_defaults(gcnspv_test_pieces)
target_compile_definitions(gcnspv_test_pieces PRIVATE PIECES_DIR="${CMAKE_CURRENT_BINARY_DIR}")
target_include_directories(gcnspv_test_pieces SYSTEM PRIVATE ${CMOCKA_INCLUDE_DIR})
target_link_libraries(gcnspv_test_pieces PUBLIC gcnspv_case ${CMOCKA_LIBRARY})

add_library(gcnspv_test_trial STATIC trial.c)
gcnspv_target_defaults(gcnspv_test_trial)
target_include_directories(gcnspv_test_trial SYSTEM PRIVATE ${CMOCKA_INCLUDE_DIR})
target_link_libraries(gcnspv_test_trial
    PUBLIC gcnspv_test_pieces gcnspv_ledger gcnspv_vulkan_engine gcnspv_vm_engine m)

gcnspv_add_test(memory_differential SOURCES differential_test.c LIBRARIES gcnspv_test_trial
    MODES gfx7 gfx10)
set_tests_properties(memory_differential.gfx7 memory_differential.gfx10 PROPERTIES
    FIXTURES_REQUIRED empty_ledger FIXTURES_SETUP full_ledger)
