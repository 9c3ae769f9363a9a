gcnspv_add_test(vulkan_profile SOURCES profile.c LIBRARIES gcnspv::vulkan)
gcnspv_add_test(vulkan_engine SOURCES engine.c LIBRARIES gcnspv_vulkan_engine)
gcnspv_add_test(vulkan_guards SOURCES guards.c LIBRARIES gcnspv_vulkan_engine gcnspv_volk)
gcnspv_add_test(vulkan_cases SOURCES cases.c LIBRARIES gcnspv_vulkan_engine
    MODES default unrobust odd_layout generic)
target_compile_definitions(vulkan_cases PRIVATE _POSIX_C_SOURCE=200809L)
gcnspv_add_command_test(vulkan_modules test_modules.py)
