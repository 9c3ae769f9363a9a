gcnspv_add_test(vulkan_profile SOURCES profile.c LIBRARIES gcnspv::vulkan)
gcnspv_add_test(vulkan_descriptors SOURCES descriptors.c LIBRARIES gcnspv::vulkan)
gcnspv_add_test(vulkan_engine SOURCES engine.c LIBRARIES gcnspv_vulkan_engine)
gcnspv_add_test(vulkan_guards SOURCES guards.c LIBRARIES gcnspv_vulkan_engine gcnspv_volk)
# These spend their time in the driver or the validator, where the sanitizers see nothing.
if(NOT GCNSPV_SANITIZE)
    gcnspv_add_command_test(vulkan_modules test_modules.py)
    set(slow_modes narrow narrow_unrobust wide wide_unrobust unrobust odd_layout)
endif()
gcnspv_add_test(vulkan_cases SOURCES cases.c LIBRARIES gcnspv_vulkan_engine gcnspv_case_request
    MODES default generic ${slow_modes})
target_compile_definitions(vulkan_cases PRIVATE _POSIX_C_SOURCE=200809L)
