# What `cmake --install` and `cpack` deliver. The program needs no file beside it.
include(GNUInstallDirs)

install(TARGETS scopeshelf)
install(FILES integrations/completions/scopeshelf.bash
        DESTINATION ${CMAKE_INSTALL_DATADIR}/bash-completion/completions RENAME scopeshelf)
install(FILES integrations/completions/scopeshelf.fish
        DESTINATION ${CMAKE_INSTALL_DATADIR}/fish/vendor_completions.d)
# Debian's zsh reads completions below /usr from vendor-completions.
install(CODE "
  set(folder site-functions)
  if(CMAKE_INSTALL_PREFIX MATCHES \"(^|/)usr$\" AND EXISTS /etc/debian_version)
    set(folder vendor-completions)
  endif()
  file(INSTALL \"${PROJECT_SOURCE_DIR}/integrations/completions/_scopeshelf\"
       DESTINATION \"\${CMAKE_INSTALL_PREFIX}/${CMAKE_INSTALL_DATADIR}/zsh/\${folder}\")")
install(FILES README.md LICENSE DESTINATION ${CMAKE_INSTALL_DOCDIR})
install(DIRECTORY docs DESTINATION ${CMAKE_INSTALL_DOCDIR} PATTERN *.5 EXCLUDE)
install(FILES docs/scopeshelf.5 DESTINATION ${CMAKE_INSTALL_MANDIR}/man5)

if(NOT CMAKE_CROSSCOMPILING)
  add_custom_command(TARGET scopeshelf POST_BUILD COMMAND scopeshelf --manual >scopeshelf.1)
  install(FILES ${PROJECT_BINARY_DIR}/scopeshelf.1 DESTINATION ${CMAKE_INSTALL_MANDIR}/man1)
endif()

set(CPACK_GENERATOR DEB)
set(CPACK_STRIP_FILES ON)
set(CPACK_PACKAGE_CONTACT "The scopeshelf project")
set(CPACK_PACKAGE_DESCRIPTION_SUMMARY "your own shell in a kernel sandbox")
set(CPACK_DEBIAN_PACKAGE_DESCRIPTION "Shows the project, and nothing else of your home, to agents and build scripts.")
set(CPACK_DEBIAN_FILE_NAME DEB-DEFAULT)
set(CPACK_DEBIAN_PACKAGE_SECTION shells)
set(CPACK_DEBIAN_PACKAGE_DEPENDS "bubblewrap, libidn2-0, libpsl5, libssl3, ncurses-base, procps")
set(CPACK_DEBIAN_PACKAGE_SHLIBDEPS ON)
include(CPack)
