# Installs the libraries for find_package and pkg-config, and the tools. The tree may be moved.
include(CMakePackageConfigHelpers)

set(libraries gcnspv gcnspv_specializer)
if(TARGET gcnspv_vulkan)
    list(APPEND libraries gcnspv_vulkan)
endif()
set(package_folder ${CMAKE_INSTALL_LIBDIR}/cmake/gcnspv)

install(TARGETS ${libraries} EXPORT gcnspv
    PUBLIC_HEADER DESTINATION ${CMAKE_INSTALL_INCLUDEDIR}/gcnspv)
install(EXPORT gcnspv NAMESPACE gcnspv:: FILE gcnspvConfig.cmake DESTINATION ${package_folder})
write_basic_package_version_file(gcnspvConfigVersion.cmake COMPATIBILITY SameMajorVersion)
install(FILES ${PROJECT_BINARY_DIR}/gcnspvConfigVersion.cmake DESTINATION ${package_folder})
install(FILES LICENSE README.md TYPE DOC)
install(DIRECTORY docs TYPE DOC)

function(gcnspv_install_pkg_config library description requires system_libraries)
    file(RELATIVE_PATH headers
        ${CMAKE_INSTALL_FULL_LIBDIR}/pkgconfig ${CMAKE_INSTALL_FULL_INCLUDEDIR})
    string(REPLACE _ - name ${library})
    configure_file(cmake/library.pc.in ${name}.pc @ONLY)
    install(FILES ${PROJECT_BINARY_DIR}/${name}.pc DESTINATION ${CMAKE_INSTALL_LIBDIR}/pkgconfig)
endfunction()

list(TRANSFORM GCNSPV_MATH_LIBRARY PREPEND -l OUTPUT_VARIABLE math)
gcnspv_install_pkg_config(gcnspv "${PROJECT_DESCRIPTION}" "" "${math}")
gcnspv_install_pkg_config(gcnspv_specializer "A SPIR-V specializer" "" "${math}")
if(TARGET gcnspv_vulkan)
    gcnspv_install_pkg_config(gcnspv_vulkan "Vulkan's structs for gcnspv" gcnspv "")
endif()

file(RELATIVE_PATH to_libraries ${CMAKE_INSTALL_FULL_BINDIR} ${CMAKE_INSTALL_FULL_LIBDIR})
foreach(tool IN ITEMS shaderdump shaderrun shaderspec)
    if(TARGET ${tool})
        if(BUILD_SHARED_LIBS)
            set_property(TARGET ${tool} APPEND PROPERTY
                INSTALL_RPATH $<IF:$<PLATFORM_ID:Darwin>,@loader_path,$ORIGIN>/${to_libraries})
        endif()
        install(TARGETS ${tool})
    endif()
endforeach()
if(BUILD_SHARED_LIBS AND TARGET gcnspv_vulkan)
    set_property(TARGET gcnspv_vulkan APPEND PROPERTY
        INSTALL_RPATH $<IF:$<PLATFORM_ID:Darwin>,@loader_path,$ORIGIN>)
endif()

if(PROJECT_IS_TOP_LEVEL)
    if(WIN32)
        set(CPACK_GENERATOR ZIP)
    else()
        set(CPACK_GENERATOR TGZ)
    endif()
    set(CPACK_PACKAGE_VENDOR gcnspv)
    include(CPack)
endif()
