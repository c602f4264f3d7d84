# Makes the files that are installed but not kept in the source. Run by `cmake --install`.
cmake_path(ABSOLUTE_PATH bin BASE_DIRECTORY "${CMAKE_INSTALL_PREFIX}")
cmake_path(ABSOLUTE_PATH doc BASE_DIRECTORY "${CMAKE_INSTALL_PREFIX}")
configure_file("${source}/systemd/tidemark.service.in" "${here}/tidemark.service" @ONLY)

foreach(format man bash zsh fish)
  file(REMOVE "${here}/${format}")  # An earlier install may have left it to root.
  execute_process(COMMAND python3 -B "${source}/manuals/generate.py" ${format} ${run_tidemark}
                  OUTPUT_FILE "${here}/${format}" COMMAND_ERROR_IS_FATAL ANY)
endforeach()
