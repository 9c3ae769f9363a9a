# Checks shaderrun's command line. Needs SHADERRUN, CASES and SCRATCH.

function(expect_run status last_line)
    execute_process(COMMAND ${SHADERRUN} ${ARGN} RESULT_VARIABLE actual ERROR_VARIABLE errors)
    if(NOT actual STREQUAL status OR NOT errors MATCHES "${last_line}[^\n]*\n?$")
        message(FATAL_ERROR "shaderrun ${ARGN} gave ${actual}:\n${errors}")
    endif()
endfunction()

file(REMOVE_RECURSE ${SCRATCH})
file(COPY ${CASES}/collatz DESTINATION ${SCRATCH})
set(collatz ${SCRATCH}/collatz)
set(case ${collatz}/gfx7-aco)

expect_run(0 "^" --help)
expect_run(2 "exactly one CASE_DIR")
expect_run(2 "exactly one CASE_DIR" ${case} ${case})
expect_run(2 "unknown option '--fast'" --fast ${case})
expect_run(2 "not 'metal'" --engine metal ${case})
expect_run(2 "--out needs a value" ${case} --out)
expect_run(1 "absent/case.json: No such file" --engine reference ${SCRATCH}/absent)
expect_run(1 "dispatch" --engine reference ${CASES}/textured_quad/gfx7-aco)
expect_run(1 "can't create" --engine reference ${case} --out ${collatz}/b0.in/a/b)

# With a wrong expectation, comparing fails and writing still gives the right result.
file(COPY_FILE ${collatz}/b0.in ${collatz}/b0.out)
expect_run(1 "expect.0.: [0-9]+ of [0-9]+ elements differ" --engine reference ${case})
expect_run(0 "^" --engine reference ${case} --out ${SCRATCH}/new/folder)
file(READ ${SCRATCH}/new/folder/0.bin written HEX)
file(READ ${CASES}/collatz/b0.out expected HEX)
if(NOT written STREQUAL expected)
    message(FATAL_ERROR "--out wrote a wrong result")
endif()
