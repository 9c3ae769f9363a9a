include(GNUInstallDirs)

# The language, warnings, include paths and sanitizers of every target in the project.
function(gcnspv_target_defaults target)
    set_target_properties(${target} PROPERTIES
        C_STANDARD 11
        C_STANDARD_REQUIRED ON
        C_EXTENSIONS OFF
        C_VISIBILITY_PRESET hidden
        POSITION_INDEPENDENT_CODE ON)
    target_include_directories(${target} PRIVATE ${gcnspv_SOURCE_DIR} ${gcnspv_SOURCE_DIR}/include)
    if(WIN32 AND BUILD_SHARED_LIBS)
        target_compile_definitions(${target} PRIVATE GCNSPV_BUILDING_DLL)
    endif()
    if(MSVC)
        target_compile_definitions(${target} PRIVATE _CRT_SECURE_NO_WARNINGS _CRT_NONSTDC_NO_WARNINGS)
        target_compile_options(${target} PRIVATE /experimental:c11atomics /utf-8 /W3 $<$<BOOL:${GCNSPV_WERROR}>:/WX>)
    else()
        # Folded constants and the reference interpreter must round each operation on its own.
        target_compile_options(${target} PRIVATE
            -ffp-contract=off -Wall -Wextra -Wconversion $<$<BOOL:${GCNSPV_WERROR}>:-Werror>)
    endif()
    if(MINGW) # its isnan and the like narrow their argument in the branches that aren't taken
        target_compile_options(${target} PRIVATE -Wno-float-conversion)
    endif()
    if(GCNSPV_SANITIZE)
        set(sanitizers -fsanitize=address,undefined,float-cast-overflow)
        target_compile_options(${target} PRIVATE
            ${sanitizers} -fno-sanitize-recover=all -fno-omit-frame-pointer)
        target_link_options(${target} PUBLIC ${sanitizers})
    endif()
endfunction()

# A library that users link, with its headers in include/gcnspv.
function(gcnspv_public_library target)
    list(TRANSFORM ARGN PREPEND ${gcnspv_SOURCE_DIR}/include/gcnspv/ OUTPUT_VARIABLE headers)
    gcnspv_target_defaults(${target})
    target_include_directories(${target} INTERFACE
        $<BUILD_INTERFACE:${gcnspv_SOURCE_DIR}/include>
        $<INSTALL_INTERFACE:${CMAKE_INSTALL_INCLUDEDIR}>)
    set_target_properties(${target} PROPERTIES PUBLIC_HEADER "${headers}")
    if(gcnspv_VERSION) # the specializer has none when it is built alone
        set_target_properties(${target} PROPERTIES
            VERSION ${gcnspv_VERSION} SOVERSION ${gcnspv_VERSION_MAJOR})
    endif()
endfunction()
