set(CMAKE_LIBRARY_OUTPUT_DIRECTORY ${CMAKE_CURRENT_BINARY_DIR})
set(CMAKE_ARCHIVE_OUTPUT_DIRECTORY ${CMAKE_CURRENT_BINARY_DIR})

# tests/hazarding.py links this archive with the walker, as it is or less one safeguard.
add_library(hazards STATIC entry.c garbage.c handlers.c injection.c loops.c others.c pinned.c
                           stacks.c starts.c upcalls.c)
target_link_libraries(hazards PRIVATE surefoot_static surefoot_internals)
target_include_directories(hazards PRIVATE ../probe ${PROJECT_SOURCE_DIR}/bench/harness)
target_compile_options(hazards PRIVATE -fno-optimize-sibling-calls -fno-plt)

add_library(lazy_tls MODULE lazy_tls.c)
