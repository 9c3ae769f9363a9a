find_program(GCNSPV_LLVM_OBJCOPY llvm-objcopy-19)
if(NOT GCNSPV_LLVM_MC OR NOT GCNSPV_LLVM_OBJCOPY)
    gcnspv_tests_lack("llvm-mc-19 and llvm-objcopy-19")
    return()
endif()

set(memory ${PROJECT_SOURCE_DIR}/tests/memory)
file(GLOB assembly CONFIGURE_DEPENDS *.s ${memory}/*.s)

# The other arguments are SYMBOL=VALUE.
function(assemble_flow binary source cpu)
    list(TRANSFORM ARGN PREPEND --defsym= OUTPUT_VARIABLE symbols)
    add_custom_command(OUTPUT ${binary}
        COMMAND ${GCNSPV_LLVM_MC} -triple=amdgcn -mcpu=${cpu} -mattr=+wavefrontsize64 ${symbols}
            -I ${CMAKE_CURRENT_SOURCE_DIR} -I ${memory} -filetype=obj -o ${binary}.o
            ${CMAKE_CURRENT_SOURCE_DIR}/${source}
        COMMAND ${GCNSPV_LLVM_OBJCOPY} -O binary --only-section=.text ${binary}.o ${binary}
        DEPENDS ${assembly}
        VERBATIM)
endfunction()

assemble_flow(pieces.gfx7 flow.s gfx700 GFX=7)
assemble_flow(pieces.gfx10 flow.s gfx1030 GFX=10)
gcnspv_add_test(flow
    SOURCES flow_test.c compile.c ${memory}/pieces.c ${memory}/trial.c pieces.gfx7 pieces.gfx10
    LIBRARIES gcnspv_ledger gcnspv_vulkan_engine gcnspv_vm_engine SPIRV-Headers::SPIRV-Headers m
    MODES gfx7 gfx10)
target_compile_definitions(flow PRIVATE PIECES_DIR="${CMAKE_CURRENT_BINARY_DIR}")

set(names ifs loops scalar_nest lane_nest loop_nest too_deep_scalar too_deep_lanes)
set(shapes ifs loops scalar_nest lane_nest loop_nest scalar_nest lane_nest)
set(counts 20000 2000 1000 1000 500 5000 5000)
foreach(name shape count IN ZIP_LISTS names shapes counts)
    assemble_flow(${name}.bin large.s gfx700 ${shape}=1 COUNT=${count})
endforeach()
list(TRANSFORM names APPEND .bin OUTPUT_VARIABLE binaries)
find_package(Threads REQUIRED)
gcnspv_add_test(flow_large SOURCES large_test.c compile.c ${binaries}
    LIBRARIES gcnspv::gcnspv gcnspv_case Threads::Threads
    MODES ${names})
target_compile_definitions(flow_large
    PRIVATE _POSIX_C_SOURCE=200809L SHADER_DIR="${CMAKE_CURRENT_BINARY_DIR}")
