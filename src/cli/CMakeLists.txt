find_library(ZLIB libz.a REQUIRED)
find_library(LIBDW libdw.a REQUIRED)
find_library(LIBELF libelf.a REQUIRED)
# libdw can open compressed files.
find_library(LZMA liblzma.a REQUIRED)
find_library(BZIP2 libbz2.a REQUIRED)

file(GLOB cli_sources CONFIGURE_DEPENDS *.c)
add_executable(surefoot_cli ${cli_sources})
# libdw takes locks, which are not in libc before glibc 2.34.
target_link_libraries(surefoot_cli PRIVATE surefoot_report ${LIBDW} ${LIBELF} ${LZMA} ${BZIP2} ${ZLIB}
                                           pthread)
target_compile_definitions(surefoot_cli PRIVATE SUREFOOT_VERSION="${PROJECT_VERSION}")
set_target_properties(surefoot_cli PROPERTIES OUTPUT_NAME surefoot)

# Where it looks for the agent. The others serve build/, and a tree that a packager has rearranged.
file(RELATIVE_PATH installed ${CMAKE_INSTALL_FULL_BINDIR} ${CMAKE_INSTALL_FULL_LIBDIR})
string(REPLACE ppc powerpc multiarch ${CMAKE_SYSTEM_PROCESSOR}-linux-gnu)
set(folders ${installed} ../lib ../lib64 ../lib/${multiarch})
list(JOIN folders [[","]] folders)
set_property(SOURCE inject.c PROPERTY COMPILE_DEFINITIONS SUREFOOT_AGENT_FOLDERS="${folders}")
