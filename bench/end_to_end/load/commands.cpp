#include "bench/end_to_end/load/commands.hpp"

#include <fmt/core.h>
#include <fmt/os.h>

#include <chrono>
#include <optional>
#include <sstream>
#include <stdexcept>

#include "bench/end_to_end/load/http_sender.hpp"
#include "bench/end_to_end/load/tcp_sender.hpp"

namespace tidemark::load {
namespace {

using Clock = std::chrono::steady_clock;

double seconds(Clock::duration duration) { return std::chrono::duration<double>(duration).count(); }

std::string post_readings(const Traffic& traffic, std::uint16_t port, std::optional<double> rate) {
  const auto start = Clock::now();
  const Replies replies = post(traffic, port, rate);
  const auto percentile = [&](std::size_t percent) {
    return seconds(replies.delays[replies.delays.size() * percent / 100]);
  };
  return fmt::format(R"({{"seconds":{},"retries":{},"p50_seconds":{},"p99_seconds":{}}})",
                     seconds(Clock::now() - start), replies.retries, percentile(50),
                     percentile(99));
}

std::string stream_readings(const Traffic& traffic, std::uint16_t port) {
  const auto start = Clock::now();
  stream(traffic, port);
  return fmt::format(R"({{"seconds":{}}})", seconds(Clock::now() - start));
}

std::string write_readings(const Traffic& traffic, const std::string& path) {
  const auto streams = traffic.streams(1);
  auto file = fmt::output_file(path);
  for (const std::string_view upload : streams.front()) file.print("{}", upload);
  file.close();
  return "{}";
}

std::string verdict(const Totals& totals) {
  if (const auto mismatch = totals.mismatch()) throw std::runtime_error(*mismatch);
  return fmt::format(R"({{"windows":{}}})", totals.windows());
}

std::string check_collector(Workload& workload, Collector& collector, std::uint16_t port) {
  post(workload.promises, port, std::nullopt);
  while (true) {
    // Listen on for a moment even when all is right: a later pane could still spoil it.
    const std::chrono::seconds patience(workload.totals.mismatch() ? 15 : 1);
    const auto bodies = collector.take(patience);
    if (bodies.empty()) return verdict(workload.totals);
    for (const std::string& body : bodies) workload.totals.receive(body);
  }
}

std::string check_file(Totals& totals, const std::string& path) {
  const simdjson::padded_string results = simdjson::padded_string::load(path);
  totals.receive(results);
  return verdict(totals);
}

}  // namespace

std::string execute(const std::string& command, Workload& workload, Collector& collector) {
  std::istringstream words(command);
  std::string verb;
  std::string path;
  std::uint16_t port = 0;
  words >> verb;

  if (verb == "post" && words >> port) {
    double rate = 0;
    words >> rate;
    return post_readings(workload.readings, port, rate > 0 ? std::optional(rate) : std::nullopt);
  }
  if (verb == "stream" && words >> port) return stream_readings(workload.readings, port);
  if (verb == "check" && words >> port) return check_collector(workload, collector, port);
  if (std::getline(words >> std::ws, path)) {
    if (verb == "write") return write_readings(workload.readings, path);
    if (verb == "check-file") return check_file(workload.totals, path);
  }
  throw std::runtime_error(fmt::format("cannot understand '{}'; see --help", command));
}

}  // namespace tidemark::load
