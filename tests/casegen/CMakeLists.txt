# The bytes depend on Debian 12's Mesa, glslang and numpy, so only a strict build checks them.
if(GCNSPV_SANITIZE OR NOT GCNSPV_REQUIRE_TESTS)
    return()
endif()
add_test(NAME casegen WORKING_DIRECTORY ${PROJECT_SOURCE_DIR}/tests/cases
    COMMAND /usr/bin/python3 -B ${CMAKE_CURRENT_SOURCE_DIR}/casegen.py --check
        --build ${PROJECT_BINARY_DIR} collatz textured_quad asm_fetch_shader)
set_property(TEST casegen PROPERTY ENVIRONMENT PYTHONPATH=${PROJECT_SOURCE_DIR}/bench)
add_test(NAME casegen.unseen
    COMMAND /usr/bin/python3 -B ${CMAKE_CURRENT_SOURCE_DIR}/unseen.py 0 4
        --build ${PROJECT_BINARY_DIR})
add_test(NAME casegen.unseen_quads
    COMMAND /usr/bin/python3 -B ${CMAKE_CURRENT_SOURCE_DIR}/unseen.py 0 4 --quads
        --build ${PROJECT_BINARY_DIR} --out ${CMAKE_CURRENT_BINARY_DIR}/unseen_quads)
# Its values leave a loop in variables, which lavapipe 22.3 loses without the workaround.
add_test(NAME casegen.unseen_two_exits
    COMMAND /usr/bin/python3 -B ${CMAKE_CURRENT_SOURCE_DIR}/unseen.py 279 1 --quads
        --build ${PROJECT_BINARY_DIR} --out ${CMAKE_CURRENT_BINARY_DIR}/unseen_two_exits)
set_property(TEST casegen.unseen casegen.unseen_quads casegen.unseen_two_exits
    PROPERTY ENVIRONMENT PYTHONPATH=${PROJECT_SOURCE_DIR}/bench)
