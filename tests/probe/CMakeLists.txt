set(CMAKE_LIBRARY_OUTPUT_DIRECTORY ${CMAKE_CURRENT_BINARY_DIR})

add_library(probe MODULE churn.c init.c natives.c record.c sources.c visits.c walk.c)
target_link_libraries(probe PRIVATE surefoot ticker ${CMAKE_DL_LIBS} pthread)
# Every call in the source is a frame on the stack, and none of them has a frame pointer.
target_compile_options(probe PRIVATE -fomit-frame-pointer -fno-optimize-sibling-calls)

add_library(refusal MODULE refusal.c)
target_link_libraries(refusal PRIVATE surefoot ${CMAKE_DL_LIBS})
