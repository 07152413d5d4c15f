# Only the headers are needed to build it: the ICD loader is opened when a test asks for OpenCL.
include(CheckIncludeFile)
if(NOT OPVET_HAS_OPENCL)
    unset(OPVET_HAS_OPENCL CACHE) # they may have been installed since
endif()
set(CMAKE_REQUIRED_QUIET ON)
check_include_file(CL/cl.h OPVET_HAS_OPENCL)
if(NOT OPVET_HAS_OPENCL)
    message(WARNING "CL/cl.h is missing, so there will be no OpenCL device")
    return()
endif()

file(GLOB sources CONFIGURE_DEPENDS *.c)
opvet_builtin_plugin(opencl SOURCES ${sources})
opvet_embed(${plugin} sources.h source/monitor.cl source/prelude.cl source/reorder.cl
            source/tools.cl)
target_link_libraries(${plugin} PRIVATE opvet_plugin_common)
