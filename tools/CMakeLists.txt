set(CMAKE_RUNTIME_OUTPUT_DIRECTORY ${CMAKE_CURRENT_BINARY_DIR})

# callgrind counts what happens inside the library's calls, so they must stay functions, and the
# dynamic linker must not do its work there.
function(gcnspv_counted_by_callgrind tool)
    set_target_properties(${tool} PROPERTIES INTERPROCEDURAL_OPTIMIZATION OFF)
    if(CMAKE_EXECUTABLE_FORMAT STREQUAL "ELF")
        target_link_options(${tool} PRIVATE LINKER:-z,now)
    endif()
endfunction()

add_subdirectory(common)
add_subdirectory(reference)
add_subdirectory(vm_engine)
# A program and its build folder can't have the same name.
add_subdirectory(shaderdump shaderdump.dir)
add_subdirectory(shaderspec shaderspec.dir)
if(GCNSPV_BUILD_VULKAN)
    add_subdirectory(vulkan_engine)
    add_subdirectory(shaderrun shaderrun.dir)
endif()
