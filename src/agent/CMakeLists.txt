file(GLOB sampling_sources CONFIGURE_DEPENDS *.c)
list(FILTER sampling_sources EXCLUDE REGEX "/agent[.]c$")
add_library(surefoot_sampling STATIC ${sampling_sources})
target_link_libraries(surefoot_sampling PUBLIC surefoot_report surefoot_jfr surefoot_static pthread
                      PRIVATE surefoot_internals)
set_target_properties(surefoot_sampling PROPERTIES ARCHIVE_OUTPUT_DIRECTORY ${CMAKE_CURRENT_BINARY_DIR})
# A sample runs on cold caches, as a walk does. See ../CMakeLists.txt.
set_source_files_properties(
  arena.c entering.c gate.c handler.c identity.c recorder.c recording.c sampler.c
  sampler_signal.c table.c workspace.c
  PROPERTIES COMPILE_OPTIONS "-flto=auto;-ffat-lto-objects;-fno-plt")

add_library(surefoot-agent MODULE agent.c)
target_link_libraries(surefoot-agent PRIVATE surefoot_crash)
# now: lazy binding is not signal-safe.
# Bsymbolic-functions: each copy in a process means its own functions.
target_link_options(surefoot-agent PRIVATE LINKER:-z,now,-z,defs,-Bsymbolic-functions
                    LINKER:--version-script=${CMAKE_CURRENT_SOURCE_DIR}/exports.map)
set_target_properties(surefoot-agent PROPERTIES LINK_DEPENDS ${CMAKE_CURRENT_SOURCE_DIR}/exports.map)
