# v1/ is what version 1 promised: its headers, a plugin written on them, and a file of results.
# Nothing in it may change.
add_library(abi_v1 MODULE v1/plugin.c)
set_target_properties(abi_v1 PROPERTIES PREFIX "" OUTPUT_NAME frozen
                      LIBRARY_OUTPUT_DIRECTORY $<1:${CMAKE_CURRENT_BINARY_DIR}>)

opvet_test(${CMAKE_CURRENT_SOURCE_DIR}/test_frozen.c opvet_program)
add_dependencies(abi.frozen abi_v1)
