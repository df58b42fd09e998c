# The man page and the shells' completions are made from what the command says of itself.
set(scripts ${PROJECT_SOURCE_DIR}/scripts)

function(add_manual name folder script)
  add_custom_command(
    OUTPUT ${name} DEPENDS surefoot_cli ${scripts}/${script} ${scripts}/command_help.py VERBATIM
    COMMAND ${Python_EXECUTABLE} -B ${scripts}/${script} ${ARGN} ${CMAKE_CROSSCOMPILING_EMULATOR}
            $<TARGET_FILE:surefoot_cli> > ${name})
  target_sources(surefoot-manuals PRIVATE ${name})
  install(FILES ${CMAKE_CURRENT_BINARY_DIR}/${name} DESTINATION ${folder})
endfunction()

add_custom_target(surefoot-manuals ALL)
set(share ${CMAKE_INSTALL_DATADIR})
add_manual(surefoot.1 ${CMAKE_INSTALL_MANDIR}/man1 man_page.py)
add_manual(surefoot.bash ${share}/bash-completion/completions completion.py bash)
add_manual(_surefoot ${share}/zsh/site-functions completion.py zsh)
add_manual(surefoot.fish ${share}/fish/vendor_completions.d completion.py fish)
