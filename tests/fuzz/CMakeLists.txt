file(GLOB fuzzers CONFIGURE_DEPENDS *_fuzzer.cpp)
if(NOT TIDEMARK_FUZZ)
  # Only compiled, so that they keep up with the code that they call.
  add_library(fuzzers OBJECT entry.cpp ${fuzzers})
  target_link_libraries(fuzzers PRIVATE protocols)
  return()
endif()

# Not all of `protocols` and `agent`, whose networking is slow to compile with sanitizers.
find_package(OpenSSL REQUIRED)
set(root ${PROJECT_SOURCE_DIR})
file(GLOB parsers CONFIGURE_DEPENDS ${root}/protocols/json/*.cpp ${root}/protocols/influx/line_*.cpp)
add_library(parsers STATIC entry.cpp ${parsers} ${root}/protocols/upstream/ndjson.cpp
                           ${root}/protocols/mqtt/packets.cpp
                           ${root}/protocols/mqtt/topic_filters.cpp
                           ${root}/protocols/security/secret_member.cpp
                           ${root}/protocols/security/sender.cpp
                           ${root}/protocols/tcp/opening_line.cpp
                           ${root}/agent/flags/csv.cpp ${root}/tests/support/fake_folder.cpp)
target_link_libraries(parsers PUBLIC pipeline OpenSSL::Crypto simdjson::simdjson ${CSV_LIBRARY})

add_custom_target(fuzzers)
foreach(source ${fuzzers})
  string(REGEX REPLACE ".*/(.*)_fuzzer.cpp" "fuzz-\\1" name ${source})
  add_executable(${name} ${source})
  target_link_libraries(${name} PRIVATE parsers -fsanitize=fuzzer)
  add_dependencies(fuzzers ${name})
endforeach()
