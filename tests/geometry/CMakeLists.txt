gcnspv_add_test(geometry_tessellator SOURCES tessellator_test.c LIBRARIES gcnspv_pass_runner)
gcnspv_add_test(geometry_api SOURCES api_test.c LIBRARIES cache_samples gcnspv::vulkan)

# The draws take their runner and their model from tests/draws, which says what it lacks.
if(NOT TARGET draw_runner)
    return()
endif()

function(add_draws name variant pattern)
    add_test(NAME geometry.${name} COMMAND ${GCNSPV_PYTHON} -B -m unittest discover
        -s ${CMAKE_CURRENT_SOURCE_DIR} -p ${pattern})
    set(environment DRAW_VARIANT=${variant} DRAW_RUNNER=$<TARGET_FILE:draw_runner>
        LLVM_MC=${GCNSPV_LLVM_MC} PYTHONPATH=${gcnspv_SOURCE_DIR}/tests/draws)
    set_tests_properties(geometry.${name} PROPERTIES ENVIRONMENT "${environment}")
endfunction()

# These spend their time in the driver, where the sanitizers see nothing.
if(NOT GCNSPV_SANITIZE)
    add_draws(cases gfx7 test_cases.py)
    add_draws(gfx7 gfx7 test_*_shaders.py)
    add_draws(gfx1013 gfx1013 test_*_shaders.py)
endif()
