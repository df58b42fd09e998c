find_library(LIBIBERTY libiberty.a REQUIRED)

file(GLOB report_sources CONFIGURE_DEPENDS *.c)
add_library(surefoot_report STATIC ${report_sources})
target_link_libraries(surefoot_report PUBLIC surefoot_common surefoot_jfr ${LIBIBERTY})
# libiberty's headers declare basename() themselves unless told that libc has it.
target_compile_definitions(surefoot_report PUBLIC HAVE_DECL_BASENAME=1)
set_target_properties(surefoot_report PROPERTIES ARCHIVE_OUTPUT_DIRECTORY ${CMAKE_CURRENT_BINARY_DIR})
