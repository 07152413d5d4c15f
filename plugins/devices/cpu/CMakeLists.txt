opvet_builtin_plugin(cpu SOURCES call.c cpu.c memory.c registers.c)
target_link_libraries(cpu PRIVATE opvet_plugin_common)
