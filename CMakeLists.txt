cmake_minimum_required(VERSION 4.4)
project(surefoot VERSION 0.1.0 LANGUAGES C ASM DESCRIPTION "Stack walker and profiler for the JVM")

option(SUREFOOT_WERROR "Treat warnings as errors" OFF)
option(SUREFOOT_PROFILER "Build the agent, the jar and the command too" ${PROJECT_IS_TOP_LEVEL})
option(SUREFOOT_INSTALL "Have rules to install Surefoot" ${PROJECT_IS_TOP_LEVEL})
option(SUREFOOT_DEV "Build the C parts of the tests and the benchmark too" OFF)

if(PROJECT_IS_TOP_LEVEL)
  if(NOT CMAKE_BUILD_TYPE)
    set(CMAKE_BUILD_TYPE RelWithDebInfo CACHE STRING "" FORCE)
  endif()
  set(CMAKE_C_STANDARD 23 CACHE STRING "")
  set(CMAKE_EXPORT_COMPILE_COMMANDS ON)
else()
  # These reach only our own folders. A walk's bound on its stack holds only for optimised code.
  set(CMAKE_C_STANDARD 11)
  add_compile_options(-O2)
endif()
set(CMAKE_C_STANDARD_REQUIRED ON)
set(CMAKE_C_EXTENSIONS ON)
set(CMAKE_C_VISIBILITY_PRESET hidden)
set(CMAKE_POSITION_INDEPENDENT_CODE ON)
set(CMAKE_LIBRARY_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/lib)
set(CMAKE_ARCHIVE_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/lib)
set(CMAKE_RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/bin)
add_compile_definitions(_GNU_SOURCE)
add_compile_options(-Wall -Wextra $<$<BOOL:${SUREFOOT_WERROR}>:-Werror>)

find_package(Python 3.15 REQUIRED)
if(SUREFOOT_PROFILER)
  find_package(Java 25 REQUIRED COMPONENTS Development)
endif()
if(SUREFOOT_PROFILER OR SUREFOOT_INSTALL)
  include(GNUInstallDirs)
endif()
include(cmake/surefoot-jni.cmake)
if(NOT TARGET surefoot::jni)
  message(FATAL_ERROR ${surefoot_NOT_FOUND_MESSAGE})
endif()

add_subdirectory(src)
if(SUREFOOT_PROFILER)
  add_subdirectory(java)
  add_subdirectory(examples)
endif()
if(SUREFOOT_INSTALL)
  add_subdirectory(packaging)
endif()

# Only a check that passes leaves its stamp, so one that fails is made again by the next build.
function(check_signal_safety library)
  file(GLOB scripts CONFIGURE_DEPENDS scripts/signal_safety*.py)
  file(GLOB headers CONFIGURE_DEPENDS include/surefoot/*.h)
  add_custom_command(
    OUTPUT ${library}.checked
    COMMAND ${Python_EXECUTABLE} -B ${PROJECT_SOURCE_DIR}/scripts/signal_safety.py $<TARGET_FILE:${library}>
            ${headers} --objdump ${CMAKE_OBJDUMP} --readelf ${CMAKE_READELF}
            --addr2line ${CMAKE_ADDR2LINE} ${ARGN}
    COMMAND ${CMAKE_COMMAND} -E touch ${library}.checked
    DEPENDS ${library} ${scripts} ${headers}
    COMMENT "Checking the signal safety of ${library}" VERBATIM)
  add_custom_target(${library}-safety ALL DEPENDS ${library}.checked)
endfunction()

if((PROJECT_IS_TOP_LEVEL AND CMAKE_BUILD_TYPE STREQUAL Debug)
   OR CMAKE_C_FLAGS MATCHES "-fsanitize|coverage")
  message(WARNING "Unoptimised or instrumented code is not checked for signal safety")
else()
  check_signal_safety(surefoot)
  if(SUREFOOT_PROFILER)
    check_signal_safety(surefoot-agent --partial)
  endif()
endif()

if(SUREFOOT_DEV)
  enable_testing()
  add_subdirectory(bench)
  add_subdirectory(tests)
endif()
