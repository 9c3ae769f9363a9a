set(CMAKE_RUNTIME_OUTPUT_DIRECTORY ${CMAKE_CURRENT_BINARY_DIR})

add_subdirectory(common)
add_subdirectory(reference)
add_subdirectory(vm_engine)
# A program and its build folder can't have the same name.
add_subdirectory(shaderdump shaderdump.dir)
add_subdirectory(shaderspec shaderspec.dir)
if(GCNSPV_BUILD_VULKAN)
    add_subdirectory(vulkan_engine)
    add_subdirectory(shaderrun shaderrun.dir)
endif()
