file(GLOB parts CONFIGURE_DEPENDS */CMakeLists.txt)
if(NOT CMAKE_SYSTEM_PROCESSOR STREQUAL x86_64)
  # These use x86's trap flag or its assembly.
  list(FILTER parts EXCLUDE REGEX "/(clients|fuzz|hazards|stepping)/CMakeLists.txt$")
endif()
foreach(part ${parts})
  get_filename_component(folder ${part} DIRECTORY)
  add_subdirectory(${folder})
endforeach()
