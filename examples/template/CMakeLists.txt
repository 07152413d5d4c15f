cmake_minimum_required(VERSION 3.18)
project(my_operator C)

find_package(opvet REQUIRED)
opvet_add_plugin(my_operator_plugin VARIANTS OUTPUT_NAME my_operator SOURCES my_operator.c)

option(BUILD_TESTING "Build the test, which needs pkg-config and CMocka (libcmocka-dev)" ON)
if(BUILD_TESTING)
    enable_testing()
    find_package(PkgConfig REQUIRED)
    pkg_check_modules(CMOCKA REQUIRED IMPORTED_TARGET cmocka)
    add_executable(test_my_operator test_my_operator.c)
    target_link_libraries(test_my_operator PRIVATE opvet::headers PkgConfig::CMOCKA m)
    target_compile_definitions(test_my_operator PRIVATE
                               PROGRAM="$<TARGET_FILE:opvet::opvet>"
                               PLUGIN="$<TARGET_FILE:my_operator_plugin>"
                               SETTINGS="${CMAKE_CURRENT_SOURCE_DIR}/my_operator.ini")
    add_test(NAME my_operator COMMAND test_my_operator)
endif()
