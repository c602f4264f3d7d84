#pragma once

#include <future>

#include "pipeline/delivery/forwarder.hpp"
#include "pipeline/runtime/queue.hpp"
#include "pipeline/runtime/thread.hpp"

namespace tidemark {

struct DeliveryHealth : DeliveryCounts {
  std::string trouble;  // Empty while delivery works.
  Time last_success_at = long_ago;
  Time last_error_at = long_ago;
};

// Runs a forwarder, and logs each change in how delivery is going.
class ForwarderThread {
 public:
  ForwarderThread(Store& store, Stream stream, Destination& destination, const OutputFormat& format,
                  std::function<void()> wants_lines);
  ~ForwarderThread() { stop(Steady::now()); }

  // There may be something new to send. This does not cut a backoff short.
  void wake() { doorbell_.ring(); }

  // Delivers what it can until the deadline or the first failure. The rest stays in the outbox.
  void stop(Steady::time_point deadline);

  [[nodiscard]] DeliveryHealth health() const { return published_.get(); }

 private:
  void run();
  void log(const Forwarder::Step& step);
  void publish();

  Destination& destination_;
  Forwarder forwarder_;
  const std::function<void()> wants_lines_;
  Doorbell doorbell_;
  const std::string topic_;
  DeliveryHealth health_;
  Published<DeliveryHealth> published_;
  std::atomic<bool> stopping_ = false;
  std::promise<void> stopped_;
  std::jthread thread_;
};

}  // namespace tidemark
