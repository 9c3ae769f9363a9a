find_package(Threads REQUIRED)
add_executable(recompile recompile.c)
gcnspv_target_defaults(recompile)
target_compile_definitions(recompile PRIVATE _POSIX_C_SOURCE=200809L)
target_link_libraries(recompile PRIVATE gcnspv_case_request Threads::Threads)

add_executable(driver_job driver/job.c driver/main.c driver/pipeline.c driver/run.c)
gcnspv_target_defaults(driver_job)
target_compile_definitions(driver_job PRIVATE _POSIX_C_SOURCE=200809L)
target_link_libraries(driver_job PRIVATE gcnspv_case gcnspv_volk)

add_executable(for_device for_device.c)
gcnspv_target_defaults(for_device)
target_link_libraries(for_device PRIVATE gcnspv_case_request gcnspv_vulkan_engine)

add_executable(time_draw time_draw.c)
gcnspv_target_defaults(time_draw)
target_link_libraries(time_draw PRIVATE gcnspv_vulkan_engine)

add_executable(thaw thaw.c)
gcnspv_target_defaults(thaw)
target_link_libraries(thaw PRIVATE gcnspv_case_request)

add_executable(per_draw per_draw.c)
gcnspv_target_defaults(per_draw)
target_link_libraries(per_draw PRIVATE gcnspv_case_request)

add_executable(vm_speed vm_speed.c)
gcnspv_target_defaults(vm_speed)
target_compile_definitions(vm_speed PRIVATE _POSIX_C_SOURCE=200809L)
target_link_libraries(vm_speed PRIVATE gcnspv_vm_engine gcnspv_reference)

# What ./dev bench builds. Add a program with a line of its own.
add_custom_target(bench)
add_dependencies(bench shaderdump)
add_dependencies(bench thaw)
add_dependencies(bench time_draw)
add_dependencies(bench recompile driver_job for_device)
add_dependencies(bench shaderspec)
add_dependencies(bench per_draw vm_speed)
