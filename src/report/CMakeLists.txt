find_library(LIBIBERTY libiberty.a REQUIRED)
find_library(NANOPB libprotobuf-nanopb.a REQUIRED)
find_library(ZLIB libz.a REQUIRED)

set(embed_viewer ${PROJECT_SOURCE_DIR}/scripts/embed_viewer.py)
set(viewer ${PROJECT_SOURCE_DIR}/viewer)
file(GLOB viewer_sources CONFIGURE_DEPENDS ${viewer}/*.js ${viewer}/*.css ${viewer}/*.html)
add_custom_command(OUTPUT viewer.c DEPENDS ${embed_viewer} ${viewer_sources}
                   COMMAND ${Python_EXECUTABLE} ${embed_viewer} ${viewer} viewer.c VERBATIM)

file(GLOB report_sources CONFIGURE_DEPENDS *.c)
add_library(surefoot_report STATIC ${report_sources} viewer.c)
target_link_libraries(surefoot_report PUBLIC surefoot_common surefoot_jfr ${LIBIBERTY} ${NANOPB} ${ZLIB})
# libiberty's headers declare basename() themselves unless told that libc has it.
target_compile_definitions(surefoot_report PUBLIC HAVE_DECL_BASENAME=1)
set_target_properties(surefoot_report PROPERTIES ARCHIVE_OUTPUT_DIRECTORY ${CMAKE_CURRENT_BINARY_DIR})
