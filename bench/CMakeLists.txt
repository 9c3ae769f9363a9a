find_package(Threads REQUIRED)

# What ./dev bench builds.
add_custom_target(bench)
add_dependencies(bench shaderdump shaderspec)

# add_bench_program(NAME SOURCES LIBRARY...)
function(add_bench_program name sources)
    add_executable(${name} ${sources})
    gcnspv_target_defaults(${name})
    target_compile_definitions(${name} PRIVATE _POSIX_C_SOURCE=200809L)
    target_link_libraries(${name} PRIVATE ${ARGN})
    add_dependencies(bench ${name})
endfunction()

add_bench_program(driver_job "driver/job.c;driver/main.c;driver/pipeline.c;driver/run.c"
    gcnspv_case gcnspv_volk)
add_bench_program(for_device for_device.c gcnspv_case_request gcnspv_vulkan_engine)
add_bench_program(per_draw per_draw.c gcnspv_case_request)
add_bench_program(recompile recompile.c gcnspv_case_request Threads::Threads)
add_bench_program(thaw thaw.c gcnspv_case_request)
add_bench_program(time_draw time_draw.c gcnspv_vulkan_engine)
add_bench_program(vm_speed vm_speed.c gcnspv_vm_engine gcnspv_reference)
