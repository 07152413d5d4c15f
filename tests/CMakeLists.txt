# Each test_*.c is one CMocka program.
pkg_check_modules(CMOCKA REQUIRED IMPORTED_TARGET cmocka)

# opvet_test_program(NAME FILE [libraries...])
function(opvet_test_program name file)
    add_executable(${name} ${file})
    target_include_directories(${name} PRIVATE ${PROJECT_SOURCE_DIR}/tests)
    target_compile_definitions(${name} PRIVATE SOURCE_DIR="${PROJECT_SOURCE_DIR}"
                                               BUILD_DIR="${PROJECT_BINARY_DIR}")
    target_compile_options(${name} PRIVATE -O1)
    target_link_libraries(${name} PRIVATE ${ARGN} PkgConfig::CMOCKA ${MPFR_LIBRARY} m)
endfunction()

# opvet_test(FILE [libraries...]): core/base/test_text.c becomes the test core.base.text.
function(opvet_test file)
    file(RELATIVE_PATH name ${PROJECT_SOURCE_DIR}/tests ${file})
    string(REGEX REPLACE "/test_(.*)\\.c$" "/\\1" name ${name})
    string(REPLACE "/" "." name ${name})
    opvet_test_program(${name} ${file} ${ARGN})
    add_test(NAME ${name} COMMAND ${name})
endfunction()

file(GLOB core_tests CONFIGURE_DEPENDS core/*/test_*.c)
foreach(file IN LISTS core_tests)
    string(REGEX REPLACE ".*/([a-z]+)/[^/]*$" "\\1" layer ${file})
    opvet_test(${file} opvet_${layer})
endforeach()

# Renews the list of keys in docs/configuration.md.
add_custom_target(manual COMMAND core.config.manual --write)

add_subdirectory(devices)
add_subdirectory(e2e)
# These need every operator.
if(NOT OPVET_OPERATORS)
    add_subdirectory(catalogue)
endif()
# The manual's commands include valgrind and a sanitizer of their own.
if(NOT OPVET_OPERATORS AND NOT OPVET_SANITIZE)
    add_subdirectory(manual)
endif()
add_subdirectory(abi)
add_subdirectory(plugins)
add_subdirectory(fuzz EXCLUDE_FROM_ALL)
