add_library(traps MODULE traps.c)
target_link_libraries(traps PRIVATE surefoot)
set_target_properties(traps PROPERTIES LIBRARY_OUTPUT_DIRECTORY ${CMAKE_CURRENT_BINARY_DIR})
