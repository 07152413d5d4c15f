add_library(opvet_trial STATIC support/trial.c)
target_include_directories(opvet_trial PRIVATE ${PROJECT_SOURCE_DIR}/tests)
target_link_libraries(opvet_trial PUBLIC opvet_judge opvet_registry PkgConfig::CMOCKA ${CMAKE_DL_LIBS})

# opvet_plugin_test(FILE plugins...): the test loads those plugins.
function(opvet_plugin_test file)
    opvet_test(${CMAKE_CURRENT_SOURCE_DIR}/${file} opvet_trial)
    string(REGEX REPLACE "test_(.*)\\.c$" "\\1" name plugins/${file})
    string(REPLACE "/" "." name ${name})
    add_dependencies(${name} ${ARGN})
endfunction()

# test_NAME.c, or each test in the folder NAME, is for the plugin NAME.
file(GLOB files CONFIGURE_DEPENDS RELATIVE ${CMAKE_CURRENT_SOURCE_DIR} test_*.c */test_*.c)
foreach(file IN LISTS files)
    string(REGEX REPLACE "^test_|/.*|\\.c$" "" plugin ${file})
    if(TARGET ${plugin})
        opvet_plugin_test(${file} ${plugin})
    endif()
endforeach()

opvet_add_plugin(kit_probe VARIANTS SOURCES kit/probe.c)
opvet_plugin_test(kit/test_convert.c kit_probe)
opvet_plugin_test(kit/test_math.c kit_probe)

opvet_add_plugin(squash_c VARIANTS SOURCES examples/squash.c)
opvet_plugin_test(kit/test_elementwise.c squash_c)

# Sanitizers need one runtime, and the C++ compiler may not be of the C compiler's family.
include(CheckLanguage)
check_language(CXX)
if(CMAKE_CXX_COMPILER AND NOT OPVET_SANITIZE)
    enable_language(CXX)
    set(CMAKE_CXX_STANDARD 17)
    # From here on, without the warnings that only C has.
    get_directory_property(options COMPILE_OPTIONS)
    list(FILTER options EXCLUDE REGEX "-prototypes$")
    set_directory_properties(PROPERTIES COMPILE_OPTIONS "${options}")
    opvet_add_plugin(squash_cpp VARIANTS SOURCES examples/squash.cpp)
    add_dependencies(plugins.kit.elementwise squash_cpp)
    target_compile_definitions(plugins.kit.elementwise PRIVATE HAS_CPP_EXAMPLE)
endif()
