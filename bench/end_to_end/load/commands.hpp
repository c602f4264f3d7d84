#pragma once

#include <cstdint>
#include <memory>
#include <optional>
#include <string>
#include <string_view>

#include "bench/end_to_end/load/collector.hpp"
#include "bench/end_to_end/load/http_sender.hpp"
#include "bench/end_to_end/load/workload.hpp"

namespace tidemark::load {

inline constexpr std::string_view command_help = R"(Commands, one to a line on stdin:
  begin              Forget all results, and open a new collector.
  post PORT [RATE]   Send the workload over HTTP, closed-loop or at RATE uploads a second.
  backlog PORT RATE  The same, and meanwhile send the backlog as fast as it is taken.
  stream PORT        Send the workload over TCP.
  write FILE         Write it to a file.
  check PORT         Post the promises, then check the totals that reach the collector.
  check-file FILE    Check the totals in a file of results.
  result-delays      After post and check: how long results took to follow their uploads.
Each is answered by one line of JSON. A failure ends the program with status 1.)";

// One workload serves any number of runs, as building it takes longer than sending it.
class Commands {
 public:
  explicit Commands(Workload& workload) : workload_(workload) {}

  // Carries out one command and returns its answer. Throws if it fails.
  std::string execute(const std::string& command);

 private:
  std::string begin();
  std::string post_readings(std::uint16_t port, std::optional<double> rate);
  std::string post_with_backlog(std::uint16_t port, double rate);
  std::string check_collector(std::uint16_t port);

  Workload& workload_;
  std::unique_ptr<Collector> collector_ = std::make_unique<Collector>();
  Replies replies_;
};

}  // namespace tidemark::load
