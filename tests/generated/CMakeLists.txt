add_library(gcnspv_generator OBJECT
    arithmetic.c assemble.c divergent.c generate.c lanes.c main.c memory.c operands.c save.c
    shrink.c trace.c trial.c uniform.c writer.c ../alu/program.c ../alu/values.c)
gcnspv_target_defaults(gcnspv_generator)
target_compile_definitions(gcnspv_generator PRIVATE _POSIX_C_SOURCE=200809L)
target_include_directories(gcnspv_generator SYSTEM PRIVATE ${CMOCKA_INCLUDE_DIR})

# The core comes first, since the interpreter's library has a gcnspv_disassemble too.
function(add_generator name core)
    add_executable(${name})
    gcnspv_target_defaults(${name})
    target_link_libraries(${name} PRIVATE
        gcnspv_generator ${core} gcnspv_reference gcnspv_vulkan_engine gcnspv_vm_engine
        ${CMOCKA_LIBRARY} m)
endfunction()

# WIDTH is that of lavapipe's vectors, in bits: 32 for each invocation of a subgroup.
function(add_test_at_width name width)
    add_test(NAME ${name} COMMAND ${ARGN})
    set_property(TEST ${name} PROPERTY ENVIRONMENT LP_NATIVE_VECTOR_WIDTH=${width})
endfunction()

add_generator(generated gcnspv::gcnspv)
set(failures ${CMAKE_CURRENT_BINARY_DIR}/failures)
add_test_at_width(generated.512 512 generated --validate --out ${failures} 0 220)
add_test_at_width(generated.256 256 generated --validate --out ${failures} 220 50)
add_test_at_width(generated.128 128 generated --validate --out ${failures} 270 30)
add_test(NAME generated.vm COMMAND generated --vm --out ${failures} 0 10000)

file(GLOB found RELATIVE ${CMAKE_CURRENT_SOURCE_DIR} CONFIGURE_DEPENDS found/*/case.json)
foreach(file IN LISTS found)
    cmake_path(GET file PARENT_PATH case)
    set(folder ${CMAKE_CURRENT_SOURCE_DIR}/${case})
    add_test(NAME generated.${case}.reference COMMAND shaderrun --engine reference ${folder})
    add_test(NAME generated.${case}.vm COMMAND shaderrun --engine vm ${folder})
    foreach(width 128 256 512)
        add_test_at_width(generated.${case}.${width} ${width} shaderrun ${folder})
    endforeach()
endforeach()

# Builds the core with RIGHT replaced by WRONG in recompiler/SOURCE. The generator must then find
# a wrong result, and the case that it shrinks that to must pass with the real core.
function(add_sabotage name source right wrong)
    set(original ${PROJECT_SOURCE_DIR}/recompiler/${source})
    set(copy ${CMAKE_CURRENT_BINARY_DIR}/${name}.c)
    add_custom_command(OUTPUT ${copy}
        COMMAND ${CMAKE_COMMAND} -DFROM=${original} -DTO=${copy} "-DRIGHT=${right}"
            "-DWRONG=${wrong}" -P ${CMAKE_CURRENT_SOURCE_DIR}/replace.cmake
        DEPENDS ${original} replace.cmake
        VERBATIM)
    # Shared, to keep its internal names from the interpreter's. It must have all that the engines
    # call, or the linker takes the real core too.
    list(TRANSFORM GCNSPV_CORE_PARTS REPLACE "(.+)"
        "$<FILTER:$<TARGET_OBJECTS:\\1>,EXCLUDE,${source}>" OUTPUT_VARIABLE objects)
    add_library(${name}_core SHARED ${copy} ${objects})
    gcnspv_target_defaults(${name}_core)
    target_link_libraries(${name}_core PRIVATE m)
    target_link_options(${name}_core PRIVATE
        $<TARGET_PROPERTY:gcnspv_recompiler,INTERFACE_LINK_OPTIONS>)
    add_generator(generated_${name} ${name}_core)

    set(test generated.${name})
    set(case ${CMAKE_CURRENT_BINARY_DIR}/${name})
    add_test_at_width(${test} 512 generated_${name} --first-failure --out ${case} 0 220)
    add_test_at_width(${test}.case 512 shaderrun ${case})
    set_tests_properties(${test} PROPERTIES
        PASS_REGULAR_EXPRESSION "shrunk, seed [0-9]+ differs" FIXTURES_SETUP ${name})
    set_tests_properties(${test}.case PROPERTIES FIXTURES_REQUIRED ${name})
endfunction()

# The proof checks only half of its claims that no lane needs what a detour of the wave changes.
add_sabotage(broken_proof ir/passes/per_lane.c
    "i < off_lanes->unneeded.count" "i < off_lanes->unneeded.count / 2")
# A read takes a masked write to have covered its lanes wherever its own EXEC is the later one.
add_sabotage(broken_ssa lift/definitions.c
    "return mask == wider || wider == IR_TRUE" "return mask >= wider || wider == IR_TRUE")
# A lane that takes a detour counts on the registers that the wave wrote there, unless they are masks.
add_sabotage(broken_lane_flow lift/lane_flow/exits.c
    "s, way->written)" "s, way->changed)")
# Lanes that have parted get no barrier between their accesses.
add_sabotage(broken_gathering ir/passes/lockstep.c
    "= IR_GATHERING_BARRIER" "= IR_ORDER_WITHOUT_WAITING")
