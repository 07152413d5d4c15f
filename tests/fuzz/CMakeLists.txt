# Each fuzz_NAME.c is one libFuzzer program, which run.sh builds.
file(GLOB harnesses CONFIGURE_DEPENDS fuzz_*.c)
foreach(file IN LISTS harnesses)
    get_filename_component(name ${file} NAME_WE)
    add_executable(${name} ${file})
    target_link_libraries(${name} PRIVATE opvet_config opvet_data opvet_expr opvet_report)
    target_link_options(${name} PRIVATE -fsanitize=fuzzer)
endforeach()

if(CMAKE_C_FLAGS MATCHES "-fsanitize=fuzzer")
    target_compile_definitions(opvet_base PRIVATE OPVET_EXACT_ARENAS)
endif()
