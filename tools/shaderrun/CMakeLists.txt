add_executable(shaderrun main.c pictures.c)
gcnspv_target_defaults(shaderrun)
target_link_libraries(shaderrun PRIVATE
    gcnspv_case gcnspv_reference gcnspv_vm_engine gcnspv_vulkan_engine
    gcnspv_stb ${GCNSPV_MATH_LIBRARY})
