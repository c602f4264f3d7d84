#include "pipeline/runtime/forwarder_thread.hpp"

#include "pipeline/host_time.hpp"
#include "pipeline/runtime/limited_log.hpp"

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
      topic_(stream == Stream::results ? "results" : "side output"),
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
    publish();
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
    if (health_.trouble.empty()) {
      limited_log().warn(topic_,
                         "cannot deliver to {}: {}. Results wait on disk, and are retried; "
                         "`tidemark status` shows for how long there is room",
                         destination_.name(), step.trouble);
    }
    health_.trouble = step.trouble;
  } else if ((step.delivered || !step.parked.empty()) && !health_.trouble.empty()) {
    limited_log().info(topic_, "delivering to {} again", destination_.name());
    health_.trouble.clear();
  }
  if (!step.parked.empty()) {
    limited_log().warn(
        "parking", "parked a record that {} refused: {}. `tidemark state parked` lists them all",
        destination_.name(), step.parked);
  }
}

void ForwarderThread::publish() {
  const DeliveryCounts& counts = forwarder_.counts();
  if (counts.posts > health_.posts) health_.last_success_at = HostTime::now().wall;
  if (counts.failures > health_.failures) health_.last_error_at = HostTime::now().wall;
  static_cast<DeliveryCounts&>(health_) = counts;
  published_.set(health_);
}

}  // namespace tidemark
