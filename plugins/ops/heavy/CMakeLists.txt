# CBLAS is loaded by the first kernel that needs it: linked, it would slow the start of every worker.
file(GLOB sources CONFIGURE_DEPENDS *.c)
opvet_builtin_plugin(heavy VARIANTS SOURCES ${sources})
target_link_libraries(${plugin} PRIVATE ${CMAKE_DL_LIBS})
