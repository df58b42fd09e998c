if(NOT IS_DIRECTORY ${CMAKE_CURRENT_SOURCE_DIR}/arch/${CMAKE_SYSTEM_PROCESSOR})
  message(FATAL_ERROR "Surefoot has no port for ${CMAKE_SYSTEM_PROCESSOR}")
endif()
set(arch ${CMAKE_CURRENT_SOURCE_DIR}/arch/${CMAKE_SYSTEM_PROCESSOR})

# Code outside src/arch includes "cpu.h" and "frames.h", and gets those of this CPU.
add_library(surefoot_internals INTERFACE)
target_include_directories(surefoot_internals INTERFACE . ${arch})

file(GLOB walker_sources CONFIGURE_DEPENDS
     safe/*.c hotspot/*.c native/*.c arch/*.c ${arch}/*.[cS] walk/*.c api/*.c)
add_library(surefoot_walker OBJECT ${walker_sources})
target_include_directories(surefoot_walker PUBLIC ${PROJECT_SOURCE_DIR}/include)
target_link_libraries(surefoot_walker PUBLIC surefoot::jni PRIVATE surefoot_internals)
# Symbols are bound at load time, never by the dynamic linker inside a signal handler.
target_compile_options(surefoot_walker PRIVATE -fno-plt)
# The same bytes are read as words, frames and sites.
target_compile_options(surefoot_walker PRIVATE -fno-strict-aliasing)
# A walk runs on cold caches, so its many small functions are merged across files. The archive keeps
# plain code too, for programs that are linked without LTO.
target_compile_options(surefoot_walker PRIVATE -flto=auto -ffat-lto-objects)
# For the same reason its code is packed tight, and has no jump tables in further pages.
target_compile_options(surefoot_walker PRIVATE -fno-jump-tables -fno-align-functions -fno-align-jumps
                                      -fno-align-loops -fno-align-labels)
# The check of signal safety looks up the source of each call through a pointer.
target_compile_options(surefoot_walker PRIVATE -g)

# Only the shared library can be preloaded, or be an agent itself.
add_library(surefoot SHARED dropin/preload.c dropin/replace.c)
target_link_libraries(surefoot PRIVATE surefoot_internals)
add_library(surefoot_static STATIC)
set_target_properties(surefoot_static PROPERTIES OUTPUT_NAME surefoot EXPORT_NAME static)
# The soname changes when a program that was linked against the last release would break.
set_target_properties(surefoot PROPERTIES VERSION ${PROJECT_VERSION} SOVERSION 0)
add_library(surefoot::surefoot ALIAS surefoot)
add_library(surefoot::static ALIAS surefoot_static)
foreach(library surefoot surefoot_static)
  target_link_libraries(${library} PUBLIC $<BUILD_LOCAL_INTERFACE:surefoot_walker> surefoot::jni
                                          ${CMAKE_DL_LIBS} pthread)
  target_link_options(${library} PUBLIC -Wl,-z,now)
endforeach()
target_link_options(surefoot PRIVATE -flto=auto -Wl,--as-needed -Wl,--no-undefined)
# replace-agct leads the JVM's function here, even if the JVM is then refused.
target_link_options(surefoot PRIVATE -Wl,-z,nodelete)
# Each copy in a process calls its own functions, whichever copy the loader finds first.
target_link_options(surefoot PRIVATE -Wl,-Bsymbolic-functions)
target_link_options(surefoot PRIVATE LINKER:--version-script=${CMAKE_CURRENT_SOURCE_DIR}/exports.map)
set_target_properties(surefoot PROPERTIES LINK_DEPENDS ${CMAKE_CURRENT_SOURCE_DIR}/exports.map)

if(SUREFOOT_PROFILER)
  foreach(part compat common jfr report chain agent crash cli)
    add_subdirectory(${part})
  endforeach()
endif()
