# Copies gain nothing from a build for each instruction set.
file(GLOB sources CONFIGURE_DEPENDS *.c)
opvet_builtin_plugin(movement SOURCES ${sources})
