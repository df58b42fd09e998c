find_library(ZYDIS_LIBRARY Zydis REQUIRED)
add_library(stepping MODULE continuations.c natives.c owners.c path.c stepper.c)
target_compile_options(stepping PRIVATE -O2 -fomit-frame-pointer)
# For test_lazy_binding. As a link option it would come before the -z now that surefoot adds.
target_link_libraries(stepping PRIVATE surefoot ${ZYDIS_LIBRARY} -Wl,-z,lazy)
set_target_properties(stepping PROPERTIES LIBRARY_OUTPUT_DIRECTORY ${CMAKE_CURRENT_BINARY_DIR})
