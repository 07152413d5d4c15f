cmake_minimum_required(VERSION 3.18)
project(opvet VERSION 0.1.0 DESCRIPTION "Checks tensor kernels" LANGUAGES C)

option(OPVET_WERROR "Treat compiler warnings as errors" OFF)
option(OPVET_SANITIZE "Build with AddressSanitizer and UBSan" OFF)

string(COMPARE EQUAL "${PROJECT_SOURCE_DIR}" "${CMAKE_SOURCE_DIR}" is_top_level)

# An unoptimised opvet is many times slower, so nobody gets one by accident. The build type of a
# project that fetches opvet is its own, though.
if(is_top_level AND NOT CMAKE_BUILD_TYPE AND NOT CMAKE_CONFIGURATION_TYPES)
    set(CMAKE_BUILD_TYPE Release CACHE STRING "Build type" FORCE)
endif()
add_compile_options($<$<CONFIG:>:-O3>)

set(CMAKE_C_STANDARD 11)
set(CMAKE_C_STANDARD_REQUIRED ON)
set(CMAKE_EXPORT_COMPILE_COMMANDS ON)

include(cmake/OpvetPlugin.cmake)
find_package(PkgConfig REQUIRED)
find_package(Threads REQUIRED)

add_compile_definitions(_GNU_SOURCE)
add_compile_options(-Wall -Wextra -Wshadow -Wstrict-prototypes -Wmissing-prototypes -Wvla
                    -Wno-missing-field-initializers ${OPVET_MATH_FLAGS})
if(OPVET_WERROR)
    add_compile_options(-Werror)
endif()
if(OPVET_SANITIZE)
    add_compile_options(-fsanitize=address,undefined -fno-sanitize-recover=all -g1)
    # ASan looks for the C++ runtime at its start only, and a kernel may throw.
    add_link_options(-fsanitize=address,undefined
                     LINKER:--push-state,--no-as-needed,-lstdc++,--pop-state)
endif()

# The build tree has the installed layout, so the program finds its files in one way in both.
set(OPVET_PLUGIN_DIR lib/opvet/plugins)
set(OPVET_DATA_DIR share/opvet)

add_library(opvet_headers INTERFACE)
add_library(opvet::headers ALIAS opvet_headers)
target_include_directories(opvet_headers INTERFACE ${PROJECT_SOURCE_DIR}/include)

add_subdirectory(core)
add_subdirectory(plugins)
add_subdirectory(packaging)

# A project that fetches opvet has its own targets, tests and packages.
if(NOT is_top_level)
    return()
endif()
include(packaging/Debian.cmake)

# The target `runnable` is the program and its plugins, without the tests.
add_custom_target(runnable)
set(folders core plugins)
while(folders)
    list(POP_FRONT folders folder)
    get_directory_property(below DIRECTORY ${folder} SUBDIRECTORIES)
    list(APPEND folders ${below})
    get_directory_property(targets DIRECTORY ${folder} BUILDSYSTEM_TARGETS)
    foreach(target IN LISTS targets)
        add_dependencies(runnable ${target})
    endforeach()
endwhile()

pkg_check_modules(CMOCKA IMPORTED_TARGET cmocka)
find_library(MPFR_LIBRARY mpfr)
if(CMOCKA_FOUND AND MPFR_LIBRARY)
    set(can_test ON)
else()
    set(can_test OFF)
endif()
option(BUILD_TESTING "Build the tests, which need CMocka and MPFR" ${can_test})
if(BUILD_TESTING)
    enable_testing()
    add_subdirectory(tests)
endif()
