file(GLOB chain_sources CONFIGURE_DEPENDS *.c ${CMAKE_SYSTEM_PROCESSOR}/*.c)
add_library(surefoot_chain STATIC ${chain_sources})
target_link_libraries(surefoot_chain PUBLIC surefoot_static PRIVATE surefoot_internals)
set_target_properties(surefoot_chain PROPERTIES ARCHIVE_OUTPUT_DIRECTORY ${CMAKE_CURRENT_BINARY_DIR})
