# Installs the libraries as a package: find_package(gcnspv).
include(CMakePackageConfigHelpers)

set(libraries gcnspv)
if(TARGET gcnspv_vulkan)
    list(APPEND libraries gcnspv_vulkan)
endif()
set(package_folder ${CMAKE_INSTALL_LIBDIR}/cmake/gcnspv)

install(TARGETS ${libraries} EXPORT gcnspv
    PUBLIC_HEADER DESTINATION ${CMAKE_INSTALL_INCLUDEDIR}/gcnspv)
install(EXPORT gcnspv NAMESPACE gcnspv:: FILE gcnspvConfig.cmake DESTINATION ${package_folder})
write_basic_package_version_file(gcnspvConfigVersion.cmake COMPATIBILITY SameMajorVersion)
install(FILES ${PROJECT_BINARY_DIR}/gcnspvConfigVersion.cmake DESTINATION ${package_folder})
