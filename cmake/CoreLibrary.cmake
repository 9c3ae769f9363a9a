include(${CMAKE_CURRENT_LIST_DIR}/InternalNames.cmake)

# gcnspv_add_core_library(NAME OBJECT_LIBRARY...): one library from the core's object libraries.
#
# Hidden visibility keeps internal names out of a shared library, but a static one would still
# offer them to the linker, where they meet the emulator's own. On ELF platforms the objects are
# therefore joined into one first, and its hidden names made local. Elsewhere they get a prefix.
function(gcnspv_add_core_library name)
    list(TRANSFORM ARGN REPLACE "(.+)" "$<TARGET_OBJECTS:\\1>" OUTPUT_VARIABLE objects)
    if(BUILD_SHARED_LIBS OR NOT CMAKE_EXECUTABLE_FORMAT STREQUAL "ELF" OR NOT CMAKE_OBJCOPY)
        add_library(${name} ${objects})
        if(NOT BUILD_SHARED_LIBS)
            gcnspv_prefix_internal_names(${name} ${ARGN})
        endif()
        return()
    endif()

    set(join ${CMAKE_LINKER})
    # Inlining the builder across files, into callers that know the operation, saves much of
    # its cost. The objects keep their machine code too, for the tests that link them.
    if(CMAKE_C_COMPILER_ID STREQUAL "GNU" AND CMAKE_BUILD_TYPE STREQUAL "Release"
            AND NOT GCNSPV_SANITIZE)
        # Hoisting moves the work of the rare arms of a sweep into its every round.
        set(tuning --param=max-inline-insns-auto=160 --param=inline-unit-growth=300
            -fno-code-hoisting)
        set(join ${CMAKE_C_COMPILER} -nostdlib -flto=auto -flinker-output=nolto-rel ${tuning})
        foreach(library IN LISTS ARGN)
            target_compile_options(${library} PRIVATE -flto -ffat-lto-objects ${tuning})
            target_link_options(${library} INTERFACE -fno-lto)
        endforeach()
    else()
        # A parent project's link-time optimization would leave no machine code to join.
        set_target_properties(${ARGN} PROPERTIES INTERPROCEDURAL_OPTIMIZATION OFF)
    endif()
    set(joined ${CMAKE_CURRENT_BINARY_DIR}/${name}$<CONFIG>.o)
    add_custom_command(OUTPUT ${joined}
        COMMAND ${join} -r -o ${joined} ${objects}
        COMMAND ${CMAKE_OBJCOPY} --localize-hidden ${joined}
        DEPENDS ${ARGN} ${objects}
        COMMENT "Joining the objects of ${name}"
        COMMAND_EXPAND_LISTS VERBATIM)
    add_library(${name} STATIC ${joined})
    set_target_properties(${name} PROPERTIES LINKER_LANGUAGE C)
endfunction()
