set(CMAKE_RUNTIME_OUTPUT_DIRECTORY ${CMAKE_CURRENT_BINARY_DIR})

gcnspv_add_existing(common)
gcnspv_add_existing(reference)
gcnspv_add_existing(vulkan_engine)
# A program and its build folder can't have the same name.
gcnspv_add_existing(shaderdump shaderdump.dir)
gcnspv_add_existing(shaderrun shaderrun.dir)
