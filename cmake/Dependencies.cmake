# gcnspv_find_headers(TARGET FILE [SUFFIX...]): a target for the folder that holds FILE, from
# CMAKE_PREFIX_PATH, the Vulkan SDK or the system. A parent project's own TARGET comes first.
function(gcnspv_find_headers target file)
    if(TARGET ${target})
        return()
    endif()
    string(REGEX REPLACE "^gcnspv_|::.*" "" name ${target})
    string(MAKE_C_IDENTIFIER GCNSPV_${name}_INCLUDE_DIR folder)
    string(TOUPPER ${folder} folder)
    find_path(${folder} ${file} HINTS ENV VULKAN_SDK PATH_SUFFIXES include ${ARGN} REQUIRED)
    add_library(${target} INTERFACE IMPORTED)
    target_include_directories(${target} INTERFACE ${${folder}})
endfunction()

gcnspv_find_headers(SPIRV-Headers::SPIRV-Headers spirv/unified1/spirv.h)
if(UNIX)
    set(GCNSPV_MATH_LIBRARY m)
endif()

if(GCNSPV_BUILD_VULKAN)
    gcnspv_find_headers(Vulkan::Headers vulkan/vulkan_core.h)
endif()

if(GCNSPV_BUILD_TOOLS)
    find_package(Threads REQUIRED)
    find_path(CJSON_INCLUDE_DIR cjson/cJSON.h REQUIRED)
    find_library(CJSON_LIBRARY cjson REQUIRED)
endif()

# volk and stb come as source, and are built without our warnings.
if(GCNSPV_BUILD_TOOLS AND GCNSPV_BUILD_VULKAN)
    gcnspv_find_headers(gcnspv_volk_source volk.c include/volk include/Volk)
    add_library(gcnspv_volk STATIC ${GCNSPV_VOLK_SOURCE_INCLUDE_DIR}/volk.c)
    target_compile_definitions(gcnspv_volk PUBLIC VK_NO_PROTOTYPES)
    target_link_libraries(gcnspv_volk PUBLIC gcnspv_volk_source gcnspv::vulkan ${CMAKE_DL_LIBS})
    # Exported, volk's pointers would take the place of the loader's functions of the same names.
    set_target_properties(gcnspv_volk PROPERTIES C_VISIBILITY_PRESET hidden)

    gcnspv_find_headers(gcnspv_stb_source stb_image_write.h stb)
    file(CONFIGURE OUTPUT stb_image_write.c CONTENT "#include <stb_image_write.h>\n")
    add_library(gcnspv_stb STATIC ${PROJECT_BINARY_DIR}/stb_image_write.c)
    target_compile_definitions(gcnspv_stb PRIVATE STB_IMAGE_WRITE_IMPLEMENTATION)
    target_link_libraries(gcnspv_stb PUBLIC gcnspv_stb_source)
endif()
