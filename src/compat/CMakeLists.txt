# Makes up for what the C library lacks. With glibc 2.34 or later it is empty.
add_library(surefoot_compat INTERFACE)
include(CheckSymbolExists)
set(CMAKE_REQUIRED_DEFINITIONS -D_GNU_SOURCE)

# This is the newest function that we use, so a library that has it has them all.
check_symbol_exists(closefrom unistd.h SUREFOOT_HAS_CLOSEFROM)
if(NOT SUREFOOT_HAS_CLOSEFROM)
  target_compile_options(surefoot_compat INTERFACE -include${CMAKE_CURRENT_SOURCE_DIR}/libc.h
                                                   -idirafter${CMAKE_CURRENT_SOURCE_DIR})
endif()

check_symbol_exists(__GLIBC__ features.h SUREFOOT_HAS_GLIBC)
if(NOT SUREFOOT_HAS_GLIBC)
  if(NOT CMAKE_SYSTEM_PROCESSOR STREQUAL x86_64)
    message(FATAL_ERROR "With musl, the agent builds only for x86-64: set SUREFOOT_PROFILER=OFF")
  endif()
  add_library(surefoot_musl OBJECT fortify.c x86_64/getcontext.c)
  set_target_properties(surefoot_musl PROPERTIES C_VISIBILITY_PRESET default)
  target_link_libraries(surefoot_compat INTERFACE surefoot_musl $<TARGET_OBJECTS:surefoot_musl>)
endif()
