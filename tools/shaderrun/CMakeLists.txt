find_path(GCNSPV_STB_INCLUDE_DIR stb/stb_image_write.h REQUIRED)
find_library(GCNSPV_STB_LIBRARY NAMES libstb.a stb REQUIRED)

add_executable(shaderrun main.c pictures.c)
gcnspv_target_defaults(shaderrun)
set_target_properties(shaderrun PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/tools)
target_include_directories(shaderrun SYSTEM PRIVATE ${GCNSPV_STB_INCLUDE_DIR})
target_link_libraries(shaderrun PRIVATE
    gcnspv_case gcnspv_reference gcnspv_vm_engine gcnspv_vulkan_engine ${GCNSPV_STB_LIBRARY} m)
