add_executable(shaderspec main.c values.c)
gcnspv_target_defaults(shaderspec)
target_link_libraries(shaderspec PRIVATE gcnspv::specializer gcnspv_case)

# callgrind counts what happens inside the two calls, so they must stay functions, and the dynamic
# linker must not do its work there.
set_target_properties(shaderspec PROPERTIES
    INTERPROCEDURAL_OPTIMIZATION OFF
    RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/tools)
if(CMAKE_EXECUTABLE_FORMAT STREQUAL "ELF")
    target_link_options(shaderspec PRIVATE LINKER:-z,now)
endif()
