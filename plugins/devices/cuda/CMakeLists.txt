file(GLOB sources CONFIGURE_DEPENDS *.c)
opvet_builtin_plugin(cuda SOURCES ${sources})
opvet_embed(${plugin} sources.h source/prelude.cu source/tools.ptx)
target_link_libraries(${plugin} PRIVATE opvet_plugin_common)
