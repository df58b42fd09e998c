file(GLOB crash_sources CONFIGURE_DEPENDS *.c)
add_library(surefoot_crash OBJECT ${crash_sources})
target_link_libraries(surefoot_crash PUBLIC surefoot_sampling PRIVATE surefoot_chain surefoot_internals)
# See own_memory.h.
foreach(function malloc calloc realloc free strdup strndup asprintf __asprintf_chk qsort)
  target_link_options(surefoot_crash INTERFACE LINKER:--wrap=${function})
endforeach()
