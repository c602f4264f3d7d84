# Writes the page's files, and the system's Chart.js with its licence notice, as C++ strings.
find_file(CHART_JS chart.min.js PATHS /usr/share/javascript/chart.js NO_CMAKE_FIND_ROOT_PATH REQUIRED
          DOC "The browser build of Chart.js 3")
file(GLOB page_files CONFIGURE_DEPENDS ${CMAKE_CURRENT_LIST_DIR}/page/*)
set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS ${page_files} ${CHART_JS})

set(folder ${CMAKE_CURRENT_BINARY_DIR}/page)
function(embed name path)
  file(READ ${path} text)
  file(APPEND ${folder}/fresh.inc "{\"/${name}\", R\"page_file(${text})page_file\"sv},\n")
endfunction()

file(WRITE ${folder}/fresh.inc "")
embed(chart.min.js ${CHART_JS})
foreach(path IN LISTS page_files)
  cmake_path(GET path FILENAME name)
  embed(${name} ${path})
endforeach()
file(COPY_FILE ${folder}/fresh.inc ${folder}/page_files.inc ONLY_IF_DIFFERENT)
set_source_files_properties(${CMAKE_CURRENT_LIST_DIR}/page_files.cpp PROPERTIES INCLUDE_DIRECTORIES ${folder})
