add_library(gcnspv_vulkan features.c formats.c images.c profile.c reflection.c samplers.c)
add_library(gcnspv::vulkan ALIAS gcnspv_vulkan)
gcnspv_public_library(gcnspv_vulkan vulkan.h)
set_target_properties(gcnspv_vulkan PROPERTIES EXPORT_NAME vulkan)
target_compile_definitions(gcnspv_vulkan PRIVATE VK_NO_PROTOTYPES)
target_link_libraries(gcnspv_vulkan PUBLIC gcnspv)

# A parent project may have Vulkan-Headers as a subproject of its own.
if(TARGET Vulkan::Headers)
    target_link_libraries(gcnspv_vulkan PUBLIC $<BUILD_INTERFACE:Vulkan::Headers>)
else()
    find_path(GCNSPV_VULKAN_INCLUDE_DIR vulkan/vulkan_core.h HINTS $ENV{VULKAN_SDK}/include REQUIRED)
    target_include_directories(gcnspv_vulkan SYSTEM PUBLIC
        $<BUILD_INTERFACE:${GCNSPV_VULKAN_INCLUDE_DIR}>)
endif()
