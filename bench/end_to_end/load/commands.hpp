#pragma once

#include <string>
#include <string_view>

#include "bench/end_to_end/load/collector.hpp"
#include "bench/end_to_end/load/workload.hpp"

namespace tidemark::load {

inline constexpr std::string_view command_help = R"(Commands, one to a line on stdin:
  post PORT [RATE]  Send the workload over HTTP, closed-loop or at RATE uploads a second.
  stream PORT       Send it over TCP.
  write FILE        Write it to a file.
  check PORT        Post the promises, then check the totals that reach the collector.
  check-file FILE   Check the totals in a file of results.
Each is answered by one line of JSON. A failure ends the program with status 1.)";

// Carries out one command and returns its answer. Throws if it fails.
std::string execute(const std::string& command, Workload& workload, Collector& collector);

}  // namespace tidemark::load
