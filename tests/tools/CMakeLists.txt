gcnspv_add_command_test(shaderdump_command test_shaderdump.py)
gcnspv_add_command_test(shaderrun_command test_shaderrun.py)
gcnspv_add_command_test(bad_code_commands test_bad_code.py)

# Both routes into another project. They prove nothing more under the sanitizers.
if(NOT GCNSPV_SANITIZE)
    set(prefix ${CMAKE_CURRENT_BINARY_DIR}/prefix)
    add_test(NAME install COMMAND ${CMAKE_COMMAND} --install ${PROJECT_BINARY_DIR} --prefix ${prefix})
    set_tests_properties(install PROPERTIES FIXTURES_SETUP installed)

    set(package_option -DCMAKE_PREFIX_PATH=${prefix})
    set(subproject_option -DGCNSPV_SOURCE=${PROJECT_SOURCE_DIR})
    foreach(route IN ITEMS package subproject)
        add_test(NAME consumer.${route} COMMAND ${CMAKE_CTEST_COMMAND}
            --build-and-test ${CMAKE_CURRENT_SOURCE_DIR}/consumer ${CMAKE_CURRENT_BINARY_DIR}/${route}
            --build-generator ${CMAKE_GENERATOR} --build-noclean
            --build-options ${${route}_option} --test-command consumer)
    endforeach()
    set_tests_properties(consumer.package PROPERTIES FIXTURES_REQUIRED installed)
endif()
