# With a toolkit: the check of the plugin's declarations, and a double of the driver in double/.
# Without one the tests that need it skip.
option(OPVET_TEST_CUDA "Test with the CUDA toolkit, where there is one" ON)
find_program(OPVET_NVCC nvcc HINTS ENV CUDA_HOME ENV CUDA_PATH PATHS /usr/local/cuda
             PATH_SUFFIXES bin)
set(toolkit "")
if(OPVET_TEST_CUDA AND OPVET_NVCC AND NOT CMAKE_CROSSCOMPILING)
    get_filename_component(toolkit ${OPVET_NVCC} REALPATH)
    get_filename_component(toolkit ${toolkit}/../.. ABSOLUTE)
    if(EXISTS ${toolkit}/include/cuda.h AND EXISTS ${toolkit}/include/nvrtc.h)
        file(STRINGS ${toolkit}/include/cuda.h is_13 REGEX "^#define CUDA_VERSION 13")
    endif()
    if(NOT is_13)
        set(toolkit "")
    endif()
endif()

file(GLOB tests CONFIGURE_DEPENDS test_*.c)
foreach(file IN LISTS tests)
    opvet_test(${file} opvet_program)
    string(REGEX REPLACE ".*/test_(.*)\\.c$" "devices.cuda.\\1" name ${file})
    target_compile_definitions(${name} PRIVATE TOOLKIT="${toolkit}"
                                               DOUBLE_DIR="${CMAKE_CURRENT_BINARY_DIR}/double")
    set_tests_properties(${name} PROPERTIES SKIP_RETURN_CODE 77)
    if(toolkit)
        add_dependencies(${name} cuda_declarations cudart_double)
    endif()
endforeach()
if(NOT toolkit)
    message(STATUS "There is no CUDA 13 toolkit, so most tests of CUDA will skip")
    return()
endif()

add_library(cuda_declarations OBJECT declarations.c)
target_include_directories(cuda_declarations PRIVATE ${PROJECT_SOURCE_DIR}/plugins)

add_library(cuda_double SHARED double/driver.c double/memory.c double/module.c
                               double/ptx_compute.c double/ptx_parse.c double/ptx_run.c)
set_target_properties(cuda_double PROPERTIES OUTPUT_NAME cuda SOVERSION 1)
target_link_libraries(cuda_double PRIVATE m)
target_link_options(cuda_double PRIVATE LINKER:-Bsymbolic)

add_library(cudart_double SHARED double/runtime.c)
set_target_properties(cudart_double PROPERTIES OUTPUT_NAME cudart SOVERSION 13)
target_link_libraries(cudart_double PRIVATE cuda_double)
target_link_options(cudart_double PRIVATE LINKER:--default-symver)

foreach(target cuda_declarations cuda_double cudart_double)
    target_include_directories(${target} SYSTEM PRIVATE ${toolkit}/include)
    set_target_properties(${target} PROPERTIES
                          LIBRARY_OUTPUT_DIRECTORY $<1:${CMAKE_CURRENT_BINARY_DIR}/double>)
endforeach()
# The interpreter checks every access itself, and a sanitizer would make it many times slower.
set_source_files_properties(double/ptx_compute.c double/ptx_run.c PROPERTIES
                            COMPILE_OPTIONS "-O2;-fno-sanitize=all;-frounding-math;-ftrapping-math")
