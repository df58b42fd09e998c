# Only for clang-tidy: the test builds the library itself.
add_library(crunch OBJECT EXCLUDE_FROM_ALL crunch.c)
target_link_libraries(crunch PRIVATE surefoot::jni)
