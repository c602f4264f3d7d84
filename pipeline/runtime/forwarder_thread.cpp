#include "pipeline/runtime/forwarder_thread.hpp"

#include <spdlog/spdlog.h>

#include "pipeline/log/sequencer.hpp"

namespace tidemark {
namespace {

// A request to resend parked records is a file, which nothing announces.
constexpr Duration resend_poll = 2s;

}  // namespace

ForwarderThread::ForwarderThread(Store& store, Stream stream, Destination& destination,
                                 const OutputFormat& format, std::function<void()> wants_lines)
    : destination_(destination),
      forwarder_(store, stream, destination, format, std::random_device()()),
      wants_lines_(std::move(wants_lines)),
      thread_(start_thread("forwarder", [this] {
        run();
        stopped_.set_value();
      })) {}

void ForwarderThread::stop(Steady::time_point deadline) {
  if (stopping_.exchange(true)) return;
  wake();
  stopped_.get_future().wait_until(deadline);
  destination_.cancel();
  thread_.join();
}

void ForwarderThread::run() {
  while (true) {
    const bool last_chance = stopping_;
    const Forwarder::Step step = forwarder_.step(HostTime::now().wall);
    log(step);
    if (step.wants_lines) wants_lines_();
    if (step.wait == 0ms) continue;
    if (last_chance) return;
    if (step.wait == forever) {
      doorbell_.wait_until(Steady::now() + resend_poll);
    } else {
      const auto retry_at = Steady::now() + step.wait;
      while (!stopping_ && Steady::now() < retry_at) doorbell_.wait_until(retry_at);
    }
  }
}

void ForwarderThread::log(const Forwarder::Step& step) {
  if (!step.trouble.empty()) {
    if (trouble().empty()) {
      spdlog::warn("cannot deliver to {}: {}. Results wait on disk, and are retried",
                   destination_.name(), step.trouble);
    }
    trouble_.set(step.trouble);
  } else if ((step.delivered || !step.parked.empty()) && !trouble().empty()) {
    spdlog::info("delivering to {} again", destination_.name());
    trouble_.set({});
  }
  if (!step.parked.empty() && Steady::now() >= next_parked_log_) {
    spdlog::warn("parked a record that {} refused: {}. `tidemark state parked` lists them all",
                 destination_.name(), step.parked);
    next_parked_log_ = Steady::now() + 1min;
  }
}

}  // namespace tidemark
