# opvet_layer(NAME [libraries...]) builds the folder NAME as the library opvet_NAME.
function(opvet_layer name)
    file(GLOB sources CONFIGURE_DEPENDS ${PROJECT_SOURCE_DIR}/core/${name}/*.c)
    add_library(opvet_${name} STATIC ${sources})
    target_include_directories(opvet_${name} PUBLIC ${PROJECT_SOURCE_DIR}/core)
    target_link_libraries(opvet_${name} PUBLIC opvet::headers ${ARGN})
endfunction()

opvet_layer(base Threads::Threads m)
add_subdirectory(numeric)
opvet_layer(expr opvet_base)
opvet_layer(stats opvet_base)
opvet_layer(search opvet_base)
opvet_layer(model opvet_numeric opvet_stats)
opvet_layer(registry opvet_model ${CMAKE_DL_LIBS})
opvet_layer(data opvet_model)

pkg_check_modules(INIH REQUIRED IMPORTED_TARGET inih)
opvet_layer(config opvet_model PkgConfig::INIH)
target_compile_definitions(opvet_config PUBLIC OPVET_DATA_DIR="${OPVET_DATA_DIR}"
                                               OPVET_PLUGIN_DIR="${OPVET_PLUGIN_DIR}")
opvet_layer(judge opvet_model)
opvet_layer(plan opvet_expr opvet_registry opvet_data)
opvet_layer(conform opvet_judge opvet_plan)
opvet_layer(supervisor opvet_model ${CMAKE_DL_LIBS})

pkg_check_modules(JANSSON REQUIRED IMPORTED_TARGET jansson)
opvet_layer(worker opvet_config opvet_conform PkgConfig::JANSSON)
opvet_layer(report opvet_model PkgConfig::JANSSON)
target_compile_definitions(opvet_report PUBLIC OPVET_VERSION="${PROJECT_VERSION}")
include(${PROJECT_SOURCE_DIR}/cmake/OpvetEmbed.cmake)
opvet_embed(opvet_report page_files.h report/page/frame.html report/page/style.css
            report/page/charts.js report/page/sections.js)
opvet_layer(driver opvet_config opvet_plan opvet_report opvet_search opvet_supervisor)

file(GLOB cli_sources CONFIGURE_DEPENDS cli/*.c)
add_executable(opvet ${cli_sources})
target_link_libraries(opvet PRIVATE opvet_driver opvet_worker)
# $<1:...> keeps a multi-configuration generator from adding a folder of its own.
set_target_properties(opvet PROPERTIES RUNTIME_OUTPUT_DIRECTORY $<1:${PROJECT_BINARY_DIR}/bin>)
add_executable(opvet::opvet ALIAS opvet)
install(TARGETS opvet RUNTIME DESTINATION bin)

# The program writes its own man page, from its tables.
if(NOT CMAKE_CROSSCOMPILING OR CMAKE_CROSSCOMPILING_EMULATOR)
    set(page ${PROJECT_BINARY_DIR}/share/man/man1/opvet.1)
    file(MAKE_DIRECTORY ${PROJECT_BINARY_DIR}/share/man/man1)
    add_custom_command(OUTPUT ${page} COMMAND opvet __man > ${page} DEPENDS opvet VERBATIM)
    add_custom_target(opvet_man_page ALL DEPENDS ${page})
    install(FILES ${page} DESTINATION share/man/man1)
endif()
