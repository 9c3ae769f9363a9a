find_program(GCNSPV_PYTHON python3)
if(NOT GCNSPV_LLVM_MC OR NOT GCNSPV_PYTHON)
    gcnspv_tests_lack("llvm-mc-19 and Python")
    return()
endif()

add_executable(draw_runner runner.c)
gcnspv_target_defaults(draw_runner)
target_link_libraries(draw_runner PRIVATE gcnspv_vulkan_engine gcnspv_ledger)

foreach(variant gfx7 gfx1013)
    add_test(NAME draws.${variant}
        COMMAND ${GCNSPV_PYTHON} -B -m unittest discover -s ${CMAKE_CURRENT_SOURCE_DIR})
    set(environment DRAW_VARIANT=${variant} DRAW_RUNNER=$<TARGET_FILE:draw_runner>
        LLVM_MC=${GCNSPV_LLVM_MC})
    set_tests_properties(draws.${variant} PROPERTIES ENVIRONMENT "${environment}"
        FIXTURES_REQUIRED empty_ledger FIXTURES_SETUP full_ledger)
endforeach()
