set(plugin_dir PLUGIN_DIR="${PROJECT_BINARY_DIR}/${OPVET_PLUGIN_DIR}")

file(GLOB tests CONFIGURE_DEPENDS test_*.c)
foreach(file IN LISTS tests)
    opvet_test(${file} opvet_program opvet_registry)
endforeach()

target_compile_definitions(catalogue.manual PRIVATE ${plugin_dir})
add_custom_target(operators_page COMMAND catalogue.manual --write)
add_dependencies(manual operators_page)

opvet_add_plugin(mutants SOURCES mutants.c)
target_compile_definitions(mutants PRIVATE ${plugin_dir})
target_link_libraries(mutants PRIVATE ${CMAKE_DL_LIBS})
add_dependencies(catalogue.tightness mutants)
