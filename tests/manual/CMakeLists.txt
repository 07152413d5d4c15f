# Each page is a test: docs/tuning.md becomes manual.tuning.
opvet_test_program(manual.page test_page.c opvet_program)

file(GLOB pages CONFIGURE_DEPENDS RELATIVE ${PROJECT_SOURCE_DIR} ${PROJECT_SOURCE_DIR}/docs/*.md)
foreach(page README.md ${pages})
    get_filename_component(name ${page} NAME_WE)
    add_test(NAME manual.${name} COMMAND manual.page ${page})
endforeach()
add_dependencies(manual.page opvet_man_page)
