#pragma once

#include <future>

#include "pipeline/delivery/forwarder.hpp"
#include "pipeline/runtime/queue.hpp"
#include "pipeline/runtime/thread.hpp"

namespace tidemark {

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

  // Empty while delivery works.
  [[nodiscard]] std::string trouble() const { return trouble_.get(); }

 private:
  void run();
  void log(const Forwarder::Step& step);

  Destination& destination_;
  Forwarder forwarder_;
  const std::function<void()> wants_lines_;
  Doorbell doorbell_;
  Published<std::string> trouble_;
  Steady::time_point next_parked_log_;
  std::atomic<bool> stopping_ = false;
  std::promise<void> stopped_;
  std::jthread thread_;
};

}  // namespace tidemark
