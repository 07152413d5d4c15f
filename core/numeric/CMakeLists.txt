include(CheckLibraryExists)

opvet_layer(numeric opvet_base)

find_path(RANDOM123_INCLUDE_DIR Random123/philox.h REQUIRED)
set(isa_definitions "")

# A cross build seldom has SLEEF for its target, and libm gives sound references too.
find_path(SLEEF_INCLUDE_DIR sleef.h)
find_library(SLEEF_LIBRARY sleef)
if(SLEEF_INCLUDE_DIR AND SLEEF_LIBRARY AND CMAKE_SYSTEM_PROCESSOR MATCHES "x86_64|AMD64|aarch64")
    list(APPEND isa_definitions OPVET_HAS_SLEEF)
    target_link_libraries(opvet_numeric PRIVATE ${SLEEF_LIBRARY})
else()
    set(SLEEF_INCLUDE_DIR ${RANDOM123_INCLUDE_DIR})
    message(WARNING "No SLEEF (libsleef-dev): references will use the slower scalar libm")
endif()

# libmvec gained expm1, tanh, erf and erfc together, in glibc 2.35.
if(OPVET_ISAS)
    check_library_exists(mvec _ZGVeN8v_expm1 "" OPVET_HAS_LIBMVEC)
    target_compile_definitions(opvet_numeric PRIVATE OPVET_HAS_BUILDS)
endif()
if(OPVET_HAS_LIBMVEC)
    list(APPEND isa_definitions OPVET_HAS_LIBMVEC)
    target_link_libraries(opvet_numeric PRIVATE mvec)
endif()

file(GLOB isa_sources CONFIGURE_DEPENDS isa/*.c)
foreach(isa BASELINE ${OPVET_ISAS})
    string(TOLOWER ${isa} name)
    set(build opvet_numeric_${name})
    add_library(${build} OBJECT ${isa_sources})
    target_compile_definitions(${build} PRIVATE OPVET_BUILD_${isa} ${isa_definitions})
    target_compile_options(${build} PRIVATE ${OPVET_FLAGS_${isa}}
                           $<$<CONFIG:RelWithDebInfo>:-O3>)
    target_include_directories(${build} PRIVATE ${PROJECT_SOURCE_DIR}/core)
    # Last in the search, so that the host's /usr/include never hides a cross compiler's headers.
    target_compile_options(${build} PRIVATE "SHELL:-idirafter \"${RANDOM123_INCLUDE_DIR}\""
                                            "SHELL:-idirafter \"${SLEEF_INCLUDE_DIR}\"")
    target_link_libraries(${build} PRIVATE opvet::headers)
    target_sources(opvet_numeric PRIVATE $<TARGET_OBJECTS:${build}>)
endforeach()
