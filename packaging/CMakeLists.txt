# All that is installed beside the program and its plugins. What opvet or a plugin's build reads is
# in the build tree too, which thus serves as a prefix.

# Paths are from the source tree and from the prefix. An edit makes the next build copy it again.
function(opvet_provide source target)
    configure_file(${PROJECT_SOURCE_DIR}/${source} ${PROJECT_BINARY_DIR}/${target} ${ARGN})
    get_filename_component(folder ${target} DIRECTORY)
    install(FILES ${PROJECT_BINARY_DIR}/${target} DESTINATION ${folder})
endfunction()

install(DIRECTORY ../include/opvet DESTINATION include)
if(NOT PROJECT_BINARY_DIR STREQUAL PROJECT_SOURCE_DIR)
    file(CREATE_LINK ${PROJECT_SOURCE_DIR}/include ${PROJECT_BINARY_DIR}/include SYMBOLIC)
endif()

opvet_provide(conf/default.ini ${OPVET_DATA_DIR}/default.ini COPYONLY)
install(DIRECTORY ../conf/ DESTINATION ${OPVET_DATA_DIR} USE_SOURCE_PERMISSIONS)

foreach(file CMakeLists.txt my_operator.c my_operator.ini test_my_operator.c)
    opvet_provide(examples/template/${file} ${OPVET_DATA_DIR}/template/${file} COPYONLY)
endforeach()

set(package ${OPVET_DATA_DIR}/cmake)
opvet_provide(cmake/OpvetPlugin.cmake ${package}/OpvetPlugin.cmake COPYONLY)
opvet_provide(packaging/opvet-config.cmake.in ${package}/opvet-config.cmake @ONLY)
include(CMakePackageConfigHelpers)
write_basic_package_version_file(${PROJECT_BINARY_DIR}/${package}/opvet-config-version.cmake
                                 COMPATIBILITY AnyNewerVersion)
install(FILES ${PROJECT_BINARY_DIR}/${package}/opvet-config-version.cmake DESTINATION ${package})

list(JOIN OPVET_MATH_FLAGS " " math_flags)
opvet_provide(packaging/opvet.pc.in share/pkgconfig/opvet.pc @ONLY)

install(FILES opvet.bash DESTINATION share/bash-completion/completions RENAME opvet)
install(FILES opvet.zsh DESTINATION share/zsh/site-functions RENAME _opvet)

install(FILES ../README.md DESTINATION share/doc/opvet)
install(DIRECTORY ../docs ../examples DESTINATION share/doc/opvet PATTERN build EXCLUDE)
# The manual links to conf/.
file(CREATE_LINK ../../opvet ${CMAKE_CURRENT_BINARY_DIR}/conf SYMBOLIC)
install(FILES ${CMAKE_CURRENT_BINARY_DIR}/conf DESTINATION share/doc/opvet)
