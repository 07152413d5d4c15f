# Run by CPack on the files that it is about to pack: Debian keeps two of them in its own way.
set(share "${CPACK_TEMPORARY_DIRECTORY}${CPACK_PACKAGING_INSTALL_PREFIX}/share")
file(RENAME "${share}/zsh/site-functions" "${share}/zsh/vendor-completions")
if(EXISTS "${share}/man/man1/opvet.1")
    execute_process(COMMAND gzip -9n "${share}/man/man1/opvet.1")
endif()
