add_executable(surefoot_cli child.c inject.c main.c parts_folder.c record.c report.c)
target_link_libraries(surefoot_cli PRIVATE surefoot_report)
target_compile_definitions(surefoot_cli PRIVATE SUREFOOT_VERSION="${PROJECT_VERSION}")
set_target_properties(surefoot_cli PROPERTIES OUTPUT_NAME surefoot)
