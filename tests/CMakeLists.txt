include(${PROJECT_SOURCE_DIR}/cmake/Testing.cmake)

find_path(CMOCKA_INCLUDE_DIR cmocka.h)
find_library(CMOCKA_LIBRARY cmocka)
if(NOT CMOCKA_INCLUDE_DIR OR NOT CMOCKA_LIBRARY)
    gcnspv_tests_lack(cmocka)
    return()
endif()

# For the folders that assemble or disassemble. Without it, they call gcnspv_tests_lack.
find_program(GCNSPV_LLVM_MC llvm-mc-19)

file(GLOB suites CONFIGURE_DEPENDS */CMakeLists.txt)
foreach(suite IN LISTS suites)
    cmake_path(GET suite PARENT_PATH folder)
    add_subdirectory(${folder})
endforeach()
