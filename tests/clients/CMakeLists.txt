set(CMAKE_LIBRARY_OUTPUT_DIRECTORY ${CMAKE_CURRENT_BINARY_DIR})
set(CMAKE_RUNTIME_OUTPUT_DIRECTORY ${CMAKE_CURRENT_BINARY_DIR})

# These know nothing of Surefoot: neither its headers nor its libraries.
add_library(agct_client MODULE agct_client.c agct_scenes.c)
target_link_libraries(agct_client PRIVATE surefoot::jni ticker ${CMAKE_DL_LIBS} pthread)
foreach(program launcher no_jvm)
  add_executable(${program} ${program}.c)
  target_link_libraries(${program} PRIVATE surefoot::jni ${CMAKE_DL_LIBS} pthread)
endforeach()
add_library(signals MODULE signals.c)
target_link_libraries(signals PRIVATE surefoot::jni)

add_library(asgst_client MODULE asgst_client.c)
target_link_libraries(asgst_client PRIVATE surefoot ticker ${CMAKE_DL_LIBS})

add_library(other_libjvm SHARED other_jvm.c)
set_target_properties(other_libjvm PROPERTIES OUTPUT_NAME jvm
                      LIBRARY_OUTPUT_DIRECTORY ${CMAKE_CURRENT_BINARY_DIR}/other)
target_compile_definitions(other_libjvm PRIVATE IS_LIBJVM)
target_link_libraries(other_libjvm PUBLIC surefoot::jni)
add_executable(other_jvm other_jvm.c)
target_link_libraries(other_jvm PRIVATE other_libjvm)
