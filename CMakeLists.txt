cmake_minimum_required(VERSION 3.21)
project(gcnspv VERSION 0.1.0 DESCRIPTION "AMD GCN and RDNA machine code to SPIR-V" LANGUAGES C)

option(GCNSPV_BUILD_TOOLS "Build shaderrun and shaderdump" ${PROJECT_IS_TOP_LEVEL})
option(GCNSPV_BUILD_VULKAN "Build gcnspv::vulkan, which shaderrun needs" ${GCNSPV_BUILD_TOOLS})
option(GCNSPV_BUILD_TESTS "Build the tests, which need both tools" ${PROJECT_IS_TOP_LEVEL})
option(GCNSPV_INSTALL "Have rules to install what is built" ${PROJECT_IS_TOP_LEVEL})
option(GCNSPV_REQUIRE_TESTS "Fail, rather than leave tests out, when they lack something" OFF)
option(GCNSPV_SANITIZE "Build with AddressSanitizer and UndefinedBehaviorSanitizer" OFF)
option(GCNSPV_WERROR "Treat compiler warnings as errors" OFF)

include(cmake/CoreLibrary.cmake)
include(cmake/Dependencies.cmake)
include(cmake/Targets.cmake)

add_subdirectory(containers)
add_subdirectory(decoder)
add_subdirectory(recompiler)
add_subdirectory(specializer)

set(GCNSPV_CORE_PARTS gcnspv_containers gcnspv_decoder gcnspv_recompiler gcnspv_specializer_passes)
gcnspv_add_core_library(gcnspv ${GCNSPV_CORE_PARTS})
add_library(gcnspv::gcnspv ALIAS gcnspv)
gcnspv_public_library(gcnspv
    gcnspv.h cache.h capture.h containers.h descriptors.h geometry.h instructions.h specializer.h
    vm.h)
target_link_libraries(gcnspv PRIVATE ${GCNSPV_MATH_LIBRARY})

if(GCNSPV_BUILD_VULKAN)
    add_subdirectory(vulkan)
endif()

if(GCNSPV_BUILD_TOOLS)
    add_subdirectory(tools)
endif()

if(PROJECT_IS_TOP_LEVEL AND GCNSPV_BUILD_TOOLS AND GCNSPV_BUILD_VULKAN)
    add_subdirectory(examples)
    add_subdirectory(bench)
    if(GCNSPV_BUILD_TESTS)
        enable_testing()
        add_subdirectory(tests)
    endif()
endif()

if(GCNSPV_INSTALL)
    include(cmake/Install.cmake)
endif()
