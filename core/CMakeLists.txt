# opvet_layer(NAME [libraries...]) builds the folder NAME as the library opvet_NAME.
function(opvet_layer name)
    file(GLOB sources CONFIGURE_DEPENDS ${PROJECT_SOURCE_DIR}/core/${name}/*.c)
    add_library(opvet_${name} STATIC ${sources})
    target_include_directories(opvet_${name} PUBLIC ${PROJECT_SOURCE_DIR}/core)
    target_link_libraries(opvet_${name} PUBLIC opvet::headers ${ARGN})
endfunction()

opvet_layer(base Threads::Threads m)
add_subdirectory(numeric)
opvet_layer(expr opvet_base)
opvet_layer(model opvet_numeric)
opvet_layer(registry opvet_model ${CMAKE_DL_LIBS})
opvet_layer(data opvet_model)
