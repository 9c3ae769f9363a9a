set(cases ${PROJECT_SOURCE_DIR}/tests/cases)

# Every dispatch must pass.
file(GLOB shaders RELATIVE ${cases} CONFIGURE_DEPENDS ${cases}/*/*/cs.bin)
foreach(shader IN LISTS shaders)
    cmake_path(GET shader PARENT_PATH case)
    add_test(NAME reference/${case} COMMAND shaderrun --engine reference ${cases}/${case})
endforeach()

gcnspv_add_test(case_files SOURCES case_test.c LIBRARIES gcnspv_reference m)
target_compile_definitions(case_files PRIVATE SCRATCH_DIR="${CMAKE_CURRENT_BINARY_DIR}/case")
gcnspv_add_test(reference_failures SOURCES failures_test.c LIBRARIES gcnspv_reference)

find_program(GCNSPV_LLVM_OBJCOPY llvm-objcopy-19)
if(NOT GCNSPV_LLVM_MC OR NOT GCNSPV_LLVM_OBJCOPY)
    gcnspv_tests_lack("llvm-mc-19 and llvm-objcopy-19")
    return()
endif()

# Assembles NAME.s into NAME.CPU.wWAVE, and adds that to `binaries`.
function(assemble name cpu generation wave)
    set(binary ${name}.${cpu}.w${wave})
    add_custom_command(OUTPUT ${binary}
        COMMAND ${GCNSPV_LLVM_MC} -triple=amdgcn -mcpu=${cpu} -mattr=+wavefrontsize${wave}
            --defsym GFX=${generation} --defsym WAVE=${wave} -I ${CMAKE_CURRENT_SOURCE_DIR}
            -filetype=obj -o ${binary}.o ${CMAKE_CURRENT_SOURCE_DIR}/${name}.s
        COMMAND ${GCNSPV_LLVM_OBJCOPY} -O binary --only-section=.text ${binary}.o ${binary}
        DEPENDS ${name}.s checks.inc
        VERBATIM)
    set(binaries ${binaries} ${binary} PARENT_SCOPE)
endfunction()

set(binaries)
foreach(name scalar floats memory integers divide waiting)
    assemble(${name} gfx700 7 64)
    assemble(${name} gfx1030 10 64)
endforeach()
foreach(name scalar floats memory)
    assemble(${name} gfx1030 10 32)
endforeach()
gcnspv_add_test(reference_semantics SOURCES semantics_test.c ${binaries}
    LIBRARIES gcnspv_reference m)
target_compile_definitions(reference_semantics PRIVATE SHADER_DIR="${CMAKE_CURRENT_BINARY_DIR}")
