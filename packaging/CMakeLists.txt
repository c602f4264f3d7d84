include(GNUInstallDirs)
set(here ${CMAKE_CURRENT_BINARY_DIR})
set(share ${CMAKE_INSTALL_DATADIR})

# As it installs: only then is the prefix known, and a plain build needs no Python.
set(run_tidemark ${CMAKE_CROSSCOMPILING_EMULATOR} $<TARGET_FILE:tidemark>)
install(CODE "
  set(source [[${CMAKE_CURRENT_SOURCE_DIR}]])
  set(here [[${here}]])
  set(run_tidemark [[${run_tidemark}]])
  set(bin [[${CMAKE_INSTALL_BINDIR}]])
  set(doc [[${CMAKE_INSTALL_DOCDIR}]])")
install(SCRIPT generate.cmake)

install(TARGETS tidemark)
install(FILES ${here}/man DESTINATION ${CMAKE_INSTALL_MANDIR}/man1 RENAME tidemark.1)
install(FILES ${here}/bash DESTINATION ${share}/bash-completion/completions RENAME tidemark)
install(FILES ${here}/zsh DESTINATION ${share}/zsh/site-functions RENAME _tidemark)
install(FILES ${here}/fish DESTINATION ${share}/fish/vendor_completions.d RENAME tidemark.fish)
install(FILES ${here}/tidemark.service DESTINATION lib/systemd/system)
install(FILES systemd/tidemark.sysusers DESTINATION lib/sysusers.d RENAME tidemark.conf)
install(DIRECTORY clickhouse grafana prometheus DESTINATION ${share}/tidemark
        PATTERN *_test.* EXCLUDE)
install(FILES ../CHANGELOG.md ../LICENSE ../README.md TYPE DOC)
install(DIRECTORY ../docs TYPE DOC)
