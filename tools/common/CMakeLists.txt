add_library(gcnspv_case STATIC
    case.c compare.c files.c floats.c json_fields.c load.c load_capture.c load_draw.c load_fields.c
    register_names.c target_formats.c)
gcnspv_target_defaults(gcnspv_case)
target_compile_definitions(gcnspv_case PRIVATE _POSIX_C_SOURCE=200809L)
target_include_directories(gcnspv_case SYSTEM PRIVATE ${CJSON_INCLUDE_DIR})
target_link_libraries(gcnspv_case PRIVATE ${CJSON_LIBRARY} ${GCNSPV_MATH_LIBRARY})
