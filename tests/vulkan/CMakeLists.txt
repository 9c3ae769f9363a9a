gcnspv_add_test(vulkan_profile SOURCES profile.c LIBRARIES gcnspv::vulkan)
gcnspv_add_test(vulkan_engine SOURCES engine.c LIBRARIES gcnspv_vulkan_engine)
gcnspv_add_test(vulkan_guards SOURCES guards.c LIBRARIES gcnspv_vulkan_engine gcnspv_volk)
# The driver's width changes nothing that the sanitizers can see.
if(NOT GCNSPV_SANITIZE)
    set(other_widths narrow narrow_unrobust wide wide_unrobust)
endif()
gcnspv_add_test(vulkan_cases SOURCES cases.c LIBRARIES gcnspv_vulkan_engine gcnspv_case_request
    MODES default unrobust odd_layout generic ${other_widths})
target_compile_definitions(vulkan_cases PRIVATE _POSIX_C_SOURCE=200809L)
gcnspv_add_command_test(vulkan_modules test_modules.py)
