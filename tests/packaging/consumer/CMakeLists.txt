cmake_minimum_required(VERSION 3.21)
project(consumer C CXX)

if(ROUTE STREQUAL "package")
    find_package(gcnspv 0.1 REQUIRED)
elseif(ROUTE STREQUAL "fetch")
    include(FetchContent)
    FetchContent_Declare(gcnspv GIT_REPOSITORY ${URL} GIT_TAG main)
    FetchContent_MakeAvailable(gcnspv)
else()
    # Where FetchContent puts it, so that both routes use the same objects.
    add_subdirectory(${CMAKE_BINARY_DIR}/_deps/gcnspv-src _deps/gcnspv-build)
endif()

add_executable(from_c first.c)
target_link_libraries(from_c PRIVATE gcnspv::gcnspv)

add_executable(from_cxx main.cpp)
target_compile_options(from_cxx PRIVATE -std=c++11 -Wall -Wextra -pedantic -Werror)
target_link_libraries(from_cxx PRIVATE gcnspv::gcnspv)
if(TARGET gcnspv::vulkan)
    target_compile_definitions(from_cxx PRIVATE WITH_VULKAN)
    target_link_libraries(from_cxx PRIVATE gcnspv::vulkan)
endif()
