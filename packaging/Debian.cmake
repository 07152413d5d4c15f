# `cpack` in the build folder makes opvet_VERSION_ARCHITECTURE.deb.
set(CPACK_GENERATOR DEB)
set(CPACK_VERBATIM_VARIABLES ON)
set(CPACK_STRIP_FILES ON)
set(CPACK_DEBIAN_FILE_NAME DEB-DEFAULT)
set(CPACK_DEBIAN_PACKAGE_SECTION devel)
set(CPACK_PACKAGE_CONTACT "The opvet project" CACHE STRING "The Maintainer of the .deb")
set(CPACK_PACKAGE_DESCRIPTION_SUMMARY "checks, times and tunes tensor kernels")
set(CPACK_PACKAGE_DESCRIPTION
    "opvet builds a kernel, launches it on thousands of generated inputs, and
compares its output with a float64 reference. This package holds the
program, its operators and devices, and the headers for further plugins.")

# dpkg-shlibdeps finds the libraries that are linked. It can't see the BLAS that matrix products
# open, nor the compiler of users' kernels. A device's driver is needed only by those who use it.
set(CPACK_DEBIAN_PACKAGE_SHLIBDEPS ON)
set(CPACK_DEBIAN_PACKAGE_DEPENDS
    "libopenblas0 | libblas.so.3, gcc | c-compiler, libc6-dev | libc-dev")
set(CPACK_DEBIAN_PACKAGE_RECOMMENDS
    "g++ | c++-compiler, cmake, make, pkg-config, libcmocka-dev, ocl-icd-libopencl1 | libopencl1")
set(CPACK_DEBIAN_PACKAGE_SUGGESTS "pocl-opencl-icd | opencl-icd, gdb, valgrind")

set(CPACK_PRE_BUILD_SCRIPTS ${CMAKE_CURRENT_LIST_DIR}/DebianLayout.cmake)
set(CPACK_INSTALL_DEFAULT_DIRECTORY_PERMISSIONS OWNER_READ OWNER_WRITE OWNER_EXECUTE
    GROUP_READ GROUP_EXECUTE WORLD_READ WORLD_EXECUTE)
include(CPack)
