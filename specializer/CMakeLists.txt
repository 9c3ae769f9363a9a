# Builds as part of gcnspv, or alone: add_subdirectory(gcnspv/specializer).
if(NOT COMMAND gcnspv_target_defaults)
    cmake_minimum_required(VERSION 3.21)
    project(gcnspv_specializer C)
    set(gcnspv_SOURCE_DIR ${CMAKE_CURRENT_SOURCE_DIR}/..)
    include(../cmake/CoreLibrary.cmake)
    set(GCNSPV_BUILD_TOOLS OFF)
    set(GCNSPV_BUILD_VULKAN OFF)
    include(../cmake/Dependencies.cmake)
    include(../cmake/Targets.cmake)
endif()

add_library(gcnspv_specializer_passes OBJECT
    api.c
    check.c
    constants.c
    declare.c
    evaluate.c
    evaluate_float.c
    flow.c
    fold.c
    fold_composite.c
    freeze.c
    function.c
    grammar.c
    inline.c
    ir.c
    parse.c
    promote.c
    prune.c
    rebuild.c
    returns.c
    table.c
    tidy.c
    work.c
    write.c)
gcnspv_target_defaults(gcnspv_specializer_passes)
target_link_libraries(gcnspv_specializer_passes PRIVATE SPIRV-Headers::SPIRV-Headers)

gcnspv_add_core_library(gcnspv_specializer gcnspv_specializer_passes)
add_library(gcnspv::specializer ALIAS gcnspv_specializer)
gcnspv_public_library(gcnspv_specializer gcnspv.h specializer.h)
set_target_properties(gcnspv_specializer PROPERTIES EXPORT_NAME specializer)
target_link_libraries(gcnspv_specializer PRIVATE ${GCNSPV_MATH_LIBRARY})
