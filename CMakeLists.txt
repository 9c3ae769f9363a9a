cmake_minimum_required(VERSION 3.21)
project(gcnspv VERSION 0.1.0 DESCRIPTION "AMD GCN and RDNA machine code to SPIR-V" LANGUAGES C)

option(GCNSPV_BUILD_TOOLS "Build shaderrun and shaderdump" ${PROJECT_IS_TOP_LEVEL})
option(GCNSPV_BUILD_VULKAN "Build gcnspv::vulkan, which the tools need" ${GCNSPV_BUILD_TOOLS})
option(GCNSPV_BUILD_TESTS "Build the tests, which need the tools" ${GCNSPV_BUILD_TOOLS})
option(GCNSPV_REQUIRE_TESTS "Fail, rather than leave tests out, when they lack something" OFF)
option(GCNSPV_SANITIZE "Build with AddressSanitizer and UndefinedBehaviorSanitizer" OFF)
option(GCNSPV_WERROR "Treat compiler warnings as errors" OFF)

include(cmake/CoreLibrary.cmake)
include(cmake/Targets.cmake)

# A parent project may have SPIRV-Headers as a subproject of its own.
if(NOT TARGET SPIRV-Headers::SPIRV-Headers)
    find_package(SPIRV-Headers CONFIG REQUIRED)
endif()

add_subdirectory(containers)
add_subdirectory(decoder)
add_subdirectory(recompiler)

gcnspv_add_core_library(gcnspv gcnspv_containers gcnspv_decoder gcnspv_recompiler)
add_library(gcnspv::gcnspv ALIAS gcnspv)
gcnspv_public_library(gcnspv gcnspv.h cache.h containers.h descriptors.h instructions.h vm.h)
if(UNIX)
    target_link_libraries(gcnspv PRIVATE m)
endif()

if(GCNSPV_BUILD_VULKAN OR GCNSPV_BUILD_TOOLS)
    add_subdirectory(vulkan)
endif()

if(GCNSPV_BUILD_TOOLS)
    add_subdirectory(tools)
    add_subdirectory(bench)
    if(GCNSPV_BUILD_TESTS)
        enable_testing()
        add_subdirectory(tests)
    endif()
endif()

if(PROJECT_IS_TOP_LEVEL)
    include(cmake/Install.cmake)
endif()
