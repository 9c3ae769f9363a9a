find_path(GCNSPV_VOLK_DIR volk.c PATH_SUFFIXES volk Volk HINTS $ENV{VULKAN_SDK}/include REQUIRED)

add_library(gcnspv_volk STATIC ${GCNSPV_VOLK_DIR}/volk.c)
target_include_directories(gcnspv_volk SYSTEM PUBLIC ${GCNSPV_VOLK_DIR})
target_compile_definitions(gcnspv_volk PUBLIC VK_NO_PROTOTYPES)
target_link_libraries(gcnspv_volk PUBLIC gcnspv::vulkan ${CMAKE_DL_LIBS})
# Exported, volk's pointers would take the place of the loader's functions of the same names.
set_target_properties(gcnspv_volk PROPERTIES C_VISIBILITY_PRESET hidden)

add_library(gcnspv_vulkan_engine STATIC
    bindings.c device.c dispatch.c draw.c engine.c fixed_state.c instance.c job.c memory.c
    pipeline.c resources.c sample_copy.c surface.c targets.c texture_data.c textures.c)
gcnspv_target_defaults(gcnspv_vulkan_engine)
target_link_libraries(gcnspv_vulkan_engine PUBLIC gcnspv::gcnspv gcnspv_case
    PRIVATE gcnspv_volk SPIRV-Headers::SPIRV-Headers m)
