add_library(gcnspv_vulkan_engine STATIC
    bindings.c device.c dispatch.c draw.c engine.c fixed_state.c instance.c job.c memory.c
    passes.c pipeline.c resources.c sample_copy.c surface.c targets.c texture_data.c textures.c)
gcnspv_target_defaults(gcnspv_vulkan_engine)
target_link_libraries(gcnspv_vulkan_engine PUBLIC gcnspv::gcnspv gcnspv_case
    PRIVATE gcnspv_volk SPIRV-Headers::SPIRV-Headers ${GCNSPV_MATH_LIBRARY})
