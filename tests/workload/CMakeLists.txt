add_library(workload MODULE workload.c)
target_link_libraries(workload PRIVATE jni_headers pthread)
set_target_properties(workload PROPERTIES LIBRARY_OUTPUT_DIRECTORY ${CMAKE_CURRENT_BINARY_DIR})
