set(CMAKE_LIBRARY_OUTPUT_DIRECTORY ${CMAKE_CURRENT_BINARY_DIR})

add_library(tiny_profiler MODULE tiny_profiler.c)
target_link_libraries(tiny_profiler PRIVATE surefoot)
