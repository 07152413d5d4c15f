pkg_check_modules(JANSSON REQUIRED IMPORTED_TARGET jansson)

# A test that links to this runs the built program: see support/program.h.
add_library(opvet_program STATIC ../support/program.c)
target_include_directories(opvet_program PRIVATE ${PROJECT_SOURCE_DIR}/tests)
target_compile_definitions(opvet_program PRIVATE SOURCE_DIR="${PROJECT_SOURCE_DIR}"
                                                 BUILD_DIR="${PROJECT_BINARY_DIR}")
target_link_libraries(opvet_program PUBLIC opvet_base PkgConfig::JANSSON PkgConfig::CMOCKA)
add_dependencies(opvet_program runnable)

file(GLOB tests CONFIGURE_DEPENDS test_*.c)
foreach(file IN LISTS tests)
    opvet_test(${file} opvet_program)
endforeach()

foreach(plugin broken unfenced)
    opvet_add_plugin(e2e_${plugin} SOURCES plugins/${plugin}.c)
    set_target_properties(e2e_${plugin} PROPERTIES OUTPUT_NAME ${plugin}
                          LIBRARY_OUTPUT_DIRECTORY $<1:${CMAKE_CURRENT_BINARY_DIR}/plugins>)
    add_dependencies(e2e.plugins e2e_${plugin})
endforeach()

opvet_add_plugin(nonconforming SOURCES plugins/nonconforming.c)
set_target_properties(nonconforming PROPERTIES
                      LIBRARY_OUTPUT_DIRECTORY $<1:${CMAKE_CURRENT_BINARY_DIR}>)
add_dependencies(e2e.conform nonconforming e2e_broken)
add_dependencies(e2e.shells e2e_broken)

opvet_add_plugin(tunable SOURCES plugins/tunable.c)
set_target_properties(tunable PROPERTIES LIBRARY_OUTPUT_DIRECTORY $<1:${CMAKE_CURRENT_BINARY_DIR}>)
add_dependencies(e2e.tune tunable)

# The tests build the template outside the tree. This tells the linter its flags.
add_library(template_test OBJECT EXCLUDE_FROM_ALL ../../examples/template/test_my_operator.c)
target_link_libraries(template_test PRIVATE opvet::headers PkgConfig::CMOCKA)
target_compile_definitions(template_test PRIVATE PROGRAM="" PLUGIN="" SETTINGS="")

target_compile_definitions(e2e.commands PRIVATE CMAKE_COMMAND="${CMAKE_COMMAND}")
foreach(name e2e.memory e2e.tools)
    target_compile_definitions(${name} PRIVATE IS_SANITIZED=$<BOOL:${OPVET_SANITIZE}>)
endforeach()
