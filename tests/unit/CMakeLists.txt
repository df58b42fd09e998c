# Each NAME_test.c is one cmocka program, the target NAME_test. It may use internal symbols.
find_library(CMOCKA_LIBRARY cmocka REQUIRED)
set(CMAKE_RUNTIME_OUTPUT_DIRECTORY ${CMAKE_CURRENT_BINARY_DIR})
add_custom_target(unit-tests)

file(GLOB unit_tests CONFIGURE_DEPENDS *_test.c ${CMAKE_SYSTEM_PROCESSOR}/*_test.c)
foreach(source ${unit_tests})
  get_filename_component(name ${source} NAME_WE)
  add_executable(${name} ${source})
  target_link_libraries(${name} PRIVATE surefoot_static surefoot_internals surefoot_compat
                                        ${CMOCKA_LIBRARY})
  target_include_directories(${name} PRIVATE .)
  # As in the walker: its inline functions read the tests' structs as words of other types.
  target_compile_options(${name} PRIVATE -fno-strict-aliasing)
  # Link-time optimisation would bypass the tests' stand-ins, and is slow.
  target_link_options(${name} PRIVATE -fno-lto)
  add_test(NAME ${name} COMMAND ${name})
  add_dependencies(unit-tests ${name})
endforeach()

target_link_libraries(agent_table_test PRIVATE surefoot_sampling)
target_link_libraries(agent_wall_test PRIVATE surefoot_sampling)
target_link_options(agent_wall_test PRIVATE
                    LINKER:--wrap=surefoot_walk_thread,--wrap=clock_gettime)
target_link_libraries(events_test PRIVATE surefoot_common)
target_link_libraries(report_names_test PRIVATE surefoot_report)
target_link_libraries(report_test PRIVATE surefoot_report)
target_link_libraries(tick_trial_test PRIVATE surefoot_sampling)
target_sources(top_columns_test PRIVATE ${PROJECT_SOURCE_DIR}/src/cli/top_columns.c)

target_compile_definitions(loading_test PRIVATE LIBRARY="$<TARGET_FILE:surefoot>"
                                                AGENT="$<TARGET_FILE:surefoot-agent>")
add_dependencies(loading_test surefoot surefoot-agent)

if(CMAKE_SYSTEM_PROCESSOR STREQUAL x86_64)
  find_library(ZYDIS_LIBRARY Zydis REQUIRED)
  target_link_libraries(decode_test PRIVATE ${ZYDIS_LIBRARY})
endif()
