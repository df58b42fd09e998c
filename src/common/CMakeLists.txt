add_library(surefoot_common STATIC message.c options.c packet.c quantity.c)
target_include_directories(surefoot_common PUBLIC ${PROJECT_SOURCE_DIR}/src)
set_target_properties(surefoot_common PROPERTIES ARCHIVE_OUTPUT_DIRECTORY ${CMAKE_CURRENT_BINARY_DIR})
