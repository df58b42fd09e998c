# The notices of the libraries that are linked in. Debian's packages hold those of the very versions.
install(FILES NOTICES.md TYPE DOC)
set(packages libiberty-dev libnanopb-dev zlib1g-dev libxxhash-dev libdw-dev libelf-dev liblzma-dev
             libbz2-dev)
execute_process(COMMAND dpkg-query --show [[--showformat=${Package}: ${source:Package} ${source:Version}\n]]
                        ${packages}
                OUTPUT_FILE ${CMAKE_CURRENT_BINARY_DIR}/sources.txt ERROR_QUIET RESULT_VARIABLE failure)
if(failure)
  message(WARNING "The linked libraries are not Debian's, so their licences will not be installed")
  return()
endif()

set(licenses ${CMAKE_INSTALL_DOCDIR}/licenses)
install(FILES ${CMAKE_CURRENT_BINARY_DIR}/sources.txt DESTINATION ${licenses})
foreach(package ${packages})
  install(FILES /usr/share/doc/${package}/copyright DESTINATION ${licenses} RENAME ${package})
endforeach()
foreach(license GPL-2 GPL-3 LGPL-2 LGPL-2.1 LGPL-3)
  install(FILES /usr/share/common-licenses/${license} DESTINATION ${licenses})
endforeach()
