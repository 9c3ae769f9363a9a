find_path(SPIRV_TOOLS_INCLUDE_DIR spirv-tools/libspirv.h)
find_library(SPIRV_TOOLS_LIBRARY SPIRV-Tools)
if(NOT SPIRV_TOOLS_INCLUDE_DIR OR NOT SPIRV_TOOLS_LIBRARY)
    gcnspv_tests_lack("the SPIRV-Tools library")
    return()
endif()

gcnspv_add_test(spirv_emit
    SOURCES main.c emitted.c meaning.c test_arithmetic.c test_flow.c test_memory.c test_mixtures.c
        test_vectors.c ../ir_text/workbench.c
    LIBRARIES gcnspv_recompiler gcnspv_decoder ${SPIRV_TOOLS_LIBRARY} stdc++ m)
target_include_directories(spirv_emit SYSTEM PRIVATE ${SPIRV_TOOLS_INCLUDE_DIR})
