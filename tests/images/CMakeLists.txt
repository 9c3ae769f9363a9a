file(GLOB sources CONFIGURE_DEPENDS *.c)
gcnspv_add_test(images SOURCES ${sources}
    LIBRARIES gcnspv_ledger gcnspv_reference gcnspv_vulkan_engine m
    MODES gfx7 gfx10)
set_tests_properties(images.gfx7 images.gfx10 PROPERTIES
    FIXTURES_REQUIRED empty_ledger FIXTURES_SETUP full_ledger)
