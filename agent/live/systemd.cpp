#include "agent/live/systemd.hpp"

#include <fmt/format.h>
#include <spdlog/spdlog.h>
#include <systemd/sd-daemon.h>

#include <condition_variable>

#include "pipeline/text.hpp"

namespace tidemark::systemd {
namespace {

using std::chrono::microseconds;

constexpr microseconds longest_report_interval = 1s;
// Counted from each report, so it is also how long a stop may make no progress.
constexpr microseconds more_time = 2min;
constexpr std::size_t longest_status_bytes = 512;
constexpr std::string_view stuck =
    "a thread has work and makes no progress, so the watchdog will restart the agent; if this "
    "recurs, check the disk";

// A manager that has gone away is no reason to stop.
void notify(const std::string& lines) { std::ignore = sd_notify(0, lines.c_str()); }

void ask_for_more_time() { notify(fmt::format("EXTEND_TIMEOUT_USEC={}", more_time.count())); }

std::optional<microseconds> watchdog_period() {
  std::uint64_t period = 0;
  if (sd_watchdog_enabled(0, &period) <= 0) return std::nullopt;
  return microseconds(period);
}

std::jthread keep_calling(std::function<void()> action) {
  if (std::getenv("NOTIFY_SOCKET") == nullptr) return {};
  const auto interval = std::min(longest_report_interval, watchdog_period().value_or(1h) / 4);
  return std::jthread([action = std::move(action), interval](const std::stop_token& stop) {
    pthread_setname_np(pthread_self(), "systemd");
    std::mutex mutex;
    std::unique_lock lock(mutex);
    std::condition_variable_any stopped;
    do {
      action();
    } while (!stopped.wait_for(lock, stop, interval, [&] { return stop.stop_requested(); }));
  });
}

}  // namespace

std::jthread extend_start() { return keep_calling(ask_for_more_time); }

Reporter::Reporter(Pipeline& pipeline) : pipeline_(pipeline) {
  // Even while it recovers: that may wait for disk space, which must not hold up a boot or dpkg.
  notify("READY=1");
  thread_ = keep_calling([this] { report(); });
}

void Reporter::reload(const std::function<void()>& action) {
  const auto now = std::chrono::duration_cast<microseconds>(Steady::now().time_since_epoch());
  notify(fmt::format("RELOADING=1\nMONOTONIC_USEC={}", now.count()));
  action();
  notify("READY=1");
}

void Reporter::begin_stop() {
  is_stopping_ = true;
  notify("STOPPING=1");
  ask_for_more_time();
}

void Reporter::report() {
  const auto period = watchdog_period();
  // On slow flash, threads that all get somewhere may seldom do so between the same two reports.
  const auto patience = std::chrono::ceil<Duration>(period.value_or(more_time) / 4);
  if (pipeline_.is_making_progress(patience)) {
    last_progress_ = Steady::now();
    if (period) notify("WATCHDOG=1");
    if (is_stopping_) ask_for_more_time();
  }
  const bool is_stuck = period && Steady::now() - last_progress_ > *period / 2;
  const std::string text = is_stuck ? std::string(stuck) : status();
  if (std::exchange(last_status_, text) == text) return;
  if (is_stuck) spdlog::error("{}", stuck);
  notify("STATUS=" + text);
}

std::string Reporter::status() const {
  const PipelineStatus now = pipeline_.status();
  std::string text(describe(is_stopping_ ? Hindrance::stopping : now.hindrance));
  if (const auto& results = now.streams[Stream::results]; !results.trouble.empty())
    text +=
        fmt::format("; {} results wait for the collector: {}", results.waiting, results.trouble);
  // A line break in the collector's words would begin another message.
  return printable(std::string(valid_prefix(text, longest_status_bytes)));
}

}  // namespace tidemark::systemd
