add_library(gcnspv_case STATIC
    case.c compare.c error.c escape.c files.c floats.c json_fields.c load.c load_capture.c
    load_draw.c load_fields.c register_names.c stage_info.c target_formats.c
    system_$<IF:$<PLATFORM_ID:Windows>,windows,posix>.c)
gcnspv_target_defaults(gcnspv_case)
target_compile_definitions(gcnspv_case PRIVATE _POSIX_C_SOURCE=200809L)
target_include_directories(gcnspv_case SYSTEM PRIVATE ${CJSON_INCLUDE_DIR})
target_link_libraries(gcnspv_case PRIVATE ${CJSON_LIBRARY} ${GCNSPV_MATH_LIBRARY} Threads::Threads)

# Apart from the rest, which the reference interpreter uses without the core.
add_library(gcnspv_case_request STATIC request.c)
gcnspv_target_defaults(gcnspv_case_request)
target_link_libraries(gcnspv_case_request PUBLIC gcnspv::gcnspv gcnspv_case)

set(windows ${PROJECT_SOURCE_DIR}/tools/windows)
if(MSVC)
    # What MinGW has of POSIX, and MSVC lacks. vcpkg has a getopt.
    find_path(GCNSPV_GETOPT_INCLUDE_DIR getopt.h REQUIRED)
    find_library(GCNSPV_GETOPT_LIBRARY getopt REQUIRED)
    target_include_directories(gcnspv_case PUBLIC ${windows}/msvc ${GCNSPV_GETOPT_INCLUDE_DIR})
    target_link_libraries(gcnspv_case PUBLIC ${GCNSPV_GETOPT_LIBRARY})
    target_sources(gcnspv_case INTERFACE ${windows}/utf8.manifest)
elseif(WIN32)
    target_sources(gcnspv_case INTERFACE ${windows}/utf8.rc)
endif()
