add_library(gcnspv_pass_runner STATIC runner.c ../ir_text/workbench.c)
gcnspv_target_defaults(gcnspv_pass_runner)
target_include_directories(gcnspv_pass_runner SYSTEM PRIVATE ${CMOCKA_INCLUDE_DIR})
target_link_libraries(gcnspv_pass_runner PUBLIC gcnspv_recompiler gcnspv_decoder m)

file(GLOB files RELATIVE ${CMAKE_CURRENT_SOURCE_DIR} CONFIGURE_DEPENDS *.ir)
gcnspv_add_test(passes SOURCES files_test.c LIBRARIES gcnspv_pass_runner gcnspv_case MODES ${files})

foreach(name bdd conflicts rules graphs)
    gcnspv_add_test(passes_${name} SOURCES ${name}_test.c LIBRARIES gcnspv_pass_runner)
endforeach()
