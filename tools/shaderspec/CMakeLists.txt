add_executable(shaderspec main.c values.c)
gcnspv_target_defaults(shaderspec)
target_link_libraries(shaderspec PRIVATE gcnspv::specializer gcnspv_case)
gcnspv_counted_by_callgrind(shaderspec)
