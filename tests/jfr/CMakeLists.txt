add_executable(jfr_driver driver.c faults.c scenes.c)
target_link_libraries(jfr_driver PRIVATE surefoot_jfr)
foreach(function pwrite clock_gettime malloc calloc realloc free)
  target_link_options(jfr_driver PRIVATE LINKER:--wrap=${function})
endforeach()
set_target_properties(jfr_driver PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${CMAKE_CURRENT_BINARY_DIR})

add_executable(jfr_wide wide.c)
target_link_libraries(jfr_wide PRIVATE surefoot_jfr)
set_target_properties(jfr_wide PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${CMAKE_CURRENT_BINARY_DIR})

add_library(cut_while_mapped SHARED cut_while_mapped.c)
set_target_properties(cut_while_mapped PROPERTIES LIBRARY_OUTPUT_DIRECTORY ${CMAKE_CURRENT_BINARY_DIR})
