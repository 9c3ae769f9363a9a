file(GLOB_RECURSE sources CONFIGURE_DEPENDS *.c)
add_library(gcnspv_recompiler OBJECT ${sources})
gcnspv_target_defaults(gcnspv_recompiler)
target_link_libraries(gcnspv_recompiler PRIVATE SPIRV-Headers::SPIRV-Headers)
