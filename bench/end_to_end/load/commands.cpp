#include "bench/end_to_end/load/commands.hpp"

#include <fmt/core.h>
#include <fmt/os.h>

#include <chrono>
#include <future>
#include <sstream>
#include <stdexcept>
#include <thread>

#include "bench/end_to_end/load/delays.hpp"
#include "bench/end_to_end/load/tcp_sender.hpp"

namespace tidemark::load {
namespace {

using namespace std::chrono_literals;

std::string delivery(const Replies& replies, Clock::time_point start, Clock::time_point end) {
  return fmt::format(R"({{"seconds":{},"retries":{},"replies":{}}})", seconds(end - start),
                     replies.retries, summarize(reply_delays(replies, start, end)));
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
  return "{}";
}

std::string check_file(Totals& totals, const std::string& path) {
  const simdjson::padded_string results = simdjson::padded_string::load(path);
  totals.receive(results);
  return verdict(totals);
}

}  // namespace

std::string Commands::execute(const std::string& command) {
  std::istringstream words(command);
  std::string verb;
  std::string path;
  std::uint16_t port = 0;
  double rate = 0;
  words >> verb;

  if (verb == "begin") return begin();
  if (verb == "post" && words >> port) {
    words >> rate;
    return post_readings(port, rate > 0 ? std::optional(rate) : std::nullopt);
  }
  if (verb == "backlog" && words >> port >> rate) return post_with_backlog(port, rate);
  if (verb == "stream" && words >> port) return stream_readings(workload_.readings, port);
  if (verb == "check" && words >> port) return check_collector(port);
  if (verb == "result-delays") return summarize(result_delays(workload_, replies_));
  if (std::getline(words >> std::ws, path)) {
    if (verb == "write") return write_readings(workload_.readings, path);
    if (verb == "check-file") return check_file(workload_.totals, path);
  }
  throw std::runtime_error(fmt::format("cannot understand '{}'; see --help", command));
}

std::string Commands::begin() {
  workload_.totals.forget_results();
  collector_ = std::make_unique<Collector>();
  return fmt::format(R"({{"collector_port":{}}})", collector_->port());
}

std::string Commands::post_readings(std::uint16_t port, std::optional<double> rate) {
  const auto start = Clock::now();
  replies_ = post(workload_.readings, port, rate);
  return delivery(replies_, start, Clock::now());
}

// Only the replies to uploads that were due during the backlog count: others would dilute them.
std::string Commands::post_with_backlog(std::uint16_t port, double rate) {
  auto fleet = std::async(std::launch::async, [&] { return post(workload_.readings, port, rate); });
  std::this_thread::sleep_for(500ms);
  const auto start = Clock::now();
  post(workload_.backlog, port, std::nullopt);
  const auto end = Clock::now();
  if (fleet.wait_for(0s) == std::future_status::ready) {
    fleet.get();
    throw std::runtime_error("the backlog outlasted the other devices' uploads");
  }
  return delivery(fleet.get(), start, end);
}

std::string Commands::check_collector(std::uint16_t port) {
  post(workload_.promises, port, std::nullopt);
  Totals& totals = workload_.totals;
  while (true) {
    // Listen on for a few lingers even when all is right: a later pane could still spoil it.
    const auto posts = collector_->take(totals.mismatch() ? 15'000ms : 200ms);
    if (posts.empty()) return verdict(totals);
    for (const auto& [body, arrival] : posts) totals.receive(body, arrival);
  }
}

}  // namespace tidemark::load
