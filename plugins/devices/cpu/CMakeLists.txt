pkg_check_modules(FFI REQUIRED IMPORTED_TARGET libffi)
opvet_builtin_plugin(cpu SOURCES build.c call.c cpu.c memory.c registers.c symbol.c)
target_link_libraries(cpu PRIVATE PkgConfig::FFI ${CMAKE_DL_LIBS})
