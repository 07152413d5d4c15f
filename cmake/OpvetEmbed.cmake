# opvet_embed(TARGET HEADER file...)
#
# Writes a header for the target, with each file as a string: source/map.cl becomes SOURCE_MAP. The
# string starts with a #line, so that a compiler's log names the file. It is written while CMake
# configures, so that linters find it, and an edit to a file makes CMake configure again.
function(opvet_embed target header)
    set(macros "/* Made by opvet_embed. */\n#pragma once\n")
    foreach(path IN LISTS ARGN)
        set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS ${path})
        file(READ ${path} text)
        set(text "#line 1 \"${path}\"\n${text}")
        string(REPLACE "\\" "\\\\" text "${text}")
        string(REPLACE "\"" "\\\"" text "${text}")
        string(REPLACE "\n" "\\n\" \\\n    \"" text "${text}")
        string(REGEX REPLACE "\\.[a-z]+$" "" name ${path})
        string(MAKE_C_IDENTIFIER ${name} name)
        string(TOUPPER ${name} name)
        string(APPEND macros "\n#define ${name} \\\n    \"${text}\"\n")
    endforeach()
    set(made ${CMAKE_CURRENT_BINARY_DIR}/${header})
    file(WRITE ${made}.new "${macros}")
    configure_file(${made}.new ${made} COPYONLY)
    target_include_directories(${target} SYSTEM PRIVATE ${CMAKE_CURRENT_BINARY_DIR})
endfunction()
