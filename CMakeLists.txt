cmake_minimum_required(VERSION 3.20)
project(surefoot VERSION 0.1.0 LANGUAGES C ASM)

option(SUREFOOT_WERROR "Treat warnings as errors" OFF)
option(SUREFOOT_DEV "Build the C parts of the tests and the benchmark too" OFF)

if(NOT CMAKE_BUILD_TYPE)
  set(CMAKE_BUILD_TYPE RelWithDebInfo CACHE STRING "" FORCE)
endif()
set(CMAKE_C_STANDARD 11)
set(CMAKE_C_STANDARD_REQUIRED ON)
set(CMAKE_C_VISIBILITY_PRESET hidden)
set(CMAKE_POSITION_INDEPENDENT_CODE ON)
set(CMAKE_EXPORT_COMPILE_COMMANDS ON)
set(CMAKE_LIBRARY_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/lib)
set(CMAKE_ARCHIVE_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/lib)
set(CMAKE_RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/bin)
add_compile_definitions(_GNU_SOURCE)
add_compile_options(-Wall -Wextra $<$<BOOL:${SUREFOOT_WERROR}>:-Werror>)

# Only the headers are used. Nothing links against a JVM, so one binary serves every JDK.
find_program(JAVAC javac)
get_filename_component(javac_file ${JAVAC} REALPATH)
get_filename_component(javac_folder ${javac_file} DIRECTORY)
find_path(JNI_INCLUDE_DIR jvmti.h REQUIRED
          HINTS $ENV{JAVA_HOME}/include ${javac_folder}/../include
                $ENV{SUREFOOT_CACHE}/jdk21/lib/jvm/include)
add_library(jni_headers INTERFACE)
target_include_directories(jni_headers SYSTEM INTERFACE ${JNI_INCLUDE_DIR} ${JNI_INCLUDE_DIR}/linux)

add_subdirectory(src)
add_subdirectory(examples)

if(SUREFOOT_DEV)
  enable_testing()
  add_subdirectory(bench)
  add_subdirectory(tests)
endif()
