opvet_test(${CMAKE_CURRENT_SOURCE_DIR}/test_cpu.c opvet_registry ${CMAKE_DL_LIBS})
target_compile_definitions(devices.cpu PRIVATE CPU_PLUGIN="$<TARGET_FILE:cpu>")
add_dependencies(devices.cpu cpu)
add_subdirectory(cuda)
