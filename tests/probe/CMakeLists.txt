set(CMAKE_LIBRARY_OUTPUT_DIRECTORY ${CMAKE_CURRENT_BINARY_DIR})

add_library(probe MODULE churn.c init.c natives.c plugins.c record.c sources.c unhalted.c
                         visits.c walk.c)
target_link_libraries(probe PRIVATE surefoot ticker ${CMAKE_DL_LIBS} pthread)
# Unlike an RPATH, a RUNPATH lets a test put another libsurefoot.so first.
target_link_options(probe PRIVATE LINKER:--enable-new-dtags)
# Every call in the source is a frame on the stack, and none of them has a frame pointer.
target_compile_options(probe PRIVATE -fomit-frame-pointer -fno-optimize-sibling-calls)

add_library(refusal MODULE refusal.c)
target_link_libraries(refusal PRIVATE surefoot ${CMAKE_DL_LIBS})
target_include_directories(refusal PRIVATE ${PROJECT_SOURCE_DIR}/bench/harness)

function(add_plugin name frame_bytes build_id)
  add_library(${name} MODULE plugin.c)
  target_link_libraries(${name} PRIVATE surefoot::jni)
  target_include_directories(${name} PRIVATE ${PROJECT_SOURCE_DIR}/include
                                              ${PROJECT_SOURCE_DIR}/bench/harness)
  target_compile_definitions(${name} PRIVATE FRAME_BYTES=${frame_bytes})
  target_compile_options(${name} PRIVATE -fomit-frame-pointer -fno-optimize-sibling-calls ${ARGN})
  target_link_options(${name} PRIVATE LINKER:--build-id=${build_id})
endfunction()

add_plugin(plugin_bare 256 sha1 -fno-asynchronous-unwind-tables -fno-unwind-tables)
foreach(build_id sha1 none)
  add_plugin(plugin_${build_id}_a 256 ${build_id})
  add_plugin(plugin_${build_id}_b 512 ${build_id})
endforeach()
