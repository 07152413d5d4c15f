# What several device plugins share. Each takes the files that it uses.
pkg_check_modules(FFI REQUIRED IMPORTED_TARGET GLOBAL libffi)
file(GLOB sources CONFIGURE_DEPENDS *.c)
add_library(opvet_plugin_common STATIC ${sources})
set_target_properties(opvet_plugin_common PROPERTIES POSITION_INDEPENDENT_CODE ON
                                                     C_VISIBILITY_PRESET hidden)
target_include_directories(opvet_plugin_common PUBLIC ${PROJECT_SOURCE_DIR}/plugins)
target_link_libraries(opvet_plugin_common PUBLIC opvet::headers PkgConfig::FFI ${CMAKE_DL_LIBS})
