file(GLOB sources CONFIGURE_DEPENDS *.c)
opvet_builtin_plugin(cuda SOURCES ${sources})
opvet_embed(cuda sources.h source/prelude.cu source/tools.ptx)
target_link_libraries(cuda PRIVATE opvet_plugin_common)
