set(CMAKE_LIBRARY_OUTPUT_DIRECTORY ${CMAKE_CURRENT_BINARY_DIR})

add_library(ticker OBJECT harness/ticker.c)
target_include_directories(ticker INTERFACE harness)
target_link_libraries(ticker INTERFACE rt)

add_library(
  harness MODULE
  harness/agent.c harness/calls.c harness/damage.c harness/fuzz.c harness/judge.c
  harness/methods.c harness/names.c harness/storm.c harness/walkers.c)
target_link_libraries(harness PRIVATE surefoot ticker ${CMAKE_DL_LIBS} pthread)

add_library(turns MODULE turns/turns.c)
target_link_libraries(turns PRIVATE surefoot::jni)
