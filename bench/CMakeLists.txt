find_package(Threads REQUIRED)
add_executable(recompile recompile.c)
gcnspv_target_defaults(recompile)
target_compile_definitions(recompile PRIVATE _POSIX_C_SOURCE=200809L)
target_link_libraries(recompile PRIVATE gcnspv_case_request Threads::Threads)

# What ./dev bench builds. Add a program with a line of its own.
add_custom_target(bench)
add_dependencies(bench shaderdump)
add_dependencies(bench recompile)
