find_package(OpenSSL REQUIRED)

# Links none of the agent's libraries, so that a mistake there cannot hide in the check as well.
add_executable(tidemark-load
  load/collector.cpp
  load/commands.cpp
  load/delays.cpp
  load/encoding.cpp
  load/fleet.cpp
  load/gzip.cpp
  load/http_sender.cpp
  load/json_record.cpp
  load/main.cpp
  load/shape.cpp
  load/tcp_sender.cpp
  load/totals.cpp
  load/workload.cpp)
target_compile_features(tidemark-load PRIVATE cxx_std_20)
target_include_directories(tidemark-load PRIVATE ${CMAKE_CURRENT_SOURCE_DIR}/../..)
target_link_libraries(tidemark-load PRIVATE
  Boost::headers CLI11::CLI11 fmt::fmt OpenSSL::SSL PkgConfig::libdeflate simdjson::simdjson
  Threads::Threads)
# The scripts look for it beside the agent.
set_target_properties(tidemark-load PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${CMAKE_BINARY_DIR})
