opvet_builtin_plugin(cpu SOURCES call.c cpu.c memory.c registers.c stream.c timing.c)
target_link_libraries(${plugin} PRIVATE opvet_plugin_common)

foreach(isa IN LISTS OPVET_ISAS)
    add_library(opvet_cpu_stream_${isa} OBJECT stream.c)
    set_target_properties(opvet_cpu_stream_${isa} PROPERTIES POSITION_INDEPENDENT_CODE ON
                                                       C_VISIBILITY_PRESET hidden)
    target_compile_definitions(opvet_cpu_stream_${isa} PRIVATE OPVET_BUILD_${isa})
    target_compile_options(opvet_cpu_stream_${isa} PRIVATE ${OPVET_FLAGS_${isa}})
    target_link_libraries(opvet_cpu_stream_${isa} PRIVATE opvet::headers)
    target_sources(${plugin} PRIVATE $<TARGET_OBJECTS:opvet_cpu_stream_${isa}>)
endforeach()
