# opvet_add_plugin(TARGET [VARIANTS] [OUTPUT_NAME name] SOURCES file... [LIBRARIES library...])
#
# Builds TARGET.so, or name.so. With VARIANTS, on x86-64, the sources are compiled again for AVX2 and
# for AVX-512, and opvet chooses among the builds at run time. Every build gets the headers and flags
# of LIBRARIES. A project that names no build type gets optimised plugins.

# Compilers differ on fusing a*b+c, and inputs must be the same bits everywhere. Without errno and
# traps, loops with sqrt and with conditions vectorise; results do not change.
set(OPVET_MATH_FLAGS -ffp-contract=off -fno-math-errno -fno-trapping-math CACHE INTERNAL "")

if(CMAKE_SYSTEM_PROCESSOR MATCHES "x86_64|AMD64")
    set(OPVET_ISAS AVX2 AVX512 CACHE INTERNAL "")
else()
    set(OPVET_ISAS "" CACHE INTERNAL "")
endif()
set(OPVET_FLAGS_AVX2 -mavx2 -mfma -mf16c CACHE INTERNAL "")
set(OPVET_FLAGS_AVX512 ${OPVET_FLAGS_AVX2} -mavx512f -mavx512bw -mavx512dq -mavx512vl
    -mprefer-vector-width=512 CACHE INTERNAL "")

function(opvet_add_plugin name)
    cmake_parse_arguments(PARSE_ARGV 1 plugin "VARIANTS" "OUTPUT_NAME" "SOURCES;LIBRARIES")
    if(DEFINED plugin_UNPARSED_ARGUMENTS OR NOT DEFINED plugin_SOURCES)
        message(FATAL_ERROR "usage: opvet_add_plugin(TARGET [VARIANTS] [OUTPUT_NAME name] "
                            "SOURCES file... [LIBRARIES library...])")
    endif()
    add_library(${name} MODULE ${plugin_SOURCES})
    set_target_properties(${name} PROPERTIES PREFIX "")
    if(DEFINED plugin_OUTPUT_NAME)
        set_target_properties(${name} PROPERTIES OUTPUT_NAME ${plugin_OUTPUT_NAME})
    endif()
    target_link_libraries(${name} PRIVATE m)
    # A sanitizer's runtime lives in the program, so its symbols are undefined here.
    if(NOT OPVET_SANITIZE AND NOT CMAKE_C_FLAGS MATCHES "-fsanitize=")
        target_link_options(${name} PRIVATE LINKER:-z,defs)
    endif()

    set(builds ${name})
    if(plugin_VARIANTS)
        foreach(isa IN LISTS OPVET_ISAS)
            add_library(${name}_${isa} OBJECT ${plugin_SOURCES})
            target_compile_definitions(${name}_${isa} PRIVATE OPVET_BUILD_${isa})
            target_compile_options(${name}_${isa} PRIVATE ${OPVET_FLAGS_${isa}})
            target_compile_definitions(${name} PRIVATE OPVET_HAS_BUILDS)
            target_sources(${name} PRIVATE $<TARGET_OBJECTS:${name}_${isa}>)
            list(APPEND builds ${name}_${isa})
        endforeach()
    endif()
    foreach(build IN LISTS builds)
        set_target_properties(${build} PROPERTIES POSITION_INDEPENDENT_CODE ON
                              C_VISIBILITY_PRESET hidden CXX_VISIBILITY_PRESET hidden)
        target_compile_options(${build} PRIVATE ${OPVET_MATH_FLAGS} $<$<CONFIG:>:-O3>)
        target_link_libraries(${build} PRIVATE opvet::headers ${plugin_LIBRARIES})
    endforeach()
endfunction()
