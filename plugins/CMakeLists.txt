include(${PROJECT_SOURCE_DIR}/cmake/OpvetEmbed.cmake)

# Each folder under ops/, kernels/ and devices/ is one plugin.
function(opvet_builtin_plugin name)
    opvet_add_plugin(${name} ${ARGN})
    set_target_properties(${name} PROPERTIES
                          LIBRARY_OUTPUT_DIRECTORY $<1:${PROJECT_BINARY_DIR}/${OPVET_PLUGIN_DIR}>)
    install(TARGETS ${name} LIBRARY DESTINATION ${OPVET_PLUGIN_DIR})
endfunction()

file(GLOB operators CONFIGURE_DEPENDS RELATIVE ${CMAKE_CURRENT_SOURCE_DIR}/ops ops/*)
set(OPVET_OPERATORS "" CACHE STRING "The folders of plugins/ops to build. Default: all")
if(OPVET_OPERATORS)
    set(operators ${OPVET_OPERATORS})
endif()
foreach(operator IN LISTS operators)
    if(EXISTS ${CMAKE_CURRENT_SOURCE_DIR}/ops/${operator}/CMakeLists.txt)
        add_subdirectory(ops/${operator})
        continue()
    endif()
    file(GLOB sources CONFIGURE_DEPENDS ops/${operator}/*.c)
    opvet_builtin_plugin(${operator} VARIANTS SOURCES ${sources})
endforeach()

add_subdirectory(common)
add_subdirectory(devices/cpu)
add_subdirectory(devices/opencl)
add_subdirectory(devices/cuda)
add_subdirectory(kernels/portable)
