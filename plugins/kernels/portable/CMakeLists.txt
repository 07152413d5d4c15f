opvet_builtin_plugin(portable SOURCES map.c portable.c program.c sum.c)
file(GLOB texts CONFIGURE_DEPENDS RELATIVE ${CMAKE_CURRENT_SOURCE_DIR} source/* formulas/*)
opvet_embed(${plugin} sources.h ${texts})
