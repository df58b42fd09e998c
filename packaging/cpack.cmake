# A tarball and a .deb of the same tree.
set(CPACK_GENERATOR TGZ DEB)
set(CPACK_PACKAGE_FILE_NAME surefoot-${PROJECT_VERSION}-linux-${CMAKE_SYSTEM_PROCESSOR})
set(CPACK_PACKAGE_DESCRIPTION [[
A C library that takes the Java and native stack of any thread of a HotSpot
JVM, and a profiler and a crash reporter that are built on it.]])
set(CPACK_PRE_BUILD_SCRIPTS ${CMAKE_CURRENT_SOURCE_DIR}/before_packing.cmake)
set(CPACK_STRIP_PROGRAM ${CMAKE_STRIP})
set(CPACK_INSTALL_DEFAULT_DIRECTORY_PERMISSIONS
    OWNER_READ OWNER_WRITE OWNER_EXECUTE GROUP_READ GROUP_EXECUTE WORLD_READ WORLD_EXECUTE)
set(CPACK_VERBATIM_VARIABLES ON)

# A .deb must name someone. The domain is reserved, so mail to it reaches nobody.
set(CPACK_PACKAGE_CONTACT "Surefoot <surefoot@example.invalid>" CACHE STRING "The .deb's maintainer")
set(CPACK_DEBIAN_FILE_NAME DEB-DEFAULT)
# CPack would make these two itself, but with a warning that the agent has no soname.
get_target_property(soversion surefoot SOVERSION)
set(control ${CMAKE_CURRENT_BINARY_DIR}/control)
file(WRITE ${control}/shlibs "libsurefoot ${soversion} surefoot (>= ${PROJECT_VERSION})\n")
file(WRITE ${control}/triggers "activate-noawait ldconfig\n")
set(CPACK_DEBIAN_PACKAGE_CONTROL_EXTRA ${control}/shlibs ${control}/triggers)
set(CPACK_DEBIAN_PACKAGE_CONTROL_STRICT_PERMISSION ON)
if(OLD_GLIBC)
  set(CPACK_DEBIAN_PACKAGE_DEPENDS "libc6 (>= 2.17)")
else()
  set(CPACK_DEBIAN_PACKAGE_SHLIBDEPS ON)
endif()
include(CPack)
