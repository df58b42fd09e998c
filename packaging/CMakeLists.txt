# What is installed. No file holds the prefix, so the tree can be moved. See docs/install.md.
include(CMakePackageConfigHelpers)

install(TARGETS surefoot surefoot_static EXPORT surefoot-targets
        INCLUDES DESTINATION ${CMAKE_INSTALL_INCLUDEDIR})
install(DIRECTORY ${PROJECT_SOURCE_DIR}/include/surefoot TYPE INCLUDE)

# Any other release of GCC would refuse the archive for its LTO code, even in a link without LTO.
string(CONFIGURE [[
  set(archive "@CMAKE_INSTALL_LIBDIR@/$<TARGET_FILE_NAME:surefoot_static>")
  cmake_path(ABSOLUTE_PATH archive BASE_DIRECTORY "${CMAKE_INSTALL_PREFIX}/")
  execute_process(COMMAND "@CMAKE_OBJCOPY@" -R .gnu.lto_* -R .gnu.debuglto_* "$ENV{DESTDIR}${archive}"
                  COMMAND_ERROR_IS_FATAL ANY)]] remove_lto @ONLY)
install(CODE "${remove_lto}")

set(cmake_folder ${CMAKE_INSTALL_LIBDIR}/cmake/surefoot)
install(EXPORT surefoot-targets NAMESPACE surefoot:: DESTINATION ${cmake_folder})
write_basic_package_version_file(surefoot-config-version.cmake COMPATIBILITY SameMajorVersion)
install(FILES surefoot-config.cmake ${PROJECT_SOURCE_DIR}/cmake/surefoot-jni.cmake
              ${CMAKE_CURRENT_BINARY_DIR}/surefoot-config-version.cmake DESTINATION ${cmake_folder})

file(RELATIVE_PATH headers_from_lib ${CMAKE_INSTALL_FULL_LIBDIR} ${CMAKE_INSTALL_FULL_INCLUDEDIR})
configure_file(surefoot.pc.in surefoot.pc @ONLY)
install(FILES ${CMAKE_CURRENT_BINARY_DIR}/surefoot.pc DESTINATION ${CMAKE_INSTALL_LIBDIR}/pkgconfig)

if(SUREFOOT_PROFILER)
  install(TARGETS surefoot_cli surefoot-agent LIBRARY DESTINATION ${CMAKE_INSTALL_LIBDIR})
  install(FILES ${PROJECT_BINARY_DIR}/lib/surefoot.jar TYPE LIB)
  include(manuals.cmake)
  include(notices.cmake)
endif()
if(PROJECT_IS_TOP_LEVEL)
  include(cpack.cmake)
endif()
