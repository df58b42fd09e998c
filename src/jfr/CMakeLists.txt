find_library(LIBIBERTY libiberty.a REQUIRED)

file(GLOB jfr_sources CONFIGURE_DEPENDS *.c)
add_library(surefoot_jfr STATIC ${jfr_sources})
target_include_directories(surefoot_jfr PUBLIC ${PROJECT_SOURCE_DIR}/src)
target_link_libraries(surefoot_jfr PUBLIC surefoot_common ${LIBIBERTY})
# libiberty's headers declare basename() themselves unless told that libc has it.
target_compile_definitions(surefoot_jfr PUBLIC HAVE_DECL_BASENAME=1)
set_target_properties(surefoot_jfr PROPERTIES ARCHIVE_OUTPUT_DIRECTORY ${CMAKE_CURRENT_BINARY_DIR})
