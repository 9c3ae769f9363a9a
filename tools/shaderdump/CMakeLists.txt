add_executable(shaderdump
    assembly.c
    bytecode.c
    cache.c
    compiler.c
    container_json.c
    flow_graph.c
    hex_source.c
    hex_text.c
    identify.c
    inputs.c
    json.c
    lift.c
    load.c
    main.c
    names.c
    options.c
    pairs.c
    parallel.c
    reflection.c
    report.c
    scan.c
    summary.c
    support.c
    translate.c)
gcnspv_target_defaults(shaderdump)
target_compile_definitions(shaderdump PRIVATE _POSIX_C_SOURCE=200809L)
target_include_directories(shaderdump SYSTEM PRIVATE ${CJSON_INCLUDE_DIR})
target_link_libraries(shaderdump PRIVATE gcnspv_case_request ${CJSON_LIBRARY})
gcnspv_counted_by_callgrind(shaderdump)
