# CPack runs this on the tree that it is about to pack.

# Its own stripping would take the symbols too, which name our frames in a profile.
file(GLOB_RECURSE paths ${CPACK_TEMPORARY_DIRECTORY}/*)
list(FILTER paths INCLUDE REGEX "/(bin/surefoot|libsurefoot[^/]*)$")
foreach(path ${paths})
  if(NOT IS_SYMLINK ${path})
    execute_process(COMMAND ${CPACK_STRIP_PROGRAM} --strip-debug ${path} COMMAND_ERROR_IS_FATAL ANY)
  endif()
endforeach()

# Under /usr, Debian's zsh looks in a folder of its own.
set(zsh ${CPACK_TEMPORARY_DIRECTORY}/usr/share/zsh)
if(CPACK_GENERATOR STREQUAL DEB AND EXISTS ${zsh})
  file(RENAME ${zsh}/site-functions ${zsh}/vendor-completions)
endif()
